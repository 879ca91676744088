"""Bank conflicts, and global accesses that are not coalesced."""

from sassview.analysis.memory import remedies
from sassview.analysis.memory.remedies import Remedy
from sassview.features.findings.finding import Finding, on_rows
from sassview.model.estimates import memory
from sassview.model.estimates.memory import Cost, number
from sassview.model.study import Study
from sassview.sass.semantics.effects import Space

_WORTH_SAYING = 2  # times the ideal
_MOST_ARRAYS = 2
_GENERAL = (
    "Let neighbouring lanes use neighbouring words. "
    "No padding or swizzle could be shown to suit all accesses."
)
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
        lambda: remedies.find(cost.access, [each.access for each in cost.others]),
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


def _finding(study: Study, space: Space, name: str, message: str) -> list[Finding]:
    flow = study.flow
    costs = [
        each
        for each in memory.costs_if_small(study)
        if each.access.space is space and each.access.excess >= _WORTH_SAYING
    ]
    if not costs:
        return []
    costs.sort(key=lambda each: (-flow.loop_depth(flow.block_at(each.access.row)), -each.access.excess))
    worst = costs[0]
    message += (
        f": {'up to ' if costs[1:] else ''}{number(max(each.access.excess for each in costs))} times the "
        f"ideal {worst.access.unit}s."
    )
    advice = _for_each_array(costs) if space is Space.SHARED else remedy(worst)
    advice += f" {memory.block_assumption(study)}"
    [found] = on_rows(flow, name, 5, (each.access.row for each in costs), message, advice)
    return [found._replace(rows=sorted(found.rows, key=lambda row: row != worst.access.row))]


def find(study: Study) -> list[Finding]:
    return [
        *_finding(study, Space.SHARED, "bank-conflict", "{} shared access[|es] [has|have] bank conflicts"),
        *_finding(study, Space.GLOBAL, "uncoalesced", "{} global access[|es] [is|are] not coalesced"),
    ]
