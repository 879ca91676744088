"""Makes trees. What RZ and PT make trivial is left out, so that a tree shows only the work that is done."""

from typing import Any

from sassview.sass.semantics import types
from sassview.sass.semantics.tree import Expr, Op, Relation
from sassview.sass.semantics.types import B32, PRED, U32, U64, Type


def number(value: int, kind: Type = U32) -> Expr:
    return Expr(Op.NUMBER, kind, (), value & kind.mask)


def register(bit: int, kind: Type) -> Expr:
    return Expr(Op.REGISTER, kind, (), bit)


def node(op: Op, *args: Expr, detail: Any = None) -> Expr:
    """Of its first argument's type."""
    return Expr(op, args[0].type, args, detail)


TRUE, FALSE = number(1, PRED), number(0, PRED)
LESS, EQUAL, GREATER = Relation(less=True), Relation(equal=True), Relation(greater=True)
UNEQUAL, AT_MOST, AT_LEAST = Relation(True, False, True), Relation(True, True), Relation(False, True, True)


def signed_value(value: Expr) -> int:
    """Of a number, by its type."""
    bits, kind = int(value.detail), value.type
    return bits - (bits >> kind.bits - 1 << kind.bits) if kind.is_signed else bits


def part(value: Expr, first: int, kind: Type) -> Expr:
    """With all the bits, that only changes the type."""
    if value.number is not None:
        return number(value.number >> first, kind)
    if value.op is Op.REGISTER and not first % 32 and kind.bits >= 32:
        return register(value.detail + first // 32, kind)
    if value.op is Op.PART:
        return part(value.args[0], first + value.detail, kind)
    if value.op is Op.CONSTANT and not first and kind.bits == value.type.bits:
        return value._replace(type=kind)
    return value if kind == value.type else Expr(Op.PART, kind, (value,), first)


def typed(value: Expr, kind: Type) -> Expr:
    return part(value, 0, kind)


def parts(value: Expr, kind: Type) -> list[Expr]:
    return [part(value, first, kind) for first in range(0, value.type.bits, kind.bits)]


def join(*pieces: Expr, kind: Type | None = None) -> Expr:
    """The lowest comes first. Bits past the last are zero."""
    kind = kind or types.untyped(sum(each.type.bits for each in pieces))
    if all(each.number is not None for each in pieces) and kind.kind != "v":
        total = 0
        for each in reversed(pieces):
            total = total << each.type.bits | each.detail
        return number(total, kind)
    return typed(pieces[0], kind) if pieces[0].type.bits == kind.bits else Expr(Op.JOIN, kind, pieces)


def convert(value: Expr, kind: Type) -> Expr:
    """Between integers, or from a predicate."""
    if value.number is not None:
        return number(signed_value(value), kind)
    return typed(value, kind) if value.type.bits >= kind.bits else Expr(Op.CONVERT, kind, (value,))


def add(*terms: Expr) -> Expr:
    """Of integers."""
    kind, constant = terms[0].type, sum(each.number or 0 for each in terms)
    rest = [each for each in terms if each.number is None]
    rest += [number(constant, kind)] * bool(constant & kind.mask or not rest)
    return Expr(Op.ADD, kind, tuple(rest)) if rest[1:] else rest[0]


def multiply(a: Expr, b: Expr) -> Expr:
    """Of integers."""
    if a.number is not None:
        a, b = b, a
    if b.number is not None and (a.number is not None or b.number <= 1):
        return a if b.number == 1 else number((a.number or 0) * b.number, a.type)
    return node(Op.MULTIPLY, a, b)


def multiply_wide(a: Expr, b: Expr) -> Expr:
    kind = types.integer(64, a.type.is_signed)
    return number(0, kind) if 0 in (a.number, b.number) else Expr(Op.MULTIPLY_WIDE, kind, (a, b))


def negate(value: Expr) -> Expr:
    if value.number is None:
        return node(Op.NEGATE, value)
    kind = value.type
    return number(value.number ^ 1 << kind.bits - 1 if kind.is_float else -value.number, kind)


def invert(value: Expr) -> Expr:
    if value.number is not None:
        return number(~value.number, value.type)
    return value.args[0] if value.op is Op.NOT else node(Op.NOT, value)


def bitwise(op: Op, a: Expr, b: Expr) -> Expr:
    """AND, OR or XOR."""
    if a.number is not None:
        a, b = b, a
    if b.number in (0, b.type.mask):
        return {Op.AND: (b, a), Op.OR: (a, b), Op.XOR: (a, invert(a))}[op][bool(b.number)]
    if a.number is not None and b.number is not None:
        return number(
            {Op.AND: int.__and__, Op.OR: int.__or__}.get(op, int.__xor__)(a.number, b.number), a.type
        )
    return node(op, a, b)


def both(a: Expr, b: Expr) -> Expr:
    return bitwise(Op.AND, a, b)


def either(a: Expr, b: Expr) -> Expr:
    return bitwise(Op.OR, a, b)


def select(test: Expr, a: Expr, b: Expr) -> Expr:
    if test.number is not None:
        return a if test.number else b
    return Expr(Op.SELECT, a.type, (test, a, b))


def compare(relation: Relation, *values: Expr) -> Expr:
    return Expr(Op.COMPARE, PRED, values, relation)


def minimum(value: Expr, limit: int) -> Expr:
    """Of an unsigned value."""
    if value.number is not None:
        return number(min(value.number, limit), value.type)
    return node(Op.MINIMUM, value, number(limit, value.type))


def carry(terms: list[Expr], times: int = 1) -> Expr:
    kept = [typed(each, U64 if each.type.bits > 32 else U32) for each in terms if each.number != 0]
    return Expr(Op.CARRY, PRED, tuple(kept), times) if len(kept) > times else FALSE


def shift_left(value: Expr, count: Expr) -> Expr:
    if value.number is not None and count.number is not None:
        return number(value.number << min(count.number, 64), value.type)
    return value if 0 in (value.number, count.number) else node(Op.SHIFT_LEFT, value, count)


def shift_right(value: Expr, count: Expr) -> Expr:
    return value if 0 in (value.number, count.number) else node(Op.SHIFT_RIGHT, value, count)


def funnel_left(low: Expr, high: Expr, count: Expr) -> Expr:
    if count.number is not None and count.number <= 32 and 0 in (low.number, high.number):
        return shift_left(high, count) if low.number == 0 else shift_right(low, number(32 - count.number))
    return Expr(Op.FUNNEL_LEFT, high.type, (low, high, count))


def special(name: str, kind: Type = U32) -> Expr:
    return Expr(Op.SPECIAL, kind, (), name)


def flag(test: Expr, true: int = 1, kind: Type = B32) -> Expr:
    """A number if the test holds, and else 0."""
    return select(test, number(true, kind), number(0, kind))
