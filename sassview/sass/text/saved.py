"""Cuts a saved or pasted listing into cubins and functions."""

import functools
import operator
import re
from dataclasses import dataclass, field, replace
from itertools import pairwise

from sassview.binary.architecture import Architecture
from sassview.sass import control
from sassview.sass.instruction import decode
from sassview.sass.listing import Listing
from sassview.sass.text import parser, pasted

_HEADING = re.compile(
    r"\n[ \t]*+(?:code for sm_(?P<cubin>[0-9]{2,3}[af]?)\b"
    r"|\.target[ \t]+sm_(?P<target>[0-9]{2,3}[af]?)\b"
    r"|\.headerflags[^\n]*?EF_CUDA_SM(?P<flags>[0-9]{2,3})\b"
    r"|Function : (?P<function>[^\n]*\S)"
    r"|\.section[ \t]+(?P<section>[^,\s]+))"
)
_ADDRESS = re.compile(r"\n[ \t]*+/\*([0-9a-f]{4,15})\*/[ \t]++[{@A-Z]")
_TITLE = re.compile(r"\n([A-Za-z_][\w$]*):")
_WORD = re.compile(r"/\* 0x([0-9a-f]{16}) \*/")
_SPILL = re.compile(r"\*/([^;\n]{0,200}?)\(\*\"SpillRefill")
_REGISTERS = re.compile(r"SHI_REGISTERS=(\d{1,3})\b")
_CONTROL = re.compile(r"/\* control (\d{1,6}) \*/")
_WARNING = re.compile(r"\n//! (.*)")
_GAP = (
    "The text leaves out the instructions that follow this one, so it stands for them, and is "
    "taken to read and write every register."
)
_UNNAMED = Architecture(0, "?")


@dataclass
class SavedFunction:
    """The text of one function in a saved listing."""

    name: str
    text: str
    addresses: list[int]
    sm: int = 0

    @property
    def _base(self) -> int:
        """Before sm_70, a control word stands before the first instruction."""
        return self.addresses[0] & (~0 if self.sm >= control.FIRST_WIDE_SM else ~31)

    @property
    def size(self) -> int:
        return max(0, self.addresses[-1] + control.instruction_size(self.sm) - self._base)

    @property
    def kernel(self) -> bool:
        """cuobjdump does not mark kernels, but only a kernel starts by loading the stack pointer."""
        head = self.text[: 1 << 16]
        return bool("STO_CUDA_ENTRY" in head or pasted.STACK_POINTER_LOAD.search(head))

    @property
    def placed(self) -> bool:
        """False where the addresses were counted from an unknown start, and so mean nothing as targets."""
        return pasted.UNKNOWN_TARGET not in self.text

    @property
    def registers(self) -> int | None:
        found = _REGISTERS.search(self.text)
        return int(found[1]) if found else None

    @property
    def spills(self) -> int | None:
        """In bytes. Without nvdisasm's marks, any use of local memory may be a spill."""
        if "SpillRefill" not in self.text:
            return None if "STL" in self.text or "LDL" in self.text else 0
        marked = (decode(found[1], self.sm) for found in _SPILL.finditer(self.text))
        return sum(each.access_bytes for each in marked if each.opcode.startswith(("ST", "LD")))

    def listing(self) -> Listing:
        code = b"".join(bytes.fromhex(word)[::-1] for word in _WORD.findall(self.text))
        if self.sm >= control.FIRST_WIDE_SM and len(code) == self.size - 8 and self.addresses[1:]:
            *_, last = _ADDRESS.finditer(self.text)
            if len(_WORD.findall(self.text, last.start())) == 1:  # the copy ends inside an instruction
                cut = f"\n//! The text ends inside the instruction at 0x{last[1]}, which is left out."
                text = self.text[: last.start()] + cut
                return replace(self, text=text, addresses=self.addresses[:-1]).listing()
        code = code if len(code) == self.size else b""
        listing = parser.parse(
            self.text, self.sm, kernel=self.kernel, code=code, base=self._base, renumber=False
        )
        listing = replace(listing, warnings=tuple(_WARNING.findall(self.text)))
        if code:
            return listing
        if len(groups := _CONTROL.findall(self.text)) == len(listing):
            listing = replace(listing, controls=[control.unpack(int(group) % (1 << 17)) for group in groups])
        return _with_gaps_marked(listing)


def _with_gaps_marked(listing: Listing) -> Listing:
    size = control.instruction_size(listing.sm)
    gaps = [
        row
        for row, (address, following) in enumerate(pairwise(listing.addresses))
        if following - address > size and (size == 16 or following - address > 16 or following % 32 != 8)
    ]
    if not gaps:
        return listing
    instructions = list(listing.instructions)
    named = functools.reduce(operator.or_, (each.reads | each.writes for each in instructions))
    for row in gaps:
        instructions[row] = replace(instructions[row], doubt=_GAP, reads=named, writes=named)
    warning = f"The text leaves out instructions, first after 0x{listing.address_text(gaps[0])}."
    return replace(listing, instructions=instructions, warnings=(*listing.warnings, warning))


@dataclass
class Part:
    """The functions of one cubin. Where the text names no architecture, it is guessed and marked "?"."""

    arch: Architecture = _UNNAMED
    functions: list[SavedFunction] = field(default_factory=list)

    @property
    def sm(self) -> int:
        return self.arch.sm


def _likely_sm(functions: list[SavedFunction]) -> int:
    """Guesses the architecture from the instruction size and the syntax."""
    if any(address % 16 for function in functions for address in function.addresses):
        return 52
    text = "".join(function.text for function in functions)
    if "LDCU" in text:
        return 120
    if "desc[" in text or "LDC R1, " in text:
        return 90
    return 80 if ".64]" in text or ".64+" in text else 75


def split(text: str) -> list[Part]:
    text = "\n" + pasted.as_printed(text)  # a pattern that starts with a line end is found far faster
    parts, name, start = [Part()], "listing", 0
    for heading in (*_HEADING.finditer(text), None):
        if (
            heading
            and (arch := heading["target"] or heading["flags"])
            and (heading["flags"] or not parts[-1].functions)
        ):
            if not parts[-1].sm:
                parts[-1].arch = Architecture.parse(arch)
            continue
        body = text[start : heading.start() if heading else None]
        if addresses := [int(address, 16) for address in _ADDRESS.findall(body)]:
            if name == "listing" and (title := _TITLE.search(body, 0, body.find("/*"))):
                name = title[1]
            parts[-1].functions.append(SavedFunction(name, body, addresses))
        if heading:
            start, name = (
                heading.end(),
                heading["function"] or (heading["section"] or "listing").removeprefix(".text."),
            )
            if arch := heading["cubin"] or heading["target"]:
                parts.append(Part(Architecture.parse(arch)))
    for part in parts:
        if part.functions and not part.sm:
            part.arch = part.arch._replace(sm=_likely_sm(part.functions))
        for function in part.functions:
            function.sm = part.sm
    return [part for part in parts if part.functions]
