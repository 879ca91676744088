"""Records what the kernels of tests/kernels/meanings give on sm_90.

    python -m benchmarks.gpu.sources FOLDER CUBIN...   # gives tests/recorded/semantics/sources.json

The tests build the same sources for each architecture, and require the same outputs of the emulator.
FOLDER/outputs.npz has the outputs in full.
"""

import ctypes
import json
import multiprocessing
import queue
import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.gpu import samples
from benchmarks.gpu.driver import Driver
from benchmarks.gpu.form_kernel import digest

BLOCKS, THREADS, ROWS = 16, 128, 256
_TYPES = {"u8": 0, "u16": 1, "u32": 2, "f32": 7}
_SWIZZLES = {0: 0, 32: 1, 64: 2, 128: 3}
_SECONDS = 20
_GROUP_PRODUCTS, _SPARSE, _REGOFFSET = (0x9F0, 0x9F1, 0x9F3, 0xDF0, 0xDF1, 0xDF3), 1 << 73, 1 << 74


class Map(NamedTuple):
    """A tensor map over the samples, or over the scratch buffer. Sizes are innermost first."""

    element: str
    sizes: tuple[int, ...]
    strides: tuple[int, ...]  # in bytes, from the second dimension on
    box: tuple[int, ...]  # for im2col, the channels and the pixels
    swizzle: int = 0
    steps: tuple[int, ...] = (1,) * 5
    fills_nan: bool = False
    corners: tuple[tuple[int, ...], tuple[int, ...]] | None = None  # of im2col's windows
    scratch: bool = False


MAPS = [
    Map("u32", (1000,), (), (64,)),
    Map("u32", (36, 100), (144,), (8, 16)),
    Map("u32", (36, 100), (144,), (32, 16), 128),
    Map("u32", (36, 100), (144,), (16, 16), 64),
    Map("u32", (36, 100), (144,), (8, 16), 32),
    Map("u16", (72, 10, 17), (144, 1440), (16, 4, 4), steps=(1, 2, 1)),
    Map("u8", (144, 3, 5, 4), (144, 432, 2160), (32, 2, 2, 2)),
    Map("f32", (36, 3, 4, 2, 2), (144, 432, 1728, 3456), (4, 2, 2, 2, 2), fills_nan=True),
    Map("u32", (36, 5, 6, 8), (144, 720, 4320), (8, 32), corners=((-1, -1), (-1, 0))),
    Map("u32", (32, 256), (128,), (16, 8), 64, scratch=True),
    Map("u32", (36, 7, 12), (144, 1008), (8, 16), corners=((-1,), (-1,))),
    Map("u32", (36, 4, 3, 3, 4), (144, 576, 1728, 5184), (8, 16), corners=((-1, 0, 0), (-1, -1, -1))),
    Map("u32", (32, 2, 4, 2, 16), (128, 256, 1024, 2048), (8, 2, 2, 2, 1), scratch=True),
    Map("u32", (32, 4, 4, 16), (128, 512, 2048), (8, 8), corners=((0, 0), (0, 0)), scratch=True),
]


def patched(cubin: bytes) -> bytes:
    """Each guarded LDG of sm_90 runs in all threads, with its guard as its last operand.

    Each sparse product of a group gains .REGOFFSET.
    """
    data = bytearray(cubin)
    for at in range(0, len(data) - 15, 16):
        word = int.from_bytes(data[at : at + 16], "little")
        if word & 0xFFF == 0x981 and (guard := word >> 12 & 15) != 7:
            data[at : at + 16] = (word & ~(15 << 12) | 7 << 12 | (guard ^ 7) << 64).to_bytes(16, "little")
        elif word & 0xFFF in _GROUP_PRODUCTS and word & _SPARSE:
            data[at : at + 16] = (word | _REGOFFSET).to_bytes(16, "little")
    return bytes(data)


def _encoded(gpu: Driver, tensor: Map, address: ctypes.c_uint64) -> bytes:
    room = ctypes.create_string_buffer(256)
    at = ctypes.c_void_p(-(-ctypes.addressof(room) // 64) * 64)

    def array(kind: Any, values: tuple[int, ...]) -> object:
        return (kind * 5)(*values)

    shape = array(ctypes.c_uint64, tensor.sizes), array(ctypes.c_uint64, tensor.strides)
    head = at, _TYPES[tensor.element], len(tensor.sizes), address, *shape
    tail = array(ctypes.c_uint32, tensor.steps), 0, _SWIZZLES[tensor.swizzle], 0, int(tensor.fills_nan)
    if tensor.corners:
        corners = (array(ctypes.c_int, each) for each in tensor.corners)
        gpu.call("cuTensorMapEncodeIm2col", *head, *corners, *tensor.box, *tail)
    else:
        gpu.call("cuTensorMapEncodeTiled", *head, array(ctypes.c_uint32, tensor.box), *tail)
    return ctypes.string_at(at, 128)


def _run(cubin: bytes, number: int, results: Any) -> None:
    gpu = Driver()
    kernels = list(gpu.kernels(cubin).items())
    inputs, outputs, scratch = gpu.upload(samples.all_samples()), gpu.buffer(), gpu.buffer()
    maps = np.frombuffer(
        b"".join(_encoded(gpu, each, scratch if each.scratch else inputs) for each in MAPS), np.uint32
    )
    for name, kernel in kernels[number:]:
        results.put(name)
        gpu.clear(outputs)
        gpu.clear(scratch)
        gpu.launch(kernel, [BLOCKS], [THREADS], inputs, outputs, scratch, gpu.upload(maps))
        results.put(gpu.download(outputs, ROWS * BLOCKS * THREADS).reshape(ROWS, -1))
    results.put(None)
    np.savez(Path(sys.argv[1], "maps.npz"), maps=maps, addresses=[inputs.value, scratch.value])


def used_rows(outputs: np.ndarray) -> np.ndarray:
    return outputs[: np.flatnonzero(outputs.any(1)).max(initial=-1) + 1]


def record(path: Path) -> dict[str, np.ndarray]:
    """A kernel that faults or hangs ends its process, and is left out."""
    cubin = patched(path.read_bytes()) if path.name.startswith("patched") else path.read_bytes()
    context, found, done = multiprocessing.get_context("fork"), {}, 0
    while True:
        (child := context.Process(target=_run, args=(cubin, done, results := context.Queue()))).start()
        name = None
        try:
            while name := results.get(timeout=_SECONDS):
                done += 1
                found[name] = used_rows(results.get(timeout=_SECONDS / 5))
        except queue.Empty:
            child.kill()
            print(path.name, name, "failed")
        child.join()
        if not name:
            return found


if __name__ == "__main__":
    outputs: dict[str, Any] = {
        name: rows for each in sys.argv[2:] for name, rows in record(Path(each)).items()
    }
    np.savez_compressed(Path(sys.argv[1], "outputs.npz"), **outputs)
    digests = {name: " ".join(digest(row)[:8] for row in rows) for name, rows in outputs.items()}
    Path(sys.argv[1], "sources.json").write_text(json.dumps(digests, indent=1) + "\n")
