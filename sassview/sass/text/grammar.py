"""One line of a listing as people paste it.

line        = [anything] (heading | label ":" | [control] [address] instruction | encoding)
address     = "/*" hex "*/"  |  "0x" hex ["<" [name] "+" offset ">"] [":"]
control     = "[B------:R-:W-:-:S02]"  |  "--:-:-:-:2"
instruction = ["@" guard] OPCODE {"." MODIFIER} operands [";"] [comment]
"""

import re
from dataclasses import dataclass
from enum import Enum, auto

from sassview.sass.semantics.table import ENTRIES

ADDRESS = re.compile(r"/\*([0-9a-f]{4,15})\*/")
_DEBUGGER_ADDRESS = re.compile(r"(?<![\w\[])0x([0-9a-f]{4,16})(?: <(.{0,4096}?)(?:\+(\d{1,9}))?>)?:?(?=\s)")
_FIGURES = re.compile(r"(?<=[^,\s])\s{2,}\d[\d,.%]*(?:\s|$)")
_CONTROL = re.compile(
    r"\[(?:[R-]{4}:)?B([0-5-]{6}):R([0-5-]):W([0-5-]):([Yy-]):S(\d\d)\]"
    r"|(?<!\S)([0-9a-f]{2}|--):([0-6-]):([0-6-]):([Y-]):([0-9a-f])(?!\S)"
)
_HEADING = re.compile(
    r"(?:code for sm_\d|\.target\s+sm_|\.headerflags\s|\.section\s|\.sectioninfo\s|\.other\s|//## File ).*"
)
_FUNCTION = re.compile(r"(?:\bFunction ?: ?|Dump of assembler code for function )(.*[^\s:])")
_LABEL = re.compile(r"(?:^|[\s:>|])([A-Za-z_.$][\w.$]*):$")
_SIGNATURE = re.compile(r"[\w$][^;=]*\)(?: const)?:")  # a label that was demangled
_ENCODING = re.compile(r"/\* 0x[0-9a-f]{16} \*/")
_START = re.compile(r"(?<![^\s:>|\]{+\"'`-])(?:@!?U?P\w{1,2}\s+)?([A-Z][A-Z0-9_]+)(?:\.\w+)*(?=[\s;]|$)")
_END = re.compile(r";|//|/\*|\s\}|\s#")
_QUOTED = re.compile(r'\(\*".*?"\*\)|`\([^`]*\)|\d+@\w+\(.*\)|\s[&?][A-Za-z]\S*')
# Prose, a stray character, a column of figures, or an end that was cut off.
_NOT_OPERANDS = re.compile(
    r"(?<![\w.$])[a-z]+(?![\w\[(])|[^\w\s.,+\-!~|\[\]{}$]|[^,\s]\s+\d+(?![x\d])|[,+.\[]$|\b0x$"
)
_REGISTER = re.compile(r"\bU?[RP](?:\d+|Z|T)\b")
_NAMED_TARGET = re.compile(r"\b(?:BRA|BSSY|SSY|PBK|PCNT|JMP)\b[^;`]*[\s,]([A-Za-z_.][\w.$]*)$")
_NOISE = re.compile(
    r"\s*(?:$|//|;|#|\.[A-Za-z_]|\.{10}$|```|End of assembler dump|--Type <RET>|\(cuda-gdb\)"
    r"|Fatbin \w+ code:|=+$|(?:arch|code version|host|compile_size|producer|identifier) = |compressed$)"
)
_LONGEST_LINE = 1 << 16
_MOST_PREFIX = 400


class Kind(Enum):
    """What a line is."""

    INSTRUCTION = auto()
    FUNCTION = auto()
    LABEL = auto()
    KEPT = auto()  # a directive or an encoding, as NVIDIA's tools print it
    NOISE = auto()
    OTHER = auto()  # not understood, and no code
    BROKEN = auto()  # not understood, though it looks like code


@dataclass(slots=True)
class Line:
    """A line's meaning. `text` is the instruction, the name or the directive."""

    number: int
    kind: Kind
    text: str
    address: int | None = None  # within the function
    loaded_at: int | None = None  # in the GPU's memory
    symbol: str = ""  # the function that a debugger names beside the address
    control: str = ""  # wait mask, read scoreboard, write scoreboard, yield and stall, with colons between
    closed: bool = False  # whether a semicolon or a brace shows that the instruction is whole
    encodings: str = ""


def named_target(instruction: str) -> str | None:
    """The label of a branch that is written without nvdisasm's backquote, as in `BRA LBB0`."""
    found = _NAMED_TARGET.search(instruction)
    return found[1] if found and not _REGISTER.fullmatch(found[1]) else None


def _are_operands(instruction: str, start: int) -> bool:
    operands = _QUOTED.sub(" X", instruction[start:].removesuffix(named_target(instruction) or "")).strip()
    if named_target(instruction):
        operands += " X"
    return operands.count("[") == operands.count("]") and not _NOT_OPERANDS.search(operands)


def _control(found: re.Match[str] | None) -> str:
    if found is None:
        return ""
    if found[1] is None:
        return f"{found[6].replace('--', '0')}:{found[7]}:{found[8]}:{found[9]}:{int(found[10], 16)}"
    mask = sum(1 << int(digit) for digit in set(found[1]) - {"-"})
    return f"{mask:#x}:{found[2]}:{found[3]}:{found[4].upper()}:{int(found[5])}"


def _instruction(number: int, text: str, start: re.Match[str]) -> Line:
    end = _END.search(text, start.end())
    body = text[start.start() : end.start() if end else None].rstrip()
    if not end and body.endswith(('"', '",', "'", "',")):  # the whole line was in quotation marks
        body = body.rstrip(",")[:-1].rstrip()
    if not _are_operands(body, start.end() - start.start()):
        return Line(number, Kind.BROKEN, text)
    before = text[: start.start()]
    return Line(
        number,
        Kind.INSTRUCTION,
        body,
        control=_control(_CONTROL.search(before)),
        closed=bool(end and end[0] in (";", " }")) or "{" in before,
        encodings=" ".join(_ENCODING.findall(text)),
    )


def _with_address(number: int, text: str) -> Line | None:
    if comment := ADDRESS.search(text):
        after = text[comment.end() :].lstrip()
        if after.startswith("."):  # data
            return Line(number, Kind.NOISE, text)
        start = _START.search(text, comment.end())
        if start is None or _CONTROL.sub("", text[comment.end() : start.start()]).strip(" \t{"):
            return Line(number, Kind.BROKEN, text)
        line = _instruction(number, text, start)
        line.address = int(comment[1], 16)
        return line
    loaded = _DEBUGGER_ADDRESS.search(text, 0, 2 * 4096)
    start = _START.search(text, loaded.end()) if loaded else None
    if loaded is None or start is None or text[loaded.end() : start.start()].strip(" \t{"):
        return Line(number, Kind.BROKEN, text) if loaded and loaded[3] else None
    line = _instruction(number, text, start)
    line.loaded_at, line.symbol = int(loaded[1], 16), loaded[2] or ""
    line.address = None if loaded[2] is None else int(loaded[3] or 0)
    return line


def _without_address(number: int, text: str) -> Line | None:
    starts = list(_START.finditer(text[:_MOST_PREFIX]))
    start = next((each for each in starts if each[1] in ENTRIES), None)
    if start is None:  # an opcode that we do not know needs a register to tell it from a word
        start = next((each for each in starts if not _REGISTER.fullmatch(each[1])), None)
        if start is None or not (_REGISTER.search(text, start.end()) or text[start.end() :].strip() == ";"):
            return None
    line = _instruction(number, text, start)
    in_prose = re.search(r"[a-z]{2} +$", text[: start.start()])
    return None if in_prose and not line.closed else line


def read(number: int, text: str) -> Line:
    text = text.rstrip()
    if len(text) > _LONGEST_LINE:
        return Line(number, Kind.OTHER, text)
    if _DEBUGGER_ADDRESS.match(text.lstrip()) and (figures := _FIGURES.search(text, 0, 1000)):
        text = text[: figures.start()]  # a profiler's columns
    if line := _with_address(number, text):
        return line
    if found := _HEADING.search(text):
        return Line(number, Kind.KEPT, found[0])
    if found := _FUNCTION.search(text):
        return Line(number, Kind.FUNCTION, found[1])
    code = text.partition("//")[0].rstrip()
    if (found := _LABEL.search(code)) and not re.search(r"[a-z] $|^\s*[;#]", code[: found.start(1)]):
        return Line(number, Kind.LABEL, found[1])
    if _NOISE.match(text):
        return Line(number, Kind.NOISE, text)
    if _SIGNATURE.fullmatch(code.strip()):
        return Line(number, Kind.LABEL, code.strip()[:-1])
    if line := _without_address(number, code):
        return line
    if words := _ENCODING.findall(text):
        return Line(number, Kind.KEPT, " ".join(words))
    if re.search(r"(?:^|\s)(?:\.[a-z_]+\s|\.{10}$)", code) or not re.search(r"[A-Za-z]{2}|\.\.\.|…", code):
        return Line(number, Kind.NOISE, text)  # a directive or an empty line, behind a prefix
    return Line(number, Kind.OTHER, text)
