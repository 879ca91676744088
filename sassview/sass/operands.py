"""The one parser of operands. Every text parses: what has no other type is a `Special`."""

import functools
import re
from dataclasses import dataclass
from typing import NamedTuple

from sassview.sass import registers

_REGISTER = re.compile(r"([-~]?)(\|?)(U?R)(\d+|Z)\|?((?:\.\w+)*)\|?")
_PREDICATE = re.compile(r"(!?)(U?P)([\dT])")
_INTEGER = re.compile(r"([-~]?)(0x[0-9a-f]+)((?:\.\w+)*)")
_FLOAT = re.compile(r"[-+]?(?:\d+(?:\.\d*)?(?:e[-+]?\d+)?|INF|[QS]NAN)")
_CONSTANT = re.compile(r"([-~]?)(\|?)cx?(?:\[(\w+)\] ?)?\[([^\]]*)\]\|?((?:\.\w+)*)\|?")
_MEMORY = re.compile(r"(?:desc\[(\w+)\](?=\[)|(\w*))\[([^\]]*)\]((?:\.\w+)*)")
_LABEL = re.compile(r"(?:(U?R(?:\d+|Z)) +)?(?:`\((.*)\)|(-?0x[0-9a-f]+)|(\d+@\w+\(.*\)))")
_TERM = re.compile(r"(U?R(?:\d+|Z))((?:\.\w+)*)|(-?0x[0-9a-f]+)")
_SYMBOL_IN_ADDRESS = re.compile(r"\+?`\((.*)\)")
# No pattern may scan to the end of the line and then fail: on a long line, that takes quadratic time.
_SYMBOL = re.compile(r"`\(.*?(?:\)+|$)|(?<!\d)\d+@\w+\((?:.*\)|.*)")
_NAME = re.compile(r"(?<![\w.$])(U?R\d+|U?P\d)\b")
_SEPARATOR = re.compile(r",\s*(?![^\[{(]{0,100}[\]})])")
_LONGEST_NUMBER = 60  # characters


class Mention(NamedTuple):
    """One register that an operand names. RZ, PT and their uniform twins are none."""

    bit: int
    suffixes: tuple[str, ...] = ()
    bracket: str | None = None  # the word before "[": "", "c", "desc", …; None outside brackets


@dataclass(frozen=True, slots=True)
class Operand:
    """One comma-separated operand."""

    text: str
    mentions: tuple[Mention, ...]


@dataclass(frozen=True, slots=True)
class Register(Operand):
    """A general or a uniform register."""

    bit: int | None  # None for RZ and URZ
    uniform: bool
    sign: str  # "-", "~" or none
    absolute: bool
    suffixes: tuple[str, ...]  # such as H0_H0; never reuse
    reuse: bool


@dataclass(frozen=True, slots=True)
class Predicate(Operand):
    """A predicate, or a uniform one."""

    bit: int | None  # None for PT and UPT
    negated: bool


@dataclass(frozen=True, slots=True)
class Immediate(Operand):
    """A number. One in hexadecimal is an integer, and any other a float."""

    value: int | float
    suffixes: tuple[str, ...] = ()


class Term(NamedTuple):
    """A register in an address."""

    bit: int
    scale: int
    suffixes: tuple[str, ...]  # 64 or U32, where the text gives its width


@dataclass(frozen=True, slots=True)
class Memory(Operand):
    """What stands in brackets: an address, or for a prefix such as gdesc, where its words are."""

    prefix: str
    terms: tuple[Term, ...]
    offset: int
    symbol: str  # whose address the loader adds
    suffixes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Constant(Operand):
    """A word of a constant bank."""

    bank: int | None  # None where a uniform register names it, or the linker chooses it
    address: Memory
    sign: str
    absolute: bool
    suffixes: tuple[str, ...]
    relocated: bool = False  # the address's symbol gives the bank too


@dataclass(frozen=True, slots=True)
class Label(Operand):
    """A label or a symbol's address; or an offset in the code, after the register that is added to it."""

    name: str
    offset: int | None = None
    base: Register | None = None


@dataclass(frozen=True, slots=True)
class Special(Operand):
    """A special register, a barrier, a scoreboard or a keyword."""


def split(text: str) -> list[str]:
    return [each.rstrip() for each in _SEPARATOR.split(text)] if text else []


def _suffixes(text: str) -> tuple[str, ...]:
    return tuple(each for each in text.split(".")[1:] if each != "reuse") if text else ()


def _mentions(name: str, suffixes: tuple[str, ...] = (), bracket: str | None = None) -> tuple[Mention, ...]:
    bit = registers.BIT_OF.get(name)
    return () if bit is None else (Mention(bit, suffixes, bracket),)


def _register(text: str) -> Register | None:
    if (match := _REGISTER.fullmatch(text)) is None:
        return None
    sign, bar, file, number, tail = match.groups()
    mentions = _mentions(file + number, suffixes := _suffixes(tail))
    bit = mentions[0].bit if mentions else None
    return Register(text, mentions, bit, file == "UR", sign, bool(bar), suffixes, ".reuse" in tail)


def _memory(text: str, prefix: str, inside: str, tail: str = "") -> Memory | None:
    mentions: tuple[Mention, ...] = ()
    terms, offset, symbol = [], 0, _SYMBOL_IN_ADDRESS.search(inside)
    for part in filter(None, _SYMBOL_IN_ADDRESS.sub("", inside).split("+")):
        if (match := _TERM.fullmatch(part.strip())) is None:
            return None
        if match[3]:
            offset += int(match[3], 16)
        elif named := _mentions(match[1], suffixes := _suffixes(match[2]), prefix):
            scales = {"X4": 4, "X8": 8, "X16": 16}
            scale = next((scales[each] for each in suffixes if each in scales), 1)
            terms.append(Term(named[0].bit, scale, tuple(each for each in suffixes if each not in scales)))
            mentions += named
    return Memory(text, mentions, prefix, tuple(terms), offset, symbol[1] if symbol else "", _suffixes(tail))


def _bracketed(text: str) -> Constant | Memory | None:
    if match := _CONSTANT.fullmatch(text):
        sign, bar, bank, inside, tail = match.groups()
        if (address := _memory(inside, "c", inside)) is None or not (bank or address.symbol):
            return None
        if not bank:
            return Constant(text, address.mentions, None, address, sign, bool(bar), _suffixes(tail), True)
        number = int(bank, 16) if re.fullmatch("0x[0-9a-f]+", bank) else None
        mentions = _mentions(bank, (), "cx") + address.mentions
        return Constant(text, mentions, number, address, sign, bool(bar), _suffixes(tail))
    if (match := _MEMORY.fullmatch(text)) and (found := _memory(text, match[2] or "", match[3], match[4])):
        mentions = _mentions(match[1] or "", (), "desc") + found.mentions
        return Memory(text, mentions, found.prefix, found.terms, found.offset, found.symbol, found.suffixes)
    return None


def _number(text: str) -> Immediate | None:
    if len(text) > _LONGEST_NUMBER:
        return None
    if match := _INTEGER.fullmatch(text):
        number = int(match[2], 16)
        return Immediate(text, (), {"-": -number, "~": ~number}.get(match[1], number), _suffixes(match[3]))
    if _FLOAT.fullmatch(text):
        return Immediate(text, (), float(text.replace("QNAN", "NAN").replace("SNAN", "NAN")))
    return None


def _label(text: str) -> Label | None:
    if (match := _LABEL.fullmatch(text)) is None:
        return None
    base, offset = _register(match[1] or ""), int(match[3], 16) if match[3] else None
    return Label(text, base.mentions if base else (), match[2] or match[4] or "", offset, base)


@functools.lru_cache(maxsize=1 << 16)
def parse(text: str) -> Operand:
    if match := _PREDICATE.fullmatch(text):
        mentions = _mentions(match[2] + match[3])
        return Predicate(text, mentions, mentions[0].bit if mentions else None, bool(match[1]))
    found = _register(text) or (_bracketed(text) if "[" in text else _number(text)) or _label(text)
    return found or Special(text, sum(map(_mentions, _NAME.findall(_SYMBOL.sub("", text))), ()))
