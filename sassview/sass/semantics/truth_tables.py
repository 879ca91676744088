"""Truth tables as their shortest expression of AND, OR, XOR and NOT."""

import functools
import itertools

from sassview.sass.semantics import build
from sassview.sass.semantics.tree import Expr, Op

_INPUTS = (0xF0, 0xCC, 0xAA)
_APPLY = {Op.AND: int.__and__, Op.OR: int.__or__, Op.XOR: int.__xor__}
Recipe = tuple[Op, int, int]  # an operation on two simpler tables


@functools.cache
def _recipes() -> dict[int, Recipe]:
    """Tables are found in the order of their cost: two for each operation on two values, one for a NOT."""
    by_cost: list[list[int]] = [list(_INPUTS)]
    seen, found = {0, 0xFF, *_INPUTS}, dict[int, Recipe]()
    while len(seen) < 256:
        made = [(each ^ 0xFF, (Op.NOT, each, each)) for each in by_cost[-1]]
        for (op, apply), cost in itertools.product(_APPLY.items(), range(len(by_cost) - 1)):
            pairs = itertools.product(by_cost[cost], by_cost[len(by_cost) - 2 - cost])
            made += [(apply(a, b), (op, a, b)) for a, b in pairs]
        by_cost.append([])
        for table, recipe in made:
            if table not in seen:
                seen.add(table)
                found[table] = recipe
                by_cost[-1].append(table)
    return found


def _without_constants(table: int, inputs: tuple[Expr, ...]) -> int:
    """The table with each input that is all zeros or all ones fixed at that."""
    for shift, mask, each in zip((4, 2, 1), _INPUTS, inputs, strict=True):
        if each.number in (0, each.type.mask):
            half = (table & mask) >> shift if each.number else table & ~mask
            table = half | half << shift
    return table


def _built(table: int, inputs: tuple[Expr, ...]) -> Expr:
    if table in (0, 0xFF):
        return build.number(-bool(table), inputs[0].type)
    if table in _INPUTS:
        return inputs[_INPUTS.index(table)]
    op, a, b = _recipes()[table]
    return (
        build.invert(_built(a, inputs))
        if op is Op.NOT
        else build.bitwise(op, _built(a, inputs), _built(b, inputs))
    )


def spelled_out_once(node: Expr) -> Expr:
    """The same value as this `Op.LOGIC`, over the same inputs."""
    return _built(_without_constants(node.detail, node.args), node.args)
