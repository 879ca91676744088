"""Lines of tests/kernels/puns.cu, as its source has them."""

import pytest

import sassview
from support import build


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("clash", "lane_ * lane"),
        ("pun", "((float*)ints)[threadIdx.x] = "),
        ("signs", "= (int)u / 5"),
        ("bits", "(s64)as_float(as_int("),
        ("symbols", "= table[threadIdx.x]"),
        ("calls", "callee(1.5f, n, 2.5)"),
    ],
)
def test_a_line_that_is_not_folded(name, text):
    with sassview.open(build.nvcc("puns.cu", "-cubin", "-arch=sm_80", "-rdc=true", "-lineinfo")) as binary:
        function = binary.function(name)
        lines = [line for line, folded in zip(function.pseudo, function.folded, strict=True) if not folded]
    assert any(text in each for each in lines), lines
