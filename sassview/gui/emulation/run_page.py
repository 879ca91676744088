"""The words of a run: its verdict, its hazards, the thread in sight, and what was assumed."""

from sassview.analysis.crash.snapshot import Snapshot
from sassview.binary.names import printable
from sassview.features.crash import fault_story
from sassview.graph.captions import count
from sassview.gui.widgets.page import Html, Page, join
from sassview.model.emulation.result import Emulation, Hazard
from sassview.model.function import Function

_OUTPUT_LINES, _FRAMES = 200, 12
_READY = (
    "Press Run to run this kernel on the CPU, with no GPU. It finds races, bad accesses, missing waits and "
    "deadlocks, and then lets you step any thread, forwards and backwards."
)


def _places(page: Page, hazard: Hazard, function: Function | None) -> Html:
    parts = []
    for address, name, source in zip(hazard.addresses, hazard.functions, hazard.sources, strict=True):
        row = function.listing.row_at(address) if function and name == function.name else None
        parts.append(
            join(
                f"{address:04x}" if row is None else page.address(row),
                (source and page.muted(f" {source.short}")) or "",
            )
        )
    return join(*parts, separator=", ")


def describe(
    result: Emulation | None,
    chosen: Hazard | None,
    snapshot: Snapshot | None,
    message: str,
    function: Function | None,
    page: Page,
) -> None:
    """`function` is the one in sight."""
    if message:
        page.paragraph(page.bold(message))
    if result is None:
        page.paragraph(page.muted(_READY))
        return
    is_clean = result.finished and not result.hazards
    page.heading(result.verdict if is_clean else page.warning(result.verdict))
    if result.stopped or is_clean:
        page.paragraph(result.stopped or page.muted(result.reach))
    for at, each in enumerate(result.hazards):
        title = page.bold(each.id) if each is chosen else page.link(f"hazard:{at}", each.id)
        page.paragraph(
            title, " at ", _places(page, each, function), page.muted(f", {count(each.count, 'time')}")
        )
        if each is chosen or not result.hazards[1:]:
            page.paragraph(each.what, " ", page.bold(each.fix))
    if snapshot and snapshot.frames[1:]:
        page.heading("Call stack")
        page.table(
            (page.muted(source), printable(name), f"{times} times" * (times > 1))
            for (name, _, source), times in list(fault_story.stack(snapshot))[:_FRAMES]
        )
    if lines := result.output.expandtabs().splitlines():
        page.heading("Output")
        page.table(((page.mono(printable(each)),) for each in lines[:_OUTPUT_LINES]), gap=0)
        if more := lines[_OUTPUT_LINES:]:
            page.paragraph(page.muted(f"sassview emulate prints the other {count(len(more), 'line')}."))
    if result.assumptions:
        page.heading("Assumed")
        page.paragraph(page.muted(" ".join(result.assumptions)))
