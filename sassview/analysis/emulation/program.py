"""The code of a run: the kernel, and each function from when it is first called. A row counts through all."""

import bisect
import re
from typing import NamedTuple

from sassview.analysis.emulation.setup import Module, Pointer, StoppedError
from sassview.binary import names
from sassview.sass.instruction import Instruction
from sassview.sass.listing import Listing, Location

_FUNCTION_SHIFT = 32  # the kernel is at address 0, so that its jump tables need no patching
_SYMBOL = re.compile(
    r"(?:32@(?P<half>lo|hi)|fun@\w+|[`(])*(?P<name>[\w$.]+)"
    r"(?: ?\+ ?(?:(?P<label>[\w$.]+)@srel|(?P<offset>-?0x[0-9a-f]+)))?\)*"
)


class Site(NamedTuple):
    """A row of one function."""

    function: str
    listing: Listing
    row: int

    @property
    def address(self) -> int:
        return self.listing.addresses[self.row]

    @property
    def instruction(self) -> Instruction:
        return self.listing.instructions[self.row]

    @property
    def source(self) -> Location | None:
        return self.listing.own_line(self.row)


class Program:
    """Gives each function an address, and each row a number."""

    def __init__(self, module: Module, kernel: str) -> None:
        self.module, self.kernel = module, kernel
        self._numbers: dict[str, int] = {}
        self._names: list[str] = []
        self._first_rows: dict[str, int] = {}
        self._starts: list[int] = []
        self._loaded: list[tuple[str, Listing]] = []
        self.rows = 0
        self.row_at(self.address_of(kernel))
        self.listing = self._loaded[0][1]

    def address_of(self, function: str) -> int:
        if function not in self._numbers:
            self._numbers[function] = len(self._names)
            self._names.append(function)
        return self._numbers[function] << _FUNCTION_SHIFT

    def function_at(self, address: int) -> str:
        number = address >> _FUNCTION_SHIFT
        return self._names[number] if number < len(self._names) else ""

    def row_at(self, address: int) -> int | None:
        if not (name := self.function_at(address)):
            return None
        if (listing := self.module.listing(name)) is None:
            raise StoppedError(
                f"It calls {self.title(name)}, whose code is not in this cubin. Open the linked program."
            )
        if name not in self._first_rows:
            self._first_rows[name] = self.rows
            self._starts.append(self.rows)
            self._loaded.append((name, listing))
            self.rows += len(listing) + 1  # a spare row catches threads that run past the end
        offset = address & (1 << _FUNCTION_SHIFT) - 1
        row = listing.row_at(offset) if offset else 0
        return None if row is None else self._first_rows[name] + row

    def site(self, row: int) -> Site:
        number = bisect.bisect_right(self._starts, row) - 1
        return Site(*self._loaded[number], row - self._starts[number])

    @staticmethod
    def title(function: str) -> str:
        return names.printable(names.shorten(names.without_signature(names.demangle(function)), 60))

    def place(self, row: int) -> str:
        name, listing, own = self.site(row)
        text = names.printable(listing.place(min(own, len(listing) - 1)))
        return text if name == self.kernel else f"{text} in {self.title(name)}"

    def symbol(self, row: int, text: str) -> tuple[Pointer | int, int]:
        """What an operand names, and the first of its bits that the operand takes."""
        name, listing, _ = self.site(row)
        if text.lstrip("-").startswith("0x"):
            return Pointer(name, int(text, 16)), 0
        parts = _SYMBOL.fullmatch(text)
        found: Pointer | int | None = None
        if parts and (label := parts["label"] or parts["name"]) in listing.labels:
            found = Pointer(name, listing.addresses[listing.labels[label]])
        elif parts:
            found = self.module.symbol(name, parts["name"], bool(parts["half"]))
        if parts is None or found is None:
            raise StoppedError(
                f"The address of {names.printable(parts['name'] if parts else text)} is not known. "
                "Open the linked program, or its cubin."
            )
        offset = int(parts["offset"] or "0", 16)
        found = found + offset if isinstance(found, int) else found._replace(offset=found.offset + offset)
        return found, 32 * (parts["half"] == "hi")
