"""Fills a kernel's parameters: with what was given, and then with what can be assumed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from sassview.analysis.emulation.setup import Buffer, Pointer
from sassview.binary import names
from sassview.errors import SelectionError
from sassview.model.analysis import Analysis
from sassview.model.emulation import arrays, guesses
from sassview.model.emulation.arrays import Held, TensorMap
from sassview.model.naming import given
from sassview.model.naming.given import Declared
from sassview.model.scenario import binding
from sassview.model.scenario.arguments import ArrayFile, GeneratedArray, MappedArray
from sassview.model.scenario.launch import Launch
from sassview.sass.numbers import formats
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics.copies import TENSOR_MAP_BYTES
from sassview.sass.semantics.types import F32, F64, S32, Type

Load = Callable[[str, ArrayFile | GeneratedArray], Held]
_WORD, _POINTER, _LISTED = 4, 8, 12
_MISTAKEN = {(F32, "float64"): "float32", (F64, "float32"): "float64", (S32, "int64"): "int32"}
_FIRST_ADDRESS, _ADDRESS_STEP, _NUMBERS = 0x6000 << 32, 1 << 38, "These values are assumed:"
_TRITON_SCRATCH = 2  # the pointers that Triton's launcher adds at the end


def _listed(items: Sequence[str]) -> str:
    more = f" and {len(items) - _LISTED:,} more" if len(items) > _LISTED else ""
    return names.printable(", ".join(items[:_LISTED])) + more


def _refuse_other_width(slot: Declared, dtype: str) -> None:
    """NumPy's default types are wider than CUDA's. Any other type may be meant as bytes."""
    if slot.pointer and slot.type and (wanted := _MISTAKEN.get((slot.type, dtype))):
        raise SelectionError(
            f"{slot.name} points to {wanted}, and the array holds {dtype}. Convert it with astype."
        )


class Parameters:
    """The bytes of one launch's parameters. An offset counts from the first."""

    def __init__(self, analysis: Analysis) -> None:
        used = analysis.section.resources
        assert used
        self._analysis, self.declared = analysis, given.declared(analysis)
        self._starts, self.base = [each.offset for each in used.parameters], used.parameter_base
        size = max((each.offset + each.size for each in used.parameters), default=0)
        self.buffer, self._is_given = Buffer("the parameters", size, bytearray(size)), bytearray(size)
        self.arrays: dict[int, Held] = {}  # by the offset of their pointer or tensor map
        self.callers: list[tuple[Array, Held]] = []  # the arrays that are changed in place
        self.assumed: dict[int, str] = {}  # each value as it would be typed; empty for a pointer
        self.names: dict[int, str] = {}  # of the assumed numbers, for each of their bytes
        self.assumptions: list[str] = []

    def offset(self, name: str) -> int:
        slot = binding.slot(self._analysis, name)
        if slot.number is None:
            raise SelectionError(f"{name} is no parameter of a run. Give the grid instead.")
        return self._starts[slot.number] + slot.within

    def _put(self, at: int, data: bytes, pointers: Mapping[int, Pointer] = {}) -> None:
        end = at + len(data)
        self.buffer.data[at:end], self._is_given[at:end] = data, b"\1" * len(data)
        self.buffer.pointers = {each: to for each, to in self.buffer.pointers.items() if not at <= each < end}
        self.buffer.pointers |= {at + each: to for each, to in pointers.items()}

    def _put_array(self, at: int, held: Held, tensor_map: Buffer | None = None, inline: bool = False) -> None:
        self.arrays[at] = held
        if tensor_map and inline:
            self._put(at, tensor_map.data, tensor_map.pointers)
        else:
            self._put(at, bytes(_POINTER), {0: Pointer(tensor_map) if tensor_map else held.pointer})

    def _put_number(self, at: int, slot: Declared, number: int | float) -> None:
        self._put(at, (binding.bits(slot, number) % (1 << 8 * slot.size)).to_bytes(slot.size, "little"))

    def take_typed(self, launch: Launch, load: Load = arrays.loaded) -> None:
        """Arrays are read only once all are known to fit."""
        binding.bound(self._analysis, launch)
        slots = [(binding.slot(self._analysis, each.name), each) for each in launch.parameters]
        slots = [(slot, each) for slot, each in slots if slot.number is not None]
        own = (each.value.array if isinstance(each.value, MappedArray) else each.value for _, each in slots)
        if load is arrays.loaded:
            arrays.refuse_size(sum(arrays.size_of(each) for each in own if not isinstance(each, int | float)))
        for slot, (name, value, _) in slots:
            at, title = self.offset(name), names.printable(slot.declared.name)
            if isinstance(value, int | float):
                self._put_number(at, slot.declared._replace(size=min(slot.declared.size, slot.room)), value)
            elif isinstance(value, MappedArray):
                title = title if slot.within else names.printable(slot.parameter)
                held = load(title, value.array)
                held = held._replace(shape=value.shape or held.shape)
                dtype = value.array.dtype if isinstance(value.array, GeneratedArray) else ""
                made = arrays.tensor_map(title, held, value.box, value.swizzle, dtype)
                self._put_array(at, held, made, slot.room >= TENSOR_MAP_BYTES)
            else:
                _refuse_other_width(slot.declared, value.dtype)
                self._put_array(at, load(title, value))

    def _fields(self, values: Sequence[Any]) -> Iterator[tuple[int, Declared, int, Any]]:
        """Each value with its offset, its slot, and the room up to the end of its parameter."""
        for start, whole, value in zip(self._starts, self.declared, values, strict=False):
            if not isinstance(value, Mapping):
                yield start, whole, whole.size, value
                continue
            self._put(start, bytes(whole.size))
            for key, each in value.items():
                within = next(
                    (at for at, own in whole.fields.items() if own.name == f"{whole.name}.{key}"), key
                )
                if not isinstance(within, int) or not 0 <= within < whole.size:
                    raise SelectionError(f"{whole.name} has no field {key!r}. Give its offset in bytes.")
                size = (
                    each.nbytes
                    if isinstance(each, np.generic)
                    else _WORD
                    if isinstance(each, int | float)
                    else _POINTER
                )
                unknown = Declared(f"{whole.name}+{within}", min(size, whole.size - within), whole.origin)
                yield start + within, whole.fields.get(within, unknown), whole.size - within, each

    def take_python(self, values: Sequence[Any]) -> None:
        """A structure is a NumPy record, bytes, or a mapping from its fields' names or offsets."""
        count, spare = len(self.declared), _TRITON_SCRATCH * bool(self._analysis.section.triton)
        if not count - spare <= len(values) <= count:
            raise SelectionError(
                f"The kernel takes {count} argument{'s' * (count != 1)}, and got {len(values)}. "
                f"Give {_listed([each.name for each in self.declared]) or 'none'}."
            )
        pointed = []
        for at, slot, room, value in self._fields(values):
            by_value = isinstance(value, np.ndarray) and value.dtype.names and slot.size != _POINTER
            if isinstance(value, TensorMap) or (isinstance(value, np.ndarray) and not by_value):
                pointed.append((at, slot, room, value))
            else:
                self._put_scalar(at, slot, value)
        named = [(slot.name, getattr(each, "array", each)) for _, slot, _, each in pointed]
        if not all(isinstance(each, np.ndarray) for _, each in named):
            raise SelectionError("A TensorMap takes a NumPy array. Give it one.")
        for (at, slot, room, value), (name, array), held in zip(
            pointed, named, arrays.placed(named), strict=True
        ):
            inline = isinstance(value, TensorMap) and room >= TENSOR_MAP_BYTES
            if not inline and (slot.size != _POINTER or (slot.type and not slot.pointer)):
                raise SelectionError(f"{name} is no pointer, so it takes no array. Give it a NumPy scalar.")
            made = (
                arrays.tensor_map(name, held, value.box, value.swizzle)
                if isinstance(value, TensorMap)
                else None
            )
            _refuse_other_width(slot, np.dtype(held.dtype).name)
            self._put_array(at, held, made, inline)
            self.callers.append((array, held))

    def _put_scalar(self, at: int, slot: Declared, value: Any) -> None:
        if isinstance(value, np.generic | np.ndarray | bytes):
            data, kind = (
                value if isinstance(value, bytes) else value.tobytes(),
                None if slot.pointer else slot.type,
            )
            own = "V" if isinstance(value, bytes) else value.dtype.kind
            mixed = kind and kind.bits >= 32 and own != "V" and (own == "f") != kind.is_float
            if len(data) != slot.size or mixed or (slot.pointer and own == "f"):
                what = "bytes" if isinstance(value, bytes) else value.dtype.name
                raise SelectionError(
                    f"{slot.name} is "
                    f"{f'a {slot.spelled} of' if slot.spelled else 'a parameter of'} {slot.size} "
                    f"bytes, and got {what} of {len(data)}. Give it a value of its own type."
                )
            self._put(at, data)
        elif isinstance(value, int | float) and slot.size <= _POINTER:
            self._put_number(at, slot, value)
        elif value is None and slot.size == _POINTER:
            self._put(at, bytes(_POINTER))
        else:
            raise SelectionError(
                f"{slot.name} cannot take a {type(value).__name__}. Give a NumPy array, scalar or record."
            )

    def take_recorded(self, words: Mapping[int, int]) -> None:
        """By their offsets in constant bank 0."""
        for at in range(0, len(self._is_given), _WORD):
            if (word := words.get((self.base or 0) + at)) is not None:
                self._put(at, word.to_bytes(_WORD, "little")[: len(self._is_given) - at])

    def point_into_recording(self) -> None:
        """Each assumed pointer gets an address of the kind that a real run has."""
        for number, at in enumerate(sorted(self.buffer.pointers)):
            self._put(at, (_FIRST_ADDRESS + number * _ADDRESS_STEP).to_bytes(_POINTER, "little"))
        self.assumptions = [each for each in self.assumptions if each.startswith(_NUMBERS)]

    def _missing(self) -> Iterator[tuple[int, Declared]]:
        """A structure of which no file tells is taken word by word."""
        for start, whole in zip(self._starts, self.declared, strict=True):
            words = {
                at: Declared(f"{whole.name}+{at}", min(_WORD, whole.size - at), whole.origin)
                for at in range(0, whole.size, _WORD)
            }
            for within, each in (whole.fields or ({0: whole} if whole.size <= _POINTER else words)).items():
                if not any(self._is_given[start + within : start + within + each.size]):
                    yield start + within, each

    def assume_the_rest(self, count: int) -> None:
        """Each integer is `count`, and each float is 1."""
        if all(self._is_given):
            return
        numbers, pointers, base = [], [], self.base or 0
        for at, slot in self._missing():
            known = slot.type is not None
            guessed = None if known else guesses.of(self._analysis)
            is_pointer = slot.pointer or (slot.pointer is None and guessed and at + base in guessed.pointers)
            if is_pointer and at + _POINTER <= len(self._is_given):
                element = guessed.pointers.get(at + base, guessed.usual) if guessed else slot.type
                name = names.printable(slot.name)
                inner = Buffer(f"an array of {name}", None, holds=guessed.usual if guessed else F32)
                self._put(at, bytes(_POINTER), {0: Pointer(Buffer(name, None, holds=element or inner))})
                pointers.append(slot.name)
                self.assumed[at] = ""
                continue
            if guessed and at + base in guessed.wide and not any(self._is_given[at : at + _POINTER]):
                slot = slot._replace(size=min(_POINTER, len(self._is_given) - at))
            kind: Type | None = guessed.floats.get(at + base) if guessed else slot.type
            if kind and kind.is_float:
                one = int(formats.narrowed(np.ones(1), kind)[0]).to_bytes(-(-kind.bits // 8), "little")
                self._put(at, (one * slot.size)[: max(slot.size, len(one))][: len(self._is_given) - at])
                self.assumed[at] = "1.0"
            else:
                value = min(count, (1 << 8 * slot.size - 1) - 1) if slot.size > 1 else 1
                self._put(at, value.to_bytes(slot.size, "little"))
                self.assumed[at] = str(value)
            self.names |= dict.fromkeys(range(at, at + slot.size), slot.name)
            numbers.append(f"{slot.name}={self.assumed[at]}")
        if numbers:
            self.assumptions.append(f"{_NUMBERS} {_listed(numbers)}.")
        if pointers:
            self.assumptions.append(
                f"{_listed(pointers)} point{'s' * (len(pointers) == 1)} to assumed data "
                "with no bounds, so no access "
                "there is out of bounds. A float is random from 0 to 1, and an integer is its own index."
                " So indices never collide, as real ones may."
            )
