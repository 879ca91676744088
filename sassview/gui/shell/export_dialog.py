"""Asks what to export and how, and has it written or copied."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import StrEnum
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QGuiApplication, QImage, QPixmap
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QFileDialog, QFormLayout, QLineEdit

from sassview.binary import file_names, names
from sassview.binary.entry import Problem
from sassview.errors import SassviewError
from sassview.features.export import each_function, output
from sassview.features.export.reading import Reading
from sassview.graph import folding
from sassview.graph.folding import Folding
from sassview.gui.shell.code_area import CodeArea
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.state.preferences import Preferences
from sassview.gui.widgets import boxes, labels
from sassview.gui.widgets.buttons import button
from sassview.gui.widgets.form_switch import TITLES
from sassview.model.function import Function
from sassview.model.pseudo import kept
from sassview.model.study import Study
from sassview.paint.export import graph_export, pages, picture
from sassview.paint.export.excerpt import Excerpt
from sassview.paint.theme import THEMES


class What(StrEnum):
    """What can be exported. The values are the texts of the choices."""

    VIEW = "The graph, with its current folds"
    REGION = "The region at the cursor"
    PAGES = "The whole graph, as linked pages"
    ALL = "The graph of every listed function"
    ROWS = "The selected rows, or those in sight, with their heatmap"


_FORMATS = {What.PAGES: (".png", ".svg"), What.ROWS: picture.SUFFIXES}
_SCALES = {"Automatic": None, "1 ×": 1.0, "1.5 ×": 1.5, "2 ×": 2.0, "3 ×": 3.0}
_PRESETS = {"A slide, 1920 × 1080": (1920, 1080), "A page, 1240 × 1754": (1240, 1754)}
_PREVIEW = QSize(560, 380)


class ExportDialog(QDialog):
    """Exports graphs or rows to files, or copies them as a picture."""

    said = Signal(str)

    def __init__(
        self,
        code: CodeArea,
        current: OpenFunction,
        preferences: Preferences,
        listed: Callable[[], list[Function]],
    ) -> None:
        super().__init__(code)
        self._code, self._current, self._preferences = code, current, preferences
        self._job = Job(self)
        self._listed = listed
        self.setWindowTitle("Export")
        self.what, self.format, self.scale, self.theme = QComboBox(), QComboBox(), QComboBox(), QComboBox()
        self.what.addItems(list(What))
        self.form = QComboBox()
        self.form.addItems(list(TITLES.values()))
        self.scale.addItems([*_SCALES, *_PRESETS])
        self.theme.addItems([name.title() for name in THEMES])
        self.title, self.legend = (
            QLineEdit(clearButtonEnabled=True, placeholderText="None"),
            QCheckBox("Draw the &legend"),
        )
        self.legend.setChecked(True)
        self.message = labels.label(name="muted", wrap=True)
        self.copy_button, self.save_button = (
            button("&Copy", self.copy),
            button("&Save…", self.save, "primary"),
        )
        self.save_button.setDefault(True)
        self.preview, self.dimensions, self._preview_job = (
            labels.label(),
            labels.label(name="muted", wrap=True),
            Job(self),
        )
        self.preview.setFixedSize(_PREVIEW)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.dimensions.setFixedWidth(_PREVIEW.width())
        form, picture_side = QFormLayout(), boxes.column(self.preview, self.dimensions, None, spacing=6)
        picture_side.setContentsMargins(0, 18, 18, 14)
        self.setLayout(boxes.row(form, picture_side))
        form.setContentsMargins(18, 18, 18, 14)
        form.setSpacing(10)
        fields = {
            "&What": self.what,
            "C&ode": self.form,
            "&Format": self.format,
            "&Title": self.title,
            "Si&ze": self.scale,
            "T&heme": self.theme,
        }
        for label, field in fields.items():
            form.addRow(label, field)
        form.addRow("", self.legend)
        form.addRow(self.message)
        form.addRow(
            boxes.row(None, button("Cancel", self.reject), self.copy_button, self.save_button, spacing=8)
        )
        self.what.currentIndexChanged.connect(self._offer_formats)
        self.rejected.connect(self._job.cancel)
        self.finished.connect(self._preview_job.cancel)
        for box in (self.what, self.form, self.scale, self.theme):
            box.currentIndexChanged.connect(self._draw_preview)
        for signal in (self.title.textEdited, self.legend.toggled):
            signal.connect(self._draw_preview)
        self._offer_formats()

    @property
    def _study(self) -> Study:
        assert self._current.layout is not None
        return self._current.layout.study

    def present(self) -> None:
        self.title.setText(self._study.analysis.title(72))
        self.title.setModified(False)
        self.theme.setCurrentText(self._preferences.theme.name.title())
        self.what.setCurrentText(What.ROWS if len(self._current.cursor.selection) > 1 else What.VIEW)
        self.form.setCurrentText(TITLES[self._code.form])
        self.message.clear()
        self.open()
        self._draw_preview()

    def _drawing(self) -> Callable[[], tuple[picture.Picture, float, str]]:
        """What a job calls for the picture, its scale and what it leaves out."""
        what, options, excerpt = What(self.what.currentText()), self._options(), self._excerpt()
        study, shown, row = self._study, self._code.graph.state, self._current.cursor.row

        def draw() -> tuple[picture.Picture, float, str]:
            if what is What.ROWS:
                return *excerpt.picture(options), ""
            graph = graph_export.fitting_graph(study, self._foldings(what, shown, row), options)
            return *options.sized(graph_export.graph_picture(graph, options)), graph.layout.diagram.omission

        return draw

    def _draw_preview(self) -> None:
        if not self.isVisible():
            return
        draw, ratio = self._drawing(), self.devicePixelRatioF()

        def work() -> tuple[QImage, str]:
            drawn, scale, omission = draw()
            shrink = min(1, (_PREVIEW.width() - 2) / drawn.width, (_PREVIEW.height() - 2) / drawn.height)
            image = replace(drawn, page=None).image(ratio * shrink)
            image.setDevicePixelRatio(ratio)
            size = "{:,} × {:,} pixels".format(*drawn.pixels(scale))
            return image, f"{size}, with text {12 * scale:.0f} pixels high. {omission}"

        def done(result: tuple[QImage, str]) -> None:
            self.preview.setPixmap(QPixmap.fromImage(result[0]))
            self.dimensions.setText(result[1])

        self.preview.setText("Drawing…")
        self._preview_job.run(work, done, lambda error: done((QImage(), str(error))))

    def _offer_formats(self) -> None:
        what = What(self.what.currentText())
        self.format.clear()
        self.format.addItems([suffix[1:].upper() for suffix in _FORMATS.get(what, output.GRAPH_FORMATS)])
        self.copy_button.setEnabled(what not in (What.PAGES, What.ALL))

    def _options(self) -> graph_export.PictureOptions:
        own_title = self.title.isModified() or not self.title.text()
        return graph_export.PictureOptions(
            THEMES[self.theme.currentText().lower()],
            _SCALES.get(self.scale.currentText()),
            self.title.text() if own_title else None,
            self.legend.isChecked(),
            self._code.graph.tint,
            None
            if self.what.currentText() in (What.PAGES, What.ROWS)
            else _PRESETS.get(self.scale.currentText()),
            replace(self._code.reading, form=list(TITLES)[self.form.currentIndex()]),
        )

    def _excerpt(self) -> Excerpt:
        view, values, rows = (
            self._code.listing.view,
            self._preferences.values,
            self._current.cursor.selection,
        )
        assert view.listing_layout is not None
        if len(rows) == 1 and view.shown:
            rows = range(view.lines.row(view.shown[0]), view.lines.row(view.shown[-1]) + 1)
        return Excerpt(
            view.listing_layout,
            rows,
            values.lanes,
            values.columns,
            dict(view.notes),
            values.bar_colours == "groups",
            values.hide_folded,
        )

    def _foldings(self, what: What, shown: Folding | None, row: int) -> list[Folding]:
        regions = self._study.analysis.regions
        if what is What.REGION:
            return folding.alternatives(folding.around(regions, regions.flow.block_at(row)))
        return [shown, *folding.alternatives(shown.focus)] if shown else folding.alternatives(regions.root)

    def _failed(self, error: SassviewError) -> None:
        self.message.setText(names.printable(str(error)))

    def _finish(self, message: str) -> None:
        self.said.emit(message)
        self.accept()

    def copy(self) -> None:
        draw = self._drawing()

        def work() -> tuple[QImage, str]:
            drawn, scale, omission = draw()
            return drawn.image(scale), omission

        def done(result: tuple[QImage, str]) -> None:
            QGuiApplication.clipboard().setImage(result[0])
            self._finish(f"Copied the picture. {result[1]}")

        self.message.setText("Drawing…")
        self._job.run(work, done, self._failed)

    def _ask_path(self, what: What, suffix: str, suggestion: str) -> Path | None:
        if what in (What.PAGES, What.ALL):
            name = QFileDialog.getExistingDirectory(self, "Export into a Folder")
        else:
            name, _ = QFileDialog.getSaveFileName(self, "Export", suggestion + suffix, f"*{suffix}")
            if name and Path(name).suffix.lower() not in output.GRAPH_FORMATS:
                name += suffix
        return Path(name) if name else None

    def save(self) -> None:
        what, options, excerpt = What(self.what.currentText()), self._options(), self._excerpt()
        study, suffix = self._study, "." + self.format.currentText().lower()
        shown, row, functions = self._code.graph.state, self._current.cursor.row, list(self._listed())
        path = self._ask_path(what, suffix, file_names.file_stem(study.analysis.title(60)))
        if path is None:
            return

        def save_other(other: Study, to: Path) -> str:
            reading = Reading(kept.code(other.analysis), options.reading.form)
            return graph_export.save_graph(other, to, replace(options, reading=reading))

        def work() -> Iterator[str]:
            """Yields progress, and last the outcome."""
            if what is What.ALL:
                failures, folded = [], 0
                results = each_function.save_each(functions, path, suffix, save_other)
                for done, result in enumerate(results, 1):
                    if isinstance(result, Problem):
                        failures.append(f" {result.cubin}: {result.message}")
                    elif result[1]:
                        folded += 1
                    yield f"{done:,} of {len(functions):,} functions…"
                trouble = f" {len(failures):,} failed.{failures[0]}" if failures else ""
                written = len(functions) - len(failures)
                yield f"Wrote {written:,} graphs into {path}; {folded:,} are folded.{trouble}"
            elif what is What.PAGES:
                yield f"Wrote {path}. {pages.save(study, path, suffix, options)}"
            elif what is What.ROWS:
                excerpt.save(path, options)
                yield f"Wrote {path}."
            else:
                omission = graph_export.save_graph(
                    self._study, path, options, self._foldings(what, shown, row)
                )
                yield f"Wrote {path}. {omission}"

        self.message.setText("Drawing…")
        self._job.stream(work, self.message.setText, self._failed, lambda: self._finish(self.message.text()))
