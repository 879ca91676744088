"""The fields of a launch. An empty one shows what is proposed."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QLineEdit, QWidget

from sassview.binary.names import printable
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.widgets import boxes, escaping, labels
from sassview.model.emulation import proposal
from sassview.model.naming import given
from sassview.model.scenario import binding, typed
from sassview.model.scenario.launch import Launch
from sassview.model.study import Study

_FIELDS = {"grid": "Grid", "block": "Block", "cluster": "Cluster", "dynamic_shared": "Shared"}
_VALUES = (
    "NAME=VALUE, parted by spaces. A name may be a field, as shape.m or "
    "param0+8. A value is a number, data.npy, "
    "float32[4096], int32[4096]:7, float32[64]:unset, or tensormap(a.npy, box=64x64, swizzle=128)."
)


def _array(parameter: given.Declared) -> str:
    """An example of a value for a pointer."""
    kind = parameter.type
    name = kind and f"{'float' if kind.is_float else 'uint' if kind.kind == 'u' else 'int'}{kind.bits}"
    return f"{name or 'float32'}[4096]"


class LaunchBar(QWidget):
    """What is typed here is the function's launch in every view."""

    entered = Signal()

    def __init__(self, current: OpenFunction) -> None:
        super().__init__()
        self._current, self._job = current, Job(self)
        self.fields = {name: QLineEdit() for name in _FIELDS}
        titles: dict[str, QWidget] = {name: labels.label(title, "muted") for name, title in _FIELDS.items()}
        self.parameters, self._cluster = QLineEdit(), titles["cluster"]
        for name, title in _FIELDS.items():
            self.fields[name].setAccessibleName(f"{title} of the launch")
        self.fields["dynamic_shared"].setToolTip("Bytes of dynamic shared memory")
        self.parameters.setAccessibleName("Parameters of the launch")
        self.parameters.setToolTip(escaping.tooltip(_VALUES))
        for each in (*self.fields.values(), self.parameters):
            each.returnPressed.connect(self.entered)
        self.setLayout(self._arrange(titles))
        self.last_run: Launch | None = None  # a trial may have chosen another block
        self._shown: object = None
        self._texts: dict[str, Any] = {}
        for signal in (current.layout_changed, current.study_changed):
            signal.connect(self._fill)
        self._fill()

    def _arrange(self, titles: dict[str, QWidget]) -> QLayout:
        for each in self.fields.values():
            each.setFixedWidth(64)
        parts = (each for name in _FIELDS for each in (titles[name], self.fields[name]))
        self.row = boxes.row(
            *parts, labels.label("Parameters", "muted"), self.parameters, spacing=6, stretch=self.parameters
        )
        return boxes.column(boxes.strip(self.row))

    def _fill(self) -> None:
        function, study = self._current.function, self._current.study
        if function is None or study is None or not function.section.code.kernel:
            return
        own = self._current.scenarios.typed(function)
        if self._shown == (shown := (function, own, study.recording.launch)):
            return
        self._shown, texts = shown, typed.texts(own)
        for name, field in self.fields.items():
            field.setText(texts.get(name, ""))
        self.parameters.setText(typed.line_of(texts["parameters"]))
        for each in (self._cluster, self.fields["cluster"]):
            each.setVisible(study.listing.sm >= 90)
        self._job.run(lambda: self._proposals(study), self._propose)

    def _propose(self, found: tuple[Launch, str]) -> None:
        self.parameters.setPlaceholderText(found[1])
        self.suggest(self.last_run or found[0])

    def suggest(self, launch: Launch) -> None:
        for name, field in self.fields.items():
            value = launch.settings[name].value
            field.setPlaceholderText("none" if value is None else typed.text_of(value))

    def read(self) -> Launch:
        """Raises if a field cannot be read. Not for the GUI thread, since it looks at files."""
        return typed.launch(**self._texts)

    def take(self) -> None:
        """Notes the fields for `read`."""
        self._texts = {name: each.text().strip() or None for name, each in self.fields.items()} | {
            "parameters": typed.parameters_in(self.parameters.text())
        }

    def keep(self, launch: Launch) -> None:
        """A field that was emptied no longer counts for the tab either."""
        emptied = (name for name in _FIELDS if launch.settings[name].origin.is_guess)
        self._current.set_for_tab(parameters=(), **{name: getattr(Launch(), name) for name in emptied})
        self._current.set_for_function(**{name: getattr(launch, name) for name in (*_FIELDS, "parameters")})

    def _proposals(self, study: Study) -> tuple[Launch, str]:
        """The launch that empty fields stand for, and a hint at the parameters. A job calls it."""
        declared = given.declared(study.analysis)
        hints = (f"{each.name}={_array(each) if each.pointer else '…'}" for each in declared)
        launch = proposal.proposed(study.analysis, binding.fitted(study.analysis, study.launch))
        return launch, printable(f"{' '.join(hints)}, or else assumed") if declared else "It has none"
