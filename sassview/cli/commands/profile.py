"""`sassview profile`"""

from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sassview.binary.names import demangle, printable
from sassview.cli import choice, console
from sassview.errors import InputError, SelectionError

if TYPE_CHECKING:
    from sassview.model.binary import Binary
    from sassview.model.recordings.launches import ProfiledFunction

_LAUNCHES, _MOST = 12, 6


def _print_launches(binary: "Binary", chosen: int) -> None:
    from sassview.features.report import launch_table

    groups = launch_table.groups(binary.launches)
    own = next(each for each in groups if any(launch.id == chosen for launch in each.launches))
    shown = [each for number, each in enumerate(groups) if number < _LAUNCHES or each is own]
    console.print_table(
        ("", "launch", *own.cells(), "kernel"),
        (
            (
                ">" * (each is own),
                chosen if each is own else each.usual.id,
                *each.cells().values(),
                each.usual.demangled[:80],
            )
            for each in shown
        ),
    )
    if len(groups) > len(shown):
        print(f"These are the longest of {len(binary.launches):,} launches; --json has all.")
    if not any(each.roof for each in groups):
        print("The limits need throughputs. Record them with `--section SpeedOfLight`.")


def _print(found: "ProfiledFunction") -> None:
    from sassview.features.report import hot_spots
    from sassview.model import estimate

    study, listing, measured = found.study, found.study.listing, found.study.measured
    assert measured
    print(
        "",
        printable(f"Launch {found.launch.id}, {found.function.demangled}: {measured.total:,} samples"),
        "",
        sep="\n",
    )
    if (whole := estimate.of(study)) and whole.timed:
        console.print_wrapped(whole.headline)
        print()
    for each in hot_spots.culprits(study, _MOST):
        console.print_wrapped(each.sentence)
        print(printable(f"    {listing.address_text(each.row)}  {listing.instructions[each.row].text}"))
    for name, share in hot_spots.elsewhere(study):
        print(printable(f"{share:.0%} of the samples are in {demangle(name)[:80]}. Choose it with -f."))
    if spills := hot_spots.spills_run(study):
        print(f"It has spills. {spills}")
    tables: dict[tuple[str, ...], list[tuple[str, ...]]] = {
        ("share", "trips", "cycles", "loop"): [
            (
                f"{measured.share(counts.samples):4.0%}",
                counts.trips_text,
                f"≈{counts.cycles:,.0f}" if counts.cycles else "?",
                f"{loop.noun} at {loop.line.short if loop.line else listing.address_text(loop.row)}",
            )
            for loop, counts in hot_spots.hot_loops(study, _MOST)
        ],
        ("blamed", "line"): [
            (f"{measured.share(samples):4.0%}", line.short)
            for line, _, samples in hot_spots.hot_lines(study, _MOST)
        ],
        ("share", "reason", ""): [
            (f"{share:4.0%}", reason, f"The warp {stall.value}.")
            for reason, stall, share in hot_spots.reasons(study)
        ],
    }
    for header, rows in tables.items():
        if rows:
            print()
            console.print_table(header, rows)


def command(
    report: Annotated[
        Path,
        typer.Argument(metavar="REPORT", readable=False, help="A .ncu-rep file, or its source page as CSV."),
    ],
    launch: choice.LaunchNumber = None,
    function: choice.Name = None,
    code: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The same code, with line information.")
    ] = None,
    as_json: choice.Json = False,
) -> None:
    """Show where a launch spent its time, and which instructions are to blame."""
    from sassview.features.report import launch_table
    from sassview.model.recordings import launches
    from sassview.model.recordings.profile import NO_SAMPLES

    with ExitStack() as opened:
        binary = opened.enter_context(choice.open_file(report, None, ""))
        chosen = choice.Choice(function, launch=launch).one(binary) if function and binary.profiled else None
        first = binary.launch_for(chosen) if chosen and launch is None else None
        found = binary.profile(first.id if first else launch or 0, chosen)
        if code and binary.profiled:
            other = opened.enter_context(
                choice.open_file(
                    code, found.function.section.arch if found.function.unit.is_cubin else None, ""
                )
            )
            own = binary.functions()
            same = [
                each
                for each in other.functions()
                if launches.counterpart(binary.profiled, found.launch, own, each) is found.function
            ]
            if not same:
                raise SelectionError(
                    f"{code.name} has no function {printable(found.function.demangled[:80])}. "
                    "Give the file that was profiled."
                )
            found = binary.profile(
                found.launch.id,
                max(same, key=lambda each: each.section.arch.sm == found.function.section.arch.sm),
            )
        measured = found.study.measured
        if measured is None or "samples" not in measured.counts:
            raise InputError(NO_SAMPLES)
        if not measured.total:
            console.say(
                "This launch was too short to be sampled. Record it with `--warp-sampling-interval 0`."
            )
        choice.report(binary.problems)
        if not as_json:
            _print_launches(binary, found.launch.id)
            _print(found)
            return
        total = sum(each.nanoseconds or 0 for each in binary.launches)
        leaders = {
            each.id: own.launches[0].id
            for own in launch_table.groups(binary.launches)
            for each in own.launches
        }
        console.print_json(
            {
                "launches": [
                    asdict(each)
                    | {
                        "share": each.nanoseconds and each.nanoseconds / total,
                        "limited_by": launch_table.limit(each),
                        "group": leaders[each.id],
                    }
                    for each in binary.launches
                ],
                "launch": found.launch.id,
                "function": found.function.to_dict(),
                "instructions": found.instructions,
                "loops": found.loops,
                "problems": list(map(asdict, binary.problems)),
            }
        )
