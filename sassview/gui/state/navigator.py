"""Jumps of the cursor, and their history."""

import bisect
from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal

from sassview.analysis.flow.control_flow import row_named, target_rows
from sassview.errors import SelectionError
from sassview.features.search import search
from sassview.gui.state.document import Document
from sassview.gui.state.jobs import Job
from sassview.model import selection
from sassview.model.function import Function
from sassview.model.naming import places
from sassview.sass.instruction import Flow

_REMEMBERED = 200
Place = tuple[Function, int]


class Navigator(QObject):
    """Follows branches, steps through marked rows, and keeps the history for Back and Forward."""

    said = Signal(str)
    changed = Signal()  # the history or the hits

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._at_loop = False  # whether `main_loop` has been used in this function
        self._current, self._functions, self._cursor = document.current, document.functions, document.cursor
        self._file = document.file
        self.past: list[Place] = []
        self.future: list[Place] = []
        self.hits: Sequence[int] = ()
        self._job, self._retracing = Job(self), False
        self._cursor.leaving.connect(self._remember)
        document.current.layout_changed.connect(self._forget_hits)
        document.file.binary_changed.connect(self._forget_places)

    def _here(self) -> list[Place]:
        return [(self._current.function, self._cursor.row)] if self._current.function else []

    def _remember(self) -> None:
        if not self._retracing:
            self.past, self.future = self.past[-_REMEMBERED:] + self._here(), []
            self.changed.emit()

    def _forget_places(self) -> None:
        self.past, self.future = [], []
        self.changed.emit()

    def _forget_hits(self) -> None:
        self._at_loop = False
        if self._current.layout is None:
            self._job.cancel()
            self.mark(())

    def _retrace(self, source: list[Place], other: list[Place]) -> None:
        if source:
            other += self._here()
            self._retracing = True
            self._current.show(*source.pop())
            self._retracing = False
            self.changed.emit()

    def back(self) -> None:
        self._retrace(self.past, self.future)

    def forward(self) -> None:
        self._retrace(self.future, self.past)

    def follow(self) -> None:
        """Goes to the target of a branch or call, a label that is named, or a return's caller."""
        if self._current.layout is None:
            return
        analysis, row = self._current.layout.analysis, self._cursor.row
        listing, flow = analysis.listing, analysis.flow
        instruction = listing.instructions[row]
        rows = list(target_rows(listing, instruction))
        if instruction.flow is Flow.RETURN:
            own = {routine.entry for routine in flow.routines if flow.block_at(row) in routine.blocks}
            rows = sorted(flow.blocks[caller].stop for caller, callee in flow.calls.items() if callee in own)
            recent = [
                at + 1 for function, at in self.past if function is self._current.function and at + 1 in rows
            ]
            rows = recent[-1:] or rows
        elif instruction.flow is Flow.NEXT:
            rows = [at for label, at in listing.labels.items() if f"`({label})" in instruction.text]
            if instruction.opcode in ("SSY", "BSSY", "PBK", "PCNT") and instruction.operands and not rows:
                named = row_named(listing, instruction.operands[-1])  # cuobjdump prints an address
                rows = [] if named is None else [named]
        neighbours = self._file.binary.functions_in(analysis.section.unit) if self._file.binary else []
        callees = [f for f in neighbours if f.name in instruction.targets]
        if rows:
            self._cursor.jump(rows[0])
            if len(rows) > 1:
                self.said.emit(f"This is the first of {len(rows):,} places that it can go to.")
        elif callees:
            self._current.show(callees[0], 0)
        elif instruction.flow is Flow.CALL and not instruction.targets:
            self.said.emit("It calls through a register. Press X for the functions that it may call.")
        elif instruction.flow in (Flow.JUMP, Flow.CALL, Flow.RETURN):
            self.said.emit("Its target is not known, or is not in this cubin.")

    def named_places(self) -> dict[str, list[int]]:
        """By each of the user's names, the rows at which things of that name start."""
        found: dict[str, list[int]] = {}
        if code := self._current.code:
            for subject, text in code.chosen.items():
                if (row := places.row_of(code.analysis, subject)) is not None:
                    bisect.insort(found.setdefault(text, []), row)
        return found

    def go_to(self, place: str) -> list[Function]:
        """If several functions have the place's name, it stays, and returns them for `go_into`."""
        layout, (name, address) = self._current.layout, search.split_place(place)
        if layout is None or self._current.function is None:
            return []
        if rows := self.named_places().get(place.strip()):
            self.step(rows, 1)
            return []
        listing, here = layout.listing, self._current.function
        found = search.functions_named(self._functions.listed, name) if name else [here]
        inner = [row for row, label in listing.subroutines.items() if name and search.is_named(label, name)]
        if inner and not any(search.is_named(function.name, name or "") for function in found):
            start = listing.addresses[inner[0]]
            self._cursor.jump(search.row_of(listing, hex(start + int(address, 16))))
        elif here in found and all(function.name == here.name for function in found):
            self._cursor.jump(search.row_of(listing, address))
        elif len(found := selection.newest(found)) > 1:
            return sorted(found, key=lambda function: function is not here)
        elif found:
            self.go_into(found[0], address)
        else:
            raise SelectionError(f"No listed function is called {name}. Check the name and the architecture.")
        return []

    def go_into(self, function: Function, address: str) -> None:
        self._job.run(
            lambda: search.row_of(function.analyse().listing, address),
            lambda row: self._current.show(function, row),
            lambda error: self.said.emit(str(error)),
        )

    def peak(self) -> None:
        """Goes to the register peak. Called again, it steps through the peaks of the other warp roles."""
        if self._current.layout:
            rows, row = self._current.layout.analysis.peak_rows, self._cursor.row
            self._cursor.light(None)
            self._cursor.jump(rows[(rows.index(row) + 1) % len(rows) if row in rows else 0])

    def main_loop(self) -> None:
        """Goes to the loop that does the most work. Called again there, it goes on to the next."""

        def done(rows: list[int]) -> None:
            row = self._cursor.row
            if rows:
                at = (rows.index(row) + 1) % len(rows) if row in rows and self._at_loop else 0
                self._cursor.jump(rows[at])
                self._at_loop = True
                if at:
                    self.said.emit(
                        f"This is loop {at + 1} of {len(rows)}, by its work. The first is the main loop."
                    )
            else:
                self.said.emit("This function has no loop that does work.")

        if layout := self._current.layout:
            self._job.run(lambda: [each.row for each in layout.study.ranked_loops], done)

    def mark(self, rows: Sequence[int]) -> None:
        self.hits = rows
        self.changed.emit()

    def visit(self, rows: Sequence[int]) -> None:
        """Marks rows, and goes to the first; or to the next, if they are marked already."""
        again = rows is self.hits
        self._cursor.light(None)
        self.mark(rows)
        if again:
            self.step(rows, 1)
        elif rows:
            self._cursor.jump(rows[0])

    def step(self, rows: Sequence[int], way: int) -> None:
        """Goes to the next (1) or the previous (-1) of some rows, and wraps around."""
        if rows:
            at = (
                bisect.bisect_right(rows, self._cursor.row)
                if way > 0
                else bisect.bisect_left(rows, self._cursor.row) - 1
            )
            self._cursor.jump(rows[at % len(rows)])

    def landmark(self, name: str, way: int) -> None:
        layout = self._current.layout

        def done(rows: list[int]) -> None:
            self._cursor.light(None)
            self.mark(rows)
            self.step(rows, way)
            self.said.emit(
                f"{name.capitalize()} {rows.index(self._cursor.row) + 1:,} of {len(rows):,}"
                if rows
                else f"This function has no {name}."
            )

        if layout:
            self._job.run(lambda: search.rows_where(layout.listing, search.LANDMARKS[name]), done)
