"""A function's pseudo-code under one set of names. Each block is worked out when it is first asked for."""

from sassview.binary import names
from sassview.model.analysis import Analysis
from sassview.model.naming import given
from sassview.model.naming.subjects import Chosen, Kind, Named, Origin, Subject
from sassview.model.pseudo.line import Expression, Line, Piece
from sassview.sass import registers, tokens
from sassview.sass.semantics import text


class Code:
    """Making one is instant. Only `ready` and `label_line` are for the GUI thread."""

    def __init__(self, analysis: Analysis, chosen: Chosen | None = None) -> None:
        self.analysis, self.chosen = analysis, dict(chosen or {})
        self._lines: dict[int, Line] = {}

    def ready(self, row: int) -> Line | None:
        """None until `line` has been called for a row of its block."""
        return self._lines.get(row)

    def line(self, row: int) -> Line:
        if row not in self._lines:
            flow = self.analysis.flow
            for each in flow.blocks[flow.block_at(row)]:
                shown = text.of(self.analysis.listing.instructions[each].meaning)
                self._lines[each] = Line(shown, tuple(Piece(*token) for token in tokens.tokenize(shown)))
        return self._lines[row]

    def label_line(self, row: int) -> Line:
        """For a row in `listing.labels_by_row`: its labels, and the start of any loop there."""
        shown = "  ".join(names.printable(each) + ":" for each in self.analysis.listing.labels_by_row[row])
        return Line(shown, (Piece(tokens.Role.LABEL, shown, 0, Subject(Kind.LABEL, row)),))

    def value(self, row: int, bit: int, *, source: bool = False) -> Named:
        """What the register holds after the row, or with `source` before it. A pair is one value."""
        found = self.analysis.dataflow
        variable = found.before(row, bit) if source else found.after(row, bit)
        subject = Subject(Kind.VALUE if variable.writes else Kind.INPUT, variable.first, bit)
        if subject in self.chosen:
            return Named(subject, self.chosen[subject], Origin.USER)
        return Named(subject, registers.NAMES[bit], Origin.PLACE)

    def name(self, subject: Subject) -> Named:
        """Its text is empty for a loop or a region that the user has not named."""
        if subject in self.chosen:
            return Named(subject, self.chosen[subject], Origin.USER)
        if subject.kind in (Kind.VALUE, Kind.INPUT):
            return self.value(subject.at, subject.part, source=subject.kind is Kind.INPUT)
        if subject.kind is Kind.PARAMETER:
            return Named(subject, given.declared(self.analysis)[subject.at].name, Origin.PLACE)
        return Named(subject, "", Origin.PLACE)

    def expression(self, row: int, bit: int | None = None, *, source: bool = False) -> Expression:
        """Of the whole row, or of what one register holds after it, or with `source` before it."""
        return Expression(self.line(row))
