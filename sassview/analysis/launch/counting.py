"""Counts a launch's work: from the blocks of one multiprocessor, and from a sample of the whole grid."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from sassview.analysis.emulation.setup import Buffer, StoppedError
from sassview.analysis.launch import caches, contention, walker, work
from sassview.analysis.launch.hardware import Hardware
from sassview.analysis.launch.sample import Sample
from sassview.analysis.launch.shape import Shape
from sassview.analysis.launch.trace import Trace, Way
from sassview.analysis.launch.walker import Subject, Walker
from sassview.analysis.launch.work import Work
from sassview.analysis.memory.counting import LINE
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics.effects import Async

# In steps of a few threads, of which about 100,000 take a second.
_FOR_NEIGHBOURS, _FOR_SAMPLE, _USUAL_SAMPLE, _FOR_WAVE = 80_000, 160_000, 12_000, 30_000
_FOR_GLIMPSE = 3000
_FEWEST_CLUSTERS, _MOST_THREADS, _MOST_IN_WAVE = 9, 1 << 15, 1 << 17
_MOST_LENGTHS, _EVEN = 1 << 16, 1.1
_GRAVE = 0.05  # a doubt that is worth a second more


@dataclass(frozen=True)
class Counted:
    """The work, and how far it can be trusted."""

    work: Work
    doubt: float  # the share by which the sample may misrepresent the grid
    hurried: bool  # whether loops were skipped without regard to their branches
    read: Mapping[int, set[Buffer]]  # by row, the arrays whose values decide something
    unseen: set[str]  # functions whose work is left out
    parted: set[int]  # barriers that only some threads of a block came to


def _blocks(clusters: list[int], size: int) -> list[int]:
    return [each * size + rank for each in clusters for rank in range(size)]


def _neighbours(subject: Subject, shape: Shape, cluster: int) -> Walker:
    """Blocks are dealt to the multiprocessors in turn."""
    size = subject.setup.cluster_blocks
    count, step = shape.blocks // size, max(1, shape.sms // size)
    mates = [(cluster + step * each) % count for each in range(shape.resident if size == 1 else 1)]
    own = Walker(subject, _blocks(list(dict.fromkeys(mates)), size), lambda _: True)
    own.walk(_FOR_NEIGHBOURS)
    return own


def glimpse(subject: Subject) -> Trace:
    """The first steps of the first cluster, which often show that something needed was not given."""
    own = Walker(subject, _blocks([0], subject.setup.cluster_blocks), lambda _: False, counts=False)
    with suppress(StoppedError):  # the count will meet that too, and say why
        own.walk(np.inf, lambda: own.steps > _FOR_GLIMPSE)
    return own.trace


def _by_warp(trace: Trace) -> Array:
    """The instructions of each warp, by block."""
    return np.reshape(sum(len(rows) * times for rows, times, _ in trace.runs), (trace.blocks, -1))


def _load(trace: Trace, weights: Array) -> Array:
    """By cluster. Sectors weigh as much as instructions: a few short blocks may make all accesses."""
    own = _by_warp(trace).reshape(len(weights), -1).sum(1)
    accesses = (each.reshape(len(weights), -1).sum(1) for _, name, each in trace.costs() if name == "sectors")
    sectors = sum(accesses, 0.0 * own)
    return own + sectors * (own @ weights) / max(1, sectors @ weights)


def _sampled(subject: Subject, steps: int) -> tuple[Sample, Walker]:
    setup = subject.setup
    size, grid = setup.cluster_blocks, setup.grid_of_clusters

    def affordable(budget: float) -> int:
        return max(
            1, min(_MOST_THREADS, walker.threads_within(budget / steps)) // (size * setup.block_threads)
        )

    def run(sample: Sample) -> Walker:
        own = Walker(subject, _blocks(sample.numbers, size), lambda way: way is Way.ATOMIC)
        own.walk(max(_FOR_SAMPLE, 3 * own.cost_of(steps)))
        return own

    fewest = min(max(_FEWEST_CLUSTERS, 3 ** sum(each > 1 for each in grid)), affordable(_FOR_SAMPLE / 2))
    sample = Sample.of(grid, max(fewest, affordable(_USUAL_SAMPLE) // 2))
    done, spent = run(sample), 0.0
    while (spent := spent + done.spent) < _FOR_SAMPLE:
        each, steps = _load(done.trace, sample.weights.ravel()), done.steps
        budget = _FOR_SAMPLE - spent if sample.doubt(each) > _GRAVE else _FOR_SAMPLE / 3 - spent
        if budget < done.spent or (finer := sample.refined(each, 2 * affordable(budget / 2))) is None:
            break
        sample, done = finer, run(finer)
    return sample, done


def _counts(trace: Trace, weights: Array, rows: int) -> dict[str, Array]:
    found, by_warp = work.empty(rows), _by_warp(trace)
    busiest, each_warp = np.zeros(by_warp.shape), weights.repeat(by_warp.shape[1])
    busiest[np.arange(trace.blocks), by_warp.argmax(1)] = weights
    for own, times, lanes in trace.runs:
        found["executed"][own.start : own.stop] += times @ each_warp
        found["threads"][own.start : own.stop] += lanes @ each_warp
        found["longest"][own.start : own.stop] += times @ busiest.ravel()
    for row, name, each in trace.costs():
        found[name][row] += each @ each_warp
    return found


def _with_retries(own: Work) -> Work:
    """In shared memory, one lane of a warp succeeds in each bank in each round, which takes two passes."""
    for row, rows in contention.retried(own.code).items():
        if own["wavefronts"][row]:
            rounds = own["wavefronts"][row] / own["requests"][row]
            grown = {
                name: own[name] * rounds for name in ("executed", "longest", "requests", "ideal_wavefronts")
            }
            own = own.changed(
                rows, **grown, wavefronts=np.maximum(grown["requests"], own["wavefronts"] * (rounds + 1) / 2)
            )
            own = own.changed([row], wavefronts=2 * own["requests"], ideal_wavefronts=2 * own["requests"])
    return own


def _with_products(own: Work) -> Work:
    """Each of a wgmma's four warps reads a quarter of its matrices from shared memory."""
    for row in np.flatnonzero(own["executed"]).tolist():
        for effect in own.code.listing.instructions[row].meaning.effects:
            if isinstance(effect, Async) and (product := effect.product):
                rows = product.n + product.m * ("a" not in effect.inputs) // (
                    1 if product.sparse is None else 2
                )
                own["wavefronts"][row] = (
                    own["executed"][row] * rows * product.k * product.container / 8 / LINE / 4
                )
                own["ideal_wavefronts"][row] = own["wavefronts"][row]
    return own


def _by_function(subject: Subject, done: Walker, counts: dict[str, Array]) -> Work:
    parts, first = [], 0
    while first < done.program.rows:
        plan = subject.plan(done.program.site(first).function)
        assert plan
        end = first + len(plan.code.listing)
        parts.append(
            _with_retries(
                _with_products(Work(plan.code, {name: each[first:end] for name, each in counts.items()}))
            )
        )
        first = end + 1
    return replace(parts[0], callees=tuple(parts[1:]))


def count(subject: Subject, gpu: Hardware, shape: Shape) -> Counted:
    """Raises `StoppedError` where the code cannot be followed."""
    size = subject.setup.cluster_blocks
    near = _neighbours(subject, shape, Sample.of(subject.setup.grid_of_clusters, 1).numbers[0])
    sample, done = _sampled(subject, near.steps)
    by_warp, weights = _by_warp(done.trace), sample.weights.ravel()
    totals, lengths = (fold(by_warp.reshape(len(weights), -1), 1) for fold in (np.sum, np.max))
    order = np.argsort(totals)
    usual = order[np.searchsorted((totals * weights)[order].cumsum(), totals @ weights / 2)]
    if not 0.5 < _by_warp(near.trace)[:size].sum() / totals[usual] < 2:
        near = _neighbours(subject, shape, sample.numbers[usual])
    rows = max(each.program.rows for each in (done, near))
    counts = _counts(done.trace, weights.repeat(size), rows)

    def wave(wanted: set[int]) -> Trace:
        clusters = max(1, min(shape.at_once, _MOST_IN_WAVE // subject.setup.block_threads) // size)
        first = max(0, min(sample.numbers[usual], shape.blocks // size - clusters))
        own = Walker(subject, range(first * size, (first + clusters) * size), lambda _: True, counts=False)
        return own.walk(np.inf, lambda: wanted <= own.trace.ways.keys() or own.spent > _FOR_WAVE)

    caches.add_traffic(counts, done.trace, near.trace, wave, gpu, shape)
    is_uneven = lengths.max() > _EVEN * (lengths @ weights) / weights.sum() and weights.sum() <= _MOST_LENGTHS
    work = _by_function(subject, done, counts)
    found = replace(
        work,
        contention=contention.of(
            done.trace, weights.repeat(size), counts["slots"], contention.retried(work.code)
        ),
        lengths=sample.by_cluster(lengths).repeat(size) if is_uneven else None,
    )
    return Counted(found, sample.doubt(totals), done.hurried, done.trace.read, done.unseen, done.parted)
