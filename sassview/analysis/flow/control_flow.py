"""Basic blocks, the edges between them, and the subroutines and loops that they form."""

import bisect
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from sassview.analysis.flow import loops
from sassview.analysis.flow.loops import Loop
from sassview.sass.control import FIRST_WIDE_SM
from sassview.sass.instruction import Flow, Instruction
from sassview.sass.listing import Listing
from sassview.toolchain.cancel import paced

_ADDRESS = re.compile(r"0x[0-9a-f]+")


class EdgeKind(StrEnum):
    """How control passes from one block to another."""

    TAKEN = "taken"
    FALLTHROUGH = "fallthrough"
    BACK = "back"
    CALL = "call"


class Edge(NamedTuple):
    """A transfer of control between two blocks, given by their indexes."""

    source: int
    target: int
    kind: EdgeKind


class Routine(NamedTuple):
    """The function itself, or a subroutine inside its section."""

    name: str
    entry: int
    blocks: frozenset[int]


@dataclass(frozen=True, eq=False)
class ControlFlow:
    """A function's control-flow graph. A block is an index; `blocks[index]` is its range of rows."""

    blocks: Sequence[range]
    successors: Sequence[Sequence[int]]  # calls are stepped over
    predecessors: Sequence[Sequence[int]]
    edges: Sequence[Edge]
    jumps: Mapping[int, tuple[int, ...]]  # from a branch's row to its targets' rows
    calls: Mapping[int, int]  # from a block to the entry of the subroutine that its last row calls
    abi_calls: Sequence[int]  # rows that call code outside the function, or through a pointer
    unknown_jumps: frozenset[int]  # blocks that end in a jump to somewhere unknown
    routines: Sequence[Routine]
    loops: Sequence[Loop]
    padding: int | None  # the block of filler after the last real instruction

    @cached_property
    def _starts(self) -> list[int]:
        return [block.start for block in self.blocks]

    @property
    def length(self) -> int:
        """The number of rows before the padding."""
        return self.blocks[-1].stop if self.padding is None else self.blocks[self.padding].start

    def rows_of(self, loop: "Loop") -> list[int]:
        """With those of its inner loops, in the order of the listing."""
        return [row for block in sorted(loop.blocks) for row in self.blocks[block]]

    def block_at(self, row: int) -> int:
        return bisect.bisect_right(self._starts, row) - 1

    @cached_property
    def innermost_loop(self) -> Mapping[int, Loop]:
        return {block: loop for loop in self.loops for block in loop.blocks}

    @cached_property
    def callers(self) -> Mapping[int, Sequence[int]]:
        """By a subroutine's entry, the blocks that call it."""
        found: dict[int, list[int]] = {}
        for block, callee in self.calls.items():
            found.setdefault(callee, []).append(block)
        return found

    @cached_property
    def unreachable(self) -> frozenset[int]:
        """The blocks that no path enters. Empty if any jump's target is unknown."""
        if self.unknown_jumps:
            return frozenset()
        return frozenset(range(len(self.blocks))).difference(*(routine.blocks for routine in self.routines))

    def loop_depth(self, block: int) -> int:
        loop = self.innermost_loop.get(block)
        return loop.depth if loop else 0


def row_reached(listing: Listing, address: int) -> int | None:
    """Before sm_70, a branch to the first instruction of three may name the control word before it."""
    return listing.row_at(address + 8 if listing.sm < FIRST_WIDE_SM and not address % 32 else address)


def row_named(listing: Listing, target: str) -> int | None:
    """The row of a label, or of an address as the text spells it."""
    is_address = target.startswith("0x") and _ADDRESS.fullmatch(target)
    return row_reached(listing, int(target, 16)) if is_address else listing.labels.get(target)


def target_rows(listing: Listing, instruction: Instruction) -> tuple[int, ...]:
    """Empty unless every target is in this function."""
    rows = [row_named(listing, target) for target in instruction.targets]
    return () if None in rows else tuple(row for row in rows if row is not None)


def _padding_start(listing: Listing) -> int:
    """The row of the self-loop that follows the last real instruction, or else the end."""
    row = len(listing) - 1
    while row > 0 and listing.instructions[row].opcode == "NOP":
        row -= 1
    last = listing.instructions[row]
    if not row or last.opcode != "BRA" or last.conditional or target_rows(listing, last) != (row,):
        return len(listing)
    while row > 1 and listing.instructions[row - 1].opcode == "NOP":
        row -= 1
    before = listing.instructions[row - 1]
    return row if before.flow is not Flow.NEXT and not before.conditional else len(listing)


def _is_call_used_as_jump(listing: Listing, row: int) -> bool:
    """From sm_80, a far conditional branch is a guarded call of a plain label that never returns."""
    instruction = listing.instructions[row]
    if instruction.opcode != "CALL" or not instruction.conditional:
        return False
    if not instruction.targets[0].startswith("0x"):
        return instruction.targets[0].startswith(".")
    # Without labels, a real call is recognised by the return address that is set up before it.
    back = {hex(listing.addresses[row] + 16 - origin) for origin in (0, listing.base)}
    return not any(
        "MOV" in i.mnemonic and back & {*i.operands} for i in listing.instructions[max(0, row - 32) : row]
    )


def reachable(entry: int, successors: Sequence[Sequence[int]]) -> frozenset[int]:
    seen, pending = {entry}, [entry]
    while pending:
        fresh = [block for block in successors[pending.pop()] if block not in seen]
        seen.update(fresh)
        pending += fresh
    return frozenset(seen)


@dataclass
class _Transfers:
    """The jumps, calls, returns and exits of a listing, by row."""

    jumps: dict[int, tuple[int, ...]]
    calls: dict[int, int]
    abi_calls: list[int]
    stops: set[int]  # returns and exits
    truncated: bool = False  # the text stops in the middle of the code


def _transfers(listing: Listing, end: int) -> _Transfers:
    found = _Transfers({}, {}, [], set())
    code, plain = listing.instructions, Flow.NEXT
    for row in paced([row for row, each in enumerate(code[:end]) if each.flow is not plain]):
        targets = target_rows(listing, instruction := code[row])
        if instruction.flow is Flow.JUMP or (targets and _is_call_used_as_jump(listing, row)):
            found.jumps[row] = targets
        elif instruction.flow is not Flow.CALL:
            found.stops.add(row)
        elif len(targets) == 1 and targets[0]:  # a function calls itself by the ABI
            found.calls[row] = targets[0]
        else:
            found.abi_calls.append(row)
    last = listing.instructions[-1]
    if end == len(listing) and last.opcode != "NOP" and (last.conditional or last.flow is Flow.NEXT):
        found.truncated = True
    return found


def build(listing: Listing) -> ControlFlow:
    end = _padding_start(listing)
    transfers = _transfers(listing, end)
    if any(target >= end for targets in transfers.jumps.values() for target in targets):
        end = len(listing)  # something jumps there, so it is a real endless loop
        transfers = _transfers(listing, end)
    entry_rows = sorted({0, *listing.subroutines, *transfers.calls.values()})
    leaders = {
        *entry_rows,
        end,
        len(listing),
        *(row + 1 for row in (*transfers.jumps, *transfers.calls, *transfers.stops)),
    }
    starts = sorted(leaders.union(*transfers.jumps.values()))
    blocks = [range(start, stop) for start, stop in pairwise(starts)]
    index = {block.start: number for number, block in enumerate(blocks)}

    edges, no_fallthrough_into = [], {end, len(listing), *listing.subroutines}
    for number, block in paced(enumerate(blocks)):
        last = block[-1]
        edges += [
            Edge(number, index[row], EdgeKind.TAKEN) for row in dict.fromkeys(transfers.jumps.get(last, ()))
        ]
        leaves = (last in transfers.jumps or last in transfers.stops) and not listing.instructions[
            last
        ].conditional
        if (
            not leaves
            and block.stop not in no_fallthrough_into
            and block.stop not in transfers.jumps.get(last, ())
        ):
            edges.append(Edge(number, number + 1, EdgeKind.FALLTHROUGH))
    successors: list[list[int]] = [[] for _ in blocks]
    predecessors: list[list[int]] = [[] for _ in blocks]
    for source, target, _ in edges:
        successors[source].append(target)
        predecessors[target].append(source)

    found = loops.find(successors, predecessors, {index[row] for row in entry_rows})
    bodies = {loop.header: loop.blocks for loop in found}
    edges = [e._replace(kind=EdgeKind.BACK) if e.source in bodies.get(e.target, ()) else e for e in edges]
    ending = {block[-1]: number for number, block in enumerate(blocks)}
    calls = {ending[row]: index[target] for row, target in transfers.calls.items()}
    unknown_jumps = {ending[row] for row, targets in transfers.jumps.items() if not targets}
    if transfers.truncated:
        unknown_jumps.add(len(blocks) - 1)
    return ControlFlow(
        blocks,
        successors,
        predecessors,
        edges + [Edge(block, callee, EdgeKind.CALL) for block, callee in calls.items()],
        transfers.jumps,
        calls,
        transfers.abi_calls,
        frozenset(unknown_jumps),
        [
            Routine(listing.subroutines.get(r, ""), index[r], reachable(index[r], successors))
            for r in entry_rows
        ],
        found,
        index.get(end),
    )
