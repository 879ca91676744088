import dataclasses
import random

import pytest

from sassview.sass.registers import BIT_OF
from support.sass import analyse

TEST = "ISETP.NE.AND P{}, PT, R{}, RZ, PT"


def variables(source, **options):
    return analyse(source.replace("; ", "\n") + "\nEXIT", **options).dataflow


@pytest.mark.parametrize(
    ("source", "writes", "uses"),
    [
        ("MOV R2, 0x1; STS [RZ], R2; MOV R2, 0x2; STS [RZ], R2", (0,), (1,)),
        ("MOV R2, 0x1; IADD3 R2, R2, 0x1, RZ; STS [RZ], R2", (0,), (1,)),
        ("MOV R2, 0x1; @P0 MOV R2, 0x2; STS [RZ], R2", (0, 1), (2,)),
        ("MOV R2, 0x1; @P0 IADD3 R2, R2, 0x1, RZ; STS [RZ], R2", (0, 1), (1, 2)),
        ("MOV R2, 0x1; @P0 IADD3 R2, R2, 0x1, RZ; @P0 STS [RZ], R2", (0,), (1,)),
        ("MOV R2, 0x1; @P0 IABS R2, R2; ISETP.NE.AND P0, PT, R3, RZ, PT; @P0 STS [RZ], R2", (0, 1), (1, 3)),
        ("MOV R2, 0x1; @P0 MOV R2, 0x2; SEL R3, R2, RZ, P0; STS [RZ], R3", (0,), ()),
        ("MOV R2, 0x1; @P0 MOV R2, 0x2; SEL R3, R2, RZ, !P0; STS [RZ], R3", (0, 1), (2,)),
        ("MOV R2, 0x1; @P0 MOV R2, 0x2; IABS R3, R2; @P0 STS [RZ], R3", (0,), ()),
        ("MOV R2, 0x1; @P0 MOV R2, 0x2; IABS R3, R2; @P1 STS [RZ], R3", (0, 1), (2,)),
        (
            f"MOV R2, 0x1; @P0 MOV R2, 0x2; P2R R3, PR, RZ, 0x1; {TEST.format(1, 3)}; @P1 STS [RZ], R2",
            (0,),
            (),
        ),
        (
            f"MOV R2, 0x1; {TEST.format(0, 3)}; @P0 MOV R2, 0x2; {TEST.format(1, 3)}; @P1 STS [RZ], R2",
            (0,),
            (),
        ),
        (
            f"MOV R2, 0x1; {TEST.format(0, 3)}; @P0 MOV R2, 0x2; {TEST.format(1, 4)}; @P1 STS [RZ], R2",
            (0, 2),
            (4,),
        ),
        ("MOV R2, 0x1; .L_x_0:; IADD3 R2, R2, 0x1, RZ; @P0 BRA `(.L_x_0); STS [RZ], R2", (0, 1), (1, 3)),
        ("MOV R2, 0x1; @P0 BRA `(.L_x_0); MOV R2, 0x2; .L_x_0:; STS [RZ], R2", (0, 2), (3,)),
    ],
)
def test_writes_that_share_a_read_are_one_variable(source, writes, uses):
    found = variables(source).after(0, 2)
    assert (found.writes, found.uses, found.enters, found.passed) == (writes, uses, False, False)


USED = (0, 2, 5, 12, 70)
START = -1  # stands for the caller's write


def _program(seed):
    """Rows of what each does, to which register or row."""
    choose = random.Random(seed).choice
    kinds = ("set", "set", "maybe", "read", "read", "step", "branch")
    return [(kind := choose(kinds), choose(range(20) if kind == "branch" else USED)) for _ in range(20)]


def _text(program):
    forms = {
        "set": "MOV R{0}, 0x1",
        "maybe": "@P0 MOV R{0}, 0x2",
        "read": "STS [RZ], R{0}",
        "step": "ATOMS.EXCH R{0}, [RZ], R{0}",
        "branch": "@P1 BRA `(.L_x_{0})",
    }
    targets = {each for kind, each in program if kind == "branch"}
    return "; ".join(
        f".L_x_{row}:; " * (row in targets) + forms[kind].format(each)
        for row, (kind, each) in enumerate(program)
    )


def _reads_from(program, start, bit):
    """Walks every path from a row until the register is overwritten."""
    pending, found = [start], set()
    for row in pending:
        kind, operand = program[row] if row < len(program) else ("set", bit)
        if operand == bit and kind in ("read", "step"):
            found.add(row)
        if not (operand == bit and kind in ("set", "step")):
            pending += {row + 1, operand if kind == "branch" else row + 1} - set(pending)
    return found


def _webs(program, bit):
    writes = [
        row for row, each in enumerate(program) if each in (("set", bit), ("maybe", bit), ("step", bit))
    ]
    webs = []
    for write in (START, *writes):
        own, reads = {write}, _reads_from(program, write + 1, bit)
        for other in [each for each in webs if each[1] & reads]:
            webs.remove(other)
            own, reads = own | other[0], reads | other[1]
        webs.append((own, reads))
    return webs


@pytest.mark.parametrize("seed", range(60))
def test_variables_are_the_webs_that_walking_every_path_finds(seed):
    program = _program(seed)
    found = variables(_text(program), kernel=False)
    for bit in USED:
        for writes, uses in _webs(program, bit):
            own = sorted(writes - {START})
            for each in [found.after(row, bit) for row in own] + [found.before(row, bit) for row in uses]:
                assert (each.bit, list(each.writes), list(each.uses)) == (bit, own, sorted(uses))
                assert (each.first, each.enters, each.passed) == (min(own or uses), *[START in writes] * 2)


@pytest.mark.parametrize("seed", range(30))
def test_a_block_needs_and_leaves_what_some_path_reads(seed):
    program = _program(seed)
    found = variables(_text(program), kernel=False)
    for block, rows in random.Random(seed).sample(list(enumerate(found.flow.blocks)), len(found.flow.blocks)):
        onward = [found.flow.blocks[each].start for each in found.flow.successors[block]]
        own = [(row, *program[row]) for row in rows if row < len(program)]
        for bit in USED:
            assert found.is_needed(bit, block) == bool(_reads_from(program, rows.start, bit))
            assert found.leaves(block, bit) == any(_reads_from(program, each, bit) for each in onward)
            touching = [row for row, kind, each in own if each == bit and kind != "branch"]
            assert found.touches(block, bit) == touching


@pytest.mark.parametrize("bit", [2, 3, 9])
@pytest.mark.parametrize(
    ("middle", "survives"),
    [
        ("MOV R{0}, 0x2", False),
        ("IABS R{0}, R{0}", False),
        ("@P0 MOV R{0}, 0x2", True),
        ("@!PT MOV R{0}, 0x2", True),
        ("FOO R{0}, R20", True),
        ("FOO R{0}, R0", True),
        ("FOO R{0}, R{0}", False),
        ("@P0 FOO R{0}, R{0}", True),
    ],
)
def test_only_a_sure_write_ends_the_old_value(middle, survives, bit):
    source = f"MOV R{bit}, 0x1; {middle.format(bit)}; STS [RZ], R{bit}"
    assert variables(source).survives(1, bit) == survives


@pytest.mark.parametrize("bit", [2, 3, 9])
@pytest.mark.parametrize(
    "source", ["MOV R{0}, 0x1; @P0 FOO R{0}, R{0}; NOP", "NOP; @P0 FOO R{0}, R20; STS [RZ], R{0}"]
)
def test_a_value_survives_only_if_it_is_live_on_both_sides(source, bit):
    assert not variables(source.format(bit)).survives(1, bit)


def test_an_unknown_instruction_may_read_whatever_its_guard():
    assert variables("MOV R2, 0x1; @P0 FOO R2, R3; SEL R3, R2, RZ, P0; STS [RZ], R3").survives(1, 2)


CALL = "CALL.REL.NOINC `($f$g); STS [RZ], R5; STS [RZ], R7; EXIT; $f$g:; {}; RET.REL.NODEC R20 `(f)"
BEFORE_CALL = "MOV R4, 0x1; MOV R5, 0x1; MOV R7, 0x1; " + TEST.format(2, 7)


@pytest.mark.parametrize(
    ("row", "name", "writes", "enters", "passed"),
    [
        (0, "R4", (0,), False, True),
        (1, "R5", (1, 4), False, True),
        (2, "R7", (2,), False, False),
        (3, "P2", (3,), False, False),
        (8, "R5", (8,), True, True),
        (8, "R4", (), True, True),
    ],
)
def test_what_a_callee_touches_is_passed_but_not_the_guard_of_its_call(row, name, writes, enters, passed):
    found = variables(f"{BEFORE_CALL}; @P2 " + CALL.format("@P0 MOV R5, R4"))
    variable = (found.after if writes else found.before)(row, BIT_OF[name])
    assert (variable.writes, variable.enters, variable.passed) == (writes, enters, passed)


@pytest.mark.parametrize(
    ("end", "passed"), [("RET.ABS.NODEC R20 0x0", True), ("BRX R20", True), ("EXIT", False)]
)
def test_what_is_live_at_a_return_or_an_unknown_jump_is_passed(end, passed):
    found = variables(f"MOV R4, 0x1; @P0 BRA `(.L_x_0); NOP; .L_x_0:; {end}", kernel=False)
    assert found.after(0, 4).passed == found.leaves(0, 4) == found.is_needed(4, 1) == passed


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 2, 1, 0), (1, 0, 3, 2)])
def test_a_leftover_that_cannot_matter_does_not_leave_its_block(order):
    found = variables(
        "MOV R3, 0x1; @P1 BRA `(.L_x_0); NOP; .L_x_0:; @P2 EXIT"
        "; @P0 MOV R3, 0x2; SEL R4, R3, RZ, P0; STS [RZ], R4"
    )
    assert not any(found.is_needed(3, block) or found.leaves(block, 3) for block in order)
    assert (found.after(0, 3).writes, found.after(0, 3).uses) == ((0,), ())
    assert (found.after(4, 3).writes, found.after(4, 3).uses) == ((4,), (5,))


def test_a_register_that_one_path_never_sets_enters():
    found = variables("@P0 BRA `(.L_x_0); MOV R2, 0x1; .L_x_0:; STS [RZ], R2").after(1, 2)
    assert (found.enters, found.passed) == (True, False)


def test_an_untouched_register_begins_with_its_block():
    found = variables("NOP; @P0 EXIT; NOP").before(3, 9)
    assert (found.first, found.enters, found.writes, found.uses) == (2, True, (), ())
    with pytest.raises(dataclasses.FrozenInstanceError):
        found.first = 0


@pytest.mark.parametrize("bit", [0, 2, 3, 8, 9])
def test_nobody_passes_a_kernel_what_it_reads_without_setting(bit):
    found = variables(f"STS [RZ], R{bit}").before(0, bit)
    assert (found.first, found.enters, found.passed) == (0, True, False)


@pytest.mark.parametrize("low", [4, 16, 22])
def test_the_pointer_of_a_call_is_passed(low):
    found = variables(f"LDS.64 R{low}, [RZ]; {TEST.format(3, 2)}; @P3 CALL.ABS.NOINC R{low}")
    assert [found.after(0, low).passed, found.after(0, low + 1).passed] == [True, True]


def test_a_predicate_that_a_callee_reads_is_passed():
    found = variables(f"{TEST.format(0, 7)}; {TEST.format(2, 7)}; @P2 " + CALL.format("@P0 MOV R5, R4"))
    assert [found.after(0, BIT_OF["P0"]).passed, found.after(1, BIT_OF["P2"]).passed] == [True, False]


def test_a_return_needs_results_and_preserved_registers_but_no_scratch():
    found = variables("CS2R R4, SRZ; MOV R16, RZ; @P0 EXIT; RET.ABS.NODEC R20 0x0", kernel=False)
    assert [bit for bit in (0, 3, 4, 5, 6, 15, 16, 32) if found.is_needed(bit, 1)] == [4, 5, 16]
