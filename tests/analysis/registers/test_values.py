import pytest
from hypothesis import given

from sassview.analysis import next_use
from sassview.analysis.registers import values
from sassview.sass import registers
from support.programs import programs, reachable, successors
from support.sass import analyse

LOOP = """
    MOV R2, 0x1
    MOV R3, 0x1
    NOP
    .L_x_0:
    FADD R3, R3, R3
    NOP
    @P0 BRA `(.L_x_0)
    FADD R2, R2, R3
    STS [RZ], R2
    EXIT
"""


def value(text, row, register, **options):
    a = analyse(text)
    return values.value_at(a.listing, a.flow, a.life_ranges, row, registers.BIT_OF[register], **options)


def test_value_has_its_write_its_uses_and_its_longest_idle_stretch():
    found = value(LOOP, 4, "R2")
    assert (found.writes, found.uses, found.idle) == ([0], [6], (5, 0, 6))


def test_row_that_reads_and_writes_a_register_ends_one_value_and_starts_another():
    assert value(LOOP, 6, "R2", source=True).writes == [0]
    assert value(LOOP, 6, "R2").uses == [7]


def test_value_around_a_loop_has_both_its_writes():
    found = value(LOOP, 2, "R3")
    assert (found.writes, found.uses) == ([1, 3], [3, 6])


def test_dead_register_has_no_value():
    assert value(LOOP, 7, "R3") is None


def test_live_registers_come_longest_idle_first():
    analysis = analyse(LOOP)
    found = values.live_registers(analysis.flow, analysis.life_ranges, 4)
    assert [(each.bit, each.idle, each.carried) for each in found] == [(2, 5, True), (3, 2, False)]


def test_idle_stretch_goes_on_around_a_loop():
    text = "MOV R2, 0x1\n.L_x_0:\nNOP\nSTS [RZ], R2\nNOP\n@P0 BRA `(.L_x_0)\nEXIT"
    assert value(text, 1, "R2").idle == (3, 2, 2)


@given(programs(guarded=False))
def test_distance_to_the_next_use_is_that_of_a_breadth_first_search(source):
    analysis = analyse(source)
    listing, life = analysis.listing, analysis.life_ranges
    table = next_use.distances(analysis.lanes, analysis.flow)
    for row in reachable(listing):
        nexts = {each.bit: each.next for each in values.live_registers(analysis.flow, life, row)}
        for bit in registers.bits(life.after[row] & ~life.reads[row] & registers.GPR.mask):
            front, distance = set(successors(listing, row)), 1
            while not any(life.reads[at] >> bit & 1 for at in front):
                front = {s for at in front if not life.writes[at] >> bit & 1 for s in successors(listing, at)}
                distance += 1
            assert table[row, bit] == nexts[bit].distance == distance


SET, USE, F = "MOV R2, RZ", "STS [RZ], R2", "CALL.REL.NOINC `($k$f)"
ARMS = f"{SET};@P0 BRA `(.L_0);NOP;{USE};EXIT;.L_0:;NOP;NOP;NOP;{USE};EXIT"
JOIN = f"{SET};@P0 BRA `(.L_0);NOP;{SET};.L_0:;{USE};EXIT"


@pytest.mark.parametrize(
    ("source", "rows", "expected"),
    [
        (f"NOP;{SET};EXIT", [1], ([1], [], 1, None, False, False)),
        (f"{USE};EXIT", [0], ([], [0], 1, None, False, False)),
        (f"{SET};{USE};{SET};NOP;{USE};EXIT", [2, 3, 4], ([2], [4], 3, (1, 2, 4), False, False)),
        (f"{SET};{USE};{SET};NOP;{USE};EXIT", [0, 1], ([0], [1], 2, None, False, False)),
        (f"{SET};@P0 FADD R2, R2, R2;{USE};EXIT", [0, 1, 2], ([0, 1], [1, 2], 3, None, False, False)),
        (f"{SET};{USE};NOP;NOP;{USE};EXIT", [0, 1, 4], ([0], [1, 4], 5, (2, 1, 4), False, False)),
        (ARMS, [0, 2, 8], ([0], [3, 8], 8, (4, 0, 8), False, False)),
        (JOIN, [0, 3, 4], ([0, 3], [4], 4, (1, 0, 4), False, False)),
        (f"{SET};{F};EXIT;$k$f:;NOP;{USE};RET", [3, 4], ([], [4], 2, None, True, False)),
        (f"{F};{USE};EXIT;$k$f:;{SET};NOP;RET", [3, 4, 5], ([3], [], 3, None, False, True)),
        (f"{SET};{F};{USE};EXIT;$k$f:;@P0 {SET};RET", [0, 1, 2], ([0, 1], [2], 3, None, False, False)),
        (f"{SET};{F};{USE};EXIT;$k$f:;RET", [4], ([], [], 1, None, True, True)),
        (f"{SET};{F};{USE};EXIT;$k$f:;{USE};{SET};RET", [4], ([], [4], 1, None, True, False)),
        (f"{SET};{F};{USE};EXIT;$k$f:;FADD R2, R2, R2;RET", [4, 5], ([4], [], 2, None, False, True)),
    ],
)
def test_each_row_of_a_value_gives_the_same(source, rows, expected):
    for row in rows:
        assert value(source.replace(";", "\n"), row, "R2") == values.Value(*expected)


CYCLE = f"{SET};NOP;NOP;NOP;.L_0:;NOP;{USE};NOP;@P0 BRA `(.L_0);EXIT"


@pytest.mark.parametrize(
    ("source", "row", "last", "following", "idle"),
    [
        (ARMS, 0, (0, 0, False), (3, 3, False), 2),
        (ARMS, 1, (0, 1, False), (3, 2, False), 2),
        (ARMS, 3, (3, 0, False), (3, 0, False), 0),
        (ARMS, 6, (0, 3, False), (8, 2, False), 4),
        (CYCLE, 3, (0, 3, False), (5, 2, False), 4),
        (CYCLE, 4, (5, 3, True), (5, 1, False), 3),
        (CYCLE, 5, (5, 0, False), (5, 4, True), 3),
        (f"{SET};@P0 BRA `(.L_0);NOP;NOP;NOP;{USE};.L_0:;{USE};EXIT", 1, (0, 1, False), (6, 1, False), 1),
        (f"{SET};@P0 BRA `(.L_0);{SET};.L_0:;NOP;{USE};EXIT", 3, (2, 1, False), (4, 1, False), 1),
        (f"{SET};{F};{USE};EXIT;$k$f:;RET", 4, None, None, 0),
    ],
)
def test_last_touch_and_next_read(source, row, last, following, idle):
    analysis = analyse(source.replace(";", "\n"))
    [found] = values.live_registers(analysis.flow, analysis.life_ranges, row)
    assert (found, found.idle) == ((2, last, following, False), idle)


def test_the_stack_pointer_comes_last_and_is_never_carried():
    loop = ".L_0:\nNOP\nMOV R4, RZ\n@P0 BRA `(.L_0)"
    analysis = analyse(f"MOV R1, RZ\nMOV R3, RZ\nMOV R0, RZ\n{loop}\nSTS [R0], R3\nSTL [R1], RZ\nEXIT")
    found = values.live_registers(analysis.flow, analysis.life_ranges, 4)
    assert [(each.bit, each.carried) for each in found] == [(3, True), (0, True), (4, False), (1, False)]


def test_a_row_that_only_writes_a_register_has_no_source_value_in_it():
    found = value(f"{SET}\nFADD R2, R3, R3\n{USE}\nEXIT", 1, "R2", source=True)
    assert (found.writes, found.uses) == ([1], [2])
