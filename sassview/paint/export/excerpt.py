"""Exports a range of the listing with its heatmap."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainter

from sassview.errors import OutputError
from sassview.features.export import output
from sassview.paint import legend
from sassview.paint.export import graph_export
from sassview.paint.export.picture import MOST_SIDE, SUFFIXES, Picture
from sassview.paint.listing.heatmap import NARROW_WIDTH, WIDE_WIDTH, HeatmapPainter
from sassview.paint.listing.listing_layout import Emphasis, ListingLayout
from sassview.paint.listing.painter import ListingPainter
from sassview.paint.style import Style
from sassview.storage import atomic

_WIDEST_LINE = 160


@dataclass(frozen=True)
class Excerpt:
    """Some rows of a listing, with the chosen form of lanes, columns and notes."""

    layout: ListingLayout
    rows: range
    lanes: str = "narrow"
    columns: Collection[str] = ()
    notes: Mapping[int, str] = field(default_factory=dict)
    by_group: bool = False

    def _picture(self, options: graph_export.PictureOptions, scale: float) -> Picture:
        layout, rows, style = self.layout, self.rows, Style(options.theme, ratio=scale)
        listing, text = layout.listing, ListingPainter(layout, style, self.columns)
        lane_width = {"count": 0, "wide": WIDE_WIDTH}.get(self.lanes, NARROW_WIDTH)
        levels = partial(layout.group_levels, theme=options.theme) if self.by_group else None
        heatmap = HeatmapPainter(layout, style, lane_width, levels, self.columns)
        first = int(layout.lines.of_row[rows[0]]) - (1 if rows[0] in listing.labels_by_row else 0)
        shown = range(first, int(layout.lines.of_row[rows[-1]]) + 1)
        remarks = layout.analysis.remarks
        lengths = (layout.characters(row, remarks) + len(self.notes.get(row, "")) for row in rows)
        longest = min(_WIDEST_LINE, max(lengths))
        left, top = style.snap(text.code_x + max(24, longest + 9) * style.character), style.header
        height, emphasis = len(shown) * style.pitch, Emphasis(notes=self.notes, remarks=remarks)

        def draw(painter: QPainter) -> None:
            text.paint_header(painter, QRectF(0, 0, left, top), 0)
            text.paint(painter, QRectF(0, top, left, height), shown, 0, emphasis)
            heatmap.paint_header(painter, QRectF(left, 0, heatmap.width, top), 0, None)
            heatmap.paint(painter, QRectF(left, top, heatmap.width, height), shown, 0, emphasis)

        title, facts = graph_export.heading(layout.analysis, options)
        if title:
            facts.append(f"Addresses {listing.address_text(rows[0])} to {listing.address_text(rows[-1])}")
        key = [
            *(
                legend.value_kinds(options.theme, layout.analysis.kinds)
                if self.by_group
                else [legend.scale(options.theme, "0", layout.pressure.hottest)]
            ),
            *legend.marks(options.theme, self.lanes == "wide"),
            *legend.lane_kinds(options.theme, layout.lanes),
        ]
        size = QSizeF(left + heatmap.width, top + height)
        return Picture(size, draw, options.theme, title, facts, key if options.legend else [])

    def picture(self, options: graph_export.PictureOptions) -> tuple[Picture, float]:
        """The picture, and the scale to encode it at: its cells are sharp only at that one."""
        self.layout.measure(self.columns)
        plain = self._picture(options, 1)
        scale = options.scale or plain.default_scale()
        if not plain.fits(scale):
            raise OutputError(
                f"{len(self.rows):,} instructions do not fit a picture of {MOST_SIDE:,} pixels a side and "
                f"64 megapixels. Export a range of at most about {int(700 / scale)}."
            )
        return self._picture(options, scale), scale

    def save(self, path: Path, options: graph_export.PictureOptions) -> None:
        if path.suffix.lower() not in SUFFIXES:
            raise OutputError(f"{path.name} names no picture. End it with one of {', '.join(SUFFIXES)}.")
        output.refuse_input(path, *output.origin(self.layout.analysis.section))
        picture, scale = self.picture(options)
        atomic.write(path, picture.encode(path.suffix.lower(), scale))
