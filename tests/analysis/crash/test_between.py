"""The rows on the way from one row to another."""

import pytest

from sassview.analysis.crash import between
from sassview.sass import registers
from support.sass import analyse, spelled

ARMS = "NOP;@P0 BRA `(.L_0);NOP;NOP;.L_0:;NOP;@P0 EXIT;NOP;EXIT"
LOOP = "NOP;.L_0:;NOP;NOP;@P0 BRA `(.L_0);EXIT"
CALL = "MOV R0, RZ;CALL.REL.NOINC `($k$f);NOP;EXIT;$k$f:;MOV R2, RZ;MOV R3, RZ;RET"


@pytest.mark.parametrize(
    ("source", "start", "end", "barred", "rows"),
    [
        (ARMS, 0, 4, None, {0, 1, 2, 3}),
        (ARMS, 0, 6, 2, {0, 1, 4, 5}),
        (ARMS, 0, 2, 2, {0, 1}),
        (ARMS, 0, 6, 4, None),
        (ARMS, 4, 2, None, None),
        (ARMS, 2, 4, None, {2, 3}),
        (ARMS, 2, 2, None, set()),
        (LOOP, 1, 2, None, {1, 2, 3}),
        (LOOP, 1, 2, 1, {1}),
        (LOOP, 2, 1, 2, {2, 3}),
        (LOOP, 2, 2, None, {1, 2, 3}),
        (CALL, 0, 5, None, {0, 1, 4}),
    ],
)
def test_rows_that_can_run(source, start, end, barred, rows):
    assert (
        between.rows(analyse(source.replace(";", "\n")).flow, start, end, lambda row: row != barred) == rows
    )


@pytest.mark.parametrize(
    ("source", "stop", "written"),
    [
        (CALL, 2, "R0 R2 R3"),
        (CALL, 3, "R0 R2 R3"),
        (CALL, 5, "R0 R2"),
        ("LDS R0, [RZ];MOV R2, R0;MOV R3, RZ;EXIT", 3, "R0 R2 R3"),
        ("LDS R0, [RZ];@P0 BRA `(.L_0);MOV R2, R0;.L_0:;MOV R3, R4;EXIT", 4, "R0 R3"),
        (".L_0:;STS [RZ], R0;NOP;MOV R3, RZ;@P0 BRA `(.L_0);EXIT", 1, "R3"),
    ],
)
def test_what_is_written_since_a_fault(source, stop, written):
    found = analyse(source.replace(";", "\n"))
    assert spelled(between.since_fault(found.listing, found.flow, found.life_ranges, 0, stop)) == written


def test_without_a_way_every_register_may_be_written():
    found = analyse("NOP\nNOP\nEXIT")
    assert between.since_fault(found.listing, found.flow, found.life_ranges, 1, 0) == 2**registers.BITS - 1
