"""Gathers from a core dump what may explain a fault or a hang."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from sassview.analysis.crash.snapshot import Snapshot
from sassview.analysis.emulation.setup import coordinates, number_of
from sassview.binary.recordings.dump_file import DumpFile, Grid, Lane, Warp
from sassview.binary.recordings.dump_sections import Part
from sassview.binary.triple import Triple
from sassview.model.causes.evidence import Evidence, Stand, Who, without_registers
from sassview.model.emulation import bank
from sassview.model.function import Function
from sassview.model.recordings.crash import Fault
from sassview.model.recordings.dump_threads import Threads
from sassview.sass.semantics.entry import Action

_MOST_WITNESSES, _MOST_FAILING = 4, 4096


def constants(file: DumpFile, function: Function, grid: Grid | None) -> dict[int, int]:
    return bank.constants(function.analyse(), grid.block, grid.size, file.parameters(grid)) if grid else {}


def _finished(grid: Grid, warps: Sequence[Warp], sms: int) -> Iterator[Who]:
    """Blocks that have started and are gone. They start in order, and at once while there is room."""
    present = {number_of(each.block, grid.size) for each in warps}
    started = max(max(present) + 1, min(sms, math.prod(grid.size)))
    absent = (each for each in range(started) if each not in present)
    for _, number in zip(range(_MOST_WITNESSES), absent, strict=False):
        x, y, z = coordinates(number, grid.size)
        yield (x, y, z), (0, 0, 0)


def of_fault(
    file: DumpFile,
    threads: Threads,
    fault: Fault,
    grid: Grid | None,
    thread: Snapshot | None,
    warps: Sequence[Warp],
) -> Evidence:
    """`warps` are those of the launch. Without `thread`, its warp has exited."""
    function, row, launch = fault.function, fault.row, fault.launch
    assert function
    assert row is not None
    if thread is None:
        own = constants(file, function, grid) if threads.kernel(grid) is function else {}

        def read(space: str, address: int, size: int) -> int | None:
            return file.read(None, Part.GLOBAL, address, size) if space == "global" else None

        thread = without_registers(row, None, None, constants=own, read=read)
    chosen = thread
    failing = [
        each
        for each in warps
        if any(lane.exception for lane in each.lanes[:1] + each.lanes[-1:]) or each.error_pc
    ]

    def lanes() -> Iterator[Snapshot]:
        for warp in (each for each in warps if each.block == chosen.block):
            if any(each.thread == chosen.thread for each in warp.lanes):
                own = (each for each in warp.lanes if each.exception)
                yield from (threads.snapshot(function, warp, each, after_fault=True) for each in own)

    # A warp that stores may exit before its fault is reported.
    is_load = function.listing.instructions[row].does(Action.LOAD) and not file.sm_faults
    return Evidence(
        analysis=function.analyse(),
        grid=launch.grid if launch else None,
        block=launch.block if launch else None,
        dynamic_shared=launch.dynamic_shared if launch else None,
        kind=fault.kind,
        row=row,
        thread=thread,
        warp=lanes,
        failing=[(each.block, each.lanes[0].thread) for each in failing[:_MOST_FAILING]],
        spared=list(_finished(grid, warps, (launch and launch.sms) or 0))
        if grid and warps and is_load
        else (),
        mapped=file.mapped,
        variables=file.variables(grid) if grid else (),
        frames=thread.frames,
    )


def stands(
    threads: Threads, function: Function, warps: Sequence[Warp], block: Triple, size: Triple
) -> list[Stand] | None:
    """None if some of the block's threads stand in another function."""
    found = defaultdict[int, list[tuple[Warp, Lane]]](list)
    for warp in (each for each in warps if each.block == block):
        for lane in warp.lanes:
            place = threads.stop(warp, lane)
            if (
                place is None
                or place.function is not function
                or (row := function.listing.row_at(place.offset)) is None
            ):
                return None
            found[row].append((warp, lane))
    return [
        Stand(
            row,
            [number_of(lane.thread, size) for _, lane in own],
            threads.snapshot(function, *own[0], after_fault=False),
        )
        for row, own in found.items()
    ]


def memory(file: DumpFile) -> Callable[[int, int], bytes | None] | None:
    def read(start: int, size: int) -> bytes | None:
        found = file.read(None, Part.GLOBAL, start, size)
        return None if found is None else found.to_bytes(size, "little")

    return read if file.mapped else None
