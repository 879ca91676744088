import pytest

from support.sass import analyse


@pytest.mark.parametrize(("test", "guard"), [("GE", "@!P0"), ("LT", "@P0")])
def test_the_reduction_of_a_large_angle_is_slow_up_to_where_the_paths_meet(test, guard):
    found = analyse(f"""
        FSETP.{test}.AND P0, PT, |R0|, 105615, PT
        {guard} BRA `(.L_x_1)
        MOV R2, RZ
        .L_x_0:
        IADD3 R2, R2, 0x1, RZ
        @P1 BRA `(.L_x_0)
        MOV R3, R2
        .L_x_1:
        @P2 EXIT
        EXIT
    """)
    assert sorted(row for block in found.slow_blocks for row in found.flow.blocks[block]) == [2, 3, 4, 5]
