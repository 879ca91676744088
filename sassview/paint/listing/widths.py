"""How SASS, pseudo-code and the heatmap share the width of a listing."""

import bisect
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sassview.paint.listing.heatmap import LANE_WIDTHS, NARROW_WIDTH, HeatmapPainter
from sassview.paint.listing.listing_layout import ListingLayout
from sassview.paint.listing.painter import PSEUDO_CHARACTERS
from sassview.paint.style import Style

_HEATMAP_SHARE, _SASS_SHARE = 0.3, 0.34
AMPLE_LANE = 6  # pixels
_LEAST_FOR_BOTH, _MOST_SASS, _LEAST_PSEUDO = 60, 54, 68  # characters


class Shares(NamedTuple):
    """In pixels, from where the code starts."""

    text: float
    sass: float  # its part of the text, where both are shown
    both_fit: bool


class Widths:
    """Tries lane widths on one function. Keep it while its columns have the same values."""

    def __init__(self, layout: ListingLayout, style: Style, columns: Collection[str]) -> None:
        self.layout, self.style, self.columns = layout, style, columns
        self._tried: dict[tuple[float, bool], HeatmapPainter] = {}

    def heatmap(self, lane_width: float, kept: NDArray[np.bool_] | None = None) -> HeatmapPainter:
        """To be measured, not painted."""
        found = self._tried.get(key := (lane_width, kept is None))
        if found is None or found.kept is not kept:
            found = HeatmapPainter(self.layout, self.style, lane_width, columns=self.columns, kept=kept)
            self._tried[key] = found
        return found

    def of_lanes(self, room: float, kept: NDArray[np.bool_] | None = None) -> float:
        """The widest at which all lanes fit. If that is thin, the uniform ones and the stack scroll."""

        def needs(width: float) -> float:
            painter = self.heatmap(width, kept)
            return painter.width if width > (5 if kept is None else 1) else painter.essential_width

        widest = LANE_WIDTHS.index(NARROW_WIDTH)
        return LANE_WIDTHS[bisect.bisect(LANE_WIDTHS, room, 1, widest + 1, key=needs) - 1]

    def shares(self, room: float, *, lanes: bool) -> Shares:
        """The lanes keep about a third of the room if they can use that. SASS gives way to pseudo-code."""
        thin, ample = (self.heatmap(width if lanes else 0) for width in (LANE_WIDTHS[0], AMPLE_LANE))
        share, character = thin.fixed_width + _HEATMAP_SHARE * (room - thin.fixed_width), self.style.character
        text = room - max(thin.essential_width, min(ample.essential_width, share))
        whole = (min(self.layout.usual, _MOST_SASS) + 2) * character
        sass = min(whole, max(_SASS_SHARE * text, text - _LEAST_PSEUDO * character))
        return Shares(
            min(text, sass + PSEUDO_CHARACTERS * character), sass, text >= _LEAST_FOR_BOTH * character
        )
