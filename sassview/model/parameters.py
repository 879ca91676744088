"""Names for a kernel's parameters, and for the other words of constant bank 0 that its code reads."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sassview.binary import names
from sassview.binary.cubin import launch_bank
from sassview.binary.cubin.resources import Parameter, Resources
from sassview.model.units.code_unit import CodeSection
from sassview.sass.instruction import ALWAYS, Instruction
from sassview.sass.listing import Listing
from sassview.toolchain.cancel import paced

_SCALAR = re.compile(
    r".*[*&]( ?(const|volatile|restrict))*|((unsigned|signed|long|short|int|char|float|double|bool) ?)+"
)
_BEFORE_PARAMETERS = 64  # how far below them the offset of an index such as [i - 1] is taken to reach
_TYPE_WIDTH = 32


def with_types(section: CodeSection, resources: Resources) -> list[tuple[Parameter, str | None]]:
    types = names.parameter_types(section.demangled)
    if len(types) != len(resources.parameters):
        return [(parameter, None) for parameter in resources.parameters]
    return list(zip(resources.parameters, map(names.printable, types), strict=True))


def is_scalar(kind: str | None) -> bool:
    """A number or a pointer."""
    return bool(_SCALAR.fullmatch(kind or ""))


def is_number(kind: str | None) -> bool:
    return kind is not None and not {"*", "&"}.intersection(kind) and bool(_SCALAR.fullmatch(kind))


def short_type(kind: str) -> str:
    return names.clipped(kind if len(kind) <= _TYPE_WIDTH else names.unqualified(kind), _TYPE_WIDTH)


class Word(NamedTuple):
    """What an instruction reads of constant bank 0: a parameter, or else what `name` says."""

    parameter: int | None = None  # None too where an index leaves it open
    within: int = 0  # its offset in the parameter
    name: str = ""
    indexed: bool = False


def _constant_index(listing: Listing, row: int) -> int | None:
    """A debug build moves the offset of each parameter into a register just before it loads it."""
    terms = [term for each in listing.instructions[row].constants for term in each.address.terms]
    if (
        row in listing.labels_by_row
        or not row
        or len(terms) != 1
        or listing.instructions[row - 1].guard != ALWAYS
    ):
        return None
    value = listing.instructions[row - 1].meaning.value_of(terms[0].bit)
    return value.number if value and value.type.bits == 32 else None


def words_read(section: CodeSection, listing: Listing) -> dict[int, list[Word]]:
    """By row. A wide load may take in the following parameters or dimensions too."""
    resources, known = section.resources, launch_bank.words(listing.sm)
    typed = with_types(section, resources) if resources else []
    base = (resources.parameter_base if resources else None) or 0

    def word(offset: int) -> Word:
        for number, (parameter, _) in enumerate(typed):
            if 0 <= (within := offset - base - parameter.offset) < parameter.size:
                return Word(number, within)
        return Word(name=known.get(offset, ""))

    def read(instruction: Instruction, index: int | None = None) -> list[Word]:
        address = next((each.address for each in instruction.constants if each.bank == 0), None)
        if address is None or address.symbol:
            return []
        offset, size = address.offset + (index or 0), instruction.access_bytes or 4
        # sm_100 indexes the dynamic shared size by the cluster size.
        if address.terms and index is None and word(offset).name != launch_bank.DYNAMIC_SHARED:
            # The offset does not say which parameter is read, since any part of it may be in the register.
            arrays = [at for at, (each, kind) in enumerate(typed) if each.size > size and not is_scalar(kind)]
            reaches = typed and offset >= base - _BEFORE_PARAMETERS
            return [Word(arrays[0] if len(arrays) == 1 else None, indexed=True)] if reaches else []
        further = [each for each in map(word, range(offset + 4, offset + size, 4)) if not each.within]
        return [each for each in (word(offset), *further) if each != Word()]

    by_line = {
        each: found
        for each in paced(set(listing.instructions))
        if "c[0x0]" in each.text and (found := read(each))
    }
    by_row = {
        row: by_line[each] for row, each in paced(enumerate(listing.instructions), 4096) if each in by_line
    }
    for row, words in by_row.items():
        if words[0].indexed and (index := _constant_index(listing, row)) is not None:
            by_row[row] = read(listing.instructions[row], index)
    return {row: words for row, words in by_row.items() if words}


def words_text(words: Sequence[Word], title: Callable[[Word], str]) -> str:
    """`title` names the parameter of a word."""
    return ", ".join(
        (each.name or "a parameter" if each.parameter is None else title(each))
        + (", indexed" if each.indexed else f" +{each.within}" if each.within else "")
        for each in words
    )


def constant_names(section: CodeSection, listing: Listing) -> dict[int, str]:
    """By row: which parameter, launch dimension or other word of constant bank 0 it reads."""
    typed = with_types(section, section.resources) if section.resources else []
    kinds = [f": {short_type(kind)}" if kind else "" for _, kind in typed]

    def title(word: Word) -> str:
        return f"param {word.parameter}" + ("" if word.within else kinds[word.parameter or 0])

    return {row: words_text(words, title) for row, words in words_read(section, listing).items()}
