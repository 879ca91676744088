"""The options that describe a launch. `model/scenario/typed.py` reads their values."""

from typing import Annotated, Any

import typer

_SIZES = "X[,Y[,Z]]"


def _option(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel="The launch")


Gpu = Annotated[
    str | None,
    _option("--gpu", "NAME", "An architecture or a card, as sm_89 or L4; else as recorded or compiled."),
]
Grid = Annotated[str | None, _option("--grid", _SIZES, "Blocks of the grid; else as recorded.")]
Block = Annotated[
    str | None, _option("--block", _SIZES, "Threads of a block; else as recorded, the launch bounds, or 256.")
]
Cluster = Annotated[str | None, _option("--cluster", _SIZES, "Blocks of a cluster; else as recorded.")]
DynamicShared = Annotated[
    str | None,
    _option("--dynamic-shared", "BYTES", "Dynamic shared memory of a block; else as recorded, or 0."),
]
Parameters = Annotated[
    list[str] | None,
    _option(
        "--param",
        "NAME=VALUE",
        "By name or number from 0: 1024, data.npy, float32[4096] or int32[4096]:7; repeatable.",
    ),
]
