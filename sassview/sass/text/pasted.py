"""Rewrites a pasted listing as NVIDIA's tools would have printed it, so that one parser reads all forms.

Two comments carry what their text has no place for: `/* control ... */` after an instruction, and a line
that starts with `//! `, which is a warning for the user.
"""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sassview.binary.names import printable
from sassview.errors import InputError
from sassview.sass import control
from sassview.sass.text import folding, grammar, nsight_csv
from sassview.sass.text.grammar import Kind, Line
from sassview.toolchain.cancel import checkpoint

STACK_POINTER_LOAD = re.compile(r"R1, (?:RZ, RZ, )?c\[0x0\]")
# The first line that neither nvdisasm nor cuobjdump would print.
_FOREIGN_LINE = re.compile(
    r"\n(?![ \t]*+(?:/\*[0-9a-f]{4,15}\*/[ \t]++(?:[@A-Z{][^;\n]*+;|\.[a-z]|\{|[^\n]*\})"
    r"|/\* 0x[0-9a-f]{16} \*/|\n|\Z|//|\.[A-Za-z_]|\.{10}\n|Function : \S|code for sm_)"
    r"|[\w.$]++:\s|Fatbin \w+ code:|=+\n|compressed\n|(?:arch|code version|host|compile_size) = )"
)
_UNCOMMENTED_LINE = re.compile(r"^[ \t]*+(?!//|#|;)\S", re.MULTILINE)
_PLAIN_ADDRESS = re.compile(r"^[ \t]*+([0-9a-f]{4,8}):[ \t]+(?=[@A-Z{.])", re.MULTILINE)
_ARCHITECTURE = re.compile(r"(?:code for sm_|\.target\s+sm_|EF_CUDA_SM)(\d{2,3})")
_NARROW = re.compile(r"^(?:@\S+ +)?(?:XMAD|SSY|SYNC|ISCADD|MOV32I|PBK)\b|\.CC\b|R1, c\[0x0\]\[0x20\]$")
_NUMERIC_TARGET = re.compile(
    r"((?:@\S+ +)?(?:BRA|BSSY|SSY|PBK|PCNT|CAL|CALL\.REL|RET|WARPSYNC\.COLL\w+)\b.*)(?<=[ ,])0x([0-9a-f]+)"
)
_JUMP_LABEL = re.compile(r"\b(?:BRA|BSSY|SSY|PBK|PCNT)\b.*`\(([^.$][^`]*)\)")
UNKNOWN_TARGET = ' (*"BRANCH_TARGETS"*)'
_FRAGMENT = (
    "The text has no addresses and does not start at its function's start, so branch targets and loops are "
    "unknown, and life ranges are estimates. Copy the whole function."
)
_MOST_WARNINGS = 5


@dataclass
class _Function:
    """The lines from one heading to the next."""

    sm: int
    named: bool
    lines: list[Line] = field(default_factory=list)


def _quoted(line: Line) -> str:
    return f"Line {line.number:,} ({printable(' '.join(line.text.split())[:60])})"


def _csv_lines(text: str) -> Iterator[Line]:
    for kernel in nsight_csv.kernels(text):
        if kernel.name:
            yield Line(kernel.rows[0].line, Kind.FUNCTION, " ".join(kernel.name.split()))
        for row in kernel.rows:
            line = grammar.read(row.line, f"0x{row.address:016x}: {' '.join(row.source.split())} ;")
            yield line if line.kind is Kind.INSTRUCTION else Line(row.line, Kind.BROKEN, row.source)


def _functions(lines: list[Line]) -> Iterator[_Function]:
    """Where the text has no headings, a function starts at a label to which nothing jumps."""
    jumped_to = {_jump_label(line.text) for line in lines if line.kind is Kind.INSTRUCTION}
    current, headed, symbol = _Function(0, False), False, ""
    for line in lines:
        name = None
        explicit = line.kind is Kind.FUNCTION or (
            line.kind is Kind.KEPT and bool(re.match(r"\.section\s", line.text))
        )
        if line.kind is Kind.LABEL and not headed and line.text not in jumped_to:
            name = None if re.match(r"\$|\.(?!text\.)|LBB\d", line.text) else line.text.removeprefix(".text.")
        elif line.symbol and line.symbol != symbol and not headed:
            name = symbol = line.symbol
        if explicit or name:
            yield current
            current, headed = _Function(current.sm, True), headed or explicit
            if name:
                current.lines.append(Line(line.number, Kind.FUNCTION, name))
        if line.kind is Kind.KEPT and (arch := _ARCHITECTURE.search(line.text)):
            current.sm = int(arch[1])
        current.lines.append(line)
    yield current


def _jump_label(instruction: str) -> str | None:
    found = _JUMP_LABEL.search(instruction)
    return found[1] if found else grammar.named_target(instruction)


def _counted(narrow: bool) -> Iterator[int]:
    """Before sm_70, every fourth word holds control bits."""
    return (at for at in itertools.count(0, 8) if at % 32) if narrow else itertools.count(0, 16)


def _place(function: _Function, code: list[Line], narrow: bool) -> None:
    """Gives each instruction its address within the function, and each branch a target among those."""
    first = code[0]
    for line in code:
        if (line.address is None, line.loaded_at is None) != (first.address is None, first.loaded_at is None):
            raise InputError(
                f"{_quoted(line)} and line {first.number:,} do not give their addresses in the same way. "
                "Give every instruction an address, or none."
            )
    from_start = first.address is not None or bool(STACK_POINTER_LOAD.search(first.text)) or function.named
    origin = None
    if first.loaded_at is not None:
        origin = first.loaded_at - (first.address or 0) if first.address is not None else first.loaded_at
        origin &= ~31 if narrow else ~0
        for line in code:
            line.address = (
                line.loaded_at - origin if line.address is None and line.loaded_at else line.address
            )
            line.address = line.address or 0
            line.text = re.sub(r"\b(R\d+|RZ)\[", r"\1, [", re.sub(r",(?=\S)(?![\d,]*\})", ", ", line.text))
    elif first.address is None:
        inside = (each for each in function.lines if first.number < each.number < code[-1].number)
        from_start &= not any(each.kind is Kind.OTHER for each in inside)
        for line, address in zip(code, _counted(narrow), strict=False):
            line.address = address
    for line in code:
        if target := _NUMERIC_TARGET.fullmatch(line.text):
            if origin and int(target[2], 16) >= origin > 0xFFFF:
                line.text = f"{target[1]}{int(target[2], 16) - origin:#x}"
            elif not from_start:  # the count may be off, and a guess would draw a wrong edge
                line.text += UNKNOWN_TARGET


def _localise_labels(lines: list[Line], code: list[Line]) -> None:
    """Gives labels such as `LBB0` the form that the parser knows for a place inside a function."""
    taken = {line.text for line in lines if line.kind is Kind.LABEL}
    free = (name for number in itertools.count() if (name := f".L_x_{number}") not in taken)
    names: dict[str, str] = {}
    for line in code:
        if label := _jump_label(line.text):
            if label not in names:
                names[label] = label if re.fullmatch(r"\.L_(x_)?\d+", label) else next(free)
            head = line.text.removesuffix(f"`({label})").removesuffix(label)
            line.text = f"{head}`({names[label]})"
    for line in lines:
        if line.kind is Kind.LABEL:
            line.text = names.get(line.text, line.text)


def _control_comment(line: Line, narrow: bool) -> str:
    """Triton writes the wait mask in decimal. maxas, for GPUs before sm_70, counts scoreboards from 1."""
    if not line.control:
        return ""
    mask, read, write, yields, stall = line.control.split(":")
    maxas = not mask.startswith("0x") and narrow
    barriers = [7 if each == "-" else int(each) - maxas for each in (write, read)]
    waits = int(mask, 10 if mask.isdigit() and not maxas else 16)
    if waits > 63 or int(stall) > 15 or {-1, 6} & set(barriers):
        raise InputError(f"{_quoted(line)} has a control code that is out of range. Correct or remove it.")
    group = int(stall) | (yields != "Y") << 4 | barriers[0] << 5 | barriers[1] << 8 | waits << 11
    return f" /* control {group} */"


def _checked(function: _Function, is_last: bool) -> tuple[list[Line], list[str]]:
    """The function's instructions, and a warning for each line among them that is left out."""
    code = [line for line in function.lines if line.kind in (Kind.INSTRUCTION, Kind.BROKEN)]
    if any(line.address is not None or line.loaded_at is not None for line in code):
        # Among lines with addresses, one that has none and is no instruction is someone's remark.
        for line in code:
            if line.kind is Kind.BROKEN and not re.search(r"/\*[0-9a-f]{4}|0x[0-9a-f]{4}", line.text):
                line.kind = Kind.OTHER
        code = [line for line in code if line.kind is not Kind.OTHER]
    closes = 2 * sum(line.closed for line in code) >= len(code)
    warnings = []
    if is_last and code[1:] and (code[-1].kind is Kind.BROKEN or (closes and not code[-1].closed)):
        warnings.append(f"{_quoted(code[-1])} is not a whole instruction, and is left out.")
        code.pop().kind = Kind.NOISE
    for line in code:
        if closes and not line.closed and (line.kind is Kind.INSTRUCTION or ";" not in line.text):
            raise folding.refusal(line.number)
        if line.kind is Kind.BROKEN:
            raise InputError(f"{_quoted(line)} cannot be read as an instruction. Correct or remove it.")
    unread = [
        line
        for line in (function.lines if code else ())
        if line.kind is Kind.OTHER and line.number > code[0].number
    ]
    for line in unread if not closes else ():
        if re.search(r"\bU?R(\d+|Z)\b|^\S*\]", line.text):
            raise folding.refusal(line.number - 1)
    warnings += [f"{_quoted(line)} is no instruction, and is left out." for line in unread[:_MOST_WARNINGS]]
    if more := unread[_MOST_WARNINGS:]:
        warnings.append(f"So are {len(more):,} more lines, up to line {more[-1].number:,}.")
    return code, warnings


def _printed(function: _Function, is_last: bool) -> Iterator[str]:
    checkpoint()
    code, warnings = _checked(function, is_last)
    narrow = function.sm < control.FIRST_WIDE_SM if function.sm else any(_NARROW.search(i.text) for i in code)
    if code:
        _place(function, code, narrow)
        _localise_labels(function.lines, code)
        if any(line.text.endswith(UNKNOWN_TARGET) for line in code):
            warnings.append(_FRAGMENT)
    for before, line in itertools.pairwise(code):
        if (line.address or 0) <= (before.address or 0):
            raise InputError(
                f"{_quoted(line)} has an address that is not above the one before it. "
                "If another function starts there, put `Function : NAME` before it."
            )
    for line in function.lines:
        if line.kind is Kind.INSTRUCTION:
            yield f"/*{line.address:04x}*/ {line.text} ; {line.encodings}{_control_comment(line, narrow)}"
            yield from (f"//! {warning}" for warning in warnings)
            warnings = []
        elif line.kind is Kind.FUNCTION:
            yield f"Function : {line.text}"
        elif line.kind is Kind.LABEL:
            yield f"{line.text.replace(' ', '')}:"
        elif line.kind is Kind.KEPT:
            yield line.text


def _without_line_marks(text: str) -> str:
    """Undoes two things that only the whole text shows: every line a comment, and addresses as `0010:`."""
    if not _UNCOMMENTED_LINE.search(text):
        text = re.sub(r"(?m)^[ \t]*+(?://|#|;) ?", "", text)
    found = _PLAIN_ADDRESS.findall(text, 0, 1 << 16)
    if found[1:] and all(int(address, 16) % 8 == 0 for address in found):  # line numbers are not
        return _PLAIN_ADDRESS.sub(r"/*\1*/ ", text)
    return text


def as_printed(text: str) -> str:
    """Text that comes straight from nvdisasm or cuobjdump is returned as it is."""
    text = _without_line_marks(text)
    if nsight_csv.delimiter(text):
        lines = list(_csv_lines(text))
    elif _FOREIGN_LINE.search("\n" + text):
        lines = []
        for number, line in folding.unfolded(text):
            checkpoint()
            lines.append(grammar.read(number, line))
    else:
        return text
    functions = list(_functions(lines))
    return "\n".join(line for each in functions for line in _printed(each, each is functions[-1]))
