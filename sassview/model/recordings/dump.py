"""What a core dump tells: its faults, or where the threads of a hang stand."""

import importlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from sassview.analysis.crash import culprit
from sassview.analysis.crash.snapshot import Snapshot
from sassview.binary.cubin import launch_bank
from sassview.binary.recordings.dump_file import DumpFile, Grid, Lane, SmFault, Warp
from sassview.binary.recordings.dump_sections import Part
from sassview.binary.triple import Triple, index_text
from sassview.errors import SelectionError
from sassview.model.function import Function
from sassview.model.recordings import exceptions
from sassview.model.recordings.crash import Crash, Fault, RecordedLaunch, Site, Waiting
from sassview.model.recordings.dump_threads import NO_CODE, Position, Threads
from sassview.toolchain.cancel import checkpoint, meanwhile

if TYPE_CHECKING:
    from sassview.model.causes.evidence import Evidence, Standstill
    from sassview.model.causes.replay import Replay

_MOST_SUSPECTS = 4  # warps
_SHARED_STEP, _RESERVED_SHARED = 128, 1024
_EXITED = "Its warps had exited when the GPU stopped, so the dump has none of their threads or registers."
_CUT_OFF = "Its warps had exited, or lie in the part of the dump that is missing."
_Thread = tuple[Warp, Lane]
_Lanes = tuple[Warp, int, Lane]  # how many stand together, and the first
_Stop = tuple[Position | None, Grid | None]


class Dump(Crash):
    """`functions` gives those of the dump's cubins."""

    def __init__(self, file: DumpFile, functions: Callable[[], Sequence[Function]]) -> None:
        self._file, self._threads = file, Threads(file, functions)
        self._grids: dict[Site, Grid | None] = {}  # of the sites that have threads
        self._exited: dict[Site, Grid | None] = {}  # and of the others

    @property
    def mapped(self) -> list[range]:
        return self._file.mapped

    @property
    def notes(self) -> list[str]:
        if self.places or not self._file.complete:
            return []
        return ["No kernel was running, and the GPU records no exception. Look for the cause on the host."]

    @cached_property
    def _warps(self) -> list[Warp]:
        """In the order of their threads."""
        kernel = self._threads.kernel(
            next((each for each in self._file.grids.values() if not each.system), None)
        )
        with meanwhile(lambda: kernel.disassembler.prepare(kernel.section) if kernel else None):
            importlib.import_module("sassview.model.causes.fault")  # as slow to load as nvdisasm to start
            return sorted(
                (each for each in self._file.warps if each.lanes),
                key=lambda each: (each.device, each.block[::-1], each.lanes[0].thread[::-1]),
            )

    @property
    def faults(self) -> list[Fault]:
        return self._thread_faults + self._exited_faults

    @cached_property
    def _thread_faults(self) -> list[Fault]:
        groups = defaultdict[tuple[Position | None, bool, int, Grid | None], list[_Lanes]](list)
        for warp in self._warps:
            checkpoint()
            for lanes in _alike(warp) if warp.broken or any(each.exception for each in warp.lanes) else ():
                if (lane := lanes[0]).exception or self._threads.has_trapped(warp, lane):
                    key = *self._threads.origin(warp, lane), lane.exception, warp.grid
                    groups[key].append((warp, len(lanes), lane))
        found = (self._fault(place, precise, each) for (place, precise, *_), each in groups.items())
        return sorted(found, key=lambda each: -each.count)

    def _fault(self, place: Position | None, precise: bool, threads: list[_Lanes]) -> Fault:
        warp, _, lane = threads[0]
        kind, meaning = exceptions.named(lane.exception) if lane.exception else exceptions.TRAP
        function = place.function if place else self._threads.kernel(warp.grid)
        blamed = self._culprit(place.function, threads) if place and precise else None
        if blamed and function and blamed.fault_row is not None:
            opcode = function.listing.instructions[blamed.fault_row].opcode
            kind, meaning = exceptions.at_instruction((kind, meaning), opcode)
        fault = Fault(
            name=function.name if function else NO_CODE,
            function=function,
            address=place.offset if place else None,
            kind=kind,
            meaning=meaning,
            count=sum(number for _, number, _ in threads),
            block=blamed.block if blamed else warp.block,
            thread=blamed.thread if blamed else lane.thread,
            precise=precise and place is not None,
            details=[] if place else [_outside_code(warp.error_pc or lane.pc)],
            launch=self._launch(warp.grid),
            crash=self,
        )
        self._grids[fault] = warp.grid
        if blamed and not self.mapped and (found := self.evidence(fault, None, None)):
            fault = replace(fault, thread=found.thread.thread)
            self._grids[fault] = warp.grid
        return fault

    def _culprit(self, function: Function, threads: list[_Lanes]) -> Snapshot | None:
        analysis = function.analyse()
        suspects = (
            self._threads.snapshot(function, warp, lane, after_fault=True)
            for warp, _, first in threads[:_MOST_SUSPECTS]
            for lanes in _alike(warp)
            if first in lanes
            for lane in lanes
        )
        return culprit.among(analysis.listing, analysis.flow, analysis.life_ranges, suspects)

    @cached_property
    def _exited_faults(self) -> list[Fault]:
        """Those that only the table of SMs records."""
        found = []
        for record, sms in Counter(self._file.sm_faults).most_common():
            (kind, meaning), (place, grid) = exceptions.named(record.exception), self._exited_from(record)
            function, address = place or (self._threads.kernel(grid), None)
            if any(
                (each.kind, each.function) == (kind, function) and address in (None, each.address)
                for each in self._thread_faults
            ):
                continue
            unplaced = [] if place or record.pc is None else [_outside_code(record.pc)]
            found.append(
                Fault(
                    name=function.name if function else "an unknown kernel",
                    function=function,
                    address=address,
                    kind=kind,
                    meaning=meaning,
                    count=sms,
                    unit="SM",
                    precise=place is not None,
                    details=[_EXITED if self._file.complete else _CUT_OFF, *unplaced],
                    launch=self._launch(grid),
                    crash=self,
                )
            )
            self._exited[found[-1]] = grid
        return found

    def _exited_from(self, record: SmFault) -> tuple[Position | None, Grid | None]:
        """The launch is known where only one can be meant."""
        grids = [
            each for each in self._file.grids.values() if each.device == record.device and not each.system
        ]
        place = None
        if record.pc is not None:
            place = self._threads.position(record.pc, record.device, next(iter(grids), None))
        if place and place.function.kind == "kernel":
            grids = [each for each in grids if self._threads.kernel(each) is place.function]
        return place, grids[0] if len(grids) == 1 else None

    @cached_property
    def _stops(self) -> dict[_Stop, tuple[int, _Thread]]:
        """How many threads stand at each place, and the first of them."""
        counts, firsts = Counter[_Stop](), dict[_Stop, _Thread]()
        for warp in self._warps:
            checkpoint()
            for lanes in _alike(warp):
                key = self._threads.stop(warp, lanes[0]), warp.grid
                counts[key] += len(lanes)
                firsts.setdefault(key, (warp, lanes[0]))
        return {key: (threads, firsts[key]) for key, threads in counts.most_common()}

    @cached_property
    def waiting(self) -> list[Waiting]:
        if self._thread_faults:
            return []
        found = []
        for (place, grid), (threads, (warp, lane)) in self._stops.items():
            function = place.function if place else self._threads.kernel(grid)
            each = Waiting(
                name=function.name if function else NO_CODE,
                function=function,
                address=place.offset if place else None,
                threads=threads,
                block=warp.block,
                thread=lane.thread,
                launch=self._launch(grid),
                crash=self,
            )
            self._grids[each] = grid
            found.append((function is None or bool(grid and grid.system), each))
        return [each for _, each in sorted(found, key=lambda pair: pair[0])]  # the driver's come last

    def threads_stopped_at(self, function: Function) -> Counter[int]:
        rows = Counter[int]()
        for (place, _), (threads, _) in self._stops.items():
            if (
                place
                and place.function is function
                and (row := function.listing.row_at(place.offset)) is not None
            ):
                rows[row] += threads
        return rows

    def launch_of(self, function: Function) -> RecordedLaunch | None:
        own = (each for each in self._file.grids.values() if self._threads.kernel(each) is function)
        return super().launch_of(function) or self._launch(next(own, None))

    def _launch(self, grid: Grid | None) -> RecordedLaunch | None:
        if grid is None or not all((*grid.size, *grid.block)):
            return None
        name, sms, major, minor = self._file.devices.get(grid.device, ("", 0, 0, 0))
        return RecordedLaunch(
            grid=grid.size,
            block=grid.block,
            cluster=grid.cluster,
            dynamic_shared=self._dynamic_shared(grid),
            gpu=name,
            sms=sms or None,
            compute_capability=(major, minor) if major else None,
        )

    def _dynamic_shared(self, grid: Grid) -> int | None:
        """From the launch's constants, or else from what its blocks were given."""
        if (kernel := self._threads.kernel(grid)) is None:
            return None
        section, bank = kernel.section, self._file.constant_banks(grid).get(0)
        words = {
            name: self._file.read(None, Part.GLOBAL, bank.start + offset, 4)
            for offset, name in launch_bank.words(section.arch.sm).items()
            if bank
        }
        if words.get("blockDim.x") == grid.block[0]:
            return words[launch_bank.DYNAMIC_SHARED]
        total = next((each.shared_bytes for each in self._warps if each.grid is grid), None)
        if total is None or section.shared is None or section.arch.sm < 90:
            return None
        own = section.shared - section.reserved_shared
        return max(0, total - _RESERVED_SHARED - own - -own % _SHARED_STEP)

    def snapshot(
        self, site: Site, block: Triple | None = None, thread: Triple | None = None
    ) -> Snapshot | None:
        if site.function is None or site not in self._grids:
            return None
        thread = thread or (site.thread if block in (None, site.block) else None)  # or else the block's first
        block, grid = block or site.block, self._grids[site]
        in_block = [warp for warp in self._warps if warp.block == block and warp.grid is grid]
        for warp in in_block:
            for lane in (each for each in warp.lanes if thread in (None, each.thread)):
                return self._threads.snapshot(site.function, warp, lane, after_fault=isinstance(site, Fault))
        blocks = sorted({warp.block for warp in self._warps if warp.grid is grid})
        advice = (
            "It had exited, or the block has no such thread."
            if in_block
            else f"It has blocks such as {' and '.join(map(index_text, blocks[:3]))}."
        )
        raise SelectionError(
            f"The dump has no thread {index_text(thread or (0, 0, 0))} of block "
            f"{index_text(block or (0, 0, 0))}. {advice}"
        )

    def _of_grid(self, grid: Grid | None) -> list[Warp]:
        return [each for each in self._warps if each.grid is grid]

    def evidence(self, site: Fault, block: Triple | None, thread: Triple | None) -> "Evidence | None":
        from sassview.model.causes import fault
        from sassview.model.recordings import dump_evidence

        grid, found = (self._grids | self._exited).get(site), self.snapshot(site, block, thread)
        if site.row is None or not site.precise or (found and found.fault_row != site.row):
            return None
        warps = self._of_grid(grid) if found else []
        return fault.with_thread(dump_evidence.of_fault(self._file, self._threads, site, grid, found, warps))

    def standstill(self, site: Site, block: Triple) -> "Standstill | None":
        from sassview.model.causes.evidence import Standstill
        from sassview.model.recordings import dump_evidence

        function, launch, warps = site.function, site.launch, self._of_grid(grid := self._grids.get(site))
        stands = (
            dump_evidence.stands(self._threads, function, warps, block, launch.block)
            if function and launch
            else None
        )
        if not (stands and function and launch):
            return None
        blocks = {each.block for each in warps}
        return Standstill(
            analysis=function.analyse(),
            grid=launch.grid,
            block=launch.block,
            stands=stands,
            elsewhere=[
                each.row if each.function is function else None
                for each in self.waiting
                if self._grids[each] is grid
            ],
            resident=len(blocks),
            is_crowded=len(blocks) >= (launch.sms or 0)
            and tuple(each - 1 for each in launch.grid) not in blocks,
            deadlocks=lambda: self.replay(site, block).deadlocks(),
        )

    def replay(self, site: Site, block: Triple | None = None, thread: Triple | None = None) -> "Replay":
        from sassview.model.recordings import dump_evidence

        found, grid = super().replay(site, block, thread), (self._grids | self._exited).get(site)
        if (kernel := self._threads.kernel(grid)) is None:
            return found
        return replace(
            found,
            kernel=kernel,
            launch=site.launch.launch if site.launch else found.launch,
            constants=dump_evidence.constants(self._file, kernel, grid),
            memory=dump_evidence.memory(self._file),
        )


def _alike(warp: Warp) -> Iterable[list[Lane]]:
    """The lanes that stand together in one state. One in the driver stands alone."""
    groups, active = defaultdict[tuple[int, int, int, int], list[Lane]](list), warp.active
    for lane in warp.lanes:
        _, _, number, _, pc, exception, calls = lane
        groups[pc, exception, active >> number & 1, number if calls else -1].append(lane)
    return groups.values()


def _outside_code(address: int) -> str:
    return (
        f"It happened at {address:#x}, where the dump has no code. "
        "A bad function pointer or an overwritten return address leads there."
    )
