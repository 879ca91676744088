"""The work and the shape that a launch would have without some of its local memory."""

from collections.abc import Collection
from dataclasses import replace

from sassview.analysis import occupancy
from sassview.analysis.flow.loops import Loop
from sassview.analysis.launch import remedies
from sassview.analysis.launch.shape import Shape
from sassview.analysis.launch.work import Work
from sassview.analysis.registers.stack import Use
from sassview.model.findings import feeding, parameter_copy
from sassview.model.study import Study

_ENOUGH_WARPS = 16  # with fewer, the compiler would interleave more, which the old schedule does not show
_SPARE = 2  # registers that a kernel gets beyond those that it names


def _room(study: Study, shape: Shape, more_registers: int = 0, more_shared: int = 0) -> int:
    section = study.analysis.section
    limits = occupancy.gpu((study.launch.architecture or section.arch).sm)
    needed = max(study.analysis.life_ranges.pressure) + _SPARE + more_registers
    count = min(max(section.registers or 0, needed), occupancy.register_cap(shape.threads))
    shared = shape.shared - limits.reserved_shared + more_shared
    return occupancy.blocks(limits, occupancy.BlockNeeds(shape.threads, count, shared))


def _varies(study: Study, rows: Collection[int]) -> bool:
    code = study.listing.instructions
    return any(code[row].moves_data or "SR_TID" in code[row].text for row in rows)


def _counters(study: Study, rows: Collection[int]) -> list[int]:
    return [row for row in rows if (each := study.listing.instructions[row]).writes & each.reads]


def _in_registers(study: Study, work: Work, shape: Shape, addressing: set[int]) -> tuple[Work, Shape]:
    """A loop whose counter was an index is unrolled, and so its test goes too. Fewer blocks may fit."""
    flow, gone = study.flow, addressing | study.analysis.local_uses.keys()
    unrolled, code = set[Loop](), study.listing.instructions
    wanted = feeding.loops(flow, addressing) & feeding.loops(flow, study.analysis.local_uses)
    while wanted:
        unrolled.add(loop := wanted.pop())
        for row in (flow.blocks[block][-1] for block in loop.blocks):
            if code[row].opcode == "BRA" and not _varies(study, test := study.analysis.slicer.backward(row)):
                gone |= test
                # Its length must be known, and so an outer loop that decides it is unrolled too.
                wanted |= feeding.loops(flow, _counters(study, test)) - unrolled
    room = max(min(shape.room, -(-_ENOUGH_WARPS // shape.warps)), _room(study, shape, shape.frame // 4))
    return remedies.without(work, gone), replace(shape, room=room)


def without_spills(study: Study, work: Work, shape: Shape) -> tuple[Work, Shape]:
    return _in_registers(study, work, shape, set())


def without_arrays(study: Study, work: Work, shape: Shape) -> tuple[Work, Shape] | None:
    """In registers, or in shared memory if data or the thread picks the element. None if they do not fit."""
    rows = [
        row for row, use in study.analysis.local_uses.items() if use is Use.ARRAY and work["requests"][row]
    ]
    addressing = feeding.addresses(study, rows)
    if not _varies(study, addressing):
        return _in_registers(study, work, shape, addressing)
    if not (room := _room(study, shape, more_shared=shape.frame * shape.threads)):
        return None
    shape = replace(shape, room=room, shared=shape.shared + shape.frame * shape.threads)
    return remedies.in_shared(work, rows), shape


def without_copy(study: Study, work: Work) -> Work:
    """All threads then read one copy, and not each its own."""
    stores, fetches = parameter_copy.copying(study)
    code = study.listing.instructions
    reads = [row for row, each in enumerate(code) if each.opcode in ("LDL", "LD") and work["sectors"][row]]
    return remedies.in_l1(remedies.coalesced(remedies.without(work, stores + fetches), reads), reads)
