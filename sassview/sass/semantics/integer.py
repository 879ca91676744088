"""Sums, products, minima and comparisons of integers."""

from sassview.sass.control import FIRST_WIDE_SM
from sassview.sass.form import Form
from sassview.sass.semantics import build, layouts, predicates
from sassview.sass.semantics.build import number
from sassview.sass.semantics.effects import Set
from sassview.sass.semantics.entry import Entry, Modifiers
from sassview.sass.semantics.reader import Reader, require
from sassview.sass.semantics.tree import Expr, Mode, Op, Relation
from sassview.sass.semantics.types import PRED, S8, S16, S32, S64, U8, U16, U32, U64, Type

_PACKED = {"S16x2": S16, "U16x2": U16, "16x2": U16, "S8x4": S8, "U8x4": U8}
_WHOLE = {"S32": S32, "U32": U32, "S64": S64, "U64": U64}


def light_unless_wide(modifiers: Modifiers) -> str:
    return "alu" if {"64", "S64", "U64"}.intersection(modifiers) else "alu_light"


def _sum_layout(form: Form) -> None:
    layouts.carries_after_result(form)
    layouts.wide_by_modifier(form)


def _addends(r: Reader, at: int, value: Expr) -> tuple[Expr, list[Expr]]:
    """The term with its sign, and what the adder gets. That is ~x and 1 for -x, so even -0 carries."""
    term = r.signed(at, value)
    return term, [build.invert(value), number(1, value.type)] if r.sign(at) == "-" else [term]


def _sum(r: Reader, terms: list[tuple[Expr, list[Expr]]]) -> tuple[Expr, list[Expr]]:
    """With .X, the predicates among the sources are added too. Gives the sum and its two carries."""
    kind = terms[0][0].type
    carried = [build.convert(r.test(at), kind) for at in range(len(r.tests))] if r.take("X") else []
    added = [each for _, pieces in terms for each in pieces] + carried
    total = build.add(*(term for term, _ in terms), *carried)
    return total, [build.carry(added, times) for times in (1, 2)]


@Entry("IADD", "Adds two integers.", light_unless_wide, _sum_layout, before_volta=True)
@Entry(
    "IADD3",
    "Adds three integers; predicates after the result take the carries.",
    "alu",
    _sum_layout,
    uniform=True,
    before_volta=True,
)
def _add(r: Reader) -> list[Set]:
    kind = U64 if r.take("64") else U32
    require(len(r.sources) in (2, 3) and (r.sm >= FIRST_WIDE_SM or "X" not in r.left))
    require(not all(map(r.sign, r.sources[:2])) or r.sm < FIRST_WIDE_SM)  # the adder inverts only one of them
    total, carries = _sum(r, [_addends(r, at, r.bare(at, kind)) for at in r.sources])
    return r.set(total, *carries)


def _multiply_layout(form: Form) -> None:
    layouts.carries_after_result(form)
    if form.has("WIDE"):
        form.widen(*((2, 1, 1) if form.opcode == "IMUL" else (2, 1, 1, 2)))
    elif form.has("HI") and form.sm >= FIRST_WIDE_SM:
        form.widen(1, 1, 1, 2)


def _multiplier(modifiers: Modifiers) -> str:
    return "imad_wide" if modifiers[:1] in (("WIDE",), ("HI",)) else "imad"


@Entry(
    "IMAD",
    "Multiplies two integers and adds a third.",
    _multiplier,
    _multiply_layout,
    uniform=True,
    forms={r"MOV.*": "Copies a value into a register, by way of the multiplier."},
)
def _multiply_add(r: Reader) -> list[Set]:
    a, b, c = r.positions(3)
    result, kind = r.named("WIDE", "HI", default=""), U32 if r.take("U32") else S32
    r.take("MOV", "IADD", "SHL")  # only nvdisasm's reading of the operands
    if result:
        product = build.multiply_wide(r.value(a, kind), r.value(b, kind))
    else:
        product = build.multiply(r.value(a, U32), r.value(b, U32))
    total, carries = _sum(r, [(product, [product]), _addends(r, c, r.bare(c, product.type))])
    return r.set(build.part(total, 32, kind) if result == "HI" else total, *carries[: bool(result)])


@Entry("IMUL", "Multiplies two integers.", "imad", _multiply_layout)
def _multiply(r: Reader) -> list[Set]:
    kind = U32 if r.take("U32") else S32
    return r.set((build.multiply_wide if r.take("WIDE") else build.multiply)(*r.values(kind, kind)))


@Entry(
    "LEA",
    "Shifts an integer left and adds another, most often to make an address.",
    "alu",
    _sum_layout,
    uniform=True,
    before_volta=True,
)
def _shift_and_add(r: Reader) -> list[Set]:
    """The sign of the first operand is that of the shifted value."""
    upper, extends = r.take("HI"), r.take("SX32")
    require((upper or not extends) and (r.sm >= FIRST_WIDE_SM or "X" not in r.left))
    a, b, *high, last = r.positions(4 if upper and not extends else 3)
    require(not (r.sign(a) and r.sign(b)))
    low, count = r.bare(a, U32), r.whole(last) & 31
    if extends:
        shifted = build.typed(build.shift_right(build.typed(low, S32), number(min(31, 32 - count))), U32)
    elif upper:
        shifted = build.funnel_left(low, r.value(high[0], U32), number(count))
    else:
        shifted = build.shift_left(low, number(count))
    total, carries = _sum(r, [_addends(r, a, shifted), _addends(r, b, r.bare(b, U32))])
    return r.set(total, carries[0])


@Entry("IABS", "Takes an integer's absolute value.", "alu", uniform=True)
def _absolute(r: Reader) -> list[Set]:
    return r.set(build.node(Op.ABSOLUTE, *r.values(S32)))


def _elements(r: Reader, kind: Type) -> list[list[Expr]]:
    """For each element of a packed result, or for the whole of it, its value in each source."""
    whole = kind if kind.bits >= 32 else U32
    by_source = [[r.signed(at, each) for each in build.parts(r.bare(at, whole), kind)] for at in r.sources]
    return list(map(list, zip(*by_source, strict=True)))


@Entry(
    "VIADD",
    "Adds two integers, or the narrower ones packed in them.",
    "alu",
    uniform=True,
    modifiers={"ISAT": "clamps the sum to its type's range"},
)
def _packed_add(r: Reader) -> list[Set]:
    sources, kind = r.positions(2), r.choose(_PACKED | _WHOLE, U32)
    if not r.take("ISAT"):
        return r.set(build.join(*(build.add(*each) for each in _elements(r, kind))))
    require(kind.bits <= 32 and "~" not in map(r.sign, sources))
    terms = (
        [r.signed(at, build.convert(each, S64)) for each in build.parts(r.bare(at, U32), kind)]
        for at in sources
    )
    sums = map(build.add, *terms)
    return r.set(build.join(*(Expr(Op.CONVERT, kind, (each,), Mode(finite=True)) for each in sums)))


def _extremes(r: Reader, kind: Type, elements: list[list[Expr]]) -> list[Expr]:
    smaller, floor = r.test(), r.take("RELU")
    require(kind.is_signed or not floor)
    found = [
        build.select(smaller, build.node(Op.MINIMUM, *each), build.node(Op.MAXIMUM, *each))
        for each in elements
    ]
    return [build.node(Op.MAXIMUM, each, number(0, kind)) if floor else each for each in found]


def _extreme_layout(form: Form) -> None:
    layouts.predicates_before_result(form)
    layouts.wide_by_modifier(form)


@Entry(
    "IMNMX",
    "Takes the smaller of two integers if the predicate is true, and else the larger.",
    "alu",
    _extreme_layout,
    uniform=True,
    before_volta=True,
)
def _extreme(r: Reader) -> list[Set]:
    r.positions(2)
    kind = r.choose(_WHOLE, S32)
    # From sm_120 it has three more predicates, which the compiler leaves unused.
    require(not (r.flag(0) or r.flag(1)) and r.test(1, build.FALSE) == build.FALSE)
    return r.set(build.join(*_extremes(r, kind, _elements(r, kind))))


@Entry(
    "VIMNMX",
    "Takes the smaller of two integers if the predicate is true, and else the larger.",
    "alu",
    _sum_layout,
    uniform=True,
)
def _packed_extreme(r: Reader) -> list[Set]:
    """Its predicates tell, for each element, whether the result equals the first source."""
    r.positions(2)
    kind = r.choose(_PACKED | _WHOLE, S32)
    elements = _elements(r, kind)
    results = _extremes(r, kind, elements)
    first = [build.compare(build.EQUAL, each, a) for each, (a, _) in zip(results, elements, strict=True)]
    require(len(first) <= 2 or not (r.flag(0) or r.flag(1)))
    return r.set(build.join(*results), first[0], first[-1])


@Entry(
    "VIMNMX3",
    "Takes the smallest of three integers if the predicate is true, and else the largest.",
    "alu",
    _sum_layout,
)
def _extreme_of_three(r: Reader) -> list[Set]:
    r.positions(3)
    kind = r.choose(_PACKED | _WHOLE, S32)
    return r.set(build.join(*_extremes(r, kind, _elements(r, kind))))


@Entry("VIADDMNMX", "Adds two integers, then takes the smaller or larger of the sum and a third.", "alu")
def _extreme_of_sum(r: Reader) -> list[Set]:
    r.positions(3)
    kind = r.choose(_PACKED | _WHOLE, S32)
    return r.set(build.join(*_extremes(r, kind, [[build.add(a, b), c] for a, b, c in _elements(r, kind)])))


def _distance(a: Expr, b: Expr) -> Expr:
    return build.add(build.node(Op.MAXIMUM, a, b), build.negate(build.node(Op.MINIMUM, a, b)))


@Entry("VABSDIFF", "Takes the distance between two integers.", "alu", layouts.carries_after_result)
def _sum_of_distance(r: Reader) -> list[Set]:
    kind = U32 if r.take("U32") else S32
    a, b, c = r.values(kind, kind, kind)
    require(not r.flag())
    return r.set(build.add(_distance(a, b), c))


@Entry("VABSDIFF4", "Takes the distances between four pairs of bytes.", "alu", layouts.carries_after_result)
def _distances_of_bytes(r: Reader) -> list[Set]:
    kind = U8 if r.take("U8") else S8
    a, b, c = r.values(U32, U32, U32)
    distances = [build.typed(each, U8) for each in map(_distance, build.parts(a, kind), build.parts(b, kind))]
    require(not r.flag())
    if r.take("ACC"):
        return r.set(build.add(c, *(build.convert(each, U32) for each in distances)))
    return r.set(build.join(*distances))


@Entry("IDP", "Multiplies packed small integers in pairs, and adds the products to a 32-bit sum.", "imad")
def _dot_product(r: Reader) -> list[Set]:
    skipped = 0 if r.take("4A") else r.choose({"LO": 0, "HI": 2})
    r.take("2A")
    kinds = [r.choose({"S8": S8, "U8": U8, "S16": S16, "U16": U16}) for _ in "ab"]
    a, b, c = r.values(U32, U32, U32)
    pairs = zip(build.parts(a, kinds[0]), build.parts(b, kinds[1])[skipped:], strict=False)
    return r.set(build.add(c, *(build.multiply(*(build.convert(x, U32) for x in pair)) for pair in pairs)))


def _compare_layout(form: Form) -> None:
    form.destinations = 2
    layouts.wide_by_modifier(form)


@Entry(
    "ISETP",
    "Compares two integers, and writes the answer to a predicate.",
    light_unless_wide,
    _compare_layout,
    uniform=True,
    before_volta=True,
)
def _compare(r: Reader) -> list[Set]:
    relation, kind = r.choose(predicates.ORDERED), r.choose(_WHOLE, S32)
    lower = [r.test(1)] if r.take("EX") else []
    if relation in (Relation(), Relation(True, True, True, True)):
        lower = []
    outcome = Expr(Op.COMPARE, PRED, (*r.values(kind, kind), *lower), relation)
    return r.set(None, *predicates.joined(r, outcome, build.invert(outcome)))


@Entry(
    "VISET",
    "Compares packed integers, and writes the answers to a register.",
    "alu",
    modifiers={"BM": "true is written as all ones", "EQ": "equal", "NE": "not equal"},
)
def _compare_to_mask(r: Reader) -> list[Set]:
    relation, kind = r.choose(predicates.ORDERED), r.choose(_PACKED | _WHOLE)
    require(r.take("BM") and r.positions(2))
    tests = (build.compare(relation, *each) for each in _elements(r, kind))
    return r.set(build.join(*(build.flag(each, -1, kind) for each in tests)))


Entry("UCLEA", "Computes an address in constant memory, once for the whole warp.", "uniform").add()
Entry(
    "SPARSIFY",
    "Packs a vector into its sparse form, with the data that says which elements it kept.",
    None,
    None,
).add()
Entry("DECOMPRESS", "Expands a compressed vector.", None, None).add()
