import random

import pytest

from sassview.sass import registers
from sassview.sass.instruction import ALWAYS
from support import random_code
from support.sass import analyse

LOOP = """
    S2R R0, SR_TID.X
    MOV R2, RZ
    MOV R3, 0x1
    MOV R4, 0x7
.L_x_0:
    IADD3 R2, R2, R3, RZ
    MOV R3, R0
    IADD3 R4, R4, -0x1, RZ
    ISETP.NE.AND P0, PT, R4, RZ, PT
    @P0 BRA `(.L_x_0)
    STS [RZ], R2
    EXIT"""
GUARDS = """
    ISETP.NE.AND P0, PT, R8, RZ, PT
    MOV R2, 0x1
    @P0 MOV R2, 0x2
    @!P0 STS [RZ], R2
    @P0 STS [0x4], R2
    STS [0x8], R2
    EXIT"""
CALLS = """
    MOV R4, 0x1
    MOV R6, 0x40
    MOV R9, 0x9
    CALL.REL.NOINC `($f$twice)
    MOV R8, R5
    MOV R4, 0x2
    MOV R6, 0x80
    CALL.REL.NOINC `($f$twice)
    STS [RZ], R8
    STS [R9], R5
    EXIT
$f$twice:
    IADD3 R5, R4, R4, RZ
    MOV R7, RZ
    RET.REL.NODEC R6 `(f)"""
SPILL = """
    MOV R1, c[0x0][0x28]
    S2R R2, SR_TID.X
    S2R R3, SR_TID.Y
    STL [R1+0x4], R2 (*"SpillRefill"*)
    STL [R1+0x8], R3 (*"SpillRefill"*)
    LDL R5, [R1+0x4] (*"SpillRefill"*)
    STS [RZ], R5
    EXIT"""


@pytest.mark.parametrize(
    ("source", "row", "expected"),
    [
        (LOOP, 9, {0, 1, 2, 4, 5, 9}),
        (LOOP, 8, {3, 6, 7, 8}),
        (GUARDS, 3, {0, 1, 3}),
        (GUARDS, 4, {0, 2, 4}),
        (GUARDS, 5, {0, 1, 2, 5}),
        (CALLS, 8, {0, 3, 4, 8, 11}),
        (CALLS, 9, {2, 5, 7, 9, 11}),
        (CALLS, 11, {0, 3, 5, 7, 11}),
        (SPILL, 6, {0, 1, 3, 5, 6}),
    ],
)
def test_backward(source, row, expected):
    assert analyse(source).slicer.backward(row) == expected


@pytest.mark.parametrize(
    ("source", "row", "expected"),
    [
        (LOOP, 0, {0, 4, 5, 9}),
        (LOOP, 3, {3, 6, 7, 8}),
        (CALLS, 0, {0, 3, 4, 8, 11}),
        (CALLS, 5, {5, 7, 9, 11}),
        (CALLS, 2, {2, 9}),
        (CALLS, 11, {3, 4, 7, 8, 9, 11}),
        (SPILL, 1, {1, 3, 5, 6}),
        (SPILL, 2, {2, 4}),
    ],
)
def test_forward(source, row, expected):
    assert analyse(source).slicer.forward(row) == expected


def test_one_register_of_a_row():
    slicer, third = analyse(LOOP).slicer, 1 << registers.BIT_OF["R3"]
    assert slicer.backward(4, third, source=True) == {0, 2, 4, 5}
    assert slicer.forward(5, 1 << 0, source=True) == {4, 5, 9}


def _influences(analysis, choose):
    """For each row of one random run, the rows whose results have reached it."""
    code, row, held, found, tests = analysis.listing.instructions, 0, {}, {}, {}
    for _ in range(300):
        each = code[row]
        runs = each.guard == ALWAYS or tests.setdefault(each.guard >> 1, choose((0, 1))) != each.guard & 1
        if runs:
            sources = {row}.union(*(held.get(bit, ()) for bit in registers.bits(each.reads)))
            found[row] = found.get(row, set()) | sources
            for bit in registers.bits(each.writes):
                held[bit] = sources
                tests.pop(bit, None)
        row = analysis.flow.jumps[row][0] if runs and row in analysis.flow.jumps else row + 1
        if row == len(code):
            break
    return found


def test_no_run_has_an_influence_that_a_slice_lacks():
    for seed in range(60):
        analysis = analyse(random_code.program(seed, random_code.WORDS + random_code.OTHERS))
        for row, sources in _influences(analysis, random.Random(seed).choice).items():
            assert sources <= analysis.slicer.backward(row)
            assert row in analysis.slicer.forward(min(sources))


def _slicer(source, **options):
    return analyse(source.replace("; ", "\n"), **options).slicer


def _mask(names):
    return sum(1 << registers.BIT_OF[each] for each in names.split())


def _plain_program(seed):
    """Rows of a text, what it reads, what it writes and where it may jump. A stack word is its offset."""
    choose, spill = random.Random(seed).choice, ' (*"SpillRefill"*)'
    rows = [("MOV R1, c[0x0][0x28]", {}, {"R1"}, None)]
    for _ in range(18):
        d, a, b = (f"R{choose((0, 4, 5, 6, 7))}" for _ in range(3))
        slot, target = choose((0, 4, 8, 12, 16)), choose(range(1, 19))
        forms = [
            (f"IADD3 {d}, {a}, {b}, RZ", {a, b}, {d}, None),
            (f"IABS {d}, {a}", {a}, {d}, None),
            (f"MOV {d}, 0x1", {}, {d}, None),
            (f"STL [R1+{slot:#x}], {a}{spill}", {"R1", a}, {slot}, None),
            (f"LDL {d}, [R1+{slot:#x}]{spill}", {"R1", slot}, {d}, None),
            (f"STL.64 [R1+0x8], R4{spill}", {"R1", "R4", "R5"}, {8, 12}, None),
            (f"LDL.128 R4, [R1]{spill}", {"R1", 0, 4, 8, 12}, {"R4", "R5", "R6", "R7"}, None),
            (f"@P6 BRA `(.L_x_{target})", {}, set(), target),
        ]
        rows.append(choose(forms))
    return rows


def _readers(rows, row):
    """Of what a row writes, on any path."""
    found = set()
    for place in rows[row][2]:
        pending = [row + 1]
        for at in (each for each in pending if each < len(rows)):
            _, reads, writes, target = rows[at]
            found |= {at} if place in reads else set()
            if place not in writes:
                pending += {at + 1, target or at + 1} - set(pending)
    return found


@pytest.mark.parametrize("seed", range(40))
def test_without_guards_a_slice_is_the_closure_of_reads_on_all_paths(seed):
    rows = _plain_program(seed)
    targets = {each[3] for each in rows}
    lines = [f".L_x_{row}:; " * (row in targets) + each[0] for row, each in enumerate(rows)]
    slicer, reached = _slicer("; ".join([*lines, "EXIT"])), []
    readers = [_readers(rows, row) for row in range(len(rows))]
    for row in range(len(rows)):
        reached.append(found := [row])
        for each in found:
            found += readers[each] - set(found)
    for row in range(len(rows)):
        assert slicer.forward(row) == set(reached[row])
        assert slicer.backward(row) == {at for at, each in enumerate(reached) if row in each}


@pytest.mark.parametrize(
    ("store", "load", "linked"),
    [
        ("STL.U8 [R1+0x4]", "LDL.U8 R5, [R1+0x4]", True),
        ("STL.U16 [R1+0x4]", "LDL R5, [R1+0x8]", False),
        ("STL [R1+0x3ffc]", "LDL R5, [R1+0x3ffc]", True),
        ("STL [R1+0x4000]", "LDL R5, [R1+0x4000]", False),
        ("STL [R1]", "LDL R5, [R1]", True),
        ("STL [R1]", "LDL R5, [R9]", False),
    ],
)
def test_unmarked_spills_are_followed_in_the_first_16_kib(store, load, linked):
    slicer = _slicer(f"MOV R2, 0x1; {store}, R2; @P0 EXIT; {load}; EXIT")
    assert slicer.forward(0) == ({0, 1, 3} if linked else {0, 1})
    assert slicer.backward(3) == ({0, 1, 3} if linked else {3})


def test_an_array_is_not_followed():
    assert _slicer("MOV R2, R1; STL [R1], R3; LDL R5, [R1]; EXIT").forward(1) == {1}


@pytest.mark.parametrize("test", ["P0", "P1", "P4"])
@pytest.mark.parametrize(("same", "opposite"), [("@", "@!"), ("@!", "@")])
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("MOV R2, 0x1; {n} MOV R2, R3; {g} IABS R4, R2; {g} STS [RZ], R4", {0, 2, 3}),
        ("MOV R2, 0x1; {g} MOV R2, R3; {g} IABS R4, R2; {g} STS [RZ], R4", {1, 2, 3}),
        ("MOV R3, 0x1; MOV R2, 0x1; {n} MOV R2, R3; {g} STS [RZ], R2", {1, 3}),
        ("MOV R2, 0x1; {g} MOV R2, 0x2; {n} MOV R2, 0x3; STS [RZ], R2", {1, 2, 3}),
        ("MOV R2, 0x1; @P5 MOV R2, 0x2; {g} STS [RZ], R2", {0, 1, 2}),
        ("MOV R2, 0x1; {n} MOV R2, 0x2; ISETP.NE.AND {p}, PT, R9, RZ, PT; {g} STS [RZ], R2", {0, 1, 2, 3}),
        ("MOV R2, 0x1; @!PT MOV R2, 0x2; STS [RZ], R2", {0, 2}),
        ("MOV R2, 0x1; {g} STL [R1], R2; {n} LDL R3, [R1]; {n} STS [RZ], R3", {2, 3}),
    ],
)
def test_a_read_sees_no_write_under_the_opposite_guard(source, expected, same, opposite, test):
    slicer = _slicer(source.format(g=same + test, n=opposite + test, p=test) + "; EXIT")
    assert slicer.backward(max(expected)) == expected


def test_one_register_is_followed_whatever_the_guard_of_its_row():
    slicer = analyse(GUARDS).slicer
    assert slicer.backward(3, _mask("R2"), source=True) == {0, 1, 2, 3}
    assert slicer.backward(3, source=True) == {3}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("MOV R2, 0x1; @!PT IABS R3, R2; STS [RZ], R3", {0}),
        ("MOV R2, 0x1; @!PT MOV R2, 0x2; STS [RZ], R2", {0, 2}),
        ("MOV R2, 0x1; @P0 MOV R2, 0x2; STS [RZ], R2", {0, 2}),
        ("MOV R2, 0x1; @!P3 MOV R2, 0x2; @!P3 STS [RZ], R2", {0}),
        ("CS2R R2, SRZ; @P0 MOV R2, 0x2; @P0 STS [RZ], R2; STS [RZ], R3", {0, 3}),
        ("CS2R R2, SRZ; @P0 CS2R R2, SRZ; @P0 STS [RZ], R2; STS [RZ], R3", {0, 3}),
        ("STL [R1], R2; @P0 STL [R1], R3; LDL R4, [R1]", {0, 2}),
    ],
)
def test_a_guarded_write_hides_a_value_only_from_reads_under_its_guard(source, expected):
    assert _slicer(source + "; EXIT").forward(0) == expected


TWO = """MOV R4, 0x1; MOV R5, 0x2; MOV R8, 0x3; MOV R10, 0x4; ISETP.NE.AND P0, PT, R30, RZ, PT
{}CALL.REL.NOINC `($f$g); STS [RZ], R8; STS [RZ], R9; STS [RZ], R4; STS [RZ], R10; EXIT
$f$g:; IABS R8, R4; IABS R9, R5; RET.REL.NODEC R20 `(f)"""


@pytest.mark.parametrize(
    ("guard", "row", "held", "expected"),
    [
        ("", 5, "", {0, 1, 5, 11, 12}),
        ("", 5, "R9", {1, 5, 12}),
        ("", 6, "", {0, 5, 6, 11}),
        ("", 8, "", {0, 8}),
        ("", 12, "", {1, 5, 12}),
        ("@P0 ", 6, "", {0, 2, 4, 5, 6, 11}),
        ("@P0 ", 9, "", {3, 9}),
    ],
)
def test_backward_through_a_call_takes_only_what_makes_the_result(guard, row, held, expected):
    assert _slicer(TWO.format(guard)).backward(row, _mask(held) or None) == expected


@pytest.mark.parametrize(
    ("guard", "row", "held", "expected"),
    [
        ("", 0, "", {0, 5, 6, 8, 11}),
        ("", 1, "", {1, 5, 7, 12}),
        ("", 2, "", {2}),
        ("", 3, "", {3, 9}),
        ("", 5, "", {5, 6, 7, 8, 11, 12}),
        ("", 12, "", {5, 7, 12}),
        ("", 6, "R8", {6}),
        ("@P0 ", 2, "", {2, 6}),
    ],
)
def test_forward_through_a_call_takes_only_what_the_value_reaches(guard, row, held, expected):
    assert _slicer(TWO.format(guard)).forward(row, _mask(held) or None) == expected


def test_a_result_goes_back_only_to_the_callers_that_read_it():
    slicer = _slicer(
        "CALL.REL.NOINC `($f$g); STS [RZ], R8; CALL.REL.NOINC `($f$g); STS [RZ], R9; EXIT"
        "; $f$g:; MOV R8, 0x1; @P0 RET.REL.NODEC R20 `(f); MOV R9, 0x2; RET.REL.NODEC R20 `(f)"
    )
    assert slicer.forward(5) == {0, 1, 5}
    assert slicer.backward(1) == {0, 1, 5}


def test_a_subroutine_that_calls_itself_is_entered_once():
    slicer = _slicer(
        "MOV R4, 0x1; CALL.REL.NOINC `($f$g); STS [RZ], R4; EXIT"
        "; $f$g:; IABS R4, R4; @P0 CALL.REL.NOINC `($f$g); RET.REL.NODEC R20 `(f)"
    )
    assert slicer.forward(0) >= {0, 1, 2, 4}
    assert slicer.backward(2) >= {0, 1, 2, 4}


def test_a_stack_slot_does_not_lead_out_of_a_subroutine():
    slicer = _slicer(
        'CALL.REL.NOINC `($f$g); EXIT; $f$g:; LDL R4, [R1] (*"SpillRefill"*)'
        '; STL [R1+0x4], R5 (*"SpillRefill"*); RET.REL.NODEC R20 `(f)'
    )
    assert (slicer.backward(2), slicer.forward(3)) == ({2}, {3})


def test_an_unknown_jump_may_reach_every_block_but_the_first():
    slicer = _slicer(
        "STS [RZ], R2; EXIT; .L_x_0:; STS [RZ], R2; EXIT; .L_x_1:; MOV R2, 0x1; BRX R4", kernel=False
    )
    assert slicer.forward(4) == {2, 4}
    assert (slicer.backward(0), slicer.backward(2)) == ({0}, {2, 4})


def test_a_slice_may_stop_once_it_has_enough_rows():
    chain = "".join(f"IADD3 R2, R2, 0x1, RZ\n@P0 BRA `(.L_x_{each})\n.L_x_{each}:\n" for each in range(40))
    slicer = analyse(f"{chain}STS [RZ], R2\nEXIT").slicer
    assert slicer.backward(80) == {*range(0, 81, 2)}
    assert slicer.backward(80, most=3) == {72, 74, 76, 78, 80}
