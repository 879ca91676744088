"""The bars of a loop's timeline as arrays, so that a long loop paints as quickly as a short one."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from sassview.analysis.timing.estimate import ISSUE
from sassview.model.estimates.timing import LoopTiming
from sassview.model.overlays.cycle_cells import cause_of_wait
from sassview.model.overlays.overlay import Cause
from sassview.toolchain.cancel import paced

Spans = NDArray[np.float64]  # in columns: each one's step, its first cycle and its last
_Span = tuple[int, float, float]
_MOST_PIPES = 5


def _spans(found: list[_Span]) -> Spans:
    return np.array(found, np.float64).reshape(-1, 3).T


class Bars:
    """Made by a job, through `of`."""

    def __init__(self, found: LoopTiming) -> None:
        steps, trace = found.estimate.steps, found.estimate.run.trace
        code = found.analysis.listing.instructions
        flights, issues = list[_Span](), list[_Span]()
        stalls = {each: list[_Span]() for each in (Cause.DEPENDENCY, Cause.PIPE)}
        waits, busy = defaultdict[Cause, list[_Span]](list), defaultdict[str, list[_Span]](list)
        for at, (step, event) in paced(enumerate(zip(steps, trace, strict=True))):
            if step.sets or step.peak:
                flights.append((at, event.issued, event.done))
            if event.issued > event.cleared:
                stalls[Cause.PIPE].append((at, event.cleared, event.issued))
            if step.stall > 1:
                stalls[Cause.DEPENDENCY].append((at, event.issued + 1, event.issued + step.stall))
            issues.append((at, event.issued, event.issued + 1))
            if event.producer is not None:
                waits[cause_of_wait(code[steps[event.producer].row])].append((at, event.ready, event.cleared))
            for pipe, cycles in step.uses:
                busy[pipe] += [(0, event.started, event.started + cycles)] if cycles else []
        busy[ISSUE] = [(0, start, end) for _, start, end in issues]
        shown = [pipe for pipe, share in found.pipes.items() if share >= 0.02][:_MOST_PIPES]
        self.flights, self.pipes = _spans(flights), {pipe: _spans(busy[pipe]) for pipe in shown}
        # Where many steps share a pixel, the stalls lie on top.
        self.parts = {cause: _spans(each) for cause, each in ((Cause.ISSUE, issues), *stalls.items())}
        self.waits = {cause: _spans(each) for cause, each in waits.items()}
        self.rows = np.array([each.row for each in steps])
        self.by_cost = np.argsort([-found.estimate.by_row[each.row] for each in steps], kind="stable")
        self.chain = self.parts[Cause.ISSUE][:2, sorted(found.estimate.critical)]


def of(found: LoopTiming) -> Bars:
    return found.study.remember((Bars, found.named.loop), lambda: Bars(found))
