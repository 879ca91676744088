"""A statement is written as the names that it assigns, an arrow, and the names that it reads."""

import pytest

from sassview.analysis.dataflow import folding, lifting
from sassview.analysis.dataflow.folding import Name
from sassview.analysis.dataflow.values import Value, leaves
from sassview.model.pseudo.code import Code
from sassview.sass import registers
from sassview.sass.semantics import build, effects
from sassview.sass.semantics.effects import Set
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import B32, U32
from support import folded, random_code
from support.sass import analyse

EDGE = "@P6 EXIT"
SUM = "IADD3 R8, P0, R2, R4, RZ; IADD3.X R9, R3, R5, RZ, P0, !PT"


def statements(source, shown=(), pairs=()):
    """Each variable has its register's name, but for `pairs` of a lower and an upper register."""

    def name(variable):
        for low, high in pairs:
            if variable.bit in (low, high):
                is_high = variable.bit == high
                return Name(
                    f"L{low}", "hi" if is_high else "lo", variable, low in shown, low if is_high else None
                )
        return Name(*registers.names(1 << variable.bit), shown=variable.bit in shown)

    lifter = lifting.Lifter(analyse(source.replace("; ", "\n") + "\nEXIT", sm=80).dataflow)
    return [
        each for block in range(len(lifter.flow.blocks)) for each in folding.statements(lifter, block, name)
    ]


def names(trees):
    return sorted({".".join(filter(None, each.name[:2])) for tree in trees for each in leaves(tree)})


def outline(statement):
    guard, made = statement.meaning.guard, statement.meaning.effects
    targets = [*(tree for each in made for tree in effects.targets(each)), *statement.results]
    inputs = [*(tree for each in made for tree in effects.inputs(each)), *statement.operands]
    copies = [f"{names([each.target])[0]}={names([each.value])[0]}" for each in statement.copies]
    return " ".join(
        [*copies, *(f"@{each}" for each in names([guard])), *names(targets), "<-", *names(inputs)]
    )


def kept(source, **options):
    """Without the rows that name nothing, and those that only leave."""
    found = (outline(each) for each in statements(source, **options) if not each.folded)
    return "; ".join(each for each in found if each not in ("<-", "@P6 <-"))


@pytest.mark.parametrize(
    ("op", "own"),
    [
        *((op, 1) for op in (Op.PART, Op.NOT, Op.NEGATE)),
        *((op, 3) for op in (Op.ADD, Op.MULTIPLY, Op.AND, Op.COMPARE, Op.JOIN)),
        *((op, 4) for op in (Op.SHIFT_LEFT, Op.DIVIDE, Op.CONVERT)),
        (Op.CONSTANT, 5),
        (Op.SELECT, 7),
        (Op.SPECIAL, 10),
    ],
)
def test_a_size_is_the_sum_over_a_tree(op, own):
    tree = Expr(op, U32, (Value(0, 2, B32).leaf(), build.number(1)))
    assert folding.size(tree, lambda value: 100 * value.bit) == own + 200 + 2


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_words_together_are_as_wide_as_all_of_them(count):
    words = [Value(0, at, B32).leaf() for at in range(count)]
    found = folding.together(words)
    assert (found.type.bits, found.args or (found,)) == (32 * count, tuple(words))


def chain(steps, minus=""):
    """Makes R2 with a size of 4 + 8 for each step, and 1 more with a minus."""
    forms = ("LOP3.LUT R2, R2, R{}, RZ, 0x3c, !PT", "IADD3 R2, R2, R{}, RZ")
    rest = (forms[at % 2].format(12 + at) for at in range(steps - 1))
    return "; ".join([f"IADD3 R2, R10, {minus}R11, RZ", *rest])


TWICE = "STS [RZ], R2; STS [0x4], R2"
TESTS = "ISETP.LT.AND P0, PT, R2, R3, PT; @P0 STS [RZ], RZ; @P0 STS [0x4], RZ"
ADDRESSES = "STS [R2], RZ; STS [R2+0x4], RZ"
WIDE_ADDRESSES = "STG.E [R8.64], RZ; STG.E [R8.64+0x4], RZ"


@pytest.mark.parametrize(
    ("source", "rows"),
    [
        (f"{chain(1)}; {TWICE}", []),
        (f"{chain(1, '-')}; {TWICE}", [0]),
        (f"{chain(1)}; {TESTS}", []),
        (f"{chain(1, '-')}; {TESTS}", [1]),
        (f"{chain(5)}; {ADDRESSES}", []),
        (f"{chain(5, '-')}; {ADDRESSES}", [4]),
        (f"{chain(2)}; STS [R2], R2", [1]),
        (f"{chain(7)}; STS [RZ], R2", []),
        (f"{chain(7, '-')}; STS [RZ], R2", [6]),
        (f"{chain(9)}; STS [RZ], R2", [6]),
        (f"{chain(5)}; IMAD R3, R4, R5, R6; STS [R3], R2", [4]),
        ("FADD R2, R3, R4; STS [RZ], R2", []),
        (f"FADD R2, R3, R4; {TWICE}", [0]),
        (f"FSETP.LT.AND {TESTS.removeprefix('ISETP.LT.AND ')}", []),
        (f"S2R R2, SR_TID.X; IADD3 R2, R2, 0x1, RZ; {TWICE}", []),
        (f"S2R R2, SR_TID.X; IADD3 R2, R2, 0x1, RZ; MOV R3, 0x5; {TESTS}", []),
        (f"IMAD R2, R3, R4, R5; IMAD.WIDE R8, R2, 0x4, R6; {WIDE_ADDRESSES}", []),
        ("IMAD R2, R3, R4, R5; IMAD.WIDE R8, R2, 0x4, R6; STS [R2], RZ; STG.E [R8.64], RZ", []),
        ("IMAD R2, R3, R4, R5; IMAD.WIDE R8, R2, 0x4, R6; STS [R2], RZ; STS.64 [RZ], R8", [0]),
        ("IMAD R2, R3, R4, R5; IMAD R8, R2, R6, RZ; STS [R2], RZ; STS [R8], RZ", [0]),
        ("MOV R4, R9; IABS R5, R9; STS.128 [RZ], R4", [1]),
        ("MOV R4, R9; IADD3 R5, -R9, RZ, RZ; STS.128 [RZ], R4", [1]),
        ("IABS R2, R3; IABS R4, R2", []),
        (f"IABS R2, R3; {EDGE}; STS [RZ], R2", [0]),
        (f"MOV R2, 0x5; {EDGE}; STS [RZ], R2", []),
    ],
)
def test_a_value_keeps_its_row_if_it_is_too_long_to_repeat_or_to_fit_its_line(source, rows):
    found = [(row, each) for row, each in enumerate(statements(source)) if not each.folded]
    assert [row for row, each in found if isinstance(each.meaning.effects[0], Set)] == rows


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("IABS R2, R3; STS [RZ], R2", "<- R3"),
        ("IABS R2, R3; LDS R3, [RZ]; STS [R3], R2", "R2 <- R3; R3 <-; <- R2 R3"),
        ("IABS R2, R3; IABS R4, R2; LDS R3, [RZ]; STS [R3], R4", "R4 <- R3; R3 <-; <- R3 R4"),
        ("IABS R2, R3; LDS R3, [RZ]; IMAD R4, R2, R3, RZ; STS [RZ], R4", "R2 <- R3; R3 <-; <- R2 R3"),
        ("IABS R2, R3; LDS R3, [R2]; STS [RZ], R3", "R3 <- R3; <- R3"),
        ("LDS R3, [RZ]; IABS R2, R3; LDS R3, [RZ]; STS [R3], R2", "R3 <-; R2 <- R3; R3 <-; <- R2 R3"),
        (
            f"IABS R2, R3; FADD R3, R3, R3; STS [RZ], R2; {EDGE}; STS [RZ], R3",
            "R2 <- R3; R3 <- R3; <- R2; <- R3",
        ),
        (f"@P0 IABS R2, R3; {EDGE}; STS [RZ], R2", "@P0 R2 <- R3; <- R2"),
        (f"LDS R2, [RZ]; @P0 IABS R2, R3; {EDGE}; STS [RZ], R2", "R2 <-; R2 <- P0 R2 R3; <- R2"),
        ("IABS R2, R3; @P0 LDS R2, [RZ]; STS [RZ], R2", "R2 <- R3; @P0 R2 <-; <- R2"),
        ("MOV R2, 0x1; @P0 LDS R2, [RZ]; STS [RZ], R2", "@P0 R2 <-; <- R2"),
        ("IABS R3, R4; FOO R2, R3; STS [RZ], R2", "R2 <- R4; <- R2"),
        ("IABS R4, R9; CALL.ABS.NOINC `(other); STS [RZ], R4", "R4 <- R9; <- R4"),
        (f"{SUM}; STS.64 [RZ], R8", "<- R2 R3 R4 R5"),
        (f"{SUM}; STS [RZ], R8", "<- R2 R4"),
        ("IMAD.WIDE R8, R2, R3, R4; STS [RZ], R9", "<- R2 R3 R4 R5"),
        (f"IMAD.WIDE R8, R2, R3, R4; {EDGE}; STS.64 [RZ], R8", "R8 R9 <- R2 R3 R4 R5; <- R8 R9"),
        (f"IMAD.WIDE R8, R2, R3, R4; {EDGE}; STS [RZ], R9", "R9 <- R2 R3 R4 R5; <- R9"),
        ("IMAD.WIDE R8, R2, R3, R4; STS [R8], R9", "R8 R9 <- R2 R3 R4 R5; <- R8 R9"),
        ("LDC.64 R8, c[0x0][0x210]; STS [R8], R9", ""),
        ("IMAD.WIDE R8, R2, R3, R4; IABS R20, R8; STS [RZ], R9", "<- R2 R3 R4 R5"),
        (f"LDC.64 R8, c[0x0][0x210]; {EDGE}; STS [R8], R9", ""),
        (
            "IADD3 R8, P0, R2, R4, RZ; MOV R10, R8; IADD3.X R9, R3, R5, RZ, P0, !PT"
            "; IADD3 R12, P1, R10, R6, RZ; IADD3.X R13, R9, R7, RZ, P1, !PT; STG.E [R12.64], RZ",
            "<- R2 R3 R4 R5 R6 R7",
        ),
        ("LDS.128 R4, [RZ]; STS [R5], R7", "R4 R5 R6 R7 <-; <- R5 R7"),
        (
            f"{SUM}; STS.64 [RZ], R8; STS.64 [0x8], R8",
            "wide_10.hi wide_10.lo <- R2 R3 R4 R5; <- wide_10.hi wide_10.lo; <- wide_10.hi wide_10.lo",
        ),
        (
            "IABS R4, R9; IABS R5, R9; CALL.REL.NOINC `($f$g); STS [RZ], R5; EXIT"
            "; $f$g:; @P0 LDS R5, [R4]; RET.REL.NODEC R20 `(f)",
            "R4 <- R9; R5 <- R9; R5 <- R4; <- R5; @P0 R5 <- R4; <- R20 R21",
        ),
    ],
)
def test_a_value_is_written_out_while_the_names_in_it_hold_the_same(source, expected):
    assert kept(source) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("IABS R2, R3; STS [RZ], R2", "R2 <- R3; <- R2"),
        ("IABS R2, R3", ""),
        ("S2R R2, SR_TID.X; STS [RZ], R2", "R2 <-; <- R2"),
        (f"S2R R2, SR_TID.X; {EDGE}; STS [RZ], R2", "R2 <-; <- R2"),
        ("IMAD.WIDE R2, R4, R5, R6; STS.64 [RZ], R2", "R2 R3 <- R4 R5 R6 R7; <- R2 R3"),
    ],
)
def test_a_shown_name_has_a_statement_if_anything_reads_it(source, expected):
    assert kept(source, shown=[2]) == expected


LEAVES = f"{EDGE}; STS.64 [RZ], R8"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"{SUM}; {LEAVES}", "L8.hi L8.lo <- R2 R3 R4 R5; <- L8.hi L8.lo"),
        (f"{SUM}; STS [R8], R9", "<- R2 R3 R4 R5"),
        (f"{SUM}; STS [R8], R9; {LEAVES}", "L8.hi L8.lo <- R2 R3 R4 R5; <- L8.hi L8.lo; <- L8.hi L8.lo"),
        (
            f"{SUM.replace('; ', '; STS [RZ], R8; ')}; {LEAVES}",
            "<- R2 R4; L8.hi L8.lo <- R2 R3 R4 R5; <- L8.hi L8.lo",
        ),
        (f"@P1 {SUM.replace('; ', '; @P1 ')}; {LEAVES}", "@P1 L8.hi L8.lo <- R2 R3 R4 R5; <- L8.hi L8.lo"),
        (f"IABS R8, R2; IABS R9, R3; {LEAVES}", "L8.lo <- R2; L8.hi <- R3; <- L8.hi L8.lo"),
        (
            f"IABS R8, R2; MOV R9, RZ; @P0 BRX R30; {LEAVES}",
            "L8.hi L8.lo <- R2; @P0 <- R30 R31; <- L8.hi L8.lo",
        ),
        (f"LDS R8, [RZ]; SHF.R.S32.HI R9, RZ, 0x1f, R8; {LEAVES}", "L8.lo <-; L8.hi <- L8.lo; <- L8.lo"),
    ],
)
def test_a_named_pair_is_assigned_whole_at_the_row_that_completes_it(source, expected):
    assert kept(source, pairs=[(8, 9)]) == expected


LATE = "IADD3 R8, P0, R2, R4, RZ; LDS R2, [0x4]; IADD3.X R9, R3, R5, RZ, P0, !PT; STG.E [R8.64], R2"


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("NOP", "old_R2=R2 R2 <-; <- R2 R3 R4 R5 old_R2"),
        ("NOP; LDS R2, [RZ]", "R2_10 <-; R2 <-; <- R2 R2_10 R3 R4 R5"),
        (
            "NOP; NOP; LDS.64 R2, [RZ]; STS [RZ], R3",
            "R2_20 R3_20 <-; <- R3_20; R2 <-; <- R2 R2_20 R3_20 R4 R5",
        ),
        ("LDS.128 R0, [RZ]", "R0 R1 R2 R3 <-; R2_0=R2 R2 <-; <- R2 R2_0 R3 R4 R5"),
        ("LDS R2, [RZ]; @P1 LDS R2, [0x8]", "R2 <-; @P1 R2 <-; R2_10=R2 R2 <-; <- R2 R2_10 R3 R4 R5"),
    ],
)
def test_a_word_that_is_overwritten_before_its_pair_is_complete_gets_another_name(before, expected):
    assert kept(f"{before}; {LATE}") == expected


@pytest.mark.parametrize(
    ("source", "row", "options", "expected"),
    [
        ("IABS R2, R3; IMAD R4, R2, R5, RZ; STS [RZ], R4", 1, {}, "R4 <- R2 R5"),
        ("MOV R2, 0x5; IMAD R4, R2, R5, RZ; STS [RZ], R4", 1, {}, "R4 <- R5"),
        ("MOV R2, 0x5; IMAD R4, R2, R5, RZ; STS [RZ], R4", 1, {"shown": [2]}, "R4 <- R5"),
        ("S2R R2, SR_TID.X; IMAD R4, R2, R5, RZ; STS [RZ], R4", 1, {}, "R4 <- R5"),
        ("S2R R2, SR_TID.X; IMAD R4, R2, R5, RZ; STS [RZ], R4", 1, {"shown": [2]}, "R4 <- R2 R5"),
        ("LDS R4, [RZ]; @P0 IABS R4, R5; STS [RZ], R4", 1, {}, "@P0 R4 <- R5"),
        ("DADD R6, R2, R10; STS.64 [RZ], R6", 0, {}, "R6 R7 <- R10 R11 R2 R3"),
        ("FLO.U32 R2, R3; IADD3 R4, -R2, 0x1f, RZ; STS [RZ], R4", 1, {}, "R4 <- R3"),
        (f"{SUM}; STS.64 [RZ], R8", 0, {}, "P0 R8 <- R2 R4"),
        (f"{SUM}; STS.64 [RZ], R8", 1, {"pairs": [(8, 9)]}, "L8.hi L8.lo <- R2 R3 R4 R5"),
        (f"{SUM}; STS.64 [RZ], R8", 1, {}, "R9 <- P0 R3 R5"),
        ("IADD3 R8, P0, R2, R4, RZ; STS [RZ], R8", 0, {}, "R8 <- R2 R4"),
        (
            "ISETP.LT.U32.AND P0, PT, R2, R4, PT; ISETP.LT.AND.EX P1, PT, R3, R5, PT, P0; @P1 EXIT",
            1,
            {},
            "P1 <- R2 R3 R4 R5",
        ),
    ],
)
def test_a_folded_row_shows_itself_unless_it_completes_something(source, row, options, expected):
    found = statements(source, **options)[row]
    assert (found.folded, outline(found)) == (True, expected)


# 1066 and 1141 have a loop with a guarded load that nothing reads.
@pytest.mark.parametrize("seed", [*range(1000, 1003), 1066, 1141])
def test_the_statements_of_random_code_compute_what_its_rows_do(seed):
    assert folded.check(Code(analyse(random_code.program(seed, random_code.OTHERS), sm=80)))
