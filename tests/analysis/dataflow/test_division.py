"""A product and a shift are a division only if they give the quotient for every input."""

import pytest

from sassview.analysis.dataflow.lifting import Lifter
from sassview.analysis.dataflow.values import look
from sassview.sass.semantics.tree import Op
from support.sass import analyse


def divisor(*rows):
    lifter = Lifter(analyse("\n".join(["LDS R2, [RZ]", *rows, "STS [RZ], R4", "EXIT"])).dataflow)
    found = look(lifter.row(len(rows)).results[0].leaf())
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
            rows = f"IMAD.HI R4, R2, {factor:#x}, RZ", f"SHF.R.S32.HI R5, RZ, {shift - 32:#x}, R4"
            least = (1 << 31, (1 << 31) - ((1 << 31) + 1) % by, by)
            below = all((-each * factor >> shift) + 1 == -(each // by) for each in least)
            exact = below and is_exact(factor, shift, by, (1 << 31) - 1)
            assert (divisor(*rows, "LEA.HI R4, R4, R5, RZ, 0x1") == by) == exact


def test_a_small_value_needs_less_precision():
    rows = "IMAD R4, R4, 0xaaab, RZ", "SHF.R.U32.HI R4, RZ, 0x11, R4"
    assert divisor("LOP3.LUT R4, R2, 0xffff, RZ, 0xc0, !PT", *rows) == 3
    assert divisor("LOP3.LUT R4, R2, 0x1ffff, RZ, 0xc0, !PT", *rows) is None
