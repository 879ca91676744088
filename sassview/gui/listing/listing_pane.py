"""The listing with its overview, its legend and the choice of lanes."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QComboBox, QWidget

from sassview.gui.listing.listing_view import ListingView
from sassview.gui.listing.overview import Overview
from sassview.gui.state.jobs import Job
from sassview.gui.state.open_function import OpenFunction
from sassview.gui.state.preferences import Preferences
from sassview.gui.state.slice import Slice
from sassview.gui.widgets import boxes
from sassview.gui.widgets.legend_bar import Legend
from sassview.model.overlays.cycles import CYCLES
from sassview.model.overlays.overlay import Place
from sassview.paint import legend

# By the value of a setting: its title and its tooltip.
LANE_FORMS = {
    "count": ("Count", "Only the number of live registers"),
    "narrow": ("Narrow", "A bar for each value; Ctrl and the wheel zoom"),
    "wide": ("Wide", "Cells with nvdisasm's marks: ^ written, v read, x both, : live"),
}
COLOURINGS = {
    "groups": ("By group", "By what each value is (V)"),
    "pressure": ("By pressure", "By the number of live registers in the row"),
    "next-use": ("By next use", "By the distance to each value's next use (U)"),
}


def _choice(
    preferences: Preferences, setting: str, name: str, entries: dict[str, tuple[str, str]]
) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    for at, (value, (title, tip)) in enumerate(entries.items()):
        box.addItem(title, value)
        box.setItemData(at, tip, Qt.ItemDataRole.ToolTipRole)
    box.activated.connect(lambda: preferences.set(**{setting: box.currentData()}))
    return box


class ListingPane(QWidget):
    """The listing view, with the overview beside it and the legend below."""

    def __init__(self, current: OpenFunction, preferences: Preferences, sliced: Slice) -> None:
        super().__init__()
        self._current, self._preferences = current, preferences
        self.view = ListingView(current, preferences, sliced)
        self.overview = Overview(current, preferences, self.view, sliced)
        self._marked: tuple[Sequence[int], dict[int, str]] = (), {}
        self._legend = Legend(preferences)
        self._job, self._remarks_job, self._simulation_job = Job(self), Job(self), Job(self)
        self._colours = _choice(preferences, "bar_colours", "Colour of the lanes", COLOURINGS)
        self._forms = _choice(preferences, "lanes", "Form of the lanes", LANE_FORMS)
        self.foot = boxes.strip(
            boxes.row(self._legend, self._colours, self._forms, spacing=4, stretch=self._legend), "foot"
        )
        self.setLayout(boxes.column(boxes.row(self.view, self.overview), self.foot))
        self.setFocusProxy(self.view)
        self._key: list[legend.Item] = []
        self._rest = QTimer(
            self, singleShot=True, interval=120
        )  # loops that only scroll past are not simulated
        self._rest.timeout.connect(self._simulate_in_sight)
        for signal in (self.view.scrolled, current.overlays_changed, current.study_changed):
            signal.connect(lambda: self._rest.start())
        current.overlays_changed.connect(self._show_legend)
        current.layout_changed.connect(self._refresh)
        preferences.changed.connect(self._refresh)

    def mark(self, hits: Sequence[int], notes: dict[int, str]) -> None:
        if (hits, notes) != self._marked:
            self._marked = hits, notes
            self.view.hits, self.view.notes = frozenset(hits), notes
            self.view.refresh()
            self.overview.mark()

    def _refresh(self) -> None:
        layout, theme = self._current.layout, self._preferences.theme
        self._job.cancel()
        self._remarks_job.cancel()
        values = self._preferences.values
        self._forms.setCurrentIndex(self._forms.findData(values.lanes))
        self._colours.setCurrentIndex(self._colours.findData(values.bar_colours))
        if layout is None:
            return
        self._remarks_job.run(
            lambda: (layout.analysis.remarks, layout.widths(layout.analysis.remarks)),
            lambda each: self.view.set_remarks(*each),
        )
        key = [legend.scale(theme, "0", layout.pressure.hottest)]
        if values.bar_colours == "next-use":
            key = [legend.scale(theme, "needed next", "needed last")]
            self._job.run(lambda: layout.next_use_levels.__getitem__, self.view.set_levels)
        elif values.bar_colours == "groups" and layout.has_kinds:
            key = legend.value_kinds(theme, layout.analysis.kinds)
            self.view.set_levels(partial(layout.group_levels, theme=theme))
        else:
            self.view.set_levels(None)
            if values.bar_colours == "groups":
                self._job.run(layout.compute_kinds, lambda _: self._refresh())
        marks = legend.marks(theme, values.lanes == "wide")
        self._key = [*key, *marks, *legend.lane_kinds(theme, layout.lanes)]
        self._show_legend()

    def _simulate_in_sight(self) -> None:
        layout, shown = self._current.layout, self.view.shown
        if not (layout and shown and CYCLES.name in self._current.columns):
            return
        from sassview.model.estimates import timing
        from sassview.model.overlays.cycle_cells import ALL_AT_ONCE, include

        if len(layout.listing) > ALL_AT_ONCE:
            found = (timing.loop_at(layout.analysis, self.view.lines.row(line)) for line in shown)
            study, loops = layout.study, {each.loop: each for each in found if each}.values()
            if not all(timing.is_simulated(study, each) for each in loops):
                self._simulation_job.run(
                    lambda: include(study, loops), lambda _: self._current.measure_overlays()
                )

    def _show_legend(self) -> None:
        stacked = {cause for values in self._current.overlays(Place.LISTING) for cause in values.causes}
        self._legend.set_items(legend.causes(self._preferences.theme, stacked) or self._key)
        self._colours.setVisible(not stacked)
