from sassview.sass import manual
from sassview.sass.rules import RULES


def test_every_opcode_with_a_rule_is_described():
    assert [name for name in RULES if not (manual.opcode(name) or "").endswith(".")] == []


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
