"""Regenerates docs/pictures from the bundled examples: `make pictures`."""

import os
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from sassview.binary.architecture import Architecture
from sassview.gui.shell.window import MainWindow
from sassview.gui.startup import launch
from sassview.model.request import Request
from sassview.paint import application
from sassview.paint.export import picture

FOLDER = Path(__file__).parent / "pictures"
EXAMPLES = Path(__file__).parent.parent / "resources" / "examples"


def show(theme, example, name, view="listing", size=(1500, 860)):
    window = MainWindow(theme, stored=False)
    window.resize(*size)
    window.show()
    tab = window.open(Request(EXAMPLES / example, name, arch=Architecture(90), view=view))
    launch.settle([tab])
    return window, tab


def save(window, name):
    for _ in range(2):  # one job may start the next
        launch.settle(window.all_tabs)
    window.toast.hide()
    picture.save_png(window.grab().toImage(), FOLDER / name)
    window.close()


def main():
    window, tab = show("dark", "softmax.fatbin", "softmax<float>", "both", size=(1860, 900))
    window.preferences.set(code="both")
    code = tab.document.current.layout.listing.instructions
    tab.document.cursor.move(
        next(row for row, each in enumerate(code) if each.opcode == "SHFL") - 4, jump=True
    )
    save(window, "window.png")

    save(show("light", "gather.ncu-rep.xz", None)[0], "profile.png")
    save(show("dark", "overrun.core.xz", None)[0], "crash.png")

    window, tab = show("dark", "remedies.fatbin", "reverse")
    tab.answers.show_run().run()
    save(window, "run.png")

    window, tab = show("light", "matmul.fatbin", "matmul")
    tab.answers.show_timeline()
    save(window, "timeline.png")

    window, tab = show("dark", "remedies.fatbin", "transpose")
    code = tab.document.current.layout.listing.instructions
    tab.document.cursor.move(next(row for row, each in enumerate(code) if each.opcode == "LDS"))
    tab.answers.show_access()
    save(window, "access.png")

    window, tab = show("light", "softmax.fatbin", "softmax<float>", "graph")
    tab.document.cursor.move(tab.document.current.layout.lanes.peak_row, jump=True)
    save(window, "graph.png")

    window, tab = show("light", "matmul.fatbin", "matmul")
    tab.navigator.landmark("tensor instruction", 1)
    launch.settle([tab])
    shown = tab.document.current.layout.listing.instructions[tab.document.cursor.row]
    tab.document.cursor.light(tab.document.current.layout.lanes.index[shown.operands[0]])
    tab.show_panel("Inspector")
    save(window, "inspector.png")

    window, tab = show("dark", "spills.fatbin", "filter")
    window.preferences.set(source_shown=True)
    tab.document.cursor.move(tab.document.current.layout.lanes.peak_row + 20, jump=True)
    save(window, "source.png")

    window, tab = show("light", "softmax.fatbin", "softmax<float>", size=(1700, 860))
    other = tab.document.file.binary.function("softmax<__half>", arch=Architecture(90))
    tab.code.compare.with_study("softmax.fatbin", other.study)
    launch.settle([tab])
    tab.code.compare.view.step(1)
    save(window, "compare.png")

    window = MainWindow("dark", stored=False)
    window.resize(1200, 620)
    window.show()
    save(window, "welcome.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as settings:
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = settings
        QApplication(application.offscreen_arguments())
        main()
