"""A function's pseudo-code under one set of names. Each block is worked out when it is first asked for."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from sassview.binary import names
from sassview.model import stored
from sassview.model.analysis import Analysis
from sassview.model.naming import files
from sassview.model.naming.subjects import Chosen, Kind, Named, Origin, Subject
from sassview.model.pseudo import loops
from sassview.model.pseudo.line import Expression, Line, packed, unpacked
from sassview.model.pseudo.marks import Marks
from sassview.sass.tokens import Role
from sassview.storage import cache
from sassview.toolchain import cancel

if TYPE_CHECKING:
    from sassview.model.pseudo.writing import Writing

_LONGEST_LABEL, _MOST_STORED = 80, 1000


class Code:
    """Making one is instant. Only `ready` and `label_line` are for the GUI thread."""

    def __init__(self, analysis: Analysis, chosen: Chosen | None = None) -> None:
        self.analysis, self.chosen = analysis, dict(chosen or {})
        self._lines: dict[int, Line] = {}
        self._lock = analysis.remember(Code, threading.Lock)
        self._writing: Writing | None = None

    @cached_property
    def key(self) -> cache.Key | None:
        """Under which what is written of it may be stored."""
        key = self.analysis.key
        return key and (*key, files.of(self.analysis).digest, *sorted(self.chosen.items()))

    def store(self, rows: Iterable[int]) -> None:
        """Keeps lines for the next opening: all, or if there are many those of these rows."""
        if self.key and self._writing:
            lines = dict(self._lines)
            own = lines if len(lines) <= _MOST_STORED else {row: lines[row] for row in rows if row in lines}
            stored.save(self.key, "lines", packed(own))

    @contextmanager
    def written_elsewhere(self) -> Iterator[None]:
        """Others wait meanwhile, and then have the lines that were stored."""
        with cancel.holding(self._lock):
            yield
            self.restore()

    def wait(self) -> None:
        """For whoever writes now."""
        with cancel.holding(self._lock):
            pass

    def restore(self) -> None:
        if not self._lines and (data := stored.load(self.key, "lines")):
            _ = self._braces  # for their labels
            self._lines |= unpacked(data)

    @cached_property
    def _braces(self) -> loops.Braces:
        return self.analysis.remember(
            loops.Braces, lambda: loops.of(self.analysis.listing, self.analysis.flow)
        )

    @contextmanager
    def writing(self) -> Iterator["Writing"]:
        from sassview.model.pseudo.writing import Writing

        with cancel.holding(self._lock):
            self._writing = self._writing or Writing(self.analysis, self.chosen, self._braces)
            yield self._writing

    def ready(self, row: int) -> Line | None:
        """None until `line` has been called for a row of its block, or it is restored."""
        return self._lines.get(row)

    def line(self, row: int) -> Line:
        if row not in self._lines:
            self.wait()
        if row not in self._lines:
            with self.writing() as writing:
                if row not in self._lines:
                    self._lines |= writing.lines(self.analysis.flow.block_at(row))
        return self._lines[row]

    def label_line(self, row: int) -> Line:
        """For a row in `listing.labels_by_row`: its labels, and the start of any loop there."""
        marks, subject, opens = Marks(), Subject(Kind.LABEL, row), row in self._braces.ends
        own = (
            names.shorten(names.demangle(each), _LONGEST_LABEL)
            for each in self.analysis.listing.labels_by_row[row]
        )
        labels = [self.chosen[subject]] if subject in self.chosen else own
        text = "  ".join(f"{marks.mark(Role.LABEL, each, subject)}:" for each in labels) + "  do {" * opens
        if title := self.chosen.get(loop := Subject(Kind.LOOP, row)):
            text += f"  // {marks.mark(Role.LABEL, title, loop)}"
        return marks.line(text)._replace(depth=self._braces.at(row)[0] - opens)

    def value(self, row: int, bit: int, *, source: bool = False) -> Named:
        """What the register holds after the row, or with `source` before it. A pair is one value."""
        with self.writing() as writing:
            return writing.value(row, bit, source)

    def name(self, subject: Subject) -> Named:
        """Its text is empty for a label, a loop or a region that the user has not named."""
        if subject.kind in (Kind.VALUE, Kind.INPUT):
            return self.value(subject.at, subject.part, source=subject.kind is Kind.INPUT)
        if subject.kind is Kind.PARAMETER:
            with self.writing() as writing:
                return writing.constants.named(subject)
        return Named(
            subject, self.chosen.get(subject, ""), Origin.USER if subject in self.chosen else Origin.PLACE
        )

    def expression(
        self,
        row: int,
        bit: int | None = None,
        *,
        source: bool = False,
        brief_indices: bool = False,
        most: int | None = None,
    ) -> Expression:
        """Of the whole row, or of what one register holds after it, or with `source` before it.

        A caller that leaves out long indices says so, and gets more loads written out.
        `most` limits the lines that define its names, each of which takes as long as the first.
        """
        with self.writing() as writing:
            return writing.expression(row, bit, source, brief_indices, most)
