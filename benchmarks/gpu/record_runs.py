"""Records the launches of `launches.py` on an sm_90 GPU, and what compute-sanitizer says of the faults.

    python -m benchmarks.gpu.record_runs CUBINS OUT   # gives the files of tests/recorded/runs

CUBINS has everyday, collectives, hopper and faults.cubin, built with `-arch=sm_90a -lineinfo`.
"""

import ctypes
import hashlib
import json
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.gpu import launches
from benchmarks.gpu.driver import Driver
from benchmarks.gpu.launches import Launch, Tiles

TRITON = Path(__file__).parents[2] / "tests/recorded/runs/triton"
_TOOLS, _SECONDS = ("memcheck", "racecheck", "initcheck", "synccheck"), 40
_MAP_TYPES, _SWIZZLES = {"float16": 6, "float32": 7}, (0, 32, 64, 128)
_MOST_DYNAMIC_SHARED, _COOPERATIVE, _CLUSTER = 8, 2, 4


def digest(array: np.ndarray) -> str:
    return hashlib.sha256(array.tobytes()).hexdigest()[:16]


def _triple(sizes: Any) -> list[int]:
    return [*np.atleast_1d(sizes).tolist(), 1, 1][:3]


class _Config(ctypes.Structure):
    _fields_ = (
        ("sizes", ctypes.c_uint * 7),
        ("stream", ctypes.c_void_p),
        ("attributes", ctypes.c_void_p),
        ("count", ctypes.c_uint),
    )


class _Run:
    """Each array gets an allocation of exactly its size."""

    def __init__(self, gpu: Driver, unset: np.ndarray | None = None) -> None:
        self._gpu, self._unset, self._placed = gpu, unset, dict[int, tuple[np.ndarray, ctypes.c_uint64]]()

    def _address(self, array: np.ndarray) -> ctypes.c_uint64:
        if id(array) not in self._placed:
            address, size = ctypes.c_uint64(), ctypes.c_size_t(array.nbytes)
            self._gpu.call("cuMemAlloc_v2", ctypes.byref(address), size)
            if array is not self._unset:
                self._gpu.call("cuMemcpyHtoD_v2", address, array.tobytes(), size)
            self._placed[id(array)] = array, address
        return self._placed[id(array)][1]

    def _map(self, tiles: Tiles) -> bytes:
        room, array = ctypes.create_string_buffer(256), tiles.array
        at = ctypes.c_void_p(-(-ctypes.addressof(room) // 64) * 64)
        shape = ((ctypes.c_uint64 * 5)(*each) for each in (array.shape[::-1], array.strides[-2::-1]))
        box = ((ctypes.c_uint32 * 5)(*each) for each in (tiles.box[::-1], [1] * 5))
        head = at, _MAP_TYPES[array.dtype.name], array.ndim, self._address(array)
        self._gpu.call("cuTensorMapEncodeTiled", *head, *shape, *box, 0, _SWIZZLES.index(tiles.swizzle), 0, 0)
        return ctypes.string_at(at, 128)

    def _bytes(self, value: Any) -> bytes:
        if isinstance(value, Tiles):
            return (
                self._bytes(np.frombuffer(self._map(value), np.uint8).copy())
                if value.by_pointer
                else self._map(value)
            )
        if isinstance(value, dict):
            whole = bytearray(256)
            for at, each in value.items():
                own = self._bytes(each)
                whole[at : at + len(own)] = own
            return bytes(whole)
        return (
            bytes(self._address(value))
            if isinstance(value, np.ndarray)
            else bytes(8)
            if value is None
            else value.tobytes()
        )

    def launch(
        self, kernel: ctypes.c_void_p, launch: Launch, values: tuple[Any, ...], cooperative: bool
    ) -> None:
        held = [ctypes.create_string_buffer(self._bytes(each)) for each in values]
        own = (
            [_CLUSTER, 0, *_triple(launch.cluster)] if launch.cluster else [_COOPERATIVE, 0, int(cooperative)]
        )
        attribute, shared = (ctypes.c_uint * 18)(*own), launch.shared or 0
        config = _Config(
            (*_triple(launch.grid), *_triple(launch.block), shared), None, ctypes.addressof(attribute), 1
        )
        self._gpu.call("cuFuncSetAttribute", kernel, _MOST_DYNAMIC_SHARED, shared)
        pointers = (ctypes.c_void_p * len(held))(*map(ctypes.addressof, held))
        self._gpu.call("cuLaunchKernelEx", ctypes.byref(config), kernel, pointers, None)
        self._gpu.call("cuCtxSynchronize")

    def fetch(self) -> None:
        for array, address in self._placed.values():
            self._gpu.call(
                "cuMemcpyDtoH_v2", ctypes.c_void_p(array.ctypes.data), address, ctypes.c_size_t(array.nbytes)
            )


def _run_one(cubins: Path, out: Path, name: str) -> None:
    gpu, launch = Driver(), launches.LAUNCHES[name]
    path, kernel = cubins / f"{launch.source}.cubin", name
    if launch.source == "triton":
        path = TRITON / name / f"{(kernel := name[:-2])}.cubin"
        launch = launch._replace(shared=json.loads(path.with_suffix(".json").read_text())["shared"])
    kernels, values, run = gpu.kernels(str(path)), launch.arguments(launches.Data()), _Run(gpu)
    if launch.first:
        other, grid, block, own = launch.first(values)
        run.launch(kernels[other], launch._replace(grid=grid, block=block), own, False)
    run.launch(kernels[kernel], launch, values, name in launches.COOPERATIVE)
    run.fetch()
    np.savez(out / f"{name}.npz", *launches.arrays(values))


def _run_fault(cubins: Path, name: str) -> None:
    gpu, launch = Driver(), launches.of_fault(name)
    values = launch.arguments(launches.Data())
    _Run(gpu, values[0]).launch(gpu.kernels(str(cubins / "faults.cubin"))[name], launch, values, False)


def _child(prefix: list[str], *arguments: object) -> str | None:
    """What it prints. None if it hangs."""
    command = [*prefix, sys.executable, "-m", "benchmarks.gpu.record_runs", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as child:
        try:
            return child.communicate(timeout=_SECONDS)[0]
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            return None


def _sanitized(cubins: Path, tool: str, name: str) -> str | None:
    """The first line of its first report, without addresses and paths."""
    said = _child(["compute-sanitizer", "--tool", tool, "--show-backtrace", "no"], "fault", cubins, name)
    if said is None:
        return "hangs"
    lines = re.findall(r"(?m)^========= (?!COMPUTE-SAN|ERROR SUMMARY|RACECHECK SUMMARY)(\S.*)", said)
    lines = [each for each in lines if not each.startswith("Target application")]
    if "SUMMARY" not in said:
        sys.exit(f"{tool} has not run: {said}")
    return re.sub(r" (at|in) \S*(0x|\.cu).*", "", lines[0]) if lines else None


def main(cubins: Path, out: Path) -> None:
    (scratch := cubins / "outputs").mkdir(exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        printed = list(pool.map(lambda name: _child([], "one", cubins, scratch, name), launches.LAUNCHES))
        outputs, inexact = {}, dict[str, Any]()
        for (name, launch), text in zip(launches.LAUNCHES.items(), printed, strict=True):
            if (path := scratch / f"{name}.npz").exists():
                found = list(np.load(path).values())
                outputs[name] = {"arrays": list(map(digest, found)), "output": text}
                inexact |= {name: found[0]} if launch.error else {}
        (out / "outputs.json").write_text(json.dumps(outputs, indent=1) + "\n")
        np.savez_compressed(out / "inexact.npz", **inexact)
        verdicts: dict[str, dict[str, str]] = {}
        for hangs in (False, True):  # a kernel that hangs slows all others
            own = [each for each, kind in launches.FAULTS.items() if (kind == "deadlock") == hangs]
            started = {
                each: {tool: pool.submit(_sanitized, cubins, tool, each) for tool in _TOOLS} for each in own
            }
            verdicts |= {
                each: {tool: said for tool, job in tools.items() if (said := job.result())}
                for each, tools in started.items()
            }
            (out / "sanitizer.json").write_text(json.dumps(verdicts, indent=1) + "\n")


if __name__ == "__main__":
    if sys.argv[1] == "one":
        _run_one(Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4])
    elif sys.argv[1] == "fault":
        _run_fault(Path(sys.argv[2]), sys.argv[3])
    else:
        main(*map(Path, sys.argv[1:3]))
