"""Estimated cycles: where a warp spends one iteration of each row's innermost loop."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from sassview.analysis.flow.purposes import NamedLoop, Purpose
from sassview.analysis.timing import machine
from sassview.errors import SassviewError
from sassview.model.estimates import simulation, timing
from sassview.model.overlays.overlay import Cause, Cell, Parts, Unknown
from sassview.model.study import Study
from sassview.sass.instruction import Instruction
from sassview.toolchain.cancel import paced

ALL_AT_ONCE = 3000  # instructions; of a longer function, it shows the main loop and those asked for
_NOT_YET = Unknown("this loop is simulated once it is in sight")
_CAUSES = dict.fromkeys(("global", "texture", "local", "bulk"), Cause.GLOBAL)
_CAUSES |= dict.fromkeys(("barrier", "shared_atomic"), Cause.BARRIER) | {"wgmma": Cause.PIPE}


def cause_of_wait(producer: Instruction) -> Cause:
    return _CAUSES.get(machine.class_of(producer.mnemonic) or "", Cause.NEAR)


def include(study: Study, loops: Iterable[NamedLoop]) -> None:
    """Simulates these loops, so that the overlay of a long function has them too."""
    with suppress(SassviewError):  # the cells have the reason
        for each in loops:
            timing.of(study, each)


def simulated(study: Study) -> list[NamedLoop]:
    """Outer loops first, so that an inner one has the last word on its rows."""
    every = len(study.listing) <= ALL_AT_ONCE
    loops = (
        each
        for each in study.analysis.loops.values()
        if each.purpose is not Purpose.SPIN
        and (every or each is study.main_loop or timing.is_simulated(study, each))
    )
    return sorted(loops, key=lambda each: each.loop.depth)


def extent(study: Study) -> tuple[int, ...]:
    return tuple(each.row for each in simulated(study))


def _split(study: Study) -> Parts:
    found: dict[int, dict[Cause, float]] = {}
    for loop in simulated(study):
        estimate = timing.of(study, loop).estimate
        steps, run = estimate.steps, estimate.run
        for step, stalled, delayed in paced(zip(steps, run.stalled, run.delayed, strict=True)):
            issue = stalled / step.stall
            found[step.row] = {Cause.ISSUE: issue, Cause.DEPENDENCY: stalled - issue, Cause.PIPE: delayed}
        for (at, producer), cycles in paced(run.causes.items()):
            parts, cause = (
                found[steps[at].row],
                cause_of_wait(study.listing.instructions[steps[producer].row]),
            )
            parts[cause] = parts.get(cause, 0) + cycles
    return found


def parts_of(study: Study) -> Parts:
    try:
        return study.remember(_split, lambda: _split(study), extent(study))
    except SassviewError:  # the cells have the reason
        return {}


def measure(study: Study) -> Sequence[Cell]:
    cells: list[Cell] = [None] * len(study.listing)
    try:
        simulation.gpu_of(study)
    except SassviewError as error:
        return [Unknown(str(error))] * len(cells)
    done, parts = set(simulated(study)), parts_of(study)
    for block in paced(study.flow.innermost_loop):
        rows = study.flow.blocks[block]
        if loop := timing.loop_at(study.analysis, rows.start):
            for row in rows:
                cells[row] = (
                    _NOT_YET
                    if loop not in done
                    else round(sum(parts[row].values()), 1)
                    if row in parts
                    else None
                )
    return cells


def explain(study: Study, row: int) -> str:
    parts = sorted(parts_of(study)[row].items(), key=lambda pair: -pair[1])
    split = ", ".join(f"{cycles:,.0f} {cause}" for cause, cycles in parts if cycles >= 0.5)
    return f"an estimate, for one iteration: {split}"
