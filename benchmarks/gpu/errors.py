"""The cycle model against the recorded measurements: `python -m benchmarks.gpu.errors validation`."""

import json
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import sassview
from sassview.analysis.flow.purposes import NamedLoop
from sassview.analysis.timing import machine
from sassview.model import batches
from sassview.model.analysis import Analysis
from sassview.model.estimates import timing
from sassview.model.scenario import typed
from sassview.model.scenario.scenario import Assumptions

RECORDED = Path(__file__).parents[2] / "tests/recorded/timing"


class Case(NamedTuple):
    name: str
    warps: int
    measured: float
    estimated: float
    stall_counts: float  # their plain sum, or the instructions of all warps if those are more

    def error(self, cycles: float) -> float:
        return abs(cycles / self.measured - 1)


def timed_loop(analysis: Analysis) -> NamedLoop:
    clocks = [row for row, each in enumerate(analysis.listing.instructions) if "SR_CLOCK" in each.text]
    [loop] = [each for each in analysis.loops.values() if clocks[0] < each.row < clocks[-1]]
    return loop


def cases(name: str) -> Iterator[Case]:
    measured = json.loads((RECORDED / f"{name}.json").read_text())["cycles"]
    with sassview.open(RECORDED / f"{name}.cubin.xz") as binary:
        batches.fetch(binary.functions())
        for function in sorted(binary.functions(), key=lambda each: each.name):
            analysis = function.analyse()
            loop, controls = timed_loop(analysis), analysis.listing.controls or ()
            latency = machine.of(90).latencies[0] if function.name.startswith("first_level") else None
            for warps, cycles in measured[function.name].items():
                study = function.study(typed.launch(block=128 * int(warps)), Assumptions(int(warps), latency))
                found = timing.of(study, loop).estimate
                stalls = sum(controls[step.row].stall for step in found.steps)
                yield Case(
                    function.name,
                    int(warps),
                    cycles,
                    found.cycles,
                    max(stalls, int(warps) * len(found.steps)),
                )


if __name__ == "__main__":
    found = list(cases(sys.argv[1]))
    for each in found:
        if each.error(each.estimated) > 0.1:
            print(f"{each.name}, {each.warps} warps: {each.estimated:.0f} for {each.measured:.0f}")
    for title, errors in (
        ("model", [c.error(c.estimated) for c in found]),
        ("stall counts", [c.error(c.stall_counts) for c in found]),
    ):
        past = sum(error > 0.2 for error in errors)
        print(
            f"{title}: mean {statistics.mean(errors):.1%}, worst {max(errors):.1%}, "
            f"{past} of {len(errors)} above 20%"
        )
