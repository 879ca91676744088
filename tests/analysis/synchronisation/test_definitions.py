import dataclasses

import pytest

from sassview.analysis.synchronisation.definitions import Definitions, Source
from sassview.sass.semantics import build, types
from sassview.sass.semantics.tree import Op
from sassview.sass.semantics.types import B32, B64, PRED
from support.sass import analyse

USE, SPILL = "STS [RZ], R0", ' (*"SpillRefill"*)'


def graph(source, by_thread=False, **options):
    lines = (source if "STS" in source else f"{source}; {USE}").split("; ")
    found = Definitions(analyse("\n".join([*lines, "EXIT"]), **options).dataflow, by_thread=by_thread)
    return found, next(row for row, line in enumerate(lines) if "STS" in line)


def spelled(definitions, node, open_merges=()):
    """A merge is a list, and `...` where a loop leads back to it."""
    if node.op is Source.MERGE:
        inner = (*open_merges, node)
        return (
            ... if node in open_merges else [spelled(definitions, n, inner) for n in definitions.merged(node)]
        )
    args = [spelled(definitions, each, open_merges) for each in node.args]
    if node.op is Op.PART and not node.detail:
        return args[0]
    return "?" if node.op is Source.UNKNOWN else (node.op.name, *args) if args else node.detail


def node_of(source, kind=B32, **options):
    definitions, row = graph(source, **options)
    return definitions, definitions.of(row, build.register(0, kind))


def value(source, **options):
    return spelled(*node_of(source, **options))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("NOP", "?"),
        ("MOV R2, 0x5; MOV R0, R2; MOV R2, 0x6", 5),
        ("MOV R2, 0x5; IADD3 R0, R2, 0x1, RZ", ("ADD", 5, 1)),
        ("MOV R0, 0x1; @P0 MOV R0, 0x2", ("SELECT", "?", 2, 1)),
        ("MOV R0, 0x1; @P0 MOV R0, 0x2; @P1 MOV R0, 0x3", ("SELECT", "?", 3, ("SELECT", "?", 2, 1))),
        (f"@P0 MOV R0, 0x2; @P0 {USE}", 2),
        ("MOV R0, 0x1; @P0 BRA 0x30; MOV R0, 0x2", [1, 2]),
        ("MOV R0, 0x1; @P0 BRA 0x30; MOV R0, 0x2; @P1 BRA 0x50; NOP; @P2 BRA 0x70; NOP", [1, 2]),
        (f"MOV R0, 0x1; @P0 BRA 0x40; {USE}; MOV R0, 0x2; STG.E [R2.64], R0", 1),
        (f"MOV R0, 0x1; @P0 BRA 0x40; MOV R0, 0x2; {USE}; STG.E [R2.64], R0", 2),
        (f"MOV R0, 0x1; {USE}; MOV R0, 0x2; @P0 BRA 0x10", [1, 2]),
        (f"MOV R0, 0x1; NOP; {USE}; MOV R0, 0x2; @P0 BRA 0x10", [1, 2]),
        ("MOV R0, 0x1; IADD3 R0, R0, 0x8, RZ; @P0 BRA 0x10", ("ADD", [1, ("ADD", ..., 8)], 8)),
        ("LDS R0, [0x10]", ("LOAD", 16)),
        ("LDS.64 R4, [0x10]; MOV R0, R4", ("LOAD", 16)),
        ("LDS.64 R4, [0x10]; MOV R0, R5", "?"),
        ("ATOMS.ADD R0, [0x10], R2", "?"),
        ("S2R R2, SR_CgaCtaId; SHF.L.U32 R0, R2, 0x18, RZ", 0),
        ("S2R R2, SR_CgaCtaId; SHF.L.U32 R0, R2, 0x17, RZ", ("SHIFT_LEFT", "SR_CgaCtaId", 23)),
        ("S2R R2, SR_CgaCtaId; SHF.L.U32 R0, R2, 0x19, RZ", ("SHIFT_LEFT", "SR_CgaCtaId", 25)),
        ("S2R R2, SR_CgaCtaId; IADD3 R0, R2, 0x18, RZ", ("ADD", "SR_CgaCtaId", 24)),
        ("S2R R2, SR_CgaCtaId; SHF.R.U32.HI R0, RZ, 0x18, R2", ("SHIFT_RIGHT", "SR_CgaCtaId", 24)),
        ("S2R R2, SR_CTAID.X; SHF.L.U32 R0, R2, 0x18, RZ", ("SHIFT_LEFT", "SR_CTAID.X", 24)),
    ],
)
def test_a_register_is_followed_back_to_the_writes_that_reach_it(source, expected):
    assert value(source) == expected


@pytest.mark.parametrize(
    ("stores", "load", "expected"),
    [
        (["STL [R1+0x8], R4"], "LDL R0, [R1+0x8]", [1]),
        (["STL [R1], R4", "STL [R1], R5"], "LDL R0, [R1]", [1, 2]),
        (["STL.64 [R1+0x8], R4"], "LDL R0, [R1+0xc]", [2]),
        (["STL.64 [R1+0x4], R4"], "LDL R0, [R1+0x8]", [2]),
        (["STL.128 [R1+0x10], R4"], "LDL R0, [R1+0x1c]", [4]),
        (["STL [R1+0x8], R4"], "LDL R0, [R1+0xc]", "?"),
        (["STL [R1+0x8], R4", "STL [R1+0x8], RZ"], "LDL R0, [R1+0x8]", "?"),
        (["STL [R1+0x8], R4", "STL [R2+0x8], R5"], "LDL R0, [R1+0x8]", [1]),
    ],
)
def test_a_refill_has_the_values_that_were_spilled_to_its_word(stores, load, expected):
    moves = [f"MOV R{4 + at}, {at + 1:#x}" for at in range(4)]
    assert value("; ".join([*moves, *(each + SPILL for each in (*stores, load))])) == expected


def test_a_wide_refill_is_followed_word_by_word_and_an_unmarked_store_is_not():
    refill = f"LDL.128 R8, [R1+0x4]{SPILL}; MOV R0, R11"
    assert value(f"MOV R4, 0x7; STL [R1+0x10], R4{SPILL}; {refill}") == [7]
    assert value(f"MOV R4, 0x7; STL [R1+0x10], R4; {refill}") == "?"
    assert value(f"MOV R4, 0x7; STL [R1], R4{SPILL}; LDL R0, [R1]") == ("LOAD", "?")


def test_a_path_with_no_write_only_counts_where_a_caller_may_pass_the_register():
    source = "@P0 BRA 0x20; MOV R4, 0x2; MOV R0, R4"
    assert (value(source), value(source, kernel=False)) == (2, "?")


def test_a_pair_joins_its_words_and_anything_wider_is_unknown():
    source = "MOV R0, 0x1; MOV R1, 0x2; STS.128 [RZ], R0"
    assert value(source, kind=B64) == ("JOIN", 1, 2)
    assert value(source, kind=types.untyped(128)) == "?"


@pytest.mark.parametrize(("register", "first_bit"), [("R6", 0), ("R7", 32)])
def test_each_word_of_a_wide_result_is_a_part_of_it(register, first_bit):
    _, node = node_of(f"IMAD.WIDE R6, R2, R3, R4; MOV R0, {register}")
    assert (node.op, node.detail) == (Op.PART, first_bit)


def test_a_predicate_is_followed_to_its_own_result_of_a_row():
    definitions, row = graph(f"IADD3 R0, P0, R2, R3, RZ; @P0 {USE}; @P1 {USE}")
    carry, unset = (definitions.of(at, definitions.listing.instructions[at].meaning.guard) for at in (row, 2))
    assert (carry.op, unset.op, unset.type) == (Op.CARRY, Source.UNKNOWN, PRED)
    assert [each.type for each in (node_of("NOP")[1], node_of("ATOMS.ADD R0, [RZ], R2")[1])] == [B32, B32]


def test_equal_computations_are_one_node_which_never_changes():
    definitions, row = graph("IADD3 R0, R4, 0x1, RZ; IADD3 R1, R4, 0x1, RZ; STS.64 [RZ], R0")
    low, high = definitions.of(row, build.register(0, B64)).args
    assert low is high
    assert low != dataclasses.replace(low)
    with pytest.raises(dataclasses.FrozenInstanceError):
        low.detail = 1


@pytest.mark.parametrize(("copies", "expected"), [(149, 5), (150, "?")])
def test_a_chain_is_followed_for_150_steps(copies, expected):
    assert value("MOV R0, 0x5" + "; MOV R0, R0" * copies) == expected


def test_the_limit_is_on_depth_and_not_on_the_number_of_questions():
    definitions, row = graph("MOV R0, 0x5")
    assert {definitions.of(row, build.register(0, B32)).detail for _ in range(200)} == {5}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("MOV R0, 0x1", True),
        ("S2R R0, SR_TID.X", True),
        ("S2R R0, SR_LANEID", True),
        ("S2R R0, SR_TID.Y", False),
        ("S2R R2, SR_TID.X; IADD3 R0, R2, 0x1, RZ", True),
        ("S2R R2, SR_TID.X; IADD3 R0, R2, R3, RZ", False),
        ("MOV R0, c[0x0][0x210]", False),
        ("MOV R0, c[0x2][0x0]", True),
        ("LDS.U8 R0, [0x10]", True),
        ("LDS.U8 R0, [R2]", False),
        ("LDS.U16 R0, [0x10]", False),
        ("LDL.U8 R0, [0x10]", False),
        ("NOP", False),
    ],
)
def test_a_value_knows_whether_the_thread_alone_decides_it(source, expected):
    assert node_of(source)[1].by_thread is expected


def test_by_thread_any_other_number_is_unknown_at_once_but_tests_still_combine():
    assert value("S2R R2, SR_TID.Y; IADD3 R0, R2, 0x1, RZ", by_thread=True) == "?"
    assert value("S2R R2, SR_TID.X; IADD3 R0, R2, 0x1, RZ", by_thread=True) == ("ADD", "SR_TID.X", 1)
    assert value("S2R R2, SR_CgaCtaId; SHF.L.U32 R0, R2, 0x18, RZ", by_thread=True) == 0
    assert value("SEL R0, RZ, 0x1, P0", by_thread=True) == "?"
    definitions, row = graph(f"ISETP.EQ.AND P0, PT, R2, RZ, P1; @P0 {USE}", by_thread=True)
    guard = definitions.of(row, definitions.listing.instructions[row].meaning.guard)
    assert spelled(definitions, guard) == ("AND", "?", "?")
