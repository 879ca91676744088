"""Paints a laid-out graph, for the window and for export."""

import bisect
from collections import Counter
from collections.abc import Collection, Hashable, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from sassview.analysis.flow.control_flow import EdgeKind
from sassview.features.export.reading import AS_SASS, Reading
from sassview.graph.boxes import CHARACTER, HEADER, LINE, PADDING, Box, Line
from sassview.graph.diagram import Frame, Link
from sassview.graph.layout import Layout
from sassview.graph.regions import Shape
from sassview.model.naming.subjects import Subject
from sassview.model.overlays.live import LIVE
from sassview.model.overlays.overlay import Overlay
from sassview.model.pseudo.line import Piece
from sassview.model.study import Study
from sassview.paint import code, legend, pseudo_text
from sassview.paint.edges import Arrow
from sassview.paint.graph import tints
from sassview.paint.graph.tints import Figure, Shading, Tint, Tinting
from sassview.paint.pseudo_text import FOLDED, OUTSIDE_SLICE
from sassview.paint.theme import Theme, blend, colour, faded, ink_on
from sassview.sass import tokens
from sassview.sass.tokens import Role

_TEXT_ZOOM, _TITLE_ZOOM = 0.42, 0.12  # below these, less is drawn
_RADIUS = 6


def _version(tint: Tint, study: Study) -> Hashable:
    return tint.version(study) if isinstance(tint, Overlay) else None


class GraphPainter:
    """Paints the boxes, frames and arrows of one layout, and finds what lies at a point."""

    def __init__(self, study: Study, layout: Layout, reading: Reading = AS_SASS) -> None:
        """`reading` is the one that the layout was made for."""
        self.analysis, self.layout, self.reading = study.analysis, layout, reading
        self._sliced: tuple[frozenset[int] | None, set[Box | None]] = (
            None,
            set(),
        )  # and the boxes with its rows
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
        return [
            *legend.edge_kinds(theme, {link.kind for link in self._arrows}),
            *([legend.scale(theme, "  0", hottest)] if hottest else []),
        ]

    def box_at(self, point: QPointF) -> Box | None:
        return next((box for box, place in self.boxes.items() if place.contains(point)), None)

    def frame_at(self, point: QPointF) -> Frame | None:
        return next((frame for frame, place in reversed(self.frames.items()) if place.contains(point)), None)

    def _line_at(self, point: QPointF) -> Line | None:
        box = self.box_at(point)
        number = int((point.y() - self.boxes[box].top() - HEADER - 4) // LINE) if box else -1
        return box.lines[number] if box and 0 <= number < len(box.lines) else None

    def row_at(self, point: QPointF) -> int | None:
        line = self._line_at(point)
        return line.row if line else None

    def word_at(self, point: QPointF) -> Piece | tokens.Token | None:
        """A piece of pseudo-code, or a token of SASS."""
        box, line = self.box_at(point), self._line_at(point)
        if box is None or line is None or line.row is None:
            return None
        column = (point.x() - self._code_x(self.boxes[box])) / CHARACTER
        if line.pseudo and column >= box.pseudo_column and self.reading.code:
            return pseudo_text.piece_at(self.reading.code.line(line.row), column - box.pseudo_column)
        words = tokens.tokenize(line.text)
        return next((each for each in words if each.column <= column < each.column + len(each.text)), None)

    def cut_line_at(self, point: QPointF) -> str:
        """All of the pseudo-code there, if its box shows only the start."""
        line, source = self._line_at(point), self.reading.code
        if line is None or line.row is None or source is None or not isinstance(self.word_at(point), Piece):
            return ""
        return "" if (whole := source.line(line.row).text) == line.pseudo else whole

    def _code_x(self, place: QRectF) -> float:
        return place.left() + PADDING + (self.analysis.listing.address_digits + 2) * CHARACTER

    def box_of_row(self, row: int) -> Box | None:
        return self.layout.diagram.box_of.get(self.analysis.flow.block_at(row))

    def place_of_row(self, row: int) -> QRectF | None:
        """The line that shows a row, or the line or box that hides it. A folded row is at the next line."""
        box = self.box_of_row(row)
        if box is None:
            return None
        place = self.boxes[box]
        if box.folded:
            return place
        ends = (line.hidden.stop - 1 if line.row is None else line.row for line in box.lines)
        number = next((at for at, end in enumerate(ends) if end >= row), None)
        if number is None:
            return QRectF(place.left(), place.top(), place.width(), HEADER)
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
        sliced: frozenset[int] | None = None,
        subject: Subject | None = None,
        weights: bool = False,
    ) -> None:
        """Draws what lies in `area`, in the graph's own coordinates. What is not `sliced` fades."""
        if sliced is not None and sliced is not self._sliced[0]:
            blocks = set(map(self.analysis.flow.block_at, sliced))
            self._sliced = sliced, set(map(self.layout.diagram.box_of.get, blocks))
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
                outside = sliced is not None and box not in self._sliced[1]
                fill = theme.heat_colour(heat) if heat and not outside else colour(theme.raised)
                ink = faded(theme.muted, theme, 0.3) if outside else ink_on(fill).name()
                painter.setOpacity(0.45 if outside else 1)
                body = fill if box.stub else colour(theme.panel)
                if zoom < _TEXT_ZOOM:  # every large region has a high peak, so its weight says more
                    body = fill if tint is not LIVE or outside else _weighted(box, theme)
                _paint_box(painter, box, place, fill, body, theme, lit=box is current, far=zoom < _TEXT_ZOOM)
                painter.setOpacity(1)
                if zoom >= _TEXT_ZOOM:
                    _set_header(typesetter, box, place, ink, badge)
                    self._set_lines(painter, typesetter, box, place, area, theme, sliced, subject)
                elif zoom >= _TITLE_ZOOM and not (weights and box.share):
                    _paint_large_title(painter, box, place, colour(ink) if outside else ink_on(body), zoom)
        if zoom < _TEXT_ZOOM and weights:
            self._paint_weights(painter, theme, zoom)
        self._paint_hits(painter, theme, area, hits, zoom)
        if current and not current.folded and (line := self.place_of_row(cursor)):
            painter.fillRect(line, colour(theme.accent, 60))
        typesetter.flush(painter)
        painter.restore()

    def _paint_weights(self, painter: QPainter, theme: Theme, zoom: float) -> None:
        """Names the regions with the most code or time, however small their boxes are."""
        taken: list[QRectF] = []
        for box in sorted((each for each in self.boxes if each.share), key=lambda each: -each.share):
            tag = QRectF(0, 0, (len(box.gist) + 1) * CHARACTER, LINE + 2)
            tag.moveCenter(self.boxes[box].center() * zoom)
            while any(map(tag.intersects, taken)):
                tag.translate(0, LINE + 3)
            taken.append(tag)
            painter.save()
            painter.scale(1 / zoom, 1 / zoom)
            painter.setPen(colour(theme.border))
            painter.setBrush(colour(theme.panel, 235))
            painter.drawRoundedRect(tag, 3, 3)
            painter.setPen(colour(theme.text))
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, box.gist)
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
        sliced: frozenset[int] | None,
        subject: Subject | None,
    ) -> None:
        top = place.top() + HEADER + 4
        first, last = max(0, int((area.top() - top) // LINE)), max(0, int((area.bottom() - top) // LINE) + 1)
        width = place.width() / box.columns
        for column in range(1, box.columns):
            painter.fillRect(
                QRectF(place.left() + column * width, top, 1, box.column_lines * LINE), colour(theme.border)
            )
        outside = OUTSIDE_SLICE if sliced is not None and box not in self._sliced[1] else 0
        for at, line in enumerate(box.lines):
            column, number = divmod(at, box.column_lines)
            if not first <= number < last:
                continue
            band = QRectF(place.left() + column * width + 1, top + number * LINE, width - 2, LINE)
            x, baseline, text = band.left() - 1 + PADDING, band.top() + 12, line.text
            if line.row is not None:
                self._set_row(painter, typesetter, box, line, band, theme, sliced, subject)
            elif line.is_note:
                painter.fillRect(band, colour(theme.accent, 45))
                typesetter.text(x, baseline, text, faded(theme.text, theme, outside))
            elif box.folded:
                ink = theme.roles[Role.OPCODE] if number else theme.text
                typesetter.text(x, baseline, text, faded(ink, theme, outside))
            else:
                painter.fillRect(band, colour(theme.raised, 110 if outside else 255))
                ink = faded(theme.muted, theme, outside * 0.8)
                typesetter.text(band.center().x() - len(text) * CHARACTER / 2, baseline, text, ink)
            if sliced and not outside and (line.row in sliced or not sliced.isdisjoint(line.hidden)):
                painter.fillRect(QRectF(band.left(), band.top(), 3, LINE), colour(theme.accent))

    def _set_row(
        self,
        painter: QPainter,
        typesetter: code.Typesetter,
        box: Box,
        line: Line,
        band: QRectF,
        theme: Theme,
        sliced: frozenset[int] | None,
        subject: Subject | None,
    ) -> None:
        assert line.row is not None
        pseudo = self.reading.code.line(line.row) if line.pseudo and self.reading.code else None
        if sliced is not None and line.row not in sliced:
            fade = OUTSIDE_SLICE
        else:
            fade = FOLDED if pseudo and pseudo.folded else 0
        x, baseline = self._code_x(band) - 1, band.top() + 12
        address = self.analysis.listing.address_text(line.row)
        typesetter.text(band.left() - 1 + PADDING, baseline, address, faded(theme.muted, theme, fade * 0.8))
        typesetter.instruction(x, baseline, line.text, fade)
        if line.remark:
            typesetter.text(
                x + len(line.text) * CHARACTER, baseline, line.remark, faded(theme.muted, theme, fade)
            )
        if pseudo is None:
            return
        x, pseudo = x + box.pseudo_column * CHARACTER, pseudo_text.cut(pseudo, line.pseudo)
        typesetter.pieces(x, baseline, pseudo_text.coloured(pseudo, theme, fade))
        for piece in pseudo.pieces if subject else ():
            if piece.subject == subject:
                mention = QRectF(x + piece.column * CHARACTER, band.top(), len(piece.text) * CHARACTER, LINE)
                pseudo_text.paint_mention(painter, mention, theme, written=piece.written)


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


def _weighted(box: Box, theme: Theme) -> QColor:
    return blend(colour(theme.border), colour(theme.accent), min(1, box.share**0.5 * 1.6))


def _paint_box(
    painter: QPainter,
    box: Box,
    place: QRectF,
    fill: QColor,
    body: QColor,
    theme: Theme,
    *,
    lit: bool,
    far: bool,
) -> None:
    outline = QPen(blend(colour(theme.border), colour(theme.muted), 0.4), 1)
    if box.region.shape is Shape.LOOP:
        outline = QPen(colour(theme.edges[EdgeKind.BACK]), 2)
    painter.setPen(outline)
    painter.setBrush(colour(theme.panel))
    if box.folded:  # a stack of cards
        painter.drawRoundedRect(place.translated(5, 5), _RADIUS, _RADIUS)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(body)
    painter.drawRoundedRect(place, _RADIUS, _RADIUS)
    if not box.stub:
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
