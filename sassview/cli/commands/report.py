"""`sassview report`"""

import textwrap
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from sassview.binary.names import printable
from sassview.cli import choice, console, launch_options, launch_time

if TYPE_CHECKING:
    from sassview.model.function import Function
    from sassview.model.study import Study
    from sassview.sass.listing import Location

_SHOWN = 12


def _as_json(study: "Study", neighbours: "list[Function]") -> dict[str, Any]:
    from sassview.features.report import connections, report, resource_facts, value_groups
    from sassview.model import estimate
    from sassview.model.estimates import timing
    from sassview.model.findings import ranking

    analysis = study.analysis
    listing, row, counts = analysis.listing, analysis.peak_rows[0], report.local_counts(analysis)
    stores, loads = report.spill_counts(analysis)
    facts = resource_facts.facts(analysis)
    launch = estimate.of(study)
    return {
        "function": analysis.section.to_dict(),
        "resources": {fact.key: fact.value for fact in facts},
        "unknown": {fact.key: fact.explanation for fact in facts if fact.unknown},
        **connections.as_json(analysis, neighbours),
        "peak": {
            "address": listing.addresses[row],
            "registers": analysis.life_ranges.pressure[row],
            "groups": [
                {
                    "label": each.label,
                    "registers": each.registers,
                    "names": each.names,
                    "source": each.source and each.source._asdict(),
                }
                for each in value_groups.at(analysis, row)
            ],
        },
        "main_loop": study.main_loop and listing.addresses[study.main_loop.row],
        "main_loop_cycles": round(estimated.cycles, 1) if (estimated := timing.of_main_loop(study)) else None,
        "scenario": study.launch.to_dict(),
        "spill_stores": stores,
        "spill_loads": loads,
        "local_memory": [{"use": use, "stores": each[0], "loads": each[1]} for use, each in counts.items()],
        "loops": [
            {"address": listing.addresses[loop.row]} | dict(zip(loop._fields[1:], loop[1:], strict=True))
            for loop in report.loops(analysis)
        ],
        "launch": launch.figures() if launch else None,
        "findings": [each.to_dict(listing) for each in ranking.ranked(study)],
        "warnings": list(listing.warnings),
    }


def _print(study: "Study", neighbours: "list[Function]") -> None:
    from sassview.features.report import connections, hot_spots, report, resource_facts, value_groups
    from sassview.model import estimate
    from sassview.model.estimates import timing, timing_text
    from sassview.model.findings import ranking
    from sassview.model.naming.subjects import Kind, Subject
    from sassview.model.pseudo import kept
    from sassview.model.scenario import words

    analysis = study.analysis
    listing, row = analysis.listing, analysis.peak_rows[0]
    loop_lines = {each.row: each.line for each in analysis.loops.values()}

    def where(at: int, location: "Location | None") -> str:
        return listing.address_text(at) + (f" ({location.short})" if location else "")

    launch = estimate.of(study)
    print(printable(f"{analysis.section.demangled}  {analysis.section.arch}"), end="\n\n")
    if launch:
        launch_time.print_estimate(launch, launch.headline)
        print()
    for fact in resource_facts.facts(analysis):
        gap = "\n" + " " * 32 if len(fact.text) > 12 else ""
        print(f"{fact.title:17}{printable(fact.text):15}{gap}{fact.explanation}")
    if analysis.section.kind == "kernel":
        print()
        console.print_wrapped(f"{words.whole(study.launch)}.", "Launch: ")
    role = f", in the role with a budget of {analysis.roles.budgets[row]}" if analysis.roles else ""
    print(
        f"\nPeak: {analysis.life_ranges.pressure[row]} live registers at "
        f"{printable(where(row, listing.own_line(row)))}{role}"
    )
    groups = "; ".join(each.label for each in value_groups.at(analysis, row))
    print(textwrap.fill(printable(groups), 100, initial_indent="  ", subsequent_indent="  "))
    if main := study.main_loop:
        name = kept.code(analysis).chosen.get(Subject(Kind.LOOP, main.row), f"the {main.noun}")
        print(
            printable(f"Main loop: {name} at {listing.address_text(main.row)}")
            + (printable(f" ({main.line.short})") if main.line else "")
        )
    if estimated := timing.of_main_loop(study):
        print(printable(f"  {timing_text.amount(estimated)}, limited by {timing_text.limit(estimated)}"))
        if omission := timing_text.omission(estimated):
            print(f"  {omission}")
    for use, (stores, loads) in report.local_counts(analysis).items():
        print(f"{use.capitalize()}: {stores:,} STL and {loads:,} LDL instructions")
    for sentence in filter(
        None, [hot_spots.spills_run(study), *(each.sentence for each in hot_spots.culprits(study, 3))]
    ):
        console.print_wrapped(sentence)
    if loops := report.loops(analysis):
        cut = f", of which these {_SHOWN} are the largest" if len(loops) > _SHOWN else ""
        print(f"\nLoops: {len(loops):,}{cut}")
        shown = sorted(sorted(loops, key=lambda loop: -loop.instructions)[:_SHOWN])
        console.print_table(
            ("depth", "instructions", "peak", "spills", "kind", "at"),
            (
                (
                    *loop[1:-2],
                    "unknown" if loop.spills is None else loop.spills,
                    loop.kind,
                    where(loop.row, loop_lines[loop.row]),
                )
                for loop in shown
            ),
        )
    for text in connections.lines(analysis, neighbours):
        print(text)
    findings = ranking.ranked(study)
    print("\nFindings" if findings else "\nNo findings.")
    for number, finding in enumerate(findings, 1):
        places = ", ".join(map(listing.address_text, finding.rows[:4])) + (
            ", …" if len(finding.rows) > 4 else ""
        )
        print(f"{number}. {printable(finding.message)} [{finding.id}]")
        for line in filter(None, (finding.cost, report.cited(listing, finding.rows), places, finding.advice)):
            print(textwrap.fill(printable(line), 100, initial_indent="   ", subsequent_indent="   "))


def command(
    file: choice.File,
    function: choice.Name = None,
    index: choice.Index = None,
    arch: choice.Arch = None,
    cubin: choice.Cubin = None,
    raw: choice.Raw = None,
    base: choice.Base = 0,
    gpu: launch_options.Gpu = None,
    grid: launch_options.Grid = None,
    block: launch_options.Block = None,
    cluster: launch_options.Cluster = None,
    dynamic_shared: launch_options.DynamicShared = None,
    parameters: launch_options.Parameters = None,
    launch_number: choice.LaunchNumber = None,
    flags: choice.Flags = "",
    as_json: choice.Json = False,
) -> None:
    """Show a function's resources, register peak, loops, spills, roles, waits, calls and findings."""
    from sassview.model.scenario import typed

    launch = typed.launch(
        gpu=gpu, grid=grid, block=block, cluster=cluster, dynamic_shared=dynamic_shared, parameters=parameters
    )
    with choice.open_file(file, arch or launch.architecture, flags, raw, base) as binary:
        study = choice.Choice(function, index, arch, cubin, launch_number).study(binary, launch)
        neighbours = binary.functions_in(study.analysis.section.unit)
        if as_json:
            problems = [asdict(problem) for problem in binary.problems]
            console.print_json(_as_json(study, neighbours) | {"problems": problems})
        else:
            _print(study, neighbours)
