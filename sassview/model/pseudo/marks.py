"""Turns a line's text into pieces. Names stand in that text as marks, so nothing in them is ever parsed."""

import re

from sassview.binary import names
from sassview.model.naming.subjects import Subject
from sassview.model.pseudo.line import Line, Piece
from sassview.sass.semantics.entry import Category
from sassview.sass.tokens import Role

_FIRST_MARK = 0xF0000  # of a plane for private use
_KEYWORDS = {"if", "goto", "return", "do", "while", "break", "call", "switch"}
_TYPE = re.compile(
    r"float\d?|double\d?|half\d?|int\d?|char|[usb]\d+(x\d+)?|bf16(x\d)?|tf32|e\dm\d|volatile|shared|local"
)
_WORD = re.compile(
    r"(?P<mark>[\U000f0000-\U000ffffd])"
    r"|(?P<remark>(?://|/\*|\*/)[^\U000f0000-\U000ffffd]*)"
    r"|(?P<number>(?:0x[0-9a-f]+|\d+(?:\.\d+)?(?:e[-+]?\d+)?f?|true|false|NAN|INFINITY|[A-Z\d]+_(?:MAX|MIN|EPSILON))\b)"
    r"|(?P<word>[A-Za-z_]\w*(?:(?<=Idx)\.[xyz])?)"
    r"|(?P<member>\.\w+)"
    r"|(?P<sign>[^\w\s\U000f0000-\U000ffffd./]+|[./]\.?)"
    r"|(?P<other>\S)"
)
_ROLES = {"remark": Role.MODIFIER, "number": Role.NUMBER, "member": Role.MODIFIER}


class Marks:
    """Those of one line."""

    def __init__(self) -> None:
        self._pieces: list[Piece] = []

    def mark(self, role: Role, text: str, subject: Subject | None = None, written: bool = False) -> str:
        """One character, which `line` replaces by the text."""
        piece = Piece(role, names.printable(text), 0, subject, written)
        if piece not in self._pieces:
            self._pieces.append(piece)
        return chr(_FIRST_MARK + self._pieces.index(piece))

    def line(self, text: str, category: Category | None = None) -> Line:
        """`category` colours the first function, and else the brackets of an access."""
        pieces, parts, moved = list[Piece](), list[str](), 0
        for found in _WORD.finditer(text):
            word, column, kind = found[0], found.start() + moved, found.lastgroup or ""
            if kind == "mark":
                piece = self._pieces[ord(word) - _FIRST_MARK]._replace(column=column)
                moved += len(piece.text) - 1
            elif kind == "word":
                is_call = text[found.end() : found.end() + 1] == "("
                role = (
                    Role.OPCODE
                    if is_call or word in _KEYWORDS
                    else Role.MODIFIER
                    if _TYPE.fullmatch(word)
                    else Role.SPECIAL
                )
                piece = Piece(
                    role, word, column, category=Category.CONTROL if word in _KEYWORDS - {"if"} else None
                )
                if is_call and category not in (None, Category.OTHER):
                    piece, category = piece._replace(category=category), None
            else:
                piece = Piece(_ROLES.get(kind, Role.PUNCTUATION), word.rstrip(), column)
            parts.append(" " * (column - sum(map(len, parts[-1:])) - (pieces[-1].column if pieces else 0)))
            pieces.append(piece)
            parts.append(piece.text)
        return Line("".join(parts), tuple(pieces))
