"""The type of a parameter, whichever file declares it: a number, a pointer, an array or a structure."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from sassview.sass.semantics import types
from sassview.sass.semantics.types import Type

MOST_FIELDS = 1024  # a kernel's parameters once had 4 KiB in all


class Shape(NamedTuple):
    """A size of 0 is unknown."""

    spelled: str = ""
    size: int = 0
    align: int = 1
    type: Type | None = None  # of a number, or of what a pointer points to
    pointer: bool | None = None
    element: int = 0  # the bytes of what a pointer points to
    fields: tuple[tuple[str, int, "Shape"], ...] = ()  # the innermost: `.a[2]`, its offset, and its shape


class Argument(NamedTuple):
    """A parameter as one file declares it. Its name may be empty."""

    name: str
    shape: Shape


def number(spelled: str, kind: Type) -> Shape:
    return Shape(spelled, kind.bits // 8, kind.bits // 8, kind, False)


def pointer(spelled: str, target: Shape) -> Shape:
    return Shape(spelled, 8, 8, None if target.pointer else target.type, True, target.size)


def composed(spelled: str, size: int, align: int, parts: Iterable[tuple[str, int, Shape]]) -> Shape:
    fields: list[tuple[str, int, Shape]] = []
    for path, offset, part in parts:
        fields += [(path + name, offset + at, each) for name, at, each in part.fields or [("", 0, part)]]
        if len(fields) > MOST_FIELDS:
            break
    return Shape(spelled, size, align, None, False, 0, tuple(fields[:MOST_FIELDS]))


def array(element: Shape, count: int) -> Shape:
    parts = ((f"[{at}]", at * element.size, element) for at in range(count))
    return composed(f"{element.spelled}[{count}]", count * element.size, element.align, parts)


def structure(spelled: str, members: Iterable[Argument], align: int = 1) -> Shape:
    """Laid out by C's rules."""
    parts, end = [], 0
    for name, shape in members:
        end += -end % shape.align
        parts.append((f".{name}", end, shape))
        end, align = end + shape.size, max(align, shape.align)
    return composed(spelled, end + -end % align, align, parts)


_NUMBERS = {
    name: kind
    for kind, spellings in {
        types.F16: "__half half Half",
        types.BF16: "__nv_bfloat16 nv_bfloat16 BFloat16 bfloat16_t",
        types.E4M3: "__nv_fp8_e4m3",
        types.E5M2: "__nv_fp8_e5m2",
        types.F32: "float",
        types.F64: "double",
        types.U8: "bool uchar",
        types.U16: "ushort",
        types.U32: "uint",
        types.S64: "ptrdiff_t intptr_t ssize_t longlong",
        types.U64: "size_t uintptr_t ulonglong",
    }.items()
    for name in spellings.split()
} | {
    f"{'u' * (not signed)}int{n}_t": types.integer(n, signed)
    for n in (8, 16, 32, 64)
    for signed in (False, True)
}
_PAIRS = {"__half2": "half", "half2": "half", "__nv_bfloat162": "nv_bfloat16", "nv_bfloat162": "nv_bfloat16"}
_PAIRS |= {"cuComplex": "float", "cuFloatComplex": "float", "cuDoubleComplex": "double"}
_VECTOR = re.compile(r"(u?(?:char|short|int|longlong)|float|double)([1-4])")
_INTEGER_WORDS = {"signed", "unsigned", "char", "short", "int", "long"}


def built_in(spelled: str) -> Shape | None:
    """A type of C or of CUDA's headers, without qualifiers. A `long` is taken to have 64 bits."""
    words, name = spelled.split(), spelled.rpartition("::")[2]
    if words and _INTEGER_WORDS.issuperset(words):
        bits = 8 if "char" in words else 16 if "short" in words else 64 if "long" in words else 32
        return number(spelled, types.integer(bits, "unsigned" not in words))
    if name in _NUMBERS:
        return number(spelled, _NUMBERS[name])
    vector = _VECTOR.fullmatch("uint3" if spelled == "dim3" else spelled)
    base, count = (vector[1], int(vector[2])) if vector else (_PAIRS.get(spelled, ""), 2)
    if base and (part := built_in(base)):
        align = part.size if count == 3 else min(16, count * part.size)
        return structure(spelled, (Argument(axis, part) for axis in "xyzw"[:count]), align)
    return None
