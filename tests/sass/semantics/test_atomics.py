import pytest

from sassview.sass.instruction import decode
from sassview.sass.semantics import text
from sassview.sass.semantics.tree import Mode, Op


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


TEXTS = """
90 | ATOMG.E.ADD.STRONG.GPU PT, R0, [R2], R4 | R0 = atomicAdd(&global[R2.64], R4)
90 | ATOMG.E.MIN PT, R0, [R2], R4 | R0 = atomicMin_u32(&global[R2.64], R4)
90 | ATOMS.MAX.S32 RZ, [R2], R4 | atomicMax_s32(&shared[R2], R4)
90 | REDG.E.ADD.F16x2.RN [R2], R4 | atomicAdd_f16x2(&global[R2.64], R4)
90 | REDG.E.ADD.F32x4.FTZ.RN [R2], R4 | atomicAdd_f32x4(&global[R2.64], R4..R7)
90 | ATOMS.EXCH.64 R0, [R2], R4 | R0.64 = atomicExch(&shared[R2], R4.64)
90 | ATOMS.CAS R0, [R2], R4, R5 | R0 = atomicCAS(&shared[R2], R4, R5)
90 | ATOMS.POPC.INC.32 RZ, [R2] | atomicAdd(&shared[R2], 1)
80 | ATOMS.ARRIVE.64 R0, [R2] | R0.64 = mbarrier_arrive(&shared[R2])
"""
REFUSED = """
90 | ATOMS.ADD R0, [R2] | this number of operands
90 | ATOMS.ADD R0, [R2], R4, R5 | this number of operands
90 | ATOMS.POPC.INC R0, [R2], R4 | this number of operands
90 | ATOMS.CAS R0, [R2], R4, R5, R6 | this number of operands
90 | ATOMS R0, [R2], R4 | this form
"""


@pytest.mark.parametrize(("sm", "line", "expected"), rows(TEXTS))
def test_what_each_form_does(sm, line, expected):
    assert text.of(decode(line, int(sm)).meaning) == expected


@pytest.mark.parametrize(("sm", "line", "reason"), rows(REFUSED))
def test_other_forms_are_not_modelled(sm, line, reason):
    assert decode(line, int(sm)).meaning.unknown == reason


def atomic(line):
    [effect] = decode(line, 90).meaning.effects
    return effect


@pytest.mark.parametrize(
    ("line", "stored"),
    [
        ("ATOMS.ADD R0, [R2], R4", "old + R4"),
        ("ATOMS.XOR R0, [R2], R4", "old ^ R4"),
        ("ATOMS.MIN.S32 R0, [R2], R4", "min(old, R4)"),
        ("ATOMS.INC R0, [R2], R4", "(u32)old >= R4 ? 0 : old + 1"),
        ("ATOMS.DEC R0, [R2], R4", "old == 0 || (u32)old > R4 ? R4 : old - 1"),
        ("ATOMS.POPC.INC.32 RZ, [R2]", "old + 1"),
        ("ATOMS.EXCH R0, [R2], R4", "R4"),
        ("ATOMS.CAS R0, [R2], R4, R5", "old == R4 ? R5 : old"),
        ("ATOMS.CAS.64 R0, [R2], R4, R6", "old == R4.64 ? R6.64 : old"),
        ("ATOMS.CAS.128 R0, [R2], R4, R8", "old.lo == R4.64 && old.hi == R6.64 ? R8..R11 : old"),
        ("REDG.E.ADD.F16x2.RN [R2], R4", "{old.x + R4.x, old.y + R4.y}"),
    ],
)
def test_what_memory_becomes(line, stored):
    found = atomic(line)
    assert (text.expression(found.stored), found.when) == (stored, None)
    assert (found.place.ordered, found.merged) == (True, "POPC" in line)


@pytest.mark.parametrize(
    ("marks", "mode"),
    [
        ("ADD.F32.FTZ", Mode(flush=True)),
        ("ADD.F32", Mode()),
        ("ADD.F64", Mode(keeps_nan=True)),
        ("MIN.F64", Mode()),
        ("ADD.64", None),
    ],
)
def test_only_a_sum_of_doubles_leaves_a_nan_as_it_is(marks, mode):
    assert atomic(f"REDG.E.{marks} [R2], R4").stored.detail == mode


@pytest.mark.parametrize(
    ("line", "spaces"),
    [
        ("ATOM.E.ADD P0, R0, [R2], R4", "global cluster"),
        ("ATOM.E.EXCH.64 P0, R0, [R2], R4", "global cluster"),
        ("ATOM.E.CAS.64 P0, R0, [R2], R4, R6", "global cluster"),
        ("ATOM.E.ADD.64 P0, R0, [R2], R4", "global"),
        ("ATOM.E.ADD.F32 P0, R0, [R2], R4", "global"),
        ("ATOM.E.CAST.SPIN P0, R0, [R2], R4, R5", "cluster"),
    ],
)
def test_a_generic_atomic_tells_whether_its_space_serves_it(line, spaces):
    found = atomic(line)
    assert [each.detail for each in found.when.nodes() if each.op is Op.IN_SPACE] == spaces.split()
    assert found.results[1].value == found.when


@pytest.mark.parametrize(
    ("line", "result"),
    [
        ("ATOMS.CAS R0, [R2], R4, R5", "old"),
        ("ATOMS.EXCH R0, [R2], R4", "old"),
        ("ATOMS.CAST.SPIN R0, [R2], R4, R5", "old == R4 ? 1 : 0"),
        ("ATOMS.CAST.SPIN P0, [R2], R4, R5", "old == R4"),
    ],
)
def test_cast_returns_whether_it_stored(line, result):
    assert [text.expression(each.value) for each in atomic(line).results] == [result]
