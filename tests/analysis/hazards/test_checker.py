"""Background work, the waits that end it, and the fences that it needs."""

import pytest

from support.emulated import checked, mbarrier, phase

COPY, READ, COMMIT = "LDGSTS.E [R4+0x400], [R2.64];", "LDS R5, [R4+0x400];", "LDGDEPBAR;"
OTHER_COPY, OTHER_WARPS = "LDGSTS.E [R4+0x500], [R2.64];", "LOP3.LUT R4, R4, 0x80, RZ, 0x3c, !PT;"
OWN, BAR, FENCE = "IMAD.WIDE R2, R0, 0x4, R2;", "BAR.SYNC 0x0;", "FENCE.VIEW.ASYNC;"
WRITE, FIRST = "STS [R4+0x400], R0;", "ISETP.EQ.AND P6, PT, R0, RZ, PT;"
BULK = "UMOV UR4, 0x400; UMOV UR5, 0x7f8; UMOV UR6, 0x10;"
LOAD, STORE = BULK + "@P6 UBLKCP.S.G [UR4], [UR2], UR6;", BULK + "@P6 UBLKCP.G.S [UR2], [UR4], UR6;"
EXPECT, FLUSH = (
    "MOV R8, 0x100; @P6 SYNCS.ARRIVE.TRANS64 RZ, [0x7f8], R8;",
    "UTMACMDFLUSH; DEPBAR.LE SB0, 0x0;",
)
ARRIVE = "SYNCS.ARRIVE.TRANS64.A1T0 RZ, [0x7f8], RZ;"
RACE, WAIT, UNFENCED = ["race"], ["missing-wait"], ["missing-fence"]


def kinds(source, **launch):
    return [each.kind for each in checked(source, **launch)]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (COPY + READ, WAIT),
        (COPY + COMMIT + BAR + READ, WAIT),
        (COPY + "DEPBAR.LE SB0, 0x0;" + READ, WAIT),
        (COPY + COMMIT + "DEPBAR.LE SB5, 0x0;" + READ, []),
        (COPY + COMMIT + "DEPBAR.LE SB0, 0x1;" + READ, WAIT),
        (COPY + COMMIT + OTHER_COPY + COMMIT + "DEPBAR.LE SB0, 0x1;" + READ, []),
        (COPY + COMMIT + OTHER_COPY + COMMIT + "DEPBAR.LE SB0, 0x1; LDS R5, [R4+0x500]", WAIT),
        (COPY + COMMIT + "@P1 DEPBAR.LE SB0, 0x0;" + READ, WAIT),
        (COPY + COMMIT + BAR + "DEPBAR.LE SB0, 0x0;" + OTHER_WARPS + READ, RACE),
        (COPY + COMMIT + "DEPBAR.LE SB0, 0x0;" + BAR + OTHER_WARPS + READ, []),
        (mbarrier(64) + COPY + "ARRIVES.LDGSTSBAR.64 [0x7f8];" + phase() + OTHER_WARPS + READ, []),
        (mbarrier(64) + COPY + "ARRIVES.LDGSTSBAR.64 [0x7f8];" + BAR + READ, WAIT),
        (mbarrier(64) + COPY + ARRIVE + phase() + READ, WAIT),
        (mbarrier(64) + WRITE + ARRIVE + phase() + OTHER_WARPS + READ, []),
        (mbarrier(64) + ARRIVE + WRITE + phase() + OTHER_WARPS + READ, RACE),
        (mbarrier(64).removesuffix(BAR) + ARRIVE, RACE),
        (mbarrier(32).removesuffix(BAR) + "ISETP.LT.AND P0, PT, R0, 0x20, PT; @P0 " + ARRIVE, RACE),
        (mbarrier(1) + EXPECT + LOAD + phase() + READ, []),
        (mbarrier(1) + EXPECT + LOAD + BAR + READ, WAIT),
        (mbarrier(1) + EXPECT + BAR + LOAD + READ, WAIT),
        (mbarrier(1) + READ + EXPECT + LOAD, RACE),
        (mbarrier(1) + READ + BAR + EXPECT + LOAD, []),
        (mbarrier(1) + EXPECT + LOAD + OWN + "STG.E [R2.64], R0", []),
        (FIRST + WRITE + FENCE + BAR + STORE, []),
        (FIRST + WRITE + BAR + FENCE + STORE, []),
        (FIRST + WRITE + BAR + STORE, UNFENCED),
        (FIRST + FENCE + WRITE + BAR + STORE, UNFENCED),
        (FIRST + WRITE + "MEMBAR.SC.GPU;" + BAR + STORE, UNFENCED),
        (FIRST + WRITE + FENCE + STORE, RACE),
        (
            FIRST
            + COPY
            + COMMIT
            + "DEPBAR.LE SB0, 0x0;"
            + BAR
            + STORE.replace("0x10;", "0x10; UIADD3 UR2, UR2, 0x100, URZ;"),
            [],
        ),
        (FIRST + WRITE + FENCE + BAR + STORE + BAR + WRITE, WAIT),
        (FIRST + WRITE + FENCE + BAR + STORE + FLUSH + BAR + WRITE, []),
        (FIRST + WRITE + FENCE + BAR + STORE + COMMIT + "DEPBAR.LE SB0, 0x0;" + BAR + WRITE, WAIT),
        (WRITE + "LOP3.LUT R4, R4, 0x4, RZ, 0x3c, !PT;" + READ, RACE),
        (WRITE + "LOP3.LUT R4, R4, 0x4, RZ, 0x3c, !PT; SHFL.BFLY PT, R8, R0, 0x1, 0x1f;" + READ, []),
        (WRITE + "LOP3.LUT R4, R4, 0x4, RZ, 0x3c, !PT; R2UR UR8, R0;" + READ, RACE),
        (WRITE + "LOP3.LUT R4, R4, 0xf0, RZ, 0xc0, !PT; LDSM.16.M88.4 R8, [R4+0x400]", []),
        (WRITE + "BAR.SYNC 0x1, 0x20;" + OTHER_WARPS + "UCGABAR_ARV; UCGABAR_WAIT;" + READ, []),
        (
            WRITE
            + "SHF.R.U32.HI R5, RZ, 0x5, R0; IADD3 R5, R5, 0x200, RZ; BAR.SYNC R5, R5;"
            + OTHER_WARPS
            + READ,
            RACE,
        ),
    ],
)
def test_what_orders_an_access_after_background_work(source, expected):
    assert kinds(source) == expected


@pytest.mark.parametrize(
    ("wait", "waits", "expected"),
    [
        ("NOP", (2,), []),
        ("NOP", (1, 3), WAIT),
        ("DEPBAR.LE SB2, 0x0", (), []),
        ("DEPBAR.LE SB1, 0x0", (), WAIT),
        ("DEPBAR {0,2}", (), []),
        ("DEPBAR.LE SB4, 0x0", (), []),
    ],
)
def test_copies_end_with_a_wait_for_a_scoreboard_that_their_commits_set(wait, waits, expected):
    controls = {6: {"write": 2}, 7: {"write": 4}, 8: {"write": 4}, 9: {"wait": waits}}
    assert kinds(f"{COPY}{COMMIT * 3}{wait};{READ}", controls=controls) == expected


@pytest.mark.parametrize(
    ("syncs", "guard", "expected"),
    [
        ({0x80: None}, "", []),
        ({0x80: 5}, "", ["divergent-barrier"]),
        ({0x80: 5}, "@P1", []),
        ({0x90: None}, "", []),
        ({0x40: None}, "", RACE),
    ],
)
def test_a_syncwarp_that_left_no_instruction_still_counts(syncs, guard, expected):
    assert (
        kinds(
            f"{WRITE} MOV R5, 0xffff; LOP3.LUT R4, R4, 0x4, RZ, 0x3c, !PT; {guard} NOP; {READ}", syncs=syncs
        )
        == expected
    )


@pytest.mark.parametrize(
    ("sm", "at", "expected"), [(80, 0x7FC, []), (89, 0x7F8, []), (80, 0x7F4, RACE), (90, 0x7FC, RACE)]
)
def test_before_sm_90_a_plain_load_tests_an_mbarrier(sm, at, expected):
    init = "MOV R8, 0x3fffffc0; MOV R9, 0x7fffffc0;" if sm < 90 else "MOV R8, 0x1fff80; MOV R9, 0x7ffe0000;"
    source = (
        f"{FIRST}{init} @P6 STS.64 [0x7f8], R8; {BAR}{WRITE} ATOMS.ARRIVE.64 R8, [0x7f8]; "
        f"LDS R9, [{at:#x}]; {OTHER_WARPS}{READ}"
    )
    assert kinds(source, sm=sm) == expected


def test_an_mbarrier_passes_on_what_a_flag_has_released():
    source = (
        mbarrier(64) + "IMAD R6, R7, 0x400, R0; ISETP.EQ.AND P0, PT, R6, RZ, PT; "
        "ISETP.EQ.AND P1, PT, R6, 0x400, PT; ISETP.EQ.AND P2, PT, R6, 0x420, PT;"
        "@P0 STG.E [R2.64+0x40], R2; MEMBAR.SC.GPU; @P0 STG.E.STRONG.GPU [R2.64], R0; "
        "@P1 LDG.E.STRONG.GPU R5, [R2.64];" + ARRIVE + "{} @P2 LDG.E R5, [R2.64+0x40]"
    )
    assert [kinds(source.format(wait), grid=(2, 1, 1)) for wait in (phase(), "")] == [[], RACE]


# All rows of both factors are the same 16 bytes of eight lines from 0x400. R4 is in those for the first warp.
MATRICES = (
    "UMOV UR4, 0x40; UMOV UR6, 0x40; ISETP.LT.AND P0, PT, R0, 0x20, PT; @P0 STS [R4+0x400], RZ;" + FENCE + BAR
)
MULTIPLY = "HGMMA.64x8x16.F32 R24, gdesc[UR4], RZ, !UPT"
CLOSE, OVERWRITE = MULTIPLY + ", gsb0;", "@P0 STS [R4+0x400], R0;"


def wait_for(groups, guard=""):
    return f"{guard} WARPGROUP.DEPBAR.LE gsb0, {groups:#x};"


@pytest.mark.parametrize("threads", [128, 384])
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (CLOSE + CLOSE + "MOV R5, R23; MOV R28, R5", []),
        (CLOSE + "MOV R5, R27", WAIT),
        (CLOSE + "MOV R24, RZ", WAIT),
        (CLOSE + "IADD3 R24, R24, 0x1, RZ", WAIT),
        (CLOSE + wait_for(0) + "MOV R5, R27", []),
        (MULTIPLY + ";" + wait_for(0) + "MOV R5, R27", WAIT),
        (CLOSE + CLOSE.replace("R24", "R32") + wait_for(1) + "MOV R5, R27", []),
        (CLOSE + CLOSE.replace("R24", "R32") + wait_for(1) + "MOV R5, R32", WAIT),
        (CLOSE + wait_for(0, "@P0") + "@!P0 EXIT; MOV R5, R27", []),
        (CLOSE + BAR + OVERWRITE, WAIT),
        (CLOSE + wait_for(0) + BAR + OVERWRITE, []),
    ],
)
def test_a_product_owns_its_results_and_its_factors_until_it_is_waited_for(source, expected, threads):
    assert kinds(MATRICES + source, block=(threads, 1, 1), grid=(2, 1, 1)) == expected


@pytest.mark.parametrize(
    ("multiplies", "waits", "expected"), [(1, 1, []), (2, 2, []), (1, 0, WAIT), (2, 1, WAIT), (1, 2, WAIT)]
)
def test_a_wait_ends_only_the_products_of_its_own_warpgroup(multiplies, waits, expected):
    source = (
        f"SHF.R.U32.HI R5, RZ, 0x7, R0; ISETP.EQ.AND P1, PT, R5, {multiplies:#x}, PT; "
        f"ISETP.EQ.AND P2, PT, R5, {waits:#x}, PT;"
        f"@P1 {CLOSE} @P2 MOV R5, RZ; {wait_for(0, '@P2')}{BAR}{OVERWRITE}"
    )
    assert kinds(MATRICES + source, block=(384, 1, 1)) == expected


def test_an_early_use_of_a_product_names_its_registers_and_counts_warps():
    [found] = checked(MATRICES + CLOSE + wait_for(0, "@P0") + "FADD R5, R25, R4", block=(128, 1, 1))
    assert found.words.message == (
        "Thread 32 of block 0 uses R25 at 00d0, but the product at 00b0 that writes it has not "
        "been waited for."
    )
    assert (found.rows, found.count) == ((13, 11), 3)
