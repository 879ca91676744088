"""What the user should know about the code in sight, for as long as it holds."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from sassview.binary import names
from sassview.gui.state.bookmarks import Bookmarks
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.widgets import boxes, escaping, labels
from sassview.toolchain.nvdisasm import is_raw

_MOST_LINES, _MOST_CHARACTERS, _MOST_IN_TOOLTIP = 3, 400, 30


class WarningBar(QWidget):
    """The listing's warnings, and any trouble with its notes. Hidden when there is none."""

    def __init__(self, current: OpenFunction, bookmarks: Bookmarks) -> None:
        super().__init__()
        self._current, self._bookmarks = current, bookmarks
        self.message = labels.label(name="warning", wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(boxes.column(boxes.strip(boxes.row(self.message))))
        bookmarks.changed.connect(self._refresh)  # also sent whenever the function changes
        self.hide()

    def _refresh(self) -> None:
        function, layout = self._current.function, self._current.layout
        said = layout.listing.warnings if layout else ()
        warnings = [*self._bookmarks.problems, *(each for each in said if not is_raw(each))]
        if function and layout and (damage := function.section.code.damage):
            warnings.append(f"This function's tables are damaged ({damage}), so some figures are unknown.")
        lines = [f"⚠ {names.clipped(' '.join(text.split()), _MOST_CHARACTERS)}" for text in warnings]
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES - 1 :] = [f"⚠ {len(lines) - _MOST_LINES + 1:,} more; point here to read them."]
        self.message.setText("\n".join(map(names.printable, lines)))
        self.setToolTip(escaping.tooltip("\n".join(warnings[:_MOST_IN_TOOLTIP])))
        self.setVisible(bool(warnings))
