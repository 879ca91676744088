"""`sassview cfg`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

import sassview
from sassview.cli import choice, console

_LOOK = "The picture"


def command(
    file: choice.File,
    out: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT", help="A .png, .svg, .pdf, .dot or .json file.")
    ],
    function: choice.Name = None,
    index: choice.Index = None,
    arch: choice.Arch = None,
    cubin: choice.Cubin = None,
    theme: Annotated[
        Literal["light", "dark"], typer.Option(help="Its colours.", rich_help_panel=_LOOK)
    ] = "light",
) -> None:
    """Draw one function's control-flow graph."""
    from sassview.api import graph_text
    from sassview.api.function import analysis_of

    suffix = graph_text.format_of(out)
    with sassview.open(file) as binary:
        analysis = analysis_of(choice.Choice(function, index, arch, cubin).one(binary))
    if suffix in graph_text.SUFFIXES:
        omission = graph_text.save(analysis, out)
    else:
        from sassview.paint import application, export
        from sassview.paint.theme import THEMES

        application.ensure()
        omission = export.save_graph(analysis, out, export.Look(THEMES[theme]))
    console.say(f"Wrote {out}. {omission}".strip())
