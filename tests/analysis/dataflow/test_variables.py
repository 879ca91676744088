import pytest

from sassview.analysis.dataflow.lifting import Lifter
from sassview.analysis.dataflow.purposes import Purpose, Purposes
from support.sass import analyse

TEST = "ISETP.NE.AND P{}, PT, R{}, RZ, PT"


def variables(source):
    return analyse(source.replace("; ", "\n") + "\nEXIT").dataflow


@pytest.mark.parametrize(
    ("source", "writes", "uses"),
    [
        ("MOV R2, 0x1; STS [RZ], R2; MOV R2, 0x2; STS [RZ], R2", (0,), (1,)),
        ("MOV R2, 0x1; IADD3 R2, R2, 0x1, RZ; STS [RZ], R2", (0,), (1,)),
        ("MOV R2, 0x1; @P0 MOV R2, 0x2; STS [RZ], R2", (0, 1), (2,)),
        ("MOV R2, 0x1; @P0 IADD3 R2, R2, 0x1, RZ; STS [RZ], R2", (0, 1), (1, 2)),
        ("MOV R2, 0x1; @P0 IADD3 R2, R2, 0x1, RZ; @P0 STS [RZ], R2", (0,), (1,)),
        ("MOV R2, 0x1; @P0 IABS R2, R2; ISETP.NE.AND P0, PT, R3, RZ, PT; @P0 STS [RZ], R2", (0, 1), (1, 3)),
        ("MOV R2, 0x1; @P0 MOV R2, 0x2; SEL R3, R2, RZ, P0; STS [RZ], R3", (0,), ()),
        ("MOV R2, 0x1; @P0 MOV R2, 0x2; SEL R3, R2, RZ, !P0; STS [RZ], R3", (0, 1), (2,)),
        ("MOV R2, 0x1; @P0 MOV R2, 0x2; IABS R3, R2; @P0 STS [RZ], R3", (0,), ()),
        ("MOV R2, 0x1; @P0 MOV R2, 0x2; IABS R3, R2; @P1 STS [RZ], R3", (0, 1), (2,)),
        (
            f"MOV R2, 0x1; @P0 MOV R2, 0x2; P2R R3, PR, RZ, 0x1; {TEST.format(1, 3)}; @P1 STS [RZ], R2",
            (0,),
            (),
        ),
        (
            f"MOV R2, 0x1; {TEST.format(0, 3)}; @P0 MOV R2, 0x2; {TEST.format(1, 3)}; @P1 STS [RZ], R2",
            (0,),
            (),
        ),
        (
            f"MOV R2, 0x1; {TEST.format(0, 3)}; @P0 MOV R2, 0x2; {TEST.format(1, 4)}; @P1 STS [RZ], R2",
            (0, 2),
            (4,),
        ),
        ("MOV R2, 0x1; .L_x_0:; IADD3 R2, R2, 0x1, RZ; @P0 BRA `(.L_x_0); STS [RZ], R2", (0, 1), (1, 3)),
        ("MOV R2, 0x1; @P0 BRA `(.L_x_0); MOV R2, 0x2; .L_x_0:; STS [RZ], R2", (0, 2), (3,)),
    ],
)
def test_writes_that_share_a_read_are_one_variable(source, writes, uses):
    found = variables(source).after(0, 2)
    assert (found.writes, found.uses, found.enters, found.passed) == (writes, uses, False, False)


ROLES = """S2R R0, SR_TID.X; LDC.64 R2, c[0x0][0x210]; IMAD.WIDE R2, R0, 0x8, R2; MOV R5, RZ; MOV R6, RZ
LEA R7, R0, 0x40, 0x2
.L_x_0:
LDG.E.64 R8, [R2.64]; FMUL R9, R9, R9; FFMA R6, R8, R9, R6; IADD3 R5, R5, 0x1, RZ
ISETP.NE.AND P0, PT, R5, 0x9, PT; @P0 BRA `(.L_x_0)
LDS.128 R12, [R7]; HMMA.1688.F32 R16, R12, R14, RZ; STS [R7], R6; STS [RZ], R16"""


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
def test_roles(row, bit, purpose, element):
    found = variables(ROLES)
    role = Purposes(Lifter(found)).of(found.after(row, bit))
    assert (role.purpose, role.element, role.pair is not None) == (
        purpose,
        element,
        purpose is Purpose.POINTER,
    )
