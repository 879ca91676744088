import random

import pytest

from sassview.sass import registers
from sassview.sass.instruction import ALWAYS
from support import random_code
from support.sass import analyse

LOOP = """
    S2R R0, SR_TID.X
    MOV R2, RZ
    MOV R3, 0x1
    MOV R4, 0x7
.L_x_0:
    IADD3 R2, R2, R3, RZ
    MOV R3, R0
    IADD3 R4, R4, -0x1, RZ
    ISETP.NE.AND P0, PT, R4, RZ, PT
    @P0 BRA `(.L_x_0)
    STS [RZ], R2
    EXIT"""
GUARDS = """
    ISETP.NE.AND P0, PT, R8, RZ, PT
    MOV R2, 0x1
    @P0 MOV R2, 0x2
    @!P0 STS [RZ], R2
    @P0 STS [0x4], R2
    STS [0x8], R2
    EXIT"""
CALLS = """
    MOV R4, 0x1
    MOV R6, 0x40
    MOV R9, 0x9
    CALL.REL.NOINC `($f$twice)
    MOV R8, R5
    MOV R4, 0x2
    MOV R6, 0x80
    CALL.REL.NOINC `($f$twice)
    STS [RZ], R8
    STS [R9], R5
    EXIT
$f$twice:
    IADD3 R5, R4, R4, RZ
    MOV R7, RZ
    RET.REL.NODEC R6 `(f)"""
SPILL = """
    MOV R1, c[0x0][0x28]
    S2R R2, SR_TID.X
    S2R R3, SR_TID.Y
    STL [R1+0x4], R2 (*"SpillRefill"*)
    STL [R1+0x8], R3 (*"SpillRefill"*)
    LDL R5, [R1+0x4] (*"SpillRefill"*)
    STS [RZ], R5
    EXIT"""


@pytest.mark.parametrize(
    ("source", "row", "expected"),
    [
        (LOOP, 9, {0, 1, 2, 4, 5, 9}),
        (LOOP, 8, {3, 6, 7, 8}),
        (GUARDS, 3, {0, 1, 3}),
        (GUARDS, 4, {0, 2, 4}),
        (GUARDS, 5, {0, 1, 2, 5}),
        (CALLS, 8, {0, 3, 4, 8, 11}),
        (CALLS, 9, {2, 5, 7, 9, 11}),
        (CALLS, 11, {0, 3, 5, 7, 11}),
        (SPILL, 6, {0, 1, 3, 5, 6}),
    ],
)
def test_backward(source, row, expected):
    assert analyse(source).slicer.backward(row) == expected


@pytest.mark.parametrize(
    ("source", "row", "expected"),
    [
        (LOOP, 0, {0, 4, 5, 9}),
        (LOOP, 3, {3, 6, 7, 8}),
        (CALLS, 0, {0, 3, 4, 8, 11}),
        (CALLS, 5, {5, 7, 9, 11}),
        (CALLS, 2, {2, 9}),
        (CALLS, 11, {3, 4, 7, 8, 9, 11}),
        (SPILL, 1, {1, 3, 5, 6}),
        (SPILL, 2, {2, 4}),
    ],
)
def test_forward(source, row, expected):
    assert analyse(source).slicer.forward(row) == expected


def test_one_register_of_a_row():
    slicer, third = analyse(LOOP).slicer, 1 << registers.BIT_OF["R3"]
    assert slicer.backward(4, third, source=True) == {0, 2, 4, 5}
    assert slicer.forward(5, 1 << 0, source=True) == {4, 5, 9}


def _influences(analysis, choose):
    """For each row of one random run, the rows whose results have reached it."""
    code, row, held, found, tests = analysis.listing.instructions, 0, {}, {}, {}
    for _ in range(300):
        each = code[row]
        runs = each.guard == ALWAYS or tests.setdefault(each.guard >> 1, choose((0, 1))) != each.guard & 1
        if runs:
            sources = {row}.union(*(held.get(bit, ()) for bit in registers.bits(each.reads)))
            found[row] = found.get(row, set()) | sources
            for bit in registers.bits(each.writes):
                held[bit] = sources
                tests.pop(bit, None)
        row = analysis.flow.jumps[row][0] if runs and row in analysis.flow.jumps else row + 1
        if row == len(code):
            break
    return found


def test_no_run_has_an_influence_that_a_slice_lacks():
    for seed in range(60):
        analysis = analyse(random_code.program(seed, random_code.WORDS + random_code.OTHERS))
        for row, sources in _influences(analysis, random.Random(seed).choice).items():
            assert sources <= analysis.slicer.backward(row)
            assert row in analysis.slicer.forward(min(sources))
