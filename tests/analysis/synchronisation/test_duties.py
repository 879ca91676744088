from collections import Counter

import pytest

from sassview.analysis.synchronisation import duties
from sassview.analysis.synchronisation.duties import Deed, Duty
from support.sass import listing


def counted(names):
    return Counter(Deed[each] for each in names.split())


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("LDG.E R0, desc[UR4][R2.64]", "LOAD"),
        ("LD.E R0, desc[UR4][R2.64]", "LOAD"),
        ("STG.E desc[UR4][R2.64], R0", "STORE"),
        ("ATOMG.E.ADD.STRONG.GPU PT, R0, desc[UR4][R2.64], R0", "STORE"),
        ("STS [R2], R0", "SHARED_STORE"),
        ("LDS R0, [R2]", ""),
        ("STL [R1], R0", ""),
        ("LDGSTS.E [R0], desc[UR4][R2.64]", "COPY"),
        ("ATOMS.ARRIVE.64 R2, [UR4]", "SIGNAL"),
        ("SYNCS.ARRIVE.TRANS64.A1T0 RZ, [UR4], RZ", "SIGNAL"),
        ("BAR.ARV 0x1, 0x40", "SIGNAL"),
        ("BAR.SYNC 0x1, 0x40", ""),
        ("UTMALDG.2D [UR8], [UR4]", "TMA_LOAD"),
        ("UTMASTG.2D [UR8], [UR4]", "TMA_STORE"),
        ("UBLKCP.S.G [UR8], [UR4], UR6", "TMA_LOAD"),
        ("UBLKCP.G.S [UR4], [UR8], UR6", "TMA_STORE"),
        ("UTCHMMA gdesc[UR20], gdesc[UR22], tmem[UR4], tmem[UR18], idesc[UR19], UPT", "ISSUE"),
        ("HMMA.16816.F32 R0, R4, R8, R0", "MMA"),
        ("LDTM R0, tmem[UR4]", "TENSOR_READ"),
        ("STTM tmem[UR4], R0", "TENSOR_WRITE"),
        ("UGETNEXTWORKID.SELFCAST [UR4], [UR5]", "NEXT_TILE"),
        ("MUFU.EX2 R0, R2", "EXPONENTIAL FLOAT"),
        ("MUFU.RCP R0, R2", "FLOAT"),
        ("FMNMX R0, R2, R3, !PT", "MAXIMUM"),
        ("FMNMX R0, R2, R3, PT", "MAXIMUM"),
        ("VIMNMX R0, R2, R3, !PT", ""),
        ("HFMA2 R0, -RZ, RZ, 0, 0", ""),
    ],
)
def test_an_instruction_counts_each_time_that_it_occurs(line, names):
    assert duties.deeds(listing(f"{line}\nNOP\n{line}", sm=100).instructions) == counted(f"{names} " * 2)


def test_different_lines_add_up():
    code = listing("FADD R0, R0, R2\nFADD R0, R0, R3\nMUFU.RCP R0, R2\nMUFU.EX2 R0, R2").instructions
    assert duties.deeds(code) == {Deed.FLOAT: 4, Deed.EXPONENTIAL: 1}


RANKED = [
    ("ISSUE", Duty.ISSUER),
    ("MMA", Duty.MMA),
    ("TENSOR_READ", Duty.EPILOGUE),
    ("TMA_LOAD", Duty.TMA),
    ("NEXT_TILE", Duty.SCHEDULER),
    ("COPY", Duty.COPIES),
    ("TENSOR_WRITE", Duty.TENSOR_MEMORY),
    ("FLOAT FLOAT FLOAT", Duty.ARITHMETIC),
    ("TMA_STORE", Duty.TMA_STORES),
    ("LOAD SHARED_STORE", Duty.LOADS),
    ("STORE", Duty.STORES),
    ("SIGNAL", Duty.SIGNALS),
    ("MAXIMUM", Duty.OTHER),
    ("", Duty.IDLE),
]


@pytest.mark.parametrize("rank", range(len(RANKED)))
def test_a_duty_outranks_all_those_after_it(rank):
    assert duties.of(counted(" ".join(names for names, _ in RANKED[rank:]))) is RANKED[rank][1]


@pytest.mark.parametrize(
    ("names", "duty"),
    [
        ("TENSOR_READ EXPONENTIAL MAXIMUM ISSUE", Duty.SOFTMAX),
        ("TENSOR_READ EXPONENTIAL MAXIMUM STORE", Duty.EPILOGUE),
        ("TENSOR_READ EXPONENTIAL MAXIMUM TMA_STORE", Duty.EPILOGUE),
        ("TENSOR_READ EXPONENTIAL MAXIMUM STORE TENSOR_WRITE", Duty.SOFTMAX),
        ("TENSOR_READ EXPONENTIAL", Duty.EPILOGUE),
        ("TENSOR_READ MAXIMUM", Duty.EPILOGUE),
        ("TENSOR_READ TENSOR_WRITE", Duty.TENSOR_MEMORY),
        ("EXPONENTIAL MAXIMUM", Duty.OTHER),
        ("FLOAT", Duty.ARITHMETIC),
        ("LOAD " * 3 + "FLOAT " * 6, Duty.OTHER),
        ("LOAD " * 3 + "FLOAT " * 7, Duty.ARITHMETIC),
        ("SHARED_STORE", Duty.OTHER),
    ],
)
def test_a_duty_needs_all_of_its_signs(names, duty):
    assert duties.of(counted(names)) is duty
