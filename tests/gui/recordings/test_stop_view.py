import sys

import psutil
import pytest
from PySide6.QtGui import QGuiApplication

import sassview
from sassview.analysis.crash.snapshot import Snapshot
from sassview.features.crash import annotations
from sassview.sass import registers
from support import dumps, recorded, replayed_gdb
from support.sass import analyse
from support.window import command, open_file, settle


def test_a_dump_opens_at_its_fault_with_the_odd_value_in_sight(qtbot, window):
    tab = open_file(qtbot, window, recorded.crash("overrun.core"))
    settle(qtbot, tab)
    view, row = tab.answers.stop, tab.document.cursor.row
    assert tab.document.current.layout.listing.addresses[row] == 0x260
    assert tab.code.listing.view.values[row].startswith("✖R2.64 = 0x7f")
    assert "is the odd one out" in view.story.toPlainText()
    assert "odd in lane 9" in view.lanes.toPlainText()
    assert {"standing", "faults"} <= set(tab.document.current.columns)

    view.thread_field.setText("3")
    view.thread_field.returnPressed.emit()
    settle(qtbot, tab)
    assert next(each.text for each in tab.document.stop.annotations.registers if each.name == "R7") == "35"


def test_one_press_replays_the_block_up_to_the_fault(qtbot, window):
    tab = open_file(qtbot, window, recorded.crash("light_overrun.core"))
    settle(qtbot, tab)
    assert tab.answers.stop.story.toPlainText().startswith("The index")
    fault = tab.document.cursor.row
    tab.answers.stop.replay.click()
    runner = tab.answers.run.runner
    qtbot.waitUntil(lambda: runner.position is not None, timeout=30_000)
    assert (runner.position.site.row, runner.position.snapshot.thread) == (fault, (9, 0, 0))
    runner.move_on("instruction", -1)
    qtbot.waitUntil(lambda: tab.document.cursor.row == fault - 1, timeout=30_000)
    command(window, "Crash")
    qtbot.waitUntil(lambda: tab.document.cursor.row == fault, timeout=30_000)


def test_a_pasted_log_marks_the_binary_in_sight(qtbot, window):
    tab = open_file(qtbot, window, recorded.crash("crashes.cubin"), "null_read")
    QGuiApplication.clipboard().setText(recorded.crash("memcheck.log").read_text())
    command(window, "Open Pasted Text")
    qtbot.waitUntil(lambda: window.all_tabs == [tab] and tab.document.stop.shown is not None, timeout=30_000)
    settle(qtbot, tab)
    assert tab.document.current.function.demangled.startswith("void overrun<double, 3>")
    assert tab.document.current.layout.study.recording.faults == ((tab.document.cursor.row, 3),)


@pytest.mark.skipif(sys.platform != "linux", reason="cuda-gdb is for Linux")
def test_nothing_runs_until_it_is_asked_for_and_nothing_is_left(qtbot, window, tmp_path, monkeypatch):
    def debuggers():
        return [
            each
            for each in psutil.Process().children()
            if each.status() != psutil.STATUS_ZOMBIE and "replayed_gdb" in " ".join(each.cmdline())
        ]

    with sassview.open(recorded.crash("overrun.core")) as dump:
        (cubin := tmp_path / "overrun.cubin").write_bytes(dump.function("scale_rows").unit.entry.unpack())
    replayed_gdb.install(tmp_path, monkeypatch)
    tab = open_file(qtbot, window, cubin)
    debugger, view = tab.answers.show_debugger(), tab.answers.stop
    view.block.setText("1")
    view.thread_field.setText("7")
    tab.document.cursor.move(11)
    command(window, "Toggle Breakpoint")
    assert (tab.code.listing.view.values[11], debuggers()) == ("●", [])

    debugger.command.setText("overrun")
    for act, row in ((debugger.buttons["Run"].click, 11), (lambda: command(window, "Step Instruction"), 12)):
        act()
        qtbot.waitUntil(lambda: not debugger.running, timeout=30_000)
        assert tab.document.cursor.row == row, tab.document.stop.message
    assert [
        (each.name, each.text) for each in tab.document.stop.annotations.registers if each.state == "changed"
    ] == [("R7", "39")]
    assert debugger.output.toPlainText() == "printed by the program\n"
    assert debuggers()
    window.close_tab(tab)
    assert not debuggers()


def test_a_hang_opens_where_most_threads_wait_and_leads_to_the_others(qtbot, window):
    tab = open_file(qtbot, window, recorded.crash("two_kernels.core"))
    settle(qtbot, tab)
    view, current = tab.answers.stop, tab.document.current
    assert (current.function.demangled, current.layout.study.recording.threads_stopped_at) == (
        "one_short(float*)",
        ((tab.document.cursor.row, 256),),
    )
    assert "288 threads stand at 2 places" in view.story.toPlainText()
    assert "faults" not in current.columns
    assert "✖" not in "".join(tab.code.listing.view.values.values())

    view.story.followed.emit("place", "1")
    qtbot.waitUntil(lambda: current.function.demangled.startswith("spin"), timeout=30_000)
    settle(qtbot, tab)
    assert view.faults.currentText().startswith("32 threads in spin")


def test_a_thread_that_is_typed_is_found_at_its_own_place(qtbot, window):
    tab = open_file(qtbot, window, recorded.crash("deadlock.core"))
    settle(qtbot, tab)
    view = tab.answers.stop
    view.thread_field.setText("100")
    view.thread_field.returnPressed.emit()
    settle(qtbot, tab)
    assert (tab.document.cursor.row, view.faults.currentIndex()) == (0xA0 // 16, 1)


@pytest.mark.parametrize(
    ("name", "dropped", "address", "words"),
    [
        ("misaligned", (dumps.BLOCKS, dumps.WARPS), 0xB0, "had exited"),
        ("light_triton", (), 0x110, "made without global memory"),
    ],
)
def test_a_dump_that_lacks_parts_opens_at_its_fault(qtbot, window, tmp_path, name, dropped, address, words):
    dump = dumps.Dump(name)
    dump.drop(*dropped)
    tab = open_file(qtbot, window, dump.save(tmp_path / "core"))
    settle(qtbot, tab)
    assert tab.document.cursor.row == address // 16
    assert words in tab.answers.stop.story.toPlainText()


@pytest.mark.skipif(sys.platform != "linux", reason="cuda-gdb is for Linux")
def test_an_interrupted_run_lists_its_threads_until_it_is_stopped(qtbot, window, tmp_path, monkeypatch):
    with sassview.open(recorded.crash("two_kernels.core")) as dump:
        (cubin := tmp_path / "stuck.cubin").write_bytes(dump.function("spin").unit.entry.unpack())
    replayed_gdb.install(tmp_path, monkeypatch, exchange=recorded.crash("two_kernels.mi"))
    tab = open_file(qtbot, window, cubin, "trapping")
    debugger, view, current = tab.answers.show_debugger(), tab.answers.stop, tab.document.current
    debugger.command.setText("stuck")
    for act, name, threads in (
        (debugger.buttons["Run"].click, "one_short", 256),
        (lambda: view.faults.activated.emit(1), "spin", 32),
    ):
        act()
        qtbot.waitUntil(lambda: not debugger.running, timeout=30_000)
        settle(qtbot, tab)
        assert current.function.demangled.startswith(name)
        assert current.layout.study.recording.threads_stopped_at == ((tab.document.cursor.row, threads),)
        assert "288 threads stand at 2 places" in view.story.toPlainText()
    debugger.stop()
    settle(qtbot, tab)
    assert (view.faults.count(), "standing" in current.columns) == (0, False)


@pytest.mark.parametrize(("guard", "notes"), [(0, {0: " → R2 = 5"}), (1, {})])
def test_a_row_shows_its_result_only_if_its_guard_let_it_run(guard, notes):
    analysis = analyse("@!P1 IADD3 R2, R3, 0x1, RZ\nNOP\nEXIT")
    held = {2: 5, registers.BIT_OF["P1"]: guard}
    thread = Snapshot(
        block=(0, 0, 0),
        thread=(0, 0, 0),
        lane=0,
        row=1,
        registers=held,
        across=lambda _: {},
        active=1,
        present=1,
        frames=(),
        constants={},
    )
    assert annotations.of(analysis, thread, None).notes == notes | {1: annotations.NEXT}
