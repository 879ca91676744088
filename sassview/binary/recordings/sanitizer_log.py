"""The reports in the output of compute-sanitizer and of cuda-memcheck."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sassview.binary.recordings import log_lines
from sassview.binary.recordings.log_frames import HEX, TRIPLE, block_in, sanitizer_frame, thread_in
from sassview.binary.recordings.log_lines import Line
from sassview.binary.recordings.log_records import TRAP, Action, Frame, Log, Operation, Report, Unit
from sassview.toolchain.cancel import checkpoint

# A text that has none of these has no report.
WORDS = (
    "======== ",
    "SANITIZER",
    "-MEMCHECK",
    " SUMMARY: ",
    "by thread",
    " of size ",
    " access at ",
    " hazard detected",
    " Frame:",
)

_SEVERITY = r"(?:(?i:error|warn|warning|info|fatal): ?)?(?:\([\w ]{1,40}\) ?)?"
_SPACE = r"[_*]{0,2}(global|shared|local|constant|generic)[_*]{0,2}"  # Markdown takes the underscores
_ACCESS = re.compile(
    rf"(Invalid|Potential invalid|Uninitialized) {_SPACE} ?(?:memory )?"
    r"(read|write|atomic|[\w -]{1,40}?) of size (\d{1,9})"
)
_FAULT = re.compile(
    rf"{_SEVERITY}(?:{_ACCESS.pattern}|Race reported|Potential \w+ hazard|Barrier error|Deadlock detected"
    r"|Malloc/Free [Ee]rror|Stack overflow$|Illegal [Ii]nstruction$|Warp (?:[Ii]llegal|assert|[Mm]isaligned)"
    r"|Trace/breakpoint trap$|(?:Out-of-range|Misaligned) Shared or Local Address)"
)
_ABOUT_THE_HOST = re.compile(r"Program hit |Leaked \d|Host API |Internal Sanitizer |Unused \S* ?memory ")
_TITLE = re.compile(r"(?:COMPUTE-SANITIZER|CUDA-MEMCHECK)$")
_SUMMARY = re.compile(r"(ERROR|RACECHECK|LEAK) SUMMARY: (.*)")
_RACING = re.compile(
    rf"(Read|Write|Atomic) (?:access|Thread {TRIPLE}(?: \(block rank \d+\))?(?: in Block {TRIPLE})?) at "
)
_HAZARDS = re.compile(r" ?\[(\d[\d,.']{0,17}) hazards?\]")
_HOST = re.compile(r"Host Frame:|Saved host backtrace|in \S+$")
_DETAIL = re.compile(
    r"(?:Address|Access (?:to|at)|Barrier at) 0x|and is |Current Value|Barrier is located|Not written "
)
_ANCHOR = re.compile(
    rf"{_FAULT.pattern}|{_ABOUT_THE_HOST.pattern}|{_TITLE.pattern}|{_SUMMARY.pattern}|by thread \(\d"
    rf"|(?:Device|Host) Frame:|Saved host backtrace|(?:and )?{_RACING.pattern}"
)
_TAIL = re.compile(rf"\+{HEX}|(?:in )?\S+:\d+(?: \[|$)|\[\d+ hazards?\]|hazards?\]")
_NO_HEADING = "A fault whose heading is missing"
_AFTER = 1 << 14
_MOST_MODULES, _MOST_DETAILS, _MOST_PIECES, _MOST_RIVALS = 64, 24, 2000, 1000


@dataclass
class _Paragraph:
    """A heading, and the lines under it."""

    heading: str
    marked: bool
    place: str = ""
    thread: str = ""
    accesses: list[str] = field(default_factory=list)  # of a race
    callers: list[str] = field(default_factory=list)
    details: list[str] = field(default_factory=list)


def _rejoined(lines: list[Line]) -> Iterator[Line]:
    """An editor or a mail program breaks a long name, and gives its later pieces no prefix."""
    at = 0
    while at < len(lines):
        line, at = lines[at], at + 1
        if line.marked and at < len(lines) and not lines[at].marked and not _HOST.match(line.text.lstrip()):
            text, last = line.text, min(len(lines), at + _MOST_PIECES)
            for end in range(at, last):
                piece = lines[end].text.strip()
                unfinished = text.endswith((" in", " at", " void")) or (
                    _TAIL.match(piece) and not re.search(r"(?::\d+|\])$", text[-12:]) and " at " in text
                )
                if lines[end].marked or not (unfinished or log_lines.is_open(text)):
                    break
                text += piece if piece.startswith("+") else " " + piece
                if not log_lines.is_open(text):
                    line, at = line._replace(text=text), end + 1
        yield line


class _Reader:
    """Sorts lines into paragraphs. Each process has its own, since their lines may alternate."""

    def __init__(self) -> None:
        self.paragraphs: list[_Paragraph] = []
        self.modules: dict[str, None] = {}
        self.summaries: list[str] = []
        self.runs = self.ended = 0
        self._open: dict[object, list[_Paragraph]] = {}
        self._latest: list[_Paragraph] = []
        self._before: dict[object, str] = {}  # the last line, which may be a heading that we do not know

    def _start(self, line: Line, heading: str) -> _Paragraph:
        paragraph, waiting = _Paragraph(heading, line.marked), self._open.get(line.stream, [])[-8:]
        # Processes with no tags of their own may each print a heading before any prints its place.
        waiting = [
            each for each in waiting if not (each.place or each.accesses) and _FAULT.match(each.heading)
        ]
        self._latest = self._open[line.stream] = [*waiting, paragraph]
        self.paragraphs.append(paragraph)
        return paragraph

    def _host_frame(self, text: str) -> None:
        """`NAME [0x8a10] in PATH`, also on two lines, or `PATH (NAME + 0x4e) [0x8a10]`."""
        if len(self.modules) >= _MOST_MODULES or text.startswith("Saved"):
            return
        rest = text.removeprefix("Host Frame:").strip()
        if "] in " in rest or text.startswith("in "):
            self.modules[rest.rpartition("] in ")[2].removeprefix("in ")] = None
        elif path := re.match(r"(?:[./]|[A-Za-z]:\\).*?(?= \(| \[0x)", rest[:1000]):
            self.modules[path[0]] = None

    def take(self, line: Line) -> None:
        text = line.text.strip().rstrip("`")
        own, before = self._open.get(line.stream, []), self._before.pop(line.stream, "")
        waiting = own or self._latest  # its heading may have followed other output on one line
        if not text:
            self._open[line.stream] = own[1:] or ([] if line.marked else own)
        elif _HOST.match(text):
            self._host_frame(text)
        elif text.startswith("at "):
            frame = sanitizer_frame(text[3:])
            paragraph = next((each for each in waiting if not (each.place or each.accesses)), None)
            if paragraph and (line.marked or _FAULT.match(paragraph.heading)):
                paragraph.place = text[3:]
            elif frame.offset is not None or frame.line:
                self._start(line, before or _NO_HEADING).place = text[3:]
        elif text.startswith("by thread"):
            for paragraph in [each for each in waiting if not each.thread][:1]:
                paragraph.thread = text
        elif text.startswith("Device Frame:"):
            for paragraph in waiting[-1:]:
                paragraph.callers.append(text.removeprefix("Device Frame:").strip())
        elif _RACING.match(text.removeprefix("and ")):
            racing = waiting and (waiting[-1].accesses or "hazard" in waiting[-1].heading)
            (waiting[-1] if racing else self._start(line, "")).accesses.append(text)
        elif _TITLE.match(text):
            self.runs += 1
        elif summary := _SUMMARY.match(text):
            self.summaries.append(summary[2])
            self.ended += summary[1] != "LEAK" and summary[2][:1].isdecimal() and "printed" not in text
        elif _DETAIL.match(text) or (line.marked and line.text.startswith("  ") and not _FAULT.match(text)):
            if waiting:
                min(waiting, key=lambda each: len(each.details)).details.append(text)
        elif line.marked or _FAULT.match(text) or _ABOUT_THE_HOST.match(text):
            self._start(line, text).accesses += [text] if "Race reported" in text else []
        else:
            self._before[line.stream] = text


def _operation(heading: str) -> Operation:
    if found := _ACCESS.search(heading):
        action = next((each for each in Action if each.value == found[3]), Action.ACCESS)
        # Older versions of initcheck report single bytes of a wider load.
        return Operation(
            action, found[2].replace("generic", ""), 0 if found[1] == "Uninitialized" else int(found[4])
        )
    return Operation(Action.BARRIER if "Barrier error" in heading else Action.ANY)


def _races(paragraph: _Paragraph) -> Iterator[Report]:
    """The first access races with each of the others, and those do not race with each other."""
    accesses = []
    space = "global" if re.search(r"at (?:__)?global", paragraph.heading) else "shared"
    for line in paragraph.accesses[:_MOST_RIVALS]:
        if found := _RACING.search(line):
            count = _HAZARDS.search(line)
            frame = sanitizer_frame(line[found.end() : count.start() if count else None])
            hazards = int(re.sub(r"\D", "", count[1])) if count else 1
            accesses.append((frame, Operation(Action(found[1].lower()), space), found[0], hazards))
    hazard = re.search(r"Potential (\w+) hazard", paragraph.heading)
    for at, (frame, operation, words, hazards) in enumerate(accesses):
        rivals = (accesses[:1] if at else accesses[1:]) if paragraph.heading else []
        if at and rivals and rivals[0][:2] == (frame, operation):
            continue  # an instruction races with itself, and is counted already
        article = "an" if operation.action is Action.ATOMIC else "a"
        yield Report(
            f"Race on {space} memory: {article} {operation.action.value}"
            + (f" in a {hazard[1]} hazard" if hazard else ""),
            (frame,),
            operation,
            thread_in(words),
            block_in(words) or block_in(paragraph.heading),
            hazards if at or not rivals else sum(each[3] for each in rivals),
            Unit.HAZARD,
            rivals=tuple(each[:2] for each in rivals),
        )


def _reports(paragraph: _Paragraph) -> Iterator[Report]:
    heading, place, thread = paragraph.heading, paragraph.place, paragraph.thread
    if paragraph.accesses:
        yield from _races(paragraph)
        return
    if deadlock := re.search(
        rf"(Deadlock detected.{{0,80}}?) called by threads starting at {TRIPLE}", heading
    ):
        place, thread = heading.rpartition(" at ")[2], heading.replace("threads starting at", "thread")
        heading = deadlock[1]
    if not place and paragraph.callers and _FAULT.match(heading):
        place = "0x"
    # Any program may print a line that starts with "at".
    known = _FAULT.match(heading) or thread or (paragraph.marked and "0x" in place)
    if not (place and known):
        return
    frames = (Frame() if place == "0x" else sanitizer_frame(place), *map(sanitizer_frame, paragraph.callers))
    callers = [f"Device Frame: {each}" for each in dict.fromkeys(paragraph.callers)]
    yield Report(
        heading.rstrip("."),
        frames,
        _operation(heading),
        thread_in(thread),
        block_in(thread),
        details=(*paragraph.details[:_MOST_DETAILS], *callers[:_MOST_DETAILS]),
        precise=heading != TRAP,  # its place is the instruction after the trap
    )


def parse(text: str) -> Log | None:
    """None if the sanitizer wrote nothing in it."""
    reader, reports, others = _Reader(), list[Report](), list[str]()
    for number, line in enumerate(
        _rejoined(log_lines.lines(log_lines.excerpt(text, WORDS, _AFTER), _ANCHOR))
    ):
        if not number % 4096:
            checkpoint()
        reader.take(line)
    own = False
    for paragraph in reader.paragraphs:
        heading = paragraph.heading
        if found := list(_reports(paragraph)):
            reports += found
        elif " called by threads " in heading or heading in ("", _NO_HEADING):
            continue  # racecheck's trace of barriers
        elif _FAULT.match(heading) or _ABOUT_THE_HOST.match(heading):
            others.append(heading)
            own |= paragraph.marked
        elif paragraph.marked:
            others.append(heading)
    if not (
        reports or own or (reader.runs and reader.ended) or re.search(r"={9} (?:COMPUTE-S|CUDA-M)", text)
    ):
        return None
    return Log(
        reports=reports,
        others=others,
        modules=list(reader.modules),
        summaries=reader.summaries,
        cut=reader.ended < max(1, reader.runs),
    )
