"""The scheduling bits that the compiler gives each instruction."""

import functools
import struct
from typing import NamedTuple

SCOREBOARDS = 6
FIRST_WIDE_SM = 70  # from here on an instruction is 128 bits, and holds its own control bits
HEADING = "Wait   Rd Wr Y St"
_NO_BARRIER = 7
_CONTROL_MASK = (1 << 17) - 1  # without the four reuse flags, which the text shows


class Control(NamedTuple):
    """One instruction's stall count, yield flag, scoreboards set and scoreboards awaited."""

    stall: int
    yields: bool
    write_barrier: int | None
    read_barrier: int | None
    wait_mask: int

    @property
    def waits(self) -> list[int]:
        return [number for number in range(SCOREBOARDS) if self.wait_mask >> number & 1]

    @property
    def sets_mask(self) -> int:
        return sum(1 << number for number in {self.write_barrier, self.read_barrier} if number is not None)

    def __str__(self) -> str:
        """In the columns of HEADING."""
        waits = "".join(str(n) if self.wait_mask >> n & 1 else "-" for n in range(SCOREBOARDS))
        read, write = (
            "-" if number is None else number for number in (self.read_barrier, self.write_barrier)
        )
        return f"{waits} {read:>2} {write:>2} {'Y' if self.yields else '-'} {self.stall:2}"


@functools.cache
def unpack(group: int) -> Control:
    write, read = group >> 5 & 7, group >> 8 & 7
    return Control(
        group & 15,
        not group & 16,
        None if write == _NO_BARRIER else write,
        None if read == _NO_BARRIER else read,
        group >> 11,
    )


def instruction_size(sm: int) -> int:
    return 16 if sm >= FIRST_WIDE_SM else 8


def controls(code: bytes, offsets: list[int], sm: int) -> list[Control]:
    """Before sm_70, a control word precedes every three instructions, with 21 bits for each."""
    read = int.from_bytes
    if sm >= FIRST_WIDE_SM and not len(code) % 16 and offsets == list(range(0, len(code), 16)):
        words = [each for [each] in struct.iter_unpack("<12xI", code)]
        known = {each: unpack(each >> 9 & _CONTROL_MASK) for each in set(words)}
        return list(map(known.__getitem__, words))
    if sm >= FIRST_WIDE_SM:
        return [unpack(read(code[at + 13 : at + 16], "little") >> 1 & _CONTROL_MASK) for at in offsets]
    return [
        unpack(
            read(code[at & ~31 : (at & ~31) + 8], "little") >> 21 * max(0, (at >> 3 & 3) - 1) & _CONTROL_MASK
        )
        for at in offsets
    ]
