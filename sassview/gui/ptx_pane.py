"""Embedded PTX, in place of the listing."""

from PySide6.QtWidgets import QWidget

from sassview.api.module import Module
from sassview.binary import names, saved
from sassview.gui import parts
from sassview.gui.jobs import Job
from sassview.gui.preferences import Preferences
from sassview.gui.text_view import TextView
from sassview.paint.text import Text


class PtxPane(QWidget):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._job, self.view = Job(self), TextView("PTX", preferences)
        self.title = parts.ElidedLabel("title")
        self.close_button = parts.IconButton(preferences, "close", "Close the PTX", lambda: None)
        self.setLayout(
            parts.column(parts.strip(parts.row(self.title, self.close_button, stretch=self.title)), self.view)
        )

    def present(self, module: Module, function: str) -> None:
        """Starts at the function with this name, if the PTX has it."""

        def work() -> tuple[Text, int]:
            content = saved.text_of(module.entry.unpack().rstrip(b"\0"))
            found = content.find(f" {function}(") if function else -1
            return Text(content, "ptx"), content.count("\n", 0, max(0, found))

        def done(result: tuple[Text, int]) -> None:
            self.view.set_text(result[0])
            self.view.move_to(result[1])

        self.title.setText(names.printable(module.entry.name))
        self.view.set_text(None)
        self._job.run(work, done, lambda error: self.title.setText(names.printable(str(error))))
