"""What each value in a general register is: an accumulator, a tile, an address, loaded data, and so on.

A lane is cut into segments at each write, and segments that a branch joins are one value.
"""

import io
from collections.abc import Callable
from dataclasses import dataclass, fields
from enum import IntEnum
from itertools import count
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sassview.analysis import numbering
from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.flow.loops import Loop
from sassview.analysis.lanes import AFTER, BEFORE, READ, WRITE, Lanes
from sassview.sass import registers, shape
from sassview.sass.instruction import ALWAYS, Instruction
from sassview.sass.listing import Listing
from sassview.sass.semantics.entry import Category
from sassview.toolchain.cancel import checkpoint, paced

Numbers = NDArray[np.int64]
_LOADING = (Category.GLOBAL, Category.SHARED, Category.LOCAL, Category.TEXTURE)
_STEPPING = ("IADD", "IADD3", "IADD32I", "VIADD")
_CHUNK = 8192
_GENERAL = registers.GPR.mask


class Kind(IntEnum):
    """What a value is. Where several apply, the last one wins."""

    ENTERING = 0  # nothing in this function writes it
    RESULT = 1
    LOADED = 2
    COUNTER = 3
    HELD = 4  # through a loop that never touches it; so it depends on the row
    ADDRESS = 5
    TILE = 6
    ACCUMULATOR = 7
    STACK_POINTER = 8


@dataclass(frozen=True, eq=False)
class Kinds:
    """Each segment's kind, and the row that gives it that kind."""

    starts: Numbers  # lane × 2 × rows + 2 × row, and 1 more where it starts after the row's reads
    kinds: NDArray[np.uint8]
    causes: Numbers
    loop_of_row: Numbers  # an index into `untouched`
    untouched: NDArray[np.bool_]  # by loop and lane

    def packed(self) -> bytes:
        file = io.BytesIO()
        for each in vars(self).values():
            np.save(file, each)
        return file.getvalue()

    @classmethod
    def unpacked(cls, data: bytes) -> Self:
        file = io.BytesIO(data)
        return cls(*(np.load(file) for _ in fields(cls)))

    @property
    def present(self) -> set[int]:
        return {
            *np.flatnonzero(np.bincount(self.kinds)).tolist(),
            *([Kind.HELD] if len(self.untouched) > 1 else []),
        }

    def at(self, rows: Numbers, cells: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], Numbers]:
        """The kind and the cause for these rows of the general lanes. Both are arbitrary in an empty cell."""
        if not len(self.starts):
            return np.zeros(cells.shape, np.uint8), np.zeros(cells.shape, np.int64)
        lanes = np.arange(cells.shape[1]) * 2 * len(self.loop_of_row)
        segments = np.searchsorted(self.starts, (lanes[:, None] + 2 * rows + 1).ravel(), "right") - 1
        segments = segments.reshape(cells.shape[::-1]).T
        kinds = self.kinds[segments]
        held = self.untouched[self.loop_of_row[rows]] & (kinds < Kind.ACCUMULATOR)
        return np.where(held, np.uint8(Kind.HELD), kinds), self.causes[segments]


def _marked(cells: NDArray[np.uint8], bit: int) -> tuple[Numbers, Numbers]:
    found = [
        np.flatnonzero(cells[at : at + _CHUNK] & bit != 0) + at * cells.shape[1]
        for at in paced(range(0, len(cells), _CHUNK), 1)
    ]
    return np.divmod(np.concatenate(found), cells.shape[1])


def _roots(count: int, pairs: Numbers) -> Numbers:
    """For each of `count` items, the lowest item that the pairs connect it with."""
    roots = np.arange(count)
    while len(pairs := pairs[roots[pairs[:, 0]] != roots[pairs[:, 1]]]):
        checkpoint()
        ends = roots[pairs]
        np.minimum.at(roots, ends.max(axis=1), ends.min(axis=1))
        while (roots[roots] != roots).any():
            roots = roots[roots]
    return roots


def _address_lanes(instruction: Instruction) -> list[int]:
    return list(registers.bits(shape.address_registers(instruction) & instruction.reads & _GENERAL))


def _untouched(
    flow: ControlFlow, cells: NDArray[np.uint8], spins: set[Loop]
) -> tuple[Numbers, NDArray[np.bool_]]:
    touched = np.array([np.bitwise_or.reduce(cells[b.start : b.stop]) for b in paced(flow.blocks)]) & (
        READ | WRITE
    )
    table, loop_of_row = [np.zeros(cells.shape[1], bool)], np.zeros(len(cells), np.int64)
    numbers: dict[Loop | None, int] = {None: 0}
    for loop in flow.loops:  # each comes after its parent
        # A spin is over at once, so it stands for the loop around it.
        numbers[loop] = numbers[loop.parent] if loop in spins else len(table)
        table.append(~touched[list(loop.blocks)].any(axis=0))
    for block, loop in flow.innermost_loop.items():
        loop_of_row[flow.blocks[block].start : flow.blocks[block].stop] = numbers[loop]
    return loop_of_row, np.array(table)


def classify(listing: Listing, flow: ControlFlow, lanes: Lanes, spins: set[Loop]) -> Kinds:
    code, stride = listing.instructions, 2 * len(listing)
    cells = lanes.cells[:, : len(lanes.groups[0].lanes)]
    (write_rows, write_lanes), (read_rows, read_lanes) = _marked(cells, WRITE), _marked(cells, READ)
    checkpoint()
    cut = np.array([rows.start for rows in flow.blocks])
    falls = np.array([number - 1 in earlier for number, earlier in enumerate(flow.predecessors)])
    continued = falls[:, None] & (cells[cut - 1] & AFTER != 0)
    entered, entering = np.nonzero((cells[cut] & BEFORE != 0) & ~continued)
    unset = cells[read_rows, read_lanes] & BEFORE == 0  # a read that no write reaches is a value of its own
    checkpoint()
    starts = np.sort(
        np.concatenate(
            [
                write_lanes * stride + 2 * write_rows + 1,
                entering * stride + 2 * cut[entered],
                read_lanes[unset] * stride + 2 * read_rows[unset],
            ]
        )
    )

    def segment(lane: Numbers, row: Numbers, side: int) -> Numbers:
        checkpoint()
        return (np.searchsorted(starts, lane * stride + 2 * row + side, "right") - 1).astype(np.int64)

    def rows_where(test: Callable[[Instruction], object]) -> NDArray[np.bool_]:
        return np.fromiter(map(bool, map(test, paced(distinct, 2048))), bool, len(distinct))[order]

    distinct = dict(zip(dict.fromkeys(code), count()))
    order = np.fromiter(map(distinct.__getitem__, code), np.intp, len(code))
    checkpoint()
    written, read = segment(write_lanes, write_rows, 1), segment(read_lanes, read_rows, 0)
    jumps = [(flow.blocks[a][-1], flow.blocks[b].start) for a, b, _ in flow.edges if b != a + 1]
    sources, targets = np.array(jumps, np.int64).reshape(-1, 2).T
    jump, lane = np.nonzero((cells[sources] & AFTER != 0) & (cells[targets] & BEFORE != 0))
    # A guarded write may leave the old value.
    kept = rows_where(lambda each: each.guard != ALWAYS)[write_rows] & (
        cells[write_rows, write_lanes] & BEFORE != 0
    )
    left = np.concatenate([segment(lane, sources[jump], 1), written[kept]])
    right = np.concatenate([segment(lane, targets[jump], 0), written[kept] - 1])
    roots = _roots(len(starts), np.stack([left, right], axis=1)[left != right])
    kinds, causes = np.zeros(len(starts), np.uint8), np.zeros(len(starts), np.int64)

    def name(kind: Kind, segments: Numbers, rows: Numbers) -> None:
        kinds[roots[segments]], causes[roots[segments]] = kind, rows

    def name_writes(kind: Kind, which: NDArray[np.bool_]) -> None:
        name(kind, written[which], write_rows[which])

    loop_of_row, untouched = _untouched(flow, cells, spins)
    name(Kind.RESULT, written, write_rows)
    name_writes(Kind.LOADED, rows_where(lambda each: each.category in _LOADING)[write_rows])
    # A counter is a value that adds a constant to itself: the sum flows back into its own source.
    steps = rows_where(
        lambda each: each.opcode in _STEPPING and each.reads & _GENERAL == each.writes & _GENERAL
    )
    name_writes(
        Kind.COUNTER,
        steps[write_rows] & (roots[written] == roots[written - 1]) & (loop_of_row[write_rows] > 0),
    )
    addressing = np.zeros((len(distinct), cells.shape[1]), bool)
    for each, number in paced(distinct.items()):
        if "[" in each.text and each.reads & _GENERAL:
            addressing[number, _address_lanes(each)] = True
    used = addressing[order[read_rows], read_lanes]
    name(Kind.ADDRESS, read[used], read_rows[used])
    tensor = rows_where(lambda each: each.opcode.endswith("MMA"))
    operand = tensor[read_rows]
    name(Kind.TILE, read[operand], read_rows[operand])
    summed = operand & (cells[read_rows, read_lanes] & WRITE != 0)
    name(Kind.ACCUMULATOR, read[summed], read_rows[summed])
    name_writes(Kind.ACCUMULATOR, tensor[write_rows])
    kinds, causes = kinds[roots], causes[roots]
    kinds[starts // stride == 1] = Kind.STACK_POINTER
    return Kinds(starts, kinds, causes, loop_of_row, untouched)


def origins(listing: Listing) -> Numbers:
    """By row, a number for its source line, or else for its opcode. Values of one origin share a colour."""
    code, sources = listing.instructions, listing.sources
    if any(sources):  # by identity, since hashing a chain of calls is slow
        last_rows = dict(zip(map(id, sources), range(len(sources)), strict=True))
        lines = {chain: listing.own_line(row) for chain, row in paced(last_rows.items())}
        pairs, rows = numbering.of(list(zip(map(lines.__getitem__, map(id, sources)), code, strict=True)))
    else:
        distinct, rows = numbering.of(code)
        pairs = [(None, each) for each in distinct]
    numbers: dict[object, int] = {}
    # A product goes by its destination, since a chain of them often spans several lines.
    known = [
        numbers.setdefault(each.writes if each.opcode.endswith("MMA") else line or each.opcode, len(numbers))
        for line, each in paced(pairs, 1024)
    ]
    return np.array(known, np.int64)[np.frombuffer(rows, np.uint32)]
