"""One launch of one kernel, ready to be run as often as stepping needs."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sassview.analysis.emulation import hazards, run
from sassview.analysis.emulation.machine import Machine
from sassview.analysis.emulation.memory import SPARE
from sassview.analysis.emulation.program import Site
from sassview.analysis.emulation.run import Outcome
from sassview.analysis.emulation.setup import Buffer, Pointer, Read
from sassview.analysis.hazards.checker import Checker
from sassview.binary import names
from sassview.binary.triple import Triple, index_text, sizes_text
from sassview.errors import SelectionError
from sassview.model.emulation import arrays, bank, loading, proposal
from sassview.model.emulation.arrays import Held
from sassview.model.emulation.module import Module
from sassview.model.emulation.parameters import Parameters
from sassview.model.emulation.result import Emulation, Hazard
from sassview.model.kernel import Kernel
from sassview.model.scenario import words
from sassview.model.scenario.launch import Launch, Origin
from sassview.sass.listing import Location
from sassview.sass.numbers.formats import Array

MOST_STACK = 512 << 10  # CUDA's limit for a thread
_LONGEST_CALL = 32  # rows
_DEBUG_BUILD = "A -G build waits for each copy and product at once, so run the optimised build too."


def _line(site: Site) -> Location | None:
    """A debug build leaves the rows of a call without one."""
    rows = range(site.row, max(-1, site.row - _LONGEST_CALL), -1)
    return next(filter(None, map(site.listing.own_line, rows)), None)


class Recorded(NamedTuple):
    """What is known of a real launch, to run one of its blocks again."""

    block: Triple
    place: tuple[str, int]  # the function and the address at which it failed
    constants: Mapping[int, int]
    memory: Read
    remark: str  # on that memory
    bad: int | None = None  # an address that is known to lie in no array


class Session:
    """Making one refuses what cannot be run. Not for the GUI thread."""

    def __init__(
        self,
        function: Kernel,
        launch: Launch,
        values: Sequence[Any] | None = None,
        stack: int | None = None,
        most_executed: int | None = None,
        recorded: Recorded | None = None,
    ) -> None:
        """With `values` from Python the launch is taken as it is. Without, what it lacks is proposed."""
        self.function, analysis, self._most_executed = function, function.analyse(), most_executed
        proposal.refuse_code(analysis)
        if most_executed is not None and most_executed < 1:
            raise SelectionError("The limit of steps must be at least 1. Give a larger one.")
        if not 0 <= (stack or 0) <= MOST_STACK:
            raise SelectionError(f"A thread's stack has at most {MOST_STACK:,} bytes. Give such a size.")
        self.module = Module(analysis)
        self.launch = launch = proposal.proposed(analysis, launch) if values is None else launch
        proposal.refuse_launch(analysis, launch)
        grid, block, self.parameters = launch.grid.value, launch.block.value, Parameters(analysis)
        assert grid
        assert function.section.resources
        if math.prod(grid) > run.MOST_BLOCKS and not recorded:
            raise SelectionError(f"A run takes at most {run.MOST_BLOCKS:,} blocks. Give a smaller grid.")
        if recorded:
            self.parameters.take_recorded(recorded.constants)
        elif values is None:
            self.parameters.take_typed(launch)
        else:
            self.parameters.take_python(values)
        self.parameters.assume_the_rest(grid[0] * block[0])
        self.setup = loading.setup(self.module, launch, self.parameters, stack)
        if recorded:
            self.parameters.point_into_recording()
            self.parameters.assumptions += [
                f"Only block {index_text(recorded.block)} is run.",
                recorded.remark,
            ]
            self.setup = replace(
                self.setup,
                only=self.setup.block_number(recorded.block),
                recorded=recorded.memory,
                ends_at=recorded.place,
                bad=recorded.bad,
            )
        self._outcome: Outcome | None = None

    @property
    def constants(self) -> dict[int, int]:
        """The words of constant bank 0 that hold the parameters and the sizes."""
        data, setup = bytes(self.parameters.buffer.data), self.setup
        return bank.constants(self.module.kernel, setup.block, setup.grid, data)

    def run(self, checks: bool = True, progress: Callable[[float], object] = lambda share: None) -> Emulation:
        self._outcome = outcome = run.run(
            self.setup, Checker if checks else lambda _: None, self._most_executed, progress
        )
        machine = outcome.machine
        return Emulation(
            self.function,
            self.launch,
            outcome.finished,
            machine.executed,
            [self._hazard(machine, each) for each in outcome.hazards],
            "".join(machine.runtime.output),
            self._assumptions(machine),
            outcome.problem or None,
            checks,
            self.launch.block.origin.is_guess or bool(self.parameters.assumed),
        )

    @property
    def stopped_at(self) -> tuple[Triple, Triple, int] | None:
        """A block, a thread and the moment at which the emulator could not go on."""
        if self._outcome is None or not self._outcome.problem:
            return None
        state = self._outcome.machine.state
        return *hazards.indices(self.setup, int(state.ids[state.group.numbers[0]])), state.moment

    def again(self, equip: Callable[[Machine], object], last_block: int | None = None) -> Outcome:
        """Repeats the run step for step, unchecked."""
        wave = self._outcome.machine.state.wave if self._outcome else None
        return run.run(self.setup, equip, self._most_executed, last_block=last_block, wave=wave)

    def _hazard(self, machine: Machine, found: hazards.Found) -> Hazard:
        sites = [machine.state.program.site(each) for each in found.rows]
        return Hazard(
            found.kind.value,
            *found.words,
            [each.address for each in sites],
            [each.function for each in sites],
            list(map(_line, sites)),
            *hazards.indices(self.setup, found.thread),
            found.count,
            found.moment,
        )

    def _assumptions(self, machine: Machine) -> list[str]:
        launch, grid = self.launch, self.launch.grid.value
        assert grid
        guessed = [
            text
            for text, origin in (
                (f"a grid of {sizes_text(grid)}", launch.grid.origin),
                (words.block(launch), launch.block.origin),
                (
                    words.dynamic_shared(launch),
                    launch.dynamic_shared.origin if launch.dynamic_shared.value else Origin.TYPED,
                ),
            )
            if origin.is_guess
        ]
        found = [f"The launch is assumed to have {', and '.join(guessed)}."] * bool(guessed)
        debug = [_DEBUG_BUILD] * self.module.is_debug_build
        full = [f"Only the first {hazards.MOST} hazards are listed."] * machine.state.log.is_full
        return [*found, *self.parameters.assumptions, *machine.state.notes, *debug, *full]

    def register(self, thread: int, bit: int) -> int:
        """Of a thread of the only block, when the last run ended."""
        assert self._outcome
        state = self._outcome.machine.state
        held = state.held[bit]
        return int(
            held[(((self.setup.only or 0) - state.blocks.start) * state.block_threads + thread) % len(held)]
        )

    def awaited_mbarriers(self) -> dict[int, tuple[int, int]]:
        """After a deadlock of the only block: for each thread that polls one, its address and its word."""
        assert self._outcome
        state, setup = self._outcome.machine.state, self.setup
        first = ((setup.only or 0) - state.blocks.start) * state.block_threads
        own, words = (
            state.failed_at[first : first + state.block_threads].tolist(),
            state.memory.bytes.view("<u8"),
        )
        return {
            thread: ((at - SPARE) % state.block_shared, int(words[at // 8]))
            for thread, at in enumerate(own)
            if at
        }

    def executed(self, function: str) -> dict[int, int]:
        """The instructions of warps in the last run, by row of one function."""
        assert self._outcome
        machine, found = self._outcome.machine, Counter[int]()
        for row, count in machine.counts.items():
            if (site := machine.state.program.site(row)).function == function:
                found[site.row] = count
        return found

    def held(self, name: str) -> Held:
        """The array of a parameter, or the bytes of a __device__ variable."""
        try:
            at = self.parameters.offset(name)
        except SelectionError:
            if variable := self.module.variable(name):
                return Held(variable[0], np.uint8, (variable[1],))
            raise
        if at not in self.parameters.arrays:
            title = names.printable(name)
            raise SelectionError(
                f"{title} is no array with a size. Name a pointer that is given one, such as float32[4096]."
            )
        return self.parameters.arrays[at]

    def pointer(self, name: str) -> tuple[Pointer, int]:
        """As `held`, also for assumed data, with the bytes of an element."""
        try:
            held = self.held(name)
        except SelectionError:
            found = self.parameters.buffer.pointers.get(self.parameters.offset(name))
            if found is None or not isinstance(found.target, Buffer):
                raise
            return found, getattr(found.target.holds, "bits", 64) // 8
        return held.pointer, np.dtype(held.dtype).itemsize

    def content(self, held: Held) -> Array:
        """After the last run."""
        assert self._outcome
        assert isinstance(held.pointer.target, Buffer)
        data = self._outcome.machine.state.memory.content(held.pointer.target)[held.pointer.offset :]
        return data[: held.size].view(held.dtype).reshape(held.shape) if math.prod(held.shape) else data[:0]

    def write_back(self) -> None:
        """Into the arrays from Python. If one that is read-only has changed, into none."""
        pairs = [
            (arrays.bytes_of(own), arrays.bytes_of(self.content(held)), held)
            for own, held in self.parameters.callers
        ]
        changed = [each for each in pairs if not np.array_equal(*each[:2])]
        for own, _, held in changed:
            if not own.flags.writeable and isinstance(held.pointer.target, Buffer):
                raise SelectionError(
                    f"The kernel writes {held.pointer.target.name}, which is read-only. Give a copy."
                )
        for own, new, _ in changed:
            own[:] = new
