"""Ctrl-C and a request to terminate. A handler that raised would do so in the middle of a call from Qt."""

import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QCoreApplication, QSocketNotifier


@contextmanager
def _noted() -> Iterator[list[int]]:
    arrived: list[int] = []
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    heeded = [number for number in numbers if signal.getsignal(number) is not signal.SIG_IGN]
    handlers = {number: signal.signal(number, lambda sent, _: arrived.append(sent)) for number in heeded}
    try:
        yield arrived
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


@contextmanager
def put_off() -> Iterator[list[int]]:
    """Yields the signals that have arrived. The first takes effect at the end."""
    with _noted() as arrived:
        yield arrived
    if arrived:
        signal.raise_signal(arrived[0])


@contextmanager
def ending_the_loop() -> Iterator[None]:
    # Python runs no handler while Qt waits, but it writes the signal's number to this socket.
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    notifier = QSocketNotifier(reader.fileno(), QSocketNotifier.Type.Read)
    notifier.activated.connect(lambda: QCoreApplication.exit(128 + reader.recv(1)[0]))
    wakeup = signal.set_wakeup_fd(writer.fileno())
    try:
        with _noted():
            yield
    finally:
        signal.set_wakeup_fd(wakeup)
        notifier.setEnabled(False)
        reader.close()
        writer.close()
