"""The GPUs that we know, and which of them can run a file's code."""

import functools
import tomllib
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from importlib.resources import files
from typing import Any

from sassview.binary.architecture import Architecture
from sassview.binary.entry import Entry, Kind

_RENAMED = {101: 110}  # CUDA 13 gave Thor a new number


class Support(StrEnum):
    NATIVE = "natively"
    COMPILED = "by compiling PTX"
    NONE = "not at all"


@functools.cache
def table() -> dict[int, dict[str, Any]]:
    text = files("sassview.resources").joinpath("gpus.toml").read_text(encoding="utf-8")
    return {int(sm): row for sm, row in tomllib.loads(text).items()}


def current_number(sm: int) -> int:
    return _RENAMED.get(sm, sm)


@functools.cache
def runs(kind: Kind, arch: Architecture, gpu: int) -> Support:
    sm, gpu = current_number(arch.sm), current_number(gpu)
    same_family = sm // 10 == gpu // 10 and sm <= gpu
    fits = {"a": sm == gpu, "f": same_family}
    if kind is Kind.PTX:
        return Support.COMPILED if fits.get(arch.suffix, sm <= gpu) else Support.NONE
    alone = any(table().get(each, {}).get("embedded") for each in (sm, gpu))
    native = kind.is_machine_code and fits.get(arch.suffix, sm == gpu if alone else same_family)
    return Support.NATIVE if native else Support.NONE


def support(entries: Iterable[Entry], gpu: int) -> Counter[Support]:
    """How many fatbins run in each way. The driver chooses within each fatbin on its own."""
    ways: dict[object, set[Support]] = {}
    for entry in entries:
        ways.setdefault(entry.fatbin or entry, set()).add(runs(entry.kind, entry.arch, gpu))
    return Counter(next(way for way in Support if way in found) for found in ways.values())
