"""The cross-references of waits, arrivals and roles."""

from collections.abc import Iterator
from functools import partial

from sassview.analysis.synchronisation.links import Kind, Link
from sassview.features.references import entries, words
from sassview.features.references.entries import Group
from sassview.model.pseudo.code import Code
from sassview.model.references import synchronisation

_TITLES = {  # of the waits, what releases them, and their set-up
    Kind.MBARRIER: ("Waited for by", "Released by", "Initialised by"),
    Kind.NAMED: ("Waited for by", "Released by", ""),
    Kind.CLUSTER: ("Waited for by", "Released by", ""),
    Kind.COPIES: ("Waited for by", "Waits for the copies", "Committed by"),
    Kind.BULK: ("Waited for by", "Waits for the copies", "Committed by"),
    Kind.PRODUCTS: ("Waited for by", "Waits for the products", ""),
    Kind.TENSOR: ("Read by", "Filled by", ""),
}


def _role(code: Code, row: int) -> str:
    return ", ".join(words.roles_at(code.analysis, [row]))


def _as_wait(code: Code, row: int, link: Link) -> Iterator[Group]:
    group, (_, released, set_up) = (
        partial(entries.group, code, remark=partial(_role, code)),
        _TITLES[link.kind],
    )
    yield group(released, link.arrivals, " ".join(filter(None, [f"{words.link(link)}.", words.doubt(link)])))
    if link.possible:
        yield group(
            "May be released by" if link.kind is not Kind.TENSOR else "May be filled by",
            link.possible,
            "These cannot be ruled out.",
        )
    if link.setup:
        yield group(set_up, link.setup)
    if others := [each for each in link.waits if each != row and each not in link.arrivals]:
        yield group("Other waits for the same", others, closed=True)


def of_row(code: Code, row: int) -> Iterator[Group]:
    found, group = (
        synchronisation.of(code.analysis),
        partial(entries.group, code, remark=partial(_role, code)),
    )
    if waited := [each for each in found.links if row in each.waits]:
        for link in waited:
            yield from _as_wait(code, row, link)
        return
    sure = [each for each in found.links if row in each.arrivals or row in each.setup]
    for kind in dict.fromkeys(each.kind for each in sure):
        same = [each for each in sure if each.kind is kind]
        places = tuple(sorted({place for each in same for place in each.places}))
        waits = sorted({wait for each in same for wait in each.waits})
        yield group(_TITLES[kind][0], waits, f"{words.link(same[0]._replace(places=places))}.")
        if others := sorted({other for each in same for other in each.arrivals} - {row, *waits}):
            yield group("Together with", others)
    if maybe := sorted({wait for each in found.links if row in each.possible for wait in each.waits}):
        yield group("May be waited for by", maybe, "These cannot be ruled out.")
    if not (sure or maybe) and row in found.signals:
        yield Group("Waited for by", "Unknown: no wait for it was found in this function.")


def of_function(code: Code) -> Iterator[Group]:
    analysis, found = code.analysis, synchronisation.of(code.analysis)
    if found.roles:
        remarks = {
            each.entry: f"{each.duty}, {words.warps(analysis, each)}" for each in reversed(found.roles)
        }
        yield entries.group(code, "Roles", sorted(remarks), remark=remarks.__getitem__)
    for kind in Kind:
        if same := sorted((each for each in found.links if each.kind is kind), key=lambda each: each.waits):
            remarks = {each.waits[0]: _between(code, each) for each in same}
            yield entries.group(
                code,
                f"Waits: {kind}",
                remarks,
                "X on one lists what releases it.",
                remarks.__getitem__,
                closed=True,
            )


def _between(code: Code, link: Link) -> str:
    waiting, arriving = (
        " and ".join(words.roles_at(code.analysis, rows)) for rows in (link.waits, link.arrivals)
    )
    return words.link(link) + (
        f": {waiting} for {arriving}" if waiting and arriving and waiting != arriving else ""
    )
