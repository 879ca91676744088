"""Instructions as steps, on a made-up GPU whose figures all differ."""

import pytest

from sassview.analysis.timing import steps
from sassview.analysis.timing.machine import Figures, Machine
from support.sass import analyse

PIPED = {  # cycles, latency and peak
    **dict.fromkeys(("fp32", "fp64", "alu", "alu_light", "local"), (3, 0, 0)),
    **dict.fromkeys(("shared", "global", "texture", "constant", "shared_atomic", "shuffle"), (6, 23, 0)),
    **dict.fromkeys(("uniform", "barrier", "special"), (6, 13, 0)),
    **dict.fromkeys(("mma", "mma_half", "mma_quarter", "mma_step", "dmma"), (7, 0, 5)),
    "branch": (2, 9, 0),
    "wgmma": (100, 0, 0),
}
FIGURES = {name: Figures("", *each, pipes=("p",)) for name, each in PIPED.items()} | {
    "none": Figures(""),
    "imad": Figures("", 5, hold=3, pipes=("p", "q")),
    "head_start": Figures("", 16),
    "queue": Figures("", 5),
    "wavefront": Figures("", latency=7),
    "operands": Figures("", latency=12),
    "mma_dispatch": Figures("", 4.5),
    "wgmma_dispatch": Figures("", 45),
}
GPU = Machine(90, FIGURES, None)


def built(source, controls=None, wavefronts=None, late=None, rows=None):
    analysis = analyse(source.replace(";", "\n") + "\nEXIT", controls=controls or {})
    rows = rows or range(len(analysis.listing) - 1)
    return steps.build(analysis.listing, analysis.scoreboards, rows, GPU, 300, wavefronts or {}, late or {})


@pytest.mark.parametrize(
    ("text", "passes", "cycles", "done", "backlog", "head_start"),
    [
        ("FADD R0, R1, R2", 3, 3, 3, 1, 0),
        ("DADD R0, R2, R4", None, 3, 3, 0, 0),
        ("UMOV UR4, 0x1", None, 6, 13, 1, 0),
        ("BRA 0x10", None, 2, 9, 1, 0),
        ("BAR.ARV 0x1, 0x40", None, 6, 13, 30, 0),
        ("S2R R0, SR_TID.X", None, 6, 13, 30, 0),
        ("SHFL.BFLY PT, R0, R4, 0x1, 0x1f", 3, 6, 23, 30, 16),
        ("LDL R0, [R1]", None, 3, 3, 15, 16),
        ("LDS.U8 R0, [R2]", None, 6, 23, 30, 16),
        ("LDS.64 R0, [R2]", None, 12, 30, 60, 16),
        ("LDS.128 R0, [R2]", None, 24, 44, 120, 16),
        ("LDS.128 R0, [R2]", 3, 18, 37, 90, 16),
        ("LDG.E.64 R0, [R2.64]", None, 12, 307, 60, 16),
        ("TEX.LL RZ, R2, R4, R6, 0x0, 0x58, 2D, 0x1", None, 6, 300, 30, 0),
        ("LDC.64 R0, c[0x3][R2]", None, 6, 23, 30, 0),
        ("LDC R0, c[0x3][R2]", 4, 24, 41, 120, 0),
        ("ATOMS.ADD R0, [R2], R3", 5, 30, 47, 150, 0),
        ("DMMA.884 R0, R4, R6, R0", None, 7, 7, 1, 0),
        ("DMMA.16x8x8 R0, R8, R16, R0", None, 28, 28, 1, 0),
    ],
)
def test_what_an_instruction_takes(text, passes, cycles, done, backlog, head_start):
    [step], lacking = built(text, {0: {"write": 0, "read": 1}}, {0: passes} if passes else {})
    assert (step.uses, step.backlog, step.head_start) == ((("p", cycles),), backlog, head_start)
    assert step.sets == ((1, 12 + cycles / 4), (0, done))
    assert (step.peak, step.barrier, lacking) == (cycles if "MMA" in text else 0, None, set())


def test_a_late_row_finishes_later():
    assert built("LDS R0, [R2]", {0: {"write": 2}}, late={0: 50})[0][0].sets == ((2, 73),)


def test_a_stall_has_the_hold_and_the_taken_branch():
    source = "NOP;NOP;NOP;IMAD R0, R1, R2, R3;NOP;NOP;NOP"
    found, _ = built(source, {1: {"stall": 0}, 2: {"stall": 6}}, rows=[1, 2, 3, 4, 6])
    assert [(each.row, each.stall) for each in found] == [(1, 1), (2, 6), (3, 4), (4, 10), (6, 10)]
    assert found[2].uses == (("p", 5), ("q", 2.5))


def test_a_yield_costs_a_second_cycle():
    analysis = analyse("NOP\nNOP\nEXIT", controls={})
    analysis.listing.controls[0] = analysis.listing.controls[0]._replace(yields=True)
    assert steps.build(analysis.listing, analysis.scoreboards, [0, 1], GPU, 0, {}, {})[0][0].stall == 2


def test_what_the_table_lacks_and_what_never_runs_takes_no_pipe():
    found, lacking = built("FROB R0;MUFU.RCP R0, R0;@!PT LDS RZ, [RZ];@P0 LDS R0, [RZ]")
    assert ([len(each.uses) for each in found], lacking) == ([0, 0, 0, 1], {"FROB", "MUFU"})


def test_waits_are_those_of_the_control_bits_and_of_a_depbar():
    assert built("DEPBAR.LE SB1, 0x3", {0: {"wait": [0, 4]}})[0][0].waits == ((0, 0), (4, 0), (1, 3))


def test_a_barrier_holds_unless_it_only_arrives_and_ends_the_head_start():
    found, _ = built("BAR.SYNC 0x0;BAR.ARV 0x1, 0x40;LDS R0, [R2]")
    assert [(each.barrier, each.head_start) for each in found] == [(13, 0), (None, 0), (None, 0)]


@pytest.mark.parametrize(
    ("mnemonic", "dispatch"), [("HMMA.16816.F32", 4.5), ("HMMA.1688.F32", 3), ("IMMA.8816.S8.S8", 1.5)]
)
def test_a_product_shares_the_dispatch_with_arithmetic(mnemonic, dispatch):
    (product, sum_, load), _ = built(f"{mnemonic} R4, R8, R12, R4;FADD R0, R1, R2;LDS R0, [R2]")
    assert (dict(product.uses), product.peak) == (pytest.approx({"p": 7, "dispatch": dispatch}), 5)
    assert (dict(sum_.uses), dict(load.uses)) == ({"p": 3, "dispatch": 1}, {"p": 6})


@pytest.mark.parametrize(
    ("columns", "a", "cycles", "peak"),
    [
        (256, "", 200, 200),
        (128, "", 100, 100),
        (32, "", 37.5, 25),
        (8, "", 28.125, 6.25),
        (32, "R4, ", 25, 25),
    ],
)
def test_a_narrow_warpgroup_product_waits_for_shared_memory(columns, a, cycles, peak):
    [step], _ = built(f"HGMMA.64x{columns}x16.F32 R24, {a}gdesc[UR4], R24, gsb0", late={0: 6})
    assert dict(step.uses) == pytest.approx({"p": cycles, "dispatch": 45 * peak / 100})
    assert (step.peak, step.backlog, step.sets) == (peak, 5 * cycles, ((6, cycles + 6),))


def test_a_warpgroup_product_queues_although_it_has_no_latency():
    [step], _ = built("HGMMA.64x128x16.F32 R24, gdesc[UR4], R24")
    assert (step.backlog, step.sets) == (500, ())


@pytest.mark.parametrize(
    ("source", "banks", "reused"),
    [
        ("FFMA R0, R2, R4, R6", (3, 0), (3, 0)),
        ("FFMA R0, R3, R3, R254", (1, 1), (1, 1)),
        ("@P0 FFMA R0, R3, UR4, R5", (0, 2), (0, 2)),
        ("DFMA R0, R2, R4, R4", (2, 2), (2, 2)),
        ("STS [R2], R4", (0, 0), (0, 0)),
        ("FFMA R0, R2.reuse, R5.reuse, R6;FFMA R0, R2, R5, R6", (2, 1), (1, 0)),
        ("FFMA R0, R2.reuse, R4.reuse, R6;FFMA R0, R4, R2, R6", (3, 0), (3, 0)),
        ("FFMA R0, R4.reuse, R8.reuse, R6;FFMA R0, R2, R10, R6", (3, 0), (3, 0)),
        ("FMUL R0, R2.reuse, R4;FMUL R0, R3, R4;FMUL R0, R2, R4", (2, 0), (1, 0)),
        ("FMUL R0, R0.reuse, R1;FMUL R0, R0, R1;FMUL R0, R0, R1", (1, 1), (1, 1)),
        ("FADD R0, R2, R5.reuse;FFMA R0, R2, R4, R5", (2, 1), (2, 0)),
        ("FADD R0, R2.reuse, R5.reuse;FMUL R0, R2, R5", (1, 1), (0, 1)),
        ("ISETP.NE.AND P0, PT, R2.reuse, R5.reuse, PT;FMUL R0, R2, R5", (1, 1), (0, 0)),
        ("IADD3 RZ, P0, R2.reuse, R5.reuse, RZ;FMUL R0, R2, R5", (1, 1), (0, 0)),
    ],
)
def test_reads_of_each_bank_and_what_reuse_saves(source, banks, reused):
    last = built(source)[0][-1]
    assert (last.banks, last.reused_banks) == (banks, reused)
