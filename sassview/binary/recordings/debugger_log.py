"""Where cuda-gdb stopped, from what it printed. The driver's words on a core dump have the same parts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from sassview.binary.recordings import log_lines
from sassview.binary.recordings.log_frames import HEX, TRIPLE, block_in, named, opening, thread_in
from sassview.binary.recordings.log_records import ASSERT, TRAP, Action, Frame, Log, Operation, Report, Unit
from sassview.binary.triple import Triple

# A text that has none of these has no stop.
WORDS = (
    "CUDA Exception",
    "CUDA_EXCEPTION",
    "CUDBG_EXCEPTION",
    "to CUDA kernel",
    ")>>> (",
    "*> 0x",
    "BlockIdx ",
    "was triggered at",
    "received signal",
    ")&gt;&gt;&gt; (",
)

_ANCHOR = re.compile(
    r"CUDA Exception: |The exception was triggered |\[(?:Switching focus|Current focus set) to CUDA"
    r"|\(cuda-gdb\)|(?:Thread [\d.]+ (?:\"[^\"]*\" )?|Program )received signal |#\d+\s+0x[0-9a-f]{8}"
    r"|(?:[=*]>|\*=>|=\*>) 0x[0-9a-f]+ <|Dump of assembler code|(?<=coredump: )Detected an exception"
)
_BANNER = re.compile(r"CUDA Exception: (.{1,80}?)\.?$|Assertion failed\.$")
_DRIVER = re.compile(r"Detected an exception of type CUDBG_EXCEPTION_(\w{1,80}) \((\d{1,3})\)")
_SIGNAL = re.compile(r"(?:received|terminated with) signal (\w+), (.{1,80}?)\.?$")
_BREAKPOINT = re.compile(r"(?:(?:CUDA thread|Thread .{1,80}) hit )?(?:Temporary b|B)reakpoint [\d.]+, ")
_TRIGGER = re.compile(rf"(?:The exception was triggered at (?:PC )?|- PC )({HEX})(.*)")
_FOCUS = re.compile(r"\[(?:Switching focus|Current focus set) to CUDA kernel (\d+)")
_FRAME = re.compile(rf"(?:#(\d+)\s+)?(?:({HEX})\s+(?:in )?)?(.*)")
_LAUNCH = re.compile(rf"<<<{TRIPLE}, ?{TRIPLE}(?:, ?{TRIPLE})?>>>")
_SOURCE = re.compile(r"(.+?):(\d{1,9})(?: in .* inlined from .*)?")
_INSTRUCTION = re.compile(rf"([=*]{{1,2}}>)?\s*({HEX})(?: <(.*?)\+?(\d{{1,9}})?>)?:\s+([@A-Z].*)")
_SYMBOL = re.compile(rf"(?>.*?({HEX}) <)(.+)\+(\d{{1,9}})>$")
_INFO_SYMBOL = re.compile(r"(.+) \+ (\d{1,9}) in section \.text")
_THREADS = re.compile(
    rf"\*?\s*{TRIPLE}\s+{TRIPLE}\s+(?:{TRIPLE}\s+{TRIPLE}\s+(\d{{1,12}})\s+)?({HEX})(?:\s+\d+){{0,4}}"
    r"(?:\s+(\S.*?)\s+(\d{1,9}))?$"
)
_WARP = re.compile(rf"\*?\s*\d+\s+({HEX})\s+{HEX}\s+({HEX})\s+(\d+)\s+{TRIPLE}\s+{TRIPLE}")
_KERNEL = re.compile(rf"\*?\s*(\d+)\s+(?:\S+\s+){{2,4}}0x[0-9a-f]+\s+{TRIPLE}\s+{TRIPLE}\s+(\S.*)")
_PROGRAM = re.compile(
    r"(?:Starting program: |Reading symbols from |Thread [\d.]+ \")([^\s\"]+?)(?:\.\.\.|[\s\"]|$)"
)
_AFTER = 1 << 23  # a table may have a row for each warp
_MOST_PIECES, _MOST_FRAMES = 500, 256


@dataclass
class _Focus:
    """One thread, as the debugger showed it."""

    kernel: str = ""
    block: Triple | None = None
    thread: Triple | None = None
    frames: dict[int, Frame] = field(default_factory=dict)
    pc: int | None = None
    on_device: bool = False
    depth: int = _MOST_FRAMES  # of its kernel's frame


@dataclass
class _Row:
    """Threads at one address, from `info cuda threads` or `info cuda warps`."""

    kernel: str
    place: Frame
    threads: int
    block: Triple
    thread: Triple


@dataclass
class _Stop:
    """All that was printed from one stop of the program to the next."""

    kind: str = ""  # of its fault, if it has one
    exception: int | None = None
    announced: bool = False  # by a signal, which follows the banner
    trigger: Frame | None = None
    foci: list[_Focus] = field(default_factory=lambda: [_Focus()])
    symbols: dict[int, tuple[str, int]] = field(default_factory=dict)  # a name and an offset, by address
    texts: dict[int, str] = field(default_factory=dict)
    kernels: dict[str, Frame] = field(default_factory=dict)
    threads: dict[tuple[object, ...], _Row] = field(default_factory=dict)
    warps: dict[tuple[object, ...], _Row] = field(default_factory=dict)

    @property
    def shown(self) -> list[_Focus]:
        """The threads of the device. A backtrace may also be the host's."""
        return [each for each in self.foci if each.on_device]

    @property
    def on_device(self) -> bool:
        return bool(
            self.shown or self.trigger or self.threads or self.warps or self.kind not in ("", TRAP, ASSERT)
        )


def _triple(found: re.Match[str], first: int) -> Triple:
    return int(found[first]), int(found[first + 1]), int(found[first + 2])


def _with_source(frame: Frame, text: str) -> Frame:
    found = _SOURCE.fullmatch(text[:8000])
    return frame._replace(file=found[1], line=int(found[2])) if found else frame


def _trigger(pc: int, text: str) -> Frame:
    """`NAME  (FILE:40 in CALLEE inlined from FILE:41)`, of which each part may be missing."""
    start = opening(text := text.strip())
    source = _with_source(Frame(), text[start + 1 : -1])
    name = text[:start] if source.file else text
    return named(name if name.strip(". ") else "")._replace(file=source.file, line=source.line, pc=pc)


def _frame(text: str) -> Frame:
    """`NAME<<<(1,1,1),(32,1,1)>>> (ARGUMENTS) at FILE:7`"""
    name, launch, rest = text.partition("<<<(")
    call, _, source = (rest if launch else text).rpartition(") at ")
    if not launch:
        call = call + ")" if call else text
        start = opening(call)
        name = call[:start] if call[:start].endswith(" ") else call
    return _with_source(named("" if name.startswith("??") else name), source if call else "")


def _rejoined(lines: list[str]) -> Iterator[str]:
    """cuda-gdb breaks a long frame before an argument and before `at`, and a terminal breaks it anywhere."""
    at = 0
    while at < len(lines):
        text, at = lines[at].strip(), at + 1
        if text.startswith(("#", "The exception")) or " in " in text[:24] or "<<<(" in text:
            whole = text
            for end in range(at, min(len(lines), at + _MOST_PIECES)):
                piece = lines[end].strip()
                if _ANCHOR.match(piece) or not (log_lines.is_open(whole) or re.match(r"at \S+:\d", piece)):
                    break
                whole += " " + piece if lines[end].startswith(" ") else piece
                if not log_lines.is_open(whole):
                    text, at = whole, end + 1
        yield text.rstrip("`")


class _Reader:
    """Follows the output of one debugger."""

    def __init__(self) -> None:
        self.stops = [_Stop()]
        self.programs: list[str] = []
        self._command = self._dumped = self._kernel = ""

    def _after_focus(self) -> _Stop:
        """A new stop. For a breakpoint or a core dump, its focus was printed already."""
        foci = self.stops[-1].foci
        focus = _Focus()
        if foci[-1].thread and not foci[-1].frames and (foci[1:] or not self.stops[-1].kind):
            focus, foci[-1] = foci[-1], focus
        self.stops.append(_Stop(foci=[focus]))
        return self.stops[-1]

    def _stop(self, text: str) -> bool:
        stop = self.stops[-1]
        if banner := _BANNER.match(text):
            kind = banner[1] or ASSERT
            if banner[1] or stop.kind != ASSERT:
                if stop.kind or stop.announced or any(each.frames for each in stop.foci):
                    stop = self._after_focus()
                stop.kind, stop.foci[-1].on_device = kind, stop.foci[-1].on_device or bool(banner[1])
        elif driver := _DRIVER.search(text):
            kind = driver[1].replace("_", " ").title()
            self.stops.append(_Stop(kind, int(driver[2]), announced=True, foci=[_Focus(on_device=True)]))
        elif signal := _SIGNAL.search(text[:400]):
            if stop.announced or not stop.kind:
                self.stops.append(stop := _Stop())
            stop.announced = True
            if signal[1].startswith("CUDA_EXCEPTION"):
                stop.kind, stop.foci[-1].on_device = stop.kind or signal[2], True
            elif signal[1] == "SIGTRAP":
                stop.kind = stop.kind or TRAP
        elif hit := _BREAKPOINT.match(text):
            self._after_focus().announced = True
            self._frame("#0 " + text[hit.end() :])
        else:
            return False
        return True

    def _table(self, text: str) -> bool:
        stop = self.stops[-1]
        if found := _THREADS.match(text):
            place = Frame(pc=int(found[14], 16))
            if found[15] and found[16] != "0":
                place = place._replace(file=found[15], line=int(found[16]))
            row = _Row(self._kernel, place, int(found[13] or 1), _triple(found, 1), _triple(found, 4))
            stop.threads[row.kernel, row.block, row.thread] = row
        elif found := _WARP.match(text):
            place, threads = Frame(pc=int(found[2], 16)), int(found[1], 16).bit_count()
            row = _Row(found[3], place, threads, _triple(found, 4), _triple(found, 7))
            stop.warps[row.kernel, row.block, row.thread] = row
        elif found := _KERNEL.match(text):
            stop.kernels[found[1]] = named(found[8][: opening(found[8])])
        elif found := re.fullmatch(r"Kernel (\d+)", text):
            self._kernel = found[1]
        else:
            return False
        return True

    def _address(self, text: str) -> bool:
        stop = self.stops[-1]
        if text.startswith("Dump of assembler code"):
            self._dumped = text.partition(" for function ")[2].removesuffix(":")
        elif found := _INSTRUCTION.match(text):
            mark, pc = found[1] or "", int(found[2], 16)
            stop.texts[pc] = found[5]
            if found[3] is not None and (name := found[3] or self._dumped):
                stop.symbols[pc] = name, int(found[4] or 0)
            if "*" in mark:
                stop.trigger = (stop.trigger or Frame())._replace(pc=pc)
            if "=" in mark:
                stop.foci[-1].pc = pc
                stop.foci[-1].on_device |= stop.announced  # the host's opcodes are in lower case
        elif text.endswith(">") and (found := _SYMBOL.match(text)):
            stop.symbols.setdefault(int(found[1], 16), (found[2], int(found[3])))
            if text.startswith("errorpc"):
                stop.trigger = stop.trigger or Frame(pc=int(found[1], 16))
        elif " in section " in text and (found := _INFO_SYMBOL.match(text)):
            asked = re.search(HEX, self._command)
            at = stop.trigger.pc if "errorpc" in self._command and stop.trigger else None
            if at := int(asked[0], 16) if asked else stop.foci[-1].pc if "$pc" in self._command else at:
                stop.symbols.setdefault(at, (found[1], int(found[2])))
        else:
            return False
        return True

    def _frame(self, text: str) -> None:
        stop, found = self.stops[-1], _FRAME.match(text)
        assert found
        focus, depth, pc = stop.foci[-1], int((found[1] or "0")[:9]), int(found[2], 16) if found[2] else None
        launched = bool(_LAUNCH.search(text))
        if line := re.match(r"(\d{1,9})(?:\s|$)", found[3]):  # all that a step within a function prints
            if depth or focus.frames or not focus.thread or not (earlier := _top(stop)):
                return
            frame = earlier._replace(line=int(line[1]))
        elif found[1] or launched or (not focus.frames and (" in " in text[:24] or ") at " in text)):
            frame = _frame(found[3])
        else:
            return
        if launched:
            focus.on_device, focus.depth = True, min(depth, focus.depth)
        if depth <= focus.depth:
            focus.frames.setdefault(depth, frame._replace(pc=pc))
        if not depth and focus.pc is None:
            focus.pc = pc

    def take(self, text: str) -> None:
        stop = self.stops[-1]
        if program := _PROGRAM.match(text):
            self.programs.append(program[1])
        if text.startswith("(cuda-gdb)"):
            self._command = text.removeprefix("(cuda-gdb)").strip()
            if self._command.startswith(("thread ", "host ")):  # frames of the host follow
                stop.foci.append(_Focus())
        elif found := _TRIGGER.match(text):
            if stop.trigger:
                self.stops.append(stop := _Stop())
            stop.trigger = _trigger(int(found[1], 16), found[2])
        elif found := _FOCUS.match(text):
            if stop.foci[-1].thread or stop.foci[-1].frames:
                stop.foci.append(_Focus())
            focus = stop.foci[-1]
            focus.on_device = True
            focus.kernel, focus.block, focus.thread = found[1], block_in(text), thread_in(text)
        elif not (self._stop(text) or self._table(text) or self._address(text)):
            self._frame(text)


def _top(stop: _Stop) -> Frame | None:
    """The innermost frame of the last thread that has any."""
    return next((each.frames[0] for each in reversed(stop.shown) if each.frames.get(0, Frame()).name), None)


def _located(stop: _Stop, frame: Frame, *near: int | None) -> Frame:
    """With its offset, if the debugger printed one for it, or for another address in its function."""
    for at in (frame.pc, *near):
        if frame.pc is not None and at in stop.symbols:
            name, offset = stop.symbols[at]
            if (offset := offset + frame.pc - at) >= 0:
                symbol = named(name)
                return frame._replace(name=symbol.name, host=symbol.host, offset=offset, from_symbol=True)
    return frame


def _stack(stop: _Stop, focus: _Focus) -> list[Frame]:
    frames = [frame for _, frame in sorted(focus.frames.items())]
    if 0 not in focus.frames and (focus.pc or not frames):
        frames.insert(0, Frame())
    frames[0] = frames[0]._replace(pc=focus.pc or frames[0].pc)
    kernel = stop.kernels.get(focus.kernel)
    return [_located(stop, each) for each in frames] + ([kernel] if kernel else [])


def _bare(name: str) -> str:
    return re.split(r"[(<]", name.removeprefix("void "), maxsplit=1)[0]


def _fault(stop: _Stop) -> Report:
    focus = (stop.shown or stop.foci)[0]
    stack, kind = _stack(stop, focus), stop.kind or "CUDA exception"
    report = Report(kind, (), thread=focus.thread, block=focus.block, exception=stop.exception)
    if kind == ASSERT:
        callers = [each for each in stack if not each.name.lstrip("_").startswith("assert") or each.line]
        return report._replace(frames=tuple(callers or stack), operation=Operation(Action.CALL))
    if focus.thread and kind.startswith("Warp"):
        report = report._replace(details=("That thread had the focus. Any of its warp may be at fault.",))
    if not stop.trigger:
        operation = Operation(text=stop.texts.get(stack[0].pc or 0, ""))
        return report._replace(frames=tuple(stack), operation=operation, precise=False)
    printed = focus.frames.get(0, stack[0])
    # The warp runs on after its fault, and may have left the function.
    stayed = not stop.trigger.name or _bare(stop.trigger.name) == _bare(printed.name)
    own = _located(stop, stop.trigger, *([stack[0].pc] if stayed else []))
    if not own.name:
        own = own._replace(name=stack[0].name, host=stack[0].host)
    action = Action.ACCESS if kind.endswith(("Address", "Address Space")) and "Warp" in kind else Action.ANY
    operation = Operation(action, text=stop.texts.get(own.pc or 0, ""))
    return report._replace(frames=(own, *stack), operation=operation, stop=stack[0] if stayed else None)


def _standing(stop: _Stop) -> Iterator[Report]:
    """A table has every thread. Without one, we know only those that had the focus."""
    stacks = {
        (stack[0].pc, stack[0].line): (focus, stack)
        for focus in reversed(stop.shown)
        if (stack := _stack(stop, focus))[0].name or stack[0].pc
    }
    rows = list((stop.threads or stop.warps).values())
    for row in rows:
        same = [stack for focus, stack in stacks.values() if focus.kernel in (row.kernel, "")]
        here = next((stack for stack in same if stack[0].pc == row.place.pc), None)
        # A kernel with no calls on its stack holds all of its threads, most likely. Their lines are checked.
        near = [stack[0].pc for stack in same if not any(each.pc for each in stack[1:]) and row.place.line]
        named_by = [stop.kernels.get(row.kernel), *(each for stack in same for each in stack)]
        frames = here or [_located(stop, row.place, *near), *filter(None, named_by)]
        if not frames[0].name and frames[1:]:
            frames[0] = frames[0]._replace(name=frames[1].name, host=frames[1].host)
        operation = Operation(text=stop.texts.get(row.place.pc or 0, ""))
        yield Report("", tuple(frames), operation, row.thread, row.block, row.threads, Unit.THREAD)
    for focus, stack in () if rows else reversed(stacks.values()):
        operation = Operation(text=stop.texts.get(stack[0].pc or 0, ""))
        yield Report("", tuple(stack), operation, focus.thread, focus.block, 0, Unit.THREAD)


def parse(text: str) -> Log | None:
    """None if it shows no stop in device code."""
    streams = defaultdict[object, list[str]](list)
    last: object = ()
    for line in log_lines.lines(log_lines.excerpt(text, WORDS, _AFTER), _ANCHOR):
        # A line with no prefix continues the one before it.
        last = line.stream if line.stream or line.stream in streams or _ANCHOR.match(line.text) else last
        streams[last] += [] if line.marked else [line.text]
    reports, standing, programs = list[Report](), list[Report](), list[str]()
    listed = 0
    for lines in streams.values():
        reader = _Reader()
        for line_text in _rejoined(lines):
            reader.take(line_text)
        stops = [each for each in reader.stops if each.on_device]
        reports += [_fault(each) for each in stops if each.kind or each.trigger]
        standing += [report for each in stops[-1:] for report in _standing(each)]
        programs += reader.programs
        listed = max(listed, *(len(each.texts) for each in reader.stops))
    if not (reports or standing):
        return None
    return Log(
        reports=reports,
        stops=[] if reports else standing,
        modules=list(dict.fromkeys(programs))[:8],
        disassembled=listed > 2,  # more than the fault and the stop
    )
