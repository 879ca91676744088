"""The summary's lines on what a function does: its roles, its main loop, its writes and its reads."""

from collections.abc import Sequence
from itertools import accumulate, groupby

from sassview.analysis.synchronisation.duties import Duty
from sassview.features.references import words
from sassview.features.report import purpose
from sassview.features.report.purpose import Access
from sassview.graph.captions import count
from sassview.gui.widgets.page import Html, Page, join
from sassview.model.pseudo.code import Code
from sassview.model.pseudo.line import Line
from sassview.model.references import synchronisation
from sassview.model.study import Study
from sassview.paint import pseudo_text

_FIRST_WRITES, _MOST_WRITES = 3, 24
_NAMES_WIDTH, _LONGEST_LINE, _ROOM = 36, 130, 280  # characters


def _line(page: Page, line: Line, row: int, *, whole: bool = True) -> Html:
    """In its colours, as a link. A long one loses its indices first, since the value tells more."""
    inks = [page.theme.text] * len(line.text)
    for ink, column, text in pseudo_text.coloured(line, page.theme):
        inks[column : column + len(text)] = [ink] * len(text)
    shown = list(zip(inks, line.text, strict=False))
    if not whole and len(shown) > _LONGEST_LINE:
        for span in reversed(purpose.indices(line.text)):
            shown[span] = [(page.theme.muted, "…")]
        shown[_LONGEST_LINE:] = [(page.theme.muted, "…")] * (len(shown) > _LONGEST_LINE)
    runs = groupby(shown, lambda each: each[0])
    pieces = (page.inked(ink, "".join(letter for _, letter in run)) for ink, run in runs)
    return page.link(f"row:{row}", page.mono(*pieces))


def roles(page: Page, study: Study) -> None:
    found = synchronisation.of(study.analysis).roles
    if len(found) < 2:
        return
    page.heading(page.explained("Named by what their code does. Warps are counted by threadIdx.x.", "Roles"))
    lines = []
    for role in sorted(found, key=lambda each: (each.warps or 0) & -(each.warps or 0)):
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


def _write(page: Page, code: Code, rows: list[int]) -> int:
    """Returns its length."""
    key = f"where-{rows[0]}"
    found = code.expression(rows[0], brief_indices=True, most=None if key in page.opened else 1)
    alike = page.muted(f"  and {len(rows) - 1:,} alike") if rows[1:] else ""
    is_cut = bool(found.where) or len(found.line.text) > _LONGEST_LINE
    more = page.link(f"open:{key}", " ▾\xa0where" if key in page.opened else " ▸\xa0where") if is_cut else ""
    page.paragraph(_line(page, found.line, rows[0], whole=key in page.opened), alike, more)
    if key in page.opened:
        page.table((page.address(row), _line(page, line, row)) for row, line in found.where)
    return min(len(found.line.text), _LONGEST_LINE)


def _pointers(page: Page, code: Code, found: Sequence[Access], key: str) -> Html:
    """As many as fit on a line."""
    texts = [words.roots(code, each.roots) or "an unknown pointer" for each in found]
    fitting = sum(end <= _NAMES_WIDTH for end in accumulate(len(each) + 2 for each in texts))
    shown = len(texts) if key in page.opened or fitting + 1 == len(texts) else max(1, fitting)
    links = [page.link(f"row:{each.rows[0]}", text) for each, text in zip(found[:shown], texts, strict=False)]
    more = [page.link(f"open:{key}", f"+{len(texts) - shown:,}")] if texts[shown:] else []
    return join(*links, *more, separator=", ")


def writes_and_reads(page: Page, study: Study, code: Code) -> None:
    found = purpose.by_weight(study.analysis, purpose.accesses(study.analysis))
    if written := [each for each in found if each.writes]:
        page.heading("Writes ", _pointers(page, code, written, "written"))
        by_pointer = [purpose.kinds_of_write(code, each) for each in written]
        kinds = [each[0] for each in by_pointer] + [rows for each in by_pointer for rows in each[1:]]
        shown, room = 0, 1 if synchronisation.of(study.analysis).roles else _ROOM
        while kinds[shown:] and room > 0 and shown < _FIRST_WRITES:
            shown, room = shown + 1, room - _write(page, code, kinds[shown])
        if rest := kinds[shown:]:
            is_open = "writes" in page.opened
            page.paragraph(
                page.link("open:writes", "▾ " if is_open else "▸ ", count(len(rest), "other write"))
            )
            for rows in rest[:_MOST_WRITES] if is_open else ():
                _write(page, code, rows)
    if read := [each for each in found if not each.writes]:
        page.heading("Reads ", _pointers(page, code, read, "read"))
