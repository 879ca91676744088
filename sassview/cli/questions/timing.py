"""`sassview timing`"""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sassview.binary.names import printable
from sassview.cli import choice, console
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

    listing, named = found.analysis.listing, found.named
    line = f" ({named.line.short})" if named.line else ""
    size = console.counted(len(found.estimate.steps), "instruction")
    print(
        "",
        printable(f"{named.noun.capitalize()} at {listing.address_text(named.row)}{line}: {size}"),
        sep="\n",
    )
    console.print_wrapped(" ".join([f"{found.amount}, limited by {found.limit}.", *found.notes]), "  ")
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
    gpu: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="An architecture or a card, as sm_89 or L4; by default the code's."
        ),
    ] = None,
    latency: Annotated[
        int | None, typer.Option(metavar="CYCLES", help="Of global memory; by default that of L2.")
    ] = None,
    spin: Annotated[int, typer.Option(metavar="CYCLES", help="Until a barrier that is polled opens.")] = 0,
    path: Annotated[
        Literal["longest", "shortest"], typer.Option(help="Through a loop's branches.")
    ] = "longest",
    block: choice.Block = None,
    dynamic_shared: Annotated[
        int | None, typer.Option(min=0, metavar="BYTES", help="Of a block, for the occupancy.")
    ] = None,
    parameters: choice.Parameters = None,
    timeline: Annotated[bool, typer.Option("--timeline", help="Draw one iteration.")] = False,
    launch: choice.Launch = None,
    flags: choice.Flags = "",
    as_json: choice.Json = False,
) -> None:
    """Estimate each loop's cycles, and say what limits it."""
    from sassview.binary import products
    from sassview.features.search import search
    from sassview.model.estimates import timing

    architecture, product = (None, None) if gpu is None else products.choose(gpu)
    with choice.open_file(file, arch, flags) as binary:
        analysis = choice.Choice(function, index, arch, cubin, launch).one(binary).analyse()
        given = replace(
            choice.launched(analysis.given, block, parameters),
            warps=warps,
            latency=latency,
            spin=spin,
            shortest_path=path == "shortest",
        )
        if dynamic_shared is not None:
            given = replace(given, dynamic_shared=dynamic_shared)
        if gpu is not None:
            given = replace(given, gpu=architecture, product=product)
        machine, loops = timing.gpu_of(analysis, given), list(analysis.loops.values())
        if loop is not None:
            around = analysis.flow.innermost_loop.get(
                analysis.flow.block_at(search.row_of(analysis.listing, loop))
            )
            if around is None:
                raise SelectionError(f"{loop} is in no loop. `sassview report` lists the loops.")
            loops = [analysis.loops[around]]
        if as_json:
            timed = (timing.of(analysis, each, given) for each in console.progress(loops, "Simulating"))
            console.print_json(
                {
                    "function": analysis.section.to_dict(),
                    "gpu": f"sm_{machine.sm}",
                    "product": machine.product and machine.product.name,
                    "calibrated": machine.calibrated,
                    "main_loop": analysis.main_loop and analysis.listing.addresses[analysis.main_loop.row],
                    "warps": timing.resident_warps(analysis, given)[0],
                    "loops": [each.to_dict(timeline=timeline) for each in timed],
                    "problems": list(map(asdict, binary.problems)),
                }
            )
            return
        print(printable(f"{analysis.section.demangled} on {machine.name}. These are estimates."))
        shown = loops if loop else list(dict.fromkeys([*analysis.ranked_loops, *loops]))[:_LOOPS]
        for each in shown:
            _print(found := timing.of(analysis, each, given))
            if timeline:
                _print_timeline(found)
        if not loops:
            print("It has no loop.")
        elif len(loops) > len(shown):
            print(
                f"\n{console.counted(len(loops) - len(shown), 'other loop')}: choose one with --loop, "
                "or all with --json."
            )
