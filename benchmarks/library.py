"""Listing the giant library, libcublasLt."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import harness, inputs
from benchmarks.harness import SASSVIEW, Row


def locate(name: str) -> list[str]:
    from support import nvidia

    return [str(inputs.library(name)), str(nvidia.tool("cuobjdump"))]


def in_window(path: str) -> dict[str, float]:
    from benchmarks.driver import Driver
    from sassview.model.request import Request

    driver = Driver()
    driver.time(lambda: driver.window.open(Request(Path(path))), lambda: driver.tab.functions.model.rows)
    shown, panel = time.time(), driver.tab.functions
    driver.time(lambda: driver.tab.document.list_architecture(None), driver.idle)

    def painted() -> bool:
        return True

    text = "gemm regs>128"
    keys = [
        driver.time(partial(panel.filter.setText, text[:n]), painted) for n in (*range(1, len(text) + 1), 0)
    ]
    sorts = [driver.time(partial(panel.model.sort, n), painted) for n in range(panel.model.columnCount())]
    return {"shown": shown, "key": max(keys), "sort": max(sorts), "megabytes": harness.own_megabytes()}


def _window(path: str) -> list[float]:
    with harness.new_user():
        start = time.time()
        found = harness.probe(in_window, path)
    return [found["shown"] - start, found["megabytes"], 1000 * found["key"], 1000 * found["sort"]]


def rows() -> Iterator[Row]:
    path, cuobjdump = harness.probe(locate, "cublasLt")
    (first, again), (usage, _) = harness.cold_and_again(
        (*SASSVIEW, "list", path), (cuobjdump, "-res-usage", path)
    )
    peer = "`cuobjdump -res-usage`"
    yield Row(f"the list of {Path(path).name}, empty cache", first.seconds, peer, usage.seconds, 0.75)
    yield Row("the same, again", again.seconds, peer, usage.seconds, 0.25)
    yield Row("the same, peak memory", first.megabytes, peer, usage.megabytes, 0.333, unit="MB")
    (shown, megabytes, key, sort), (names, _) = harness.alternating(
        partial(_window, path), partial(harness.timed, cuobjdump, "-lelf", path)
    )
    yield Row("its first rows in the window", shown, "`cuobjdump -lelf`", names)
    yield Row("the window with all rows, peak memory", megabytes, peer, usage.megabytes, 0.333, unit="MB")
    yield Row("slowest keystroke in the filter", key, limit=50, unit="ms")
    yield Row("slowest sort", sort, limit=100, unit="ms")
