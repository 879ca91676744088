"""Finds the JSON file that Triton left beside a cubin, on disk or in an archive."""

import hashlib
import os
from pathlib import Path

from sassview.binary import triton
from sassview.binary.cubin.cubin import Cubin
from sassview.binary.entry import Entry
from sassview.binary.span import Span
from sassview.errors import InputError


def on_disk(cubin: Path) -> Path | None:
    """A link to a cubin has the JSON file of its target, unless it has its own."""
    paths = (each.with_suffix(".json") for each in (cubin, Path(os.path.realpath(cubin))))
    return next((each for each in paths if os.path.isfile(each)), None)  # is_file can raise


def without_copies(entries: list[Entry]) -> list[Entry]:
    """Inductor's cache of graphs has a second copy of each Triton cubin, with no JSON file beside it."""
    sizes = {each.size for each in entries if each.triton}
    copies = [
        each
        for each in entries
        if each.size in sizes and not (each.triton or each.fatbin or each.member.lower().endswith(".cubin"))
    ]
    sizes &= {each.size for each in copies}
    known = {_digest(each) for each in entries if each.triton and each.size in sizes}
    dropped = {each.name for each in copies if _digest(each) in known}
    return [each for each in entries if each.name not in dropped]


def _digest(entry: Entry) -> bytes:
    return hashlib.sha256(entry.span.read()).digest()


def _parsed(span: Span) -> triton.Metadata | None:
    return triton.parse(span.read()) if span.size <= triton.MOST_BYTES else None


def _launch(found: triton.Metadata | None, entry: Entry) -> triton.Triton | None:
    return found and found.launch_of([each.name for each in Cubin(entry.content()).code() if each.kernel])


def launch_beside(file: Path, entry: Entry) -> triton.Triton | None:
    """`file` is the entry's cubin, or the PTX that it was compiled from."""
    return _launch(_parsed(Span.of(path)), entry) if (path := on_disk(file)) else None


class Beside:
    """The members of an archive come in any order, and are gone once they have been indexed."""

    def __init__(self) -> None:
        self._members: dict[str, triton.Metadata | InputError | None] = {}

    def note(self, member: str, span: Span) -> None:
        """Keeps what a JSON member says."""
        if span.unpacked or span.offset:
            stem = member.rpartition(".")[0]
            try:
                self._members[stem] = _parsed(span)
            except InputError as error:
                self._members[stem] = error

    def launch_of(self, entry: Entry, file: Span) -> triton.Triton | None:
        """`entry` is a cubin in the user's own `file`, or that file itself."""
        if entry.span == file:
            return launch_beside(file.path, entry)
        found = self._members.get(entry.member.rpartition(".")[0])
        if isinstance(found, InputError):
            raise found
        return _launch(found, entry)
