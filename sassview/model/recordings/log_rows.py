"""The rows of one function that a log's report can be about."""

import bisect
import re
from collections.abc import Sequence

from sassview.binary import spelling
from sassview.binary.recordings.log_frames import named
from sassview.binary.recordings.log_records import Action, Frame, Operation
from sassview.sass import widths
from sassview.sass.categories import Category, category
from sassview.sass.instruction import NEVER, Instruction
from sassview.sass.listing import Listing, Location

_SPACES = {"G": "global", "S": "shared", "L": "local", "": ""}
_PLAIN = re.compile(r"(LD|ST)([GSL]?)")
_ATOMIC = re.compile(r"(?:ATOM|RED)([GS]?)")
_MEMORY = {Category.GLOBAL, Category.SHARED, Category.LOCAL, Category.TEXTURE}
_BARRIER_OBJECTS = ("SYNCS", "USYNCS", "ARRIVES", "UTC")  # they use shared memory
_CALLS = ("CALL", "CAL", "JCAL")
_ALIGNMENT = 128  # of a function, as it is loaded
_LEAST_LOADED = 0x7000_0000_0000  # below it, an older cuda-gdb shows addresses in its own copy of the code


def _accesses(instruction: Instruction, operation: Operation) -> bool:
    action, opcode = operation.action, instruction.opcode
    if plain := _PLAIN.fullmatch(opcode):
        return (
            action in (Action.ACCESS, Action.READ if plain[1] == "LD" else Action.WRITE)
            and (not operation.space or _SPACES[plain[2]] in ("", operation.space))
            and operation.size in (0, widths.access_bytes(instruction))
        )
    if atomic := _ATOMIC.fullmatch(opcode):  # older versions report it as a read or a write
        return not operation.space or _SPACES[atomic[1]] in ("", operation.space)
    if opcode in ("LDSM", "STSM"):
        return action is not (Action.WRITE if opcode == "LDSM" else Action.READ) and (
            operation.space in ("", "shared")
        )
    if opcode == "LDGSTS":
        return (action, operation.space) not in ((Action.READ, "shared"), (Action.WRITE, "global"))
    if category(opcode) is Category.CONSTANT:
        return operation.space == "constant"
    return (
        (category(opcode) in _MEMORY and opcode != "LDGDEPBAR")
        or opcode.startswith(_BARRIER_OBJECTS)
        or opcode.endswith("GMMA")
    )


def _outline(text: str) -> tuple[list[str], list[str]]:
    """The opcode and the registers. cuda-gdb and nvdisasm write the rest in their own ways."""
    return re.findall(r"^(?:@\S+\s+)?(\w+)", text), re.findall(r"\bR\d+", text)


def suits(instruction: Instruction, operation: Operation) -> bool:
    if operation.action is Action.CALL:
        return instruction.opcode in _CALLS
    if operation.text:
        return _outline(operation.text) == _outline(instruction.text)
    if operation.action is Action.BARRIER:  # a `__syncwarp` may be a NOP, and sm_80 has barriers of atomics
        return (
            category(instruction.opcode) in (Category.BARRIER, Category.EXCHANGE)
            or instruction.opcode.startswith((*_BARRIER_OBJECTS, "WARPSYNC", "NOP", "ATOMS", "UTMA", "UBLK"))
            or instruction.opcode in _CALLS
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
            hidden = instruction.opcode in _CALLS and "ABS" in instruction.modifiers and not operation.text
            if (hidden or suits(instruction, operation)) and (
                on_line(listing, row, own) or on_line(listing, found, own)
            ):
                return [row]
    return []
