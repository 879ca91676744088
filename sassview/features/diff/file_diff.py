"""Compares whole files, and disassembles only what differs in its bytes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from sassview.binary.entry import Problem
from sassview.errors import InputError, ToolError
from sassview.features.diff.comparison import Comparison, Verdict
from sassview.features.diff.pairing import Pair
from sassview.features.diff.unpacked import UnpackedCubins
from sassview.model import batches
from sassview.model.function import Function
from sassview.model.units.code_unit import CodeSection, CodeUnit


def _same_entry(old: CodeUnit, new: CodeUnit) -> bool:
    first, second = old.entry, new.entry
    try:
        stored = (first.size, first.compression) == (second.size, second.compression)
        return stored and first.span.read(first.header_size) == second.span.read(second.header_size)
    except InputError:
        return False


def _identity(section: CodeSection, cubins: UnpackedCubins) -> object:
    """The function's bytes and everything that they depend on; None if that cannot be read."""
    unpacked, code = cubins.get(section.unit), section.code
    if unpacked is None:
        return None
    uses = unpacked.dependencies
    data = unpacked.data[code.offset : code.offset + code.size]
    return data, uses.links(code.symbol), uses.own(code.symbol), uses.launch(code.symbol), uses.shared


def _same_bytes(old: CodeSection, new: CodeSection, same_entry: bool, cubins: UnpackedCubins) -> bool:
    """Whether the two are identical, as far as that shows without disassembling them."""
    if any(
        getattr(old, name) != getattr(new, name) for name in ("code_bytes", "registers", "shared", "triton")
    ):
        return False
    if same_entry and old.unit.is_cubin and old.code == new.code and old.arch == new.arch:
        return True
    first = _identity(old, cubins)
    return first is not None and first == _identity(new, cubins)


@dataclass(frozen=True)
class Outcome:
    """All that is kept of a comparison, so that a whole library fits in memory."""

    old: Function | None
    new: Function | None
    verdict: Verdict
    reason: str = ""
    figures: dict[str, tuple[int | None, int | None]] | None = None
    mix: dict[str, int] | None = None
    unseen: str = ""  # what could not be compared, and may change its results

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


def of(pairs: Sequence[Pair]) -> Iterator[Outcome | Problem]:
    """One for each pair, in their order. Only what differs in its bytes is disassembled."""
    cubins = UnpackedCubins()
    for (before, after), group in groupby(pairs, lambda pair: [each.unit if each else None for each in pair]):
        members = list(group)
        same_entry = before is not None and after is not None and _same_entry(before, after)
        differing = [
            (old, new)
            for old, new in members
            if old and new and not _same_bytes(old.section, new.section, same_entry, cubins)
        ]
        batches.fetch([function for side in zip(*differing, strict=True) for function in side])
        for old, new in members:
            if old is None or new is None:
                yield Outcome(old, new, Verdict.ADDED if old is None else Verdict.REMOVED)
            elif (old, new) not in differing:
                yield Outcome(old, new, Verdict.IDENTICAL)
            else:
                try:
                    found = Comparison(old.analyse(), new.analyse(), cubins)
                    yield Outcome(old, new, *found.judgement, found.figures, found.mix, found.unseen)
                except (InputError, ToolError) as error:
                    yield Problem(new.cubin, str(error))
