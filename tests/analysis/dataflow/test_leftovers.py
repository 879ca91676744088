"""A star marks the write in question. `{g}` is its guard, `{n}` the opposite, `{q}` another."""

import pytest

from sassview.analysis.dataflow.leftovers import Leftovers
from sassview.sass.registers import BIT_OF
from support.sass import analyse

SET = "*@{g} MOV {r}, 0x2; "
STORE = "STS [RZ], {r}"
LESS = "ISETP.LT.AND {p}, PT, R20, R21, PT; "
AGAIN = "ISETP.LT.AND {q}, PT, R20, R21, PT; "
SAVE = "P2R R22, PR, RZ, {mask}; "
RESTORE = "ISETP.NE.AND {q}, PT, R22, RZ, PT; "
AS_Q = "@{sign}{q} " + STORE
SKIP = "@P6 BRA `(.L_x_0); NOP; .L_x_0:; "

HARMLESS = [
    SET + "NOP",
    SET + "@{g} " + STORE,
    SET + "@!PT " + STORE,
    SET + "SEL R9, {r}, RZ, {g}; STS [RZ], R9",
    SET + "SEL R9, RZ, {r}, {n}; STS [RZ], R9",
    SET + "IADD3 R9, {r}, R8, RZ; @{g} STS [RZ], R9; STS [RZ], R8; STS [RZ], R10",
    SET + "IMAD.WIDE R10, {r}, R8, RZ; STS [RZ], R12; STS [RZ], R9",
    SET + "IABS {r}, {r}; @{g} " + STORE,
    SET + "MOV {r}, 0x3; " + STORE,
    SET + "LDS {r}, [RZ]; " + STORE,
    SET + "@{n} MOV {r}, 0x3; " + STORE,
    SET + "@{q} MOV {r}, 0x3; @{q} " + STORE,
    SET + "@{q} MOV {r}, 0x3; @{g} " + STORE,
    SET + "@{q} MOV {r}, 0x3; @!{q} MOV {r}, 0x4; " + STORE,
    SET + "ISETP.NE.AND {q}, PT, {r}, RZ, PT; @{g} STS [RZ], R9",
    SET + SKIP + "SEL R9, {r}, RZ, {g}; STS [RZ], R9",
    SET + ".L_x_0:; IABS {r}, {r}; @P6 BRA `(.L_x_0); @{g} " + STORE,
    SET + "@{g} " + STORE + "; MOV {r}, 0x3; RET.ABS.NODEC R20 0x0",
    LESS + SET + AGAIN + AS_Q,
    LESS + SET + AGAIN + SKIP + AS_Q,
    SET + SAVE + LESS + RESTORE + AS_Q,
    LESS + SAVE + SET + RESTORE + AS_Q,
]
SEEN = [
    SET + STORE,
    SET + "@{n} " + STORE,
    SET + "@{q} " + STORE,
    SET + "@!{q} " + STORE,
    SET + "SEL R9, RZ, {r}, {g}; STS [RZ], R9",
    SET + "SEL R9, {r}, RZ, {n}; STS [RZ], R9",
    SET + "SEL R9, {r}, RZ, {q}; STS [RZ], R9",
    SET + "SEL R9, {r}, {r}, {g}; STS [RZ], R9",
    SET + "IADD3 R9, {r}, {r}, RZ; STS [RZ], R9",
    SET + "IADD3 R9, R8, {r}, R20; STS [RZ], R9",
    SET + "@{q} IABS R9, {r}; STS [RZ], R9",
    SET + "IABS R9, {r}; " + STORE,
    SET + "IMAD.WIDE R10, {r}, R8, RZ; STS [RZ], R11",
    SET + "SHFL.BFLY PT, R9, {r}, 0x1, 0x1f",
    SET + "REDUX.SUM UR4, {r}",
    SET + "IABS {r}, {r}; " + STORE,
    SET + "@{g} MOV {r}, 0x3; " + STORE,
    SET + "@{q} MOV {r}, 0x3; " + STORE,
    SET + "@{q} MOV {r}, 0x3; @!{q} " + STORE,
    SET + "@!PT MOV {r}, 0x3; " + STORE,
    SET + "FOO {r}, R9; " + STORE,
    SET + "ISETP.NE.AND {q}, PT, {r}, RZ, PT; @{q} MOV R9, 0x1; STS [RZ], R9",
    SET + "ISETP.NE.AND {q}, PT, {r}, RZ, PT; @{q} EXIT",
    SET + "ISETP.NE.AND {q}, PT, {r}, RZ, PT; @{q} ISETP.NE.AND {q}, PT, R9, RZ, PT; @!{q} EXIT",
    SET + "ISETP.NE.AND {q}, PT, {r}, RZ, PT; @!{q} ISETP.NE.AND {q}, PT, R9, RZ, PT; @{q} EXIT",
    SET + SKIP + STORE,
    SET + SKIP + LESS + "@{g} " + STORE,
    SET + "RET.ABS.NODEC R20 0x0",
    SET + "BRX R20",
    SET + "CALL.REL.NOINC `($f$g); " + STORE + "; EXIT; $f$g:; @P6 MOV {r}, 0x3; RET.REL.NODEC R20 `(f)",
    SET + LESS + "@{g} " + STORE,
    LESS + SET + "MOV R21, 0x1; " + AGAIN + AS_Q,
    LESS + SET + AGAIN.replace("LT", "GT") + AS_Q,
    LESS + SET + "@P6 " + AGAIN + AS_Q,
    LESS + SET + SKIP + AGAIN + AS_Q,
    SET + LESS + SAVE + RESTORE + AS_Q,
    SET + "@P6 " + SAVE + RESTORE + AS_Q,
    SET + "P2R R22, PR, RZ, 0x7f; " + RESTORE + AS_Q,
    SET + "P2R R22, PR, R9, {mask}; " + RESTORE + AS_Q,
    SET + SAVE + RESTORE.replace("NE", "EQ") + AS_Q,
    SET + SAVE + RESTORE.replace("NE", "GE") + AS_Q,
    SET + SAVE + RESTORE.replace("NE", "LT") + AS_Q,
    SET + SAVE + RESTORE.replace("RZ", "0x1") + AS_Q,
    SET + SAVE + RESTORE.replace("RZ", "R9") + AS_Q,
    SET + "MOV R22, R9; " + RESTORE + AS_Q,
    "*@!PT MOV {r}, 0x2; NOP",
    "*MOV {r}, 0x2; NOP",
]
# The register, the two predicates, the sign of the guard, and the rows before: none of them may matter.
VARIANTS = [("R4", 0, 1, "", 0), ("R5", 3, 2, "!", 1), ("R7", 2, 5, "", 6), ("R6", 1, 0, "!", 3)]


def matters(source, variant=VARIANTS[0], kernel=False):
    register, own, other, sign, padding = variant
    guards = {"g": f"{sign}P{own}", "n": f"{'' if sign else '!'}P{own}", "p": f"P{own}", "q": f"P{other}"}
    text = "NOP; " * padding + source.format(r=register, sign=sign, mask=hex(1 << own), **guards)
    row = text[: text.index("*")].count("; ")
    found = analyse(text.replace("*", "").replace("; ", "\n") + "\nEXIT", kernel=kernel).dataflow
    own = Leftovers(found)
    return own.matters(row, BIT_OF[register])


@pytest.mark.parametrize("source", HARMLESS)
def test_a_leftover_that_reaches_no_effect_does_not_matter(source):
    assert not any(matters(source, each) for each in VARIANTS)


@pytest.mark.parametrize("source", SEEN)
def test_a_leftover_that_may_reach_an_effect_matters(source):
    assert all(matters(source, each) for each in VARIANTS)


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("@{g} MOV {r}, 0x1; ", False),
        ("@{g} MOV {r}, 0x1; @{g} IABS {r}, {r}; ", False),
        ("MOV R0, RZ; MOV R9, RZ; @{g} MOV {r}, 0x1; @{g} STS [R0], {r}; STS [R0], R9; ", False),
        ("MOV {r}, 0x1; ", True),
        ("MOV {r}, 0x1; @{g} IABS {r}, {r}; ", True),
        ("@{n} MOV {r}, 0x1; ", True),
        ("@{q} MOV {r}, 0x1; ", True),
        ("@{g} MOV {r}, 0x1; " + LESS, True),
    ],
)
def test_nothing_is_left_over_if_only_the_same_guard_has_set_the_register(before, expected):
    assert {matters(before + SET + STORE, each, kernel=True) for each in VARIANTS} == {expected}


@pytest.mark.parametrize(("reads", "expected"), [(119, False), (120, True)])
def test_after_120_steps_it_is_taken_to_matter(reads, expected):
    """One step for each read, and one to the block's end."""
    assert matters(SET + ("@{g} " + STORE + "; ") * reads) == expected
