"""What a user asked the window to show."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from sassview.binary.architecture import Architecture
from sassview.model.binary import Binary
from sassview.model.scenario import typed
from sassview.model.scenario.launch import Launch


@dataclass(frozen=True)
class Request:
    """A file to open, with the function and the view to start at."""

    path: Path
    name: str | None = None
    index: int | None = None
    arch: Architecture | None = None
    cubin: str | None = None
    view: str = "listing"
    raw: str | None = None  # the architecture, for a file of raw instructions
    base: int = 0
    flags: str = ""  # for the compiler, if the file is a source
    at: str | None = None  # an address, a label, kernel+0xe0 or file.cu:14
    run: Sequence[str] | None = None  # the program's arguments, to run it under cuda-gdb
    hint: str = ""  # what to try, above an example
    launch: Launch = field(default_factory=Launch)  # what was typed
    opened_early: Future[Binary | None] | None = field(default=None, compare=False)

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> Self:
        """From the plain values that one start of the program hands to another."""
        arch = Architecture.parse(fields["arch"]) if fields["arch"] else None
        launch = typed.launch(**fields.get("launch", {}))
        parsed: dict[str, Any] = fields | {"path": Path(fields["path"]), "arch": arch, "launch": launch}
        return cls(**parsed)

    @property
    def names_function(self) -> bool:
        return (
            self.name is not None or self.index is not None or self.cubin is not None or self.at is not None
        )

    def open(self) -> Binary:
        early = self.opened_early.result() if self.opened_early else None
        return early or Binary(
            self.path, self.raw, self.base, self.arch or self.launch.architecture, self.flags
        )
