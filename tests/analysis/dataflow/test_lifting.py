import pytest

from sassview.analysis.dataflow import lifting
from sassview.analysis.dataflow.lifting import ENTERING, Lifter
from sassview.analysis.dataflow.values import leaves, look
from sassview.sass.registers import BIT_OF
from sassview.sass.semantics import build
from sassview.sass.semantics.tree import Op
from sassview.sass.semantics.types import B32, PRED
from support.sass import analyse

EDGE = "@P6 EXIT"
OUTSIDE = "CALL.ABS.NOINC `(other)"
TEST = "ISETP.NE.AND P0, PT, R30, RZ, PT"


def lift(source, **options):
    return Lifter(analyse(source.replace("; ", "\n") + "\nEXIT", **options).dataflow)


def places(values):
    return [(each.row, each.bit) for each in values]


def read(lifter, row, bit):
    return lifter.read(lifter.flow.block_at(row), row, bit)


def test_only_predicates_have_that_type():
    for name in ("R0", "R1", "R7", "R254", "UR4", "P0", "P6", "UP0", "UP3"):
        assert lifting.kind_of(BIT_OF[name]) == (PRED if "P" in name else B32)


@pytest.mark.parametrize("bit", [0, 2, 3, 9])
def test_a_read_gives_the_last_write_that_can_run(bit):
    r = f"R{bit}"
    lifter = lift(f"STS [RZ], {r}; MOV {r}, 0x1; STS [RZ], {r}; @!PT MOV {r}, 0x2; IABS {r}, {r}")
    assert [lifter.writer(0, row, bit) for row in range(6)] == [None, None, 1, 1, 1, 4]
    assert places(lifter.read(0, row, bit) for row in (0, 4, 5)) == [(ENTERING, bit), (1, bit), (4, bit)]
    assert lifter.row(3) == lifting.Lifted(build.FALSE, (), (), {}, False)


def test_a_value_knows_its_block_and_its_variable():
    lifter = lift(f"LDS R2, [RZ]; {EDGE}; IABS R2, R2; STS [RZ], R2")
    old, new = read(lifter, 2, 2), read(lifter, 3, 2)
    assert [lifter.block_of(each) for each in (read(lifter, 1, 2), old, new)] == [0, 1, 1]
    assert [lifter.variable(each).writes for each in (old, new)] == [(0,), (2,)]
    assert lifter.block_of(old.stand_in(ENTERING)) == -1


@pytest.mark.parametrize("step", ["IABS R2, R2", "FOO R2, R3", "IABS R2, R2; " + EDGE])
def test_a_long_chain_is_lifted_from_its_end(step):
    lifter = lift("LDS R2, [RZ]; " + f"{step}; " * 300 + "STS [RZ], R2")
    assert lifter.row(len(lifter.listing) - 2).effects


BOTH = "{}; @P0 BRA `(.L_x_0); {}; .L_x_0:"


@pytest.mark.parametrize(
    ("source", "number"),
    [
        ("MOV R2, 0x5", 5),
        ("MOV R3, 0x5; IADD3 R2, R3, 0x1, RZ", 6),
        (BOTH.format("MOV R2, 0x5", "MOV R2, 0x5"), 5),
        (BOTH.format("MOV R2, 0x12345", "@P1 MOV R2, 0x12345"), 0x12345),
        (BOTH.format("MOV R2, 0x5", "MOV R2, 0x6"), None),
        (BOTH.format("MOV R2, 0x6", "MOV R2, 0x5"), None),
        (BOTH.format("MOV R2, 0x5", "LDS R2, [RZ]"), None),
        (BOTH.format("LDS R2, [RZ]", "MOV R2, 0x5"), None),
        (BOTH.format("S2R R2, SR_TID.X", "S2R R2, SR_TID.Y"), None),
        (BOTH.format("CS2R R2, SRZ", "MOV R2, RZ"), None),
        (BOTH.format("MOV R2, RZ", "CS2R R2, SRZ"), None),
        (BOTH.format("NOP", "MOV R2, 0x5"), None),
        ("@!PT MOV R2, 0x5", None),
        ("MOV R2, 0x5; @!PT MOV R2, 0x6", None),
        ("MOV R2, 0x5; @P0 BRX R8", None),
        ("LDS R2, [RZ]", None),
    ],
)
def test_another_block_knows_a_number_only_if_every_path_gives_it(source, number):
    lifter = lift(f"{source}; {EDGE}; STS [RZ], R2")
    value = read(lifter, row := len(lifter.listing) - 2, 2)
    assert (value.row, value.tree and value.tree.number) == (ENTERING, number)
    assert value.fixed == lifter.is_fixed(lifter.variables.before(row, 2)) == (number is not None)


@pytest.mark.parametrize("bit", [4, 5, 9])
@pytest.mark.parametrize(
    ("source", "origin"),
    [
        ("LDS R{0}, [RZ]", 0),
        ("LDS R{0}, [RZ]; @P0 MOV R{0}, 0x1", 1),
        ("LDS R{0}, [RZ]; @P0 MOV R{0}, 0x1; @P1 MOV R{0}, 0x2", 2),
        ("LDS R{0}, [RZ]; @P0 MOV R{0}, 0x1; " + EDGE + "; @P1 MOV R{0}, 0x2", None),
        ("LDS R{0}, [RZ]; @P0 " + OUTSIDE, None),
        (OUTSIDE, None),
    ],
)
def test_another_block_sees_the_last_write_if_all_are_in_one_block(source, origin, bit):
    lifter = lift(f"{source.format(bit)}; {EDGE}; STS [RZ], R{bit}")
    value = read(lifter, len(lifter.listing) - 2, bit)
    assert (value.tree, value.origin and value.origin.row) == (None, origin)


def test_a_number_that_is_returned_keeps_its_name():
    lifter = lift("MOV R4, 0x1; RET.ABS.NODEC R20 0x0", kernel=False)
    assert not lifter.is_fixed(lifter.variables.after(0, 4))


@pytest.mark.parametrize(
    ("row", "moves"),
    [
        ("S2R R2, SR_TID.X", True),
        ("S2R R2, SR_LTMASK", True),
        ("S2R R2, SR_CLOCKLO", False),
        ("VOTE.ANY R2, PT, P0", False),
        ("SHFL.BFLY PT, R2, R3, 0x1, 0x1f", False),
        ("LDS R2, [RZ]", False),
        ("FOO R2, R3", False),
    ],
)
def test_a_result_is_what_can_be_computed_at_any_row(row, moves):
    lifter = lift(row + "; STS [RZ], R2")
    assert (len(lifter.row(0).results), len(lifter.row(0).effects)) == (moves, not moves)
    assert places(lifter.unexplained(0)) == [(0, 2)] * (not moves)


@pytest.mark.parametrize(
    ("source", "is_copy"),
    [
        ("S2R R2, SR_CTAID.X; ", True),
        ("S2R R2, SR_TID.X; ", False),
        ("LDS R2, [RZ]; ", False),
        ("S2R R2, SR_CTAID.X; IMAD R2, R2, UR9, RZ; ", True),
        ("S2R R0, SR_TID.X; IMAD R2, R0, UR9, RZ; ", False),
        (f"MOV R2, UR8; {EDGE}; ", True),
        (f"LDS R2, [RZ]; {EDGE}; ", False),
        (".L_x_0:; MOV R2, UR8; @P0 BRA `(.L_x_0); ", False),
        (f"MOV R2, 0x1; {TEST}; @P0 ", False),
        ("MOV R2, 0x1; ISETP.NE.AND P0, PT, RZ, UR8, PT; @P0 ", True),
        ("MOV R2, UR8; " + "FMUL R2, R2, R2; " * 63, True),
        ("MOV R2, UR8; " + "FMUL R2, R2, R2; " * 64, False),
    ],
)
def test_the_first_lane_of_what_all_lanes_share_is_a_copy(source, is_copy):
    lifter = lift(source + "R2UR UR4, R2; STS [UR4], RZ")
    assert bool(lifter.row(len(lifter.listing) - 3).results) == is_copy


@pytest.mark.parametrize(
    ("later", "bits"),
    [
        ("STS [RZ], R2", ["R2"]),
        ("@P1 EXIT", ["P1"]),
        ("@P1 STS [RZ], R2", ["R2", "P1"]),
        ("NOP", ["R2", "P1"]),
    ],
)
def test_unread_results_are_dropped_unless_all_are(later, bits):
    lifted = lift(f"IADD3 R2, P1, R4, R5, RZ; {later}").row(0)
    assert [each.bit for each in lifted.results] == [BIT_OF[each] for each in bits]
    assert {bit: each.type.bits for bit, each in lifted.words.items()} == {2: 32, BIT_OF["P1"]: 1}


@pytest.mark.parametrize(("use", "merges"), [("", True), ("@P0 ", False)])
def test_a_guarded_result_chooses_only_if_the_old_value_matters(use, merges):
    lifted = lift(f"LDS R2, [RZ]; @P0 IABS R2, R3; {use}STS [RZ], R2").row(1)
    assert (lifted.merges, lifted.held) == (merges, ())
    assert lifted.results[0].tree.op is (Op.SELECT if merges else Op.ABSOLUTE)
    assert places(leaves(lifted.guard)) == [(ENTERING, BIT_OF["P0"])]


@pytest.mark.parametrize(
    ("source", "held", "otherwise"),
    [
        ("MOV R2, 0x7; MOV R3, 0x7; @P0 LDS.64 R2, [RZ]", [], 7),
        ("MOV R2, RZ; MOV R3, 0x7; @P0 LDS R2, [RZ]", [], 0),
        ("MOV R2, 0x7; MOV R3, 0x8; @P0 LDS.64 R2, [RZ]", [(0, 2), (1, 3)], None),
        ("LDS R2, [RZ]; MOV R3, 0x8; @P0 LDS R2, [RZ]", [(0, 2)], None),
        ("MOV R2, 0x7; MOV R3, 0x8; @P0 ATOMS.EXCH R2, [RZ], R3", [(0, 2)], None),
        ("MOV R2, 0x7; MOV R3, 0x8; LDS R2, [RZ]", [], None),
    ],
)
def test_a_guarded_load_has_one_number_as_its_alternative_or_else_holds_the_old_words(
    source, held, otherwise
):
    lifted = lift(source + "; STS.64 [RZ], R2").row(2)
    assert (places(lifted.held), lifted.otherwise and lifted.otherwise.number) == (held, otherwise)
    assert not lifted.merges


@pytest.mark.parametrize(
    ("load", "bound"),
    [("LDS.U8", 0xFF), ("LDS.U16", 0xFFFF), ("LDS.S8", 2**32 - 1), ("@P0 LDS.U8", 2**32 - 1)],
)
def test_only_a_sure_unsigned_load_bounds_its_register(load, bound):
    assert lift(f"MOV R2, R3; {load} R2, [RZ]; STS [RZ], R2").row(1).words[2].bound == bound


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("LDS.64 R4, [RZ]", [2]),
        ("LDS R4, [RZ]; LDS R5, [0x4]", [1, 1]),
        ("MOV R4, 0x1; MOV R5, 0x2", [1, 1]),
        ("LDS R4, [RZ]; MOV R5, RZ", [1, 1]),
        ("LDS R4, [RZ]; LDS.64 R6, [RZ]; LDS R8, [RZ]", [1, 2, 1]),
        ("LDS.64 R4, [RZ]; LDS.64 R6, [RZ]; LDS.64 R8, [RZ]; LDS.64 R10, [RZ]", [2, 2, 2, 2]),
        ("LDS.64 R2, [RZ]; MOV R4, RZ; MOV R5, R2; MOV R6, R3", [1, 1, 1]),
        ("LDS.64 R2, [RZ]; MOV R4, R2; MOV R6, R3", [1, 1]),
    ],
)
def test_two_registers_are_one_argument_if_they_are_an_aligned_pair_made_as_one(source, words):
    lifter = lift(f"{source}; {OUTSIDE}")
    assert [each.type.words for each in lifter.row(len(lifter.listing) - 2).operands] == words


def test_a_signature_makes_a_pair_of_any_two_words():
    lifted = lift("LDS R4, [RZ]; LDS R5, [0x4]; CALL.ABS.NOINC `(free)").row(2)
    assert [places(leaves(each)) for each in lifted.operands] == [[(0, 4), (1, 5)]]


@pytest.mark.parametrize(("guard", "held"), [("", []), ("@P0 ", [(0, 4)])])
def test_a_call_that_may_be_skipped_holds_what_it_may_overwrite(guard, held):
    stores = "STS [RZ], R4; STS [RZ], R16; STS [RZ], R9"
    lifter = lift(f"MOV R4, 0x1; MOV R5, 0x2; MOV R16, 0x3; {guard}CALL.ABS.NOINC `(malloc); {stores}")
    assert places(lifter.row(3).held) == held
    assert places(lifter.unexplained(3)) == [(3, 4)]


def test_a_call_of_a_subroutine_holds_what_that_reads_or_may_leave():
    lifter = lift(
        f"MOV R4, 0x1; MOV R5, 0x2; MOV R6, 0x3; MOV R7, 0x4; {TEST}; @P0 CALL.REL.NOINC `($f$g)"
        "; STS [RZ], R5; STS [RZ], R7; STS [RZ], R8; EXIT"
        "; $f$g:; IABS R5, R4; IABS R6, R5; IABS R8, R6; RET.REL.NODEC R20 `(f)"
    )
    assert places(lifter.row(5).held) == [(0, 4), (1, 5)]
    assert places(lifter.unexplained(5)) == [(5, 5), (5, 8)]


def test_a_subroutine_may_read_and_write_one_register():
    source = (
        "MOV R4, 0x1; CALL.REL.NOINC `($f$g); STS [RZ], R4; EXIT; $f$g:; IABS R4, R4; RET.REL.NODEC R20 `(f)"
    )
    assert places(lift(source).row(1).held) == [(0, 4)]


@pytest.mark.parametrize("guard", ["", "@P0 "])
@pytest.mark.parametrize(
    ("first", "later", "held"), [("R2", "R2", {(0, 2)}), ("R2", "R3", set()), ("R9", "R2", set())]
)
def test_an_unknown_instruction_reads_its_operands_and_may_keep_its_result(guard, first, later, held):
    source = f"LDS {first}, [RZ]; LDS R3, [RZ]; MOV R4, 0x7; {guard}FOO R2, R3, R4; STS [R3], {later}"
    lifted = lift(source).row(3)
    word, number = lifted.operands
    assert (places(leaves(word)), number.number, set(places(lifted.held))) == ([(1, 3)], 7, held)


@pytest.mark.parametrize(("padding", "following"), [(0, 16), (2, 48)])
def test_the_next_address_is_a_number(padding, following):
    meaning = lifting.with_addresses(lift("NOP; " * padding + "BRX R4"), padding)
    assert following in [each.number for each in meaning.nodes()]
    assert Op.NEXT not in [each.op for each in meaning.nodes()]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("IABS R2, R3", {}),
        ("@P0 STS [R3], R4", {"P0": False, "R3": True, "R4": False}),
        ("ATOMS.CAS R2, [R3], R4, R5", {"R3": True, "R4": False, "R5": False}),
        ("LDGSTS.E [R3], [R4.64]", {"R3": True, "R4": True, "R5": True}),
        ("FOO R2, R3", {"R3": False}),
    ],
)
def test_trees_tell_addresses_from_data(row, expected):
    trees = lifting.trees(lift(row, sm=80).row(0))
    found = {(each.bit, is_address) for tree, is_address in trees for each in leaves(tree)}
    assert found == {(BIT_OF[name], each) for name, each in expected.items()}


def test_an_idiom_is_found_under_a_guard_but_not_across_blocks():
    idiom = "LDS R0, [RZ]; FLO.U32 R2, R0; {}IADD3 R0, -R2, 0x1f, RZ; STS [RZ], R0"
    assert lift(idiom.format("")).row(2).results[0].tree.detail == "__clz"
    assert look(lift(idiom.format("@P0 ")).row(2).results[0].tree.args[1]).detail == "__clz"
    assert lift(idiom.format(EDGE + "; ")).row(3).results[0].tree.op is Op.ADD
