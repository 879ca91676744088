"""Bank conflicts, and global accesses that are not coalesced."""

from sassview.analysis.addresses.values import Origin
from sassview.analysis.memory import remedies
from sassview.analysis.memory.remedies import Remedy
from sassview.model.estimates import memory
from sassview.model.estimates.memory import Cost, number
from sassview.model.findings.finding import Finding, on_rows
from sassview.model.launch import timed
from sassview.model.study import Study
from sassview.sass.semantics.effects import Space

_WORTH_SAYING = 2  # times the ideal
_MOST_ARRAYS = 2
_GENERAL = (
    "Let neighbouring lanes use neighbouring words. "
    "No padding or swizzle could be shown to suit all accesses."
)
_BY_DATA = "Their addresses come from data. Sort the indices, or let a warp work on one row or item together."
_ADVICE = {
    Space.GLOBAL: (
        "Let neighbouring lanes use neighbouring addresses: exchange the indices, or pass through shared "
        "memory."
    ),
    Space.LOCAL: "Let all lanes use the same index.",
    Space.CONSTANT: "Let all lanes read the same address, or keep the table in shared or global memory.",
}


def _in_words(remedy: Remedy) -> str:
    """By byte offsets, since the declared rows are not known."""
    pitch = remedy.pitch
    if remedy.padding:
        return (
            f"leave {remedy.padding} bytes free after every {pitch} "
            f"(rows of {pitch // 4} floats would become {(pitch + remedy.padding) // 4})"
        )
    return f"move byte i to i ^ (i / {pitch} % {remedy.rows} * {remedy.piece})"


def _remedies(cost: Cost) -> list[Remedy]:
    return cost.study.remember_for_launch(
        (_remedies, cost.access.row),
        lambda: remedies.find(cost.access, cost.others),
    )


def _layout_advice(found: list[Remedy], array: str) -> str:
    ways, (tried, removed, left) = ", or ".join(map(_in_words, found)), found[0][3:]
    if left:
        return (
            f"In {array}, {ways}. That removes only {len(removed)} of its {len(removed) + len(left)} "
            "conflicts, and makes no access worse."
        )
    gone = "its conflict" if len(removed) == 1 else f"all {len(removed)} of its conflicts"
    return (
        f"In {array}, {ways}. That removes {gone}, and was checked on the {tried} accesses that may touch it."
    )


def remedy(cost: Cost) -> str:
    """For an access that costs more than the ideal."""
    if cost.kind is memory.Pattern.MISALIGNED:
        return "Let each warp start at a multiple of 32 bytes."
    if cost.access.space is not Space.SHARED:
        return _ADVICE[cost.access.space]
    return _layout_advice(found, "the array") if (found := _remedies(cost)) else _GENERAL


def _for_each_array(costs: list[Cost]) -> str:
    """A layout mends one array, so the advice says which conflicts it leaves. The worst comes first."""
    sentences, rest, listing = list[str](), costs, costs[0].study.listing
    while rest and len(sentences) < _MOST_ARRAYS and (found := _remedies(rest[0])):
        others = [each for each in rest[1:] if each.access.row not in found[0].removed + found[0].left]
        named = f"the array of {listing.address_text(rest[0].access.row)}"
        sentences.append(_layout_advice(found, named if others or sentences else "the array"))
        rest = others
    if sentences and rest:
        sentences.append(f"The other {len(rest)}, from {listing.address_text(rest[0].access.row)} on, stay.")
    return " ".join(sentences) or _GENERAL


def _counted(study: Study, space: Space) -> dict[int, tuple[float, float]] | None:
    """By row, what a profile or a whole launch has taken, and the ideal. None if neither has counted."""
    name, measured, found = (
        "wavefronts" if space is Space.SHARED else "sectors",
        study.measured,
        timed.if_known(study),
    )
    if found and (found.profiled or not (found.sampled and found.sampled.arrays)):
        taken, ideal = found.work[name].tolist(), found.work[f"ideal_{name}"].tolist()
    elif not found and measured and {name, f"{name}_ideal"} <= measured.counts.keys():
        taken, ideal = measured.counts[name], measured.counts[f"{name}_ideal"]
    else:
        return None
    code = study.listing.instructions
    return {
        row: (each, ideal[row])
        for row, each in enumerate(taken)
        if ideal[row] and Space.LOCAL not in code[row].spaces
    }


def _finding(study: Study, space: Space, name: str, message: str) -> list[Finding]:
    flow, counted = study.flow, _counted(study, space)
    costs = {each.access.row: each for each in memory.unless_provisional(study) if each.access.space is space}
    if counted is None:
        excess = {row: each.access.excess for row, each in costs.items()}
    else:
        excess = {row: taken / ideal for row, (taken, ideal) in counted.items()}
    rows = [row for row, each in excess.items() if round(each, 1) >= _WORTH_SAYING]
    if not rows:
        return []
    rows.sort(
        key=lambda row: (-counted[row][0] if counted else -flow.loop_depth(flow.block_at(row)), -excess[row])
    )
    unit = "wavefront" if space is Space.SHARED else "sector"
    most = number(max(map(excess.__getitem__, rows)))
    message += f": {'up to ' if rows[1:] else ''}{most} times the ideal {unit}s."
    known = [costs[row] for row in rows if row in costs and costs[row].access.excess >= _WORTH_SAYING]
    cause = costs[rows[0]].access.cause if rows[0] in costs else None
    if known:
        advice = _for_each_array(known) if space is Space.SHARED else remedy(known[0])
    elif cause and cause.origin is Origin.DATA:
        advice = _BY_DATA
    else:
        advice = _GENERAL if space is Space.SHARED else _ADVICE[space]
    advice += (
        f" {memory.block_assumption(study)}" if counted is None or study.launch.block.origin.is_guess else ""
    )
    [found] = on_rows(flow, name, 5, rows, message, advice)
    return [found._replace(rows=sorted(found.rows, key=lambda row: row != rows[0]))]


def find(study: Study) -> list[Finding]:
    return [
        *_finding(study, Space.SHARED, "bank-conflict", "{} shared access[|es] [has|have] bank conflicts"),
        *_finding(study, Space.GLOBAL, "uncoalesced", "{} global access[|es] [is|are] not coalesced"),
    ]
