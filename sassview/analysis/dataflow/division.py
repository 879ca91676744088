"""Division by a constant, which the compiler turns into a product and shifts. Each case is proven."""

from typing import NamedTuple

from sassview.analysis.dataflow import terms
from sassview.analysis.dataflow.terms import integer, is_extension, is_integer, typed
from sassview.analysis.dataflow.values import bound, look, same
from sassview.sass.semantics import build
from sassview.sass.semantics.build import number
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import S32, U32

HIGH_PRODUCT = "__umul64hi"
_DEEPEST = 4


class _Scaled(NamedTuple):
    """floor(value × factor / 2^shift), with no overflow. The value's type tells its sign."""

    value: Expr
    factor: int
    shift: int


def _by_constant(product: Expr) -> tuple[Expr, int] | None:
    if product.op is Op.MULTIPLY_WIDE or product[::3] == (Op.FUNCTION, HIGH_PRODUCT):
        for value, factor in (product.args, product.args[::-1]):
            if factor.op is Op.NUMBER:
                return value, build.signed_value(factor)
    return None


def _upper_word(whole: Expr) -> _Scaled | None:
    product, *others = map(look, whole.args) if is_integer(whole, Op.ADD) else (whole,)
    if len(others) == 1 and product.op is not Op.MULTIPLY_WIDE:
        product, others = others[0], [product]
    if len(others) > 1 or product.op is not Op.MULTIPLY_WIDE or not (found := _by_constant(product)):
        return None
    value, factor = found
    if not others:
        return _Scaled(value, factor, 32)
    is_above = others[0].op is Op.JOIN and others[0].args[0].number == 0 and value.type.is_signed
    if is_above and same(others[0].args[1], value if factor < 0 else terms.negate(value)):
        return _Scaled(value, factor + (1 << 32 if factor < 0 else -1 << 32), 32)  # a factor of 33 bits
    if is_extension(others[0]) and not value.type.is_signed and not others[0].args[0].type.is_signed:
        lower = _scaled(others[0].args[0], _DEEPEST)  # a factor of 64 bits
        if lower and lower.shift == 32 and lower.value.type == value.type and same(lower.value, value):
            return _Scaled(value, (factor << 32) + lower.factor, 64)
    return None


def _scaled(tree: Expr, depth: int = 0) -> _Scaled | None:
    node = look(tree)
    if node.op is Op.PART and node.detail == 32 == node.type.bits and node.args[0].type.bits == 64:
        return _upper_word(look(node.args[0]))
    if node.op is Op.FUNCTION and (found := _by_constant(node)):
        return _Scaled(*found, 64)
    if depth >= _DEEPEST:
        return None
    if node.op is Op.SHIFT_RIGHT and node.args[1].op is Op.NUMBER:
        inner = _scaled(node.args[0], depth + 1)
        if inner and inner.value.type.is_signed == node.type.is_signed:
            return inner._replace(shift=inner.shift + node.args[1].detail)
    elif is_integer(node, Op.MULTIPLY) and node.args[1].op is Op.NUMBER and depth:
        if bound(node.args[0]) * node.args[1].detail <= node.type.mask:
            return _Scaled(integer(node.args[0]), node.args[1].detail, 0)
    elif is_integer(node, Op.ADD) and len(node.args) == 2:
        for half, rest in (node.args, node.args[::-1]):  # ((x - t) >> 1) + t has a factor of one more bit
            if (moved := look(half)).op is Op.SHIFT_RIGHT and moved.args[1].number == 1:
                inner, bits = _scaled(rest, depth + 1), node.type.bits
                if (
                    inner
                    and inner.shift == bits
                    and not (moved.type.is_signed or inner.value.type.is_signed)
                    and same(moved.args[0], terms.add([inner.value, terms.negate(integer(rest))]))
                ):
                    return _Scaled(inner.value, inner.factor + (1 << bits), bits + 1)
    elif node.op is Op.SELECT and node.type.bits == 64:
        return _signed_high_product(node, depth)
    return None


def _signed_high_product(node: Expr, depth: int) -> _Scaled | None:
    """The unsigned one, less the factor where the value is negative."""
    for unsigned in node.args[1:]:
        inner = _scaled(unsigned, _DEEPEST)
        if inner and inner.shift == 64:
            value, kind = integer(inner.value, True), unsigned.type
            less = terms.add([unsigned, number(-inner.factor, kind)])
            words = (value, terms.part(value, 32, S32))
            for word in words:
                negative = terms.compare(build.LESS, word, number(0, word.type))
                if same(node, Expr(Op.SELECT, kind, (negative, less, unsigned))):
                    return _Scaled(value, inner.factor, 64)
    return None


def _divisor(scaled: _Scaled, largest: int, *, negative: bool = False) -> int | None:
    """The d for which it gives n / d for every n up to `largest`; for negative values, once 1 is added."""
    factor, one = abs(scaled.factor), 1 << scaled.shift
    divisor = -(-one // factor) if factor else 0
    if divisor < 3 or divisor > largest or not (excess := factor * divisor - one):
        return None
    hardest = largest - (largest + 1) % divisor
    return divisor if excess * hardest < one + negative else None


def _quotient(value: Expr, divisor: int) -> Expr:
    inner = look(value)
    if (
        not value.type.is_signed
        and inner.op is Op.SHIFT_RIGHT
        and inner.type == value.type
        and (by := inner.args[1].number)
        and divisor << by <= value.type.mask
        and value.op is Op.VALUE
    ):
        value, divisor = typed(inner.args[0], value.type), divisor << by
    return Expr(Op.DIVIDE, value.type, (value, number(divisor, value.type)))


def _sign_of(term: Expr) -> Expr | None:
    """The word or the value for which the term is 1 if it is negative, and else 0."""
    node = look(term)
    negated = is_integer(node, Op.NEGATE)
    node = look(node.args[0]) if negated else node
    if is_extension(node) and node.args[0].type == U32 and not negated:
        return _sign_of(node.args[0])
    top = node.op is Op.SHIFT_RIGHT and node.args[1].number == node.type.bits - 1
    return node.args[0] if top and node.type.is_signed == negated else None


def _signed(node: Expr) -> Expr | None:
    """The floor is one too low where the quotient is negative."""
    for floor, correction in (node.args, node.args[::-1]):
        tested = _sign_of(correction)
        if not tested or not (scaled := _scaled(floor)) or not scaled.value.type.is_signed:
            continue
        alike = [floor]  # all that have the sign of the quotient
        while (shifted := look(alike[-1])).op is Op.SHIFT_RIGHT:
            alike.append(shifted.args[0])
        alike += [scaled.value] * (scaled.factor > 0)
        tops = (terms.part(each, each.type.bits - tested.type.bits, tested.type) for each in alike)
        if any(same(tested, each) for each in tops):
            least, is_plain = 1 << node.type.bits - 1, scaled.factor > 0
            divisor = _divisor(scaled, least - is_plain)
            if divisor and _divisor(scaled, least - (not is_plain), negative=True):
                return _quotient(scaled.value, divisor if is_plain else -divisor)
    return None


def _rounded_up(biased: Expr, shift: int) -> Expr | None:
    """The x of `x + (x < 0 ? 2^shift - 1 : 0)`."""
    node = look(biased)
    if not is_integer(node, Op.ADD) or len(node.args) != 2 or not 0 < shift < node.type.bits - 1:
        return None
    for value, bias in (node.args, node.args[::-1]):
        word = integer(value, True)
        if is_extension(extended := look(bias)) and node.type.bits == 64 and shift < 32:
            word, bias = integer(terms.part(value, 32, S32), True), extended.args[0]
        bits = word.type.bits
        sign = word if shift == 1 else build.shift_right(word, number(bits - 1))
        if same(bias, build.shift_right(integer(sign), number(bits - shift))):
            return integer(value, True)
    return None


def _with_sign_shifted_in(node: Expr) -> Expr | None:
    """A sum of a sign bit and a logical shift, with that shift made arithmetic."""
    if not is_integer(node, Op.ADD) or len(node.args) != 2:
        return None
    for floor, sign in (node.args, node.args[::-1]):
        shifted = look(floor)
        if shifted.op is Op.SHIFT_RIGHT and shifted.type == U32 and shifted.args[1].number and _sign_of(sign):
            signed = Expr(Op.SHIFT_RIGHT, S32, (integer(shifted.args[0], True), shifted.args[1]))
            if shifted.args[1].detail < 31:
                return node._replace(args=(signed, sign))
    return None


def _remainder(node: Expr) -> Expr | None:
    """x - x / d * d"""
    pending = [(each, 0) for each in node.args]
    while pending:
        term, depth = pending.pop()
        found = look(term)
        if found.op is Op.DIVIDE and not found.type.is_float:
            value, divisor = found.args
            if same(node, terms.add([value, terms.negate(terms.multiply(term, divisor))])):
                return Expr(Op.REMAINDER, found.type, found.args)
        elif depth and (exact := _with_sign_shifted_in(found)) and (quotient := _signed(exact)):
            value, divisor = quotient.args
            # An even divisor pushes out the top bits, so the compiler may shift without the sign.
            spare = (divisor.detail & -divisor.detail).bit_length() - 1
            if exact.args[0].args[1].detail <= spare and same(
                node, terms.add([value, terms.negate(terms.multiply(term, divisor))])
            ):
                return Expr(Op.REMAINDER, quotient.type, quotient.args)
        elif depth < 3 and (is_integer(found, Op.MULTIPLY) or is_integer(found, Op.NEGATE)):
            pending += [(each, depth + 1) for each in found.args]
    return None


def recognised(node: Expr) -> Expr | None:
    """A quotient or a remainder that equals this integer."""
    if node.op is Op.ADD:
        return _remainder(node) or (_signed(node) if len(node.args) == 2 else None)
    by = node.args[-1].number
    if node.op is Op.AND:
        step = -(by or 0) & node.type.mask
        value = _rounded_up(node.args[0], step.bit_length() - 1) if step.bit_count() == 1 else None
        return value and terms.multiply(_quotient(value, step), number(step, node.type))
    if node.op is Op.SHIFT_RIGHT and by:
        if node.type.is_signed:
            value = _rounded_up(node.args[0], by)
            return value and _quotient(value, 1 << by)
        inner = look(node.args[0])
        if inner.op is Op.DIVIDE and inner.type == node.type and (divisor := inner.args[1].number):
            return _quotient(inner.args[0], divisor << by) if divisor << by <= node.type.mask else None
    scaled = _scaled(node)
    if scaled and not scaled.value.type.is_signed and (divisor := _divisor(scaled, bound(scaled.value))):
        return _quotient(scaled.value, divisor)
    return None
