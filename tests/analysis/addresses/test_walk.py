"""What the walk knows of an address must hold in the emulator, whatever the unknown parameter is.

R0 is the thread's index, R4 the parameter, and R2 the address. Each case also says how much must be known:
the low bits of the unknown part that are zero, EXACT, or None for nothing.
"""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sassview.analysis.addresses import walk
from sassview.analysis.addresses.initial_state import InitialState, Word
from sassview.analysis.addresses.values import Origin
from support import machine, sass

THREADS, EXACT = 64, 32
START = "S2R R0, SR_TID.X\nMOV R4, c[0x0][0x210]\nMOV R2, RZ\nMOV R3, RZ\nMOV R5, RZ\n"
CASES = """
IMAD R2, R0, 0xc, RZ | 32
IMAD R2, R4, 0x18, R0 | 3
IMAD R2, R0, R4, RZ | None
IMAD.SHL R3, R4, 0x4, RZ; IMAD R2, R3, R3, R0 | 4
IMAD.SHL R3, R4, 0x2, RZ; SHF.R.U32.HI R5, RZ, 0x5, R0; IMAD R2, R3, R5, R0 | 1
IADD3 R2, R4, R0, -R4 | 32
IADD3 R2, -R4, R0, 0x7 | 0
LOP3.LUT R3, RZ, R0, RZ, 0x33, !PT; IADD3.X R2, ~R0, R3, RZ, PT, !PT | 32
LEA R2, R4, R0, 0x7; SHF.R.U32.HI R2, RZ, 0x2, R2 | 5
LEA R2, R4, R0, 0x6; SHF.R.S32.HI R2, RZ, 0x6, R2 | 0
IADD3 R2, R4, R0, RZ; SHF.R.U32.HI R2, RZ, 0x1, R2 | None
IADD3 R2, R4, R0, RZ; SHF.R.S32.HI R2, RZ, 0x1f, R2 | 32
IADD3 R2, -R0, 0x5, RZ; SHF.R.S32.HI R2, RZ, 0x2, R2 | 32
SHF.L.U32 R2, R0, R0, RZ | 32
SHF.L.W.U32.HI R2, R0, R0, R0 | 32
SHF.L.U64.HI R2, R0, 0x22, R4 | 32
SHF.R.U64 R2, R0, 0x1e, R4 | 2
SHF.R.S64 R2, R4, 0x21, R0 | 32
SHF.L.U32 R2, R0, R4, RZ | None
LEA.HI R2, R0, R0, R4, 0x3 | 3
LEA R2, R4, R0, 0x8; LOP3.LUT R2, R2, 0x3c, RZ, 0xc0, !PT | 32
LEA R2, R4, R0, 0x8; LOP3.LUT R2, R2, 0x15, RZ, 0x3c, !PT | 8
LEA R2, R4, R0, 0x8; LOP3.LUT R2, R2, 0xffffff0f, RZ, 0xc0, !PT | 8
LEA R2, R4, R0, 0x6; LOP3.LUT R2, R2, 0xf00, RZ, 0xc0, !PT | 8
IADD3 R2, R4, R0, RZ; LOP3.LUT R2, R2, 0x1f, RZ, 0xc0, !PT | None
SHF.L.U32 R3, R4, 0x8, RZ; LOP3.LUT R2, R3, R0, RZ, 0xfc, !PT | 8
LOP3.LUT R2, R4, R0, RZ, 0x3c, !PT | None
LOP3.LUT R2, R4, R0, RZ, 0xcc, !PT | 32
IMAD.WIDE.U32 R2, R0, -0x33333333, RZ; MOV R2, R3 | 32
IADD3 R3, -R0, RZ, RZ; IMAD.HI R2, R3, 0x55555556, RZ | 32
IADD3 R3, R4, R0, RZ; IMAD.HI.U32 R2, R3, -0x33333333, RZ | None
IMAD.WIDE R2, R4, 0x10, RZ; IADD3 R2, R2, R0, RZ | 4
IADD3 R3, P0, R0, -0x20, RZ; IADD3.X R2, RZ, RZ, RZ, P0, !PT | 32
IADD3 R3, P0, P1, -R0, 0x3, -0x1; IADD3.X R2, R0, RZ, RZ, P0, P1 | 32
MOV R2, R0; IADD.64 R2, -R2, 0x9; MOV R2, R3 | 32
ISETP.LT.AND P0, PT, R0, 0x9, PT; SEL R2, R0, 0x80, P0 | 32
IADD3 R3, R0, -0x9, RZ; ISETP.LE.U32.AND P0, P1, R3, 0x9, PT; SEL R2, R3, RZ, P1 | 32
IADD3 R3, R0, -0x9, RZ; ISETP.GT.AND P0, PT, R3, 0x2, PT; @P0 MOV R2, R0 | 32
ISETP.GE.U32.AND P0, PT, R0, 0x5, PT; ISETP.GE.AND.EX P0, PT, RZ, RZ, PT, P0; SEL R2, R0, RZ, P0 | 32
MOV R2, R0; ISETP.LT.U64.AND P0, PT, R2, 0x7, PT; SEL R2, R0, RZ, P0 | 32
ISETP.EQ.AND P0, PT, R4, RZ, PT; IADD3 R3, R0, 0x30, RZ; SEL R2, R0, R3, P0 | 4
ISETP.EQ.AND P0, PT, R4, RZ, PT; SEL R2, R0, RZ, P0 | None
ISETP.EQ.AND P0, PT, R4, R0, PT; IADD3 R3, R0, 0x30, RZ; SEL R2, R0, R3, P0 | None
IADD3 R3, R4, R0, RZ; IADD3 R5, R4, 0x3, RZ; ISETP.LT.AND P0, PT, R3, R5, PT; SEL R2, R0, RZ, P0 | 32
ISETP.LT.AND P0, PT, R0, 0x20, PT; LEA R3, R4, R0, 0x3; SEL R2, R3, R0, P0 | 3
ISETP.LT.AND P0, PT, R0, 0x3, PT; LEA R3, R4, R0, 0x3; SEL R2, R3, R0, P0 | None
ISETP.LT.AND P0, PT, R0, 0x9, PT; ISETP.GT.XOR P1, PT, R0, 0x4, P0; SEL R2, R0, RZ, P1 | 32
ISETP.LT.AND P0, PT, R0, 0x9, PT; ISETP.GT.AND P1, PT, R0, 0x4, PT; PLOP3.LUT P2, PT, P0, P1, PT, 0xa2, 0x0; SEL R2, R0, RZ, P2 | 32
ISETP.LT.AND P0, PT, R0, 0x9, PT; ISETP.GT.AND P1, PT, R0, 0x4, PT; PLOP3.LUT P2, PT, P0, P1, PT, 0x28, 0x0; SEL R2, R0, RZ, P2 | 32
ISETP.LT.AND P2, PT, R0, 0x9, PT; P2R.B1 R2, PR, R0, 0x4 | 32
R2P PR, R0, 0x6; SEL R2, R0, RZ, P2 | 32
VIMNMX R2, R0, 0x9, PT | 32
IADD3 R3, R0, -0x9, RZ; VIMNMX.U32 R2, R3, 0x4, !PT | 32
PRMT R2, R0, 0x4104, RZ; POPC R3, R0; IADD3 R2, R2, R3, RZ | 32
POPC R3, R4; IADD3 R2, R3, R0, RZ | 0
I2F.U32 R3, R0; FMUL R3, R3, 2; F2I.NTZ R2, R3 | None
HFMA2.MMA R3, -RZ, RZ, 0, 2.384185791015625e-07; IMAD R2, R0, R3, RZ | 32
SHFL.BFLY PT, R2, R0, 0x3, 0x1f | 32
SHFL.UP P0, R3, R0, 0x2, RZ; SEL R2, R3, 0x7, P0 | 32
LEA R3, R4, R0, 0x4; SHFL.IDX PT, R2, R3, 0x5, 0x1f | 4
SHFL.IDX PT, R2, R0, R4, 0x1f | 0
SHFL.BFLY PT, R2, R0, R4, 0x1f | None
SHF.R.U32.HI R3, RZ, 0x5, R0; R2UR UR4, R3; IADD3 R2, R0, UR4, RZ | 32
R2UR UR4, R0; MOV R2, UR4 | 0
VOTE.ANY R3, PT, PT; IADD3 R2, R3, R0, RZ | 0
ELECT P0, URZ, PT; SEL R2, 0x4, RZ, P0 | 32
S2R R2, SR_LEMASK; S2R R3, SR_GTMASK; S2R R5, SR_EQMASK; LEA R2, R3, R2, 0x1; IADD3 R2, R2, R5, RZ | 32
S2R R2, SR_LTMASK; S2R R3, SR_GEMASK; S2R R5, SR_LANEID; LEA R2, R3, R2, 0x1; IADD3 R2, R2, R5, RZ | 32
LDC.U8 R3, c[0x0][0x215]; IMAD R2, R3, R0, RZ | 32
LDC.64 R2, c[0x0][0x210]; IMAD R2, R3, R0, RZ | 32
LDS R3, [RZ]; IADD3 R2, R3, R0, RZ | 0
LEA R3, R0, RZ, 0x2; LDS R2, [R3] | None
ISETP.LT.AND P0, PT, R0, 0x5, PT; @P0 BRA `(.L_x_0); LEA R2, R0, 0x1, 0x1; .L_x_0: | 32
ISETP.EQ.AND P0, PT, R4, RZ, PT; MOV R2, R0; @P0 BRA `(.L_x_0); IADD3 R2, R2, 0x40, RZ; .L_x_0: | 6
ISETP.EQ.AND P0, PT, R4, R0, PT; MOV R2, R0; @P0 BRA `(.L_x_0); IADD3 R2, R2, 0x40, RZ; .L_x_0: | None
ISETP.LT.AND P0, PT, R0, 0x5, PT; BRA P0, `(.L_x_0); MOV R2, R0; .L_x_0: | 32
BRA.DIV ~URZ, `(.L_x_0); MOV R2, R0; .L_x_0: | 32
.L_x_0:; IADD3 R2, R2, R0, RZ; IADD3 R3, R3, 0x1, RZ; ISETP.LT.AND P0, PT, R3, 0x5, PT; @P0 BRA `(.L_x_0) | 32
MOV R2, R0; .L_x_0:; IADD3 R2, R2, 0x18, RZ; IADD3 R3, R3, 0x1, RZ; ISETP.LT.AND P0, PT, R3, R4, PT; @P0 BRA `(.L_x_0) | 3
.L_x_0:; IADD3 R2, R2, R0, RZ; IADD3 R3, R3, 0x1, RZ; ISETP.LT.AND P0, PT, R3, R4, PT; @P0 BRA `(.L_x_0) | None
LEA R3, R0, RZ, 0x3; MOV R1, 0xfffb80; STL [R1+0x8], R3 (*"SpillRefill"*); LDL R2, [R1+0x8] (*"SpillRefill"*) | 32
"""  # noqa: E501


def visit(body):
    analysis = sass.analyse(f"{START}{body}\nLDS R6, [R2]\nEXIT")
    start = InitialState((THREADS, 1, 1), True, {0x210: Word("n"), 0x214: Word("m", 0x307)}, {})
    return walk.visits(analysis.listing, analysis.flow, analysis.life_ranges, start)[-1]


def actual(body, parameter):
    found = machine.outcome(f"{START}{body}\nEXIT", words=(parameter, 0x307))
    assert found.finished
    return np.array(machine.held(found, 2), np.uint32).reshape(-1, 32)


def assert_holds(body, address):
    for parameter in (0, 1, 6, 37):
        rest = actual(body, parameter) - np.asarray(address.lanes).astype(np.uint32)
        assert (rest == rest[:, :1]).all(), parameter
        assert not (rest.astype(np.int64) % (1 << address.aligned)).any(), parameter


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_so_much_is_known_and_it_is_true(case):
    body, _, known = case.replace("; ", "\n").rpartition(" | ")
    [address] = visit(body).addresses
    assert str(None if address.lanes is None else address.aligned) == known
    assert (address.cause is None) == (known == str(EXACT))
    if address.lanes is not None:
        assert_holds(body, address)


NAMES = st.sampled_from(["R0", "R2", "R3", "R4"])
NUMBERS = st.sampled_from([hex(each) for each in (1, 2, 3, 5, 6, 8)])
MASKS = st.sampled_from([hex(each) for each in (1, 0x1F, 0x70, 0x100, 0xFF0, 0xFFFFFFF0)])
TARGETS = st.sampled_from(["R2", "R3"])
LINES = st.one_of(
    st.builds("IMAD {}, {}, {}, {}".format, TARGETS, NAMES, NUMBERS, NAMES),
    st.builds("LEA {}, {}, {}, {}".format, TARGETS, NAMES, NAMES, NUMBERS),
    st.builds("SHF.R.U32.HI {}, RZ, {}, {}".format, TARGETS, NUMBERS, NAMES),
    st.builds(
        "LOP3.LUT {}, {}, {}, {}, {}, !PT".format,
        TARGETS,
        NAMES,
        MASKS,
        NAMES,
        st.sampled_from(["0xc0", "0xfc", "0xea", "0x6a"]),
    ),
)


@settings(max_examples=200)
@given(st.lists(LINES, min_size=2, max_size=4).map("\n".join))
def test_what_is_known_of_any_sums_shifts_and_masks_is_true(body):
    [address] = visit(body).addresses
    if address.lanes is not None and not address.pointers and np.all(np.asarray(address.lanes) < 1 << 20):
        assert_holds(body, address)


@pytest.mark.parametrize(
    ("body", "origin"),
    [
        ("IMAD R2, R0, R4, RZ", Origin.PARAMETER),
        ("S2R R3, SR_CTAID.X\nIMAD R2, R0, R3, RZ", Origin.BLOCK),
        ("MOV R2, R9", Origin.ARGUMENT),
        ("LDC R2, c[0x3][R0]", Origin.DATA),
        ("LDG.E R3, [R0.64]\nIMAD R2, R3, R4, RZ", Origin.DATA),
        ("FADD.NEW R2, R0, R0", Origin.UNFOLLOWED),
    ],
)
def test_the_reason_for_what_is_not_known(body, origin):
    assert visit(body).addresses[0].cause.origin is origin


def test_lanes_that_leave_or_whose_guard_is_false_take_no_part():
    found = visit("ISETP.GE.AND P0, PT, R0, 0x7, PT\n@P0 EXIT")
    assert (found.lanes.sum(), found.warps.tolist(), found.doubt) == (7, [True, False], None)
    assert visit("ISETP.GE.AND P0, PT, R0, R4, PT\n@P0 EXIT").lanes.all()
    assert visit("LDS R3, [R0.X4]\nISETP.GE.AND P0, PT, R3, RZ, PT\n@P0 EXIT").doubt.origin is Origin.DATA
