"""The recorded launches, each with its function and what `Function.estimate` takes."""

import json
import lzma
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import sassview
from benchmarks.launches import cases, pair_sets
from benchmarks.launches.cases import Case
from sassview.model.function import Function
from sassview.model.naming import given as naming
from support.store import ROOT, wheel_file

FOLDER = ROOT / "tests/recorded/launches"
_TORCH = "torch==2.11.0", "libtorch_cuda.so"
_SCRATCH = tempfile.TemporaryDirectory()


class Recorded(NamedTuple):
    name: str
    function: Function
    given: dict[str, Any]
    measured: dict[str, float]
    by_data: bool = False

    @property
    def title(self) -> str:
        return f"{self.name} {'x'.join(map(str, np.atleast_1d(self.given['grid'])))}"

    @property
    def limit(self) -> str:
        """By Nsight Compute's rule: the busiest of its four units if that is at 60%, and else latency."""
        busiest = max(("dram", "l2", "l1", "compute"), key=lambda each: round(self.measured[each]))
        return busiest if self.measured[busiest] >= 60 else "latency"


def measured(gpu: str, which: str) -> list[dict[str, Any]]:
    return list(json.loads((FOLDER / gpu / f"{which}.json").read_text()))


@cache
def _opened(name: str) -> sassview.Binary:
    (path := Path(_SCRATCH.name, name)).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(lzma.decompress((FOLDER / f"{name}.xz").read_bytes()))
    if (metadata := (FOLDER / name).with_suffix(".json")).exists() and "/" in name:
        path.with_suffix(".json").write_bytes(metadata.read_bytes())
    return sassview.open(path)


def given(case: Case) -> dict[str, Any]:
    values: dict[Any, Any] = {}
    for number, each in enumerate(case.arguments):
        if callable(each):
            values[number] = Path(tempfile.mkdtemp(dir=_SCRATCH.name), "array.npy")
            np.save(values[number], each())
        elif isinstance(each, bytes):
            values |= {f"{number}+{4 * at}": word for at, word in enumerate(np.frombuffer(each, np.uint32))}
        else:
            values[number] = each
    return {"grid": case.grid, "block": case.block, "parameters": values, "shared": case.shared}


def of_case(source: str, case: Case, counts: dict[str, Any]) -> Recorded:
    function = next(each for each in _opened(f"{source}.cubin").functions() if each.name == case.kernel)
    return Recorded(case.kernel, function, given(case), counts, case.by_data)


def _captured(function: Function, counts: dict[str, Any]) -> Recorded:
    words = {name: word for name, word in counts["words"].items() if word is not None}
    for number, each in enumerate(naming.declared(function.analyse())):
        if each.type and each.type.is_float and not each.pointer:
            words[f"{number}+0"] = (
                np.array(words[f"{number}+0"], f"u{each.size}").view(f"f{each.size}").item()
            )
    own = {key: counts[key] for key in ("grid", "block", "shared")} | {"parameters": words}
    return Recorded(counts["name"], function, own, counts)


def of_pairs(gpu: str, name: str) -> Iterator[Recorded]:
    for (source, case), counts in zip(pair_sets.launches(name), measured(gpu, name), strict=True):
        yield of_case(source, case, counts)


def every(gpu: str, wanted: Any = lambda name: True, with_torch: bool = False) -> Iterator[Recorded]:
    """PyTorch's kernels are read from its wheel, which has 500 MB."""
    for (source, case), counts in zip(cases.every(), measured(gpu, "cuda"), strict=True):
        if wanted(case.kernel):
            yield of_case(source, case, counts)
    for number, counts in enumerate(measured(gpu, "triton")):
        if wanted(counts["name"]):
            yield _captured(_opened(f"triton/{number}/{counts['name']}.cubin").function(), counts)
    if not with_torch:
        return
    library = sassview.open(wheel_file(*_TORCH))
    for counts in measured(gpu, "torch"):
        if wanted(counts["name"]):
            yield _captured(library.functions(counts["function"], arch="sm_90")[0], counts)
