"""Moves the samples of each wait to the instructions that it waited for."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from sassview.analysis.flow import writers
from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.profile import stalls
from sassview.analysis.profile.measured import Measured
from sassview.analysis.profile.stalls import Stall
from sassview.analysis.schedule import groups, waits
from sassview.analysis.schedule.scoreboards import Scoreboards
from sassview.analysis.timing import machine
from sassview.sass.instruction import Instruction
from sassview.sass.listing import Listing
from sassview.toolchain.cancel import checkpoint

_FIXED_LATENCY = 15  # cycles; no stall count is longer
_LONG_STALL_COUNT = 4  # cycles; a shorter one is the ordinary pace of issue
_STORE_REACH, _REACH, _GROUP_REACH = 40, 64, 2000  # instructions
_SUBMITS_COPIES = ("LDGDEPBAR", "UTMACMDFLUSH")
# The warp is sampled behind the instruction that holds it. A deferred barrier lets it go some way on.
_HOLDS: dict[str, Callable[[Instruction], bool]] = {
    "barrier": lambda each: each.opcode in ("BAR", "UCGABAR_WAIT") and "ARV" not in each.modifiers,
    "membar": lambda each: each.opcode in ("MEMBAR", "FENCE"),
    "sleeping": lambda each: each.opcode == "NANOSLEEP",
}


class Share(NamedTuple):
    """The samples that one row spent waiting for another, for one reason."""

    waiter: int
    producer: int
    reason: str
    stall: Stall
    samples: int
    distance: int  # in instructions


class _Awaited(NamedTuple):
    distance: int
    result: bool = True  # or else only the reading of its registers


class Blame:
    """`cost` is a row's own samples, less those that were moved away and with those moved to it.

    It keeps the total.
    """

    def __init__(
        self, listing: Listing, flow: ControlFlow, scoreboards: Scoreboards | None, measured: Measured
    ) -> None:
        self._listing, self._flow, self._scoreboards, self._measured = listing, flow, scoreboards, measured
        self._code = listing.instructions
        self.blamed, self.cost = (
            [0] * len(listing),
            list(measured.counts.get("samples") or [0] * len(listing)),
        )
        self.by_producer = defaultdict[int, list[Share]](list)
        self.by_waiter = defaultdict[int, list[Share]](list)
        for row, reasons in enumerate(measured.stalls):
            checkpoint()
            for reason, samples in reasons.items():
                for share in self._shares(row, reason, samples):
                    self.blamed[share.producer] += share.samples
                    self.cost[share.producer] += share.samples
                    self.cost[row] -= share.samples
                    self.by_producer[share.producer].append(share)
                    self.by_waiter[row].append(share)

    def waiting_at(self, row: int) -> Counter[tuple[str, Stall]]:
        """The row's own samples, by reason and by what that means here."""
        return self._staying(row) + _by_stall(self.by_waiter.get(row, []))

    def caused_by(self, row: int) -> Counter[tuple[str, Stall]]:
        """Likewise for its `cost`."""
        return self._staying(row) + _by_stall(self.by_producer.get(row, []))

    def _staying(self, row: int) -> Counter[tuple[str, Stall]]:
        moved = {each.reason for each in self.by_waiter.get(row, ())}
        return Counter(
            {
                (reason, stalls.of(reason, self._code[row])): samples
                for reason, samples in self._measured.stalls[row].items()
                if reason not in moved
            }
        )

    def _latency(self, row: int) -> int:
        figures, name = machine.of(machine.CALIBRATED).figures, machine.class_of(self._code[row].mnemonic)
        name = "global" if name == "texture" else name or ""
        return figures[name].latency if name in figures else _FIXED_LATENCY

    def _nearest(self, row: int, fits: Callable[[Instruction], bool], reach: int) -> dict[int, _Awaited]:
        """The last instruction that fits, on each path to `row`."""
        flow, found, seen = self._flow, {}, set[int]()
        pending = [(row, 0)]
        for later, distance in pending:
            block = flow.block_at(later)
            first = later == flow.blocks[block].start
            for at in [flow.blocks[each][-1] for each in flow.predecessors[block]] if first else [later - 1]:
                if at not in seen and distance < reach:
                    seen.add(at)
                    if fits(self._code[at]):
                        found[at] = _Awaited(distance + 1)
                    else:
                        pending.append((at, distance + 1))
        return found

    def _products(self, row: int) -> dict[int, _Awaited]:
        """Those of the groups that a WARPGROUP.DEPBAR waits for."""
        closing = self._by_scoreboard(row) if self._scoreboards else {}
        closing = {at: each for at, each in closing.items() if groups.closes(self._code[at])}
        return {
            at: awaited
            for last, awaited in (closing or self._nearest(row, groups.closes, _GROUP_REACH)).items()
            for at in (*groups.members(self._listing, self._flow, last), last)
        }

    def _copies(self, row: int, awaited: _Awaited) -> dict[int, _Awaited]:
        """Those that a row submits as a group. Any other row stands for itself."""
        if self._code[row].opcode not in _SUBMITS_COPIES:
            return {row: awaited}

        def copies_or_submits(each: Instruction) -> bool:
            return stalls.result_of(each) is Stall.COPY

        found, pending = {}, [row]
        for later in pending:
            for at in self._nearest(later, copies_or_submits, _REACH):
                if at not in found and self._code[at].opcode not in _SUBMITS_COPIES:
                    found[at] = _Awaited(awaited.distance)
                    pending.append(at)
        return found or {row: awaited}

    def _by_scoreboard(self, row: int) -> dict[int, _Awaited]:
        assert self._scoreboards
        return {
            each.row: _Awaited(each.distance, each.result)
            for wait in waits.waits_at(self._listing, self._flow, self._scoreboards, row)
            for each in wait.producers
        }

    def _by_operands(self, row: int) -> dict[int, _Awaited]:
        """For text, which has no scoreboards."""
        code, flow = self._code, self._flow
        if code[row].opcode == "DEPBAR":
            return self._nearest(row, lambda each: each.opcode in _SUBMITS_COPIES, _GROUP_REACH)
        found = {
            at: _Awaited(distance)
            for at, distance in writers.of(self._listing, flow, row, code[row].reads).items()
            if self._latency(at) or stalls.result_of(code[at]) is not Stall.VARIABLE
        }
        earlier = range(row - 1, max(flow.blocks[flow.block_at(row)].start, row - _STORE_REACH) - 1, -1)
        readers = (
            at
            for at in earlier
            if code[at].reads & code[row].writes and code[at].opcode.startswith(("ST", "LDGSTS"))
        )
        return found or next(({at: _Awaited(row - at, result=False)} for at in readers), {})

    def _results(self, row: int, reason: str) -> dict[int, _Awaited]:
        awaited = self._by_scoreboard if self._scoreboards else self._by_operands
        found = awaited(row)
        for at in self._nearest(row, lambda each: each.opcode == "DEPBAR", 1):  # it holds the row after it
            found |= awaited(at)
        fitting = {
            at: each
            for at, each in found.items()
            if (stalls.result_of(self._code[at]) in stalls.FAR) == (reason == "long_scoreboard")
        }
        chosen = fitting or (found if self._scoreboards else {})
        return {at: each for last, how in chosen.items() for at, each in self._copies(last, how).items()}

    def _fixed(self, row: int) -> dict[int, _Awaited]:
        """The nearest writer of an operand, or else the row before, if its stall count is for a slow pipe."""
        code, controls = self._code, self._listing.controls
        start = max(self._flow.blocks[self._flow.block_at(row)].start, row - _FIXED_LATENCY)
        for at in range(row - 1, start - 1, -1):
            if code[at].writes & code[row].reads and not self._latency(at):
                return {at: _Awaited(row - at)}
        slow = row > start and stalls.result_of(code[row - 1]) in (Stall.TENSOR, Stall.DOUBLE)
        return (
            {row - 1: _Awaited(1)}
            if slow and controls and controls[row - 1].stall >= _LONG_STALL_COUNT
            else {}
        )

    def _producers(self, row: int, reason: str) -> dict[int, _Awaited]:
        if stalls.awaits_wgmma(reason, self._code[row]):
            return self._products(row)
        if reason in _HOLDS and self._code[row].opcode != "UCGABAR_WAIT":
            return self._nearest(row, _HOLDS[reason], 1 if reason == "sleeping" else _REACH)
        if reason == "drain" and row and self._code[row - 1].opcode == "EXIT":
            return {row - 1: _Awaited(1)}
        if reason == "wait":
            return self._fixed(row)
        return self._results(row, reason) if reason.endswith("scoreboard") else {}

    def _shares(self, row: int, reason: str, samples: int) -> list[Share]:
        """By executions, times what is left of the latency when the waiter comes."""
        producers = self._producers(row, reason)
        executed = {at: self._measured.count("executed", at) for at in producers}
        weights = {
            at: (1 if executed[at] is None else executed[at] or 0) * max(1, self._latency(at) - each.distance)
            for at, each in producers.items()
        }
        whole, given, reached, found = sum(weights.values()), 0, 0, []
        for at, weight in weights.items() if whole else ():
            reached += weight
            part = (2 * samples * reached + whole) // (2 * whole) - given  # rounds so that the parts add up
            if part:
                given += part
                stall = stalls.of(reason, self._code[row], self._code[at], producers[at].result)
                found.append(Share(row, at, reason, stall, part, producers[at].distance))
        return found


def _by_stall(shares: list[Share]) -> Counter[tuple[str, Stall]]:
    found = Counter[tuple[str, Stall]]()
    for each in shares:
        found[each.reason, each.stall] += each.samples
    return found
