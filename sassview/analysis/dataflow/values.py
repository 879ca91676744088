"""Values, each written once, and what is known of any tree over them: its fingerprint and its bound.

Trees with one fingerprint have one value. Integers are compared as polynomials, so `x << 2` equals
`x * 3 + x`; other trees by their shape, in any order of the arguments that commute.
"""

from collections.abc import Iterator
from math import prod
from typing import Any

from sassview.sass.semantics import build
from sassview.sass.semantics.tree import COMMUTING, Expr, Op, Relation
from sassview.sass.semantics.types import PRED, Type

Polynomial = dict[tuple[int, ...], int]  # coefficients, by the fingerprints of their factors
_MOST_TERMS, _HIGHEST_DEGREE = 12, 4
_LINEAR = frozenset({Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.MULTIPLY_WIDE, Op.NUMBER, Op.PART, Op.CONVERT})
_BITWISE = frozenset({Op.AND, Op.OR, Op.XOR, Op.NOT})
_SIGNLESS = _BITWISE | {Op.SHIFT_LEFT, Op.SELECT, Op.JOIN, Op.PART, Op.CONSTANT, Op.SPECIAL, Op.EACH}
_SHORT = frozenset({Op.ADD, Op.MULTIPLY, Op.MULTIPLY_WIDE, Op.AND, Op.SHIFT_RIGHT})
_BOUNDS = {"SR_TID": 1023, "SR_LANEID": 31, "SR_CTAID": (1 << 31) - 1, "SR_CgaCtaId": 15}


class Value:
    """What one row puts into one register, or with `words`, into several."""

    __slots__ = (
        *("bit", "bound", "fingerprint", "fixed", "low", "name", "origin", "plain", "row", "tree", "type"),
        *("whole", "wholes", "words"),
    )  # fmt: skip
    bit: int
    bound: int
    fingerprint: int
    fixed: bool
    low: Polynomial | None
    name: Any
    origin: "Value | None"
    plain: Expr | None  # its tree before any idiom was recognised, from which the fingerprint comes
    row: int
    tree: Expr | None
    type: Type
    whole: Polynomial | None
    wholes: "list[Value]"
    words: "tuple[Value, ...]"

    def __init__(self, row: int, bit: int, kind: Type, tree: Expr | None = None) -> None:
        """Without `tree`, nothing is known of it. `bit` is that of its register, or of the first."""
        self.row, self.bit, self.type, self.tree = row, bit, kind, tree
        self.words, self.wholes, self.origin, self.name, self.plain = (), [], None, None, tree
        self.low = self.whole = None
        self.fixed = tree is not None and is_fixed(tree)  # the same in a whole thread, and short to write
        if tree is None:
            self.fingerprint, self.bound = hash((id(self), row, bit)) << 1, kind.mask
            return
        self.bound = bound(tree)
        if kind.bits in (32, 64) and kind.kind != "v":
            self.low = polynomial(tree, 32)
            self.whole = polynomial(tree, 64) if kind.bits == 64 else self.low
        self.fingerprint = fingerprint(tree) if self.whole is None else _of_polynomial(self.whole)

    def stand_in(self, row: int) -> "Value":
        """An equal value behind which only `look_far` sees."""
        other = Value(row, self.bit, self.type)
        other.origin, other.fingerprint, other.bound = self, self.fingerprint, self.bound
        other.low, other.whole = self.low, self.whole
        return other

    def leaf(self, kind: Type | None = None) -> Expr:
        return Expr(Op.VALUE, kind or self.type, (), self)


def leaves(tree: Expr) -> Iterator[Value]:
    if tree.op is Op.VALUE:
        yield tree.detail
    for each in tree.args:
        yield from leaves(each)


def look(tree: Expr) -> Expr:
    """The node that computes it, whatever type that has."""
    while True:
        if tree.op is Op.VALUE and tree.detail.tree is not None:
            tree = tree.detail.tree
        elif tree.op is Op.PART and tree.type.bits == tree.args[0].type.bits:
            tree = tree.args[0]
        else:
            return tree


def look_far(tree: Expr) -> Expr:
    """Also into idioms, and into other blocks, whose values may no longer be in any register."""
    while True:
        if tree.op is Op.VALUE and tree.detail.plain is not None:
            tree = tree.detail.plain
        elif tree.op is Op.VALUE and tree.detail.origin is not None:
            tree = tree.detail.origin.leaf()
        elif tree.op is Op.PART and tree.type.bits == tree.args[0].type.bits:
            tree = tree.args[0]
        else:
            return tree


def is_fixed(tree: Expr, steps: int = 1) -> bool:
    """A number, a parameter, a built-in variable or the start of shared memory, or one step from those."""
    if tree.op is Op.VALUE:
        return bool(tree.detail.fixed and (steps or is_fixed(tree.detail.tree, 0)))
    if tree.op in (Op.PART, Op.CONVERT) and not tree.type.is_float:
        return is_fixed(tree.args[0], steps)
    if tree.op is Op.CONSTANT:
        return not any(leaves(tree))
    if tree.op in (Op.NUMBER, Op.SPECIAL, Op.SYMBOL) or is_in_own_block(tree):
        return True
    is_step = steps and tree.op in _SHORT and len(tree.args) == 2 and tree.args[1].op is Op.NUMBER
    return bool(is_step) and not on_floats(tree) and is_fixed(tree.args[0], 0)


def is_in_own_block(tree: Expr) -> bool:
    """From sm_90, a constant address in shared memory has the block's rank in its top byte."""
    if tree.op is Op.ADD and len(tree.args) == 2 and tree.args[1].op is Op.NUMBER:
        tree = look(tree.args[0])
    return (
        tree.op is Op.MULTIPLY
        and tree.args[1].number == 1 << 24
        and look(tree.args[0])[::3] == (Op.SPECIAL, "SR_CgaCtaId")
    )


def on_floats(node: Expr) -> bool:
    return bool(node.args) and node.op not in _SIGNLESS and node.args[0].type.is_float


def _sum(parts: list[Polynomial], mask: int) -> Polynomial:
    total: Polynomial = {}
    for each in parts:
        for factors, coefficient in each.items():
            total[factors] = total.get(factors, 0) + coefficient & mask
    return {factors: coefficient for factors, coefficient in total.items() if coefficient}


def _product(a: Polynomial, b: Polynomial, mask: int) -> Polynomial:
    return _sum([{tuple(sorted(x + y)): m * n for y, n in b.items()} for x, m in a.items()], mask)


def polynomial(tree: Expr, bits: int) -> Polynomial:
    """Of its lowest `bits` bits: 32, or all 64."""
    op, args, mask, found = tree.op, tree.args, (1 << bits) - 1, None
    if op is Op.VALUE:
        found = tree.detail.low if bits == 32 else tree.detail.whole
    elif op is Op.NUMBER:
        found = {(): tree.detail & mask} if tree.detail & mask else {}
    elif op is Op.JOIN and args[0].type.bits == bits:
        found = polynomial(args[0], bits)
    elif op is Op.PART or (op is Op.CONVERT and tree.detail is None):
        if not tree.detail and args[0].type.bits >= bits and args[0].type.kind != "v":
            found = polynomial(args[0], bits)
    elif op in _LINEAR and not on_floats(tree) and op is not Op.CONVERT:
        if op is Op.MULTIPLY_WIDE and bits == 64:
            args = tuple(build.convert(each, tree.type) for each in args)
        parts = [polynomial(each, bits) for each in args]
        if op is Op.ADD:
            found = _sum(parts, mask)
        else:
            found = _product(parts[0], {(): mask} if op is Op.NEGATE else parts[1], mask)
        if len(found) > _MOST_TERMS or any(len(factors) > _HIGHEST_DEGREE for factors in found):
            found = None
    return {(_of_shape(tree, bits),): 1} if found is None else found


def _of_polynomial(terms: Polynomial) -> int:
    if len(terms) == 1:
        [(factors, coefficient)] = terms.items()
        if coefficient == 1 and len(factors) == 1:
            return factors[0]
    # As text, since Python hashes some integers of 64 bits alike.
    return hash(tuple(sorted((factors, hex(coefficient)) for factors, coefficient in terms.items()))) << 1


def fingerprint(tree: Expr, bits: int | None = None) -> int:
    """Of its lowest `bits` bits. A predicate's opposite differs in the lowest bit."""
    bits = bits or tree.type.bits
    if tree.op is Op.VALUE and bits == tree.type.bits:
        return int(tree.detail.fingerprint)
    if bits in (32, 64) and tree.type.kind != "v":
        return _of_polynomial(polynomial(tree, bits))
    return _of_shape(tree, bits)


def same(a: Expr, b: Expr) -> bool:
    return a.type.bits == b.type.bits and fingerprint(a) == fingerprint(b)


def unsigned_part(tree: Expr) -> tuple[Expr, bool]:
    """A float without any minus in front, and whether it had one."""
    found, top = look(tree), 1 << tree.type.bits - 1
    if found.op is Op.NEGATE and on_floats(found):
        inner, negative = unsigned_part(found.args[0])
        return inner, not negative
    if found.op is Op.NUMBER:
        return build.number(found.detail & ~top, tree.type), bool(found.detail & top)
    return tree, False


def _of_comparison(tree: Expr) -> int:
    a, b, *rest = tree.args
    relation, kind = Relation(*tree.detail), a.type
    if not kind.is_float and not rest and relation.less != relation.greater:
        if a.op is Op.NUMBER:
            a, b, relation = b, a, relation.mirrored
        largest = kind.mask >> kind.is_signed
        if b.op is Op.NUMBER and relation.less == relation.equal and b.detail != largest:
            b, relation = build.number(b.detail + 1, kind), relation._replace(equal=not relation.equal)
    x, y = fingerprint(a), fingerprint(b)
    if x > y:
        x, y, relation = y, x, relation.mirrored
    outcomes, opposite = relation[: 3 + kind.is_float], relation.equal and not rest
    order = kind.name if kind.is_float or relation.less != relation.greater else ""
    key = x, y, order, relation.flush, *(each != opposite for each in outcomes), *map(fingerprint, rest)
    return hash(key) << 1 | opposite


def _of_shape(tree: Expr, bits: int) -> int:
    op, args, detail = tree.op, tree.args, tree.detail
    if bits < tree.type.bits:
        if op is Op.VALUE or op not in (*_BITWISE, Op.SHIFT_LEFT, Op.SELECT, Op.CONSTANT):
            return hash(("low", detail.fingerprint if op is Op.VALUE else _of_shape(tree, 64))) << 1
    elif op is Op.VALUE:
        return int(detail.fingerprint)
    elif op is Op.COMPARE:
        return _of_comparison(tree)
    elif op is Op.PART and bits == args[0].type.bits:
        return fingerprint(args[0])
    elif op is Op.NOT and tree.type == PRED:
        return fingerprint(args[0]) ^ 1
    extra: Any = hex(detail) if op is Op.NUMBER else detail
    if on_floats(tree) and op in (Op.MULTIPLY, Op.FMA):
        (a, minus), (b, other_minus) = map(unsigned_part, args[:2])
        prints = [*sorted(map(fingerprint, (a, b))), minus != other_minus, *map(fingerprint, args[2:])]
    else:
        narrowed = bits < tree.type.bits
        prints = [fingerprint(each, min(bits, each.type.bits) if narrowed else None) for each in args]
    if op in COMMUTING and not (op is Op.MULTIPLY and on_floats(tree)):
        prints.sort()
    elif op is Op.SELECT and prints[0] & 1:
        prints = [prints[0] ^ 1, prints[2], prints[1]]
    signless = op in _SIGNLESS or op is Op.NUMBER
    kinds = (
        () if signless else (tree.type.name, *(each.type.name for each in args if op is not Op.SHIFT_RIGHT))
    )
    return hash((op, bits, kinds, extra, *prints)) << 1


def bound(tree: Expr) -> int:
    """The most that its bits can be, as an unsigned number."""
    op, args, most = tree.op, tree.args, tree.type.mask
    if op is Op.VALUE:
        return int(tree.detail.bound)
    if op is Op.NUMBER:
        return int(tree.detail)
    if op is Op.LOADED:
        return min(most, int(tree.detail.type.mask)) if tree.detail.type.kind == "u" else most
    if op is Op.SPECIAL:
        return _BOUNDS.get(tree.detail.partition(".")[0], most)
    if not args or on_floats(tree) or tree.type.is_float or tree.type.kind == "v":
        return most
    bounds = list(map(bound, args))
    if op is Op.PART:
        return min(most, bounds[0] >> tree.detail)
    if op is Op.SELECT:
        return max(bounds[1:])
    if op is Op.AND:
        return min(bounds)
    if op in (Op.OR, Op.XOR):
        return (1 << max(bounds).bit_length()) - 1
    if op in (Op.ADD, Op.MULTIPLY):
        return min(most, sum(bounds) if op is Op.ADD else prod(bounds))
    if op is Op.COUNT_BITS:
        return args[0].type.bits
    natural = [
        not each.type.is_signed or top <= each.type.mask >> 1 for each, top in zip(args, bounds, strict=True)
    ]
    if op is Op.SHIFT_RIGHT and (not tree.type.is_signed or bounds[0] <= most >> 1):
        return bounds[0] >> min(args[1].number or 0, 64)
    if op is Op.MINIMUM and not tree.type.is_signed:
        return min(bounds)
    if op is Op.MAXIMUM and tree.type.is_signed and any(each <= most >> 1 for each in bounds):
        return min(most >> 1, max(bounds))
    if not all(natural):
        return most
    if op is Op.CONVERT and tree.detail is None:
        return min(most, bounds[0])
    if op is Op.MULTIPLY_WIDE:
        return prod(bounds)
    if op in (Op.MINIMUM, Op.MAXIMUM):
        return min(bounds) if op is Op.MINIMUM else max(bounds)
    if op in (Op.DIVIDE, Op.REMAINDER) and (by := args[1].number):
        return bounds[0] // by if op is Op.DIVIDE else min(bounds[0], by - 1)
    return most


def is_natural(tree: Expr) -> bool:
    """Whether its top bit is clear, so that it is the same number with a sign and without."""
    return bound(tree) <= tree.type.mask >> 1
