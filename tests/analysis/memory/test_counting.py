"""One warp's costs, counted by hand from 32 banks of four bytes and sectors of 32."""

import pytest

from sassview.analysis.memory import counting
from sassview.analysis.memory.counting import Rule

SECTORS, LOCAL, CONSTANT, LOAD, STORE, EACH_LANE = Rule


def warp(address, lanes=range(32)):
    return tuple(address(lane) if lane in lanes else None for lane in range(32))


def by(stride, lanes=range(32), first=0):
    return warp(lambda lane: first + stride * lane, lanes)


def test_a_transaction_is_a_sector_off_the_chip_and_a_line_on_it():
    assert [rule.unit for rule in Rule] == [32, 32, 128, 128, 128, 128]


@pytest.mark.parametrize(
    ("rule", "width", "addresses", "cost", "ideal"),
    [
        (SECTORS, 4, by(4), 4, 4),
        (SECTORS, 4, by(4, first=4), 5, 4),
        (SECTORS, 4, by(32), 32, 4),
        (SECTORS, 4, by(0), 1, 4),
        (SECTORS, 1, by(1), 1, 1),
        (SECTORS, 4, by(4, range(9)), 2, 2),
        (SECTORS, 4, by(4, range(8)), 1, 1),
        (SECTORS, 16, by(16, [0, 31]), 2, 1),
        (LOCAL, 4, by(0), 4, 4),
        (LOCAL, 1, warp(lambda lane: lane % 4), 4, 4),
        (LOCAL, 4, by(4), 32, 4),
        (LOCAL, 16, by(0), 16, 16),
        (LOCAL, 8, by(0, range(9)), 4, 3),
        (CONSTANT, 4, by(0), 1, 1),
        (CONSTANT, 4, by(4, range(3)), 3, 1),
        (CONSTANT, 16, by(16), 32, 1),
        (LOAD, 4, by(4), 1, 1),
        (LOAD, 1, by(1), 1, 1),
        (LOAD, 4, by(8), 2, 1),
        (LOAD, 4, by(12), 1, 1),
        (LOAD, 4, by(128), 32, 1),
        (LOAD, 4, by(132), 1, 1),
        (LOAD, 4, by(0), 1, 1),
        (STORE, 4, by(0), 1, 1),
        (STORE, 2, by(128, [0, 31]), 2, 1),
        (EACH_LANE, 4, by(0), 32, 1),
        (EACH_LANE, 4, by(4), 1, 1),
        (LOAD, 8, by(8), 2, 2),
        (LOAD, 8, by(16), 4, 2),
        (LOAD, 8, by(0), 1, 2),
        (STORE, 8, by(0), 2, 2),
        (LOAD, 8, by(8, [0, 1, 2, 16]), 2, 2),
        (LOAD, 8, by(8, [0, 17]), 1, 1),
        (STORE, 8, by(8, [15, 16]), 2, 2),
        (STORE, 8, by(8, [16, 31]), 1, 1),
        (STORE, 8, by(8, [0, 15]), 1, 1),
        (LOAD, 8, by(0, range(15, 32)), 1, 2),
        (LOAD, 8, by(128, [0, 16]), 2, 1),
        (LOAD, 16, by(16), 4, 4),
        (LOAD, 16, by(128), 32, 4),
        (LOAD, 16, by(0, [0, 8, 16, 24]), 2, 2),
        (LOAD, 16, by(0, [0, 8]), 1, 1),
        (STORE, 16, by(0, [0, 8, 16, 24]), 4, 4),
        (STORE, 16, by(0, [7, 24]), 2, 2),
        (STORE, 16, by(0, [16, 23]), 1, 1),
        (EACH_LANE, 16, by(0, [0, 8]), 2, 2),
    ],
)
def test_the_cost_and_the_ideal(rule, width, addresses, cost, ideal):
    assert (counting.cost(rule, width, addresses), counting.ideal(rule, width, addresses)) == (cost, ideal)


@pytest.mark.parametrize("rule", Rule)
@pytest.mark.parametrize("width", [4, 16])
def test_an_idle_warp_costs_nothing(rule, width):
    assert counting.cost(rule, width, by(0, [])) == counting.ideal(rule, width, by(0, [])) == 0


@pytest.mark.parametrize(
    ("rule", "width", "addresses", "starts"),
    [
        (STORE, 1, by(128), [0]),
        (STORE, 4, by(128), [0]),
        (STORE, 8, by(0), [0, 16]),
        (EACH_LANE, 8, by(0, [0]), [0, 16]),
        (STORE, 16, by(0), [0, 8, 16, 24]),
        (LOAD, 8, warp(lambda lane: lane // 2 * 8), [0]),
        (LOAD, 8, warp(lambda lane: (lane // 4 * 2 + lane % 2) * 8), [0]),
        (LOAD, 8, warp(lambda lane: lane % 4 * 8), [0, 16]),
        (LOAD, 8, warp(lambda lane: (0, 8, 8, 0)[lane % 4]), [0, 16]),
        (LOAD, 8, warp(lambda lane: 8 * (lane == 31)), [0, 16]),
        (LOAD, 8, warp(lambda lane: 8 * (lane == 28)), [0, 16]),
        (LOAD, 8, warp(lambda lane: lane // 2 * 16), [0, 16]),
        (LOAD, 16, warp(lambda lane: 16 * max(lane, 15)), [0, 16, 24]),
        (LOAD, 16, warp(lambda lane: 16 * min(lane, 16)), [0, 8, 16]),
    ],
)
def test_a_wide_load_serves_twice_the_lanes_if_they_pair_up_with_no_conflict(rule, width, addresses, starts):
    assert counting.phases(rule, width, addresses) == list(map(range, starts, [*starts[1:], 32]))


def test_local_memory_gives_each_word_of_a_warp_four_sectors():
    assert counting.units(LOCAL, 8, by(0, [7, 24], 40)) == {40, 43, 44, 47}
    assert counting.units(LOCAL, 1, by(0, [8], 7)) == {5}
    assert counting.units(SECTORS, 4, by(4, [7, 8], 320)) == {10, 11}


@pytest.mark.parametrize(
    ("shared", "source", "costs"),
    [
        (by(16), by(16), (16, 4, 4)),
        (by(16), by(16, first=32), (16, 8, 8)),
        (by(16), by(16, first=16), (32, 8, 32)),
        (by(32), by(16), (32, 8, 32)),
        (by(16), by(0), (16, 4, 4)),
        (by(16, range(3)), by(16), (2, 1, 3)),
        (by(16), by(16, range(6)), (3, 1, 1)),
        (by(0, range(2)), by(16), (1, 1, 2)),
        (by(8), by(8), (8, 2, 32)),
        (by(16), by(0, []), (0, 0, 0)),
    ],
)
def test_a_copy_past_l1_takes_a_wavefront_for_each_pair_of_lines_if_its_sectors_are_whole(
    shared, source, costs
):
    assert counting.bypassing(shared, source) == costs
