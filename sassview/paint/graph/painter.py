"""Paints a laid-out graph, for the window and for export."""

import bisect
from collections import Counter
from collections.abc import Collection, Hashable, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from sassview.analysis.flow.control_flow import EdgeKind
from sassview.graph.diagram import CHARACTER, HEADER, LINE, PADDING, Box, Frame, Link
from sassview.graph.layout import Layout
from sassview.graph.regions import Shape
from sassview.model.overlays.overlay import Overlay
from sassview.model.study import Study
from sassview.paint import code, legend
from sassview.paint.edges import Arrow
from sassview.paint.graph import tints
from sassview.paint.graph.tints import Figure, Shading, Tint, Tinting
from sassview.paint.theme import Theme, blend, colour, ink_on
from sassview.sass import tokens
from sassview.sass.tokens import Role

_TEXT_ZOOM, _TITLE_ZOOM = 0.42, 0.12  # below these, less is drawn
_RADIUS = 6


def _version(tint: Tint, study: Study) -> Hashable:
    return tint.version(study) if isinstance(tint, Overlay) else None


class GraphPainter:
    """Paints the boxes, frames and arrows of one layout, and finds what lies at a point."""

    def __init__(self, study: Study, layout: Layout) -> None:
        self.analysis, self.layout = study.analysis, layout
        self.study = study  # the window puts another of the same analysis in its place
        self.bounds = QRectF(0, 0, layout.width, layout.height)
        self.boxes = {box: QRectF(*place) for box, place in layout.boxes.items()}
        self.frames = {frame: QRectF(*place) for frame, place in layout.frames.items()}
        self._arrows = {link: Arrow(spline, link.kind) for link, spline in layout.links.items()}
        self._hits: tuple[Sequence[int], set[Box]] = (), set()  # sorted rows, and the boxes that hold them
        self._tintings: dict[Tint, Tinting] = {}
        self._tinted_for: dict[Tint, Hashable] = {}

    def _heat(self, link: Link) -> float:
        """How often a profiled launch can have taken it, against the most that any instruction ran."""
        measured, blocks = self.study.measured, self.analysis.flow.blocks
        if not measured or not (executed := measured.counts.get("executed")):
            return 0
        most = self.study.remember(GraphPainter._heat, lambda: max(executed) or 1)
        return min(executed[blocks[box.region.entry].start] for box in (link.source, link.target)) / most

    def tinting(self, tint: Tint) -> Tinting:
        """The first call for an overlay may take long, so the window makes it off the GUI thread."""
        if not self.has_tinting(tint):
            study = self.study
            version = _version(tint, study)
            self._tintings[tint], self._tinted_for[tint] = tints.work_out(tint, study, self.boxes), version
        return self._tintings[tint]

    def has_tinting(self, tint: Tint) -> bool:
        return tint in self._tintings and self._tinted_for.get(tint) == _version(tint, self.study)

    def mark_changes(self, rows: Collection[int]) -> None:
        counts = Counter(map(self.box_of_row, rows))
        figures = {box: Figure(0.75, f"{count:,} changed") for box, count in counts.items() if box}
        self._tintings[Shading.CHANGES] = Tinting(figures)

    def legend(self, theme: Theme, tint: Tint) -> list[legend.Item]:
        hottest = self.tinting(tint).hottest
        return [*legend.edge_kinds(theme), *([legend.scale(theme, "0", hottest)] if hottest else [])]

    def box_at(self, point: QPointF) -> Box | None:
        return next((box for box, place in self.boxes.items() if place.contains(point)), None)

    def frame_at(self, point: QPointF) -> Frame | None:
        return next((frame for frame, place in reversed(self.frames.items()) if place.contains(point)), None)

    def row_at(self, point: QPointF) -> int | None:
        box = self.box_at(point)
        number = int((point.y() - self.boxes[box].top() - HEADER - 4) // LINE) if box else -1
        return box.lines[number].row if box and 0 <= number < len(box.lines) else None

    def box_of_row(self, row: int) -> Box | None:
        return self.layout.diagram.box_of.get(self.analysis.flow.block_at(row))

    def place_of_row(self, row: int) -> QRectF | None:
        """The line that shows a row, or the line or box that hides it."""
        box = self.box_of_row(row)
        if box is None:
            return None
        place = self.boxes[box]
        if box.folded:
            return place
        number = next(at for at, line in enumerate(box.lines) if row == line.row or row in line.hidden)
        return QRectF(place.left(), place.top() + HEADER + 4 + number * LINE, place.width(), LINE)

    def paint(
        self,
        painter: QPainter,
        theme: Theme,
        area: QRectF,
        tint: Tint,
        *,
        zoom: float = 1,
        cursor: int = -1,
        hits: Sequence[int] = (),
    ) -> None:
        """Draws what lies in `area`, in the graph's own coordinates."""
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(code.font_with_advance(CHARACTER))
        current = self.box_of_row(cursor) if cursor >= 0 else None
        typesetter = code.Typesetter(theme, CHARACTER)
        for frame, place in self.frames.items():
            if place.intersects(area):
                ink = _paint_frame(painter, frame, place, theme)
                if zoom >= _TITLE_ZOOM:
                    typesetter.text(place.left() + PADDING, place.top() + 17, f"▾ {frame.title}", ink)
        for link, arrow in self._arrows.items():
            if arrow.bounds.intersects(area):
                arrow.paint(
                    painter,
                    theme,
                    lit=current in (link.source, link.target),
                    thin=zoom < 0.7,
                    heat=self._heat(link),
                )
        figures = (self._tintings.get(tint) or self.tinting(tint)).figures
        for box, place in self.boxes.items():
            if place.adjusted(-8, -8, 8, 8).intersects(area):
                heat, badge = figures.get(box, Figure())
                fill = theme.heat_colour(heat) if heat else colour(theme.raised)
                _paint_box(painter, box, place, fill, theme, lit=box is current, far=zoom < _TEXT_ZOOM)
                if zoom >= _TEXT_ZOOM:
                    _set_header(typesetter, box, place, ink_on(fill).name(), badge)
                    self._set_lines(painter, typesetter, box, place, area, theme)
                elif zoom >= _TITLE_ZOOM:
                    _paint_large_title(painter, box, place, ink_on(fill), zoom)
        self._paint_hits(painter, theme, area, hits, zoom)
        if current and not current.folded and (line := self.place_of_row(cursor)):
            painter.fillRect(line, colour(theme.accent, 60))
        typesetter.flush(painter)
        painter.restore()

    def _paint_hits(
        self, painter: QPainter, theme: Theme, area: QRectF, hits: Sequence[int], zoom: float
    ) -> None:
        """Outlines each box with a hit, and marks the line that shows or hides it."""
        if hits is not self._hits[0]:
            by_block = dict.fromkeys(map(self.analysis.flow.block_at, hits))
            boxes = {box for block in by_block if (box := self.layout.diagram.box_of.get(block))}
            self._hits = hits, boxes
        for box in self._hits[1]:
            if (place := self.boxes[box]).intersects(area):
                painter.setPen(QPen(colour(theme.warning), max(2, 2 / max(zoom, 0.05))))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(place.adjusted(-3, -3, 3, 3), _RADIUS + 2, _RADIUS + 2)
                for number, line in enumerate(box.lines if zoom >= _TEXT_ZOOM else ()):
                    rows = line.hidden if line.row is None else range(line.row, line.row + 1)
                    if bisect.bisect_left(hits, rows.start) < bisect.bisect_left(hits, rows.stop):
                        top = place.top() + HEADER + 4 + number * LINE
                        painter.fillRect(
                            QRectF(place.left(), top, place.width(), LINE), colour(theme.warning, 60)
                        )

    def _set_lines(
        self,
        painter: QPainter,
        typesetter: code.Typesetter,
        box: Box,
        place: QRectF,
        area: QRectF,
        theme: Theme,
    ) -> None:
        listing, x, top = self.analysis.listing, place.left() + PADDING, place.top() + HEADER + 4
        first = max(0, int((area.top() - top) // LINE))
        for number, (text, row, _) in enumerate(
            box.lines[first : max(0, int((area.bottom() - top) // LINE) + 1)], first
        ):
            baseline = top + number * LINE + 12
            if row is not None:
                typesetter.text(x, baseline, listing.address_text(row), theme.muted)
                typesetter.instruction(x + (listing.address_digits + 2) * CHARACTER, baseline, text)
            elif box.folded:
                typesetter.text(x, baseline, text, theme.roles[Role.OPCODE] if number else theme.text)
            else:
                painter.fillRect(
                    QRectF(place.left() + 1, baseline - 12, place.width() - 2, LINE), colour(theme.raised)
                )
                typesetter.text(place.center().x() - len(text) * CHARACTER / 2, baseline, text, theme.muted)


def _set_header(typesetter: code.Typesetter, box: Box, place: QRectF, ink: str, badge: str) -> None:
    baseline, title = place.top() + 15.5, f"▸ {box.title}" if box.folded else box.title
    room = round((place.width() - 2 * PADDING) / CHARACTER) - 1
    if badge and len(title) + len(badge) > room:  # only the number fits, and the title gives way to it
        badge = badge.partition(" ")[0]
        title = tokens.elided(title, room - len(badge))
    typesetter.text(place.left() + PADDING, baseline, title, ink)
    if badge:
        typesetter.text(place.right() - PADDING - len(badge) * CHARACTER, baseline, badge, ink)


def _paint_frame(painter: QPainter, frame: Frame, place: QRectF, theme: Theme) -> str:
    inks = {Shape.LOOP: theme.edges[EdgeKind.BACK], Shape.SUBROUTINE: theme.edges[EdgeKind.CALL]}
    ink = inks.get(frame.region.shape, theme.muted)
    painter.setPen(QPen(colour(ink, 130), 1.2))
    painter.setBrush(colour(ink, 12))
    painter.drawRoundedRect(place, 10, 10)
    return ink


def _paint_box(
    painter: QPainter, box: Box, place: QRectF, fill: QColor, theme: Theme, *, lit: bool, far: bool
) -> None:
    outline = QPen(blend(colour(theme.border), colour(theme.muted), 0.4), 1)
    if box.region.shape is Shape.LOOP:
        outline = QPen(colour(theme.edges[EdgeKind.BACK]), 2)
    painter.setPen(outline)
    painter.setBrush(colour(theme.panel))
    if box.folded:  # a stack of cards
        painter.drawRoundedRect(place.translated(5, 5), _RADIUS, _RADIUS)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill if far or box.stub else colour(theme.panel))
    painter.drawRoundedRect(place, _RADIUS, _RADIUS)
    if not (far or box.stub):
        painter.setBrush(fill)
        painter.drawRoundedRect(QRectF(place.left(), place.top(), place.width(), HEADER), _RADIUS, _RADIUS)
        painter.drawRect(QRectF(place.left(), place.top() + HEADER / 2, place.width(), HEADER / 2))
    if lit:
        outline = QPen(colour(theme.accent), 8 if far else 2.5)
    painter.setPen(outline)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(place, _RADIUS, _RADIUS)


def _paint_large_title(painter: QPainter, box: Box, place: QRectF, ink: QColor, zoom: float) -> None:
    title = box.gist or box.title.partition(" .")[0]
    size = min(1 / zoom, (place.width() - 12) / (len(title) * CHARACTER), place.height() / LINE)
    painter.save()
    painter.translate(place.center())
    painter.scale(size, size)
    painter.setPen(ink)
    painter.drawText(QPointF(-len(title) * CHARACTER / 2, 4), title)
    painter.restore()
