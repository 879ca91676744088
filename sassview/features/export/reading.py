"""How a function's code is read: as SASS, as pseudo-code or as both, under the user's names."""

from dataclasses import dataclass
from enum import StrEnum, auto

from sassview.binary.names import printable
from sassview.graph.wording import PLAIN, Wording
from sassview.model.naming.subjects import Kind
from sassview.model.pseudo.code import Code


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
        )


AS_SASS = Reading()
