"""A bad address, worked back from a stopped thread. Each expected number is summed by hand."""

from dataclasses import replace

import pytest

from sassview.analysis.crash import between, culprit
from sassview.analysis.crash.chain import Chain, space_of
from sassview.analysis.crash.snapshot import Snapshot
from sassview.sass import registers
from sassview.sass.instruction import decode
from support import sass

POINTER = 0x7F00_0000_1000
GATHER = """
    S2R R0, SR_TID.X
    S2R R3, SR_CTAID.Y
    IMAD R0, R3, c[0x0][0x0], R0
    LDC.64 R2, c[0x0][0x210]
    IMAD.WIDE R2, R0, 0x4, R2
    LDG.E R4, [R2.64]
    MOV R5, R4
    LDC.64 R6, c[0x0][0x210]
    IMAD.WIDE R6, R5, 0x8, R6
    LDG.E.64 R6, [R6.64+0x10]
    EXIT
"""


def stopped(fault, held=None, overwritten="", **more):
    known = {
        "block": (0, 2, 0),
        "thread": (5, 0, 0),
        "lane": 5,
        "constants": {0: 64, 0x210: POINTER & 0xFFFFFFFF, 0x214: POINTER >> 32},
        "registers": {registers.BIT_OF[name]: value for name, value in (held or {}).items()},
        "overwritten": sum(1 << registers.BIT_OF[name] for name in overwritten.split()),
    }
    return Snapshot(
        row=fault, fault_row=fault, across=lambda _: {}, active=1, present=1, frames=[], **known | more
    )


def chain(source, *place, **more):
    analysis = sass.analyse(source)
    return Chain(analysis.listing, analysis.flow, analysis.life_ranges, stopped(*place, **more))


def test_an_overwritten_address_is_computed_again_through_a_load():
    memory = {POINTER + 4 * 133: -3 & 0xFFFFFFFF}
    found = chain(GATHER, 9, {"R6": 1, "R7": 1}, "R6 R7", read=lambda _, address, size: memory.get(address))
    assert found.address(5) == ("global", POINTER + 4 * 133)
    assert found.address(9) == ("global", POINTER - 24 + 16)
    steps = dict(found.steps())
    assert list(steps) == [5, 7, 8]  # the copy is left out, and the load ends the chain
    assert (steps[5], steps[8]) == ({4: 0xFFFFFFFD}, {6: 0x1000 - 24, 7: 0x7F00})


def test_without_the_memory_it_is_unknown_unless_a_register_still_holds_the_value():
    assert chain(GATHER, 9, {"R6": 1, "R7": 1}, "R6 R7").address(9) is None
    assert chain(GATHER, 9, {"R4": 2}, "R6 R7").address(9) == ("global", POINTER + 32)
    assert chain(GATHER, 9, {"R6": 8, "R7": 1}).address(9) == ("global", (1 << 32) + 24)
    assert chain(GATHER, 9).address(8) is None


@pytest.mark.parametrize(
    "middle",
    [
        "@P0 MOV R2, 0x40",
        "@P0 BRA `(.L_x_0)\nMOV R2, 0x40\n.L_x_0:",
        ".L_x_0:\nIADD3 R2, R2, 0x4, RZ\n@P0 BRA `(.L_x_0)",
        "SHFL.IDX PT, R2, R2, RZ, 0x1f",
        "FOO R2, R2",
        "LDS.U8 R2, [RZ]",
    ],
)
def test_a_writer_that_may_not_be_the_last_or_that_is_not_followed_gives_no_value(middle):
    source = f"MOV R2, 0x10\n{middle}\nLDS R2, [R2+0x4]\nEXIT"
    fault = len(sass.listing(source)) - 2
    assert chain(source, fault, {"R2": 7}, "R2", read=lambda *_: 0).address(fault) is None
    assert chain(source, fault, {"R2": 7}).address(fault) == ("shared", 11)


def test_a_carry_reaches_the_upper_word():
    source = """
        IADD3 R2, P0, R4, -0x8, RZ
        IADD3.X R3, R5, -0x1, RZ, P0, !PT
        ST.E [R2.64], R0
        EXIT
    """
    assert chain(source, 2, {"R4": 4, "R5": 2}, "R2 R3 P0").address(2) == ("global", 0x1_FFFF_FFFC)
    window = {"shared": range(2 << 32, 3 << 32)}
    assert chain(source, 2, {"R4": 12, "R5": 2}, "R2 R3 P0", windows=window).address(2) == ("shared", 4)


@pytest.mark.parametrize(
    ("guard", "value", "skipped"), [("@P0", 0, True), ("@P0", 1, False), ("@!P0", 1, True), ("", 0, False)]
)
def test_a_false_guard_clears_a_thread(guard, value, skipped):
    assert chain(f"{guard} STS [R0], R1\nEXIT", 0, {"P0": value}).skipped() == skipped


def test_a_warp_runs_on_until_it_needs_what_the_fault_loads():
    analysis = sass.analyse("""
        .L_x_0:
        LDG.E R0, [R2.64]
        @P1 BRA `(.L_x_1)
        IADD3 R6, R0, 0x1, RZ
        .L_x_1:
        MOV R4, 0x1
        MOV R5, 0x1
        @P0 BRA `(.L_x_0)
        EXIT
    """)

    def written(stop):
        return sass.spelled(
            between.since_fault(analysis.listing, analysis.flow, analysis.life_ranges, 0, stop)
        )

    assert (written(1), written(4)) == ("R0", "R0 R4")
    assert (
        between.since_fault(analysis.listing, analysis.flow, analysis.life_ranges, 0, None)
        == between.EVERYTHING
    )


@pytest.mark.parametrize(
    ("addresses", "exists", "guilty"),
    [
        ([POINTER, POINTER + 2, 0], None, 1),
        ([POINTER, POINTER + 4, 8], None, 2),
        ([POINTER, POINTER + (1 << 30), POINTER + 8], None, 1),
        ([POINTER, POINTER + 4, POINTER + 8], POINTER + 8, 2),
        ([POINTER, POINTER + 4], POINTER + 8, None),
    ],
)
def test_the_thread_to_blame(addresses, exists, guilty):
    analysis = sass.analyse("LDG.E R0, [R2.64]\nEXIT")
    threads = [
        stopped(
            0,
            {"R2": each & 0xFFFFFFFF, "R3": each >> 32},
            lane=lane,
            exists=lambda _, at: exists and at < exists,
        )
        for lane, each in enumerate(addresses)
    ]
    found = culprit.among(analysis.listing, analysis.flow, analysis.life_ranges, threads)
    assert (found and found.lane) == guilty


F = "CALL.REL.NOINC `($k$f)"


def at_store(source, held=None, overwritten="R2", **more):
    """The chain of the first STS."""
    source = source.replace(";", "\n")
    fault = [each.opcode for each in sass.listing(source).instructions].index("STS")
    return chain(source, fault, held, overwritten, **more)


@pytest.mark.parametrize(
    ("code", "address"),
    [
        ("S2R R2, SR_TID.Z", 3),
        ("S2R R2, SR_CTAID.Y", 2),
        ("S2R R2, SR_LANEID", 5),
        ("S2R R2, SR_VIRTUALSMID", 77),
        ("S2R R2, SR_CLOCKLO", None),
        ("MOV R2, c[0x0][0x0]", 64),
        ("MOV R2, c[0x0][0x4]", None),
        ("SEL R2, R4, 0x9, P0", 8),
        ("SEL R2, R4, 0x9, P1", 9),
        ("ISETP.NE.AND P2, PT, R4, RZ, PT;SEL R2, R4, 0x9, P2", 8),
        ("R2UR UR4, R4;MOV R2, UR4", 8),
        ("VOTE.ANY R2, PT, P0", None),
        ("LDS R2, [R4]", 1008),
        ("LDS R2, [R5]", None),
        ("LDS.U16 R2, [R4]", None),
        ("LDSM.16.M88 R2, [R4]", None),
        ("LDS.128 R8, [R4];MOV R2, R11", 1020),
        ("IADD3 R2, R4, 0x1, RZ;MOV R4, RZ", None),
        ("MOV R4, 0x3;IADD3 R2, R4, 0x1, RZ;MOV R4, 0x5", 4),
        (f"MOV R2, 0x3;{F}", None),
        (f"MOV R2, 0x3;NOP;{F};NOP", None),
        (f"{F};MOV R2, 0x3", 3),
        (f"MOV R6, 0x3;{F};MOV R2, R6", 3),
        ("MOV R2, RZ" + ";IADD3 R2, R2, 0x1, RZ" * 59, 59),
        ("MOV R2, RZ" + ";IADD3 R2, R2, 0x1, RZ" * 60, None),
    ],
    ids=lambda each: str(each)[-50:],
)
def test_what_an_address_is_computed_from(code, address):
    found = at_store(
        f"{code};STS [R2], RZ;EXIT;$k$f:;MOV R2, RZ;RET",
        {"R2": 99, "R4": 8, "P0": 1, "P1": 0},
        thread=(1, 2, 3),
        specials={"SR_VIRTUALSMID": 77},
        read=lambda space, at, size: 1000 + at if (space, size) == ("shared", 4) else None,
    )
    assert found.address(found.fault) == (address and ("shared", address))


def test_a_writer_in_a_loop_may_have_run_again_since_its_reader():
    source = ".L_0:;MOV R4, 0x3;@P0 BRA `(.L_1);MOV R2, R4;BRA `(.L_0);.L_1:;STS [R2], RZ;EXIT"
    assert at_store(source).address(4) is None


@pytest.mark.parametrize(
    ("text", "space", "address"),
    [
        ("LDG.E R0, [R2.64]", "global", ("global", 0x1_0000_0024)),
        ("LD.E R0, [R2.64]", "global", ("local", 0x1C)),
        ("LDL R0, [R2]", "local", ("local", 0x24)),
        ("LDGSTS.E [R4], [R2.64]", "global", ("global", 0x1_0000_0024)),
        ("NOP", "global", None),
    ],
)
def test_the_space_of_an_access(text, space, address):
    windows = {"shared": range(64), "local": range(0x1_0000_0008, 0x2_0000_0000)}
    found = chain(f"{text}\nEXIT", 0, {"R2": 0x24, "R3": 1, "R4": 8}, windows=windows)
    assert (space_of(decode(text, 90)), found.address(0), found.steps()) == (space, address, [])


@pytest.mark.parametrize(
    ("code", "held", "steps"),
    [
        ("IADD3 R4, P0, RZ, 0x3, RZ;IADD3.X R2, R4, RZ, RZ, P0, !PT", {}, {0: {4: 3}, 1: {2: 3}}),
        ("ISETP.EQ.AND P0, PT, RZ, RZ, PT;SEL R2, RZ, 0x9, P0", {}, {0: {256: 1}, 1: {2: 0}}),
        ("MOV R4, 0x3;@P0 MOV R4, 0x5;MOV R2, R4", {}, {0: {4: 3}, 1: {}}),
        ("NOP;MOV R4, 0x3;@P0 MOV R4, 0x5;MOV R2, R4", {}, {1: {4: 3}, 2: {}}),
        ("MOV R4, 0x3;@P0 MOV R2, R4", {"R2": 3}, {0: {4: 3}, 1: {}}),
        ("MOV R2, 0x3;@P0 BRA `(.L_0);MOV R2, 0x5;.L_0:", {}, {0: {2: 3}, 2: {}}),
        ("@P0 BRA `(.L_0);LDS R2, [RZ];.L_0:", {"R2": 6}, {1: {2: 6}}),
        ("UMOV UR4, 0x3;MOV R2, UR4", {}, {0: {276: 3}, 1: {2: 3}}),
        (
            "MOV R2, RZ" + ";IADD3 R2, R2, 0x1, RZ;MOV R2, R2" * 17,
            {},
            {2 * n - 1: {2: n} for n in range(2, 18)},
        ),
    ],
    ids=lambda each: str(each)[-50:],
)
def test_the_steps_and_their_results(code, held, steps):
    assert dict(at_store(f"{code};STS [R2], RZ;EXIT", held, "").steps()) == steps


def test_the_faulting_load_is_no_step_of_its_own_address():
    assert chain("MOV R2, 0x4\n.L_0:\nLDS R2, [R2]\nBRA `(.L_0)", 1).steps() == [(0, {2: 4})]


def blamed(text, addresses, **more):
    analysis = sass.analyse(f"{text}\nEXIT")
    threads = [
        stopped(0, {"R2": each % 2**32, "R3": each >> 32, "P0": lane > 0}, lane=lane, **more)
        for lane, each in enumerate(addresses)
    ]
    found = culprit.among(analysis.listing, analysis.flow, analysis.life_ranges, threads)
    return found and found.lane


@pytest.mark.parametrize(
    ("text", "addresses", "guilty"),
    [
        ("LDG.E R0, [R2.64]", [2**24 + 4, 2**24, 2**24 - 4], 2),
        ("LDG.E.U8 R0, [R2.64]", [2**24 + 1, 2**24 - 1], 1),
        ("LDG.E.64 R0, [R2.64]", [POINTER + 8, POINTER + 4], 1),
        ("LDS R0, [R2]", [0, 4, 6], 2),
        ("@P0 LDS R0, [R2]", [1, 4, 2], 2),
        ("LDS R0, [R4]", [1], None),
        ("NOP", [1], None),
    ],
)
def test_a_misaligned_or_nearly_null_address_is_bad_anywhere(text, addresses, guilty):
    assert blamed(text, addresses, exists=lambda *_: True) == guilty


@pytest.mark.parametrize(
    ("mebibytes", "pointers", "guilty"),
    [
        ([0, 1.99, 0], {0x210: 0}, 0),
        ([0, 2, 0], {0x210: 0}, 1),
        ([0, 0, -9, 5], {}, 2),
        ([0, 0, 90, 5], {0x210: 0, 0x218: 90}, 3),  # the far one is in another buffer
        ([0, 0, 90, 5], {0x210: 0, 0x21C: 90}, 2),  # no pointer lies at such an offset
        ([0, 40, 40], {0x210: 0}, 1),  # most of the warp is astray
        ([0, 40, 40, -9], {0x210: 0}, 1),
        ([-9, 0, 40, 40, 40], {0x210: 0}, 0),
    ],
)
def test_where_memory_is_unknown_the_farthest_thread_is_blamed(mebibytes, pointers, guilty):
    base, constants = 0x7F00_4000_0000, {}
    for offset, each in pointers.items():
        constants[offset + 4], constants[offset] = divmod(base + each * 2**20, 2**32)
    addresses = [base + int(each * 2**18) * 4 for each in mebibytes]
    assert blamed("LDG.E R0, [R2.64]", addresses, constants=constants) == guilty


def test_a_snapshot_is_plain_unless_told_otherwise():
    found = Snapshot(
        block=(0, 0, 0),
        thread=(0, 0, 0),
        lane=0,
        row=0,
        registers={},
        across=dict,
        active=1,
        present=1,
        frames=[],
        constants={},
    )
    assert (found.bystander, found.overwritten, found.changed) == (False, 0, 0)
    assert len({found, replace(found)}) == 2
    analysis = sass.analyse("LDS R0, [RZ]\nEXIT")
    assert culprit.among(analysis.listing, analysis.flow, analysis.life_ranges, [found]) is None


def test_far_into_a_function_a_loop_gives_the_values_of_its_last_iteration():
    loop = ".L_0:;MOV R4, 0x3;@P0 MOV R4, 0x5;IADD3 R2, R4, 0x1, RZ;STS [R2], RZ;MOV R4, RZ;@P0 BRA `(.L_0)"
    found = at_store("NOP;" * 300 + loop + ";EXIT", {"R4": 5})
    assert found.address(303) == ("shared", 6)
    assert found.steps() == [(300, {4: 3}), (301, {}), (302, {2: 6})]
