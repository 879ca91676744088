"""An instruction's text as typed pieces, for the window, the terminal and export alike."""

import functools
import re
from enum import StrEnum, auto
from typing import NamedTuple

# A register or a number, such as UR12, 0x1f, 1,024 or -1.5e-07. A long name may be cut anywhere.
_NUMERAL = re.compile(r"(?<!\w)-?(?:[A-Z]{0,3}\d|[a-f]{1,5}\d)(?:\w|[.,](?=\d)|(?<=e)[+-](?=\d))*")


class Role(StrEnum):
    """What a token is, which decides its colour."""

    GUARD = auto()
    OPCODE = auto()
    MODIFIER = auto()
    REGISTER = auto()
    UNIFORM = auto()
    PREDICATE = auto()
    SPECIAL = auto()
    NUMBER = auto()
    LABEL = auto()
    PUNCTUATION = auto()


class Token(NamedTuple):
    """A piece of an instruction's text, and the column at which it starts."""

    role: Role
    text: str
    column: int


_HEAD = re.compile(r"(?:(?P<guard>@\S+) )?(?P<opcode>[^\s.]*)(?P<modifier>\S*)")
_OPERAND = re.compile(
    r"(?P<label>`\(.*?\)+|\d+@\w+\(.*\))"
    r"|(?P<register>R(?:\d+|Z)\b)"
    r"|(?P<uniform>UR(?:\d+|Z)\b)"
    r"|(?P<predicate>!?U?P[\dTR]\b)"
    r"|(?P<number>[-+]?(?:0x[0-9a-f]+|\d[\d.]*(?:e[-+]?\d+)?|INF|[QS]?NAN)\b)"
    r"|(?P<modifier>(?:\.\w+)+)"
    r"|(?P<special>\w+)"
    r"|(?P<punctuation>[^\w\s.`!]+?(?=[-+]?[\w.`!]|\s|$)|\S)"
)
_OTHER_LANE = re.compile(r"((?:B|SB|gsb)\d+)|\.?CC")


@functools.lru_cache(maxsize=1 << 14)
def tokenize(text: str) -> tuple[Token, ...]:
    head = _HEAD.match(text)
    assert head is not None  # the pattern matches any text
    found = [Token(Role(name), part, head.start(name)) for name, part in head.groupdict().items() if part]
    found += [Token(Role(m.lastgroup or ""), m[0], m.start()) for m in _OPERAND.finditer(text, head.end())]
    return tuple(found)


def register_of(token: Token) -> str:
    """`P0` for `@!P0`; empty for a token that names no register, barrier or counter."""
    if token.role in (Role.SPECIAL, Role.MODIFIER) and (other := _OTHER_LANE.fullmatch(token.text)):
        return other[1] or "CC"
    named = token.role in (Role.GUARD, Role.REGISTER, Role.UNIFORM, Role.PREDICATE)
    return token.text.lstrip("@!") if named else ""


def covering(text: str, register: str) -> list[Token]:
    """The tokens that name `register`, or else the first register of the wide operand with it.

    If the text does not show the register, the result is the opcode.
    """
    prefix = register.rstrip("0123456789")
    found = tokenize(text)
    lower = range(int(register[len(prefix) :])) if prefix in ("R", "UR") else range(0)
    for name in (register, *(f"{prefix}{number}" for number in reversed(lower))):
        if named := [token for token in found if register_of(token) == name]:
            return named
    return [token for token in found if token.role is Role.OPCODE]


def whole_words(text: str, start: int, stop: int) -> tuple[int, str]:
    """The part of `text[start:stop]` that cuts no number or register in two, after its column."""
    start, stop = max(0, start), max(0, stop)
    for number in _NUMERAL.finditer(text) if start or stop < len(text) else ():
        if number.start() < start < number.end():
            start = number.end()
        if number.start() < stop < number.end():
            stop = number.start()
    return start, text[start:stop]


def elided(text: str, most: int) -> str:
    return text if len(text) <= most else whole_words(text, 0, most - 1)[1] + "…"
