"""Paints one side of two aligned listings: its text, its heatmap, and what changed."""

import copy
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from sassview.analysis.compare.alignment import Line, Mark
from sassview.analysis.flow.control_flow import EdgeKind
from sassview.analysis.lanes import LaneKind
from sassview.features.export.reading import Form
from sassview.paint.code import Typesetter
from sassview.paint.listing.heatmap import LANE_WIDTHS, PINNED, HeatmapPainter
from sassview.paint.listing.lines import Lines
from sassview.paint.listing.listing_layout import Emphasis, ListingLayout
from sassview.paint.listing.painter import ListingPainter, Pseudo
from sassview.paint.listing.widths import Widths
from sassview.paint.pseudo_text import Script
from sassview.paint.style import Style
from sassview.paint.theme import colour
from sassview.sass.instruction import Instruction
from sassview.sass.tokens import Role

_LEAST_TEXT, _LEAST_BESIDE_NUMBERS = 34, 24  # characters
_ROOM_FOR_ALL_LANES = 680  # pixels; a narrower side has a smaller font, and no uniform lanes or stack


def _spans(instruction: Instruction) -> list[tuple[int, int]]:
    """The column and length of the guard with the opcode, and then of each operand."""
    end = instruction.text.find(instruction.mnemonic) + len(instruction.mnemonic)
    spans = [(0, end)]
    for operand in instruction.operands:
        start = instruction.text.find(operand, end)
        spans.append((start, len(operand)))
        end = start + len(operand)
    return spans


class Side:
    """The old or the new function of a comparison."""

    def __init__(
        self,
        layout: ListingLayout,
        style: Style,
        width: float,
        *,
        new: bool,
        other: ListingLayout,
        columns: Collection[str] = (),
        by_group: bool = False,
        script: Script | None = None,
        form: Form = Form.SASS,
    ) -> None:
        # The two sides must stay level line by line, so neither has label lines or branch arrows.
        layout = copy.copy(layout)
        layout.lines, layout.gutter = Lines(layout.listing, labelled=False), None
        if width < _ROOM_FOR_ALL_LANES:
            layout.groups = [each for each in layout.groups if each.kind in (LaneKind.GPR, *PINNED)]
            style = replace(style, condensed=True)
        self.layout, self.style, self._new, self._other = layout, style, new, other.listing
        self.text = ListingPainter(layout, style)
        # The lanes get two pixels each where the text leaves that, and else one.
        widths = Widths(layout, style, columns)
        needs = [widths.heatmap(each).essential_width for each in (2, 1)]
        least = self.text.code_x + _LEAST_TEXT * style.character
        # A column of numbers comes before the last operands, and is shown whole or not at all.
        room = width - self.text.code_x - _LEAST_BESIDE_NUMBERS * style.character
        ends = map(sum, widths.heatmap(0).overlays.spans)
        numbers = max((end for end in ends if end <= room), default=0)
        self._left = style.snap(
            min(
                self.text.usual_width,
                width - numbers - 1.5 * style.character,  # with room for the mark of hidden columns
                max(width - needs[0], min(least + 12 * style.character, width - needs[1]), least),
                max(width - widths.heatmap(LANE_WIDTHS[0]).essential_width, width - room),
            )
        )
        levels = partial(layout.group_levels, theme=style.theme) if by_group and layout.has_kinds else None
        if script and form is not Form.SASS:
            shares = widths.shares(width - self.text.code_x, lanes=True)
            self._left = style.snap(max(self._left, self.text.code_x + shares.text))
            self.text = ListingPainter(layout, style, pseudo=Pseudo(script, form, shares.sass))
        self.heatmap = HeatmapPainter(layout, style, widths.of_lanes(width - self._left), levels, columns)
        self.overflow = max(0, self.heatmap.width - (width - self._left))

    def paint(
        self, painter: QPainter, area: QRectF, lines: Sequence[Line | None], scroll: float, emphasis: Emphasis
    ) -> None:
        """None stands for a line that the caller paints."""
        style, scroll = self.style, min(scroll, self.overflow)
        left, lanes = area.left() + self._left, area.width() - self._left
        self.text.paint_header(painter, QRectF(area.left(), 0, self._left, style.header), 0)
        self.heatmap.paint_header(painter, QRectF(left, 0, lanes, style.header), scroll, None)
        rows = [(at, line and (line.new if self._new else line.old)) for at, line in enumerate(lines)]
        for _, members in groupby(
            ((at, row) for at, row in rows if row is not None), lambda each: each[1] - each[0]
        ):
            run = list(members)
            top, height, shown = (
                style.header + run[0][0] * style.pitch,
                len(run) * style.pitch,
                range(run[0][1], run[-1][1] + 1),
            )
            self.text.paint(painter, QRectF(area.left(), top, self._left, height), shown, 0, emphasis)
            self.heatmap.paint(painter, QRectF(left, top, lanes, height), shown, scroll, emphasis)
        painter.save()
        painter.setClipRect(QRectF(area.left(), style.header, self._left, area.height()))
        painter.setFont(style.font)
        for (at, row), line in zip(rows, lines, strict=True):
            if line and line.mark is not Mark.SAME:
                self._mark(
                    painter,
                    QRectF(area.left(), style.header + at * style.pitch, self._left, style.pitch),
                    line,
                    row,
                )
        painter.restore()

    def _mark(self, painter: QPainter, band: QRectF, line: Line, row: int | None) -> None:
        style, theme = self.style, self.style.theme
        if row is None:
            painter.fillRect(band, colour(theme.panel))
            return
        ink = {
            Mark.ADDED: theme.edges[EdgeKind.TAKEN],
            Mark.REMOVED: theme.roles[Role.LABEL],
            Mark.MOVED: theme.accent,
        }.get(line.mark, theme.warning)
        painter.fillRect(band, colour(ink, 44 if line.mark in (Mark.ADDED, Mark.REMOVED) else 24))
        painter.setPen(colour(ink))
        painter.drawText(QPointF(band.left() + 3, band.top() + style.baseline), line.mark)
        instruction = self.layout.listing.instructions[row]
        pseudo = self.text.line_of(row)
        end = (
            self.text.pseudo_span(pseudo, 0, len(pseudo.text))
            if pseudo
            else self.text.sass_span(instruction.text, 0, len(instruction.text))
        )
        if line.mark in (Mark.RETIMED, Mark.MOVED):
            remark = "// " + " ".join(self.layout.listing.control_text(row).split())
            if line.elsewhere is not None:
                remark = (
                    f"// moved {'from' if self._new else 'to'} {self._other.address_text(line.elsewhere)}"
                )
            typesetter, x = (
                Typesetter(theme, style.character),
                band.left() + sum(end) + style.character,
            )
            typesetter.text(x, band.top() + style.baseline, remark, ink)
            typesetter.flush(painter, band)
        other = line.old if self._new else line.new
        if other is None or self._other.instructions[other].opcode != instruction.opcode:
            return  # nearly all would be boxed
        for at, (column, length) in enumerate(_spans(instruction), -1):
            x, width = self.text.sass_span(instruction.text, column, length)
            if at in line.operands and (self.text.form is Form.SASS or x + width < self.text.rule_x):
                box = QRectF(band.left() + x - 1, band.top() + 1, width + 2, band.height() - 2)
                painter.fillRect(box, colour(ink, 56))
                painter.fillRect(QRectF(box.left(), box.bottom() - 1, box.width(), 2), colour(ink))
