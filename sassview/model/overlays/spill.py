"""Spills: the instructions that move a register to or from the stack."""

from collections.abc import Sequence

from sassview.analysis.registers.stack import Use
from sassview.model.overlays.overlay import Cell, Overlay, Place, Unknown
from sassview.model.study import Study


def _measure(study: Study) -> Sequence[Cell]:
    cells: list[Cell] = [1 if instruction.spill else None for instruction in study.listing.instructions]
    for row, use in study.analysis.local_uses.items():
        if use is Use.UNMARKED:
            cells[row] = Unknown("it looks like a spill, but this code marks none")
    return cells


SPILL = Overlay(
    name="spill",
    title="Spills",
    unit="spill instruction",
    measure=_measure,
    explain=lambda study, row: "the compiler moves a register to or from the stack here",
    always=Place.TAG | Place.SOURCE | Place.INSPECTOR,
)
