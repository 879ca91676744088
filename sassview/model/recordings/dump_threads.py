"""The threads of a core dump: where each stands, and what it holds."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from sassview.analysis.crash import between
from sassview.analysis.crash.snapshot import Frame, Snapshot
from sassview.binary.recordings.dump_file import DumpFile, Grid, Lane, Warp
from sassview.binary.recordings.dump_sections import Part, Place
from sassview.binary.triple import Triple
from sassview.model.emulation import bank
from sassview.model.function import Function
from sassview.model.recordings import exceptions, thread_values
from sassview.sass import registers

NO_CODE = "code that is not in the dump"
_WINDOW, _CLUSTER_WINDOW, _FIRST_WITH_CLUSTERS = 1 << 24, 1 << 32, 90
_LANE_FILES = {Part.REGISTERS: registers.GPR, Part.PREDICATES: registers.PRED}
_WARP_FILES = {Part.UNIFORM_REGISTERS: registers.UGPR, Part.UNIFORM_PREDICATES: registers.UPRED}
_FIRST_WITH_MORE_UNIFORM, _UNIFORM_BEFORE = 100, 63


class Position(NamedTuple):
    """An address in a function of the dump."""

    function: Function
    offset: int

    def at_call(self) -> "Position":
        """From the address that a call returns to."""
        listing = self.function.listing
        row = listing.row_at(self.offset)
        return self._replace(offset=listing.addresses[row - 1]) if row else self


class Threads:
    """`functions` gives those of the dump's cubins."""

    def __init__(self, file: DumpFile, functions: Callable[[], Sequence[Function]]) -> None:
        self._file, self._functions = file, functions
        self._positions: dict[tuple[int, int], Position | None] = {}

    @cached_property
    def _by_place(self) -> dict[tuple[int, str], Function]:
        return {(each.unit.entry.span.offset, each.name): each for each in self._functions()}

    def position(self, address: int, device: int, grid: Grid | None) -> Position | None:
        if (device, address) not in self._positions:
            code = self._file.code_at(address, device, grid.module if grid else None)
            function = self._by_place.get((code.cubin.offset, code.name)) if code else None
            self._positions[device, address] = Position(function, code.offset) if code and function else None
        return self._positions[device, address]

    def kernel(self, grid: Grid | None) -> Function | None:
        entry = self.position(grid.entry, grid.device, grid) if grid else None
        return entry.function if entry else None

    def stack(self, warp: Warp, lane: Lane) -> list[Position | None]:
        """Without the frames of the driver, which serves an assert."""
        addresses = [lane.pc, *self._file.return_addresses(lane)]
        return [
            self.position(each, warp.device, warp.grid)
            for each in addresses[min(lane.system_calls, len(addresses) - 1) :]
        ]

    def stop(self, warp: Warp, lane: Lane) -> Position | None:
        if lane.system_calls:
            return self.stack(warp, lane)[0]
        return self.position(lane.pc, warp.device, warp.grid)

    def has_trapped(self, warp: Warp, lane: Lane) -> bool:
        """A trap is no exception. Its warp is halted after it, as after a breakpoint."""
        if not (warp.broken and warp.active >> lane.number & 1) or lane.exception:
            return False
        stop = self.stop(warp, lane)
        return stop is not None and thread_values.row_before(*stop, "BPT") is not None

    def origin(self, warp: Warp, lane: Lane) -> tuple[Position | None, bool]:
        """The faulting instruction, and whether it is known exactly."""
        after_it = lane.system_calls or lane.exception == exceptions.ASSERT or self.has_trapped(warp, lane)
        if warp.error_pc is not None and not after_it:
            return self.position(warp.error_pc, warp.device, warp.grid), True
        stop = self.stop(warp, lane)
        return (stop.at_call(), True) if stop and after_it else (stop, False)

    def _registers(self, warp: Warp, lane: Lane, sm: int) -> dict[int, int]:
        held: dict[int, int] = {}
        for place, files in ((lane.place, _LANE_FILES), (warp.place, _WARP_FILES)):
            for part, file in files.items():
                most = (
                    _UNIFORM_BEFORE if file is registers.UGPR and sm < _FIRST_WITH_MORE_UNIFORM else file.size
                )
                held |= dict(enumerate(self._file.words(place, part)[:most], file.base))
        return held

    def snapshot(self, function: Function, warp: Warp, lane: Lane, *, after_fault: bool) -> Snapshot:
        analysis, stack, memory = function.analyse(), self.stack(warp, lane), _Memory(self._file, warp, lane)
        listing, grid = analysis.listing, warp.grid
        registers_of = cache(lambda each: self._registers(warp, each, listing.sm))

        def row_of(place: Position | None) -> int | None:
            return listing.row_at(place.offset) if place and place.function is function else None

        at_fault = bool(lane.exception) or self.has_trapped(warp, lane)
        origin, precise = self.origin(warp, lane) if at_fault else (None, False)
        row, fault_row = row_of(stack[0]), row_of(origin) if precise else None
        # In a call of the driver's, the registers are the driver's too.
        in_driver = lane.system_calls or lane.exception == exceptions.ASSERT
        overwritten = between.EVERYTHING if in_driver or (at_fault and fault_row is None) else 0
        if fault_row is not None and lane.exception:
            overwritten |= analysis.remember(
                (between, fault_row, row),
                lambda: between.since_fault(listing, analysis.flow, analysis.life_ranges, fault_row, row),
            )
        launch = (grid.block, grid.size, self._file.parameters(grid)) if grid else (None, None, b"")
        held = registers_of(lane)
        return Snapshot(
            block=warp.block,
            thread=lane.thread,
            lane=lane.number,
            row=row,
            registers=held,
            across=lambda bit: {
                each.number: registers_of(each)[bit] for each in warp.lanes if bit in registers_of(each)
            },
            active=warp.active,
            present=sum({1 << each.number for each in warp.lanes}),
            frames=[_frame(each, bool(depth or lane.system_calls)) for depth, each in enumerate(stack)],
            constants=bank.constants(analysis, *launch),
            read=memory.read,
            exists=memory.exists,
            lacks=memory.lacks(),
            windows=_windows(grid, listing.sm),
            specials=_specials(grid, warp.block),
            bystander=after_fault and not at_fault,
            fault_row=fault_row,
            overwritten=overwritten,
            variables=[] if in_driver else thread_values.variables(analysis, row, held, memory.read),
        )


class _Memory:
    """As one thread sees it."""

    def __init__(self, file: DumpFile, warp: Warp, lane: Lane) -> None:
        self._file, self._shared_bytes = file, warp.shared_bytes
        self._own: dict[str, tuple[Place, Part]] = {
            "shared": (warp.block_place, Part.SHARED),
            "local": (lane.place, Part.LOCAL),
        }

    def read(self, space: str, address: int, size: int) -> int | None:
        if space == "global":
            return self._file.read(None, Part.GLOBAL, address, size)
        if address >= _WINDOW:  # in another block of the cluster
            return None
        return self._file.read(*self._own[space], address, size)

    def exists(self, space: str, address: int) -> bool | None:
        if space == "global":
            return self.read(space, address, 1) is not None if self._file.mapped else None
        if (extent := self._file.extent(*self._own[space])) is not None:
            return address % _WINDOW in extent
        return address % _WINDOW < self._shared_bytes if space == "shared" and self._shared_bytes else None

    def lacks(self) -> frozenset[str]:
        own = (space for space, place in self._own.items() if self._file.extent(*place) is None)
        return frozenset(own if self._file.mapped else ("global", *own))


def _windows(grid: Grid | None, sm: int) -> dict[str, range]:
    sizes = {"shared": _CLUSTER_WINDOW if sm >= _FIRST_WITH_CLUSTERS else _WINDOW, "local": _WINDOW}
    starts = grid.windows if grid else {}
    return {space: range(start, start + sizes[space]) for space, start in sorted(starts.items())}


def _specials(grid: Grid | None, block: Triple) -> dict[str, int]:
    """From sm_90, a shared address starts with the block's rank in its cluster."""
    if grid is None:
        return {}
    sizes = grid.cluster or (1, 1, 1)
    x, y, z = (index % size for index, size in zip(block, sizes, strict=True))
    found = {"SR_CgaCtaId": x + sizes[0] * (y + sizes[1] * z)}
    return found | ({"SR_SWINHI": grid.windows["shared"] >> 32} if grid.windows else {})


def _frame(place: Position | None, returns: bool) -> Frame:
    """A caller is shown at its call."""
    if place is None:
        return Frame(NO_CODE, None, "")
    return thread_values.frame(*(place.at_call() if returns else place))
