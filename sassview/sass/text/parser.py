"""Parses the text of one code section."""

import re
from collections.abc import Mapping
from dataclasses import replace
from operator import itemgetter

from sassview.errors import InputError
from sassview.sass import control
from sassview.sass.instruction import Instruction, decode
from sassview.sass.listing import Listing, Location
from sassview.sass.semantics.entry import Action
from sassview.sass.text import unlisted
from sassview.sass.text.distinct import Rows
from sassview.toolchain.cancel import checkpoint

_INSTRUCTION = re.compile(r"\s*/\*([0-9a-f]{4,16})\*/([^;]*)")
_LABEL = re.compile(r"([^\s/]\S*):(?:\s|$)")
_LOCAL_LABEL = re.compile(r"\.L_(?:x_)?\d+")
_SOURCE = re.compile(r'\s*//## File "(.*?)", line (\d{1,10})(?: inlined at "(.*?)", line (\d{1,10}))?')
_DESCRIPTOR = re.compile(r"ULDC\.64 UR(\d{1,2}), c\[0x0\]\[0x118\]")  # where sm_80 to sm_89 keep it
_HIDDEN_DESCRIPTOR_SMS = range(80, 90)
# Where those encode the descriptor that the text leaves out: a pair of uniform registers.
_DESCRIPTOR_BIT = {Action.LOAD: 32, Action.STORE: 64, Action.ATOMIC: 64}
_WIDE_ADDRESS = re.compile(r"\[R\w+\.64")
# Comments, the braces of a dual-issued pair, and the scheduling trailers of nvdisasm 12.8.
_DECORATION = re.compile(r"//.*|/\*.*|^\s*\{|\s\}\s*(?=$|/)|\s[&?][A-Za-z]\S*")
_DECORATED = re.compile(r"[/{}&?]")  # much quicker to look for


class _Decoder:
    """Decodes each distinct line once, and numbers labels in the order of their first mention.

    nvdisasm's own numbers depend on which other functions it printed in the same run.
    """

    def __init__(self, sm: int, code: bytes, renumber: bool, text: str) -> None:
        self._descriptors = set() if code else set(map(int, _DESCRIPTOR.findall(text)))
        self._sm, self._code, self._renumber = sm, code, renumber
        self.names: dict[str, str] = {}
        self.by_text: dict[str, Instruction] = {}
        self._by_encoding: dict[tuple[str, int | None, int | None], Instruction] = {}

    def _rename(self, match: re.Match[str]) -> str:
        return self.names.setdefault(match[0], f".L_x_{len(self.names)}" if self._renumber else match[0])

    def renamed(self, labels: Mapping[str, int], rows: int) -> dict[str, int]:
        """The symbols, and those labels that a line has mentioned."""
        return {
            self.names.get(label, label): row
            for label, row in labels.items()
            if row < rows and (label in self.names or not label.startswith("."))
        }

    def decode(self, raw: str, offset: int) -> Instruction:
        checkpoint()
        text = " ".join(raw.split())
        if _DECORATED.search(text):
            text = _DECORATION.sub("", text)
        if ".L_" in text:
            text = _LOCAL_LABEL.sub(self._rename, text)
        if self._code and self._sm >= control.FIRST_WIDE_SM and ("QNAN" in text or "SNAN" in text):
            return self._exactly(text, None, int.from_bytes(self._code[offset + 4 : offset + 8], "little"))
        instruction = decode(text, self._sm)
        if (
            not instruction.entry.accesses
            or self._sm not in _HIDDEN_DESCRIPTOR_SMS
            or "UR" in text
            or not _WIDE_ADDRESS.search(text)
        ):
            self.by_text[raw] = instruction
            return instruction
        if not self._code and len(self._descriptors) != 1:
            return replace(instruction, doubt="It reads uniform registers that only its encoding names.")
        byte = offset + _DESCRIPTOR_BIT[instruction.entry.accesses[0].action] // 8
        return self._exactly(text, self._code[byte] & 63 if self._code else min(self._descriptors), None)

    def _exactly(self, text: str, descriptor: int | None, literal: int | None) -> Instruction:
        """For a line whose text leaves out part of its encoding."""
        if (key := (text, descriptor, literal)) not in self._by_encoding:
            self._by_encoding[key] = decode(text, self._sm, descriptor, literal)
        return self._by_encoding[key]


def _inline_chain(comments: list[re.Match[str]]) -> tuple[Location, ...]:
    chain = [Location(comment[1], int(comment[2])) for comment in comments]
    if comments[-1][3] is not None:
        chain.append(Location(comments[-1][3], int(comments[-1][4])))
    return tuple(chain)


def _subroutines(labels: Mapping[str, int]) -> dict[int, str]:
    return {row: label for label, row in labels.items() if row and not label.startswith(".")}


def assemble(rows: Rows, sm: int, *, kernel: bool, code: bytes) -> Listing:
    """A line whose text leaves out part of its encoding is decoded for each of its rows."""
    decoder, size = _Decoder(sm, code, True, ""), len(rows.order)
    firsts = dict(zip(reversed(rows.order), range(size - 1, -1, -1), strict=True))
    decoded = [decoder.decode(line, 16 * firsts[at]) for at, line in enumerate(rows.lines)]
    instructions = list(map(decoded.__getitem__, rows.order))
    if partial := {at for at, line in enumerate(rows.lines) if line not in decoder.by_text}:
        for row, at in enumerate(rows.order):
            if at in partial:
                instructions[row] = decoder.decode(rows.lines[at], 16 * row)
    labels = decoder.renamed(dict(sorted(rows.labels.items(), key=itemgetter(1))), size)
    addresses = list(range(0, 16 * size, 16))
    controls = control.controls(code, addresses, sm)
    return Listing(
        sm, kernel, addresses, instructions, [()] * size, labels, _subroutines(labels), code, 0, controls
    )


def parse(
    text: str, sm: int, *, kernel: bool = True, code: bytes = b"", base: int = 0, renumber: bool = True
) -> Listing:
    decoder = _Decoder(sm, code, renumber, text)
    addresses: list[int] = []
    instructions: list[Instruction] = []
    sources: list[tuple[Location, ...]] = []
    labels: dict[str, int] = {}
    comments: list[re.Match[str]] = []
    source: tuple[Location, ...] = ()
    known, end = decoder.by_text.get, base + len(code) - control.instruction_size(sm)
    fills_gaps, unlisted_rows = bool(code) and sm >= control.FIRST_WIDE_SM, set[int]()
    for line in text.split("\n"):
        if match := _INSTRUCTION.match(line):
            address = int(match[1], 16)
            if (addresses and address <= addresses[-1]) or (code and not base <= address <= end):
                raise InputError(f"The instruction at {address:#x} is out of place. The listing is damaged.")
            while fills_gaps and base + 16 * len(addresses) < address - 15:
                unlisted_rows.add(len(addresses))
                instructions.append(unlisted.instruction(code, 16 * len(addresses), sm))
                addresses.append(base + 16 * len(addresses))
                sources.append(source)
            if comments:
                source, comments = _inline_chain(comments), []
            addresses.append(address)
            instructions.append(known(match[2]) or decoder.decode(match[2], address - base))
            sources.append(source)
        elif match := _LABEL.match(line):
            labels[match[1]] = len(addresses)
        elif match := _SOURCE.match(line):
            if comments and comments[-1][3] is None:  # the last chain ended with no instruction
                comments = []
            comments.append(match)
    if not addresses:
        raise InputError("The disassembly has no instructions. The code may be damaged: build it again.")
    kept = decoder.renamed(labels, len(addresses))
    if unlisted_rows:
        kept.update(unlisted.labels(instructions, code, unlisted_rows, sm))
    return Listing(
        sm,
        kernel,
        addresses,
        instructions,
        sources,
        kept,
        _subroutines(kept),
        code,
        base,
        control.controls(code, [address - base for address in addresses], sm) if code else None,
        frozenset(unlisted_rows),
    )
