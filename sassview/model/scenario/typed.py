"""Reads a launch as a user gives it: on the command line, in the window, in a budget or in Python."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from sassview.analysis.occupancy import MAX_THREADS
from sassview.binary import products, triple
from sassview.binary.triple import Triple
from sassview.errors import SelectionError
from sassview.model.scenario import arguments
from sassview.model.scenario.arguments import Argument
from sassview.model.scenario.launch import Device, Launch, Origin

Sizes = str | int | Sequence[int]
_LARGEST_GRID, _MOST_IN_CLUSTER = (2**31 - 1, 65535, 65535), 16
_DEEPEST_BLOCK, _FIRST_CLUSTER_SM = 64, 90


def _sizes(given: Sizes | None, what: str, advice: str, most: Triple, total: float) -> Triple | None:
    if given is None:
        return None
    text = (
        str(given) if isinstance(given, str) or not isinstance(given, Iterable) else ",".join(map(str, given))
    )
    found = triple.parse_sizes(text)
    if found is None or math.prod(found) > total or any(map(int.__gt__, found, most)):
        raise SelectionError(f"{text[:40]!r} is no {what}. Write one as {advice}.")
    return found


def _bytes(given: str | int | None) -> int | None:
    if given is None:
        return None
    if not ((text := str(given).strip()).isdecimal() and len(text) <= 40):
        raise SelectionError(f"{text[:40]!r} is no size of shared memory. Give it in bytes, from 0.")
    return int(text)


def _parameter(given: object, folder: Path) -> tuple[str, Argument]:
    name, _, value = (text := str(given)).partition("=")
    if not (name.strip() and value.strip()):
        raise SelectionError(f"{text[:40]!r} gives no parameter. Write one as n=1024 or 2=0x400.")
    return name.strip(), arguments.parse(value, folder)


def launch(
    *,
    gpu: str | float | None = None,
    grid: Sizes | None = None,
    block: Sizes | None = None,
    cluster: Sizes | None = None,
    dynamic_shared: str | int | None = None,
    parameters: Iterable[str] | Mapping[Any, object] | None = None,
    most_threads: float = MAX_THREADS,
    folder: Path = Path(),
) -> Launch:
    """None, and an empty name of a GPU, is not given. Parameters are NAME=VALUE, or a mapping."""
    if isinstance(parameters, Mapping):
        parameters = [f"{name}={value}" for name, value in parameters.items()]
    elif parameters is not None and (isinstance(parameters, str) or not isinstance(parameters, Iterable)):
        parameters = [parameters]
    device = None if gpu is None or not str(gpu) else Device(*products.choose(str(gpu)))
    grid_advice = "1024 or 64,64, with x below 2³¹, and y and z below 65,536"
    block_advice = f"256 or 32,8, with 1 to {MAX_THREADS:,} threads, and z up to {_DEEPEST_BLOCK}"
    cluster_advice = f"2 or 2,2, with 1 to {_MOST_IN_CLUSTER} blocks"
    blocks = _sizes(grid, "grid", grid_advice, _LARGEST_GRID, math.inf)
    together = _sizes(cluster, "cluster", cluster_advice, _LARGEST_GRID, _MOST_IN_CLUSTER)
    if blocks and together and any(map(int.__mod__, blocks, together)):
        raise SelectionError(
            f"A grid of {triple.sizes_text(blocks)} cannot be made of clusters of "
            f"{triple.sizes_text(together)}. Give a multiple in each dimension."
        )
    if device and together and max(together) > 1 and device.architecture.sm < _FIRST_CLUSTER_SM:
        raise SelectionError(
            f"{device.name} has no clusters. "
            f"Leave the cluster out, or give a GPU from sm_{_FIRST_CLUSTER_SM} on."
        )
    return Launch.of(
        Origin.TYPED,
        gpu=device,
        grid=blocks,
        block=_sizes(block, "block", block_advice, (*_LARGEST_GRID[:2], _DEEPEST_BLOCK), most_threads),
        cluster=together,
        dynamic_shared=_bytes(dynamic_shared),
        parameters=[_parameter(each, folder) for each in (() if parameters is None else parameters)],
    )


def line_of(parameters: Iterable[str]) -> str:
    return " ".join(each if parameters_in(each) == [each] else f'"{each}"' for each in parameters)


def parameters_in(line: str) -> list[str]:
    """Parted by spaces or commas, except within a tensor map, or the quotes that a file's name may need."""
    return [each.replace('"', "") for each in re.findall(r'(?:"[^"]*"|tensormap\([^()]*\)|[^\s,])+', line)]


def text_of(value: Device | Triple | int) -> str:
    """One setting, as it is typed."""
    if isinstance(value, Device):
        return value.name
    return str(value) if isinstance(value, int) else triple.sizes_text(value, ",")


def texts(found: Launch) -> dict[str, Any]:
    """The arguments from which `launch` makes again what was typed of it."""
    own = found.only(Origin.TYPED)
    settings = {
        name: text_of(each.value) for name, each in own.settings.items() if each.origin is Origin.TYPED
    }
    return settings | {"parameters": [f"{each.name}={each.value}" for each in own.parameters]}
