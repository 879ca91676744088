import pytest

from sassview.sass import manual
from sassview.sass.semantics.table import ENTRIES


def test_every_opcode_with_a_rule_is_described():
    assert [name for name in ENTRIES if not (manual.opcode(name) or "").endswith(".")] == []


def test_uniform_twin_takes_after_its_base():
    assert manual.opcode("UIADD3").startswith(manual.opcode("IADD3"))
    assert manual.modifier("UIADD3", "X") == manual.modifier("IADD3", "X")


def test_meaning_of_a_modifier_depends_on_the_opcode():
    assert manual.modifier("ISETP", "AND") != manual.modifier("ATOMG", "AND")
    assert manual.modifier("FADD", "128") is None


def test_shapes_and_types_are_spelled_out():
    assert manual.modifier("HMMA", "16832") == "A is 16 × 32, and B is 32 × 8"
    assert manual.modifier("I2F", "U16") == "unsigned 16-bit integer"


def test_unknown_words_have_no_meaning():
    assert manual.opcode("FROB") is None
    assert manual.modifier("FROB", "FROB") is None


RARE = """
    IDP4A SUATOM TMML SETLMEMBASE ULOP32I LDT STT
    FHADD2 FHMUL2 FHFMA2 VISET SPARSIFY DECOMPRESS MOV64IUR REDS SYNCSU USYNCS UTRACEEVENT
"""


@pytest.mark.parametrize("name", RARE.split())
def test_rare_opcodes_are_described(name):
    assert manual.opcode(name).endswith(".")


@pytest.mark.parametrize(
    ("mnemonic", "words"),
    [
        ("ATOMS.POPC.INC.32", "number of active threads"),
        ("ATOMS.INC", "returns the old value"),
        ("REDUX", "bitwise AND of"),
        ("REDUX.SUM.S32", "Reduces"),
        ("F2FP.TF32.F32.PACK_B", "one 32-bit float"),
        ("FLO", "differs from the sign"),
        ("UFLO.U32.SH", "zeros above"),
    ],
)
def test_summary_follows_the_modifiers(mnemonic, words):
    name, *modifiers = mnemonic.split(".")
    assert words in manual.summary(name, tuple(modifiers))
