"""A listing as lines of text, for the terminal and the clipboard."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from enum import StrEnum

from sassview.binary import names
from sassview.model.analysis import Analysis
from sassview.model.overlays import registry
from sassview.model.overlays.overlay import Overlay, Place
from sassview.model.study import Study

_SPILL_NOTE = ' (*"SpillRefill"*)'  # as nvdisasm prints it


class LaneForm(StrEnum):
    """How much room the life ranges get."""

    COUNT = "count"
    NARROW = "narrow"
    WIDE = "wide"


@dataclass(frozen=True)
class TextOptions:
    """What stands behind each instruction."""

    lanes: LaneForm | None = None
    encodings: bool = False
    control: bool = False
    source_lines: bool = False
    columns: Collection[str] = ()  # names of overlays


class _Table:
    """The life ranges in nvdisasm's marks, as a comment behind each instruction."""

    def __init__(self, analysis: Analysis, form: LaneForm) -> None:
        from sassview.analysis.lanes import MARKS

        self._lanes, self._form = analysis.lanes, form
        self._marks = MARKS.encode().ljust(256)

    def _line(self, parts: list[tuple[str, str]]) -> str:
        cells = [
            (f"{count:>3}" if self._form is LaneForm.COUNT else f"{count:>3} {lanes}").ljust(
                len(group.kind.name)
            )
            for group, (count, lanes) in zip(self._lanes.groups, parts, strict=True)
        ]
        return "// | " + " | ".join(cells) + " |"

    def _spread(self, marks: str) -> str:
        return "".join(f"{mark:>4}" for mark in marks) if self._form is LaneForm.WIDE else marks

    def header(self) -> list[str]:
        groups = self._lanes.groups
        if self._form is LaneForm.NARROW:
            digits = len(str(max(len(group.lanes) for group in groups) - 1))
            numbers = [[f"{n:{digits}}" for n in range(len(group.lanes))] for group in groups]
            lines = [
                self._line(
                    [
                        ("#" if place == digits - 1 else "", "".join(n[place] for n in each))
                        for each in numbers
                    ]
                )
                for place in range(digits)
            ]
        else:
            lines = [self._line([("#", "".join(f"{n:4}" for n in range(len(g.lanes)))) for g in groups])]
        widths = [len(cell) for cell in lines[0].split("|")[1:-1]]
        titles = "|".join(
            f" {group.kind.name}".ljust(width) for group, width in zip(groups, widths, strict=True)
        )
        return [f"// |{titles}|", *lines]

    def row(self, row: int) -> str:
        marks = self._lanes.cells[row].tobytes().translate(self._marks).decode()
        return self._line(
            [
                (str(g.counts[row] or ""), self._spread(marks[g.lanes.start : g.lanes.stop]))
                for g in self._lanes.groups
            ]
        )


def _column(overlay: Overlay, study: Study, rows: range) -> list[str]:
    """A comment for each row, or as many spaces where the overlay does not apply."""
    texts = [overlay.text(cell) for cell in overlay.cells(study)[rows.start : rows.stop]]
    width = max(map(len, texts))
    comments = {text: f"/* {overlay.name} {text:>{width}} */ " for text in set(texts) if text}
    blank = " " * max(map(len, comments.values()), default=0)
    return [comments.get(text, blank) for text in texts]


def lines(
    study: Study, rows: range, options: TextOptions, decorate: Callable[[str], str] = str
) -> Iterator[str]:
    """`decorate` may colour an instruction, but must not change its width."""
    listing = study.listing
    table = _Table(study.analysis, options.lanes) if options.lanes else None
    texts = {
        instruction: names.printable(instruction.text) + (_SPILL_NOTE if instruction.spill else "")
        for instruction in set(listing.instructions[rows.start : rows.stop])
    }
    width, source = max(map(len, texts.values())), None
    columns = [_column(overlay, study, rows) for overlay in registry.shown(Place.TEXT, options.columns)]
    for row in rows:
        encoding = listing.encoding(row) if options.encodings else ""
        control = listing.control_text(row) if options.control else ""
        tail = "".join(f"/* {comment} */ " for comment in (encoding, control) if comment)
        for column in columns:
            tail += column[row - rows.start]
        head, text = f"    /*{listing.address_text(row)}*/  ", texts[listing.instructions[row]]
        if table and row == rows.start:
            yield from (" " * (len(head) + width + 3 + len(tail)) + line for line in table.header())
        for label in listing.labels_by_row.get(row, ()):
            yield names.printable(label) + ":"
        if options.source_lines and listing.sources[row] and listing.sources[row] != source:
            source = listing.sources[row]
            chain = " inlined at ".join(f'"{file}", line {line}' for file, line in source)
            yield f"    //## File {names.printable(chain)}"
        tail += table.row(row) if table else ""
        if row in study.analysis.doubts:
            tail += f" // inexact: {names.printable(study.analysis.doubts[row])}"
        yield f"{head}{decorate(text)} ; {' ' * (width - len(text))}{tail}".rstrip()
