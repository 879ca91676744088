"""A listing as lines of text, for the terminal and the clipboard."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from sassview.binary import names
from sassview.model.analysis import Analysis
from sassview.model.overlays import registry
from sassview.model.overlays.overlay import Overlay, Place
from sassview.model.pseudo.code import Code
from sassview.model.study import Study

_SPILL_NOTE = ' (*"SpillRefill"*)'  # as nvdisasm prints it
INDENT, _WIDEST_BESIDE_PSEUDO = "    ", 64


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
    pseudo: Code | None = None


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


def _column(overlay: Overlay, study: Study, rows: Sequence[int]) -> list[str]:
    """A comment for each row, or as many spaces where the overlay does not apply."""
    cells = overlay.cells(study)
    texts = [overlay.text(cells[row]) for row in rows]
    width = max(map(len, texts))
    comments = {text: f"/* {overlay.name} {text:>{width}} */ " for text in set(texts) if text}
    blank = " " * max(map(len, comments.values()), default=0)
    return [comments.get(text, blank) for text in texts]


def _pseudo(code: Code, row: int) -> str:
    """Brackets stand for the window's dimming."""
    line = code.line(row)
    return f"// {INDENT * line.depth}" + (f"({line.text})" if line.folded else line.text)


def lines(
    study: Study, rows: Sequence[int], options: TextOptions, decorate: Callable[[str], str] = str
) -> Iterator[str]:
    """`decorate` may colour an instruction, but must not change its width."""
    listing, code = study.listing, options.pseudo
    table = _Table(study.analysis, options.lanes) if options.lanes else None
    texts = {
        instruction: names.printable(instruction.text) + (_SPILL_NOTE if instruction.spill else "")
        for instruction in {listing.instructions[row] for row in rows}
    }
    width, source = max(map(len, texts.values())), None
    width = min(width, _WIDEST_BESIDE_PSEUDO) if code and not table else width
    columns = [_column(overlay, study, rows) for overlay in registry.shown(Place.TEXT, options.columns)]
    for at, row in enumerate(rows):
        encoding = listing.encoding(row) if options.encodings else ""
        control = listing.control_text(row) if options.control else ""
        tail = "".join(f"/* {comment} */ " for comment in (encoding, control) if comment)
        for column in columns:
            tail += column[at]
        head, text = f"    /*{listing.address_text(row)}*/  ", texts[listing.instructions[row]]
        if table and not at:
            yield from (" " * (len(head) + width + 3 + len(tail)) + line for line in table.header())
        labels = [names.printable(label) + ":" for label in listing.labels_by_row.get(row, ())]
        if code and labels and (own := code.label_line(row)).text != labels[-1]:
            labels[-1] = f"{labels[-1]:{len(head) + width + 2 + len(tail)}} // {INDENT * own.depth}{own.text}"
        yield from labels
        if options.source_lines and listing.sources[row] and listing.sources[row] != source:
            source = listing.sources[row]
            chain = " inlined at ".join(f'"{file}", line {line}' for file, line in source)
            yield f"    //## File {names.printable(chain)}"
        tail += f"{table.row(row)} " if table else ""
        tail += _pseudo(code, row) if code else ""
        if row in study.analysis.doubts:
            tail = f"{tail.rstrip()} // inexact: {names.printable(study.analysis.doubts[row])}"
        yield f"{head}{decorate(text)} ; {' ' * (width - len(text))}{tail}".rstrip()
