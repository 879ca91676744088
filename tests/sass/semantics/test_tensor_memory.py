import pytest

from sassview.sass import registers
from sassview.sass.instruction import decode
from sassview.sass.semantics import text


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


TEXTS = """
100 | UTCIMMA gdesc[UR10], gdesc[UR8], tmem[UR6], tmem[UR4], idesc[UR5], UR16, !UPT | tcgen05_mma_i8(&tensor[UR6], {UR10, UR11}, {UR8, UR9}, shape=UR5, adds=false, sparsity=UR4, mask=UR16..UR19)
100 | UTCOMMA.4X tmem[UR3].A_KEEP, gdesc[UR8].B_KEEP, tmem[UR6], tmem[URZ], idesc[UR5], UPT | tcgen05_mma_f4_4x(&tensor[UR6], &tensor[UR3], {UR8, UR9}, shape=UR5)
100 | UTCBAR.2CTA [UR7], URZ | tcgen05_commit_2cta(&shared[UR7])
100 | LDTM R4, tmem[UR5] | R4 = tcgen05_load(&tensor[UR5])
100 | LDTM.16dp128bit.x4 R8, tmem[UR5] | R8..R15 = tcgen05_load_16dp128bit_x4(&tensor[UR5])
100 | STTM.x128 tmem[UR5], R8 | tcgen05_store_x128(&tensor[UR5], R8..R135)
100 | STTM tmem[UR5], 0x1 | tcgen05_store(&tensor[UR5], 1)
100 | UTCATOMSWS.FIND_AND_SET.ALIGN UP0, UR4, UR5 | UR4, UP0 = tensor_memory_columns_find_and_set_align(columns=UR5)
100 | UVIRTCOUNT.DEALLOC.SMPOOL 0x80 | tensor_memory_columns_dealloc_smpool(columns=128)
"""  # noqa: E501
REFUSED = """
100 | UTCHMMA gdesc[UR10], gdesc[UR8], tmem[UR6], tmem[UR4], UPT | this form
100 | UTCHMMA gdesc[UR10], gdesc[UR8], tmem[UR6], tmem[UR4], idesc[UR5] | this number of operands
100 | UTCHMMA xmem[UR10], gdesc[UR8], tmem[UR6], tmem[UR4], idesc[UR5], UPT | the operand xmem[UR10]
100 | UTCCP.T tmem[UR4], gdesc[UR6] | this form
100 | UTCCP.S tmem[UR4], gdesc[UR6] | this form
100 | UTCBAR [UR7], UR8 | this form
100 | UTCBAR [UR7], 0x1 | this form
100 | UTCBAR.MULTICAST [UR7], URZ | this number of operands
100 | LDT R4, tmem[UR5] | tcgen05
"""
ROLES = """
100 | UTCHMMA gdesc[UR10], gdesc[UR8], tmem[UR6], tmem[UR4], idesc[UR5], UPT | UR4–UR6, UR8–UR11 | none
100 | UTCHMMA.WS gdesc[UR10], gdesc[UR8], tmem[UR6], tmem[UR4], idesc[UR5], UR16, UPT | UR4–UR6, UR8–UR11, UR16–UR17 | none
100 | UTCHMMA.2CTA gdesc[UR10], gdesc[UR8], tmem[UR6], tmem[UR4], idesc[UR5], UR16, UPT, UR30 | UR4–UR6, UR8–UR11, UR16–UR23, UR30 | none
100 | UVIRTCOUNT UR4 | UR4 | none
"""  # noqa: E501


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


def test_a_column_has_no_size_and_no_register_is_lost():
    meaning = decode("STTM tmem[UR5], R8", 100).meaning
    assert ([each.size for each in meaning.places], meaning.effects[-1].writes) == ([0], 0)
