"""A barrier in shared memory is a word of counters. The code sets it up by itself, so its layout matters."""

from typing import NamedTuple

from sassview.analysis.emulation.memory import Memory
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics.types import U64

PHASE_BIT = 63


class _Field(NamedTuple):
    first: int
    bits: int

    def of(self, word: int) -> int:
        """Counters hold the negative of what is still to come."""
        return -(word >> self.first) % (1 << self.bits)

    def holding(self, count: int) -> int:
        return -count % (1 << self.bits) << self.first


# The arrivals of each phase, the bytes that are due, and the arrivals that are due.
_FROM_SM90 = _Field(1, 20), _Field(21, 21), _Field(43, 20)
_FROM_SM80 = _Field(0, 30), _Field(32, 0), _Field(32, 31)


def arrive(
    memory: Memory, sm: int, at: Array, arrivals: Array, more_bytes: Array, drops: bool = False
) -> Array:
    """One arrival after the other. Gives the word that each found."""
    fields, words = _FROM_SM90 if sm >= 90 else _FROM_SM80, memory.bytes.view("<u8")
    found = memory.read(at, U64)
    for number, (index, count, size) in enumerate(
        zip((at // 8).tolist(), arrivals.tolist(), more_bytes.tolist(), strict=True)
    ):
        found[number] = word = int(words[index])
        expected, due, pending = (each.of(word) for each in fields)
        expected, due, pending = (
            expected - count * drops,
            (due + size) % (1 << fields[1].bits),
            pending - count,
        )
        over = not due and not pending
        counters = zip(fields, (expected, due, expected if over else pending), strict=True)
        words[index] = (word >> PHASE_BIT ^ over) << PHASE_BIT | sum(
            field.holding(each) for field, each in counters
        )
    return found
