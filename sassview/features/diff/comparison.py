"""What a change did to a function."""

import re
from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property

from sassview.analysis.compare import alignment, equivalence
from sassview.analysis.compare.alignment import Mark
from sassview.analysis.compare.equivalence import Code, Order
from sassview.features.diff.unpacked import UnpackedCubins
from sassview.model import figures
from sassview.model.analysis import Analysis
from sassview.sass.semantics.effects import Space
from sassview.sass.semantics.entry import Action

_LABEL = re.compile(r"`\((\.[^)]*)\)")
_USER_BANK = 3
# By JSON key. Here `spills` counts instructions, as released.
FIGURES: dict[str, figures.Figure] = {
    "registers": figures.REGISTERS,
    "peak": figures.PEAK,
    "spills": figures.SPILL_INSTRUCTIONS,
    "shared": figures.SHARED,
    "code_bytes": figures.CODE_BYTES,
}


class Verdict(StrEnum):
    """How a function differs between two builds."""

    IDENTICAL = auto()
    RENAMED = auto()
    RESCHEDULED = auto()
    CHANGED = auto()
    ADDED = auto()
    REMOVED = auto()


def _data(analysis: Analysis, cubins: UnpackedCubins) -> object:
    """The data and callees that the code uses; None if it uses some and they are unknown."""
    code = set(analysis.listing.instructions)
    places = sorted(
        {
            (
                each.bank,
                -1 if each.address.terms or each.address.symbol else each.address.offset,
                max(8, instruction.access_bytes),
            )
            for instruction in code
            if "c[" in instruction.text
            for each in instruction.constants
            if each.bank
        }
    )
    if tables := cubins.get(analysis.section.unit):
        read = [
            tables.dependencies.constant(bank, at, at + size)
            if at >= 0
            else tables.dependencies.constant(bank)
            for bank, at, size in places
        ]
        # A generic load can reach __constant__ variables without naming their bank.
        if any(each.does(Action.LOAD, Space.GENERIC) and each.moves_data for each in code):
            read += filter(None, [tables.dependencies.constant(_USER_BANK)])
        own = tables.dependencies.own(analysis.section.code.symbol)
        return [] if own == ([], []) and not read else [own, read]
    relocated = any("@" in each.text[1:] or any(word.relocated for word in each.constants) for each in code)
    return None if places or analysis.flow.abi_calls or relocated else []


def _code(analysis: Analysis) -> Code:
    return Code(analysis.listing, analysis.flow, analysis.life_ranges)


def _controls(code: Code) -> object:
    return (code.listing.controls or ())[: code.flow.length]


def _plain_texts(code: Code) -> list[str]:
    """With each label as its row, since nvdisasm numbers them through all that it prints in one run."""
    labels = code.listing.labels
    return [
        _LABEL.sub(lambda label: f"`({labels.get(label[1], label[1])})", each.text)
        if "`" in each.text
        else each.text
        for each in code.listing.instructions[: code.flow.length]
    ]


@dataclass(frozen=True)
class Comparison:
    """Two builds of one function: the verdict, the aligned listing and the change in figures."""

    old: Analysis
    new: Analysis
    cubins: UnpackedCubins = field(default_factory=UnpackedCubins)

    @cached_property
    def _data(self) -> tuple[object, object]:
        return _data(self.old, self.cubins), _data(self.new, self.cubins)

    @property
    def unseen(self) -> str:
        """What text leaves out that may change the function's results. Control bits do not."""
        if any(each.is_cut_short and not each.section.unit.is_cubin for each in (self.old, self.new)):
            return "the rest of the code"
        return "constant data and callees" if None in self._data else ""

    @cached_property
    def judgement(self) -> tuple[Verdict, str]:
        """The verdict, and for `changed` what was found first; for the others, what was not compared."""
        old, new = _code(self.old), _code(self.new)
        before, after = (code.listing.instructions[: code.flow.length] for code in (old, new))
        same_text = _plain_texts(old) == _plain_texts(new)
        encoded = bool(old.listing.code and new.listing.code)
        same_code = old.listing.code == new.listing.code if encoded else same_text
        # Text spells labels and symbols in its tool's way, so there equal encodings settle it.
        is_text = not (self.old.section.unit.is_cubin and self.new.section.unit.is_cubin)
        order = Order.SAME if same_code and (same_text or is_text) else equivalence.prove(old, new)
        if order is None:
            return Verdict.CHANGED, "other instructions or data flow"
        if difference := self._other_surroundings():
            return Verdict.CHANGED, difference
        timed = old.listing.controls is not None and new.listing.controls is not None
        lacking = list(filter(None, ["" if timed else "control bits", self.unseen]))
        note = f"{', '.join(lacking)} could not be compared" if lacking else ""
        same_control = not timed or (same_code and encoded) or _controls(old) == _controls(new)
        if (
            same_code
            and same_control
            and len({self.old.section.registers, self.new.section.registers} - {None}) <= 1
        ):
            return Verdict.IDENTICAL, note
        same_reuse = all(
            a.text.count(".reuse") == b.text.count(".reuse") for a, b in zip(before, after, strict=False)
        )
        in_place = order is Order.SAME and same_control and same_reuse and len(before) == len(after)
        same_registers = in_place and all(
            (a.reads, a.writes) == (b.reads, b.writes) for a, b in zip(before, after, strict=True)
        )
        if same_registers and same_text:
            return Verdict.CHANGED, "the same text, but other encodings or another allocation"
        if same_registers and not encoded:  # the two tools spell some operands differently
            return Verdict.IDENTICAL, note
        return Verdict.RENAMED if in_place else Verdict.RESCHEDULED, note

    def _other_surroundings(self) -> str:
        """What differs outside the instructions. Text never has its constant data, which is no change."""
        sections, data = (self.old.section, self.new.section), self._data
        if None not in data and data[0] != data[1]:
            return "other constant data or callees"
        if None in data and all(each.unit.is_cubin for each in sections):
            return "the same data flow, but the constant data and callees of one side are unknown"
        launches = [
            tables.dependencies.launch(each.code.symbol)
            for each in sections
            if (tables := self.cubins.get(each.unit))
        ]
        if launches[1:] and launches[0] != launches[1]:
            return "other launch bounds, cluster size or parameters"
        if len({each.triton[:3] for each in sections if each.triton}) > 1:
            return "another block or other dynamic shared memory in Triton's metadata"
        return "other shared memory" if len({each.shared for each in sections} - {None}) > 1 else ""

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
        return {key: (figure.of(self.old), figure.of(self.new)) for key, figure in FIGURES.items()}

    @cached_property
    def mix(self) -> dict[str, int]:
        """By how many each opcode's count changed, the largest change first."""
        old, new = (
            Counter(i.opcode for i in each.listing.instructions[: each.flow.length])
            for each in (self.old, self.new)
        )
        new.subtract(old)
        return dict(
            sorted(((opcode, n) for opcode, n in new.items() if n), key=lambda item: (-abs(item[1]), item[0]))
        )
