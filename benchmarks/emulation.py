"""The emulator's speed, its memory on a large launch, and a step in the window."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from benchmarks import harness
from benchmarks.harness import Row

_MILLION, _STEPS = 1 << 20, 60


def _launches() -> dict[str, tuple[Any, Any, tuple[object, ...]]]:
    """Each runs so long that compiling its rows and copying its arrays count for little."""
    import numpy as np

    def floats(count: int) -> "np.ndarray":
        return np.random.default_rng(0).random(count, np.float32)

    starts, index = np.arange(8193, dtype=np.int32) * 100, np.int32
    columns = np.random.default_rng(0).integers(0, 4096, 819200, index)
    return {
        "tiled_gemm": ((16, 4), (16, 16), (floats(1 << 16), floats(1 << 16), floats(1 << 16), index(256))),
        "saxpy": (2048, 256, (floats(1 << 19), floats(1 << 19), np.float32(2), index(1 << 19))),
        "sparse_rows": (32, 256, (floats(8192), starts, columns, floats(819200), floats(4096))),
        "mandelbrot": (128, 64, (np.zeros(8192, np.uint16),)),
        "bitonic": (128, 256, (columns[:32768].copy(),)),
    }


def instructions() -> dict[str, list[float]]:
    """The microseconds of a step in waves of 1,024 threads, unchecked and checked."""
    import sassview
    from sassview.analysis.emulation import run
    from sassview.analysis.hazards.checker import Checker
    from sassview.model.emulation.session import Session
    from sassview.model.scenario import typed
    from support import runs

    found: dict[str, list[float]] = {}
    with sassview.open(runs.cubin("everyday")) as binary:
        for name, (grid, block, values) in _launches().items():
            function = binary.function(name)
            setup = Session(function, function.launch(typed.launch(grid=grid, block=block)), values).setup
            unchecked = partial(run.run, setup, wave=1024 // setup.block_threads)
            steps = unchecked().machine.state.moment
            works = unchecked, partial(unchecked, Checker)
            found[name] = [min(_seconds(work) for _ in range(3)) / steps * 1e6 for work in works]
    return found


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def million(checks: bool) -> list[float]:
    import numpy as np

    import sassview
    from support import runs

    with sassview.open(runs.cubin("everyday")) as binary:
        values = np.zeros(4096, np.float32), np.ones(_MILLION, np.float32), np.int32(_MILLION)
        (function := binary.function("tree_sum")).analyse()
        return [
            _seconds(partial(function.emulate, 4096, 256, values, 1024, checks=checks)),
            harness.own_megabytes(),
        ]


def stepping() -> list[float]:
    from benchmarks.driver import Driver
    from support import runs

    driver = Driver()
    driver.time(
        lambda: driver.window.open(
            driver.request(str(runs.RECORDED / "triton/attention90/attention.cubin"), "attention")
        )
    )
    runner = (view := driver.tab.answers.show_run()).runner
    driver.time(view.run, lambda: runner.position)
    driver.time(partial(runner.seek, 900), driver.idle)
    times = []
    for direction in [1, 1, -1] * (_STEPS // 3):
        before = runner.position
        times.append(
            driver.time(
                partial(view.move_on, "instruction", direction),
                partial(lambda old: runner.position is not old, before),
            )
        )
        driver.time(lambda: None, driver.idle)
    driver.window.close()
    return [statistics.median(times), max(times)]


def rows() -> Iterator[Row]:
    with harness.new_user():
        for name, (unchecked, checked) in harness.probe(instructions).items():
            yield Row(f"an instruction of {name} for 1,024 threads", unchecked, limit=20, unit="µs")
            yield Row("  with the checks", checked, "without", unchecked, 5, unit="µs")
        for checks in (False, True):
            seconds, megabytes = harness.probe(million, checks)
            yield Row(f"a tree sum of a million threads, {'checked' if checks else 'unchecked'}", seconds)
            yield Row("  its memory", megabytes, unit="MB")
        usual, slowest = harness.probe(stepping)
        yield Row("a step through Triton's attention, the median", usual * 1e3, limit=50, unit="ms")
        yield Row(f"  the slowest of {_STEPS}", slowest * 1e3, limit=50, unit="ms")
