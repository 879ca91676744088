import pytest

from sassview.sass import registers
from sassview.sass.instruction import decode
from sassview.sass.semantics import text


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


TEXTS = """
60 | SHFL.UP P0, R0, R1, 0x1, RZ | R0 = __shfl_up(R1, 1); P0 = in_range_up(1, 0)
90 | VOTE.EQ P0, !P1 | P0 = __equal(!P1)
90 | VOTEU.ANY UR4, UP0, P1 | UR4 = __ballot(P1); UP0 = __any(P1)
90 | MATCH.ANY.U64 R0, R2 | R0 = __match_any(R2.64)
90 | MATCH.ALL PT, R0, R2 | R0 = __match_any(R2) == __activemask() ? __match_any(R2) : 0
90 | REDUX UR4, R1 | UR4 = __reduce_and_u32(R1)
100 | CREDUX.MAXABS.F32.NAN UR4, R1 | UR4 = __reduce_max_f32_nan(fabsf(R1))
100 | CREDUX.MIN.F32 UR4, R1 | UR4 = __reduce_min_f32(R1)
90 | R2UR P0, UR4, R1 | UR4 = first_lane(R1); P0 = R1 != first_lane(R1)
90 | R2UR.OR P0, UR4, R1 | UR4 = first_lane(R1); P0 = R1 != first_lane(R1) || P0
90 | ELECT P0, UR4, PT | UR4 = first_lane(laneid); P0 = elect_one()
"""
REFUSED = """
100 | CREDUX.SUM.F32 UR4, R1 | this form
90 | ELECT P0, UR4, !PT | a choice among some lanes
"""
ROLES = """
90 | R2UR.OR P2, UR4, R1 | R1, P2 | P2, UR4
90 | R2UR P2, UR4, R1 | R1 | P2, UR4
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
