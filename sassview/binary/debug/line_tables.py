"""What the line tables say about a function: source lines, the files' times and sizes, and PTX lines."""

import json
from array import array
from typing import Any, NamedTuple

from sassview.binary.debug.debug_sections import PTX_TEXT, DebugSections
from sassview.binary.debug.line_program import LinePrograms
from sassview.toolchain.cancel import paced

_DEEPEST = 256  # inlined calls


class SourceLines(NamedTuple):
    """The distinct chains of inlined calls, and where each starts in the code. Chain 0 is the empty one."""

    files: list[str]
    chains: "array[int]"  # from the first, three numbers each: its file, its line, and its caller's chain
    starts: "array[int]"  # in ascending order, two numbers each: an offset, and its chain

    def packed(self) -> bytes:
        return json.dumps([self.files, len(self.chains)]).encode() + b"\n" + bytes(self.chains + self.starts)

    @classmethod
    def unpacked(cls, data: bytes) -> "SourceLines":
        head, _, rest = data.partition(b"\n")
        (files, size), numbers = json.loads(head), array("I", rest)
        return cls(files, numbers[:size], numbers[size:])


def _path(header: Any, number: int) -> str:
    """As nvdisasm spells it."""
    if not 0 < number <= len(header.file_entry):
        raise ValueError("a line table names a file that it does not have")
    file = header.file_entry[number - 1]
    folder = header.include_directory[file.dir_index - 1].removesuffix(b"/") + b"/" if file.dir_index else b""
    return str((folder + file.name).decode(errors="replace"))


def source_lines(programs: LinePrograms, base: int) -> SourceLines:
    """With those that nvdisasm leaves out: a line that repeats the last, in another call or function."""
    files, chains, starts = dict[str, int](), dict[tuple[int, int, int], int](), dict[int, int]()
    depths = [0]
    for table in programs.of(base):
        numbers = dict[int, int]()
        for rows in table.rows():
            own = [0]
            for offset, file, line, call in paced(rows):
                if file is None:
                    break
                if file not in numbers:
                    numbers[file] = files.setdefault(_path(table.header, file), len(files))
                if (chain := chains.setdefault((numbers[file], line, own[call]), len(depths))) == len(depths):
                    depths.append(depths[own[call]] + 1)
                own.append(chain)
                starts[offset] = chain
    if max(depths) > _DEEPEST or any("\n" in each for each in files):
        raise ValueError("a line table is implausible")
    return SourceLines(
        list(files),
        array("I", (number for each in chains for number in each)),
        array("I", (number for offset in sorted(starts) for number in (offset, starts[offset]))),
    )


def source_stamps(programs: LinePrograms, base: int) -> dict[str, tuple[int, int]]:
    """The modification time and size that each source file had when it was compiled."""
    return {
        _path(header, number): (file.mtime, file.length)
        for header, _ in programs.of(base)
        for number, file in enumerate(header.file_entry, 1)
        if file.mtime and file.length
    }


def ptx_lines(
    sections: DebugSections, programs: LinePrograms, base: int
) -> tuple[str, dict[int, int]] | None:
    """The PTX text, and the line that starts at each address. Line 0 marks the end of a sequence."""
    for table in programs.of(base):
        files = table.header.file_entry
        name = files[0].name.decode() if files else PTX_TEXT
        if len(files) > 1 or not sections[name]:
            continue
        lines: dict[int, int] = {}
        for rows in table.rows():
            for offset, file, line, _ in paced(rows):
                if file is not None or offset not in lines:
                    lines[offset] = line
        return sections[name].replace(b"\0", b"\n").decode(errors="replace"), lines
    return None
