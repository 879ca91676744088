import pytest

from sassview.sass import registers
from sassview.sass.instruction import decode
from sassview.sass.semantics import memory, text
from sassview.sass.semantics.effects import Matrices, Space


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


TEXTS = """
90 | LDG.E.S8 R0, [R2] | R0 = (s8)global[R2.64]
90 | LDG.32 R0, [R2] | R0 = global[R2]
90 | LD.E.64 R0, [R2+0x8] | R0.64 = generic[R2.64 + 8]
90 | LDS.U.128 R4, [R2.X16+UR4] | R4..R7 = shared[R2 * 16 + UR4]
70 | LDL R0, [R1], P0 | R0 = P0 ? local[R1] : 0
70 | LDL R0, [R1], !PT | R0 = false ? local[R1] : 0
90 | LDL PT, R0, [R1] | R0 = local[R1]
100 | LDG.E.ENL2.256 R8, R4, [R2] | R4..R7, R8..R11 = global[R2.64]
100 | STG.E.ENL2.256 [R2], R4, R8 | global[R2.64] = R4..R7, R8..R11
90 | STS.128 [R2], R4 | shared[R2] = R4..R7
90 | STL.U8 [R1], R4 | local[R1] = (u8)R4
60 | ST.E [R2], R4, P0 | generic[R2.64] = R4
90 | LDGMC.E.MIN.S64.STRONG.SYS R4, [R2] | R4.64 = multimem_min_s64(&global[R2.64])
90 | LDGMC.E.OR.STRONG.SYS R4, [R2] | R4 = multimem_or_u32(&global[R2.64])
100 | LDGMC.E.HPADD.E5M2x8.RN R4, [R2] | R4.64 = multimem_hpadd_e5m2(&global[R2.64])
90 | QSPC.E.S P0, RZ, [R2] | P0 = in_space_shared(R2.64)
90 | CCTL.IVALL | invalidate_cache()
90 | CCTL.E.DML2 [R2] | evict_normal_l2(R2.64)
90 | CCTLL.PF1 [R2] | prefetch_l1(R2)
"""
REFUSED = """
90 | LDS P0, R0, [R2] | this form
90 | LDS R0, R1, [R2] | this form
90 | LDS [R2] | this form
100 | LDG.E.256 R4, [R2] | this form
90 | LDS.E R0, [R2] | this width
70 | STS [R2], R4, P0 | this form
70 | STS [R2], R4, !PT | this form
100 | STG.E.256 [R2], R4 | this number of operands
90 | LDGMC.E.ADD.E1M1x4 R4, [R2] | this form
90 | LDSM.16.M816 R0, [R2] | this form
90 | LDSM.8.M88 R0, [R2] | this form
90 | LDSM.16.M88 R0, [R2], R4 | this number of operands
90 | QSPC.S P0, RZ, [R2] | this form
90 | QSPC.E.S P0, R0, [R2] | this form
"""
ROLES = """
90 | CCTL.E.PF2 [R2] | R2–R3 | none
90 | CCTL.PF2 R2 | R2 | none
90 | LDS.96 R4, [R2] | R2 | R4–R6
90 | LDS.U8 R4, [R2] | R2 | R4
90 | STS [R2], R4, [R6] | R2, R4, R6 | none
"""


@pytest.mark.parametrize(("sm", "line", "expected"), rows(TEXTS))
def test_what_each_form_does(sm, line, expected):
    assert text.of(decode(line, int(sm)).meaning) == expected


@pytest.mark.parametrize(("sm", "line", "reason"), rows(REFUSED))
def test_other_forms_are_not_modelled(sm, line, reason):
    assert decode(line, int(sm)).meaning.unknown == reason


@pytest.mark.parametrize(("sm", "line", "reads", "writes"), rows(ROLES))
def test_reads_and_writes(sm, line, reads, writes):
    found = decode(line, int(sm))
    assert [registers.summary(each) or "none" for each in (found.reads, found.writes)] == [reads, writes]
    assert found.form().exact


@pytest.mark.parametrize(
    ("line", "size"),
    [
        ("LDL.U8 R0, [R1]", 1),
        ("STL.S16 [R1], R0", 2),
        ("LDG.E R0, [R2.64]", 4),
        ("LDC.64 R2, c[0x0][0x210]", 8),
        ("STL.128 [R1], R4", 16),
        ("LDG.E.ENL2.256 R4, R8, desc[UR4][R2.64]", 32),
    ],
)
def test_the_modifier_gives_the_size_of_an_access(line, size):
    assert decode(line, 100).access_bytes == size


def test_sizes_of_types_and_vectors():
    sizes = {"S8": 1, "U16": 2, "S64": 8, "U64": 8, "F64": 8, "96": 12, "F32": 4, "F16x2": 4, "BF16x4": 8}
    sizes |= {"F32x4": 16, "E4M3x16": 16, "E2M1x8": 4, "E1M1x16": 16}
    assert {name: repr(memory.size(("E", name))) for name in sizes} == {a: repr(b) for a, b in sizes.items()}


def test_without_an_address_nothing_is_taken_as_written():
    found = decode("LDS R0, R2", 90)
    assert (found.writes, found.exact) == (0, False)


@pytest.mark.parametrize(
    ("marks", "ordered"), [("", False), (".CONSTANT.SYS", False), (".STRONG.GPU", True), (".MMIO", True)]
)
def test_strong_accesses_are_ordered(marks, ordered):
    [place] = decode(f"LDG.E{marks} R0, [R2]", 90).meaning.places
    assert (place.space, place.size, place.ordered) == (Space.GLOBAL, 4, ordered)


@pytest.mark.parametrize(
    ("line", "matrices", "words"),
    [
        ("LDSM.16.M88 R4, [R2]", Matrices(1, 16, False, 8, 0), 1),
        ("LDSM.16.MT88.4 R4, [R2]", Matrices(4, 16, True, 8, 0), 4),
        ("LDSM.8.MT1616 R4, [R2]", Matrices(1, 8, True, 16, 0), 2),
        ("LDSM.U4x16P64TO8.M816.2 R4, [R2]", Matrices(2, 8, False, 8, 4), 2),
        ("LDSM.U6x16P32TO8.MT1616.2 R4, [R2]", Matrices(2, 8, True, 16, 6), 4),
        ("STSM.8.MT168.2 [R2], R4", Matrices(2, 8, True, 8, 0), 2),
    ],
)
def test_each_row_of_a_matrix_has_a_lane_of_its_own(line, matrices, words):
    found = decode(line, 120)
    [effect] = found.meaning.effects
    assert (effect.matrices, found.access_bytes) == (matrices, 4 * words)
    assert (effect.place.size, effect.place.lanes) == (16, matrices.rows * matrices.number)
