import pytest

from sassview.analysis.flow import conditions
from sassview.analysis.flow.conditions import Test as Needed
from support.sass import analyse

CODE = """
@P0 EXIT; @P1 BRA `(.L_x_0); NOP; @P2 BRA `(.L_x_1); NOP;
.L_x_0:; @P3 NOP;
.L_x_1:; NOP; @P4 BRA `(.L_x_1); EXIT
"""


def _ask(question, row):
    found = analyse(CODE.replace(";", "\n"))
    return question(found.listing, found.flow, row)


@pytest.mark.parametrize(
    ("row", "tests"),
    [
        (2, [(1, False), (0, False)]),
        (4, [(3, False), (1, False), (0, False)]),
        (5, [(5, True), (0, False)]),
        (6, [(0, False)]),
        (8, [(7, False), (0, False)]),
    ],
)
def test_what_must_hold_on_every_way(row, tests):
    assert _ask(conditions.needed, row) == [Needed(*each) for each in tests]


def test_any_last_test_may_lead_to_a_row():
    assert set(_ask(conditions.leading_to, 6)) == {(1, True), (3, True), (3, False), (7, True)}
