"""What is in the file: the GPUs that run it, what takes the space, and its members, fatbins and cubins."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from sassview.binary import gpus, names
from sassview.binary.entry import Kind
from sassview.binary.gpus import Support
from sassview.features.search import grep, query
from sassview.graph.captions import count
from sassview.gui.functions.function_model import size_text
from sassview.gui.state.document import Document
from sassview.gui.state.jobs import Job
from sassview.gui.widgets import escaping
from sassview.model.function import Function
from sassview.model.units.code_unit import CodeUnit
from sassview.sass.semantics import table
from sassview.sass.semantics.entry import Category

T = TypeVar("T")
K = TypeVar("K")
_NODE = Qt.ItemDataRole.UserRole
_PAGE = 300
_SIGNS = {Support.NATIVE: "✓", Support.COMPILED: "↻", Support.NONE: "✗"}


@dataclass(frozen=True)
class _Node:
    text: str
    figure: str = ""
    children: Callable[[], Iterable["_Node"]] | None = None  # made when the node is expanded
    target: Function | CodeUnit | str | None = None  # a text is an opcode
    tip: str = ""
    expanded: bool = False  # at first
    leads: bool = False  # it belongs near the top, although it arrives last


def _grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _sizes(units: Sequence[CodeUnit]) -> tuple[str, str]:
    stored, unpacked = sum(unit.entry.span.size for unit in units), sum(unit.entry.size for unit in units)
    return size_text(stored), f"{size_text(stored)} as stored, {size_text(unpacked)} unpacked"


def _gpu(units: Sequence[CodeUnit], sm: int) -> _Node:
    ways = gpus.support((unit.entry for unit in units), sm)
    best = next(way for way in Support if ways[way])
    detail = "; ".join(f"{count(ways[way], 'fatbin')} {way}" for way in Support if ways[way])
    words = {Support.NATIVE: "native", Support.COMPILED: "from PTX", Support.NONE: "no"}
    text = f"{_SIGNS[best]} sm_{sm}  {gpus.known()[sm].name.removeprefix(f'sm_{sm}')}"
    mixed = [_Node(f"Runs {way}", count(ways[way], "fatbin")) for way in Support if ways[way]]
    return _Node(
        text,
        words[best]
        if len(ways) == 1
        else f"{min(99, max(1, 100 * ways[best] // ways.total()))}% {words[best].split()[-1]}",
        mixed.copy if len(ways) > 1 else None,
        tip=detail,
    )


def _entries(units: Sequence[CodeUnit]) -> Iterator[_Node]:
    for unit in units:
        size, tip = _sizes([unit])
        yield _Node(f"{unit.entry.arch} {unit.entry.kind}  {unit.entry.name}", size, target=unit, tip=tip)


def _group(
    text: str, units: Sequence[CodeUnit], children: Callable[[Sequence[CodeUnit]], Iterable[_Node]]
) -> _Node:
    size, tip = _sizes(units)
    return _Node(text, size, partial(children, units), tip=tip)


def _fatbins(units: Sequence[CodeUnit]) -> Iterator[_Node]:
    for number, members in _grouped(units, lambda unit: unit.entry.fatbin).items():
        yield from [_group(f"Fatbin {number}", members, _entries)] if number else _entries(members)


def _members(units: Sequence[CodeUnit]) -> Iterator[_Node]:
    for name, members in _grouped(units, lambda unit: unit.entry.member).items():
        yield from (
            [_group(name, members, _fatbins)] if name and members[0].entry.fatbin else _fatbins(members)
        )


def _architectures(units: Sequence[CodeUnit]) -> Iterator[_Node]:
    groups = _grouped(units, lambda unit: f"{unit.entry.arch} {unit.entry.kind}")
    for text, members in sorted(
        groups.items(), key=lambda group: -sum(unit.entry.span.size for unit in group[1])
    ):
        yield _group(
            f"{text} × {len(members):,}", sorted(members, key=lambda unit: -unit.entry.span.size), _entries
        )


def _largest(functions: Sequence[Function]) -> Iterator[_Node]:
    for f in sorted(functions, key=lambda f: -f.code_bytes):
        yield _Node(names.shorten(f.demangled, 70), size_text(f.code_bytes), target=f, tip=f.demangled)


def _kernels(functions: Sequence[Function]) -> Iterator[_Node]:
    families = [
        (sum(f.code_bytes for f in fs), name, fs)
        for name, fs in _grouped(functions, query.template_of).items()
    ]
    for size, name, members in sorted(families, key=lambda family: -family[0]):
        several = _Node(
            f"{len(members):,} × {names.unqualified(name)}", size_text(size), partial(_largest, members)
        )
        yield from [several] if members[1:] else _largest(members)


def _leaders(functions: Sequence[Function], key: str) -> Iterator[_Node]:
    known = [function for function in functions if getattr(function, key)]
    for f in query.ordered(known, key, descending=True):
        figure = size_text(f.spills) if key == "spills" else f"{getattr(f, key):,}"
        yield _Node(names.shorten(f.demangled, 70), figure, target=f, tip=f.demangled)


def _leader_nodes(functions: Sequence[Function]) -> Iterator[_Node]:
    for key, title in (
        ("registers", "Most registers"),
        ("spills", "Most spills"),
        ("instructions", "Most instructions"),
    ):
        unknown = sum(getattr(function, key) is None for function in functions)
        first = next(_leaders(functions, key), None)
        tip = f"Unknown for {count(unknown, 'function')}." if unknown else ""
        figure = first.figure if first else "?" if unknown else "none"
        yield _Node(title, figure, partial(_leaders, functions, key) if first else None, tip=tip)


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if 1000 * part >= whole else "<0.1%"


def _opcodes(counts: Sequence[tuple[str, int]], total: int) -> Iterator[_Node]:
    for name, n in counts:
        yield _Node(
            name or "not named by nvdisasm", _share(n, total), target=name, tip=f"{n:,}. A click finds them."
        )


def _mix(functions: Sequence[Function]) -> list[_Node]:
    counts, problems = grep.mix(functions)
    kinds = _grouped(counts.most_common(), lambda each: table.entry(each[0]).category)
    totals, total = {kind: sum(n for _, n in members) for kind, members in kinds.items()}, counts.total()
    return [_Node(f"⚠ Without {each.cubin}: {each.message}") for each in problems[:10]] + [
        _Node(
            "arithmetic and other" if kind is Category.OTHER else kind,
            _share(totals[kind], total),
            partial(_opcodes, kinds[kind], total),
            tip=f"{totals[kind]:,}",
        )
        for kind in sorted(kinds, key=lambda kind: -totals[kind])
    ]


class Contents(QTreeWidget):
    """A tree of what the file holds. A node gets its children when it is expanded."""

    ptx_chosen = Signal(object)  # a code unit
    cubin_chosen = Signal(object)
    opcode_chosen = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._job, self._stale = document, Job(self), True
        self.setAccessibleName("Contents of the file")
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        self.setIndentation(13)
        self.setUniformRowHeights(True)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(1, self.fontMetrics().horizontalAdvance("100% native") + 14)
        self.itemExpanded.connect(self._expand)
        for signal in (self.itemClicked, self.itemActivated):
            signal.connect(self._choose)
        self._problems = 0  # how many the tree shows
        document.functions.finished.connect(self._refresh)
        document.current.status_changed.connect(self._follow_problems)

    def _follow_problems(self) -> None:
        binary = self._document.file.binary
        if binary and len(binary.problems) != self._problems:
            self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._refresh()

    def _refresh(self) -> None:
        binary, arch = self._document.file.binary, self._document.functions.arch
        functions = list(self._document.functions.listed)
        self._stale = binary is None or not self.isVisible()
        if binary is None or self._stale:
            return
        units, problems = binary.units, binary.problems
        self._problems = len(problems)

        def work() -> Iterator[list[_Node]]:
            runs = [_gpu(units, sm) for sm in sorted(gpus.known(), reverse=True)]
            unread = [_Node(f"{p.cubin}: {p.message}", tip=f"{p.cubin}: {p.message}") for p in problems]
            nodes = [_Node("⚠ Problems", f"{len(unread):,}", lambda: unread, expanded=True)] if unread else []
            nodes += _leader_nodes(functions) if functions else []
            nodes.append(replace(_group("Size by architecture", units, _architectures), expanded=True))
            if functions:
                size = size_text(sum(f.code_bytes for f in functions))
                nodes.append(_Node(f"Size by kernel, {arch or 'all'}", size, partial(_kernels, functions)))
            nodes.append(_group("Members and fatbins", units, _members))
            if units[0].entry.arch.suffix != "?":
                nodes.append(_Node("GPUs that run it", "", lambda: runs, expanded=True))
            yield nodes
            if functions:
                mix, total = _mix(functions), sum(function.instructions for function in functions)
                yield [
                    _Node(
                        f"Instruction mix, {arch or 'all'}", f"{total:,}", mix.copy, expanded=True, leads=True
                    )
                ]

        self.clear()
        if units:  # a log may have no code
            self._job.stream(work, self._fill, lambda error: self._fill([_Node(f"⚠ {error}")]))

    def _fill(self, nodes: list[_Node]) -> None:
        for item, node in zip(self._add(self.invisibleRootItem(), nodes), nodes, strict=True):
            if node.leads:
                self.takeTopLevelItem(self.indexOfTopLevelItem(item))
                self.insertTopLevelItem(1 if self._problems else 0, item)
            item.setExpanded(node.expanded)

    def _add(self, parent: QTreeWidgetItem, nodes: Iterable[_Node]) -> list[QTreeWidgetItem]:
        rest, items = iter(nodes), []
        shown = list(islice(rest, _PAGE))
        if len(shown) == _PAGE:
            shown.append(_Node("More…", children=lambda: rest))
        for node in shown:
            item = QTreeWidgetItem(parent, [names.printable(node.text), node.figure])
            item.setData(0, _NODE, node)
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setToolTip(0, escaping.tooltip(node.tip or node.text))
            if node.children:
                item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
            items.append(item)
        return items

    def _expand(self, item: QTreeWidgetItem) -> None:
        if not item.childCount() and item.data(0, _NODE).children:
            self._add(item, item.data(0, _NODE).children())

    def _choose(self, item: QTreeWidgetItem) -> None:
        target = item.data(0, _NODE).target
        if isinstance(target, Function):
            self._document.current.show(target)
        elif isinstance(target, str):
            self.opcode_chosen.emit(target)
        elif target and target.entry.kind is Kind.PTX:
            self.ptx_chosen.emit(target)
        elif target and target.entry.kind.is_machine_code:
            self.cubin_chosen.emit(target)
