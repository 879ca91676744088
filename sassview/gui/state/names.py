"""The names that the user has given in the open function, and the history of their changes."""

from collections import defaultdict
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, Signal

from sassview.binary import names
from sassview.errors import SassviewError, SelectionError
from sassview.gui.state.bookmarks import Bookmarks
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_function import OpenFunction
from sassview.model.analysis import Analysis
from sassview.model.naming import chosen, places
from sassview.model.naming.chosen import Change
from sassview.model.naming.subjects import Chosen
from sassview.model.pseudo import kept

Step = list[Change]  # what one Undo takes back


def _identity(analysis: Analysis) -> object:
    """What stays when a function is built again, even with other parameters."""
    section = analysis.section
    return names.without_signature(names.without_hashes(section.demangled)), section.cubin


def _title(text: str) -> str:
    return f"“{text}”" if text else "its automatic name"


class Names(QObject):
    """A name is stored before it is shown. Each function has its own history, for as long as the tab."""

    changed = Signal()  # the history
    said = Signal(str)

    def __init__(self, current: OpenFunction, bookmarks: Bookmarks) -> None:
        super().__init__(current)
        self._current, self._bookmarks = current, bookmarks
        self._poll_job, self._carry_job = Job(self, awaited=False), Job(self)
        self._histories = defaultdict[str, tuple[list[Step], list[Step]]](lambda: ([], []))
        self._named: dict[str, Analysis] = {}  # by digest, the functions that had names when last seen
        self._damaged = False
        bookmarks.timer.timeout.connect(self._poll)
        current.layout_changed.connect(self._start)
        current.names_changed.connect(self._note)

    @property
    def _history(self) -> tuple[list[Step], list[Step]]:
        code = self._current.code
        return self._histories[chosen.digest(code.analysis)] if code else ([], [])

    @property
    def can_undo(self) -> bool:
        return bool(self._history[0])

    @property
    def can_redo(self) -> bool:
        return bool(self._history[1])

    def _note(self) -> None:
        if code := self._current.code:
            self._named.pop(digest := chosen.digest(code.analysis), None)
            if code.chosen:
                self._named[digest] = code.analysis

    def _start(self) -> None:
        self._poll_job.cancel()
        self._carry_job.cancel()
        self._damaged = False
        if code := self._current.code:
            if earlier := self._earlier_build(code.analysis):
                self._carry_job.run(
                    partial(self._carry, earlier, code.analysis), partial(self._carried, earlier), self._fail
                )
            self._note()
        self.changed.emit()

    def _earlier_build(self, new: Analysis) -> Analysis | None:
        builds = [
            each
            for each in reversed(self._named.values())
            if each.section.unit.workspace is not new.section.unit.workspace
            and _identity(each) == _identity(new)
        ]
        previous = (
            self._current.previous.analysis if self._current.previous and self._current.rebuilt else None
        )
        same = (e for e in builds if e.section.name == new.section.name or e is previous)
        found = next(same, None)
        return found if found and chosen.digest(found) != chosen.digest(new) else None

    @staticmethod
    def _carry(old: Analysis, new: Analysis) -> tuple[int, Chosen]:
        from sassview.model.naming import rebuilt

        stored, carried = chosen.load(new), rebuilt.names(old, kept.latest(old).chosen, new)
        if carried:
            chosen.save(new, *(Change(each, stored.get(each, ""), text) for each, text in carried.items()))
        return len(carried), chosen.load(new)

    def _carried(self, old: Analysis, result: tuple[int, Chosen]) -> None:
        self._poll_job.cancel()
        self._named.pop(chosen.digest(old), None)
        self._current.set_names(result[1])
        if left := len(kept.latest(old).chosen) - result[0]:
            self.said.emit(
                f"Of your names, {result[0]:,} moved to the new build. {left:,} stay with the old code, "
                "which has changed too much."
            )

    def _fail(self, error: SassviewError) -> None:
        self.said.emit(str(error))

    def _poll(self) -> None:
        """Takes what other windows wrote. The warning bar tells of a file that cannot be read."""
        if (code := self._current.code) and not self._poll_job.busy:
            self._poll_job.run(partial(chosen.load, code.analysis), self._take, self._unreadable)

    def _unreadable(self, _: SassviewError) -> None:
        self._damaged = True

    def _take(self, stored: Chosen) -> None:
        damaged, self._damaged = self._damaged, False
        if damaged and not stored and self._current.code and self._current.code.chosen:
            try:
                self._store(*self._all())  # the file was set aside
            except SassviewError as error:
                self._fail(error)
        else:
            self._current.set_names(stored)

    def _all(self) -> list[Change]:
        assert self._current.code is not None
        return [Change(subject, "", text) for subject, text in self._current.code.chosen.items()]

    def _store(self, *changes: Change) -> Chosen:
        assert self._current.code is not None
        analysis, shown = self._current.code.analysis, self._all()
        self._poll_job.cancel()
        if remark := chosen.save(analysis, *changes):
            changed = {each.subject for each in changes}
            chosen.save(analysis, *(each for each in shown if each.subject not in changed))
            self._bookmarks.tell(remark)
        self._current.set_names(now := chosen.load(analysis))
        return now

    def rename(self, analysis: Analysis, seen: Chosen, text: str) -> None:
        """`seen` has the subjects, each with the user's name when they began to type. Raises if it fails."""
        code = self._current.code
        if code is None or chosen.digest(code.analysis) != chosen.digest(analysis):
            raise SelectionError(
                "The code has changed meanwhile. Press Esc, and choose what to rename again."
            )
        new = chosen.checked(analysis, code.chosen, next(iter(seen)), text)
        if not (changes := [Change(subject, old, new) for subject, old in seen.items() if old != new]):
            return
        before: Chosen = {}
        with suppress(SassviewError):  # storing sets a damaged file aside, or says what is wrong
            before = chosen.load(analysis)
        now = self._store(*changes)
        step = [
            Change(each, before.get(each, code.chosen.get(each, "")), now.get(each, ""))
            for each, _, _ in changes
        ]
        done, undone = self._history
        done.append(step)
        undone.clear()
        if step[0].new != new:
            self.said.emit(f"Another window has named it too, so it is now {_title(step[0].new)}.")
        self.changed.emit()

    def _retrace(self, verb: str, source: list[Step], other: list[Step]) -> None:
        if not (source and (code := self._current.code)):
            return
        step = [each.reversed() for each in source[-1]]
        try:
            now = self._store(*step).get(step[0].subject, "")
        except SassviewError as error:
            self._fail(error)
            return
        source.pop()
        other.append(step)
        what = places.all_described(code.analysis, [each.subject for each in step])
        self.said.emit(f"{verb}: {what} has gone from {_title(step[0].old)} to {_title(now)}.")
        self.changed.emit()

    def undo(self) -> None:
        self._retrace("Undone", *self._history)

    def redo(self) -> None:
        self._retrace("Redone", *reversed(self._history))
