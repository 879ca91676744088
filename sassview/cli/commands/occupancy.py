"""`sassview occupancy`"""

import math
from dataclasses import asdict

from sassview.binary.names import printable
from sassview.cli import choice, console, launch_options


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
    launch_number: choice.LaunchNumber = None,
    flags: choice.Flags = "",
    as_json: choice.Json = False,
) -> None:
    """Count the blocks that fit on a multiprocessor, and name the limiter."""
    from sassview.model.estimates import occupancy
    from sassview.model.recordings import profile
    from sassview.model.scenario import typed, words

    # A block that is too large is no error here: none of them fits.
    launch = typed.launch(
        gpu=gpu, grid=grid, block=block, cluster=cluster, dynamic_shared=dynamic_shared, most_threads=math.inf
    )
    with choice.open_file(file, arch or launch.architecture, flags) as binary:
        chosen = choice.Choice(function, index, arch, cubin, launch_number).one(binary, launch.architecture)
        recorded = None if launch_number is None else profile.launch_of(binary.launches[launch_number])
        launch = chosen.launch(launch, recorded)
        result = occupancy.with_roles(chosen, launch)
    for warning in result.warnings:
        console.say(warning)
    if as_json:
        problems = [asdict(problem) for problem in binary.problems]
        console.print_json(
            {
                "function": chosen.to_dict(),
                **asdict(result),
                "scenario": launch.to_dict(),
                "problems": problems,
            }
        )
        return
    print(f"{printable(chosen.demangled)} on {result.gpu}, block size {result.block:,}\n")
    print(*filter(None, (result.headline, result.summary, result.advice)), "", sep="\n")
    console.print_table(
        ("blocks", "allowed by"), ((count, name) for name, count in result.blocks_by_resource.items())
    )
    print(f"\n{result.inputs}")
    console.print_wrapped(f"{words.whole(launch)}.", "Launch: ")
