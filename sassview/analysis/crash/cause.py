"""Why a run failed."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Kind(StrEnum):
    """The `id` of a cause."""

    NULL_POINTER = "null-pointer"
    INDEX_OVERFLOW = "index-overflow"
    BAD_INDEX = "bad-index"
    MISALIGNED_OFFSET = "misaligned-offset"
    SHARED_TOO_SMALL = "shared-too-small"
    MISSING_BARRIER = "missing-barrier"
    DIVERGENT_BARRIER = "divergent-barrier"
    MISSING_ARRIVAL = "missing-arrival"
    RECURSION = "recursion"
    ASSERTION = "assertion"


@dataclass(frozen=True)
class Cause:
    """Without an `id`, the message says what is known, and the fix what would settle it."""

    id: Kind | None
    message: str  # one sentence
    fix: str
    addresses: tuple[int, ...] = ()  # of the instructions to look at, the one to mend first
    details: tuple[str, ...] = ()
    expression: tuple[str, ...] = ()  # an address or a condition, and then the same with the thread's numbers

    def to_dict(self) -> dict[str, Any] | None:
        """`cause` in `sassview crash --json`."""
        if self.id is None:
            return None
        lists = {name: list(getattr(self, name)) for name in ("addresses", "details", "expression")}
        return {"id": self.id.value, "message": self.message, "fix": self.fix} | lists
