"""Records what Nsight Compute counts for patterns.cu or spaces.cu.

nvcc -cubin -arch=sm_90 -std=c++17 benchmarks/gpu/patterns.cu -o patterns.cubin
python -m benchmarks.gpu.count patterns.cubin patterns.json    # on the GPU

tests/recorded/memory holds both files of each source, the cubin under xz.
"""

import csv
import ctypes
import json
import subprocess
import sys
from pathlib import Path

from benchmarks.gpu.driver import Driver

COLUMNS = {
    "executed": "Instructions Executed",
    "shared": "L1 Wavefronts Shared",
    "shared_ideal": "L1 Wavefronts Shared Ideal",
    "global": "L2 Theoretical Sectors Global",
    "global_ideal": "L2 Theoretical Sectors Global Ideal",
    "local": "L2 Theoretical Sectors Local",
}


def block_of(name: str) -> list[int]:
    return [int(each) for each in (name.partition("__")[2] or "64").split("x")]


def launch(cubin: str) -> None:
    driver = Driver()
    buffers = driver.buffer(), driver.buffer()
    for name, kernel in driver.kernels(cubin).items():
        driver.clear(buffers[0])
        driver.launch(kernel, (2, 2), block_of(name), *buffers, ctypes.c_int(8), ctypes.c_int(3))


def record(cubin: str, out: str) -> None:
    ncu = ["ncu", "--section", "SourceCounters", "--page", "source", "--print-source", "sass", "--csv"]
    text = subprocess.check_output([*ncu, sys.executable, "-m", "benchmarks.gpu.count", cubin], text=True)
    kernels: dict[str, dict[int, list[int]]] = {}
    for cells in csv.reader(text.splitlines()):
        if cells[0] == "Kernel Name":
            rows = kernels[cells[1]] = {}
            base = None
        elif cells[0] == "Address":
            header = cells
        elif cells[0].startswith("0x"):
            row, base = dict(zip(header, cells, strict=False)), base or int(cells[0], 16)
            counts = [int(row.get(title, "0").replace("-", "0")) for title in COLUMNS.values()]
            if any(counts[1:]):
                rows[int(cells[0], 16) - base] = counts
    lines = (
        f"{json.dumps(name)}: {json.dumps(rows, separators=(',', ':'))}" for name, rows in kernels.items()
    )
    Path(out).write_text(
        f'{{"columns": {json.dumps(list(COLUMNS))}, "kernels": {{\n' + ",\n".join(lines) + "\n}}\n"
    )


if __name__ == "__main__":
    record(*sys.argv[1:]) if sys.argv[2:] else launch(sys.argv[1])
