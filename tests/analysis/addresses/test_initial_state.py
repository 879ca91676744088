"""What a thread starts with."""

from itertools import product

import pytest

from sassview.analysis.addresses.initial_state import InitialState, Word
from sassview.analysis.addresses.values import Cause, Origin


def told(value):
    return value.lanes, value.cause, value.aligned, value.pointers


def start(block=(64, 1, 1), known=True, words=(), given=()):
    return InitialState(block, known, dict(words), dict(given))


@pytest.mark.parametrize(
    ("block", "warps"), [((1, 1, 1), 1), ((32, 1, 1), 1), ((33, 1, 1), 2), ((5, 3, 7), 4), ((8, 6, 2), 3)]
)
def test_threads_fill_warps_with_x_changing_fastest(block, warps):
    state, threads = start(block), list(product(*map(range, block[::-1])))
    assert state.active.shape == (warps, 32)
    assert state.active.ravel().tolist() == [True] * len(threads) + [False] * (32 * warps - len(threads))
    indices = (state.special(f"SR_TID.{axis}", 0).lanes[state.active].tolist() for axis in "ZYX")
    assert list(zip(*indices, strict=True)) == threads


@pytest.mark.parametrize(
    ("name", "holds"),
    [("EQ", int.__eq__), ("LT", int.__lt__), ("LE", int.__le__), ("GT", int.__gt__), ("GE", int.__ge__)],
)
def test_a_lane_mask_has_the_lanes_that_compare_so_with_its_own(name, holds):
    masks = [sum(2**other for other in range(32) if holds(other, lane)) for lane in range(32)]
    assert start().special(f"SR_{name}MASK", 0).lanes.tolist() == [masks, masks]


def test_the_lane_and_the_upper_parts_of_shared_addresses_are_exact():
    assert start().special("SR_LANEID", 0).lanes.tolist() == [list(range(32))] * 2
    assert told(start().special("SR_CgaCtaId", 0)) == (0, None, 32, 0)
    assert start().special("SR_SWINHI", 0).cause is None


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("SR_TID.X", (None, Cause(Origin.SHAPE, 7), 32, 0)),
        ("SR_CLOCKLO", (0, Cause(Origin.UNFOLLOWED, 7), 0, 0)),
        ("SR_CTAID.X", (0, Cause(Origin.BLOCK, 7, "blockIdx.x"), 0, 0)),
        ("SR_CTAID.Y", (0, None, 32, 0)),
        ("SR_CTAID.Z", (0xFFFFFFFE, None, 32, 0)),
    ],
)
def test_a_special_register_is_given_or_names_the_row_that_first_asked(name, facts):
    state = start(known=False, given={"blockIdx.y": 0, "blockIdx.z": -2})
    assert told(first := state.special(name, 7)) == facts
    assert state.special(name, 9) is first


@pytest.mark.parametrize(
    ("word", "facts"),
    [
        (None, (0, Cause(Origin.PARAMETER, 7), 0, 0)),
        (Word("n"), (0, Cause(Origin.PARAMETER, 7, "n"), 0, 0)),
        (Word("width"), (0, Cause(Origin.PARAMETER, 7, "width"), 0, 0)),
        (Word("blockDim.y"), (0, Cause(Origin.SHAPE, 7, "blockDim.y"), 0, 0)),
        (Word("stack top"), (0, Cause(Origin.PARAMETER, 7, "stack top"), 4, 0)),
        (Word("p", None, True), (0, Cause(Origin.PARAMETER, 7, "p"), 32, 1)),
        (Word("p", 0, True), (0, None, 32, 0)),
        (Word("n", -2), (0xFFFFFFFE, None, 32, 0)),
    ],
)
def test_a_constant_is_given_or_has_the_alignment_of_its_kind(word, facts):
    state = start(words={0x210: word} if word else {})
    assert told(first := state.constant(0x210, 7)) == facts
    assert state.constant(0x210, 9) is first
