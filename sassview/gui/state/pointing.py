"""What a word of the code or a cell of the heatmap stands for."""

from typing import NamedTuple

from sassview.analysis.lanes import READ, WRITE
from sassview.gui.state.cursor import Pointed
from sassview.model.analysis import Analysis
from sassview.model.naming.subjects import Subject
from sassview.model.pseudo.line import Piece
from sassview.paint import pseudo_text
from sassview.sass import registers, tokens


class Target(NamedTuple):
    """What lies under the mouse."""

    row: int
    lane: int | None = None
    subject: Subject | None = None  # of a piece of pseudo-code
    register: Pointed | None = None


def at_cell(analysis: Analysis, row: int, lane: int | None, *, result: bool = True) -> Target:
    """Where the row reads and writes the register, `result` says which of the two values is meant."""
    lanes = analysis.lanes
    if lane is None or not (cell := lanes.cells[row, lane]) or lanes.names[lane] not in registers.BIT_OF:
        return Target(row, lane)
    source = not cell & WRITE or (bool(cell & READ) and not result)
    return Target(row, lane, None, Pointed(row, registers.BIT_OF[lanes.names[lane]], source))


def at_word(analysis: Analysis, row: int, word: Piece | tokens.Token | None) -> Target:
    if isinstance(word, Piece):
        lane = analysis.lanes.index.get(pseudo_text.register_of(word.subject))
        return Target(
            row, lane, word.subject, at_cell(analysis, row, lane).register if word.written else None
        )
    if word is None or not (name := tokens.register_of(word)):
        return Target(row)
    named = tokens.covering(analysis.listing.instructions[row].text, name)
    first = next((each for each in named if each.role is not tokens.Role.GUARD), None)
    return at_cell(analysis, row, analysis.lanes.index.get(name), result=word == first)
