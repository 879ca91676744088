"""A loop's estimated cycles, with all that they assume."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sassview.analysis import occupancy
from sassview.analysis.flow.loops import Loop
from sassview.analysis.flow.purposes import NamedLoop, Purpose
from sassview.analysis.given import Given
from sassview.analysis.memory.counting import Rule
from sassview.analysis.profile import loops
from sassview.analysis.timing import estimate, iteration, machine, simulator, steps
from sassview.analysis.timing.estimate import Estimate
from sassview.binary import gpus
from sassview.errors import InputError, SelectionError
from sassview.graph.captions import count
from sassview.model.analysis import Analysis
from sassview.model.estimates import launch, memory
from sassview.sass.instruction import Flow

MOST_WARPS = 16
_USUAL_WARPS, _SCHEDULERS = 4, 4


def gpu_of(analysis: Analysis, given: Given) -> machine.Machine:
    """Raises where no estimate can be made, and says why."""
    if analysis.listing.controls is None:
        raise InputError(
            "This text has no control bits, which hold the schedule, so its cycles cannot be estimated. "
            "Open the cubin, or save the text with `nvdisasm -hex`."
        )
    own = machine.of(analysis.listing.sm)
    gpu = machine.of(given.gpu.sm if given.gpu else own.sm, given.product)
    if given.warps is not None and not 1 <= given.warps <= _most_warps(gpu):
        raise SelectionError(
            f"A scheduler of sm_{gpu.sm} holds 1 to {_most_warps(gpu)} warps. Give such a number."
        )
    if min(given.latency or 0, given.spin) < 0:
        raise SelectionError("No latency is negative. Give it in cycles, from 0.")
    if gpu.sm != own.sm and any(each.opcode.endswith("GMMA") for each in analysis.listing.instructions):
        raise SelectionError(
            f"This code has warpgroup products, which sm_{gpu.sm} lacks. Build it for that GPU."
        )
    return gpu


def _most_warps(gpu: machine.Machine) -> int:
    known = gpus.find(gpu.sm)
    return known.warps // _SCHEDULERS if known else MOST_WARPS


def block_threads(analysis: Analysis, given: Given) -> int:
    return math.prod(launch.shape(analysis, given).block)


def resident_warps(analysis: Analysis, given: Given) -> tuple[int, str]:
    """The warps on one scheduler, and where that number comes from."""
    section, threads, sm = analysis.section, block_threads(analysis, given), gpu_of(analysis, given).sm
    if given.warps:
        return given.warps, "as given"
    if (
        section.kind != "kernel"
        or not section.registers
        or section.resources is None
        or sm not in gpus.known()
    ):
        return _USUAL_WARPS, "a usual number, since the occupancy of this code is unknown"
    launch = occupancy.Launch(
        threads,
        section.registers,
        (section.shared or 0) - section.reserved_shared + given.dynamic_shared,
        section.resources.barriers,
    )
    dynamic = f"{given.dynamic_shared:,} bytes of" if given.dynamic_shared else "no"
    blocks = occupancy.blocks(occupancy.gpu(sm), launch)
    if given.blocks and given.blocks < blocks:
        return max(
            1, round(given.blocks * occupancy.warps(threads) / _SCHEDULERS)
        ), "as the launch's grid gives"
    warps, origin = (
        blocks * occupancy.warps(threads),
        f"from the occupancy with {threads} threads a block and {dynamic} dynamic shared memory",
    )
    if analysis.roles:
        warps, origin = warps - _SCHEDULERS * blocks, f"{origin}, less one warpgroup for the other role"
    return max(1, round(warps / _SCHEDULERS)), origin


def passes(analysis: Analysis, given: Given) -> dict[int, float]:
    """By row, the turns that an access of known cost takes in its unit."""
    constants = {
        each.access.row: each.transactions
        for each in memory.unasked(analysis, given)
        if each.access.rule is Rule.CONSTANT and each.transactions
    }
    return memory.passes(analysis, given) | constants


def simulate(
    analysis: Analysis, given: Given, rows: Sequence[int], passes_by_row: Mapping[int, float]
) -> tuple[Estimate, set[str]]:
    """Runs these rows over and over. Also returns the opcodes that the table lacks."""
    gpu, (warps, _) = gpu_of(analysis, given), resident_warps(analysis, given)
    latency = gpu.latencies[1] if given.latency is None else given.latency
    code = analysis.listing.instructions
    polls = {
        row for each in analysis.loops.values() if each.purpose is not Purpose.RETRY for row in each.polls
    }
    late = {row: given.spin for row in rows if row in polls or "TRYWAIT" in code[row].modifiers}
    assert analysis.scoreboards is not None
    built, lacking = steps.build(
        analysis.listing, analysis.scoreboards, rows, gpu, latency, passes_by_row, late
    )
    block_warps = max(1, block_threads(analysis, given) // (32 * _SCHEDULERS))
    run = simulator.run(built, warps, block_warps, gpu.figures["read_ports"].cycles)
    return Estimate(built, run, warps), lacking


def _spins(analysis: Analysis) -> set[Loop]:
    return {each.loop for each in analysis.loops.values() if each.purpose is Purpose.SPIN}


def _estimate(analysis: Analysis, loop: Loop, given: Given) -> tuple[Estimate, set[str]]:
    warps, _ = resident_warps(analysis, given)
    latency = gpu_of(analysis, given).latencies[1] if given.latency is None else given.latency

    def run() -> tuple[Estimate, set[str]]:
        spins, longest = _spins(analysis), not given.shortest_path
        rows = iteration.rows(analysis.flow, loop, spins, analysis.slow_blocks, longest=longest)
        return simulate(analysis, given, rows, passes(analysis, given))

    return analysis.remember((loop, replace(given, loops=frozenset(), warps=warps, latency=latency)), run)


@dataclass(frozen=True, eq=False)
class LoopTiming:
    """One loop's estimate. Its range and the gain of more warps are simulated when they are first read."""

    analysis: Analysis
    named: NamedLoop
    given: Given
    estimate: Estimate
    lacking: set[str]

    def __repr__(self) -> str:
        place = self.analysis.listing.place(self.named.row)
        return f"<{self.named.noun} at {place}: about {self.cycles:,.0f} cycles, limited by {self.limit}>"

    @property
    def cycles(self) -> float:
        """The time in which each warp of a scheduler completes one iteration."""
        return self.estimate.cycles

    @property
    def gpu(self) -> machine.Machine:
        return gpu_of(self.analysis, self.given)

    @property
    def limited_by(self) -> str:
        return self.estimate.limited_by

    @property
    def pipes(self) -> dict[str, float]:
        return self.estimate.pipes

    @property
    def amount(self) -> str:
        warps = self.estimate.warps
        return f"≈{self.cycles:,.0f} cycles an iteration with {count(warps, 'warp')} a scheduler"

    @cached_property
    def _opcodes(self) -> set[str]:
        return {self.analysis.listing.instructions[step.row].opcode for step in self.estimate.steps}

    @property
    def measurement(self) -> str | None:
        measured = self.given.measured
        cycles = measured and loops.of(self.analysis.flow, measured, self.named.loop).cycles
        return f"The profile's samples give about {cycles:,.0f} cycles." if cycles else None

    @cached_property
    def inner_loops(self) -> list[NamedLoop]:
        """The estimate has one iteration of each."""
        own = self.named.loop
        loops = (each for each in self.analysis.loops.values() if each.purpose is not Purpose.SLOW_PATH)
        return [each for each in loops if each.loop is not own and each.loop.header in own.blocks]

    @property
    def omission(self) -> str | None:
        """What makes the estimate only a lower bound."""
        parts = sorted(self.lacking) + ["what it calls"] * any(
            each.startswith("CALL") for each in self._opcodes
        )
        return (
            f"It takes longer, by the time of {' and '.join(parts)}, which is not known." if parts else None
        )

    @property
    def notes(self) -> list[str]:
        """Sentences on the range, the tensor cores and more warps."""
        span, peak = self.span, self.estimate.tensor_peak
        open_points = {"the path": len(self.named.loop.blocks) > 1, "where loads hit": self._reads_global}
        by = " and by ".join(point for point, matters in open_points.items() if matters)
        slower = (
            " Only wgmma reaches it."
            if peak and self.pipes.get("tensor", 0) > 1.2 * peak and "HMMA" in self._opcodes
            else ""
        )
        said = [
            self.omission,
            any(each.purpose is not Purpose.SPIN for each in self.inner_loops)
            and "Each further iteration of an inner loop adds to that.",
            self.measurement,
            span and f"Between {span[0]:,.0f} and {span[1]:,.0f} cycles, by {by}.",
            peak and f"The tensor cores run at about {peak:.0%} of their peak.{slower}",
            self._more_warps,
        ]
        return [each for each in said if isinstance(each, str)]

    def _with(self, **changes: Any) -> Estimate:
        return _estimate(self.analysis, self.named.loop, replace(self.given, **changes))[0]

    @cached_property
    def _reads_global(self) -> bool:
        code = self.analysis.listing.instructions
        return any(
            step.sets and machine.class_of(code[step.row].mnemonic) in ("global", "texture")
            for step in self.estimate.steps
        )

    @cached_property
    def span(self) -> tuple[float, float] | None:
        """From the shortest path with L1 hits, to the longest with DRAM. None where neither matters."""
        nearest, _, farthest = self.gpu.latencies
        open_latency = self._reads_global and self.given.latency is None
        low, high = ({"latency": each} if open_latency else {} for each in (nearest, farthest))
        ways = len(self.named.loop.blocks) > 1
        cycles = [
            self.estimate.cycles,
            self._with(**low, **({"shortest_path": True} if ways else {})).cycles,
            self._with(**high, **({"shortest_path": False} if ways else {})).cycles,
        ]
        return (min(cycles), max(cycles)) if max(cycles) > 1.05 * min(cycles) else None

    @cached_property
    def gain(self) -> float | None:
        """By how much twice the warps would raise the throughput. None if a scheduler cannot hold them."""
        now = self.estimate
        if 2 * now.warps > _most_warps(self.gpu):
            return None
        if max(now.pipes.values()) > 0.97:
            return 0
        return max(0, 2 * now.cycles / self._with(warps=2 * now.warps).cycles - 1)

    @property
    def limit(self) -> str:
        """In words, to follow "limited by"."""
        found, listing = self.estimate, self.analysis.listing
        if found.limited_by == estimate.WAIT and found.waits:
            row = found.waits[0].producers[0]
            place = line.short if (line := listing.own_line(row)) else listing.address_text(row)
            return f"waiting, most for the {listing.instructions[row].opcode} at {place}"
        words = {
            estimate.ISSUE: "the rate of issue",
            estimate.BANKS: "conflicts in the register banks",
            estimate.CHAIN: "chains of dependent instructions",
            estimate.WAIT: "waiting",
            steps.DISPATCH: "the dispatch port, which products share with all other arithmetic",
        }
        return (
            words.get(found.limited_by)
            or f"the {found.limited_by} pipe, which is {found.pipes[found.limited_by]:.0%} busy"
        )

    @property
    def _more_warps(self) -> str:
        if self.gain is None:
            return "A scheduler cannot hold twice these warps."
        fit = "" if self.given.warps else ", if the grid and the occupancy allow them"
        return (
            "More warps would gain nothing."
            if self.gain < 0.03
            else f"Twice the warps would do {self.gain:.0%} more work in the same time{fit}."
        )

    @cached_property
    def assumptions(self) -> list[str]:
        analysis, given, gpu = self.analysis, self.given, self.gpu
        code = [analysis.listing.instructions[step.row] for step in self.estimate.steps]
        inner = self.inner_loops
        warps, origin = resident_warps(analysis, given)
        latency = (
            f"{gpu.latencies[1]} cycles, as when it hits in L2"
            if given.latency is None
            else f"{given.latency} cycles, as given"
        )
        spins = (
            (bool(self.named.polls) and self.named.purpose is not Purpose.RETRY)
            or any(each.purpose is Purpose.SPIN for each in inner)
            or any("TRYWAIT" in each.modifiers for each in code)
        )
        delay = f"after {given.spin} cycles, as given" if given.spin else "at once"
        path = "shortest" if given.shortest_path else "longest"
        rows = {step.row for step in self.estimate.steps}
        costs = [each for each in memory.unasked(analysis, given) if each.access.row in rows]
        unknown = sum(each.transactions is None for each in costs)
        branches = len(self.named.loop.blocks) > 1
        missing = ", ".join(sorted(self.lacking))
        said = {
            f"{count(warps, 'warp')} on each scheduler, {origin}.": True,
            f"Global memory answers in {latency}, at any bandwidth.": self._reads_global,
            f"It takes the {path} path, avoids calls and slow paths, and does not diverge.": branches,
            f"Accesses cost what blocks of {block_threads(analysis, given)} threads make them.": bool(costs),
            f"Those of unknown cost, here {unknown}, are taken to be ideal.": bool(unknown),
            "Atomics do not contend for an address.": any(
                each.opcode.startswith(("ATOMG", "RED")) and each.opcode != "REDUX" for each in code
            ),
            "In so long a function, all accesses are taken to be ideal.": len(analysis.listing)
            > memory.MOST_UNASKED,
            "No thread of such a block is found to enter this loop.": bool(costs)
            and not any(each.access.samples for each in costs),
            "Each inner loop runs once.": any(each.purpose is not Purpose.SPIN for each in inner),
            f"Each barrier or flag that it polls opens {delay}.": spins,
            "The warps of another role take no time from these, except at such barriers.": bool(
                analysis.roles
            ),
            "What it calls is not counted.": any(each.flow is Flow.CALL for each in code),
            f"The table lacks {missing}, so only stall counts are counted there.": bool(missing),
            self._card(gpu, {each.mnemonic for each in code}): True,
            f"{gpu.name} is not calibrated: it has published figures, or sm_90's.": not gpu.calibrated,
        }
        return [sentence for sentence, applies in said.items() if sentence and applies]

    def _card(self, gpu: machine.Machine, mnemonics: set[str]) -> str:
        """Names the card, where another of its architecture would run this loop at another rate."""
        if gpu.product is None or (other := machine.other_card(gpu, mnemonics)) is None:
            return ""
        if gpu.product == self.given.product:
            return f"The rates are those of the {gpu.product.name}."
        return (
            f"The rates are those of the {gpu.product.name}. "
            f"Other sm_{gpu.sm} cards have others, such as the {other.name}: name yours as the GPU."
        )

    def to_dict(self, *, timeline: bool = False) -> dict[str, Any]:
        """The loop's row in `sassview timing --json`."""
        found, addresses = self.estimate, self.analysis.listing.addresses
        events = [
            {"address": addresses[found.steps[each.step].row], "critical": each.step in found.critical}
            | {name: round(getattr(each, name), 1) for name in ("ready", "issued", "done")}
            for each in (found.run.trace if timeline else ())
        ]
        return {
            "address": addresses[self.named.row],
            "depth": self.named.loop.depth,
            "kind": self.named.purpose.value,
            "instructions": len(found.steps),
            "cycles": round(found.cycles, 1),
            "range": self.span and [round(each, 1) for each in self.span],
            "lower_bound": bool(self.omission or self.inner_loops),
            "limited_by": found.limited_by,
            "pipes": {pipe: round(share, 3) for pipe, share in found.pipes.items()},
            "tensor_peak": found.tensor_peak and round(found.tensor_peak, 3),
            "gain_of_twice_the_warps": self.gain and round(self.gain, 3),
            "waits": [
                {
                    "address": addresses[row],
                    "cycles": round(cycles, 1),
                    "producers": [addresses[at] for at in producers],
                }
                for row, cycles, producers in found.waits
            ],
            "assumptions": self.assumptions,
        } | ({"timeline": events} if timeline else {})


def of(analysis: Analysis, named: NamedLoop, given: Given | None = None) -> LoopTiming:
    given = given or analysis.given
    return LoopTiming(analysis, named, given, *_estimate(analysis, named.loop, given))


def of_main_loop(analysis: Analysis, given: Given | None = None) -> LoopTiming | None:
    """None if there is no loop that does work, or nothing can be estimated for this code."""
    if analysis.main_loop is None or analysis.listing.controls is None:
        return None
    try:
        return of(analysis, analysis.main_loop, given)
    except SelectionError:  # a GPU with no table
        return None


def loop_at(analysis: Analysis, row: int) -> NamedLoop | None:
    """The innermost loop around a row that is no wait and no slow path."""
    loop = analysis.flow.innermost_loop.get(analysis.flow.block_at(row))
    while loop and not analysis.loops[loop].works:
        loop = loop.parent
    return analysis.loops[loop] if loop else None
