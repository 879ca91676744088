"""Each kernel of stalls.cu waits in one way, which its source tells."""

import csv

import pytest

from support import recorded
from support.cli import run

KERNELS = [
    ("products", "barrier", "HGMMA", "waits for its own wgmma"),
    ("copies", "long_scoreboard", "LDGSTS", "waits for an asynchronous copy"),
    ("bulk_copies", "long_scoreboard", "SYNCS.PHASECHK", "waits for an mbarrier"),
    ("doubles", "math_pipe_throttle", "DFMA", "the FP64 pipe is busy"),
    ("sines", "mio_throttle", "MUFU", "special functions is full"),
    ("constants", "short_scoreboard", "LDC", "waits for a load from constant memory"),
    ("fences", "membar", "MEMBAR", "waits at a fence"),
    ("atomics", "long_scoreboard", "ATOMG", "waits for the result of an atomic"),
    ("naps", "sleeping", "NANOSLEEP", "The warp sleeps."),
    ("clusters", "barrier", "UCGABAR_WAIT", "the other warps of its cluster"),
]


@pytest.fixture(params=["ncu-rep", "csv"])
def profile(request):
    if request.param == "ncu-rep":
        pytest.importorskip("ncu_report")
    return recorded.profile(f"stalls.{request.param}")


@pytest.mark.parametrize(("kernel", "reason", "culprit", "words"), KERNELS)
def test_a_stall_is_blamed_on_its_cause_and_named_for_it(profile, kernel, reason, culprit, words):
    launch = [each[0] for each in KERNELS].index(kernel)
    rows = run("profile", profile, "--launch", launch, "--json").json["instructions"]
    stalled = sum(row["stalls"].get(reason, 0) for row in rows)
    assert sum(row["cost"] for row in rows if culprit in row["text"]) >= 0.9 * stalled > 1000
    assert sum(row["cost"] for row in rows) == sum(row["samples"] for row in rows)
    lines = run("profile", profile, "--launch", launch).out.splitlines()
    assert words in next(line for line in lines if line.split()[1:2] == [reason])


def page(tmp_path, *rows):
    """A row is an instruction, or one with a stall reason that has 100 samples there."""
    rows = [(each, "") if isinstance(each, str) else each for each in ("LDC R1, c[0x0][0x28]", *rows, "EXIT")]
    reasons = sorted({reason for _, reason in rows} - {""})
    with (path := tmp_path / "page.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["Address", "Source", "# Samples", *(f"stall_{each}" for each in reasons)])
        for at, (text, reason) in enumerate(rows):
            counts = [100 * bool(reason), *(100 * (each == reason) for each in reasons)]
            table.writerow([hex(0x7F0000000000 + 16 * at), text, *counts])
    return path


@pytest.mark.parametrize(
    ("text", "reason", "words"),
    [
        ("DFMA R2, R4, R4, R2", "tex", "the FP64 pipe is busy"),
        ("I2F.F64.U16 R2, R4", "tex", "the FP64 pipe is busy"),
        ("F2I.S64 R2, R4", "tex", "the FP64 pipe is busy"),
        ("DMMA.884 R4, R8, R10, R4", "tex", "the FP64 pipe is busy"),
        ("DADD R2, R4, R2", "mio", "the FP64 pipe is busy"),
        ("TEX.LL RZ, R2, R4, R6, 0x0, 0x58, 2D, 0x1", "tex", "the texture queue is full"),
        ("HFMA2 R2, R4, R4, R2", "tex", "the queue of the unit that runs it"),
        ("HMMA.16816.F32 R4, R8, R12, R4", "math", "the tensor cores are busy"),
        ("FFMA R2, R4, R4, R2", "math", "its arithmetic pipe is busy"),
        ("WARPGROUP.DEPBAR.LE gsb0, 0x0", "gmma", "its own wgmma"),
    ],
)
def test_a_reason_is_worded_for_its_instruction(tmp_path, text, reason, words):
    assert " ".join(run("profile", page(tmp_path, (text, reason))).out.split()).count(words) == 2


FILLER = ["IADD3 R9, R9, 0x1, RZ"] * 6


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (
            ["BAR.SYNC.DEFER_BLOCKING 0x0", "BAR.ARV 0x1, 0x40", *FILLER, ("LDS R2, [R3]", "barrier")],
            "its block",
        ),
        (["DMUL R2, R4, R4", ("DADD R6, R2, R2", "short_sb")], "a result of the FP64 pipe"),
        (["SHFL.BFLY PT, R2, R4, 0x1, 0x1f", ("FADD R6, R2, R2", "short_sb")], "a shuffle"),
        (["STG.E [R4.64], R2", ("MOV R2, RZ", "long_sb")], "waits to overwrite a register"),
        (["@P0 EXIT", ("S2R R2, SR_TID.X", "drain")], "has exited"),
    ],
)
def test_the_samples_go_to_the_instruction_that_holds_the_warp(tmp_path, rows, words):
    path = page(tmp_path, *rows)
    costs = [row["cost"] for row in run("profile", path, "--json").json["instructions"]]
    assert (costs[1], sum(costs)) == (100, 100)
    assert words in run("profile", path).out
