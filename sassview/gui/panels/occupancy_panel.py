"""How many blocks of the open kernel fit, for a launch that the user describes."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QFormLayout, QScrollArea, QSpinBox, QWidget

from sassview.analysis import occupancy as model
from sassview.binary import gpus
from sassview.binary.architecture import Architecture
from sassview.gui.panels.occupancy_plot import OccupancyPlot
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.state.preferences import Preferences
from sassview.gui.widgets import boxes, labels
from sassview.gui.widgets.buttons import button
from sassview.model.estimates import occupancy
from sassview.model.estimates.occupancy import Occupancy
from sassview.model.function import Function
from sassview.model.scenario import words
from sassview.model.scenario.launch import Device, Launch, Origin, Setting

_CURVES = ("Threads in a block", "Registers of a thread", "Shared memory of a block, in KiB")
Points = list[tuple[float, float]]
Answer = tuple[Launch, Occupancy, list[Points]]


def _answer(function: Function, launch: Launch) -> Answer:
    result = occupancy.with_roles(function, launch)
    gpu = model.gpu((launch.architecture or function.section.arch).sm)
    needs = model.BlockNeeds(result.block, result.registers, result.shared, result.barriers)
    return (
        launch,
        result,
        [
            [(n, model.share(gpu, replace(needs, threads=n))) for n in range(32, model.MAX_THREADS + 1, 32)],
            [(n, model.share(gpu, replace(needs, registers=n))) for n in range(8, 257, 8)],
            [
                (n / 1024, model.share(gpu, replace(needs, shared=n)))
                for n in range(256, gpu.block_shared + 1, 256)
            ],
        ],
    )


class OccupancyPanel(QScrollArea):
    """A form for the launch, the occupancy that follows from it, and three curves."""

    def __init__(self, current: OpenFunction, preferences: Preferences) -> None:
        super().__init__(widgetResizable=True)
        self._current, self._preferences, self._job = current, preferences, Job(self)
        self.plots: list[OccupancyPlot] = []  # made when first shown, so that a tab opens faster
        self.setAccessibleName("Occupancy")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.block = QSpinBox(minimum=1, maximum=model.MAX_THREADS, singleStep=32, suffix=" threads")
        self.block.setValue(256)
        self.shared = QSpinBox(maximum=1 << 20, singleStep=1024, suffix=" bytes")
        for box in (self.block, self.shared):
            box.setKeyboardTracking(False)
        self.gpu = QComboBox(minimumContentsLength=10)
        self.gpu.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.gpu.addItem("As recorded or compiled")
        for sm, row in sorted(gpus.known().items(), reverse=True):
            self.gpu.addItem(f"sm_{sm}  {row.name.removeprefix(f'sm_{sm}')}", sm)
        form = QFormLayout(verticalSpacing=4, horizontalSpacing=10)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for name, field in {"Block size": self.block, "Dynamic shared": self.shared, "GPU": self.gpu}.items():
            field.setAccessibleName(name)
            form.addRow(name, field)
        self.headline, self.words, self.warnings = (labels.label(wrap=True) for _ in range(3))
        self.headline.setStyleSheet("font-weight: 600")
        self._inputs, self._curves = labels.label(name="muted", wrap=True), QWidget()
        self.origins = labels.label(name="muted", wrap=True)
        self.reset = button("Forget what was typed", current.forget_typed_launch)
        self.reset.hide()
        texts = self.headline, self.words, self.warnings
        column = boxes.column(*texts, self._curves, self._inputs, None, spacing=6)
        column.insertLayout(0, form)
        column.insertWidget(1, self.origins)
        column.insertWidget(2, self.reset)
        column.setContentsMargins(10, 8, 10, 8)
        body = QWidget()
        body.setLayout(column)
        self.setWidget(body)
        self._say("")
        self.block.valueChanged.connect(
            lambda n: current.set_for_function(block=Setting((n, 1, 1), Origin.TYPED))
        )
        self.shared.valueChanged.connect(
            lambda n: current.set_for_function(dynamic_shared=Setting(n, Origin.TYPED))
        )
        self.gpu.currentIndexChanged.connect(self._choose_gpu)
        for signal in (
            current.function_changed,
            current.layout_changed,
            current.study_changed,
            preferences.changed,
        ):
            signal.connect(self._ask)

    def showEvent(self, event: QShowEvent) -> None:
        if not self.plots:
            self._curves.setLayout(column := boxes.column(spacing=2))
            for title in _CURVES:
                self.plots.append(OccupancyPlot(f"Occupancy against {title[0].lower()}{title[1:]}"))
                column.addWidget(labels.label(title, "muted"))
                column.addWidget(self.plots[-1])
        self._ask()

    def _choose_gpu(self) -> None:
        sm = self.gpu.currentData()
        self._current.set_for_tab(
            gpu=Setting(Device(Architecture(sm)), Origin.TYPED) if sm else Setting(None)
        )

    def _ask(self) -> None:
        self._job.cancel()
        if not self.isVisible():
            return
        function, study = self._current.function, self._current.study
        if function is None:
            self._say("Choose a kernel.")
            return
        typed = self._current.scenarios.typed(function)
        self.reset.setVisible(typed != Launch())
        # The occupancy does not wait for the instructions.
        self._job.run(
            lambda: _answer(function, study.launch if study else function.launch(typed)),
            self._show,
            lambda error: self._say(str(error)),
        )

    def _say(self, message: str) -> None:
        self.words.setText(message)
        for part in (self.origins, self.headline, self.warnings, self._curves, self._inputs):
            part.hide()

    def _show(self, answer: Answer) -> None:
        (launch, result, curves), theme = answer, self._preferences.theme
        typed_gpu = launch.architecture if launch.gpu.origin is Origin.TYPED else None
        with QSignalBlocker(self.block), QSignalBlocker(self.shared), QSignalBlocker(self.gpu):
            self.block.setValue(result.block)
            self.shared.setValue(min(result.dynamic_shared, self.shared.maximum()))
            self.gpu.setCurrentIndex(max(0, self.gpu.findData(typed_gpu.sm)) if typed_gpu else 0)
        self.warnings.setStyleSheet(f"color: {theme.warning}")
        for label, text in (
            (self.origins, f"Launch: {words.whole(launch)}."),
            (self.headline, result.headline),
            (self.words, f"{result.summary} {result.advice}"),
            (self.warnings, "\n".join(result.warnings)),
            (self._inputs, result.inputs),
        ):
            label.setText(text)
            label.setVisible(bool(text))
        present = result.block, result.registers, result.shared / 1024
        for plot, points, x in zip(self.plots, curves, present, strict=True):
            plot.draw(points, (x, result.occupancy), theme)
            plot.setAccessibleDescription(f"{result.occupancy:.0%} at {x:g}")
        self._curves.show()
