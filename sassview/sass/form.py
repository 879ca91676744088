"""Which operands of an instruction are written, and how many registers each covers."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sassview.sass import registers
from sassview.sass.operands import Constant, Immediate, Label, Memory, Mention, Operand, Predicate, Register

_TYPE = re.compile(r"[USF](8|16|32|64)")


@functools.cache
def _named(bit: int, width: int) -> int:
    file = registers.FILE_OF[bit]
    return file.span(bit - file.base, width)


@dataclass
class Form:
    """An instruction's operand layout, which its entry in the table edits in place.

    By default operand 0 is written, the rest are read, and each is one register wide.
    """

    opcode: str
    modifiers: tuple[str, ...]
    operands: list[Operand]
    sm: int
    destinations: int = 1  # how many of the leading operands are written
    widths: dict[int, int] = field(default_factory=dict)  # by position among the operands
    bracket_widths: dict[str, int] = field(default_factory=dict)  # by the word before the bracket
    extra_reads: int = 0
    extra_writes: int = 0
    exact: bool = True

    def has(self, *modifiers: str) -> bool:
        return bool(self.modifiers) and not set(modifiers).isdisjoint(self.modifiers)

    def match(self, pattern: str) -> re.Match[str] | None:
        """The first modifier that matches a regular expression."""
        return next(filter(None, (re.fullmatch(pattern, modifier) for modifier in self.modifiers)), None)

    @property
    def types(self) -> list[str]:
        return [modifier for modifier in self.modifiers if _TYPE.fullmatch(modifier)]

    @property
    def values(self) -> list[int]:
        """The positions of the operands that are not predicates."""
        return [at for at, operand in enumerate(self.operands) if not isinstance(operand, Predicate)]

    @property
    def addresses(self) -> list[int]:
        """The positions of the operands in brackets."""
        return [at for at, operand in enumerate(self.operands) if isinstance(operand, Memory | Constant)]

    def is_register(self, position: int) -> bool:
        operand = self.operands[position] if position < len(self.operands) else None
        return isinstance(operand, Register) or (isinstance(operand, Label) and operand.base is not None)

    def widen(self, *widths: int) -> None:
        """Gives widths to the operands that are not predicates, in order."""
        values = self.values
        self.exact &= len(values) >= len(widths)
        self.widths.update(zip(values, widths, strict=False))

    def widen_registers(self, width: int) -> None:
        self.widths.update({at: width for at in range(len(self.operands)) if self.is_register(at)})

    def immediate(self, position: int) -> int | None:
        """None unless that operand is a whole number from 0."""
        operand = self.operands[position] if -len(self.operands) <= position < len(self.operands) else None
        whole = isinstance(operand, Immediate) and isinstance(operand.value, int) and operand.value >= 0
        return int(operand.value) if isinstance(operand, Immediate) and whole else None

    def width(self, position: int, mention: Mention) -> int:
        """The registers that one name in an operand stands for."""
        if mention.bracket is None:
            return 2 if "64" in mention.suffixes else self.widths.get(position, 1)
        if mention.bracket in self.bracket_widths:
            return self.bracket_widths[mention.bracket]
        if "64" in mention.suffixes or mention.bracket in ("desc", "cx"):
            return 2
        if mention.bracket not in ("", "tmem") or "U32" in mention.suffixes:
            return 1
        return self.widths.get(position, 1)

    def mentions(self) -> Iterator[tuple[int, int, bool]]:
        """For each mention of a register: its operand's position, its registers, and if it is written."""
        for position, operand in enumerate(self.operands):
            for mention in operand.mentions:
                width = 1 if isinstance(operand, Predicate) else self.width(position, mention)
                yield (
                    position,
                    _named(mention.bit, width),
                    position < self.destinations and mention.bracket is None,
                )

    def roles(self) -> tuple[int, int]:
        """The registers read, and those written."""
        reads, writes = self.extra_reads, self.extra_writes
        for _, named, written in self.mentions():
            if written:
                writes |= named
            else:
                reads |= named
        return reads, writes
