from PySide6.QtCore import Qt, QUrl

from support.launches import cubin, estimate
from support.window import open_file, settle


def enter(qtbot, tab, **texts):
    fields = tab.side.panel("Summary").card.fields
    for name, text in texts.items():
        (fields.fields.get(name) or getattr(fields, name)).setText(text)
    qtbot.keyClick(fields.parameters, Qt.Key.Key_Return)
    settle(qtbot, tab)


def opened(qtbot, window, name):
    tab = open_file(qtbot, window, cubin(), name)
    tab.side.panel("Summary").anchorClicked.emit(QUrl("open:launch"))
    return settle(qtbot, tab), tab.side.panel("Summary")


def says(qtbot, summary, text):
    qtbot.waitUntil(lambda: text in summary.toPlainText().replace("\xa0", " "), timeout=20_000)


def test_the_summary_follows_the_grid_a_parameter_and_the_gpu(qtbot, window):
    tab, summary = opened(qtbot, window, "strided")
    enter(qtbot, tab, grid="65536", block="256", parameters="stride=8")
    says(qtbot, summary, estimate("strided", 65536, stride=8).verdict)
    says(qtbot, summary, "with coalesced accesses")
    assert [title for title, _, is_limit in summary.card.bars.shares if is_limit] == ["DRAM"]
    assert summary.card.roofline.isVisibleTo(summary)
    enter(qtbot, tab, parameters="stride=1", gpu="T4")
    says(qtbot, summary, estimate("strided", 65536, gpu="T4", stride=1).verdict)


def test_what_is_missing_or_refused_is_named_and_has_no_bars(qtbot, window):
    tab, summary = opened(qtbot, window, "chain")
    enter(qtbot, tab, grid="100", block="256")
    says(qtbot, summary, "trips decides how often a loop runs")
    assert not summary.card.bars.isVisibleTo(summary)
    enter(qtbot, tab, dynamic_shared="240000")
    says(qtbot, summary, "This launch cannot run.")
