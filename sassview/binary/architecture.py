"""Names of GPU architectures."""

import re
from typing import NamedTuple

from sassview.errors import SelectionError


class Architecture(NamedTuple):
    """A compilation target, such as sm_90 or sm_90a."""

    sm: int
    suffix: str = ""  # "a": this chip only; "f": this family; "?": a guess, for text that names none

    @property
    def if_known(self) -> str | None:
        """As JSON and CSV give it."""
        return None if self.suffix == "?" else str(self)

    def __str__(self) -> str:
        return f"sm_{self.sm}{self.suffix}"

    @property
    def plain(self) -> "Architecture":
        """Without its suffix. Lists show sm_90a together with sm_90."""
        return Architecture(self.sm)

    def covers(self, other: "Architecture") -> bool:
        """Whether this, as a filter, selects `other`: sm_90 selects sm_90a too, but sm_90a only itself."""
        return self.sm == other.sm and self.suffix in ("", other.suffix)

    @classmethod
    def parse(cls, text: str) -> "Architecture":
        match = re.fullmatch(r"(?:sm_?|compute_)?([0-9]{1,2})\.?([0-9])([af?]?)", text.strip().lower())
        if match is None:
            raise SelectionError(f"{text!r} is not an architecture. Write it as sm_90, 90 or 9.0.")
        return cls(int(match[1] + match[2]), match[3])
