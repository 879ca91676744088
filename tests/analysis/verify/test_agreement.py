"""Marks of nvdisasm that are made up: ours, with chosen differences."""

from collections import Counter
from dataclasses import replace

import pytest

from sassview.analysis.verify import agreement, faults
from sassview.analysis.verify.agreement import Disagreement, Tally
from sassview.analysis.verify.faults import Fault
from sassview.sass.registers import BIT_OF
from sassview.sass.text.reference import Marks
from support.sass import analyse

SET, USE, F = "MOV R2, RZ", "STS [RZ], R2", "CALL.REL.NOINC `($k$f)"
P2R = "ISETP.NE.AND P0, P1, RZ, RZ, PT;NOP;P2R R0, PR, RZ, 0x1;EXIT"
CALL = f"{SET};MOV R3, RZ;NOP;{F};STS [RZ], R3;EXIT;$k$f:;FADD R3, R2, R2;NOP;RET"
JUMP = f"{SET};MOV R3, RZ;NOP;@P0 CALL.REL.NOINC `(.L_0);EXIT;.L_0:;{USE};EXIT"
FREE = "MOV R4, RZ;MOV R16, RZ;NOP;CALL.ABS.NOINC `(free);EXIT"
GUARDED = f"{SET};NOP;@P0 EXIT;NOP;@P1 {SET};@!P1 {SET};{USE};EXIT"
BARRIER = "BSSY B0, `(.L_0);NOP;BSYNC B0;.L_0:;EXIT"


def compare(source, changes="", edges=None, unlisted=(), kernel=True):
    """A change is a row, a letter and a register, which it flips.

    r and w are nvdisasm's reads and writes and l its live set; R, W and L are ours. x omits the row.
    """
    analysis = analyse(source.replace(";", "\n"), kernel=kernel)
    life, shown = analysis.life_ranges, ~sum(faults.UNSHOWN.values()) & ~faults.UNCOMPARED
    planes = {key: list(each) for key, each in zip("RWL", (life.reads, life.writes, life.after), strict=True)}
    planes |= {key.lower(): [each & shown for each in plane] for key, plane in planes.items()}
    planes["x"] = [0] * len(life.reads)
    for change in changes.split():
        planes[change[1]][int(change[0])] ^= 1 << BIT_OF[change[2:] or "R0"]
    theirs = enumerate(zip(*map(planes.get, "rwlx"), strict=True))
    marks = {16 * row: Marks(r, w, r | w | live) for row, (r, w, live, omitted) in theirs if not omitted}
    life = replace(life, reads=planes["R"], writes=planes["W"], after=planes["L"])
    graph = {16 * row: {16 * each for each in rows} for row, rows in (edges or {}).items()}
    listing = replace(analysis.listing, unlisted=frozenset(unlisted))
    return agreement.compare(listing, analysis.flow, life, marks, graph)


def verdict(tally):
    """Each fault with its count of rows, and then each row that disagrees."""
    wrong = [f"{each.address // 16}{each.about[0]}" for each in tally.disagreements]
    assert tally.compared == tally.agreeing + tally.explained + len({each[:-1] for each in wrong})
    return " ".join([*(f"{fault}:{count}" for fault, count in sorted(tally.faults.items())), *wrong])


@pytest.mark.parametrize(
    ("source", "changes", "expected"),
    [
        *((each, "", "") for each in (P2R, CALL, JUMP, FREE, GUARDED, BARRIER)),
        (f"{SET};NOP;{USE};EXIT", "1lR2", "1l"),
        (f"{SET};NOP;{USE};EXIT", "1LR2", "1l"),
        (f"{SET};NOP;{USE};EXIT", "0wR2 2rR2", "0w 2r"),
        (f"NOP;@P0 EXIT;NOP;{USE};EXIT", "0lR2 2lR2", "unwritten:2"),
        (f"{SET};@P0 EXIT;NOP;@P0 EXIT;NOP;EXIT", "4lR2", "4l"),
        (f".L_0:;NOP;@P0 EXIT;{SET};@P0 BRA `(.L_0);EXIT", "0lR2", "0l"),
        (f"BRA `(.L_0);{SET};.L_0:;NOP;EXIT", "2lR2", "unwritten:1"),
        (f"BRA `(.L_0);{SET};NOP;.L_0:;EXIT", "1x 2x", "unreachable:2"),
        (f"NOP;{SET};EXIT", "1x", "1w"),
        ("UMOV UR2, 0x1;UMOV UR63, 0x1;MOV R0, UR2;EXIT", "", "high-uniform:1 reserved-uniform:3"),
        (P2R, "2rP0 1lP0", "predicate-mask:2"),
        (P2R, "2rP0 1lP0 1lP1", "predicate-mask:1 1l"),
        (P2R, "2rP0 1lP0 1LP1", "predicate-mask:1 1l"),
        (P2R.replace("NOP", "NOP;@P0 EXIT;NOP"), "4rP0 1lP0 3lP0", "predicate-mask:2 1l"),
        (P2R.replace("NOP", "NOP;@P1 EXIT;NOP;@P1 EXIT"), "5rP0 1lP0 3lP0", "predicate-mask:3"),
        ("R2P PR, R2, 0x1;NOP;R2P PR, R2, 0x1;@P0 EXIT;EXIT", "2wP0 1lP0", "predicate-mask:2"),
        (GUARDED, "1lR2 2lR2 3lR2", "guarded-write:3"),
        (GUARDED, "7lR2", "7l"),
        (f"{SET};NOP;@P0 {SET};{USE};EXIT", "1lR2", "guarded-write:1"),
        (f"{SET};NOP;{SET};{USE};EXIT", "1lR2", "1l"),
        (f"{SET};NOP;@P0 EXIT;{SET};@P0 {SET};{USE};EXIT", "1lR2", "1l"),
        (f"{SET};NOP;@P0 BRA `(.L_0);@P1 {SET};@!P1 {SET};.L_0:;{USE};EXIT", "1LR2", "1l"),
        (f"NOP;@P0 {SET};{USE};EXIT", "0LR2", "0l"),
        (f"EXIT;NOP;@P0 {SET};{USE};EXIT", "1lR2", "guarded-write:1"),
        ("MOV R1, RZ;NOP;@P0 MOV R1, RZ;EXIT", "1LR1", "1l"),
        (CALL, "3rR2 2lR2", "local-call:2"),
        (CALL, "3rR2 2lR3", "local-call:2"),
        (CALL, "3WR9", "3w"),
        (CALL, "3WR3", "3w"),
        (CALL, "3RR9", "3r"),
        (CALL, "7lR3 8lR3", "local-call:2"),
        (CALL, "7lR2 8lR2", "local-call:2"),
        (CALL, "7lR2", "7l"),
        (CALL, "7LR2 8LR2", "7l 8l"),
        (CALL, "7lR9", "unwritten:1"),
        (f"{SET};NOP;{F};EXIT;$k$f:;EXIT", "1lR2 2lR2", "local-call:1 2l"),
        (f"{SET};NOP;{F};EXIT;$k$f:;RET", "1lR2 2lR2", "1l 2l"),
        ("EXIT;$k$f:;NOP;EXIT", "1lR9", "1l"),
        (f"{F};CALL.ABS.NOINC R8;EXIT;$k$f:;NOP;EXIT", "3lR99", "3l"),
        (f"{F};CALL.ABS.NOINC `(free);EXIT;$k$f:;NOP;EXIT", "3lR99", "unwritten:1"),
        (f"{SET};EXIT;$k$f:;NOP;RET", "2lR2 3lR2", "abi-call:2"),
        (JUMP, "3rR0 3rR1 3wR4", "call-as-jump:1"),
        (JUMP, "3rR0 3rR1 2lR2 3lR2", "call-as-jump:2"),
        (JUMP, "3rR0 3rR1 2lR3 3lR3", "2l 3l"),
        (JUMP, "3rR0 3rR1 3wR16", "3r 3w"),
        (JUMP, "3rR0 3rR1 3WR4", "3r 3w"),
        (JUMP, "3rR0", "3r"),
        (JUMP, "3rR0 3rR1 3rR9", "3r"),
        (FREE, "3rR4 2lR4", "abi-call:2"),
        (FREE, "3rR4 3WP0", "abi-call:1"),
        (FREE, "3rR4 3WP0 0lP0", "unwritten:1 3r 3w"),
        (FREE, "3rR4 2lR16", "abi-call:1 2l"),
        (FREE, "3wR16", "3w"),
        ("MOV R3, RZ;NOP;CALL.ABS.NOINC `(free);EXIT", "2rR4 1lR3", "abi-call:2"),
        ("MOV R0, RZ;NOP;CALL.ABS.NOINC `(free);EXIT", "2rR0 2wR3 1LR3", "abi-call:1 1l"),
    ],
)
def test_a_difference_is_explained_only_by_a_fault_that_reaches_it(source, changes, expected):
    assert verdict(compare(source, changes)) == expected


@pytest.mark.parametrize(
    ("source", "edges", "changes", "expected"),
    [
        (GUARDED, {0: [1], 1: [2], 2: [3], 5: [6], 7: []}, "", ""),
        (GUARDED, {0: [], 1: [2, 3], 7: [0]}, "", "0e 1e 7e"),
        (f"{SET};NOP;NOP;BPT.TRAP 0x1;{USE};EXIT", {3: [4]}, "2lR2 3lR2", "trap:2"),
        (f"{SET};NOP;NOP;BPT.TRAP 0x1;{USE};EXIT", {3: [4, 5]}, "", "3e"),
        (f"{SET};NOP;NOP;BPT.TRAP 0x1;{USE};EXIT", {3: [4]}, "2LR2", "trap:1 2l"),
        (CALL, {3: [4, 6]}, "", "3e"),
        (f"{F};EXIT;$k$f:;@P0 {F};RET", {2: [2, 3]}, "", "call-edge:1"),
        (f"{F};EXIT;$k$f:;@P0 {F};RET", {2: [2]}, "", "2e"),
        (f"{F};EXIT;$k$f:;@P0 {F};RET", {2: [1, 2, 3]}, "", "2e"),
        ("CALL.REL.NOINC `(.L_0);EXIT;.L_0:;RET", {0: [1, 2]}, "", "call-edge:1"),
        ("EXIT;.L_0:;BRA `(.L_0);NOP", {1: [0], 2: [0]}, "1x 2rR9", ""),
    ],
)
def test_a_difference_in_edges(source, edges, changes, expected):
    assert verdict(compare(source, changes, edges)) == expected


def test_an_unlisted_row_has_no_marks_and_no_edges():
    source = f"{SET};NOP;{USE};{USE};NOP;EXIT"
    assert verdict(compare(source, "2x 3x 1lR2", {1: [4]}, [2, 3])) == "unlisted:3"
    assert verdict(compare(source, "2rR9", unlisted=[2])) == "2r"


def test_any_register_may_be_written_before_a_function_that_is_no_kernel():
    assert verdict(compare("NOP;EXIT", "0lR9", kernel=False)) == "0l"


def test_the_tally_counts_rows_and_names_both_sides():
    source = "UMOV UR2, 0x1;UMOV UR63, UR2;FADD R0, R2, R3;FROB R5;NOP;EXIT"
    assert compare(source, "2rR2 2rR9", {2: [1], 4: [5, 0]}) == Tally(
        compared=6,
        agreeing=2,
        explained=2,
        inexact=1,
        faults=Counter({Fault.RESERVED_UNIFORM: 2, Fault.HIGH_UNIFORM: 1}),
        disagreements=[
            Disagreement(32, "FADD R0, R2, R3", "reads", ["R2"], ["R9"]),
            Disagreement(32, "FADD R0, R2, R3", "edges", ["0x30"], ["0x10"]),
            Disagreement(64, "NOP", "edges", [], ["0x0"]),
        ],
        alone=Counter({Fault.RESERVED_UNIFORM: 1}),
    )
    assert compare("FROB R5;BRX R4 -0x10;EXIT").inexact == 2
    assert Tally() == Tally(0, 0, 0, 0)
