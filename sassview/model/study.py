"""A function's code under one scenario, with all that follows from the two."""

import weakref
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

from sassview.analysis.flow import purposes
from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.flow.loops import Loop
from sassview.analysis.profile.blame import Blame
from sassview.analysis.profile.measured import Measured
from sassview.model.analysis import Analysis
from sassview.model.scenario.launch import Launch
from sassview.model.scenario.scenario import Assumptions, Recording, Scenario, build
from sassview.sass.listing import Listing

T = TypeVar("T")


class Study:
    """An analysis under a scenario. Neither changes: another scenario is another study.

    It keeps the estimates and the findings, so they go when it does.
    """

    def __init__(self, analysis: Analysis, scenario: Scenario, *, is_provisional: bool = False) -> None:
        self.analysis, self.scenario, self.is_provisional = analysis, scenario, is_provisional
        self._remembered: dict[Hashable, tuple[Hashable, Any]] = {}
        self._for_launch: dict[Hashable, Any] = {}
        self._all(analysis).append(weakref.ref(self))

    @staticmethod
    def _all(analysis: Analysis) -> "list[weakref.ref[Study]]":
        return analysis.remember(Study, list)

    @classmethod
    def forget(cls, analysis: Analysis) -> list[object]:
        """Has an analysis and its studies give up the results that refer back to them, and returns those."""
        results: list[object] = []
        for study in filter(None, [each() for each in cls._all(analysis)]):
            results += study._remembered, study._for_launch
            study._remembered, study._for_launch = {}, {}
        return results + analysis.forget()

    @classmethod
    def of(cls, analysis: Analysis, scenario: Scenario | None = None) -> "Study":
        """The study with nothing typed or recorded follows from the code alone, so the analysis keeps it."""
        plain = analysis.remember(Study.of, lambda: cls(analysis, build(analysis.section)))
        return plain if scenario is None else plain.under(scenario)

    def under(self, scenario: Scenario) -> "Study":
        """The same code under another scenario. It takes over what only depends on an equal launch."""
        if scenario == self.scenario:
            return self
        other = Study(self.analysis, scenario, is_provisional=self.is_provisional)
        if scenario.launch == self.launch:
            other._for_launch = self._for_launch
        return other

    def assuming(self, **changes: Any) -> "Study":
        """With other fields of `Assumptions`."""
        return self.under(replace(self.scenario, assumptions=replace(self.assumptions, **changes)))

    def remember(self, key: Hashable, compute: Callable[[], T], version: Hashable = None) -> T:
        """Keeps a result of a higher layer. Only one version is kept under a key."""
        kept = self._remembered.get(key)
        if kept is None or kept[0] != version:
            fresh = version, compute()
            kept = self._remembered.get(key)  # another thread may have been quicker
            if kept is None or kept[0] != version:
                kept = self._remembered[key] = fresh
        found: T = kept[1]
        return found

    def remembers(self, key: Hashable) -> bool:
        return key in self._remembered

    def remember_for_launch(self, key: Hashable, compute: Callable[[], T]) -> T:
        """For a result that depends on neither the assumptions nor the counts. It must hold no study."""
        if key not in (remembered := self._for_launch):
            remembered[key] = compute()
        found: T = remembered[key]
        return found

    @property
    def listing(self) -> Listing:
        return self.analysis.listing

    @property
    def provisional(self) -> "Study":
        """Its findings and cycles do without the costs of accesses, for a view that cannot wait for those."""
        return self.remember(Study, lambda: Study(self.analysis, self.scenario, is_provisional=True))

    @property
    def flow(self) -> ControlFlow:
        return self.analysis.flow

    @property
    def launch(self) -> Launch:
        return self.scenario.launch

    @property
    def assumptions(self) -> Assumptions:
        return self.scenario.assumptions

    @property
    def recording(self) -> Recording:
        return self.scenario.recording

    @property
    def measured(self) -> Measured | None:
        return self.recording.measured

    @cached_property
    def blame(self) -> Blame | None:
        """None without a profile."""
        measured = self.measured
        return Blame(self.listing, self.flow, self.analysis.scoreboards, measured) if measured else None

    @cached_property
    def ranked_loops(self) -> list[purposes.NamedLoop]:
        """Those that work: by their own samples, or without a profile the likeliest main loop first."""
        own, samples = Counter[Loop](), self.measured.counts.get("samples", ()) if self.measured else ()
        for block, loop in self.flow.innermost_loop.items() if samples else ():
            own[loop] += sum(samples[row] for row in self.flow.blocks[block])
        return purposes.by_work(self.analysis.loops, own)

    @property
    def main_loop(self) -> purposes.NamedLoop | None:
        return next(iter(self.ranked_loops), None)
