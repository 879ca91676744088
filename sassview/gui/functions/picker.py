"""Chooses among a few functions, in the header over the code."""

from PySide6.QtWidgets import QComboBox, QWidget

from sassview.binary import names
from sassview.gui.functions.short_names import told_apart
from sassview.gui.state.document import Document
from sassview.gui.widgets import boxes


class Picker(QWidget):
    """A box of the listed functions, and one of the architectures if there are several."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.functions, self.architectures = QComboBox(), QComboBox()
        for box, name in ((self.functions, "Function"), (self.architectures, "Architecture of the function")):
            box.setAccessibleName(name)
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setLayout(boxes.row(self.functions, self.architectures, spacing=6))
        self.functions.activated.connect(lambda: document.current.show(self.functions.currentData()))
        self.architectures.activated.connect(self._choose_architecture)
        document.current.function_changed.connect(self.fill)
        self.hide()

    def _choose_architecture(self, at: int) -> None:
        self._document.list_architecture(self._document.file.architectures[::-1][at])

    def fill(self) -> None:
        document = self._document
        if self.isHidden():
            return
        self.functions.clear()
        for function in document.functions.listed:
            name = names.shorten(function.demangled, 48) + told_apart(function, document.functions.listed)
            self.functions.addItem(names.printable(name), function)
            if function is document.current.function:
                self.functions.setCurrentIndex(self.functions.count() - 1)
        self.architectures.clear()
        self.architectures.addItems(list(map(str, reversed(document.file.architectures))))
        self.architectures.setCurrentText(str(document.functions.arch))
        self.architectures.setVisible(self.architectures.count() > 1)
