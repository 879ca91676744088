"""Places and threads, as each version of NVIDIA's tools prints them."""

import functools
import re

from sassview.binary.recordings.log_records import Frame
from sassview.binary.triple import Triple

TRIPLE = r"[(\[](\d{1,10}), ?(\d{1,10}), ?(\d{1,10})[)\]]"
HEX = r"0x[0-9a-fA-F]{1,16}\b"
_THREAD, _BLOCK = re.compile(rf"[Tt]hread:? {TRIPLE}"), re.compile(rf"[Bb]lock:? {TRIPLE}")
_OFFSET_FIRST = re.compile(rf"({HEX})(?: in (.*))?")
_FILE_FIRST = re.compile(r"(.{1,1000}?):(\d{1,9})(?::(?!:)(.*))?")
_SOURCE = re.compile(r"(.{1,1000}?):(\d{1,9})(?![\d:])")
_OFFSET_LAST = re.compile(rf"(?:\+|(?<!:):)({HEX})$| ?\[({HEX})\]$")
_HOLDER_LAST = re.compile(rf" : ({HEX})\)$")
_SUBROUTINE = re.compile(r"\$([^$]+)\$(.+)")


def _triple(pattern: re.Pattern[str], text: str) -> Triple | None:
    found = pattern.search(text)
    return (int(found[1]), int(found[2]), int(found[3])) if found else None


def thread_in(text: str) -> Triple | None:
    return _triple(_THREAD, text)


def block_in(text: str) -> Triple | None:
    return _triple(_BLOCK, text)


def opening(text: str) -> int:
    """Where the parenthesis opens that ends the text. Its length if there is none."""
    depth = 0
    for found in reversed(list(re.finditer(r"[()]", text))) if text.endswith(")") else ():
        depth += 1 if found[0] == ")" else -1
        if not depth:
            return found.start()
    return len(text)


def named(name: str) -> Frame:
    """A subroutine is `$kernel$callee`, `[clone kernel] callee` or `callee [clone kernel]`."""
    name = name.strip()
    if found := _SUBROUTINE.fullmatch(name):
        return Frame(found[2], found[1])
    if name.startswith("[clone "):
        depth = 0
        for bracket in re.finditer(r"[\[\]]", name):
            depth += 1 if bracket[0] == "[" else -1
            if not depth:
                return Frame(name[bracket.end() :].strip(), name[len("[clone ") : bracket.start()])
    callee, _, host = name.partition(" [clone ")
    return Frame(callee, "" if host.startswith(".") else host.removesuffix("]"))


def _with_file_first(text: str, offset: str) -> Frame:
    found = _FILE_FIRST.fullmatch(text)
    frame = named((found[3] or "") if found else text)._replace(offset=int(offset, 16))
    return frame._replace(file=found[1], line=int(found[2])) if found else frame


@functools.lru_cache(maxsize=1 << 10)
def sanitizer_frame(text: str) -> Frame:
    """`NAME+0x70 in FILE:3`; before CUDA 12.3, `0x70 in FILE:3:NAME` and `FILE:3:NAME [0x70]`; and in
    cuda-memcheck, `FILE:3:NAME (KERNEL : 0x70)`.
    """
    if found := _OFFSET_FIRST.fullmatch(text):
        return _with_file_first(found[2] or "", found[1])
    if found := _HOLDER_LAST.search(text):
        start = opening(text)
        frame, holder = _with_file_first(text[:start], found[1]), named(text[start + 1 : found.start()])
        return frame._replace(host=holder.host or holder.name) if holder.name != frame.name else frame
    file, line = "", 0
    before, _, source = text.partition(" in ")
    if found := _SOURCE.match(source):  # the program's own output may follow on the line
        text, file, line = before, found[1], int(found[2])
    elif cut := re.search(rf"\+{HEX}(?= )", text):
        text = text[: cut.end()]
    if not (found := _OFFSET_LAST.search(text)):
        return named(text)._replace(file=file, line=line)
    if found[2] and not file:
        return _with_file_first(text[: found.start()], found[2])
    return named(text[: found.start()])._replace(offset=int(found[1] or found[2], 16), file=file, line=line)
