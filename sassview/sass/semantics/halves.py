"""Arithmetic on pairs of 16-bit floats."""

from sassview.sass.operands import Immediate
from sassview.sass.semantics import build, floating, layouts, predicates
from sassview.sass.semantics.build import number
from sassview.sass.semantics.effects import Set
from sassview.sass.semantics.entry import Entry, Modifiers
from sassview.sass.semantics.reader import Reader, require
from sassview.sass.semantics.tree import Expr, Mode, Op, Rounding
from sassview.sass.semantics.types import B32, BF16, F16, F32, PRED, U16, Type

_SWIZZLES = {(): (0, 1), ("H1_H0",): (0, 1), ("H0_H0",): (0, 0), ("H1_H1",): (1, 1), ("H0_NH1",): (1, 0)}
_ONES = {F16: 0x3C00, BF16: 0x3F80}
_OUT_OF_BOUNDS = 0x7FF7  # the NaN with which a tensor copy can fill


def _kind(r: Reader) -> Type:
    return r.choose({"BF16_V2": BF16, "F16_V2": F16}, F16)


def _halves(r: Reader, at: int, kind: Type) -> list[Expr]:
    suffixes = r.suffixes(at)
    if suffixes == ("F32",) and r.sm < 80:
        return [Expr(Op.CONVERT, kind, (r.value(at, F32),), Mode(Rounding.ZERO))] * 2
    require(suffixes in _SWIZZLES, f"the operand {r.form.operands[at].text}")
    both = build.parts(r.bare(at, B32), kind)
    low, high = (both[half] for half in _SWIZZLES[suffixes])
    return [r.signed(at, build.negate(low) if suffixes == ("H0_NH1",) else low), r.signed(at, high)]


def _elements(r: Reader, kind: Type, count: int) -> list[list[Expr]]:
    """The sources of the lower result, then those of the upper. Two immediates, upper first, make one."""
    sources, left = [], list(r.sources)
    while left:
        at = left.pop(0)
        if not isinstance(r.form.operands[at], Immediate):
            sources.append(_halves(r, at, kind))
        elif left and isinstance(r.form.operands[left[0]], Immediate):
            sources.append([r.bare(left.pop(0), kind), r.bare(at, kind, 16)])
        else:
            sources.append([r.bare(at, kind)] * 2)
    require(len(sources) == count, "this number of operands")
    return list(map(list, zip(*sources, strict=True)))


def _unit(modifiers: Modifiers) -> str:
    return "fp16_tensor" if modifiers[:1] == ("MMA",) else "fp16"


def _loaded_constant(values: list[Expr], how: Mode) -> Expr | None:
    """-0 × 0 + c is c, unless that is a NaN. The compiler loads constants that way."""
    kind = values[0].type
    if [each.number for each in values[:-1]] != [0x8000, 0] or values[-1].number is None or how.flush:
        return None
    infinity = (1 << kind.exponent) - 1 << kind.fraction
    return number(0x7FFF, kind) if values[-1].number & 0x7FFF > infinity else values[-1]


@Entry("HADD2", "Adds two pairs of 16-bit floats.", "fp16", before_volta=True)
@Entry("HMUL2", "Multiplies two pairs of 16-bit floats.", "fp16", before_volta=True)
@Entry(
    "HFMA2",
    "Multiplies and adds pairs of 16-bit floats; with zero factors, it only loads a constant.",
    _unit,
    modifiers={"OOB": "gives zero if a factor is the NaN that fills a tile out of bounds"},
    before_volta=True,
)
def _arithmetic(r: Reader) -> list[Set]:
    (op, count), kind, how = floating.operation(r), _kind(r), floating.mode(r)
    elements, clamps = _elements(r, kind, count), r.take("SAT")
    r.take("MMA")
    require(kind == F16 or not (how.flush or clamps))
    if r.take("F32"):  # one sum or product, of the lower halves
        require(kind == F16 and (r.sm < 80 or (op is Op.ADD and elements[0][0].number == 0x8000)))
        wide = tuple(Expr(Op.CONVERT, F32, (each,), Mode(flush=how.flush)) for each in elements[0])
        if op is Op.ADD and elements[0][0].number == 0x8000:
            return r.set(floating.saturated(wide[1], clamps))
        return r.set(floating.saturated(Expr(op, F32, wide, how), clamps))
    floor, guarded, results = r.test(0, build.TRUE) if r.take("RELU") else build.FALSE, r.take("OOB"), []
    for values in elements:
        found = floating.saturated(
            _loaded_constant(values, how) or Expr(op, kind, tuple(values), how), clamps
        )
        zero = number(0, kind)
        found = build.select(floor, build.node(Op.MAXIMUM, found, zero, detail=Mode(keeps_nan=True)), found)
        for factor in values[: 2 * guarded]:
            size = build.typed(build.node(Op.ABSOLUTE, factor), U16)
            found = build.select(build.compare(build.EQUAL, size, number(_OUT_OF_BOUNDS, U16)), zero, found)
        results.append(found)
    return r.set(build.join(*results))


_XORSIGN = {"XORSIGN": "the result's sign is the product of the sources' signs"}


@Entry(
    "HMNMX2",
    "Takes the smaller of each pair of 16-bit floats if the predicate is true, and else the larger.",
    "alu",
    modifiers=_XORSIGN,
)
@Entry("VHMNMX", "Takes the smallest or largest of three pairs of 16-bit floats.", "alu", modifiers=_XORSIGN)
def _extreme(r: Reader) -> list[Set]:
    kind, count = _kind(r), 3 if r.form.opcode == "VHMNMX" else 2
    require(kind == F16 or "FTZ" not in r.left)
    return r.set(floating.extreme(r, lambda: _elements(r, kind, count)))


def _outcomes(r: Reader, kind: Type) -> list[Expr]:
    relation = floating.comparison(r)
    require(kind == F16 or not relation.flush)
    return [Expr(Op.COMPARE, PRED, tuple(each), relation) for each in _elements(r, kind, 2)]


@Entry(
    "HSET2",
    "Compares pairs of 16-bit floats, and writes both answers to a register.",
    "alu",
    before_volta=True,
)
def _compare_to_register(r: Reader) -> list[Set]:
    kind = _kind(r)
    true, result = (_ONES[kind], kind) if r.take("BF") else (-1, U16)
    return r.set(
        build.join(*(build.flag(each, true, result) for each in predicates.joined(r, *_outcomes(r, kind))))
    )


@Entry(
    "HSETP2",
    "Compares pairs of 16-bit floats, and writes the answers to predicates.",
    "alu",
    layouts.two_results,
    before_volta=True,
)
def _compare(r: Reader) -> list[Set]:
    outcomes = _outcomes(r, _kind(r))
    if r.take("H_AND"):
        outcomes = [build.both(*outcomes), build.invert(build.both(*outcomes))]
    return r.set(None, *predicates.joined(r, *outcomes))
