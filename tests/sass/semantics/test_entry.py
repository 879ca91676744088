import dataclasses

import pytest

from sassview.sass.semantics.entry import Category
from sassview.sass.semantics.table import ENTRIES, entry

UNIFORM = """
BMSK BREV F2F F2FP F2I F2IP FADD FFMA FLO FMNMX FMUL FRND FSEL FSET FSETP I2F I2FP I2I I2IP IABS IADD3 IMAD
IMNMX ISETP LEA LEPC LOP LOP3 LOP32I MOV PLOP3 POPC PRMT PSETP SEL SGXT SHF SHL SHR VIADD VIMNMX
"""
ON_PASCAL = """
ATOM ATOMS BAR CCTL CCTLL CCTLT CS2R DADD DEPBAR DFMA DMUL DSETP F2F F2I FADD FCHK FFMA FLO FMNMX FMUL FSET
FSETP HADD2 HFMA2 HMUL2 HSET2 HSETP2 I2F IADD IADD3 IADD32I IMNMX ISCADD ISCADD32I ISETP LD LDC LDG LDL LDS
LEA LOP LOP3 LOP32I MEMBAR MOV MOV32I MUFU NOP P2R POPC PRMT R2P RED S2R SEL SHF SHFL SHL SHR ST STG STL STS
VOTE
"""


def test_a_uniform_twin_differs_only_in_its_unit_and_its_words():
    assert {each.twin_of for each in ENTRIES.values() if each.twin_of} == set(UNIFORM.split())
    for name in UNIFORM.split():
        base, twin = entry(name), entry("U" + name)
        assert (twin.lift, twin.layout, twin.unit, twin.category) == (
            base.lift,
            base.layout,
            "uniform",
            Category.OTHER,
        )
        for own, other in zip(
            (twin.summary, *twin.forms.values()), (base.summary, *base.forms.values()), strict=True
        ):
            assert own.startswith(other + " Runs once for the whole warp")


def test_meanings_hold_before_volta_only_where_that_is_known():
    assert [name for name in ON_PASCAL.split() if not entry(name).before_volta] == []
    assert not entry("IMAD").before_volta


def test_only_accesses_move_bytes():
    assert [entry(name).bytes_for(("64",)) for name in ("LDS", "MOV")] == [8, 0]


def test_an_entry_is_defined_once_and_never_changes():
    with pytest.raises(AssertionError):
        entry("MOV").add()
    with pytest.raises(dataclasses.FrozenInstanceError):
        entry("MOV").summary = ""
