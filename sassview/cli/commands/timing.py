"""`sassview timing`"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sassview.binary.names import printable
from sassview.cli import choice, console, launch_options, launch_time
from sassview.errors import SelectionError

if TYPE_CHECKING:
    from sassview.model.estimates.timing import LoopTiming

_LOOPS, _WAITS, _COLUMNS = 6, 5, 60


def _print_timeline(found: "LoopTiming") -> None:
    trace, listing = found.estimate.run.trace, found.analysis.listing
    each = max(1, max(event.done for event in trace) / (_COLUMNS - 1))
    print(
        f"\n  One warp; a column is {each:.3g} cycles. ~ waits, - is held back, # issues, "
        "= is in flight, * critical"
    )
    for event in trace:
        marks = [" "] * _COLUMNS
        for mark, start, end in (
            ("~", event.ready, event.cleared),
            ("-", event.cleared, event.issued),
            ("=", event.issued, event.done),
        ):
            marks[int(start / each) : int(end / each)] = mark * (int(end / each) - int(start / each))
        marks[int(event.issued / each)] = "#"
        row, star = (
            found.estimate.steps[event.step].row,
            "*" if event.step in found.estimate.critical else " ",
        )
        print(
            f" {star}{listing.address_text(row)} |{''.join(marks)}| "
            f"{printable(listing.instructions[row].text)}"
        )


def _print(found: "LoopTiming") -> None:
    from sassview.analysis.schedule import waits
    from sassview.model.estimates import timing_text

    listing, named = found.analysis.listing, found.named
    line = f" ({named.line.short})" if named.line else ""
    size = console.counted(len(found.estimate.steps), "instruction")
    print(
        "",
        printable(f"{named.noun.capitalize()} at {listing.address_text(named.row)}{line}: {size}"),
        sep="\n",
    )
    headline = f"{timing_text.amount(found)}, limited by {timing_text.limit(found)}."
    console.print_wrapped(" ".join([headline, *timing_text.notes(found)]), "  ")
    busy = ", ".join(f"{pipe} {share:.0%}" for pipe, share in found.pipes.items() if share >= 0.005)
    console.print_wrapped(busy or "no pipe reaches 1%", "  Busy: ")
    for row, cycles, producers in found.estimate.waits[:_WAITS]:
        kind = waits.kind_of(listing.instructions[producers[0]])
        console.print_wrapped(
            f"{listing.place(row)} waits ≈{cycles:,.0f} for the {kind} at {listing.place(producers[0])}", "  "
        )
    console.print_wrapped(" ".join(found.assumptions), "  Assumed: ")


def command(
    file: choice.File,
    function: choice.Name = None,
    index: choice.Index = None,
    arch: choice.Arch = None,
    cubin: choice.Cubin = None,
    warps: Annotated[
        int | None, typer.Option(metavar="N", help="On one scheduler; by default from the occupancy.")
    ] = None,
    loop: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Only the loop around it.")] = None,
    latency: Annotated[
        int | None, typer.Option(metavar="CYCLES", help="Of global memory; by default that of L2.")
    ] = None,
    spin: Annotated[int, typer.Option(metavar="CYCLES", help="Until a barrier that is polled opens.")] = 0,
    path: Annotated[
        Literal["longest", "shortest"], typer.Option(help="Through a loop's branches.")
    ] = "longest",
    gpu: launch_options.Gpu = None,
    grid: launch_options.Grid = None,
    block: launch_options.Block = None,
    cluster: launch_options.Cluster = None,
    dynamic_shared: launch_options.DynamicShared = None,
    parameters: launch_options.Parameters = None,
    timeline: Annotated[bool, typer.Option("--timeline", help="Draw one iteration.")] = False,
    launch_number: choice.LaunchNumber = None,
    flags: choice.Flags = "",
    as_json: choice.Json = False,
) -> None:
    """Estimate a launch's time and each loop's cycles, and say what limits them."""
    from sassview.features.search import search
    from sassview.model import estimate
    from sassview.model.estimates import simulation, timing
    from sassview.model.scenario import typed
    from sassview.model.scenario.scenario import Assumptions

    launch = typed.launch(
        gpu=gpu, grid=grid, block=block, cluster=cluster, dynamic_shared=dynamic_shared, parameters=parameters
    )
    assumptions = Assumptions(warps, latency, spin, shortest_path=path == "shortest")
    with choice.open_file(file, arch or launch.architecture, flags) as binary:
        study = choice.Choice(function, index, arch, cubin, launch_number).study(binary, launch, assumptions)
        analysis = study.analysis
        machine, loops = simulation.gpu_of(study), list(analysis.loops.values())
        if loop is not None:
            around = analysis.flow.innermost_loop.get(
                analysis.flow.block_at(search.row_of(analysis.listing, loop))
            )
            if around is None:
                raise SelectionError(f"{loop} is in no loop. `sassview report` lists the loops.")
            loops = [analysis.loops[around]]
        whole = estimate.of(study)
        if as_json:
            timed = (timing.of(study, each) for each in console.progress(loops, "Simulating"))
            console.print_json(
                {
                    "function": analysis.section.to_dict(),
                    "gpu": f"sm_{machine.sm}",
                    "product": machine.product and machine.product.name,
                    "calibrated": machine.calibrated,
                    "main_loop": study.main_loop and analysis.listing.addresses[study.main_loop.row],
                    "warps": simulation.resident(study, study.main_loop and study.main_loop.row).warps,
                    "scenario": study.launch.to_dict(),
                    "launch": whole.figures() if whole else None,
                    "loops": [each.to_dict(timeline=timeline) for each in timed],
                    "problems": list(map(asdict, binary.problems)),
                }
            )
            return
        print(printable(f"{analysis.section.demangled} on {machine.name}. These are estimates."))
        if whole:
            print()
            launch_time.print_estimate(whole, whole.headline if whole.reason else f"{whole.verdict}.")
        elif analysis.listing.kernel:
            print("Give --grid for the time of a whole launch.")
        shown = loops if loop else list(dict.fromkeys([*study.ranked_loops, *loops]))[:_LOOPS]
        for each in shown:
            _print(found := timing.of(study, each))
            if timeline:
                _print_timeline(found)
        if not loops:
            print("It has no loop.")
        elif len(loops) > len(shown):
            print(
                f"\n{console.counted(len(loops) - len(shown), 'other loop')}: choose one with --loop, "
                "or all with --json."
            )
