"""A loop's estimated cycles, for scripts, the commands and the window."""

from functools import cached_property
from typing import Any

from sassview.analysis.flow.purposes import NamedLoop
from sassview.errors import SelectionError
from sassview.model.analysis import Analysis
from sassview.model.estimates import simulation, timing_json, timing_text
from sassview.model.estimates.simulation import Simulated
from sassview.model.study import Study


class LoopTiming(Simulated):
    """One loop's figures, with the forms of them that scripts read."""

    def __repr__(self) -> str:
        place, limit = self.study.listing.place(self.named.row), timing_text.limit(self)
        return f"<{self.named.noun} at {place}: about {self.cycles:,.0f} cycles, limited by {limit}>"

    @cached_property
    def assumptions(self) -> list[str]:
        return timing_text.assumptions(self)

    @property
    def scenario(self) -> dict[str, Any]:
        """As in `sassview timing --json`."""
        return self.study.launch.to_dict()

    def to_dict(self, *, timeline: bool = False) -> dict[str, Any]:
        return timing_json.row(self, timeline)


def of(study: Study, named: NamedLoop) -> LoopTiming:
    return study.remember(
        (of, named.loop), lambda: LoopTiming(study, named, *simulation.run(study, named.loop))
    )


def is_simulated(study: Study, named: NamedLoop) -> bool:
    return study.remembers((of, named.loop))


def of_main_loop(study: Study) -> LoopTiming | None:
    """None if there is no loop that does work, or nothing can be estimated for this code."""
    if study.main_loop is None or study.listing.controls is None:
        return None
    try:
        return of(study, study.main_loop)
    except SelectionError:  # a GPU with no table
        return None


def loop_at(analysis: Analysis, row: int) -> NamedLoop | None:
    """The innermost loop around a row that is no wait and no slow path."""
    loop = analysis.flow.innermost_loop.get(analysis.flow.block_at(row))
    while loop and not analysis.loops[loop].works:
        loop = loop.parent
    return analysis.loops[loop] if loop else None
