"""Pseudo-code and slices of the giant function, beside opening it from the cache."""

from collections.abc import Iterator
from functools import partial

from benchmarks import harness, inputs
from benchmarks.harness import Row

_PLACES = 30


def session(path: str, name: str) -> dict[str, float]:
    from benchmarks.driver import Driver

    driver, found = Driver(), dict[str, float]()
    driver.window.preferences.set(code="sass")
    found["open"] = driver.time(lambda: driver.window.open(driver.request(path, name)))
    driver.time(lambda: None, driver.idle)
    tab = driver.tab
    view, sliced, cursor = tab.code.listing.view, tab.code.slice, tab.document.cursor

    def on_screen() -> bool:
        return all(view.pseudo.ready(view.lines.row(line)) for line in view.shown)

    found["first"] = driver.time(lambda: driver.window.preferences.set(code="both"), on_screen)
    rows, jumps, slices = len(view.lines.of_row), [], []
    for row in range(rows // _PLACES // 2, rows, rows // _PLACES):
        jumps.append(driver.time(partial(cursor.jump, row), on_screen))
        for forward in (False, True):
            sliced.clear()
            slices.append(driver.time(partial(sliced.show, forward=forward), lambda: sliced.description))
    driver.window.close()
    return found | {"jump": max(jumps), "slice": max(slices)}


def rows() -> Iterator[Row]:
    giant = inputs.subject("giant")
    with harness.new_user():
        harness.timed(*harness.SASSVIEW, "report", *giant.arguments(giant.cubin))  # fills the cache
        ours = harness.probe(session, giant.cubin, giant.name)
    peer = "opening it from the cache", ours["open"]
    yield Row("first pseudo-code of the giant function", ours["first"], *peer, 0.5)
    yield Row(f"pseudo-code after a jump, slowest of {_PLACES}", ours["jump"], *peer, 0.5)
    yield Row(f"a slice with its expression, slowest of {2 * _PLACES}", ours["slice"], *peer, 0.5)
