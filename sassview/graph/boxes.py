"""The text and size of each kind of box in a diagram.

Sizes are in pixels, for a monospaced font that the painter fits to CHARACTER.
"""

import math
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from typing import NamedTuple

from sassview.analysis.flow.purposes import NamedLoop
from sassview.binary import names
from sassview.graph import captions, overview
from sassview.graph.folding import Folding
from sassview.graph.regions import Region, Regions
from sassview.graph.wording import Wording
from sassview.sass import tokens
from sassview.sass.listing import Listing

CHARACTER, LINE, HEADER, PADDING = 7.2, 16, 22, 10
_LONG_BLOCK, _END_ROWS, _MOST_KEPT = 20, 2, 28
_LONG_EXTRACT = 40  # rows of a slice or of pseudo-code alone, which has dropped the dull ones already
_WIDEST_LINE, _WIDEST_SASS_BESIDE, _WIDEST_PSEUDO_BESIDE = 96, 36, 72
_WIDEST_NOTE, _LONGEST_NOTE, _MOST_NOTES = 60, 6, 3
_BADGE_COLUMNS = 11  # characters kept free in a header for the pressure
_LARGE_SHARE = 0.05  # a folded region with this share of the code gets a size bar
_MOST_PARTS, _MOST_KINDS = 28, 8  # that a box with all of the code lists; on a slide
MOST_CALLERS = 3  # with more, only the first is linked


class Line(NamedTuple):
    """One line of text in a box."""

    text: str
    row: int | None = None  # of the instruction that it shows
    hidden: range = range(0)  # the rows that it stands for
    pseudo: str = ""  # of its row, where that is shown
    remark: str = ""  # after its SASS
    is_note: bool = False


@dataclass(frozen=True, eq=False)
class Box:
    """A node of the diagram: a block, a folded region, or a stub for a block outside the picture."""

    region: Region  # for a stub, the block that it stands for
    title: str
    lines: Sequence[Line]
    width: float
    height: float
    stub: bool = False
    several: bool = False  # a stub that stands for many blocks
    gist: str = ""  # what it says from afar
    pseudo_column: int = 0  # after the address
    share: float = 0  # of the code or the samples, where it has much of that
    elided: bool = False  # whether rows are left out
    columns: int = 1

    @property
    def column_lines(self) -> int:
        return max(1, -(-len(self.lines) // self.columns))

    @property
    def folded(self) -> bool:
        return bool(self.region.children)


def _box(
    regions: Regions, region: Region, wording: Wording, lines: list[Line], indent: int = 0, title: str = ""
) -> Box:
    title = title or captions.title(regions, region, wording)
    start = max((len(line.text) + 2 for line in lines if line.text and line.pseudo), default=0)
    lengths = [
        len(line.text)
        if line.row is None
        else indent + (start + len(line.pseudo) if line.pseudo else len(line.text) + len(line.remark))
        for line in lines
    ]
    columns = max([len(title) + _BADGE_COLUMNS + 2, *lengths])
    return Box(
        region,
        title,
        lines,
        columns * CHARACTER + 2 * PADDING,
        HEADER + len(lines) * LINE + 8,
        gist=captions.own_name(regions, region, wording) or captions.gist(regions, region),
        pseudo_column=start,
    )


def _kept_rows(listing: Listing, block: range) -> list[int]:
    """A long block keeps its ends, and its tensor, memory and wait instructions.

    If those are too many, each run of one opcode keeps fewer, and last the opcodes take turns.
    """
    if len(block) <= _LONG_BLOCK:
        return list(block)
    code = listing.instructions
    runs = [
        list(run)
        for _, run in groupby(
            (row for row in block if captions.is_notable(code[row])), lambda row: code[row].opcode
        )
    ]
    for most in (_MOST_KEPT, 8, 4, 2, 1):
        kept = [
            row
            for run in runs
            for row in run[: max(most, 4) if code[run[0]].opcode.endswith("MMA") else most]
        ]
        if len(kept) <= _MOST_KEPT:
            break
    seen, turn = Counter[str](), {}
    for row in kept:
        turn[row] = not code[row].opcode.endswith("MMA"), seen[code[row].opcode]
        seen[code[row].opcode] += 1
    kept = sorted(kept, key=turn.__getitem__)[:_MOST_KEPT]
    rows = {*block[:_END_ROWS], *kept, *block[-_END_ROWS:]}
    return [row for row in block if row in rows or {row - 1, row + 1} <= rows]  # a gap of one saves nothing


def hides(listing: Listing, block: range, row: int) -> bool:
    """Whether a row is left out of its long block, until that is opened."""
    return row not in _kept_rows(listing, block)


def _row_line(listing: Listing, row: int, wording: Wording) -> Line:
    text = names.printable(listing.instructions[row].text)
    if wording.pseudo is None:
        remark = wording.remarks.get(row)
        return Line(
            tokens.elided(text, _WIDEST_LINE),
            row,
            remark=f"  // {tokens.elided(names.printable(remark), _WIDEST_SASS_BESIDE)}" if remark else "",
        )
    pseudo = tokens.elided(wording.pseudo(row)[0], _WIDEST_PSEUDO_BESIDE if wording.sass else _WIDEST_LINE)
    return Line(tokens.elided(text, _WIDEST_SASS_BESIDE) if wording.sass else "", row, pseudo=pseudo)


def _note_lines(text: str) -> list[Line]:
    lines = textwrap.wrap(
        text,
        _WIDEST_NOTE,
        initial_indent="✎ ",
        subsequent_indent="  ",
        max_lines=_LONGEST_NOTE,
        placeholder=" …",
    )
    return [Line(each, is_note=True) for each in lines]


def _share(regions: Regions, region: Region, wording: Wording) -> float:
    if not (whole := wording.all_samples):
        return region.instructions / regions.root.instructions
    blocks = (regions.flow.blocks[each] for each in region.members())
    return sum(sum(wording.samples[each.start : each.stop]) for each in blocks) / whole


def _weighed(box: Box, share: float) -> Box:
    return replace(box, gist=f"{box.gist} · {share:.0%}", share=share)


def block_box(regions: Regions, leaf: Region, folding: Folding, wording: Wording) -> Box:
    listing, block = regions.listing, regions.flow.blocks[leaf.entry]
    # Pseudo-code alone leaves out its folded rows without a trace, but a slice needs all of its own.
    rows = [
        row
        for row in block
        if row in wording.notes
        or wording.sass
        or not wording.pseudo
        or wording.only is not None
        or not wording.pseudo(row)[1]
    ]
    kept = rows if wording.only is None else [row for row in rows if row in wording.only]
    if leaf not in folding.opened:
        if (folding.brief or leaf in folding.minor) and len(kept) > 2:
            kept = kept[-1:]
        elif len(kept) > (_LONG_BLOCK if wording.sass and wording.only is None else _LONG_EXTRACT):
            notable = {*kept[:_END_ROWS], *_kept_rows(listing, block), *kept[-_END_ROWS:]}
            if folding.thorough:
                notable = {kept[-1], *(row for row in kept if captions.is_notable(listing.instructions[row]))}
            kept = [row for row in kept if row in notable]
    lines, shown = list[Line](), {*kept, *(row for row in wording.notes if row in block)}
    # Few rows with no gaps would hide how much is left out.
    has_gaps = not folding.thorough or len(kept) < _LONG_BLOCK // 2
    for is_kept, group in groupby(rows, shown.__contains__):
        run = list(group)
        if is_kept:
            for row in run:
                lines.append(_row_line(listing, row, wording))
                lines += _note_lines(wording.notes.get(row, ""))
        elif has_gaps:
            what = captions.notable((listing.instructions[row] for row in run), 2)
            text = f"⋯ {len(run):,} more{f': {what}' if what else ''} ⋯"
            lines.append(Line(text, None, range(run[0], run[-1] + 1)))
    if leaf.entry in regions.flow.unknown_jumps:
        lines.append(Line("⚠ where it goes from here is unknown"))
    elided = not shown.issuperset(rows)
    extent = f" · {len(shown):,} of {len(block):,} instructions" if elided and not has_gaps else ""
    title = captions.title(regions, leaf, wording) + extent
    box = replace(_box(regions, leaf, wording, lines, listing.address_digits + 2, title), elided=elided)
    if folding.column_lines and len(lines) > folding.column_lines:
        box = replace(box, columns=math.ceil(len(lines) / folding.column_lines))
        box = replace(box, width=box.width * box.columns, height=HEADER + box.column_lines * LINE + 8)
    if wording.all_samples and (share := _share(regions, leaf, wording)) >= _LARGE_SHARE:
        box = _weighed(box, share)
    return box


def folded_box(regions: Regions, region: Region, callers: int, wording: Wording) -> Box:
    texts = [
        captions.counts(region),
        captions.notable_opcodes(regions, region),
        " · ".join(filter(None, [captions.callees(regions, region), captions.endings(regions, region)])),
    ]
    if region.spin:
        texts = [captions.notable_opcodes(regions, region) or texts[0]]
    if callers > MOST_CALLERS:
        texts.append(f"called from {callers} boxes; the first is linked")
    lines, share = [Line(text) for text in texts if text], _share(regions, region, wording)
    lines += _notes_in(regions, region, wording, overview.main_loop(regions, region, wording))
    if share < _LARGE_SHARE or region.spin:
        return _box(regions, region, wording, lines)
    # Its height follows its share, so that the bulk of the code does not look as small as a detail.
    lines += [Line(""), Line(f"{_bar(share)} of the {_weighed_by(wording)}")]
    weight = cache(lambda part: _share(regions, part, wording))
    for part in _largest_parts(region, round(_MOST_PARTS * share), weight):
        what = captions.title(regions, part, wording, label=False)
        text = f"{_bar(weight(part))} {what}"
        lines.append(Line(f"{text}  {captions.notable_opcodes(regions, part, 2)}".rstrip()))
    return _weighed(_box(regions, region, wording, lines), share)


def terse_box(regions: Regions, region: Region, wording: Wording) -> Box:
    share, main = _share(regions, region, wording), overview.main_loop(regions, region, wording)
    is_large = share >= _LARGE_SHARE
    size = f"{region.instructions:,} instr. at {captions.place(regions, region.entry, label=False)}"
    texts = [size, captions.notable_opcodes(regions, region, 3 if is_large or main else 2)]
    if is_large:  # its height follows its share
        kinds = [text for text, _ in overview.kinds_of_loop(regions, region)[1:]] + [""] * _MOST_KINDS
        texts += [*kinds[: int(_MOST_KINDS * share)], f"{_bar(share)} of the {_weighed_by(wording)}"]
    if not regions.flow.unknown_jumps.isdisjoint(region.members()):
        texts.append("⚠ has an unknown jump")
    lines = [Line(text) for at, text in enumerate(texts) if text or at > 1] + _notes_in(
        regions, region, wording, main
    )
    title = captions.own_name(regions, region, wording) or overview.name(regions, region)
    box = _box(regions, region, wording, lines, title=title)
    return _weighed(box, share) if is_large else box


def _weighed_by(wording: Wording) -> str:
    return "samples" if wording.all_samples else "code"


def _notes_in(regions: Regions, region: Region, wording: Wording, main: NamedLoop | None) -> list[Line]:
    """The user's, after the mark of the main loop."""
    members = set(region.members()) if wording.notes else ()
    notes = [text for row, text in wording.notes.items() if regions.flow.block_at(row) in members]
    mark = [Line(f"★ main loop: {main.noun.removesuffix(' loop')}", is_note=True)] if main else []
    return mark + [line for text in notes[:_MOST_NOTES] for line in _note_lines(text)]


def _bar(share: float) -> str:
    return "█" * round(1 + 20 * share) + f" {share:.0%}"


def _largest_parts(region: Region, most: int, weight: Callable[[Region], float]) -> list[Region]:
    """The largest is split for as long as it has most of the region."""
    parts = list(region.children)
    while (largest := max(parts, key=weight)).children and 2 * weight(largest) > weight(region):
        parts.remove(largest)
        parts += largest.children
    large = [each for each in parts if 50 * weight(each) >= weight(region)]
    return sorted(large, key=weight, reverse=True)[:most] if most > 1 else []


def stub_box(leaf: Region, title: str, several: bool) -> Box:
    return Box(leaf, title, (), len(title) * CHARACTER + 2 * PADDING, HEADER, stub=True, several=several)
