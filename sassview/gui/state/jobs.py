"""Runs work off the GUI thread. In each Job the latest request wins, so no backlog can form."""

import sys
import threading
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from sassview.errors import SassviewError
from sassview.gui.state import right_of_way, threads
from sassview.toolchain import cancel

T = TypeVar("T")
OnError = Callable[[SassviewError], None]
_SHUT = "jobs_shut"  # a property of the object under which no job may start any more


def _nothing(*_: object) -> None:
    pass


class Job(QObject):
    """Runs one request at a time on a worker thread, and calls back on the GUI thread."""

    progressed = Signal(float)  # the work may send the share that is done
    _posted = Signal(object, object)  # the request's stop signal, and what to call on the GUI thread

    def __init__(self, parent: QObject, *, awaited: bool = True) -> None:
        """A job that is not `awaited` works ahead, and no view waits for it."""
        super().__init__(parent)
        self.awaited = awaited
        self._stop = threading.Event()
        self._ended: threading.Event | None = None  # of the work that has a thread
        self._next: Callable[..., None] | None = None
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._ended is not None

    def run(
        self, work: Callable[[], T], done: Callable[[T], object] = _nothing, failed: OnError = _nothing
    ) -> None:
        self.stream(lambda: [work()], done, failed)

    def stream(
        self,
        work: Callable[[], Iterable[T]],
        each: Callable[[T], object],
        failed: OnError,
        end: Callable[[], None] = _nothing,
    ) -> None:
        self.cancel()
        if self._is_shut():
            return
        self._stop = threading.Event()
        self._next = partial(self._work, self._stop, work, each, failed, end)
        if not self.busy:
            self._start_next()

    def cancel(self) -> None:
        self._stop.set()
        self._next = None

    def finish(self) -> None:
        """Cancels, and waits for the thread and for any tool that it started."""
        self.cancel()
        if self._ended:
            self._ended.wait()

    def _is_shut(self) -> bool:
        owner = self.parent()
        while owner is not None and not owner.property(_SHUT):
            owner = owner.parent()
        return owner is not None

    def _start_next(self) -> None:
        work, self._next = self._next, None
        self._ended = threading.Event() if work else None
        if work:
            threads.start(partial(work, self._ended))

    def _work(
        self,
        stop: threading.Event,
        work: Callable[[], Iterable[Any]],
        each: Callable[[Any], object],
        failed: OnError,
        end: Callable[[], None],
        ended: threading.Event,
    ) -> None:
        try:
            with cancel.stopped_by(stop), cancel.giving_way(right_of_way.give_way):
                cancel.checkpoint()
                for result in work():
                    self._posted.emit(stop, partial(each, result))
                    cancel.checkpoint()
            self._posted.emit(stop, end)
        except cancel.Cancelled:
            pass
        except SassviewError as error:
            self._posted.emit(stop, partial(failed, error))
        except Exception as error:
            self._posted.emit(
                stop, partial(failed, SassviewError(f"Unexpected {error!r}. Please report it."))
            )
            self._posted.emit(None, partial(sys.excepthook, type(error), error, error.__traceback__))
        finally:
            try:
                self._posted.emit(None, self._start_next)
            finally:
                ended.set()

    def _deliver(self, stop: threading.Event | None, call: Callable[[], object]) -> None:
        if stop is None or not stop.is_set():
            with right_of_way.taken():
                call()


def awaited_under(owner: QObject) -> Job | None:
    """One that is busy."""
    return next((each for each in owner.findChildren(Job) if each.busy and each.awaited), None)


def shut(owner: QObject) -> None:
    """Ends every job under an object for good, so that a timer or a queued signal cannot start another."""
    owner.setProperty(_SHUT, True)
    jobs = owner.findChildren(Job)
    for job in jobs:
        job.cancel()
    right_of_way.release()
    for job in jobs:
        job.finish()
