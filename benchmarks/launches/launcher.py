"""Makes one set of launches for Nsight Compute, and writes down what each was. record.py runs it."""

import ctypes
import json
import re
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks.gpu.driver import Driver
from benchmarks.launches import cases, pair_sets, probes
from benchmarks.launches.cases import Case

_MOST_DYNAMIC_SHARED, _KERNEL_NODE = 8, 0
_FOLDERS = re.compile(
    b"%s|%s" % (re.escape(bytes(Path(__file__).parents[2])), re.escape(sys.prefix.encode()))
)
Launch = tuple[dict[str, Any], Callable[[], object]]


class _Node(ctypes.Structure):
    _fields_ = (
        ("function", ctypes.c_void_p),
        ("sizes", ctypes.c_uint * 7),
        ("parameters", ctypes.POINTER(ctypes.c_void_p)),
        ("rest", ctypes.c_void_p * 3),
    )


def _array(text: str) -> torch.Tensor:
    """With the distribution that sassview gives the same text."""
    ((dtype, length, fill),) = re.findall(r"^(\w+)\[(\d+)\](?::(\d+))?$", text)
    kind, shape = getattr(torch, dtype.replace("uint64", "int64")), (int(length),)
    if fill:
        return torch.full(shape, int(fill), dtype=kind, device="cuda")
    if kind.is_floating_point:
        return torch.rand(shape, dtype=kind, device="cuda")
    return torch.randint(0, min(shape[0], torch.iinfo(kind).max + 1), shape, dtype=kind, device="cuda")


def _sizes(gpu: Driver, function: ctypes.c_void_p) -> Iterator[int]:
    offset, size = ctypes.c_size_t(), ctypes.c_size_t()
    for number in range(1024):
        try:
            gpu.call(
                "cuFuncGetParamInfo", function, ctypes.c_size_t(number), *map(ctypes.byref, (offset, size))
            )
        except RuntimeError:
            return
        yield size.value


def _of_case(
    gpu: Driver, function: ctypes.c_void_p, case: Case, array: Callable[[str], Any]
) -> Callable[[], None]:
    held = [
        array(each) if isinstance(each, str) else torch.from_numpy(each()).cuda() if callable(each) else each
        for each in case.arguments
    ]

    def as_bytes(value: Any, size: int) -> bytes:
        if isinstance(value, float):
            return np.array(value, f"f{size}").tobytes()
        value = value.data_ptr() if isinstance(value, torch.Tensor) else value
        return value if isinstance(value, bytes) else value.to_bytes(size, "little")

    def launch() -> None:
        own = [
            ctypes.create_string_buffer(as_bytes(*each))
            for each in zip(held, _sizes(gpu, function), strict=True)
        ]
        grid, block = ([*np.atleast_1d(each).tolist(), 1, 1][:3] for each in (case.grid, case.block))
        gpu.call("cuFuncSetAttribute", function, _MOST_DYNAMIC_SHARED, case.shared)
        pointers = (ctypes.c_void_p * len(own))(*map(ctypes.addressof, own))
        gpu.call("cuLaunchKernel", function, *grid, *block, case.shared, None, pointers, None)

    return launch


def _captured(gpu: Driver, call: Callable[[], object]) -> dict[str, Any] | None:
    """What a framework launches, read from a graph. None unless that is one kernel."""
    call()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph(keep_graph=True)):
        call()
    nodes, count, kind, found = (ctypes.c_void_p * 16)(), ctypes.c_size_t(16), ctypes.c_int(), []
    gpu.call("cuGraphGetNodes", ctypes.c_void_p(graph.raw_cuda_graph()), nodes, ctypes.byref(count))
    for node in map(ctypes.c_void_p, nodes[: count.value]):
        gpu.call("cuGraphNodeGetType", node, ctypes.byref(kind))
        if kind.value == _KERNEL_NODE:
            gpu.call("cuGraphKernelNodeGetParams_v2", node, ctypes.byref(own := _Node()))
            found.append(own)
    if len(found) != 1:
        return None
    function, name, sizes = ctypes.c_void_p(own.function), ctypes.c_char_p(), list(own.sizes)
    if not own.function:
        gpu.call("cuKernelGetFunction", ctypes.byref(function), ctypes.c_void_p(own.rest[1]))
    gpu.call("cuFuncGetName", ctypes.byref(name), function)
    data = [ctypes.string_at(own.parameters[at], size) for at, size in enumerate(_sizes(gpu, function))]
    blocks = [
        (block["address"], block["size"])
        for segment in torch.cuda.memory_snapshot()
        for block in segment["blocks"]
    ]
    words: dict[str, int | None] = {}  # None is a pointer
    for number, each in enumerate(data):
        for at in range(0, len(each), 8):
            word = int.from_bytes(each[at : at + 8], "little")
            if any(0 <= word - first < size for first, size in blocks):
                words[f"{number}+{at}"] = None
            elif len(each) <= 8:
                words[f"{number}+0"] = word
            else:
                words |= {
                    f"{number}+{at + k}": word >> 8 * k & 0xFFFFFFFF for k in (0, 4) if at + k < len(each)
                }
    return {
        "function": (name.value or b"").decode(),
        "grid": sizes[:3],
        "block": sizes[3:6],
        "shared": sizes[6],
        "words": words,
    }


def _launches(gpu: Driver, which: str, folder: Path) -> Iterator[Launch]:
    kernels = cache(lambda source: gpu.kernels(str(folder / f"{source}.cubin")))
    if which == "probes":
        kept = cache(_array)
        for name, case in probes.every().items():
            kept(probes.ROOM)[:256] = 0
            yield {"name": name}, _of_case(gpu, kernels("probes")[case.kernel], case, kept)
    elif which == "cuda" or which in pair_sets.SETS:
        for source, case in cases.every() if which == "cuda" else pair_sets.launches(which):
            yield {"name": case.kernel}, _of_case(gpu, kernels(source)[case.kernel], case, _array)
    elif which == "triton":
        from benchmarks.launches.kernels import with_triton

        for number, (kernel, grid, values, warps, stages) in enumerate(with_triton.of_triton()):
            call = partial(kernel[grid], *values, num_warps=warps, num_stages=stages)
            made = call()
            (own := folder / "triton" / str(number)).mkdir(parents=True, exist_ok=True)
            (own / f"{made.name}.cubin").write_bytes(
                _FOLDERS.sub(lambda path: b"/".ljust(len(path[0]), b"x"), made.asm["cubin"])
            )
            told = {key: getattr(made.metadata, key) for key in ("name", "num_warps", "num_stages", "shared")}
            (own / f"{made.name}.json").write_text(json.dumps(told) + "\n")
            captured = _captured(gpu, call)
            assert captured, "a Triton kernel is one launch"
            yield {"name": made.name, **captured}, call
    else:
        from benchmarks.launches.kernels import with_triton

        for name, operation in with_triton.of_torch():
            if found := _captured(gpu, operation):
                yield {"name": name, **found}, operation


def main(which: str, folder: Path, repeats: int) -> None:
    torch.manual_seed(1)
    gpu, made = Driver(), []
    for told, launch in _launches(gpu, which, folder):
        launch()
        torch.cuda.synchronize()
        with torch.cuda.profiler.profile():
            for _ in range(repeats):
                launch()
            torch.cuda.synchronize()
        made.append(told)
    (folder / f"{which}.launches.json").write_text(json.dumps(made))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
