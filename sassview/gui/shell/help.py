"""The guide, the list of keys, and what sassview is."""

from collections.abc import Iterable

from PySide6.QtCore import QPointF, QUrl
from PySide6.QtGui import QImage, QPainter, QTextDocument
from PySide6.QtWidgets import QDialog, QTabWidget, QTextBrowser, QWidget

import sassview
from sassview.gui.shell.welcome import EXAMPLES
from sassview.gui.state.jobs import Job
from sassview.gui.widgets import boxes
from sassview.gui.widgets.page import Page
from sassview.paint import code, legend
from sassview.paint.export import graph_export
from sassview.paint.export.excerpt import Excerpt
from sassview.paint.listing.listing_layout import ListingLayout
from sassview.paint.theme import Theme, colour

Keys = dict[str, list[tuple[str, str]]]  # under each heading, what a key does and the key
_VIEW_KEYS: Keys = {
    "In the listing": [
        ("Move; with Shift, select", "Up, Down, Page Up, Page Down"),
        ("Light the next live register", "Left, Right"),
        ("Scroll long instructions", "Shift+Left, Shift+Right"),
        ("Light no register", "Esc"),
    ],
    "In the graph": [
        ("Next instruction, or the fall-through", "Down"),
        ("Take the branch", "Right"),
        ("Go back along an edge", "Up, Left"),
        ("Pan", "Shift+arrows"),
    ],
}


def _pictures(theme: Theme, ratio: float) -> Iterable[tuple[str, QImage]]:
    """Drawn by the painters of the window, so that they cannot go out of date."""
    with sassview.open(EXAMPLES / "add.sass") as binary:
        layout = ListingLayout(binary.function().study())
    rows = range(layout.analysis.flow.blocks[0].stop)
    drawn, _ = Excerpt(layout, rows).picture(
        graph_export.PictureOptions(theme, ratio, title="", legend=False)
    )
    yield "heatmap", drawn.image(ratio)
    image = QImage(round(480 * ratio), round(26 * ratio), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    image.fill(colour(theme.base))
    with QPainter(image) as painter:
        legend.paint(painter, legend.edge_kinds(theme), QPointF(16, 4), code.font(13), theme)
    yield "edges", image


class Help(QDialog):
    """The dialog with the Guide, Keys, Glossary and About pages."""

    def __init__(self, parent: QWidget, theme: Theme, keys: Keys) -> None:
        super().__init__(parent)
        self.setWindowTitle("sassview Help")
        self.pages = QTabWidget(documentMode=True)
        self.pages.tabBar().setAccessibleName("Help pages")
        self.guide, self.keys, self.glossary, about = map(self._add, ("Guide", "Keys", "Glossary", "About"))
        self.glossary.setMarkdown((EXAMPLES.parent / "glossary.md").read_text(encoding="utf-8"))
        self.setLayout(boxes.column(self.pages))
        self.resize(850, min(820, self.screen().availableSize().height() - 80))

        page = Page(theme)
        page.table(
            (page.bold(heading if number == 0 else ""), what, page.mono(key))
            for heading, rows in (keys | _VIEW_KEYS).items()
            for number, (what, key) in enumerate([*rows, (" ", "")])
        )
        self.keys.setHtml(page.html)
        about.setMarkdown(
            f"## sassview {sassview.__version__}\n\nReads NVIDIA machine code. MIT licence.\n\n"
            "It is built with Qt for Python, pyqtgraph and Graphviz, and runs NVIDIA's nvdisasm and "
            "cuobjdump. It is not affiliated with NVIDIA."
        )
        ratio, self.job = self.devicePixelRatioF(), Job(self)

        def show(pictures: list[tuple[str, QImage]]) -> None:
            self.guide.setMarkdown((EXAMPLES.parent / "guide.md").read_text(encoding="utf-8"))
            for name, image in pictures:
                image.setDevicePixelRatio(ratio)
                self.guide.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
            self.guide.document().markContentsDirty(0, self.guide.document().characterCount())

        self.job.run(
            lambda: list(_pictures(theme, ratio)), show, lambda error: self.guide.setPlainText(str(error))
        )
        self.finished.connect(self.job.finish)

    def _add(self, title: str) -> QTextBrowser:
        browser = QTextBrowser()
        browser.setAccessibleName(title)
        browser.document().setDocumentMargin(20)
        self.pages.addTab(browser, title)
        return browser
