"""Runs a loop of a study through the cycle model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, reduce
from numbers import Integral, Real
from operator import or_
from typing import Any, NamedTuple

from sassview.analysis import occupancy
from sassview.analysis.flow.loops import Loop
from sassview.analysis.flow.purposes import NamedLoop, Purpose
from sassview.analysis.memory.counting import Rule
from sassview.analysis.profile import loops
from sassview.analysis.timing import iteration, machine, simulator, steps
from sassview.analysis.timing.estimate import Estimate
from sassview.binary import gpus
from sassview.errors import InputError, SelectionError
from sassview.model.analysis import Analysis
from sassview.model.estimates import memory
from sassview.model.study import Study
from sassview.toolchain import collector

MOST_WARPS = 16
_USUAL_WARPS, _SCHEDULERS = 4, 4


class WarpsFrom(Enum):
    """What decides the warps on a scheduler."""

    TYPED = auto()
    GRID = auto()  # it has fewer blocks than would fit
    OCCUPANCY = auto()
    ASSUMED = auto()  # the occupancy is unknown
    NO_FIT = auto()  # not even one block fits


class Resident(NamedTuple):
    """The warps on one scheduler."""

    warps: int
    source: WarpsFrom


def gpu_of(study: Study) -> machine.Machine:
    """Raises where no estimate can be made, and says why."""
    if study.listing.controls is None:
        raise InputError(
            "This text has no control bits, which hold the schedule, so its cycles cannot be estimated. "
            "Open the cubin, or save the text with `nvdisasm -hex`."
        )
    own = machine.of(study.listing.sm)
    device, assumed = study.launch.gpu.value, study.assumptions
    gpu = machine.of(device.architecture.sm, device.product) if device else own
    if assumed.warps is not None and not (
        isinstance(assumed.warps, Integral) and 1 <= assumed.warps <= _most_warps(gpu)
    ):
        raise SelectionError(
            f"A scheduler of sm_{gpu.sm} holds 1 to {_most_warps(gpu)} warps. Give such a number."
        )
    if not isinstance(assumed.latency or 0, Real):
        raise SelectionError(f"{str(assumed.latency)[:40]!r} is no latency. Give it in cycles, from 0.")
    if min(assumed.latency or 0, assumed.spin) < 0:
        raise SelectionError("No latency is negative. Give it in cycles, from 0.")
    if gpu.sm != own.sm and any(each.opcode.endswith("GMMA") for each in study.listing.instructions):
        raise SelectionError(
            f"This code has warpgroup products, which sm_{gpu.sm} lacks. Build it for that GPU."
        )
    return gpu


def _most_warps(gpu: machine.Machine) -> int:
    known = gpus.find(gpu.sm)
    return known.warps // _SCHEDULERS if known else MOST_WARPS


def warps_in_role(study: Study, row: int | None) -> int | None:
    """Those of a block that run a row, where only some do and the code tells which."""
    from sassview.model.references import synchronisation

    if row is None or study.is_provisional:
        return None
    block, launched = study.flow.block_at(row), (1 << occupancy.warps(study.launch.threads)) - 1
    masks = (each.warps or 0 for each in synchronisation.roles_of(study.analysis) if block in each.blocks)
    return (reduce(or_, masks, 0) & launched).bit_count() or None


def resident(study: Study, row: int | None = None) -> Resident:
    """That run the row."""
    section, launch, sm = study.analysis.section, study.launch, gpu_of(study).sm
    if study.assumptions.warps:
        return Resident(study.assumptions.warps, WarpsFrom.TYPED)
    if section.kind != "kernel" or not section.registers or section.resources is None or not gpus.find(sm):
        return Resident(_USUAL_WARPS, WarpsFrom.ASSUMED)
    shared = (section.own_shared or 0) + launch.dynamic_shared.value
    needs = occupancy.BlockNeeds(launch.threads, section.registers, shared, section.resources.barriers)
    if not (blocks := occupancy.blocks(occupancy.gpu(sm), needs)):
        return Resident(1, WarpsFrom.NO_FIT)
    source = WarpsFrom.OCCUPANCY
    if launch.blocks_per_sm and launch.blocks_per_sm < blocks:
        blocks, source = launch.blocks_per_sm, WarpsFrom.GRID
    others = _SCHEDULERS if study.analysis.roles else 0  # usually one warpgroup has the other role
    working = warps_in_role(study, row) or occupancy.warps(launch.threads) - others
    return Resident(max(1, round(blocks * working / _SCHEDULERS)), source)


def known_passes_by_row(study: Study) -> dict[int, float]:
    """By row, the turns that an access of known cost takes in its unit."""
    constants = {
        each.access.row: each.transactions
        for each in memory.unless_provisional(study)
        if each.access.rule is Rule.CONSTANT and each.transactions
    }
    return memory.lsu_passes_by_row(study) | constants


def simulate(
    study: Study, rows: Sequence[int], passes_by_row: Mapping[int, float]
) -> tuple[Estimate, set[str]]:
    """Runs these rows over and over. Also returns the opcodes that the table lacks."""
    analysis, assumed, gpu, warps = (
        study.analysis,
        study.assumptions,
        gpu_of(study),
        resident(study, rows[0]).warps,
    )
    latency = gpu.latencies[1] if assumed.latency is None else assumed.latency
    code = analysis.listing.instructions
    polls = {
        row for each in analysis.loops.values() if each.purpose is not Purpose.RETRY for row in each.polls
    }
    late = {row: assumed.spin for row in rows if row in polls or "TRYWAIT" in code[row].modifiers}
    assert analysis.scoreboards is not None
    built, lacking = steps.build(
        analysis.listing, analysis.scoreboards, rows, gpu, latency, passes_by_row, late
    )
    block_warps = max(1, study.launch.threads // (32 * _SCHEDULERS))
    with collector.paused():
        result = simulator.run(built, warps, block_warps, gpu.figures["read_ports"].cycles)
    return Estimate(built, result, warps), lacking


def _spins(analysis: Analysis) -> set[Loop]:
    return {each.loop for each in analysis.loops.values() if each.purpose is Purpose.SPIN}


def run(study: Study, loop: Loop) -> tuple[Estimate, set[str]]:
    """Like `simulate`, for one iteration of a loop."""
    gpu_of(study)
    analysis, longest = study.analysis, not study.assumptions.shortest_path
    rows = iteration.rows(analysis.flow, loop, _spins(analysis), analysis.slow_blocks, longest=longest)
    return simulate(study, rows, known_passes_by_row(study))


@dataclass(frozen=True, eq=False)
class Simulated:
    """One loop's figures. Its range and the gain of more warps are simulated when they are first read."""

    study: Study
    named: NamedLoop
    estimate: Estimate
    lacking: set[str]  # the opcodes that the table lacks

    @property
    def analysis(self) -> Analysis:
        return self.study.analysis

    @property
    def cycles(self) -> float:
        """The time in which each warp of a scheduler completes one iteration."""
        return self.estimate.cycles

    @property
    def gpu(self) -> machine.Machine:
        return gpu_of(self.study)

    @property
    def limited_by(self) -> str:
        return self.estimate.limited_by

    @property
    def pipes(self) -> dict[str, float]:
        return self.estimate.pipes

    @cached_property
    def opcodes(self) -> set[str]:
        return {self.analysis.listing.instructions[step.row].opcode for step in self.estimate.steps}

    @property
    def calls(self) -> bool:
        return any(each.startswith("CALL") for each in self.opcodes)

    @property
    def is_lower_bound(self) -> bool:
        return bool(self.lacking or self.calls or self.inner_loops)

    @property
    def measured_cycles(self) -> float | None:
        """By a profile's samples."""
        measured = self.study.measured
        return loops.of(self.study.flow, measured, self.named.loop).cycles if measured else None

    @cached_property
    def inner_loops(self) -> list[NamedLoop]:
        """The estimate has one iteration of each."""
        own = self.named.loop
        loops = (each for each in self.analysis.loops.values() if each.purpose is not Purpose.SLOW_PATH)
        return [each for each in loops if each.loop is not own and each.loop.header in own.blocks]

    def _with(self, **changes: Any) -> Estimate:
        other = self.study.assuming(**changes)
        return self.estimate if other is self.study else run(other, self.named.loop)[0]

    @cached_property
    def reads_global(self) -> bool:
        code = self.analysis.listing.instructions
        return any(
            step.sets and machine.class_of(code[step.row].mnemonic) in ("global", "texture")
            for step in self.estimate.steps
        )

    @cached_property
    def span(self) -> tuple[float, float] | None:
        """From the shortest path with L1 hits, to the longest with DRAM. None where neither matters."""
        nearest, _, farthest = self.gpu.latencies
        open_latency = self.reads_global and self.study.assumptions.latency is None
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
