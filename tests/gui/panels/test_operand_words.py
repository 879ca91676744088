import pytest

from sassview.gui.panels import operand_words
from sassview.sass import usage
from sassview.sass.instruction import decode

SUM = "term of the sum"


def told(text):
    return [
        " / ".join(
            filter(None, [*operand_words.roles(each), operand_words.kind(each), operand_words.constant(each)])
        )
        for each in usage.of(decode(text, 90))
    ]


@pytest.mark.parametrize(
    ("text", "at", "words"),
    [
        ("FFMA R2, R3, R4, R3", 1, "factor / float"),
        ("FFMA R2, R3, R4, R3", 3, "term added to the product / float"),
        ("IADD3 R2, P0, R4, -0x10, RZ", 1, "carry out"),
        ("IADD3 R2, P0, R4, -0x10, RZ", 3, f"{SUM} / 32 bits / -16"),
        ("IADD3 R2, P0, R4, -0x10, RZ", 4, f"{SUM} / always zero"),
        ("IADD3.X R3, R5, RZ, RZ, P0, !PT", 4, "carry in: adds 1 if true"),
        ("IMAD.WIDE R2, R0, 0x4, R6", 3, f"{SUM} / signed 64-bit in R6–R7"),
        ("LOP3.LUT R0, R1, 0xc0, RZ, 0xc0, !PT", 2, "input b of the truth table / 32 bits / 192"),
        ("LOP3.LUT R0, R1, 0xc0, RZ, 0xc0, !PT", 4, "truth table / a & b"),
        ("ISETP.GE.U32.AND P0, PT, R0, R1, PT", 3, "right side of the comparison / unsigned 32-bit"),
        ("FMNMX R0, R1, R2, !PT", 3, "selector: true takes the minimum, false the maximum / always false"),
        ("HADD2.F32 R0, -RZ, R2.H1_H1", 2, "value to convert / half"),
        ("STG.E.64 desc[UR4][R2.64+0x8], R2", 0, "descriptor of the cache policy / UR4–UR5"),
        ("STG.E.64 desc[UR4][R2.64+0x8], R2", 1, "address in global memory / 64 bits in R2–R3"),
        ("STG.E.64 desc[UR4][R2.64+0x8], R2", 2, "value to store / 8 bytes in R2–R3"),
        ("HMMA.16816.F32.BF16 R4, R8, R12, R4", 1, "thread's part of A / 8 × bfloat16 in R8–R11"),
        ("NEWOP R1, R2, 0x20", 1, "source"),
    ],
)
def test_an_operand_has_the_role_and_type_that_its_place_gives_it(text, at, words):
    assert told(text)[at] == words


def test_each_mark_on_an_operand_is_explained():
    marked = usage.of(decode("HADD2 R0, -|R2|.reuse.H0_H0, R3", 90))[1]
    assert [mark for mark, _ in operand_words.modifiers(marked)] == ["| |", "-", ".H0_H0", ".reuse"]
