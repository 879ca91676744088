"""Seeded random SASS on a few registers, so that values often overwrite each other."""

import random

REGISTERS = range(2, 10)
_NUMBERS = (0, 1, 2, 3, 4, 7, 8, 15, 16, 31, 0xFF, 0xFFFF, -1, -2, -16, 0x7FFFFFFF, -0x80000000, 0x12345678)
_RELATIONS = ("LT", "LE", "GT", "GE", "EQ", "NE")
# d, a, b, c are registers, and D, A, B the words of a pair. x is a register or a number.
WORDS = """IADD3 {d}, {a}, {x}, {c}
IADD3 {d}, -{a}, {x}, RZ
IMAD {d}, {a}, {x}, {c}
IMAD {d}, {a}, {x}, -{c}
MOV {d}, {x}
LEA {d}, {a}, {b}, {by}
LEA.HI {d}, {a}, {b}, RZ, {by}
LOP3.LUT {d}, {a}, {x}, {c}, {table}, !PT
LOP3.LUT {d}, {a}, {x}, RZ, 0xc0, !PT
SHF.L.U32 {d}, {a}, {by}, RZ
SHF.R.U32.HI {d}, RZ, {by}, {a}
SHF.R.S32.HI {d}, RZ, {by}, {a}
SEL {d}, {a}, {x}, {sign}{p}
IMNMX{u} {d}, {a}, {x}, {sign}PT
IABS {d}, {a}
ISETP.{relation}{u}.AND {p}, PT, {a}, {x}, PT
ISETP.{relation}{u}.{combine} {p}, PT, {a}, {x}, {sign}{q}
ISETP.{relation}{u}.AND {p}, PT, {a}, {b}, PT; SEL {d}, {a}, {b}, {sign}{p}
PLOP3.LUT {p}, PT, {q}, P0, P1, {table}, 0x0
LOP3.LUT {d}, {a}, 0xfffffff0, RZ, 0xc0, !PT; IADD3 {d}, {a}, -{d}, RZ
LDS {d}, [{offset}]
STS [{offset}], {a}""".splitlines()
OTHERS = """IADD3 {D[0]}, {p}, {A[0]}, {B[0]}, RZ; IADD3.X {D[1]}, {A[1]}, {B[1]}, RZ, {p}, !PT
IADD3 {d}, {p}, {a}, -{b}, RZ; IADD3.X {c}, {A[1]}, ~{B[1]}, RZ, {p}, !PT
IADD3 {d}, {p}, {a}, {x}, RZ; IADD3.X {c}, {b}, -0x1, RZ, {p}, !PT
IADD3 {d}, P0, P1, {a}, {b}, {c}; IADD3.X {D[1]}, {A[1]}, {B[1]}, RZ, P0, P1
LEA {D[0]}, {p}, {A[0]}, {B[0]}, {by}; LEA.HI.X {D[1]}, {A[0]}, {B[1]}, {A[1]}, {by}, {p}
LEA {D[0]}, {p}, {a}, {B[0]}, {by}; LEA.HI.X.SX32 {D[1]}, {a}, {B[1]}, {by}, {p}
IMAD.WIDE{u} {D[0]}, {a}, {x}, {B[0]}
IMAD {c}, {A[1]}, {B[0]}, RZ; IMAD {c}, {A[0]}, {B[1]}, {c}; IMAD.WIDE.U32 R10, {A[0]}, {B[0]}, {D[0]}; IADD3 {d}, R11, {c}, RZ
IMAD.HI{u} {d}, {a}, {x}, RZ
SHF.L.U64.HI {D[1]}, {A[0]}, {by}, {A[1]}; SHF.L.U32 {D[0]}, {A[0]}, {by}, RZ
SHF.R.S64 {D[0]}, {A[0]}, {x}, {A[1]}; SHF.R.S32.HI {D[1]}, RZ, {x}, {A[1]}
SHF.R.W.U32 {d}, {a}, {by}, {b}
SHF.R.S32.HI {D[1]}, RZ, 0x1f, {D[0]}
ISETP.{relation}.U32.AND {p}, PT, {A[0]}, {B[0]}, PT; ISETP.{relation}{u}.AND.EX {p}, PT, {A[1]}, {B[1]}, PT, {p}
SEL {D[0]}, {A[0]}, {B[0]}, {p}; SEL {D[1]}, {A[1]}, {B[1]}, {p}
LOP3.LUT {D[0]}, {A[0]}, {B[0]}, RZ, 0x3c, !PT; LOP3.LUT {D[1]}, {A[1]}, {B[1]}, RZ, 0x3c, !PT
MOV {D[0]}, {A[0]}; MOV {D[1]}, {A[1]}
PRMT {d}, {a}, {selectors}, {b}
PRMT {d}, {a}, {selectors}, RZ
P2R {d}, PR, RZ, 0x1; ISETP.LT.AND P0, PT, {a}, {b}, PT; ISETP.NE.AND {p}, PT, {d}, RZ, PT
ISETP.GT.AND P0, PT, R2, 0x3, PT
ISETP.GT.AND P1, PT, R2, 0x3, PT
SGXT{u} {d}, {a}, {by}
S2R {d}, SR_TID.X
LDC.64 {D[0]}, c[0x0][0x210]
R2UR UR4, {a}; MOV {d}, UR4
SHFL.BFLY PT, {d}, {a}, 0x1, 0x1f
FFMA {d}, {a}, -{b}, {c}
FADD {d}, |{a}|, {b}
FSETP.{relation}U.AND {p}, PT, {a}, {b}, PT
LDG.E {d}, [{A[0]}.64+0x10]
LDG.E.U8 {d}, [{A[0]}.64]
LDG.E.64 {D[0]}, [{A[0]}.64]
STG.E.64 [{A[0]}.64], {B[0]}""".splitlines()  # noqa: E501


def _lines(choose, forms):
    def register():
        return f"R{choose(REGISTERS)}"

    def pair():
        return f"R{(low := choose(REGISTERS[::2]))}", f"R{low + 1}"

    text = choose(forms).format(
        **{name: register() for name in "abcd"},
        **{name: pair() for name in "ABD"},
        **{name: f"P{choose(range(3))}" for name in "pq"},
        x=choose((register(), hex(choose(_NUMBERS)))),
        by=hex(choose((1, 2, 3, 8, 16, 24, 31))),
        table=hex(choose(range(256))),
        selectors=hex(
            choose((0x7610, 0x5410, 0x1032, 0x7770, 0x9910, 0x8880, 0x3244, 0x1044, choose(range(1 << 16))))
        ),
        relation=choose(_RELATIONS),
        u=choose(("", ".U32")),
        sign=choose(("", "!")),
        combine=choose(("AND", "OR", "XOR")),
        offset=hex(4 * choose(range(1, 9))),
    )
    guard = choose(("", "", "", "", "@P0 ", "@!P0 ", "@P1 "))
    return [guard + each for each in text.split("; ")]


def program(seed, forms, *, branches=True):
    """It loads all registers from shared memory first, and stores some at the end."""
    choose = random.Random(seed).choice
    lines = [f"LDS R{each}, [{4 * (each - 1):#x}]" for each in REGISTERS]
    lines += [f"ISETP.LT.AND P{each}, PT, R{2 + each}, R{5 + each}, PT" for each in range(3)]
    edges = (["@P1 BRA `(.L_x_0)"], [".L_x_0:"], ["@P2 BRA `(.L_x_0)"], [])
    for edge in edges:
        lines += [line for _ in range(choose(range(2, 7))) for line in _lines(choose, forms)]
        lines += edge * branches
    lines += [f"STS [{4 * (each + 16):#x}], R{each}" for each in REGISTERS if choose((0, 1))]
    return "\n".join([*lines, "STS [0x80], R2", "EXIT"])
