"""The CPU time that a container or a cluster's job may use, which the count of cores does not show."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

_MEMBERSHIPS, _MOUNT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def _limits() -> Iterator[float]:
    for line in _MEMBERSHIPS.read_text(errors="surrogateescape").splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        # cgroup v2 names no controllers. In a container, the top of the mount is its own group.
        names = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
        own = PurePosixPath(group.lstrip("/"))
        for each in (own, *own.parents):
            with suppress(OSError, ValueError):  # "max" is no limit, and neither is -1
                texts = [(_MOUNT / controllers / each / name).read_text() for name in names]
                quota, period = map(int, " ".join(texts).split())
                if quota > 0:
                    yield quota / period


def cores() -> int | None:
    """Rounded up. None where there is no quota."""
    with suppress(OSError, ValueError):
        return min(map(math.ceil, _limits()), default=None)
    return None
