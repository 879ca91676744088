"""Which uses of memory that nothing has written are hazards, and what is said of them."""

import pytest

from sassview.analysis.emulation.setup import Buffer
from sassview.analysis.hazards.checker import Checker
from support.emulated import START, checked, ran, shared_of
from support.machine import data, held

OWN = "IMAD.WIDE R2, R0, 0x10, R2; IMAD R4, R0, 0x10, RZ; LDC R1, c[0x0][0x28];"
LOAD, STORE, LOCAL = "LDS R5, [R4+0x400];", "STG.E [R2.64], R5;", "LDL R5, [R1+-0x100];"
FEW = "ISETP.LT.AND P0, PT, R0, 0x5, PT;"


def told(source, **launch):
    return [(each.words.message.split()[5], each.count) for each in checked(OWN + source, **launch)]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (LOAD + STORE, [("stores", 64)]),
        (FEW + LOAD + "@P0 " + STORE, [("stores", 5)]),
        (FEW + "@P0 " + LOAD + STORE, [("stores", 5)]),
        (FEW + LOAD + "@P0 MOV R5, RZ;" + STORE, [("stores", 59)]),
        (FEW + LOAD + "SEL R5, R5, RZ, P0;" + STORE, [("stores", 5)]),
        (FEW + "@P0 STS [R4+0x400], R0;" + LOAD + STORE, [("stores", 59)]),
        (LOAD + "MOV R6, R5; IADD3 R5, R5, -R6, RZ;" + STORE, []),
        (LOAD + "MOV R6, R5; MOV R5, RZ; MOV R8, R6; MOV R6, RZ; STG.E [R2.64], R8", [("stores", 64)]),
        (LOAD + "MOV R6, R5; ATOMS.EXCH R5, [R4+0x404], RZ;" + STORE, []),
        (LOAD + "MOV R6, R5; ATOMS.EXCH R5, [R4+0x404], RZ; STG.E [R2.64], R6", [("stores", 64)]),
        (LOAD + "FMUL R5, R5, RZ;" + STORE, []),
        (LOAD + "ISETP.NE.AND P1, PT, R5, RZ, PT; @P1 EXIT; @P1 EXIT", [("branches", 64)]),
        (LOAD + "ISETP.NE.AND P1, PT, R5, RZ, PT; EXIT P1", [("branches", 64)]),
        (LOAD + "ISETP.NE.AND P1, PT, R5, RZ, PT; @P1 MOV R6, 0x1", []),
        (LOAD + "ISETP.NE.AND P1, PT, R5, RZ, PT; @P1 MOV R6, 0x1; STG.E [R2.64], R6", [("stores", 64)]),
        (LOAD + "ISETP.NE.AND P1, PT, R5, RZ, PT; @P1 STG.E [R2.64], R0", [("branches", 64)]),
        (LOAD + "ISETP.EQ.AND P1, PT, R5, 0x1, PT; @P1 EXIT", []),
        (FEW + LOAD + "@P0 LDS R6, [R5+0x400];" + STORE, [("makes", 5)]),
        (FEW + "@P0 " + LOAD + "@!P0 LDS R6, [R5+0x400]", []),
        (LOAD + "LDS R6, [R4+0x404]; LDS R8, [R5+0x400]; STG.E [R2.64], R6", [("makes", 64), ("stores", 64)]),
        (FEW + "@P0 " + LOAD + "RED.E.ADD.STRONG.GPU [R2.64], R5", [("uses", 5)]),
        (FEW + "@P0 LDS R10, [R4+0x400]; ATOMG.E.EXCH.128.STRONG.GPU PT, R12, [R2.64], R8", [("uses", 5)]),
        (FEW + "@P0 " + LOAD + "@P0 EXIT; SHFL.IDX PT, R5, R5, 0x1f, 0x1f;" + STORE, []),
        (FEW + "@P0 " + LOAD + "SHFL.IDX PT, R5, R5, RZ, 0x1f;" + STORE, [("stores", 32)]),
        (LOAD + "STS [R4+0x404], R5; STS [R4+0x400], R0;" + LOAD + STORE, []),
        (FEW + "@P0 " + LOAD + "STS [R4+0x404], R5; LDS R5, [R4+0x404];" + STORE, [("stores", 5)]),
        ("ATOMS.ADD RZ, [R4+0x400], R0;" + LOAD + STORE, [("stores", 64)]),
        ("ATOMS.EXCH RZ, [R4+0x400], R0;" + LOAD + STORE, []),
        ("STS.64 [R4+0x408], RZ; LDS.128 R8, [R4+0x400]; STG.E.64 [R2.64], R10", []),
        ("STS.64 [R4+0x408], RZ; LDS.128 R8, [R4+0x400]; STG.E [R2.64], R9", [("stores", 64)]),
        (FEW + "@P0 UMOV UR4, 0x400; UMOV UR5, 0x2; @P0 UBLKCP.G.S [UR2], [UR4], UR5", [("reads", 1)]),
        # Padding is copied as it is, after bytes that are set or from the stack to the middle of 8 bytes.
        ("STS.U8 [R4+0x400], R0;" + LOAD + STORE, []),
        ("STS.U8 [R4+0x401], R0;" + LOAD + STORE, [("stores", 64)]),
        ("STS.U8 [R4+0x400], R0;" + LOAD + "IMAD R5, R5, 0x2, RZ;" + STORE, [("stores", 64)]),
        (LOCAL + STORE, [("stores", 64)]),
        (
            LOCAL
            + (
                "STG.E [R2.64+0x4], R5; STG.E [R2.64+0xc], R5; STG.E.U8 [R2.64+0x7], R5; "
                "STG.E.U8 [R2.64+0x1], R5"
            ),
            [],
        ),
        (LOCAL + "STG.E [R2.64+0x8], R5", [("stores", 64)]),
        (LOAD + "STG.E [R2.64+0x4], R5", [("stores", 64)]),
    ],
)
def test_a_hazard_is_a_difference_that_reaches_global_memory_an_address_or_a_branch(source, expected):
    assert told(source) == expected


@pytest.mark.parametrize(
    ("sm", "address", "unset"),
    [
        (90, 0, False),
        (90, 0x1FF, False),
        (90, 0x400, True),
        (100, 0x40, False),
        (90, 0x7FF, True),
        (89, 0, True),
        (80, 0x3FF, True),
        (80, 0x7FF, True),
        (80, 0x800, False),
    ],
)
def test_the_systems_part_of_shared_memory_counts_as_set(sm, address, unset):
    source = (
        f"MOV R9, c[0x0][{0x124 if sm < 90 else 0x210:#x}]; LDS.U8 R5, [{address:#x}]; "
        "ISETP.NE.AND P1, PT, R5, RZ, PT; @P1 EXIT"
    )
    assert [each.count for each in checked(source, sm=sm, grid=(5, 1, 1), wave=3)] == [320] * unset


@pytest.mark.parametrize(
    ("source", "rows", "what", "fix"),
    [
        (LOAD + STORE, (9, 8), "shared address 0x400", "Shared memory does not"),
        (LOCAL + STORE, (9, 8), "a part of the stack", "Give the local array"),
        ("LDL R5, [R1+-0x8];" + STORE, (9, 8), "a part of the stack", "Give the local array"),
        (
            "STS.U16 [R4+0x404], R0; LDS R5, [R4+0x404]; SHF.R.U32.HI R5, RZ, 0x10, R5;" + STORE,
            (11, 9),
            "shared address 0x406",
            "Shared",
        ),
        (
            LOAD + "IADD3 R5, R5, R5, RZ; STL [R1+-0x100], R5;" + LOCAL + STORE,
            (12, 8),
            "shared address 0x400",
            "Shared",
        ),
        (
            LOAD + "STS [R4+0x404], R5; LDS R5, [R4+0x408];" + STORE,
            (11, 10),
            "shared address 0x408",
            "Shared",
        ),
        (
            "LDS R6, [R4+0x404]; LDS R8, [R4+0x408];" + LOAD + STORE.replace("R5", "R8"),
            (11, 9),
            "shared address 0x408",
            "Shared",
        ),
    ],
)
def test_the_load_that_a_value_comes_from_is_named(source, rows, what, fix):
    [found] = checked(OWN + source)
    assert found.words.message == (
        f"Thread 0 of block 0 stores a value at {16 * rows[0]:04x} that depends on the load at "
        f"{16 * rows[1]:04x} "
        f"from {what}, which nothing has written."
    )
    assert (found.kind, found.rows, found.words.fix[: len(fix)]) == ("uninitialised", rows, fix)


@pytest.mark.parametrize(
    ("source", "byte", "count"),
    [
        ("LDG.E R5, [R2.64]", 0, 64),
        (FEW + "@P0 STG.E.64 [R2.64], RZ; LDG.E R5, [R2.64+0x4]", 84, 59),
        ("STG.E [R2.64], R0; LDG.E.128 R8, [R2.64]", 4, 64),
        ("RED.E.ADD.STRONG.GPU [R2.64+0xc], R0", 12, 64),
        ("ATOMG.E.EXCH.STRONG.GPU PT, R5, [R2.64], R0; LDG.E R5, [R2.64]", 0, 0),
    ],
)
def test_in_global_memory_the_read_itself_is_the_hazard(source, byte, count):
    found = checked(OWN + source, data=Buffer("data", 1024, unset=True))
    words = (
        f"Thread {byte // 16} of block 0 reads byte {byte} of data, which nothing has written.",
        "Write it first.",
    )
    assert [(each.words, each.count) for each in found] == [(words, count)] * bool(count)


def test_what_is_set_stays_so_when_the_heap_grows():
    malloc = "MOV R4, 0x20000; MOV R5, RZ; CALL.ABS.NOINC `(malloc);"
    source = (
        f"STS [0x400], R0; {malloc} STG.E [R4.64], R0; MOV R8, R4; MOV R9, R5; {malloc} STG.E [R4.64], R0;"
    )
    found = checked(
        source + "LDS R6, [0x400]; STG.E [R2.64], R6; LDG.E R6, [R8.64]; LDG.E R6, [R4.64+0x4]",
        block=(1, 1, 1),
    )
    assert [each.rows for each in found] == [(19,)]


def test_following_a_difference_leaves_no_trace_in_the_run():
    source = (
        START
        + OWN
        + FEW
        + LOAD
        + (
            "IADD3 R6, R5, 0x3, RZ; @P0 MOV R6, R0; STS [R4+0x404], R6; LDS R8, [R4+0x404]; "
            "STG.E [R2.64], R8; LDS R9, [R5+0x404]"
        )
    )
    first, second = (
        [shared_of(each).tolist(), data(each).tolist(), *(held(each, bit) for bit in range(10))]
        for each in (ran(source), ran(source, Checker))
    )
    assert first == second


def test_a_product_of_unset_factors_is_unset():
    source = (
        "UMOV UR4, 0x40; UMOV UR6, 0x40; IGMMA.64x8x32.S8.S8 R24, gdesc[UR4], RZ, !UPT, gsb0; "
        "WARPGROUP.DEPBAR.LE gsb0, 0x0; STG.E [R2.64], R24"
    )
    assert told(source, block=(128, 1, 1), data=bytes(2048)) == [("stores", 128)]
