"""What a reader sees without hunting for it."""

import json
import re
import shutil

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage

from sassview.gui.functions import short_names
from sassview.gui.state.position import View
from sassview.toolchain import editor
from support import build, libraries, runs
from support.cli import run
from support.window import command, open_file, settle


def cubin():
    return build.nvcc("findings.cu", "-cubin", "-arch=sm_90", "-lineinfo")


@pytest.mark.parametrize("mode", [View.LISTING, View.BOTH])
def test_255_registers_predicates_and_scoreboards_are_in_sight_on_a_laptop(qtbot, window, tmp_path, mode):
    code = [
        "LDG.E R254, desc[UR4][R2.64]",
        "ISETP.NE.AND P6, PT, R254, RZ, PT",
        "@P6 HMMA.16816.F32 R100, R104.reuse, R108.reuse, R100",
        "EXIT",
    ]
    (tmp_path / "k").write_text(
        ".target sm_90\n"
        + "".join(f"[B0-----:R-:W0:-:S02] /*{16 * n:04x}*/ {text} ;\n" for n, text in enumerate(code))
    )
    window.resize(1366, 768)
    tab = open_file(qtbot, window, tmp_path / "k", view=mode)
    view, lanes = tab.code.listing.view, tab.document.current.layout.lanes
    assert 3 * tab.code.width() >= 2 * window.width()
    for form in ("", "sass"):
        window.preferences.set(code=form)
        for name in ("R0", "R254", "P6", "SB0"):
            place, part = view.lane_place(lanes.index[name])
            assert part.left() <= place.left() < place.right() <= min(part.right(), view.viewport().width())
        assert form or view.text.pseudo_x + 40 * view.text.style.character < view.lane_place(0)[1].left()
    assert view.text.whole_width <= view.lane_place(0)[1].left()


def test_the_summary_comes_first_and_its_links_lead_into_the_code(qtbot, window):
    tab = open_file(qtbot, window, cubin(), "spill_in_loop")
    summary, analysis = tab.side.panel("Summary"), tab.document.current.layout.analysis
    assert summary.isVisible()
    for words in (
        "Main loop: compute loop at findings.cu",
        "Peak:",
        "Spills:",
        "Occupancy:",
        "inside a loop",
    ):
        assert words in summary.toPlainText()
    summary.anchorClicked.emit(QUrl(re.search(r'href="(group:[^"]+)"', summary.toHtml())[1]))
    assert (tab.document.cursor.row, bool(tab.document.cursor.group)) == (analysis.peak_rows[0], True)
    before = summary.toHtml().count("row:")
    summary.anchorClicked.emit(QUrl(re.search(r'href="(open:\d+-\d+)"', summary.toHtml())[1]))
    assert settle(qtbot, tab).side.panel("Summary").toHtml().count("row:") > before + 10
    command(window, "Main Loop")
    assert settle(qtbot, tab).document.cursor.row == tab.document.current.study.main_loop.row


def test_a_few_functions_get_a_picker_and_a_library_opens_on_a_real_kernel(qtbot, window):
    tab = open_file(qtbot, window, build.nvcc("pointers.cu", "-cubin", "-arch=sm_90"), "direct")
    assert (tab.functions.isVisible(), tab.code.picker.functions.currentText()) == (False, "direct")
    qtbot.keyClick(
        tab.code.picker.functions,
        Qt.Key.Key_Up if tab.code.picker.functions.currentIndex() else Qt.Key.Key_Down,
    )
    assert settle(qtbot, tab).document.current.function.name != "direct"
    assert open_file(qtbot, window, libraries.library("nvjpeg")).document.current.function.instructions >= 300


def test_names_show_what_differs_from_their_neighbours():
    rows = [
        f"sm90_xmma_gemm_bf16_{way}_n_tilesize{tile}_execute_kernel__5x_cublas"
        for way in ("nn", "tn")
        for tile in ("64x64x64", "128x64x64")
    ]
    shown = [short_names.fitted(name, rows, 24, lambda text: len(text) <= 24) for name in rows]
    assert len(set(shown)) == 4
    assert shown[3].endswith("tn 128x64x64")


@pytest.mark.parametrize(
    ("place", "name"), [("scalar_loads+0x40", None), ("0x40", "scalar_loads"), ("findings.cu:30", None)]
)
def test_it_opens_at_a_place(qtbot, window, place, name):
    tab = open_file(qtbot, window, cubin(), name, at=place)
    listing, row = tab.document.current.layout.listing, tab.document.cursor.row
    if ":" in place:
        assert listing.own_line(row).short == place
    else:
        assert (tab.document.current.function.name, listing.addresses[row]) == ("scalar_loads", 0x40)


def test_a_source_is_found_around_the_binary_and_else_takes_one_line(qtbot, window, tmp_path):
    for folder in ("build", "src"):
        (tmp_path / folder).mkdir()
    data = cubin().read_bytes().replace(b"/tests/kernels", b"/tests/nowhere")
    (tmp_path / "build/k.cubin").write_bytes(data)
    tab = open_file(qtbot, window, tmp_path / "build/k.cubin", "scalar_loads")
    command(window, "Source")
    pane = settle(qtbot, settle(qtbot, tab)).code.source
    assert (pane.source, pane.view.isVisible()) == (None, False)
    shutil.copy(build.KERNELS / "findings.cu", tmp_path / "src")
    qtbot.waitUntil(lambda: pane.source is not None, timeout=10_000)


def test_the_editor_gets_the_path_as_one_word(monkeypatch, tmp_path):
    monkeypatch.setenv("SASSVIEW_EDITOR", "edit +{line} {file}")
    assert editor.command(tmp_path / "a b; {line}.cu", 7) == ["edit", "+7", str(tmp_path / "a b; {line}.cu")]


def test_the_export_preview_gives_the_size_of_a_slide(qtbot, window):
    tab = open_file(qtbot, window, cubin(), "slow_division")
    command(window, "Export…")
    tab.export.scale.setCurrentText("A slide, 1920 × 1080")
    width, height, text = map(
        int, re.findall(r"\d+", settle(qtbot, tab).export.dimensions.text().replace(",", ""))[:3]
    )
    assert (width <= 1920, height <= 1080, text >= 10, tab.export.preview.pixmap().isNull()) == (
        True,
        True,
        True,
        False,
    )


@pytest.mark.parametrize("size", [(1920, 1080), (800, 450)])
def test_a_large_graph_fits(tmp_path, size):
    arguments = libraries.library("curand"), "-f", "generate_seed_pseudo<512>", "--arch", 90
    assert run("cfg", *arguments, "-o", tmp_path / "g.png", "--fit", "{}x{}".format(*size)).status == 0
    image = QImage(str(tmp_path / "g.png"))
    assert max(image.width() / size[0], image.height() / size[1]) == 1


def test_a_long_name_is_cut_in_one_place():
    names = [
        f"ForEachPixel<unsigned char, {each}ReplicateBorderFunctor<3, 3>>" for each in ("Dilate", "Erode")
    ]
    for most in range(12, 44):
        assert short_names.fitted(names[0], names[1:], most, lambda _: True).count("…") <= 1


def test_builds_of_one_triton_kernel_are_told_apart(qtbot, window, tmp_path):
    for folder, warps in (("AAAA", 4), ("BBBB", 8)):
        shutil.copytree(runs.RECORDED / "triton/attention90", tmp_path / folder)
        path = tmp_path / folder / "attention.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | {"num_warps": warps}))
    box = open_file(qtbot, window, tmp_path).code.picker.functions
    assert [box.itemText(at) for at in range(box.count())] == ["attention · 4 warps", "attention · 8 warps"]


@pytest.mark.parametrize("lines", [["-lineinfo"], []])
def test_the_palette_finds_the_ptx(qtbot, window, lines):
    tab = open_file(
        qtbot, window, build.nvcc("findings.cu", "-fatbin", "-arch=sm_90", *lines), "spill_in_loop"
    )
    [(_, action)] = window.menus.matching("ptx")
    action.trigger()
    settle(qtbot, settle(qtbot, tab))
    if lines:
        assert ".entry" in tab.code.source.source.content
    else:
        assert tab.code.ptx.isVisible()


def test_a_command_that_no_menu_lists_keeps_its_key(qtbot, window):
    tab = open_file(qtbot, window, cubin(), "spill_in_loop")
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    qtbot.keyClick(tab.code.listing.view, Qt.Key.Key_3)
    assert window.preferences.values.lanes == "wide"
    assert window.menus.matching("lanes wide")


def test_a_short_name_keeps_a_vector_type():
    names = [
        f"splitKreduce_kernel_with_a_long_name<8, 32, {each}, false, true>" for each in ("double2", "float")
    ]
    assert short_names.fitted(names[0], names[1:], 24, lambda _: True).endswith(" double2")


def test_words_that_change_together_leave_room_for_what_else_differs():
    rows = [
        f"multiply_sparse_blocks<{kind}, {kind}, {kind}, {kind}, {size}, {2 * size}, {3 * size}>"
        for kind in ("int", "f16")
        for size in (100, 700)
    ]
    assert len({short_names.fitted(name, rows, 24, lambda _: True) for name in rows}) == 4


def test_a_name_with_one_more_word_than_another_is_told_from_it():
    rows = [
        f"ncclDevFunc_{what}_{kind}_NVLS_{tree}SIMPLE"
        for what in ("AllGather_Sum", "AllReduce_MinMax")
        for kind in ("bf16", "f16")
        for tree in ("", "TREE_")
    ]
    assert len({short_names.fitted(name, rows, 30, lambda _: True) for name in rows[4:]}) == 4


def test_a_fix_that_needs_another_grid_is_not_praised_for_doing_less(tmp_path):
    for name, row in (
        ("old", "blockIdx.x * 256 + threadIdx.x"),
        ("new", "blockIdx.x * 8 + threadIdx.x / 32"),
    ):
        (tmp_path / f"{name}.cu").write_text(
            f"__global__ void k(const float* a, float* out) {{ int row = {row}; float s = 0;"
            "for (int c = 0; c < 256; ++c) s += a[row * 256 + c]; out[row] = s; }"
        )
    said = run("diff", tmp_path / "old.cu", tmp_path / "new.cu", "-f", "k", "--grid", "256").out
    assert "but on 32× less data" in " ".join(said.split())


def test_advice_on_wider_loads_names_the_vector_that_its_gain_assumes(tmp_path):
    (source := tmp_path / "k.cu").write_text(
        "__global__ void k(const float* a, float* out, int n) { float s = 0;"
        "for (int c = 0; c < n; ++c) s += a[threadIdx.x * 1024l + c]; out[threadIdx.x] = s; }"
    )
    assert "such as a float4" in " ".join(run("report", source).out.split())


def test_a_warning_takes_no_rows_until_it_is_asked_for(qtbot, window, tmp_path):
    (source := tmp_path / "k.cu").write_text("__global__ void k(int* out) { int unused; *out = 1; }")
    bar = open_file(qtbot, window, source).compile_bar
    assert (bar.warnings.text(), bar.messages.isVisible()) == ("⚠ 1 warning", False)
    bar.warnings.click()
    assert bar.messages.isVisible()
    assert '"unused"' in bar.messages.toPlainText()
