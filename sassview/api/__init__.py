"""The objects that scripts, the commands and the window all work with."""

import os
from pathlib import Path

from sassview.api.binary import Binary
from sassview.api.function import Function
from sassview.sass.registers import names as register_names

__all__ = ["Binary", "Function", "open", "register_names"]


def open(path: str | os.PathLike[str], *, binary: str | None = None, base: int = 0) -> Binary:
    """Indexes a file. Nothing is unpacked or disassembled until it is asked for.

    With an architecture as `binary`, the file is raw instructions, the first of them at `base`.
    """
    return Binary(Path(path), binary, base)
