"""Runs the open kernel in a job, steps it, and hands each position to the tab."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Signal

from sassview.analysis.emulation import launch_words
from sassview.binary.triple import Triple
from sassview.errors import SassviewError
from sassview.gui.emulation import shared_picture
from sassview.gui.emulation.shared_picture import Words
from sassview.gui.state.document import Document
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_stop import Shown, prepared
from sassview.model.emulation import trials
from sassview.model.emulation.result import Emulation, Hazard
from sassview.model.emulation.session import Session
from sassview.model.emulation.stepping import Position, Stepper
from sassview.model.function import Function
from sassview.model.overlays.emulated import EMULATED
from sassview.model.pseudo import kept
from sassview.model.scenario import binding
from sassview.model.scenario.launch import Launch
from sassview.model.scenario.scenario import Recording
from sassview.sass import registers

if TYPE_CHECKING:
    from sassview.model.causes.replay import Replay

Move = Callable[[Stepper], str | None]  # gives what to say
_FIRST = (0, 0, 0)
_REGISTER = re.compile(r"\b(U?[RP]\d+)(?:\.64)?(?= = )")


class _Seen(NamedTuple):
    position: Position
    shown: Shown
    shared: Words
    message: str


def _with_names(shown: Shown) -> Shown:
    """The values beside the rows go by the names that the pseudo-code has for them."""
    code = kept.latest(shown.function.analyse())

    def named(row: int, note: str) -> str:
        def name(found: re.Match[str]) -> str:
            bit = registers.BIT_OF[found[1]]
            own, other = (code.value(row, each, source="→" not in note).text for each in (bit, bit ^ 1))
            return own + (".hi" if bit & 1 else ".lo") * (own == other and found[0] == found[1])

        return _REGISTER.sub(name, note)

    notes = {row: named(row, note) for row, note in shown.annotations.notes.items()}
    return shown._replace(annotations=shown.annotations._replace(notes=notes))


class Runner(QObject):
    """Moves that are asked for while it is busy are all made, and only the last position is shown."""

    changed = Signal()
    ran = Signal(object)  # with the launch as it was typed

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document, self.job, self._counts_job = document, Job(self), Job(self)
        self._session: Session | None = None
        self._stepper: Stepper | None = None
        self._moves, self._functions = deque[Move](), dict[str, Function]()
        self.result: Emulation | None = None
        self.hazard: Hazard | None = None  # the one whose moment is in sight
        self.position: Position | None = None
        self.shared: Words | None = None
        self.running, self.message = False, ""
        document.current.layout_changed.connect(self._follow)
        document.file.binary_changed.connect(self.end)

    def end(self) -> None:
        """Also cancels a run."""
        self.job.cancel()
        had_run = self.position is not None
        self._session = self._stepper = self.result = self.hazard = self.position = self.shared = None
        self.running, self.message, self._moves, self._functions = False, "", deque(), {}
        if had_run:
            self._document.stop.present(None, "")
        self._follow()
        self.changed.emit()

    def run(self, read: Callable[[], Launch], whole: Callable[[Launch], Launch]) -> None:
        """`read` gives what was typed, and `whole` the launch that follows from it."""
        function = self._document.current.function
        if function is None:
            return
        self.end()

        def work() -> Iterator[Callable[[], None]]:
            binding.bound(function.analyse(), given := read())
            session = trials.fitted(whole(given), partial(Session, function))
            result, stepper = session.run(progress=self.job.progressed.emit), Stepper(session)
            yield lambda: self._take(function, session, stepper, result, given)

        self.running, self.message = True, "Running…"
        self.changed.emit()
        self.job.stream(work, lambda done: done(), self._failed)

    def replay(self, plan: Callable[[], "Replay"]) -> None:
        """One block of a recorded launch, up to its fault or its wait."""
        self.end()

        def work() -> Iterator[Callable[[], None]]:
            session, result = (found := plan()).run()
            yield lambda: self._take_replay(found, session, result)

        self.running, self.message = True, "Replaying…"
        self.changed.emit()
        self.job.stream(work, lambda done: done(), self._failed)

    def _take_replay(self, plan: "Replay", session: Session, result: Emulation) -> None:
        assert isinstance(plan.kernel, Function)
        self._session, self._stepper, self.result = session, Stepper(session), result
        self.running, self.message, self._functions = False, "", {plan.kernel.name: plan.kernel}
        self._move(lambda own: plan.arrive(own, result))
        self.changed.emit()

    def _take(
        self, function: Function, session: Session, stepper: Stepper, result: Emulation, given: Launch
    ) -> None:
        self._session, self._stepper, self.result, self.running, self.message = (
            session,
            stepper,
            result,
            False,
            "",
        )
        self._functions = {function.name: function}
        self.ran.emit(given)
        self._follow()
        if result.hazards:
            self.open(result.hazards[0])
        else:
            self._move(lambda own: own.focus(*(session.stopped_at or (_FIRST, _FIRST, 0))))
        self.changed.emit()

    def _failed(self, error: SassviewError) -> None:
        self.running, self.message = False, str(error)
        self._moves.clear()
        self.changed.emit()

    def _follow(self) -> None:
        """Lends the counts of the function in sight. Another kernel ends the run."""
        current, session, function = self._document.current, self._session, self._document.current.function
        self._counts_job.cancel()
        if session and function and function.kind == "kernel" and function is not session.function:
            self.end()
            return

        def done(recording: Recording) -> None:
            current.set_recording(self, recording)
            current.lend_columns(self, (EMULATED.name,) * (recording.emulated is not None))

        if session and function and current.layout and function.unit is session.function.section.unit:
            outcome = self.result.outcome(function.name) if self.result else None
            self._counts_job.run(
                lambda: Recording(emulated=tuple(session.executed(function.name).items()), outcome=outcome),
                done,
            )
        elif self in current.scenarios.recordings:
            done(Recording())

    def _move(self, move: Move, hazard: Hazard | None = None) -> None:
        stepper, session, binary = self._stepper, self._session, self._document.file.binary
        moves, functions = self._moves, self._functions
        if not (stepper and session and binary):
            return

        def work() -> _Seen:
            message = None
            while moves:
                message = moves[0](stepper)
                moves.popleft()
            position = stepper.position()
            if (name := position.site.function) not in functions:
                own = functions[session.function.name]
                functions[name] = next(
                    each
                    for each in binary.functions(arch=own.section.arch, cubin=own.cubin)
                    if each.name == name and each.unit is own.unit
                )
            shown = _with_names(
                prepared(functions[name], position.snapshot, position.site.row if hazard else None)
            )
            first = launch_words.RESERVED * (position.site.listing.sm >= 90)
            return _Seen(position, shown, shared_picture.words(first, *stepper.shared()), message or "")

        def done(seen: _Seen) -> None:
            self.position, self.shared, self.message, self.hazard = (
                seen.position,
                seen.shared,
                seen.message,
                hazard,
            )
            self._document.stop.present(seen.shown, "")
            self.changed.emit()

        moves.append(move)
        self.job.run(work, done, self._failed)

    def open(self, hazard: Hazard) -> None:
        self._move(lambda own: own.visit(hazard), hazard)

    def focus(self, block: Triple, thread: Triple) -> None:
        self._move(lambda own: own.focus(block, thread))

    def seek(self, step: int) -> None:
        self._move(lambda own: own.seek(step))

    def move_on(self, how: str, direction: int = 1, until: tuple[str, int] | None = None) -> None:
        """By an instruction, by a line, or to a breakpoint."""
        points = {*self._document.stop.breakpoints, *filter(None, [until])}

        def move(own: Stepper) -> str | None:
            step = own.step if how == "instruction" else own.line
            if own.run(direction, points) if how == "continue" else step(direction):
                return None
            return (
                own.limit or "That is its last instruction."
                if direction > 0
                else "That is its first instruction."
            )

        self._move(move)

    def to_write(self, text: str, direction: int) -> None:
        def move(own: Stepper) -> str:
            own.watch(text)
            if (write := own.to_write(direction)) is None:
                return f"No thread writes {text} {'after' if direction > 0 else 'before'} this."
            return f"This row changes {text} from {write.before:#x} to {write.after:#x}."

        self._move(move)
