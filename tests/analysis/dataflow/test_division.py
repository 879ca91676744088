"""A product and a shift are a division only if they give the quotient for every input."""

import pytest

from sassview.analysis.dataflow import division
from sassview.analysis.dataflow.lifting import Lifter
from sassview.analysis.dataflow.values import look
from sassview.sass.semantics.tree import Op
from support.sass import analyse
from support.trees import check, read, rows


def divisor(*lines):
    lifter = Lifter(analyse("\n".join(["LDS R2, [RZ]", *lines, "STS [RZ], R4", "EXIT"])).dataflow)
    found = look(lifter.row(len(lines)).results[0].leaf())
    return found.args[1].number if found.op is Op.DIVIDE else None


def is_exact(factor, shift, by, largest):
    hardest = (largest, largest - (largest + 1) % by, by, by - 1)
    return all(each * factor >> shift == each // by for each in hardest)


@pytest.mark.parametrize("by", [3, 5, 7, 10, 11, 19, 100, 641, 1000, 6700417])
def test_unsigned(by):
    for shift in range(32, 32 + by.bit_length()):
        for factor in ((1 << shift) // by + each for each in (0, 1, 2)):
            found = divisor(
                f"IMAD.HI.U32 R4, R2, {factor:#x}, RZ", f"SHF.R.U32.HI R4, RZ, {shift - 32:#x}, R4"
            )
            assert (found == by) == is_exact(factor, shift, by, (1 << 32) - 1)
            assert found is None or is_exact(factor, shift, found, (1 << 32) - 1)


@pytest.mark.parametrize("by", [3, 5, 7, 9, 10, 100, 1000])
def test_signed(by):
    for shift in range(32, 31 + by.bit_length()):
        for factor in ((1 << shift) // by + each for each in (0, 1, 2) if (1 << shift) // by < 1 << 31):
            lines = f"IMAD.HI R4, R2, {factor:#x}, RZ", f"SHF.R.S32.HI R5, RZ, {shift - 32:#x}, R4"
            least = (1 << 31, (1 << 31) - ((1 << 31) + 1) % by, by)
            below = all((-each * factor >> shift) + 1 == -(each // by) for each in least)
            exact = below and is_exact(factor, shift, by, (1 << 31) - 1)
            assert (divisor(*lines, "LEA.HI R4, R4, R5, RZ, 0x1") == by) == exact


def test_a_small_value_needs_less_precision():
    lines = "IMAD R4, R4, 0xaaab, RZ", "SHF.R.U32.HI R4, RZ, 0x11, R4"
    assert divisor("LOP3.LUT R4, R2, 0xffff, RZ, 0xc0, !PT", *lines) == 3
    assert divisor("LOP3.LUT R4, R2, 0x1ffff, RZ, 0xc0, !PT", *lines) is None


def high(value, factor):
    return f"[part@32 [wide {value} {factor}]]"


def test_the_proof_is_exact_for_small_values():
    for largest in (3, 7, 12, 31):
        for shift in range(1, 9):
            for factor in range(2, 1 << shift):
                found = division.recognised(read(f"(shr [mul [min a {largest}] {factor}] {shift})"))
                quotients = [each * factor >> shift for each in range(largest + 1)]
                by = -(-(1 << shift) // factor)
                fits = 3 <= by <= largest and quotients == [each // by for each in range(largest + 1)]
                # A power of two stays a shift.
                expected = by if fits and by * factor != 1 << shift else None
                assert (found and found.args[1].number) == expected, (largest, shift, factor)


SEVENTH, SEVENTH_64 = high("a", 0x24924925), "[function@high v 0x2492492492492493:u64]"
LOWER = high("a", 0x92492493)


@rows(f"""
    (shr {high("a", 0xCCCCCCCD)} 3) => (div a 10)
    (shr [part@32 [wide 0xcccccccd a]] 3) => (div a 10)
    (shr [shr {high("a", 0xCCCCCCCD)} 1] 2) => (div a 10)
    (shr [shr [shr [shr {high("a", 0xCCCCCCCD)} 1] 1] 1] 1) => (div a 20)
    (shr [shr [shr [shr [shr {high("a", 0xCCCCCCCD)} 1] 1] 1] 1] 1)
    (shr [shr {high("a", 0xCCCCCCCD)} b] 2)
    (shr {high("a", 0xCCCCCCCD)} b)
    (shr {high("a", 0)} 3)
    (shr {high("a:s32", 0x66666667)} 2)
    (shr [part@32 [add [wide a 0xcccccccd] v w]] 3)
    (part@32 [wide a 6700417]) => (div a 641)
    (part:u16@32 [wide a 6700417])
    (part@32 [wide a b])
    (mul lane 3)
    (shr [mul [and a 0xffff] 0xaaab] 17) => (div (and a 0xffff) 3)
    (shr [mul [and a 0x1ffff] 0xaaab] 17)
    (shr [mul [min a 5] 0x33333333] 31) => (div (min a 5) 3)
    (shr [mul [min a 3] 0x55555555] 31)
    (shr [mul [min a 5] 0x33333334] 31)
    (shr [mul [min a 15] 0x11111111] 30) => (div (min a 15) 4)
    (shr [mul [min a 16] 0x11111111] 30)
    (shr [mul lane tid] 3)
    (shr [add [shr [add a (neg {SEVENTH})] 1] {SEVENTH}] 2) => (div a 7)
    (shr [add {SEVENTH} [shr [add a (neg {SEVENTH})] 1]] 2) => (div a 7)
    (shr [add {SEVENTH} [shr [add a (neg {SEVENTH})] 1] b] 2)
    (shr [add [shr [add v (neg {SEVENTH_64})] 1] {SEVENTH_64}] 2) => (div v 7)
    (shr {high("[shr a 1]", 0x92492493)} 2) => (div a 14)
    (shr {high("(shr a 1)", 0x92492493)} 2) => (div (shr a 1) 7)
    (shr [function@high v 0xcccccccccccccccd:u64] 3) => (div v 10)
    (shr [function@high 0xcccccccccccccccd:u64 v] 3) => (div v 10)
    (part@32 [add [wide a 0x24924924] [ext:u64 {LOWER}]]) => (div a 7)
    (part@32 [add [ext:u64 {LOWER}] [wide a 0x24924924]]) => (div a 7)
    (part@32 [add [wide a 0x24924924] [ext:u64 [shr {LOWER} 1]]])
    (part@32 [add [wide a 0x24924924] [ext:u64 {LOWER}] v])
    (shr [div a 3] 2) => (div a 12)
    (shr [div a 0x7fffffff] 1) => (div a 0xfffffffe)
    (shr [div a 0x80000000] 1)
    (shr [div a b] 2)
    (shr (part@0 [div a:s32 3]) 2)
    (shr [div [shr a 28] 3] 2) => (div a 0xc0000000)
    (shr [div [shr a 29] 3] 2) => (div (shr a 29) 12)
""")
def test_unsigned_quotients(row):
    check(row, division.recognised)


def test_the_result_of_another_function_is_no_product():
    assert division.recognised(read("(shr [function@other v 0xcccccccccccccccd:u64] 3)")) is None


def floor(word, shift):
    return f"[shr (part:s32@0 {word}) {shift}]"


THIRD, TENTH = high("a:s32", 0x55555556), high("a:s32", 0x66666667)
SEVEN = "[part@32 [add [wide a:s32 0x92492493] [join 0 a]]]"
MINUS_SEVEN = "[part@32 [add [join 0 (neg a)] [wide a:s32 0x6db6db6d]]]"
MINUS_FIVE = high("a:s32", 0x99999999)
PRODUCT = "[function@high v 0x6666666666666667:u64]"
LESS = f"[add {PRODUCT} -0x6666666666666667]"
BY_WHOLE = f"[select:s64 [lt v:s64 0] {LESS} {PRODUCT}]"
BY_WORD = f"[select:s64 [ge (part:s32@32 v) 0] {PRODUCT} {LESS}]"
HALF, LEAST = high("a:s32", 0x7FFFFFFF), high("a:s32", 0x40000001)


@rows(f"""
    (add {THIRD} [shr {THIRD} 31]) => (div a:s32 3)
    (add [shr a 31] {THIRD}) => (div a:s32 3)
    (add {THIRD} (neg [shr a:s32 31])) => (div a:s32 3)
    (add {THIRD} [shr a 31] b)
    (add {high("a", 0x55555556)} [shr a 31])
    (add {floor(TENTH, 2)} [shr {TENTH} 31]) => (div a:s32 10)
    (add {floor(SEVEN, 2)} [shr {SEVEN} 31]) => (div a:s32 7)
    (add {floor(MINUS_SEVEN, 2)} [shr {MINUS_SEVEN} 31]) => (div a:s32 -7)
    (add {floor(MINUS_FIVE, 1)} [shr {MINUS_FIVE} 31]) => (div a:s32 -5)
    (add {floor(MINUS_FIVE, 1)} [shr a 31])
    (add {high("a:s32", -0x55555556)} [shr {high("a:s32", -0x55555556)} 31])
    (add {floor(LEAST, 29)} [shr a 31]) => (div a:s32 0x7fffffff)
    (add [shr {BY_WHOLE} 2] [shr v 63]) => (div v:s64 10)
    (add [shr {BY_WORD} 2] [ext:u64 [shr (part@32 v) 31]]) => (div v:s64 10)
    (add [shr {BY_WORD} 2] (neg [ext:u64 [shr (part@32 v) 31]]))
""")
def test_signed_quotients(row):
    check(row, division.recognised)


@rows("""
    (shr [add a:s32 [shr a 31]] 1) => (div a:s32 2)
    (shr [add:s32 [shr (part@0 [shr a:s32 31]) 30] a] 2) => (div a:s32 4)
    (shr [add a:s32 [shr (part@0 [shr a:s32 31]) 2]] 30) => (div a:s32 0x40000000)
    (shr [add a:s32 [shr (part@0 [shr a:s32 31]) 1]] 31)
    (shr [add a:s32 [shr a 31] b] 1)
    (shr [add [shr a:s32 3] [shr (part@0 [shr a:s32 3]) 31]] 1) => (div (shr a:s32 3) 2)
    (shr [add v:s64 [shr (part:u64@0 [shr v:s64 63]) 24]] 40) => (div v:s64 0x10000000000)
    (shr [add v:s64 [ext:u64 [shr (part@0 [shr (part:s32@32 v) 31]) 29]]] 3) => (div v:s64 8)
    (shr [add v:s64 [ext:u64 [shr (part@0 [shr (part:s32@32 v) 31]) 1]]] 31) => (div v:s64 0x80000000)
    (shr [add v:s64 [ext:u64 [shr (part:s32@32 v) 31]]] 32)
    (shr [add a:s32 [ext:u32 [shr (part:u16@0 a) 15]]] 1)
    (and [add a [shr (part@0 [shr a:s32 31]) 28]] -16) => (mul (div a:s32 16) 16)
    (and [add a [shr a 31]] -2) => (mul (div a:s32 2) 2)
    (and [add a [shr a 31]] -3)
    (and [add a [shr a 31]] b)
    (and [add a 0] -1)
""")
def test_a_shift_that_rounds_towards_zero_is_a_division(row):
    check(row, division.recognised)


def unsigned_floor(word, shift):
    return f"[add [shr {word} {shift}] [shr {word} 31]]"


TWELFTH = high("a:s32", 0x2AAAAAAB)


@rows(f"""
    (add a (mul [div a 7] -7)) => (rem a 7)
    (add (neg (mul b [div a:s32 b:s32])) a) => (rem a:s32 b:s32)
    (add a b (neg [mul [div [add a b] c] c])) => (rem (add a b) c)
    (add a (neg [mul [mul [div a 6] 2] 3])) => (rem a 6)
    (add a (neg [mul [mul [mul [div a 30] 2] 3] 5]))
    (add a (mul (part@0 [div a:f32 7]) -7))
    (add a (mul {unsigned_floor(TWELFTH, 1)} -12)) => (rem a:s32 12)
    (add a (mul [add [shr {TWELFTH} 31] [shr {TWELFTH} 2]] -24)) => (rem a:s32 24)
    (add a (mul {unsigned_floor(TENTH, 2)} -10))
    (add a (mul {unsigned_floor(TENTH, 1)} -5))
    (add a (mul {unsigned_floor(high("a:s32", 0x2E8BA2E9), 2)} -22))
    (add a (mul [add [shr {TWELFTH} 1] [shr {TWELFTH} 31] b] -12))
""")
def test_remainders(row):
    check(row, division.recognised)
