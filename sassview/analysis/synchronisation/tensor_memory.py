"""Links each read of tensor memory to the products and stores that fill its columns."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sassview.analysis.synchronisation import links
from sassview.analysis.synchronisation.links import Doubt, Kind, Link
from sassview.analysis.synchronisation.reach import Reach
from sassview.sass.semantics.effects import Async, Barrier, Work

_COLUMN, _COLUMNS, _WIDEST_PRODUCT = 0xFFFF, 512, 256  # the upper half of an address is the lane
_N_SHIFT, _N_MASK, _N_UNIT = 17, 0x3F, 8  # in an instruction descriptor
_SHAPE = re.compile(r"\d+dp(\d+)bit")


class _Columns(NamedTuple):
    row: int
    bases: frozenset[frozenset[object]]
    starts: frozenset[int]
    mask: int  # with a bit for each column; 0 if unknown
    indexed: bool  # it may also be at any other column


def _width(reach: Reach, row: int, work: Async | Barrier) -> int:
    if work.kind is Work.TENSOR_PRODUCT:
        shapes = [each.number for each in reach.amounts(row, work.inputs["shape"])]
        widths = (
            _WIDEST_PRODUCT if each is None else (each >> _N_SHIFT & _N_MASK) * _N_UNIT for each in shapes
        )
        return max(widths, default=_WIDEST_PRODUCT)
    bits = next((int(found[1]) for found in map(_SHAPE.match, work.options) if found), 32)
    repeats = next((int(each[1:]) for each in work.options if re.fullmatch(r"x\d+", each)), 1)
    return min(_COLUMNS, bits // 32 * repeats * (2 if any("pack" in each for each in work.options) else 1))


def _columns(reach: Reach, row: int, work: Async | Barrier) -> _Columns:
    amounts = reach.amounts(row, work.places[0].address)
    terms = [[term for term in each.terms if term[1] & _COLUMN] for each in amounts]
    bases = frozenset(frozenset[object](term for term in each if term[1] & 1) for each in terms)
    starts, mask = frozenset(each.lanes[0] & _COLUMN for each in amounts), 0
    if len(bases) == 1 and max(starts) < _COLUMNS:
        for start in starts:
            mask |= (1 << _width(reach, row, work)) - 1 << start
    return _Columns(row, bases, starts, mask, any(not factor & 1 for each in terms for _, factor in each))


def find(reach: Reach, together: Callable[[int, int], bool]) -> Iterator[Link]:
    if not (reads := reach.of_kind(Work.TENSOR_READ)):
        return
    fills = [_columns(reach, *each) for each in reach.of_kind(Work.TENSOR_PRODUCT, Work.TENSOR_WRITE)]
    for read in (_columns(reach, *each) for each in reads):
        near = [each for each in fills if together(read.row, each.row)]
        comparable = [each for each in near if read.mask and each.mask and each.bases == read.bases]
        sure = links.rows(each.row for each in comparable if each.mask & read.mask)
        unsure = (each.row for each in near if each not in comparable or each.indexed or read.indexed)
        possible = links.rows(row for row in unsure if row not in sure)
        doubt = None if sure else Doubt.WHICH if possible else Doubt.NONE_FOUND
        yield Link(
            Kind.TENSOR, (read.row,), sure, (), possible, links.rows(read.starts if sure else ()), doubt
        )
