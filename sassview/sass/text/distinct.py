"""A function's text from nvdisasm's text of its distinct encodings, of which a large one has few.

Only what is known to equal nvdisasm's own listing is made here. Anything else gives None.
"""

import json
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from sassview.binary.cubin.marks import Marks, Patch
from sassview.toolchain.cancel import checkpoint, paced

BASE = 1 << 40  # of the samples, so that no target is negative
_WIDTH = 16
_AT_ONCE = 4096 * _WIDTH  # so that no call holds the interpreter lock for long
_ROW = re.compile(rb".{16}", re.DOTALL)
_LINE = re.compile(r"/\*([0-9a-f]{11})\*/([^;]*)")
# The text shows no stall count and no scoreboard. The yield flag stays, as it decides on `.reuse`.
_SHOWN = {at: bytes(each & mask for each in range(256)) for at, mask in ((13, 0x21), (14, 0), (15, 0xFC))}
_TARGET = re.compile(r"0x(?:100|ff)[0-9a-f]{8}\b")
_OPCODE = re.compile(r"\s*(?:@\S+ )?\s*(\w+)")
_BY_DISTANCE = {"BRA", "BSSY", "CALL", "RET", "LEPC", "WARPSYNC"}
_BY_TABLE = {"BRX", "BRXU"}
_ABSOLUTE = re.compile(r"\b(?:JMP|JMX|JMXU|CALL\.ABS\S*(?! U?R\d))\s")
_HALVES = {56: "32@lo", 57: "32@hi"}
_KINDS = _HALVES | {58: "`", 75: "`"}  # the others are of calls
_ZERO = re.compile(r"(?<= )0x0(?=\s*$)")


class Rows(NamedTuple):
    """The distinct lines in the order of their first row, each row's line, and the labels' rows."""

    lines: list[str]
    order: Sequence[int]
    labels: dict[str, int]

    def packed(self) -> bytes:
        return json.dumps([self.lines, self.labels]).encode() + b"\n" + array("I", self.order).tobytes()

    @classmethod
    def unpacked(cls, data: bytes) -> "Rows":
        head, _, order = data.partition(b"\n")
        lines, labels = json.loads(head)
        return cls(lines, array("I", order), labels)


class Samples:
    """One instruction for each distinct encoding of some functions, as raw code for nvdisasm."""

    def __init__(self, functions: Iterable[bytes]) -> None:
        numbers, samples = defaultdict[bytes, int](count().__next__), dict[bytes, bytes]()
        self.orders = list[list[int]]()
        for code in functions:
            self.orders.append(order := list[int]())
            for start in range(0, len(code), _AT_ONCE):
                checkpoint()
                shown = bytearray(part := code[start : start + _AT_ONCE])
                for at, table in _SHOWN.items():
                    shown[at::_WIDTH] = shown[at::_WIDTH].translate(table)
                keys = _ROW.findall(bytes(shown))
                samples.update(zip(keys, _ROW.findall(part), strict=True))
                order += map(numbers.__getitem__, keys)
        self.code = b"".join(samples.values())


def lines(printed: bytes) -> dict[int, str]:
    """By sample. nvdisasm leaves some out."""
    found = _LINE.findall(printed.decode(errors="replace"))
    return {(int(address, 16) - BASE) // _WIDTH: line for address, line in found}


class _Labels:
    def __init__(self, symbols: Mapping[int, str], size: int) -> None:
        self._symbols, self._size = symbols, size
        self.rows = {name: offset // _WIDTH for offset, name in sorted(symbols.items())}
        self.are_sound = not any(offset % _WIDTH for offset in symbols)

    def local(self, offset: int) -> str:
        self.are_sound &= 0 <= offset < self._size and not offset % _WIDTH and offset not in self._symbols
        self.rows[name := f".L_x_{offset}"] = offset // _WIDTH
        return name

    def at(self, offset: int) -> str:
        return self._symbols.get(offset) or self.local(offset)


def can_take(marks: Marks) -> bool:
    """Code that has not been linked has further kinds of relocation."""
    return all(
        each.symbol
        and (each.kind in _HALVES and each.symbol == marks.symbols[0] if each.addend else each.kind in _KINDS)
        for each in marks.patches.values()
    )


def _patched(line: str, patch: Patch, labels: _Labels) -> str | None:
    inner = f"({patch.symbol} + {labels.local(patch.addend)}@srel)" if patch.addend else patch.symbol
    found, times = _ZERO.subn(lambda _: f"{_KINDS[patch.kind]}({inner})", line)
    return found if times == 1 else None


def rows(texts: Mapping[int, str], order: Sequence[int], marks: Marks) -> Rows | None:
    """`order` has the sample of each row. Ask `can_take` first."""
    labels, used = _Labels(marks.symbols, _WIDTH * len(order)), set(order)
    if not used <= texts.keys() or any(at % _WIDTH for at in (*marks.patches, *marks.jumps)):
        return None
    # The rows whose text depends on their place. A target's distance is the same as from its sample.
    distances, tables, absolute = dict[int, tuple[str, int, str]](), set[int](), set[int]()
    for sample in paced(used):
        text = texts[sample]
        opcode = match[1] if (match := _OPCODE.match(text)) else ""
        if _ABSOLUTE.search(text):
            absolute.add(sample)
        elif opcode in _BY_TABLE:
            tables.add(sample)
        elif opcode in _BY_DISTANCE and (target := _TARGET.search(text)):
            distance = int(target[0], 16) - BASE - _WIDTH * sample
            distances[sample] = text[: target.start()], distance, text[target.end() :]
    found = list(map(texts.__getitem__, order))
    special = distances.keys() | tables | absolute
    for row in paced([row for row, sample in enumerate(order) if sample in special]):
        sample, at = order[row], _WIDTH * row
        if sample in distances:
            before, distance, after = distances[sample]
            found[row] = f"{before}`({labels.at(at + distance)}){after}"
        elif sample in tables and at in marks.jumps:
            found[row] += f' (*"BRANCH_TARGETS {",".join(map(labels.local, marks.jumps[at]))}"*)'
        elif sample in tables or at not in marks.patches:
            return None
    for at, patch in marks.patches.items():
        row = at // _WIDTH
        if row >= len(found) or (line := _patched(found[row], patch, labels)) is None:
            return None
        found[row] = line
    if not labels.are_sound or any(
        at >= _WIDTH * len(order) or order[at // _WIDTH] not in tables for at in marks.jumps
    ):
        return None
    numbers = dict(zip(dict.fromkeys(found), count()))
    return Rows(list(numbers), list(map(numbers.__getitem__, found)), labels.rows)
