"""Exports a range of the listing with its heatmap."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainter

from sassview.errors import OutputError
from sassview.features.export import output
from sassview.features.export.reading import Form, Reading
from sassview.paint import legend, pseudo_text
from sassview.paint.export import graph_export
from sassview.paint.export.picture import MOST_SIDE, SUFFIXES, Picture
from sassview.paint.listing.heatmap import NARROW_WIDTH, WIDE_WIDTH, HeatmapPainter
from sassview.paint.listing.lines import Lines
from sassview.paint.listing.listing_layout import Emphasis, ListingLayout
from sassview.paint.listing.painter import ListingPainter, Pseudo
from sassview.paint.style import Style
from sassview.paint.theme import LIGHT
from sassview.storage import atomic

_WIDEST_LINE, _WIDEST_SASS_BESIDE = 160, 80
_TALLEST = 4  # times the limit; more rows are refused before their pseudo-code is worked out


@dataclass(frozen=True)
class Excerpt:
    """Some rows of a listing, with the chosen form of lanes, columns and notes.

    The options' `reading` says which text they show, and which slice.
    """

    layout: ListingLayout
    rows: range
    lanes: str = "narrow"
    columns: Collection[str] = ()
    notes: Mapping[int, str] = field(default_factory=dict)
    by_group: bool = False
    hide_folded: bool = False

    def _lines(self, reading: Reading) -> Lines:
        """Also works out the pseudo-code of the rows that are shown."""
        listing, rows, kept = self.layout.listing, self.rows, np.ones(len(self.layout.listing), bool)
        if folding := reading.sliced is not None and reading.folding:
            kept[:] = False
            kept[[row for row in reading.sliced or () if row in rows]] = True
        if (count := kept[rows.start : rows.stop].sum()) * Style(LIGHT).pitch > _TALLEST * MOST_SIDE:
            raise self._too_many(int(count), 1)
        for row in rows if reading.code and reading.form is not Form.SASS else ():
            if kept[row] and reading.code and reading.code.line(row).folded:
                kept[row] = not (self.hide_folded and reading.sliced is None)
        if not kept[rows.start : rows.stop].any():
            raise OutputError("All of these rows are hidden. Choose others.")
        return Lines(listing, kept=kept, dividers=folding)

    def _text(self, layout: ListingLayout, style: Style, reading: Reading) -> tuple[ListingPainter, float]:
        """The painter, and the width that its lines need."""
        rows, code = [row for row in self.rows if layout.lines.kept[row]], reading.code
        notes = {row: len(self.notes.get(row, "")) + len(layout.tags.get(row, "")) for row in rows}
        if code is None or reading.form is Form.SASS:
            text = ListingPainter(
                layout, style, self.columns, None, Pseudo(code, Form.SASS) if code else None
            )
            lengths = [layout.characters(row, layout.analysis.remarks) + notes[row] + 9 for row in rows]
        else:
            sass = min(_WIDEST_SASS_BESIDE, max(layout.characters(row, {}) for row in rows)) + 2
            pseudo = Pseudo(code, reading.form, sass * style.character, compact=False)
            text = ListingPainter(layout, style, self.columns, None, pseudo)
            lines = [(code.line(row), notes[row]) for row in rows]
            lines += [(code.label_line(row), 0) for row in rows if row in layout.listing.labels_by_row]
            lengths = [pseudo_text.indent(line) + len(line.text) + more + 3 for line, more in lines]
        return text, style.snap(text.pseudo_x + max(24, min(_WIDEST_LINE, max(lengths))) * style.character)

    @staticmethod
    def _too_many(count: int, scale: float) -> OutputError:
        return OutputError(
            f"{count:,} instructions do not fit a picture of {MOST_SIDE:,} pixels a side and "
            f"64 megapixels. Export a range of at most about {int(700 / scale)}."
        )

    def _picture(self, layout: ListingLayout, options: graph_export.PictureOptions, scale: float) -> Picture:
        rows, style, listing, lines = (
            self.rows,
            Style(options.theme, ratio=scale),
            layout.listing,
            layout.lines,
        )
        (text, left), top = self._text(layout, style, options.reading), style.header
        lane_width = {"count": 0, "wide": WIDE_WIDTH}.get(self.lanes, NARROW_WIDTH)
        levels = partial(layout.group_levels, theme=options.theme) if self.by_group else None
        heatmap = HeatmapPainter(layout, style, lane_width, levels, self.columns)
        shown = range(*np.searchsorted(lines.rows, (rows.start, rows.stop)).tolist())
        sliced = None
        if options.reading.sliced is not None:
            sliced = np.isin(np.arange(len(listing)), list(options.reading.sliced))
        height = len(shown) * style.pitch
        emphasis = Emphasis(notes=self.notes, remarks=layout.analysis.remarks, sliced=sliced)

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
        layout = self.layout.with_lines(self._lines(options.reading))
        plain = self._picture(layout, options, 1)
        scale = options.scale or plain.default_scale()
        if not plain.fits(scale):
            raise self._too_many(int(layout.lines.kept[self.rows.start : self.rows.stop].sum()), scale)
        return self._picture(layout, options, scale), scale

    def save(self, path: Path, options: graph_export.PictureOptions) -> None:
        if path.suffix.lower() not in SUFFIXES:
            raise OutputError(f"{path.name} names no picture. End it with one of {', '.join(SUFFIXES)}.")
        output.refuse_input(path, *output.origin(self.layout.analysis.section))
        picture, scale = self.picture(options)
        atomic.write(path, picture.encode(path.suffix.lower(), scale))
