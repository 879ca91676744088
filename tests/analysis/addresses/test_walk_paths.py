"""The walk through branches, loops, calls and spills, for a block of two warps.

R0 is the thread's index, R4 a parameter, R8 loaded data, and R2 and R3 start at zero. A capital is a label.
Each visit is spelled as its lanes' count, its address in threads 0, 1 and 63, and then what is not known.
"""

import re

import numpy as np
import pytest

from sassview.analysis.addresses import walk
from sassview.analysis.addresses.execution import Executor
from sassview.analysis.addresses.initial_state import InitialState, Word
from sassview.analysis.addresses.values import Cause, Origin
from sassview.sass.semantics.effects import Space
from support import sass

START = "S2R R0, SR_TID.X; MOV R4, c[0x0][0x210]; LDS R8, [R0]; MOV R2, RZ; MOV R3, RZ"
BANK = {0x210: Word("n"), 0x218: Word("p", None, True), 0x220: Word("q", None, True)}
TESTS = {
    "few": "ISETP.LT.AND P{}, PT, R0, 0x5, PT",
    "last": "ISETP.GE.AND P{}, PT, R0, 0x3c, PT",
    "alike": "ISETP.EQ.AND P{}, PT, R4, RZ, PT",
    "bound": "ISETP.LT.AND P{}, PT, R0, R4, PT",
    "apart": "ISETP.EQ.AND P{}, PT, R0, R4, PT",
    "data": "ISETP.LT.AND P{}, PT, R8, RZ, PT",
}
SHORTHAND = {
    r"\b(few|last|alike|bound|apart|data) P(\d)": lambda found: TESTS[found[1]].format(found[2]),
    r"again (\w) below (\w+)": r"R3 += 0x1; ISETP.LT.AND P6, PT, R3, \2, PT; @P6 BRA \1",
    r"(R\d+) \+= ([-\w]+)": r"IADD3 \1, \1, \2, RZ",
    r"(R\d+) = (\w+)": r"MOV \1, \2",
    r"use (R\d+)": r"STS [\1], RZ",
    r"call (\w+)": r"CALL.REL.NOINC `(\1)",
    r"\breturn\b": "RET.REL.NODEC R20 0x0",
    r" spill\b": ' (*"SpillRefill"*)',
    r"(?<=[ ,])([A-H])(?=;|$)": lambda found: f"`(.L_x_{ord(found[1])}0)",
    r"\b([A-H]): ": lambda found: f".L_x_{ord(found[1])}0:; ",
    r"\b(sub\w*): ": r"\1:; ",
}


def visits(body):
    for pattern, replacement in SHORTHAND.items():
        body = re.sub(pattern, replacement, body)
    analysis = sass.analyse(f"{START}; {body}; EXIT".replace("; ", "\n"))
    start = InitialState((64, 1, 1), True, BANK, {})
    return walk.visits(analysis.listing, analysis.flow, analysis.life_ranges, start)[1:]


def spelled(visit):
    address = visit.addresses[0]
    parts = [str(visit.lanes.sum()), "?"]
    if address.lanes is not None:
        parts[1] = "/".join(map(str, np.broadcast_to(address.lanes, (2, 32)).ravel()[[0, 1, 63]]))
    if address.cause:
        parts.append(address.cause.origin.name.lower() + f"<<{address.aligned}" * (address.lanes is not None))
    if address.mixed_by:
        parts.append(f"mixed:{address.mixed_by.compared.name.lower()}")
    return " ".join(parts + ([f"doubt:{visit.doubt.origin.name.lower()}"] if visit.doubt else []))


def cases(table):
    return pytest.mark.parametrize(
        ("body", "expected"), [each.split(" => ") for each in table.strip().split("\n")]
    )


def seen(body):
    return ", ".join(map(spelled, visits(body)))


@cases("""
few P0; @P0 use R0; @!P0 use R2; @PT use R2 => 5 0/1/63, 59 0/0/0, 64 0/0/0
bound P0; @P0 use R2; alike P1; @P1 use R2; apart P2; @P2 use R2 => 64 0/0/0, 64 0/0/0, 64 0/0/0 doubt:parameter
@P3 use R2 => 64 0/0/0 doubt:unfollowed
@!PT R2 = R0; use R2 => 64 0/0/0
few P0; @P0 R9 = R0; use R9 => 64 0/1/63
data P0; @P0 R2 = R0; @P0 use R2; use R2 => 64 0/1/63 doubt:data, 64 ? data mixed:data
data P0; @!P0 R2 = R0; @!P0 use R2; @P0 use R2 => 64 0/1/63 doubt:data, 64 ? data mixed:data doubt:data
few P0; last P1; @P0 ISETP.GE.AND P1, PT, R0, 0x2, PT; @P1 use R2 => 7 0/0/0
few P0; ISETP.GE.AND P1, PT, R0, 0x1, PT; @P0 ISETP.LT.AND P1, PT, R0, 0x2, PT; @P1 use R2 => 61 0/0/0
use R1 => 64 0/0/0 parameter<<4
FADD.NEW R2, R4, R4; use R2; FADD.NEW R2, R0, R4; use R2 => 64 0/0/0 parameter<<0, 64 ? parameter
few P1; @P1 FADD.NEW R9, R4, R4; use R9 => 64 0/0/0 parameter<<0
few P0; @!P0 FADD.NEW R9, R4, R4; use R9 => 64 0/0/0 parameter<<0
@P2 FADD.NEW R9, R0, R0; use R9; R0 = RZ; FADD.NEW R9, R0, R4; use R9 => 64 ? unfollowed, 64 0/0/0 parameter<<0
FADD.NEW R2, R0, R2; use R2 => 64 ? unfollowed
few P1; FSEL.NEW R2, R4, R4, P1; use R2; alike P1; FSEL.NEW R2, R3, R3, P1; use R2 => 64 ? parameter, 64 0/0/0 parameter<<0
FSETP.NEW P0, PT, R8, R8, PT; @P0 use R2; FSETP.NEW P0, PT, R4, R4, PT; @P0 use R2 => 64 0/0/0 doubt:data, 64 0/0/0
""")  # noqa: E501
def test_guards_and_instructions_that_are_not_modelled(body, expected):
    assert seen(body) == expected


@cases("""
few P0; @P0 BRA A; use R2; A: use R2 => 59 0/0/0, 64 0/0/0
few P0; @!P0 EXIT; use R2 => 5 0/0/0
few P0; @P0 BRA A; A: use R2 => 64 0/0/0
few P0; @P0 BRA A; use R2; EXIT; A: use R0 => 59 0/0/0, 5 0/1/63
few P0; @P0 R2 = R0; A: use R2; @!PT BRA A => 64 0/1/0
ISETP.LT.AND P0, PT, R0, 0x40, PT; @P0 BRA A; use R2; A: use R0 => 64 0/1/63
few P0; ISETP.GE.AND P1, PT, R0, 0x2, PT; @P0 BRA P1, A; use R2; A: EXIT => 61 0/0/0
few P0; @P0 CALL.REL.NOINC A; use R2; A: use R0 => 59 0/0/0, 64 0/1/63
few P0; @P0 BRA.NEW P1, A; use R2; A: EXIT => 64 0/0/0 doubt:data
bound P0; @P0 EXIT; use R2; alike P0; @P0 EXIT; use R2 => 64 0/0/0, 64 0/0/0
apart P0; @P0 BRA A; use R2; A: use R2 => 64 0/0/0 doubt:parameter, 64 0/0/0
apart P0; data P1; @P0 BRA A; @P1 BRA B; use R2; B: use R2; A: use R2 => 64 0/0/0 doubt:data, 64 0/0/0 doubt:parameter, 64 0/0/0
apart P0; alike P1; @P0 BRA A; @P1 EXIT; A: use R2 => 64 0/0/0
apart P0; alike P1; @P0 BRA A; @P1 BRA B; A: NOP; B: use R2 => 64 0/0/0
apart P0; alike P1; @P0 BRA A; @P1 BRA B; A: @P1 EXIT; B: use R2 => 64 0/0/0 doubt:parameter
data P0; @P0 EXIT; alike P1; @P1 BRA A; NOP; A: use R2 => 64 0/0/0 doubt:data
""")  # noqa: E501
def test_which_lanes_come_and_whether_fewer_may(body, expected):
    assert seen(body) == expected


@pytest.mark.parametrize("blocks", [2, 98, 400])
def test_lanes_rejoin_however_far_away(blocks):
    hops = "; ".join(f"BRA `(.L_x_{each}1); .L_x_{each}1:" for each in range(blocks - 1))
    assert seen(f"apart P0; alike P1; @P0 BRA A; @P1 BRA B; A: {hops}; NOP; B: use R2") == "64 0/0/0"


@cases("""
A: R2 += 0x80; data P0; @P0 BRA B; again A below R4; B: use R2; use R0 => 64 ? data, 64 0/1/63
A: R2 += 0x80; data P0; @P0 BRA B; again A below 0x5; B: use R2 => 64 ? data
A: R2 += 0x80; data P0; @P0 BRA B; alike P1; @P1 BRA B; again A below R4; B: use R2 => 64 ? data
A: R2 += 0x80; bound P0; @P0 BRA B; again A below R4; B: use R2 => 64 128/128/128 loop<<7 mixed:parameter
A: R2 += 0x80; alike P0; @P0 BRA B; again A below R4; B: use R2 => 64 128/128/128 loop<<7
A: R2 += 0x80; data P0; @P0 BRA B; NOP; B: again A below R4; use R2 => 64 128/128/128 loop<<7
""")
def test_lanes_that_break_out_in_different_trips_hold_different_counts(body, expected):
    assert seen(body) == expected


@cases("""
few P0; A: use R0; @P0 BRA B; again A below R4; B: use R0 => 64 0/1/63 doubt:loop, 64 0/1/63
ISETP.LT.AND P0, PT, R0, 0x20, PT; A: use R0; @P0 BRA B; again A below R4; B: use R0 => 64 0/1/63, 64 0/1/63
A: ISETP.GE.AND P0, PT, R3, R0, PT; @P0 use R0; again A below R4 => 64 0/1/63 doubt:loop
A: IADD3 R5, R3, R0, RZ; ISETP.LT.AND P0, PT, R5, 0x9, PT; @P0 use R0; again A below R4 => 64 0/1/63 doubt:loop
LOP3.LUT R5, R0, 0x3, RZ, 0xc0, !PT; R5 += 0x190; A: use R0; again A below R5; use R0 => 64 0/1/63 doubt:loop, 64 0/1/63
A: ISETP.GE.AND P0, PT, R2, R0, PT; @P0 use R0; R2 += 0x20; R2 += 0x1; again A below R4 => 64 0/1/63 doubt:loop
R2 = 0x400; A: ISETP.LT.AND P0, PT, R0, R2, PT; @P0 use R0; R2 += -0x20; again A below R4 => 64 0/1/63
R2 = R0; A: use R0; R2 += 0x40; ISETP.LT.AND P0, PT, R2, R4, PT; @P0 BRA A => 64 0/1/63
""")  # noqa: E501
def test_where_trips_that_are_not_run_have_other_lanes_there_is_a_doubt(body, expected):
    assert seen(body) == expected


def test_lanes_that_start_another_trip_are_missing_from_the_rest_of_this_one():
    body = "A: data P0; @P0 BRA A; alike P1; @P1 BRA B; NOP; B: use R0; again A below R4; use R0"
    assert seen(body) == "64 0/1/63 doubt:data, 64 0/1/63"


@cases("""
few P0; @P0 BRA A; R2 = R0; A: use R2 => 64 0/0/63
alike P0; @P0 BRA A; R2 += 0x40; A: use R2 => 64 0/0/0 parameter<<6
bound P0; @P0 BRA A; R2 += 0x40; A: use R2; use R0 => 64 0/0/0 parameter<<6 mixed:parameter, 64 0/1/63
bound P0; @P0 BRA A; R2 += 0x1; R2 += -0x1; R9 = R0; A: use R2; use R9 => 64 0/0/0, 64 0/1/63
bound P0; @P0 BRA A; NOP; A: alike P0; @P0 BRA B; R2 += 0x40; B: use R2 => 64 0/0/0 parameter<<6
bound P0; @P0 EXIT; alike P0; @P0 BRA A; R2 += 0x40; A: use R2 => 64 0/0/0 parameter<<6
bound P0; alike P1; @P0 BRA A; @P1 BRA B; NOP; B: R2 += 0x40; A: use R2 => 64 0/0/0 parameter<<6 mixed:parameter
alike P0; @P0 BRA A; R9 = R0; BRA B; A: R10 = R0; B: use R9; use R10 => 64 0/1/63, 64 0/1/63
data P0; @P0 BRA A; R2 += 0x40; A: use R2; use R0 => 64 ? data mixed:data, 64 0/1/63
data P1; @P1 EXIT; alike P0; @P0 BRA A; R2 += 0x40; A: use R2 => 64 0/0/0 parameter<<6 doubt:data
few P0; @!P0 EXIT; R2 = R0; alike P0; @P0 BRA A; LOP3.LUT R2, R0, 0x7, RZ, 0xc0, !PT; R2 += 0x40; A: use R2 => 5 0/1/63 parameter<<6
few P1; ISETP.EQ.OR P0, PT, R4, RZ, P1; @P0 BRA A; R2 += 0x40; A: use R2 => 64 ? parameter
few P1; ISETP.EQ.AND P0, PT, R4, RZ, !P1; @P0 BRA A; R2 += 0x40; A: use R2 => 64 ? parameter
few P0; ISETP.LT.AND P1, PT, R0, 0x2, PT; @P0 BRA A; last P1; A: @P1 use R2; @!P1 use R2 => 6 0/0/0, 58 0/0/0
few P0; ISETP.GE.AND P1, PT, R0, 0x2, PT; @P0 BRA A; few P1; A: @P1 use R2 => 3 0/0/0
alike P0; few P1; @P0 BRA A; last P1; A: @P1 use R2 => 9 0/0/0
bound P0; few P1; @P0 BRA A; last P1; A: @P1 use R2 => 9 0/0/0
data P0; few P1; @P0 BRA A; last P1; A: @P1 use R2 => 9 0/0/0 doubt:data
BRX R4 0x0 (*"BRANCH_TARGETS .L_x_650,.L_x_660"*); A: R2 += 0x20; B: use R2 => 64 0/0/0 unfollowed<<5
""")  # noqa: E501
def test_what_registers_hold_where_paths_meet(body, expected):
    assert seen(body) == expected


@cases("""
A: use R2; R2 += R0; again A below 0x3 => 64 0/0/0, 64 0/1/63, 64 0/2/126
LOP3.LUT R5, R0, 0x3, RZ, 0xc0, !PT; A: use R2; again A below R5; use R3 => 64 0/0/0, 32 0/0/0, 16 0/0/0, 64 1/1/3
alike P0; A: @P0 BRA B; R2 += 0x8; B: use R3; again A below 0x2 => 64 0/0/0, 64 1/1/1
BRA B; A: use R2; again A below 0x3; B: use R0 => 64 0/1/63
A: use R2; use R0; R2 += 0x18; again A below R4; use R2 => 64 0/0/0 loop<<3, 64 0/1/63, 64 24/24/24 loop<<3
use R0; A: use R2; R2 += R0; again A below R4 => 64 0/1/63, 64 ? loop
A: use R2; R2 += 0x1; R2 += -0x1; again A below R4 => 64 0/0/0
few P0; @!P0 EXIT; A: use R2; SHF.R.U32.HI R5, RZ, 0x3, R0; R2 += R5; R2 += 0x10; again A below R4 => 5 0/0/0 loop<<4
R2 = R4; A: IADD3 R5, R2, -R4, RZ; use R5; R2 += 0x8; again A below R4 => 64 0/0/0 parameter<<0
MOV R2, c[0x0][0x218]; A: use R2; R2 += 0x200; again A below R4 => 64 0/0/0 loop<<9
A: use R9; R9 = R0; again A below R4 => 64 0/1/63
A: use R2; R2 += 0x8; R5 = R2; R2 = R8; again A below R4 => 64 ? data
R5 = 0x8; A: use R2; R2 = R5; R5 = R8; again A below R4 => 64 ? data
alike P0; A: use R2; R2 += 0x8; @P0 BRA B; again A below 0x3; B: EXIT => 64 0/0/0 loop<<3
A: use R2; R2 += 0x8; BRA A => 64 0/0/0 loop<<3
A: use R2; R2 += 0x8; BRX R4 0x0 (*"BRANCH_TARGETS .L_x_650,.L_x_660"*); B: EXIT => 64 0/0/0 loop<<3
A: R5 = R3; B: use R5; R5 += 0x10; alike P0; @P0 BRA B; again A below 0x2 => 64 0/0/0 loop<<4, 64 1/1/1 loop<<4
alike P0; A: R5 = RZ; B: @P0 BRA C; R5 += 0x1; ISETP.LT.AND P1, PT, R5, 0x2, PT; @P1 BRA B; use R3; again A below 0x2; C: EXIT => 64 0/0/0 loop<<0
R5 = R0; A: use R2; R2 += 0x8; data P0; @P0 BRA A; use R2; use R5 => 64 0/0/0 loop<<3 doubt:data, 64 ? data, 64 0/1/63
few P1; A: last P1; data P0; @P0 BRA A; @P1 use R2 => 4 0/0/0
alike P1; A: @P1 BRA B; data P0; @P0 BRA A; use R2; EXIT; B: use R2 => 64 0/0/0 doubt:data, 64 0/0/0 doubt:data
data P0; @P0 EXIT; A: R2 += 0x8; again A below R4; use R2 => 64 8/8/8 loop<<3 doubt:data
R3 = R0; A: R2 += 0x8; R5 = 0x1; again A below R4; use R2; use R4; use R5 => 64 8/8/8 loop<<3 mixed:parameter, 64 0/0/0 parameter<<0, 64 1/1/1
bound P0; @P0 EXIT; A: R2 += 0x8; again A below R4; use R2 => 64 8/8/8 loop<<3
few P1; A: @P1 use R2; last P1; again A below R4 => 9 0/0/0
few P1; A: @!P1 use R2; ISETP.LT.AND P1, PT, R0, 0x2, PT; again A below R4 => 62 0/0/0
few P1; A: @P1 use R2; ISETP.LT.AND P1, PT, R0, 0x7, PT; again A below R4 => 7 0/0/0
few P1; A: @P1 use R2; few P1; again A below R4 => 5 0/0/0
alike P1; A: @P1 use R2; data P1; again A below R4 => 64 0/0/0 doubt:data
data P1; A: @P1 use R2; alike P1; again A below R4 => 64 0/0/0 doubt:data
few P1; A: @P1 R2 = 0x8; use R2; R2 = RZ; bound P1; again A below R4 => 64 8/8/8 bounds<<3 mixed:parameter
R5 = 0x10; few P0; @P0 BRA B; A: use R2; B: use R0; again A below R4 => 64 0/0/0, 64 0/1/63
R5 = 0x10; few P0; @P0 BRA A; BRA B; A: use R2; B: use R0; again A below R4 => 64 0/0/0, 64 0/1/63
ISETP.LT.AND P0, PT, R0, 0x40, PT; @P0 BRA B; A: use R0; B: R2 += 0x8; again A below R4 => 64 0/1/63
ISETP.LT.AND P0, PT, R0, 0x40, PT; @!P0 BRA B; A: use R0; B: R2 += 0x8; again A below R4 => 64 0/1/63
""")  # noqa: E501
def test_a_loop_runs_trip_by_trip_or_once_for_all_trips(body, expected):
    assert seen(body) == expected


@pytest.mark.parametrize(("trips", "count"), [(300, 300), (301, 1)])
def test_at_most_300_trips_are_run_one_by_one(trips, count):
    assert len(visits(f"A: use R3; again A below {trips:#x}")) == count


def long_loop(before):
    """A hundred trips of a hundred steps, after so many steps. A block takes one more than its rows."""
    return f"{'R2 = R2; ' * (before - 5)}H: use R2; {'R2 = R2; ' * 95}again H below 0x64"


@pytest.mark.parametrize(("before", "count"), [(100, 100), (101, 1)])
def test_no_trip_starts_after_ten_thousand_steps(before, count):
    assert len(visits(long_loop(before))) == count


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("0x40", "64 0/1/63 loop<<6"),
        ("0x1", "64 0/1/63 loop<<0"),
        ("R0", "64 ? loop"),
        ("RZ", "64 0/1/63 loop<<8"),
    ],
)
def test_an_inner_loop_gives_the_same_when_it_starts_from_what_changed_before(step, expected):
    inner = f"IADD3 R6, R0, R5, RZ; B: use R6; R6 += {step}; alike P0; @P0 BRA B"
    nest = f"R5 = RZ; A: {inner}; R5 += 0x100; again A below R4"
    assert seen(nest) == spelled(visits(f"{long_loop(101)}; {nest}")[-1]) == expected


@pytest.mark.parametrize(
    ("first", "links", "aligned"), [(0, 2, 4), (0, 3, 4), (0, 4, 0), (0, 5, 0), (0x100, 4, 4)]
)
def test_an_alignment_that_falls_again_after_three_passes_is_given_up(first, links, aligned):
    """Each pass moves 0x10 one register nearer to the address."""
    chain = ["R2", *(f"R{10 + each}" for each in range(links))]
    start = "".join(f"{each} = 0x100; " for each in chain[1:-1]) + f"{chain[-1]} = 0x10; R2 = {first:#x}"
    moves = "; ".join(f"{chain[each]} = {chain[each + 1]}" for each in range(links))
    [visit] = visits(f"{start}; A: use R2; {moves}; again A below R4")
    assert (visit.addresses[0].aligned, visit.addresses[0].cause) == (aligned, Cause(Origin.LOOP, 6 + links))


@cases("""
call sub; R2 = R0; call sub; EXIT; sub: use R2; return => 64 0/0/0, 64 0/1/63
few P0; R21 = 0x0; @P0 call sub; use R0; EXIT; sub: use R2; return => 5 0/0/0, 64 0/1/63
call sub; use R2; use R0; EXIT; sub: R2 = 0x4; return => 64 ? unfollowed, 64 0/1/63
call sub; EXIT; sub: call sub2; return; sub2: use R0; return => 64 0/1/63
call sub; EXIT; sub: use R0; use R1; call sub; return => 64 0/1/63, 64 0/0/0 parameter<<4, 64 ? argument doubt:unfollowed, 64 0/0/0 parameter<<4 doubt:unfollowed
CALL.ABS.NOINC R6; EXIT; sub: use R0; return; sub__internal: use R1; return => 64 ? argument doubt:unfollowed
CALL.ABS.NOINC `(printf); use R1; EXIT; sub: use R0; return => 64 0/0/0 parameter<<4
""")  # noqa: E501
def test_a_call_is_followed_with_its_arguments_and_else_without(body, expected):
    assert seen(body) == expected


@cases("""
R2 = R0; A: call sub; R2 += 0x40; again A below R4; EXIT; sub: use R2; return => 64 0/1/63 loop<<6
call sub; R2 = R0; call sub; use R3; EXIT; sub: use R2; return => 64 0/0/0, 64 0/1/63, 64 0/0/0
call sub; CALL.ABS.NOINC R6; EXIT; sub: use R0; return => 64 ? argument doubt:unfollowed
""")
def test_a_long_walk_follows_calls_last_and_in_their_order(body, expected):
    first = len(visits(long_loop(101)))
    assert ", ".join(map(spelled, visits(f"{long_loop(101)}; R3 = RZ; {body}")[first:])) == expected


@pytest.mark.parametrize("depth", [2, 4, 6])
def test_a_long_walk_settles_nested_loops_together(depth, monkeypatch):
    nest, passes = "use R2; R2 += 0x10", []
    for level in range(depth):
        nest = f".L_x_{level}:; R{10 + level} += 0x1; {nest}; ISETP.LT.AND P0, PT, R{10 + level}, R4, PT"
        nest = f"R{10 + level} = RZ; {nest}; @P0 BRA `(.L_x_{level})"
    execute = Executor.execute
    monkeypatch.setattr(
        Executor, "execute", lambda own, row, *rest: (passes.append(row), execute(own, row, *rest))
    )
    *_, inner, after = visits(f"{long_loop(101)}; R2 = R0; {nest}; use R2")
    assert (spelled(inner), spelled(after)) == ("64 0/1/63 loop<<4", "64 16/17/79 loop<<4")
    assert passes.count(inner.row) <= 3


@pytest.mark.parametrize(("depth", "expected"), [(7, "64 0/1/63"), (8, "64 ? argument doubt:unfollowed")])
def test_calls_are_followed_seven_deep(depth, expected):
    chain = "".join(f"sub{each}: call sub{each + 1}; return; " for each in range(1, depth))
    assert seen(f"call sub1; EXIT; {chain}sub{depth}: use R0; return") == expected


@cases("""
STL [R1+0x8], R0 spill; STL [R1+0xc], R2 spill; LDL R5, [R1+0x8] spill => 64 0/1/63
R3 = R0; STL.64 [R1+0x8], R2 spill; LDL R5, [R1+0xc] spill => 64 0/1/63
STL [R1+0xc], R0 spill; LDL.64 R4, [R1+0x8] spill => 64 0/1/63
STL [R1+0x8], R0 spill; STL.U16 [R1+0x8], R2 spill; LDL R5, [R1+0x8] spill => 64 ? data
STL [R1+0x8], R0 spill; LDL.U16 R5, [R1+0x8] spill => 64 ? data
STL [R1+0x8], R0 spill; LDL.U16 R6, [R1+0x8] spill; LDL RZ, [R1+0x8] spill; LDL R5, [R1+0x8] spill => 64 0/1/63
STL [R2+0x8], R0 spill; LDL R5, [R2+0x8] spill => 64 ? data
STL [R1+0x8], R0; LDL R5, [R1+0x8] => 64 ? data
LDS R5, [R4] => 64 0/0/0 data<<0
LDG.E R5, [R2.64] => 64 0/0/0 data<<0
LD.E R5, [R2.64] => 64 0/0/0 data<<0
S2R R3, SR_LWINHI; LD.E R5, [R2.64] => 64 ? data
LDS R5, [R0] => 64 ? data
LDSM.16.M88 R5, [R2] => 64 ? data
ATOMS.ADD R5, [R2], R0 => 64 ? data
LDC R5, c[0x3][R2] => 64 0/0/0 data<<0
""")  # noqa: E501
def test_what_a_load_gives(body, expected):
    assert spelled(visits(f"{body}; use R5")[-1]) == expected


def test_the_words_of_a_uniform_load_differ_from_each_other():
    last = visits("LDS.64 R6, [R2]; IADD3 R5, R6, -R7, RZ; use R5")[-1]
    assert spelled(last) == "64 0/0/0 data<<0"


@pytest.mark.parametrize(
    ("access", "lanes", "reading"),
    [
        ("LDG.E R6, desc[UR4][R2.64], P0", 5, 5),
        ("@!P1 LDG.E R6, desc[UR4][R2.64], !P0", 55, 55),
        ("@!P1 LDGSTS.E [R0], desc[UR4][R2.64], P0", 60, 5),
        ("@P1 LDGSTS.E [R0], desc[UR4][R2.64]", 4, 4),
        ("@P1 LDC R6, c[0x3][R0]", 4, 4),
    ],
)
def test_a_copy_that_fills_with_zeros_writes_in_more_lanes_than_it_reads(access, lanes, reading):
    [visit] = visits(f"few P0; last P1; {access}")
    assert (visit.row, visit.lanes.sum(), visit.reading.sum()) == (7, lanes, reading)
    assert (visit.warps.tolist(), visit.spaces) == ([True, True], set())


@pytest.mark.parametrize(
    ("low", "spaces"),
    [
        ("MOV R2, c[0x0][0x218]", {Space.GLOBAL}),
        ("R2 = R4", {Space.GLOBAL, Space.SHARED}),
        ("MOV R2, c[0x0][0x218]; IADD3 R2, R2, c[0x0][0x220], RZ", {Space.GLOBAL, Space.SHARED}),
    ],
)
def test_a_generic_address_from_one_pointer_parameter_is_global(low, spaces):
    assert visits(f"S2R R9, SR_SWINHI; {low}; LD.E R6, [R2.64]")[0].spaces == spaces
