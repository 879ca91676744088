"""Numbers and types as CUDA C++ spells them."""

import contextlib
import math
import struct

from sassview.sass.semantics import build
from sassview.sass.semantics.tree import Expr
from sassview.sass.semantics.types import B32, B64, BF16, F16, F32, F64, PRED, S32, S64, TF32, Type

_PACKING = {F16: "<e", BF16: "<f", F32: "<f", TF32: "<f", F64: "<d"}
_TYPES = {F32: "float", F64: "double", F16: "half", S32: "int", B32: "int"}
_LARGEST_DECIMAL, _LARGEST_DECIMAL_MASK, _FEW_DIGITS = 1 << 16, 64, 5
_LIMITS = {
    F32: {0x7F7FFFFF: "FLT_MAX", 0x00800000: "FLT_MIN", 0x34000000: "FLT_EPSILON", 0x7FFFFFFF: "NAN"},
    F64: {0x7FEFFFFFFFFFFFFF: "DBL_MAX", 1 << 52: "DBL_MIN", 0x3CB << 52: "DBL_EPSILON"},
    S32: {0x7FFFFFFF: "INT_MAX", 0x80000000: "INT_MIN"},
    S64: {(1 << 63) - 1: "INT64_MAX", 1 << 63: "INT64_MIN"},
}


def type_text(kind: Type) -> str:
    return _TYPES.get(kind) or (f"u{kind.bits}" if kind.kind == "b" else kind.name)


def _float(bits: int, kind: Type) -> tuple[float, bytes]:
    data = (bits << 16 * (kind == BF16)).to_bytes(struct.calcsize(_PACKING[kind]), "little")
    return struct.unpack(_PACKING[kind], data)[0], data


def float_text(bits: int, kind: Type) -> str:
    """The shortest digits that give these bits."""
    value, data = _float(bits, kind)
    if not math.isfinite(value):
        return f"NaN({bits:#x})" if math.isnan(value) else "inf" if value > 0 else "-inf"
    for digits in range(1, 18):
        near = float(f"{value:.{digits}g}")
        with contextlib.suppress(OverflowError):
            if struct.pack(_PACKING[kind], near) == data:
                return repr(near)
    return repr(value)


def mask_text(node: Expr) -> str:
    """For an operand of AND, OR or XOR."""
    cleared = node.type.mask ^ node.detail
    if node.type.bits >= 32 and cleared < min(node.detail, _LARGEST_DECIMAL):
        return f"~{cleared}" if cleared < _LARGEST_DECIMAL_MASK else f"~{cleared:#x}"
    return str(node.detail) if node.detail < _LARGEST_DECIMAL_MASK else hex(node.detail)


def number_text(node: Expr) -> str:
    """In digits."""
    if node.type == PRED:
        return "true" if node.detail else "false"
    if node.type in _PACKING:
        return float_text(node.detail, node.type)
    negative = node.detail - node.type.mask - 1
    if node.type.bits >= 32 and node.type.kind != "v" and negative > -_LARGEST_DECIMAL:
        return str(negative)
    value = build.signed_value(node)
    is_round = not value % 1000
    return str(value) if abs(value) < _LARGEST_DECIMAL or is_round else hex(value)


def _looks_like(bits: int, kind: Type) -> bool:
    """Whether bits of no known type are more likely this float than an integer."""
    value, size = abs(_float(bits, kind)[0]), bits & kind.mask >> 1
    if math.isinf(value) or size == next(iter(_LIMITS[kind])):
        return True
    return 1e-6 <= value <= 1e9 and len(float_text(size, kind).replace(".", "").strip("0")) <= _FEW_DIGITS


def literal(node: Expr) -> str:
    """With the names of limits, and a float's suffix."""
    kind, bits = node.type, int(node.detail)
    guess = {B32: F32, B64: F64}.get(kind)
    kind = guess if guess and _looks_like(bits, guess) else kind
    if kind not in _PACKING:
        return _LIMITS.get(kind, {}).get(bits) or number_text(node)
    text, size = float_text(bits, kind), bits & kind.mask >> 1
    if name := "INFINITY" if text.endswith("inf") else _LIMITS.get(kind, {}).get(size):
        return "-" * (size != bits) + name
    return text.replace("NaN", "nan") + "f" * (kind in (F32, TF32) and text[0] != "N")
