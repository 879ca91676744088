"""Gives a function the counts of a profiled launch."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sassview.analysis.given import Given
from sassview.analysis.profile import loops
from sassview.analysis.profile.measured import COUNTS
from sassview.binary import names
from sassview.binary.recordings.report_file import Launch
from sassview.errors import SelectionError
from sassview.model.analysis import Analysis
from sassview.model.function import Function
from sassview.model.recordings import profile
from sassview.model.recordings.profile import Profile


def _bare(name: str) -> str:
    """NVIDIA's tools spell parameters and template arguments in their own ways."""
    return names.without_signature(name).partition("<")[0]


def counterpart(
    source: Profile, launch: Launch, own: Sequence[Function], function: Function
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


def launches_of(source: Profile, function: Function) -> list[Launch]:
    exact = [each for each in source.launches if each.name == function.name and not each.kernels]
    exact = exact or [each for each in source.launches if function.name in each.kernels]
    return exact or [
        each
        for each in source.launches
        if each.name == each.demangled and _bare(each.name) == _bare(function.demangled)
    ]


def given(source: Profile, launch: Launch, own: Sequence[Function], function: Function) -> Given:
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
    return source.given(launch, profiled.analyse(), analysis.given)


@dataclass(frozen=True, eq=False)
class ProfiledFunction:
    """One function's rows in one launch."""

    launch: Launch
    function: Function
    analysis: Analysis = field(repr=False)

    @property
    def instructions(self) -> list[dict[str, Any]]:
        """As in `sassview profile --json`. A count that was not recorded is None."""
        measured, blame, listing = self.analysis.given.measured, self.analysis.blame, self.analysis.listing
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
        analysis, measured = self.analysis, self.analysis.given.measured
        assert measured
        return [
            {
                "address": analysis.listing.addresses[each.row],
                **loops.of(analysis.flow, measured, loop)._asdict(),
            }
            for loop, each in analysis.loops.items()
        ]


def profiled(
    source: Profile, launch: Launch, own: Sequence[Function], function: Function
) -> ProfiledFunction:
    analysis = function.analyse().twin()
    analysis.given = given(source, launch, own, function)
    return ProfiledFunction(launch, function, analysis)
