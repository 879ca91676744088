"""Shows a register as the code uses it: as an address, an integer, a float, a pair of halves, or bits."""

import itertools
import math
import struct
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from sassview.analysis.flow import writers
from sassview.analysis.flow.control_flow import ControlFlow
from sassview.sass import registers
from sassview.sass.instruction import ALWAYS, Instruction
from sassview.sass.listing import Listing
from sassview.sass.semantics.effects import Async
from sassview.sass.semantics.entry import Action
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import BF16, F16, F32, F64, PRED, TF32, Type

_LIKELY_BITS = 1 << 29  # a larger integer is more likely half an address
_AHEAD = 400  # instructions that are searched for a use
_MOST_COPIES = 4
_SMALL, _USUAL, _LITERAL_DIGITS, _ROUND_DIGITS = 1 << 24, 1e31, 6, 4


class Form(StrEnum):
    """How a register's bits are read."""

    ADDRESS = "address"
    DOUBLE = "double"
    FLOAT = "float"
    HALVES = "half pair"
    BFLOATS = "bfloat pair"
    INTEGER = "integer"
    HEX = "hex"
    TRUTH = "predicate"

    @property
    def is_pair(self) -> bool:
        return self in (Form.ADDRESS, Form.DOUBLE)


_FLOATS = {F64: Form.DOUBLE, F32: Form.FLOAT, TF32: Form.FLOAT, F16: Form.HALVES, BF16: Form.BFLOATS}
_ON_BITS = (Op.LOGIC, Op.PERMUTE, Op.BALLOT, Op.REVERSE_BITS, Op.COUNT_BITS, Op.AND, Op.OR)
_PASSING = (Op.REGISTER, Op.NUMBER, Op.CONSTANT, Op.SELECT, Op.SHUFFLE, Op.FIRST)
_NUMBERS = {
    Form.DOUBLE: ("<f8", 1),
    Form.FLOAT: ("<f4", 1),
    Form.HALVES: ("<f2", 2),
    Form.BFLOATS: ("<f4", 2),
}


class Shown(NamedTuple):
    """A register's value in words. A pair stands at its low register."""

    name: str
    text: str
    form: Form


def _by_type(kind: Type) -> Form | None:
    return _FLOATS.get(kind) or (Form.INTEGER if kind.kind in "us" else Form.HEX if kind == PRED else None)


def _is_pointer_sum(node: Expr) -> bool:
    return node.op is Op.ADD and any(each.op is Op.MULTIPLY_WIDE for each in node.args)


def _as_read(instruction: Instruction, bit: int) -> Form | None:
    for place in instruction.meaning.places:
        if place.address.registers >> bit & 1:
            return Form.ADDRESS if place.address.type.bits > 32 else Form.HEX
    for node in instruction.meaning.nodes():
        for own in (each for each in node.args if each.op is Op.REGISTER and each.registers >> bit & 1):
            if node.op in _ON_BITS or _is_pointer_sum(node):
                return Form.HEX if node.op in _ON_BITS else Form.ADDRESS
            return _by_type(node.type if node.op is Op.PART else own.type)
    return None


def _as_written(instruction: Instruction, bit: int) -> Form | None:
    for effect in instruction.meaning.effects:
        if isinstance(effect, Async) and effect.product:
            return _by_type(effect.product.d)
    if (value := instruction.meaning.value_of(bit)) is None:
        return None
    if _is_pointer_sum(value) or (value.op is Op.CONSTANT and value.type.bits == 64):
        return Form.ADDRESS
    if value.op in _ON_BITS or (value.op in _PASSING and not value.type.is_float):
        return Form.HEX if value.op in _ON_BITS else None
    return _by_type(
        value.detail.d if value.op is Op.MMA else value.args[0].type if value.op is Op.JOIN else value.type
    )


def _copied(instruction: Instruction) -> int | None:
    """The register of which it makes a plain copy."""
    source = instruction.meaning.copied
    return source.detail if source and source.type.bits == 32 else None


def _is_literal(instruction: Instruction) -> bool:
    return instruction.meaning.operation is Op.NUMBER


def _is_untyped(instruction: Instruction) -> bool:
    """Whether it only loads or passes on a value."""
    return instruction.does(Action.LOAD) or instruction.meaning.operation in _PASSING


def _by_next_use(listing: Listing, row: int, bit: int) -> Form | None:
    """Of the register, or of a copy."""
    holders = 1 << bit
    for instruction in listing.instructions[row : row + _AHEAD]:
        if not (instruction.reads & holders or instruction.writes & holders):
            continue
        read = list(registers.bits(instruction.reads & holders))
        if read and _copied(instruction) in read:
            holders |= instruction.writes
            continue
        if form := next(filter(None, (_as_read(instruction, each) for each in read)), None):
            return form
        if instruction.guard == ALWAYS and not (holders := holders & ~instruction.writes):
            break
    return None


def _makers(listing: Listing, flow: ControlFlow, row: int, bit: int, depth: int = 0) -> Iterator[Instruction]:
    """The instructions that may have made its value, looking through copies."""
    for at in writers.of(listing, flow, row, 1 << bit):
        if (source := _copied(listing.instructions[at])) is None:
            yield listing.instructions[at]
        elif depth < _MOST_COPIES:
            yield from itertools.islice(_makers(listing, flow, at, source, depth + 1), _MOST_COPIES)


def form_at(listing: Listing, flow: ControlFlow, row: int, bit: int, held: Mapping[int, int]) -> Form:
    """By the next instruction that reads it as something, or else by the one that made it.

    What is only moved and stored has no type in the code, so it gets the one in which it is a round number.
    """
    if registers.PREDICATES >> bit & 1:
        return Form.TRUTH
    if form := _by_next_use(listing, row, bit):
        return form
    makers = list(_makers(listing, flow, row, bit))
    typed = (_as_written(each, bit) for each in makers if not _is_literal(each))
    form = next(filter(None, typed), Form.HEX)
    if form not in (Form.HEX, Form.ADDRESS) or not all(map(_is_untyped, makers)):
        return form
    literal = bool(makers) and all(map(_is_literal, makers))
    low, whole = bit & ~1, 3 << (bit & ~1)
    use = _reader(listing.instructions[row : row + _AHEAD], bit) or _reader(
        listing.instructions[max(0, row - _AHEAD) : row][::-1], bit
    )
    if use is None or not use.moves_data or bit not in held:
        return Form.INTEGER if literal and _is_small(held.get(bit, _LIKELY_BITS)) else form
    is_pair = use.reads & whole == whole and use.access_bytes >= 8 and {low, low + 1} <= held.keys()
    pair = (held[low], held[low + 1]) if is_pair else None
    return _roundest(held[bit], pair, _LITERAL_DIGITS if literal else _ROUND_DIGITS) or form


def _reader(code: Iterable[Instruction], bit: int) -> Instruction | None:
    """The first, unless the register is written before that."""
    first = next((each for each in code if (each.reads | each.writes) >> bit & 1), None)
    return first if first and first.reads >> bit & 1 else None


def _is_small(number: int) -> bool:
    return min(number, (1 << 32) - number) < _SMALL


def _digits(form: Form, number: int) -> float:
    """The significant digits of a number in that form, if it has a usual magnitude."""
    data = number.to_bytes(8, "little")
    if form is Form.BFLOATS:
        data = b"\0\0" + data[:2] + b"\0\0" + data[2:4]
    kind, count = _NUMBERS[form]
    parts = np.frombuffer(data, kind, count)
    if form is Form.FLOAT and np.isinf(parts[0]):
        return 1
    if not all(not each or 1 / _USUAL < abs(float(each)) < _USUAL for each in parts):
        return math.inf
    exact = parts if count == 1 else parts.astype(np.float64)  # any half is short at its own precision
    return sum(len(np.format_float_scientific(abs(each)).partition("e")[0]) - 1 for each in exact)


def _roundest(number: int, pair: tuple[int, int] | None, most_digits: int) -> Form | None:
    if pair and pair[1]:
        as_floats = max(_digits(Form.FLOAT, each) for each in pair)
        if _digits(Form.DOUBLE, pair[1] << 32 | pair[0]) <= min(as_floats, most_digits):
            return Form.DOUBLE
    if not number:
        return (
            Form.FLOAT
            if pair and any(pair) and _roundest(max(pair), None, most_digits) is Form.FLOAT
            else None
        )
    if _is_small(number):
        return Form.INTEGER if not pair or all(map(_is_small, pair)) else None
    form = min((Form.FLOAT, Form.HALVES, Form.BFLOATS), key=lambda each: _digits(each, number))
    if _digits(Form.FLOAT, number) <= _ROUND_DIGITS:
        return Form.FLOAT
    return form if _digits(form, number) <= most_digits else None


def text(form: Form, number: int) -> str:
    data = number.to_bytes(8, "little")
    match form:
        case Form.DOUBLE:
            return repr(struct.unpack("<d", data)[0])
        case Form.FLOAT:
            return str(np.frombuffer(data, np.float32)[0])
        case Form.HALVES:
            return "({:.4g}, {:.4g})".format(*struct.unpack_from("<2e", data))
        case Form.BFLOATS:
            return "({:.3g}, {:.3g})".format(*struct.unpack("<2f", b"\0\0" + data[:2] + b"\0\0" + data[2:4]))
        case Form.INTEGER:
            signed = struct.unpack_from("<i", data)[0]
            return str(signed) if abs(signed) < _LIKELY_BITS else hex(number)
        case Form.TRUTH:
            return "true" if number else "false"
    return hex(number)


def shown(form: Form, bit: int, held: Mapping[int, int]) -> Shown | None:
    """None for a register with no value. The upper half of a pair is only bits."""
    if bit not in held:
        return None
    name = registers.NAMES[bit]
    if form.is_pair and not bit & 1 and bit + 1 in held:
        return Shown(f"{name}.64", text(form, held[bit + 1] << 32 | held[bit]), form)
    form = Form.HEX if form.is_pair else form
    return Shown(name, text(form, held[bit]), form)


def odd_lanes(numbers: Mapping[int, int]) -> set[int]:
    """The few lanes that break the others' pattern, which is one value or an even step from lane to lane."""
    lanes = sorted(numbers)
    steps = Counter((numbers[b] - numbers[a]) // (b - a) for a, b in itertools.pairwise(lanes))
    if len(lanes) < 4:
        return set()
    step = steps.most_common(1)[0][0]
    [(usual, count)] = Counter(numbers[lane] - step * lane for lane in lanes).most_common(1)
    return (
        {lane for lane in lanes if numbers[lane] - step * lane != usual}
        if 4 * count >= 3 * len(lanes)
        else set()
    )
