"""A faulting access: its address as a base and an offset, with one thread's numbers."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from sassview.analysis.crash import terms
from sassview.analysis.crash.cause import Cause, Kind
from sassview.analysis.crash.chain import Chain, is_generic, place_of, space_of
from sassview.analysis.crash.reading import Reading
from sassview.analysis.crash.terms import Role, Term
from sassview.model.causes import fitting, in_common, spelling
from sassview.model.causes.evidence import Evidence
from sassview.sass import registers
from sassview.sass.semantics.entry import Action

WINDOW = 1 << 24  # of a block's shared memory, and of a thread's local memory
_LEAST_POINTER, _MOST_POINTER = 1 << 32, 1 << 57
_ORDER = Role.SHARED, Role.VARIABLE, Role.PARAMETER, Role.LOADED, Role.CHOICE, Role.UNKNOWN


class Suspect(NamedTuple):
    """A loaded value that is wrong, and how that shows."""

    term: Term
    how: str


def _bases(term: Term, reading: Reading) -> Iterator[Term]:
    for each in terms.addends(term):
        inner = [set(_bases(own, reading)) for own in each.args] if each.role is Role.CHOICE else []
        inner = [set(_bases(own, reading)) for own in each.args[1:]] if each.node.op == "select" else inner
        if picked := reading.picked(each):
            yield from _bases(picked, reading)
        elif inner and (common := set.intersection(*inner)):
            yield from common
        elif spelling.is_base(each):
            yield each


class Access:
    """Numbers that nothing records are worked back from the address."""

    def __init__(self, evidence: Evidence, term: Term) -> None:
        own, thread, row = evidence.analysis, evidence.thread, evidence.row
        self.evidence, self.term, self.reading = evidence, term, evidence.reading(thread)
        instruction = own.listing.instructions[row]
        self.size, self.space = instruction.access_bytes or 1, str(space_of(instruction))
        self.verb = "reads" if instruction.entry.accesses[-1].action is Action.LOAD else "writes"
        self.reading.work_back(term)
        found = (
            Chain(own.listing, own.flow, own.life_ranges, thread).address(row) if thread.registers else None
        )
        said = next((each for each in ("shared", "local") if f"__{each}__" in evidence.kind), None)
        self.address = self.reading.number(term)
        self.is_windowed = is_generic(instruction) and bool(said or (found and found[0] != "global"))
        if evidence.address is not None:
            self.space, self.address = said or self.space, evidence.address
        elif found:
            self.space, self.address = found
        if self.address is not None and self.space != "global":
            self.address %= WINDOW
        # A term that the registers contradict has been made of values from different trips of a loop.
        self.is_sound = not self.is_windowed and (self.address is None or self._agrees(self.address))
        if evidence.is_log and self.is_sound and self.space == "global":
            self._fit_reports()
        elif self.is_sound and self.address and self.space == "global":
            self.reading.count_trips(term, self.address)

    def _fit_reports(self) -> None:
        free = [
            each for each in self.of_index(Role.SIZE, Role.PARAMETER) if self.reading.number(each) is None
        ]
        if (
            self.base
            and len(free) == 1
            and (found := fitting.unknown(self.evidence, self.term, self.base, free[0]))
        ):
            self.reading.solve(free[0], found)
            self.reading.work_back(self.term)

    def _agrees(self, address: int) -> bool:
        if self.space == "global":
            return self.reading.solve(self.term, address)
        if (own := self.reading.number(self.term)) is None:
            return self.reading.solve(
                self.term, terms.signed(address, 24) if self.space == "shared" else address
            )
        return own % WINDOW == address

    @cached_property
    def base(self) -> Term | None:
        """An offset of 64 bits looks the same in the code, but has no pointer's value."""

        def rank(each: Term) -> tuple[bool, bool, int]:
            own = self.reading.number(each)
            is_offset = own is not None and not _LEAST_POINTER <= own < _MOST_POINTER
            return not each.is_pointer, is_offset and each.role is not Role.SHARED, _ORDER.index(each.role)

        return min(_bases(self.term, self.reading), key=rank, default=None) if self.is_sound else None

    @property
    def pointer(self) -> int | None:
        return self.reading.number(self.base)

    @property
    def upper_word(self) -> int | None:
        """Of the address, if a register still holds that."""
        thread, place = (
            self.evidence.thread,
            place_of(self.evidence.analysis.listing.instructions[self.evidence.row]),
        )
        bits = list(registers.bits(place.address.registers)) if place else []
        return (
            thread.registers.get(bits[1])
            if len(bits) == 2 and not thread.overwritten >> bits[1] & 1
            else None
        )

    @property
    def base_name(self) -> str:
        return spelling.text(self.base, 50) if self.base else "its pointer"

    @property
    def offset(self) -> int | None:
        """In bytes."""
        if self.address is None or self.pointer is None:
            return None
        return terms.signed(self.address - self.pointer, 64 if self.space == "global" else 24)

    def of_index(self, *roles: Role) -> list[Term]:
        """The parts of the offset that have these roles."""
        found = self.term.within(lambda each: each is self.base or each.role in (Role.LOADED, Role.PARAMETER))
        return [each for each in found if each.role in roles and each is not self.base]

    @cached_property
    def _lanes(self) -> list[Reading]:
        found = [
            self.evidence.reading(each)
            for each in self.evidence.warp()
            if each.lane != self.evidence.thread.lane
        ]
        for each in found:
            each.work_back(self.term)
        return found

    @cached_property
    def suspect(self) -> Suspect | None:
        """One that is far from those of the other lanes, or else negative."""
        for each in (each for each in self.of_index(Role.LOADED) if each.bits >= 32):
            if (own := self.reading.signed(each)) is None:
                continue
            others = sorted(n for lane in self._lanes if (n := lane.signed(each)) is not None and n != own)
            usual = [n for n in others if abs(n) * 64 < abs(own)]
            if 2 * len(usual) > len(self._lanes) and abs(own) > 1024:
                return Suspect(each, f"where the warp's other lanes have {usual[0]:,} to {usual[-1]:,}")
            if own < 0:
                return Suspect(each, "which is negative")
        return None

    def loaded_name(self, term: Term) -> str:
        """`ids[i] (5, loaded at 00a0)`"""
        own, row = self.reading.signed(term), term.row
        parts = [
            f"{own:,}" if own is not None else "",
            "" if row is None else f"loaded at {self.evidence.analysis.listing.address_text(row)}",
        ]
        return f"{spelling.text(term, 50)} ({', '.join(filter(None, parts))})"

    def loaded_text(self, term: Term) -> str:
        """`ids[i], loaded at 00a0, is 5`"""
        where = "" if term.row is None else f", loaded at {self.evidence.place(term.row)},"
        own = self.reading.signed(term)
        return spelling.text(term, 50) + (where.rstrip(",") if own is None else f"{where} is {own:,}")

    def cause(
        self,
        kind: Kind | None,
        message: str,
        fix: str,
        blamed: Term | None = None,
        fails: in_common.Fails | None = None,
        *details: str,
    ) -> Cause:
        evidence, reading = self.evidence, self.reading
        inferred = spelling.values(
            reading,
            (each for each in reading.inferred if each.role in (Role.PARAMETER, Role.SIZE, Role.LOADED)),
        )
        return evidence.cause(
            kind,
            message,
            fix,
            (blamed.row if blamed else None, evidence.row),
            (
                *details,
                in_common.of(evidence, reading, fails if self.is_sound else None),
                f"Worked back from the address: {inferred}." if inferred and self.is_sound else "",
            ),
            spelling.lines(self.term, reading) if self.is_sound else (),
        )
