"""The other file of a comparison."""

from pathlib import Path

from sassview.errors import SelectionError
from sassview.features.diff import pairing
from sassview.gui.state.open_file import functions_like
from sassview.model import selection
from sassview.model.binary import Binary
from sassview.model.function import Function
from sassview.model.study import Study


class ComparedFile:
    """A file that is opened when the first counterpart is asked for."""

    def __init__(self, path: Path, flags: str) -> None:
        self.path, self._flags = path, flags
        self.binary: Binary | None = None

    def counterpart(self, function: Function) -> Study:
        if self.binary is None:
            self.binary = Binary(self.path, arch=function.arch.rstrip("?"), flags=self._flags)
        others = functions_like(function, self.binary)
        paired = pairing.pairs(selection.newest(others), [function], across_architectures=True)[0][0]
        old = paired or selection.successor(function, others)
        if old is None:
            raise SelectionError(
                f"{self.path.name} has no such function. Choose one with Compare with Function."
            )
        return old.study()

    def close(self) -> None:
        if self.binary:
            self.binary.close()
