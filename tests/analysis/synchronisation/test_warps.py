import dataclasses
import operator

import pytest

from sassview.analysis.dataflow.variables import Variables
from sassview.analysis.synchronisation import warps
from sassview.analysis.synchronisation.definitions import Definitions
from sassview.analysis.synchronisation.possible_values import PossibleValues
from support.sass import analyse

TARGETS = '(*"BRANCH_TARGETS .L_x_0,.L_x_1,.L_x_2"*)'
ARMS = ".L_x_0:; EXIT; .L_x_1:; EXIT; .L_x_2:; EXIT"


def masks(source, base=0):
    """By block, of four warps. The first two rows put the thread in R0 and its warp in R3."""
    found = analyse(f"S2R R0, SR_TID.X; SHF.R.U32.HI R3, RZ, 0x5, R0; {source}".replace("; ", "\n"))
    moved = dataclasses.replace(
        found.listing, base=base, addresses=[base + a for a in found.listing.addresses]
    )
    definitions = Definitions(Variables(moved, found.flow, found.life_ranges), by_thread=True)
    return warps.by_block(PossibleValues(definitions, 4, lambda *_: None), 4)


@pytest.mark.parametrize("relation", ["lt", "ge", "eq", "ne"])
@pytest.mark.parametrize("limit", [0, 32, 33, 96, 128])
def test_a_warp_goes_each_way_that_one_of_its_threads_takes(relation, limit):
    ways = [{t // 32 for t in range(128) if getattr(operator, relation)(t, limit) == way} for way in (0, 1)]
    found = masks(f"ISETP.{relation.upper()}.AND P0, PT, R0, {limit:#x}, PT; @P0 BRA 0x50; EXIT; EXIT")
    assert [set(warps.numbers(each)) for each in found] == [{0, 1, 2, 3}, *ways]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("@P0 EXIT; EXIT", [15, 14]),
        ("@P1 BRA 0x50; EXIT; EXIT", [15, 15, 15]),
        ("BRA P0, 0x50; EXIT; EXIT", [15, 14, 1]),
        ("@P1 BRA P0, 0x50; EXIT; EXIT", [15, 15, 1]),
        ("@P0 BRA 0x40; EXIT", [15, 15]),
        ("@P0 BRA 0x50; NOP; EXIT", [15, 14, 15]),
        ("@P0 BRA 0x60; BRA 0x70; EXIT; NOP; EXIT", [15, 14, 0, 1, 15]),
        ("@P0 EXIT; @P1 BRA 0x40; @!P0 EXIT; EXIT", [15, 14, 14, 0]),
        ("@P0 EXIT; CALL.REL.NOINC `(f); EXIT; f:; RET.REL.NODEC R20 0x0", [15, 14, 14, 14]),
        ("@P0 CALL.REL.NOINC `(f); EXIT; f:; RET.REL.NODEC R20 0x0", [15, 15, 15]),
        ("@P0 EXIT; BRX R2 -0x50; EXIT", [15, 15, 15]),
    ],
)
def test_the_warps_flow_along_branches_and_calls(source, expected):
    assert masks(f"ISETP.EQ.AND P0, PT, R3, RZ, PT; {source}") == expected


@pytest.mark.parametrize("base", [0, 0x1040])
@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("MOV R2, 0x60; NOP", [0, 15, 0]),
        ("VIMNMX.U32 R3, R3, 0x2, PT; LEA R2, R3, 0x50, 0x4", [1, 2, 12]),
        ("NOP; LEA R2, R3, 0x50, 0x4", [9, 10, 12]),  # the last warp misses every arm, so it may be in any
        ("NOP; NOP", [15, 15, 15]),
    ],
)
def test_a_jump_through_a_table_sends_each_warp_to_its_arm(target, expected, base):
    assert masks(f"{target}; BRX R2 -0x50 {TARGETS}; {ARMS}", base)[1:] == expected


def test_an_entry_of_the_table_of_roles_that_leads_nowhere_is_left_out():
    table = "MOV R4, 0xa0a09080; STS [0x400], R4; STS [0x400], RZ; LDS.U8 R2, [R3+0x400]; NOP"
    assert masks(f"{table}; BRX R2 -0x80 {TARGETS}; {ARMS}")[1:] == [1, 2, 12]


def test_a_mask_is_listed_from_its_lowest_warp():
    assert [warps.numbers(each) for each in (0, 1, 0b101100)] == [[], [0], [2, 3, 5]]
