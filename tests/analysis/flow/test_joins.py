import random

import pytest

from sassview.analysis.flow.joins import Joins
from support.sass import analyse


def joined(source):
    """The pairs of a branch's row and the first row of a block at which its lanes are together."""
    found = analyse(source.replace("; ", "\n"))
    joins, blocks = Joins(found.listing, found.flow), found.flow.blocks
    return {
        (row, rows.start)
        for row in found.flow.jumps
        for at, rows in enumerate(blocks)
        if joins.all_reach(row, at)
    }


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("@P0 BRA `(.L_x_0); NOP; .L_x_0:; EXIT", {(0, 2)}),
        ("@P0 BRA `(.L_x_0); @P1 EXIT; .L_x_0:; EXIT", set()),
        (".L_x_0:; NOP; @P0 BRA `(.L_x_0); EXIT", {(1, 2)}),
        (".L_x_0:; @P0 BRA `(.L_x_0); NOP; @P1 BRA `(.L_x_0); EXIT", {(0, 3), (2, 3)}),
        (".L_x_0:; @P0 BRA `(.L_x_0); @P2 EXIT; @P1 BRA `(.L_x_0); EXIT", set()),
        (".L_x_0:; @P0 BRA `(.L_x_1); NOP; .L_x_1:; NOP; BRA `(.L_x_0)", {(0, 2)}),
    ],
)
def test_lanes_are_together_where_every_path_of_one_trip_leads(source, expected):
    assert joined(source) == expected


@pytest.mark.parametrize("seed", range(40))
def test_without_loops_a_join_is_a_row_that_no_path_avoids(seed):
    choose, size = random.Random(seed), 14
    targets = [choose.randint(row + 1, size) if choose.random() < 0.9 else None for row in range(size)]
    lines = [
        f".L_x_{row}:; " * (row in targets) + ("@P0 EXIT" if each is None else f"@P0 BRA `(.L_x_{each})")
        for row, each in enumerate(targets)
    ]

    def ends_without(row, avoided):
        if row == avoided:
            return False
        if row == size or targets[row] is None:
            return True
        return ends_without(row + 1, avoided) or ends_without(targets[row], avoided)

    rows = [(row, later) for row in range(size) for later in range(row + 1, size + 1)]
    expected = {each for each in rows if not ends_without(*each)}
    assert joined("; ".join([*lines, f".L_x_{size}:", "EXIT"])) == expected
