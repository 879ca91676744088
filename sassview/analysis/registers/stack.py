"""Local memory: what each access is for, and the life ranges of the stack slots."""

import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import reduce
from operator import or_

from sassview.analysis.flow import paths
from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.registers.liveness import LifeRanges
from sassview.sass.instruction import ALWAYS, Instruction
from sassview.sass.listing import Listing
from sassview.sass.registers import GPR, STACK_POINTER
from sassview.toolchain.cancel import paced

MOST_SLOTS = 255


class Use(StrEnum):
    """What a load or store of local memory is for."""

    SPILL = "spill"
    ARRAY = "local array"
    FRAME = "call frame"
    # A likely spill: the stack's address is never taken. Older compilers and cuobjdump do not mark spills.
    UNMARKED = "unmarked spill"


@dataclass(frozen=True, eq=False)
class Slots:
    """The life ranges of four-byte stack slots. Arrays are left out: an index hides what is live."""

    offsets: Sequence[int]  # from R1, by bit of the life ranges
    life: LifeRanges


def offset_of(instruction: Instruction) -> int | None:
    """From the stack pointer, where no other register is part of the address."""
    for each in instruction.addresses:
        if [1 << term.bit for term in each.terms] == [STACK_POINTER] and each.offset >= 0 and not each.symbol:
            return each.offset
    return None


def _callee_saves(listing: Listing, rows: list[int], entries: list[int]) -> set[int]:
    """The stores and loads with which a callee saves and restores its caller's registers."""
    code, saves, found = listing.instructions, dict[tuple[int, int | None], int](), set[int]()
    for row in rows:
        entry = entries[bisect.bisect_right(entries, row) - 1]
        key = entry, offset_of(code[row])
        if key[1] is None or (listing.kernel and not entry):
            continue
        if code[row].opcode == "STL" and key not in saves and row - entry < 1000:
            written = reduce(or_, (earlier.writes for earlier in code[entry:row]), 0)
            if not code[row].reads & GPR.mask & ~STACK_POINTER & written or code[row - 1].opcode == "BMOV":
                saves[key] = row
        elif key in saves and code[row].writes == code[saves[key]].reads & ~STACK_POINTER:
            found |= {row, saves[key]}
    return found


def uses(listing: Listing, flow: ControlFlow) -> dict[int, Use]:
    """The use of each LDL and STL, by row."""
    code = listing.instructions
    rows = [row for row, instruction in paced(enumerate(code), 4096) if instruction.opcode in ("LDL", "STL")]
    unmarked_rows = [row for row in rows if not code[row].spill]
    if not unmarked_rows:
        return dict.fromkeys(rows, Use.SPILL)
    saved = _callee_saves(
        listing, unmarked_rows, [flow.blocks[routine.entry].start for routine in flow.routines]
    )
    others = (i for i in paced(set(code), 2048) if i.opcode not in ("LDL", "STL", "ISETP"))
    address_taken = any(i.reads & ~i.writes & STACK_POINTER for i in others)
    # What is stored and never loaded here is an argument, such as the values for a printf.
    loaded = any(code[row].opcode == "LDL" for row in unmarked_rows if row not in saved)
    for_calls = bool(flow.abi_calls or flow.calls) and not loaded

    def use(row: int) -> Use:
        if code[row].spill:
            return Use.SPILL
        if row in saved or (for_calls and offset_of(code[row]) is not None):
            return Use.FRAME
        is_array = address_taken or len(unmarked_rows) < len(rows) or offset_of(code[row]) is None
        return Use.ARRAY if is_array else Use.UNMARKED

    return {row: use(row) for row in rows}


def slots(listing: Listing, flow: ControlFlow, used: Mapping[int, Use]) -> Slots | None:
    code, words = listing.instructions, {}
    for row, use in paced(used.items()):
        if use is not Use.ARRAY and (offset := offset_of(code[row])) is not None:
            words[row] = range(offset & ~3, offset + code[row].access_bytes, 4)
    read = {word for row, each in words.items() if code[row].opcode == "LDL" for word in each}
    bit_of = {word: 1 << bit for bit, word in enumerate(sorted(read)[:MOST_SLOTS])}
    if not bit_of:
        return None
    reads, writes, kills = ([0] * len(listing) for _ in range(3))
    for row, each in words.items():
        mask = sum(bit_of.get(word, 0) for word in each)
        (reads if code[row].opcode == "LDL" else writes)[row] = mask
        if code[row].guard == ALWAYS and code[row].access_bytes >= 4:  # it overwrites whole slots
            kills[row] = writes[row]

    needed, passed, written = ([0] * len(flow.blocks) for _ in range(3))
    for row in sorted(words, reverse=True):
        at = flow.block_at(row)
        needed[at] = needed[at] & ~kills[row] | reads[row]
        passed[at] |= kills[row]
        written[at] |= writes[row]
    # A subroutine that moves R1 has a frame of its own; one that does not shares its caller's.
    first_subroutine = flow.blocks[flow.routines[1].entry].start if flow.routines[1:] else len(listing)
    own_frames = any(i.writes & STACK_POINTER for i in code[first_subroutine:])
    later, earlier = (
        (flow.successors, flow.predecessors) if own_frames else paths.through_calls(listing, flow)
    )
    order = range(len(flow.blocks))
    leaving = paths.spread(needed, [~mask for mask in passed], earlier, order[::-1])
    reached = paths.spread(written, [-1] * len(order), later, order)
    before, after = [0] * len(listing), [0] * len(listing)
    for block, live, reach in paced(zip(flow.blocks, leaving, reached, strict=True)):
        for row in reversed(block):
            after[row] = live
            before[row] = live = live & ~kills[row] | reads[row] if row in words else live
        for row in block:
            before[row] &= reach
            reach |= writes[row]
            after[row] &= reach
    return Slots(sorted(bit_of), LifeRanges(reads, writes, before, after))
