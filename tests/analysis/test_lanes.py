import random

import pytest

from sassview.analysis import lanes as module
from sassview.analysis.lanes import MARKS, LaneKind, Lanes
from sassview.analysis.registers.liveness import LifeRanges
from sassview.analysis.registers.stack import Slots
from sassview.sass.registers import BIT_OF
from support.sass import analyse

MULTIPLY = "HGMMA.64x8x16.F32 R24, gdesc[UR4], R24"
GROUP = f"WARPGROUP.ARRIVE\n{MULTIPLY}\n{MULTIPLY}, gsb0\nNOP\nWARPGROUP.DEPBAR.LE gsb0, 0x0\nEXIT"
DIVERGENT = """
    BSSY B1, `(.L_x_1)
    @P0 BREAK B1
    @P0 BRA `(.L_x_1)
    BSYNC B1
.L_x_1:
    EXIT
"""


def lane(source, name, **options):
    lanes = analyse(source, **options).lanes
    return "".join(MARKS[cell] for cell in lanes.cells[:, lanes.names.index(name)])


def test_convergence_barrier_lives_from_bssy_to_bsync():
    assert lane(DIVERGENT, "B1") == "^x:v "
    assert lane(DIVERGENT, "B0") == "     "


def test_barrier_that_is_saved_and_restored_is_dead_in_between():
    source = "BSSY B0, `(.L_x_0)\nBMOV.32.CLEAR R2, B0\nNOP\nBMOV.32 B0, R2\nBSYNC B0\n.L_x_0:\nEXIT"
    assert lane(source, "B0") == "^x ^v "


def test_condition_code_lives_from_the_low_word_to_the_high():
    source = "IADD R2.CC, R4, R6\nMOV R0, RZ\nIADD.X R3, R5, R7\nEXIT"
    assert lane(source, "CC", sm=52) == "^:v "


def test_newer_gpus_carry_in_predicates():
    assert "CC" not in analyse("IADD3.X R3, R5, RZ, RZ, P0, !PT\nEXIT").lanes.names


def test_group_counter_stands_beside_the_scoreboards():
    assert analyse(GROUP, controls={}).lanes.names[-2:] == ["SB5", "gsb0"]
    assert lane(GROUP, "gsb0", controls={}) == "  ^:v "


def test_group_counter_needs_no_encodings():
    assert "SB0" not in analyse(GROUP).lanes.names
    assert lane(GROUP, "gsb0") == "  ^:v "


def test_function_without_them_has_no_such_lanes():
    assert not {"B0", "CC", "gsb0"} & set(analyse("MOV R0, RZ\nEXIT", controls={}).lanes.names)


def test_marks_are_nvdisasms():
    assert MARKS == " v^x:v^x:v^x:v^x"


@pytest.mark.parametrize(("rows", "slots"), [(1, 1), (7, 8), (8, 7), (9, 17), (22, 3)])
def test_a_cell_has_a_bit_of_each_plane(monkeypatch, rows, slots):
    monkeypatch.setattr(module, "_CHUNK", 4)
    dice, names = random.Random(rows), ["R0", "R1", "R2", "P0", "P1", "UR0", "UP0", "B0", "CC"]

    def planes(bits):
        found = [[sum(dice.getrandbits(1) << bit for bit in bits) for _ in range(rows)] for _ in range(4)]
        found[1][-1] = sum(1 << bit for bit in bits)
        return found

    def cells(of, bits, row):
        return [sum(2**at for at in range(4) if of[at][row] >> bit & 1) for bit in bits]

    bits = [BIT_OF[name] for name in names]
    ours, stack, offsets = planes(bits), planes(range(slots)), list(range(0, 4 * slots, 4))
    built = module.build(LifeRanges(*ours), None, Slots(offsets, LifeRanges(*stack)))
    expected = [cells(ours, bits, row) + cells(stack, range(slots), row) for row in range(rows)]
    for each in (built, Lanes.unpacked(bytes(built.packed()))):
        assert each.cells.tolist() == expected
        assert each.names == names + [f"[R1+{hex(offset)}]" for offset in offsets]
        assert [len(group.lanes) for group in each.groups] == [3, 2, 1, 1, 1, 1, slots]
        for group in each.groups:
            assert group.counts.tolist() == [sum(row[at] > 0 for at in group.lanes) for row in expected]
        assert [each.group_of(each.index[name]).kind for name in ("R2", "P0")] == [
            LaneKind.GPR,
            LaneKind.PRED,
        ]


def test_the_peak_is_the_first_row_with_the_most_general_registers():
    lanes = analyse("ISETP.NE.AND P0, PT, RZ, RZ, PT\nMOV R2, RZ\nMOV R3, RZ\nSTS [R2], R3\nEXIT").lanes
    assert (lanes.pressure.tolist(), lanes.peak_row, lanes.peak) == ([0, 1, 2, 2, 0], 2, 2)


def test_there_is_always_one_general_lane():
    assert analyse("EXIT").lanes.names == ["R0"]


def test_scoreboards_stand_between_the_registers_and_the_stack():
    source, controls = "STL [R1], R2\nLDL R2, [R1]\nNOP\nNOP\nEXIT", {1: {"write": 5}, 3: {"wait": [5]}}
    cells = analyse(source, controls=controls).lanes.cells
    assert cells[:, 3:].T.tolist() == [*[[0] * 5] * 5, [0, 10, 12, 5, 0], [10, 5, 0, 0, 0]]
