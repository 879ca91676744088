"""The emulator's speed, its memory on a large launch, and a step in the window."""

import statistics
import time
from collections.abc import Iterator
from functools import partial

from benchmarks import harness
from benchmarks.harness import Row

_MILLION, _STEPS = 1 << 20, 60


def _launches() -> dict[str, tuple[object, object, tuple[object, ...]]]:
    """Each has 1,024 threads, and many instructions for each time that its code is compiled."""
    import numpy as np

    def floats(count: int) -> "np.ndarray":
        return np.random.default_rng(0).random(count, np.float32)

    starts, index = np.arange(1025, dtype=np.int32) * 400, np.int32
    columns = np.random.default_rng(0).integers(0, 4096, 409600, index)
    return {
        "tiled_gemm": ((2, 2), (16, 16), (floats(1 << 22), floats(1 << 22), floats(1 << 22), index(2048))),
        "strided_vectors": (4, 256, (floats(1 << 21), floats(1 << 21), index(1 << 19))),
        "sparse_rows": (4, 256, (floats(1024), starts, columns, floats(409600), floats(4096))),
        "mandelbrot": (16, 64, (np.zeros(1024, np.uint16),)),
        "bitonic": (4, 256, (columns[:1024].copy(),)),
    }


def instructions() -> dict[str, list[float]]:
    """The microseconds of a step, unchecked and checked."""
    import sassview
    from sassview.model.emulation.session import Session
    from sassview.model.scenario import typed
    from support import runs

    found: dict[str, list[float]] = {}
    with sassview.open(runs.cubin("everyday")) as binary:
        for name, (grid, block, values) in _launches().items():
            function = binary.function(name)
            session = Session(function, function.launch(typed.launch(grid=grid, block=block)), values)  # type: ignore[arg-type]
            steps = session.again(lambda _: None).machine.state.moment
            found[name] = [
                min(_seconds(partial(session.run, checks)) for _ in range(3)) / steps * 1e6
                for checks in (False, True)
            ]
    return found


def _seconds(work: "partial[object]") -> float:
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
