"""A cause on a page: its sentence, its fix, and the way into its replay."""

from sassview.analysis.crash.cause import Cause
from sassview.features.crash import cause_story
from sassview.gui.widgets.page import Page


def lead(page: Page, cause: Cause) -> None:
    title, advice = cause_story.advice(cause)
    page.heading(page.warning(cause.message) if cause.id else cause_story.lead(cause))
    page.paragraph(page.bold(f"{title}: "), advice)


def evidence(page: Page, cause: Cause) -> None:
    signed = zip(("", "="), cause.expression, strict=False)
    page.table(((page.muted(sign), page.mono(line)) for sign, line in signed), gap=2)
    if cause.details:
        page.paragraph(" ".join(cause.details))
