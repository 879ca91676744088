"""Explains an instruction, a wait, a value and the live registers, for the Inspector and for tooltips."""

from collections import Counter
from collections.abc import Collection
from functools import reduce
from operator import or_

from sassview.analysis.flow.control_flow import EdgeKind
from sassview.analysis.lanes import LaneKind
from sassview.analysis.registers import values
from sassview.analysis.registers.values import Touch
from sassview.analysis.schedule import groups, waits
from sassview.analysis.schedule.scoreboards import GROUP_COUNTER
from sassview.features.references import words
from sassview.features.report import value_groups
from sassview.graph.captions import count
from sassview.gui.panels import row_page
from sassview.gui.widgets.page import Html, Page, join
from sassview.model.analysis import Analysis
from sassview.model.overlays import registry
from sassview.model.overlays.overlay import Adding, Place
from sassview.model.overlays.values import measured
from sassview.model.pseudo import kept
from sassview.model.study import Study
from sassview.sass import manual, registers
from sassview.sass.semantics import text

_MOST_ROWS = 24
_IN_ORDER = ("LDS", "LDSM", "MUFU", "SHFL")
_ABOUT_LANES = {
    LaneKind.BARRIER: "A convergence barrier: the threads of the warp that are to meet again.",
    LaneKind.CC: "The condition code: the zero, sign, carry and overflow flags.",
}


def _register(page: Page, analysis: Analysis, name: str) -> Html:
    return page.link(f"lane:{analysis.lanes.index[name]}", page.mono(name))


def _registers(page: Page, analysis: Analysis, mask: int) -> Html:
    if mask.bit_count() > 12:
        return page.mono(registers.summary(mask))
    return join(*(_register(page, analysis, name) for name in registers.names(mask)), separator=" ")


def selection(page: Page, study: Study, rows: range, columns: Collection[str]) -> None:
    """The totals of the listing's columns and of the Inspector's own figures."""
    page.heading(count(len(rows), "selected instruction"))
    code = study.listing.instructions[rows.start : rows.stop]
    mix = Counter(each.opcode for each in code)
    facts: list[tuple[object, object]] = [
        (
            page.muted("Mix"),
            ", ".join(f"{n:,} {name}" for name, n in mix.most_common(12)) + (", …" if len(mix) > 12 else ""),
        )
    ]
    moved = Counter[str]()
    for each in (each for each in code if each.moves_data):
        moved[waits.kind_of(each)] += each.access_bytes
    if moved:
        facts.append(
            (page.muted("Bytes a thread"), "; ".join(f"{n:,} by {kind}" for kind, n in moved.most_common()))
        )
    if bulk := sum(
        n for name, n in mix.items() if name.startswith(("UTMALDG", "UTMAST", "UTMARED", "UBLKCP", "UBLKRED"))
    ):
        facts.append((page.muted("Bulk copies"), f"{bulk:,}, of sizes that are set at run time"))
    for overlay in dict.fromkeys(registry.shown(Place.LISTING, columns) + registry.shown(Place.INSPECTOR)):
        if overlay.adding is Adding.NONE:
            continue
        values = measured(overlay, study)
        total, parts = values.total(rows), []
        if total.value is not None:
            parts.append(
                values.text(total, unit=True) + (" at the peak" if overlay.adding is Adding.MAXIMUM else "")
            )
        if total.unknown:
            parts.append(f"unknown in {count(total.unknown, 'row')}")
        facts.append((page.muted(overlay.title), "; ".join(parts) or "none"))
    page.table(facts)


def _group_facts(page: Page, analysis: Analysis, row: int) -> list[tuple[object, object]]:
    """How a warpgroup's product, or the WARPGROUP.ARRIVE before it, belongs to a group."""
    listing, flow, shown = analysis.listing, analysis.flow, analysis.listing.instructions[row]
    if groups.closes(shown):
        held = join(_register(page, analysis, "gsb0"), " until the group that it closes is done")
        facts: list[tuple[object, object]] = [(page.muted("Holds"), held)]
        if earlier := groups.members(listing, flow, row):
            facts.append((page.muted("In a group with"), page.addresses(earlier, 40)))
        return facts
    if groups.is_product(shown):
        ends = [at for at in groups.following(listing, flow, row) if groups.closes(listing.instructions[at])]
        return [(page.muted("Group closes at"), page.addresses(ends, 40))] if ends else []
    if shown.mnemonic == "WARPGROUP.ARRIVE" and (products := groups.following(listing, flow, row)):
        return [(page.muted("Comes before"), page.addresses(products, 40))]
    return []


def _results_of_groups(page: Page, analysis: Analysis, wait: waits.Wait) -> None:
    rows = [at for producer in wait.producers for at in (producer.row, *producer.covered)]
    if results := reduce(or_, (analysis.listing.instructions[at].writes for at in rows), 0):
        page.paragraph(page.muted("These products write "), page.mono(registers.summary(results)))


def instruction(
    page: Page, study: Study, row: int, columns: Collection[str] = (), *, whole: bool = False
) -> None:
    """With `whole`, an access is also traced back to the parameters."""
    analysis = study.analysis
    listing, life = analysis.listing, analysis.life_ranges
    shown = listing.instructions[row]
    code = kept.latest(analysis)
    line = code.line(row)
    if line.text:
        page.heading(row_page.pseudo(page, line))
    if line.folded and shown.writes:
        page.paragraph(page.muted("It is folded into the lines that use its result."))
    (page.paragraph if line.text else page.heading)(page.instruction(row))
    page.paragraph(manual.summary(shown.opcode, shown.modifiers) or "sassview does not know this opcode.")
    if unknown := shown.meaning.unknown:
        page.paragraph(page.muted(f"sassview does not model {unknown}."))
    if row in analysis.doubts:
        page.paragraph(page.warning("⚠ Inexact. ", analysis.doubts[row]))
    if row in analysis.flow.abi_calls:
        page.paragraph(page.muted(words.call(analysis, row)))
    elif analysis.flow.block_at(row) in analysis.flow.unreachable:
        page.paragraph(page.muted("No path reaches this instruction."))
    facts: list[tuple[object, object]] = [
        (page.mono("." + name), manual.modifier(shown.opcode, name) or page.muted("unknown"))
        for name in shown.modifiers
    ]
    if (alone := text.of(shown.meaning)) != line.text:
        facts.append((page.muted("By itself"), page.mono(alone)))
    page.table(facts)
    told, facts = row_page.operands(page, code, row), []
    if whole:
        row_page.expression(page, code, row)
    if row in analysis.remarks and not shown.constants:
        facts.append((page.muted("Is about"), analysis.remarks[row]))
    if listing.sources[row]:
        facts.append(
            (page.muted("Source"), ", inlined at ".join(each.short for each in listing.sources[row]))
        )
    for title, mask in (("Also writes", life.writes[row] & ~told), ("Also reads", life.reads[row] & ~told)):
        facts += [(page.muted(title), _registers(page, analysis, mask))] if mask else []
    profiled = [each.name for each in registry.OVERLAYS if each.measured and study.measured]
    for overlay in registry.shown(Place.INSPECTOR, [*columns, *profiled]):
        if sentence := overlay.sentence(study, row):
            facts.append((page.muted(overlay.title), sentence))
    if listing.controls:
        control = listing.controls[row]
        if shown.opcode in _IN_ORDER and control.write_barrier is None:
            facts.append(
                (page.muted("Holds"), "no scoreboard: the wait for a later one of its kind covers it")
            )
        for number, until in (
            (control.write_barrier, "its result arrives"),
            (control.read_barrier, "its sources are read"),
        ):
            if number is not None and f"SB{number}" in analysis.lanes.index:
                facts.append(
                    (page.muted("Holds"), join(_register(page, analysis, f"SB{number}"), " until ", until))
                )
    facts += _group_facts(page, analysis, row)
    flow, block = analysis.flow, analysis.flow.block_at(row)
    if row == flow.blocks[block].start and (
        ways := [e for e in flow.edges if e.target == block and e.kind is not EdgeKind.FALLTHROUGH]
    ):
        facts.append(
            (page.muted("Reached from"), page.addresses([flow.blocks[edge.source][-1] for edge in ways], 40))
        )
    if flow.jumps.get(row):
        facts.append((page.muted("Goes to"), page.addresses(flow.jumps[row], 64)))
    if facts:
        page.heading("Details")
        page.table(facts)


def waiting(page: Page, analysis: Analysis, row: int) -> None:
    if analysis.scoreboards is None:
        return
    for wait in waits.waits_at(analysis.listing, analysis.flow, analysis.scoreboards, row):
        rest = (
            f" until at most {wait.allowed} remain{'s' if wait.allowed == 1 else ''}" if wait.allowed else ""
        )
        of_groups = wait.scoreboard == GROUP_COUNTER
        name = "gsb0" if of_groups else f"SB{wait.scoreboard}"
        page.heading("Waits on ", _register(page, analysis, name), rest)
        if of_groups:
            newest = f" but the newest {wait.allowed}" if wait.allowed else ""
            page.paragraph(f"It waits for every group of this warpgroup's matrix products{newest}.")
            _results_of_groups(page, analysis, wait)
        if not wait.producers:
            more = "Nothing more" if wait.allowed else "Nothing"
            page.paragraph(page.muted(f"{more} in this function is outstanding on it here."))
        for producer in wait.producers[:_MOST_ROWS]:
            what = "" if producer.result else ", to read its sources"
            about = page.muted(f"{producer.kind}{what}, {count(producer.distance, 'instruction')} earlier")
            page.paragraph(
                page.address(producer.row), " ", page.instruction(producer.row), Html("<br>"), about
            )
            if producer.covered:
                page.paragraph(
                    page.muted("and so for "),
                    page.addresses(producer.covered),
                    page.muted(", which end before it"),
                )
        if len(wait.producers) > _MOST_ROWS:
            page.paragraph(page.muted(f"and {len(wait.producers) - _MOST_ROWS:,} more"))
        if others := wait.unneeded:
            page.paragraph(
                page.warning("⚠ Also held up by "),
                page.addresses([producer.row for producer in others]),
                page.warning(f", which it does not depend on. They share SB{wait.scoreboard}."),
            )


def _scoreboard(page: Page, analysis: Analysis, row: int, number: int) -> None:
    scoreboards = analysis.scoreboards
    assert scoreboards is not None
    if number == GROUP_COUNTER:
        page.heading("The group counter gsb0")
        page.paragraph("It counts the groups of matrix products that still run in the background.")
    else:
        page.heading(f"Scoreboard SB{number}")
    if producers := scoreboards.outstanding(row, number):
        page.paragraph("Outstanding here: ", page.addresses(sorted(producers)))
    else:
        page.paragraph(page.muted("Nothing is outstanding on it before this instruction."))


def _slot(page: Page, analysis: Analysis, row: int, bit: int) -> None:
    assert analysis.slots is not None
    value = values.value_at(analysis.listing, analysis.flow, analysis.slots.life, row, bit)
    page.heading(f"The stack slot at R1+{analysis.slots.offsets[bit]:#x}")
    if value is None:
        page.paragraph(page.muted("It holds nothing that is loaded again."))
    else:
        page.table(
            (page.muted(title), page.addresses(rows, 60))
            for title, rows in (("Stored", value.writes), ("Reloaded", value.uses))
        )


def local_memory(page: Page, analysis: Analysis, row: int) -> None:
    """Pairs a store to the stack with its reloads, and a reload with its stores."""
    if (slots := analysis.slots) and (touched := slots.life.reads[row] | slots.life.writes[row]):
        _slot(page, analysis, row, next(registers.bits(touched)))


def variables(page: Page, analysis: Analysis, row: int) -> None:
    if here := [variable for variable in analysis.variables if row in variable.rows]:
        page.heading("Variables")
        places: dict[str, list[str]] = {}
        for variable in here:
            places.setdefault(variable.name, []).append(
                variable.register or f"[R1+{variable.stack_offset:#x}]"
            )
        page.table(
            (page.mono(name), page.mono(" ".join(dict.fromkeys(each)))) for name, each in places.items()
        )


def lane(page: Page, analysis: Analysis, row: int, lane: int) -> None:
    name, listing, life = analysis.lanes.names[lane], analysis.listing, analysis.life_ranges
    group = analysis.lanes.group_of(lane)
    if group.kind is LaneKind.STACK:
        _slot(page, analysis, row, lane - group.lanes.start)
        return
    if group.kind is LaneKind.SCOREBOARD:
        _scoreboard(page, analysis, row, lane - group.lanes.start)
        return
    if group.kind is LaneKind.GSB:
        _scoreboard(page, analysis, row, GROUP_COUNTER)
        return
    bit = registers.BIT_OF[name]
    sides = (True, False) if (life.reads[row] & life.writes[row]) >> bit & 1 else (False,)
    found = [values.value_at(listing, analysis.flow, life, row, bit, source=side) for side in sides]
    found = found[:1] if found[0] == found[-1] else found
    for value, which in zip(
        found, (", as read here", ", as written here") if found[1:] else ("",), strict=True
    ):
        page.heading(f"The value in {name}{which}")
        if group.kind in _ABOUT_LANES and value is found[0]:
            page.paragraph(_ABOUT_LANES[group.kind])
        if value is None:
            page.paragraph(page.muted("It holds none here: nothing written so far is read again."))
            continue
        if 1 << bit == registers.STACK_POINTER:
            page.paragraph("The stack pointer, reserved from its first write on.")
        written = join("by the caller " if value.from_caller else "", page.addresses(value.writes, 50))
        used = join(page.addresses(value.uses, 200), " kept for the caller" if value.to_caller else "")
        source = which == ", as read here" or not life.writes[row] >> bit & 1
        named = kept.latest(analysis).value(row, bit, source=source)
        facts: list[tuple[object, object]] = [
            (page.muted("Name"), join(row_page.name(page, named), " ", page.muted(named.origin))),
            (page.muted("Written"), written or "never"),
            (page.muted("Used"), used or "never"),
            (page.muted("Lives"), count(value.length, "instruction")),
        ]
        if idle := value.idle:
            ends = "between ", page.address(idle.first), " and ", page.address(idle.last)
            facts.append((page.muted("Longest idle"), join(count(idle.length, "instruction"), ", ", *ends)))
        page.table(facts)


def groups_at(page: Page, analysis: Analysis, row: int, most: int = value_groups.MOST_GROUPS) -> None:
    """Each is a link that lights its lanes."""
    found = value_groups.at(analysis, row, kept.latest(analysis))
    shown = found if "groups" in page.opened or len(found) <= most + 1 else found[:most]
    lines = []
    for group in shown:
        shades, cause = page.theme.values[group.kind], group.row or 0
        ink = shades[analysis.origins[cause] % 6 % len(shades)]
        names = registers.summary(sum(1 << lane for lane in group.lanes))
        link = page.link(f"group:{row},{','.join(map(str, group.lanes))}", group.label)
        lines.append(join(page.swatch(ink), page.explained(names, link)))
    if found[len(shown) :]:
        lines.append(page.link("open:groups", f"and {count(len(found) - len(shown), 'smaller group')}"))
    page.paragraph(join(*lines, separator="<br>"))


def live(page: Page, analysis: Analysis, row: int) -> None:
    roles, number = analysis.roles, analysis.life_ranges.pressure[row]
    if not number:
        return
    peak = "Peak: " if row in analysis.peak_rows else ""
    page.heading(peak, count(number, "live register"), f" of {roles.budgets[row]}" if roles else "")
    groups_at(page, analysis, row)
    if not page.section("registers", "Each register"):
        return
    found = values.live_registers(analysis.flow, analysis.life_ranges, row)

    def place(touch: Touch | None) -> Html:
        if touch is None:
            return page.muted("–")
        return join(
            page.address(touch.row) if touch.distance else page.muted("here"), " ↺" if touch.wrapped else ""
        )

    page.table(
        (
            (
                _register(page, analysis, registers.NAMES[each.bit]),
                each.idle,
                place(each.last),
                join(place(each.next), page.warning(" ↷") if each.carried else ""),
            )
            for each in found
        ),
        ("", "idle", "last touch", "next use"),
    )
    if any(touch and touch.wrapped for each in found for touch in (each.last, each.next)):
        page.paragraph("↺ ", page.muted("in the previous iteration, or for a use in the next"))
    if any(each.carried for each in found):
        page.paragraph(page.warning("↷ "), page.muted("held through this loop, which never touches it"))


def roles(page: Page, analysis: Analysis) -> None:
    if analysis.roles:
        page.heading("Register budgets")
        page.table(
            (
                (page.address(r.entry), r.budget, r.peak, page.address(r.peak_row))
                for r in analysis.roles.roles
            ),
            ("from", "budget", "peak", "at"),
        )
