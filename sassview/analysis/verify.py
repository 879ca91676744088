"""Compares our reads, writes, live sets and edges with nvdisasm's.

A fault at one instruction changes liveness before it. So a differing register is explained only
if a path leads from there to such a fault with no read or write of it on the way, and if no other
path makes it live for certain. Those sets come from a plain solver that shares nothing with ours.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_

from sassview.analysis import faults
from sassview.analysis.faults import Fault
from sassview.analysis.flow import ControlFlow
from sassview.analysis.liveness import LifeRanges
from sassview.sass import registers
from sassview.sass.instruction import ALWAYS, Flow
from sassview.sass.listing import Listing
from sassview.sass.reference import Marks

_ANY = (1 << registers.BITS) - 1


@dataclass(frozen=True)
class Disagreement:
    address: int
    text: str
    about: str  # "reads", "writes", "live" or "edges"
    only_ours: list[str]
    only_nvdisasm: list[str]


@dataclass
class Comparison:
    """Counts of instructions."""

    compared: int = 0
    agreeing: int = 0
    explained: int = 0
    inexact: int = 0
    faults: Counter[Fault] = field(default_factory=Counter)
    disagreements: list[Disagreement] = field(default_factory=list)


def _carried_back(flow: ControlFlow, starts: Mapping[int, int], stops: Sequence[int]) -> list[int]:
    """The bits after each row, if each is carried back from where it starts until a row stops it."""
    made, passed = [], []
    for block in flow.blocks:
        bits = stopped = 0
        for row in reversed(block):
            bits, stopped = bits & ~stops[row] | starts.get(row, 0), stopped | stops[row]
        made.append(bits)
        passed.append(~stopped)
    leaving, pending = [0] * len(made), set(range(len(made)))
    while pending:
        batch, pending = sorted(pending, reverse=True), set()
        for number in batch:
            entering = made[number] | leaving[number] & passed[number]
            for earlier in flow.predecessors[number]:
                if entering & ~leaving[earlier]:
                    leaving[earlier] |= entering
                    pending.add(earlier)
    after = [0] * len(stops)
    for block, bits in zip(flow.blocks, leaving, strict=True):
        for row in reversed(block):
            after[row] = bits
            bits = bits & ~stops[row] | starts.get(row, 0)
    return after


def _written_before(listing: Listing, flow: ControlFlow, writes: Sequence[int]) -> list[int]:
    """What some path can have written before each row."""
    before = [0] * len(listing)
    entering = dict.fromkeys(range(len(flow.blocks)), 0)
    by_pointer = any(not listing.instructions[row].targets for row in flow.abi_calls)
    for routine in flow.routines[listing.kernel :]:
        if routine.entry not in flow.calls.values() or (by_pointer and "__cuda_" not in routine.name):
            entering[routine.entry] = _ANY
    pending = set(entering)
    while pending:
        batch, pending = sorted(pending), set()
        for number in batch:
            bits = entering[number]
            for row in flow.blocks[number]:
                before[row] = bits
                bits |= writes[row]
            onward = dict.fromkeys(flow.successors[number], bits)
            if number in flow.calls:
                onward[flow.calls[number]] = before[flow.blocks[number][-1]]
            for later, arriving in onward.items() if number not in flow.unreachable else ():
                if arriving & ~entering[later]:
                    entering[later] |= arriving
                    pending.add(later)
    return before


class _Check:
    def __init__(
        self, listing: Listing, flow: ControlFlow, life: LifeRanges, marks: Mapping[int, Marks]
    ) -> None:
        self.listing, self.flow, self.life = listing, flow, life
        self.theirs = [marks.get(address, Marks(0, 0, 0)) for address in listing.addresses]
        self.compared = len(listing) if flow.padding is None else flow.blocks[flow.padding].start
        omitted = {
            row
            for block in flow.unreachable - {flow.padding}
            for row in flow.blocks[block]
            if listing.addresses[row] not in marks
        }
        self.rows = [row for row in range(self.compared) if row not in omitted]
        self.explained = {row: {Fault.UNREACHABLE} for row in omitted}
        self.wrong: dict[int, list[Disagreement]] = {}
        # Where each fault acts, and on which registers. `beyond` acts after a row that ends a path.
        self.sites: dict[Fault, dict[int, int]] = {}
        self.beyond: dict[int, Fault] = {}
        self.local_calls = {flow.blocks[block][-1]: callee for block, callee in flow.calls.items()}
        self.routines = {routine.entry: routine for routine in flow.routines}

    def _site(self, fault: Fault, row: int, affected: int) -> None:
        self.sites.setdefault(fault, {})[row] = self.sites.get(fault, {}).get(row, 0) | affected

    def _explain(self, row: int, fault: Fault) -> None:
        self.explained.setdefault(row, set()).add(fault)

    def _disagree(self, row: int, about: str, ours: list[str], theirs: list[str]) -> None:
        found = Disagreement(
            self.listing.addresses[row], self.listing.instructions[row].text, about, ours, theirs
        )
        self.wrong.setdefault(row, []).append(found)

    def _differ(self, row: int, about: str, ours: int, theirs: int) -> None:
        if ours != theirs:
            self._disagree(row, about, registers.names(ours & ~theirs), registers.names(theirs & ~ours))

    def _summarises_callee(self, row: int) -> bool:
        """A call must write what the callee's own rows write, and may read only what they read."""
        blocks = self.routines[self.local_calls[row]].blocks
        rows = [at for block in blocks for at in self.flow.blocks[block]]
        reads = reduce(or_, (self.life.reads[at] for at in rows), self.listing.instructions[row].reads)
        return (
            self.life.writes[row] == reduce(or_, (self.life.writes[at] for at in rows))
            and not self.life.reads[row] & ~reads
        )

    def _operand_fault(self, row: int, ours: tuple[int, int], theirs: tuple[int, int]) -> Fault | None:
        instruction, sm = self.listing.instructions[row], self.listing.sm
        if row in self.local_calls:
            return Fault.LOCAL_CALL if self._summarises_callee(row) else None
        if instruction.flow is Flow.CALL and row in self.flow.jumps:
            return Fault.DISGUISED_JUMP if ours == (instruction.reads, 0) else None
        if instruction.flow is Flow.CALL:
            return Fault.ABI_CALL if faults.is_abi_call(instruction, sm, ours, theirs) else None
        return faults.of_operands(instruction, sm, ours, theirs)

    def operands(self) -> None:
        shown = ~faults.UNSHOWN_UNIFORMS
        for row in self.rows:
            instruction, theirs = self.listing.instructions[row], self.theirs[row][:2]
            ours = self.life.reads[row] & shown, self.life.writes[row] & shown
            if instruction.guard != ALWAYS and ours[1]:
                self._site(Fault.GUARDED_WRITE, row, ours[1])
            if ours == theirs:
                continue
            if fault := self._operand_fault(row, ours, theirs):
                self._explain(row, fault)
                affected = ours[0] ^ theirs[0] | ours[1] | theirs[1]
                self._site(fault, row, _ANY if fault is Fault.DISGUISED_JUMP else affected)
            else:
                self._differ(row, "reads", ours[0], theirs[0])
                self._differ(row, "writes", ours[1], theirs[1])

    def edges(self, theirs: Mapping[int, set[int]]) -> None:
        addresses, main = self.listing.addresses, self.flow.routines[0].blocks
        for number, block in enumerate(self.flow.blocks):
            for row in block if number != self.flow.padding else ():
                instruction, reference = self.listing.instructions[row], theirs.get(addresses[row])
                following = (
                    [self.flow.blocks[s].start for s in self.flow.successors[number]]
                    if row == block[-1]
                    else [row + 1]
                )
                ours = {addresses[later] for later in following}
                if instruction.flow is Flow.RETURN:
                    self.beyond[row] = Fault.ABI_CALL if number in main else Fault.LOCAL_CALL
                if reference is None or ours == reference:
                    continue
                after = set(addresses[row + 1 : row + 2])
                if instruction.mnemonic.startswith("BPT.TRAP") and reference == after:
                    self.beyond[row] = Fault.TRAP
                    self._explain(row, Fault.TRAP)
                elif instruction.flow is Flow.CALL and row in self.flow.jumps and reference == after:
                    self._explain(row, Fault.DISGUISED_JUMP)
                else:
                    self._disagree(
                        row,
                        "edges",
                        *([hex(at) for at in sorted(s)] for s in (ours - reference, reference - ours)),
                    )
        for row, callee in self.local_calls.items():
            ends = (self.listing.instructions[self.flow.blocks[b][-1]] for b in self.routines[callee].blocks)
            if not any(end.flow is Flow.RETURN for end in ends):
                self._site(Fault.LOCAL_CALL, row, _ANY)

    def live_sets(self) -> None:
        life, rows = self.life, range(len(self.listing))
        agreed_reads = {row: life.reads[row] & self.theirs[row].reads for row in rows}
        touched = [
            life.reads[row] | life.writes[row] | self.theirs[row].reads | self.theirs[row].writes
            for row in rows
        ]
        unsure = [life.writes[row] | self.theirs[row].writes for row in rows]
        for row, fault in self.beyond.items():
            self._site(fault, row, _ANY)
        for fault in (Fault.LOCAL_CALL, Fault.DISGUISED_JUMP):
            for row, affected in self.sites.get(fault, {}).items():
                unsure[row] |= affected
        certain = _carried_back(self.flow, agreed_reads, unsure)
        written = _written_before(self.listing, self.flow, life.writes)
        settled = [agreed_reads[row] | life.writes[row] & self.theirs[row].writes for row in rows]
        reach = {fault: _carried_back(self.flow, sites, settled) for fault, sites in self.sites.items()}
        for row in self.rows:
            ours, theirs = life.live(row), self.theirs[row].live
            differing = (ours ^ theirs) & ~touched[row]
            causes = {Fault.HIGH_UNIFORM: ours & faults.UNSHOWN_UNIFORMS}
            if differing:
                causes[Fault.UNWRITTEN] = differing & theirs & ~written[row]
                open_ = (
                    differing & ~(certain[row] & written[row] & theirs) & ~(registers.STACK_POINTER & theirs)
                )
                for fault, after in reach.items():
                    own = _ANY if self.beyond.get(row) is fault or self.sites[fault].get(row) == _ANY else 0
                    causes[fault] = open_ & (after[row] | own) & ~(ours & ~written[row])
            for fault, bits in causes.items():
                if bits & (differing | faults.UNSHOWN_UNIFORMS):
                    self._explain(row, fault)
                    differing &= ~bits
            self._differ(row, "live", ours & differing, theirs & differing)


def compare(
    listing: Listing,
    flow: ControlFlow,
    life: LifeRanges,
    marks: Mapping[int, Marks],
    successors: Mapping[int, set[int]],
) -> Comparison:
    """The padding is left out, since it never runs."""
    check = _Check(listing, flow, life, marks)
    check.operands()
    check.edges(successors)
    check.live_sets()
    explained = [found for row, found in check.explained.items() if row not in check.wrong]
    return Comparison(
        check.compared,
        check.compared - len(explained) - len(check.wrong),
        len(explained),
        sum(not instruction.exact for instruction in listing.instructions) + len(flow.unknown_jumps),
        Counter(fault for found in explained for fault in found),
        [each for row in sorted(check.wrong) for each in check.wrong[row]],
    )
