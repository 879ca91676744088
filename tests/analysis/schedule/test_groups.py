from sassview.analysis.schedule import groups
from support.sass import analyse

MULTIPLY = "HGMMA.64x8x16.F32 R24, gdesc[UR4], R24"
TWO_GROUPS = f"""
    {MULTIPLY}, gsb0
    WARPGROUP.ARRIVE
    {MULTIPLY}
    @P0 BRA `(.L_x_0)
    {MULTIPLY}
.L_x_0:
    {MULTIPLY}, gsb0
    {MULTIPLY}
    EXIT
"""


def test_group_reaches_over_blocks_and_stops_at_the_one_before():
    analysis = analyse(TWO_GROUPS)
    assert groups.members(analysis.listing, analysis.flow, 5) == [2, 4]
    assert groups.following(analysis.listing, analysis.flow, 1) == [2, 4, 5]


def test_a_guarded_end_may_not_close_the_group():
    analysis = analyse(f"{MULTIPLY}\n@P0 {MULTIPLY}, gsb0\n{MULTIPLY}\n{MULTIPLY}, gsb0\n{MULTIPLY}\nEXIT")
    assert groups.members(analysis.listing, analysis.flow, 3) == [0, 2]
    assert groups.following(analysis.listing, analysis.flow, 0) == [1, 2, 3]


def test_a_group_goes_round_a_loop():
    analysis = analyse(f".L_0:\n{MULTIPLY}\n{MULTIPLY}, gsb0\n{MULTIPLY}\n@P0 BRA `(.L_0)\nEXIT")
    assert groups.members(analysis.listing, analysis.flow, 1) == [0, 2]
    assert groups.following(analysis.listing, analysis.flow, 1) == [0, 1, 2]
