"""The rows of one function that a log's report can be about."""

import bisect
import re
from collections.abc import Sequence

from sassview.binary import spelling
from sassview.binary.recordings.log_frames import named
from sassview.binary.recordings.log_records import Action, Frame, Operation
from sassview.sass.instruction import NEVER, Flow, Instruction
from sassview.sass.listing import Listing, Location
from sassview.sass.semantics import entry, memory
from sassview.sass.semantics.effects import Space
from sassview.sass.semantics.entry import Category

_OPPOSITES = {entry.Action.LOAD: Action.WRITE, entry.Action.STORE: Action.READ}
_MEMORY = {Category.GLOBAL, Category.SHARED, Category.LOCAL, Category.TEXTURE}
_BARRIER_OBJECTS = ("SYNCS", "USYNCS", "ARRIVES", "UTC")  # they use shared memory
_ALIGNMENT = 128  # of a function, as it is loaded
_LEAST_LOADED = 0x7000_0000_0000  # below it, an older cuda-gdb shows addresses in its own copy of the code


def _accesses(instruction: Instruction, operation: Operation) -> bool:
    accesses = instruction.entry.accesses
    if instruction.category is Category.CONSTANT:
        return operation.space == Space.CONSTANT
    if not instruction.moves_data:
        through_descriptors = instruction.category in _MEMORY and instruction.operands
        return (
            bool(through_descriptors)
            or instruction.opcode.startswith(_BARRIER_OBJECTS)
            or instruction.opcode.endswith("GMMA")
        )
    # Older versions report an atomic as a read or a write. Only a plain access is reported with its own size.
    plain = len(accesses) == 1 and accesses[0].action in _OPPOSITES and instruction.entry.size is memory.size
    return (not plain or operation.size in (0, instruction.access_bytes)) and any(
        (not operation.space or space in (Space.GENERIC, operation.space))
        and operation.action is not _OPPOSITES.get(action)
        for space, action in accesses
    )


def _outline(text: str) -> tuple[list[str], list[str]]:
    """The opcode and the registers. cuda-gdb and nvdisasm write the rest in their own ways."""
    return re.findall(r"^(?:@\S+\s+)?(\w+)", text), re.findall(r"\bR\d+", text)


def suits(instruction: Instruction, operation: Operation) -> bool:
    if operation.action is Action.CALL:
        return instruction.entry.flow is Flow.CALL
    if operation.text:
        return _outline(operation.text) == _outline(instruction.text)
    if operation.action is Action.BARRIER:  # a `__syncwarp` may be a NOP, and sm_80 has barriers of atomics
        return (
            instruction.category in (Category.BARRIER, Category.EXCHANGE)
            or instruction.opcode.startswith((*_BARRIER_OBJECTS, "WARPSYNC", "NOP", "ATOMS", "UTMA", "UBLK"))
            or instruction.entry.flow is Flow.CALL
            or "DIV" in instruction.modifiers
        )
    return operation.action is Action.ANY or (
        instruction.guard != NEVER and _accesses(instruction, operation)
    )


def source_of(frame: Frame) -> Location | None:
    return Location(frame.file, frame.line) if frame.line else None


def depth_of_line(listing: Listing, row: int, frame: Frame) -> int | None:
    """Where the frame's line is among the row's inlined calls, from the innermost."""
    wanted = Location(frame.file, frame.line).short
    return next((at for at, each in enumerate(listing.sources[row]) if each.short == wanted), None)


def on_line(listing: Listing, row: int, frame: Frame) -> bool:
    """True also where the log or the code has no lines."""
    return not (frame.line and listing.sources[row]) or depth_of_line(listing, row, frame) is not None


def subroutine(listing: Listing, name: str) -> range | None:
    """The rows of the one that a log calls `name`."""
    starts, printed = sorted(listing.subroutines), spelling.of(name)
    for start in starts if name else ():
        if spelling.distance(printed, spelling.of(named(listing.subroutines[start]).name)) is not None:
            return range(start, [*starts, len(listing)][bisect.bisect_right(starts, start)])
    return None


def at_offset(listing: Listing, frame: Frame, within: range | None) -> list[int]:
    """The sanitizer counts from the kernel's start; cuda-gdb and older versions, from a subroutine's."""
    assert frame.offset is not None
    offsets = [] if within and frame.from_symbol else [frame.offset]
    offsets += [listing.addresses[within.start] + frame.offset] if within else []
    rows = (listing.row_at(offset) for offset in offsets)
    return [row for row in rows if row is not None and (within is None or row in within)]


def _narrowed(rows: list[int], kept: list[int]) -> list[int]:
    return kept or rows


def _on_its_line(listing: Listing, frames: Sequence[Frame], operation: Operation, rows: range) -> list[int]:
    own = frames[0]
    lined = bool(own.line and any(listing.sources))
    found = [
        row
        for row in rows
        if (not lined or depth_of_line(listing, row, own) is not None)
        and suits(listing.instructions[row], operation)
    ]
    for caller in frames[1:] if lined else ():
        found = _narrowed(found, [row for row in found if depth_of_line(listing, row, caller) is not None])
    return _narrowed(found, [row for row in found if depth_of_line(listing, row, own) == 0])


def may_be_loaded_at(listing: Listing, row: int, pc: int | None, operation: Operation) -> bool:
    """A loaded address still has the low bits of its offset."""
    returns = 16 * (operation.action is Action.CALL)
    return pc is None or pc < _LEAST_LOADED or not (listing.addresses[row] + returns - pc) % _ALIGNMENT


def _by_address(
    listing: Listing, rows: list[int], pc: int, operation: Operation, stop: Frame | None
) -> list[int]:
    """The distance from the fault to where the warp stood must lead to that line."""
    if stop and stop.pc:
        later = {row: listing.row_at(listing.addresses[row] + stop.pc - pc) for row in rows}
        rows = _narrowed(
            rows, [row for row, to in later.items() if to is not None and on_line(listing, to, stop)]
        )
    return _narrowed(rows, [row for row in rows if may_be_loaded_at(listing, row, pc, operation)])


def of(
    listing: Listing, frames: Sequence[Frame], operation: Operation, within: range | None, stop: Frame | None
) -> list[int]:
    """One row for an offset, or else all that it may be. `within` is the subroutine that must hold them."""
    own = frames[0]
    if own.offset is None:
        rows = _on_its_line(listing, frames, operation, within or range(len(listing)))
        return _by_address(listing, rows, own.pc, operation, stop) if own.pc else rows
    for found in at_offset(listing, own, within):
        # A debugger shows the address that a call returns to.
        for row in (found, found - 1) if operation.action is Action.CALL and found else (found,):
            instruction = listing.instructions[row]
            # An access by one of the driver's functions, such as printf, is reported at its call.
            hidden = (
                instruction.entry.flow is Flow.CALL and "ABS" in instruction.modifiers and not operation.text
            )
            if (hidden or suits(instruction, operation)) and (
                on_line(listing, row, own) or on_line(listing, found, own)
            ):
                return [row]
    return []
