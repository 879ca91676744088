import pytest

from sassview.analysis.flow import subroutines
from support.sass import listing


def test_code_that_nothing_enters_and_that_returns_is_a_subroutine():
    found = subroutines.recovered(listing("MOV R0, RZ\nEXIT\nMOV R4, R5\nRET.REL.NODEC R20 0x0"))
    assert found.subroutines == {2: "sub_0020"}


def test_after_a_jump_to_somewhere_unknown_it_may_be_that_jumps_target():
    found = subroutines.recovered(listing("BRX R2 -0x10\nEXIT\nMOV R4, R5\nRET.REL.NODEC R20 0x0"))
    assert not found.subroutines
    assert "does not show all callers" in found.instructions[3].doubt


RETURN = "RET.REL.NODEC R20 0x0"


@pytest.mark.parametrize(
    ("source", "entries", "doubted"),
    [
        ("NOP; EXIT; NOP; EXIT", [], []),
        (f"NOP; {RETURN}", [], []),
        ("CALL.REL.NOINC 0x20; EXIT; NOP; EXIT", [2], []),
        (f"CALL.REL.NOINC 0x30; EXIT; {RETURN}; NOP; NOP; {RETURN}", [2, 3], []),
        (f"EXIT; @P0 {RETURN}; {RETURN}; NOP; EXIT; {RETURN}", [1, 5], []),
        (f"EXIT; {RETURN}; BRA 0x10", [1], []),
        (f"@P0 BRA 0x30; EXIT; NOP; {RETURN}", [], []),
        (f"EXIT; @P0 BRA 0x0; NOP; NOP; {RETURN}", [], [4]),
        (f"CALL.REL.NOINC 0x30; CALL.ABS.NOINC R2; {RETURN}; {RETURN}", [3], [3]),
        (f"CALL.REL.NOINC 0x30; CALL.ABS.NOINC `(f); {RETURN}; {RETURN}", [3], []),
        ("NOP; CALL.ABS.NOINC 0x0; EXIT", [], [1]),
        ("NOP; CALL.REL.NOINC 0x0; EXIT", [], []),
        ("NOP; CALL.REL.NOINC 0x900; EXIT", [], [1]),
    ],
)
def test_subroutines_are_named_and_what_the_text_hides_is_doubted(source, entries, doubted):
    found = subroutines.recovered(listing(source.replace("; ", "\n")))
    assert found.subroutines == {row: f"sub_00{row}0" for row in entries}
    assert found.labels == {f"sub_00{row}0": row for row in entries}
    assert [row for row, each in enumerate(found.instructions) if each.doubt] == doubted


def test_a_listing_with_symbols_or_with_no_calls_is_left_alone():
    for code in (listing(f"EXIT\n{RETURN}\nf:\n{RETURN}"), listing("EXIT")):
        assert subroutines.recovered(code) is code
