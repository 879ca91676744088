"""Builds the timed kernels, and turns their measured cycles into sm_90's table.

python -m benchmarks.gpu.calibrate build FOLDER
python -m benchmarks.gpu.measure FOLDER/NAME.cubin FOLDER/NAME.json    # on the GPU, for each name
python -m benchmarks.gpu.calibrate record FOLDER
"""

import json
import lzma
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

import sassview
from benchmarks.gpu.errors import RECORDED, timed_loop

TABLE = Path(__file__).parents[2] / "resources/timing_sm90.toml"
NAMES = ("calibration", "validation", "held_out")

# Counted in calibration.cu: what issues beside the products in one iteration.
_BESIDE_MMA = 64 + 3  # FFMAs, and the loop's own
_BESIDE_WGMMA = 192
# Set by hand: the stall counts that run during a wait, and a branch's time in its pipe.
_WGMMA_OVERLAP, _OPERANDS_OVERLAP, _BRANCH_CYCLES = 4, 5, 2
_FITTED = {"wgmma", "operands", "branch", "local", "global"}  # the last two take shared memory's rate


def _stalls(name: str) -> int:
    """The sum of the stall counts in a kernel's timed loop."""
    with sassview.open(RECORDED / "calibration.cubin.xz") as binary:
        analysis = binary.function(name).analyse()
    assert analysis.listing.controls
    rows = [row for block in timed_loop(analysis).loop.blocks for row in analysis.flow.blocks[block]]
    return sum(analysis.listing.controls[row].stall for row in rows)


def table() -> str:
    cycles: dict[str, dict[str, float]] = json.loads((RECORDED / "calibration.json").read_text())["cycles"]

    def rate(name: str, count: int = 64, suffix: str = "_rate") -> int:
        """With the most warps, the pipe is never idle."""
        warps, total = list(cycles[name + suffix].items())[-1]
        return round(total / int(warps) / count)

    def chain(name: str, count: int = 64) -> int:
        return round(cycles[f"{name}_chain"]["1"] / count)

    branch = round(cycles["branch"]["1"]) - _stalls("branch")

    def beyond(name: str) -> int:
        """One warp's wait. The caller adds the stall counts that run at the same time."""
        return round(cycles[name]["1"]) - _stalls(name) - branch

    barrier = round((cycles["barrier_chain"]["8"] - cycles["barrier_chain"]["4"]) / 4 / 32)
    product = rate("wgmma", 16)
    figures: dict[str, Mapping[str, float]] = {
        **{name: {"cycles": rate(name)} for name in ("fp32", "imad", "alu", "fp64")},
        "imad_wide": {
            "cycles": rate("imad_wide"),
            "hold": round(cycles["imad_wide_rate"]["1"] / 64) - rate("imad_wide"),
        },
        "fp16": {"cycles": rate("fp16", 32)},  # the compiler sends every other one to the tensor pipe
        **{
            name: {"cycles": rate(name), "latency": chain(name)}
            for name in ("mufu", "convert", "convert_wide", "shuffle")
        },
        "redux": {"cycles": rate("redux"), "latency": chain("redux") - _stalls("redux_chain") // 64},
        "shared": {"cycles": rate("shared_load", 8), "latency": chain("shared_load")},
        "wavefront": {"latency": round((chain("shared_load_128") - chain("shared_load")) / 3)},
        "local": {"cycles": rate("shared_load", 8), "latency": chain("first_level", 32)},
        "global": {"cycles": rate("shared_load", 8), "latency": chain("second_level", 32)},
        "mma": {"cycles": rate("mma", 32), "peak": product // 16},
        "mma_half": {"cycles": rate("mma_half", 32), "peak": product // 32},
        "wgmma": {"cycles": product, "latency": beyond("wgmma_chain") + _WGMMA_OVERLAP - product},
        "mma_dispatch": {"cycles": round((rate("mma_with_8_fp32", 1, "") - _BESIDE_MMA) / 8, 1)},
        "wgmma_dispatch": {"cycles": round((rate("wgmma_with_fp32", 1, "") - _BESIDE_WGMMA) / 4)},
        "barrier": {"cycles": barrier, "latency": chain("barrier", 32) - barrier},
        "branch": {"cycles": _BRANCH_CYCLES, "latency": branch},
        "operands": {"latency": beyond("shared_round_trip") + _OPERANDS_OVERLAP},
    }
    lines = [
        f"{name} = {{ {', '.join(f'{key} = {value}' for key, value in each.items())}, "
        f'source = "{"fitted" if name in _FITTED else "measured"}" }}'
        for name, each in figures.items()
    ]
    return (
        "# Written by benchmarks/gpu/calibrate.py. timing.toml explains the keys.\n" + "\n".join(lines) + "\n"
    )


def main(step: str, folder: str) -> None:
    from support import nvidia

    for name in NAMES:
        cubin = Path(folder, f"{name}.cubin")
        if step == "build":
            source = Path(__file__).with_name(f"{name}.cu")
            subprocess.run([nvidia.tool("nvcc"), "-cubin", "-arch=sm_90a", source, "-o", cubin], check=True)
        else:
            (RECORDED / f"{name}.cubin.xz").write_bytes(lzma.compress(cubin.read_bytes()))
            shutil.copyfile(cubin.with_suffix(".json"), RECORDED / f"{name}.json")
    if step == "record":
        TABLE.write_text(table())


if __name__ == "__main__":
    main(*sys.argv[1:])
