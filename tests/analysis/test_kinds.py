"""What each value is, and how far its next use lies, in a listing small enough to count."""

from dataclasses import replace

import numpy as np
import pytest

from sassview.analysis import kinds as module
from sassview.analysis import next_use
from sassview.analysis.kinds import Kind, origins
from sassview.sass.listing import Location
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


LOOP = "MOV R2, RZ;.L_0:;{};@P0 BRA `(.L_0);STS [RZ], R2;EXIT"
JOIN = "MOV R2, RZ;@P0 BRA `(.L_0);NOP;{};.L_0:;LDS R3, [R2];EXIT"


@pytest.mark.parametrize("chunk", [3, 8192])
@pytest.mark.parametrize("shift", [0, 1])
@pytest.mark.parametrize(
    ("source", "register", "expected"),
    [
        # A letter and the cause for each row, or a dot where the cell is empty.
        ("STS [RZ], R2;MOV R2, RZ;STS [RZ], R2;EXIT", 2, "E R1 R1 ."),
        ("MOV R0, RZ;LDS R0, [R0];STS [RZ], R0;EXIT", 0, "A1 L1 L1 ."),
        ("MOV R2, RZ;LDS R3, [R2];STS [RZ], R3;LDC R3, c[0x3][R2];EXIT", 3, ". L1 L1 R3 ."),
        ("MOV R3, RZ;STS [R2], R3;EXIT", 3, "R0 R0 ."),
        ("MOV R3, RZ;STS [R2], R3;EXIT", 2, ". A1 ."),
        ("LDS R2, [RZ];@P0 MOV R2, RZ;STS [RZ], R2;EXIT", 2, "L0 L0 L0 ."),
        ("LDS R2, [RZ];@P0 MOV R2, RZ;@P0 STS [RZ], R2;EXIT", 2, "L0 R1 R1 ."),
        ("LDS R2, [RZ];IADD3 R2, R2, 0x1, RZ;STS [RZ], R2;EXIT", 2, "L0 R1 R1 ."),
        ("MOV R2, RZ;@P0 IADD3 R2, R2, 0x1, RZ;STS [RZ], R2;EXIT", 2, "R1 R1 R1 ."),
        (JOIN.format("MOV R2, RZ"), 2, "A4 A4 . A4 A4 ."),
        (JOIN.format("EXIT"), 2, "A4 A4 . . A4 ."),
        (JOIN.format("LDS R2, [RZ];STS [RZ], R2;EXIT"), 2, "A6 A6 . L3 L3 . A6 ."),
        ("LDS R2, [RZ];@P0 EXIT;NOP;@P0 EXIT;STS [RZ], R2;EXIT", 2, "L0 L0 L0 L0 L0 ."),
        (LOOP.format("IADD3 R2, P1, R2, 0x1, RZ"), 2, "C1 C1 C1 C1 ."),
        (LOOP.format("IADD3 R2, R2, R3, RZ"), 2, "R1 R1 R1 R1 ."),
        (LOOP.format("IADD3 R2, R2, R0, RZ"), 2, "R1 R1 R1 R1 ."),
        (LOOP.format("FADD R2, R2, 1"), 2, "R1 R1 R1 R1 ."),
        (LOOP.format("LDS R2, [RZ];IADD3 R2, R2, 0x1, RZ"), 2, "R0 L1 R2 R2 R2 ."),
        (LOOP.format("STS [RZ], R2"), 2, "R0 R0 R0 R0 ."),
        (LOOP.format("NOP"), 2, "R0 H0 H0 R0 ."),
        ("MOV R1, RZ;" + LOOP.format("NOP"), 1, "S0 S0 S0 S0 S0 S0"),
        ("HMMA.1688.F16 R2, R4, R6, RZ;.L_0:;@P0 BRA `(.L_0);STS [RZ], R2;EXIT", 2, "M0 M0 M0 ."),
        ("LDS R6, [RZ];.L_0:;@P0 BRA `(.L_0);HMMA.1688.F16 R2, R4, R6, RZ;EXIT", 6, "T2 H2 T2 ."),
        ("MOV R2, RZ;HMMA.1688.F16 R2, R4, R6, R2;EXIT", 2, "M1 M1 ."),
        (LOOP.format("NOP;.L_1:;@P1 BRA `(.L_1);STS [RZ], R2"), 2, "R0 R0 H0 R0 R0 R0 ."),
    ],
)
def test_kind_and_cause_along_a_lane(monkeypatch, chunk, shift, source, register, expected):
    monkeypatch.setattr(module, "_CHUNK", chunk)
    analysis = sass.analyse("NOP\n" * shift + source.replace(";", "\n"))
    cells = analysis.lanes.cells[shift:, : len(analysis.lanes.groups[0].lanes)]
    classified = module.classify(analysis.listing, analysis.flow, analysis.lanes, set())
    kinds, causes = classified.at(np.arange(len(cells)) + shift, cells)
    found = [
        "ERLCHATMS"[kind] + (str(cause - shift) if kind else "") if cell else "."
        for cell, kind, cause in zip(*(each[:, register] for each in (cells, kinds, causes)), strict=True)
    ]
    assert " ".join(found) == expected
    assert (Kind.HELD in classified.present) == bool(analysis.flow.loops)


def test_a_spin_holds_nothing_that_the_loop_around_it_uses():
    analysis = sass.analyse(LOOP.format("NOP;.L_1:;@P1 BRA `(.L_1);STS [RZ], R2").replace(";", "\n"))
    found = module.classify(analysis.listing, analysis.flow, analysis.lanes, {analysis.flow.loops[1]})
    assert found.at(np.array([2]), analysis.lanes.cells[2:3, :3])[0][0, 2] == Kind.RESULT


def test_code_without_registers_has_no_kinds():
    analysis = sass.analyse("NOP\nEXIT")
    assert analysis.kinds.present == set()
    assert [each.tolist() for each in analysis.kinds.at(np.arange(2), analysis.lanes.cells)] == [
        [[0], [0]]
    ] * 2


def test_origins_go_by_source_line_and_for_products_by_destination():
    products = [f"HMMA.1688.F16 R{number}, R4, R6, RZ" for number in (8, 8, 10)]
    code = sass.listing("\n".join(["NOP", "MOV R0, RZ", "NOP", *products]))
    sources = [(Location("a.cu", line),) for line in (1, 1, 2, 1, 2, 2)]
    assert origins(replace(code, sources=sources)).tolist() == [0, 0, 1, 2, 2, 3]
