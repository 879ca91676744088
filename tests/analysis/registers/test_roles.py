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
