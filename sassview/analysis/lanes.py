"""Life ranges and scoreboards as one array of cells: a row per instruction, a lane per register."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property, reduce
from itertools import accumulate
from operator import or_
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sassview.analysis.registers.liveness import LifeRanges
from sassview.analysis.registers.stack import Slots
from sassview.analysis.schedule.scoreboards import GROUP_COUNTER, Scoreboards
from sassview.sass import registers
from sassview.sass.control import SCOREBOARDS
from sassview.toolchain.cancel import checkpoint

# The bits of a cell. BEFORE and AFTER say that the bar goes on to the row above and below.
READ, WRITE, BEFORE, AFTER = 1, 2, 4, 8
# nvdisasm's mark for each value of a cell.
MARKS = "".join(" v^x"[cell & 3] if cell & 3 or not cell else ":" for cell in range(16))
_CHUNK = 2048  # rows at a time, so that no single call holds the interpreter lock for long


class LaneKind(Enum):
    """What a lane follows. A kind's name heads its group, and its value starts the names of its lanes."""

    GPR = "R"
    PRED = "P"
    UGPR = "UR"
    UPRED = "UP"
    BARRIER = "B"
    CC = "CC"
    SCOREBOARD = "SB"
    GSB = "gsb"  # the groups of warpgroup products
    STACK = ""  # a slot is named by its offset


@dataclass(frozen=True, eq=False)
class Group:
    """The lanes of one kind, which stand side by side."""

    kind: LaneKind
    lanes: range  # columns of the cells
    counts: NDArray[np.uint8]  # marks in each row


@dataclass(frozen=True, eq=False)
class Lanes:
    """The cells of one function, and the groups that their columns form."""

    cells: NDArray[np.uint8]
    groups: Sequence[Group]  # GPR first; a register file that is never used has none
    offsets: Sequence[int] = ()  # of the stack slots, which are the last lanes

    @cached_property
    def names(self) -> list[str]:
        numbered = [
            "CC" if group.kind is LaneKind.CC else f"{group.kind.value}{n}"
            for group in self.groups
            if group.kind is not LaneKind.STACK
            for n in range(len(group.lanes))
        ]
        return numbered + [f"[R1+{offset:#x}]" for offset in self.offsets]

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: lane for lane, name in enumerate(self.names)}

    def packed(self) -> memoryview:
        head = [(group.kind.name, len(group.lanes)) for group in self.groups], list(self.offsets)
        arrays = (self.cells, *(group.counts for group in self.groups))
        text = np.frombuffer(json.dumps(head).encode() + b"\n", np.uint8)
        return np.concatenate([text, *(each.ravel() for each in arrays)]).data  # which lets other threads run

    @classmethod
    def unpacked(cls, data: bytes) -> Self:
        at = data.index(b"\n") + 1
        (kinds, offsets), body = json.loads(data[:at]), np.frombuffer(data, np.uint8, offset=at)
        edges = list(accumulate((width for _, width in kinds), initial=0))
        rows = len(body) // (edges[-1] + len(kinds))
        counts = body[rows * edges[-1] :].reshape(-1, rows)
        groups = [
            Group(LaneKind[kind], range(*edges[n : n + 2]), counts[n]) for n, (kind, _) in enumerate(kinds)
        ]
        return cls(body[: rows * edges[-1]].reshape(rows, edges[-1]), groups, offsets)

    def group_of(self, lane: int) -> Group:
        return next(group for group in self.groups if lane in group.lanes)

    @property
    def pressure(self) -> NDArray[np.uint8]:
        return self.groups[0].counts

    @cached_property
    def peak_row(self) -> int:
        return int(self.pressure.argmax())

    @property
    def peak(self) -> int:
        return int(self.pressure[self.peak_row])


def _mark(cells: NDArray[np.uint8], life: LifeRanges, bits: Sequence[int]) -> None:
    """Each plane gives one bit of the cells, and `bits` says which bit of its sets each lane takes."""
    size, table, rows = life.numbered
    sets = np.frombuffer(table, np.uint8).reshape(-1, size)
    planes = np.frombuffer(rows, np.uint32).reshape(4, -1)
    columns = np.array(bits, np.intp)
    own, places = np.unique(columns >> 3, return_inverse=True)
    narrow = np.zeros((len(sets), len(own)), np.uint8)
    narrow[:, own < size] = sets[:, own[own < size]]
    for start in range(0, len(cells), _CHUNK):
        checkpoint()
        numbers = planes[:, start : start + _CHUNK]
        marks = np.unpackbits(narrow[numbers[-1]], bitorder="little")
        for plane in numbers[-2::-1]:
            marks += marks  # NumPy adds bytes much faster than it shifts them
            marks += np.unpackbits(narrow[plane], bitorder="little")
        cells[start : start + _CHUNK] = marks.reshape(numbers.shape[1], -1).take(
            8 * places + (columns & 7), 1
        )


def _counts(cells: NDArray[np.uint8]) -> NDArray[np.uint8]:
    parts = (cells[at : at + _CHUNK] != 0 for at in range(0, len(cells), _CHUNK))
    return np.concatenate([each.view(np.uint8).sum(axis=1, dtype=np.uint8) for each in parts])


def build(life: LifeRanges, scoreboards: Scoreboards | None, slots: Slots | None) -> Lanes:
    used = 0
    for plane in (life.reads, life.writes, life.after):
        checkpoint()
        used = reduce(or_, plane, used)
    files = [file for file in registers.FILES if file is registers.GPR or file.extent(used)]
    widths = [max(1, file.extent(used)) for file in files]
    total = sum(widths)
    kinds = [LaneKind(file.prefix) for file in files]
    counters: list[int] = []
    if scoreboards and scoreboards.encoded:
        kinds.append(LaneKind.SCOREBOARD)
        widths.append(SCOREBOARDS)
        counters += range(SCOREBOARDS)
    if scoreboards and scoreboards.has_groups:
        kinds.append(LaneKind.GSB)
        widths.append(1)
        counters.append(GROUP_COUNTER)
    stack_start, offsets = total + len(counters), slots.offsets if slots else ()
    cells = np.zeros((len(life.reads), stack_start + len(offsets)), np.uint8)
    bits = [file.base + at for file, width in zip(files, widths, strict=False) for at in range(width)]
    _mark(cells[:, :total], life, bits)
    if scoreboards:
        masks = LifeRanges(scoreboards.waits, scoreboards.sets, scoreboards.before, scoreboards.after)
        _mark(cells[:, total:stack_start], masks, counters)
    if slots:
        kinds.append(LaneKind.STACK)
        widths.append(len(offsets))
        _mark(cells[:, stack_start:], slots.life, range(len(offsets)))
    groups, start = [], 0
    for kind, width in zip(kinds, widths, strict=True):
        checkpoint()
        groups.append(Group(kind, range(start, start + width), _counts(cells[:, start : start + width])))
        start += width
    return Lanes(cells, groups, offsets)
