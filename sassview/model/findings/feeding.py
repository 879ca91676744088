"""The rows that only serve those of a finding, and so go with them."""

from collections.abc import Collection, Iterable

from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.flow.loops import Loop
from sassview.model.study import Study
from sassview.sass import registers

_MOST_SLICES = 128


def loops(flow: ControlFlow, rows: Iterable[int]) -> set[Loop]:
    """The innermost around each."""
    return set(filter(None, (flow.innermost_loop.get(flow.block_at(row)) for row in rows)))


def addresses(study: Study, rows: Collection[int]) -> set[int]:
    """The rows that compute the addresses of these."""
    code, found = study.listing.instructions, set[int]()
    for row in sorted(rows)[:_MOST_SLICES]:
        terms = {1 << term.bit for each in code[row].addresses for term in each.terms}
        if held := sum(terms) & ~registers.STACK_POINTER:
            found |= study.analysis.slicer.backward(row, held, source=True) - {row}
    return found


def literals(study: Study, rows: Collection[int]) -> set[int]:
    """The rows that put a literal into registers for these, within their blocks."""
    code, found = study.listing.instructions, set[int]()
    for block in set(map(study.flow.block_at, rows)):
        wanted = 0
        for row in reversed(study.flow.blocks[block]):
            if code[row].writes & wanted and not code[row].reads and "MOV" in code[row].mnemonic:
                found.add(row)
            wanted = wanted & ~code[row].writes | (code[row].reads if row in rows else 0)
    return found
