"""Compares our reads, writes, live sets and edges with nvdisasm's.

A fault at one instruction changes liveness before it. So a differing register is explained only
if a path leads from there, with no read or write of it on the way, to a fault that moves that register
in that direction, and if no other path makes it live for certain. Those sets come from a plain solver
that shares nothing with ours.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_

from sassview.analysis.flow.control_flow import ControlFlow, Routine, target_rows
from sassview.analysis.registers import abi
from sassview.analysis.registers.liveness import LifeRanges
from sassview.analysis.verify import faults
from sassview.analysis.verify.faults import Fault
from sassview.sass import registers
from sassview.sass.instruction import ALWAYS, Flow
from sassview.sass.listing import Listing
from sassview.sass.text.reference import Marks

_ANY = (1 << registers.BITS) - 1


@dataclass(frozen=True)
class Disagreement:
    """An instruction on which we differ from nvdisasm, with no known fault to explain it."""

    address: int
    text: str
    about: str  # "reads", "writes", "live", "edges" or "text"
    only_ours: list[str]
    only_nvdisasm: list[str]


@dataclass
class Tally:
    """How many instructions agree with nvdisasm, differ by a known fault, or differ otherwise."""

    compared: int = 0
    agreeing: int = 0
    explained: int = 0
    inexact: int = 0
    faults: Counter[Fault] = field(default_factory=Counter)
    disagreements: list[Disagreement] = field(default_factory=list)
    alone: Counter[Fault] = field(default_factory=Counter)  # of `faults`, the rows that need no other


def _propagate_back(flow: ControlFlow, starts: Mapping[int, int], stops: Sequence[int]) -> list[int]:
    """The bits after each row, propagated backwards from `starts` until `stops` clears them."""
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


def _entered_by_abi(listing: Listing, flow: ControlFlow) -> list[Routine]:
    by_pointer = any(not listing.instructions[row].targets for row in flow.abi_calls)
    return [
        routine
        for routine in flow.routines[listing.kernel :]
        if routine.entry not in flow.calls.values() or (by_pointer and "__cuda_" not in routine.name)
    ]


def _written_before(listing: Listing, flow: ControlFlow, writes: Sequence[int]) -> list[int]:
    """What some path can have written before each row."""
    before = [0] * len(listing)
    entering = dict.fromkeys(range(len(flow.blocks)), 0)
    entering.update((routine.entry, _ANY) for routine in _entered_by_abi(listing, flow))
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
        self.compared = flow.length
        # nvdisasm has no column for a predicate that only the mask of a P2R or R2P names.
        self.unmarked_predicates = registers.PREDICATES & ~reduce(or_, (each.live for each in self.theirs), 0)
        omitted = {
            row
            for block in flow.unreachable - {flow.padding}
            for row in flow.blocks[block]
            if listing.addresses[row] not in marks
        }
        self.rows = [row for row in range(self.compared) if row not in omitted]
        self.explained = {row: {Fault.UNREACHABLE} for row in omitted}
        self.wrong: dict[int, list[Disagreement]] = {}
        # By fault and row: the registers that may be live before it only for us, and only for nvdisasm.
        self.extra: dict[Fault, dict[int, int]] = {}
        self.missing: dict[Fault, dict[int, int]] = {}
        self.edge_faults: dict[int, Fault] = {}  # rows whose successors differ, which changes their own marks
        self.local_calls = {flow.blocks[block][-1]: callee for block, callee in flow.calls.items()}
        self.routines = {routine.entry: routine for routine in flow.routines}

    def _record_cause(self, fault: Fault, row: int, extra: int, missing: int) -> None:
        """Notes that a fault may make `extra` live only for us, and `missing` only for nvdisasm."""
        for sites, bits in ((self.extra, extra), (self.missing, missing)):
            if bits:
                rows = sites.setdefault(fault, {})
                rows[row] = rows.get(row, 0) | bits

    def _record_edge_cause(self, fault: Fault, row: int, extra: int) -> None:
        """Notes that we and nvdisasm give this row different successors, and so different live sets."""
        self.edge_faults[row] = fault
        self._record_cause(fault, row, extra, 0 if fault is Fault.DISGUISED_JUMP else self.theirs[row].live)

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
        if row in self.listing.unlisted:
            return Fault.UNLISTED if theirs == (0, 0) else None
        if row in self.local_calls:
            return Fault.LOCAL_CALL if self._summarises_callee(row) else None
        if instruction.flow is Flow.CALL and row in self.flow.jumps:
            as_call = theirs[0] == ours[0] | registers.GPR.span(0, 2) and not theirs[1] & ~abi.SCRATCH
            return Fault.DISGUISED_JUMP if as_call and ours == (instruction.reads, 0) else None
        if instruction.flow is Flow.CALL:
            ours = ours[0], ours[1] & ~self.unmarked_predicates
            return Fault.ABI_CALL if faults.is_abi_call(instruction, sm, ours, theirs) else None
        return faults.of_operands(instruction, sm, ours, theirs)

    def operands(self) -> None:
        shown = ~sum(faults.UNSHOWN.values()) & ~faults.UNCOMPARED
        for row in self.rows:
            instruction, theirs = self.listing.instructions[row], self.theirs[row][:2]
            ours = self.life.reads[row] & shown, self.life.writes[row] & shown
            if instruction.guard != ALWAYS and ours[1]:
                self._record_cause(Fault.GUARDED_WRITE, row, ours[1], ours[1])
            if ours == theirs:
                continue
            if fault := self._operand_fault(row, ours, theirs):
                self._explain(row, fault)
                # A call only may write, so even a write that both list can end a range on one side.
                shared = ours[1] & theirs[1] if instruction.flow is Flow.CALL else 0
                extra = ours[0] & ~theirs[0] | theirs[1] & ~ours[1] | shared
                self._record_cause(fault, row, extra, theirs[0] & ~ours[0] | ours[1] & ~theirs[1] | shared)
                if fault is Fault.DISGUISED_JUMP:
                    self._record_edge_cause(fault, row, self.life.before[self.flow.jumps[row][0]])
            else:
                self._differ(row, "reads", ours[0], theirs[0])
                self._differ(row, "writes", ours[1], theirs[1])

    def _next_listed_address(self, row: int) -> int:
        """The address of the first instruction from here on that nvdisasm prints."""
        while row in self.listing.unlisted:
            row += 1
        return self.listing.addresses[row]

    def _edge_fault(self, row: int, ours: set[int], theirs: set[int]) -> Fault | None:
        instruction, addresses = self.listing.instructions[row], self.listing.addresses
        targets = {addresses[target] for target in target_rows(self.listing, instruction)}
        if instruction.mnemonic.startswith("BPT.TRAP"):
            return Fault.TRAP if not ours and theirs == set(addresses[row + 1 : row + 2]) else None
        if instruction.flow is not Flow.CALL or row in self.flow.jumps or theirs != ours | targets:
            return None
        callee = self.routines[self.local_calls.get(row, 0)]
        unnamed = callee.entry and not callee.name
        return Fault.CALL_EDGE if unnamed or self.flow.block_at(row) in callee.blocks else None

    def edges(self, graph: Mapping[int, set[int]]) -> None:
        addresses, blocks = self.listing.addresses, self.flow.blocks
        for number, block in enumerate(blocks):
            onward = {
                self._next_listed_address(blocks[later].start) for later in self.flow.successors[number]
            }
            for row in block if number != self.flow.padding else ():
                ours = onward if row == block[-1] else {self._next_listed_address(row + 1)}
                theirs = graph.get(addresses[row], ours)
                if ours == theirs:
                    continue
                if fault := self._edge_fault(row, ours, theirs):
                    self._explain(row, fault)
                    if fault is Fault.TRAP:
                        self._record_edge_cause(fault, row, 0)
                else:
                    sides = ([hex(at) for at in sorted(only)] for only in (ours - theirs, theirs - ours))
                    self._disagree(row, "edges", *sides)

    def returns(self) -> None:
        """At a return we keep live what the callers read, while nvdisasm assumes the ABI."""
        instructions = self.listing.instructions
        mentioned = reduce(or_, (i.reads | i.writes for i in set(instructions)))
        by_abi = {routine.entry for routine in _entered_by_abi(self.listing, self.flow)}
        for routine in self.flow.routines:
            calls = [row for row, callee in self.local_calls.items() if callee == routine.entry]
            needed = reduce(or_, (self.life.after[row] for row in calls), registers.STACK_POINTER)
            if routine.entry in by_abi:
                needed |= abi.live_at_return(mentioned)
            ends = (self.flow.blocks[block][-1] for block in routine.blocks)
            returns = [row for row in ends if instructions[row].flow is Flow.RETURN]
            for row in returns:
                self._record_edge_cause(Fault.LOCAL_CALL if calls else Fault.ABI_CALL, row, needed)
            for row in () if returns else calls:
                self._record_cause(Fault.LOCAL_CALL, row, 0, self.theirs[row].live)

    def _affected(self, sites: Mapping[Fault, Mapping[int, int]], stops: list[int]) -> dict[Fault, list[int]]:
        found = {fault: _propagate_back(self.flow, rows, stops) for fault, rows in sites.items()}
        for row, fault in self.edge_faults.items():
            if fault in found:
                found[fault][row] |= sites[fault].get(row, 0)
        return found

    def live_sets(self) -> None:
        life, sides = self.life, list(zip(self.life.reads, self.life.writes, self.theirs, strict=True))
        agreed_reads = {row: reads & marks.reads for row, (reads, _, marks) in enumerate(sides)}
        unsure = [writes | marks.writes for _, writes, marks in sides]
        for row in self.local_calls:
            unsure[row] |= self.missing.get(Fault.LOCAL_CALL, {}).get(row, 0)
        certain = _propagate_back(self.flow, agreed_reads, unsure)
        written = _written_before(self.listing, self.flow, life.writes)
        settled = [reads & marks.reads | writes & marks.writes for reads, writes, marks in sides]
        extra, missing = self._affected(self.extra, settled), self._affected(self.missing, settled)
        unshown = sum(faults.UNSHOWN.values())
        for row in self.rows:
            ours, (reads, writes, marks) = life.live(row) & ~faults.UNCOMPARED, sides[row]
            if ours & unshown:
                self.explained.setdefault(row, set()).update(f for f, b in faults.UNSHOWN.items() if ours & b)
            ours, theirs = ours & ~unshown, marks.live
            differing = (ours ^ theirs) & ~(reads | writes | marks.reads | marks.writes)
            if not differing or row in self.listing.unlisted:
                continue
            # Nothing leads to an unreachable row, so there we take every register to be written.
            is_unreachable = self.flow.block_at(row) in self.flow.unreachable
            only_ours = differing & ours & (_ANY if is_unreachable else written[row])
            only_theirs = differing & theirs & written[row] & ~certain[row] & ~registers.STACK_POINTER
            causes = [
                (Fault.UNWRITTEN, theirs & ~written[row]),
                *((fault, only_ours & after[row]) for fault, after in extra.items()),
                *((fault, only_theirs & after[row]) for fault, after in missing.items()),
            ]
            for fault, bits in causes:
                if bits & differing:
                    self._explain(row, fault)
                    differing &= ~bits
            self._differ(row, "live", ours & differing, theirs & differing)


def compare(
    listing: Listing,
    flow: ControlFlow,
    life: LifeRanges,
    marks: Mapping[int, Marks],
    successors: Mapping[int, set[int]],
) -> Tally:
    """The padding is left out, since it never runs."""
    check = _Check(listing, flow, life, marks)
    check.operands()
    check.edges(successors)
    check.returns()
    check.live_sets()
    explained = [found for row, found in check.explained.items() if row not in check.wrong]
    return Tally(
        check.compared,
        check.compared - len(explained) - len(check.wrong),
        len(explained),
        sum(not instruction.exact for instruction in listing.instructions) + len(flow.unknown_jumps),
        Counter(fault for found in explained for fault in found),
        [each for row in sorted(check.wrong) for each in check.wrong[row]],
        Counter(fault for found in explained if len(found) == 1 for fault in found),
    )
