"""What each value is, and how far its next use lies, in a listing small enough to count."""

import numpy as np

from sassview.analysis import next_use
from sassview.analysis.kinds import Kind, origins
from support import sass

SOURCE = """
    MOV R1, c[0x0][0x28]
    MOV R0, RZ
    LDC.64 R2, c[0x0][0x210]
    FADD R14, R15, R15
    CS2R R8, SRZ
    .L_x_0:
    LDG.E.64 R4, [R2.64]
    LDS R6, [R0]
    LDS R7, [RZ]
    @P1 FMUL R7, R7, R7
    HMMA.1688.F16 R8, R4, R6, R8
    IADD3 R12, R12, 0x1, RZ
    STS [RZ], R7
    @P0 BRA `(.L_x_0)
    FMUL R4, R14, R12
    STS [RZ], R4
    STS.64 [RZ], R8
    EXIT
"""


def test_each_value_has_the_kind_of_its_most_telling_use():
    analysis = sass.analyse(SOURCE)
    cells = analysis.lanes.cells[:, :16]
    kinds, causes = analysis.kinds.at(np.arange(len(cells)), cells)
    expected = {
        (1, 1): Kind.STACK_POINTER,
        (1, 0): Kind.ADDRESS,
        (2, 3): Kind.ADDRESS,
        (3, 14): Kind.RESULT,
        (4, 9): Kind.ACCUMULATOR,
        (5, 5): Kind.TILE,
        (6, 6): Kind.TILE,
        (8, 7): Kind.LOADED,
        (8, 14): Kind.HELD,
        (10, 12): Kind.COUNTER,
        (13, 4): Kind.RESULT,
        (14, 8): Kind.ACCUMULATOR,
    }
    assert {place: kinds[place] for place in expected} == expected
    assert [causes[each] for each in ((1, 0), (8, 7), (10, 12), (13, 4), (4, 8))] == [6, 7, 10, 13, 9]
    assert analysis.kinds.present >= set(Kind) - {Kind.ENTERING}


def test_rows_of_one_opcode_share_an_origin():
    found = origins(sass.listing(SOURCE)).tolist()
    assert found[:8] == [0, 0, 1, 2, 3, 4, 5, 5]


def test_the_next_use_is_along_the_shortest_path():
    analysis = sass.analyse(SOURCE)
    far = next_use.distances(analysis.lanes, analysis.flow)
    expected = {(4, 14): 9, (5, 2): 0, (6, 2): 7, (12, 0): 2, (10, 8): 5, (11, 12): 2, (3, 2): 2}
    assert {place: far[place] for place in expected} == expected
