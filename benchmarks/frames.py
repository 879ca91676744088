"""The time of a frame at 1920 × 1080, for the giant function."""

import statistics
import time
from collections.abc import Callable, Iterator

from benchmarks import harness, inputs
from benchmarks.harness import Row
from sassview.gui.state.position import View

_FRAMES = 120
_PAUSE = 0.008  # seconds between two frames, in which a job gets on


def measure(path: str, name: str) -> dict[str, float]:
    from PySide6.QtCore import QPointF

    from benchmarks.driver import Driver

    driver = Driver()
    driver.window.preferences.set(code="sass")
    driver.open(path, name)
    tab = driver.tab
    listing, graph = tab.code.listing.view, tab.code.graph.view

    def percentile(step: Callable[[int], object], pause: float = 0) -> float:
        times = []
        for frame in range(_FRAMES):
            time.sleep(pause)
            start = time.perf_counter()
            step(frame)
            driver.application.processEvents()
            times.append(time.perf_counter() - start)
        return statistics.quantiles(times, n=20)[-1] * 1000

    def scroll(frame: int) -> None:
        """A notch of the wheel, with a jump to another part now and then."""
        bar = listing.verticalScrollBar()
        line = bar.value() + 3 if frame % 10 else bar.maximum() * frame // _FRAMES
        bar.setValue(line % (bar.maximum() + 1))

    def pan(frame: int) -> None:
        assert graph.graph
        bounds = graph.graph.bounds
        point = QPointF(bounds.center().x(), bounds.height() * frame / _FRAMES)
        graph.pin(point, QPointF(graph.rect().center()))

    def zoom(frame: int) -> None:
        graph.zoom(-0.5 if frame // 20 % 2 == 0 else 0.5)

    found = {"listing scroll": percentile(scroll)}
    found["lane zoom"] = percentile(lambda frame: listing.zoom(1 if frame // 4 % 2 else -1))
    listing.fit()
    driver.time(lambda: driver.window.preferences.set(code="both"))
    found["scroll with pseudo-code being worked out"] = percentile(scroll, _PAUSE)
    driver.time(lambda: None)
    found["scroll with pseudo-code that is ready"] = percentile(scroll)
    driver.time(lambda: tab.code.set_mode(View.GRAPH), driver.idle)
    found["graph pan"] = percentile(pan)
    pan(_FRAMES // 2)
    found["graph zoom"] = percentile(zoom)
    driver.window.close()
    return found


def rows() -> Iterator[Row]:
    giant = inputs.subject("giant")
    with harness.new_user():
        ours = harness.probe(measure, giant.cubin, giant.name)
    for move in ours:
        yield Row(f"frame of {move}, 95th percentile", ours[move], limit=16, unit="ms")
