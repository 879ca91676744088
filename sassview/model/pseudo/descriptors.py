"""The constants that describe matrices to the tensor cores, and barriers in shared memory, field by field."""

from sassview.sass.semantics.effects import Async

_SWIZZLES_90 = {0: "", 2: "128", 4: "64", 6: "32"}  # by the top three bits
_SWIZZLES = _SWIZZLES_90 | {1: "128_by_32"}
_ACCUMULATORS = {0: "f16", 1: "f32", 2: "s32"}
_SMALL_FLOATS = {0: "e4m3", 1: "e5m2", 3: "e2m3", 4: "e3m2", 5: "e2m1"}
_INPUTS = {
    "f16_or_tf32": ({0: "f16", 1: "bf16", 2: "tf32"}, 16),
    "i8": ({0: "u8", 1: "s8"}, 32),
    "f8f6f4": (_SMALL_FLOATS, 32),
    "f4": ({1: "e2m1"}, 64),
}
_FLAGS = {2: "sparse", 13: "negA", 14: "negB", 15: "transposedA", 16: "transposedB"}
_NO_ARRIVALS = 1 << 20


def layout(upper: int) -> list[str] | None:
    """From the upper word of a matrix's descriptor. None if it has fields that are not told here."""
    stride, base, swizzle = (upper & 0x3FFF) << 4, upper >> 17 & 7, upper >> 29
    if upper & 0x1FF18000 or swizzle not in _SWIZZLES:
        return None
    fields = {"stride": str(stride), "swizzle": _SWIZZLES[swizzle], "base": str(base or "")}
    return [f"{name}={text}" for name, text in fields.items() if text]


def product(work: Async) -> str | None:
    """The shape and the types of a `tcgen05` product, from its instruction descriptor."""
    bits = work.inputs["shape"].number if "shape" in work.inputs else None
    if bits is None:
        return None
    kinds, k = _INPUTS[work.options[0]]
    is_scaled = "a_scales" in work.inputs
    a, b = kinds.get(bits >> 7 & 7), kinds.get(bits >> 10 & 7)
    d = "f32" if is_scaled else _ACCUMULATORS.get(bits >> 4 & 3)
    if a is None or b is None or d is None:
        return None
    k = (8 if a == "tf32" else 96 if is_scaled and bits >> 31 else k) << (bits >> 2 & 1)
    flags = [name for bit, name in _FLAGS.items() if bits >> bit & 1] + ["sat"] * (bits >> 3 & 1)
    shape = f"m{(bits >> 24 & 31) << 4}n{(bits >> 17 & 63) << 3}k{k}"
    return "_".join((shape, *dict.fromkeys((d, a, b)), *flags, *["scaled"] * is_scaled))


def arrivals(state: int) -> int | None:
    """How many a new mbarrier expects."""
    missing = state >> 1 & _NO_ARRIVALS - 1
    return _NO_ARRIVALS - missing if missing and state == missing << 1 | missing << 43 else None
