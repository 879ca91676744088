"""A stopped thread: what happened, its registers, and one of them across the warp."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QBrush
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QLineEdit,
    QSplitter,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from sassview.binary import names
from sassview.binary.triple import Triple, index_text, parse_index
from sassview.errors import SassviewError
from sassview.features.crash.annotations import Register
from sassview.graph.captions import count
from sassview.gui.recordings import stop_pages
from sassview.gui.state.document import Document
from sassview.gui.state.preferences import Preferences
from sassview.gui.widgets import boxes, labels
from sassview.gui.widgets.buttons import button
from sassview.gui.widgets.page import Page
from sassview.gui.widgets.page_view import PageView
from sassview.model.recordings.crash import Fault, Site, Waiting
from sassview.paint import code
from sassview.paint.theme import colour
from sassview.sass import registers

_ORDER = {"changed": 0, "live": 0, "overwritten": 1, "dead": 2}
_ABOUT = {
    "dead": "No path needs it any more.",
    "overwritten": "It may have been overwritten since the fault.",
    "changed": "The last step changed it.",
}


def _title(site: Site) -> str:
    place = names.shorten(site.demangled, 40) + ("" if site.address is None else f" +{site.address:#x}")
    if isinstance(site, Fault):
        return names.printable(f"{site.count:,} × {site.kind}, {place}")
    threads = site.threads if isinstance(site, Waiting) else None
    return names.printable(place if threads is None else f"{count(threads, 'thread')} in {place}")


class StopView(QSplitter):
    """A crash chooses its threads itself. For a debugger's, `focused` asks for another."""

    focused = Signal(object, object, object)  # a block, a thread, and where its launch waits

    def __init__(
        self,
        document: Document,
        preferences: Preferences,
        story: Callable[[], Callable[[Page], None]] | None = None,
    ) -> None:
        """With a `story` of its own, it shows no list of faults."""
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self._stop, self._current, self._preferences = document.stop, document.current, preferences
        self._listed: list[Register] = []
        self.live: Callable[[], bool] = lambda: False  # whether a debugger has the threads
        self.story = PageView("What happened", document.current, preferences, story or self._story)
        self.table = QTreeWidget()
        self.table.setAccessibleName("Registers")
        self.table.setRootIsDecorated(False)
        self.table.setUniformRowHeights(True)
        self.table.setHeaderLabels(["Register", "Value"])
        self.table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        self.lanes = PageView("Across the lanes", document.current, preferences, self._across)
        for widget in (self.story, self.table, self.lanes):
            self.addWidget(widget)
        self.setSizes([5600, 2300, 2100])
        self.faults, self.block, self.thread_field = (
            QComboBox(minimumContentsLength=18),
            QLineEdit(),
            QLineEdit(),
        )
        self.faults.setAccessibleName("Fault")
        self.faults.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        fields: list[QWidget] = []
        for name, field in {"Block": self.block, "Thread": self.thread_field}.items():
            field.setAccessibleName(name)
            field.setPlaceholderText("any")
            field.setMaximumWidth(80)
            field.returnPressed.connect(self._focus)
            fields += [labels.label(name, "muted"), field]
        self._fields, self.controls = QWidget(), QWidget()
        self._fields.setLayout(boxes.row(*fields, spacing=6))
        self.replay = button("Replay", self._stop.replay_wanted.emit, "primary")
        self.replay.setToolTip("Run this block again on the CPU, and step back from here. It needs no GPU")
        self.bar = boxes.row(self.faults, self._fields, self.replay, spacing=8, stretch=self.faults)
        self.controls.setLayout(self.bar)
        self.faults.activated.connect(self._choose)
        self._lists = story is None
        if self._lists:
            self.story.followed.connect(lambda _, at: self._choose(int(at)))
        self.table.currentItemChanged.connect(self._light)
        self._stop.listed.connect(self._list_faults)
        for signal in (self._stop.changed, preferences.changed, document.current.layout_changed):
            signal.connect(self._fill)
        self._list_faults()
        self._fill()

    def _list_faults(self) -> None:
        self.faults.clear()
        self.faults.addItems([_title(each) for each in self._stop.places])
        self.faults.setVisible(bool(self._stop.places) and self._lists)

    def _choose(self, at: int) -> None:
        for site in self._stop.places[at : at + 1]:  # a link may be of a page that is being replaced
            if self.live():
                self.focused.emit(site.block, site.thread, site)
            else:
                self._stop.choose(site)

    @property
    def _chosen(self) -> Register | None:
        at = self.table.currentIndex().row()
        return self._listed[at] if 0 <= at < len(self._listed) else None

    def _fill(self) -> None:
        shown, theme, before = self._stop.shown, self._preferences.theme, self._chosen
        snapshot, place = shown.snapshot if shown else None, self.table.verticalScrollBar().value()
        self.table.blockSignals(True)
        self.table.clear()
        self._listed = sorted(
            shown.annotations.registers if shown else (), key=lambda each: _ORDER[each.state]
        )
        font, muted = code.font(12), QBrush(colour(theme.muted))
        inks = {"live": QBrush(colour(theme.text)), "changed": QBrush(colour(theme.warning))}
        items = []
        for each in self._listed:
            item = QTreeWidgetItem([each.name, each.text + " (stale?)" * (each.state == "overwritten")])
            about = (
                f"As {each.form}. {each.bits and f'Its bits are {each.bits}.'} {_ABOUT.get(each.state, '')}"
            )
            item.setToolTip(1, about)
            for column in (0, 1):
                item.setFont(column, font)
                item.setForeground(column, inks.get(each.state, muted))
            items.append(item)
        self.table.addTopLevelItems(items)
        for each, item in zip(self._listed, items, strict=True):
            if (before and before.bit == each.bit) or (
                not before and shown and each.bit == shown.annotations.suspect
            ):
                self.table.setCurrentItem(item)
        self.table.blockSignals(False)
        self.table.verticalScrollBar().setValue(place)
        if self._stop.site in (places := self._stop.places):
            self.faults.setCurrentIndex(places.index(self._stop.site))
        if snapshot:
            self.block.setText(index_text(snapshot.block))
            self.thread_field.setText(index_text(snapshot.thread))
        for widget in (self.table, self.lanes):
            widget.setVisible(snapshot is not None)
        self._fields.setVisible(snapshot is not None or self._stop.crash is None or self.live())
        self.replay.setVisible(
            self._lists and self._stop.site is not None and shown is not None and shown.row is not None
        )
        self.story.refresh()
        self.lanes.refresh()

    def _light(self) -> None:
        if (chosen := self._chosen) and (layout := self._current.layout) and self._stop.annotations:
            self._current.cursor.light(layout.lanes.index.get(registers.NAMES[chosen.bit]))
        self.lanes.refresh()

    def coordinates(self) -> tuple[Triple | None, Triple | None]:
        """What the fields hold. An empty one stands for any."""
        block, thread = (
            parse_index(each.text(), each.accessibleName().lower()) if each.text().strip() else None
            for each in (self.block, self.thread_field)
        )
        return block, thread

    def _focus(self) -> None:
        try:
            block, thread = self.coordinates()
        except SassviewError as error:
            self._stop.fail(error)
            return
        if self._stop.site and not self.live():
            self._stop.choose(self._stop.site, block, thread)
        elif block and thread:
            self.focused.emit(block, thread, None)

    def _story(self) -> Callable[[Page], None]:
        stop = self._stop
        shown = stop.shown if stop.annotations and self._current.layout else None
        return partial(
            stop_pages.describe,
            stop.crash,
            stop.site if shown or not stop.shown else None,
            shown,
            stop.message,
        )

    def _across(self) -> Callable[[Page], None] | None:
        shown = self._stop.shown
        return partial(stop_pages.across, shown.snapshot, self._chosen) if shown and shown.snapshot else None
