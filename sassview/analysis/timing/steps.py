"""Turns the instructions of one iteration into what the simulator needs of each."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sassview.analysis.schedule import groups
from sassview.analysis.schedule.scoreboards import GROUP_COUNTER, Scoreboards
from sassview.analysis.timing import machine
from sassview.analysis.timing.machine import Machine
from sassview.sass import registers, shape
from sassview.sass.instruction import NEVER, Instruction
from sassview.sass.listing import Listing
from sassview.sass.semantics import tensor
from sassview.toolchain.cancel import paced

_SMALLEST_PRODUCT = 8 * 8 * 4
_LATCH = 1  # an instruction of fixed latency, other than FP64, may issue this long before its pipe is free
_BANKED = {"fp32", "fp32_pair", "fp16", "fp16_tensor", "imad", "imad_wide", "alu", "alu_light", "fp64"}
DISPATCH = "dispatch"  # the path from the registers, which products share with all other arithmetic
_DISPATCH = {
    "mma": ("mma_dispatch", 1),
    "mma_half": ("mma_dispatch", 2 / 3),
    "mma_quarter": ("mma_dispatch", 1 / 3),
    "wgmma": ("wgmma_dispatch", 0),
}
_BY_WIDTH = {"shared", "local", "global"}
_BY_PASSES = {"constant", "shared_atomic"}  # their width costs nothing, but lanes that take turns do
_WIDEST_PRODUCT = 128  # columns of the wgmma that the table's cycles are for


class Step(NamedTuple):
    """One instruction of an iteration."""

    row: int
    stall: float  # until the warp's next instruction, with a yield and a taken branch
    waits: tuple[tuple[int, int], ...]  # each scoreboard, and how many of its producers may remain
    uses: tuple[tuple[str, float], ...]  # each pipe, and its busy cycles
    backlog: float  # the cycles of work that may wait for the pipe when this one issues
    sets: tuple[tuple[int, float], ...]  # each scoreboard, and the cycles from the start until it clears
    banks: tuple[int, int]  # the reads of even and of odd registers
    reused_banks: tuple[int, int]  # the same, if the warp issued the previous instruction too
    barrier: int | None  # the cycles from the last arrival to the release
    peak: float  # its cycles at the tensor cores' peak
    head_start: float  # the most by which it may pass the other schedulers' work in a shared unit
    issue: float = 1  # the scheduler's cycles, where it stands for several instructions or for part of one


@functools.lru_cache(maxsize=1 << 14)
def _operand_reads(instruction: Instruction) -> list[tuple[int, int, bool]]:
    """For each general register that it reads: its source slot, its number, and if it is kept for reuse."""
    texts, values = instruction.operands, instruction.form().values
    first = 1 if instruction.writes & registers.GPR.mask or texts[:1] == ("RZ",) else 0
    slots = {at: slot for slot, at in enumerate(values[first:])}
    if instruction.opcode in ("FADD", "DADD", "HADD2"):  # they use FMA's slots A and C
        slots = {at: 2 * slot for at, slot in slots.items()}
    reads = shape.wiring(instruction).reads
    return [(slots[at], bit, ".reuse" in texts[at]) for bit, at in reads if bit < 255 and at in slots]


def _by_bank(numbers: set[int]) -> tuple[int, int]:
    odd = sum(number & 1 for number in numbers)
    return len(numbers) - odd, odd


def _product_cycles(instruction: Instruction, widest: float, unthrottled: float) -> tuple[float, float]:
    """The tensor pipe's cycles, and those at its peak. A narrow product waits for shared memory."""
    form = instruction.form()
    share = tensor.shape(form)[1] / _WIDEST_PRODUCT
    peak, reads = widest * share, unthrottled * share / 2
    return max(peak, reads + (0 if form.is_register(1) else unthrottled / 4)), peak


def build(
    listing: Listing,
    scoreboards: Scoreboards,
    rows: Sequence[int],
    gpu: Machine,
    latency: int,
    wavefronts: Mapping[int, float],
    late: Mapping[int, float],
    mnemonics: Mapping[int, str] = {},
) -> tuple[list[Step], set[str]]:
    """Also returns the opcodes that the table lacks.

    `latency` is that of global memory; `late` adds to it by row. `mnemonics` stand in for some rows' own.
    """
    assert listing.controls is not None
    steps, lacking, kept = [], set(), dict[tuple[int, int], int]()
    names = [machine.class_of(listing.instructions[row].mnemonic) for row in rows]
    has_products = not _DISPATCH.keys().isdisjoint(names)
    # Without a barrier the four schedulers drift apart, and a burst finds their shared unit less busy.
    head_start = 0 if "barrier" in names else gpu.figures["head_start"].cycles
    for row, following in paced(zip(rows, [*rows[1:], rows[0]], strict=True), 64):
        instruction, control = listing.instructions[row], listing.controls[row]
        mnemonic = "NOP" if instruction.guard == NEVER else mnemonics.get(row, instruction.mnemonic)
        name, figures = machine.class_of(mnemonic), gpu.figures_of(mnemonic)
        if name is None or figures is None:
            lacking.add(instruction.opcode)
            name, figures = "none", gpu.figures["none"]
        cycles, done, peak = figures.cycles, float(figures.latency), figures.peak
        if name in ("global", "texture"):
            done = latency
        if name in _BY_WIDTH:
            passes = wavefronts.get(row) or max(1, instruction.access_bytes // 4)
            cycles, done = cycles * passes, done + gpu.figures["wavefront"].latency * (passes - 1)
        elif name in _BY_PASSES:
            cycles, done = cycles * wavefronts.get(row, 1), done + cycles * (wavefronts.get(row, 1) - 1)
        elif name == "wgmma":
            cycles, peak = _product_cycles(instruction, cycles, gpu.figures[name].cycles)
        elif name in ("mma_step", "dmma"):
            peak = cycles = cycles * math.prod(tensor.shape(instruction.form())) / _SMALLEST_PRODUCT
        done += late.get(row, 0)
        reads = _operand_reads(instruction) if name in _BANKED and row not in mnemonics else []
        fresh = {number for slot, number, _ in reads if kept.get((slot, number & 1)) != number}
        kept.update({(slot, number & 1): number if reuse else -1 for slot, number, reuse in reads})
        sets = [
            (control.read_barrier, gpu.figures["operands"].latency + cycles / 4),
            (control.write_barrier, max(done, cycles)),
        ]
        if groups.closes(instruction):
            sets.append((GROUP_COUNTER, cycles + done))
        waits = [(number, 0) for number in registers.bits(scoreboards.clears[row])]
        queued = name == "wgmma" or name in _BY_WIDTH or (done and name != "branch" and name != "uniform")
        uses = [(pipe, cycles / 2 if at else cycles) for at, pipe in enumerate(figures.pipes)]
        if name in _DISPATCH:
            entry, share = _DISPATCH[name]
            uses.append((DISPATCH, gpu.figures[entry].cycles * (share or peak / figures.cycles)))
        elif name in _BANKED and has_products:
            uses.append((DISPATCH, 1))
        steps.append(
            Step(
                row,
                max(control.stall, 2 if control.yields else 1)
                + figures.hold
                + (gpu.figures["branch"].latency if following != row + 1 else 0),
                (*waits, *filter(None, [scoreboards.allowances.get(row)])),
                tuple(uses),
                gpu.figures["queue"].cycles * cycles if queued else _LATCH * (name != "fp64"),
                tuple((number, after) for number, after in sets if number is not None),
                _by_bank({number for _, number, _ in reads}),
                _by_bank(fresh),
                figures.latency if name == "barrier" and "ARV" not in instruction.modifiers else None,
                peak,
                head_start if name in _BY_WIDTH or name == "shuffle" else 0,
            )
        )
    return steps, lacking
