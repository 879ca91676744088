import pytest

from sassview.sass.instruction import decode
from sassview.sass.semantics import text


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


TEXTS = """
100 | FADD2 R0, R2.F32x2.HI_LO, R5.F32 | R0.64 = {R2 + R5, R3 + R5}
100 | FADD2.FTZ R0, -R2.F32x2.LO_HI, 1 | R0.64 = {add_ftz(-R3, 1.0f), add_ftz(-R2, 1.0f)}
100 | FFMA2 R0, R2.F32x2.HI_LO, R5.F32, R6.F32x2.HI_LO.NP | R0.64 = {R2 * R5 + R6, R3 * R5 - R7}
100 | FMNMX3 R0, R1, R2, R3, PT | R0 = fminf(R1, R2, R3)
100 | FHADD R0, R1.H1, R2 | R0 = (float)R1.y + R2
100 | FHFMA.BF16.SAT R0, R1, R2, R3 | R0 = saturate((float)(bf16)R1.x * (float)(bf16)R2.x + R3)
60 | FSET.LT.AND R0, R1, R2, PT | R0 = R1 < R2 ? -1 : 0
60 | FCHK.DIVIDE P0, R1, R2 | P0 = needs_slow_division(R1, R2)
60 | MUFU.RCP R0, R1 | R0 = rcp_approx(R1)
70 | MUFU.EX2 R0, R1 | R0 = exp2_approx(R1)
90 | MUFU.RCP64H R0, R1 | R0 = rcp_approx({0, R1}).hi
90 | MUFU.RSQ64H R0, 2 | R0 = rsqrt_approx(2.0).hi
90 | FSWZADD R0, R1, R2, PPPNNPZP | R0 = bit(laneid, 1) ? (bit(laneid, 0) ? 0.0f + R2 : R2 - R1) : bit(laneid, 0) ? R1 - R2 : R1 + R2
"""  # noqa: E501
REFUSED = """
90 | FADD.M2 R0, R1, R2 | the modifier .M2
90 | FFMA.M2 R0, R1, R2, R3 | the modifier .M2
100 | FADD2 R0, R2.F16x2.HI_LO, R5.F32 | this form
100 | FADD2 R0, R2.F64x2.HI_LO, R5.F32 | this form
100 | FADD2 R0, R2.F32x2, R5.F32 | this form
100 | FADD2 R0, R2.F32x2.HI_LO.PN, R5.F32 | this form
90 | FSWZADD R0, R1, R2, PPPPPPP | the operand PPPPPPP
90 | FSWZADD R0, R1, R2, PPPPPPPPP | the operand PPPPPPPPP
90 | FSWZADD R0, R1, R2, PPPPPPPX | the operand PPPPPPPX
"""


@pytest.mark.parametrize(("sm", "line", "expected"), rows(TEXTS))
def test_what_each_form_does(sm, line, expected):
    assert text.of(decode(line, int(sm)).meaning) == expected


@pytest.mark.parametrize(("sm", "line", "reason"), rows(REFUSED))
def test_other_forms_are_not_modelled(sm, line, reason):
    assert decode(line, int(sm)).meaning.unknown == reason


def test_a_power_of_two_has_a_unit_of_its_own():
    found = [decode(f"MUFU.{each} R0, R1", 90) for each in ("EX2.F16", "COS", "RCP")]
    assert [each.entry.unit_for(each.modifiers) for each in found] == ["exp2", "mufu", "mufu"]
