"""Where the functions of a program under cuda-gdb lie on the GPU."""

import re
from collections.abc import Callable
from contextlib import suppress

from sassview.model.function import Function
from sassview.toolchain.gdb import ADDRESS, Gdb, RefusedError

_SYMBOL = re.compile(r"(?: \+ (\d+))? in section \.text\.(\S+)")


class LoadedCode:
    """`find` gives the function of a mangled name for a GPU, if the open file has it."""

    def __init__(self, gdb: Gdb, find: Callable[[str, int | None], Function | None]) -> None:
        self._gdb, self._find = gdb, find
        self.bases: dict[str, int] = {}  # of the functions that are known to be loaded
        self._sm: int | None = None

    def _symbol(self, address: int) -> tuple[str, int] | None:
        """The section's function, and the offset from the nearest symbol."""
        self._gdb.ask(f'-interpreter-exec console "info symbol {address:#x}"')
        found = _SYMBOL.search("".join(self._gdb.console))
        return (found[2], int(found[1] or 0)) if found else None

    def base(self, name: str) -> int | None:
        """None until it is loaded. Before that, its name stands for the stub on the host."""
        if name not in self.bases and re.fullmatch(r"[\w$.]+", name):
            with suppress(RefusedError):
                found = ADDRESS.search(self._gdb.evaluate(f"&'{name}'"))
                if found and self._symbol(int(found[0], 16)) == (name, 0):
                    self.bases[name] = int(found[0], 16)
        return self.bases.get(name)

    def place(self, pc: int) -> tuple[Function, int] | None:
        if self._sm is None:
            devices = self._gdb.ask("-cuda-info-devices")["InfoCudaDevicesTable"]["body"]
            current = max(devices, key=lambda each: each.get("current") == "*")
            self._sm = int(re.sub(r"\D", "", current.get("sm_type", "")) or 0)
        known = [
            name
            for name, base in self.bases.items()
            if (function := self._find(name, self._sm)) and 0 <= pc - base < function.code_bytes
        ]
        name = known[0] if known else (self._symbol(pc) or ("",))[0]
        function, base = self._find(name, self._sm), self.base(name)
        row = function.listing.row_at(pc - base) if function and base else None
        return (function, row) if function and row is not None else None
