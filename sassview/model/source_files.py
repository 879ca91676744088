"""Finds the source files that a line table names, and tells whether they still match the code."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath

from sassview.binary import limits
from sassview.binary.containers import saved_text
from sassview.binary.span import Span
from sassview.errors import InputError, ToolError
from sassview.model import debug_info
from sassview.model.analysis import Analysis
from sassview.storage import settings

_LEVELS_UP, _MOST_PARTS, _MOST_NEIGHBOURS = 3, 8, 500
_MOST_BYTES = 32 << 20


def recorded(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/"))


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
    unit = analysis.section.unit
    beside = (*unit.workspace.inputs, unit.entry.span.path)[0].parent
    return next((path for path in _candidates(name, beside) if os.path.isfile(path)), None)


def text_of(path: Path) -> str:
    span = Span.of(path)
    limits.enforce(span.size, _MOST_BYTES, f"The size of {path.name} in bytes")
    return saved_text.text_of(span.read())


def _stamps(analysis: Analysis) -> dict[str, tuple[int, int]]:
    return analysis.remember(_stamps, lambda: debug_info.source_stamps(analysis.section))


def staleness(analysis: Analysis, name: str, path: Path, content: str, last_line: int) -> str:
    """Why the file's lines may not match the code, or empty."""
    try:
        status, (time, size) = path.stat(), _stamps(analysis).get(name, (0, 0))
    except (InputError, ToolError) as error:
        return f"These lines may not match the code. {error}"
    if (size and size != status.st_size) or last_line > content.count("\n") + 1:
        return "This file has changed since the build, so its lines may not match the code."
    if not time and recorded(name).is_absolute():  # recent compilers record no time
        time = analysis.section.unit.entry.span.stamp[1] // 10**9
    if time and int(status.st_mtime) > time:
        return "This file was saved after the build, so its lines may not match the code."
    return ""
