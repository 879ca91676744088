"""Random accesses against a check of every pair, and which space an access lies in."""

import random

import numpy as np
import pytest

from sassview.analysis.emulation.observer import Access
from sassview.analysis.hazards.races import by_space
from sassview.sass.semantics.effects import Space
from support.emulated import checked, mbarrier, phase, state_of

SIZES = {1: ".U8", 2: ".U16", 4: "", 8: ".64", 16: ".128"}


def only(thread, block=0, predicate="P0"):
    return (
        f"IMAD R6, R7, 0x400, R0; ISETP.EQ.AND {predicate}, PT, R6, {1024 * block + thread:#x}, PT; "
        f"@{predicate} "
    )


def test_a_generic_access_is_parted_by_space():
    state = state_of()
    whole = Access(
        np.arange(8), np.array([0, 255, 256, 0x8FF, 0x900, 0x48FF, 0x4900, 0x9000]), 1, Space.GENERIC
    )
    for wanted, expected in {Space.SHARED: [2, 3], Space.LOCAL: [4, 5], Space.GLOBAL: [6, 7]}.items():
        [(part, chosen)] = by_space(state, whole, wanted)
        assert (part.space, part.threads.tolist(), chosen.tolist()) == (wanted, expected, expected)


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_a_write_races_with_the_unordered_accesses_of_others_to_any_of_its_bytes(shared, seed):
    pick = random.Random(seed)
    for _ in range(5):
        accesses = []
        for writes in pick.choice([(True, False), (False, True), (True, True)]):
            size = pick.choice(list(SIZES))
            accesses.append(
                (
                    pick.choice([(0, 0), (3, 0), (35, 0), (3, 1)]),
                    writes,
                    size,
                    32 + size * pick.randrange(16 // size),
                )
            )
        barrier, rows = pick.choice(["NOP", "NOP", "WARPSYNC.ALL", "BAR.SYNC 0x0"]), []
        for value, (who, writes, size, at) in enumerate(accesses, 1):
            kind, place = ("S", f"[{0x400 + at:#x}]") if shared else ("G.E", f"[R2.64+{at:#x}]")
            access = f"ST{kind}{SIZES[size]} {place}, R8" if writes else f"LD{kind}{SIZES[size]} R8, {place}"
            rows.append(f"MOV R8, {value:#x}; {only(*who)} {access};")
        (first, _, size, at), (second, _, other_size, other_at) = accesses
        overlap = max(at, other_at) < min(at + size, other_at + other_size)
        same_block, same_warp = first[1] == second[1], first[0] // 32 == second[0] // 32
        ordered = (
            (first == second or "BAR" in barrier or ("WARP" in barrier and same_warp))
            if same_block
            else shared
        )
        found = checked(f"{barrier};".join(rows), grid=(2, 1, 1))
        assert [each.kind for each in found] == ["race"] * (overlap and not ordered), rows
        for each in found:
            start = max(at, other_at)
            assert (each.rows, each.thread, each.count) == ((13, 8), second[0] + 1024 * second[1], 1)
            assert (
                f"address {0x400 + start:#x} at" if shared else f"byte {start} of data"
            ) in each.words.message


@pytest.mark.parametrize(
    ("source", "count", "place"),
    [
        ("SHF.R.U32.HI R5, RZ, 0x1, R0; MOV R9, R5; SHF.L.U32 R5, R5, 0x3, RZ; STS.64 [R5+0x400], R8", 0, ""),
        (
            "SHF.R.U32.HI R5, RZ, 0x1, R0; MOV R9, R0; SHF.L.U32 R5, R5, 0x3, RZ; STS.64 [R5+0x400], R8",
            32,
            "Thread 1 of block 0 writes shared address 0x404",
        ),
        (
            (
                "LOP3.LUT R5, R0, 0x3, RZ, 0xc0, !PT; ISETP.EQ.AND P0, PT, R0, 0x3e, PT; @P0 MOV R8, 0x1; "
                "STS.U8 [R5+0x400], R8"
            ),
            1,
            "0x402 at 0080, and thread 58 ",
        ),
        ("STG.E.STRONG.GPU [R2.64], R0", 0, ""),
        (
            "STG.E.STRONG.GPU [R2.64], R0; LDG.E.STRONG.GPU R5, [R2.64]; RED.E.ADD.STRONG.GPU [R2.64], R0",
            0,
            "",
        ),
        (
            "STG.E.STRONG.GPU [R2.64], R0; LDG.E R5, [R2.64]",
            63,
            "Thread 0 of block 0 reads byte 0 of data at 0060, and thread 63 ",
        ),
        ("STG.E [R2.64], RZ; LDG.E.STRONG.GPU R5, [R2.64]", 63, "Thread 0 of block 0 reads"),
        ("STS.128 [0x400], RZ; LDS.128 R8, [0x400]", 63, "reads shared address 0x400"),
        (
            (
                "IMAD R5, R0, 0x10, RZ; LOP3.LUT R6, R5, 0x200, RZ, 0x3c, !PT; STS.128 [R5+0x400], RZ; "
                "ISETP.EQ.AND P0, PT, R0, 0x25, PT; @P0 MOV R11, 0x1; STS.128 [R6+0x400], R8"
            ),
            1,
            "Thread 37 of block 0 writes shared address 0x450",
        ),
        (
            "STS [R4+0x400], R0; BAR.SYNC 0x0; STS [R4+0x400], R0; LDS R5, [R4+0x3f8]",
            62,
            "Thread 32 of block 0 reads shared address 0x478 at 0080, and thread 30 ",
        ),
        (
            "BAR.SYNC 0x0; ISETP.EQ.AND P0, PT, R0, RZ, PT; @P0 STS [0x400], R0; LDS R5, [0x400]",
            63,
            "and thread 0 of block 0 writes it",
        ),
        (
            "LDS R5, [0x400]; STS [R4+0x400], RZ",
            1,
            (
                "Thread 0 of block 0 writes shared address 0x400 at 0060, and thread 62 of block 0 "
                "reads it at 0050."
            ),
        ),
    ],
)
def test_the_threads_of_a_race_are_counted_and_the_farthest_pair_is_told(source, count, place):
    found = [each for each in checked(source, sm=80) if each.kind == "race"]
    assert [place in each.words.message for each in found] == [True] * bool(count)
    assert sum(each.count for each in found) == count


@pytest.mark.parametrize(
    ("first", "second", "races"),
    [("SM", "SM", True), ("GPU", "SM", True), ("GPU", "GPU", False)],
)
@pytest.mark.parametrize("size", ["", ".64"])
def test_an_atomic_for_one_block_races_with_those_of_other_blocks(first, second, races, size):
    def source(thread, block):
        return (
            f"{only(0)} RED.E.ADD{size}.STRONG.{first} [R2.64], R8; "
            f"{only(thread, block)} RED.E.ADD{size}.STRONG.{second} [R2.64], R8"
        )

    found = checked(source(0, 1), grid=(2, 1, 1))
    assert [(each.thread, "scope of a block" in each.words.fix) for each in found] == [(1024, True)] * races
    assert all(
        "writes byte 0 of data at 00a0, and thread 0 of block 0 writes it" in each.words.message
        for each in found
    )
    assert checked(source(1023, 0), block=(1024, 1, 1)) == []


def test_blocks_race_in_one_atomic_that_has_the_scope_of_a_block():
    assert [each.count for each in checked("RED.E.ADD.STRONG.SM [R2.64], R0", grid=(3, 1, 1))] == [128]


SYNC = "UCGABAR_ARV; UCGABAR_WAIT;"
CLUSTERS = {"grid": (12, 1, 1), "cluster": (3, 1, 1), "wave": 6}


@pytest.mark.parametrize("access", ["STS [R5], R0", "LDS R8, [R5]", "SYNCS.ARRIVE.TRANS64.A1T0 RZ, [R5], RZ"])
@pytest.mark.parametrize(
    ("rank", "end", "exits"),
    [
        (2, "", 11),
        (0, "", 9),
        (1, "", None),
        (2, SYNC, None),
        (2, "BAR.SYNC 0x0", 11),
        (2, "UCGABAR_ARV; ISETP.GE.AND P0, PT, R0, 0x20, PT; @P0 UCGABAR_WAIT", None),
    ],
)
def test_a_block_must_not_exit_before_others_have_used_its_shared_memory(access, rank, end, exits):
    found = checked(f"MOV R5, {rank << 24 | 0x7F8:#x}; {only(33, 10)} {access}; {end}", **CLUSTERS)
    words = (
        f"Thread 33 of block 10 accesses the shared memory of block {exits} at 0080, and that block "
        "may have exited by then."
    )
    assert [(each.words.message, each.thread, each.rows) for each in found] == [(words, 10273, (8,))] * bool(
        exits
    )


@pytest.mark.parametrize("target", [0, 2])
@pytest.mark.parametrize(("wait", "kinds"), [("", ["missing-wait"]), (phase(), [])])
def test_a_remote_store_is_complete_with_the_phase_in_its_own_block(target, wait, kinds):
    source = (
        f"{mbarrier(1)} {SYNC} MOV R8, {target << 24 | 0x400:#x}; "
        f"MOV R9, {target << 24 | 0x7F8:#x}; MOV R10, 0x4; {only(5, 10)} STAS [R8.64], R0;"
        f"{only(40, 9 + target)} SYNCS.ARRIVE.TRANS64 RZ, [R9], R10; @!P0 EXIT; "
        f"{wait.replace('0x7f8', 'R9')} LDS R5, [R8]"
    )
    source = source.replace(
        "@P6 SYNCS.EXCH.64 URZ, [0x7f8]",
        "S2UR UR9, SR_CgaCtaId; USHF.L.U32 UR9, UR9, 0x18, URZ; @P6 SYNCS.EXCH.64 URZ, [UR9+0x7f8]",
    )
    assert [each.kind for each in checked(source, **CLUSTERS)] == kinds
