"""Finds the 64-bit operations that the compiler has split into work on two words.

The upper word of such a result becomes `PART(whole, 32)`. Where the two words meet, `joined` gives the whole.
"""

from collections.abc import Sequence

from sassview.analysis.dataflow import division, terms
from sassview.analysis.dataflow.terms import integer, is_extension, is_integer, typed
from sassview.analysis.dataflow.values import (
    Value,
    bound,
    fingerprint,
    leaves,
    look,
    look_far,
    polynomial,
    same,
)
from sassview.sass.semantics import build
from sassview.sass.semantics.build import number
from sassview.sass.semantics.tree import Expr, Op, Relation
from sassview.sass.semantics.types import B64, PRED, S32, S64, U32, U64

_ZERO, _ONES = number(0), number(-1)
_DEEPEST_SUM = 3
_DEEPEST = 6  # of choices and logic inside each other, which are joined argument by argument


def _upper(whole: Expr) -> Expr:
    return Expr(Op.PART, U32, (whole,), 32)


def _plain(low: Expr, high: Expr) -> Expr:
    return Expr(Op.JOIN, U64, (integer(low), integer(high)))


def paired(low: Value, high: Value, tree: Expr) -> Value:
    """The whole of two words of one block. It is complete at the later of their rows."""
    whole = Value(max(low.row, high.row), low.bit, B64, typed(tree, B64))
    whole.words, whole.low = (low, high), polynomial(low.leaf(), 32)
    if tree.op in (Op.ADD, Op.SHIFT_RIGHT) and (quotient := division.recognised(tree)):
        whole.tree = typed(quotient, B64)
    whole.fixed |= low.fixed and high.fixed and all(each.fixed for each in leaves(tree))
    low.wholes.append(whole)
    high.wholes.append(whole)
    return whole


def joined(low: Expr, high: Expr, depth: int = 0) -> Expr:
    """The value of a pair of registers."""
    words: tuple[Value, ...] = (low.detail, high.detail) if low.op is high.op is Op.VALUE else ()
    for whole in words[0].wholes if words else ():
        if whole.words == words:
            return whole.leaf(U64)
    found = _whole(low, high, depth)
    if found is None:
        return _plain(low, high)
    is_own = words and all(each.tree is not None and each.bit >= 0 for each in words)
    if is_own and not is_extension(found) and found.op is not Op.NUMBER:
        return paired(words[0], words[1], found).leaf(U64)
    return integer(found)


def _shifted(word: Expr) -> tuple[Expr, int] | None:
    if word.op is Op.SHIFT_RIGHT and word.args[1].op is Op.NUMBER:
        return typed(word.args[0], word.type), word.args[1].detail
    return None


def _whole(low: Expr, high: Expr, depth: int) -> Expr | None:
    lo, hi = look(low), look(high)
    if (_copied(low) or _copied(high)) and depth < _DEEPEST:
        return joined(_copied(low) or low, _copied(high) or high, depth + 1)
    if hi.op is lo.op is Op.NUMBER:
        return number(hi.detail << 32 | lo.detail, U64)
    if hi.number == 0:
        return terms.convert(integer(low), U64)
    if (sign := _shifted(look_far(high))) and sign[1] == 31 and sign[0].type.is_signed:
        shifted = _shifted(lo)
        if same(sign[0], low) or (shifted and shifted[0].type.is_signed and same(shifted[0], sign[0])):
            return terms.convert(integer(low, True), S64)
    if (
        hi.op is Op.PART
        and hi.detail == 32
        and hi.args[0].type.bits == 64
        and fingerprint(hi.args[0], 32) == fingerprint(low)
    ):
        return hi.args[0]
    if (
        lo.op is Op.PART
        and not lo.detail
        and lo.args[0].type.bits == 64
        and same(terms.part(lo.args[0], 32, U32), high)
    ):
        return lo.args[0]
    if (moved := _shifted(hi)) and 1 < moved[1] < 32:
        factor = number(1 << 32 - moved[1], moved[0].type)
        if same(terms.multiply(moved[0], factor), low):
            return build.multiply_wide(moved[0], factor)
    if lo.op is hi.op is Op.SYMBOL and lo.detail.replace("32@lo", "32@hi", 1) == hi.detail != lo.detail:
        return Expr(Op.SYMBOL, U64, (), "`" + lo.detail.removeprefix("32@lo"))
    if lo.op is hi.op is Op.CONSTANT and lo.detail == hi.detail and not (lo.args[0].number or 0) % 8:
        return lo._replace(type=U64) if same(terms.add([lo.args[0], number(4)]), hi.args[0]) else None
    return _by_arguments(low, high, depth + 1) if depth < _DEEPEST else None


def _copied(word: Expr) -> Expr | None:
    """The first of a chain of copies."""
    found = None
    while word.op is Op.VALUE and (source := word.detail.tree) and source.op is Op.VALUE:
        found = word = source
    return found


def _belong(low: Expr, high: Expr) -> bool:
    """Whether they look like the halves of one value."""
    if low.op is high.op is Op.VALUE and low.detail.bit + 1 == high.detail.bit and high.detail.bit % 2:
        return True
    if low.op is high.op is Op.VALUE and any(high.detail in each.words[1:2] for each in low.detail.wholes):
        return True
    if _copied(low) or _copied(high):
        return _belong(_copied(low) or low, _copied(high) or high)
    return (high.number != 0 or low.op is Op.NUMBER) and _whole(low, high, _DEEPEST - 1) is not None


def _likeness(low: Expr, high: Expr) -> tuple[bool, bool, int]:
    """Where nothing tells: a lower word can be any number, and is made near its upper one."""
    if low.op is not Op.VALUE or high.op is not Op.VALUE:
        return bound(low) == U32.mask, False, 0
    a, b = (each.detail.origin or each.detail for each in (low, high))
    return bound(low) == U32.mask, a.fixed == b.fixed, -abs(a.row - b.row)


def _by_arguments(low: Expr, high: Expr, depth: int) -> Expr | None:
    lo, hi = look(low), look(high)
    if lo.op in (Op.AND, Op.OR, Op.XOR) and lo.args[1].op is Op.NUMBER and _belong(lo.args[0], high):
        mask = number(lo.args[1].detail - ((lo.op is Op.AND) << 32), U64)  # it leaves the upper word alone
        return terms.bitwise(lo.op, joined(lo.args[0], high, depth), mask)
    if lo.op is not hi.op:
        return None
    if lo.op is Op.SELECT:
        for test, arms in ((hi.args[0], hi.args[1:]), (build.invert(hi.args[0]), hi.args[:0:-1])):
            if same(lo.args[0], test):
                return terms.select(
                    lo.args[0], *(joined(*pair, depth) for pair in zip(lo.args[1:], arms, strict=True))
                )
    if lo.op is Op.NOT:
        return terms.invert(joined(lo.args[0], hi.args[0], depth))
    if lo.op in (Op.AND, Op.OR, Op.XOR):
        for others in (hi.args, hi.args[::-1]):
            pairs = list(zip(lo.args, others, strict=True))
            if all(_belong(*pair) for pair in pairs):
                return terms.bitwise(lo.op, *(joined(*pair, depth) for pair in pairs))
    return None


def funnel(node: Expr) -> Expr:
    low, high, count = node.args
    if same(low, high) and count.op is Op.NUMBER and not high.type.is_signed and 0 < count.detail < 32:
        by = count.detail if node.op is Op.FUNNEL_LEFT else 32 - count.detail
        return Expr(Op.FUNCTION, U32, (integer(low), number(by)), "rotate_left")
    if node.op is Op.FUNNEL_RIGHT:
        whole = integer(joined(low, high), high.type.is_signed)
        return Expr(Op.PART, U32, (terms.shift_right(whole, count),), 0)
    if count.op is Op.NUMBER and count.detail <= 32 and 0 in (low.number, high.number):
        if low.number == 0:
            return terms.shift_left(high, count)
        return terms.shift_right(integer(low), number(32 - count.detail))
    return _upper(terms.shift_left(joined(low, high), count))


def comparison(node: Expr) -> Expr | None:
    """Of the upper words, which leaves it to that of the lower ones where they are equal."""
    a, b, lower = node.args
    below, relation = look(lower), Relation(*node.detail)
    if below.op is Op.NOT and (inner := look(below.args[0])).op is Op.COMPARE:
        below = terms.invert(inner)
    if below.op is not Op.COMPARE or len(below.args) != 2 or a.type.is_float or a.type.bits != 32:
        return None
    if below.args[0].type not in ((U32,) if relation.less != relation.greater else (U32, S32)):
        return None
    orders = [(below.args, below.detail), (below.args[::-1], below.detail.mirrored)]
    fitting = [lows for lows, own in orders if own[:3] == relation[:3]]
    if not fitting:
        return None
    lows = max(fitting, key=lambda each: _belong(each[0], a) + _belong(each[1], b))
    pairs = zip(lows, (a, b), strict=True)
    return terms.compare(relation, *(integer(joined(*pair), a.type.is_signed) for pair in pairs))


def _carry(term: Expr) -> Expr | None:
    found = look(term)
    if is_extension(found) and found.args[0].type == PRED:
        carry = look(found.args[0])
        return carry if carry.op is Op.CARRY and carry.args[0].type.bits == 32 else None
    return None


def _addends(lows: list[Expr], highs: list[Expr]) -> list[Expr]:
    """Any pairing gives the same sum, but only the compiler's own reads well."""
    constants = [sum(each.number or 0 for each in words) for words in (lows, highs)]
    lows, highs = ([each for each in words if each.op is not Op.NUMBER] for words in (lows, highs))
    found, minus = [], list[Expr]()
    for low in list(lows):
        if low.op is Op.NOT and constants[0]:  # -x is ~x + 1
            lows.remove(low)
            inverted = [each for each in highs if each.op is Op.NOT]
            high = max(inverted, key=lambda each: _belong(low.args[0], each.args[0]), default=None)
            if high:
                highs.remove(high)
            constants = [constants[0] - 1, constants[1] + (high is None)]
            minus.append(terms.negate(joined(low.args[0], high.args[0] if high else _ZERO)))
    for low in list(lows):
        if high := next((each for each in highs if _belong(low, each)), None):
            lows.remove(low)
            highs.remove(high)
            found.append(joined(low, high))
    if len(highs) == 1:
        lows.sort(key=lambda each: _likeness(each, highs[0]), reverse=True)
    for at, low in enumerate(lows):
        rest = highs[at:] if at == len(lows) - 1 else highs[at : at + 1]
        found.append(joined(low, terms.add([_ZERO, *rest])))
    found += [_plain(_ZERO, terms.add(highs))] if highs and not lows else []
    return [*found, *minus, number(constants[0] + (constants[1] << 32), U64)]


def _with_carries(node: Expr) -> Expr | None:
    carries = {at: carry for at, each in enumerate(node.args) if (carry := _carry(each))}
    if not carries:
        return None
    first = next(iter(carries.values()))
    lows = list(first.args)
    if any(not same(each._replace(detail=1), first._replace(detail=1)) for each in carries.values()):
        return None
    if sorted(each.detail for each in carries.values()) != list(range(1, (sum(map(bound, lows)) >> 32) + 1)):
        return None
    highs = [each for at, each in enumerate(node.args) if at not in carries]
    return _upper(terms.add(_addends(lows, _with_cross_products(highs) or highs)))


def _factors(term: Expr, depth: int = 0) -> list[tuple[Expr, Expr]]:
    """A sum of products as pairs of factors."""
    found = look(term)
    if is_integer(found, Op.ADD) and depth < 2:
        return [pair for each in found.args for pair in _factors(each, depth + 1)]
    if is_integer(found, Op.MULTIPLY):
        return [(found.args[0], found.args[1])]
    return [(found.args[0], _ONES) if is_integer(found, Op.NEGATE) else (term, number(1))]


def _completed(whole: Expr, crosses: list[tuple[Expr, Expr]], depth: int = 0) -> Expr:
    """A sum with each product of lower words made whole. What it takes is removed from `crosses`."""
    found, count = look(whole), len(crosses)
    if is_integer(found, Op.ADD) and depth < _DEEPEST_SUM:
        completed = [_completed(each, crosses, depth + 1) for each in found.args]
        return terms.add(completed) if len(crosses) < count else whole
    if found.op is not Op.MULTIPLY_WIDE or found.type.is_signed:
        return whole
    highs: list[list[Expr]] = [[_ZERO], [_ZERO]]
    for pair in list(crosses):
        sides = (
            (side, high)
            for side in (0, 1)
            for high, low in (pair, pair[::-1])
            if same(low, found.args[1 - side])
        )
        if side := next(sides, None):
            highs[side[0]].append(side[1])
            crosses.remove(pair)
    if len(crosses) == count:
        return whole
    return terms.multiply(
        *(joined(low, terms.add(high)) for low, high in zip(found.args, highs, strict=True))
    )


def _with_cross_products(highs: Sequence[Expr]) -> list[Expr] | None:
    """A 64-bit product is that of the lower words, with each times the other's upper word added above.

    Gives terms with the same sum, of which the first is the upper word of such a product.
    """
    for at, each in enumerate(highs):
        inner = look(each).args if is_integer(look(each), Op.ADD) else (each,)
        for place, upper in enumerate(map(look, inner)):
            if upper.op is Op.PART and upper.detail == 32 and upper.args[0].type.bits == 64:
                others = [_factors(term) for term in (*highs[:at], *inner[:place], *inner[place + 1 :])]
                crosses = [pair for pairs in (*others, *map(_factors, highs[at + 1 :])) for pair in pairs]
                count, whole = len(crosses), _completed(upper.args[0], crosses)
                if len(crosses) < count:
                    return [_upper(whole), *(terms.multiply(*pair) for pair in crosses)]
    return None


def upper_word(node: Expr) -> Expr | None:
    """For a sum of 32-bit integers that completes a 64-bit sum or product."""
    if found := _with_carries(node):
        return found
    completed = _with_cross_products(node.args)
    return terms.add(completed) if completed else None
