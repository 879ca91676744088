"""Paints the lanes of a listing, with their counts and headers, and the overlays left of them."""

import bisect
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from sassview.analysis.lanes import AFTER, BEFORE, Group, LaneKind
from sassview.model.overlays.overlay import Place
from sassview.paint import cells, code
from sassview.paint.listing.columns import ColumnsPainter
from sassview.paint.listing.listing_layout import Emphasis, ListingLayout
from sassview.paint.listing.painter import shade_row
from sassview.paint.style import Style
from sassview.paint.theme import HEAT_LEVELS, colour, ink_on, quiet
from sassview.sass import tokens

LANE_WIDTHS = (0.5, 0.75, 1, 1.5, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 20)
NARROW_WIDTH, WIDE_WIDTH = 10, 16
_FEW_LANES, _LEAST_FOR_FEW, _GAP = 7, 6, 5
# These stand last and never scroll, so that they are in sight together with the general registers.
PINNED = (LaneKind.PRED, LaneKind.SCOREBOARD, LaneKind.GSB)
_SHORT_TITLES: dict[LaneKind, str] = {
    kind: kind.value for kind in LaneKind if kind not in (LaneKind.GPR, LaneKind.STACK)
}


Spans = Collection[tuple[float, float]]  # each from left to right
Levels = Callable[[NDArray[np.int64]], NDArray[np.uint8]]  # for some rows, a colour for each general lane


class Strip(NamedTuple):
    """Where a group stands, from the right of the overlays' columns."""

    group: Group
    left: float
    lanes_left: float  # after its count, if that is shown
    lane_width: float
    right: float
    lanes: Sequence[int]  # those of its group that are shown

    @property
    def pinned(self) -> bool:
        return self.group.kind in PINNED


class HeatmapPainter:
    """Paints the right side of the listing: the overlays' columns, lanes that scroll, and pinned lanes."""

    def __init__(
        self,
        layout: ListingLayout,
        style: Style,
        lane_width: float,
        levels: Levels | None = None,
        columns: Collection[str] = (),
        kept: NDArray[np.bool_] | None = None,
    ) -> None:
        """A `lane_width` of 0 leaves only counts. `levels` colours each cell in place of its row's heat.

        Of the lanes that scroll, those that are not `kept` take no room.
        """
        self.layout, self.style, self.lane_width, self._levels = layout, style, lane_width, levels
        self.kept = kept
        self._lettered = lane_width >= cells.LETTERED_WIDTH
        # The pressure comes last, beside the lanes that it counts.
        shown = sorted(layout.overlays(Place.LISTING, columns), key=lambda values: values is layout.pressure)
        # The hues have one meaning at a time: the causes of time, or else what the lanes are coloured by.
        self._is_grey = any(each.parts for each in shown)
        self.overlays = ColumnsPainter(
            shown, style, shown if self._is_grey else [layout.pressure] * bool(levels)
        )
        self.fixed_width = self.overlays.width
        self.strips: list[Strip] = []
        x, digit = 0.0, code.advance(style.small_font)
        for number, group in enumerate(sorted(layout.groups, key=lambda each: each.kind in PINNED)):
            lanes: Sequence[int] = group.lanes
            if kept is not None and group.kind not in PINNED:
                lanes = (np.flatnonzero(kept[group.lanes.start : group.lanes.stop]) + lanes[0]).tolist()
            if number and not lanes:
                self.strips.append(Strip(group, x, x, 0, x, lanes))
                continue
            counted = number and (self._lettered or not lane_width)
            start = x + style.snap(_GAP + (self._digits(group) * style.character + _GAP if counted else 0))
            width = max(lane_width, _LEAST_FOR_FEW if len(lanes) <= _FEW_LANES else 2 if number else 0)
            if number and len(lanes) > 2 * _FEW_LANES and lane_width < NARROW_WIDTH:
                width = min(width, 3)  # the general registers have the first claim on the room
            width = 0 if not lane_width else width if width < 2 else style.snap(width)
            least = max(16, len(group.kind.value) * digit + _GAP + 2)
            right = style.snap(max(start + width * len(lanes) + _GAP, x + least)) if number or width else x
            self.strips.append(Strip(group, x, start, width, right, lanes))
            x = right
        self.width = self.fixed_width + x
        self.pinned_width = sum(strip.right - strip.left for strip in self.strips if strip.pinned)
        self.essential_width = self.fixed_width + self.strips[0].right + self.pinned_width

    @staticmethod
    def _digits(group: Group) -> int:
        return max(2, len(str(len(group.lanes))))

    def _placed(self, area: QRectF, scroll: float) -> Iterator[tuple[Strip, float, QRectF]]:
        """Each strip with the x from which it is measured, and the part of the area that it may use."""
        left, right = area.left() + self.fixed_width, min(area.right(), area.left() + self.width)
        edge = max(left, right - self.pinned_width)
        for strip in self.strips:
            if strip.pinned:
                origin = edge - (self.width - self.fixed_width - self.pinned_width)
                yield strip, origin, QRectF(edge, area.top(), area.right() - edge, area.height())
            else:
                origin = left - (self.style.snap(scroll) if scroll else 0)
                yield strip, origin, QRectF(left, area.top(), edge - left, area.height())

    def lane_at(self, x: float, room: float, scroll: float) -> int | None:
        """`x` is measured from the left of the heatmap, which is `room` wide."""
        for (_, _, start, width, _, lanes), origin, part in self._placed(QRectF(0, 0, room, 1), scroll):
            number = (x - origin - start) // width if width else -1
            if part.left() <= x < part.right() and 0 <= number < len(lanes):
                return lanes[int(number)]
        return None

    def lane_place(self, lane: int, area: QRectF, scroll: float) -> tuple[QRectF, QRectF]:
        """Where a lane is, and the part of the area in which it can be seen."""
        strip, origin, part = next(each for each in self._placed(area, scroll) if lane in each[0].group.lanes)
        left = origin + strip.lanes_left + bisect.bisect_left(strip.lanes, lane) * strip.lane_width
        return QRectF(left, area.top(), strip.lane_width, area.height()), part

    def _paint_heading(
        self, painter: QPainter, strip: Strip, origin: float, area: QRectF, taken: Spans
    ) -> None:
        (group, left, start, width, right, lanes), style, theme = strip, self.style, self.style.theme
        digit, baseline = code.advance(style.small_font), area.top() + style.pitch + style.baseline - 2
        painter.fillRect(QRectF(origin + left, area.top(), 1, area.height()), colour(theme.border))
        fits = len(group.kind.name) * digit + _GAP < right - left
        title = group.kind.name if fits else _SHORT_TITLES.get(group.kind, group.kind.name)
        x = max(origin + left, min(area.left(), origin + right - len(title) * digit - 2 * _GAP)) + _GAP - 1
        painter.setPen(colour(theme.text))
        end = x + len(title) * digit
        if area.left() <= x and end <= area.right() and not any(a < end and x < b for a, b in taken):
            painter.drawText(QPointF(x, area.top() + style.baseline + 1), title)
        painter.setPen(colour(theme.muted))
        if start - left > 2 * _GAP:
            painter.drawText(QPointF(origin + start - _GAP - digit, baseline), "#")
        labels = [str(n) for n in range(len(group.lanes))]
        if group.kind is LaneKind.STACK:  # a slot is headed by its offset
            labels = [f"{at:x}" for at in self.layout.lanes.offsets]
        need = len(labels[-1]) * digit + (0 if len(group.lanes) <= _FEW_LANES else 3)
        labels = [labels[each - group.lanes.start] for each in lanes]
        step = next(
            (step for step in (1, 2, 4, 8, 16, 32, 64) if step * width >= need * (1.5 if step > 1 else 1)), 0
        )
        for number in range(0, len(lanes), step) if step and group.kind is not LaneKind.CC else ():
            centre = origin + start + (number + 0.5) * width
            half = len(labels[number]) * digit / 2
            if area.left() <= centre - half and centre + half < min(origin + right, area.right()):
                painter.drawText(QPointF(centre - half, baseline), labels[number])
            painter.fillRect(QRectF(centre - 0.5, area.bottom() - 4, 1, 3), colour(theme.border))
        for gap in (np.flatnonzero(np.diff(lanes) > 1) + 1).tolist():  # lanes are hidden here
            painter.fillRect(
                QRectF(origin + start + gap * width - 1, area.bottom() - 3, 2, 2), colour(theme.muted)
            )

    def paint_header(
        self,
        painter: QPainter,
        area: QRectF,
        scroll: float,
        lane: int | None,
        value: str = "",
        taken: Spans = (),
    ) -> None:
        """`value` names what the lit lane holds. A title gives way to the spans that are `taken`."""
        style, theme = self.style, self.style.theme
        painter.save()
        painter.setClipRect(area)
        painter.fillRect(area, colour(theme.panel))
        painter.fillRect(QRectF(area.left(), area.bottom() - 1, area.width(), 1), colour(theme.border))
        self.overlays.paint_header(painter, area)
        painter.setFont(style.small_font)
        for strip, origin, part in self._placed(area, scroll):
            if strip.right > strip.left and strip.group.lanes:
                painter.setClipRect(part)
                self._paint_heading(painter, strip, origin, part, taken)
        painter.setClipRect(area)
        if lane is not None and self.lane_width:
            name, (place, part) = self.layout.lanes.names[lane], self.lane_place(lane, area, scroll)
            name = f"{name} {tokens.elided(value, 24)}".rstrip()
            width = len(name) * code.advance(style.small_font) + 8
            left = max(
                area.left(), min(max(part.left(), place.center().x() - width / 2), part.right() - width)
            )
            tag = QRectF(left, area.top() + style.pitch, width, style.pitch - 1)
            painter.fillRect(tag, colour(theme.accent))
            painter.setPen(ink_on(colour(theme.accent)))
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, name)
        painter.restore()

    def paint(self, painter: QPainter, area: QRectF, shown: range, scroll: float, emphasis: Emphasis) -> None:
        style, theme, lines = self.style, self.style.theme, self.layout.lines
        rows, is_label = lines.rows[shown.start : shown.stop], lines.is_label[shown.start : shown.stop]
        bands = [
            (row, area.top() + number * style.pitch)
            for number, (row, label) in enumerate(zip(rows.tolist(), is_label.tolist(), strict=True))
            if not label
        ]
        painter.save()
        painter.setClipRect(area)
        painter.fillRect(area, colour(theme.base))
        painter.setFont(style.font)
        self.overlays.paint(painter, area, rows.tolist(), is_label.tolist())
        painter.setPen(colour(theme.muted))
        for strip, origin, part in self._placed(area, scroll):
            painter.setClipRect(part)
            if strip.lane_width:
                self._paint_lanes(painter, part, origin, strip, rows, is_label, emphasis.sliced)
            if strip.right > strip.left:
                painter.fillRect(
                    QRectF(origin + strip.left, area.top(), 1, area.height()), colour(theme.border)
                )
            x, digits = origin + strip.left + _GAP, self._digits(strip.group)
            whole = part.left() <= x <= part.right() - digits * style.character
            for row, top in bands if whole and strip.lanes_left - strip.left > 2 * _GAP else ():
                if count := strip.group.counts[row]:
                    painter.drawText(QPointF(x, top + style.baseline), f"{count:{digits}}")
            if emphasis.group and strip.group.kind is LaneKind.GPR:
                for is_lit, run in groupby(strip.lanes, emphasis.group.__contains__):
                    lanes = list(run)
                    left, width = (
                        origin + strip.lanes_left + strip.lanes.index(lanes[0]) * strip.lane_width,
                        len(lanes) * strip.lane_width,
                    )
                    if not is_lit:
                        painter.fillRect(
                            QRectF(left, area.top(), width, area.height()), colour(theme.base, 205)
                        )
        if emphasis.lane is not None and self.lane_width:
            place, part = self.lane_place(emphasis.lane, area, scroll)
            painter.setClipRect(part)
            lit = place.adjusted(-1, 0, 1, 0)
            painter.fillRect(lit, colour(theme.accent, 60))
            for edge in (lit.left(), lit.right() - 1):
                painter.fillRect(QRectF(edge, lit.top(), 1, lit.height()), colour(theme.accent))
        painter.setClipRect(area)
        for number in np.flatnonzero(~emphasis.sliced[rows]).tolist() if emphasis.sliced is not None else ():
            figures = QRectF(area.left(), area.top() + number * style.pitch, self.fixed_width, style.pitch)
            painter.fillRect(figures, colour(theme.base, 185))
        for row, top in bands:
            shade_row(painter, QRectF(area.left(), top, area.width(), style.pitch), row, emphasis, style)
        painter.restore()

    def _paint_lanes(
        self,
        painter: QPainter,
        area: QRectF,
        origin: float,
        strip: Strip,
        rows: NDArray[np.int64],
        is_label: NDArray[np.bool_],
        sliced: NDArray[np.bool_] | None,
    ) -> None:
        style, left, width = self.style, origin + strip.lanes_left, strip.lane_width
        skipped = max(0, int((area.left() - left) // width))
        lanes = list(strip.lanes[skipped : max(0, int((area.right() - left) // width) + 1)])
        if not lanes or not len(rows):
            return
        shown = self.layout.lanes.cells[rows][:, lanes]
        # A line of labels carries on the bars that enter the instruction below it.
        shown[is_label] = np.where(shown[is_label] & BEFORE, BEFORE | AFTER, 0)
        dimmed, theme = None, quiet(style.theme) if self._is_grey else style.theme
        if self._is_grey:
            levels = np.full((1, 1), HEAT_LEVELS - 1, np.uint8)
            if strip.group.kind is LaneKind.GPR:
                dimmed = self.layout.alternation(np.maximum(0, rows - is_label))[:, lanes]
        elif strip.group.kind in style.theme.lanes:
            levels = np.full((1, 1), cells.fixed_level(style.theme, strip.group.kind), np.uint8)
        else:
            above = np.maximum(0, rows - is_label)  # so does the colour of a line of labels
            levels = self._levels(above)[:, lanes] if self._levels else self.layout.heat[rows, None]
            dimmed = self.layout.alternation(above)[:, lanes]
        size = math.ceil(width * style.ratio - 0.01), round(style.pitch * style.ratio)
        faint = None
        if sliced is not None:
            faint = np.ones(shown.shape, bool)
            if strip.group.kind not in (LaneKind.SCOREBOARD, LaneKind.GSB):
                faint = self.layout.outside(sliced, np.maximum(0, rows - is_label), lanes)
        picture = cells.image(shown, levels, theme, size, self._lettered, dimmed, faint)
        # Lanes that are no whole number of pixels wide are blended, so that none drops out.
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, size[0] != width * style.ratio)
        painter.drawImage(
            QRectF(left + skipped * width, area.top(), len(lanes) * width, len(rows) * style.pitch), picture
        )
