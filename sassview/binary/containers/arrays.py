"""Files that were written out as arrays in C source, by bin2c, `xxd -i` and the like."""

import re
import struct
from collections.abc import Iterator

from sassview.binary import limits
from sassview.binary.containers import embedded, formats, saved_text
from sassview.binary.span import Span
from sassview.errors import InputError
from sassview.toolchain.cancel import checkpoint

# Strings are matched so that a // or /* within one starts no comment.
_COMMENT = re.compile(r'//[^\n]*|/\*.*?(?:\*/|\Z)|"[^"\n]*"', re.DOTALL)
_CAST = re.compile(r"\([a-z][\w :]{0,30}\)|\\\n")
# `xxd -i` writes no declaration and no braces for its standard input.
_NUMBERS = re.compile(r"(?:\{|\A)((?:\s*+-?\d\w*+\s*+,){8}[^{}]*+)")
_NAME = re.compile(r"(\w+)\s*(?:\[[^\[\]]*\])?[\s={]*$")
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]+)|([0-7]{1,3})|(.))", re.DOTALL)
_NAMED_ESCAPES = dict(zip("abfnrtv\n", [*"\a\b\f\n\r\t\v", ""], strict=True))
_CHARACTER = re.compile(r"'(\\(?:x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.)|[^'\\\n])'")
# A possessive repeat takes an atomic group: early releases of Python 3.11 lose their place in a plain one.
_LITERAL = re.compile(r'"((?>[^"\\\n]|\\.)*+)"', re.DOTALL)
_STRINGS = re.compile(r'(?="(?:\\x7[fF]|\\177|\\x50|\\120|P\\))(?>"(?>[^"\\\n]|\\.)*+"\s*+)++', re.DOTALL)
_PEEK, _STEP = 1 << 11, 1 << 20
_WORDS = {8: "B", 16: "H", 32: "I", 64: "Q"}


def find(span: Span, head: bytes) -> Iterator[tuple[str, Iterator[bytes]]]:
    """The name and bytes of each array that starts as a file that we read, or has code near its start."""
    if "\0" in saved_text.text_of(head) or span.size > limits.TEXT_BYTES:
        return
    text = saved_text.text_of(span.read())
    yield from _strings(text)
    text = _CHARACTER.sub(lambda each: str(_unescaped(each[1])[0]), text) if "'\\" in text else text
    text = _CAST.sub(" ", _COMMENT.sub(" ", text))
    for match in _NUMBERS.finditer(text):
        checkpoint()
        start, end = match.span(1)
        try:
            first = _numbers(text[start : min(end, start + _PEEK)].rpartition(",")[0])
            # The values give the width, where the type may be any typedef. Headers fill a whole word.
            bits = next((bits for bits in _WORDS if max(map(abs, first), default=0) < 1 << bits), 64)
            peek = _packed(first, bits)
        except ValueError:
            continue  # not an array of integers
        kind = formats.detect(peek)
        if kind not in (formats.Format.OTHER, formats.Format.WINDOWS) or any(
            m in peek for m in embedded.MAGICS
        ):
            name = _NAME.search(text[max(0, start - 300) : start])
            yield name[1] if name else "array", _chunks(text, start, end, bits)


def _unescaped(literal: str) -> bytes:
    return _ESCAPE.sub(_escape_value, literal).encode("latin-1", "replace")


def _escape_value(escape: re.Match[str]) -> str:
    if escape[3]:
        return _NAMED_ESCAPES.get(escape[3], escape[3])
    return chr((int(escape[1], 16) if escape[1] else int(escape[2], 8)) & 0xFF)


def _strings(text: str) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Runs of string literals that start as a cubin or a fatbin."""
    for match in _STRINGS.finditer(text):
        checkpoint()
        data = b"".join(map(_unescaped, _LITERAL.findall(match[0])))
        if data.startswith(embedded.MAGICS) and len(data) > _PEEK // 8:
            name = _NAME.search(text[max(0, match.start() - 300) : match.start()])
            yield name[1] if name else "string", iter([data])


def _chunks(text: str, start: int, end: int, bits: int) -> Iterator[bytes]:
    while start < end:
        checkpoint()
        stop = text.find(",", start + _STEP, end) + 1 or end
        try:
            yield _packed(_numbers(text[start:stop]), bits)
        except ValueError as error:
            raise InputError(
                "The array has an element that is no byte or word. Generate it again."
            ) from error
        start = stop


def _numbers(text: str) -> list[int]:
    words = text.replace(",", " ").split()
    values = {word: _number(word.rstrip("uUlL")) for word in set(words)}
    return [values[word] for word in words]


def _number(word: str) -> int:
    return int(word, 8 if word.startswith("0") and word.isdigit() else 0)


def _packed(numbers: list[int], bits: int) -> bytes:
    mask = (1 << bits) - 1
    if numbers and not -mask <= min(numbers) <= max(numbers) <= mask:
        raise ValueError("wider than the first elements")
    return struct.pack(f"<{len(numbers)}{_WORDS[bits]}", *[number & mask for number in numbers])
