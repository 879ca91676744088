"""A row's pseudo-code as typed pieces, for the window, the terminal and exports alike."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from sassview.model.naming.subjects import Kind, Subject
from sassview.sass.semantics.entry import Category
from sassview.sass.tokens import Role


class Piece(NamedTuple):
    """A word of a line. Its text is printable, and spaces lie between pieces."""

    role: Role  # OPCODE for keywords and functions, MODIFIER for types and remarks, SPECIAL for parameters
    text: str
    column: int
    subject: Subject | None = None  # what it names
    written: bool = False  # whether the row assigns that value
    category: Category | None = None  # of a function or an access, for its colour


class Line(NamedTuple):
    """The text of a row, or of the labels above it."""

    text: str
    pieces: tuple[Piece, ...] = ()
    folded: bool = False  # it only feeds other lines, which show its work; or it does nothing
    depth: int = 0  # the `do { … } while` loops around it; the text has no indent


class Expression(NamedTuple):
    """A value or a store in terms of parameters, thread indices and loads."""

    line: Line
    where: tuple[tuple[int, Line], ...] = ()  # the rows and lines that define the names in it

    @property
    def text(self) -> str:
        defined = "; ".join(each.text for _, each in self.where)
        return f"{self.line.text}, where {defined}" if defined else self.line.text


def packed(lines: Mapping[int, Line]) -> bytes:
    def plain(each: Piece) -> tuple[object, ...]:
        return each.role.name, *each[1:5], each.category and each.category.name

    rows = [(row, each.text, list(map(plain, each.pieces)), *each[2:]) for row, each in lines.items()]
    return json.dumps(rows).encode()


def unpacked(data: bytes) -> dict[int, Line]:
    def piece(role: str, text: str, column: int, subject: Any, written: bool, category: str | None) -> Piece:
        named = subject and Subject(Kind(subject[0]), *subject[1:])
        return Piece(Role[role], text, column, named, written, Category[category] if category else None)

    return {
        row: Line(text, tuple(piece(*each) for each in pieces), *rest)
        for row, text, pieces, *rest in json.loads(data)
    }
