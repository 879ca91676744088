"""Pairs of short functions that differ in one way."""

from dataclasses import replace

import pytest

from sassview.analysis.compare.equivalence import Code, Order, prove
from support.sass import analyse

SAME, OTHER = Order.SAME, Order.OTHER
START = "MOV R2, 0x1;MOV R3, 0x2;ISETP.EQ.AND P0, PT, R2, RZ, PT"
F, FREE, SPILL = "CALL.REL.NOINC `($k$f)", "CALL.ABS.NOINC `(free)", ' (*"SpillRefill"*)'


def code(source, **options):
    analysis = analyse(source.replace(";", "\n"), **options)
    return Code(analysis.listing, analysis.flow, analysis.life_ranges)


def proved(template, **options):
    """The old function has what stands before each bar in <|>, and the new one what stands after it."""
    parts = template.replace(">", "<").split("<")
    old, new = (code("".join(part.split("|")[side] for part in parts), **options) for side in (0, -1))
    assert prove(old, new) is prove(new, old)
    return prove(old, new)


@pytest.mark.parametrize(
    ("template", "order"),
    [
        ("<NOP;|>STS [R2], R3", SAME),
        ("STS [R2], <R3|R2>", None),
        ("STS [R2], <R8|R9>", None),
        ("STS [R2], <R0|R1>", None),
        ("FFMA R4, <R2, R3|R3, R2>, R2", SAME),
        ("FFMA R4, R2, <R2, R3|R3, R2>", None),
        ("FFMA R4, R2, R3, <R2|R3>", None),
        ("FADD R4, <-R2, R3|R3, -R2>", SAME),
        ("FADD R4, <-R2, R3|-R3, R2>", None),
        ("IADD3 R4, <R2, 0x1, R3|R3, 0x1, R2>", SAME),
        ("ISETP.EQ.AND P1, PT, R3, RZ, PT;@<P0|P1> FADD R4, R2, R3", None),
        ("MOV R4, 0x7;MOV R5, 0x7;STS [R4], <R4|R5>", None),
        ("LDS.64 R4, [R2];STS [R2], <R4|R5>", None),
        ("@P0 MOV <R2|R3>, 0x7;STS [RZ], <R2|R3>", None),
        ("@P0 MOV <R2|R3>, 0x7;@P0 STS [RZ], <R2|R3>", SAME),
        ("FADD <R2|R4>, R2, R2;STS [RZ], <R2|R4>", SAME),
        ("@P0 EXIT;STS [R2], <R3|R2>", None),
        ("MOV <R4|R5>, 0x7;@P0 EXIT;STS [R2], <R4|R5>", SAME),
        ("@P0 EXIT;STS [R2], <R8|R9>", None),
        ("MOV R4, 0x7;@P0 BRA `(.L_0);MOV <R4|R5>, 0x8;.L_0:;STS [RZ], R4", None),
        ("@P0 BRA `(.L_0);MOV <R4|R5>, 0x8;.L_0:;STS [RZ], <R4|R5>", None),
        (".L_0:;STS [RZ], R2;FADD <R2|R4>, R2, R2;@P0 BRA `(.L_0)", None),
        (".L_0:;STS [RZ], R2;FADD <R4|R5>, R2, R2;MOV R2, <R4|R5>;@P0 BRA `(.L_0)", SAME),
        ("<MOV R4, 0x7;MOV R5, 0x8|MOV R5, 0x8;MOV R4, 0x7>;@P0 EXIT;STS [R4], R5", OTHER),
        ("@P0 BRA `(.L_<0|1>);.L_0:;@P0 EXIT;.L_1:;NOP", None),
        ("BSSY B0, `(.L_<0|1>);@P0 EXIT;.L_0:;@P0 EXIT;.L_1:;NOP", None),
        ("BSSY B0, `(.L_0);<NOP;|>@P0 EXIT;.L_0:;NOP", SAME),
        ("BSSY B0, `(.L_0);<NOP;|>NOP;BSYNC B0;.L_0:;<MOV R4, 0x7;MOV R5, 0x8|FADD R4, R2, R2>", None),
        ("BSSY B0, `(.L_0);<NOP;|>NOP;BSYNC B0;.L_0:;NOP", SAME),
        ("BSSY B0, `(.L_<0|1>);BSYNC B0;.L_0:;MOV R4, 0x7;.L_1:;NOP", None),
        ("BSSY B0, <0x60|0x50>;<NOP;|>@P0 EXIT;NOP", SAME),
        ("BSSY B0, <0x50|0x60>;@P0 EXIT;@P0 EXIT;NOP", None),
        ("BSSY B0, <0x900|0x910>", None),
        ("BSSY B0, 0x900", SAME),
        (f"STL [R1], R2<{SPILL}|>", SAME),
        (f"STL [R1], R2<{SPILL}|>;STL [R1], R3{SPILL}", None),
        ("FROB R2", None),
        ("BRX R2 -0x10", None),
        ("EXIT<;.L_0:;BRA `(.L_0);NOP|>;#", SAME),
        ("EXIT;MOV R4, <0x1|0x2>", None),
        ("BRA `(.L_0);MOV <R2|R4>, 0x7;.L_0:;STS [RZ], R2", SAME),
        (f"MOV <R4|R5>, 0x7;{FREE}", None),
        (f"MOV <R16|R17>, 0x7;{FREE};STS [RZ], <R16|R17>", SAME),
        (f"{FREE};STS [RZ], <R4|R5>", None),
        (f"{FREE};MOV <R0|R16>, R4;STS [RZ], <R0|R16>", SAME),
        (f"{F};STS [R2], <R4|R5>;EXIT;$k$f:;FADD <R4|R5>, R3, R3;RET;#", SAME),
        (f"{F};STS [R2], <R4|R5>;EXIT;$k$f:;FADD R4, R3, R3;FADD R5, R2, R2;RET;#", None),
        (f"{F};STS [<R2|R3>], R4;EXIT;$k$f:;FADD R4, R3, R3;RET;#", None),
        (f"{F};EXIT;$k$f:;STS [RZ], <R2|R3>;RET;#", None),
        (f"{F};STS [RZ], R2;EXIT;$k$f:;MOV <R2|R4>, 0x7;RET;#", None),
        (f"{F};STS [RZ], <R2|R3>;EXIT;$k$f:;MOV <R2|R3>, 0x7;RET;#", SAME),
        (f"@P0 {F};STS [RZ], <R2|R3>;EXIT;$k$f:;MOV <R2|R3>, 0x7;RET;#", None),
        (f"{F};STS [RZ], <R0|R4>;EXIT;$k$f:;MOV <R0|R4>, 0x7;RET;#", SAME),
        (f"MOV <R0|R4>, 0x7;{F};STS [RZ], <R0|R4>;{F};STS [R2], R3;EXIT;$k$f:;RET;#", SAME),
        (f"{F};{F};STS [R2], <R2|R3>;EXIT;$k$f:;RET;#", None),
        (f"{F};MOV <R2|R4>, 0x7;{F};EXIT;$k$f:;STS [RZ], R2;RET;#", None),
        (f"{F};CALL.ABS.NOINC R8;EXIT;$k$f:;MOV <R4|R5>, 0x7;RET;#", None),
        (f"{F};{FREE};EXIT;$k$f:;MOV <R6|R7>, 0x7;RET;#", SAME),
    ],
)
def test_a_kernel(template, order):
    """One that ends in # needs no EXIT."""
    assert proved(f"{START};{template};EXIT".removesuffix(";#;EXIT")) is order


@pytest.mark.parametrize(
    ("template", "order"),
    [
        ("MOV <R0|R3>, R4;FADD R4, <R0|R3>, R5", SAME),
        ("FADD R4, R4, <R5|R6>;MOV R5, R6", None),
        ("MOV <R4|R5>, 0x1;MOV <R5|R4>, 0x2", None),
        ("MOV <R4|R5>, 0x1", None),
    ],
)
def test_a_device_function_keeps_to_the_calling_convention(template, order):
    assert proved(f"{template};RET R20", kernel=False) is order


LDG, STG, LDL, STL = "LDG.E R4, [R2.64]", "STG.E [R2.64], R3", "LDL R5, [R2]", "STL [R2], R3"
SHUFFLE, GENERIC = "SHFL.BFLY PT, R6, R2, 0x1, 0x1f", "ST.E [R2.64], R2"


@pytest.mark.parametrize(
    ("first", "second", "order"),
    [
        (LDG, "LDG.E R5, [R2.64+0x4]", OTHER),
        (LDL, "LDL R6, [R3]", OTHER),
        (LDG, STG, None),
        (LDL, STL, None),
        (STG, STL, OTHER),
        ("STS [R2], R3", STG, OTHER),
        ("STS [R2], R3", STL, OTHER),
        *((GENERIC, each, None) for each in (LDG, LDL, "LDS R4, [R2]")),
        (GENERIC, SHUFFLE, OTHER),
        ("LDS R4, [R2]", "LDS R5, [R3]", None),
        ("LDSM.16.M88 R4, [R2]", "LDSM.16.M88 R5, [R3]", OTHER),
        ("LDG.E.STRONG.GPU R4, [R2.64]", LDL, None),
        ("ATOMS.ADD R4, [R2], R3", LDL, None),
        ("CS2R.32 R4, SR_CLOCKLO", LDL, None),
        ("BAR.SYNC 0x0", LDL, None),
        ("BAR.SYNC 0x0", SHUFFLE, None),
        ("BAR.SYNC 0x0", "FADD R4, R2, R3", OTHER),
        ("VOTE.ANY R4, PT, P0", SHUFFLE, OTHER),
        ("WARPSYNC.ALL", SHUFFLE, None),
        ("BSYNC B0", SHUFFLE, None),
        ("BSYNC B0", LDG, None),
        ("YIELD", SHUFFLE, None),
        ("YIELD", LDG, OTHER),
    ],
)
def test_two_instructions_may_change_places_only_where_nothing_can_tell(first, second, order):
    assert proved(f"{START};<{first};{second}|{second};{first}>;EXIT") is order


@pytest.mark.parametrize(
    ("other", "order"), [("IADD R5.CC, R3, R3", None), (GENERIC, OTHER), (SHUFFLE, OTHER)]
)
def test_the_condition_code_keeps_its_writers_in_order(other, order):
    assert proved(f"{START};<IADD R4.CC, R2, R2;{other}|{other};IADD R4.CC, R2, R2>;EXIT", sm=52) is order


def test_the_bits_tell_two_nans_apart_only_if_both_sides_have_them():
    def with_bits(literal, encoded):
        found = code("FADD R0, R0, +QNAN;EXIT", controls={} if encoded else None)
        first, last = found.listing.instructions
        return found._replace(
            listing=replace(found.listing, instructions=[replace(first, literal=literal), last])
        )

    assert prove(with_bits(0x7FC00000, True), with_bits(0x7FC00001, True)) is None
    assert prove(with_bits(0x7FC00000, True), with_bits(None, False)) is SAME
