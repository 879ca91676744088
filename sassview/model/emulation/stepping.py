"""Steps one thread of a run, forwards and backwards, through a recording of its warp."""

import bisect
import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from sassview.analysis.crash.snapshot import Frame, Snapshot
from sassview.analysis.emulation import hazards, launch_words
from sassview.analysis.emulation.machine import Machine
from sassview.analysis.emulation.program import Site
from sassview.analysis.emulation.recording import Moment, Trace, Watch, Write
from sassview.analysis.emulation.setup import Pointer, number_of
from sassview.binary import names
from sassview.binary.triple import Triple, index_text, sizes_text
from sassview.errors import SelectionError
from sassview.model.emulation.result import Hazard
from sassview.model.emulation.session import Session
from sassview.sass import registers
from sassview.sass.instruction import Flow
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP

_WATCHED = re.compile(r"(?P<name>.+?)\s*(?:\[\s*(?P<index>\w{1,18})\s*\]|\+\s*(?P<bytes>\w{1,18}))?")
_FIRST = (0, 0, 0)


class Position(NamedTuple):
    """A thread that is about to run a row."""

    site: Site
    snapshot: Snapshot
    step: int  # of the thread, from 0
    steps: int
    moment: int


class Stepper:
    """Choosing a thread of another warp runs the launch again, up to that warp. Not for the GUI thread."""

    def __init__(self, session: Session) -> None:
        self._session, self._setup, self._warp = session, session.setup, (-1, -1)
        self.block, self.thread, self._lane, self._at = _FIRST, _FIRST, 0, 0
        self._own: list[Moment] = []
        self._stacks: list[tuple[object, int] | None] = []  # for each step: the caller's entry, and its row
        self.writes: list[Write] = []
        self._watched: object = None

    def _record(self, block: int, warp: int) -> None:
        made: list[Trace] = []
        self._session.again(lambda machine: made.append(Trace(machine, block, warp)), block)
        self.trace, self._warp = made[-1], (block, warp)
        self._site = self.trace.machine.state.program.site

    def focus(self, block: Triple, thread: Triple, moment: int | None = None) -> None:
        """At its first step from that moment on. By default the time stays as it is."""
        for what, index, shape in (("block", block, self._setup.grid), ("thread", thread, self._setup.block)):
            if any(map(int.__ge__, index, shape)):
                raise SelectionError(
                    f"There is no {what} {index_text(index)} among "
                    f"{sizes_text(shape)}. Give one from 0,0,0 on."
                )
        number, (warp, lane) = (
            self._setup.block_number(block),
            divmod(number_of(thread, self._setup.block), WARP),
        )
        if moment is None:
            moment = (
                self._own[self._at].number if self._own and number in self.trace.machine.state.blocks else 0
            )
        before = vars(self).copy()
        if (number, warp) != self._warp:
            self._record(number, warp)
        if not (own := [each for each in self.trace.moments if each.lanes >> lane & 1]):
            vars(self).update(before)
            raise SelectionError(
                f"The launch ended before block {index_text(block)} ran. Choose an earlier one."
            )
        self.block, self.thread, self._lane, self._own, self._stacks = (
            block,
            thread,
            lane,
            own,
            list(self._calls(own, lane)),
        )
        self._at = min(bisect.bisect_left(own, moment, key=lambda each: each.number), len(own) - 1)

    def visit(self, hazard: Hazard) -> None:
        """A deadlock is only seen later, so the thread goes back to the hazard's row."""
        self.focus(hazard.block, hazard.thread, hazard.moment)
        here, place = self._site(self._own[self._at].row), (hazard.functions[0], hazard.addresses[0])
        at = self._at
        if (here.function, here.address) != place and not self.run(-1, [place]):
            self._at = at

    def _calls(self, own: list[Moment], lane: int) -> Iterator[tuple[object, int] | None]:
        stack: tuple[object, int] | None = None
        flows = {row: self._site(row).instruction.flow for row in {each.row for each in own}}
        for each, following in zip(own, [*own[1:], own[-1]], strict=True):
            yield stack
            if each.chosen >> lane & 1 and following.row != each.row + 1:
                if flows[each.row] is Flow.CALL and not self._site(each.row).instruction.conditional:
                    stack = stack, each.row
                elif flows[each.row] is Flow.RETURN and stack:
                    stack = stack[0]  # type: ignore[assignment]

    def _until(self, direction: int, stops: Callable[[Site], bool]) -> bool:
        """False if it has run into the start or the end."""
        verdicts: dict[int, bool] = {}
        for at in range(self._at + direction, len(self._own) if direction > 0 else -1, direction):
            row, self._at = self._own[at].row, at
            if verdicts[row] if row in verdicts else verdicts.setdefault(row, stops(self._site(row))):
                return True
        return False

    def step(self, direction: int) -> bool:
        return self._until(direction, lambda site: True)

    def line(self, direction: int) -> bool:
        """To the first row of the next or the last source line. Without lines, by one instruction."""
        start = self._site(self._own[self._at].row).source
        moved = self._until(direction, lambda site: start is None or site.source not in (None, start))
        here = self._site(self._own[self._at].row).source
        while direction < 0 and here and self._at and self._site(self._own[self._at - 1].row).source == here:
            self._at -= 1
        return moved

    def run(self, direction: int, breakpoints: Collection[tuple[str, int]]) -> bool:
        return self._until(direction, lambda site: (site.function, site.address) in breakpoints)

    def seek(self, step: int) -> None:
        self._at = max(0, min(step, len(self._own) - 1))

    def watch(self, text: str) -> None:
        """`out[5]`, `out+20`, or `shared+0x400` in this block."""
        parts, made = _WATCHED.fullmatch(text.strip()), list[Watch]()
        try:
            index, offset = (int(parts[each] or "0", 0) for each in ("index", "bytes")) if parts else (0, 0)
        except ValueError:
            parts = None
        if parts is None:
            raise SelectionError(f"{text[:40]!r} is no address. Write one as out[5], out+20 or shared+0x400.")
        place: Pointer | int = (
            offset
            + 4 * index
            + launch_words.RESERVED * bool(parts["index"]) * (self.trace.machine.state.sm >= 90)
        )
        room: float = self._setup.shared
        if parts["name"] != "shared":
            pointer, element = self._session.pointer(parts["name"])
            place = pointer._replace(offset=pointer.offset + offset + element * index)
            room = getattr(pointer.target, "size", None) or math.inf
        if (place if isinstance(place, int) else place.offset) >= room:
            raise SelectionError(
                f"{names.printable(text)} lies past the end, at {room:,} bytes. Give a lower address."
            )

        def equip(machine: Machine) -> None:
            made.append(Watch(machine, place, self._warp[0]))

        block = self._warp[0] if isinstance(place, int) else None
        if self._watched != (place, block):
            self._session.again(equip, block)
            self.writes, self._watched = made[-1].writes, (place, block)

    def to_write(self, direction: int) -> Write | None:
        """To the next or the last write to the watched word, in whichever thread makes it."""
        now = self._own[self._at].number
        at = bisect.bisect_left(self.writes, now + (direction > 0), key=lambda each: each.moment) - (
            direction < 0
        )
        if not 0 <= at < len(self.writes):
            return None
        self.focus(*hazards.indices(self._setup, self.writes[at].thread), self.writes[at].moment)
        return self.writes[at]

    def _frames(self) -> list[Frame]:
        found, stack, row = [], self._stacks[self._at], self._own[self._at].row
        while True:
            site = self._site(row)
            inner = max((each for each in site.listing.subroutines if each <= site.row), default=None)
            name = site.listing.subroutines[inner].rpartition("$")[2] if inner else site.function
            found.append(Frame(names.demangle(name), site.address, site.source.short if site.source else ""))
            if stack is None:
                return found
            stack, row = stack  # type: ignore[assignment]

    def _held(self, moment: int, bits: Collection[int]) -> dict[int, int]:
        values = ((bit, self.trace.register(bit, moment)) for bit in bits)
        return {bit: int(each[self._lane]) for bit, each in values if each is not None}

    def position(self) -> Position:
        trace, now, machine = self.trace, self._own[self._at], self.trace.machine
        last = self._own[self._at - 1] if self._at else None

        def across(bit: int) -> Mapping[int, int]:
            values = trace.register(bit, now.number)
            return (
                {}
                if values is None
                else {n: int(each) for n, each in enumerate(values) if now.present >> n & 1}
            )

        snapshot = Snapshot(
            block=self.block,
            thread=self.thread,
            lane=self._lane,
            row=(site := self._site(now.row)).row,
            registers=self._held(now.number, trace.registers),
            across=across,
            active=now.lanes,
            present=now.present,
            frames=self._frames(),
            constants=dict(
                zip(range(0, 1 << 16, 4), machine.compiler.bank(0, 0)[0].view("<u4").tolist(), strict=False)
            ),
            changed=last.written if last and last.chosen >> self._lane & 1 else 0,
        )
        return Position(site, snapshot, self._at, len(self._own), now.number)

    def shared(self) -> tuple[Array, Array]:
        """The words of the block's shared memory now, and for each the moment of its last write, or 0."""
        now, words = self._own[self._at].number, self._setup.shared // 4
        return self.trace.shared(now).view("<u4")[:words].copy(), self.trace.last_written(now)[:words]

    def results(self) -> Iterator[tuple[Site, dict[int, int] | None]]:
        """Each row that the thread ran, with what it wrote. None where its guard was false."""
        for each in self._own:
            ran = each.chosen >> self._lane & 1
            yield (
                self._site(each.row),
                self._held(each.number + 1, list(registers.bits(each.written))) if ran else None,
            )

    @property
    def limit(self) -> str:
        """Why the recording ends before the thread does, or empty."""
        return (
            f"Only the first {len(self.trace.moments):,} steps of the warp are recorded." * self.trace.is_cut
        )
