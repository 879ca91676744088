"""What the user has typed in a tab, and what is recorded of the function in sight."""

from functools import reduce

from sassview.model.analysis import Analysis
from sassview.model.function import Function
from sassview.model.scenario import binding, scenario
from sassview.model.scenario.launch import Launch, merged
from sassview.model.scenario.scenario import Assumptions, Recording, Scenario


def _key(function: Function) -> tuple[str, str | None]:
    """It is the same after a reload, and for each architecture."""
    return function.name, function.member


class Scenarios:
    """The parts from which each function's scenario is built."""

    def __init__(self, for_tab: Launch) -> None:
        self.for_tab, self.assumptions = for_tab, Assumptions()
        self.recordings: dict[object, Recording] = {}  # by who holds each: the profile, or the crash
        self._by_function: dict[tuple[str, str | None], Launch] = {}

    def for_function(self, function: Function) -> Launch:
        return self._by_function.get(_key(function), Launch())

    def keep(self, function: Function, launch: Launch) -> None:
        self._by_function[_key(function)] = launch

    def typed(self, function: Function) -> Launch:
        return merged(self.for_function(function), self.for_tab)

    def build(self, function: Function, analysis: Analysis) -> Scenario:
        """Leaves out the parameters that this function cannot take."""
        recording = reduce(Recording.joined, self.recordings.values(), Recording())
        typed = binding.fitted(analysis, self.typed(function))
        return scenario.build(analysis.section, typed, self.assumptions, recording)
