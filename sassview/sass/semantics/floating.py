"""Arithmetic on 32-bit and 64-bit floats."""

from collections.abc import Callable

from sassview.sass.control import FIRST_WIDE_SM
from sassview.sass.form import Form
from sassview.sass.operands import Immediate
from sassview.sass.semantics import build, layouts, predicates
from sassview.sass.semantics.build import number
from sassview.sass.semantics.effects import Set
from sassview.sass.semantics.entry import Category, Depends, Entry, Modifiers
from sassview.sass.semantics.reader import Reader, require
from sassview.sass.semantics.tree import Expr, Mode, Op, Relation, Rounding
from sassview.sass.semantics.types import B32, B64, BF16, F16, F32, F64, PRED, Type

ROUNDINGS = {each.value.upper(): each for each in Rounding}
_SCALES = {"D8": -3, "D4": -2, "D2": -1, "M2": 1, "M4": 2, "M8": 3}
_OPERATIONS = {"ADD": (Op.ADD, 2), "MUL": (Op.MULTIPLY, 2), "FMA": (Op.FMA, 3)}
_FUNCTIONS = ("RCP", "RSQ", "SQRT", "EX2", "LG2", "SIN", "COS", "TANH", "RCP64H", "RSQ64H")
_ONE = 0x3F800000
_UNORDERED = Relation(unordered=True)


def operation(r: Reader) -> tuple[Op, int]:
    """By the opcode's name, with its number of sources."""
    return next(each for name, each in _OPERATIONS.items() if name in r.form.opcode)


def mode(r: Reader) -> Mode:
    zero_product = r.take("FMZ")
    return Mode(r.choose(ROUNDINGS, Rounding.NEAREST), r.take("FTZ") or zero_product, zero_product)


def saturated(value: Expr, clamps: bool) -> Expr:
    return build.node(Op.SATURATE, value) if clamps else value


def is_nan(value: Expr) -> Expr:
    return build.compare(_UNORDERED, value, value)


@Entry("FADD", "Adds two 32-bit floats.", "fp32", uniform=True, before_volta=True)
@Entry("FMUL", "Multiplies two 32-bit floats.", "fp32", uniform=True, before_volta=True)
@Entry(
    "FFMA",
    "Multiplies two 32-bit floats and adds a third, rounding once.",
    "fp32",
    uniform=True,
    before_volta=True,
)
def _single(r: Reader) -> list[Set]:
    op, count = operation(r)
    how = mode(r)._replace(scale=r.choose(_SCALES, 0) if op is Op.MULTIPLY else 0)
    return r.set(saturated(Expr(op, F32, tuple(r.values(*[F32] * count)), how), r.take("SAT")))


def _double_layout(form: Form) -> None:
    form.widen_registers(2)


@Entry("DADD", "Adds two 64-bit floats.", "fp64", _double_layout, Category.DOUBLE, before_volta=True)
@Entry("DMUL", "Multiplies two 64-bit floats.", "fp64", _double_layout, Category.DOUBLE, before_volta=True)
@Entry(
    "DFMA",
    "Multiplies two 64-bit floats and adds a third, rounding once.",
    "fp64",
    _double_layout,
    Category.DOUBLE,
    before_volta=True,
)
def _double(r: Reader) -> list[Set]:
    op, count = operation(r)
    return r.set(Expr(op, F64, tuple(r.values(*[F64] * count)), Mode(r.choose(ROUNDINGS, Rounding.NEAREST))))


def _pair_layout(form: Form) -> None:
    form.widths = {at: 2 for at, operand in enumerate(form.operands) if at == 0 or "F32x2" in operand.text}


def _pair(r: Reader, at: int) -> list[Expr]:
    """The lower element first. NP negates the upper one."""
    suffixes = r.suffixes(at)
    if suffixes in ((), ("F32",)):
        return [r.value(at, F32)] * 2
    require(
        suffixes[0] == "F32x2" and suffixes[1:2] in (("HI_LO",), ("LO_HI",)) and suffixes[2:] in ((), ("NP",))
    )
    low, high = [r.signed(at, each) for each in build.parts(r.bare(at, B64), F32)]
    low, high = (low, high) if "HI_LO" in suffixes else (high, low)
    return [low, build.negate(high) if "NP" in suffixes else high]


@Entry("FADD2", "Adds two pairs of 32-bit floats.", "fp32_pair", _pair_layout)
@Entry("FMUL2", "Multiplies two pairs of 32-bit floats.", "fp32_pair", _pair_layout)
@Entry("FFMA2", "Multiplies and adds pairs of 32-bit floats, rounding each once.", "fp32_pair", _pair_layout)
def _pairs(r: Reader) -> list[Set]:
    (op, count), how = operation(r), mode(r)
    elements = zip(*(_pair(r, at) for at in r.positions(count)), strict=True)
    return r.set(build.join(*(Expr(op, F32, each, how) for each in elements)))


def extreme(r: Reader, read: Callable[[], list[list[Expr]]]) -> Expr:
    """For each element, the smallest of its values if the predicate is true, and else the largest."""
    how, smaller = Mode(flush=r.take("FTZ"), keeps_nan=r.take("NAN")), r.test()

    def of(*values: Expr) -> Expr:
        return build.select(
            smaller, *(build.node(op, *values, detail=how) for op in (Op.MINIMUM, Op.MAXIMUM))
        )

    elements = read()
    if not r.take("XORSIGN"):
        return build.join(*(of(*values) for values in elements))
    r.applies_signs, found = False, []  # the signs are those in the registers
    for (result, *others), (signed, *as_held) in zip(elements, read(), strict=True):
        for value, held in zip(others, as_held, strict=True):
            result = signed = _with_sign_of_product(of(result, value), signed, held)
        found.append(result)
    return build.join(*found)


def _with_sign_of_product(value: Expr, a: Expr, b: Expr) -> Expr:
    negative = build.bitwise(Op.XOR, *(build.part(each, each.type.bits - 1, PRED) for each in (a, b)))
    size = build.node(Op.ABSOLUTE, value)
    return build.select(build.both(negative, build.invert(is_nan(value))), build.negate(size), size)


_XORSIGN = {"XORSIGN": "the result's sign is the product of the sources' signs"}


@Entry(
    "FMNMX",
    "Takes the smaller of two floats if the predicate is true, and else the larger.",
    "alu_light",
    uniform=True,
    before_volta=True,
    modifiers=_XORSIGN,
)
@Entry("FMNMX3", "Takes the smallest of three floats if the predicate is true, and else the largest.", "alu")
def _extreme(r: Reader) -> list[Set]:
    return r.set(extreme(r, lambda: [r.values(*[F32] * (3 if r.form.opcode.endswith("3") else 2))]))


@Entry(
    "FSEL", "Takes the first float if the predicate is true, and else the second.", "alu_light", uniform=True
)
def _select(r: Reader) -> list[Set]:
    return r.set(build.select(r.test(), *r.values(F32, F32)))


def comparison(r: Reader) -> Relation:
    return r.choose(predicates.RELATIONS)._replace(flush=r.take("FTZ"))


@Entry(
    "FSETP",
    "Compares two floats, and writes the answer to a predicate.",
    "alu_light",
    layouts.two_results,
    uniform=True,
    before_volta=True,
)
def _compare(r: Reader) -> list[Set]:
    outcome = Expr(Op.COMPARE, PRED, tuple(r.values(F32, F32)), comparison(r))
    return r.set(None, *predicates.joined(r, outcome, build.invert(outcome)))


@Entry(
    "FSET",
    "Compares two floats, and writes the answer to a register.",
    "alu",
    uniform=True,
    before_volta=True,
)
def _compare_to_register(r: Reader) -> list[Set]:
    [outcome] = predicates.joined(r, Expr(Op.COMPARE, PRED, tuple(r.values(F32, F32)), comparison(r)))
    return r.set(build.flag(outcome, _ONE, F32) if r.take("BF") else build.flag(outcome, -1))


def _double_compare_layout(form: Form) -> None:
    form.destinations = 2
    form.widen_registers(2)


@Entry(
    "DSETP",
    "Compares two 64-bit floats, and writes the answer to a predicate.",
    "fp64",
    _double_compare_layout,
    Category.DOUBLE,
    before_volta=True,
)
def _compare_doubles(r: Reader) -> list[Set]:
    """With MIN or MAX, the predicates tell whether the first source is that one, and whether both are NaN."""
    a, b = r.values(F64, F64)
    if order := r.named("MIN", "MAX", default=""):
        where_equal = build.either(build.part(a, 63, PRED), build.invert(build.part(b, 63, PRED)))
        first = (
            build.compare(build.LESS, a, b, where_equal)
            if order == "MIN"
            else build.compare(build.GREATER, a, b, build.invert(where_equal))
        )
        first = build.either(first, build.both(is_nan(b), build.invert(is_nan(a))))
        return r.set(None, *predicates.joined(r, first), build.both(is_nan(a), is_nan(b)))
    outcome = build.compare(r.choose(predicates.RELATIONS), a, b)
    return r.set(None, *predicates.joined(r, outcome, build.invert(outcome)))


@Entry(
    "FCHK",
    "Sets a predicate if a division's operands need the slow path.",
    "mufu",
    category=Category.SPECIAL,
    before_volta=True,
)
def _check_division(r: Reader) -> list[Set]:
    r.take("DIVIDE")
    return r.set(None, Expr(Op.HARD_DIVISION, PRED, tuple(r.values(F32, F32))))


def _function_unit(modifiers: Modifiers) -> str:
    return "exp2" if modifiers[:1] == ("EX2",) else "mufu"


@Entry(
    "MUFU",
    "Approximates a function, such as a reciprocal or a sine, in the special function unit.",
    _function_unit,
    category=Category.SPECIAL,
    before_volta=True,
)
def _approximate(r: Reader) -> list[Set]:
    """Sines take their angle in turns. RCP64H and RSQ64H go from a double's upper word to another."""
    name, kind, [at] = r.named(*_FUNCTIONS), r.choose({"F16": F16, "BF16": BF16}, F32), r.positions(1)
    require(r.sm >= FIRST_WIDE_SM or name not in ("SIN", "COS", "EX2"), "what RRO prepares")
    if not name.endswith("64H"):
        return r.set(Expr(Op.APPROXIMATE, kind, (r.narrow(at, kind),), name.lower()))
    if isinstance(r.form.operands[at], Immediate):
        value = r.value(at, F64)
    else:
        value = r.signed(at, build.join(number(0, B32), r.bare(at, B32), kind=F64))
    return r.set(build.part(Expr(Op.APPROXIMATE, F64, (value,), name[:3].lower()), 32, B32))


@Entry(
    "FSWZADD",
    "Adds or subtracts floats, with signs chosen for each thread in a group of four.",
    "fp32",
    depends=Depends.WARP,
)
def _add_by_lane(r: Reader) -> list[Set]:
    """Two letters for each lane of four, the first lane first, give the signs of the two sources."""
    *inputs, last = r.positions(3)
    (a, b), letters, how = (r.value(at, F32) for at in inputs), r.word(last), mode(r)
    require(len(letters) == 8 and set(letters) <= set("PNZ"), f"the operand {letters}")
    r.take("NDV")

    def term(value: Expr, letter: str) -> Expr:
        return {"P": value, "N": build.negate(value), "Z": number(0, F32)}[letter]

    sums = [
        Expr(Op.ADD, F32, (term(a, x), term(b, y)), how)
        for x, y in zip(letters[::2], letters[1::2], strict=True)
    ]
    odd, upper = (build.part(build.special("SR_LANEID"), bit, PRED) for bit in (0, 1))
    return r.set(
        build.select(upper, build.select(odd, sums[3], sums[2]), build.select(odd, sums[1], sums[0]))
    )


def _mixed(r: Reader, at: int, kind: Type) -> Expr:
    return Expr(Op.CONVERT, F32, (r.narrow(at, kind),), Mode())


@Entry("FHADD", "Adds a 16-bit float to a 32-bit one.", None)
@Entry("FHFMA", "Multiplies two 16-bit floats and adds a 32-bit one.", None)
def _mixed_precision(r: Reader) -> list[Set]:
    (op, count), kind = operation(r), r.choose({"F16": F16, "BF16": BF16}, F16)
    *narrow, last = r.positions(count)
    values = (*(_mixed(r, at, kind) for at in narrow), r.value(last, F32))
    return r.set(saturated(Expr(op, F32, values, mode(r)), r.take("SAT")))


Entry("FHADD2", "Adds two pairs of floats of mixed precision.", None, None).add()
Entry("FHMUL2", "Multiplies two pairs of floats of mixed precision.", None, None).add()
Entry("FHFMA2", "Multiplies and adds pairs of floats of mixed precision.", None, None).add()
