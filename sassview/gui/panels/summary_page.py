"""The text of the summary: what a function is, and what is wrong with it."""

from sassview.analysis.flow.purposes import NamedLoop
from sassview.analysis.profile import loops
from sassview.binary import names
from sassview.errors import SassviewError
from sassview.features.report import hot_spots, report, resource_facts
from sassview.graph import captions
from sassview.graph.captions import count
from sassview.gui.panels import explanations, purpose
from sassview.gui.widgets import cause
from sassview.gui.widgets.page import Html, Page, join
from sassview.model.analysis import Analysis
from sassview.model.estimate import Estimate
from sassview.model.estimates import memory, occupancy, timing, timing_text
from sassview.model.findings import ranking
from sassview.model.launch import timed
from sassview.model.launch import words as launch_words
from sassview.model.launch.timed import Timed, Untimed
from sassview.model.naming.subjects import Kind, Subject
from sassview.model.pseudo import kept
from sassview.model.pseudo.code import Code
from sassview.model.scenario import words
from sassview.model.study import Study

_GUESS = "Chosen by a profile's samples, or else by its instructions and its depth."
_DESCRIBED_AT_ONCE = 30_000  # instructions
_FIRST_FINDINGS, _FIRST_GROUPS, _MOST_LOOPS = 3, 4, 40


def loop_link(page: Page, analysis: Analysis, loop: NamedLoop) -> Html:
    place = loop.line.short if loop.line else analysis.listing.address_text(loop.row)
    name = kept.latest(analysis).chosen.get(Subject(Kind.LOOP, loop.row), loop.noun)
    return page.link(f"row:{loop.row}", f"{name} at {place}")


def _crash(page: Page, study: Study) -> None:
    recording, place = study.recording, study.listing.place
    if recording.cause:
        cause.lead(page, recording.cause)
        rows = [row for each in recording.cause.addresses if (row := study.listing.row_at(each)) is not None]
        page.paragraph(
            page.link("replay:0", "Replay it"),
            page.muted(", or look at " * bool(rows)),
            page.addresses(rows, 6),
        )
    line, inked = (page.paragraph, join) if recording.cause else (page.heading, page.warning)
    for row, _ in sorted(recording.faults or (), key=lambda each: -each[1])[:3]:
        line(inked("It failed at "), page.link(f"crash:{row}", place(row)))
    stopped = () if recording.faults else recording.threads_stopped_at or ()
    for row, threads in sorted(stopped, key=lambda each: -each[1])[:3]:
        line(inked(count(threads, "thread"), " stopped at "), page.link(f"crash:{row}", place(row)))


def _run(page: Page, study: Study) -> None:
    if found := study.recording.outcome:
        rows = [row for each in found.addresses if (row := study.listing.row_at(each)) is not None]
        page.heading(found.verdict if found.is_clean else page.warning(found.verdict))
        page.paragraph(page.muted(found.what) if found.is_clean else found.what, " ", page.addresses(rows, 6))
        if found.fix:
            page.paragraph(page.bold("Fix: "), found.fix)


def _culprits(page: Page, study: Study) -> None:
    for name, share in hot_spots.elsewhere(study):
        link = page.link(f"function:{name.encode().hex()}", names.shorten(names.demangle(name), 50))
        page.heading(f"{share:.0%} of the samples are in ", link, ".")
    for number, each in enumerate(hot_spots.culprits(study, 3)):
        (page.paragraph if number else page.heading)(
            each.before, page.link(f"row:{each.row}", each.name), each.after
        )


def _main_loop(page: Page, study: Study) -> None:
    if (main := study.main_loop) is None:
        page.heading("No loop does work: ", count(study.flow.length, "instruction"), " run once")
        return
    page.heading(page.explained(_GUESS, "Main loop: "), loop_link(page, study.analysis, main))
    rows, code = study.flow.rows_of(main.loop), study.listing.instructions
    page.paragraph(
        count(len(rows), "instruction"), page.muted("  ", captions.notable(code[row] for row in rows))
    )
    if measured := study.measured:
        counts = loops.of(study.flow, measured, main.loop)
        page.paragraph(
            f"Measured: {measured.share(counts.samples):.0%} of the samples, and {counts.trips_text} trips."
        )


def _cycles(page: Page, study: Study) -> None:
    if (main := study.main_loop) is None:
        return
    try:
        found = timing.of(study, main)
    except SassviewError as error:
        page.paragraph(page.muted("Its cycles are unknown. ", error))
        return
    amount = page.link(f"timeline:{main.row}", page.bold(f"≈{found.cycles:,.0f} cycles"))
    peak = found.estimate.tensor_peak
    page.paragraph(
        page.explained(" ".join(["An estimate.", *found.assumptions]), amount),
        f" an iteration with {count(found.estimate.warps, 'warp')} a scheduler, "
        f"limited by {timing_text.limit(found)}.",
        f" The tensor cores run at about {peak:.0%} of their peak." if peak else "",
        page.warning(" ", timing_text.omission(found) or ""),
        timing_text.measurement(found) or "",
    )


def _launch(page: Page, study: Study) -> None:
    """The time, the limit and the best fix."""
    if (found := timed.of(study)) is None:
        return
    own = Estimate(study, found)
    if isinstance(found, Untimed):
        page.heading(page.warning("This launch cannot run.") if found.refused else f"{own.verdict}.")
        page.paragraph(names.printable(found.reason))
    else:
        _ = found.arithmetic  # for the roofline
        best = own.best
        gain = best and best.rows and join("; ", page.link(f"row:{best.rows[0]}", own.gain))
        page.heading(page.explained(launch_words.figures(found), own.verdict), gain or own.outlook, ".")
    page.room()
    if isinstance(found, Timed) and page.section("assumed", "Its range, and what is assumed"):
        for text in (launch_words.figures(found), *own.assumptions):
            page.paragraph(page.muted(text))


def _no_launch(page: Page, study: Study) -> None:
    if study.listing.kernel and study.launch.grid.value is None and page.section("launch", "Time a launch"):
        page.room()


def _peak(page: Page, study: Study) -> None:
    row, registers = study.analysis.peak_rows[0], study.analysis.section.registers
    most = study.analysis.roles.budgets[row] if study.analysis.roles else registers
    text = count(study.analysis.life_ranges.pressure[row], "live register") + (f" of {most}" if most else "")
    page.heading("Peak: ", page.link(f"row:{row}", text))
    explanations.groups_at(page, study.analysis, row, _FIRST_GROUPS)


def _spills_and_occupancy(page: Page, study: Study) -> None:
    stores, loads = report.spill_counts(study.analysis)
    rows = [row for row in study.analysis.local_uses if study.listing.instructions[row].spill]
    if study.analysis.section.spills is None:
        spills = page.explained("It uses local memory, and this code does not mark its spills.", "unknown")
    elif rows:
        spills = page.link(
            f"row:{rows[0]}", f"{count(stores or 0, 'store')} and {count(loads or 0, 'reload')}"
        )
    else:
        spills = Html("none")
    page.heading("Spills: ", spills)
    if ran := hot_spots.spills_run(study):
        page.paragraph(ran)
    if study.analysis.section.kind != "kernel":
        return
    try:
        found = occupancy.of(study.analysis.section, study.launch)
    except SassviewError as error:
        page.heading("Occupancy: ", page.explained(str(error), "unknown"))
        return
    text = f"{found.occupancy:.0%}, {count(found.blocks_per_sm, 'block')} of {found.block} threads"
    text += found.grid_remark
    page.heading(
        "Occupancy: ", page.explained(f"{found.summary} {found.inputs}", page.link("panel:Occupancy", text))
    )
    if not all(each.origin.is_guess for each in study.launch.settings.values()) or study.launch.parameters:
        page.paragraph(page.muted("Launch: ", words.whole(study.launch), "."))


def _accesses(page: Page, study: Study) -> None:
    if study.is_provisional:
        page.heading("Accesses: ", page.muted("being counted… Cycles and findings may change."))
        return
    if not (costs := [each for each in memory.of(study) if each.runs]):
        return
    groups = {
        "ideal": [each for each in costs if each.transactions is not None and each.access.excess == 1],
        "costly": sorted(
            (each for each in costs if each.access.excess > 1),
            key=lambda each: -each.access.excess,
        ),
        "unknown": [each for each in costs if each.transactions is None and each.access.excess <= 1],
    }
    links = (
        page.link(f"access:{found[0].access.row}", f"{len(found):,} {word}")
        for word, found in groups.items()
        if found
    )
    page.heading(
        page.explained(" ".join(memory.assumptions(study)), "Accesses: "),
        join(*links, separator=", "),
    )


def _findings(page: Page, study: Study) -> None:
    findings = ranking.ranked(study)
    for number, finding in enumerate(findings):
        rest = count(len(findings) - number, "more finding")
        if number == _FIRST_FINDINGS and not page.section("findings", rest):
            return
        page.heading(page.warning("⚠ "), finding.message, page.muted("  ", finding.cost))
        places = page.muted("  " + report.cited(study.listing, finding.rows, 3))
        drawn = finding.id in ("bank-conflict", "uncoalesced")
        lanes = page.link(f"access:{finding.rows[0]}", "Show its lanes.") if drawn else ""
        page.paragraph(finding.advice, " ", lanes, " ", page.addresses(finding.rows, 4), places)


def _details(page: Page, study: Study) -> None:
    if (others := study.ranked_loops[1:]) and page.section("loops", count(len(others), "other loop")):
        page.table(
            ((loop_link(page, study.analysis, each), each.own_rows) for each in others[:_MOST_LOOPS]),
            ("", "instructions"),
        )
        if others[_MOST_LOOPS:]:
            page.paragraph(page.link("panel:Outline", "The outline has them all."))
    if page.section("resources", "Resources"):
        page.table(
            (
                page.explained(fact.explanation, page.muted(fact.title)),
                page.explained(fact.explanation, fact.text),
            )
            for fact in resource_facts.facts(study.analysis)
        )
        if counts := report.local_counts(study.analysis):
            page.table(((use.capitalize(), *each) for use, each in counts.items()), ("", "stores", "loads"))


def _purpose(page: Page, study: Study, code: Code | None) -> None:
    if code and page.section("purpose", "What it does"):
        purpose.roles(page, study)
        purpose.trip(page, study, code)
        purpose.writes_and_reads(page, study, code)


def write(study: Study, code: Code | None, page: Page) -> None:
    """With `code`, it tells what the function does: first, unless a run tells more or that takes long."""
    recording = study.recording
    crashed, has_grid = recording.faults or recording.threads_stopped_at, study.launch.grid.value is not None
    is_bare = not (study.measured or crashed)
    leading = code if is_bare and not has_grid and len(study.listing) <= _DESCRIBED_AT_ONCE else None
    _crash(page, study)
    if not crashed:
        _run(page, study)
    if crashed and not page.section("speed", "Its speed and resources"):  # after a crash, those can wait
        _purpose(page, study, code)
        return
    if has_grid and not crashed:
        _launch(page, study)
        _findings(page, study)
    _culprits(page, study)
    if leading:
        purpose.roles(page, study)
    _main_loop(page, study)
    if leading:
        purpose.trip(page, study, leading)
    _cycles(page, study)
    if not crashed:
        _no_launch(page, study)
    if leading:
        purpose.writes_and_reads(page, study, leading)
    figures = _peak, _spills_and_occupancy, _accesses
    for section in (
        figures if has_grid and not crashed else (_findings, *figures) if is_bare else (*figures, _findings)
    ):
        section(page, study)
    _purpose(page, study, None if leading else code)
    _details(page, study)


def draft(study: Study, page: Page, code: Code | None = None) -> None:
    if leading := code if len(study.listing) <= _DESCRIBED_AT_ONCE else None:
        purpose.roles(page, study)
    _main_loop(page, study)
    if leading:
        purpose.trip(page, study, leading)
        purpose.writes_and_reads(page, study, leading)
    page.paragraph(page.muted("Estimating its cycles and accesses…"))
    _peak(page, study)
    _spills_and_occupancy(page, study)
