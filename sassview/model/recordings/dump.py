"""The faults and threads of a core dump."""

import struct
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from sassview.analysis.crash import between, forms
from sassview.analysis.crash.chain import Chain
from sassview.analysis.crash.snapshot import Frame, Snapshot
from sassview.binary import names
from sassview.binary.cubin import launch_bank
from sassview.binary.recordings.dump_file import DumpFile, Grid, Lane, Warp
from sassview.binary.recordings.dump_sections import Part
from sassview.binary.triple import Triple
from sassview.errors import SelectionError
from sassview.model.analysis import Analysis
from sassview.model.function import Function
from sassview.model.recordings.crash import EXCEPTIONS, Crash, Fault, triple_text
from sassview.sass import registers, widths

_ASSERT, _MOST_SUSPECTS, _WINDOW = 12, 64, (1 << 24) - 1
_LANE_FILES = {Part.REGISTERS: registers.GPR, Part.PREDICATES: registers.PRED}
_WARP_FILES = {Part.UNIFORM_REGISTERS: registers.UGPR, Part.UNIFORM_PREDICATES: registers.UPRED}
_FIRST_WITH_MORE_UNIFORM, _UNIFORM_BEFORE = 100, 63


class Position(NamedTuple):
    """An address in a function of the dump."""

    function: Function
    offset: int


def constants(
    analysis: Analysis, block: Triple | None, grid: Triple | None, parameters: bytes
) -> dict[int, int]:
    """The words of constant bank 0 that follow from a launch."""
    sizes = {
        f"{name}.{axis}": size
        for name, each in (("blockDim", block), ("gridDim", grid))
        for axis, size in zip("xyz", each or (), strict=False)
    }
    found = {
        offset: sizes[name]
        for offset, name in launch_bank.words(analysis.listing.sm).items()
        if name in sizes
    }
    if (used := analysis.section.resources) and used.parameter_base is not None:
        words = struct.unpack_from(f"<{len(parameters) // 4}I", parameters)
        found |= {used.parameter_base + 4 * at: word for at, word in enumerate(words)}
    return found


def _is_wide(analysis: Analysis, name: str) -> bool:
    """Whether a variable has two places at once, anywhere in the function."""
    places = [each for each in analysis.variables if each.name == name]
    return any(
        max(one.rows.start, other.rows.start) < min(one.rows.stop, other.rows.stop)
        for one, other in combinations(places, 2)
    )


def _variables(
    analysis: Analysis, row: int | None, held: dict[int, int], read: Callable[[str, int, int], int | None]
) -> list[tuple[str, str]]:
    """One that is wider than a register has several places, the lowest first."""
    parts = defaultdict[str, list[tuple[int | None, int]]](list)
    for each in (each for each in analysis.variables if row is not None and row in each.rows):
        bit = registers.BIT_OF.get(each.register or "")
        on_stack = each.stack_offset is not None and 1 in held and each.size <= 8
        number = (
            held.get(bit)
            if bit is not None
            else read("local", held[1] + (each.stack_offset or 0), each.size)
            if on_stack
            else None
        )
        parts[each.name].append((bit, number) if number is not None else (None, -1))
    found = []
    for name, places in parts.items():
        (bit, low), *rest = dict.fromkeys(places)
        form = (
            forms.form_at(analysis.listing, analysis.flow, row or 0, bit)
            if bit is not None
            else forms.Form.HEX
        )
        if any(number < 0 for _, number in places) or rest[1:]:
            found.append((name, "not in the dump"))
        elif not rest and _is_wide(analysis, name):
            found.append((name, "unknown: only a part of it is still held"))
        elif rest:
            found.append(
                (
                    name,
                    forms.text(
                        form if form is forms.Form.DOUBLE else forms.Form.HEX,
                        rest[0][1] << 32 & (1 << 64) - 1 | low,
                    ),
                )
            )
        else:
            found.append((name, forms.text(forms.Form.HEX if form.is_pair else form, low)))
    return found


class Dump(Crash):
    """`functions` gives those of the dump's cubins."""

    def __init__(self, file: DumpFile, functions: Callable[[], Sequence[Function]]) -> None:
        self._file, self._functions = file, functions
        self._positions: dict[int, Position | None] = {}

    @property
    def mapped(self) -> list[range]:
        return self._file.mapped

    @property
    def notes(self) -> list[str]:
        if self.faults or not self._file.complete:
            return []
        return ["No thread has an exception. The dump was asked for, or the fault was not the GPU's."]

    def _position(self, address: int, grid: Grid | None) -> Position | None:
        if address not in self._positions:
            code = self._file.code_at(address, 0)
            same = (
                f
                for f in self._functions()
                if code and f.name == code.name and f.unit.entry.span.offset == code.cubin.offset
            )
            self._positions[address] = next((Position(f, code.offset) for f in same if code), None)
        return self._positions[address]

    def _stack(self, warp: Warp, lane: Lane) -> list[Position | None]:
        """Without the frames of the driver, which serves an assert."""
        addresses = [lane.pc, *self._file.return_addresses(lane)]
        return [
            self._position(each, warp.grid)
            for each in addresses[min(lane.system_calls, len(addresses) - 1) :]
        ]

    def _stop(self, warp: Warp, lane: Lane) -> Position | None:
        return self._stack(warp, lane)[0] if lane.system_calls else self._position(lane.pc, warp.grid)

    def _origin(self, warp: Warp, lane: Lane) -> tuple[Position | None, bool]:
        """The faulting instruction, and whether it is known exactly."""
        if warp.error_pc is not None and not lane.system_calls and lane.exception != _ASSERT:
            return self._position(warp.error_pc, warp.grid), True
        stop = self._stop(warp, lane)
        if (
            stop and (lane.system_calls or lane.exception == _ASSERT) and stop.offset
        ):  # the call lies before the address that it returns to
            return stop._replace(offset=stop.offset - 16), True
        return stop, False

    @cached_property
    def _groups(self) -> dict[Fault, list[tuple[Warp, Lane]]]:
        groups = defaultdict[tuple[Position | None, bool, int], list[tuple[Warp, Lane]]](list)
        for warp in sorted(
            self._file.warps,
            key=lambda each: (each.block[::-1], each.lanes[0].thread[::-1] if each.lanes else ()),
        ):
            for lane in (each for each in warp.lanes if each.exception):
                groups[*self._origin(warp, lane), lane.exception].append((warp, lane))
        found = {}
        for (place, precise, exception), threads in sorted(groups.items(), key=lambda pair: -len(pair[1])):
            kind, meaning = EXCEPTIONS.get(
                exception, (f"Exception {exception}", "This sassview does not know it.")
            )
            warp, lane = self._culprit(place, threads) if precise else threads[0]
            name = place.function.name if place else "code that is not in the dump"
            fault = Fault(
                name=name,
                function=place.function if place else None,
                address=place.offset if place else None,
                kind=kind,
                meaning=meaning,
                count=len(threads),
                block=warp.block,
                thread=lane.thread,
                precise=precise,
            )
            found[fault] = threads
        return found

    @property
    def faults(self) -> list[Fault]:
        return list(self._groups)

    def _culprit(self, place: Position | None, threads: list[tuple[Warp, Lane]]) -> tuple[Warp, Lane]:
        """The exception is the whole warp's. This finds a thread whose own address is bad."""
        if place is None or (row := place.function.listing.row_at(place.offset)) is None:
            return threads[0]
        analysis, known = place.function.analyse(), dict[int, tuple[set[int], int]]()
        width = widths.access_bytes(analysis.listing.instructions[row])
        for warp, lane in (
            threads[:_MOST_SUSPECTS] if widths.moves_data(analysis.listing.instructions[row]) else ()
        ):
            snapshot = self._snapshot(place.function, warp, lane)
            if snapshot.fault_row is not None and (
                found := Chain(
                    analysis.listing, analysis.flow, analysis.life_ranges, snapshot, known
                ).address(row)
            ):
                space, address = found
                absent = snapshot.read(space, address, 1) is None and (space != "global" or bool(self.mapped))
                if absent or address % width:
                    return warp, lane
        return threads[0]

    def standing(self, function: Function) -> Counter[int]:
        stops = Counter(self._stop(warp, lane) for warp in self._file.warps for lane in warp.lanes)
        rows = {
            function.listing.row_at(each.offset): threads
            for each, threads in stops.items()
            if each and each.function is function
        }
        return Counter({row: threads for row, threads in rows.items() if row is not None})

    def _registers(self, warp: Warp, lane: Lane, sm: int) -> dict[int, int]:
        held: dict[int, int] = {}
        for place, files in ((lane.place, _LANE_FILES), (warp.place, _WARP_FILES)):
            for part, file in files.items():
                most = (
                    _UNIFORM_BEFORE if file is registers.UGPR and sm < _FIRST_WITH_MORE_UNIFORM else file.size
                )
                held |= dict(enumerate(self._file.words(place, part)[:most], file.base))
        return held

    def snapshot(
        self, fault: Fault, block: Triple | None = None, thread: Triple | None = None
    ) -> Snapshot | None:
        if fault.function is None:
            return None
        thread = thread or (
            fault.thread if block in (None, fault.block) else None
        )  # or else the block's first
        block, grid = block or fault.block, self._groups[fault][0][0].grid
        in_block = [warp for warp in self._file.warps if warp.block == block and warp.grid is grid]
        for warp in sorted(in_block, key=lambda each: [lane.thread[::-1] for lane in each.lanes[:1]]):
            for lane in (each for each in warp.lanes if thread in (None, each.thread)):
                return self._snapshot(fault.function, warp, lane)
        blocks = sorted({warp.block for warp in self._file.warps if warp.grid is grid})
        advice = (
            "It had exited, or the block has no such thread."
            if in_block
            else f"It has blocks such as {' and '.join(map(triple_text, blocks[:3]))}."
        )
        raise SelectionError(
            f"The dump has no thread {triple_text(thread or (0, 0, 0))} of block "
            f"{triple_text(block or (0, 0, 0))}. {advice}"
        )

    def _snapshot(self, function: Function, warp: Warp, lane: Lane) -> Snapshot:
        analysis, stack, (origin, precise) = (
            function.analyse(),
            self._stack(warp, lane),
            self._origin(warp, lane),
        )
        listing, held = analysis.listing, self._registers(warp, lane, analysis.listing.sm)

        def row_of(place: Position | None) -> int | None:
            return listing.row_at(place.offset) if place and place.function is function else None

        def read(space: str, address: int, size: int) -> int | None:
            if space == "global":
                return self._file.read(None, Part.GLOBAL, address, size)
            place, part = (lane.place, Part.LOCAL) if space == "local" else (warp.block_place, Part.SHARED)
            return self._file.read(place, part, address & _WINDOW, size)

        def across(bit: int) -> dict[int, int]:
            lanes = {each.number: self._registers(warp, each, listing.sm).get(bit) for each in warp.lanes}
            return {number: value for number, value in lanes.items() if value is not None}

        row, fault_row = row_of(stack[0]), row_of(origin) if lane.exception and precise else None
        # In a call of the driver's, the registers are the driver's too.
        overwritten = between.EVERYTHING if lane.system_calls or (lane.exception and not precise) else 0
        if fault_row is not None:
            overwritten |= analysis.remember(
                (between, fault_row, row),
                lambda: between.since_fault(listing, analysis.flow, analysis.life_ranges, fault_row, row),
            )
        grid = warp.grid
        return Snapshot(
            block=warp.block,
            thread=lane.thread,
            lane=lane.number,
            row=row,
            registers=held,
            across=across,
            active=warp.active,
            present=sum({1 << each.number for each in warp.lanes}),
            frames=[_frame(each, bool(depth or lane.system_calls)) for depth, each in enumerate(stack)],
            constants=constants(
                analysis,
                *((grid.block, grid.size, self._file.parameters(grid)) if grid else (None, None, b"")),
            ),
            read=read,
            fault_row=fault_row,
            overwritten=overwritten,
            variables=[] if lane.system_calls else _variables(analysis, row, held, read),
        )


def _frame(place: Position | None, returns: bool) -> Frame:
    """A caller is shown at its call."""
    if place is None:
        return Frame("code that is not in the dump", None, "")
    listing = place.function.listing
    if (row := listing.row_at(place.offset - 16 * returns)) is None:
        return Frame(place.function.demangled, place.offset, "")
    inner = max((at for at in listing.subroutines if at <= row), default=None)
    name = (
        names.demangle(listing.subroutines[inner].rpartition("$")[2]) if inner else place.function.demangled
    )
    return Frame(
        name, listing.addresses[row], ", inlined at ".join(each.short for each in listing.sources[row])
    )
