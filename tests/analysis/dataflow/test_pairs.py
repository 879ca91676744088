import pytest

from sassview.analysis.dataflow.lifting import Lifter
from sassview.analysis.dataflow.pairs import Pairs
from sassview.sass.registers import BIT_OF
from support.sass import analyse

WORDS = "LDS R2, [RZ]; LDS R3, [0x4]; "
EDGE = "@P6 EXIT"
SUM = "IADD3 R8, P0, R2, R4, RZ; IADD3.X R13, R3, R5, RZ, P0, !PT"


def pairs(source, **options):
    variables = analyse(source.replace("; ", "\n") + "\nEXIT", **options).dataflow
    return Pairs(Lifter(variables)), variables


def pair_of(source, row, name, **options):
    """The first row and the register of each word."""
    found, variables = pairs(source, **options)
    pair = found.of(variables.after(row, BIT_OF[name]))
    return pair and [(each.first, each.bit) for each in pair]


@pytest.mark.parametrize(
    ("use", "is_pair"),
    [
        ("LDG.E R4, [R2.64]", True),
        ("LDG.E R4, [R2.64+0x10]", True),
        ("DADD R4, R2, R6", True),
        ("F2F.F32.F64 R4, R2", True),
        ("ISETP.LT.U32.AND P0, PT, R2, R4, PT; ISETP.LT.AND.EX P0, PT, R3, R5, PT, P0", True),
        ("ATOMG.E.ADD.64.STRONG.GPU PT, R4, [R6.64], R2", True),
        ("ATOMS.CAS R4, [R6], R2, R3", False),
        ("SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [R2+URZ], R3", False),
        ("CALL.ABS.NOINC R2", True),
        ("MATCH.ANY.U64 R4, R2", True),
        ("MOV R4, R2; MOV R5, R3; CALL.ABS.NOINC `(free)", True),
        ("@!PT LDG.E R4, [R2.64]", False),
        ("STS.64 [RZ], R2", False),
        ("STS [R2], R3", False),
        ("IADD3 R4, R2, R3, RZ", False),
        ("HMMA.1688.F32 R4, R2, R8, RZ", False),
        ("F2FP.F16.F32.PACK_AB R4, R3, R2", False),
    ],
)
def test_two_words_are_a_pair_if_they_are_used_as_one_number(use, is_pair):
    expected = [(0, 2), (1, 3)] if is_pair else None
    assert pair_of(WORDS + use, 0, "R2") == pair_of(WORDS + use, 1, "R3") == expected


@pytest.mark.parametrize(
    ("source", "is_pair"),
    [
        ("IMAD.WIDE R0, R4, R5, R6; STS.64 [RZ], R0", True),
        ("DADD R0, R4, R6; STS.64 [RZ], R0", True),
        ("IMAD.WIDE R0, R4, R5, R6; STS [RZ], R0", False),
        ("IMAD.WIDE R0, R4, R5, R6; STS [RZ], R1", False),
        ("LDS.64 R0, [RZ]; STS.64 [0x8], R0", False),
        ("LDS.64 R0, [RZ]; LDG.E R4, [R0.64]", True),
        ("CS2R R0, SRZ; STS.64 [RZ], R0", False),
        ("LDC.64 R0, c[0x0][0x210]; STS.64 [RZ], R0", False),
        ("LDS.128 R0, [RZ]; STS.128 [0x10], R0", False),
    ],
)
def test_a_wide_result_is_a_pair_if_it_is_computed_and_both_words_are_read(source, is_pair):
    assert pair_of(source, 0, "R0") == ([(0, 0), (0, 1)] if is_pair else None)


def test_uniform_registers_pair_and_predicates_do_not():
    source = (
        "UIADD3 UR4, UP0, UR8, UR10, URZ; UIADD3.X UR7, UR9, UR11, URZ, UP0, !UPT"
        "; STS [UR4], RZ; STS [UR7], RZ"
    )
    assert pair_of(source, 0, "UR4") == [(0, BIT_OF["UR4"]), (1, BIT_OF["UR7"])]
    assert pair_of(source, 0, "UP0") is None


@pytest.mark.parametrize(("low", "high"), [(8, 13), (13, 8), (0, 9)])
def test_a_carry_joins_any_two_registers(low, high):
    source = (
        f"IADD3 R{low}, P0, R2, R4, RZ; IABS R3, R3; IADD3.X R{high}, R3, R5, RZ, P0, !PT"
        f"; {EDGE}; STS [R{low}], R{high}"
    )
    assert pair_of(source, 0, f"R{low}") == pair_of(source, 2, f"R{high}") == [(0, low), (2, high)]


def test_the_words_that_a_sum_takes_are_a_pair():
    assert pair_of(f"{WORDS}{SUM}; STS [R8], R13", 0, "R2") == [(0, 2), (1, 3)]


def test_a_register_is_no_pair_with_itself():
    source = "IADD3 R8, P0, R2, R4, RZ; STS [RZ], R8; IADD3.X R8, R3, R5, RZ, P0, !PT; STS [RZ], R8"
    assert pair_of(source, 0, "R8") is None


@pytest.mark.parametrize(("others", "is_found"), [(3, True), (4, False)])
def test_only_the_first_four_uses_are_evidence(others, is_found):
    source = WORDS + EDGE + "; " + "STS [R2], R3; " * others + "LDG.E R4, [R2.64]"
    assert bool(pair_of(source, 0, "R2")) == is_found


@pytest.mark.parametrize(("copies", "is_found"), [(5, True), (6, False)])
def test_evidence_is_followed_for_eight_rows(copies, is_found):
    """Those are the write, the first copy, any further ones, and the load."""
    steps = "".join(
        f"MOV R{20 + 2 * at}, R{18 + 2 * at}; MOV R{21 + 2 * at}, R{19 + 2 * at}; " for at in range(copies)
    )
    source = f"{WORDS}MOV R18, R2; MOV R19, R3; {steps}LDG.E R4, [R{18 + 2 * copies}.64]"
    assert bool(pair_of(source, 0, "R2")) == is_found


LOAD = "LDG.E R20, [R2.64]"


def test_the_last_upper_word_is_the_partner_and_one_that_it_replaces_counts_too():
    source = f"{WORDS}{LOAD}; {LOAD}; LDS R3, [0x8]; {LOAD}"
    assert [pair_of(source, *each) for each in ((0, "R2"), (1, "R3"), (4, "R3"))] == [[(0, 2), (4, 3)]] * 3


def test_a_second_lower_word_has_no_partner():
    source = f"{WORDS}{LOAD}; LDS R2, [0x8]; {LOAD}; {LOAD}"
    assert pair_of(source, 0, "R2") is None
    assert pair_of(source, 3, "R2") == [(3, 2), (1, 3)]


def test_a_word_that_stays_in_its_block_prefers_one_that_does_too():
    source = f"{WORDS}{LOAD}; LDS R3, [0x8]; {LOAD}; {EDGE}; STS [RZ], R3"
    assert pair_of(source, 0, "R2") == [(0, 2), (1, 3)]
    assert pair_of(source, 3, "R3") is None


def test_an_upper_word_that_outlives_its_block_is_not_replaced():
    source = f"{WORDS}{EDGE}; {LOAD}; LDS R3, [0x8]; {LOAD}; {EDGE}; STS [RZ], R3"
    assert pair_of(source, 0, "R2") == [(0, 2), (4, 3)]
    assert pair_of(source, 1, "R3") is None


def test_a_word_with_two_writes_is_not_local():
    source = f"{WORDS}{LOAD}; LDS R3, [0x8]; @P0 LDS R3, [0xc]; {LOAD}"
    assert pair_of(source, 0, "R2") == [(0, 2), (1, 3)]


def test_a_later_upper_word_is_not_replaced():
    source = f"{WORDS}{EDGE}; {LOAD}; LDS R3, [0x8]; {LOAD}"
    assert pair_of(source, 4, "R3") is None


@pytest.mark.parametrize(("early", "late"), [(11, 9), (10, 13), (12, 15)])
@pytest.mark.parametrize(("later", "counts"), [("NOP", True), ("STS [RZ], R{}", False)])
def test_an_upper_word_in_another_register_is_replaced_only_if_it_has_died(later, counts, early, late):
    source = (
        f"IMAD.WIDE.U32 R6, R2, R4, RZ; IMAD R{early}, R3, R4, R7; IMAD R{late}, R2, R5, R{early}"
        f"; {later.format(early)}; MOV R20, R6; MOV R21, R{late}; LDG.E R4, [R20.64]"
    )
    assert pair_of(source, 0, "R6") == [(0, 6), (2, late)]
    assert pair_of(source, 1, f"R{early}") == ([(0, 6), (2, late)] if counts else None)


@pytest.mark.parametrize(
    ("source", "row", "is_wide"),
    [
        ("IMAD.WIDE R2, R4, R5, c[0x0][0x210]", 0, True),
        ("IMAD.WIDE R2, R4, R5, c[0x0][0x218]", 0, False),
        ("IMAD.WIDE R2, R4, R5, c[0x3][0x210]", 0, False),
        ("IADD3 R2, P0, R4, c[0x0][0x210], RZ; IADD3.X R3, R5, c[0x0][0x214], RZ, P0, !PT", 1, True),
        (f"LDC.64 R2, c[0x0][0x210]; {LOAD}", 0, True),
        (f"LDC.64 R2, c[0x0][0x210]; {EDGE}; {LOAD}", 0, True),
        (f"LDC.64 R2, c[0x0][0x210]; {EDGE}; {'STS [R2], R3; ' * 4}{LOAD}", 0, False),
        (f"LDC.64 R2, c[0x0][0x210]; LDS.64 R2, [RZ]; {LOAD}", 0, False),
        (f"LDC.64 R2, c[0x0][R4+0x210]; {LOAD}", 0, False),
        ("LDC.64 R2, c[0x0][0x210]; IADD3 R4, R2, R3, RZ", 0, False),
        ("LDC.64 R2, c[0x0][0x210]; STS.64 [RZ], R2", 0, False),
        ("IADD3 R2, R4, c[0x0][0x210], RZ", 0, False),
    ],
)
def test_eight_bytes_of_bank_0_are_one_constant_if_they_are_used_as_one(source, row, is_wide):
    assert pairs(source, sm=80)[0].is_wide_constant(0x210, [row]) == is_wide
