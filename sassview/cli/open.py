"""`sassview open`"""

import re
from pathlib import Path
from typing import Annotated, Literal

import typer

from sassview.cli import choice, console


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([1-9]\d{2,3})x([1-9]\d{2,3})", text)
    if match is None:
        raise typer.BadParameter("write the size as 1600x900", param_hint="--size")
    return int(match[1]), int(match[2])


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
    view: Annotated[
        Literal["listing", "graph", "both"], typer.Option(help="What to show first.")
    ] = "listing",
    theme: Annotated[
        Literal["light", "dark"] | None, typer.Option(help="In place of the saved theme.")
    ] = None,
    screenshot: Annotated[
        Path | None, typer.Option(metavar="OUT.png", help="Save the window and exit. Needs no display.")
    ] = None,
    size: Annotated[str, typer.Option(metavar="WxH", help="The size of the screenshot.")] = "1600x900",
) -> None:
    """Open the window."""
    # Before the head start: PySide aborts if another thread imports a module while it starts up.
    import PySide6.QtCore  # noqa: F401

    from sassview.api.head_start import head_start
    from sassview.api.request import Request

    requests = [
        Request(file.absolute(), function, index, arch, cubin, view, raw, base) for file in files or []
    ]
    with head_start(requests[-1] if requests else None):
        from sassview.gui import launch

        if screenshot:
            launch.screenshot(requests, theme, screenshot, _size(size))
            console.say(f"Wrote the window to {screenshot}")
        else:
            raise typer.Exit(launch.run(requests, theme))
