"""What holds the main loop back, by the cycle model."""

from collections import Counter

from sassview.analysis.flow import polling
from sassview.analysis.flow.purposes import Purpose
from sassview.analysis.schedule import waits
from sassview.analysis.timing import estimate
from sassview.graph.captions import count
from sassview.model import transfers
from sassview.model.estimates import timing
from sassview.model.estimates.timing import LoopTiming
from sassview.model.findings import early_wait, relevance
from sassview.model.findings.finding import Finding
from sassview.model.study import Study
from sassview.model.transfers import Transfer
from sassview.sass.semantics.entry import Category

_WORTH_SAYING = 0.25  # of an iteration
_BANKS_WORTH_SAYING = 0.12
_LAST_KNOWN_BANKS_SM = 90  # NVIDIA's own kernels for later GPUs ignore the two banks that the model has
_ALU = "It runs comparisons, selections, shifts and logic. Hoist what does not change from the loop."
_PIPES = {
    "xu": (
        "It runs special functions, conversions and bit counts. Compute fewer: hoist them, "
        "or share one reciprocal."
    ),
    "fp64": "Compute in float where its precision is enough.",
    "lsu": "Keep values that are used again in registers, so that each load serves more arithmetic.",
    "alu": _ALU,
    "aluheavy": _ALU,
    "fmaheavy": "It runs integer products. Use 32-bit integers, and step addresses by additions.",
}


def _latency_advice(found: LoopTiming, load: int) -> str:
    analysis, loop = found.analysis, found.named.loop
    if transfers.of(analysis.listing.instructions[load]) is Transfer.COPY:
        return "Start the copies further ahead of their use: give the pipeline more stages."
    if early_wait.is_chained(analysis, loop, load):
        return early_wait.CHAIN
    if early_wait.is_fenced(analysis, loop):
        return early_wait.PREFETCH
    return (
        "Have more loads in flight: unroll the loop, or load the next iteration's values before using these."
    )


def _exposed_latency(found: LoopTiming) -> list[Finding]:
    if found.limited_by != estimate.WAIT or relevance.waits_or_retries(found.analysis, found.named.loop):
        return []
    code, run, steps = found.analysis.listing.instructions, found.estimate.run, found.estimate.steps
    by_load: dict[int, float] = {}
    for (_, producer), cycles in run.causes.items():
        row = steps[producer].row
        if transfers.of(code[row]) in (Transfer.LOAD, Transfer.COPY) and not polling.is_volatile(code[row]):
            by_load[row] = by_load.get(row, 0) + cycles
    # Other warps fill some of the waiting, so only the time in which no pipe is busy can be won.
    lost = min(sum(by_load.values()), found.estimate.idle_cycles)
    if lost < _WORTH_SAYING * found.cycles:
        return []
    rows = sorted(by_load, key=lambda row: -by_load[row])
    kind = waits.kind_of(code[rows[0]])
    message = (
        f"The main loop waits for {count(len(rows), 'load')} with nothing else to do, "
        f"most for {'an' if kind[0] in 'aeiou' else 'a'} {kind}."
    )
    return [Finding("exposed-latency", message, _latency_advice(found, rows[0]), rows, 3, lost)]


def _idle_tensor(found: LoopTiming) -> list[Finding]:
    """Finds the longest run of instructions during which the warp has no product in flight."""
    steps, trace = found.estimate.steps, found.estimate.run.trace
    products = [at for at, step in enumerate(steps) if step.peak]
    idle = found.cycles * (1 - found.pipes.get("tensor", 0))
    if not products or max(found.pipes.values()) >= estimate.SATURATED or idle < _WORTH_SAYING * found.cycles:
        return []
    longest, run, busy_until = list[int](), list[int](), 0.0
    for at in (*range(products[0], len(steps)), *range(products[0])):
        if steps[at].peak:
            run, busy_until = [], trace[at].done
        elif trace[at].issued + (found.cycles if at < products[0] else 0) >= busy_until:
            run.append(steps[at].row)
            longest = run if len(run) > len(longest) else longest
    if sum(found.estimate.by_row[row] for row in longest) < _WORTH_SAYING * found.cycles:
        return []
    message = (
        f"The tensor cores are idle for about {idle / found.cycles:.0%} of the main loop: "
        f"a warp runs {count(len(longest), 'instruction')} in a row with no product of its own in flight."
    )
    advice = (
        "Start the next tile's products before working on this one's result, or let more warps take turns."
    )
    return [Finding("idle-tensor", message, advice, longest, 3, idle)]


def _may_reuse_loads(found: LoopTiming) -> bool:
    """Whether loads fill the pipe. A copy, and a sum over global memory, use each value only once."""
    code, total, loads = found.analysis.listing.instructions, 0, Counter[Category]()
    for step in found.estimate.steps:
        total += (cycles := round(dict(step.uses).get("lsu", 0)))
        if transfers.of(code[step.row]) is Transfer.LOAD:
            loads[code[step.row].category] += cycles
    if found.named.purpose is Purpose.REDUCTION:
        return 2 * loads[Category.SHARED] > total
    return found.named.purpose is not Purpose.COPY and 2 * loads.total() > total


def _saturated_pipe(found: LoopTiming) -> list[Finding]:
    pipe, shares = found.limited_by, [*found.pipes.values(), 0]
    lead = shares[0] - shares[1]
    if pipe not in _PIPES or shares[0] < estimate.SATURATED or lead < _WORTH_SAYING:
        return []
    if pipe == "lsu" and not _may_reuse_loads(found):
        return []
    rows = [step.row for step in found.estimate.steps if pipe in dict(step.uses)]
    message = (
        f"The main loop keeps the {pipe} pipe about {shares[0]:.0%} busy, and no other above {shares[1]:.0%}."
    )
    return [Finding("saturated-pipe", message, _PIPES[pipe], rows, 3, lead * found.cycles)]


def _register_banks(found: LoopTiming) -> list[Finding]:
    # Operands of 64 bits lie in both banks, whatever their registers.
    costs = {
        step.row: cycles
        for step, cycles in zip(found.estimate.steps, found.estimate.run.banked, strict=True)
        if cycles and step.banks[0] != step.banks[1]
    }
    lost = min(sum(costs.values()), found.estimate.idle_cycles)
    if lost < _BANKS_WORTH_SAYING * found.cycles or found.gpu.sm > _LAST_KNOWN_BANKS_SM:
        return []
    message = (
        f"In the main loop, {count(len(costs), 'instruction')} wait for operands that lie in one register "
        "bank."
    )
    advice = (
        "The compiler picks the registers. Let neighbouring products share an operand, "
        "which it can then reuse."
    )
    return [Finding("register-banks", message, advice, sorted(costs, key=lambda row: -costs[row]), 3, lost)]


FINDERS = (_exposed_latency, _idle_tensor, _saturated_pipe, _register_banks)


def find(study: Study) -> list[Finding]:
    found = timing.of_main_loop(study)
    if not found or found.lacking or found.calls or found.named.purpose in (Purpose.RETRY, Purpose.OUTER):
        return []
    return [finding for finder in FINDERS for finding in finder(found)]
