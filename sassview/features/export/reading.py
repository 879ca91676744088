"""How a function's code is read: as SASS, as pseudo-code or as both, under the user's names."""

from dataclasses import dataclass, replace
from enum import StrEnum, auto

from sassview.binary.names import printable
from sassview.graph.wording import PLAIN, Wording
from sassview.model.naming.subjects import Kind
from sassview.model.pseudo.code import Code
from sassview.model.study import Study


class Form(StrEnum):
    """Which text a row shows."""

    SASS = auto()
    BOTH = auto()
    PSEUDO = auto()


@dataclass(frozen=True)
class Reading:
    """What the graph and the exports show of each row. Without `code` that is plain SASS."""

    code: Code | None = None
    form: Form = Form.SASS
    sliced: frozenset[int] | None = None  # the rows of a slice; the others are dimmed
    folding: bool = False  # the others are left out
    notes: tuple[tuple[int, str], ...] = ()  # the user's, each with its row
    profiled: Study | None = None  # whose samples weigh the regions

    def of(self, study: Study) -> "Reading":
        return replace(self, profiled=study if study.measured else None)

    @property
    def wording(self) -> Wording:
        if (code := self.code) is None:
            return PLAIN

        def pseudo(row: int) -> tuple[str, bool]:
            line = code.line(row)
            return line.text, line.folded

        chosen = [(subject, printable(name)) for subject, name in code.chosen.items()]
        return Wording(
            self.form is not Form.PSEUDO,
            None if self.form is Form.SASS else pseudo,
            self.sliced if self.folding else None,
            {each.at: name for each, name in chosen if each.kind is Kind.LABEL},
            {each.at: name for each, name in chosen if each.kind is Kind.LOOP},
            {(each.at, each.part): name for each, name in chosen if each.kind is Kind.REGION},
            code.analysis.remarks if self.form is Form.SASS else {},
            {row: printable(" ".join(text.split())) for row, text in self.notes},
            self.profiled.blame.cost if self.profiled and self.profiled.blame else (),
        )


AS_SASS = Reading()
