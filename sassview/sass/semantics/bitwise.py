"""Logic, shifts and other work on the bits of a word."""

from sassview.sass.control import FIRST_WIDE_SM
from sassview.sass.semantics import build, layouts
from sassview.sass.semantics.build import number
from sassview.sass.semantics.effects import Set
from sassview.sass.semantics.entry import Category, Entry
from sassview.sass.semantics.reader import Reader, require
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import S32, U32, U64

# The selectors of each mode of PRMT, for the four values of its operand's two lowest bits.
_PERMUTATIONS = {
    "F4E": 0x6543_5432_4321_3210,
    "B4E": 0x0123_7012_6701_5670,
    "RC8": 0x3333_2222_1111_0000,
    "ECL": 0x3333_3222_3211_3210,
    "ECR": 0x3210_2210_1110_0000,
    "RC16": 0x3232_1010_3232_1010,
}


@Entry(
    "LOP3",
    "Combines three values bit by bit, by the truth table in the 8-bit constant.",
    "alu",
    layouts.predicates_before_result,
    uniform=True,
    before_volta=True,
)
def _logic(r: Reader) -> list[Set]:
    *inputs, table = r.positions(4)
    require(r.take("LUT"))
    result = Expr(Op.LOGIC, U32, tuple(r.value(at, U32) for at in inputs), r.whole(table) & 0xFF)
    join = build.both if r.take("PAND") else build.either
    return r.set(result, join(build.compare(build.UNEQUAL, result, number(0)), r.test(0, build.FALSE)))


def count(value: Expr, width: int, wraps: bool) -> Expr:
    """A count of bits is clamped to the width, unless it wraps around."""
    return build.both(value, number(width - 1)) if wraps else build.minimum(value, width)


@Entry(
    "SHF",
    "Shifts the 64 bits made of two registers, and keeps 32 of them.",
    "alu",
    uniform=True,
    before_volta=True,
)
def _funnel_shift(r: Reader) -> list[Set]:
    left, wraps, upper = r.named("L", "R") == "L", r.take("W"), r.take("HI")
    width, kind = r.choose(
        {"U32": (32, U32), "S32": (32, S32), "U64": (64, U32), "S64": (64, S32)}, (32, U32)
    )
    low, by, high = r.values(U32, U32, U32 if left else kind)
    if left and r.sm < FIRST_WIDE_SM:  # it always keeps the upper word
        require(not upper)
        upper = True
    # Only a count that brings in bits of the other word needs its limit.
    if wraps or (width == 32 and left == upper):
        by = count(by, width, wraps)
    if left:
        return r.set(build.funnel_left(low, high, by) if upper else build.shift_left(low, by))
    return r.set(build.shift_right(high, by) if upper else Expr(Op.FUNNEL_RIGHT, U32, (low, high, by)))


@Entry("SGXT", "Widens the given number of low bits to a whole register.", "alu", uniform=True)
def _extend(r: Reader) -> list[Set]:
    value, bits = r.values(U32 if r.take("U32") else S32, U32)
    return r.set(build.node(Op.EXTEND, value, count(bits, 32, r.take("W"))))


@Entry("BMSK", "Makes a run of set bits, from a position and a length.", "alu", uniform=True)
def _mask(r: Reader) -> list[Set]:
    wraps = r.take("W")
    first, bits = (count(each, 32, wraps) for each in r.values(U32, U32))
    return r.set(build.shift_left(build.invert(build.shift_left(number(-1), bits)), first))


@Entry(
    "PRMT",
    "Builds a word from any four of the eight bytes in two registers.",
    "alu",
    uniform=True,
    before_volta=True,
)
def _permute(r: Reader) -> list[Set]:
    a, selectors, b = r.values(U32, U32, U32)
    if table := r.choose(_PERMUTATIONS, 0):
        first = build.shift_left(build.both(selectors, number(3)), number(4))
        selectors = build.typed(build.shift_right(number(table, U64), first), U32)
    return r.set(build.node(Op.PERMUTE, a, b, selectors))


@Entry("POPC", "Counts the set bits.", "mufu", category=Category.SPECIAL, uniform=True, before_volta=True)
def _count_bits(r: Reader) -> list[Set]:
    return r.set(build.node(Op.COUNT_BITS, *r.values(U32)))


@Entry("BREV", "Reverses the order of the bits.", "mufu", category=Category.SPECIAL, uniform=True)
def _reverse(r: Reader) -> list[Set]:
    return r.set(build.node(Op.REVERSE_BITS, *r.values(U32)))


@Entry(
    "FLO",
    "Gives the position of the highest bit that differs from the sign, or with .U32 of the highest "
    "set bit; -1 if there is none.",
    "mufu",
    layouts.carries_after_result,
    Category.SPECIAL,
    uniform=True,
    before_volta=True,
    forms={
        r"U32\.SH": "Counts the zeros above the highest set bit; gives -1 if no bit is set.",
        "U32": "Gives the position of the highest set bit, where the lowest is 0; gives -1 if no bit is set.",
        "SH": "Gives the distance from the top to the highest bit that differs from the sign; "
        "-1 if none does.",
    },
)
def _highest_bit(r: Reader) -> list[Set]:
    position = Expr(Op.HIGHEST_BIT, S32, tuple(r.values(U32 if r.take("U32") else S32)))
    found = build.compare(build.AT_LEAST, position, number(0, S32))
    if r.take("SH"):
        position = build.select(found, build.bitwise(Op.XOR, position, number(31, S32)), position)
    return r.set(position, found)
