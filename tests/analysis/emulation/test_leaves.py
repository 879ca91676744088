"""Constants, symbols and clocks, which only a run knows."""

import pytest

from sassview.analysis.emulation.setup import Buffer, Pointer
from support.emulated import START, ran
from support.machine import held, said

BANKS = {3: Buffer("constants", 250, bytes(range(1, 251)))}


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("LDC.64 R8, c[0x3][0x8]", [0x0C0B0A09, 0x100F0E0D]),
        ("LDC.U8 R8, c[0x3][0xf9]", [250, 0]),
        ("LDC.U16 R8, c[0x3][0x6]", [0x0807, 0]),
        ("MOV R0, 0xf9; LDC.U8 R8, c[0x3][R0]", [250, 0]),
        ("MOV R0, 0x8; LDC.64 R8, c[0x3][R0+0x8]", [0x14131211, 0x18171615]),
        ("LDC.U8 R8, c[0x0][0x29]; LDC.U8 R9, c[0x0][0x2a]", [0xFC, 0xFF]),
        ("NOP; NOP; CS2R R8, SR_CLOCKLO", [48, 0]),
        ("S2R R9, SR_GLOBALTIMERHI; S2R R8, SR_GLOBALTIMERLO", [32, 0]),
        ("S2R R9, SR_CLOCKHI; B2R.RESULT R8", [0, 0]),
        ("NOP; NOP; LEPC R8", [0x20, 0]),
        ("MOV R8, 32@lo(offset); MOV R9, 32@hi(offset)", [7, 5]),
        ("MOV R8, 32@lo(variable); MOV R9, 32@hi(variable)", [12, 0x460]),
    ],
)
def test_the_value_of_a_leaf(source, words):
    symbols = {"offset": 0x5_00000007, "variable": Pointer(BANKS[3], 12)}
    found = ran(source, banks=BANKS, symbols=symbols)
    assert ([held(found, 8)[0], held(found, 9)[0]], found.finished, found.hazards) == (words, True, [])


def test_a_constant_beyond_its_bank_is_zero_and_only_a_hazard_where_the_guard_holds():
    source = START + "ISETP.LT.AND P0, PT, R0, {:#x}, PT; IMAD R5, R0, 0x5, RZ; @P0 LDC.U8 R8, c[0x3][R5]"
    assert ran(source.format(50), banks=BANKS).hazards == []
    found = ran(source.format(53), banks=BANKS)
    assert said(found) == [
        "out-of-bounds: Thread 50 of block 0 reads byte 250 of constant bank 3, which has 250 bytes."
    ]
    assert (held(found, 8), found.hazards[0].count) == ([*range(1, 250, 5), *[0] * 14], 3)


@pytest.mark.parametrize("offset", [0x100, 0x108, 0x1000])
def test_a_fixed_offset_beyond_a_full_bank_is_a_hazard_too(offset):
    found = ran(f"LDC.64 R8, c[0x3][{offset:#x}]", banks={3: Buffer("constants", 256, b"\1" * 256)})
    assert ([each.kind for each in found.hazards], held(found, 8)[0]) == (["out-of-bounds"], 0)


@pytest.mark.parametrize(
    ("source", "sm", "allowed"),
    [
        ("NOP", 80, False),
        ("MOV R0, c[0x0][0x124]", 80, True),
        ("MOV R0, c[0x0][0x124]", 89, True),
        ("MOV R0, c[0x0][0x114]", 80, False),
        ("MOV R0, c[0x0][0x210]", 80, False),
        ("MOV R0, c[0x3][0x124]", 80, False),
        ("NOP; NOP; MOV R0, 0x124; LDC R0, c[0x0][R0]", 80, True),
        ("MOV R0, 0x124; NOP; LDC R0, c[0x0][R0]", 80, False),
        ("MOV R0, c[0x0][0x6c]", 90, False),
    ],
)
def test_before_sm_90_code_that_asks_for_the_reserved_shared_memory_may_use_it(source, sm, allowed):
    found = ran(f"{source}; STS [0x7f0], RZ", sm=sm, shared=0x710, banks={3: Buffer("constants", 512)})
    assert (found.finished, not found.hazards) == (True, allowed)


@pytest.mark.parametrize(
    ("source", "notes"),
    [
        ("MUFU.RCP R0, R1; FADD R0, R0, R1; S2R R0, SR_LANEID", []),
        ("MUFU.SIN R0, R1", ["MUFU"]),
        ("MUFU.EX2 R0, R1", ["MUFU"]),
        ("S2R R0, SR_CLOCKLO", ["The"]),
        ("S2R R0, SR_VIRTID", ["Blocks"]),
    ],
)
def test_what_may_differ_from_a_gpu_is_noted(source, notes):
    assert [each.split()[0] for each in ran(source).machine.state.notes] == notes


@pytest.mark.parametrize(("mask", "taken"), [("0x7", False), ("0xf", True), ("0x8", True), ("0x30", False)])
def test_a_branch_is_divergent_only_for_living_lanes_of_its_mask(mask, taken):
    source = (
        "ISETP.EQ.AND P0, PT, R0, 0x4, PT; @P0 EXIT; ISETP.EQ.AND P0, PT, R0, 0x3, PT; "
        f"UMOV UR4, {mask}; @P0 BRA `(.L_x_0);"
        "BRA.DIV UR4, `(.L_x_0); MOV R5, 0x1; .L_x_0:; NOP"
    )
    assert held(ran(START + source), 5)[0] == (not taken)
