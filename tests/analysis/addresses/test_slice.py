"""Which instructions addresses and branches depend on. A star marks each that must be evaluated."""

import pytest

from sassview.analysis.addresses import slice as slicing
from sassview.sass import registers
from support import sass

SPILL = '(*"SpillRefill"*)'
CASES = f"""
MOV R2, R7; *MOV R2, R8; MOV R3, R9; *STS [R2], R3; EXIT | R8
*MOV R2, R7; *@P0 MOV R2, R8; *LDS R3, [R2]; EXIT | R7 R8 P0
*@P0 MOV R2, R8; *LDS R3, [R2]; EXIT | R2 R8 P0
*IADD3 R2, R2, R8, RZ; *LDS R3, [R2]; *LDS R3, [R8]; *LDS R3, [R8]; EXIT | R2 R8
*MOV R2, R7; MOV R3, R8; *@P1 LDG.E R4, desc[UR4][R2.64]; EXIT | R7 P1
*LDS R3, [R2+UR5]; *LDS R3, [RZ]; EXIT | R2 UR5
*LDGSTS.E [R2], [R2.64]; *LDGSTS.E [R5], [R6.64], P2; EXIT | R2 R5 R6 P2
*ATOMS.ADD R2, [R6], R7; *LDS R3, [R2]; *LDS R3, [R6]; EXIT | R6
@!PT LDS R3, [R2]; @!PT LDC R3, c[0x3][R2]; EXIT |
*LDC R3, c[0x3][R2]; LDC R3, c[0x3][UR4]; LDC R3, c[0x3][0x8]; EXIT | R2
*LDC R3, c[0x3][R2]; *LDS R4, [R3]; *LDS R4, [R2]; EXIT | R2
*ISETP.LT.AND P0, PT, R0, R5, PT; FADD R6, R6, R6; *@P0 EXIT; RET.REL.NODEC R20 0x0 | R0 R5
*MOV R3, R7; *STL [R1+0x8], R3 {SPILL}; *LDL R2, [R1+0x8] {SPILL}; *LDS R4, [R2]; EXIT | R1 R7
MOV R3, R7; *STL [R1+0x4], R3 {SPILL}; *STL [R1+0x8], R9 {SPILL}; *LDL R2, [R1+0x8] {SPILL}; *LDS R4, [R2] | R1 R9
MOV R3, R7; *STL [R1+0x8], R3; *LDL R2, [R1+0x8]; *LDS R4, [R2]; EXIT | R1
*@P0 BRA `(.L_x_0); *LDS R4, [R2]; *LDS R4, [R3]; EXIT; .L_x_0:; *LDS R4, [R3]; *LDS R4, [R5]; EXIT | R2 R3 R5 P0
*MOV R6, R7; .L_x_0:; *LDS R4, [R2]; *MOV R2, R5; *MOV R5, R6; *@P0 BRA `(.L_x_0); EXIT | R2 R5 R7 P0
*MOV R4, R7; MOV R5, R8; *CALL.REL.NOINC `(sub); EXIT; sub:; *LDS R6, [R4]; RET.REL.NODEC R20 0x0 | R7
*@P0 CALL.REL.NOINC `(sub); EXIT; sub:; *@P0 LDS R6, [R4]; RET.REL.NODEC R20 0x0 | R4 P0
MOV R6, R7; *CALL.REL.NOINC `(sub); *LDS R3, [R6]; *LDS R3, [R9]; EXIT; sub:; MOV R6, R8; RET.REL.NODEC R20 0x0 | R9
BRA `(.L_x_0); sub:; *LDS R6, [R4]; RET.REL.NODEC R20 0x0; .L_x_0:; *CALL.REL.NOINC `(sub); EXIT | R4
*CALL.ABS.NOINC `(printf); EXIT |
"""  # noqa: E501


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_the_rows_to_evaluate_and_the_registers_that_matter_at_the_start(case):
    text, _, needed = case.partition(" |")
    lines = text.split("; ")
    analysis = sass.analyse("\n".join(each.lstrip("*") for each in lines))
    found = slicing.of(analysis.listing, analysis.flow, analysis.life_ranges)
    starred = [each[0] == "*" for each in lines if each[-1] != ":"]
    assert [row for rows in found.rows for row in rows] == [row for row, star in enumerate(starred) if star]
    assert found.needed[0] == sum(2 ** registers.BIT_OF[name] for name in needed.split())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"STL [R1], R2 {SPILL}", [0]),
        (f"STL.U8 [R1+0x7], R2 {SPILL}", [1]),
        (f"LDL.64 R2, [R1+0x18] {SPILL}", [6, 7]),
        (f"STL.128 [R1+0x30], R4 {SPILL}", [12, 13, 14, 15]),
        (f"STL.U8 [R1+0x3fff], R2 {SPILL}", [4095]),
        (f"STL [R1+0x4000], R2 {SPILL}", []),
        (f"STL [R1+0x4004], R2 {SPILL}", []),
        (f"STL [R3+0x8], R2 {SPILL}", []),
        ("STL [R1+0x8], R2", []),
    ],
)
def test_a_spill_in_the_first_16_kib_of_the_stack_has_a_slot_for_each_word(text, words):
    [instruction] = sass.listing(text).instructions
    assert [each - registers.BITS for each in slicing.slots(instruction)] == words


@pytest.mark.parametrize(
    ("text", "indexed", "access"),
    [
        ("LDC R3, c[0x3][R0]", True, True),
        ("@P0 LDC R3, c[0x3][R254+0x4]", True, True),
        ("@!PT LDC R3, c[0x3][R2]", False, False),
        ("LDC R3, c[0x3][UR4]", False, False),
        ("MOV R3, c[0x3][0x4]", False, False),
        ("LDS R3, [R2]", False, True),
    ],
)
def test_a_constant_is_an_access_only_if_each_lane_gives_its_address(text, indexed, access):
    [instruction] = sass.listing(text).instructions
    assert (slicing.is_indexed_constant(instruction), slicing.is_access(instruction)) == (indexed, access)
