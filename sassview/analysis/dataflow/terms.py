"""Makes nodes over values in their simplest form. Each function gives exactly the value asked for."""

from collections.abc import Iterable

from sassview.analysis.dataflow.values import bound, is_natural, look, on_floats, same, unsigned_part
from sassview.sass.semantics import build, types
from sassview.sass.semantics.build import number
from sassview.sass.semantics.tree import Expr, Op, Relation
from sassview.sass.semantics.types import PRED, U32, Type

_SIGN_BIT = types.integer(1, True)
_RETYPED = frozenset({Op.NUMBER, Op.VALUE, Op.CONSTANT, Op.JOIN, Op.SYMBOL, Op.SPECIAL, Op.EACH, Op.LOADED})
_SIGNLESS = frozenset({Op.ADD, Op.MULTIPLY, Op.NEGATE, Op.AND, Op.OR, Op.XOR, Op.NOT, Op.SHIFT_LEFT})


def typed(tree: Expr, kind: Type) -> Expr:
    """The same bits, taken as another type."""
    op = tree.op
    if tree.type == kind:
        return tree
    if op is Op.PART and tree.type.bits == tree.args[0].type.bits:
        return typed(tree.args[0], kind)
    if op is Op.SELECT:
        return Expr(op, kind, (tree.args[0], *(typed(each, kind) for each in tree.args[1:])))
    if op in _RETYPED or op is Op.PART or (op in _SIGNLESS and not kind.is_float and not on_floats(tree)):
        return tree._replace(type=kind)
    return Expr(Op.PART, kind, (tree,), 0)


def integer(tree: Expr, signed: bool = False) -> Expr:
    return typed(tree, types.integer(tree.type.bits, signed))


def bare(tree: Expr) -> Expr:
    """Without a mere change of type."""
    return tree.args[0] if tree.op is Op.PART and tree.type.bits == tree.args[0].type.bits else tree


def is_integer(node: Expr, op: Op) -> bool:
    return node.op is op and not on_floats(node)


def is_extension(node: Expr) -> bool:
    return node.op is Op.CONVERT and node.detail is None


def add(terms: Iterable[Expr]) -> Expr:
    """Of integers. Nested sums become one, with the number last."""
    flat = [part for each in terms for part in (each.args if is_integer(each, Op.ADD) else (each,))]
    return build.add(*map(integer, flat))


def negate(tree: Expr) -> Expr:
    if tree.type.is_float:
        inner, negative = unsigned_part(tree)
        return typed(inner, tree.type) if negative else build.negate(inner)
    found = look(tree)
    if is_integer(found, Op.NEGATE):
        return found.args[0]
    if is_integer(tree, Op.MULTIPLY) and tree.args[1].op is Op.NUMBER:
        return multiply(tree.args[0], build.negate(tree.args[1]))
    return build.negate(tree)


def multiply(a: Expr, b: Expr) -> Expr:
    """Of integers. A number comes second, and a minus goes in front."""
    a, b = (integer(b), integer(a)) if a.op is Op.NUMBER else (integer(a), integer(b))
    if b.op is Op.NUMBER:
        if b.detail == b.type.mask:
            return negate(a)
        if is_integer(a, Op.MULTIPLY) and a.args[1].op is Op.NUMBER:
            return multiply(a.args[0], number(a.args[1].detail * b.detail, b.type))
        if is_integer(a, Op.NEGATE):
            return multiply(a.args[0], build.negate(b))
    for x, y in ((a, b), (b, a)):
        if is_integer(found := look(x), Op.NEGATE) and y.op is not Op.NUMBER:
            return negate(multiply(found.args[0], y) if x is a else multiply(y, found.args[0]))
    return build.multiply(a, b)


def shift_left(value: Expr, count: Expr) -> Expr:
    if count.op is Op.NUMBER:
        return multiply(value, number(1 << min(count.detail, 64), value.type))
    return build.shift_left(integer(value), count)


def shift_right(value: Expr, count: Expr) -> Expr:
    """By the type of `value`. One that cannot be negative is shifted as unsigned."""
    kind = types.integer(value.type.bits, value.type.is_signed and not is_natural(value))
    if count.op is Op.NUMBER:
        if count.detail >= kind.bits:
            return shift_right(value, number(kind.bits - 1)) if kind.is_signed else number(0, kind)
        if not kind.is_signed and not bound(value) >> count.detail:
            return number(0, kind)
        inner = bare(value)
        if inner.op is Op.SHIFT_RIGHT and inner.type == kind and inner.args[1].op is Op.NUMBER:
            return shift_right(typed(inner.args[0], kind), number(inner.args[1].detail + count.detail))
    return build.shift_right(typed(value, kind), count)


def convert(value: Expr, kind: Type) -> Expr:
    """Between integers, or from a predicate."""
    if value.op is Op.NUMBER:
        return build.convert(value, kind)
    if value.type.bits >= kind.bits:
        return part(value, 0, kind)
    inner = bare(value)
    if is_extension(inner) and (value.type.is_signed or not inner.args[0].type.is_signed):
        value = inner.args[0]
    return Expr(Op.CONVERT, kind, (value,))


def part(value: Expr, first: int, kind: Type) -> Expr:
    if kind.bits == value.type.bits:
        return typed(value, kind)
    if value.op is Op.VALUE and value.detail.words and first // 32 == (first + kind.bits - 1) // 32:
        return part(value.detail.words[first // 32].leaf(), first % 32, kind)
    found = look(value)
    if found.op is Op.NUMBER:
        return number(found.detail >> first, kind)
    if found.op is Op.PART:
        if value.op is not Op.VALUE or found.args[0].type.bits <= 32:
            return part(found.args[0], first + found.detail, kind)
    elif found.op is Op.JOIN:
        start = 0
        for each in found.args:
            if start <= first and first + kind.bits <= start + each.type.bits:
                return part(each, first - start, kind)
            start += each.type.bits
        if first >= start:
            return number(0, kind)
    elif is_extension(found) and first + kind.bits <= found.args[0].type.bits:
        return part(found.args[0], first, kind)
    elif is_extension(found) and first >= found.args[0].type.bits and found.args[0].type.kind == "u":
        return number(0, kind)
    elif is_extension(found) and not first:
        return typed(convert(found.args[0], types.integer(kind.bits, False)), kind)
    elif kind == PRED and is_integer(found, Op.MULTIPLY) and found.args[1].number == 1 << first:
        return part(found.args[0], 0, kind)
    elif (
        kind == PRED and found.op is Op.SHIFT_RIGHT and first + (found.args[1].number or 64) < found.type.bits
    ):
        return part(found.args[0], first + found.args[1].detail, kind)
    elif found.op is Op.CONSTANT and kind.bits >= 32 and not first % 32:
        return Expr(Op.CONSTANT, kind, (add([found.args[0], number(first // 8)]),), found.detail)
    elif found.type.bits == 64 and kind.bits == 32 and value.op is not Op.VALUE:
        word = _word(found, first)
        return Expr(Op.PART, kind, (value,), first) if word is None else typed(word, kind)
    return Expr(Op.PART, kind, (value,), first)


def _word(wide: Expr, first: int) -> Expr | None:
    """Where a word of a 64-bit result is shorter to compute by itself."""
    if not first and is_integer(wide, Op.MULTIPLY_WIDE):
        return multiply(*wide.args)
    if not first and is_integer(wide, Op.ADD):
        return add(part(each, 0, U32) for each in wide.args)
    if first == 32 and wide.op is Op.SHIFT_RIGHT:
        return shift_right(part(wide.args[0], 32, types.integer(32, wide.type.is_signed)), wide.args[1])
    if first == 32 and is_extension(wide) and wide.args[0].type.bits == 32:
        return shift_right(wide.args[0], number(32))
    return None


def join(pieces: Iterable[Expr], kind: Type) -> Expr:
    """Of pieces narrower than a word, or of the words of a vector. Neighbours from one value become one."""
    merged: list[Expr] = []
    for each in pieces:
        last, bits = merged[-1] if merged else each, (merged[-1].type.bits if merged else 0) + each.type.bits
        if merged and last.op is Op.NUMBER and each.op is Op.NUMBER and bits <= 32 and kind.bits <= 32:
            merged[-1] = number(last.detail | each.detail << last.type.bits, types.untyped(bits))
        elif (
            merged
            and last.op is each.op is Op.PART
            and (bits in (16, 32) or bits == 24 < kind.bits)
            and last.detail + last.type.bits == each.detail
            and last.args[0].type.bits == each.args[0].type.bits >= last.detail + bits
            and last.args[0][2:] == each.args[0][2:]
            and last.args[0].op is each.args[0].op
        ):
            merged[-1] = part(last.args[0], last.detail, types.untyped(bits))
        else:
            merged.append(each)
    if [each.type.bits for each in merged] == [24, 8] and merged[0].op is Op.NUMBER and kind.bits == 32:
        top = merged[1].args[0] if merged[1].op is Op.PART and not merged[1].detail else merged[1]
        if top.type.bits == 32:  # a block's rank in an address of shared memory
            return typed(add([multiply(top, number(1 << 24)), number(merged[0].detail)]), kind)
    if len(merged) == 2 and merged[0].number == 0 and merged[1].op is Op.PART and kind.bits == 32:
        whole, first, cleared = merged[1].args[0], merged[1].detail, merged[0].type.bits
        if whole.type.bits == 32 == cleared + merged[1].type.bits and first in (0, cleared):
            kept = bitwise(Op.AND, integer(whole), number(-1 << cleared))
            return typed(kept if first else multiply(whole, number(1 << cleared)), kind)
    if len(merged) == 2 and merged[1].number == 0 and kind.bits == 32:
        merged.pop()
    if len(merged) == 1 and (merged[0].type.bits == kind.bits or not merged[0].type.is_float):
        return typed(convert(integer(merged[0]), types.integer(kind.bits, False)), kind)
    return Expr(Op.JOIN, kind, tuple(merged))


def opposite(relation: Relation, floats: bool) -> Relation:
    less, equal, greater, unordered, flush = relation
    return Relation(not less, not equal, not greater, floats and not unordered, flush)


def invert(tree: Expr) -> Expr:
    found = look(tree)
    if found.op is Op.NOT:
        return typed(found.args[0], tree.type)
    if tree.op is Op.COMPARE and len(tree.args) == 2:
        return tree._replace(detail=opposite(tree.detail, tree.args[0].type.is_float))
    if tree.type == PRED and tree.op in (Op.AND, Op.OR):
        inverted = tuple(map(invert, tree.args))
        if sum(map(_is_negation, inverted)) <= max(1, sum(map(_is_negation, tree.args))):
            return Expr(Op.OR if tree.op is Op.AND else Op.AND, PRED, inverted)
    return build.invert(tree)


def _is_negation(test: Expr) -> bool:
    """Whether it is written with a `!`."""
    if test.op is Op.COMPARE:
        return bool(test.detail.unordered and test.detail.less != test.detail.greater)
    return test.op is Op.NOT


def bitwise(op: Op, a: Expr, b: Expr) -> Expr:
    a, b = (b, a) if a.op is Op.NUMBER else (a, b)
    if b.op is Op.NUMBER:
        used = (1 << bound(a).bit_length()) - 1
        if op is Op.AND and b.detail & used == used:
            return a
        if op is Op.AND and is_extension(spread := look(a)) and spread.args[0].type == _SIGN_BIT:
            return select(part(spread.args[0], 0, PRED), typed(b, a.type), number(0, a.type))
        if a.op is op and a.args[1].op is Op.NUMBER:
            a, b = a.args[0], build.bitwise(op, a.args[1], b)
    return invert(a) if op is Op.XOR and b.number == b.type.mask else build.bitwise(op, a, b)


def compare(relation: Relation, a: Expr, b: Expr) -> Expr:
    if a.op is Op.NUMBER:
        a, b, relation = b, a, relation.mirrored
    found = look(a)
    if is_integer(found, Op.MULTIPLY) and found.args[1].number and bound(found.args[0]) == 1:
        found = look(found.args[0])  # a predicate that was saved in a register
    if (
        b.number == 0
        and not a.type.is_float
        and relation.less == relation.greater != relation.equal
        and is_extension(found)
        and found.args[0].type == PRED
    ):
        return invert(found.args[0]) if relation.equal else found.args[0]
    return Expr(Op.COMPARE, PRED, (a, b), relation)


def decided(test: Expr, value: Expr, holds: bool) -> Expr:
    """A choice by the same test has only one outcome here."""
    found = look(value)
    if found.op is Op.SELECT:
        for outcome, own in ((holds, test), (not holds, build.invert(test))):
            if same(found.args[0], own):
                return typed(found.args[1 if outcome else 2], value.type)
    return value


def assuming(tree: Expr, test: Expr) -> Expr:
    """For the threads in which the test holds."""
    if tree.op is Op.SELECT and (found := decided(test, tree, True)) is not tree:
        return assuming(found, test)
    return tree._replace(args=tuple(assuming(each, test) for each in tree.args)) if tree.args else tree


def select(test: Expr, a: Expr, b: Expr) -> Expr:
    if test.op is Op.NUMBER:
        return a if test.detail else b
    if _is_negation(test):
        test, a, b = invert(test), b, a
    kind, b = a.type, typed(b, a.type)
    a, b = decided(test, a, True), decided(test, b, False)
    if {a.number, b.number} == {0, 1} and not kind.is_float and kind.kind != "v":
        return convert(test if a.number else invert(test), kind)
    if kind == PRED and Op.NUMBER in (a.op, b.op):
        known, other, when = (a, b, test) if a.op is Op.NUMBER else (b, a, invert(test))
        return bitwise(Op.OR, when, other) if known.detail else bitwise(Op.AND, invert(when), other)
    found = look(test)
    if found.op is Op.COMPARE and len(found.args) == 2 and not on_floats(found):
        (x, y), relation = found.args, found.detail
        if relation.less != relation.greater:
            for first, second, smaller in ((x, y, relation.less), (y, x, relation.greater)):
                if same(a, first) and same(b, second):
                    pair = typed(a, x.type), typed(b, x.type)
                    return typed(Expr(Op.MINIMUM if smaller else Op.MAXIMUM, x.type, pair), kind)
    return Expr(Op.SELECT, kind, (test, a, b))
