"""Opens the window, or hands the files to the one that runs."""

import os
import sys
from contextlib import closing
from pathlib import Path
from typing import Any, NoReturn

import typer

from sassview.cli import choice, console, qt
from sassview.errors import SassviewError


def _require_display() -> None:
    if sys.platform == "linux" and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    ):
        raise SassviewError(
            "There is no display for the window. Use --screenshot OUT.png, or see `sassview --help`."
        )


def show(
    asked: list[dict[str, Any]],
    theme: str | None = None,
    screenshot: Path | None = None,
    size: str = "",
    *,
    alone: bool,
) -> NoReturn:
    """`asked` has the fields of each Request.

    They are plain, since that class loads the analyses, which a handover does not need.
    """
    from sassview.desktop import APPLICATION_ID, libraries

    if screenshot:
        libraries.require_for_pictures()
    else:
        _require_display()
        libraries.require_for_window()
    qt.load()
    from sassview.gui.startup.instance import Instance

    with closing(Instance()) as instance:
        if not (screenshot or alone or theme) and instance.hand_over(asked):
            console.say("Opened in the running window. --new-window opens another.")
            raise typer.Exit
        if not screenshot:
            instance.claim()
        from sassview.model import prefetch
        from sassview.model.request import Request

        with prefetch.during_startup([Request.from_fields(fields) for fields in asked]) as requests:
            from sassview.gui.startup import launch

            if not screenshot:
                raise typer.Exit(launch.run(requests, theme, instance, APPLICATION_ID))
            launch.screenshot(requests, theme, screenshot, choice.pixels(size, "--size"))
            console.say(f"Wrote the window to {screenshot}")
            raise typer.Exit
