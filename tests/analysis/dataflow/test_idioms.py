"""An idiom is known by its value, whatever its inputs are, and one changed step makes it something else."""

import re

import pytest

from sassview.analysis.dataflow import idioms, straight
from sassview.analysis.dataflow.division import HIGH_PRODUCT
from sassview.analysis.dataflow.values import look, same
from sassview.sass.instruction import decode
from sassview.sass.semantics import build
from sassview.sass.semantics.tree import Op
from sassview.sass.semantics.types import U64
from support.trees import read, shape

# What each of the table's idioms means, in its order, and then its inputs.
MEANINGS = """(div a b); a; b
    (rem a b); a; b
    (div a (abs b)); a; [abs b]
    (rem a (abs b)); a; [abs b]
    (div a:s32 b:s32); a; b
    (rem a:s32 b:s32); a; b
    (div a b); a; b
    (rem a b); a; b
    (div a:s32 b:s32); a; b
    (rem a:s32 b:s32); a; b
    (function@high (join a b) (join c d)); a; b; c; d
    (div f g); f; g
    (div f 0x40400000); f; 0x40400000; 0x3eaaaaab
    (div 0x3f800000 f); f
    (function@sqrtf f); f
    (div v:f64 w:f64); v; w
    (div 0x3ff0000000000000 v:f64); v
    (function@sqrt v:f64); v
    (function@fmax v:f64 w:f64); v; w
    (function@fmin v:f64 w:f64); v; w
    (function@expf f); f
    (function@logf f); f
    (function@tanhf f); f
    (function@exp2f f); f
    (function@__expf f); f
    (function@__log2f f); f
    (function@__logf f); f
    (function@__sinf f); f
    (function@__cosf f); f
    (function@rsqrtf f); f
    (function@__fdividef f g); f; g
    (function@div_approx f g); f; g
    (function@__clz a); a
    (add (function@__ffs a) -1); a"""
CASES = [(idiom, *row.split(";")) for idiom, row in zip(idioms.IDIOMS, MEANINGS.splitlines(), strict=True)]
SINE = "FMUL.RZ R0, R0, 0.15915493667125701904; MUFU.SIN R0, R0"
EXP2 = "FSETP.GEU.AND P0, PT, R0, -126, PT; @!P0 FMUL R0, R0, 0.5; MUFU.EX2 R0, R0; @!P0 FMUL R0, R0, R0"
DIVIDE = """MUFU.RCP R4, R2; FFMA R11, -R2, R4, 1; FFMA R4, R4, R11, R4; FFMA R11, R0, R4, RZ
    FFMA R12, -R2, R11, R0; FFMA R10, R4, R12, R11"""
QUICK_LOG = """FSETP.GEU.AND P0, PT, |R0|, 1.175494350822287508e-38, PT; @!P0 FMUL R0, R0, 16777216
    MUFU.LG2 R0, R0; @!P0 FADD R0, R0, -24"""


def recognised(sass, *inputs, pair=False, is_here=lambda _: True):
    """The inputs are in R0, R2 and so on."""
    code = straight.Straight()
    for at, each in enumerate(inputs):
        code.give(2 * at, read(each))
    lines = filter(None, map(str.strip, re.split("[;\n]", sass)))
    tree = code.run([decode(each, 90) for each in lines], lambda _: True)
    return idioms.recognised(look(code.read(build.register(10, U64))) if pair else tree, is_here)


def means(found, text):
    meant = read(text)
    commutes = meant.detail == HIGH_PRODUCT and meant.args[1].op is not Op.NUMBER
    spellings = [meant, meant._replace(args=meant.args[::-1])][: 1 + commutes]
    assert found is not None
    assert any(same(found, each) for each in spellings), shape(found)
    return look(found).op is meant.op


@pytest.mark.parametrize("case", CASES, ids=[each[1].strip() for each in CASES])
def test_each_idiom_has_its_meaning(case):
    idiom, meaning, *inputs = case
    assert means(recognised(idiom.sass, *inputs, pair=bool(idiom.result)), meaning)


@pytest.mark.parametrize(
    ("sass", "inputs", "meaning"),
    [
        (SINE, ["[add@rn f g]"], "(function@__sinf (add@rn f g))"),
        (SINE.replace("R0, 0.", "-R0, 0."), ["f"], "(function@__sinf (neg f))"),
        (SINE.replace("0.1", "-0.1"), ["f"], "(function@__sinf (neg f))"),
        (SINE.replace("R0, 0.", "|R0|, 0."), ["f"], "(function@__sinf (abs f))"),
        (re.sub("(FMUL|FSETP)", r"\1.FTZ", EXP2), ["f"], "(function@exp2f f)"),
        (DIVIDE.replace("FFMA", "FFMA.FTZ"), ["f", "g"], "(div f g)"),
        (DIVIDE.replace("R0, R4, RZ", "R4, R0, RZ"), ["f", "g"], "(div f g)"),
        (DIVIDE.replace("R0", "-R0"), ["f", "g"], "(div (neg f) g)"),
        (DIVIDE, ["f", "f"], "(div f f)"),
        (DIVIDE, ["[mul@rn f h]", "[fma@rn f g h]"], "(div (mul@rn f h) (fma@rn f g h))"),
        (CASES[0][0].sass, ["[add a b c]", "[mul d e]"], "(div (add a b c) (mul d e))"),
        (CASES[1][0].sass, ["a", "[add d 1]"], "(rem a (add d 1))"),
        (CASES[7][0].sass, ["[add a 1]", "d"], "(rem (add a 1) d)"),
        (CASES[7][0].sass, ["[add (mul a b) c]", "[add d e]"], "(rem (add (mul a b) c) (add d e))"),
        (CASES[0][0].sass, ["100", "b"], "(div 100 b)"),
        (CASES[8][0].sass, ["100", "b"], "(div 100 b:s32)"),
        (CASES[10][0].sass, ["5", "7", "a", "b"], "(function@high (join a b) 0x700000005:u64)"),
        (CASES[10][0].sass, ["a", "b", "7", "7"], "(function@high (join a b) 0x700000007:u64)"),
    ],
)
def test_other_inputs_and_spellings_mean_the_same(sass, inputs, meaning):
    assert means(recognised(sass, *inputs), meaning)


@pytest.mark.parametrize(
    ("sass", "inputs"),
    [
        (SINE.replace("0.159", "0.158"), ["f"]),
        (SINE.replace(".RZ", ""), ["f"]),
        (SINE.replace("SIN", "RCP"), ["f"]),
        (EXP2.replace("-126", "-125"), ["f"]),
        (DIVIDE.replace("R4, 1", "R4, 2"), ["f", "g"]),
        (DIVIDE.replace("R11, R0, R4", "R11, -R0, R4"), ["f", "g"]),
        (CASES[0][0].sass.replace("0xffffffe", "0xffffffc"), ["a", "b"]),
        (CASES[2][0].sass, ["a", "b"]),
        (CASES[2][0].sass, ["a", "[shr b 1]"]),
        (CASES[12][0].sass, ["f", "0x40400000", "g"]),
        (CASES[12][0].sass, ["f", "g", "0x3eaaaaab"]),
        ("FFMA R0, R0, R2, R4", ["f", "g", "h"]),
        ("DFMA R0, R0, R2, R0", ["v", "w"]),
    ],
)
def test_a_near_miss_is_no_idiom(sass, inputs):
    assert recognised(sass, *inputs) is None


@pytest.mark.parametrize(
    ("reciprocal", "fits"),
    [(0x3E800000, True), (0x3E7FFFFF, True), (0x3E7FFFFE, False), (0x3E800001, False), (0x40800000, False)],
)
def test_the_reciprocal_of_a_constant_is_off_by_less_than_a_last_place(reciprocal, fits):
    found = recognised(CASES[12][0].sass, "f", "0x40800000", str(reciprocal))
    assert means(found, "(div f 0x40800000)") if fits else found is None


def test_a_last_product_may_be_fused_with_a_sum():
    found = recognised(f"{QUICK_LOG}; FFMA R0, R0, 0.69314718246459960938, R2", "f", "g")
    assert shape(found) == shape(read("(add@rn (function@__logf f) g)"))


def test_a_meaning_names_only_values_that_are_at_hand():
    assert recognised(SINE, "f", is_here=lambda _: False) is None


def test_steps_that_always_flush_must_do_so_whether_the_others_do_or_not():
    assert means(recognised(CASES[14][0].sass.replace("FFMA", "FFMA.FTZ"), "f"), "(function@sqrtf f)")
    assert recognised(CASES[14][0].sass.replace(".FTZ", ""), "f") is None


@pytest.mark.parametrize("last", ["R2", "1.5"])
def test_a_chain_of_fmas_is_tried_as_no_idiom(last, monkeypatch):
    monkeypatch.delattr(idioms, "_tries")
    assert recognised("; ".join([f"FFMA R0, R0, R2, {last}; FFMA R2, R2, R0, R2"] * 4), "f", "g") is None


def test_other_inputs_of_a_maximum_are_given_up_at_its_test(monkeypatch):
    [maximum] = [each for each, meaning, *_ in CASES if "fmax" in meaning]
    worked_out, whole = idioms._worked_out, []

    def counted(number, inputs, flush, met):
        found = worked_out(number, inputs, flush, met)
        whole.extend([inputs] if found and met else [])
        return found

    monkeypatch.setattr(idioms, "_worked_out", counted)
    assert recognised(maximum.sass.replace("0x80000", "0x40000"), "v", "w", pair=True) is None
    assert len(whole) == 1
