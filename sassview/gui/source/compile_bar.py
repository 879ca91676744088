"""Above the code of a source file: its architecture and flags, and what the compiler said."""

import re

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QPushButton, QToolButton, QWidget

from sassview.binary import gpus
from sassview.binary.architecture import Architecture
from sassview.graph.captions import count
from sassview.gui.state.open_file import OpenFile
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.widgets import boxes, labels
from sassview.gui.widgets.buttons import button
from sassview.gui.widgets.notice import Transcript
from sassview.model.units import compiled

_MESSAGE_LINES = 7
_WARNING = re.compile(r"^.*\bwarning(?: #\S+)? *:", re.MULTILINE)


class CompileBar(QWidget):
    """Compiles a source again with another architecture or other flags. Hidden for binaries."""

    only_text = Signal(object)  # the code unit of a PTX file that could not be compiled

    def __init__(self, file: OpenFile, current: OpenFunction) -> None:
        super().__init__()
        self._file, self._current = file, current
        self.arch = QComboBox(placeholderText="default")
        self.arch.setAccessibleName("Architecture to compile for")
        self.flags = QLineEdit(file.request.flags, placeholderText="Flags, such as -maxrregcount=64")
        self.flags.setAccessibleName("Compiler flags")
        self.state, self.messages = labels.label(name="muted"), Transcript(_MESSAGE_LINES)
        self.button = button("Compile", self._compile)
        self.sweep = QPushButton("Sweep…")
        self.sweep.setToolTip("Compile with several register caps or values of macros")
        self.warnings = QToolButton()
        self.warnings.setCheckable(True)
        self.warnings.setAccessibleName("Compiler warnings")
        self.warnings.setToolTip("Show what the compiler said")
        self.warnings.toggled.connect(lambda: self._refresh())
        widgets = (
            labels.label("Compile for"),
            self.arch,
            self.flags,
            self.warnings,
            self.state,
            self.button,
            self.sweep,
        )
        self.setLayout(
            boxes.column(boxes.strip(boxes.row(*widgets, spacing=8, stretch=self.flags)), self.messages)
        )
        self.arch.activated.connect(self._compile)
        self.flags.returnPressed.connect(self._compile)
        for signal in (file.binary_changed, file.reload_state_changed, current.status_changed):
            signal.connect(self._refresh)
        file.flags_changed.connect(self.flags.setText)
        self.hide()

    def _compile(self) -> None:
        arch = self.arch.currentText()
        self._file.recompile(Architecture.parse(arch) if arch else None, self.flags.text())

    def _refresh(self) -> None:
        file = self._file
        build, status = file.binary.build if file.binary else None, self._current.status
        if build is None and not compiled.is_cuda(file.request.path):
            return
        for sm in () if self.arch.count() else sorted(gpus.known()):
            self.arch.addItems([f"sm_{sm}", f"sm_{sm}a"] if sm >= 90 else [f"sm_{sm}"])
        self.show()
        if arch := str(file.pending_arch or (build.arch if build else "")):
            if self.arch.findText(arch) < 0:
                self.arch.addItem(arch)
            self.arch.setCurrentText(arch)
        error = file.reload_error or (build.error if build else None)
        if file.reloading or (status and status.busy and self._current.function is None):
            self.state.setText("Compiling…")
        elif file.reload_error:
            self.state.setText("⚠ Failed; this is the last good build")
        else:
            self.state.setText(build.compiler if build else "")
        said = build.warnings if build and not error else ""  # they would take the code's rows
        self.warnings.setText("⚠ " + count(len(_WARNING.findall(said)) or 1, "warning"))
        self.warnings.setVisible(bool(said))
        self.messages.present(str(error) if error else said * self.warnings.isChecked())
        if file.binary and build and build.error and status and status.error:
            self.only_text.emit(file.binary.units[0])
