"""The words of the view of a stop: the fault with its chain, and one register across the lanes."""

from collections.abc import Sequence

from sassview.analysis.crash import forms
from sassview.analysis.crash.snapshot import Snapshot
from sassview.binary import names
from sassview.features.crash import fault_story, hang_story
from sassview.features.crash.annotations import Register
from sassview.graph.captions import count
from sassview.gui.state.open_stop import Shown
from sassview.gui.widgets import cause
from sassview.gui.widgets.page import Html, Page, join
from sassview.model.recordings.crash import Crash, Fault, Site
from sassview.sass import registers

_COLUMNS, _MOST_PLACES, _NAME = 2, 12, 48


def _line(site: Site) -> str:
    """Its source line, or else its address."""
    row = site.row
    source = site.function.listing.own_line(row) if site.function and row is not None else site.source
    return source.short if source else "" if site.address is None else f"{site.address:#x}"


def headline(page: Page, fault: Fault) -> None:
    line = _line(fault)
    word = "at" if fault.precise or fault.address is None else "before"
    place = f"{word} {line}" if line else f"in {names.shorten(fault.demangled, _NAME)}"
    link = page.link(f"row:{fault.row}", place) if fault.row is not None else place
    page.heading(page.warning(fault.kind), " ", link, page.muted(f": {fault.extent}"))
    if words := " ".join(filter(None, (fault.meaning, *fault.details))):
        page.paragraph(words)


def _waiting(page: Page, crash: Crash, chosen: Site | None) -> None:
    page.heading(hang_story.headline(crash.waiting))
    rows = []
    for at, each in enumerate(crash.waiting[:_MOST_PLACES], len(crash.faults)):
        place = names.shorten(each.demangled, _NAME) + (
            "" if each.address is None else f" +{each.address:#x}"
        )
        rows.append(
            (
                "?" if each.threads is None else each.threads,
                page.bold(place) if each is chosen else page.link(f"place:{at}", place),
                _line(each) if each.source else "",
                page.muted(hang_story.state(each)),
            )
        )
    page.table(rows)
    if more := len(crash.waiting) - len(rows):
        page.paragraph(page.muted(f"The list above has {count(more, 'more place')}."))


def describe(crash: Crash | None, site: Site | None, shown: Shown | None, message: str, page: Page) -> None:
    """`shown` is None unless it is of the function in sight."""
    if message:
        page.heading(message)
    if found := shown.cause if shown else crash.cause(site) if crash and site and not site.function else None:
        cause.lead(page, found)
        cause.evidence(page, found)
    if crash and isinstance(site, Fault):
        headline(page, site)
    elif crash and crash.waiting:
        _waiting(page, crash, site)
    if site and site.launch:
        page.paragraph(page.muted(f"Launch: {site.launch.text}"))
    if shown and shown.snapshot:
        _thread(page, shown, shown.snapshot, crash.mapped if crash else ())
    for note in crash.notes if crash else ():
        page.paragraph(page.muted(note))


def _thread(page: Page, shown: Shown, snapshot: Snapshot, mapped: Sequence[range]) -> None:
    story = fault_story.of(shown.function.analyse(), snapshot, mapped)
    if story.sentences:
        page.paragraph(" ".join(story.sentences))
    if story.chain:
        page.heading("How the address was made")
        page.table(
            (
                page.address(row),
                join(page.instruction(row), Html("<br>"), page.mono(result), page.muted(f" {origin}")),
            )
            for row, result, origin in story.chain
        )
    if snapshot.variables:
        page.heading("Variables")
        page.table((page.mono(name), page.mono(text)) for name, text in snapshot.variables)
    page.heading("Call stack")
    page.table(
        (
            page.muted(source),
            function,
            page.mono("" if address is None else f"+{address:#x}"),
            f"{times} times" * (times > 1),
        )
        for (function, address, source), times in fault_story.stack(snapshot)
    )


def across(snapshot: Snapshot, register: Register | None, page: Page) -> None:
    marks = [
        page.bold("■")
        if snapshot.active >> lane & 1
        else page.muted("□" if snapshot.present >> lane & 1 else "▫")
        for lane in range(32)
    ]
    page.heading(
        page.explained(
            "From lane 0. An empty box waits elsewhere, and a small one has exited.",
            count(snapshot.active.bit_count(), "active lane"),
        )
    )
    page.paragraph(
        Html(f'<span style="font-size:8px">{page.mono(*marks[:16])}<br>{page.mono(*marks[16:])}</span>')
    )
    if register is None:
        return
    numbers = dict(snapshot.across(register.bit))
    if register.form.is_pair:
        upper = snapshot.across(register.bit + 1)
        numbers = {lane: upper[lane] << 32 | low for lane, low in numbers.items() if lane in upper}
    odd, rows = forms.odd_lanes(numbers), list[list[object]]()
    page.heading(
        page.mono(register.name),
        page.warning(f"  odd in lane {', '.join(map(str, sorted(odd)))}") if odd else " in each lane",
    )
    if register.bit >= registers.UPRED.base:
        page.paragraph(page.muted("It is uniform: one value for the whole warp."))
        return
    for at, lane in enumerate(sorted(numbers, key=lambda lane: lane not in odd)):
        text = page.mono(forms.text(register.form, numbers[lane]))
        rows += [] if at % (1 if register.form.is_pair else _COLUMNS) else [[]]
        rows[-1] += [
            page.muted(lane),
            page.warning(text) if lane in odd else page.bold(text) if lane == snapshot.lane else text,
        ]
    page.table(rows)
