"""A value with unknown parts is written as its number and their factors: `(0x400, 8)` is 0x400 + 8 * n."""

import pytest

from sassview.analysis.synchronisation.amounts import Amount
from sassview.analysis.synchronisation.definitions import Definitions
from sassview.analysis.synchronisation.possible_values import WARP, Case, PossibleValues
from sassview.sass.semantics import build
from sassview.sass.semantics.types import B32
from support.sass import analyse

USE, ANY = "STG.E desc[UR4][R30.64], R0", {(0, 1)}
THREAD = "S2R R2, SR_TID.X"
WARP_NUMBER = f"{THREAD}; SHF.R.U32.HI R3, RZ, 0x5, R2"
# R4 is any of 256 numbers, and R5 any of 16.
BYTE = "LOP3.LUT R4, R10, 0xf, RZ, 0xc0, !PT; LOP3.LUT R5, R11, 0xf0, RZ, 0xc0, !PT; IADD3 R4, R4, R5, RZ"
BYTE += "; LOP3.LUT R5, R12, 0xf, RZ, 0xc0, !PT"
# The lowest bit of R4 plus that of R10, which it came from.
LOW_BITS = "LOP3.LUT R6, R4, 0x1, RZ, 0xc0, !PT; LOP3.LUT R7, R10, 0xf, RZ, 0xc0, !PT"
LOW_BITS += "; LOP3.LUT R7, R7, 0x1, RZ, 0xc0, !PT; IADD3 R0, R6, R7, RZ"


def literal(bank, offset, size):
    return 0x1000 * bank + 0x10 * offset + size if bank else None


def values(source, warps=0b111, by_thread=False):
    """Those of R0, in a block of three warps."""
    lines = (source if USE in source else f"{source}; {USE}").split("; ")
    definitions = Definitions(analyse("\n".join([*lines, "EXIT"])).dataflow, by_thread=by_thread)
    row = next(row for row, line in enumerate(lines) if USE in line)
    found = PossibleValues(definitions, 3, literal).where_it_runs(row, build.register(0, B32), warps)
    return {(*a.lanes, *sorted(n for _, n in a.terms)) if a.terms else a.number for a in found}


def merge(*writes):
    """R0 comes from any one of them."""
    first, *others = writes
    return "; ".join([first, *(f"@P1 BRA {0x30 + 0x20 * at:#x}; {each}" for at, each in enumerate(others))])


def test_a_case_is_of_one_warp_or_of_all():
    assert [Case(each, Amount((0,))).warps(0xFF) for each in ({}, {WARP: 0}, {WARP: 3})] == [0xFF, 1, 8]


@pytest.mark.parametrize(
    ("source", "warps", "expected"),
    [
        ("S2R R0, SR_TID.X", 0b111, range(96)),
        ("S2R R0, SR_TID.X", 0b100, range(64, 96)),
        ("S2R R0, SR_TID.X", 0b1000, []),
        ("S2R R0, SR_LANEID", 0b100, range(32)),
        (f"{WARP_NUMBER}; IMAD R0, R3, 0x8, R3", 0b110, [9, 18]),
        (f"S2R R0, SR_TID.X; ISETP.EQ.AND P0, PT, R0, 0x25, PT; @P0 {USE}", 0b111, [37]),
        (f"S2R R0, SR_TID.X; ISETP.GT.AND P0, PT, R0, 0x25, PT; @!P0 {USE}", 0b111, range(38)),
        (f"S2R R0, SR_TID.X; ISETP.GT.AND P0, PT, R0, 0x1f, PT; @!P0 {USE}", 0b111, range(32)),
        (f"S2R R0, SR_LANEID; @P0 {USE}", 0b1, range(32)),
        (f"{THREAD}; MOV R0, 0x7; ISETP.EQ.AND P0, PT, R2, 0x25, PT; @P0 {USE}", 0b111, [7]),
    ],
)
def test_the_thread_has_the_values_of_the_warps_and_lanes_that_run_the_row(source, warps, expected):
    assert values(source, warps) == set(expected)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("SEL R2, RZ, 0x1, P0; SEL R3, RZ, 0x10, P0; IADD3 R0, R2, R3, RZ", {0, 17}),
        ("SEL R2, RZ, 0x1, P0; SEL R3, RZ, 0x10, !P0; IADD3 R0, R2, R3, RZ", {1, 16}),
        ("SEL R2, RZ, 0x1, P0; SEL R3, RZ, 0x10, P1; IADD3 R0, R2, R3, RZ", {0, 1, 16, 17}),
        (f"SEL R0, RZ, 0x1, P0; @P0 {USE}", {0}),
        (f"SEL R0, RZ, 0x1, P0; @!P0 {USE}", {1}),
        ("LOP3.LUT R2, R9, 0x1, RZ, 0xc0, !PT; IADD3 R0, R2, R2, RZ", {0, 2}),
        (merge("MOV R0, 0x1", "MOV R0, 0x2") + "; IADD3 R0, R0, R0, RZ", {2, 4}),
        (f"{THREAD}; ISETP.LT.AND P0, PT, R2, 0x5, PT; SEL R0, R2, 0x9, P0", {0, 1, 2, 3, 4, 9}),
        ("S2R R2, SR_LANEID; ISETP.LT.AND P0, PT, R2, 0x5, PT; SEL R0, R9, 0x9, P0", {(0, 1), 9}),
        ("ISETP.LT.AND P0, PT, RZ, 0x5, PT; SEL R0, R9, 0x9, !P0", {9}),
        ("LDS R2, [0x10]; LDS R3, [0x10]; IADD3 R0, R2, R3, RZ", {(0, 2)}),
        ("LDS R2, [0x10]; LDS R3, [0x14]; IADD3 R0, R2, R3, RZ", {(0, 1, 1)}),
        ("LDL R2, [0x10]; LDL R3, [0x10]; IADD3 R0, R2, R3, RZ", {(0, 1, 1)}),
        ("LDS R2, [R9]; LDS R3, [R8]; IADD3 R0, R2, R3, RZ", {(0, 1, 1)}),
    ],
)
def test_only_cases_with_the_same_choices_are_combined(source, expected):
    assert values(source) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("LDC R0, c[0x3][0x8]", {0x3084}),
        ("LDC.64 R0, c[0x3][0x8]", {0x3088}),
        ("LDC R0, c[0x0][0x8]", ANY),
        ("LDC R0, c[0x3][R9]", ANY),
        ("S2R R0, SR_TID.Y", ANY),
        ("MOV R2, 0x3f800000; FADD R0, R2, R2", {0x40000000}),
        (merge("MOV R0, 0x1", "MOV R0, 0x2") + "; I2FP.F32.U32 R0, R0", ANY),
        ("F2I.TRUNC.NTZ R0, R9", ANY),
        (f"{THREAD}; SHFL.IDX PT, R0, R2, RZ, 0x1f", {0, 32, 64}),
        (f"{THREAD}; IADD3 R2, R2, R9, RZ; SHFL.IDX PT, R0, R2, RZ, 0x1f", {(0, 1), (32, 1), (64, 1)}),
        (f"{THREAD}; SHFL.IDX PT, R0, R2, 0x1, 0x1f", ANY),
        (f"{THREAD}; SHFL.DOWN PT, R0, R2, RZ, 0x1f", ANY),
        (f"{THREAD}; SHFL.UP PT, R0, R2, RZ, RZ", ANY),
        (f"{WARP_NUMBER}; SHFL.BFLY PT, R0, R3, R9, 0x1f", {0, 1, 2}),
        (f"{WARP_NUMBER}; R2UR UR6, R3; MOV R0, UR6", {0, 1, 2}),
        (f"{THREAD}; R2UR UR6, R2; MOV R0, UR6", ANY),
        (f"{WARP_NUMBER}; REDUX.SUM UR6, R3; MOV R0, UR6", ANY),
    ],
)
def test_constants_floats_and_exchanges_are_known_only_where_they_are_certain(source, expected):
    assert values(source) == expected


@pytest.mark.parametrize(
    ("vote", "limit", "expected"), [("ALL", 32, {0}), ("ANY", 0, {1}), ("EQ", 0, {0, 1}), ("ALL", 5, {0, 1})]
)
def test_a_vote_is_known_where_all_lanes_agree(vote, limit, expected):
    test = f"S2R R2, SR_LANEID; ISETP.LT.AND P0, PT, R2, {limit:#x}, PT"
    assert values(f"{test}; VOTE.{vote} P1, P0; SEL R0, RZ, 0x1, P1") == expected


@pytest.mark.parametrize("stages", [1, 2, 4, 32, 33])
def test_a_ring_of_up_to_32_stages_is_listed(stages):
    end = 0x400 + 8 * stages
    step = f"IADD3 R2, R0, 0x8, RZ; ISETP.NE.AND P0, PT, R2, {end:#x}, PT; SEL R0, R2, 0x400, P0"
    found = values(f"MOV R0, 0x400; {USE}; {step}; @P1 BRA 0x10")
    assert found == (set(range(0x400, end, 8)) if stages <= 32 else {(0x400, 8)})


@pytest.mark.parametrize(
    ("start", "step", "expected"),
    [
        ("MOV R0, 0x404", "IADD3 R0, R0, 0x8, RZ", (0x404, 8)),
        ("MOV R0, 0x404", "IADD3 R0, R0, 0x18, RZ", (0x404, 8)),
        ("MOV R0, 0x405", "IADD3 R0, R0, 0x2, RZ", (0x405, 2)),
        ("MOV R0, 0x405", "IADD3 R0, R0, 0x1, RZ", (0, 1)),
        ("IADD3 R0, R9, 0x400, RZ", "IADD3 R0, R0, 0x10, RZ", (0x400, 1, 16)),
        ("MOV R0, 0x400", "IMAD R0, R9, 0x10, R0", (0x400, 16)),
    ],
)
def test_an_endless_count_is_a_start_and_a_step(start, step, expected):
    assert values(f"{start}; {USE}; {step}; @P1 BRA 0x10") == {expected}


@pytest.mark.parametrize(("late", "expected"), [(2, (0x400, 2)), (1, (0, 1))])
def test_a_step_that_only_late_trips_take_makes_the_step_finer(late, expected):
    step = f"ISETP.LT.U32.AND P0, PT, R0, 0x4000, PT; MOV R3, 0x10; SEL R2, R3, {late:#x}, P0"
    assert values(f"MOV R0, 0x400; {USE}; {step}; IADD3 R0, R0, R2, RZ; @P1 BRA 0x10") == {expected}


@pytest.mark.parametrize(("count", "expected"), [(4, {(16 * n, 8) for n in range(1, 5)}), (5, {(16, 8)})])
def test_a_merge_keeps_up_to_four_unknowns_apart(count, expected):
    writes = (f"IMAD R0, R{10 + n}, 0x8, R{20 + n}" for n in range(count))
    lines = merge(*writes).split("; ")
    starts = [f"MOV R{20 + n}, {16 * n + 16:#x}" for n in range(count)]
    moved = [f"@P1 BRA {int(each[8:], 16) + 16 * count:#x}" if "BRA" in each else each for each in lines]
    assert values("; ".join(starts + moved)) == expected


def test_a_merge_keeps_the_warp_while_each_has_one_value():
    either = f"{WARP_NUMBER}; IADD3 R0, R3, 0x4, RZ; @P1 BRA 0x50; "
    assert values(either + "IADD3 R0, R3, 0x4, RZ", 0b10) == {5}
    assert values(either + "IADD3 R0, R3, 0x8, RZ", 0b10) == {4, 5, 6, 8, 9, 10}


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        ("MOV R0, R4", set(range(256))),
        ("SEL R0, R4, 0x100, P0", ANY),
        ("IMAD R4, R4, 0x2, RZ; IADD3 R4, R4, 0x7, RZ; SEL R0, R4, 0x5, P0", {(5, 2)}),
        ("IMAD R4, R4, 0x2, R9; SEL R5, RZ, 0x200, P0; IADD3 R0, R4, R5, RZ", {(0, 1, 2)}),
        # Up to 256 cases keep their choices.
        (LOW_BITS, {0, 2}),
        (f"SEL R4, R4, 0x1, P0; {LOW_BITS}", {0, 1, 2}),
        # Up to 4096 pairs are tried.
        ("VIMNMX.U32 R0, R4, R5, PT", set(range(16))),
        ("SEL R5, R5, 0x10, P0; VIMNMX.U32 R0, R4, R5, PT", ANY),
        ("SEL R5, R5, 0x1, P0; VIMNMX.U32 R0, R4, R5, PT", set(range(16))),
    ],
)
def test_too_many_cases_are_given_up(last, expected):
    assert values(f"{BYTE}; {last}") == expected


@pytest.mark.parametrize(
    ("stores", "by_warp"),
    [
        ("STS [0x401], R4", [{(0, 1)}, {0x11}, {0x22}]),
        ("STS [0x3fe], R4", [{0x33}, {0x44}, {(0, 1)}]),
        ("STS.U8 [0x401], R4; STS.U8 [0x401], RZ", [{(0, 1)}, {0x11, 0}, {(0, 1)}]),
        ("UMOV UR6, 0x400; STS [UR6], R4", [{0x11}, {0x22}, {0x33}]),
        ("STS [UR9], R4", [{(0, 1)}] * 3),
        ("R2UR UR6, R3; STS [UR6+0x400], R4", [{(0, 1)}] * 3),
        ("MOV R6, 0x400; STS [R6], R4", [{(0, 1)}] * 3),
        ("STL [0x400], R4", [{(0, 1)}] * 3),
    ],
)
def test_each_warp_reads_its_byte_of_a_table_at_a_fixed_place(stores, by_warp):
    source = f"{WARP_NUMBER}; MOV R4, 0x44332211; {stores}; LDS.U8 R0, [R3+0x400]"
    assert [values(source, 1 << warp, by_thread=True) for warp in range(3)] == by_warp
    assert values(source) == ANY


def test_by_thread_a_merge_is_not_followed():
    assert values(merge("MOV R0, 0x1", "MOV R0, 0x2"), by_thread=True) == ANY
