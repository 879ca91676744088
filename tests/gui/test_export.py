import numpy as np
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QFileDialog

from sassview.paint.theme import LIGHT
from support.window import command, open_file, settle


def colours(path):
    image = QImage(str(path)).convertToFormat(QImage.Format.Format_RGB32)
    return np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1).copy()


def export(qtbot, window, monkeypatch, path):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    command(window, "Export…")
    settle(qtbot, window.tab)
    return colours(path)


def edge_kinds(pixels):
    """Those whose colour appears under the legend."""
    graph = pixels[np.flatnonzero(pixels[:, 0] == QColor(LIGHT.base).rgb())[0] :]
    return {kind.value for kind, ink in LIGHT.edges.items() if (graph == QColor(ink).rgb()).sum() > 20}


def test_from_an_executable_to_a_png_of_its_graph(qtbot, window, program, tmp_path, monkeypatch):
    tab = open_file(qtbot, window, program)
    pictures = {}
    for name in ("vector_add", "nested"):
        tab.functions.table.selectRow([f.name for f in tab.functions.model.rows].index(name))
        settle(qtbot, tab)
        pictures[name] = export(qtbot, window, monkeypatch, tmp_path / f"{name}.png")
    assert edge_kinds(pictures["vector_add"]) == {"fallthrough"}
    assert edge_kinds(pictures["nested"]) == {"taken", "fallthrough", "back", "call"}
    # vector_add has loads and a store and no barrier, and each kind of opcode has its own ink.
    inks = {kind.value: QColor(ink).rgb() for kind, ink in LIGHT.opcodes.items()}
    assert inks["global memory"] in pictures["vector_add"]
    assert inks["barrier"] not in pictures["vector_add"]
