"""Reads the stopped threads of a program under cuda-gdb."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from sassview.analysis.crash import between, culprit
from sassview.analysis.crash.chain import is_generic
from sassview.analysis.crash.snapshot import Frame, Snapshot
from sassview.binary.triple import Triple, index_text, parse_index
from sassview.model.emulation import bank
from sassview.model.function import Function
from sassview.model.recordings import thread_values
from sassview.model.recordings.crash import Waiting
from sassview.model.recordings.interruption import Listed, Run
from sassview.model.recordings.live_code import LoadedCode
from sassview.sass import registers
from sassview.toolchain import cancel
from sassview.toolchain.gdb import ADDRESS, Gdb, Record, RefusedError

_NO_MEMORY = re.compile("Cannot access memory|INVALID_MEMORY_ACCESS|INVALID_ADDRESS")
_WINDOW = 1 << 24


class _Word(NamedTuple):
    exists: bool | None = None
    value: int | None = None


class LiveThreads:
    """Its methods need `lock`. A snapshot takes that itself, and reads nothing once another is made."""

    def __init__(self, gdb: Gdb, code: LoadedCode, lock: threading.Lock) -> None:
        self._gdb, self._code, self._lock = gdb, code, lock
        self._names: list[str] = []  # of the registers, by number
        self._lanes: dict[int, Triple] = {}  # the threads of the warp in focus
        self._ender = "BPT"  # the opcode that stops the thread in focus without an error's address
        self._turn = 0  # counts the snapshots
        self.launches: dict[str, Listed] = {}  # at the last interruption, by cuda-gdb's number

    def forget(self) -> None:
        self._turn += 1

    @contextmanager
    def _asking(self, turn: int) -> Iterator[bool]:
        """Whether the snapshot is still that of the focus. A cancelled job must not leave that elsewhere."""
        with cancel.holding(self._lock), cancel.stopped_by(threading.Event()):
            yield turn == self._turn

    def switch(self, block: Triple, thread: Triple, kernel: str | None = None) -> Record:
        """The answer has no frame if that thread is in focus already."""
        launch = f"kernel {kernel} " if kernel else ""
        return self._gdb.ask(
            f"-cuda-focus-switch {launch}block {index_text(block)} thread {index_text(thread)}"
        )

    def _registers(self, function: Function) -> dict[int, int]:
        """Only those that the code can use, since asking for all takes a sixth of a step."""
        self._names = self._names or self._gdb.ask("-data-list-register-names")["register-names"]
        used = function.analyse().remember(LiveThreads, function.listing.registers_in_use)
        numbers = [
            str(at)
            for at, name in enumerate(self._names)
            if name in registers.BIT_OF and used >> registers.BIT_OF[name] & 1
        ]
        found = self._register_values(numbers)
        return {
            registers.BIT_OF[self._names[int(each["number"])]]: int(each["value"], 16)
            for each in found
            if ADDRESS.fullmatch(each["value"])
        }

    def _register_values(self, numbers: list[str]) -> list[Record]:
        """One register that cannot be read fails the whole request, so a request that fails is halved."""
        try:
            answer = self._gdb.ask(f"-data-list-register-values --skip-unavailable x {' '.join(numbers)}")
        except RefusedError:
            half = len(numbers) // 2
            return (
                self._register_values(numbers[:half]) + self._register_values(numbers[half:]) if half else []
            )
        return list(answer["register-values"])

    def _frames(self, function: Function) -> list[Frame]:
        base, frames = self._code.bases[function.name], self._gdb.ask("-stack-list-frames 0 31")["stack"]
        return [
            Frame(
                each.get("func", "?"),
                offset if 0 <= (offset := int(each["addr"], 16) - base) < function.code_bytes else None,
                f"{each['file'].rpartition('/')[2]}:{each['line']}" if "line" in each else "",
            )
            for each in frames
        ]

    def snapshot(self, function: Function, row: int, focus: Record, before: Snapshot | None) -> Snapshot:
        block, thread = (parse_index(focus[key], key) for key in ("blockIdx", "threadIdx"))
        held = self._registers(function)
        lanes = self._gdb.ask("-cuda-info-lanes")["InfoCudaLanesTable"]["body"]
        self._lanes = {
            int(each["lane"]): parse_index(each["threadIdx"], "thread")
            for each in lanes
            if each["threadIdx"].startswith("(")
        }
        asserted = any(each["lane"] == focus["lane"] and "Assert" in each["exception"] for each in lanes)
        self._ender = "CALL" if asserted else "BPT"
        old = before.registers if before and (before.block, before.thread) == (block, thread) else held
        variables = self._gdb.ask("-stack-list-variables --simple-values").get("variables", ())
        self.forget()
        return Snapshot(
            block=block,
            thread=thread,
            lane=int(focus["lane"]),
            row=row,
            registers=held,
            across=partial(self._across, self._turn, block, thread),
            active=sum(1 << int(each["lane"]) for each in lanes if each["state"] == "active"),
            present=sum(1 << lane for lane in self._lanes),
            frames=self._frames(function),
            constants={},
            changed=sum(1 << bit for bit, number in held.items() if old.get(bit) != number),
            variables=[(each["name"], each.get("value", each.get("type", ""))) for each in variables],
        )

    def with_fault(self, function: Function, snapshot: Snapshot, focus: Record) -> Snapshot:
        """An assert and a trap have no address of their own, and the thread stands just after them."""
        analysis, found = function.analyse(), ADDRESS.match(self._gdb.evaluate("$errorpc"))
        listing = analysis.listing
        if found:
            row = listing.row_at(int(found[0], 16) - self._code.bases[function.name])
        else:
            row = thread_values.row_before(function, listing.addresses[snapshot.row or 0], self._ender)
        if row is None or not snapshot.active >> snapshot.lane & 1:
            return replace(snapshot, bystander=not found or row is not None)
        block, grid = (
            parse_index(" ".join(re.findall(r"\d+", self._gdb.evaluate(name))), name)
            for name in ("blockDim", "gridDim")
        )
        faulted = replace(
            snapshot,
            fault_row=row,
            overwritten=between.EVERYTHING  # an assert leaves the driver's registers
            if self._ender == "CALL"
            else between.since_fault(listing, analysis.flow, analysis.life_ranges, row, snapshot.row),
            constants=bank.constants(analysis, block, grid, self._parameters(function)),
            specials={} if "clusterIdx" in focus else {"SR_CgaCtaId": 0},
        )
        return _with_memory(function, faulted, partial(self._word_later, self._turn))

    def _word(self, space: str, address: int) -> _Word:
        try:
            text = self._gdb.evaluate(f"*(@{space} unsigned*){address:#x}")
        except RefusedError as error:
            return _Word(False if _NO_MEMORY.search(str(error)) else None)
        return _Word(True, int(text)) if text.isdecimal() else _Word()

    def _word_later(self, turn: int, space: str, address: int) -> _Word:
        with self._asking(turn) as current:
            return self._word(space, address) if current else _Word()

    def _parameters(self, function: Function) -> bytes:
        used = function.section.resources
        if not (used and used.parameters and used.parameter_base):
            return b""
        count = min(256, -(-sum(used.parameters[-1]) // 4))
        with suppress(RefusedError):
            words = [
                self._gdb.evaluate(f"*(@parameter unsigned*){used.parameter_base + 4 * at:#x}")
                for at in range(count)
            ]
            return b"".join(int(each).to_bytes(4, "little") for each in words if each.isdecimal())
        return b""

    def blame(self, function: Function, first: Snapshot) -> Record | None:
        """Moves the focus to the lane whose own address is bad. None if it stays."""
        focuses, first = dict[Triple, Record](), _with_memory(function, first, self._word)

        def suspects() -> Iterator[Snapshot]:
            yield first
            for lane, thread in self._lanes.items():
                if lane != first.lane and first.active >> lane & 1:
                    focuses[thread] = self.switch(first.block, thread)["CudaFocus"]
                    yield replace(first, lane=lane, thread=thread, registers=self._registers(function))

        analysis, blamed = function.analyse(), None
        with suppress(RefusedError):
            blamed = culprit.among(analysis.listing, analysis.flow, analysis.life_ranges, suspects())
        thread = blamed.thread if blamed else first.thread
        if focuses:
            self.switch(first.block, thread)
        return focuses.get(thread)

    def _across(self, turn: int, block: Triple, own: Triple, bit: int) -> dict[int, int]:
        """Visits each lane, and comes back."""
        found: dict[int, int] = {}
        with self._asking(turn) as current, suppress(RefusedError):
            if current:
                try:
                    for lane, thread in self._lanes.items():
                        self.switch(block, thread)
                        if (text := self._gdb.evaluate(f"(unsigned)${registers.NAMES[bit]}")).isdecimal():
                            found[lane] = int(text)
                finally:
                    self.switch(block, own)
        return found

    def _table(self, command: str, name: str) -> list[Record]:
        """Empty where there is nothing to list, as for a launch that has not started."""
        with suppress(RefusedError):
            return list(self._gdb.ask(command).get(name, {}).get("body", ()))
        return []

    def _listed(self, launch: Record, rows: list[Record]) -> Listed:
        """Only the launch in focus has its parameters at hand."""

        def index(record: Record, key: str) -> Triple:
            return parse_index(record[key], key)

        runs = [
            Run(
                self._code.place(int(each["virtual_pc"], 16)),
                (index(each, "from_blockIdx"), index(each, "from_threadIdx")),
                (index(each, "to_blockIdx"), index(each, "to_threadIdx")),
                int(each["count"]),
            )
            for each in rows
        ]
        kernel = next((each.place[0] for each in runs if each.place and each.place[0].kind == "kernel"), None)
        parameters = self._parameters(kernel) if kernel and launch["current"] == "*" else b""
        return Listed(
            index(launch, "gridDim"),
            index(launch, "blockDim"),
            int(launch["sms_mask"], 16).bit_count(),
            parameters,
            runs,
        )

    def waiting(self) -> dict[Waiting, str]:
        """Where the threads of all launches stand, the most first, with the number of each one's launch."""
        counts, firsts = Counter[tuple[str, str]](), dict[tuple[str, str], Record]()
        self.launches = {}
        for launch in self._table("-cuda-info-kernels", "InfoCudaKernelsTable"):
            which = "" if launch["current"] == "*" else f" kernel {launch['kernel']}"  # "all" needs 13.1
            rows = self._table(f"-cuda-info-threads{which}", "CoalescedInfoCudaThreadsTable")
            self.launches[launch["kernel"]] = self._listed(launch, rows)
            for each in rows:
                counts[key := (each["kernel"], each["virtual_pc"])] += int(each["count"])
                firsts.setdefault(key, each)
        found = {}
        for (kernel, pc), threads in counts.most_common():
            function, row = self._code.place(int(pc, 16)) or (None, 0)
            place = Waiting(
                name=function.name if function else "code that is not in the open file",
                function=function,
                address=function.listing.addresses[row] if function else None,
                threads=threads,
                block=parse_index(firsts[kernel, pc]["from_blockIdx"], "block"),
                thread=parse_index(firsts[kernel, pc]["from_threadIdx"], "thread"),
            )
            found[place] = kernel
        return found


def _with_memory(function: Function, thread: Snapshot, word: Callable[[str, int], _Word]) -> Snapshot:
    generic = is_generic(function.listing.instructions[thread.fault_row or 0])

    def exists(space: str, address: int) -> bool | None:
        if space == "global":
            found = word("generic" if generic else space, address & ~3).exists
            return None if generic and found else found  # cuda-gdb reads past the end of shared memory
        return word(space, address % _WINDOW & ~3).exists

    return replace(
        thread,
        exists=exists,
        read=lambda space, address, size: word(space, address).value if size == 4 else None,
    )
