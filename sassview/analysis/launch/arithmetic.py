"""A launch's operations, and the GPU's peak for their chief kind: the flat part of a roofline."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from sassview.analysis.launch.cycles import SCHEDULERS
from sassview.analysis.launch.hardware import Hardware
from sassview.analysis.launch.work import Work
from sassview.analysis.timing import steps
from sassview.sass.instruction import Instruction
from sassview.sass.numbers.lanes import WARP
from sassview.sass.semantics.effects import Async
from sassview.sass.semantics.tree import Op

_FLOATS = {
    "F": ("FP32", 1),
    "D": ("FP64", 1),
    "H": ("FP16", 2),
}  # by an opcode's first letter, with its lanes


class Arithmetic(NamedTuple):
    """A fused multiply-add counts as two."""

    kind: str
    operations: float
    peak: float  # in a second


def _of(instruction: Instruction) -> tuple[str, float, float] | None:
    """Its kind, a warp's operations, and those of the kind's best instruction in the same time."""
    meaning, opcode = instruction.meaning, instruction.opcode
    for effect in meaning.effects:
        if isinstance(effect, Async) and (product := effect.product):
            share = product.m * product.n * product.k / 2  # a warp of the four
            return "tensor", share, share
    if meaning.operation is Op.MMA:
        sizes = next(each.detail for each in meaning.nodes() if each.op is Op.MMA)
        whole = 2 * sizes.m * sizes.n * sizes.k
        return "tensor", whole, whole
    if opcode[0] in _FLOATS and opcode[1:4] in ("ADD", "MUL", "FMA"):
        kind, lanes = _FLOATS[opcode[0]]
        return kind, WARP * lanes * (1 + ("FMA" in opcode)), 2 * WARP * lanes
    return None


def of(work: Work, gpu: Hardware, hertz: float) -> Arithmetic:
    """Code with next to no floats counts its instructions."""
    code, rate = work.code, SCHEDULERS * gpu.sms * hertz
    kinds = {
        row: own
        for row in np.flatnonzero(work["executed"]).tolist()
        if (own := _of(code.listing.instructions[row]))
    }
    operations, best, cycles = Counter[str](), Counter[str](), Counter[str]()
    for step in (
        steps.build(code.listing, code.scoreboards, list(kinds), gpu.machine, 0, {}, {})[0] if kinds else ()
    ):
        (kind, done, most), count = kinds[step.row], work["executed"][step.row]
        operations[kind] += done * work["threads"][step.row] / WARP
        best[kind] += most * count
        cycles[kind] += count * (step.peak or (step.uses[0][1] if step.uses else 1))
    kind = max(cycles, key=cycles.__getitem__, default="")
    if not kind or cycles[kind] < work.total("executed") / 50:
        return Arithmetic("integer", work.total("threads"), WARP * rate)
    return Arithmetic(kind, float(operations[kind]), float(best[kind] / cycles[kind] * rate))
