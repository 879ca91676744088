from sassview.analysis.schedule import waits
from support.sass import analyse


def test_depbar_allows_some_groups_and_a_plain_wait_none():
    source = "LDGDEPBAR\nLDGDEPBAR\nLDGDEPBAR\nDEPBAR.LE SB0, 0x2\nLDG.E R2, [R4.64]\nMOV R3, R2\nEXIT"
    code = analyse(
        source,
        controls={0: {"write": 0}, 1: {"write": 0}, 2: {"write": 0}, 4: {"write": 1}, 5: {"wait": [1]}},
    )
    [partial], [whole] = (waits.waits_at(code.listing, code.flow, code.scoreboards, row) for row in (3, 5))
    assert (partial.scoreboard, partial.allowed, whole.scoreboard, whole.allowed) == (0, 2, 1, 0)
    assert [(each.row, each.result, each.needed) for each in whole.producers] == [(4, True, True)]
