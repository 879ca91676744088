"""The source files that a function was built from, and what each of their lines became."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath

from sassview.binary import limits
from sassview.binary.containers import saved_text
from sassview.binary.span import Span
from sassview.errors import InputError, ToolError
from sassview.model import debug_info
from sassview.model.analysis import Analysis
from sassview.model.study import Study
from sassview.storage import settings

PTX = "PTX in the cubin"
_LEVELS_UP, _MOST_PARTS, _MOST_NEIGHBOURS = 3, 8, 500
_MOST_BYTES = 32 << 20


@dataclass(frozen=True)
class Source:
    """The text of a source file, and the rows that each of its lines became."""

    name: str
    content: str
    warning: str
    rows: dict[int, list[int]]  # by line, counted from 1; with the code that is inlined there

    @property
    def language(self) -> str:
        return (
            "ptx"
            if self.name == PTX
            else {".py": "python", ".ptx": "ptx"}.get(recorded(self.name).suffix, "cuda")
        )


def recorded(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/"))


def files(analysis: Analysis) -> list[str]:
    """The user's own file first, and then what is inlined into it."""
    chains = Counter(analysis.listing.sources)
    weights = Counter[str]()
    for chain, count in chains.items():
        for location in chain:
            weights[location.file] += count * (1000 if location is chain[-1] else 1)
    found = [name for name, _ in weights.most_common()]
    if not found:
        debug_info.read_level(analysis.section)  # raises if the lines are missing for a failure
        return []
    try:
        return [*found, PTX] if debug_info.ptx_lines(analysis.section, analysis.listing) else found
    except (InputError, ToolError):
        return [*found, PTX]  # `read` reports the failure, and the other files stay within reach


def _candidates(name: str, beside: Path) -> Iterator[Path]:
    path = recorded(name)
    for old, new in sorted(settings.load().source_folders.items(), key=lambda pair: -len(pair[0])):
        if path.is_relative_to(old):
            yield Path(new, path.relative_to(old))
    if not path.as_posix().startswith("//"):  # merely opening a file must not reach out to another machine
        yield beside / path
    # A checkout has the recorded path's end, somewhere near the folder that it was built into.
    ends = [Path(*path.parts[at:]) for at in range(len(path.parts)) if not {"/", ".."} & {*path.parts[at:]}]
    around = [beside, *beside.absolute().parents[:_LEVELS_UP]]
    yield from (folder / end for end in ends[-_MOST_PARTS:] for folder in around)
    for folder in around[:2]:
        with suppress(OSError):  # a folder that cannot be listed has no candidates
            yield from (other / path.name for other in sorted(islice(folder.iterdir(), _MOST_NEIGHBOURS)))


def find(analysis: Analysis, name: str) -> Path | None:
    beside = analysis.section.unit.workspace.inputs[0].parent
    return next((path for path in _candidates(name, beside) if os.path.isfile(path)), None)


def moved(name: str, chosen: Path) -> dict[str, str]:
    """The folder to replace, and its replacement, so that the other files of the tree are found too."""
    old, new = recorded(name), chosen
    while old.name and old.name == new.name:
        old, new = old.parent, new.parent
    return {str(old): str(new)}


def _warning(analysis: Analysis, name: str, path: Path, content: str, last_line: int) -> str:
    try:
        status, (time, size) = path.stat(), debug_info.source_stamps(analysis.section).get(name, (0, 0))
    except (InputError, ToolError) as error:
        return f"These lines may not match the code. {error}"
    if (size and size != status.st_size) or last_line > content.count("\n") + 1:
        return "This file has changed since the build, so its lines may not match the code."
    if not time and recorded(name).is_absolute():  # recent compilers record no time
        time = analysis.section.unit.entry.span.stamp[1] // 10**9
    if time and int(status.st_mtime) > time:
        return "This file was saved after the build, so its lines may not match the code."
    return ""


def read(study: Study, name: str) -> Source:
    rows: dict[int, list[int]] = {}
    if name == PTX and (ptx := debug_info.ptx_lines(study.analysis.section, study.listing)):
        for row, line in enumerate(ptx[1]):
            rows.setdefault(line, []).append(row)
        return Source(name, ptx[0], "", {line: each for line, each in rows.items() if line})
    for row, chain in enumerate(study.listing.sources[: study.flow.length]):
        for line in {location.line for location in chain if location.file == name}:
            rows.setdefault(line, []).append(row)
    if (measured := study.measured) and name in measured.sources:
        return Source(name, saved_text.text_of(measured.sources[name].encode(errors="replace")), "", rows)
    path = find(study.analysis, name)
    if path is None:
        raise InputError(
            f"{recorded(name).name} was not found at {recorded(name).parent}, or near the binary."
        )
    span = Span.of(path)
    limits.enforce(span.size, _MOST_BYTES, f"The size of {path.name} in bytes")
    content = saved_text.text_of(span.read())
    return Source(name, content, _warning(study.analysis, name, path, content, max(rows, default=0)), rows)
