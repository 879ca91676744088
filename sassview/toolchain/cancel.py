"""Lets one thread stop the work of another, without a token in every signature."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from itertools import chain, islice
from typing import TypeVar

T = TypeVar("T")
_signal: ContextVar[threading.Event | None] = ContextVar("cancel", default=None)
_wait: ContextVar[Callable[[], object] | None] = ContextVar("wait", default=None)


class Cancelled(BaseException):
    """Ends work that was cancelled. Not an Exception, so no handler mistakes it for a failure."""


@contextmanager
def stopped_by(signal: threading.Event) -> Iterator[None]:
    """Once `signal` is set, the block ends at its next checkpoint."""
    token = _signal.set(signal)
    try:
        yield
    finally:
        _signal.reset(token)


@contextmanager
def meanwhile(work: Callable[[], object]) -> Iterator[None]:
    """Does work ahead, in a thread that ends with the block. Who needs its result meets its error again."""
    stop = threading.Event()

    def run() -> None:
        with suppress(Exception, Cancelled), stopped_by(stop):
            work()

    thread = threading.Thread(target=copy_context().run, args=[run])
    thread.start()
    try:
        yield
        while thread.is_alive():
            thread.join(0.02)
            checkpoint()
    finally:
        stop.set()
        thread.join()


@contextmanager
def giving_way(wait: Callable[[], object]) -> Iterator[None]:
    """Each checkpoint of the block calls `wait`, which may let more urgent work have the interpreter."""
    token = _wait.set(wait)
    try:
        yield
    finally:
        _wait.reset(token)


def gives_way() -> bool:
    return _wait.get() is not None


def checkpoint() -> None:
    """Raises `Cancelled` if this thread's work has been stopped."""
    signal = _signal.get()
    if signal is not None and signal.is_set():
        raise Cancelled
    if wait := _wait.get():
        wait()


def paced(items: Iterable[T], every: int = 256) -> Iterator[T]:
    """With a checkpoint after so many items."""
    rest = iter(items)

    def batch() -> list[T]:
        checkpoint()
        return list(islice(rest, every))

    return chain.from_iterable(iter(batch, []))


def pause(seconds: float) -> None:
    """Sleeps, and can be cancelled meanwhile."""
    (_signal.get() or threading.Event()).wait(seconds)
    checkpoint()


@contextmanager
def holding(lock: threading.Lock) -> Iterator[None]:
    """Takes a lock, and can be cancelled while it waits for it."""
    while not lock.acquire(timeout=0.02):
        checkpoint()
    try:
        yield
    finally:
        lock.release()
