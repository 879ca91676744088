"""What a reader does once the giant function is open."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import sub

from benchmarks import harness, inputs
from benchmarks.harness import Row
from sassview.gui.state.position import View

_CLICKS = 200


def session(path: str, name: str) -> dict[str, float]:
    import psutil

    from benchmarks.driver import Driver

    driver, found = Driver(), dict[str, float]()
    driver.open(path, name)
    tab = driver.tab
    document, pane, table, listed = (
        tab.document,
        tab.code.graph,
        tab.functions.table,
        tab.functions.model.rows,
    )
    found["graph"] = driver.time(lambda: tab.code.set_mode(View.GRAPH))
    assert pane.view.graph
    assert pane.state
    folded = (box.region for box in pane.view.graph.boxes if box.folded and not box.stub)
    largest = max(folded, key=lambda region: len(list(region.members())))
    found["unfold"] = driver.time(partial(pane.change, pane.state.unfold(largest), largest))
    driver.time(lambda: tab.code.set_mode(View.LISTING))

    at = table.currentIndex().row()
    for key, row in (("next", at + 1), ("far", at + len(listed) // 2)):
        function = listed[row % len(listed)]
        found[key] = driver.time(partial(table.selectRow, row % len(listed)), lambda: document.current.layout)
        found[f"{key} symbol"], found[f"{key} size"] = function.index or 0, function.code_bytes // 16

    for row in range(_CLICKS - 1):
        driver.time(partial(table.selectRow, row), lambda: True)
    found["clicks"] = driver.time(lambda: table.selectRow(_CLICKS - 1), lambda: document.current.layout)
    assert document.current.layout
    assert document.current.layout.analysis.section is listed[_CLICKS - 1].section
    driver.window.close()
    found["orphans"] = sum("nvdisasm" in child.name() for child in psutil.Process().children(recursive=True))
    return found | {"stall": driver.stall}


def at_work() -> dict[str, float]:
    """The longest stall while a launch is estimated, run and stepped through."""
    from benchmarks.driver import Driver
    from sassview.model.scenario import typed
    from support import runs

    driver = Driver()
    driver.open(str(runs.RECORDED / "triton/attention90/attention.cubin"), "attention", "sm_90")
    current = driver.tab.document.current
    for grid in (64, 4096):
        driver.time(partial(current.set_for_function, grid=typed.launch(grid=grid).grid), driver.idle)
    driver.time(current.forget_typed_launch, driver.idle)
    driver.time(driver.tab.answers.show_timeline, driver.idle)
    driver.time(driver.tab.answers.show_access, driver.idle)
    driver.time(driver.tab.answers.show_run, driver.idle)
    view = driver.tab.answers.run
    driver.time(view.run, lambda: view.runner.position)
    for _ in range(10):
        driver.time(partial(view.move_on, "instruction", 1), driver.idle)
    driver.window.close()
    return {"stall": driver.stall}


def _medians(function: Callable[..., dict[str, float]], *arguments: object) -> dict[str, float]:
    keys: list[str] = []

    def once() -> list[float]:
        before = harness.processor_ticks()
        with harness.new_user():
            found = harness.probe(function, *arguments)
        taken, ticks = map(sub, harness.processor_ticks(), before)
        found["taken"] = 100 * taken / ticks
        keys[:] = found
        return list(found.values())

    [figures] = harness.alternating(once)
    return dict(zip(keys, figures, strict=True))


def rows() -> Iterator[Row]:
    giant = inputs.subject("giant")
    ours = _medians(session, giant.cubin, giant.name)
    following, far = (giant._replace(symbol=int(ours[f"{key} symbol"])) for key in ("next", "far"))
    command = *harness.SASSVIEW, "sass", far.cubin, "--index", str(far.symbol)
    printed, distant, near = harness.cold(command, far.disassembly("-c"), following.disassembly("-c"))
    yield Row("first graph of the open giant function", ours["graph"])
    yield Row("unfold its largest region", ours["unfold"])
    for key, which, peer in (("next", "the next", near), ("far", "a distant", distant)):
        work = f"{which} function of the open cubin, {ours[f'{key} size']:,} instructions"
        yield Row(work, ours[key], "`nvdisasm -c`", peer.seconds)
    yield Row(
        "the same from the command line, empty cache", printed.seconds, "`nvdisasm -c`", distant.seconds, 0.8
    )
    yield Row(f"from the last of {_CLICKS} quick clicks to its listing", ours["clicks"])
    yield Row("nvdisasm processes left after them", ours["orphans"], limit=0, unit="")
    for work, found in (
        ("longest stall of the GUI thread in all that", ours),
        ("the same with estimates and the emulator", _medians(at_work)),
    ):
        yield Row(work, found["stall"] * 1000, limit=50, unit="ms")
        yield Row("the share of the processor that the host took meanwhile", found["taken"], unit="%")
