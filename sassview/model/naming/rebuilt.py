"""Carries the user's names over to a new build of a function, where it is plain what each one belongs to."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import attrgetter

from sassview.model.analysis import Analysis
from sassview.model.naming import given, keys
from sassview.model.naming.given import Declared
from sassview.model.naming.subjects import WHOLE, Chosen, Kind, Origin, Subject
from sassview.sass import registers
from sassview.sass.instruction import Instruction
from sassview.sass.shape import ordered_shape


def _differ(a: Declared, b: Declared) -> bool:
    pairs = ((a.size, b.size), (a.type, b.type), (a.pointer, b.pointer))
    return any(x != y and None not in (x, y) for x, y in pairs)


def _parameter(old: Analysis, new: Analysis, subject: Subject) -> Subject | None:
    """By its name in the source. Or else by its number, if parameters were only added or cut at the end."""
    before, after, number = given.declared(old), given.declared(new), subject.at
    was, named = before[number], {each.name: at for at, each in enumerate(after)}
    if was.origin is not Origin.PLACE and was.name in named:
        number = named[was.name]
    elif (
        number >= len(after)
        or any(map(_differ, before, after))
        or (after[number].origin is not Origin.PLACE and after[number].name in (e.name for e in before))
    ):
        return None
    if subject.part == WHOLE:
        return subject._replace(at=number)
    if (field := was.fields.get(subject.part)) and after[number].fields:
        path, now = field.name.removeprefix(was.name), after[number]
        part = next((at for at, each in now.fields.items() if each.name == now.name + path), None)
        return None if part is None else Subject(Kind.PARAMETER, number, part)
    return subject._replace(at=number) if was.size == after[number].size else None


def _twins(old: Analysis, new: Analysis, key: Callable[[Instruction], str]) -> dict[int, int]:
    """The rows that are the only ones of their kind in both builds."""
    rows = defaultdict[str, tuple[list[int], list[int]]](lambda: ([], []))
    for side, each in enumerate((old, new)):
        known = {instruction: key(instruction) for instruction in set(each.listing.instructions)}
        for row, instruction in enumerate(each.listing.instructions):
            rows[known[instruction]][side].append(row)
    return {a[0]: b[0] for a, b in rows.values() if len(a) == len(b) == 1}


def _value(old: Analysis, new: Analysis, subject: Subject, twins: dict[int, int]) -> Subject | None:
    found = set()
    for row in filter(twins.__contains__, old.dataflow.after(subject.at, subject.part).writes):
        before, after = old.listing.instructions[row], new.listing.instructions[twins[row]]
        bits = dict(zip(registers.bits(before.writes), registers.bits(after.writes), strict=False))
        if subject.part in bits:
            found.add(keys.value_at(new, twins[row], bits[subject.part]))
    return found.pop() if len(found) == 1 else None


def _in_order(old: Iterable[int], new: Iterable[int]) -> dict[int, int]:
    before, after = sorted(old), sorted(new)
    return dict(zip(before, after, strict=True)) if len(before) == len(after) else {}


def _headers(analysis: Analysis) -> list[int]:
    return [analysis.flow.blocks[loop.header].start for loop in analysis.flow.loops]


def names(old: Analysis, chosen: Chosen, new: Analysis) -> dict[Subject, str]:
    """Loops and labels count as the same while their number stays. Regions are left behind."""
    rows = {
        Kind.LOOP: _in_order(_headers(old), _headers(new)),
        Kind.LABEL: _in_order(old.listing.labels_by_row, new.listing.labels_by_row),
    }
    twins: dict[int, int] = {}
    if any(each.kind is Kind.VALUE for each in chosen):
        twins = _twins(old, new, ordered_shape)
        if len(old.listing) == len(new.listing):  # equal texts say little once registers are dealt anew
            twins |= {a: b for a, b in _twins(old, new, attrgetter("text")).items() if a == b}

    def successor(subject: Subject) -> Subject | None:
        if subject.kind is Kind.PARAMETER:
            return _parameter(old, new, subject)
        if subject.kind is Kind.VALUE:
            return _value(old, new, subject, twins)
        row = rows.get(subject.kind, {}).get(subject.at)
        return None if row is None else subject._replace(at=row)

    return {found: text for subject, text in chosen.items() if (found := successor(subject))}
