"""The summary's lines on what a function does: its roles, its main loop, its writes and its reads."""

from sassview.analysis.synchronisation.duties import Duty
from sassview.binary import names
from sassview.features.references import words
from sassview.features.report import purpose
from sassview.graph.captions import count
from sassview.gui.widgets.page import Html, Page, join
from sassview.model.pseudo.code import Code
from sassview.model.pseudo.line import Line
from sassview.model.references import synchronisation
from sassview.model.study import Study
from sassview.paint import pseudo_text

_FIRST_WRITES, _MOST_WRITES, _FIRST_READS, _LONGEST_LINE = 2, 24, 6, 170


def _line(page: Page, line: Line, row: int, most: int) -> Html:
    """In its colours, as a link."""
    pieces, end = list[object](), 0
    for ink, column, text in pseudo_text.coloured(
        pseudo_text.cut(line, names.clipped(line.text, most)), page.theme
    ):
        pieces += [" " * (column - end), page.inked(ink, text)]
        end = column + len(text)
    return page.link(f"row:{row}", page.mono(*pieces))


def roles(page: Page, study: Study) -> None:
    if not (found := synchronisation.of(study.analysis).roles):
        return
    page.heading(page.explained("Named by what their code does. Warps are counted by threadIdx.x.", "Roles"))
    lines = []
    for role in found:
        loop = next((each for each in study.ranked_loops if each.loop.header in role.blocks), None)
        name = page.link(f"row:{role.entry}", page.muted(role.duty) if role.duty is Duty.IDLE else role.duty)
        lines.append(
            (
                page.muted(words.warps(study.analysis, role)),
                join(
                    name,
                    page.muted(" · ") if loop else "",
                    page.link(f"row:{loop.row}", "loop") if loop else "",
                ),
            )
        )
    page.table(lines)


def trip(page: Page, study: Study, code: Code) -> None:
    phrases = purpose.trip(code, study.main_loop) if study.main_loop else []
    if phrases:
        links = (page.link(f"row:{each.row}", each.text) for each in phrases)
        page.paragraph("Each trip: ", join(*links, separator="; "), ".")


def _write(page: Page, code: Code, rows: list[int]) -> None:
    found, key = code.expression(rows[0]), f"where-{rows[0]}"
    alike = page.muted(f"  and {len(rows) - 1:,} alike") if rows[1:] else ""
    is_cut = bool(found.where) or len(found.line.text) > _LONGEST_LINE
    more = page.link(f"open:{key}", " ▾ where" if key in page.opened else " ▸ where") if is_cut else ""
    page.paragraph(
        _line(page, found.line, rows[0], 4000 if key in page.opened else _LONGEST_LINE), alike, more
    )
    if key in page.opened:
        page.table((page.address(row), _line(page, line, row, 4000)) for row, line in found.where)


def writes_and_reads(page: Page, study: Study, code: Code) -> None:
    analysis = study.analysis
    found = purpose.by_weight(analysis, purpose.accesses(analysis))

    def pointers(writes: bool) -> Html:
        own = [each for each in found if each.writes == writes]
        key = f"pointers-{writes}"
        shown = own if key in page.opened else own[:_FIRST_READS]
        links = [
            page.link(f"row:{each.rows[0]}", words.roots(code, each.roots) or "an unknown pointer")
            for each in shown
        ]
        more = [page.link(f"open:{key}", f"and {len(own) - len(shown):,} more")] if own[len(shown) :] else []
        return join(*links, *more, separator=", ")

    if written := [purpose.kinds_of_write(analysis, each) for each in found if each.writes]:
        page.heading("Writes ", pointers(True))
        kinds = [each[0] for each in written] + [rows for each in written for rows in each[1:]]
        for rows in kinds[: _MOST_WRITES if "writes" in page.opened else _FIRST_WRITES]:
            _write(page, code, rows)
        if (left := len(kinds) - _FIRST_WRITES) > 0:
            page.paragraph(
                page.link(
                    "open:writes", "▾ " if "writes" in page.opened else "▸ ", count(left, "other write")
                )
            )
    if any(not each.writes for each in found):
        page.heading("Reads ", pointers(False))
