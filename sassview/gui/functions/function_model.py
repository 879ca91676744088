"""The function table. It sorts and filters by itself, since a Qt proxy model is too slow in Python."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QFontMetrics

from sassview.binary import names
from sassview.features.search import query
from sassview.gui.functions import short_names
from sassview.gui.widgets import escaping
from sassview.model.function import Function
from sassview.model.units.code_unit import CodeSection

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_FEW = 2000  # rows, among all of which a namesake is looked for
_NEIGHBOURS = 32  # rows on each side from which a shortened name must differ


class Column(NamedTuple):
    """A column of the function table. `key` is an attribute of `Function`."""

    key: str
    title: str
    sample: str  # as wide as its widest usual value
    help: str


COLUMNS = (
    Column("demangled", "Function", "", "The demangled name"),
    Column("uses", "Uses", "9,999", "Instructions with the filter's first opcode"),
    Column("registers", "Regs", "255", "Registers allocated to each thread"),
    Column(
        "spills", "Spills", "99.9 KiB", "Bytes that the spill stores and reloads move, summed over the code"
    ),
    Column("instructions", "Instr.", "99,999", "Instructions, with the padding at the end"),
    Column("shared", "Shared", "99.9 KiB", "Shared memory of each block: static, and Triton's dynamic"),
    Column("stack", "Stack", "9.9 KiB", "Stack of each thread"),
    Column("code_bytes", "Size", "999 KiB", "Size of the code"),
    Column("kind", "Kind", "device", "A kernel, or a device function"),
    Column("arch", "Arch", "sm_100a", "Architecture"),
    Column("index", "-fun", "99999", "The index that nvdisasm -fun takes"),
)


def size_text(size: int | None) -> str:
    if size is None:
        return "unknown"
    for unit, factor in (("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)):
        if size >= factor:
            return f"{size / factor:.{0 if size % factor == 0 or size >= 100 * factor else 1}f} {unit}"
    return f"{size} B" if size else "0"


class FunctionModel(QAbstractTableModel):
    """The listed functions, filtered, sorted, and optionally grouped by template."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.everything: list[Function] = []
        self._shown: dict[int, str] = {}  # names as they fit, by row
        self._by_name = defaultdict[str, list[Function]](list)  # the rows; filled when first needed
        self._room: tuple[int, Callable[[str], bool]] = 40, lambda _: True
        self.matching: list[Function] = []  # those that pass the filter, including folded ones
        self.rows = self.matching
        self._grouped = False
        self._families: dict[Function, list[Function]] = {}  # instantiations, keyed by the first one
        self._unfolded: set[Function] = set()
        self._inside: set[Function] = set()
        self._filter, self._words = "", query.Words()
        self._counts: query.Counts = {}
        self._order: tuple[str, bool] | None = None

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def index(self, row: int, column: int, parent: Index = _ROOT) -> QModelIndex:
        """Qt's own would call back twice for each cell."""
        is_there = 0 <= row < len(self.rows) and 0 <= column < len(COLUMNS) and not parent.isValid()
        return self.createIndex(row, column) if is_there else _ROOT

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(COLUMNS)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation is not Qt.Orientation.Horizontal or not 0 <= section < len(COLUMNS):
            return None
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return _alignment(COLUMNS[section].key)
        if role == Qt.ItemDataRole.InitialSortOrderRole:
            is_figure = COLUMNS[section].key in (*query.FIGURES, "uses")
            return (Qt.SortOrder.DescendingOrder if is_figure else Qt.SortOrder.AscendingOrder).value
        sign = (
            ("↓" if self._order[1] else "↑") if self._order and self._order[0] == COLUMNS[section].key else ""
        )
        texts: dict[int, str] = {
            Qt.ItemDataRole.DisplayRole: sign + COLUMNS[section].title,
            Qt.ItemDataRole.ToolTipRole: COLUMNS[section].help,
        }
        return texts.get(role)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in _ANSWERED or not index.isValid():
            return None
        function, key = self.rows[index.row()], COLUMNS[index.column()].key
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return _alignment(key)
        family = self._families.get(function, ())
        if role == Qt.ItemDataRole.ToolTipRole:
            members = family if family and function not in self._unfolded else [function]
            if key == "shared" and len(members) == 1 and function.shared is not None:
                return escaping.tooltip(shared_in_words(function.section))
            reasons = (why_unknown(member, key) for member in members)
            return escaping.tooltip(next(filter(None, reasons), function.demangled))
        if key == "uses":
            members = family if family and function not in self._unfolded else [function]
            return f"{sum(map(self._uses, members)):,}"
        if key == "demangled":
            return names.printable(self._name(index.row()))
        if family and function not in self._unfolded:
            known = [value for member in family if (value := _value(member, key)) is not None]
            if key == "code_bytes":
                return size_text(sum(known))
            if key in query.FIGURES and len(known) < len(family):
                return "?"
            if len(set(known)) > 1:
                return "≤" + _text(key, max(known)) if key in query.FIGURES else ""
        return _text(key, _value(function, key))

    def _uses(self, function: Function) -> int:
        return next((counted.get(function, 0) for counted in self._counts.values()), 0)

    def _name(self, row: int) -> str:
        function = self.rows[row]
        family = self._families.get(function)
        if family and function not in self._unfolded:
            return f"▸ {len(family):,} × {names.unqualified(query.template_of(function))}"
        mark = "▾ " if family else "   " if function in self._inside else ""
        return mark + self._fitted(row)

    def fit_names(self, metrics: QFontMetrics, pixels: int) -> None:
        self._room = pixels // 5, lambda text: metrics.horizontalAdvance(text) <= pixels
        self._shown.clear()

    def _fitted(self, row: int) -> str:
        if row not in self._shown:
            near = (row + way * step for step in range(1, _NEIGHBOURS) for way in (-1, 1))
            function, neighbours = self.rows[row], [self.rows[at] for at in near if 0 <= at < len(self.rows)]
            name = short_names.fitted(
                function.demangled, [each.demangled for each in neighbours], *self._room
            )
            others = self._namesakes(function) if len(self.rows) < _FEW else neighbours
            longer = name + short_names.told_apart(function, others)
            self._shown[row] = longer if self._room[1](longer) else name
        return self._shown[row]

    def _namesakes(self, function: Function) -> list[Function]:
        if not self._by_name:
            for each in self.rows:
                self._by_name[each.section.name].append(each)
        return self._by_name[function.section.name]

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = (COLUMNS[column].key, order is Qt.SortOrder.DescendingOrder) if column >= 0 else None
        self._rebuild()

    def set_filter(self, text: str, counts: query.Counts | None = None) -> None:
        """`counts` has the opcodes that the filter names."""
        query.matching([], text)  # a bad condition raises before anything changes
        self._filter, self._counts = text, counts or {}
        self._rebuild()

    def clear(self) -> None:
        self.everything, self._words = [], query.Words()
        self._rebuild()

    def add(self, functions: list[Function]) -> None:
        self.everything += functions
        self._words.add(functions)
        self._by_name.clear()
        for row in range(len(self.rows) - _NEIGHBOURS, len(self.rows)):  # they get new neighbours
            self._shown.pop(row, None)
        if self._order or self._grouped:
            self._rebuild()
        elif fresh := query.matching(functions, self._filter, self._counts):
            self.beginInsertRows(_ROOT, len(self.rows), len(self.rows) + len(fresh) - 1)
            self.rows += fresh  # the same list as `matching`
            self.endInsertRows()

    def set_grouped(self, grouped: bool) -> None:
        self._grouped, self._unfolded = grouped, set()
        self._rebuild()

    def toggle(self, row: int) -> None:
        """Folds or unfolds the instantiations that a row stands for."""
        if self.rows[row] in self._families:
            self._unfolded ^= {self.rows[row]}
            self._rebuild()

    def _rebuild(self) -> None:
        self.beginResetModel()
        self._shown.clear()
        self._by_name.clear()
        self.rows = query.matching(self.everything, self._filter, self._counts, self._words)
        if self._order and self._order[0] == "uses":
            self.rows.sort(key=self._uses, reverse=self._order[1])
        elif self._order:
            self.rows = query.ordered(self.rows, self._order[0], descending=self._order[1])
        self.matching, self._families = self.rows, {}
        if self._grouped:
            groups: dict[str, list[Function]] = {}
            for function in self.matching:
                groups.setdefault(query.template_of(function), []).append(function)
            self._families = {group[0]: group for group in groups.values() if group[1:]}
            self.rows = [
                f for group in groups.values() for f in (group if group[0] in self._unfolded else group[:1])
            ]
        self._inside = {member for head in self._unfolded for member in self._families.get(head, ())}
        self.endResetModel()


def why_unknown(function: Function, key: str) -> str:
    """Why a figure is shown as `?`. Empty if it is known."""
    if key not in query.FIGURES or getattr(function, key) is not None:
        return ""
    if not function.unit.is_cubin:
        return "Unknown: this code came without its cubin. Open the cubin or the library to see it."
    if damage := function.section.code.damage:
        return f"Unknown: the cubin's tables are damaged ({damage}). Copy or build the file again."
    if key == "spills":
        return "Unknown: it uses local memory, and its compiler may not have marked the spills."
    if key == "stack":
        return "Unknown: the compiler could not bound the stack, as happens with recursion."
    return "Unknown: the cubin does not record it for this function."


def shared_in_words(section: CodeSection) -> str:
    parts = {
        "static": section.own_shared,
        "dynamic, as in Triton's metadata": section.dynamic_shared,
        "reserved by the system": section.reserved_shared,
    }
    said = "; ".join(f"{size:,} bytes {kind}" for kind, size in parts.items() if size) or "none"
    return f"Shared memory: {said}." + ("" if section.triton else " A launch may add more.")


def _value(function: Function, key: str) -> Any:
    return function.section.block_shared if key == "shared" else getattr(function, key)


def _text(key: str, value: Any) -> str:
    if value is None:
        return "?" if key in query.FIGURES else "–"  # a listing has no index
    if key == "instructions":
        return f"{value:,}"
    return size_text(value) if key in ("shared", "stack", "spills", "code_bytes") else str(value)


_ANSWERED = {
    Qt.ItemDataRole.DisplayRole.value,
    Qt.ItemDataRole.ToolTipRole.value,
    Qt.ItemDataRole.TextAlignmentRole.value,
}


def _alignment(key: str) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignLeft if key == "demangled" else Qt.AlignmentFlag.AlignRight
    return side | Qt.AlignmentFlag.AlignVCenter
