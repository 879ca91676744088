"""How a register is read, by the code around it and by its value."""

import struct

import pytest

from sassview.analysis.crash import forms
from sassview.analysis.crash.forms import Form
from support.sass import analyse


def bits(layout, *numbers):
    return int.from_bytes(struct.pack(f"<{layout}", *numbers), "little")


def form(before, after, held=None, bit=2):
    """Between those two stretches of code."""
    analysis = analyse(f"{before};{after};EXIT".replace(";", "\n"))
    return forms.form_at(analysis.listing, analysis.flow, before.count(";") + 1, bit, held or {})


FADD, STORE, LOAD = "FADD R9, R2, R2", "STS [RZ], R2", "LDS R2, [RZ]"


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ("LDG.E R0, [R2.64]", Form.ADDRESS),
        ("LDS R0, [R2]", Form.HEX),
        ("IMAD.WIDE R4, R0, 0x4, R2", Form.ADDRESS),
        ("IMAD.WIDE R4, R2, 0x4, R6", Form.INTEGER),
        ("IADD3 R4, R2, R0, RZ", Form.INTEGER),
        ("DADD R4, R2, R6", Form.DOUBLE),
        ("FADD R4, R0, R2", Form.FLOAT),
        ("HADD2 R4, R2, R0", Form.HALVES),
        ("HFMA2.BF16_V2 R4, R2, R0, R0", Form.BFLOATS),
        ("POPC R4, R2", Form.HEX),
        ("I2F R4, R2", Form.INTEGER),
        (f"FADD R4, R0, R3;STG.E [R4.64], R2;{FADD}", Form.FLOAT),
        ("MOV R4, R2;MOV R2, RZ;FADD R5, R4, R4", Form.FLOAT),
        (f"MOV R4, R2;MOV R4, R2;{FADD}", Form.FLOAT),
        ("MOV R4, R2;MOV R4, R2;FADD R5, R4, R4", Form.FLOAT),
        (f"MOV R2, R4;{FADD}", Form.DOUBLE),
        (f"@P0 MOV R2, R4;{FADD}", Form.FLOAT),
        ("NOP;" * 399 + FADD, Form.FLOAT),
        ("NOP;" * 400 + FADD, Form.DOUBLE),
    ],
    ids=lambda each: each[-50:],
)
def test_the_next_use_decides(after, expected):
    assert form("DADD R2, R4, R4", after) is expected


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("NOP", Form.HEX),
        (LOAD, Form.HEX),
        ("FADD R2, R4, R4", Form.FLOAT),
        ("FSEL R2, R4, R5, P0", Form.FLOAT),
        ("SEL R2, R4, R5, P0", Form.HEX),
        ("HADD2 R2, R4, R4", Form.HALVES),
        ("F2I R2, R4", Form.INTEGER),
        ("POPC R2, R4", Form.HEX),
        ("POPC R2, R4;@P0 FADD R2, R4, R4", Form.FLOAT),
        ("FADD R2, R4, R4;@P0 POPC R2, R4", Form.HEX),
        ("FADD R2, R4, R4;@P0 MOV R2, 0x1", Form.FLOAT),
        ("IMAD.WIDE R2, R4, 0x4, R6", Form.ADDRESS),
        ("LDC.64 R2, c[0x0][0x210]", Form.ADDRESS),
        ("LDC R2, c[0x0][0x210]", Form.HEX),
        ("HMMA.16816.F32 R0, R8, R12, RZ", Form.FLOAT),
        ("HMMA.16816.F16 R2, R8, R12, RZ", Form.HALVES),
        ("HGMMA.64x8x16.F32 R0, gdesc[UR4], RZ, !UPT", Form.FLOAT),
        ("FADD R2, R4, R4" + ";MOV R2, R2" * 4, Form.FLOAT),
        ("FADD R2, R4, R4" + ";MOV R2, R2" * 5, Form.HEX),
    ],
)
def test_without_a_use_the_writer_decides(before, expected):
    assert form(before, "NOP") is expected


@pytest.mark.parametrize(
    ("number", "loaded", "literal"),
    [
        (0, Form.HEX, Form.HEX),
        (2**24 - 1, Form.INTEGER, Form.INTEGER),
        (2**24, Form.HEX, Form.HEX),
        (2**32 - 2**24 + 1, Form.INTEGER, Form.INTEGER),
        (2**32 - 2**24, Form.HEX, Form.HEX),
        (bits("f", -1.234), Form.FLOAT, Form.FLOAT),
        (bits("f", 1.2345), Form.HEX, Form.FLOAT),
        (bits("f", 1.23456), Form.HEX, Form.FLOAT),
        (bits("f", 1.234567), Form.HEX, Form.HEX),
        (bits("f", float("inf")), Form.FLOAT, Form.FLOAT),
        (bits("f", 9e30), Form.FLOAT, Form.FLOAT),
        (bits("f", 2e31), Form.HEX, Form.HEX),
        (bits("f", 1.5e-31), Form.FLOAT, Form.FLOAT),
        (bits("f", 9e-32), Form.HEX, Form.HEX),
        (bits("2e", 1, 2), Form.HALVES, Form.HALVES),
        (bits("2e", 0, 1), Form.HALVES, Form.HALVES),
        (0x40403F80, Form.BFLOATS, Form.BFLOATS),  # 1 and 3
    ],
)
def test_what_is_only_stored_has_the_form_in_which_it_is_round(number, loaded, literal):
    assert (form(LOAD, STORE, {2: number}), form("MOV R2, 0x1", STORE, {2: number})) == (loaded, literal)


@pytest.mark.parametrize(
    ("pair", "low", "high"),
    [
        (bits("d", 0.1), Form.DOUBLE, Form.DOUBLE),
        (bits("d", 1.234), Form.DOUBLE, Form.DOUBLE),
        (bits("d", 2), Form.DOUBLE, Form.DOUBLE),
        (bits("2f", 0, 0.1), Form.FLOAT, Form.FLOAT),
        (bits("2f", 1, 0), Form.FLOAT, Form.FLOAT),
        (bits("2f", 1, 2), Form.FLOAT, Form.FLOAT),
        (bits("2i", 7, -1), Form.INTEGER, Form.INTEGER),
        (bits("2i", 7, 0), Form.INTEGER, Form.HEX),
        (0x7F00_DEAD_BEEF, Form.HEX, Form.HEX),
        (0, Form.HEX, Form.HEX),
    ],
)
@pytest.mark.parametrize(("width", "first"), [(64, 4), (128, 6)])
def test_a_stored_pair_is_read_together(pair, low, high, width, first):
    held = {first: pair % 2**32, first + 1: pair >> 32}
    assert [form("LDS.128 R4, [RZ]", f"STS.{width} [RZ], R4", held, bit) for bit in held] == [low, high]


ONE, TWO = {2: bits("f", 1)}, {2: 0, 3: bits("d", 2) >> 32}


@pytest.mark.parametrize(
    ("before", "after", "held", "expected"),
    [
        (f"{LOAD};{STORE};NOP", "NOP", ONE, Form.FLOAT),
        (f"{LOAD};{STORE}" + ";NOP" * 399, "NOP", ONE, Form.FLOAT),
        (f"{LOAD};{STORE}" + ";NOP" * 400, "NOP", ONE, Form.HEX),
        (f"{STORE};{LOAD}", f"{LOAD};{STORE}", ONE, Form.HEX),
        (LOAD, "NOP;" * 400 + STORE, ONE, Form.HEX),
        (LOAD, STORE, {}, Form.HEX),
        (LOAD, "MOV R4, R2", ONE, Form.HEX),
        ("POPC R2, R4", STORE, ONE, Form.HEX),
        ("FSEL R2, R4, R5, P0", STORE, {2: 5}, Form.FLOAT),
        ("MOV R2, 0x5", "NOP", {2: 5}, Form.INTEGER),
        ("MOV R2, 0x5", "NOP", ONE, Form.HEX),
        ("MOV R2, 0x5", "NOP", {}, Form.HEX),
        ("NOP", "NOP", {2: 5}, Form.HEX),
        (LOAD, "STS [R3], R2", TWO, Form.HEX),
        (LOAD, "STS.64 [RZ], R2", ONE, Form.FLOAT),
        (LOAD, "STS.64 [RZ], R2", TWO | {9: 1}, Form.DOUBLE),
    ],
    ids=lambda each: str(each)[-30:],
)
def test_a_value_is_guessed_at_only_near_a_store(before, after, held, expected):
    assert form(before, after, held) is expected


def test_a_predicate_is_a_truth():
    assert form("NOP", "NOP", bit=257) is Form.TRUTH


@pytest.mark.parametrize(
    ("kind", "number", "text"),
    [
        (Form.DOUBLE, bits("d", -0.1), "-0.1"),
        (Form.FLOAT, bits("f", 0.1), "0.1"),
        (Form.HALVES, bits("2e", 1.001, -2), "(1.001, -2)"),
        (Form.BFLOATS, 0xC0403F81, "(1.01, -3)"),
        (Form.INTEGER, 2**32 - 5, "-5"),
        (Form.INTEGER, 2**29 - 1, "536870911"),
        (Form.INTEGER, 2**29, "0x20000000"),
        (Form.INTEGER, 2**31, "0x80000000"),
        (Form.TRUTH, 0, "false"),
        (Form.TRUTH, 1, "true"),
        (Form.ADDRESS, 255, "0xff"),
    ],
)
def test_text(kind, number, text):
    assert forms.text(kind, number) == text


@pytest.mark.parametrize(
    ("kind", "bit", "expected"),
    [
        (Form.ADDRESS, 2, ("R2.64", "0x700000005", Form.ADDRESS)),
        (Form.ADDRESS, 3, ("R3", "0x7", Form.HEX)),
        (Form.DOUBLE, 4, ("R4", "0x9", Form.HEX)),
        (Form.INTEGER, 2, ("R2", "5", Form.INTEGER)),
        (Form.INTEGER, 5, None),
    ],
)
def test_a_pair_is_shown_at_its_even_register(kind, bit, expected):
    assert forms.shown(kind, bit, {2: 5, 3: 7, 4: 9}) == expected


@pytest.mark.parametrize(
    ("numbers", "odd"),
    [
        ({}, set()),
        ({0: 1, 1: 1, 2: 9}, set()),
        ({0: 1, 1: 1, 2: 1, 3: 9}, {3}),
        ({0: 1, 1: 1, 2: 1, 3: 1, 4: 1, 5: 9, 6: 8}, set()),
        ({0: 9, 1: 1, 2: 1, 3: 1, 4: 1, 5: 1, 6: 1, 7: 0}, {0, 7}),
        ({lane: 100 + 3 * lane + (lane == 9) for lane in (20, 1, 3, 6, 9, 13)}, {9}),
    ],
)
def test_at_most_a_quarter_of_the_lanes_can_be_odd(numbers, odd):
    assert forms.odd_lanes(numbers) == odd
