"""Keeps an input's index in the cache, with the code that was unpacked from it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from sassview.binary.architecture import Architecture
from sassview.binary.entry import Entry, Kind, Problem
from sassview.binary.span import Span, Stamp
from sassview.binary.triton import Triton
from sassview.binary.unpacked import Unpacked
from sassview.storage import cache, cache_files, settings
from sassview.version import VERSION

_FORMAT = 5  # raise it when an input is indexed differently
_STEP = 4 << 20


@dataclass(frozen=True)
class Contents:
    """The index of an input: its format, its device code, and the parts that could not be read."""

    format: str
    entries: tuple[Entry, ...]
    problems: tuple[Problem, ...]
    unpacked: Unpacked
    recording: object = None  # what was read of a report or a dump, whose index is not stored

    @property
    def inputs(self) -> tuple[Path, ...]:
        """The user's own files that hold the entries."""
        return tuple(dict.fromkeys(entry.span.path for entry in self.entries))


def _key(path: Path, stamps: dict[Path, Stamp]) -> cache.Key:
    return "index", _FORMAT, VERSION, str(path), *((str(file), stamp) for file, stamp in stamps.items())


def load(path: Path, stamps: dict[Path, Stamp]) -> Contents | None:
    """`stamps` has every file of the input, so that a change to any of them is a miss."""
    stored = cache.get(_key(path, stamps))
    if not stored:
        return None
    description, seal, rows, problems = json.loads(stored)
    copy = cache_files.get(cache.folder(), str(path), seal) if seal else None
    if seal and not copy:
        return None
    unpacked, files, entries = Unpacked(copy), list(stamps.items()), []
    for kind, arch, file, offset, size, position, rest, triton, loaded in rows:
        source, stamp = files[file]
        span = Span(source, stamp, offset, size)
        if position is not None:
            span = replace(span, unpacked=unpacked, shift=position - offset)
        rest += Triton.from_plain(triton), loaded
        entries.append(Entry(Kind(kind), Architecture(*arch), span, *rest))
    return Contents(description, tuple(entries), tuple(Problem(*row) for row in problems), unpacked)


def save(path: Path, stamps: dict[Path, Stamp], contents: Contents) -> None:
    """Of all that was unpacked, only the device code is kept."""
    numbers = {file: number for number, file in enumerate(stamps)}
    rows, total, seal = [], 0, None
    for entry in contents.entries:
        span = entry.span
        rest = entry.size, entry.header_size, entry.packed_size, entry.compression
        place = numbers[span.path], span.offset, span.size, total if span.unpacked else None
        names = entry.name, entry.member, entry.fatbin
        rows.append((entry.kind, entry.arch, *place, (*rest, *names), entry.triton, entry.loaded))
        total += span.size if span.unpacked else 0
    if any(entry.span.unpacked for entry in contents.entries):
        room = (settings.load().cache_megabytes << 20) - total
        if room <= 0:
            return
        cache_files.trim(cache.folder(), room)
        if not (seal := cache_files.put(cache.folder(), str(path), _code(contents))):
            return
    problems = [(problem.cubin, problem.message) for problem in contents.problems]
    cache.put({_key(path, stamps): json.dumps([contents.format, seal, rows, problems]).encode()})


def _code(contents: Contents) -> Iterator[bytes]:
    for entry in contents.entries:
        if entry.span.unpacked:
            yield from (entry.span.read(offset, _STEP) for offset in range(0, entry.span.size, _STEP))
