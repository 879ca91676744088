"""What is said of two accesses that nothing orders."""

import pytest

from support.emulated import checked, mbarrier

BULK = "UMOV UR4, 0x400; UMOV UR5, 0x7f8; UMOV UR6, 0x1;"
CAS = "ATOMG.E.CAS.STRONG.GPU PT, R5, [R2.64], R8, R9;"


def pair(first, second, thread=32, between="", start="", **launch):
    """Thread 0 runs the first, and then the thread with that id the second."""
    source = (
        f"{start} IMAD R6, R7, 0x400, R0; ISETP.EQ.AND P0, PT, R6, RZ, PT; "
        f"ISETP.EQ.AND P1, PT, R6, {thread:#x}, PT;"
    )
    return checked(f"{source} @P0 {first}; {between} @P1 {second}", **{"grid": (2, 1, 1)} | launch)


@pytest.mark.parametrize(
    ("thread", "fix"),
    [
        (1, "Put __syncwarp() or __syncthreads() between"),
        (31, "Put __syncwarp()"),
        (32, "Put __syncthreads() between"),
        (1023, "Put __syncthreads()"),
        (1024, "Blocks have no order"),
        (1025, "Blocks have no order"),
    ],
)
def test_the_fix_is_the_nearest_barrier_that_both_threads_share(thread, fix):
    [found] = pair("STG.E [R2.64+0x8], R0", "STG.E [R2.64+0x8], R6", thread, block=(1024, 1, 1))
    who = f"Thread {thread % 1024} of block {thread // 1024}"
    assert found.words.message == (
        f"{who} writes byte 8 of data at 0090, and thread 0 of block 0 writes it at 0080. "
        "Nothing orders the two."
    )
    assert found.words.fix.startswith(fix)


@pytest.mark.parametrize(
    ("thread", "fix"),
    [
        (1023, "Put __syncthreads()"),
        (1024, "Put cluster.sync() between"),
        (1030, "Put cluster.sync() between"),
    ],
)
def test_blocks_of_a_cluster_meet_at_its_barrier(thread, fix):
    [found] = pair(
        "LDS R5, [0x400]",
        "STS [0x400], R0; UCGABAR_ARV; UCGABAR_WAIT",
        thread,
        cluster=(2, 1, 1),
        block=(1024, 1, 1),
    )
    assert found.words.fix.startswith(fix)


@pytest.mark.parametrize(
    ("first", "between", "second", "kind", "words", "fix"),
    [
        (
            "LDGSTS.E [0x400], [R2.64]",
            "",
            "LDS R5, [0x400]",
            "missing-wait",
            "that writes it has not",
            "Commit the copies",
        ),
        (
            "LDGSTS.E [0x400], [R2.64]",
            "",
            "STG.E [R2.64], R0",
            "race",
            "of block 0 reads it",
            "That copy is only",
        ),
        (
            "LDGSTS.E [0x400], [R2.64]",
            "LDGDEPBAR; DEPBAR.LE SB0, 0x0;",
            "LDS R5, [0x400]",
            "race",
            "writes it at 0130.",
            "That copy is only",
        ),
        ("LDS R5, [0x400]", "", "LDGSTS.E [0x400], [R2.64]", "race", "reads it at", "Put __syncthreads()"),
        (
            "LDS R5, [0x400]",
            "",
            "UBLKCP.S.G [UR4], [UR2], UR6",
            "race",
            "reads it at",
            "Let that thread finish",
        ),
        (
            "UBLKCP.S.G [UR4], [UR2], UR6",
            "",
            "LDS R5, [0x400]",
            "missing-wait",
            "the copy at 0130 that writes",
            "Wait for the phase",
        ),
        (
            "UBLKCP.G.S [UR2], [UR4], UR6",
            "",
            "STS [0x400], R0",
            "missing-wait",
            "the copy at 0130 that reads",
            "Commit the bulk group",
        ),
        (
            "RED.E.ADD.STRONG.GPU [R2.64], R0",
            "",
            "LDG.E R5, [R2.64]",
            "race",
            "writes it at",
            "Put __syncthreads()",
        ),
    ],
)
def test_the_fix_follows_the_kind_of_work(first, between, second, kind, words, fix):
    [found] = pair(
        first,
        second,
        between=between,
        start=f"STS [R4+0x400], R0; FENCE.VIEW.ASYNC; NOP; {mbarrier(1)}{BULK}",
    )
    assert (found.kind, words in found.words.message, found.words.fix[: len(fix)]) == (kind, True, fix)


def test_threads_that_write_at_one_row_need_elements_of_their_own():
    [found] = checked("STG.E [R2.64], R0", block=(2, 1, 1))
    assert "and thread 0 of block 0 writes it there too." in found.words.message
    assert (found.rows, found.words.fix[:16]) == ((5,), "Give each thread")


def test_a_product_is_named_as_one():
    source = "UMOV UR4, 0x40; UMOV UR6, 0x40; HGMMA.64x8x16.F32 R24, gdesc[UR4], RZ, !UPT; STS [0x400], RZ"
    [found] = checked(source, block=(128, 1, 1))
    assert "but the product at 0070 that reads it" in found.words.message
    assert found.words.fix.startswith("Wait for the product")


def test_without_source_lines_each_write_has_one_entry():
    reads, writes = "LDG.E R5, [R2.64]", "STG.E [R2.64], R0"
    assert [each.rows for each in pair(writes, f"{reads}; @P1 {reads}")] == [(9, 8)]
    assert [each.rows for each in pair(reads, f"{writes}; @P1 {writes}")] == [(9, 8), (10, 8)]
    found = pair(f"{writes}; @P0 STG.E [R2.64+0x4], R0", "LDG.E.64 R8, [R2.64]")
    assert [(each.rows, each.words.message.split()[7]) for each in found] == [((10, 8), "0"), ((10, 9), "4")]


@pytest.mark.parametrize(
    ("between", "races"),
    [
        ("", False),
        ("NOP;" * 126, False),
        ("NOP;" * 127, True),
        ("@P2 STL [R1], R0;", False),
        ("@P2 STG.E [R2.64], R0;", True),
        ("@P2 STS [R4], R0;", True),
        ("@P2 BAR.SYNC 0x0;", True),
        ("MEMBAR.SC.GPU; @P2 EXIT;", False),
        ("@P2 CALL.ABS.NOINC `(f); @P2 STS [R4], R0;", False),
        ("@P2 EXIT; @P2 STS [R4], R0;", True),
    ],
    ids=lambda each: str(each)[:30],
)
def test_the_load_that_starts_a_loop_of_swaps_may_be_stale(between, races):
    assert bool(checked("LDG.E R8, [R2.64];" + between + CAS)) == races
    assert bool(pair(CAS[:-1], f"LDG.E R8, [R2.64]; {between} @P2 {CAS}")) == races


def test_no_other_access_is_excused_by_a_swap():
    assert checked("LDG.E R8, [R2.64]; ATOMG.E.EXCH.STRONG.GPU PT, R5, [R2.64], R8; @P2 " + CAS)
    assert pair(CAS[:-1], "LDG.E R8, [R2.64]")
    assert pair("ST.E [R2.64], R6", CAS)
    assert pair(CAS[:-1], f"ST.E [R2.64], R6; @P2 {CAS}")


def test_each_store_that_lacks_a_proxy_fence_is_told():
    stores = (
        "ISETP.EQ.AND P2, PT, R0, 0x5, PT; @P2 STS.128 [0x410], RZ; "
        "ISETP.EQ.AND P3, PT, R0, 0x6, PT; @P3 STS.128 [0x420], RZ;"
    )
    source = (
        f"STS.128 [0x400], RZ; FENCE.VIEW.ASYNC; BAR.SYNC 0x0; {stores} BAR.SYNC 0x0; {BULK} UMOV UR6, 0x3;"
    )
    found = pair("NOP", "UBLKCP.G.S [UR2], [UR4], UR6", 1024 + 33, start=source)
    words = (
        "At 0150, background work of thread 33 of block 1 reads shared address {}, which thread {} "
        "of block 1 wrote at {}. No proxy"
    )
    assert [each.words.message.split(" fence")[0] for each in found] == [
        words.format("0x410", 5, "0090"),
        words.format("0x420", 6, "00b0"),
    ]
    assert [(each.kind, each.count, each.rows) for each in found] == [
        ("missing-fence", 1, (21, 9)),
        ("missing-fence", 1, (21, 11)),
    ]
