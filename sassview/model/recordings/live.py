"""A program under cuda-gdb: its breakpoints, its steps, and why it stops."""

import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from sassview.analysis.crash.cause import Cause
from sassview.analysis.crash.snapshot import Snapshot
from sassview.binary.triple import Triple
from sassview.errors import ToolError
from sassview.model.function import Function
from sassview.model.recordings import exceptions
from sassview.model.recordings.crash import Waiting
from sassview.model.recordings.interruption import Interruption
from sassview.model.recordings.live_code import LoadedCode
from sassview.model.recordings.live_threads import LiveThreads
from sassview.toolchain import cancel
from sassview.toolchain.gdb import Gdb, Record, RefusedError, quoted

_MOVES = {"instruction": "-exec-step-instruction", "line": "-exec-next", "continue": "-exec-continue"}


class Breakpoint(NamedTuple):
    """An instruction of a function, for any thread or for one."""

    function: str  # mangled
    address: int
    block: Triple | None = None
    thread: Triple | None = None

    @property
    def condition(self) -> str:
        pairs = (("blockIdx", self.block), ("threadIdx", self.thread))
        return " && ".join(
            f"{name}.{axis}=={at}"
            for name, index in pairs
            for axis, at in zip("xyz", index or (), strict=False)
        )


@dataclass(frozen=True)
class Stop:
    """Why the program stands still.

    Without a snapshot it is on the host, in code that is not at hand, or has ended.
    """

    reason: str
    function: Function | None = None
    snapshot: Snapshot | None = None
    ended: bool = False
    interruption: Interruption | None = None
    waiting: Waiting | None = None  # its place that the snapshot is at
    fault_row: int | None = None  # of a fault whose warp has exited

    def cause(self) -> Cause | None:
        """Of the thread's fault, or of the hang. It asks the debugger, so its lock must be free."""
        from sassview.model.causes import fault
        from sassview.model.causes.evidence import Evidence

        thread, function = self.snapshot, self.function
        if self.interruption and self.interruption.waiting:
            return self.interruption.cause(
                self.waiting or self.interruption.waiting[0], thread.block if thread else None
            )
        if not (thread and function) or thread.fault_row is None:
            return None
        kind = self.reason.partition(".")[0]
        return fault.cause(
            Evidence(analysis=function.analyse(), kind=kind, row=thread.fault_row, thread=thread)
        )


class Live:
    """`find` gives the function of a mangled name for a GPU, if the open file has it."""

    def __init__(self, gdb: Gdb, find: Callable[[str, int | None], Function | None]) -> None:
        self._gdb, self._lock, self._code = gdb, threading.Lock(), LoadedCode(gdb, find)
        self._threads = LiveThreads(gdb, self._code, self._lock)
        self._inserted: dict[Breakpoint, str] = {}  # with its number
        self._wanted: Collection[Breakpoint] = ()
        self._last, self._at_launches, self._seen_gpu = Stop(""), False, False
        self._reason = ""
        self._faulted = self._had_fault = False  # at this stop, and at any
        self._kernels: dict[Waiting, str] = {}  # with cuda-gdb's number for the launch

    def start(self, breakpoints: Collection[Breakpoint], attach: int | None = None) -> Stop:
        """With no breakpoint, it stops where the first kernel starts."""
        with cancel.holding(self._lock):
            self._gdb.ask("-gdb-set mi-async on")
            with suppress(RefusedError):
                # With gdb's fixed layout, a stray address would not land where it does in a plain run.
                self._gdb.ask("-gdb-set disable-randomization off")
            self._gdb.ask(f"-inferior-tty-set {self._gdb.terminal}")
            self._wanted = breakpoints
            self._stop_at_launches(True)
            try:
                self._gdb.ask(f"-target-attach {attach}" if attach else "-exec-run")
            except RefusedError as error:
                hint = (
                    "Check the id, and that you may trace it (ptrace_scope)."
                    if attach
                    else "Check that it is a program."
                )
                raise ToolError(f"{error} {hint}") from error
            return self._settle(stay=not breakpoints)

    def move(self, how: str, breakpoints: Collection[Breakpoint], until: Breakpoint | None = None) -> Stop:
        """`how` is instruction, line or continue."""
        with cancel.holding(self._lock):
            self._wanted = [*breakpoints, *filter(None, [until])]
            self._insert(on_gpu=self._last.snapshot is not None)
            self._threads.forget()
            self._gdb.ask(_MOVES[how])
            return self._settle(stay=not self._wanted and not self._seen_gpu)

    def interrupt(self) -> None:
        self._gdb.send("-exec-interrupt")

    def focus(self, block: Triple, thread: Triple, among: Waiting | None = None) -> Stop:
        """Of the launch in focus, or of the one whose threads wait at `among`."""
        with cancel.holding(self._lock):
            try:
                found = self._threads.switch(block, thread, self._kernels.get(among) if among else None)
            except RefusedError as error:
                raise RefusedError(
                    "That thread is not on the GPU now. Choose another, or give it to a breakpoint."
                ) from error
            if "CudaFocus" in found and "frame" in found:
                self._last = self._on_gpu(found, self._reason, self._last.interruption)
            return self._last

    def _stop_at_launches(self, wanted: bool) -> None:
        if wanted != self._at_launches:
            self._gdb.ask(f"-gdb-set cuda break_on_launch {'application' if wanted else 'none'}")
            self._at_launches = wanted

    def _insert(self, *, on_gpu: bool) -> None:
        """A function's code is loaded at its first launch. Until then, every launch is a chance to try."""
        for old in [each for each in self._inserted if each not in self._wanted]:
            self._gdb.ask(f"-break-delete {self._inserted.pop(old)}")
        for new in (each for each in self._wanted if each not in self._inserted):
            if (
                base := self._code.base(new.function) if on_gpu else self._code.bases.get(new.function)
            ) is not None:
                condition = f"-c {quoted(new.condition)} " if new.condition else ""
                self._inserted[new] = self._gdb.ask(f"-break-insert {condition}*{base + new.address:#x}")[
                    "bkpt"
                ]["number"]
        self._stop_at_launches(not self._seen_gpu or any(each not in self._inserted for each in self._wanted))

    def _settle(self, *, stay: bool) -> Stop:
        while True:
            event, self._faulted = self._gdb.stopped(), False
            reason, at_launch = (
                str(event.get("reason", "")),
                event.get("reason") == "breakpoint-hit" and "bkptno" not in event,
            )
            if reason.startswith("exited"):
                self._last = Stop(self._epitaph(event), ended=True)
            elif "CudaFocus" not in event:
                self._last = self._on_host(event)
            else:
                self._seen_gpu = True
                self._insert(on_gpu=True)
                pc = int(event["frame"]["addr"], 16)
                here = (
                    each
                    for each in self._inserted
                    if not each.condition and 0 <= pc - self._code.bases[each.function] - each.address <= 16
                )
                if at_launch and not stay and not any(here):
                    self._gdb.ask("-exec-continue")
                    continue
                words = {
                    "breakpoint-hit": "The kernel starts." if at_launch else "At a breakpoint.",
                    "end-stepping-range": "Stepped.",
                    "function-finished": "Stepped.",
                }
                self._last = self._stopped_on_gpu(event, words.get(reason))
            return self._last

    def _epitaph(self, event: Record) -> str:
        how = (
            f"by {event['signal-name']}"
            if "signal-name" in event
            else f"with status {int(event.get('exit-code', '0'), 8)}"
        )
        if self._had_fault:
            killed = event.get("signal-name") == "SIGKILL"  # which is how cuda-gdb ends it
            return f"The program ended {'' if killed else f'{how}, '}after its fault."
        if not self._seen_gpu:
            return (
                f"The program ended {how}, and launched no kernel. Check its output, "
                "and that `nvidia-smi` lists a GPU."
            )
        if any(each not in self._inserted for each in self._wanted):
            return (
                f"The program ended {how}. It never loaded the function of a breakpoint: "
                "check which instantiation it launches."
            )
        missed = (
            " If it passed a breakpoint, check that the block and the thread get there."
            if self._wanted
            else ""
        )
        return f"The program ended {how}.{missed}"

    def _on_gpu(self, event: Record, reason: str, interruption: Interruption | None = None) -> Stop:
        self._reason = reason
        if (place := self._code.place(int(event["frame"]["addr"], 16))) is None:
            name = event["frame"].get("func", "??")
            where = (
                "The thread stands in no function, as after a call through a bad pointer."
                if name == "??"
                else f"The open file does not have its function, {name}. Open the library that does."
            )
            return Stop(f"{reason} {where}", interruption=interruption)
        before = self._last.snapshot if self._last.function is place[0] else None
        snapshot = self._threads.snapshot(*place, event["CudaFocus"], before)
        if self._faulted:
            snapshot = self._threads.with_fault(place[0], snapshot, event["CudaFocus"])
        here = (
            each
            for each, kernel in (self._kernels if interruption else {}).items()
            if (each.function, each.row, kernel) == (*place, event["CudaFocus"]["kernel"])
        )
        return Stop(reason, place[0], snapshot, interruption=interruption, waiting=next(here, None))

    def _stopped_on_gpu(self, event: Record, words: str | None) -> Stop:
        """`words` tell of a stop that was planned."""
        if words:
            return self._on_gpu(event, words)
        exception = self._exception(event)
        if exception is None:
            self._kernels = self._threads.waiting()
            if not self._kernels:
                return self._on_gpu(event, "Interrupted. cuda-gdb does not list the other threads.")
            return self._on_gpu(event, "Interrupted.", Interruption(self._kernels, self._threads.launches))
        self._faulted, self._had_fault = True, True
        stop = self._on_gpu(event, ". ".join(exception).strip())
        if not (stop.function and stop.snapshot) or stop.snapshot.fault_row is None:
            return stop
        opcode = stop.function.listing.instructions[stop.snapshot.fault_row].opcode
        self._reason = ". ".join(exceptions.at_instruction(exception, opcode)).strip()
        if focus := self._threads.blame(stop.function, stop.snapshot):
            stop = self._on_gpu(event | {"CudaFocus": focus}, self._reason)
        return replace(stop, reason=self._reason)

    def _exception(self, event: Record) -> tuple[str, str] | None:
        name = event.get("signal-name", "")
        if name == "SIGTRAP" and "CudaFocus" in event:
            function, row = self._code.place(int(event["frame"]["addr"], 16)) or (None, 0)
            if function is None or function.listing.instructions[row - 1].opcode == "BPT":
                return exceptions.TRAP
        return exceptions.of_signal(name, event.get("signal-meaning", ""))

    def _on_host(self, event: Record) -> Stop:
        if (exception := self._exception(event)) is None:
            words = event.get("signal-meaning") or "It is interrupted"
            return Stop(f"{words}, on the host. Continue, to stop in a kernel.")
        self._seen_gpu = self._had_fault = True
        function, row = (self._code.place(int(event["pc"], 16)) if "pc" in event else None) or (None, None)
        reason = f"{'. '.join(exception).strip()} Its warp has exited, so it has no registers."
        return Stop(reason, function, fault_row=row)


def finder(functions: Callable[[], Sequence[Function]]) -> Callable[[str, int | None], Function | None]:
    """Of a name's builds, a GPU runs the newest that is not newer than itself, within its own generation."""

    @cache
    def find(name: str, sm: int | None) -> Function | None:
        builds = (
            each
            for each in functions()
            if each.name == name and (not sm or sm // 10 * 10 <= each.section.arch.sm <= sm)
        )
        return max(builds, key=lambda each: each.section.arch, default=None)

    return find
