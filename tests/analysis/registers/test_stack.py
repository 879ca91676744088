from sassview.analysis.registers import values
from sassview.analysis.registers.stack import Use
from support.sass import analyse

SPILL = ' (*"SpillRefill"*)'


def test_store_is_paired_with_its_own_reloads():
    lines = ["STL.64 [R1+0x8], R2", "LDL R4, [R1+0xc]", "STL [R1+0xc], R4", "LDL.64 R2, [R1+0x8]"]
    a = analyse("".join(line + SPILL + "\n" for line in lines) + "EXIT")
    assert a.slots.offsets == [8, 12]
    found = [values.value_at(a.listing, a.flow, a.slots.life, *cell) for cell in ((0, 0), (0, 1), (3, 1))]
    assert [(value.writes, value.uses) for value in found] == [([0], [3]), ([0], [1]), ([2], [3])]
    assert a.lanes.names[-1] == "[R1+0xc]"
    assert a.lanes.groups[-1].counts.tolist() == [2, 2, 2, 2, 0]


def test_saved_register_is_a_call_frame_and_an_indexed_load_an_array():
    source = "STL [R1+0x40], R16\nIADD3 R16, R1, R4, RZ\nLDL R4, [R16]\nLDL R16, [R1+0x40]\nRET R20"
    assert analyse(source, kernel=False).local_uses == {0: Use.FRAME, 2: Use.ARRAY, 3: Use.FRAME}


def test_without_marks_or_a_stack_address_it_is_an_unmarked_spill():
    assert set(analyse("STL [R1], R2\nLDL R2, [R1]\nEXIT").local_uses.values()) == {Use.UNMARKED}


def test_once_the_stacks_address_is_taken_a_fixed_access_is_to_an_array():
    assert set(analyse("STL [R1], R2\nMOV R4, R1\nLDL R2, [R1]\nEXIT").local_uses.values()) == {Use.ARRAY}
    assert set(analyse("IADD3 R1, R1, -0x8, RZ\nSTL [R1], R2\nLDL R2, [R1]\nEXIT").local_uses.values()) == {
        Use.UNMARKED
    }
