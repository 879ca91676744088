import pytest

from sassview.sass import registers
from sassview.sass.instruction import decode
from sassview.sass.semantics import effects
from sassview.sass.semantics.effects import Matrices, Meaning, Place, Space
from sassview.sass.semantics.tree import Op


def names(trees):
    return " ".join(name for tree in trees for name in registers.names(tree.registers))


def moved(by):
    def change(tree):
        if tree.op is Op.REGISTER:
            return tree._replace(detail=tree.detail + by)
        return tree._replace(args=tuple(map(change, tree.args)))

    return change


@pytest.mark.parametrize(
    ("line", "inputs", "targets", "changed"),
    [
        ("MOV R0, R4", "R4", "R0", "MOV R2, R5"),
        ("LDS R0, [R4], P0", "R4 P0", "R0", "LDS R2, [R5], P1"),
        ("LDS RZ, [R4]", "R4", "", "LDS RZ, [R5]"),
        ("STS [R4], R6", "R4 R6", "", "STS [R5], R7"),
        ("ATOMS.ADD R0, [R4], R6", "R4 R6", "R0", "ATOMS.ADD R2, [R5], R7"),
        ("ATOM.ADD R0, [R4], R6", "R4 R6 R4", "R0", "ATOM.ADD R2, [R5], R7"),
        ("BRA.DIV P0, R4, `(f)", "R4 P0", "", "BRA.DIV P1, R5, `(f)"),
        ("EXIT P0", "P0", "", "EXIT P1"),
        ("SYNCS.ARRIVE.TRANS64 R0, [R4], R6", "R4 R6", "R0 R1", "SYNCS.ARRIVE.TRANS64 R2, [R5], R7"),
        ("LDGSTS [R4], [R6], P0", "R4 R6 P0", "", "LDGSTS [R5], [R7], P1"),
        ("LDTM R0, tmem[UR4]", "UR4", "R0", "LDTM R2, tmem[UR5]"),
        ("NANOSLEEP R4", "R4", "", "NANOSLEEP R5"),
        ("FOO R0, R4", "", "", "FOO R0, R4"),
    ],
)
def test_each_kind_of_effect_lists_and_maps_all_of_its_trees(line, inputs, targets, changed):
    effect, other = (decode(each, 90).meaning.effects[0] for each in (line, changed))
    assert (names(effects.inputs(effect)), names(effects.targets(effect))) == (inputs, targets)
    assert effects.mapped(effect, moved(1), moved(2)) == other


def test_the_tree_of_a_register_may_be_that_of_its_pair():
    meaning = decode("IMAD.WIDE R2, R4, R5, RZ", 90).meaning
    value = meaning.effects[0].value
    assert [meaning.value_of(bit) for bit in range(6)] == [None, None, value, value, None, None]
    assert decode("LDS R2, [R4]", 90).meaning.value_of(2) is None


@pytest.mark.parametrize(
    ("line", "copied", "operation"),
    [
        ("MOV R0, R4", "R4", Op.REGISTER),
        ("MOV R0, 0x4", "", Op.NUMBER),
        ("SEL R0, R4, R5, P0", "", Op.SELECT),
        ("IADD3 R0, P0, R4, RZ, RZ", "", Op.REGISTER),
        ("MOV RZ, R4", "", None),
        ("LDS R0, [R4]", "", None),
    ],
)
def test_only_a_lone_assignment_of_a_register_is_a_copy(line, copied, operation):
    meaning = decode(line, 90).meaning
    assert (names(filter(None, [meaning.copied])), meaning.operation) == (copied, operation)


def test_a_constant_operand_is_an_access():
    [place] = decode("DADD R0, R2, c[0x0][0x210]", 90).meaning.places
    assert (place.space, place.address.number, repr(place.size)) == (Space.CONSTANT, 0x210, "8")
    assert Meaning(None, ()).places == []


def test_an_access_is_plain_and_of_a_whole_warp_by_default():
    assert Place(Space.SHARED, None, 4)[3:] == (False, 32)
    assert Matrices(1, 16, False)[3:] == (8, 0)
    assert not effects.Atomic(None, None).merged
