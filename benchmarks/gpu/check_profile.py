"""Holds every launch of a report against what ncu prints for it: `check_profile NCU REPORT...`."""

import csv
import math
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import sassview

_COLUMNS = {
    "samples": "# Samples",
    "executed": "Instructions Executed",
    "threads": "Thread Instructions Executed",
    "sectors": "L2 Theoretical Sectors Global",
    "wavefronts": "L1 Wavefronts Shared",
}


def _printed(ncu: str, report: Path, *flags: str) -> list[list[str]]:
    command = [ncu, "-i", str(report), "--csv", "--print-units", "base", *flags]
    return list(csv.reader(subprocess.check_output(command, text=True).splitlines()))


def _tables(rows: list[list[str]]) -> list[list[dict[str, str]]]:
    found, titles = list[list[dict[str, str]]](), list[str]()
    for cells in filter(None, rows):
        if cells[0] == "Address":
            titles = ["# Samples" if each.endswith("(All Cycles)") else each for each in cells]
            found.append([])
        elif cells[0].startswith("0x"):
            found[-1].append(dict(zip(titles, cells, strict=False)))
    return found


def differences(ncu: str, report: Path) -> Iterator[str]:
    titles, _, *results = _printed(ncu, report, "--page", "raw")
    tables = _tables(_printed(ncu, report, "--page", "source", "--print-source", "sass"))
    pages = [
        [tuple(int(row.get(title, 0)) for title in _COLUMNS.values()) for row in each] for each in tables
    ]
    with sassview.open(report) as binary:
        for launch, cells in zip(binary.launches, results, strict=True):
            theirs = {title: cell.replace(",", "") for title, cell in zip(titles, cells, strict=False)}
            figures = {
                "gpu__time_duration.sum": launch.nanoseconds,
                "launch__grid_size": launch.grid and math.prod(launch.grid),
                "launch__block_size": launch.block and math.prod(launch.block),
                "launch__shared_mem_per_block_dynamic": launch.dynamic_shared,
                "device__attribute_multiprocessor_count": launch.multiprocessors,
                "CC": launch.architecture and launch.architecture.sm / 10,
            }
            for name, ours in figures.items():
                if ours != float(theirs[name]):
                    yield f"launch {launch.id}: {name} is {ours}, and ncu has {theirs[name]}"
            rows = binary.profile(launch).instructions
            if [tuple(row[name] or 0 for name in _COLUMNS) for row in rows] not in pages:
                yield f"launch {launch.id}: no table of ncu's has the counts of its {len(rows):,} rows"


if __name__ == "__main__":
    found = [f"{path}: {each}" for path in sys.argv[2:] for each in differences(sys.argv[1], Path(path))]
    print("\n".join(found) or "All launches agree.")
    sys.exit(bool(found))
