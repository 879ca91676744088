"""Runs nvdisasm, and cuts its output into one text per code section."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sassview.errors import ToolError
from sassview.toolchain import process
from sassview.toolchain.locate import Tool

_SECTION = b"\n\t.section\t.text."
# Where several sections have one name, nvdisasm numbers them.
_RENAMED = re.compile(rb"\.map_symbolname \.text\.\S+ \.text\.(\S+)")
_WARNING = re.compile(r"^nvdisasm warning ?: ?")
_NAME = re.compile(rb'[^\n]*?(?=,"[a-z]*",@)')


class RefusedError(ToolError):
    """nvdisasm failed or printed nothing. Unlike after a timeout, other flags or functions may work."""

    def __init__(
        self, reason: str, remedy: str = "The code may be damaged; if it is not, run `sassview doctor`."
    ) -> None:
        super().__init__(f"{reason}. {remedy}")
        self.reason = reason


class Printed(NamedTuple):
    """What a run of nvdisasm printed, and each distinct line that it wrote to standard error."""

    text: bytes
    warnings: tuple[str, ...]


def run(tool: Tool, cubin: Path, flags: Sequence[str], indices: Sequence[int] = ()) -> Printed:
    chosen = ["-fun", ",".join(map(str, indices))] if indices else []
    result = process.run([tool.path, *flags, *chosen, cubin.name], cubin.parent)
    if result.status or not result.output:
        raise RefusedError(f"nvdisasm {tool.release} failed: {result.complaint}")
    lines = (_WARNING.sub("", " ".join(line.split())) for line in result.errors.splitlines())
    warnings = (f"nvdisasm {tool.release} warns: {line}" for line in lines if line)
    return Printed(result.output, tuple(dict.fromkeys(warnings)))


def is_raw(warning: str) -> bool:
    """Whether it is in nvdisasm's own words."""
    return warning.startswith("nvdisasm ") and " warns: " in warning[:32]


def listing(
    tool: Tool, cubin: Path, flags: Sequence[str], indices: Sequence[int] = (), retry: bool = True
) -> Printed:
    """The code as text. If nvdisasm fails on a single function, it runs again without its dataflow pass."""
    flags = ["-c", "-novliw", *flags]
    try:
        return run(tool, cubin, flags, indices)
    except RefusedError as error:
        if len(indices) > 1 or not retry:
            raise
        text, warnings = run(tool, cubin, [*flags, "-ndf"], indices)
        told = (
            f"{error.reason}. It ran again without its dataflow pass (-ndf), so jump targets may be missing."
        )
        return Printed(text, (told, *warnings))


def sections(output: bytes) -> dict[str, bytes]:
    """Each code section's text, by the name of its function."""
    found = {}
    for part in output.replace(b"\r\n", b"\n").split(_SECTION)[1:]:
        if name := _NAME.match(part):
            end, renamed = part.find(b"\n//-----"), _RENAMED.search(part, 0, 3 * name.end() + 400)
            found[(renamed[1] if renamed else name[0]).decode(errors="replace")] = part[
                part.find(b"\n") : end if end >= 0 else None
            ]
    return found
