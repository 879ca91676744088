"""Conversions between floats and integers of all widths, and packing."""

from sassview.sass.form import Form
from sassview.sass.semantics import build, floating, types
from sassview.sass.semantics.build import number
from sassview.sass.semantics.effects import Set
from sassview.sass.semantics.entry import Category, Entry, Modifiers
from sassview.sass.semantics.reader import Reader, require
from sassview.sass.semantics.tree import Expr, Mode, Op, Rounding
from sassview.sass.semantics.types import (
    B8,
    B32,
    BF16,
    F16,
    F32,
    F64,
    FLOATS,
    INTEGERS,
    S32,
    TF32,
    U16,
    U32,
    Type,
)

_TO_WHOLE = {"ROUND": Rounding.NEAREST, "FLOOR": Rounding.DOWN, "CEIL": Rounding.UP, "TRUNC": Rounding.ZERO}
_PACKINGS = ("PACK_AB", "PACK_B", "MERGE_C", "PACK_AB_MERGE_C", "UNPACK_B", "UNPACK_B_MERGE_C")


def _unit(modifiers: Modifiers) -> str:
    return "convert_wide" if {"F64", "S64", "U64"}.intersection(modifiers) else "convert"


def _words(names: list[str]) -> int:
    return 2 if names and names[0].endswith("64") else 1


def _float_layout(form: Form) -> None:
    """The types name the result and then the source; a single type names both."""
    names = [each for each in form.modifiers if each in form.types or each in ("BF16", "TF32")]
    form.widen(_words(names), _words(names[-1:]))


def _mixed_layout(form: Form) -> None:
    floats = _words([name for name in form.types if name[0] == "F"])
    integers = _words([name for name in form.types if name[0] != "F"])
    form.widen(*((floats, integers) if "I2F" in form.opcode else (integers, floats)))


def _source(r: Reader, kind: Type) -> Expr:
    return r.narrow(r.positions(1)[0], kind)


def _converted(value: Expr, kind: Type, how: Mode) -> Expr:
    return Expr(Op.CONVERT, kind, (value,), how)


@Entry(
    "F2F",
    "Converts a float to another precision; the types name the result, then the source.",
    _unit,
    _float_layout,
    Category.SPECIAL,
    uniform=True,
    before_volta=True,
)
def _between_floats(r: Reader) -> list[Set]:
    result, source = r.choose(FLOATS), r.choose(FLOATS)
    r.applies_signs = result != F64  # that is exact, and the sign is changed as a double's
    found, r.applies_signs = _converted(_source(r, source), result, floating.mode(r)), result == F64
    return r.set(r.signed(r.sources[0], found))


@Entry(
    "FRND",
    "Rounds a float to a whole number, which stays a float.",
    _unit,
    _float_layout,
    Category.SPECIAL,
    uniform=True,
)
def _round(r: Reader) -> list[Set]:
    how = Mode(r.choose(_TO_WHOLE, Rounding.NEAREST), r.take("FTZ"))
    return r.set(build.node(Op.ROUND, _source(r, r.choose(FLOATS, F32)), detail=how))


def _to_integer(r: Reader) -> Mode:
    return Mode(
        r.choose(_TO_WHOLE, Rounding.NEAREST), r.take("FTZ"), finite=True, keeps_nan=not r.take("NTZ")
    )


@Entry(
    "F2I",
    "Converts a float to an integer.",
    _unit,
    _mixed_layout,
    Category.SPECIAL,
    uniform=True,
    before_volta=True,
)
def _float_to_integer(r: Reader) -> list[Set]:
    result = r.choose(INTEGERS, S32)
    value, how = _source(r, r.choose(FLOATS, F32)), _to_integer(r)
    found = _converted(value, result, how)
    if result.bits >= 32:
        return r.set(found)
    wide = build.convert(found, types.integer(32, result.is_signed))
    if how.keeps_nan and result.is_signed:  # what stands for NaN is not extended
        wide = build.select(floating.is_nan(value), number(1 << result.bits - 1, S32), wide)
    return r.set(wide)


@Entry(
    "I2F",
    "Converts an integer to a float.",
    _unit,
    _mixed_layout,
    Category.SPECIAL,
    uniform=True,
    before_volta=True,
)
@Entry(
    "I2FP", "Converts a 32-bit integer to a float, without the special function unit.", "alu", uniform=True
)
def _integer_to_float(r: Reader) -> list[Set]:
    how = Mode(r.choose(floating.ROUNDINGS, Rounding.NEAREST))
    value = _source(r, r.choose(INTEGERS, S32))
    if value.type.bits == 64:  # an immediate is the upper word
        value = build.shift_left(value, number(32 * (value.number is not None)))
    return r.set(_converted(value, r.choose(FLOATS, F32), how))


def _clamped(value: Expr, kind: Type) -> Expr:
    return _converted(value, kind, Mode(finite=True))


def _positive(value: Expr, how: Mode | None = None) -> Expr:
    return build.node(Op.MAXIMUM, value, number(0, value.type), detail=how)


@Entry("I2I", "Converts an integer to another width or signedness.", "alu", uniform=True)
def _narrow_integer(r: Reader) -> list[Set]:
    result, source = r.choose(INTEGERS), r.choose(INTEGERS)
    require(r.take("SAT") and result.bits < source.bits == 32)
    return r.set(build.convert(_clamped(_source(r, source), result), types.integer(32, result.is_signed)))


def _merged(r: Reader, packed: list[Expr], at: int) -> Expr:
    """The bits above the packed values come from the last source."""
    left = 32 - sum(each.type.bits for each in packed)
    require(left >= 0)
    if not left:
        r.value(at, B32)
        return build.join(*packed)
    return build.join(*packed, r.narrow(at, types.untyped(left)))


@Entry(
    "I2IP",
    "Narrows two integers, and packs them.",
    "alu",
    uniform=True,
    modifiers={
        "SATRELU": "clamps the result from 0 to its type's largest value",
        "S2": "signed 2-bit integer",
        "U2": "unsigned 2-bit integer",
    },
)
def _pack_integers(r: Reader) -> list[Set]:
    result, source, floor = r.choose(INTEGERS), r.choose(INTEGERS), r.named("SAT", "SATRELU") == "SATRELU"
    a, b, c = r.positions(3)
    require(result.bits < source.bits == 32 and (result.is_signed or not floor))
    values = [_positive(r.value(at, source)) if floor else r.value(at, source) for at in (b, a)]
    return r.set(_merged(r, [_clamped(each, result) for each in values], c))


@Entry("F2IP", "Converts two floats to small integers, and packs them.", "alu", uniform=True)
def _pack_floats_as_integers(r: Reader) -> list[Set]:
    result, source, how, floor = r.choose(INTEGERS), r.choose(FLOATS), _to_integer(r), r.take("RELU")
    a, b, c = r.positions(3)
    require(result.is_signed or not floor)
    values = [_converted(r.value(at, source), result, how) for at in (b, a)]
    return r.set(_merged(r, [_positive(each) if floor else each for each in values], c))


def _container(kind: Type) -> Type:
    """A float of six bits takes a byte."""
    return B8 if kind.bits == 6 else kind


def _rounded_at_random(value: Expr, random: Expr) -> Expr:
    """To what a bfloat16 holds. It goes away from zero if the random bits carry out of the lower half."""
    total = build.add(build.typed(value, U32), build.convert(random, U32))
    return build.select(
        floating.is_nan(value), value, build.typed(build.both(total, number(0xFFFF0000)), F32)
    )


@Entry(
    "F2FP",
    "Converts floats to or from a narrow format; most forms pack two values.",
    "alu",
    uniform=True,
    forms={
        r"(.*\.)?TF32.*": "Rounds one 32-bit float to TF32, which still fills a whole register.",
        r".*UNPACK_B": "Widens a packed pair of narrow floats to a pair of 16-bit floats.",
    },
    modifiers={
        "MERGE_C": "converts one source, and fills the rest from the last",
        "RS": "rounds at random, by the bits of a further source",
        "E8": "a power of two, in eight bits",
    },
)
def _pack_floats(r: Reader) -> list[Set]:
    """Before sm_89, the text leaves out F16 and F32."""
    result, source, packing = r.choose(FLOATS, F16), r.choose(FLOATS, F32), r.named(*_PACKINGS)
    how = Mode(r.choose(floating.ROUNDINGS, Rounding.NEAREST), finite=r.take("SATFINITE"))
    usual = ("PACK_B",) if result == TF32 else ("PACK_AB", "MERGE_C") if source == F32 else ("UNPACK_B",)
    require(packing in (usual if result.bits >= 16 else ("PACK_AB_MERGE_C", "UNPACK_B_MERGE_C")))
    require((source == F32) != ("UNPACK" in packing) and source != result)
    require(packing != "UNPACK_B" or result == F16 or r.sm >= 100)
    count = 2 if "_AB" in packing else 1
    at_random = r.take("RS")
    # The PTX manual does not say how the random bits meet those of a subnormal or of a narrower result.
    require(not at_random or (result, packing) == (BF16, "PACK_AB"), "stochastic rounding to this type")
    sources = r.positions(count + ("MERGE" in packing) + at_random)
    if "UNPACK" in packing:
        step = _container(source).bits
        pair = r.narrow(sources[0], types.untyped(2 * step))
        values = [build.part(pair, first, source) for first in (0, step)]
    else:
        values = [r.value(at, source) for at in reversed(sources[:count])]
    if at_random:
        values = list(map(_rounded_at_random, values, build.parts(r.value(sources[2], B32), U16)))
    if r.take("RELU"):
        values = [_positive(each, Mode(keeps_nan=True)) for each in values]
    packed = [build.join(_converted(each, result, how), kind=_container(result)) for each in values]
    return r.set(_merged(r, packed, sources[-1]) if "MERGE" in packing else build.join(*packed))
