"""How SASS, pseudo-code and the heatmap share the width of a listing."""

from collections.abc import Collection
from typing import NamedTuple

from sassview.paint.listing.heatmap import LANE_WIDTHS, HeatmapPainter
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


def of(layout: ListingLayout, style: Style, room: float, columns: Collection[str], *, lanes: bool) -> Shares:
    """The lanes keep about a third of the room if they can use that, and SASS gives way to pseudo-code."""
    thin, ample = (
        HeatmapPainter(layout, style, width if lanes else 0, columns=columns)
        for width in (LANE_WIDTHS[0], AMPLE_LANE)
    )
    share = thin.fixed_width + _HEATMAP_SHARE * (room - thin.fixed_width)
    text = room - max(thin.essential_width, min(ample.essential_width, share))
    whole = (min(layout.usual, _MOST_SASS) + 2) * style.character
    sass = min(whole, max(_SASS_SHARE * text, text - _LEAST_PSEUDO * style.character))
    return Shares(
        min(text, sass + PSEUDO_CHARACTERS * style.character), sass, text >= _LEAST_FOR_BOTH * style.character
    )
