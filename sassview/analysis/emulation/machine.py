"""Runs the threads of a wave together. Those at the lowest row go next, so that parted paths meet again."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from sassview.analysis.emulation import accesses, atomics, copies, deadlocks, mbarriers, meetings, spaces
from sassview.analysis.emulation.hazards import Kind, Words, sentence
from sassview.analysis.emulation.leaves import Compiler
from sassview.analysis.emulation.meetings import Meetings
from sassview.analysis.emulation.observer import Step
from sassview.analysis.emulation.runtime import Runtime
from sassview.analysis.emulation.setup import StoppedError
from sassview.analysis.emulation.spaces import FatalError
from sassview.analysis.emulation.state import State, Threads
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP
from sassview.sass.semantics import build, effects
from sassview.sass.semantics.effects import Async, Atomic, Barrier, Branch, Flow, Hint, Load, Set, Store, Sync
from sassview.sass.semantics.tree import Op

_TRIPS_PER_TURN = 64  # after so many, the threads in a loop let others run, which they may be waiting for
_LONGEST_POLL = 64  # rows
_STEPS_PER_PAUSE = 64
_ACCESSES: dict[type, Callable[..., Step]] = {
    Load: accesses.load,
    Store: accesses.store,
    Atomic: atomics.atomic,
    Async: copies.start,
}


class StuckError(FatalError):
    """A deadlock, in which some threads poll memory that a later wave might write."""


class Machine:
    """The compiled code of one run. `pause` is called now and then, and may raise to end the run."""

    def __init__(self, state: State, pause: Callable[[], None]) -> None:
        self.state, self._pause = state, pause
        self.compiler, self.runtime = Compiler(state), Runtime(state)
        self.counts = Counter[int]()  # the instructions of warps, by row
        self.executed = 0
        self.around: Callable[[Step], None] | None = None  # runs each step in our place, to record it
        self._steps: dict[int, Step] = {}
        self._ready: dict[int, Threads] = {}  # by their row
        self._yielding: dict[int, Threads] = {}
        self._going: Threads | None = None  # those that go on to the next row
        self._turned, self._trips = False, 0
        self._polling: set[int] = set()  # the loops that have polled, by their first row

    def run(self, blocks: range, most_executed: float) -> bool:
        """One wave. False if it has reached the limit."""
        state, counts, steps = self.state, self.counts, self._steps
        state.begin(blocks)
        state.observer.begin()
        self._meetings, self._spinning = Meetings(state), deadlocks.Spinning(state)
        self._ready, self._yielding = {0: state.alive}, {}
        while self._ready or self._wake():
            ready = self._ready
            row = min(ready)
            state.group = self._going = group = ready.pop(row)
            warps, self._turned = len(group.warps), False
            while True:
                state.row = row
                if self.executed >= most_executed:
                    return False
                if not state.moment % _STEPS_PER_PAUSE:
                    self._pause()
                state.moment += 1
                counts[row] += warps
                self.executed += warps
                step = steps.get(row) or self._compile(row)
                if self.around:
                    self.around(step)
                else:
                    step()
                row += 1
                if self._turned or row in ready:
                    break
            self._send(ready, row, self._going)
        state.observer.end()
        return True

    @staticmethod
    def _send(queue: dict[int, Threads], row: int, threads: Threads | None) -> None:
        if threads and threads.count:
            queue[row] = Threads(queue[row].mask | threads.mask) if row in queue else threads

    def _divert(self, threads: Threads) -> None:
        """They do not go on to the next row."""
        group, self._turned = self.state.group, True
        self._going = None if threads.count == group.count else Threads(group.mask & ~threads.mask)

    def _resume(self, free: Array | None) -> None:
        if free is None:
            return
        rows, self._turned = self._meetings.rows, True
        own = rows[free]
        if not np.count_nonzero(own != own[0]):
            self._send(self._ready, int(own[0]) + 1, Threads(free))
            return
        for row in np.unique(own).tolist():
            self._send(self._ready, row + 1, Threads(free & (rows == row)))

    def _wake(self) -> bool:
        state, waiting = self.state, self._meetings
        self._ready, self._yielding = self._yielding, {}
        self._resume(free := waiting.release(idle=True))
        if not state.alive.count or free is not None:
            self._spinning.worked()
            return bool(self._ready)
        if self._ready and not self._spinning.is_stuck(self._ready):
            return True
        polls = {self._poll_in(row): threads for row, threads in self._ready.items()}
        if (free := waiting.give_up_rejoining()) is not None or None in polls:
            self._resume(free)  # a loop that polls nothing is endless, and the limit will end it
            self._spinning.restart()
            return True
        loops: dict[int, Threads] = {}
        for row, threads in self._ready.items():
            self._send(loops, self._poll_in(row) or 0, threads)
        deadlocks.report(state, waiting, loops)
        raise StuckError if loops else FatalError

    def _poll_in(self, loop: int) -> int | None:
        """The row at which a loop looks for a signal. None if it looks for none."""
        name, listing, first = self.state.program.site(loop)
        if loop not in self._polling and first not in self.state.setup.module.spins(name):
            return None
        for row, instruction in enumerate(listing.instructions[first : first + _LONGEST_POLL], loop):
            if any(
                isinstance(each, Load | Atomic | Barrier) and effects.places(each)
                for each in instruction.meaning.effects
            ):
                return row
        return loop

    def _compile(self, row: int) -> Step:
        state, site = self.state, self.state.program.site(row)
        if site.row >= len(site.listing):
            raise StoppedError("A thread has run past the end of the function.")
        meaning = site.instruction.meaning
        guard, steps = (
            None if meaning.guard == build.TRUE else self.compiler(meaning.guard, row),
            list[Step](),
        )

        def step() -> None:
            chosen = state.group
            if guard:
                if len(true := guard(state)) > 1:
                    chosen = Threads(chosen.mask & true)
                if not (chosen.count if len(true) > 1 else true[0]):
                    state.choose(chosen if len(true) > 1 else Threads(chosen.mask & true))
                    return
            state.choose(chosen)
            if not steps:  # a guard that is never true hides what is not modelled
                steps.extend(self._effects(row) or [lambda: None])
            for each in steps:
                each()

        self._steps[row] = state.observer.wrapped(row, step)
        return self._steps[row]

    def _effects(self, row: int) -> list[Step]:
        state, instruction = self.state, self.state.program.site(row).instruction
        meaning, compiler = instruction.meaning, self.compiler
        if meaning.unknown:
            raise StoppedError(f"sassview does not model {meaning.unknown}, in `{instruction.text}`.")
        own = [each for each in meaning.effects if isinstance(each, Set)]
        sets = [(state.setter(each.target), compiler(each.value, row)) for each in own]

        def assign() -> None:
            for setter, value in [(setter, each(state)) for setter, each in sets]:
                setter(value)

        steps: list[Step] = []
        if any(each.value.op is Op.MMA for each in own):
            steps.append(lambda: accesses.whole_warps(state))
        if len(sets) == 1:
            [(setter, value)] = sets
            steps.append(lambda: setter(value(state)))
        elif sets:
            steps.append(assign)
        for effect in meaning.effects:
            if isinstance(effect, Branch):
                steps.append(self._branch(effect, row))
            elif isinstance(effect, Barrier):
                steps.append(
                    mbarriers.operation(compiler, effect, row) if effect.places else self._meet(effect, row)
                )
            elif isinstance(effect, Hint):
                steps += [lambda: setattr(state, "stalled", True)] * (effect.name == "nanosleep")
            elif not isinstance(effect, Set):
                steps.append(_ACCESSES[type(effect)](compiler, effect, row))
        return steps

    def _where(self, test: Array | None) -> Threads:
        chosen = self.state.chosen
        return chosen if test is None or (len(test) == 1 and test[0]) else Threads(chosen.mask & test)

    def _exit(self, threads: Threads, traps: bool) -> None:
        state = self.state
        if traps:
            spaces.check_stack(state, threads.numbers)  # a debug build tests for that itself
            words = Words(
                f"{sentence(state.who(threads.numbers[0]))} traps.",
                "Follow the branch that leads here back to its condition.",
            )
            state.report(Kind.TRAP, threads.numbers, words)
            raise FatalError
        self._divert(threads)
        state.alive = Threads(state.alive.mask & ~threads.mask)
        self._resume(self._meetings.release())

    def _jump(self, threads: Threads, address: int, loops: bool) -> None:
        state = self.state
        if native := self.runtime.functions.get(state.program.function_at(address)):
            state.choose(threads)
            native()
            self._send(self._ready, state.row + 1, threads)
            return
        if (row := state.program.row_at(address)) is None:
            words = Words(
                (
                    f"{sentence(state.who(threads.numbers[0]))} jumps to {address:#x}, "
                    "where there is no instruction."
                ),
                "Check the function pointer, and whether a local array has overwritten the stack.",
            )
            state.report(Kind.OUT_OF_BOUNDS, threads.numbers, words)
            raise FatalError
        queue = self._ready
        if loops and row <= state.row:
            self._trips += 1
            if state.polled or self._trips >= _TRIPS_PER_TURN:
                if state.polled:
                    self._polling.add(row)
                else:
                    self._spinning.worked()
                queue, self._trips, state.polled = self._yielding, 0, False
        self._send(queue, row, threads)

    def _branch(self, branch: Branch, row: int) -> Step:
        state, when = self.state, self.compiler(branch.when, row)
        target, loops = branch.target and self.compiler(branch.target, row), branch.flow is Flow.JUMP

        def step() -> None:
            if not (taken := self._where(when(state))).count:
                return
            if not target:
                self._exit(taken, branch.traps)
                return
            self._divert(taken)
            addresses = target(state)
            distinct = (addresses if len(addresses) == 1 else np.unique(addresses[taken.mask])).tolist()
            for address in distinct:
                own = Threads(taken.mask & (addresses == address)) if distinct[1:] else taken
                self._jump(own, address, loops)

        return step

    def _meet(self, barrier: Barrier, row: int) -> Step:
        """Fences and waits for background work have nothing to wait for."""
        state, kind = self.state, barrier.kind
        if kind is Sync.TENSOR_COLUMNS:
            raise StoppedError("The emulator cannot run tcgen05.")
        inputs = {name: self.compiler(each, row) for name, each in barrier.inputs.items()}
        setter = state.setter(barrier.targets[0] if barrier.targets else None)

        def step() -> None:
            values, meeting = {name: each(state) for name, each in inputs.items()}, self._meetings
            threads = self._where(values.get("when"))
            if kind is Sync.REJOIN_BEGIN:
                state.choose(threads)
                setter(threads.ballots.repeat(WARP))
            elif kind is Sync.REJOIN_LEAVE:
                meeting.leave(threads.mask, barrier.inputs["lanes"].detail)
                self._resume(meeting.release())
            elif kind in (Sync.REJOIN, Sync.WARP):
                at = meetings.WARP_SYNC if kind is Sync.WARP else barrier.inputs["lanes"].detail
                if meeting.wait_in_warp(threads, at, values["lanes"], "exclusive" in barrier.options):
                    self._divert(threads)
                    self._resume(meeting.release(only=at))
            elif kind in (Sync.BLOCK, Sync.BLOCK_ARRIVE):
                waits = kind is Sync.BLOCK
                if (
                    waits
                    and not barrier.options
                    and meeting.pass_together(values["barrier"], values["threads"])
                ):
                    return
                meeting.arrive_in_block(
                    values["barrier"], values["threads"], waits, values.get("test"), *barrier.options
                )
                if waits:
                    self._divert(threads)
                self._resume(meeting.release())
            elif kind is Sync.CLUSTER_ARRIVE:
                meeting.arrive_in_cluster()
                self._resume(meeting.release())
            elif kind is Sync.CLUSTER_WAIT:
                meeting.wait_in_cluster()
                self._divert(threads)
                self._resume(meeting.release())
            elif kind is Sync.REGISTERS:
                setter(threads.mask)

        return step
