"""Records launches with Nsight Compute, on an H100 at its own clocks. Each starts with empty caches.

    python -m benchmarks.launches.record FOLDER SET...    # probes, cuda, later, unseen, fresh, triton, torch

FOLDER has a cubin of each .cu file here, built with `-arch=sm_90a -std=c++17`. It gains
SET.json, SET.ncu-rep and Triton's cubins.
tests/recorded/launches holds the cubins and the JSON files, under xz.
"""

import csv
import json
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

_REPEATS = 3
_TIMES = {"nanoseconds": "gpu__time_duration.sum", "cycles": "gpc__cycles_elapsed.max"}
_TRAFFIC = {
    "instructions": "smsp__inst_executed.sum",
    "dram_read": "dram__bytes_read.sum",
    "dram_written": "dram__bytes_write.sum",
    "l2_read": "lts__t_sectors_srcunit_tex_op_read.sum",
    "l2_written": "lts__t_sectors_srcunit_tex_op_write.sum",
    "l1_wavefronts": "l1tex__data_pipe_lsu_wavefronts.sum",
}
_PEAK = "avg.pct_of_peak_sustained_elapsed"
_SHARES = {"dram": f"gpu__dram_throughput.{_PEAK}", "l2": f"lts__throughput.{_PEAK}"}
_SHARES |= {"l1": f"l1tex__throughput.{_PEAK}", "compute": f"sm__throughput.{_PEAK}"}
_BY_ROW = {"sectors": "memory_l2_theoretical_sectors_global", "wavefronts": "memory_l1_wavefronts_shared"}
_BY_ROW |= {"local_sectors": "memory_l2_theoretical_sectors_local", "executed": "inst_executed"}


def _profiled(
    folder: Path, which: str, repeats: int, metrics: dict[str, str], *more: str
) -> list[dict[str, Any]]:
    report, asked = folder / f"{which}.ncu-rep", [each for each in metrics.values() if "__" in each]
    options = ["--clock-control", "none", "--profile-from-start", "off", "--metrics", ",".join(asked), *more]
    program = [sys.executable, "-m", "benchmarks.launches.launcher", which, str(folder), str(repeats)]
    said = subprocess.run(
        ["ncu", "-f", "-o", report, *options, *program], capture_output=True, text=True, check=False
    )
    if said.returncode:
        sys.exit(said.stdout[-1000:] + said.stderr[-3000:])
    page = ["ncu", "-i", str(report), "--page", "raw", "--csv", "--print-units", "base"]
    page += ["--print-metric-instances", "none"]
    rows = list(csv.DictReader(subprocess.check_output(page, text=True).splitlines()))[1:]
    return [
        {
            ours: float(row[name].replace(",", ""))
            for ours, name in metrics.items()
            if row.get(name, "")[:1].isdigit()
        }
        for row in rows
    ]


def record(folder: Path, which: str) -> None:
    times = _profiled(folder, which, _REPEATS, _TIMES)
    if which == "probes":
        counts = _profiled(folder, which, 1, _TRAFFIC | _SHARES)
    else:
        sections = [
            part for each in ("SpeedOfLight", "SourceCounters", "LaunchStats") for part in ("--section", each)
        ]
        counts = _profiled(folder, which, 1, _TRAFFIC | _SHARES | _BY_ROW, *sections)
    launches = json.loads((folder / f"{which}.launches.json").read_text())
    assert len(launches) == len(counts) == len(times) / _REPEATS
    for number, (launch, counted) in enumerate(zip(launches, counts, strict=True)):
        own = times[number * _REPEATS :][:_REPEATS]
        launch |= {name: statistics.median(each[name] for each in own) for name in _TIMES} | counted
    (folder / f"{which}.json").write_text("[\n" + ",\n".join(map(json.dumps, launches)) + "\n]\n")


if __name__ == "__main__":
    for each in sys.argv[2:]:
        record(Path(sys.argv[1]), each)
