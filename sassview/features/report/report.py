"""A function's loops and use of local memory, for `report` and the window alike."""

from collections.abc import Sequence
from typing import NamedTuple

from sassview.analysis.registers.stack import Use
from sassview.model import figures
from sassview.model.analysis import Analysis
from sassview.model.findings.finding import lines_by_weight
from sassview.sass.listing import Listing


class LoopFacts(NamedTuple):
    """The size of one loop, and its most live registers and spill instructions."""

    row: int
    depth: int
    instructions: int
    peak: int
    spills: int | None  # None where it uses local memory, and spills are not marked
    kind: str


def local_counts(analysis: Analysis) -> dict[Use, tuple[int, int]]:
    """The stores and the loads of each use that occurs."""
    opcodes: dict[Use, list[str]] = {}
    for row, use in analysis.local_uses.items():
        opcodes.setdefault(use, []).append(analysis.listing.instructions[row].opcode)
    return {use: (each.count("STL"), each.count("LDL")) for use, each in opcodes.items()}


def loops(analysis: Analysis) -> list[LoopFacts]:
    flow, pressure, code = analysis.flow, analysis.life_ranges.pressure, analysis.listing.instructions
    peaks = {
        block: max(pressure[flow.blocks[block].start : flow.blocks[block].stop])
        for block in flow.innermost_loop
    }
    spills = {block: sum(code[row].spill for row in flow.blocks[block]) for block in peaks}
    known = figures.spills_are_known(analysis)
    unsure = set() if known else {flow.block_at(row) for row in analysis.local_uses}
    return sorted(
        LoopFacts(
            flow.blocks[loop.header].start,
            loop.depth,
            sum(len(flow.blocks[block]) for block in loop.blocks),
            max(map(peaks.__getitem__, loop.blocks)),
            None if unsure & loop.blocks else sum(map(spills.__getitem__, loop.blocks)),
            analysis.loops[loop].purpose,
        )
        for loop in flow.loops
    )


def spill_counts(analysis: Analysis) -> tuple[int, int] | tuple[None, None]:
    """The spill stores and loads, or the likely ones where none is marked. None is unknown."""
    counts = local_counts(analysis)
    if not figures.spills_are_known(analysis):
        return counts.get(Use.UNMARKED) or (None, None)
    return counts.get(Use.SPILL, (0, 0))


def cited(listing: Listing, rows: Sequence[int], most: int = 4) -> str:
    """The heaviest source lines of these rows, with their counts. Empty without line information."""
    lines = lines_by_weight(listing, rows)
    places = [line.short + (f" ({len(own):,})" if rows[1:] else "") for line, own in lines[:most]]
    return ", ".join(places) + (f", and {len(lines) - most:,} more" if lines[most:] else "")
