"""Locks that work in any folder. A cluster's home folder may refuse those of the system."""

import functools
import sys
import tempfile
import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path

_EMPTY_SECONDS = 60


def held(path: Path, seconds: float, *, wait: bool = True) -> AbstractContextManager[object]:
    """The lock is a file, which every machine sees. Waiting `seconds` in vain is a `TimeoutError`.

    Its holder keeps renewing it. So one that was killed, on any machine, loses it within that time.
    """
    import filelock  # it loads asyncio, which a command that only reads should not wait for

    with suppress(OSError):  # a power cut can leave it empty, and such a lock would never expire
        if not (status := path.stat()).st_size and time.time() - status.st_mtime > _EMPTY_SECONDS:
            path.unlink()
    lease = filelock.SoftFileLease(path, lease_duration=0.8 * seconds)
    return lease.acquire(seconds if wait else 0, poll_interval=0.002)


@functools.cache
def refused_in(folder: Path) -> bool:
    """Whether the system's locks fail there. SQLite would take that for another process's lock."""
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        probe = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
    except OSError:
        return False
    with probe:
        try:
            fcntl.lockf(probe, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return True
    return False
