import pytest

from sassview.sass.instruction import decode


@pytest.mark.parametrize(
    ("line", "size"),
    [
        ("LDL.U8 R0, [R1]", 1),
        ("STL.S16 [R1], R0", 2),
        ("LDG.E R0, [R2.64]", 4),
        ("LDC.64 R2, c[0x0][0x210]", 8),
        ("STL.128 [R1], R4", 16),
        ("LDG.E.ENL2.256 R4, R8, desc[UR4][R2.64]", 32),
    ],
)
def test_the_modifier_gives_the_size_of_an_access(line, size):
    assert decode(line, 100).access_bytes == size
