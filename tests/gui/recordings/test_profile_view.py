import pytest
from PySide6.QtCore import Qt

from sassview.gui.state.position import View
from support import recorded
from support.window import open_file, settle

pytest.importorskip("ncu_report")


def click(qtbot, tab, row, keys=Qt.KeyboardModifier.NoModifier):
    table = tab.answers.profile.table
    qtbot.mouseClick(
        table.viewport(),
        Qt.MouseButton.LeftButton,
        keys,
        table.visualRect(table.model().index(row, 1)).center(),
    )
    qtbot.keyRelease(table, Qt.Key.Key_Control)
    settle(qtbot, tab)


def test_a_report_opens_at_its_culprit_with_its_own_source(qtbot, window):
    window.resize(1920, 1080)
    window.preferences.set(source_shown=True)
    tab = open_file(qtbot, window, recorded.profile("several.ncu-rep"))
    current = tab.document.current
    assert current.layout.listing.instructions[current.cursor.row].opcode == "LDS"
    summary = tab.side.panel("Summary").toPlainText()
    assert "limited by L1 and shared memory" in summary.splitlines()[0]
    assert "of the samples wait for the" in summary
    qtbot.waitUntil(lambda: tab.code.source.source is not None)
    assert "extern __shared__" in tab.code.source.source.content

    click(qtbot, tab, 1)
    assert current.study.launch.block.value == (256, 1, 1)
    click(qtbot, tab, 0, Qt.KeyboardModifier.ControlModifier)
    assert tab.code.comparing
    assert not tab.code.compare.view.folds


def test_the_graph_folds_what_never_ran(qtbot, window):
    tab = open_file(qtbot, window, recorded.profile("several.ncu-rep"))
    click(qtbot, tab, 3)
    tab.code.set_mode(View.GRAPH)
    settle(qtbot, tab)
    analysis, state = tab.document.current.layout.analysis, tab.code.graph.state
    executed = tab.document.current.study.measured.counts["executed"]
    idle = [
        each
        for each in state.visible()
        if not any(executed[analysis.flow.blocks[block].start] for block in each.members())
    ]
    assert any(each.children for each in idle)
    assert tab.code.graph.tint.name == "blame"


def test_a_profile_is_attached_to_the_same_code_in_another_file(qtbot, window):
    tab = open_file(qtbot, window, recorded.profile("unsampled.ncu-rep"), "spilling")
    assert "no launch of this function" in tab.document.profile.message
    tab.document.profile.attach(recorded.profile("several.ncu-rep"))
    settle(qtbot, tab)
    assert tab.document.profile.launch == 2
    tab.document.profile.attach(recorded.profile("linked.ncu-rep"))
    settle(qtbot, tab)
    study = tab.document.current.study
    assert (study.measured, study.launch.grid.value) == (None, None)
    assert all(each.origin.is_guess for each in study.launch.settings.values())


def test_a_page_with_rounded_counts_shows_its_code_and_the_cause(qtbot, window, tmp_path):
    text = recorded.profile("triton.csv").read_text().replace('"33792"', '"33.79K"')
    (tmp_path / "page.csv").write_text(text)
    tab = open_file(qtbot, window, tmp_path / "page.csv")
    assert len(tab.document.current.layout.listing) == text.count('\n"0x')
    assert '"33.79K"' in tab.document.profile.message
