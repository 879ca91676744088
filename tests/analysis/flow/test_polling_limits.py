"""Each rule that tells a wait from work, on both sides of its limit."""

import pytest

from sassview.analysis.flow import polling
from sassview.analysis.flow.polling import Polling
from support.sass import analyse, listing

POLL, PLAIN = "LDG.E.STRONG.GPU R0, desc[UR4][R2.64]", "LDS R0, [R2]"
TEST, STORE = "ISETP.NE.AND P0, PT, R0, RZ, PT", "STG.E desc[UR4][R6.64], R8"
LOCK, EXCHANGE = "ATOMS.CAS R0, [R2], R4, R5", "ATOMS.EXCH R0, [R2], R4"
STEP, COUNT, FLOAT = "IADD3 R2, R2, 0x4, RZ", "IADD3 R10, R10, 0x1, RZ", "FADD R12, R13, R14"
BARRIER, SLEEP = "SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [R2+URZ], RZ", "NANOSLEEP 0x20"


def code(source):
    return listing(source.replace("; ", "\n")).instructions


def looping(body):
    analysis = analyse(f"{body}; @P0 BRA 0x0; EXIT".replace("; ", "\n"))
    return analysis.listing, analysis.flow, analysis.flow.loops[0]


def polls(body):
    found = polling.find(*looping(body))
    assert not (found and found.retries)
    return found and sorted(found.rows)


@pytest.mark.parametrize(
    ("body", "rows"),
    [
        (f"{POLL}; {TEST}", [0]),
        (f"{PLAIN}; {TEST}", [0]),
        (f"LDL R0, [R1]; {TEST}", None),
        (f"LDC R0, c[0x0][R2]; {TEST}", None),
        (f"LDSM.16.M88 R0, [R2]; {TEST}", None),
        (f"{PLAIN}; {TEST}; {STORE}", None),
        (f"{PLAIN}; {TEST}; BAR.SYNC 0x0", None),
        (f"{POLL}; {TEST}; LDS R9, [R8]", [0]),
        (f"{POLL}; {TEST}; BAR.SYNC 0x0", [0]),
        (f"{POLL}; {TEST}; BAR.SYNC 0x0; {STORE}", None),
        (f"{POLL}; {TEST}; {FLOAT}; ATOMS.EXCH R9, [R8], R4; {STORE}", [0, 3]),
        (f"{POLL}; {TEST}; HMMA.16816.F32 R12, R4, R8, RZ", None),
        (f"{LOCK}; {TEST}", [0]),
        (f"{EXCHANGE}; {TEST}; MOV R4, R0", [0]),
        (f"CS2R R0, SR_CLOCKLO; {TEST}", [0]),
        (f"S2R R0, SR_TID.X; {TEST}", None),
        (BARRIER, [0]),
        (f"SYNCS.ARRIVE.TRANS64.A1T0 R0, [R2+URZ], RZ; {TEST}", None),
        (f"NOP; {SLEEP}", [1]),
        (f"{SLEEP}; {POLL}", [1]),
        (f"{SLEEP}; {PLAIN}", [1]),
        (f"NOP; {TEST}; S2R R0, SR_TID.X; VOTE.ANY P0, P0", None),
        # What is read must decide a branch; without a mark, one that leaves the loop.
        (POLL, None),
        (f"{POLL}; IADD3 R9, R0, 0x1, RZ", None),
        (f"{POLL}; {TEST}; ISETP.NE.AND P0, PT, R9, RZ, PT", None),
        (f"{POLL}; {TEST}; @P1 ISETP.NE.AND P0, PT, R9, RZ, PT", [0]),
        (f"{POLL}; {TEST}; @P0 MOV R9, RZ; ISETP.NE.AND P0, PT, R9, RZ, PT", [0]),
        (f"{TEST}; MOV R0, R9; {POLL.replace('R0', 'R9')}", [2]),
        (f"{POLL}; ISETP.NE.AND P1, PT, R0, RZ, PT; @P1 BRA 0x40; NOP", [0]),
        (f"{PLAIN}; ISETP.NE.AND P1, PT, R0, RZ, PT; @P1 BRA 0x40; NOP", None),
        (f"{PLAIN}; ISETP.NE.AND P1, PT, R0, RZ, PT; @P1 EXIT", [0]),
        (f"{POLL}; B2R.RESULT RZ, P0", [0]),
        (f"@P1 BRA 0x20; {POLL}; {TEST}", [1]),
        (f"@P1 BRA 0x30; {POLL}; BRA 0x40; MOV R0, RZ; {TEST}", [1]),
        (f"MOV R0, RZ; @P1 BRA 0x40; NOP; BRA 0x50; {POLL}; {TEST}", [4]),
        # No address may move from one trip to the next.
        (f"{POLL}; {TEST}; {STEP}", None),
        (f"{BARRIER}; {STEP}", None),
        (f"{POLL}; {TEST}; {COUNT}; TLD.LZ RZ, R20, R9, 0x0, 0x58, 1D, 0x1", [0]),
        (f"{POLL}; {TEST}; {COUNT}; TLD.LZ RZ, R20, R10, 0x0, 0x58, 1D, 0x1", None),
        (f"{POLL}; {TEST}; {COUNT}; STL [R10], R8", [0]),
        (f"{POLL}; {TEST}; {COUNT}; STS [R8], R10", [0]),
        (f"{POLL}; {TEST}; LDS R9, [R0]", None),
        (f"{PLAIN}; LDS R0, [R0]; {TEST}", [0, 1]),
        (f"{PLAIN}; {TEST}; MOV R2, R0", None),
        (f"MOV R2, R9; {POLL}; {TEST}; {STEP}", [1]),
        (f"{POLL}; {TEST}; MOV R2, R9; MOV R9, R8", [0]),
        (f"{COUNT}; ISETP.NE.AND P1, PT, R10, RZ, PT; @P1 {BARRIER}", [2]),
        (f"{COUNT}; ISETP.NE.AND P2, PT, R10, RZ, PT; MOV R2, RZ; @!P2 MOV R2, R9; {POLL}; {TEST}", [4]),
        (f"@P1 MOV R2, R9; @P1 {POLL}; {TEST}", [1]),
        (f"@P1 MOV R2, R9; @P1 MOV R3, R9; @P1 MOV R2, R9; @P1 {POLL}; {TEST}", [3]),
        (f"@P1 MOV R2, R9; @P2 {POLL}; {TEST}", None),
        (f"@P1 MOV R2, R9; {COUNT}; @P1 {POLL}; {TEST}", [2]),
        (f"@P1 MOV R2, R9; {COUNT}; MOV R2, R10; @P1 {POLL}; {TEST}", None),
    ],
)
def test_a_wait_reads_one_place_until_that_lets_it_leave(body, rows):
    assert polls(body) == rows


@pytest.mark.parametrize(
    ("wait", "line", "most"),
    [
        (f"{POLL}; {TEST}", "NOP", 64 + 24 - 3),
        (f"{POLL}; {POLL}; {POLL}; {TEST}", "NOP", 64 + 3 * 24 - 5),
        ("; ".join([POLL] * 20 + [TEST]), "NOP", 400 - 22),
        (f"{POLL}; {TEST}", COUNT, 8 + 6),
        (f"{POLL}; {POLL}; {POLL}; {TEST}", COUNT, 8 + 3 * 6),
        (f"{POLL}; {TEST}", STORE, 2),
        (f"{LOCK}; {TEST}", STORE, 6),
        (f"ATOMS.ADD R0, [R2], RZ; {TEST}", STORE, 2),
        (f"{POLL}; {TEST}", FLOAT, 4),
        (f"{POLL}; {TEST}", "FADD R12, R12, R14", 0),
        (f"{POLL}; {TEST}; ATOMS.ADD R9, [R8], R4", "IADD3 R11, R9, 0x1, RZ", 8 + 2 * 6),
    ],
)
def test_a_wait_does_only_so_much_else(wait, line, most):
    assert [bool(polls(wait + f"; {line}" * count)) for count in (most, most + 1)] == [True, False]


@pytest.mark.parametrize(
    ("atomic", "waits"),
    [("ADD R9, [R8], RZ", True), ("EXCH R9, [R8], R4", True), ("ADD R9, [R8], R4", False)],
)
def test_only_a_ticket_differs_on_each_trip(atomic, waits):
    assert bool(polls(f"{POLL}; {TEST}; ATOMS.{atomic}; FADD R12, R9, R14")) is waits


@pytest.mark.parametrize("value", ["LDS R4, [R8]", POLL.replace("R0", "R4"), "IADD3 R5, R0, 0x1, RZ"])
def test_a_swap_of_what_was_read_is_a_retry(value):
    assert polling.find(*looping(f"{value}; {LOCK}; {TEST}")) == Polling(frozenset({1}), retries=True)


def test_a_lock_whose_address_is_loaded_is_no_retry():
    assert polls(f"LDS R2, [R8]; {LOCK}; {TEST}") == [1]


@pytest.mark.parametrize(
    ("line", "floating", "volatile"),
    [
        ("DFMA R0, R2, R4, R6", True, False),
        ("HFMA2 R0, -RZ, RZ, 0, 0", False, False),
        ("FADD R0, R2, -RZ", True, False),
        (POLL, False, True),
        (PLAIN, False, False),
        ("STG.E.STRONG.GPU desc[UR4][R6.64], R8", False, False),
    ],
)
def test_arithmetic_and_volatile_loads_are_told_from_their_lookalikes(line, floating, volatile):
    [each] = code(line)
    assert (polling.is_floating(each), polling.is_volatile(each)) == (floating, volatile)


def test_a_loop_of_both_votes_and_nothing_else_only_reconverges():
    votes, rest = (
        "VOTE.ANY R0, PT, PT; VOTEU.ANY UR4, UPT, PT",
        "LOP3.LUT R0, R0, R2, RZ, 0xc0, !PT; YIELD; NOP",
    )
    sources = votes, f"{votes}; {rest}; BRA 0x0", f"{votes}; {COUNT}", f"VOTE.ANY R0, PT, PT; {rest}"
    assert [polling.only_reconverges(code(each)) for each in sources] == [True, True, False, False]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"{POLL}; {BARRIER}; {STEP}; LDC R0, c[0x0][R2]; LDL R0, [R1]; BRA 0x0", True),
        ("; ".join([STEP] * 32), True),
        ("; ".join([STEP] * 33), False),
        *((each, False) for each in (PLAIN, STORE, FLOAT, "CALL.ABS.NOINC 0x0")),
    ],
)
def test_the_rows_around_a_wait_may_only_step_to_the_next(source, expected):
    assert polling.only_steps(code(source)) is expected


@pytest.mark.parametrize(
    ("body", "rows"),
    [
        (f"{BARRIER}; @!P0 BRA 0x0; {STEP}", {0}),
        (f"{BARRIER}; @P1 EXIT; @P1 EXIT; @!P0 BRA 0x0; {STEP}", {0}),
        (f"{BARRIER}; @!P0 BRA 0x0; {POLL}; {TEST}; @P0 BRA 0x0; {STEP}", {0, 2}),
        (f"{BARRIER}; {STEP}; @!P0 BRA 0x0; NOP", set()),
        (BARRIER, set()),
    ],
)
def test_a_wait_may_share_the_header_of_a_working_loop(body, rows):
    assert polling.at_header(*looping(body)) == rows


@pytest.mark.parametrize(("step", "rows"), [("NOP", {300}), (STEP, set())])
def test_a_loop_after_hundreds_of_blocks_is_judged_alike(step, rows):
    body = [BARRIER, step, "@!P0 BRA 0x12c0", STEP, "@P1 BRA 0x12c0"]
    analysis = analyse("\n".join([*["@P2 EXIT"] * 300, *body, "EXIT"]))
    assert polling.at_header(analysis.listing, analysis.flow, analysis.flow.loops[0]) == rows
