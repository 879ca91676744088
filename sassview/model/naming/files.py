"""The texts that tell of one function: its sources, Triton's files and PTX. Any of them may be missing."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from sassview.binary.containers import ptx
from sassview.errors import SassviewError
from sassview.model import debug_info, source_files
from sassview.model.analysis import Analysis
from sassview.sass.listing import Location
from sassview.toolchain.cancel import paced

_LARGEST, _MOST_HEADERS = 4 << 20, 20  # bytes of a file; headers that are searched for a structure
TRITON = ".ttgir", ".ttir", ".source"  # from the lowest IR


class Text(NamedTuple):
    """A source file."""

    content: str
    path: Path
    stale: bool  # it may have changed since the build


def _read(path: Path) -> str:
    with suppress(SassviewError, OSError, ValueError):
        if path.stat().st_size <= _LARGEST:
            return source_files.text_of(path)
    return ""


class Files:
    """Each is read once."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._sources: dict[str, Text | None] = {}
        self._read = cache(_read)

    @cached_property
    def digest(self) -> str:
        """Of all that names may come from, so that words about the function can be cached."""
        section, sources = self._analysis.section, self._analysis.listing.sources
        texts = [ascii(section.triton), *self.beside(*TRITON), *self._input_ptx()]
        if self.start and (own := self.source(self.start.file)):  # without it, no other source is read
            chains = dict(zip(map(id, sources), sources, strict=True)).values()
            for name in paced(sorted({place.file for chain in paced(chains) for place in chain}), 1):
                text = self.source(name)
                texts += (
                    ascii((name, text and (text.path.suffix, text.stale))),
                    text.content if text else "",
                )
            texts += self.headers(own)
        found = hashlib.sha256()
        for each in texts:
            found.update(each.encode(errors="replace") + b"\0")
        return found.hexdigest()

    @cached_property
    def start(self) -> Location | None:
        """Of the function's first instruction, which is at its declaration or soon after."""
        return next((chain[-1] for chain in self._analysis.listing.sources if chain), None)

    def source(self, name: str) -> Text | None:
        if name not in self._sources:
            found = None
            with suppress(SassviewError, OSError, ValueError):
                if (path := source_files.find(self._analysis, name)) and (content := self._read(path)):
                    stale = source_files.staleness(self._analysis, name, path, content, 0)
                    found = Text(content, path, bool(stale))
            self._sources[name] = found
        return self._sources[name]

    def headers(self, text: Text) -> Iterator[str]:
        """Those that the file includes from its own folders, and that are no newer than it or the build."""
        names = re.findall(r'(?m)^[ \t]*#[ \t]*include[ \t]*"([^"/\\\n][^"\n]*)"', text.content)
        for name in list(dict.fromkeys(names))[:_MOST_HEADERS]:
            if (header := self.source(str(text.path.absolute().parent / name))) and not header.stale:
                yield header.content

    @cached_property
    def _own(self) -> list[Path]:
        """The cubin, if it is a file of its own, or else the PTX that it was compiled from."""
        unit = self._analysis.section.unit
        span = unit.entry.span
        paths = [] if span.offset or span.unpacked else [span.path]
        paths += [each for each in unit.workspace.inputs[:1] if each.suffix == ".ptx"]
        return list(dict.fromkeys([*paths, *(Path(os.path.realpath(each)) for each in paths)]))

    def beside(self, *suffixes: str) -> Iterator[str]:
        return filter(None, (self._read(path.with_suffix(each)) for each in suffixes for path in self._own))

    def ptx(self) -> Iterator[str]:
        with suppress(SassviewError):
            yield from debug_info.ptx_texts(self._analysis.section)
        yield from self._input_ptx()

    def _input_ptx(self) -> Iterator[str]:
        inputs = self._analysis.section.unit.workspace.inputs[:1]
        texts = (self._read(each) for each in inputs if each.suffix == ".ptx")
        return (each for each in texts if ptx.target(each[:100_000].encode()))


def of(analysis: Analysis) -> Files:
    return analysis.remember(Files, lambda: Files(analysis))
