import pytest

from sassview.sass.instruction import decode
from sassview.sass.semantics import text


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


TEXTS = """
70 | SHF.L.U32 R0, R1, R2, RZ | R0 = R1 << R2
70 | SHF.L.U32.HI R0, R1, R2, R3 | R0 = funnel_left(R1, R3, umin(R2, 32))
60 | SHF.L.W R0, R1, R2, R3 | R0 = funnel_left(R1, R3, R2 & 31)
60 | SHF.R R0, R1, R2, R3 | R0 = funnel_right(R1, R3, umin(R2, 32))
60 | SHF.R.S64.HI R0, R1, R2, R3 | R0 = R3 >> R2
60 | SHF.R.U32.HI R0, R1, R2, R3 | R0 = (u32)R3 >> R2
90 | LOP3.LUT.PAND P0, RZ, R1, R2, RZ, 0xc0, P1 | P0 = (R1 & R2) != 0 && P1
"""
REFUSED = """
60 | SHF.L.HI R0, R1, R2, R3 | this form
90 | LOP3 R0, R1, R2, R3, 0xc0 | this form
"""


@pytest.mark.parametrize(("sm", "line", "expected"), rows(TEXTS))
def test_what_each_form_does(sm, line, expected):
    assert text.of(decode(line, int(sm)).meaning) == expected


@pytest.mark.parametrize(("sm", "line", "reason"), rows(REFUSED))
def test_other_forms_are_not_modelled(sm, line, reason):
    assert decode(line, int(sm)).meaning.unknown == reason
