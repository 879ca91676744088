"""Times processes, and prints the table. It stays small, as a child's peak memory starts at its parent's."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

SASSVIEW = (sys.executable, "-m", "sassview")
REPEATS = 5
Command = Sequence[str | Path]


class Row(NamedTuple):
    work: str
    ours: float
    peer_name: str = ""
    peer: float | None = None
    ratio: float | None = None  # the target: at most this share of the peer,
    limit: float | None = None  # and at most this figure
    unit: str = "s"


class Usage(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process, children included


@contextmanager
def new_user() -> Iterator[Path]:
    """Processes started inside have an empty cache and no settings. Yields a scratch folder."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="sassview-bench-") as name:
        for variable in ("SASSVIEW_CACHE_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
            os.environ[variable] = str(Path(name, variable.lower()))
        try:
            yield Path(name)
        finally:
            os.environ.clear()
            os.environ.update(before)


def timed(*command: str | Path) -> Usage:
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            raise RuntimeError(f"{command} failed:\n{errors.read().decode(errors='replace')}")
    return Usage(seconds, usage.ru_maxrss / 1024)


def alternating(*sides: Callable[[], Sequence[float]]) -> list[list[float]]:
    """The median of each figure of each side. They take turns, so that all meet the machine's same moods."""
    turns = [[side() for side in sides] for _ in range(REPEATS)]
    return [list(map(statistics.median, zip(*runs, strict=True))) for runs in zip(*turns, strict=True)]


def _anew(command: Command, times: int) -> list[float]:
    with new_user():
        return [figure for _ in range(times) for figure in timed(*command)]


def cold(*commands: Command) -> list[Usage]:
    """Each run has an empty cache."""
    return [Usage(*each) for each in alternating(*(partial(_anew, each, 1) for each in commands))]


def cold_and_again(*commands: Command) -> list[tuple[Usage, Usage]]:
    found = alternating(*(partial(_anew, each, 2) for each in commands))
    return [(Usage(*each[:2]), Usage(*each[2:])) for each in found]


def probe(function: Callable[..., Any], *arguments: object) -> Any:
    """Calls a module's function in a new process. Its arguments and its result travel as JSON."""
    name = function.__name__
    code = f"import json, sys; from {function.__module__} import {name}; "
    code += f"print(json.dumps({name}(*json.loads(sys.argv[1]))))"
    command = [sys.executable, "-c", code, json.dumps(arguments, default=str)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{name} failed:\n{done.stderr}")
    return json.loads(done.stdout.splitlines()[-1])


def own_megabytes(field: str = "VmHWM") -> float:
    """The peak resident memory of this process without its children; VmRSS is the present one."""
    return int(Path("/proc/self/status").read_text().partition(field + ":")[2].split()[0]) / 1024


def megabytes_in_all(*command: str | Path) -> list[float]:
    """The peak of a process and its children together, with shared pages once. Looking slows them down."""
    import psutil

    with new_user(), psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        peak = 0
        while process.poll() is None:
            with suppress(psutil.Error):  # one has just ended
                each = process, *process.children(recursive=True)
                peak = max(peak, sum(own.memory_full_info().pss for own in each))
            time.sleep(0.02)
    if process.returncode:
        raise RuntimeError(f"{command} failed")
    return [peak / 2**20]


def processor_ticks() -> tuple[int, int]:
    """Those that a virtual machine's host has taken so far, and all."""
    ticks = list(map(int, Path("/proc/stat").read_text().split()[1:9]))
    return ticks[-1], sum(ticks)


def _figure(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}".strip() if value >= 100 else f"{value:.3g} {unit}".strip()


def print_table(rows: Iterable[Row]) -> None:
    print("| work | ours | peer | ratio | target | |\n|---|---|---|---|---|---|")
    for row in rows:
        ratio = row.ours / row.peer if row.peer else None
        targets = {}
        if row.ratio is not None and ratio is not None:
            targets[f"{row.ratio:g} ×"] = ratio <= row.ratio
        if row.limit is not None:
            targets[_figure(row.limit, row.unit)] = row.ours <= row.limit
        cells = (
            row.work,
            _figure(row.ours, row.unit),
            f"{_figure(row.peer, row.unit)}, {row.peer_name}" if row.peer else "",
            "" if ratio is None else f"{ratio:.2f}",
            " and ".join(targets),
            ("met" if all(targets.values()) else "**missed**") if targets else "",
        )
        print("|", " | ".join(cell.replace("|", "\\|") for cell in cells), "|", flush=True)
