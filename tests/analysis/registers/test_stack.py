import pytest

from sassview.analysis.registers import stack, values
from sassview.analysis.registers.stack import Use
from sassview.sass.instruction import decode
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


F, STORE, LOAD = "CALL.REL.NOINC `($k$f)", "STL [R1+0x4], R16", "LDL R16, [R1+0x4]"


@pytest.mark.parametrize(
    ("address", "offset"),
    [("R1", 0), ("R1+0x8", 8), ("R1+-0x1", None), ("R0", None), ("R2+0x8", None), ("R1+UR4", None)],
)
def test_an_offset_is_from_the_stack_pointer_alone(address, offset):
    assert stack.offset_of(decode(f"LDL R0, [{address}]", 90)) == offset


@pytest.mark.parametrize(
    ("source", "kernel", "uses"),
    [
        (f"IADD3 R1, R1, -0x8, RZ;MOV R17, RZ;{STORE};{LOAD};RET R20", False, "FF"),
        (f"MOV R16, RZ;{STORE};{LOAD};RET R20", False, "UU"),
        (f"NOP;NOP;NOP;BMOV.32.CLEAR R16, B6;{STORE};{LOAD};RET R20", False, "FF"),
        (f"BMOV.32.CLEAR R16, B6;NOP;{STORE};{LOAD};RET R20", False, "UU"),
        (f"{STORE};LDL R17, [R1+0x4];LDL R2, [R1+0x4];RET R20", False, "UUU"),
        (f"{STORE};LDL R16, [R1];RET R20", False, "UU"),
        (f"{LOAD};{STORE};RET R20", False, "UU"),
        (f"{STORE};{STORE};{LOAD};{LOAD};RET R20", False, "FUFF"),
        (f"MOV R16, RZ;{STORE};{F};{LOAD};EXIT;$k$f:;{STORE};{LOAD};RET", True, "UUFF"),
        (f"{F};EXIT;$k$f:;{'NOP;' * 999}{STORE};{LOAD};RET", True, "FF"),
        (f"{F};EXIT;$k$f:;{'NOP;' * 1000}{STORE};{LOAD};RET", True, "UU"),
        (f"{STORE};STL [R2], R3;CALL.ABS.NOINC `(vprintf);EXIT", True, "FA"),
        (f"{STORE};{F};EXIT;$k$f:;{STORE};{LOAD};RET", True, "FFF"),
        (f"{STORE};EXIT", True, "U"),
        (f"ISETP.NE.AND P0, PT, R1, RZ, PT;{STORE};{LOAD};LDL R0, [R2];EXIT", True, "UUA"),
        (f"{STORE}{SPILL};{LOAD};EXIT", True, "SA"),
    ],
    ids=lambda each: str(each)[-40:],
)
def test_what_each_access_is_for(source, kernel, uses):
    found = analyse(source.replace(";", "\n"), kernel=kernel).local_uses
    assert "".join(each.name[0] for each in found.values()) == uses


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"{STORE};{STORE};NOP;{LOAD};{LOAD};EXIT", "w w> <> r<> r< ."),
        (f"{STORE};@P0 {STORE};{LOAD};EXIT", "w> w<> r< ."),
        (f"{STORE};STL.U16 [R1+0x6], R2;LDL.U8 R2, [R1+0x7];EXIT", "w> w<> r< ."),
        (f"{STORE};STL.64 [R1], R2;STL [R1+0x8], R2;{LOAD};EXIT", "w w> <> r< ."),
        (f"NOP;@P0 {STORE};{LOAD};EXIT", ". w> r< ."),
        (f"{STORE};@P0 EXIT;{STORE};{STORE};{LOAD};@P0 EXIT;{LOAD};EXIT", "w . w w> r<> <> r< ."),
        (f"{STORE};@P0 EXIT;NOP;@P0 EXIT;{LOAD};{LOAD};{STORE};EXIT", "w> <> <> <> r<> r< w ."),
        (f".L_0:;{LOAD};{STORE};@P0 BRA `(.L_0);EXIT", "r< w> <> ."),
        (f"MOV R1, RZ;{STORE};{F};EXIT;$k$f:;{LOAD};RET", ". w> <> . r< ."),
        (f"{STORE};{F};EXIT;$k$f:;IADD3 R1, R1, -0x8, RZ;{LOAD};RET", "w . . . r ."),
    ],
)
def test_life_of_a_slot(source, expected):
    analysis = analyse(source.replace(";", "\n"))
    found = stack.slots(analysis.listing, analysis.flow, dict.fromkeys(analysis.local_uses, Use.SPILL))
    rows = zip(found.life.reads, found.life.writes, found.life.before, found.life.after, strict=True)
    assert found.offsets == [4]
    assert " ".join("r" * r + "w" * w + "<" * b + ">" * a or "." for r, w, b, a in rows) == expected


def test_only_the_first_slots_that_are_read_are_followed():
    analysis = analyse("".join(f"LDL.128 R4, [R1+{16 * at:#x}]\n" for at in range(70)) + "EXIT")
    assert analysis.slots.offsets == list(range(0, 4 * 255, 4))
    assert analysis.slots.life.reads[:2] == [0xF, 0xF0]
    assert analyse(f"{STORE}\nEXIT").slots is analyse(f"MOV R4, R1\n{LOAD}\nEXIT").slots is None
