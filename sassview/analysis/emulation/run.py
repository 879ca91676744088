"""Runs a whole launch, a wave of blocks at a time, so that its memory does not grow with the grid."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sassview.analysis.emulation.hazards import Found, Kind
from sassview.analysis.emulation.machine import Machine, StuckError
from sassview.analysis.emulation.program import Program
from sassview.analysis.emulation.setup import Setup, StoppedError
from sassview.analysis.emulation.spaces import FatalError
from sassview.analysis.emulation.state import State
from sassview.sass.semantics.entry import Category
from sassview.toolchain.cancel import checkpoint

MOST_BLOCKS = 1 << 24
STEPS_PER_WAVE = 1_000_000  # unless a limit is given
_WAVE, _TENSOR_WAVE = 1 << 14, 1 << 11  # threads; a matrix product needs far more room
_MOST_RESIDENT = 1 << 19  # no GPU runs more threads at once
_ROOM = 32 << 20  # for the shared memory and the stacks of a wave


class _LimitError(Exception):
    pass


@dataclass(frozen=True)
class Outcome:
    """How a run ended. Its machine has the memory, the counts and the output."""

    machine: Machine
    finished: bool
    problem: str = ""  # why the emulator stopped, where no hazard made it

    @property
    def hazards(self) -> list[Found]:
        """A value is also unset where its write comes too late, and the race says that better."""
        found = list(self.machine.state.log.found.values())
        site = self.machine.state.program.site
        late = (each for each in found if each.kind in (Kind.RACE, Kind.MISSING_WAIT))
        racing = {site(row).source or row for each in late for row in each.rows}
        return [
            each
            for each in found
            if each.kind is not Kind.UNINITIALISED
            or (site(each.rows[-1]).source or each.rows[-1]) not in racing
        ]


def _wave(setup: Setup, program: Program) -> int:
    """In blocks."""
    has_products = any(each.category is Category.TENSOR for each in set(program.listing.instructions))
    room = max(1, setup.shared + setup.stack * setup.block_threads)
    blocks = min((_TENSOR_WAVE if has_products else _WAVE) // setup.block_threads, _ROOM // room)
    return min(setup.blocks, max(1, blocks // setup.cluster_blocks) * setup.cluster_blocks)


def run(
    setup: Setup,
    equip: Callable[[Machine], object] = lambda machine: None,
    most_executed: int | None = None,
    progress: Callable[[float], object] = lambda share: None,
    last_block: int | None = None,
    wave: int | None = None,
) -> Outcome:
    """`equip` may give a machine its observer. The run ends with the wave that has `last_block`.

    With the same `wave`, in blocks, a run repeats another step for step.
    """

    begin = (setup.only or 0) // setup.cluster_blocks * setup.cluster_blocks
    end = setup.blocks if setup.only is None else begin + setup.cluster_blocks

    def attempt(wave: int | None) -> Outcome:
        program, start = Program(setup.module, setup.kernel), 0
        wave = wave or min(end - begin, _wave(setup, program))
        state = State(setup, program, wave)

        def pause() -> None:
            checkpoint()
            if most_executed is None and state.moment - start > STEPS_PER_WAVE:
                raise _LimitError

        equip(machine := Machine(state, pause))
        try:
            for first in range(begin, end if last_block is None else last_block + 1, wave):
                progress(first / setup.blocks)
                start = state.moment
                if not machine.run(range(first, min(first + wave, setup.blocks)), most_executed or math.inf):
                    raise _LimitError
        except _LimitError:
            problem = (
                f"The kernel has not finished after {machine.executed:,} instructions of warps. "
                f"{state.who(state.group.numbers[0]).capitalize()} is at {program.place(state.row)}. "
                "If its loop does end, raise --max-steps."
            )
            return Outcome(machine, False, problem)
        except StoppedError as error:
            return Outcome(machine, False, f"At {program.place(state.row)}: {error}")
        except FatalError as error:
            waits_for_later = isinstance(error, StuckError) and state.blocks.stop < end
            if (
                waits_for_later
                and not state.failed_at.any()
                and setup.blocks * setup.block_threads <= _MOST_RESIDENT
            ):
                return attempt(setup.blocks)
            return Outcome(machine, False)
        return Outcome(machine, True)

    with np.errstate(all="ignore"):
        return attempt(wave)
