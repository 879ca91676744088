"""A long column of few distinct values, as a table of those and an array of their numbers."""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import count
from typing import TypeVar

from sassview.toolchain.cancel import paced

H = TypeVar("H", bound=Hashable)
_AT_ONCE = 1 << 12  # rows, so that no call holds the interpreter lock for long


def of(*columns: Sequence[H]) -> tuple[list[H], bytes]:
    """The distinct values, and for each column in turn each row's number among them, as four bytes."""
    numbers, rows = defaultdict[H, int](count().__next__), array("I")
    for column in columns:
        for at in paced(range(0, len(column), _AT_ONCE), 1):
            rows.extend(map(numbers.__getitem__, column[at : at + _AT_ONCE]))
    return list(numbers), rows.tobytes()
