import random
from dataclasses import replace

import pytest
from hypothesis import given, settings

from sassview.analysis.registers import liveness
from sassview.sass import registers
from sassview.sass.text import unlisted
from support.programs import programs, reachable, successors
from support.sass import analyse, spelled


def naive(listing):
    """What is live after each reachable row, where a guarded write ends nothing."""
    code, rows = listing.instructions, reachable(listing)
    needed, written = dict.fromkeys(rows, 0), {row: code[row].writes for row in rows}
    for _ in rows:
        for row in rows:
            for later in successors(listing, row):
                ended = 0 if code[later].text.startswith("@") else code[later].writes
                needed[row] |= code[later].reads | needed[later] & ~ended
                written[later] |= written[row]
    return {row: needed[row] & written[row] for row in rows}


@settings(max_examples=200)
@given(programs(guarded=False))
def test_without_guarded_writes_it_equals_a_naive_solver(source):
    analysis = analyse(source)
    expected = naive(analysis.listing)
    assert {row: analysis.life_ranges.after[row] for row in expected} == expected


@settings(max_examples=200)
@given(programs())
def test_guards_only_ever_shorten_the_naive_life_ranges(source):
    analysis = analyse(source)
    assert not any(analysis.life_ranges.after[row] & ~live for row, live in naive(analysis.listing).items())


@settings(max_examples=300)
@given(programs(calls=True))
def test_in_any_execution_a_value_is_live_from_its_write_to_its_read(source):
    analysis, dice = analyse(source), random.Random(0)
    listing, life = analysis.listing, analysis.life_ranges
    for _ in range(12):
        row, stack, since_write = 0, [], {}
        truth = {registers.BIT_OF[name]: dice.random() < 0.5 for name in ("P0", "P1")}
        for _ in range(80):
            step = listing.instructions[row]
            runs = not step.guard or truth[step.guard >> 1] != step.guard & 1
            for bit in registers.bits(step.reads if runs else 1 << (step.guard >> 1)):
                assert all(life.live(at) >> bit & 1 for at in since_write.get(bit, ()))
            for rows in since_write.values():
                rows.add(row)
            for bit in registers.bits(step.writes * runs):
                since_write[bit], truth[bit] = set(), dice.random() < 0.5
            if runs and step.opcode == "EXIT":
                break
            if runs and step.opcode == "CALL":
                stack.append(row + 1)
            if runs and step.opcode == "RET":
                row = stack.pop()
            else:
                row = listing.labels[dice.choice(step.targets)] if runs and step.targets else row + 1


@pytest.mark.parametrize(
    ("middle", "old_value_lives"),
    [
        ("@P0 MOV R2, 0x2\nSTS [RZ], R2", True),
        ("@P0 MOV R2, 0x2\n@!P0 MOV R2, 0x3\nSTS [RZ], R2", False),
        ("@P0 MOV R2, 0x2\n@P0 STS [RZ], R2", False),
        ("@P0 MOV R2, 0x2\nISETP.NE.AND P0, PT, RZ, RZ, PT\n@P0 STS [RZ], R2", True),
    ],
)
def test_guarded_write_ends_a_life_only_where_the_guards_prove_it(middle, old_value_lives):
    life = analyse(f"MOV R2, 0x1\n{middle}\nEXIT").life_ranges
    assert ("R2" in spelled(life.after[0])) == old_value_lives


def test_local_call_reads_its_arguments_and_keeps_what_the_callee_leaves_alone():
    life = analyse("""
        MOV R4, 0x1
        MOV R5, 0x1
        MOV R6, 0x1
        CALL.REL.NOINC `($k$f)
        STS [R5], R6
        EXIT
        $k$f:
        FADD R6, R4, R4
        RET
    """).life_ranges
    assert (spelled(life.before[3]), spelled(life.writes[3]), spelled(life.after[7])) == (
        "R4 R5",
        "R6",
        "R5 R6",
    )


def test_abi_call_keeps_its_arguments_live():
    life = analyse("MOV R4, 0x1\nMOV R8, 0x1\nNOP\nCALL.ABS.NOINC `(vprintf)\nEXIT").life_ranges
    assert spelled(life.live(2)) == "R4"


def test_register_is_not_live_before_a_write_can_reach_it():
    life = analyse("NOP\n@P0 MOV R2, 0x1\nSTS [RZ], R2\nEXIT").life_ranges
    assert [spelled(life.after[row]) for row in (0, 1)] == ["", "R2"]


def test_unknown_instruction_ends_no_life_and_is_inexact():
    analysis = analyse("MOV R2, 0x1\nFROB R2, R3\nEXIT")
    assert spelled(analysis.life_ranges.after[0]) == "R2"
    assert list(analysis.doubts) == [1]


F, G, SET, USE = "CALL.REL.NOINC `($k$f)", "CALL.REL.NOINC `($k$g)", "MOV R2, RZ", "STS [RZ], R2"


def lane(life, name):
    """For each row: r if it is read, w if written, < if it is live before and > if live after."""
    planes = {"r": life.reads, "w": life.writes, "<": life.before, ">": life.after}
    return " ".join(
        "".join(sign for sign, plane in planes.items() if plane[row] >> registers.BIT_OF[name] & 1) or "."
        for row in range(len(life.reads))
    )


@pytest.mark.parametrize(
    ("source", "name", "expected"),
    [
        ("NOP;MOV R1, RZ;MOV R1, RZ;NOP;EXIT", "R1", ". w w> <> <>"),
        (f"{SET};@!PT {SET};{USE};EXIT", "R2", "w> w<> r< ."),
        (f"{SET};@P0 {SET};@!P0 BRA `(.L_0);{USE};.L_0:;EXIT", "R2", "w w> <> r< ."),
        (f"{SET};@P0 {SET};@P0 BRA `(.L_0);{USE};.L_0:;EXIT", "R2", "w> w<> <> r< ."),
        (f"{SET};@P0 {SET};@P0 BRA `(.L_0);EXIT;.L_0:;{USE};EXIT", "R2", "w w> <> . r< ."),
        (f"{SET};@P0 {SET};@!P0 BRA `(.L_0);.L_0:;{USE};EXIT", "R2", "w> w<> <> r< ."),
        (f"{SET};@P0 {SET};@!P0 BRA P1, `(.L_0);{USE};.L_0:;EXIT", "R2", "w> w<> <> r< ."),
        (f"{SET};@P0 {SET};@!P0 BRA.DIV `(.L_0);{USE};.L_0:;EXIT", "R2", "w> w<> <> r< ."),
        (f"{SET};@P0 EXIT;{SET};@P0 {USE};EXIT", "R2", "w . w> r< ."),
        (f"{SET};@P0 EXIT;{USE};@P0 MOV R3, RZ;{SET};EXIT", "R2", "w> <> r< . w ."),
        (f"{SET};{F};{USE};EXIT;$k$f:;NOP;RET", "R2", "w> <> r< . <> <>"),
        (f"{SET};{F};{USE};EXIT;$k$f:;{SET};RET", "R2", "w w> r< . w> <>"),
        (f"{SET};@P0 {F};{USE};EXIT;$k$f:;{SET};RET", "R2", "w> w<> r< . w> <>"),
        (f"{SET};{F};{USE};EXIT;$k$f:;@P0 RET;{SET};RET", "R2", "w> w<> r< . <> w> <>"),
        (f"{SET};{F};@P0 {USE};@P1 {SET};EXIT;$k$f:;{SET};RET", "R2", "w w> r< w . w> <>"),
        (f"{SET};{F};@P0 {USE};@P1 {SET};EXIT;$k$f:;RET", "R2", "w> <> r< w . <>"),
        (f"{SET};{F};EXIT;$k$g:;{USE};RET;$k$f:;{G};RET", "R2", "w> r< . r< . r< ."),
        (f"{F};{USE};EXIT;$k$g:;{SET};RET;$k$f:;{G};RET", "R2", "w> r< . w> <> w> <>"),
        (f"{F};{USE};EXIT;$k$f:;{G};RET;$k$g:;{SET};RET", "R2", "w> r< . w> <> w> <>"),
        (f"{F};EXIT;$k$f:;{USE};RET", "R2", ". . r ."),
        (f"{SET};{F};EXIT;{F};{USE};EXIT;$k$f:;RET", "R2", "w . . <> r< . ."),
        (f"{SET};EXIT;$k$f:;NOP;RET", "R2", "w . <> <>"),
        (f"{SET};{F};CALL.ABS.NOINC R8;EXIT;$k$f:;RET", "R2", "w . . . <>"),
        (f"{SET};CALL.REL.NOINC `($__cuda_f);CALL.ABS.NOINC R8;EXIT;$__cuda_f:;RET", "R2", "w . . . ."),
        (f"{SET};{F};CALL.ABS.NOINC `(free);EXIT;$k$f:;RET", "R2", "w . . . ."),
        ("MOV R4, RZ;CALL.ABS.NOINC `(free);EXIT", "R4", "w> rw< ."),
        ("MOV R4, RZ;CALL.ABS.NOINC `(free);EXIT", "R5", ". w ."),
        ("NOP;CALL.ABS.NOINC R8;EXIT", "R8", ". rw ."),
        (f"NOP;{SET};BRX R4 -0x10;NOP;EXIT", "R2", ". w> <> . ."),
        (f"NOP;BRX R4 -0x10;NOP;{USE};EXIT", "R2", ". . <> r< ."),
        (f"{F};{USE};EXIT;$k$f:;BRX R4 -0x10", "R2", "w> r< . <>"),
        (f"EXIT;NOP;{USE};EXIT", "R2", ". <> r< ."),
        (f"BRA `(.L_0);{SET};.L_0:;NOP;{USE};EXIT", "R2", ". w> . r ."),
        ("MOV R1, RZ;EXIT;.L_0:;BRA `(.L_0);NOP", "R1", "w> <> . ."),
        (f"{SET};FROB R2, R2;EXIT", "R2", "w> rw< ."),
    ],
)
def test_life_of_one_register(source, name, expected):
    assert lane(analyse(source.replace(";", "\n")).life_ranges, name) == expected


@pytest.mark.parametrize(("number", "restored"), [(5, False), (6, True), (15, True)])
def test_a_callee_gives_back_the_upper_barriers_that_it_restores(number, restored):
    life = analyse(f"BMOV.32.CLEAR R18, B7\nBMOV.32 B{number}, R18\nRET R20", kernel=False).life_ranges
    assert [name for name in registers.names(life.after[2]) if "B" in name] == [f"B{number}"] * restored
    assert lane(life, "R17") == "<> <> <>"


def test_an_unlisted_instruction_reads_and_writes_everything_named():
    analysis = analyse("MOV R2, RZ\nNOP\nMOV R3, RZ\nEXIT")
    code = list(analysis.listing.instructions)
    code[1] = unlisted.UNKNOWN
    listing = replace(analysis.listing, instructions=code, unlisted=frozenset({1, 2}))
    life = liveness.solve(listing, analysis.flow)
    assert (lane(life, "R2"), lane(life, "R3")) == ("w> rw< . .", ". rw w .")


def test_pressure_counts_each_marked_general_register_once():
    life = liveness.LifeRanges([0b0011, 1 << 256], [0b0110, 0], [0b10000, 0], [0b1011, 0])
    assert (life.pressure, life.live(0)) == ([4, 0], 0b1111)
