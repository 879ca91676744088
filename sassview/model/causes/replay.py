"""Runs one block of a recorded launch again on the CPU, with what is known of its parameters and memory."""

import struct
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from sassview.analysis.crash.cause import Cause, Kind
from sassview.analysis.crash.terms import Role
from sassview.analysis.emulation.hazards import Kind as HazardKind
from sassview.analysis.emulation.setup import Read
from sassview.binary.triple import Triple, index_text
from sassview.errors import SassviewError, SelectionError
from sassview.model.causes import wrapping
from sassview.model.causes.access import Access
from sassview.model.causes.evidence import NOBODY, Deadlock, Evidence
from sassview.model.emulation import bank, trials
from sassview.model.emulation.result import Emulation
from sassview.model.emulation.session import Recorded, Session
from sassview.model.emulation.stepping import Stepper
from sassview.model.kernel import Kernel
from sassview.model.scenario import scenario
from sassview.model.scenario.launch import Launch, Setting
from sassview.sass.numbers.lanes import WARP

_MOST_STEPS, _STEPS_FOR_A_HANG = 200_000, 40_000  # instructions of warps
_FILLS = bytes(4), struct.pack("<i", 1), struct.pack("<f", 1)
FILLS = len(_FILLS)
_BACK = "Step back with Shift+F11."
_CHANGED = "Global memory is the dump's, so it has what the run had written by then."
_ZEROS = (
    "Memory was not recorded. It holds zeros, but for the values that this thread is known to have loaded."
)


@dataclass(frozen=True, kw_only=True)
class Replay:
    """The block to run, and the place at which to stop in it."""

    kernel: Kernel
    launch: Launch
    function: str  # that has the place
    address: int
    block: Triple | None = None
    thread: Triple | None = None
    constants: Mapping[int, int] = field(default_factory=dict)
    memory: Read | None = None  # of a dump that has it
    evidence: Evidence | None = None
    cause: Cause | None = None
    fill: bytes = _FILLS[0]  # each word of memory that was not recorded

    def _access(self) -> Access | None:
        own = self.evidence
        term = own.terms.address(own.row) if own and self.cause and not own.kind.startswith("Race") else None
        found = Access(own, term) if own and term else None
        if found and self.cause and found.base and found.pointer is None and found.space == "global":
            if self.cause.id is Kind.NULL_POINTER:
                found.reading.solve(found.base, 0)
            elif not wrapping.find(found) and own and own.allocation and len(own.allocation) >= 256:
                found.reading.solve(found.base, own.allocation.start)
            found.reading.work_back(found.term)
        return found

    @property
    def _first(self) -> Triple:
        return self.block if self.block and self.block != NOBODY else (0, 0, 0)

    def _launch(self, access: Access | None) -> Launch:
        """A log has no launch, so it gets the least that holds its threads."""
        known, (a, b, c) = scenario.build(self.kernel.section, self.launch).launch, self._first
        known = known if known.grid.value else replace(known, grid=Setting((a + 1, b + 1, c + 1)))
        if not (known.block.origin.is_guess and self.evidence and self.evidence.failing):
            return known
        x, y, z = (max(each) + 1 for each in zip(*(own for _, own in self.evidence.failing), strict=True))
        sizes = (
            {each.name: access.reading.number(each) for each in access.of_index(Role.SIZE)} if access else {}
        )
        x = sizes.get("blockDim.x") or (x if y * z > 1 else max(WARP, 1 << (x - 1).bit_length()))
        return replace(known, block=Setting((x, y, z)))

    def _filled(self, planted: Mapping[int, bytes], start: int, size: int) -> bytes:
        data = bytearray(self.fill * (size // len(self.fill)))
        for at, own in ((at - start, own) for at, own in planted.items() if 0 <= at - start < size):
            data[at : at + len(own)] = own
        return bytes(data)

    def session(self, most_executed: int = _MOST_STEPS) -> Session:
        access, planted = self._access(), dict[int, bytes]()
        launch = self._launch(access)
        if access:  # with the sizes settled, one more unknown may follow from the address
            sizes = bank.constants(access.evidence.analysis, launch.block.value, launch.grid.value, b"")
            for each in access.of_index(Role.SIZE):
                if access.reading.number(each) is None and (size := sizes.get(each.args[0].number or 0)):
                    access.reading.solve(each, size)
            access.reading.work_back(access.term)
        constants = {**self.constants, **(access.reading.constants if access else {})}
        memory, remark = (self.memory, _CHANGED) if self.memory else (partial(self._filled, planted), _ZEROS)
        is_outside = (
            access
            and access.space == "global"
            and not self.memory
            and not (access.address or 0) % access.size
        )
        bad = access.address if access and is_outside else None
        recorded = Recorded(self._first, (self.function, self.address), constants, memory, remark, bad)
        make = partial(Session, self.kernel, most_executed=most_executed, recorded=recorded)
        found = make(launch) if self.evidence and self.evidence.failing else trials.fitted(launch, make)
        if access and not self.memory:
            planted |= _loaded(access, found)
        return found

    def deadlocks(self) -> Iterator[Deadlock]:
        """One for each of FILLS kinds of data with which the block hangs."""
        for fill in _FILLS:
            try:
                session = replace(self, fill=fill).session(_STEPS_FOR_A_HANG)
                result = session.run(checks=False)
            except SassviewError:
                return
            for each in (each for each in result.hazards if each.id == HazardKind.DEADLOCK):
                yield Deadlock(
                    each.what, each.fix, each.addresses, session.register, session.awaited_mbarriers()
                )
            if result.stopped:  # it is too long, or cannot be run
                return

    def run(self) -> tuple[Session, Emulation]:
        if self.kernel.section.kind != "kernel":
            raise SelectionError("The kernel that called this function is not known. Open it, and press Run.")
        session = self.session()
        return session, session.run(checks=bool(self.evidence and self.evidence.kind.startswith("Race")))

    def arrive(self, stepper: Stepper, result: Emulation) -> str:
        """Takes the stepper to the place, and says how the replay compares with the recording."""
        place, ends = (
            (self.function, self.address),
            (HazardKind.DEADLOCK, HazardKind.STACK_OVERFLOW, HazardKind.RACE),
        )
        same = [each for each in result.hazards if place in zip(each.functions, each.addresses, strict=True)]
        alike = same or [each for each in result.hazards if each.id in ends]
        if self.thread in (None, NOBODY) and alike:
            stepper.visit(alike[0])
            return f"The replay fails too. {_BACK}"
        thread = self.thread if self.thread and self.thread != NOBODY else (0, 0, 0)
        stepper.focus(self._first, thread, same[0].moment if same else sys.maxsize)
        site = stepper.position().site
        if (site.function, site.address) == place or stepper.run(-1, [place]) or stepper.run(1, [place]):
            how = "hangs" if alike and alike[0].id == HazardKind.DEADLOCK else "fails"
            if alike:
                return f"The replay {how} here too. {_BACK}"
            if other := next((each for each in result.hazards if each.addresses), None):
                return f"The replay comes here, and fails at {other.addresses[0]:04x}. {_BACK}"
            return f"The replay comes here, though it does not fail with what is known. {_BACK}"
        who = f"thread {index_text(thread)} of block {index_text(self._first)}"
        return f"With what is known, {who} does not come to that row. This is where it ends."


def _loaded(access: Access, session: Session) -> dict[int, bytes]:
    """The thread's own loads, at their addresses in this run."""
    placed = access.reading.of_others({})
    placed.constants |= session.constants
    found = {}
    for each in (own for own in access.term.within(lambda _: False) if own.role is Role.LOADED):
        if (value := access.reading.number(each)) is not None:
            placed.assume(each, value)
    for each in (own for own in access.term.within(lambda _: False) if own.role is Role.LOADED):
        value, at, load = placed.number(each), placed.number(each.args[0]), each.node.detail
        if value is not None and at is not None and load.place.space != "shared":
            found[at] = (value & load.type.mask).to_bytes(load.type.bits // 8, "little")
    return found
