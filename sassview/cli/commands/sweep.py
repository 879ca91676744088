"""`sassview sweep`"""

from pathlib import Path
from typing import Annotated

import typer

from sassview.cli import choice, console, launch_options
from sassview.errors import CompileError


def command(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", readable=False, help="A .cu or PTX file.")],
    registers: Annotated[
        str,
        typer.Option(metavar="32,64,…", show_default=False, help="Caps; a ladder, if nothing else varies."),
    ] = "",
    defines: Annotated[
        list[str] | None, typer.Option("-D", metavar="NAME=a,b", help="Values of a macro; repeatable.")
    ] = None,
    function: choice.Name = None,
    arch: choice.Arch = None,
    gpu: launch_options.Gpu = None,
    grid: launch_options.Grid = None,
    block: launch_options.Block = None,
    cluster: launch_options.Cluster = None,
    dynamic_shared: launch_options.DynamicShared = None,
    parameters: launch_options.Parameters = None,
    flags: choice.Flags = "",
    as_json: choice.Json = False,
) -> None:
    """Compile a source with each register cap or macro value, and compare the builds."""
    from sassview.features import sweep
    from sassview.model.scenario import typed

    variants = sweep.variants(registers, defines or ())
    launch = typed.launch(
        gpu=gpu, grid=grid, block=block, cluster=cluster, dynamic_shared=dynamic_shared, parameters=parameters
    )
    subject = sweep.Subject(source, function, arch or launch.architecture, flags, launch)
    found = list(console.progress(sweep.builds(subject, variants), "Compiling", len(variants)))
    found = sweep.ranked(found)
    if as_json:
        console.print_json({"builds": [each.to_dict(found) for each in found], "problems": []})
    elif not all(each.error for each in found):
        console.print_table(sweep.HEADER, (sweep.cells(each, found) for each in found))
        if any(each.microseconds for each in found):
            print("\n★ No other build is quicker, by the estimate of the launch's time.")
        else:
            print(
                "\n★ No other build is as good in spills, occupancy and the main "
                "loop's estimated cycles a warp."
            )
    if all(each.error for each in found):
        raise CompileError(f"Every build failed. With {found[0].flags}: {found[0].error}")
    if remark := sweep.remark(found):
        console.say(remark)
