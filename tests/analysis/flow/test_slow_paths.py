import pytest

from sassview.analysis.flow import slow_paths
from support.sass import analyse, listing


@pytest.mark.parametrize(("test", "guard"), [("GE", "@!P0"), ("LT", "@P0")])
def test_the_reduction_of_a_large_angle_is_slow_up_to_where_the_paths_meet(test, guard):
    found = analyse(f"""
        FSETP.{test}.AND P0, PT, |R0|, 105615, PT
        {guard} BRA `(.L_x_1)
        MOV R2, RZ
        .L_x_0:
        IADD3 R2, R2, 0x1, RZ
        @P1 BRA `(.L_x_0)
        MOV R3, R2
        .L_x_1:
        @P2 EXIT
        EXIT
    """)
    assert sorted(row for block in found.slow_blocks for row in found.flow.blocks[block]) == [2, 3, 4, 5]


LARGE, RETURN = "FSETP.GE.AND P2, PT, |R0|, 105615, PT", "RET.REL.NODEC R20 0x0"
RARE, USUAL = "__cuda_sm3x_div_rn_noftz_f32_slowpath", "__cuda_sm20_div_u64"


def slow_rows(source):
    found = analyse(source.replace("; ", "\n"))
    return sorted(row for block in found.slow_blocks for row in found.flow.blocks[block])


@pytest.mark.parametrize(
    ("test", "branch", "rows"),
    [
        (f"NOP; {LARGE}", "@P2 BRA 0x50", [5]),
        (f"NOP; {LARGE}", "@!P2 BRA 0x50", [3, 4]),
        (f"NOP; {LARGE.replace('GE', 'LT')}", "@!P2 BRA 0x50", [5]),
        (f"NOP; {LARGE.replace('105615', '105616')}", "@P2 BRA 0x50", []),
        (f"NOP; {LARGE.replace('FSETP', 'DSETP')}", "@P2 BRA 0x50", []),
        (f"NOP; {LARGE}", "@P1 BRA 0x50", []),
        (f"NOP; {LARGE}", "@P2 BRA 0x30", []),
        (f"{LARGE}; ISETP.GE.AND P2, PT, R0, RZ, PT", "@P2 BRA 0x50", []),
        (f"{LARGE}; @P0 {LARGE.replace('GE', 'LT')}", "@P2 BRA 0x50", []),
        (f"{LARGE}; {LARGE.replace('P2', 'P1')}", "@P2 BRA 0x50", [5]),
    ],
)
def test_only_the_side_of_the_large_angle_is_slow_even_in_a_loop(test, branch, rows):
    assert slow_rows(f"{test}; {branch}; NOP; BRA 0x60; NOP; @P3 BRA 0x0; EXIT") == rows


def test_other_branches_do_not_hide_a_large_angle_and_a_test_after_its_branch_is_none():
    assert slow_rows(f"@P0 BRA 0x10; {LARGE}; @!P2 BRA 0x40; NOP; EXIT") == [3]
    assert slow_rows(f"@!P2 BRA 0x20; {LARGE}; EXIT") == []


def test_a_routine_for_extreme_operands_is_slow_with_the_blocks_that_call_it():
    calls = f"NOP; NOP; CALL.REL.NOINC `({RARE}); CALL.REL.NOINC `({USUAL}); CALL.ABS.NOINC `({RARE}d); EXIT"
    assert slow_rows(f"{calls}; {RARE}:; {RETURN}; {USUAL}:; {RETURN}") == [0, 1, 2, 4, 5, 6]


@pytest.mark.parametrize(
    ("callee", "name", "rare"), [(USUAL, "div_u64", False), (RARE, RARE[12:], True), ("div_u64", None, False)]
)
def test_a_division_of_the_compiler_is_known_by_its_name(callee, name, rare):
    [call] = listing(f"CALL.ABS.NOINC `({callee})").instructions
    assert (slow_paths.division(call), slow_paths.is_rare_call(call)) == (name, rare)
