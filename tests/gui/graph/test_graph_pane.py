from PySide6.QtCore import QPoint, QPointF, Qt

from sassview.graph import layout
from sassview.gui.state.position import View
from support import libraries
from support.window import open_file, row_of, settle


def test_graph_is_laid_out_when_shown_and_then_kept(qtbot, tab, monkeypatch):
    calls, lay_out = [], layout.lay_out
    monkeypatch.setattr(layout, "lay_out", lambda *arguments: calls.append(1) or lay_out(*arguments))
    assert tab.code.graph.view.graph is None
    for mode in ("graph", "listing", "graph"):
        qtbot.keyClick(tab.code.active_view, Qt.Key.Key_Space)
        assert settle(qtbot, tab).code.mode == mode
    assert calls == [1]


def test_graph_and_listing_share_the_cursor(qtbot, tab):
    tab.preferences.set(code="sass")
    tab.code.set_mode(View.BOTH)
    view, row = settle(qtbot, tab).code.graph.view, row_of(tab, "RET")
    tab.document.cursor.move(row)
    assert view.visible.contains(settle(qtbot, tab).code.graph.view.graph.place_of_row(row).center())
    point = view.to_widget(view.graph.place_of_row(row - 1).center()).toPoint()
    qtbot.mouseClick(view, Qt.MouseButton.LeftButton, pos=point)
    assert tab.document.cursor.row == row - 1


def test_graph_pans_zooms_and_fits(qtbot, tab):
    tab.code.set_mode(View.GRAPH)
    view = settle(qtbot, tab).code.graph.view
    before = view.visible
    qtbot.mousePress(view, Qt.MouseButton.LeftButton, pos=QPoint(20, 200))
    qtbot.mouseMove(view, QPoint(20, 100))
    qtbot.mouseRelease(view, Qt.MouseButton.LeftButton, pos=QPoint(20, 100))
    assert view.visible.top() > before.top()
    view.zoom(3)
    assert view.visible.width() < before.width()
    view.fit()
    assert view.visible.adjusted(-1, -1, 1, 1).contains(view.graph.bounds)


def test_graph_stays_centred_when_its_pane_narrows(qtbot, tab):
    tab.code.set_mode(View.GRAPH)
    view = settle(qtbot, tab).code.graph.view
    view.fit()
    tab.code.set_mode(View.BOTH)
    assert abs(settle(qtbot, tab).code.graph.view.visible.center().x() - view.graph.bounds.center().x()) < 5


def large(qtbot, window):
    library = libraries.library("curand")
    tab = open_file(qtbot, window, library, "generate_seed_pseudoILi512EE", arch="90", view="graph")
    return tab, settle(qtbot, tab).code.graph


def test_region_unfolds_in_place_and_folds_again(qtbot, window):
    tab, pane = large(qtbot, window)
    view, first = pane.view, pane.state
    region = next(box.region for box in view.graph.boxes if box.folded and box.region.loops)

    def on_screen():
        place = view.graph.boxes[view.graph.layout.diagram.box_of[region.entry]]
        return view.to_widget(QPointF(place.center().x(), place.top()))

    view.pin(view.to_graph(on_screen()), QPointF(400, 200))
    qtbot.mouseDClick(view, Qt.MouseButton.LeftButton, pos=QPoint(400, 208))
    assert region in settle(qtbot, tab).code.graph.state.opened
    assert on_screen().toPoint() == QPoint(400, 200)
    pane.change(pane.state.fold(region), region)
    assert settle(qtbot, tab).code.graph.state.visible() == first.visible()
    assert on_screen().toPoint() == QPoint(400, 200)


def test_cursor_reveals_its_block_and_a_call_leads_to_its_subroutine(qtbot, window):
    tab, pane = large(qtbot, window)
    flow = tab.document.current.layout.analysis.flow
    caller, callee = list(flow.calls.items())[40]
    tab.document.cursor.move(flow.blocks[caller][-1])
    assert not settle(qtbot, tab).code.graph.view.graph.box_of_row(tab.document.cursor.row).folded
    qtbot.keyClick(pane.view, Qt.Key.Key_Return)
    assert settle(qtbot, tab).code.graph.state.focus.entry == callee
    assert "Subroutine" in pane.breadcrumbs.text()


def test_cursor_opens_the_folded_middle_of_a_long_block(qtbot, window):
    tab, pane = large(qtbot, window)
    row = max(tab.document.current.layout.analysis.flow.blocks, key=len)[15]
    tab.document.cursor.move(row)
    settle(qtbot, tab)
    assert row in [line.row for line in pane.view.graph.box_of_row(row).lines]


def test_only_the_layouts_of_recent_functions_are_kept(qtbot, window, program, monkeypatch):
    monkeypatch.setattr("sassview.gui.graph.graph_pane._KEPT_FUNCTIONS", 2)
    tab = open_file(qtbot, window, program, view="graph")
    for function in tab.document.functions.listed[:4]:
        tab.document.current.show(function)
        settle(qtbot, tab)
    assert len({id(graph.analysis) for graph in tab.code.graph._layouts.values()}) == 2
