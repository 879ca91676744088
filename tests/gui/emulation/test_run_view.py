from support import runs
from support.window import command, open_file, row_of, settle


def started(qtbot, window, source, name, *flags, **fields):
    tab = open_file(qtbot, window, runs.cubin(source, "90a", *flags), name)
    view = tab.answers.show_run()
    for key, text in fields.items():
        view.launch.fields.get(key, view.launch.parameters).setText(text)
    command(window, "Run")
    settle(qtbot, tab)
    return tab, view


def test_a_hazard_opens_at_its_moment_with_its_fix_and_the_counts(qtbot, window):
    tab, view = started(qtbot, window, "faults", "read_too_early", block="128")
    assert tab.document.cursor.row == row_of(tab, "LDS")
    assert "Put __syncthreads()" in view.threads.story.toPlainText()
    assert dict(tab.document.current.study.recording.emulated)[0] == 2 * 4
    assert "emulated" in tab.document.current.columns
    assert view.picture.words.values.tolist() == list(range(128))
    assert not view.picture.grab().isNull()
    assert tab.document.current.study.launch.threads == 128


def test_the_debuggers_keys_step_both_ways_and_stop_at_breakpoints(qtbot, window):
    tab, view = started(
        qtbot, window, "everyday", "saxpy", parameters="a=2.5 x=float32[512]:2 y=float32[512]:1"
    )
    cursor = tab.document.cursor
    for text, row in (*[("Step Instruction", each) for each in (1, 2)], ("Step Back", 1)):
        command(window, text)
        settle(qtbot, tab)
        assert cursor.row == row
    cursor.move(store := row_of(tab, "STG"))
    for text in ("Toggle Breakpoint", "Run Backwards", "Continue"):
        command(window, text)
    settle(qtbot, tab)
    assert cursor.row == store
    assert "= 6.0" in tab.code.listing.view.values[store]
    view.watch.setText("y[300]")
    view.watch.returnPressed.emit()
    view.writes[0].click()
    view.runner.seek(0)
    view.writes[1].click()
    settle(qtbot, tab)
    assert (view.threads.block.text(), view.threads.thread_field.text(), cursor.row) == (
        "1,0,0",
        "44,0,0",
        store,
    )
    command(window, "Stop Debugging")
    settle(qtbot, tab)
    assert (tab.code.listing.view.values, "emulated" in tab.document.current.columns) == ({store: "●"}, False)


def test_a_hazard_in_a_callee_opens_that_function(qtbot, window):
    tab, view = started(
        qtbot, window, "faults", "deep_recursion", "-G", grid="1", block="1", parameters="2=256"
    )
    assert "depth" in tab.document.current.function.name
    assert "stack-overflow" in (text := view.threads.story.toPlainText())
    assert "Call stack" in text


def test_a_wrong_launch_is_said_and_a_long_one_can_be_cancelled(qtbot, window):
    tab, view = started(qtbot, window, "everyday", "saxpy", parameters="m=1")
    assert "no parameter 'm'" in view.threads.story.toPlainText()
    view.launch.parameters.setText("n=0")
    view.launch.fields["grid"].setText("16000000")
    view.start.click()
    qtbot.waitUntil(lambda: view.progress.maximum() > 0)
    view.start.click()
    settle(qtbot, tab)
    assert (view.start.text(), view.runner.result) == ("Run", None)
