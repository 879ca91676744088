"""Each known fault is recognised by exactly its own difference, and by no other."""

import pytest

from sassview.analysis.verify import faults
from sassview.analysis.verify.faults import Fault
from sassview.sass.instruction import decode
from sassview.sass.registers import BIT_OF, summary

COPY = "LDGSTS.E [R2+UR4], [R4.64], !P1"
TEX = "TEX.LL.AOFFI R10, R8, R4, R6, UR4, 0x0, 2D"
TLD = "TLD.LL R10, R8, R4, R6, UR4, 0x0, 2D"
SOURCES, RESULTS = "R4 R5 R6 R7 UR4 UR5", "R8 R9 R10 R11"


def mask(names):
    return sum(1 << BIT_OF[name] for name in names.split())


@pytest.mark.parametrize(
    ("text", "sm", "ours", "difference", "fault"),
    [
        ("P2R R0, PR, R2, 0x3", 90, "R2 P0 P1/R0", "P0 P1/", Fault.PREDICATE_MASK),
        ("@P1 P2R R0, PR, R2, 0x3", 90, "R2 P0 P1/R0", "P0/", Fault.PREDICATE_MASK),
        ("@!P2 R2P PR, R2, 0x3", 90, "R2 P2/P0 P1", "/P0 P1", Fault.PREDICATE_MASK),
        ("P2R R0, PR, R2, 0x3", 90, "R2 P0 P1/R0", "P0/", None),
        ("LDG.E R0, [R2.64], !P1", 90, "R2 R3 P1/R0", "/P1", Fault.LOAD_PREDICATE),
        (COPY, 80, "R2 R4 R5 P1 UR4/", "/P1", Fault.LOAD_PREDICATE),
        (COPY, 80, "R2 R4 R5 P1 UR4/", "UR5/P1", Fault.COPY_OFFSET),
        (COPY, 80, "R2 R4 R5 P1 UR4/", "UR5 UR6/P1", None),
        (COPY, 80, "R2 R4 R5 P1 UR4/", "UR4/P1", None),
        (COPY, 86, "R2 R4 R5 P1 UR4/", "UR5/P1", None),
        (COPY, 75, "R2 R4 R5 P1 UR4/", "UR5/P1", None),
        ("LDGSTS.E [R2+UR4], [R4.64]", 80, "R2 R4 R5 UR4/", "UR5/", Fault.COPY_OFFSET),
        ("@P0 R2UR.OR P1, UR4, R2", 90, "R2 P0 P1/UR4 P1", "P1/", Fault.KEPT_PREDICATE),
        ("R2UR P1, UR4, R2", 90, "R2 P1/UR4 P1", "P1/", None),
        ("S2UR.OR P1, UR4, R2", 90, "R2 P1/UR4 P1", "P1/", None),
        ("MOV R0, R2, 0x3", 90, "R0 R2/R0", "R0/", Fault.MASKED_MOVE),
        ("MOV R0, R2", 90, "R0 R2/R0", "R0/", None),
        ("FADD R0, R0, R2", 90, "R0 R2/R0", "R0/", None),
        (TEX, 100, f"{SOURCES}/{RESULTS}", "/R11", Fault.TEXTURE_MASK),
        (TEX, 120, f"{SOURCES}/{RESULTS}", "R7/", Fault.TEXTURE_PARAMETERS),
        (TEX, 100, f"{SOURCES}/{RESULTS}", "R7/R11", Fault.TEXTURE_PARAMETERS),
        (TEX.replace("AOFFI", "AOFFI.DC"), 100, "R6 R7 R8 R9/R10", "R7 R8/", Fault.TEXTURE_PARAMETERS),
        (TEX, 100, "R6 R7 R8/R10", "R8/", None),
        (TEX, 99, f"{SOURCES}/{RESULTS}", "/R11", None),
        (TEX, 100, f"{SOURCES}/R8 R10 R11", "/R11", None),
        (TEX, 100, f"{SOURCES}/{RESULTS} R12", "/R11", None),
        (TEX, 100, f"{SOURCES}/{RESULTS}", "/R9", None),
        (TEX, 100, "R4 R5 R6/R8", "R7/", None),
        (TEX, 100, f"{SOURCES}/R7 R8 R9 R10", "/R11", None),
        (TEX, 120, f"{SOURCES}/{RESULTS}", "UR5/", None),
        ("TEX.LL.AOFFI R10, R8, R4, UR4, 0x0, 2D", 100, f"R4/{RESULTS} P0", "/R11", Fault.TEXTURE_MASK),
        ("TEX.LL.AOFFI R10, R8, R4, UR4, 0x0, 2D", 100, "R0 R4 R5/R8", "R5/", None),
        ("TEX R10, R8, UR4, 0x0, 2D", 100, f"R4/{RESULTS}", "/R11", None),
        (TLD, 120, f"{SOURCES}/{RESULTS}", "UR5/", Fault.TEXTURE_PARAMETERS),
        (TLD, 121, f"{SOURCES}/{RESULTS}", "UR5/", Fault.TEXTURE_PARAMETERS),
        (TLD, 119, f"{SOURCES}/{RESULTS}", "UR5/", None),
        (TLD, 120, f"{SOURCES}/{RESULTS}", "UR4/", None),
        (TLD, 120, f"{SOURCES}/{RESULTS}", "R7/", None),
    ],
)
def test_a_difference_in_reads_and_writes(text, sm, ours, difference, fault):
    (reads, writes), (unread, unwritten) = (map(mask, each.split("/")) for each in (ours, difference))

    def found(more_reads="", more_writes=""):
        theirs = reads ^ unread ^ mask(more_reads), writes ^ unwritten ^ mask(more_writes)
        return faults.of_operands(decode(text, sm), sm, (reads, writes), theirs)

    assert found() is fault
    for other in ("R0", "R2", "R4", "R9", "R99", "P6") if fault else ():
        assert found(other) is found("", other) is None


@pytest.mark.parametrize(
    ("theirs", "recognised"),
    [
        ("R1 R8 R9/R4 R5", True),
        ("R0 R1 R8 R9 R20/R0 R4 R5 P0", True),
        ("R8 R9/R4 R5", False),
        ("R1 R9/R4 R5", False),
        ("R1 R2 R8 R9/R4 R5", False),
        ("R1 R8 R9/R4", False),
        ("R1 R8 R9/R4 R5 R16", False),
    ],
)
def test_an_abi_call_differs_only_in_arguments_and_scratch(theirs, recognised):
    call, ours = decode("CALL.ABS.NOINC R8", 90), (mask("R0 R1 R4 R8 R9"), mask("R4 R5"))
    assert faults.is_abi_call(call, 90, ours, tuple(map(mask, theirs.split("/")))) == recognised


def test_nvdisasm_draws_neither_ur2_nor_the_high_uniform_registers():
    assert list(map(summary, faults.UNSHOWN.values())) == ["UR63–UR254", "UR2"]
