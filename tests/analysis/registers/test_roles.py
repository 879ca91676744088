import pytest

from sassview.analysis.registers import roles
from support.sass import analyse


def test_each_budget_has_its_entry_and_its_own_peak():
    found = analyse("""
        @P0 BRA `(.L_x_0)
        USETMAXREG.DEALLOC.CTAPOOL 0x28
        MOV R2, RZ
        STS [RZ], R2
        EXIT
        .L_x_0:
        USETMAXREG.TRY_ALLOC.CTAPOOL UP0, 0xe8
        CS2R R4, SRZ
        STS.64 [RZ], R4
        EXIT
    """).roles
    assert [(each.budget, each.entry, each.peak) for each in found.roles] == [(232, 0, 2), (40, 1, 1)]
    assert list(found.budgets) == [232, *[40] * 4, *[232] * 4]


SMALL, LARGE = "USETMAXREG.DEALLOC.CTAPOOL 0x28", "USETMAXREG.TRY_ALLOC.CTAPOOL UP0, 0xe8"


def find(source, pressure=None):
    analysis = analyse(source.replace(";", "\n"))
    return roles.find(analysis.listing, analysis.flow, pressure or [0] * len(analysis.listing), 168)


@pytest.mark.parametrize(
    ("source", "budgets"),
    [
        (f"@P0 BRA `(.L_0);{SMALL};BRA `(.L_1);.L_0:;{LARGE};.L_1:;EXIT", [168, 40, 40, 232, 40]),
        (f"@P0 BRA `(.L_0);{LARGE};BRA `(.L_1);.L_0:;{SMALL};.L_1:;EXIT", [168, 232, 232, 40, 40]),
        (f"NOP;.L_0:;@!UP0 {LARGE};@P0 BRA `(.L_0);EXIT", [168, 232, 232, 232]),
        (f"{SMALL};CALL.REL.NOINC `($k$f);EXIT;$k$f:;RET", [40] * 4),
    ],
)
def test_shared_code_has_the_smallest_budget(source, budgets):
    assert find(source).budgets == budgets


def test_roles_in_words():
    found = find(f"NOP;{LARGE};NOP;{SMALL};NOP;{SMALL};EXIT", [9, 5, 7, 1, 3, 3, 2])
    assert found.roles == [(168, 0, 9, 0), (232, 1, 7, 2), (40, 3, 3, 4)]
    assert roles.in_words(found).endswith(": 232 (peak 7), 40 (peak 3).")
    assert roles.in_words(find(f"{SMALL};EXIT")).endswith(": 40 (peak 0).")
    assert roles.in_words(find(f"NOP;{SMALL};EXIT")).endswith(": 40 (peak 0).")
    assert find("EXIT") is None


@pytest.mark.parametrize(("rows", "entry"), [(31, 0), (32, 4), (33, 4)])
def test_warps_that_keep_their_registers_are_a_role_unless_they_exit_early(rows, entry):
    found = find(f"@P0 BRA `(.L_0);{SMALL};@P0 EXIT;EXIT;.L_0:;@P0 EXIT;" + "NOP;" * (rows - 2) + "EXIT")
    assert {each.budget: each.entry for each in found.roles} == {168: entry, 40: 1}
