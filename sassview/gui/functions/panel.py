"""The panel that lists a file's functions."""

import math
from functools import partial

from PySide6.QtCore import QModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QGuiApplication, QResizeEvent, QTextOption
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QProgressBar,
    QTableView,
    QTextBrowser,
    QToolButton,
    QWidget,
)

from sassview.binary.architecture import Architecture
from sassview.binary.entry import Problem
from sassview.errors import SelectionError
from sassview.features.search import grep, query
from sassview.graph.captions import count
from sassview.gui.functions.function_model import COLUMNS, FunctionModel, size_text
from sassview.gui.state import right_of_way
from sassview.gui.state.document import Document
from sassview.gui.state.jobs import Job
from sassview.gui.widgets import boxes, escaping, labels
from sassview.gui.widgets.buttons import button
from sassview.gui.widgets.labels import ElidedLabel
from sassview.model.function import Function
from sassview.model.units.code_unit import CodeUnit
from sassview.sass.opcodes import OpcodePattern

_LEAST_NAME_WIDTH = 185


class FunctionsPanel(QWidget):
    """The function table, with its filter, the choice of architecture and the open function's full name."""

    opcode_chosen = Signal(str)  # to be searched for in the whole file
    needs_changed = Signal()  # of height

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._job = document, Job(self)
        self._unread, self._counting = list[Problem](), False  # of the search for the filter's opcodes
        self.offer = button("", self._take_offer, "primary")
        self.offer.setAccessibleName("Search further")
        self.offer.hide()
        self._job.progressed.connect(self._show_counting)
        self._following = False  # true while code, not the user, selects a row
        self._choices: list[Architecture | None] = []  # of the combo box; None is "All"
        self.model = FunctionModel(self)
        self.filter = QLineEdit(placeholderText="gemm regs>128 op=HGMMA", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter functions")
        self.architectures = QComboBox()
        self.architectures.setAccessibleName("Architecture")
        self.architectures.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.table = self._make_table()
        self.group = QToolButton()
        self.group.setText("Group")
        self.group.setToolTip("One row for the instantiations of a template; double-click it to unfold them")
        self.group.setCheckable(True)
        self.group.toggled.connect(self.model.set_grouped)
        self.table.activated.connect(lambda index: self.model.toggle(index.row()))
        self._progress = QProgressBar(maximum=1000, textVisible=False)
        self.summary, self.problems = ElidedLabel("muted"), labels.label(name="warning")
        self.details = QTextBrowser()
        self.details.setAccessibleName("Full name")
        self.details.setFixedHeight(0)
        self.details.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.details.document().setDocumentMargin(7)
        self.details.document().documentLayout().documentSizeChanged.connect(self._fit_details)
        self._top = boxes.strip(boxes.row(self.filter, self.architectures, spacing=6, stretch=self.filter))
        self._foot = boxes.strip(boxes.row(self.summary, None, self.problems, self.group, spacing=8), "foot")
        self.setLayout(
            boxes.column(
                self._top,
                self.offer,
                self.table,
                self._progress,
                self._foot,
                self.details,
                stretch=self.table,
            )
        )

        self.filter.textChanged.connect(self._apply_filter)
        self.filter.returnPressed.connect(self._choose_first)
        self.architectures.activated.connect(lambda at: document.list_architecture(self._choices[at]))
        self.table.selectionModel().currentRowChanged.connect(self._chosen)
        self.model.modelReset.connect(self._follow)
        document.file.binary_changed.connect(self._fill_architectures)
        document.functions.cleared.connect(self.model.clear)
        document.functions.cleared.connect(self._progress.reset)
        document.functions.added.connect(self._add)
        document.functions.finished.connect(self._finish)
        document.current.status_changed.connect(self._show_problems)
        document.current.function_changed.connect(self._show_function)

    def _make_table(self) -> QTableView:
        table = QTableView(showGrid=False, wordWrap=False)
        table.setTabKeyNavigation(False)
        table.setAccessibleName("Functions")
        table.setModel(self.model)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        table.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = table.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        table.setSortingEnabled(True)
        header.setSortIndicatorShown(False)  # Qt draws it over the title, so the model has a sign of its own
        measure = self.fontMetrics().horizontalAdvance
        self._widths = [max(measure(column.sample), measure("↓" + column.title)) + 12 for column in COLUMNS]
        for number, width in enumerate(self._widths):
            header.resizeSection(number, width)
        header.sectionResized.connect(self._fit_names)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for text, key in (("Copy Name", "demangled"), ("Copy Mangled Name", "name")):
            action = QAction(text, table)
            action.triggered.connect(lambda _=False, key=key: self._copy(key))
            table.addAction(action)
        return table

    def _copy(self, key: str) -> None:
        if self._document.current.function:
            QGuiApplication.clipboard().setText(getattr(self._document.current.function, key))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_columns()
        self._reveal()

    def _fit_columns(self) -> None:
        """Shows the whole columns that fit beside the name, and gives the name the remaining width.

        A column that the filter or the sorting is about comes first.
        """
        header, named = self.table.horizontalHeader(), query.columns_in(self.filter.text())
        room = self.width() - self.table.verticalScrollBar().sizeHint().width()
        least = max(_LEAST_NAME_WIDTH, room // 2)
        named |= {"uses"} | ({"arch"} if self._document.functions.arch is None else set())
        numbers = range(1, len(COLUMNS))
        for number in sorted(
            numbers, key=lambda n: (n != header.sortIndicatorSection(), COLUMNS[n].key not in named)
        ):
            shown = room - self._widths[number] >= least and (COLUMNS[number].key != "uses" or self._counting)
            self.table.setColumnHidden(number, not shown)
            room -= self._widths[number] if shown else 0
        self.table.setColumnWidth(0, room)

    def _reveal(self) -> None:
        if (current := self.table.currentIndex()).isValid():
            self.table.scrollTo(current.siblingAtColumn(0))

    def _fit_details(self) -> None:
        line = self.fontMetrics().height()
        most = max(2, self.window().height() // 18 // line) * line + 8  # whole lines
        self.details.setFixedHeight(min(most, math.ceil(self.details.document().size().height())))
        self.needs_changed.emit()

    def height_for(self, rows: int) -> int:
        """With the table's heading, and what stands above and below it."""
        around = self._top.sizeHint().height() + self._foot.sizeHint().height() + self.details.maximumHeight()
        table = self.table.horizontalHeader().sizeHint().height() + 2 * self.table.frameWidth()
        return around + table + rows * self.table.verticalHeader().defaultSectionSize()

    def _fit_names(self) -> None:
        self.model.fit_names(self.table.fontMetrics(), self.table.columnWidth(0) - 10)
        self.table.viewport().update()

    def _fill_architectures(self) -> None:
        self._choices = list(reversed(self._document.file.architectures))
        if len(self._choices) > 1:
            self._choices.append(None)
        self.architectures.clear()
        self.architectures.addItems([str(arch or "All") for arch in self._choices])

    def _finish(self) -> None:
        self._add([], 1.0)
        if self._counting:
            self._apply_filter()
        self._fit_columns()

    def _add(self, functions: list[Function], share: float) -> None:
        arch = self._document.functions.arch
        self.architectures.setCurrentIndex(self.architectures.findText(str(arch or "All")))
        self._progress.setValue(round(share * 1000))
        self._progress.setVisible(share < 1)
        self.model.add(functions)
        self._show_problems()
        self._follow()

    def _show_problems(self) -> None:
        problems = self._document.file.binary.problems if self._document.file.binary else []
        problems += self._unread
        self.problems.setText(f"⚠ {count(len(problems), 'problem')}" if problems else "")
        lines = [f"{problem.cubin}: {problem.message}" for problem in problems[:10]]
        self.problems.setToolTip(escaping.tooltip("\n".join([*lines, "Contents lists them all."])))

    def _apply_filter(self) -> None:
        text, document = self.filter.text(), self._document
        self._job.cancel()
        self.summary.setToolTip("")
        try:
            query.matching([], text)
            opcodes, allowed = query.opcodes(text), query.architectures(text, document.file.architectures)
        except SelectionError as error:
            self.summary.setText(f"⚠ {error}")
            self.summary.setToolTip(escaping.tooltip(str(error)))
            self.offer.hide()
            return
        if allowed and document.functions.arch and allowed != [document.functions.arch]:
            document.list_architecture(None if allowed[1:] else allowed[0])
        if not opcodes:
            self._show_filtered(text, query.Counted({}, []))
        elif self._progress.value() < self._progress.maximum() or not document.functions.listed:
            self._show_filtered(text, query.Counted({opcode: {} for opcode in opcodes}, []))
            self.summary.setText("Waiting for the list…")  # `_finish` comes back here
        else:
            functions = list(document.functions.listed)
            self.summary.setText("Counting opcodes…")
            self._job.run(
                lambda: grep.count(query.matching(functions, text), opcodes, self._job.progressed.emit),
                partial(self._show_filtered, text),
                lambda error: self.summary.setText(str(error)),
            )

    def _show_filtered(self, text: str, counted: query.Counted) -> None:
        self._unread, self._counting = counted.problems, bool(counted.counts)
        self.model.set_filter(text, counted.counts)
        if not self.table.currentIndex().isValid():
            self.table.scrollToTop()
        self._fit_columns()
        self._show_problems()

    def _show_counting(self, share: float) -> None:
        if self._job.busy:
            self.summary.setText(f"Counting opcodes… {share:.0%}")

    def _take_offer(self) -> None:
        if not OpcodePattern.parse(self.filter.text()).is_known:
            self._document.list_architecture(None)
            return
        opcode = self.filter.text().strip().upper()
        self.filter.clear()
        self.opcode_chosen.emit(opcode)

    def _offer_search(self) -> None:
        """A word that is in no name may be meant as an opcode, or be in another architecture."""
        word = OpcodePattern.parse(self.filter.text())
        arch, text = self._document.functions.arch, ""
        if self.model.everything and not self.model.matching and self._progress.isHidden():
            if word.is_known:
                text = f"Find {word} in the code of every function"
            elif arch and None in self._choices:
                text = f"None in {arch}. Look in all architectures"
        self.offer.setText(text)
        self.offer.setVisible(bool(text))

    def show_cubin(self, unit: CodeUnit) -> None:
        self.filter.setText(f"cubin={unit.entry.name.rpartition(' ')[2]}")
        self._document.list_architecture(Architecture(unit.entry.arch.sm))

    def _choose_first(self) -> None:
        if not self.offer.isHidden():
            self.offer.click()
        elif self.model.rows and not self._job.busy:  # or else the rows are those of the last filter
            self.table.setFocus()
            self.table.selectRow(max(0, self.table.currentIndex().row()))

    def _chosen(self, index: QModelIndex) -> None:
        if index.isValid() and not self._following:
            self._document.current.show(self.model.rows[index.row()])

    def _follow(self) -> None:
        shown, total = len(self.model.matching), len(self.model.everything)
        of_total = count(total, "function")
        self.summary.setText(of_total if shown == total else f"{shown:,} of {of_total}")
        self._offer_search()
        function, current = self._document.current.function, self.table.currentIndex()
        if (
            function
            and function in self.model.rows
            and not (current.isValid() and self.model.rows[current.row()] is function)
        ):
            self._following = True
            self.table.selectRow(self.model.rows.index(function))
            self._following = False
            QTimer.singleShot(0, self, self._reveal)  # once the table has its rows and its size

    def _show_function(self) -> None:
        right_of_way.repaint(self.summary)
        self._follow()
        function = self._document.current.function
        if function is None:
            self.details.clear()
            return
        index = "" if function.index is None else f" · -fun {function.index}"
        facts = f"{function.kind} · {size_text(function.code_bytes)}{index} · {function.cubin}"
        if function.member not in (None, function.cubin):
            facts += f" in {function.member}"
        self.details.setHtml(f"{escaping.escaped(function.demangled)} <i>· {escaping.escaped(facts)}</i>")
