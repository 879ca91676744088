import pytest

from sassview.sass.instruction import decode
from sassview.sass.semantics import text


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


TEXTS = """
75 | HADD2 R0, R1.F32, R2.H0_H0 | R0 = both(to_half_rz(R1) + R2.x)
90 | HADD2 R0, R1.H1_H0, 2 | R0 = {R1.x + 2.0, R1.y + 2.0}
90 | HADD2 R0, 2, R1 | R0 = {2.0 + R1.x, 2.0 + R1.y}
90 | HADD2 R0, R1, R2.H0_NH1 | R0 = {R1.x - R2.y, R1.y + R2.x}
75 | HMUL2.F32 R0, R1, R2 | R0 = (float)R1.x * (float)R2.x
75 | HMUL2.F32 R0, -RZ, R2 | R0 = (float)-0.0 * (float)R2.x
75 | HADD2.F32.SAT R0, R1, R2 | R0 = saturate((float)R1.x + (float)R2.x)
75 | HADD2.F32 R0, -1, R2 | R0 = (float)-1.0 + (float)R2.x
80 | HADD2.F32 R0, -RZ, R2.H1_H1 | R0 = (float)R2.y
"""
REFUSED = """
80 | HADD2 R0, R1.F32, R2 | the operand R1.F32
75 | HADD2 R0, R1.F16, R2 | the operand R1.F16
75 | HADD2 R0, R1.H2, R2 | the operand R1.H2
90 | HADD2 R0, R1 | this number of operands
90 | HADD2 R0, R1, R2, R3 | this number of operands
80 | HADD2.F32 R0, RZ, R2 | this form
80 | HADD2.F32 R0, -1, R2 | this form
80 | HMUL2.F32 R0, -RZ, R2 | this form
80 | HADD2.BF16_V2.F32 R0, -RZ, R2 | this form
90 | HADD2.BF16_V2.SAT R0, R1, R2 | this form
90 | HMNMX2.BF16_V2.FTZ R0, R1, R2, PT | this form
90 | HSETP2.BF16_V2.LT.FTZ.AND P0, P1, R1, R2, PT | this form
"""


@pytest.mark.parametrize(("sm", "line", "expected"), rows(TEXTS))
def test_what_each_form_does(sm, line, expected):
    assert text.of(decode(line, int(sm)).meaning) == expected


@pytest.mark.parametrize(("sm", "line", "reason"), rows(REFUSED))
def test_other_forms_are_not_modelled(sm, line, reason):
    assert decode(line, int(sm)).meaning.unknown == reason


@pytest.mark.parametrize(
    ("marks", "operands", "literal", "bits"),
    [
        ("", "-RZ, RZ, +INF, -INF", None, 0x7C00FC00),
        ("", "-RZ, RZ, +SNAN, -SNAN", 0x7C01FC01, 0x7FFF7FFF),
        (".BF16_V2", "-RZ, RZ, -INF, +SNAN", 0xFF807F81, 0xFF807FFF),
        (".FTZ", "-RZ, RZ, 1, 2", None, None),
        ("", "RZ, RZ, 1, 2", None, None),
        ("", "-RZ, -RZ, 1, 2", None, None),
        ("", "-RZ, RZ, R2", None, None),
    ],
)
def test_minus_zero_times_zero_loads_a_constant(marks, operands, literal, bits):
    [effect] = decode(f"HFMA2{marks} R0, {operands}", 90, literal=literal).meaning.effects
    assert effect.value.number == bits


def test_a_factor_that_is_out_of_bounds_gives_zero():
    [effect] = decode("HFMA2.OOB R0, R1, R2, R3", 90).meaning.effects
    assert text.expression(effect.value.args[0]) == (
        f"as_int(fabs(R2.x)) == {0x7FF7} ? 0.0 : as_int(fabs(R1.x)) == {0x7FF7} ? 0.0 : R1.x * R2.x + R3.x"
    )


def test_only_the_mma_form_runs_on_the_tensor_cores():
    found = [decode(f"HFMA2{each} R0, R1, R2, R3", 90) for each in (".MMA.FTZ", "", ".SAT")]
    assert [each.entry.unit_for(each.modifiers) for each in found] == ["fp16_tensor", "fp16", "fp16"]
