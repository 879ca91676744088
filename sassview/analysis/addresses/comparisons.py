"""Comparisons of values that may not be exact, and logic on their outcomes."""

import numpy as np

from sassview.analysis.addresses import values
from sassview.analysis.addresses.values import FALSE, TRUE, WORD, Lanes, Origin, Truth, Value
from sassview.sass.semantics.build import EQUAL
from sassview.sass.semantics.tree import Relation


def exact(*inputs: Value | Truth) -> bool:
    return not any(each.cause for each in inputs)


def look_up(table: int, inputs: list[Truth]) -> Truth:
    """By a truth table."""
    if not inputs:
        return TRUE if table else FALSE
    half, (first, *rest) = 1 << len(inputs) - 1, inputs
    if_not, if_so = table & (1 << half) - 1, table >> half
    if if_not == if_so:
        return look_up(if_so, rest)
    if (1 << half) - 1 in (if_so, if_not):
        return first | look_up(if_not, rest) if if_so > if_not else ~first | look_up(if_so, rest)
    return first & look_up(if_so, rest) | ~first & look_up(if_not, rest)


def _holds(relation: Relation, a: Lanes, b: Lanes) -> Lanes:
    return (a < b) & relation.less | (a == b) & relation.equal | (a > b) & relation.greater


def _steps_through(counter: Value, limits: Value) -> bool:
    """Whether a loop's counter passes the lanes' own limits in several trips, as in `i < threadIdx.x`."""
    if not (counter.cause and counter.cause.origin is Origin.LOOP and counter.uniform) or limits.cause:
        return False
    return not limits.uniform and values.some(np.ptp(limits.lanes, axis=1) >> counter.aligned)


def compare(relation: Relation, a: Value, b: Value, with_sign: bool = False) -> Truth:
    if a.lanes is not None and b.lanes is not None and a.symbol == b.symbol:
        flip = 1 << 31 if with_sign or a.symbol else 0
        return Truth.of(_holds(relation, a.lanes ^ flip, b.lanes ^ flip))
    index, bound = (a, b) if a.cause else (b, a)
    if (
        index.cause
        and index.cause.origin is Origin.BLOCK
        and index.lanes is not None
        and index.symbol > 0
        and bound.cause is None
        and not index.uniform
        and np.all((index.lanes | bound.lanes) >> index.aligned == 0)
    ):
        # Such as `i < 8` of an index in the grid: the first block has its own outcome, and all others share
        # one.
        first, others = (
            _holds(relation, *(each.lanes + extra * (each is index) for each in (a, b)))
            for extra in (0, WORD + 1)
        )
        return Truth(first | others, ~(first & others), index.cause, varying=True)
    gap = values.add(a, values.negative(b))
    found = values.undecided(gap)
    singles_out_lanes = relation.less == relation.greater
    singles_out_lanes |= _steps_through(index, bound)
    if singles_out_lanes and found.varying and gap.cause and gap.cause.origin is not Origin.BOUNDS:
        return Truth(True, True, gap.cause, True, True)
    return found


def compare_upper(relation: Relation, a: Value, b: Value, with_sign: bool, lower: Truth, row: int) -> Truth:
    """Of the upper words of pairs. `lower` is the outcome for their lower words."""
    if not exact(a, b):
        whole = values.undecided(values.opaque((a, b, lower), row))
        diverges = whole.may_diverge or lower.may_diverge
        return Truth(True, True, values.worst((whole, lower)), whole.varying, diverges)
    equal = compare(EQUAL, a, b)
    return equal & lower | ~equal & compare(relation, a, b, with_sign)
