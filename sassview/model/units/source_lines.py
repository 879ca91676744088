"""Gives a listing the source lines of the cubin's own line table."""

from bisect import bisect_left
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from sassview.binary.debug.debug_sections import SOURCE_LINES
from sassview.model.units.code_unit import CodeSection
from sassview.toolchain.cancel import paced

if TYPE_CHECKING:
    from sassview.sass.listing import Listing


def read(section: CodeSection) -> bytes:
    """Packed `SourceLines`. Empty if the table is damaged: nvdisasm then says what it can."""
    from sassview.binary.debug import line_tables

    with suppress(Exception):  # pyelftools answers damage with every kind of exception
        if tables := section.unit.debug_tables:
            base = tables.sections.address(section.code.symbol)
            return line_tables.source_lines(tables.programs(SOURCE_LINES), base).packed()
    return b""


def located(listing: "Listing", packed: bytes) -> "Listing":
    from sassview.binary.debug.line_tables import SourceLines
    from sassview.sass.listing import Location

    files, links, starts = SourceLines.unpacked(packed)
    chains: list[tuple[Location, ...]] = [()]
    for file, line, caller in paced(zip(links[::3], links[1::3], links[2::3], strict=True)):
        chains.append((Location(files[file], line), *chains[caller]))
    sources, chain = list[tuple[Location, ...]](), chains[0]
    for offset, number in paced(zip(starts[::2], starts[1::2], strict=True)):
        sources += [chain] * (bisect_left(listing.addresses, offset) - len(sources))
        chain = chains[number]
    return replace(listing, sources=sources + [chain] * (len(listing) - len(sources)))
