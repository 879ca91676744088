"""The cycles in which the blocks on one multiprocessor do their work, by the simulator of a scheduler.

The code is cut into phases: each long loop, and all the rest. A phase is simulated along the path of a
block's busiest warp. A row that this warp runs only at times, or that only some warps run, takes that share
of its time.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sassview.analysis.emulation.launch_words import RESERVED
from sassview.analysis.flow.loops import Loop
from sassview.analysis.launch.hardware import Hardware
from sassview.analysis.launch.shape import Shape
from sassview.analysis.launch.work import Work
from sassview.analysis.memory.counting import LINE, SECTOR
from sassview.analysis.timing import simulator, steps
from sassview.analysis.timing.estimate import ISSUE
from sassview.analysis.timing.steps import Step
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics.effects import Barrier, Sync

SCHEDULERS = 4
_UNROLLED = 400  # rows; a loop with fewer in all its trips overlaps with what is around it
_RARE, _MOST_PHASES, _DEEPEST_CALL = 0.005, 8, 4
_ISSUES, _MOST_STEPS = 1500, 1600  # of all warps: that are measured, and in one pass through a phase


class Phase(NamedTuple):
    """`shares` has, by row, the part of the launch's executions that fall to it."""

    loop: Loop | None
    passes: float  # by the busiest warps of all blocks together
    path: list[tuple[int, float]]  # rows, each with a part of its executions
    shares: Array


def _merged(own: list[Step], most: int) -> list[Step]:
    """Runs of plain arithmetic become one step each."""
    found, longest, length = list[Step](), -(-2 * len(own) // most), 0
    for step in own:
        last = found[-1] if found else None
        if (
            last
            and length < longest
            and not (step.waits or step.sets or last.sets)
            and last.barrier is step.barrier is None
        ):
            uses = Counter(dict(last.uses)) + Counter(dict(step.uses))
            found[-1] = last._replace(
                stall=last.stall + step.stall,
                issue=last.issue + step.issue,
                uses=tuple(uses.items()),
                backlog=max(last.backlog, step.backlog, last.issue + step.issue),
                banks=(0, 0),
                reused_banks=(0, 0),
            )
            length += 1
        else:
            found.append(step)
            length = 1
    return found


def _scaled(step: Step, presence: float, demand: float) -> Step:
    if abs(presence - 1) + abs(demand - 1) < _RARE:
        return step
    whole = demand > 0.5
    return step._replace(
        stall=max(step.stall * presence, demand),
        issue=demand,
        uses=tuple((pipe, cycles * demand) for pipe, cycles in step.uses),
        sets=tuple((number, cycles * presence) for number, cycles in step.sets),
        banks=step.banks if whole else (0, 0),
        reused_banks=step.reused_banks if whole else (0, 0),
        barrier=step.barrier if presence >= 0.5 else None,
    )


class Cycles:
    """Of one function."""

    def __init__(self, work: Work, gpu: Hardware, shape: Shape) -> None:
        self.work, self._gpu, self._shape = work, gpu, shape
        self._flow, self._code = work.code.flow, work.code.listing.instructions
        starts = [each.start for each in self._flow.blocks]
        self._longest, self._executed = (work[name][starts].tolist() for name in ("longest", "executed"))
        self.lacking: set[str] = set()
        self._by_blocks: dict[int, list[tuple[Phase, float]]] = {}

    def _trips(self, loop: Loop) -> float:
        counts = self._longest if self._longest[loop.header] else self._executed
        entries = sum(
            counts[each] for each in self._flow.predecessors[loop.header] if each not in loop.blocks
        )
        return float(max(1, counts[loop.header] / entries)) if entries else 1.0

    def _copies(self, loop: Loop) -> int:
        """The iterations that count as part of what is around it."""
        executed = sum(self._executed[each] * len(self._flow.blocks[each]) for each in loop.blocks)
        trips = self._trips(loop)
        return round(trips) if executed / (self._executed[loop.header] or 1) * trips <= _UNROLLED else 1

    def _path(
        self, blocks: frozenset[int], header: int, share: float, depth: int = 0
    ) -> Iterator[tuple[int, float]]:
        code, flow, done = self.work.code, self._flow, set[int]()
        for block in code.in_order(blocks, header):
            if block in done or not self._executed[block]:
                continue
            if block != header and (loop := code.loop_at.get(block)):
                done |= loop.blocks
                copies, trips = self._copies(loop), self._trips(loop)
                yield from (
                    list(self._path(loop.blocks, block, share / (copies if copies > 1 else trips), depth))
                    * copies
                )
                continue
            yield from ((row, share) for row in flow.blocks[block])
            if (
                (entry := flow.calls.get(block)) is not None
                and self._executed[entry]
                and depth < _DEEPEST_CALL
            ):
                callers = sum(self._executed[each] for each in flow.callers.get(entry, ()))
                routine = next(each for each in flow.routines if each.entry == entry)
                yield from self._path(routine.blocks, -1, share * self._executed[block] / callers, depth + 1)

    def _phase(self, loop: Loop | None) -> Phase:
        share = 1 - 1 / self._trips(loop) if loop else 1
        blocks, header = (loop.blocks, loop.header) if loop else (self._flow.routines[0].blocks, -1)
        path, shares = list(self._path(blocks, header, share)), np.zeros(len(self._code))
        if path:
            np.add.at(shares, *map(list, zip(*path, strict=True)))
        return Phase(loop, self._longest[max(0, header)] * share, path, shares)

    @cached_property
    def phases(self) -> list[Phase]:
        """The heaviest first."""
        loops = (each for each in self._flow.loops if self._executed[each.header] and self._copies(each) == 1)
        found = [self._phase(each) for each in (None, *loops) if not each or self._trips(each) > 1]
        first, *rest = sorted(found, key=lambda each: -self._weight(each))
        # A loop that the busiest warp never enters is another role's, and runs beside the heaviest.
        beside = sum(each.shares for each in rest if not each.passes)
        return [first._replace(shares=first.shares + beside), *(each for each in rest if each.passes)]

    def _weight(self, phase: Phase) -> float:
        waits = self.work["l2_waits"] / np.maximum(1, self.work["executed"]) * self._gpu.l2_latency / 16
        return float(phase.shares @ (self.work["longest"] * (1 + waits)))

    def _awaited(self, row: int) -> float:
        """The lines from DRAM that a row's warp, or its whole block, waits for together with the row's."""
        work, block = self.work, self._flow.block_at(row)
        rows, loop = self._flow.blocks[block], self._flow.innermost_loop.get(block)
        lines = work["dram_read"][rows.start : rows.stop].sum() / LINE / work["executed"][row]
        return float(lines * (self._shape.warps if loop is None or loop in self._with_barriers else 1))

    @cached_property
    def _with_barriers(self) -> set[Loop]:
        loops = (each for each in self._flow.loops if self._executed[each.header])
        return {
            each for each in loops if any(self._code[row].opcode == "BAR" for row in self._flow.rows_of(each))
        }

    @cached_property
    def _late(self) -> dict[int, float]:
        """By row, the cycles that its result takes beyond those of a hit in L1."""
        work, gpu, found, copies = self.work, self._gpu, dict[int, float](), 0.0
        for row in np.flatnonzero(work["executed"]).tolist():
            if work["sectors"][row] and not work["bulk"][row] and (requests := work["requests"][row]):
                beyond = gpu.wait(
                    work["l2_waits"][row] / requests, work["dram_waits"][row] / requests, self._awaited(row)
                )
                found[row] = (
                    beyond * min(1, 2 * requests / work["executed"][row]) / work.in_flight.get(row, 1)
                )
                copies = max(copies, found[row]) if self._code[row].opcode == "LDGSTS" else copies
            elif any(
                isinstance(each, Barrier) and each.kind is Sync.COMMIT_COPIES
                for each in self._code[row].meaning.effects
            ):
                found[row] = copies
        return found

    def _steps(self, rows: list[int]) -> list[Step]:
        work, gpu = self.work, self._gpu
        passes = (work["wavefronts"] + work["passes"]) / np.maximum(1e-9, work["executed"])
        turns = work["turns"] / np.maximum(1e-9, work["executed"]) * (passes == 0)
        by_row = {
            row: max(1, passes[row], turns[row])
            for row in rows
            if work["requests"][row] or self._code[row].moves_data
        }
        code = work.code
        built, lacking = steps.build(
            code.listing,
            code.scoreboards,
            rows,
            gpu.machine,
            gpu.machine.latencies[0],
            by_row,
            self._late,
            work.mnemonics,
        )
        self.lacking |= lacking
        return (
            [each._replace(banks=(0, 0), reused_banks=(0, 0)) for each in built]
            if work.without_banks
            else built
        )

    @cached_property
    def _ran(self) -> list[Step]:
        rows = [
            row
            for row in np.flatnonzero(self.work["executed"]).tolist()
            if self.work.mnemonics.get(row) != ""
        ]
        return self._steps(rows) if rows else []

    @cached_property
    def pipes(self) -> dict[str, float]:
        """The cycles of each pipe of a scheduler, over the whole launch."""
        found = defaultdict[str, float](float)
        for step in self._ran:
            for pipe, cycles in (*step.uses, (ISSUE, 1)):
                found[pipe] += cycles * self.work["executed"][step.row]
        return found

    @cached_property
    def tensor_peak(self) -> float:
        """Likewise those of the tensor cores, if they ran at their peak."""
        return sum(step.peak * self.work["executed"][step.row] for step in self._ran)

    def _simulated(self, phase: Phase, blocks: int) -> float:
        """The cycles of one pass."""
        work, shape, gpu = self.work, self._shape, self._gpu
        path = [each for each in phase.path if each[1] * work["executed"][each[0]] > _RARE * phase.passes]
        if not (path := [each for each in path if work.mnemonics.get(each[0]) != ""]):
            return 0
        taking_part = work["executed"][phase.path[0][0]] / work["longest"][phase.path[0][0]]
        taking_part = min(shape.warps, taking_part)
        block_warps = max(1, round(taking_part / SCHEDULERS))
        warps = max(1, -(-round(blocks * taking_part) // SCHEDULERS))
        own = []
        for step, (row, share) in zip(self._steps([row for row, _ in path]), path, strict=True):
            presence, demand = (share * work[name][row] / phase.passes for name in ("longest", "executed"))
            # Units that the schedulers share are less busy if some of those have fewer warps.
            thin = blocks * taking_part / (warps * SCHEDULERS)
            step = step._replace(
                uses=tuple((pipe, each * (thin if pipe == "lsu" else 1)) for pipe, each in step.uses)
            )
            own.append(_scaled(step, presence, demand / taking_part))
        if phase.loop is None and work.code.listing.kernel:
            own += self._next_block(own[-1], blocks * shape.sms < shape.blocks)
        own = _merged(own, _MOST_STEPS // warps) if len(own) * warps > 2 * _MOST_STEPS else own
        return simulator.run(
            own, warps, block_warps, gpu.machine.figures["read_ports"].cycles, issues=_ISSUES
        ).cycles

    def _next_block(self, last: Step, follows: bool) -> list[Step]:
        """A block makes room only when all of its warps have ended."""
        plain = last._replace(
            stall=0, issue=0, waits=(), uses=(("cbu", 0),), sets=(), banks=(0, 0), reused_banks=(0, 0)
        )
        return [plain._replace(barrier=round(self._gpu.costs.next_block * follows))]

    def _ring(self, phase: Phase, cycles: float, blocks: int) -> float:
        """A stage of bulk copies is filled again only when it has been used."""
        work, gpu, shape = self.work, self._gpu, self._shape
        loads = [
            row
            for row in np.flatnonzero(work["bulk"]).tolist()
            if work["l2_waits"][row] and not work.writes[row]
        ]
        polls = [
            row for row, _ in phase.path if "PHASECHK" in self._code[row].modifiers and work["longest"][row]
        ]
        if not (loads and polls):
            return cycles
        latency = gpu.costs.bulk_latency + gpu.wait(
            0, work["dram_waits"][loads].sum() / work["l2_waits"][loads].sum()
        )
        if phase.loop is None:
            return cycles + latency / blocks
        trips = self._longest[phase.loop.header]
        used = max(1, work["longest"][polls].sum() / trips)  # stages in a trip, which may be unrolled
        size = work["bulk"][loads].sum() / trips / used
        stages = max(1, (shape.shared - RESERVED) // size)
        refill = latency + size / SECTOR * gpu.costs.port_sector / 2 + cycles / used / blocks
        return float(max(cycles, used * refill / stages))

    def of(self, blocks: int) -> list[tuple[Phase, float]]:
        """Each phase's cycles, while so many blocks run together from their start to their end."""
        if blocks not in self._by_blocks:
            self._by_blocks[blocks] = self._of(blocks)
        return self._by_blocks[blocks]

    def _of(self, blocks: int) -> list[tuple[Phase, float]]:
        found = [
            (each, self._ring(each, self._simulated(each, blocks), blocks) * each.passes / self._shape.blocks)
            if each.passes
            else (each, 0.0)
            for each in self.phases[:_MOST_PHASES]
        ]
        pace = sum(cycles for _, cycles in found) / max(1e-9, sum(self._weight(each) for each, _ in found))
        return found + [(each, pace * self._weight(each)) for each in self.phases[_MOST_PHASES:]]
