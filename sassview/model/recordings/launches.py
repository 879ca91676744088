"""Gives a function the counts of a profiled launch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from sassview.analysis.profile import loops
from sassview.analysis.profile.measured import COUNTS
from sassview.binary import names
from sassview.binary.recordings.report_file import ProfiledLaunch
from sassview.errors import InputError, SelectionError, ToolError
from sassview.model.function import Function
from sassview.model.recordings import profile
from sassview.model.recordings.profile import Profile
from sassview.model.scenario.launch import Launch
from sassview.model.scenario.scenario import Recording
from sassview.model.study import Study


def _bare(name: str) -> str:
    """NVIDIA's tools spell parameters and template arguments in their own ways."""
    return names.without_signature(name).partition("<")[0]


def counterpart(
    source: Profile, launch: ProfiledLaunch, own: Sequence[Function], function: Function
) -> Function | None:
    """The profiled function that has this one's name."""
    code = source.code(launch, own)
    if function in code:
        return function
    by_text = (
        f
        for f in code
        if not (f.unit.is_cubin and function.unit.is_cubin)
        and _bare(f.demangled) == _bare(function.demangled)
    )
    return next((f for f in code if f.name == function.name), next(by_text, None))


def launches_of(source: Profile, function: Function) -> list[ProfiledLaunch]:
    exact = [each for each in source.launches if each.name == function.name and not each.kernels]
    exact = exact or [each for each in source.launches if function.name in each.kernels]
    return exact or [
        each
        for each in source.launches
        if each.name == each.demangled and _bare(each.name) == _bare(function.demangled)
    ]


def recording(
    source: Profile, launch: ProfiledLaunch, own: Sequence[Function], function: Function
) -> Recording:
    """`own` has the functions of the profile's file.

    `function` may be from another, if its code is the same.
    """
    profiled, analysis = counterpart(source, launch, own, function), function.analyse()
    title = names.printable(names.shorten(function.demangled, 60))
    if profiled is None:
        raise SelectionError(f"Launch {launch.id} did not run {title}. Choose another launch or function.")
    if profiled is not function and (difference := profile.difference(profiled.analyse(), analysis)):
        raise SelectionError(
            f"The profile is of another build of {title}: {difference}. Open the profile itself, "
            "or record this build."
        )
    return source.recording(launch, profiled.analyse())


@dataclass(frozen=True, eq=False)
class ProfiledFunction:
    """One function's rows in one launch."""

    launch: ProfiledLaunch
    function: Function
    study: Study = field(repr=False)

    @property
    def instructions(self) -> list[dict[str, Any]]:
        """As in `sassview profile --json`. A count that was not recorded is None."""
        measured, blame, listing = self.study.measured, self.study.blame, self.study.listing
        assert measured
        assert blame
        sampled = "samples" in measured.counts
        return [
            {"address": address, "text": listing.instructions[row].text}
            | {name: measured.count(name, row) for name in COUNTS}
            | {
                "stalls": dict(measured.stalls[row]),
                "blamed": blame.blamed[row] if sampled else None,
                "cost": blame.cost[row] if sampled else None,
            }
            for row, address in enumerate(listing.addresses)
        ]

    @property
    def loops(self) -> list[dict[str, Any]]:
        analysis, measured = self.study.analysis, self.study.measured
        assert measured
        return [
            {
                "address": analysis.listing.addresses[each.row],
                **loops.of(analysis.flow, measured, loop)._asdict(),
            }
            for loop, each in analysis.loops.items()
        ]


class ProfiledFile:
    """A profile together with the functions of its own file."""

    def __init__(self, source: Profile, functions: Callable[[], Sequence[Function]]) -> None:
        self._source, self._functions = source, functions

    def profiled(self, number: int, function: Function | None) -> ProfiledFunction:
        """By default, the launch's kernel."""
        source, launch, own = self._source, self._source.launch(number), self._functions()
        function = function or source.code(launch, own)[0]
        study = function.study(recording=recording(source, launch, own, function))
        return ProfiledFunction(launch, function, study)

    def first_launch(self, function: Function) -> ProfiledLaunch | None:
        """Of a kernel, or the first whose code holds a device function."""
        source, own = self._source, self._functions()
        candidates = launches_of(source, function)
        if not candidates and function.kind != "kernel":
            candidates = list({each.name: each for each in source.launches[::-1]}.values())[::-1]
        return next(
            (each for each in candidates if function not in own or function in source.code(each, own)), None
        )

    def _first_or_warning(self, function: Function) -> ProfiledLaunch | None:
        try:
            return self.first_launch(function)
        except InputError as error:  # the code can still be read
            function.unit.warn(str(error))
            return None

    def recorded_launch(self, function: Function) -> Launch:
        first = self._first_or_warning(function)
        return profile.launch_of(first) if first else Launch()

    def recording(self, function: Function) -> Recording:
        """Of its first launch. Counts that cannot be read give a warning, and the launch still holds."""
        if (first := self._first_or_warning(function)) is None:
            return Recording()
        function.analyse()  # a failure of nvdisasm is no mere warning
        try:
            return recording(self._source, first, self._functions(), function)
        except (ToolError, InputError) as error:
            function.unit.warn(str(error))
            return Recording(profile.launch_of(first))
