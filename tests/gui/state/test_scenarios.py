import gc
import weakref

import pytest
from PySide6.QtCore import QUrl

from sassview.model.overlays import cycle_cells, cycles
from sassview.model.overlays.overlay import Place, Unknown
from sassview.model.request import Request
from sassview.model.scenario import typed
from sassview.model.scenario.launch import Origin
from support import build, recorded, triton
from support.cli import run
from support.window import PATIENCE, command, open_file, settle


@pytest.fixture
def tiles():
    return build.nvcc("tiles.cu", "-cubin", "-arch=sm_90", "-lineinfo")


def summary(qtbot, tab):
    tab.show_panel("Summary")
    return settle(qtbot, tab).side.panel("Summary").toPlainText()


def show(qtbot, tab, name):
    tab.document.current.show(tab.document.file.binary.function(name))
    return settle(qtbot, tab).document.current.study.launch


def test_the_window_has_the_cycles_of_the_commands(qtbot, window):
    path = recorded.profile("several.ncu-rep")
    cycles = run("report", path, "-f", "spilling", "--json").json["main_loop_cycles"]
    tab = open_file(qtbot, window, path, "spilling")
    assert f"≈{cycles:,.0f} cycles an iteration with 4 warps" in summary(qtbot, tab)
    command(window, "Timeline")
    assert round(settle(qtbot, tab).answers.timeline.chart.found.cycles, 1) == cycles


def test_tritons_launch_is_in_the_summary_and_the_panel_until_another_is_typed(
    qtbot, window, tiles, tmp_path
):
    tab = open_file(qtbot, window, triton.cached(tmp_path, tiles, num_warps=4, shared=64 << 10), "hungry")
    assert "19%, 3 blocks of 128 threads" in summary(qtbot, tab)  # 228 KiB hold three of 65
    tab.show_panel("Occupancy")
    panel = settle(qtbot, tab).side.panel("Occupancy")
    assert (panel.block.value(), panel.shared.value()) == (128, 64 << 10)
    assert "as in Triton's metadata" in panel.origins.text()
    panel.shared.setValue(100 << 10)
    assert "2 blocks of 128 threads" in summary(qtbot, tab)
    panel.reset.click()
    assert "3 blocks of 128 threads" in summary(qtbot, tab)


@pytest.mark.parametrize(
    ("name", "first", "threads"), [("gather", "The index", 256), ("deadlock", "Threads 96 to 127", 128)]
)
def test_a_dumps_summary_leads_with_the_cause_and_has_its_launch(qtbot, window, name, first, threads):
    tab = open_file(qtbot, window, recorded.crash(f"{name}.core"))
    cause, fix, *rest = summary(qtbot, tab).splitlines()
    assert (cause[: len(first)], fix[:4]) == (first, "Fix:")
    assert "Occupancy" not in " ".join(rest)
    tab.side.panel("Summary").anchorClicked.emit(QUrl("open:speed"))
    text = summary(qtbot, tab)
    assert f"blocks of {threads} threads, no dynamic shared memory and H200 (sm_90), as in the dump" in text


def test_a_typed_block_is_kept_for_its_function_and_through_a_reload(qtbot, window, tiles):
    tab = open_file(qtbot, window, tiles, "transpose")
    command(window, "Access")
    field = tab.answers.access.block
    field.setText("32,8")
    field.editingFinished.emit()
    settle(qtbot, tab)
    assert (show(qtbot, tab, "hungry").block.origin, field.text()) == (Origin.ASSUMED, "")
    tab.document.file.reload()
    settle(qtbot, tab)
    assert (show(qtbot, tab, "transpose").block.value, field.text()) == ((32, 8, 1), "32,8")


def test_leaving_a_field_does_not_make_a_profiles_block_typed(qtbot, window):
    tab = open_file(qtbot, window, recorded.profile("several.ncu-rep"))
    command(window, "Access")
    tab.answers.access.block.editingFinished.emit()
    assert settle(qtbot, tab).document.current.study.launch.block.origin is Origin.PROFILE


def test_the_flags_of_open_win_over_each_launch_of_a_profile(qtbot, window):
    path = recorded.profile("several.ncu-rep")
    tab = open_file(qtbot, window, path, launch=typed.launch(block=64))
    tab.document.profile.choose(1)
    launch = settle(qtbot, tab).document.current.study.launch
    assert (launch.threads, launch.dynamic_shared.value) == (64, 4096)
    assert window.open(Request(path, launch=typed.launch(block=32))) is tab
    assert settle(qtbot, tab).document.current.study.launch.threads == 32


def test_a_parameter_of_open_goes_to_the_functions_that_have_it(qtbot, window, tiles):
    tab = open_file(qtbot, window, tiles, "transpose", launch=typed.launch(parameters=["width=64"]))
    assert tab.document.current.study.launch.parameters[0].value == 64
    with qtbot.waitSignal(
        tab.document.file.said, check_params_cb=lambda text: "no parameter 'width'" in text
    ):
        assert show(qtbot, tab, "hungry").parameters == ()


def test_a_gpu_opens_the_build_that_it_would_run(qtbot, window, program):
    tab = open_file(qtbot, window, program, "nested", launch=typed.launch(gpu="A100"))
    assert tab.document.current.function.arch == "sm_80"


def test_a_click_on_a_launch_keeps_nothing_of_the_one_before(qtbot, window):
    pytest.importorskip("ncu_report")
    tab = open_file(qtbot, window, recorded.profile("several.ncu-rep"))
    current, shown = tab.document.current, []
    for launch in (1, 0, 1, 0):
        shown.append(weakref.ref(current.study.measured))
        tab.document.profile.choose(launch)
        settle(qtbot, tab)
    gc.collect()
    assert [each() for each in shown] == [None] * 4


def test_a_long_functions_loops_in_sight_are_simulated_for_each_study(qtbot, window, program, monkeypatch):
    def cell():
        found = [each for each in current.overlays(Place.LISTING) if each.overlay is cycles.CYCLES]
        return found[0].cells[other.row] if found else None

    monkeypatch.setattr(cycle_cells, "ALL_AT_ONCE", 0)
    current = open_file(qtbot, window, program, "nested").document.current
    other = current.study.ranked_loops[-1]
    assert isinstance(cycles.CYCLES.cells(current.study)[other.row], Unknown)
    current.cursor.jump(other.row)
    current.lend_columns(object(), [cycles.CYCLES.name])
    for threads in (32, 1024):
        current.set_for_function(block=typed.launch(block=threads).block)
        qtbot.waitUntil(
            lambda: not current.layout.lacking(current.columns) and isinstance(cell(), float),
            timeout=PATIENCE,
        )
