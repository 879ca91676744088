"""Finds rows of a listing: by place, by text, or by the kind of work."""

import bisect
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from enum import StrEnum
from typing import TYPE_CHECKING

from sassview.binary import names, spelling
from sassview.errors import SelectionError
from sassview.features.search import grep
from sassview.model import batches, selection
from sassview.model.analysis import Analysis
from sassview.model.function import Function
from sassview.sass import registers
from sassview.sass.control import instruction_size
from sassview.sass.instruction import Instruction
from sassview.sass.listing import Listing
from sassview.sass.opcodes import OpcodePattern
from sassview.sass.semantics.entry import Category

if TYPE_CHECKING:
    from sassview.model.pseudo.code import Code

_MOST_SEARCHED, _ROWS_AT_ONCE = 400, 1000
_BEFORE_NAME = re.compile(r"^(.*0x[0-9a-f]+ <|(?:[=*& ]|\((?!anonymous))*(at |(Device|Host) Frame: ?|<)?)")


class Mode(StrEnum):
    """How the text of a search is understood."""

    TEXT = "Text"
    PATTERN = "Regex"
    OPCODE = "Opcode"
    REGISTER = "Register"


LANDMARKS: dict[str, Callable[[Instruction], bool]] = {
    "spill": lambda instruction: instruction.spill,
    "barrier": lambda instruction: instruction.category is Category.BARRIER,
    "global access": lambda i: i.category is Category.GLOBAL and i.opcode != "LDGDEPBAR",
    "tensor instruction": lambda instruction: instruction.category is Category.TENSOR,
}


def rows_where(listing: Listing, test: Callable[[Instruction], object]) -> list[int]:
    passing = set(filter(test, set(listing.instructions)))
    return [row for row, instruction in enumerate(listing.instructions) if instruction in passing]


def find(analysis: Analysis, text: str, mode: Mode) -> list[int]:
    """Case is ignored. A register is found in wide operands too, and `LDG.128` finds `LDG.E.128`."""
    listing, wanted = analysis.listing, text.strip().upper()
    if not wanted:
        return []
    if mode is Mode.OPCODE:
        return rows_where(listing, OpcodePattern.parse(wanted).matches)
    if mode is Mode.REGISTER:
        if wanted not in registers.BIT_OF:
            raise SelectionError("Name a register, such as R4, P0 or UR6.")
        mask, life = 1 << registers.BIT_OF[wanted], analysis.life_ranges
        return [row for row in range(len(listing)) if (life.reads[row] | life.writes[row]) & mask]
    pattern = grep.expression(text if mode is Mode.PATTERN else re.escape(text))
    return rows_where(listing, lambda instruction: pattern.search(instruction.text))


def in_pseudo_code(code: "Code", text: str, mode: Mode) -> Iterator[list[int]]:
    """The rows whose pseudo-code has a text or a pattern, for one stretch of the function after another."""
    if mode not in (Mode.TEXT, Mode.PATTERN) or not text.strip():
        return
    pattern, rows = (
        grep.expression(text if mode is Mode.PATTERN else re.escape(text)),
        range(len(code.analysis.listing)),
    )
    for start in rows[::_ROWS_AT_ONCE]:
        yield [row for row in rows[start : start + _ROWS_AT_ONCE] if pattern.search(code.line(row).text)]


def row_of(listing: Listing, place: str) -> int:
    """The row of a label, a subroutine, or a hexadecimal address inside an instruction."""
    place = place.strip().strip("`():/*")
    for label, row in listing.labels.items():
        if place in (label, label.lstrip("."), names.without_signature(names.demangle(label))):
            return row
    if not re.fullmatch(r"(?i)(0x)?[0-9a-f]+", place):
        raise SelectionError(f"{place!r} is no label here, and no address. Write one as 0x1a0 or .L_x_7.")
    address = int(place, 16)
    if not listing.base <= address < listing.addresses[-1] + instruction_size(listing.sm):
        span = f"{listing.addresses[0]:#x} to {listing.addresses[-1]:#x}"
        raise SelectionError(f"{address:#x} is outside this function. Choose an address from {span}.")
    return max(0, bisect.bisect_right(listing.addresses, address) - 1)


def split_place(text: str) -> tuple[str | None, str]:
    """The function and the address of `kernel+0x1a0`, also within a debugger's or sanitizer's line.

    cuda-gdb prints the offset in decimal, as in `<kernel+416>`.
    """
    text = text.replace("<unnamed>", "(anonymous namespace)")
    if old := re.search(r"\bat (0x[0-9a-f]+) in (?:\S+:\d+:)?(.+)", text):  # older sanitizers
        return names.without_signature(old[2]), old[1]
    found = re.search(r"(?<!\+)\+ ?(0x[0-9a-fA-F]{1,16}|[0-9]{1,16})\b", text)
    if found is None:
        return None, text
    name = _BEFORE_NAME.sub("", text[: found.start()]).strip()
    offset = found[1] if found[1].startswith("0x") else hex(int(found[1]))
    # Tools spell parameters in their own ways, so those are left out.
    return names.without_signature(name) or None, offset


def _distance(name: str, symbol: str) -> tuple[int, ...] | None:
    """Tools also move `const` about, so only its count tells f<const T> from f<T>."""
    found = spelling.distance(
        spelling.of(names.without_hashes(name)), spelling.of(names.without_hashes(names.demangle(symbol)))
    )
    own = names.without_signature(names.demangle(symbol))
    return found and (*found, abs(own.count("const") - name.count("const")))


def is_named(symbol: str, name: str) -> bool:
    """Whether `name` is the symbol, or any tool's spelling of it without parameters."""
    found = _distance(name, symbol)
    return symbol == name or (found is not None and not any(found))


def functions_named(functions: Sequence[Function], name: str) -> list[Function]:
    """Those of this very name; else those that add a namespace or template arguments; else by a part."""
    if exact := [f for f in functions if f.name == name]:
        return exact
    stem = spelling.of(name).stem
    near = {f: found for f in functions if stem in f.demangled and (found := _distance(name, f.name))}
    least = min(near.values(), default=None)
    return [f for f, found in near.items() if found == least] or selection.by_name(functions, name)


def row_of_line(listing: Listing, place: str) -> int:
    """The first instruction of `file:line`."""
    wanted = place.strip().replace("\\", "/").rpartition("/")[2]
    for row, chain in enumerate(listing.sources):
        if wanted in (each.short for each in chain):
            return row
    raise SelectionError(f"This function has no instruction for {place}. Choose another line, or use --at.")


def locate(functions: Sequence[Function], place: str) -> tuple[Function, int]:
    """The function and row of an address, a label, `kernel+0xe0` or `file.cu:14`."""
    if re.fullmatch(r".+\.\w+:\d+", place):
        if len(functions) > _MOST_SEARCHED:
            raise SelectionError(f"{len(functions):,} functions are too many to search for a line. Name one.")
        batches.fetch(functions)
        for function in sorted(functions, key=lambda each: each.kind != "kernel"):
            with suppress(SelectionError):
                return function, row_of_line(function.listing, place)
        raise SelectionError(
            f"No instruction comes from {place}. Choose another line, or build with -lineinfo."
        )
    name, address = split_place(place)
    found = selection.newest(functions_named(functions, name) if name else functions)
    found = [each for each in found if each.kind == "kernel"] or found
    if not found:
        raise SelectionError(f"No function is called {name}. Check the name and the architecture.")
    if len({each.name for each in found}) > 1:
        examples = ", ".join(names.shorten(each.demangled, 50) for each in found[:3])
        raise SelectionError(
            f"{len(found):,} functions could hold {place}. Name one of them, such as {examples}."
        )
    return found[0], row_of(found[0].listing, address)
