"""Each piece of advice is followed in tests/kernels/advice.cu, and the finding must then go."""

import pytest

import sassview
from benchmarks.launches import cases
from sassview.model.estimates import occupancy
from sassview.model.findings import gains, ranking
from sassview.model.scenario import typed
from support import build

# By finding: the kernel that follows the advice, and the words that it follows.
FOLLOWED = {
    "spill-in-loop": {
        "blocks__fewer": "__launch_bounds__ for fewer blocks",
        "threads__fewer": "fewer threads",
        "capped__raised": "Raise __maxnreg__",
        "full__passes": "several passes",
        "role__raised": "budget of 40 registers. Raise its setmaxnreg",
    },
    "local-array-in-loop": {
        "by_counter__unrolled": "unroll that loop fully",
        "by_data__shared": "shared memory",
        "large__global": "global memory",
    },
    "stray-fp64": {
        "literal__float": "give literals an f",
        "variable__float": "declare variables as float",
        "function__float": "float forms of functions",
    },
    "slow-division": {
        "wide__constant": "compile-time constant",
        "wide__narrow": "in 32 bits",
        "shorts__constant": "compile-time constant",
        "quotient__fast": "__fdividef(x, y)",
        "inverse__fast": "__fdividef(1.0f, y)",
        "rounded__fast": "__fdividef(x, y)",
        "double_quotient__refined": "rcp.approx.ftz.f64 and two Newton steps",
        "double_inverse__refined": "rcp.approx.ftz.f64 and two Newton steps",
    },
    "scalar-loads": {
        "bytes__vector": "uchar2",
        "halves__vector": "short2",
        "floats__vector": "float2",
        "doubles__vector": "double2",
    },
    "early-wait": {
        "sum__unrolled": "Unroll the loop",
        "restricted__unrolled": "Unroll the loop",
        "copy__restricted": "add __restrict__",
        "rolled_copy__both": "unroll the loop, and add __restrict__",
        "in_place__batched": "Load several values into variables",
        "search__batched": "load several before testing",
        "chain__two": "two chains at once",
    },
    "exposed-latency": {"pair__unrolled": "unroll the loop"},
    "saturated-pipe": {"scaled__shared": "Compute fewer", "wide_sums__float": "Compute in float"},
    "register-banks": {"banks__shared": "share an operand"},
    "bank-conflict": {
        "column__padded": "4 bytes free after every 128",
        "column__swizzled": "i ^ (i / 128 % 32 * 4)",
    },
    "uncoalesced": {"across__exchanged": "exchange the indices"},
    "idle-tensor": {"turns__more_warps": "more warps take turns"},
    "occupancy-step": {
        "step__capped": "__maxnreg__(32)",
        "bounded_step__blocks": "__launch_bounds__(256, 8)",
    },
}


@pytest.fixture(scope="module")
def kernels():
    with sassview.open(build.nvcc("advice.cu", "-cubin", "-arch=sm_90a", "-lineinfo")) as binary:
        yield {function.name: function for function in binary.functions()}


def findings(kernel):
    return {finding.id: finding for finding in ranking.ranked(kernel.study())}


@pytest.mark.parametrize(
    ("finding", "followed"), [(finding, name) for finding, names in FOLLOWED.items() for name in names]
)
def test_following_the_advice_removes_the_finding(kernels, finding, followed):
    given = findings(kernels[followed.partition("__")[0]])[finding]
    assert FOLLOWED[finding][followed] in given.advice
    assert finding not in findings(kernels[followed])


def test_every_finder_has_advice_that_is_followed():
    paired = {finding for finding, _, _ in cases.pairs()}  # measured before and after, on a GPU
    assert gains.FIXES.keys() <= FOLLOWED.keys() | paired


@pytest.mark.parametrize(
    ("name", "finding", "words"),
    [
        ("restricted", "early-wait", "__restrict__"),
        ("in_place", "early-wait", "__restrict__"),
        ("copy", "early-wait", "into variables"),
        ("chain", "early-wait", "nroll"),
        ("inverse", "slow-division", "reciprocal"),
        ("shorts", "slow-division", "32 bits"),
        ("full", "spill-in-loop", "Raise"),
        ("full_bounded", "spill-in-loop", "fewer threads"),
        ("bounded_step", "occupancy-step", "__maxnreg__"),
    ],
)
def test_advice_that_cannot_help_is_not_given(kernels, name, finding, words):
    assert words not in findings(kernels[name])[finding].advice


@pytest.mark.parametrize(
    "name",
    [
        "rounded",
        "rounded_double",
        "rounded_double_inverse",
        "rounded_inverse",
        "quotient",
        "inverse",
        "double_quotient",
        "double_inverse",
    ],
)
def test_a_call_is_said_to_be_rare_only_if_the_code_can_go_round_it(kernels, name):
    analysis, finding = kernels[name].analyse(), findings(kernels[name])["slow-division"]
    skipped = any(
        each.conditional for each in analysis.listing.instructions[: finding.rows[0] + 1] if each.targets
    )
    assert ("only for extreme operands" if skipped else "for every operand") in finding.advice


def test_a_kernel_that_spills_is_not_told_to_use_fewer_registers(kernels):
    assert occupancy.of(kernels["spilling_step"].section).registers_for_next == 40
    assert "occupancy-step" not in findings(kernels["spilling_step"])


def test_the_finding_and_occupancy_promise_the_blocks_that_then_fit(kernels):
    before, after = (occupancy.of(kernels[name].section) for name in ("step", "step__capped"))
    assert (before.blocks_per_sm, after.blocks_per_sm) == (6, 8)
    assert before.advice == "32 registers would fit 8 blocks."
    assert "with 32, it would hold 8." in findings(kernels["step"])["occupancy-step"].message


@pytest.mark.parametrize(
    ("before", "words", "after"),
    [
        (("staged", 256), "37,888 bytes of shared memory", ("staged__less", 256)),
        (("literal", 32), "only larger blocks", ("literal", 64)),
        (("literal", 768), "warps divide 64", ("literal", 512)),
        (("barriers", 64), "Larger blocks", ("barriers", 256)),
        (("barriers", 64), "fewer barriers", ("barriers__fewer", 64)),
        (("role", 384), "budgets are lowered together with the launch's", ("role__lowered", 384)),
    ],
)
def test_following_the_advice_raises_the_occupancy(kernels, before, words, after):
    was, now = (
        occupancy.with_roles(kernels[name], typed.launch(block=block)) for name, block in (before, after)
    )
    assert words in was.advice
    assert now.occupancy > was.occupancy


def test_findings_rank_by_their_cycles_in_the_main_loop(kernels):
    ranked = [ranking.ranked(kernel.study()) for kernel in kernels.values()]
    costs = [[each.cycles or 0 for each in found] for found in ranked]
    assert all(each == sorted(each, reverse=True) for each in costs)
    assert any(len(set(each)) > 1 for each in costs)
