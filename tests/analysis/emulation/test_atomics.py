"""Atomics give what they would if the threads ran one after the other."""

import operator
import random

import numpy as np
import pytest

from support.emulated import START, ran
from support.machine import data, held

# Thread t has its place in word t of the data, its operands in words 2t from 128, and the targets follow.
FETCH = (
    "IMAD.WIDE R8, R0, 0x4, R2; LDG.E R5, [R8.64]; IMAD.WIDE R8, R0, 0x8, R2; "
    "LDG.E.64 R10, [R8.64+0x200]; IMAD.WIDE R8, R5, 0x8, R2;"
)


def updated(instruction, places, operands, targets):
    content = (
        np.array(places, np.uint32).tobytes().ljust(512, b"\0")
        + operands.tobytes().ljust(1024, b"\0")
        + targets.tobytes()
    )
    found = ran(START + FETCH + instruction, data=content, block=(len(places), 1, 1))
    assert (found.finished, found.hazards) == (True, [])
    olds = np.array([held(found, 12), held(found, 13)], np.uint32).T[: len(places)].copy()
    return olds.view(targets.dtype).reshape(len(places), -1), data(found)[1536:].view(targets.dtype).reshape(
        targets.shape
    )


@pytest.mark.parametrize("count", [1, 2, 5, 50])
@pytest.mark.parametrize(
    ("name", "dtype", "update"),
    [
        ("ADD", np.uint32, operator.add),
        ("ADD.64", np.uint64, operator.add),
        ("MIN.S32", np.int32, min),
        ("OR", np.uint32, operator.or_),
        ("XOR.64", np.uint64, operator.xor),
        ("ADD.F32.FTZ.RN", np.float32, operator.add),
        ("ADD.F64.RN", np.float64, operator.add),
    ],
)
def test_each_thread_finds_what_the_earlier_ones_left(name, dtype, update, count):
    pick, shape = np.random.default_rng(count), (-1, 8 // np.dtype(dtype).itemsize)
    places = pick.integers(0, count, 100).tolist()
    operands, targets = (
        (pick.random(size * shape[1]) * 5000).astype(dtype).reshape(shape) for size in (100, count)
    )
    olds, left = updated(f"ATOMG.E.{name}.STRONG.GPU PT, R12, [R8.64+0x600], R10", places, operands, targets)
    for thread, at in enumerate(places):
        assert olds[thread, 0] == targets[at, 0]
        targets[at, 0] = update(targets[at, 0], operands[thread, 0])
    assert left.tolist() == targets.tolist()


@pytest.mark.parametrize("count", [1, 3, 40])
def test_of_the_swaps_on_one_word_those_succeed_that_expect_what_it_has_by_then(count):
    pick = random.Random(count)
    places, words = [pick.randrange(count) for _ in range(100)], np.zeros((count, 2), np.uint32)
    operands = np.array([[pick.randrange(3), pick.randrange(3)] for _ in places], np.uint32)
    olds, left = updated("ATOMG.E.CAS.STRONG.GPU PT, R12, [R8.64+0x600], R10, R11", places, operands, words)
    for old, at, (expected, new) in zip(olds[:, 0], places, operands, strict=True):
        assert old == words[at, 0]
        words[at, 0] = new if old == expected else old
    assert left.tolist() == words.tolist()


@pytest.mark.parametrize(
    ("first", "term", "last"),
    [(0, 2.0**-127, 0), (1.5 * 2.0**-126, -(2.0**-126), -63 * 2.0**-126), (0, 2.0**-126, 2.0**-120)],
)
def test_many_float_sums_flush_tiny_terms_and_tiny_sums(first, term, last):
    operands, targets = np.full((64, 2), term, np.float32), np.array([[first, 0]], np.float32)
    assert (
        updated("RED.E.ADD.F32.FTZ.RN.STRONG.GPU [R8.64+0x600], R10", [0] * 64, operands, targets)[1][0, 0]
        == last
    )


def test_packed_halves_are_summed_apart():
    operands, targets = np.tile(np.array([1, 2, 0, 0], np.float16), (64, 1)), np.zeros((1, 4), np.float16)
    assert updated("RED.E.ADD.F16x2.RN.STRONG.GPU [R8.64+0x600], R10", [0] * 64, operands, targets)[
        1
    ].tolist() == [[64, 128, 0, 0]]


@pytest.mark.parametrize(("high", "result"), [(0x7FF1, 9), (0x7FF2, 0)])
def test_a_generic_atomic_serves_shared_memory_but_not_the_stack(high, result):
    found = ran(
        (
            f"MOV R2, 0x400; MOV R3, {high:#x}; MOV R4, 0x3; ATOM.E.ADD.STRONG.GPU P0, R5, [R2.64], R4; "
            "LDS R6, [0x400]"
        ),
        block=(3, 1, 1),
    )
    assert (held(found, 6)[0], found.hazards) == (result, [])
    assert "take turns" in next(iter(found.machine.state.notes))


@pytest.mark.parametrize(
    ("atomic", "polls"),
    [
        ("EXCH PT, R5, [R2.64], R0", True),
        ("CAS PT, R5, [R2.64], R0, R1", True),
        ("ADD PT, R5, [R2.64], R0", False),
    ],
)
def test_a_swap_looks_for_a_signal_and_a_sum_does_not(atomic, polls):
    assert ran(f"{START} ATOMG.E.{atomic}").machine.state.polled == polls
