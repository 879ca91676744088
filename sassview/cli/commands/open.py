"""`sassview open`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from sassview.cli import choice, launch_options, window


def command(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE", readable=False, help="Each opens in a tab.")
    ] = None,
    function: choice.Name = None,
    index: choice.Index = None,
    arch: choice.Arch = None,
    cubin: choice.Cubin = None,
    raw: choice.Raw = None,
    base: choice.Base = 0,
    flags: choice.Flags = "",
    gpu: launch_options.Gpu = None,
    grid: launch_options.Grid = None,
    block: launch_options.Block = None,
    cluster: launch_options.Cluster = None,
    dynamic_shared: launch_options.DynamicShared = None,
    parameters: launch_options.Parameters = None,
    at: Annotated[
        str | None,
        typer.Option(metavar="PLACE", help="An address, kernel+0xe0, or a line such as file.cu:14."),
    ] = None,
    view: Annotated[
        Literal["listing", "graph", "both"], typer.Option(help="What to show first.")
    ] = "listing",
    theme: Annotated[
        Literal["light", "dark"] | None, typer.Option(help="In place of the saved theme, in a new window.")
    ] = None,
    screenshot: Annotated[
        Path | None, typer.Option(metavar="OUT.png", help="Save the window and exit. Needs no display.")
    ] = None,
    size: Annotated[str, typer.Option(metavar="WxH", help="The size of the screenshot.")] = "1600x900",
    new_window: Annotated[
        bool, typer.Option("--new-window", help="Do not open the files in the running window.")
    ] = False,
) -> None:
    """Open the window."""
    launch = {}
    if any(
        (gpu, grid, block, cluster, dynamic_shared, parameters)
    ):  # else a handover does without these modules
        from sassview.model.scenario import typed

        launch = typed.texts(
            typed.launch(
                gpu=gpu,
                grid=grid,
                block=block,
                cluster=cluster,
                dynamic_shared=dynamic_shared,
                parameters=parameters,
            )
        )
    choices = {"name": function, "index": index, "arch": arch and str(arch), "cubin": cubin, "view": view}
    asked = [
        {
            "path": file.absolute(),
            "raw": raw,
            "base": base,
            "flags": flags,
            "at": at,
            "launch": launch,
            **choices,
        }
        for file in files or []
    ]
    window.show(asked, theme, screenshot, size, alone=new_window)
