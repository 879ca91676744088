"""Fits the instructions and the lanes into the listing's width."""

from dataclasses import dataclass
from typing import NamedTuple

from numpy import bool_
from numpy.typing import NDArray

from sassview.features.export.reading import Form
from sassview.paint.listing.heatmap import LANE_WIDTHS, WIDE_WIDTH, HeatmapPainter, Levels
from sassview.paint.listing.painter import TEXT_COLUMNS, ListingPainter, Pseudo
from sassview.paint.listing.widths import AMPLE_LANE, Widths
from sassview.paint.pseudo_text import Script

LEAST_SIDE = 90  # pixels
_LEAST_CODE = 28  # characters


@dataclass
class Chosen:
    """The widths that the user has dragged or zoomed to."""

    divider: float | None = None
    sass: float | None = None
    lane: float | None = None


class Fitted(NamedTuple):
    """The two painters, and where they meet."""

    text: ListingPainter
    heatmap: HeatmapPainter
    divider: float


@dataclass(frozen=True)
class Fitting:
    """What decides on the widths."""

    widths: Widths
    width: int
    chosen: Chosen
    lanes: str  # the setting
    form: Form | None  # None for pseudo-code where it fits
    script: Script
    characters: tuple[int, int] | None  # of a usual line and of the longest, with their remarks
    values: dict[int, str]  # of a stopped thread, which need the room behind the instructions

    def _left_by(self, lane_width: float) -> float:
        return self.width - self.widths.heatmap(lane_width).essential_width

    def _text(self) -> tuple[ListingPainter, float]:
        """With the width that it should get."""
        layout, style, most = self.widths.layout, self.widths.style, self._left_by(LANE_WIDTHS[0])
        columns = sorted(name for name in self.widths.columns if name in TEXT_COLUMNS)
        while (x := ListingPainter(layout, style, columns).code_x) + _LEAST_CODE * style.character > most:
            if not columns:
                break
            columns.pop()  # a column must not push the instructions out of sight
        shares = self.widths.shares(self.width - x, lanes=self.lanes != "count")
        form = self.form or (Form.BOTH if shares.both_fit and not self.values else Form.SASS)
        pseudo = Pseudo(self.script, form, self.chosen.sass or shares.sass)
        text = ListingPainter(layout, style, columns, self.characters, pseudo)
        if form is not Form.SASS:
            wanted = min(x + shares.text, text.usual_width)
            return text, max(wanted, self._left_by(3)) if self.values else wanted
        # The text comes first. It gives up only its few longest lines, for lanes of a whole pixel.
        wanted = min(text.whole_width, max(text.usual_width, self._left_by(1)), most)
        if self.values:
            texts = {row: each[1:] for row, each in self.values.items() if row < len(layout.listing)}
            longest = max((layout.characters(row, texts) for row in texts), default=0)
            wanted = max(wanted, min(x + longest * style.character, self._left_by(2)))
        return text, wanted

    def fit(self, levels: Levels | None, in_sight: NDArray[bool_] | None) -> Fitted:
        """Where lanes would be thin, those that are not `in_sight` are hidden."""
        widths, (text, wanted), kept = self.widths, self._text(), None
        wanted = self.chosen.divider or wanted
        lane_width = self.chosen.lane or {"count": 0, "wide": WIDE_WIDTH}.get(self.lanes)
        if lane_width is None:
            kept = in_sight if widths.of_lanes(self.width - wanted) < AMPLE_LANE else None
            lane_width = widths.of_lanes(self.width - wanted, kept)
        heatmap = HeatmapPainter(widths.layout, widths.style, lane_width, levels, widths.columns, kept)
        if not self.chosen.divider and kept is None:  # the text gets the width that the lanes do not need
            wanted = max(wanted, min(text.width, self.width - heatmap.width))
        return Fitted(text, heatmap, widths.style.snap(max(LEAST_SIDE, min(wanted, self.width - LEAST_SIDE))))
