"""A figure as a gate takes it."""

from typing import NamedTuple


class Judged(NamedTuple):
    """None is unknown, and then `reason` says why. For a known figure it may say where."""

    value: float | None
    reason: str = ""
