"""What a change did to a function."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any

from sassview.analysis import alignment, equivalence
from sassview.analysis.alignment import Mark
from sassview.analysis.equivalence import Code, Order
from sassview.api import batches
from sassview.api.analysis import Analysis
from sassview.api.function import Function, analysis_of, code_of, module_of
from sassview.api.module import Module
from sassview.api.pairing import Pair
from sassview.binary.cubin import Cubin
from sassview.binary.entry import Kind, Problem
from sassview.binary.surroundings import Surroundings
from sassview.errors import InputError, ToolError

_CONSTANT = re.compile(r"c\[0x([1-9a-f][0-9a-f]?)\] ?\[(?:0x([0-9a-f]+)\]|[^\]])")
FIGURES = ("registers", "peak", "spills", "shared", "code_bytes")


class Verdict(StrEnum):
    IDENTICAL = auto()
    RENAMED = auto()
    RESCHEDULED = auto()
    CHANGED = auto()
    ADDED = auto()
    REMOVED = auto()


@lru_cache(maxsize=2)
def _tables(module: Module) -> tuple[bytes, Surroundings] | None:
    """None for saved text, and for a build that has since been overwritten."""
    try:
        data = module.entry.unpack() if module.entry.kind is Kind.CUBIN else b""
        return (data, Surroundings(Cubin(data))) if data else None
    except InputError:
        return None


@lru_cache(maxsize=1)
def _same_entry(old: Module, new: Module) -> bool:
    first, second = old.entry, new.entry
    try:
        stored = (first.size, first.compression) == (second.size, second.compression)
        return stored and first.span.read(first.header_size) == second.span.read(second.header_size)
    except InputError:
        return False


def _same_bytes(old: Function, new: Function) -> bool:
    """Whether the two are identical, as far as that shows without disassembling them."""
    modules, codes = (module_of(old), module_of(new)), (code_of(old), code_of(new))
    if (old.code_bytes, old.registers, old.shared) != (new.code_bytes, new.registers, new.shared):
        return False
    if codes[0] == codes[1] and old.arch == new.arch and _same_entry(*modules):
        return True
    first, second = (
        (
            tables[0][c.offset : c.offset + c.size],
            tables[1].links(c.symbol),
            tables[1].own(c.symbol),
            tables[1].shared,
        )
        if (tables := _tables(module))
        else None
        for module, c in zip(modules, codes, strict=True)
    )
    return first is not None and first == second


def _data(analysis: Analysis) -> object:
    """The data and callees that the code uses; None if it uses some and they are unknown."""
    texts = [instruction.text for instruction in set(analysis.listing.instructions)]
    places = sorted(
        {
            (int(bank, 16), int(at, 16) if at else -1, 16 if ".128" in text else 8)
            for text in texts
            for bank, at in _CONSTANT.findall(text)
        }
    )
    if tables := _tables(module_of(analysis.function)):
        read = [
            tables[1].constant(bank, at, at + size) if at >= 0 else tables[1].constant(bank)
            for bank, at, size in places
        ]
        own = tables[1].own(code_of(analysis.function).symbol)
        return [] if own == ([], []) and not places else [own, read]
    return None if places or analysis.flow.abi_calls or any("@" in text[1:] for text in texts) else []


def _code(analysis: Analysis) -> Code:
    return Code(analysis.listing, analysis.flow, analysis.life_ranges)


def _figures(analysis: Analysis) -> dict[str, int | None]:
    function, spills = (
        analysis.function,
        sum(instruction.spill for instruction in analysis.listing.instructions),
    )
    values = (
        function.registers,
        max(analysis.life_ranges.pressure),
        None if function.index is None else spills,
        function.shared,
        function.code_bytes,
    )
    return dict(zip(FIGURES, values, strict=True))


@dataclass(frozen=True)
class Comparison:
    old: Analysis
    new: Analysis

    @cached_property
    def judgement(self) -> tuple[Verdict, str]:
        """The verdict, and for `changed` what was found first."""
        old, new = _code(self.old), _code(self.new)
        before, after = (code.listing.instructions[: alignment.length(code)] for code in (old, new))
        same_text = [i.text for i in before] == [i.text for i in after]
        same_control = (old.listing.controls or ())[: len(before)] == (new.listing.controls or ())[
            : len(after)
        ]
        same_code = (
            old.listing.code == new.listing.code
            and (same_text or bool(old.listing.code))
            and len(before) == len(after)
        )
        order = Order.SAME if same_code and same_text else equivalence.prove(old, new)
        if order is None:
            return Verdict.CHANGED, "other instructions or data flow"
        data, functions = (_data(self.old), _data(self.new)), (self.old.function, self.new.function)
        if None in data:
            return (
                Verdict.CHANGED,
                "the same data flow, but the constant data and callees of one side are unknown",
            )
        if data[0] != data[1]:
            return Verdict.CHANGED, "other constant data or callees"
        if len({function.shared for function in functions} - {None}) > 1:
            return Verdict.CHANGED, "other shared memory"
        if same_code and len({function.registers for function in functions} - {None}) <= 1:
            return Verdict.IDENTICAL, ""
        same_reuse = all(
            a.text.count(".reuse") == b.text.count(".reuse") for a, b in zip(before, after, strict=False)
        )
        in_place = order is Order.SAME and same_control and same_reuse and len(before) == len(after)
        if in_place and all(
            a.reads == b.reads and a.text == b.text for a, b in zip(before, after, strict=True)
        ):
            return Verdict.CHANGED, "the same text, but other encodings or another allocation"
        return Verdict.RENAMED if in_place else Verdict.RESCHEDULED, ""

    @cached_property
    def lines(self) -> list[alignment.Line]:
        lines = alignment.align(
            _code(self.old), _code(self.new), rewired=self.judgement[0] is Verdict.CHANGED
        )
        if self.judgement[0] is not Verdict.RESCHEDULED or any(line.mark is not Mark.SAME for line in lines):
            return lines
        return [
            line._replace(mark=Mark.RETIMED) if len(set(self.timings(line))) > 1 else line for line in lines
        ]

    def timings(self, line: alignment.Line) -> list[str]:
        """The control bits of each side, and how many operands it keeps for reuse."""
        sides = ((self.old.listing, line.old), (self.new.listing, line.new))
        return [
            ""
            if row is None
            else " ".join(listing.control_text(row).split())
            + " reuse" * listing.instructions[row].text.count(".reuse")
            for listing, row in sides
        ]

    @cached_property
    def figures(self) -> dict[str, tuple[int | None, int | None]]:
        old, new = _figures(self.old), _figures(self.new)
        return {name: (old[name], new[name]) for name in FIGURES}

    @cached_property
    def mix(self) -> dict[str, int]:
        """By how many each opcode's count changed, the largest change first."""
        old, new = (
            Counter(i.opcode for i in each.listing.instructions[: alignment.length(_code(each))])
            for each in (self.old, self.new)
        )
        new.subtract(old)
        return dict(
            sorted(((opcode, n) for opcode, n in new.items() if n), key=lambda item: (-abs(item[1]), item[0]))
        )


@dataclass(frozen=True)
class Outcome:
    """All that is kept of a comparison, so that a whole library fits in memory."""

    old: Function | None
    new: Function | None
    verdict: Verdict
    reason: str = ""
    figures: dict[str, tuple[int | None, int | None]] | None = None
    mix: dict[str, int] | None = None

    @property
    def function(self) -> Function:
        either = self.new or self.old
        assert either is not None
        return either

    def to_dict(self) -> dict[str, Any]:
        row = self.function.to_dict()
        changes = {name: {"old": old, "new": new} for name, (old, new) in (self.figures or {}).items()}
        return {key: row[key] for key in ("name", "demangled", "arch")} | {
            "verdict": self.verdict,
            "reason": self.reason or None,
            "figures": changes or None,
            "mix": self.mix,
        }


def outcomes(pairs: Sequence[Pair]) -> Iterator[Outcome | Problem]:
    """One for each pair, in their order. Only what differs in its bytes is disassembled."""
    for _, group in groupby(pairs, lambda pair: [function and module_of(function) for function in pair]):
        members = list(group)
        differing = [(old, new) for old, new in members if old and new and not _same_bytes(old, new)]
        for side in zip(*differing, strict=True):
            batches.fetch(side)
        for old, new in members:
            if old is None or new is None:
                yield Outcome(old, new, Verdict.ADDED if old is None else Verdict.REMOVED)
            elif (old, new) not in differing:
                yield Outcome(old, new, Verdict.IDENTICAL)
            else:
                try:
                    found = Comparison(analysis_of(old), analysis_of(new))
                    yield Outcome(old, new, *found.judgement, found.figures, found.mix)
                except (InputError, ToolError) as error:
                    yield Problem(new.cubin, str(error))
