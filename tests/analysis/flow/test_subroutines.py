from sassview.analysis.flow import subroutines
from support.sass import listing


def test_code_that_nothing_enters_and_that_returns_is_a_subroutine():
    found = subroutines.recovered(listing("MOV R0, RZ\nEXIT\nMOV R4, R5\nRET.REL.NODEC R20 0x0"))
    assert found.subroutines == {2: "sub_0020"}


def test_after_a_jump_to_somewhere_unknown_it_may_be_that_jumps_target():
    found = subroutines.recovered(listing("BRX R2 -0x10\nEXIT\nMOV R4, R5\nRET.REL.NODEC R20 0x0"))
    assert not found.subroutines
    assert "does not show all callers" in found.instructions[3].doubt
