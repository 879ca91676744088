"""The values that a kernel's parameters can be given: numbers and arrays."""

import difflib
import math
import re
import struct
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sassview.errors import InputError, SelectionError

MOST_BYTES = 1 << 40  # of one array; no GPU has as much
# By NumPy's name, the format of `struct`. A bfloat16 has the range of a float32.
_FORMATS = {
    "int8": "b",
    "int16": "h",
    "int32": "i",
    "int64": "q",
    "uint8": "B",
    "uint16": "H",
    "uint32": "I",
    "uint64": "Q",
    "float16": "e",
    "bfloat16": "f",
    "float32": "f",
    "float64": "d",
}
_GENERATED = re.compile(r"(\w+)\[([0-9]{1,20})\](?::(.+))?")
_MAPPED = re.compile(r"tensormap\((.*?)((?:,\s*\w+\s*=[^,=]*)*)\)", re.DOTALL)
_SIZES, _UNSET = re.compile(r"[0-9]{1,10}(?: ?[x×] ?[0-9]{1,10})*"), "unset"


@dataclass(frozen=True)
class ArrayFile:
    """A .npy file, of which only the header has been read."""

    path: Path
    dtype: str
    length: int

    def __str__(self) -> str:
        return str(self.path)


@dataclass(frozen=True)
class GeneratedArray:
    """An array that is filled with one number, or else with seeded random ones."""

    dtype: str
    length: int
    fill: int | float | None = None
    unset: bool = False  # as from cudaMalloc

    def __str__(self) -> str:
        fill = _UNSET if self.unset else self.fill
        return f"{self.dtype}[{self.length}]" + ("" if fill is None else f":{fill}")


@dataclass(frozen=True)
class MappedArray:
    """A tensor map over an array. Sizes are outermost first, as NumPy has them."""

    array: ArrayFile | GeneratedArray
    box: tuple[int, ...]
    shape: tuple[int, ...] = ()  # by default the array's own
    swizzle: int = 0

    def __str__(self) -> str:
        shape, box = ("x".join(map(str, each)) for each in (self.shape, self.box))
        parts = [
            str(self.array),
            shape and f"shape={shape}",
            f"box={box}",
            self.swizzle and f"swizzle={self.swizzle}",
        ]
        return f"tensormap({', '.join(filter(None, parts))})"  # type: ignore[arg-type]


Array = ArrayFile | GeneratedArray | MappedArray
Argument = int | float | Array


def _number(text: str) -> int | float | None:
    with suppress(ValueError):
        return int(text, 0)
    with suppress(ValueError):
        number = float(re.sub(r"(?<=[\d.])f$", "", text))
        # A leading zero may be meant as octal, and a number that overflows is not meant as infinity.
        if not re.fullmatch(r"[+-]?\d+", text) and (math.isfinite(number) or text[-1].isalpha()):
            return number
    return None


def _file(path: Path) -> ArrayFile:
    from numpy.lib.format import open_memmap

    if not path.is_file():
        raise InputError(f"{path} does not exist, or is no file. Check the path.")
    try:
        array = open_memmap(path, "r")  # it refuses pickled objects, and data that is cut short
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
    except Exception as error:  # NumPy parses the header as Python, and passes on what that raises
        raise InputError(
            f"{path.name} is no whole array of numbers in NumPy's format. Write it with numpy.save."
        ) from error
    if array.dtype.kind not in "biufcV":
        raise InputError(f"{path.name} holds {array.dtype.name}, and no numbers. Save an array of numbers.")
    return ArrayFile(path.absolute(), array.dtype.name, array.size)


def _generated(dtype: str, length: int, fill_text: str | None) -> GeneratedArray:
    if dtype not in _FORMATS:
        near = difflib.get_close_matches(dtype[:40], _FORMATS, 1)
        advice = f"Did you mean {near[0]}?" if near else f"Give one of {', '.join(_FORMATS)}."
        raise SelectionError(f"{dtype[:40]!r} is no type of an array. {advice}")
    width = 2 if dtype == "bfloat16" else struct.calcsize(f"<{_FORMATS[dtype]}")
    if not 1 <= length * width <= MOST_BYTES:
        raise SelectionError("An array has from one element to 1 TiB. Give such a length.")
    if fill_text in (None, _UNSET):
        return GeneratedArray(dtype, length, unset=fill_text is not None)
    assert fill_text
    try:
        struct.pack(f"<{_FORMATS[dtype]}", fill := _number(fill_text))
    except (struct.error, OverflowError):
        raise SelectionError(
            f"{dtype} cannot hold {fill_text[:40]!r}. Fill it with another number."
        ) from None
    return GeneratedArray(dtype, length, fill)


def _mapped(inner: str, options: str, folder: Path) -> MappedArray:
    pairs = [each.partition("=") for each in options.split(",")[1:]]
    texts = {key.strip(): value.strip() for key, _, value in pairs}
    array = None if _MAPPED.fullmatch(inner.strip()) else parse(inner, folder)
    if not (
        isinstance(array, ArrayFile | GeneratedArray)
        and {"box"} <= texts.keys() <= {"box", "shape", "swizzle"}
        and all(map(_SIZES.fullmatch, texts.values()))
    ):
        raise SelectionError(
            "That is no tensor map. Write one as tensormap(a.npy, box=64x64, swizzle=128), "
            "or as tensormap(float16[65536], shape=256x256, box=64x64)."
        )
    sizes = {key: tuple(map(int, re.findall("[0-9]+", text))) for key, text in texts.items()}
    if (shape := sizes.get("shape", ())) and math.prod(shape) != array.length:
        raise SelectionError(
            f"The array has {array.length:,} elements, and that shape has not. Give its own."
        )
    return MappedArray(array, sizes["box"], shape, math.prod(sizes.get("swizzle", (0,))))


def files(values: Iterable[Argument]) -> list[Path]:
    arrays = (each.array if isinstance(each, MappedArray) else each for each in values)
    return [each.path for each in arrays if isinstance(each, ArrayFile)]


def parse(text: str, folder: Path = Path()) -> Argument:
    """A relative path starts from `folder`."""
    text = text.strip()
    if match := _MAPPED.fullmatch(text):
        return _mapped(match[1], match[2], folder)
    if text.lower().endswith(".npy"):
        return _file(folder / text)
    if match := _GENERATED.fullmatch(text):
        return _generated(match[1], int(match[2]), match[3])
    if (number := _number(text)) is None:
        raise SelectionError(
            f"{text[:40]!r} is no value of a parameter. "
            "Write one as 1024, 0.5, data.npy, float32[4096] or int32[4096]:7."
        )
    return number
