"""Distances to the next read, against a breadth-first search."""

from hypothesis import example, given

from sassview.analysis import next_use
from sassview.sass import registers
from support.programs import programs, reachable, successors
from support.sass import analyse

NESTED = "MOV R2, RZ;.L_0:;STS [RZ], R2;.L_1:;NOP;@P0 BRA `(.L_0);.L_2:;@P0 BRA `(.L_1);NOP;BRA `(.L_2)"


@given(programs(guarded=False))
@example(NESTED.replace(";", "\n"))
def test_a_live_register_is_as_far_from_its_read_as_the_shortest_path(source):
    analysis = analyse("MOV R2, RZ\nMOV R3, RZ\nMOV R4, RZ\nMOV R5, RZ\n" + source)
    listing, life = analysis.listing, analysis.life_ranges
    table = next_use.distances(analysis.lanes, analysis.flow)
    for row in reachable(listing):
        for bit in registers.bits((life.after[row] | life.reads[row]) & registers.GPR.span(2, 4)):
            front, distance = {row}, 0
            while not any(life.reads[at] >> bit & 1 for at in front):
                kept = (at for at in front if not distance or not life.writes[at] >> bit & 1)
                front, distance = {later for at in kept for later in successors(listing, at)}, distance + 1
            assert table[row, bit] == distance


def test_a_read_by_the_caller_is_as_far_as_can_be():
    analysis = analyse("MOV R4, RZ\n@P0 RET R20\nNOP\nRET R20", kernel=False)
    assert next_use.distances(analysis.lanes, analysis.flow)[:, 4].tolist() == [2**16 - 1] * 4


def test_a_read_of_a_newer_value_does_not_count():
    source = "MOV R2, RZ;@P0 BRA `(.L_0);MOV R2, RZ;STS [RZ], R2;EXIT;.L_0:;NOP;NOP;NOP;STS [RZ], R2;EXIT"
    analysis = analyse(source.replace(";", "\n"))
    assert next_use.distances(analysis.lanes, analysis.flow)[0, 2] == 5
