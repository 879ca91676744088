"""`sassview memory`"""

from dataclasses import asdict
from typing import TYPE_CHECKING

from sassview.binary.names import printable
from sassview.cli import choice, console, launch_options

if TYPE_CHECKING:
    from sassview.model.estimates.memory import Cost
    from sassview.model.study import Study

_REASONS = 5


def _print(study: "Study", costs: "list[Cost]") -> None:
    from sassview.model.estimates import memory
    from sassview.model.estimates.memory import number
    from sassview.model.findings import costly_accesses

    listing = study.listing

    def row(cost: "Cost") -> tuple[object, ...]:
        bounds, at = cost.access.bounds, cost.access.row
        amount = "–".join(dict.fromkeys(map(number, bounds[:2]))) if bounds else "?"
        amount = amount if cost.measured is None else f"{amount} (measured {number(cost.measured)})"
        ideal = "?" * cost.runs if cost.ideal is None else number(cost.ideal)
        return (
            listing.place(at),
            cost.space,
            cost.access.width,
            f"{amount} {cost.access.unit}{'' if amount == '1' else 's'}" if cost.runs else "",
            ideal,
            cost.pattern,
            listing.instructions[at].text,
        )

    print(printable(f"{study.analysis.section.demangled}  {study.analysis.section.arch}"), end="\n\n")
    if not costs:
        print("It has no access to global, shared or local memory.")
        return
    console.print_table(
        ("at", "space", "bytes", "a warp takes", "ideal", "pattern", "instruction"), map(row, costs)
    )
    reasons: dict[str, list[int]] = {}
    for each in costs:
        if each.reason and each.runs:
            reasons.setdefault(each.reason, []).append(each.access.row)
    print()
    for reason, rows in sorted(reasons.items(), key=lambda pair: -len(pair[1]))[:_REASONS]:
        others = f" and {len(rows) - 1:,} more" if rows[1:] else ""
        console.print_wrapped(f"{listing.address_text(rows[0])}{others}: {reason}.", "Unknown: ")
    if len(reasons) > _REASONS:
        print(f"--json has {len(reasons) - _REASONS:,} more reasons.")
    for finding in costly_accesses.find(study):
        console.print_wrapped(
            f"{finding.message} At {listing.place(finding.rows[0])}: {finding.advice}", "Finding: "
        )
    console.print_wrapped(" ".join(memory.assumptions(study)), "Assumed: ")


def command(
    file: choice.File,
    function: choice.Name = None,
    index: choice.Index = None,
    arch: choice.Arch = None,
    cubin: choice.Cubin = None,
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
    """Count each access's sectors or wavefronts: coalescing and bank conflicts."""
    from sassview.model.estimates import initial_state, memory
    from sassview.model.scenario import typed

    launch = typed.launch(
        gpu=gpu, grid=grid, block=block, cluster=cluster, dynamic_shared=dynamic_shared, parameters=parameters
    )
    with choice.open_file(file, arch or launch.architecture, flags) as binary:
        study = choice.Choice(function, index, arch, cubin, launch_number).study(binary, launch)
        costs, shape_is_known = memory.of(study), initial_state.shape_is_known(study.analysis, study.launch)
        if not as_json:
            _print(study, costs)
            return
        console.print_json(
            {
                "function": study.analysis.section.to_dict(),
                "block": study.launch.block.value if shape_is_known else None,
                "scenario": study.launch.to_dict(),
                "accesses": [each.to_dict() for each in costs],
                "assumptions": memory.assumptions(study),
                "problems": list(map(asdict, binary.problems)),
            }
        )
