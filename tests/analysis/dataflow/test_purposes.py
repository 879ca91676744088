"""The variable in question is the one that the row with a star writes to the register after it."""

import re

import pytest

from sassview.analysis.dataflow.lifting import Lifter
from sassview.analysis.dataflow.purposes import Purpose, Purposes, Role
from sassview.sass.registers import BIT_OF
from sassview.sass.semantics.types import F16, F32, F64
from support.sass import analyse

WORD, WIDE = "LDS *R2, [RZ]; ", "LDS.64 *R2, [RZ]; "
LOAD = "LDG.E R20, [R2.64]"


def subject(source):
    lines = [*source.split("; "), "EXIT"]
    row, text = next(each for each in enumerate(x for x in lines if not x.endswith(":")) if "*" in each[1])
    variables = analyse("\n".join(lines).replace("*", "")).dataflow
    return Purposes(Lifter(variables)), variables.after(row, BIT_OF[re.search(r"\*(\w+)", text)[1]])


def role(source):
    purposes, variable = subject(source)
    return purposes.of(variable)


def loop(start, body, end="STS [RZ], R2", label=".L_x_0"):
    return f"{start}; {label}:; {body}; @P6 BRA `({label}); {end}"


EXAMPLE = """S2R R0, SR_TID.X; LDC.64 R2, c[0x0][0x210]; IMAD.WIDE R2, R0, 0x8, R2; MOV R5, RZ; MOV R6, RZ
LEA R7, R0, 0x40, 0x2
.L_x_0:
LDG.E.64 R8, [R2.64]; FMUL R9, R9, R9; FFMA R6, R8, R9, R6; IADD3 R5, R5, 0x1, RZ
ISETP.NE.AND P0, PT, R5, 0x9, PT; @P0 BRA `(.L_x_0)
LDS.128 R12, [R7]; HMMA.1688.F32 R16, R12, R14, RZ; STS [R7], R6; STS [RZ], R16; EXIT"""


@pytest.mark.parametrize(
    ("row", "bit", "purpose", "element"),
    [
        (0, 0, Purpose.INDEX, 0),
        (2, 2, Purpose.POINTER, 8),
        (2, 3, Purpose.POINTER, 8),
        (3, 5, Purpose.COUNTER, 0),
        (4, 6, Purpose.ACCUMULATOR, 0),
        (5, 7, Purpose.SHARED_ADDRESS, 16),
        (6, 8, Purpose.FLOAT, 0),
        (7, 9, Purpose.FLOAT, 0),
        (12, 12, Purpose.FRAGMENT, 0),
        (13, 16, Purpose.ACCUMULATOR, 0),
    ],
)
def test_the_roles_in_a_small_kernel(row, bit, purpose, element):
    variables = analyse(EXAMPLE.replace("; ", "\n")).dataflow
    found = Purposes(Lifter(variables)).of(variables.after(row, bit))
    assert (found.purpose, found.element) == (purpose, element)
    assert (found.pair is not None) == (purpose is Purpose.POINTER)


PURPOSES = {
    Purpose.UNKNOWN: [
        WORD + "STS [RZ], R2",
        WORD + "FADD R3, R9, R9; LDS R4, [R3]",
        WORD + "ISETP.NE.AND P0, PT, R2, RZ, PT; SEL R3, R4, R5, P0; LDS R4, [R3]",
        WORD + "POPC R3, R2; LDS R4, [R3]",
        WORD + "I2F R3, R2; F2I R3, R3; LDS R4, [R3]",
        WORD + "STS [RZ], R2; " * 8 + "LDS R4, [R2]",
        WORD + "MOV R2, R2; " * 16 + "LDS R4, [R2]",
        WORD + "IADD3 R3, R2, R2, RZ; FADD R4, R3, R3",
        WORD + "IADD3 R3, R2, R2, RZ; FADD R4, R2, R2",
        "FSETP.LT.AND *P0, PT, R2, R3, PT; FSEL R4, R2, R3, P0",
        loop("PLOP3.LUT *P0, PT, PT, PT, PT, 0x80, 0x0", "@P0 PLOP3.LUT P0, PT, P0, P1, PT, 0x80, 0x0"),
        "DADD *R2, R4, R6; STS [RZ], R2",
        "NOP; " * 16 + "MOV *R1, 0x1",
        "MOV *R2, RZ; @P0 IADD3 R2, R2, 0x1, RZ; STS [RZ], R2",
        loop("MOV *R2, RZ", "IMAD R2, R2, R2, RZ"),
        loop("MOV *R2, RZ", "MOV R3, R2; MOV R2, R3"),
        loop("MOV *R2, RZ", "STS [RZ], R2; IADD3 R2, R3, R4, RZ"),
        loop("MOV R2, RZ", "IADD3 *R3, R2, 0x1, RZ; IADD3 R2, R3, 0x1, RZ"),
    ],
    Purpose.STACK_POINTER: [
        "MOV *R1, c[0x0][0x28]",
        "NOP; " * 15 + "MOV *R1, 0x1",
        "NOP; " * 20 + "IADD3 *R1, R1, -0x8, RZ",
        "NOP; " * 20 + "IADD3 *R1, R1, R0, R2",
    ],
    Purpose.POINTER: [
        WIDE + LOAD,
        WIDE + "LD.E R20, [R2.64+0x8]",
        WIDE + "IMAD.WIDE R2, R4, 0x4, R2; " + LOAD,
        WIDE + "IMAD.WIDE R4, R2, 0x4, R8; LDS R9, [R4]; " + LOAD,
        "IMAD.WIDE *R2, R4, 0x4, R6; " + LOAD,
        "IMAD.WIDE *R2, R4, 0x4, RZ; @P0 IMAD.WIDE R2, R4, 0x4, R6; " + LOAD,
        loop("LDS.64 *R2, [RZ]", f"{LOAD}; IMAD.WIDE R2, R4, 0x4, R2"),
    ],
    Purpose.SHARED_ADDRESS: [
        WORD + "LDS R4, [R2]",
        WORD + "STS [R2+0x8], R4",
        WORD + "STS [RZ], R2; " * 7 + "LDS R4, [R2]",
        "R2UR *UR4, R2; LDS R4, [UR4]",
    ],
    Purpose.INDEX: [
        WORD + "LDS R4, [R2.X4]",
        WORD + "LDL R4, [R2]",
        WORD + "IADD3 R3, R2, R5, RZ; LDS R4, [R3]",
        WORD + "SHF.L.U32 R3, R2, 0x2, RZ; LDS R4, [R3]",
        WORD + "IMNMX R3, R2, R5, PT; LDS R4, [R3]",
        WORD + "SEL R3, R2, R5, P0; LDS R4, [R3]",
        WORD + "MOV R2, R2; " * 15 + "LDS R4, [R2]",
        WORD + "IMAD.WIDE R2, R2, 0x4, R6; " + LOAD,
        WIDE + "LEA R4, P0, R2, R6, 0x2; LEA.HI.X R5, R2, R7, R3, 0x2, P0; LDG.E R8, [R4.64]",
        "IMAD.WIDE *R2, R4, 0x4, RZ; " + LOAD,
        "IMAD.WIDE *R2, R4, 0x4, R6; STS [R2], R3",
    ],
    Purpose.COUNTER: [
        loop("MOV *R2, RZ", "IADD3 R2, R2, 0x1, RZ"),
        loop("MOV *R2, RZ", "IADD3 R2, R9, R2, RZ"),
        loop("MOV *R2, RZ", "IADD3 R3, R9, R2, RZ; MOV R2, R3"),
        loop("MOV *R2, RZ", "IADD3 R2, R2, 0x1, RZ; IADD3 R2, R9, R2, RZ"),
        loop("MOV *R2, RZ", "LDS R4, [R2.X4]; IMAD R2, R8, R9, R2"),
        loop("MOV R2, RZ; MOV *R3, RZ", "IMAD.WIDE R2, R8, R9, R2"),
        loop("CS2R *R2, SRZ", "IMAD.WIDE R2, R8, R9, R2"),
        loop("UMOV *UR4, URZ", "UIADD3 UR4, UR4, 0x1, URZ"),
        loop("MOV *R2, RZ", "IADD3 R2, R2, 0x1, RZ; " * 299 + "IADD3 R2, R2, 0x1, RZ"),
    ],
    Purpose.FRAGMENT: [
        WORD + "HMMA.1688.F32 R8, R2, R4, RZ",
        WORD + "HMMA.1688.F32 R8, R4, R2, RZ",
        "LDS *R7, [RZ]; HGMMA.64x8x16.F32 R24, R4, gdesc[UR4], R24, gsb0",
    ],
    Purpose.ACCUMULATOR: [
        "HMMA.1688.F32 *R8, R2, R4, RZ",
        "HGMMA.64x8x16.F32 *R24, gdesc[UR4], R24, gsb0",
        loop("MOV *R2, RZ", "FADD R2, R4, R2"),
        loop("MOV *R2, RZ", "FFMA R3, R4, R5, R2; FFMA R2, R4, R5, R3"),
        loop("CS2R *R2, SRZ", "DADD R2, R2, R4"),
        loop("MOV *R2, RZ", "HADD2 R2, R2, R4"),
    ],
    Purpose.FLOAT: [
        "LDS *R8, [RZ]; HMMA.1688.F32 R12, R2, R4, R8",
        loop("MOV *R2, RZ", "FFMA R2, R4, R2, R5"),
        loop("MOV *R2, RZ", "FMUL R2, R2, R4"),
        "MOV *R2, RZ; @P0 FADD R2, R2, R4; STS [RZ], R2",
    ],
}


@pytest.mark.parametrize(
    ("source", "purpose"), [(each, purpose) for purpose, sources in PURPOSES.items() for each in sources]
)
def test_a_variable_is_for_what_its_rows_do_with_it(source, purpose):
    assert role(source).purpose is purpose


def test_a_variable_without_a_purpose_has_nothing_else_either():
    assert role(WORD + "STS [RZ], R2") == Role(Purpose.UNKNOWN, None, 0, 0, None, None)


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("FMUL *R2, R3, R4; IADD3 R5, R2, R2, RZ", F32),
        ("IMAD *R2, R3, R4, RZ; FMUL R5, R2, R2", None),
        ("MOV *R2, 0x3f800000; FMUL R5, R2, R2", F32),
        ("SEL *R2, R3, R4, P0; FMUL R5, R2, R2", F32),
        (WORD + "MOV R3, R2; SEL R4, R3, RZ, P0; FMUL R5, R4, R4", F32),
        (WORD + "STS [RZ], R2; FMUL R5, R2, R2", F32),
        (WORD + "FSEL R3, R2, R4, P0; IADD3 R5, R3, R3, RZ", None),
        (WORD + "HADD2.F32 R3, -RZ, R2.H0_H0", F16),
        (WIDE + "DADD R4, R2, R2", F64),
        ("LDS *R3, [RZ]; MOV.64 R6, R2; FMUL R8, R7, R7", F32),
        ("LDS *R3, [RZ]; MOV.64 R6, R2; FMUL R8, R6, R6", None),
        ("LDS *R2, [RZ]; MOV.64 R10, R2; FMUL R8, R10, R10", F32),
        (WORD + "HMMA.1688.F32 R8, R2, R4, RZ", F16),
        ("LDS *R8, [RZ]; HMMA.1688.F32 R12, R2, R4, R8", F32),
        ("HMMA.1688.F32 *R8, R2, R4, RZ", F32),
        ("DMMA.884 *R8, R2, R4, R8", None),
    ],
)
def test_a_float_has_the_type_that_makes_it_or_else_the_first_that_takes_it(source, kind):
    assert role(source).type == kind


def test_a_word_that_also_holds_a_float_is_no_half_of_a_pair():
    assert role(f"LDS *R2, [RZ]; FMUL R3, R4, R4; {LOAD}").pair is None


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("IMAD *R2, R3, R4, RZ", True),
        (WORD + "IMAD R3, R2, R2, RZ", True),
        (WORD + "SEL R3, R2, RZ, P0", False),
        ("MOV *R2, 0x1; STS [RZ], R2", False),
        ("FMUL *R2, R3, R4; IMAD R3, R2, R2, RZ", False),
    ],
)
def test_an_integer_is_what_arithmetic_makes_or_takes_and_is_no_float(source, expected):
    purposes, variable = subject(source)
    assert purposes.is_integer(variable) == expected


@pytest.mark.parametrize(
    ("uses", "expected"),
    [
        ("LDS.U8 R4, [R2.X4]; LDS.U16 R4, [R2.X8]", (1, False)),
        ("LDS.U8 R4, [R2.X4]; IADD3 R3, R2, R5, RZ; LDS.U16 R4, [R3]", (2, True)),
        ("IMAD R3, R2, R5, RZ; IADD3 R3, R3, R5, RZ; LDS R4, [R3]", (4, False)),
        ("LDS R4, [R2.X4]; STS [RZ], R2", (4, False)),
        ("STS [R4], R2", None),
    ],
)
def test_an_access_of_which_it_is_a_term_comes_before_the_nearest_other(uses, expected):
    purposes, variable = subject(WORD + uses)
    found = purposes.access(variable)
    assert (found and (found[0].size, found[1])) == expected


def test_a_counter_has_the_depth_of_its_last_addition():
    step = "IADD3 R2, R2, 0x1, RZ"
    inner = loop("NOP", step, "NOP", ".L_x_1")
    assert role(loop("MOV *R2, RZ", step)).depth == 1
    assert role(loop("MOV *R2, RZ", inner)).depth == 2
    assert role(loop("MOV *R2, RZ", f"{inner}; {step}")).depth == 1


@pytest.mark.parametrize(
    ("body", "is_step"),
    [
        ("FADD *R3, R2, R4; FADD R2, R3, R4", True),
        ("FADD R3, R2, R4; FADD *R5, R3, R4; FADD R2, R5, R4", True),
        ("FADD *R3, R2, R4; FADD R2, R2, R3", False),
        ("FADD *R3, R2, R4; @P0 FADD R2, R3, R4; @P1 FADD R2, R2, R4", True),
        ("FADD *R3, R2, R4; @P1 FADD R2, R2, R4; @P0 FADD R2, R3, R4", True),
        ("FADD *R3, R2, R4; FMUL R2, R3, R4", False),
    ],
)
def test_a_sum_on_the_way_round_a_loop_is_a_step_of_its_accumulator(body, is_step):
    found = role(loop("MOV R2, RZ", body))
    assert (found.purpose, found.step_of and found.step_of.first) == (Purpose.FLOAT, 0 if is_step else None)


@pytest.mark.parametrize(
    ("row", "bit", "source"),
    [
        ("IADD3 *R2, R8, R9, RZ", 2, 8),
        ("IADD3 *R2, R8, R6, RZ", 2, 6),
        ("IADD3 *R2, R6, R2, RZ", 2, 2),
        ("IADD3 *R9, R6, R9, RZ", 9, 9),
        ("FFMA *R2, R6, R8, R9", 2, 9),
        ("FMUL *R2, R6, R8", 2, None),
        ("MOV *R2, R9", 2, 9),
        ("DADD *R2, R8, R10", 3, 9),
        ("IMAD.WIDE *R10, R2, R3, R14", 11, 15),
        ("HMMA.1688.F32 *R8, R2, R4, R12", 11, 15),
        ("HMMA.1688.F32 *R8, R2, R4, R12, UP0", 10, 14),
        ("HGMMA.64x8x16.F32 *R24, gdesc[UR4], R24, gsb0", 25, 25),
        ("IADD3 R2, *P0, R8, R9, RZ", BIT_OF["P0"], None),
    ],
)
def test_a_sum_adds_to_its_own_register_or_else_to_a_variable_with_several_writes(row, bit, source):
    purposes, _ = subject(f"LDS R6, [RZ]; @P1 LDS R6, [0x4]; STS [RZ], R6; {row}")
    found = purposes.added_to(purposes.variables.after(3, bit), 3)
    assert (found and found.bit) == source
