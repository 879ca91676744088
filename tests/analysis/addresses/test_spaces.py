"""Where a generic load through R2 and R3 may go. A plus marks an address that may come from a window."""

import pytest

from sassview.analysis.addresses import spaces
from sassview.analysis.addresses.spaces import Reach
from sassview.sass.semantics.effects import Space
from support import sass

SHARED, LOCAL, GIVEN = "S2R R7, SR_SWINHI", "MOV R9, c[0x0][0x24]", "MOV R5, c[0x0][0x214]"
CASES = f"""
MOV R3, c[0x0][0x214] | global
S2R R3, SR_SWINHI | shared +
S2R R3, SR_LWINHI | local +
MOV R3, c[0x0][0x1c] | shared +
MOV R3, c[0x0][0x24] | local +
MOV R3, c[0x0][0x18] | global
MOV R3, c[0x0][0x20] | global
MOV R3, c[0x0][0x14] | global
MOV R3, c[0x3][0x1c] | global
LDC R3, c[0x0][R4+0x1c] | global
LDC.64 R2, c[0x0][0x18] | shared +
LDC.64 R2, c[0x0][0x20] | local +
LDC.64 R2, c[0x0][0x10] | global
LDC.64 R2, c[0x0][0x14] | global
IMAD.WIDE R2, R4, R5, c[0x0][0x18] | shared +
S2R R2, SR_SWINHI | global shared
S2R R4, SR_SWINHI | global shared
{LOCAL} | global local
{SHARED}; {LOCAL}; MOV R3, RZ | global local shared
{SHARED}; {LOCAL}; MOV R3, R9 | local +
{SHARED}; {LOCAL}; SEL R3, R7, R9, P0 | local shared +
{SHARED}; {GIVEN}; SEL R3, R7, R5, P0 | global shared +
{SHARED}; SEL R3, R7, R0, P0 | global shared +
{SHARED}; SEL R3, R7, R254, P0 | global shared +
{SHARED}; SEL R3, R7, RZ, P0 | shared +
{SHARED}; MOV R5, c[0x0][0x0]; SEL R3, R7, R5, P0 | shared +
{SHARED}; LDC R5, c[0x3][R4]; SEL R3, R7, R5, P0 | global shared +
{SHARED}; LDS R5, [RZ]; SEL R3, R7, R5, P0 | global shared +
{SHARED}; MOV R5, c[0x0][0x1c]; SEL R3, R7, R5, P0 | shared +
{SHARED}; SEL R3, R7, c[0x0][0x24], P0 | local shared +
{LOCAL}; SEL R3, R9, c[0x0][0x1c], P0 | local shared +
{SHARED}; LDS R3, [R7] | global shared
{SHARED}; {GIVEN}; IADD3 R3, R7, R5, RZ | shared +
{LOCAL}; {GIVEN}; IADD3.X R3, R9, R5, RZ, !P0, !PT | local +
{GIVEN}; IADD3 R3, R5, c[0x0][0x1c], RZ | shared +
{GIVEN}; IADD3 R3, R5, c[0x0][0x24], RZ | local +
{SHARED}; {LOCAL}; SEL R7, R7, R9, P0; IADD3 R3, R7, R5, RZ | local shared +
{SHARED}; {GIVEN}; IADD3 R3, -R7, R5, RZ | global shared +
{SHARED}; {GIVEN}; IADD3.X R3, ~R7, R5, RZ, P0, !PT | global shared +
{SHARED}; {GIVEN}; LOP3.LUT R3, R7, R5, R4, 0x96, !PT | global shared +
{SHARED}; {GIVEN}; SEL R7, R7, R5, P0; IADD3 R3, R7, 0x1, RZ | global shared +
{SHARED}; IADD3 R5, R4, R6, RZ; SEL R3, R7, R5, P0 | global shared +
{SHARED}; ISETP.EQ.AND P0, PT, R7, RZ, PT; SEL R3, RZ, 0x1, P0 | global shared
{SHARED}; MOV R3, R7; MOV R3, RZ | global shared
{SHARED}; MOV R3, R7; @P0 MOV R3, R7; @P0 MOV R3, RZ | shared +
{SHARED}; @P0 MOV R3, R7 | global shared +
S2R R0, SR_SWINHI; @P0 MOV R9, RZ; MOV R3, R0 | shared +
{SHARED}; {LOCAL}; MOV R3, R7; @P0 BRA `(.L_x_0); MOV R3, R9; .L_x_0: | local shared +
{SHARED}; MOV R3, R7; @P0 BRA `(.L_x_0); MOV R4, RZ; .L_x_0: | shared +
{SHARED}; {LOCAL}; MOV R3, R7; .L_x_0:; MOV R3, R7; MOV R7, R9; @P0 BRA `(.L_x_0) | local shared +
CALL.ABS.NOINC `(malloc) | global local shared
S2R R3, SR_SWINHI; CALL.ABS.NOINC `(malloc) | global local shared +
S2R R16, SR_SWINHI; CALL.ABS.NOINC `(malloc); MOV R3, R16 | shared +
S2R R16, SR_SWINHI; CALL.ABS.NOINC `(malloc); SEL R3, R16, R4, P0 | global local shared +
"""


def reaches(text, **options):
    analysis = sass.analyse(text.replace("; ", "\n"), **options)
    return spaces.of(analysis.listing, analysis.flow, analysis.life_ranges)


def spelled(found):
    [reach] = found.values()
    return " ".join(sorted(reach.spaces)) + " +" * reach.from_window


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_an_address_lies_where_its_upper_word_may_come_from(case):
    body, _, expected = case.partition(" | ")
    assert spelled(reaches(f"{body}; LD.E R10, [R2.64]; EXIT")) == expected


@pytest.mark.parametrize("options", [{"kernel": False}, {"sm": 990}])
def test_a_caller_or_an_unknown_gpu_may_give_any_address(options):
    assert spelled(reaches("LD.E R10, [R2.64]; EXIT", **options)) == "global local shared"


def test_only_generic_accesses_that_can_run_are_listed():
    assert reaches("LDG.E R4, [R2.64]; @!PT LD.E R4, [R2.64]; EXIT") == {}
    assert list(reaches(f"{SHARED}; LDS R4, [R2]; ST.E [R2.64], R4; EXIT")) == [2]


def test_a_uniform_offset_does_not_tell_the_space():
    assert spelled(reaches("S2R R3, SR_SWINHI; LD.E R10, [R2.64+UR4]; EXIT")) == "shared +"


@pytest.mark.parametrize("from_window", [False, True])
@pytest.mark.parametrize("from_parameter", [False, True])
def test_a_parameter_points_to_global_memory_unless_a_window_is_in_play(from_parameter, from_window):
    both = frozenset({Space.GLOBAL, Space.SHARED})
    expected = {Space.GLOBAL} if (from_parameter, from_window) == (True, False) else both
    assert Reach(both, from_window).narrowed(from_parameter) == expected
