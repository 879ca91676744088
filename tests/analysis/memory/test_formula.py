"""Addresses that are made by a formula are written as that formula."""

import pytest

from sassview.analysis.addresses.initial_state import InitialState
from sassview.analysis.addresses.values import Cause, Origin, Value
from sassview.analysis.memory import formula
from sassview.analysis.memory.accesses import Sample

GIVEN = Cause(Origin.PARAMETER, 0)


def written(address, block=(64, 1, 1), active=lambda x: True, cause=None):
    start = InitialState(block, True, {}, {})
    value = Value(address(*start.thread.values()) & 0xFFFFFFFF, cause)
    return formula.of(Sample(value, start.active & active(start.thread["x"])), start.thread)


@pytest.mark.parametrize(
    ("threads", "address", "text"),
    [
        (64, lambda x: 0, "0"),
        (64, lambda x: 8, "8"),
        (64, lambda x: x, "tid.x"),
        (64, lambda x: 4 * x - 8, "4 × tid.x − 8"),
        (64, lambda x: 256 - x, "-1 × tid.x + 256"),
        (64, lambda x: x % 8 * 4 + 7, "4 × (tid.x % 8) + 7"),
        (64, lambda x: x // 8, "tid.x / 8"),
        (64, lambda x: x // 4 % 8 * 16, "16 × (tid.x / 4 % 8)"),
        (64, lambda x: x // 2 % 8 * 3, "3 × (tid.x / 2 % 8)"),
        (64, lambda x: 64 - x // 8, "-1 × (tid.x / 8) + 64"),
        (64, lambda x: x % 32 * 128 + x // 32 * 4, "128 × (tid.x % 32) + 4 × (tid.x / 32)"),
        (64, lambda x: x % 2 + x // 4 * 2, "tid.x % 2 + 2 × (tid.x / 4)"),
        (64, lambda x: x % 2 * 64 + x // 2 % 4 * 4, "64 × (tid.x % 2) + 4 × (tid.x / 2 % 4)"),
        (4, lambda x: x % 3, "tid.x % 3"),
        (64, lambda x: x // 3 * 8 + 5, "8 × (tid.x / 3) + 5"),
        (10, lambda x: x // 9 * 100 + x % 9 + (x == 3), None),
        (256, lambda x: x % 65 * 4 + x // 65 * 512, "4 × (tid.x % 65) + 512 × (tid.x / 65)"),
        (256, lambda x: x % 66, None),
        (32, lambda x: 4 * (x ^ x >> 3) + 1000, "(4 × tid.x ^ 4 × (tid.x / 8)) + 1000"),
        (64, lambda x: x % 8 ^ x // 8 % 4, "(tid.x % 8 ^ tid.x / 8 % 4)"),
        (32, lambda x: 1000 - (x ^ x >> 3), None),
        (64, lambda x: x * x, None),
    ],
)
def test_a_formula_of_one_axis(threads, address, text):
    assert written(lambda x, y, z: address(x), (threads, 1, 1)) == text


@pytest.mark.parametrize(
    ("block", "address", "text"),
    [
        ((8, 4, 2), lambda x, y, z: 4 * x + 128 * y + 1024 * z, "4 × tid.x + 128 × tid.y + 1024 × tid.z"),
        ((6, 3, 2), lambda x, y, z: 12 * y + 5, "12 × tid.y + 5"),
        ((4, 8, 1), lambda x, y, z: x + y // 4 * 4, "tid.x + 4 × (tid.y / 4)"),
        ((9, 3, 2), lambda x, y, z: x % 3 * 4 + 64 * y, "4 × (tid.x % 3) + 64 × tid.y"),
        ((8, 8, 1), lambda x, y, z: 16 * (x ^ y) + 128 * y, "(16 × tid.x ^ 16 × tid.y ^ 128 × tid.y)"),
    ],
)
def test_a_formula_of_several_axes(block, address, text):
    assert written(address, block) == text


@pytest.mark.parametrize(
    ("address", "text"),
    [
        (lambda x: 0, "base"),
        (lambda x: 4 * x + 8, "base + 4 × tid.x + 8"),
        (lambda x: -(4 * x), "base − 4 × tid.x"),
    ],
)
def test_an_unknown_part_is_the_base(address, text):
    assert written(lambda x, y, z: address(x), cause=GIVEN) == text


@pytest.mark.parametrize(
    ("address", "active", "text"),
    [
        (lambda x: x % 8 * 4, lambda x: x < 8, "4 × tid.x"),
        (lambda x: x % 4 * 4 + 9, lambda x: x // 8 == 1, "4 × (tid.x % 4) + 9"),
        (lambda x: x * x, lambda x: x == 5, "25"),
        (lambda x: x ^ x >> 3, lambda x: x != 1, None),
        (lambda x: x ^ x >> 3, lambda x: x != 3, "(tid.x ^ tid.x / 8)"),
        (lambda x: x ^ x >> 3, lambda x: x // 32 == 0, "(tid.x ^ tid.x / 8)"),
        (lambda x: x, lambda x: False, None),
    ],
)
def test_only_the_threads_that_take_part_must_fit(address, active, text):
    assert written(lambda x, y, z: address(x), active=active) == text


def test_a_formula_has_at_most_six_terms():
    def address(x, y, z):
        return sum((x >> bit & 1) * 3**bit for bit in range(7))

    assert written(address).count(" + ") == 5
    assert written(address, (128, 1, 1)) is None


def test_an_unknown_address_has_none():
    start = InitialState((32, 1, 1), True, {}, {})
    assert formula.of(Sample(Value(None, GIVEN), start.active), start.thread) is None
