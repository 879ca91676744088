"""Rewrites a tree over values into an equal one that says what the programmer meant."""

from collections.abc import Callable

import numpy as np

from sassview.analysis.dataflow import division, terms, wide
from sassview.analysis.dataflow.terms import integer, typed
from sassview.analysis.dataflow.values import bound, look, on_floats, same, unsigned_part
from sassview.sass.numbers import formats, operations
from sassview.sass.semantics import build, truth_tables, types
from sassview.sass.semantics.build import number
from sassview.sass.semantics.tree import Expr, Mode, Op
from sassview.sass.semantics.types import B8, F32, PRED, S8, S32, U32

_NOT_EXACT = (Op.APPROXIMATE, Op.HARD_DIVISION)
_BY_HALVES = (Op.ADD, Op.MULTIPLY, Op.FMA, Op.MINIMUM, Op.MAXIMUM, Op.NEGATE, Op.ABSOLUTE, Op.SATURATE)
_SIGN = 1 << 31


def _computed(node: Expr) -> Expr:
    with np.errstate(all="ignore"):
        found = operations.of(node)(*(formats.constant(each.detail, each.type) for each in node.args))
    return number(int(found[0]), node.type)


def _low_bits(total: Expr) -> Expr | None:
    """x - (x & m) is x & ~m."""
    for value, less in (total.args, total.args[::-1]) if len(total.args) == 2 else ():
        masked = look(less.args[0]) if less.op is Op.NEGATE else less
        if (
            less.op is Op.NEGATE
            and masked.op is Op.AND
            and masked.args[1].op is Op.NUMBER
            and same(masked.args[0], value)
        ):
            return terms.bitwise(Op.AND, value, build.invert(integer(masked.args[1])))
    return None


def _sum(node: Expr) -> Expr:
    total = terms.add(node.args)
    if total.op is not Op.ADD:
        return total
    if (rest := _low_bits(total)) is not None:
        return rest
    upper = wide.upper_word(total) if total.type.bits == 32 else None
    return (division.recognised(upper) or upper) if upper else division.recognised(total) or total


def _quotient(node: Expr) -> Expr:
    known = node.op in (Op.SHIFT_RIGHT, Op.AND, Op.PART) and node.type.bits in (32, 64)
    return (known and division.recognised(node)) or node


def _logic(node: Expr) -> Expr:
    """With a mask among its inputs, it is one function where that is set, and another where not."""
    at = next((at for at, each in enumerate(node.args) if each.number not in (None, 0, each.type.mask)), None)
    if at is not None:
        mask, sides = node.args[at], []
        for bits in (0, -1):
            args = (*node.args[:at], number(bits, node.type), *node.args[at + 1 :])
            sides.append(truth_tables.spelled_out_once(node._replace(args=args)))
        if all(each in node.args and each.op is not Op.NUMBER for each in sides) and sides[0] != sides[1]:
            if mask.detail in (_SIGN, _SIGN - 1):
                floats = tuple(typed(each, F32) for each in sides[:: 1 if mask.detail == _SIGN else -1])
                return Expr(Op.FUNCTION, F32, floats, "copysignf")
            return build.either(build.both(sides[0], build.invert(mask)), build.both(sides[1], mask))
    inputs = {id(each) for each in node.args}

    def again(tree: Expr) -> Expr:
        return tree if id(tree) in inputs else reduced(tree._replace(args=tuple(map(again, tree.args))))

    return again(truth_tables.spelled_out_once(node))


def _permuted(node: Expr) -> Expr:
    if (selectors := node.args[2].number) is None:
        return node
    picks = [selectors >> 4 * at & 0xF for at in range(4)]
    own = [terms.part(node.args[pick >> 2 & 1], 8 * (pick & 3), B8) for pick in picks]
    if all(pick < 8 for pick in picks):
        return terms.join(own, U32)
    for size in (1, 2):
        if all(pick < 8 for pick in picks[:size]) and set(picks[size:]) == {picks[size - 1] | 8}:
            narrow = terms.join(own[:size], types.untyped(8 * size))
            return terms.convert(integer(narrow, True), S32)
    signs = (build.shift_right(typed(each, S8), number(7)) for each in own)
    return terms.join((b if pick & 8 else a for pick, a, b in zip(picks, own, signs, strict=True)), U32)


def _pair(low: Expr, high: Expr) -> Expr:
    """Of floats. Where both halves are computed alike, that is said once."""
    kind = types.untyped(2 * low.type.bits)
    if (
        low.op in _BY_HALVES
        and on_floats(low)
        and low != high
        and low._replace(args=()) == high._replace(args=())
    ):
        args = tuple(_pair(*each) for each in zip(low.args, high.args, strict=True))
        return Expr(Op.EACH, kind, args, low._replace(args=()))
    if low.op is high.op is Op.NUMBER or kind.bits == 64:
        return Expr(Op.JOIN, kind, (low, high))
    return terms.join((low, high), kind)


def _joined(node: Expr) -> Expr:
    first, count = node.args[0].type, len(node.args)
    if (
        count == 2
        and first.is_float
        and first == node.args[1].type
        and 2 * first.bits == node.type.bits >= 32
    ):
        return _pair(*node.args)
    if count == 2 and first.bits == 32 and node.type.bits == 64:
        return wide.joined(node.args[0], node.args[1])
    tests = [(at, each) for at, each in enumerate(node.args) if each.number != 0] if first == PRED else []
    if 0 < len(tests) <= 2 and all(each.type == PRED for _, each in tests) and node.type.bits <= 32:
        kind = types.integer(node.type.bits, False)
        return terms.add(
            terms.multiply(terms.convert(each, kind), number(1 << at, kind)) for at, each in tests
        )
    return node if first == PRED or node.type.bits > 32 else terms.join(node.args, node.type)


def _comparison(node: Expr) -> Expr:
    return terms.compare(node.detail, *node.args) if len(node.args) == 2 else wide.comparison(node) or node


def _extension(node: Expr) -> Expr:
    value, bits = node.args[0], node.args[1].number
    if bits is None or not 0 < bits < 32:
        return value if bits == 32 else node
    if not node.type.is_signed:
        return terms.bitwise(Op.AND, integer(value), number((1 << bits) - 1))
    return terms.convert(terms.part(value, 0, types.integer(bits, True)), S32)


def _extreme(node: Expr) -> Expr:
    """A shift's count is clamped only where it may be too large."""
    a, b, *more = node.args
    if node.op is Op.MINIMUM and not (more or node.type.is_signed) and bound(a) <= (b.number or 0):
        return a
    return node._replace(args=(b, a)) if a.op is Op.NUMBER and not more else node


def _floats(node: Expr) -> Expr:
    if node.op is Op.NEGATE:
        return terms.negate(node.args[0])
    if node.op is Op.ABSOLUTE:
        inner = typed(unsigned_part(node.args[0])[0], node.type)
        return inner if look(inner).op is Op.ABSOLUTE else node._replace(args=(inner,))
    if node.op is Op.ADD and node.detail == Mode():  # -0 - x is how the compiler negates
        for zero, other in (node.args, node.args[::-1]):
            if zero.number == 1 << node.type.bits - 1 and other.op in (Op.NEGATE, Op.ABSOLUTE, Op.CONVERT):
                return other
    if node.op in (Op.MULTIPLY, Op.FMA) and node.args[0].op is Op.NUMBER and node.type.bits < 64:
        return node._replace(args=(node.args[1], node.args[0], *node.args[2:]))
    return _comparison(node) if node.op is Op.COMPARE else node


_RULES: dict[Op, Callable[[Expr], Expr]] = {
    Op.ADD: _sum,
    Op.MULTIPLY: lambda node: terms.multiply(*node.args),
    Op.MULTIPLY_WIDE: lambda node: build.multiply_wide(*sorted(node.args, key=lambda x: x.op is Op.NUMBER)),
    Op.NEGATE: lambda node: terms.negate(node.args[0]),
    Op.NOT: lambda node: terms.invert(node.args[0]),
    Op.LOGIC: _logic,
    Op.SELECT: lambda node: terms.select(*node.args),
    Op.COMPARE: _comparison,
    Op.CONVERT: lambda node: terms.convert(node.args[0], node.type) if node.detail is None else node,
    Op.SHIFT_LEFT: lambda node: terms.shift_left(*node.args),
    Op.SHIFT_RIGHT: lambda node: _quotient(terms.shift_right(typed(node.args[0], node.type), node.args[1])),
    Op.PART: lambda node: _quotient(terms.part(node.args[0], node.detail, node.type)),
    Op.JOIN: _joined,
    Op.PERMUTE: _permuted,
    Op.EXTEND: _extension,
    **dict.fromkeys((Op.MINIMUM, Op.MAXIMUM), _extreme),
    **dict.fromkeys((Op.FUNNEL_LEFT, Op.FUNNEL_RIGHT), wide.funnel),
    **dict.fromkeys((Op.AND, Op.OR, Op.XOR), lambda node: _quotient(terms.bitwise(node.op, *node.args))),
}


def reduced(node: Expr) -> Expr:
    """For a node whose arguments are as simple as they can be. It keeps its type."""
    if not node.args:
        return node
    if (
        node.op in operations.PER_THREAD
        and all(each.op is Op.NUMBER for each in node.args)
        and node.op not in _NOT_EXACT
        and node.type.kind != "v"
        and node.args[0].type.kind != "v"
    ):
        return _computed(node)
    rule = _floats if on_floats(node) else _RULES.get(node.op)
    return typed(rule(node), node.type) if rule else node


def rewritten(tree: Expr, leaf: Callable[[Expr], Expr], op: Op) -> Expr:
    """With `leaf` of each node that has this `op` in its place."""
    if tree.op is op:
        return typed(leaf(tree), tree.type)
    if not tree.args:
        return tree
    return reduced(
        Expr(tree.op, tree.type, tuple([rewritten(each, leaf, op) for each in tree.args]), tree.detail)
    )
