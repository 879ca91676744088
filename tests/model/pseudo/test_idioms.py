"""Each kernel of idioms.cu reads as its source does."""

import re

import pytest

import sassview
from sassview.model import batches
from sassview.model.pseudo.code import Code
from support import build

# The compiler may swap operands that commute, so `|` stands between spellings.
EXPECTED = r"""u32_by_10: (u32)a / 10
u32_by_7: (u32)a / 7
u32_by_14: (u32)a / 14
u32_mod_1000: (u32)a % 1000
s32_by_3: a / 3
s32_by_7: a / 7
s32_by_10: a / 10
s32_by_minus_5: a / -5
s32_by_2: a / 2
s32_by_16: a / 16
s32_mod_16: a % 16
s32_mod_12: a % 12
u16_by_3: (u16)((u16)a / 3)
u32_divide: (u32)a / b
u32_remainder: (u32)a % b
s32_divide: a / b
s32_remainder: a % b
s32_both: a / n * b + a % n | b * (a / n) + a % n
u64_by_10: (u64)a / 10
s64_by_10: a / 10
s64_by_8: a / 8
u64_add: a + b + 5
u64_subtract: a - b
u64_multiply: b * a
s64_scale: a * (s64)n + b
u64_left: a * 32
u64_right: (u64)a >> 7
u64_bits: (b & a) ^ 0x1234567812345678
s64_less: (s64)(a >= b ? 9 : 3) | a >= b ? 9 : 3
u64_differ: (s64)(a != b)
s64_min: min(a, b)
s32_clamp: min(max(a, 0), 255)
u32_rotate: rotate_left(a, 7)
u32_high: __umulhi(a, b)
u32_swap: {a.b3, a.b2, a.b1, a.b0}
u32_mix: {a.b01, b.b01}
f32_one: 1.0f
f32_lowest: a < b ? -FLT_MAX : a
f32_max: fmaxf(a, b) | fmaxf(b, a)
f32_divide: a / b
f32_third: a / 3.0f
f32_reciprocal: 1.0f / a
f32_root: sqrtf(a)
f32_inverse_root: rsqrtf(a)
f32_quick_divide: __fdividef(a, b)
f32_exp: expf(a)
f32_exp_sum: expf(a - b) + b
f32_exp2: exp2f(a)
f32_quick_exp: __expf(a)
f32_quick_log: __logf(a)
f32_log: logf(a)
f32_tanh: tanhf(a)
f32_quick_sin: __sinf(a)
f32_sign: copysignf(a, b)
f64_divide: a / b
f64_reciprocal: 1.0 / a
f64_root: sqrt(a)
f64_max: fmax(a, b) | fmax(b, a)
f64_choose: a < b ? -a : 2.5
f16_pairs: __hfma2(a, b, both(0.5))
f16_single: (half)((float)a * 3.0f) + b"""
INDEX = r"(?:blockIdx\.x \* blockDim\.x|blockDim\.x \* blockIdx\.x) \+ threadIdx\.x"


def stored(function):
    """In the names of the source."""
    code = Code(function.analyse())
    found = code.expression(
        next(row for row, each in enumerate(function.listing.instructions) if each.opcode == "STG")
    )
    text = found.line.text
    for _, line in found.where:
        name, _, value = line.text.partition(" = ")
        text = re.sub(rf"\b{re.escape(name)}\b", value, text)
    text = re.sub(f"{INDEX}|global_x", "i", text)
    return text.replace("param1[i]", "a").replace("param2[i]", "b").replace("param3", "n")


@pytest.mark.parametrize("arch", ["sm_75", "sm_120"])
def test_idioms(arch):
    with sassview.open(build.nvcc("idioms.cu", "-cubin", f"-arch={arch}")) as binary:
        batches.fetch(binary.functions())
        for name, _, spellings in (each.partition(": ") for each in EXPECTED.splitlines()):
            assert stored(binary.function(name)) in [f"param0[i] = {each}" for each in spellings.split(" | ")]
