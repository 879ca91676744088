"""The options of a picture, and the start of Qt for drawing one."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sassview.cli import qt
from sassview.errors import SassviewError

if TYPE_CHECKING:
    from sassview.model.function import Function
    from sassview.model.overlays.overlay import Overlay
    from sassview.paint.export.graph_export import PictureOptions

Theme = Annotated[Literal["light", "dark"], typer.Option(help="The picture's colours.")]
Title = Annotated[
    str | None, typer.Option(metavar="TEXT", help="In place of the function's name; '' for none.")
]
Legend = Annotated[bool, typer.Option(help="Draw the legend.")]
Scale = Annotated[
    float | None, typer.Option(min=1, max=4, metavar="X", help="Of a PNG; 2 for a small one and else 1.")
]


def _require_libraries() -> None:
    from sassview.desktop import libraries

    libraries.require_for_pictures()


def load_beside(function: "Function", *, is_one_of_many: bool) -> None:
    """Starts Qt and Graphviz while nvdisasm runs. The failure of one of many is reported with the others'."""
    _require_libraries()
    qt.load()
    from sassview.model import prefetch

    with suppress(*[SassviewError] * is_one_of_many), prefetch.disassembling(function):
        function.unit.workspace.graphviz.warm_up()
        from sassview.model.overlays import registry  # noqa: F401
        from sassview.paint import application, code
        from sassview.paint.export import graph_export, pages  # noqa: F401
        from sassview.sass.text import parser  # noqa: F401

        application.ensure()
        code.advance(code.font(12))


def tint_named(name: str) -> "Overlay | str":
    """The overlay that `--tint` names, or else the name of a shading. Needs no Qt."""
    from sassview.model.overlays import registry
    from sassview.model.overlays.live import LIVE
    from sassview.model.overlays.overlay import Place

    known: dict[str, Overlay | str] = {
        "pressure": LIVE,
        "depth": "depth",
        "none": "none",
        **registry.offered(Place.GRAPH),
    }
    if name not in known:
        raise typer.BadParameter(f"{name!r} is not one of {', '.join(known)}.", param_hint="--tint")
    return known[name]


def chosen(
    theme: str, title: str | None, legend: bool, scale: float | None, tint: "Overlay | str" = "none"
) -> "PictureOptions":
    _require_libraries()
    from sassview.paint import application
    from sassview.paint.export import graph_export
    from sassview.paint.graph.tints import Shading
    from sassview.paint.theme import THEMES

    application.ensure()
    return graph_export.PictureOptions(
        THEMES[theme], scale, title, legend, Shading(tint) if isinstance(tint, str) else tint
    )
