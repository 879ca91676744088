"""The panel that explains what the cursor points at."""

from PySide6.QtWidgets import QTextBrowser

from sassview.gui import parts
from sassview.gui.document import Document
from sassview.gui.preferences import Preferences
from sassview.sass import registers


class Inspector(QTextBrowser):
    def __init__(self, document: Document, preferences: Preferences) -> None:
        super().__init__()
        self._document = document
        self.setAccessibleName("Inspector")
        self.document().setDocumentMargin(10)
        document.changed.connect(self._refresh)
        document.cursor.moved.connect(self._refresh)

    def _refresh(self) -> None:
        sheet, row = self._document.sheet, self._document.cursor.row
        if sheet is None:
            self.clear()
            return
        life = sheet.analysis.life_ranges
        sets = {"Writes": life.writes[row], "Reads": life.reads[row], "Live": life.live(row)}
        facts = "".join(
            f"<p><b>{title}</b><br>{registers.summary(mask) or 'nothing'}</p>" for title, mask in sets.items()
        )
        self.setHtml(f"<code>{parts.escaped(sheet.listing.instructions[row].text)}</code>{facts}")
