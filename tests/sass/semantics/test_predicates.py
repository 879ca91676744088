import pytest

from sassview.sass import registers
from sassview.sass.instruction import decode
from sassview.sass.semantics import text


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


TEXTS = """
90 | PLOP3.LUT P0, P1, P2, R1.SIGN, PT, 0xc0, 0x1cc | P0 = P2 && R1 < 0; P1 = R1 < 0
90 | P2R R0, PR | R0 = {P0, P1, P2, P3, P4, P5, P6}
90 | UR2UP UPR, UR4, 0x42 | UP1 = bit(UR4, 1); UP6 = bit(UR4, 6)
"""
REFUSED = """
90 | PLOP3 P0, P1, P2, P3, PT, 0xc0, 0x0 | this form
90 | PLOP3.LUT P0, P1, P2, P3, PT, 0xc0 | this form
90 | PLOP3.LUT P0, P1, P2, P3, PT, 0xc0, 0x0, 0x0 | this form
90 | PLOP3.LUT P0, P1, P2, R1, PT, 0xc0, 0x0 | this form
90 | PLOP3.LUT P0, P1, P2, R1.X, PT, 0xc0, 0x0 | this form
90 | P2R R0, PR, R1 | this number of operands
90 | R2P PR | this number of operands
90 | R2P PR, R1, 0x1, 0x1 | this number of operands
90 | R2P PR, R1, R2 | the operand R2
90 | FSETP.FU.AND P0, PT, R1, R2, PT | this form
"""
ROLES = """
90 | UP2UR UR4, UPR, URZ, 0x183 | UP0–UP1 | UR4
90 | P2R R0, PR, RZ, R2 | R2, P0–P6 | R0
90 | R2P PR, R0 | R0 | P0–P6
"""


@pytest.mark.parametrize(("sm", "line", "expected"), rows(TEXTS))
def test_what_each_form_does(sm, line, expected):
    assert text.of(decode(line, int(sm)).meaning) == expected


@pytest.mark.parametrize(("sm", "line", "reason"), rows(REFUSED))
def test_other_forms_are_not_modelled(sm, line, reason):
    assert decode(line, int(sm)).meaning.unknown == reason


@pytest.mark.parametrize(("sm", "line", "reads", "writes"), rows(ROLES))
def test_reads_and_writes(sm, line, reads, writes):
    found = decode(line, int(sm))
    assert [registers.summary(each) or "none" for each in (found.reads, found.writes)] == [reads, writes]
    assert found.form().exact


def test_packing_keeps_the_bits_that_the_mask_leaves_out():
    assert text.of(decode("P2R.B2 R0, PR, R1, 0x141", 90).meaning) == (
        "R0 = (R1 & 0xffbeffff) | ({P0, false, false, false, false, false, P6} << 16)"
    )
