"""The code comes first on a laptop's screen."""

import pytest

from sassview.gui.shell.welcome import EXAMPLES
from sassview.gui.state.position import View
from sassview.paint.theme import heat_scale
from support.window import PATIENCE, command, open_file, row_of, settle


def whole_rows(view):
    style = view.text.style
    return (view.viewport().height() - style.header) // style.pitch


@pytest.fixture
def laptop(window):
    window.resize(1366, 768)
    return window


@pytest.mark.parametrize("mode", [View.LISTING, View.BOTH])
def test_every_arrangement_leaves_18_rows(qtbot, laptop, mode):
    tab = open_file(qtbot, laptop, EXAMPLES / "matmul.fatbin", "matmul", "90", view=mode)
    for source in (False, True):
        for answer in (
            tab.code.drawer.dismiss,
            tab.answers.show_timeline,
            tab.answers.show_access,
            tab.answers.show_run,
        ):
            laptop.preferences.set(source_shown=source)
            answer()
            settle(qtbot, settle(qtbot, tab))
            assert whole_rows(tab.code.listing.view) >= 18, (source, answer)
    assert (laptop.width(), laptop.height()) == (1366, 768)


@pytest.mark.parametrize("name", ["gather.ncu-rep.xz", "overrun.core.xz"])
def test_a_recording_opens_at_its_load_with_legible_lanes(qtbot, laptop, name):
    if "ncu" in name:
        pytest.importorskip("ncu_report")
    tab = settle(qtbot, open_file(qtbot, laptop, EXAMPLES / name))
    view, current = tab.code.listing.view, tab.document.current
    assert current.layout.listing.instructions[current.cursor.row].opcode == "LDG"
    assert view.lines.of_row[current.cursor.row] in view.shown[:-3]
    assert whole_rows(view) >= 18
    assert view.heatmap.lane_width >= 2
    for register in ("R7", "P0", "SB2"):
        place, part = view.lane_place(current.layout.lanes.index[register])
        assert part.left() <= place.left() < place.right() <= part.right()


def test_a_source_file_keeps_its_rows_and_its_run_leads_the_summary(qtbot, laptop):
    laptop.resize(1366, 744)  # under a title bar
    open_file(qtbot, laptop, EXAMPLES / "add.fatbin")  # so that there is a row of tabs
    tab = open_file(qtbot, laptop, EXAMPLES / "remedies.cu", "reverse", "90")
    tab.answers.show_access()
    for has_source in (True, False):
        command(laptop, "Source")
        settle(qtbot, settle(qtbot, tab))
        assert (tab.code.source.isVisible(), tab.code.drawer.isVisible()) == (has_source, False)
        assert whole_rows(tab.code.listing.view) >= 18
    command(laptop, "Source")
    command(laptop, "Run")
    qtbot.waitUntil(
        lambda: "Fix: Put __syncthreads()" in tab.side.panel("Summary").toPlainText(), timeout=PATIENCE
    )
    assert whole_rows(tab.code.listing.view) >= 18
    command(laptop, "Source")  # it has waited, and one click brings it back
    assert tab.code.source.isVisible()


@pytest.mark.parametrize(
    ("file", "old", "new"), [("remedies", "filter_roomy", "filter"), ("matmul", "matmul", "matmul")]
)
def test_a_comparison_has_18_rows_and_three_kinds_of_lanes_on_each_side(qtbot, laptop, file, old, new):
    tab = open_file(qtbot, laptop, EXAMPLES / f"{file}.fatbin", new, "90")
    tab.code.compare.with_study("old", tab.document.file.binary.function(old, arch="sm_90").study)
    view = settle(qtbot, settle(qtbot, tab)).code.compare.view
    assert view.verticalScrollBar().pageStep() >= 18
    for side in view._sides:
        assert [each.group.kind.name for each in side.heatmap.strips if each.lane_width] == [
            "GPR",
            "PRED",
            "SCOREBOARD",
        ]
    assert [side.overflow for side in view._sides] == [0, 0]


@pytest.mark.parametrize("colours", ["groups", "pressure"])
def test_the_source_has_the_hues_of_pressure_only_while_the_lanes_do(qtbot, laptop, colours):
    laptop.preferences.set(source_shown=True, bar_colours=colours)
    tab = settle(qtbot, open_file(qtbot, laptop, EXAMPLES / "matmul.fatbin", "matmul", "90"))
    image = tab.code.source.view.grab().toImage()
    seen = {image.pixel(x, y) for x in range(200) for y in range(image.height())}
    assert bool(seen & {each.rgb() for each in heat_scale(laptop.preferences.theme)[-20:]}) == (
        colours == "pressure"
    )


def test_the_cursor_stays_in_sight_when_the_graph_takes_its_rows(qtbot, laptop):
    tab = open_file(qtbot, laptop, EXAMPLES / "softmax.fatbin", "softmax<float>", "90")
    view, cursor = tab.code.listing.view, tab.document.current.cursor
    cursor.move(view.lines.row(view.shown[-3]))
    command(laptop, "Split")
    settle(qtbot, tab)
    assert view.lines.of_row[cursor.row] in view.shown


def test_the_main_loop_comes_first_even_from_there(qtbot, laptop):
    tab = open_file(qtbot, laptop, EXAMPLES / "softmax.fatbin", "softmax<float>", "90")
    first, second, *_ = tab.document.current.study.ranked_loops
    assert tab.document.cursor.row == first.row
    for loop in (first, second):
        command(laptop, "Main Loop")
        assert settle(qtbot, tab).document.cursor.row == loop.row


def test_a_filter_that_finds_nothing_offers_the_other_architectures(qtbot, laptop):
    panel = open_file(qtbot, laptop, EXAMPLES / "matmul.fatbin", "matmul", "90").functions
    panel.filter.setText("instr<1")
    assert panel.offer.text() == "None in sm_90. Look in all architectures"
    panel.offer.click()
    assert settle(qtbot, laptop.tab).document.functions.arch is None


def test_bare_code_opens_at_its_main_loop(qtbot, laptop):
    tab = open_file(qtbot, laptop, EXAMPLES / "matmul.fatbin", "matmul", "90")
    assert tab.code.listing.view.shown.start > 0
    assert row_of(tab, "LDG") in range(tab.document.cursor.row, tab.document.cursor.row + 18)


def test_a_short_list_takes_only_its_rows(qtbot, laptop):
    table = settle(qtbot, open_file(qtbot, laptop, EXAMPLES / "remedies.fatbin", "reverse")).functions.table
    assert table.model().rowCount() == 5
    assert 5 * table.rowHeight(0) <= table.viewport().height() < 6 * table.rowHeight(0)


def test_lanes_that_are_empty_in_sight_take_no_room(qtbot, laptop, tmp_path):
    code = [*(f"MOV R{n}, RZ" for n in range(250)), *(f"STS [RZ], R{n}" for n in range(250))]
    code += ["MOV R249, RZ", *["IADD3 R249, R249, 0x1, RZ"] * 200, "STS [RZ], R249", "EXIT"]
    (tmp_path / "k").write_text(
        ".target sm_90\n" + "".join(f"/*{16 * n:04x}*/ {text} ;\n" for n, text in enumerate(code))
    )
    tab = open_file(qtbot, laptop, tmp_path / "k")
    view = tab.code.listing.view
    tab.document.cursor.move(600, jump=True)
    qtbot.waitUntil(lambda: list(view.heatmap.strips[0].lanes) == [1, 249])  # R1 is the stack pointer
    tab.document.cursor.move(250, jump=True)
    assert len(view.heatmap.strips[0].lanes) == 250
