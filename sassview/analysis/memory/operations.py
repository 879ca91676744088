"""What the integer instructions compute. One that writes nothing here is left to `values.opaque`."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from sassview.analysis.memory import values
from sassview.analysis.memory.comparisons import compare, exact, is_wide, predicate_logic, set_predicate
from sassview.analysis.memory.operands import Execution
from sassview.analysis.memory.values import (
    WORD,
    ZERO,
    Lanes,
    Origin,
    Truth,
    Value,
    add,
    multiply,
    select,
)
from sassview.sass import registers

_DOUBLE = (1 << 64) - 1
_ONE = Value(1)


def _upper(run: Execution, low: Value, *inputs: Value) -> Value:
    """The upper word of a sum or product that is not exact. No warp is taken to straddle 4 GiB."""
    cause = values.worst((low, *inputs))
    return (
        values.fresh(cause)
        if cause and all(map(values.near, (low, *inputs)))
        else values.opaque((low, *inputs), run.row)
    )


def _sum(run: Execution, terms: list[Value], negated: int = 0) -> Value:
    """Takes the carries in, and sets those out. A negated zero carries too, since it is ~0 + 1."""
    if "X" in run.modifiers:
        terms = [*terms, *(select(run.test(at), _ONE, ZERO) for at in range(len(run.tests)))]
    total = reduce(add, terms)
    if any(each.bit is not None for each in run.results):
        if exact(*terms):
            carry = (sum(each.lanes for each in terms) + negated * (WORD + 1)) >> 32
            outcomes = [Truth.of(carry >= 1), Truth.of(carry >= 2)]
        else:
            outcomes = [values.undecided(_upper(run, total, *terms))] * 2
        for at, outcome in enumerate(outcomes):
            run.set(at, outcome)
    return total


def _negated_zeros(run: Execution, places: range) -> Lanes:
    negated = (run.unsigned(at) for at in places if run.operands[at].sign == "-")
    return sum(
        np.uint64(1) * (each.lanes == 0) if isinstance(each.lanes, np.ndarray) else each.lanes == 0
        for each in negated
    )


def _pair(run: Execution, at: int) -> Lanes:
    """None unless it is exact."""
    low, high = run.unsigned(at), run.unsigned(at, 1)
    if low.lanes is None or high.lanes is None or not exact(low, high):
        return None
    whole = high.lanes << 32 | low.lanes
    return ((whole ^ _DOUBLE) + 1) & _DOUBLE if run.operands[at].sign == "-" else whole


def _add(run: Execution) -> None:
    places = range(1, len(run.operands))
    total = _sum(run, [run.value(at) for at in places], _negated_zeros(run, places) if run.results else 0)
    if not is_wide(run):
        run.write(total)
        return
    pairs = [_pair(run, at) for at in places]
    if any(each is None for each in pairs):
        run.write(total, _upper(run, total, *(run.unsigned(at, 1) for at in places)))
    else:
        run.write(total, Value((sum(pairs) & _DOUBLE) >> 32))


def _is_modest(factor: Value) -> bool:
    """Whether it is no constant so large that a product's upper word is what counts."""
    return bool(factor.cause or not factor.uniform or np.all((factor.lanes + (1 << 20)) & WORD < 1 << 21))


def _multiply_add(run: Execution) -> None:
    a, b = run.value(1), run.value(2)
    if "WIDE" not in run.modifiers and "HI" not in run.modifiers:
        run.write(_sum(run, [multiply(a, b), run.value(3)]))
        return
    low, term, carry = add(multiply(a, b), run.value(3)), _pair(run, 3), run.test(0)
    if term is not None and a.lanes is not None and b.lanes is not None and exact(a, b, carry):
        x, y = (each if "U32" in run.modifiers else values.signed(each) for each in (a.lanes, b.lanes))
        total = ((x * y & _DOUBLE) + term + select(carry, _ONE, ZERO).lanes) & _DOUBLE
        low, high = Value(total & WORD), Value(total >> 32)
        run.set(0, Truth.of(total < term))
    elif "X" in run.modifiers:
        return
    elif "WIDE" in run.modifiers and (a.uniform or b.uniform) and _is_modest(a) and _is_modest(b):
        high = _upper(run, low, run.unsigned(3, 1))
    else:  # such as a division by a constant
        high = values.opaque((a, b, run.unsigned(3), run.unsigned(3, 1)), run.row)
    run.write(*((low, high) if "WIDE" in run.modifiers else (high,)))


def _funnel(low: Value, high: Value, bits: int, with_sign: bool = False) -> Value:
    """The low word of the pair, shifted right by 0 to 64 bits."""
    if bits >= 32:
        return values.shift_right(high, min(32, bits - 32), with_sign)
    return add(values.shift_right(low, bits), multiply(high, Value(1 << 32 - bits & WORD)))


def _scaled_add(run: Execution) -> None:
    """LEA. A negated operand is negated as a pair, before the shift."""
    bits, low = (run.operands[-1].number or 0) & 31, run.value(1)
    if "HI" not in run.modifiers:
        run.write(
            _sum(run, [multiply(low, Value(1 << bits)), run.value(2)], _negated_zeros(run, range(1, 3)))
        )
    elif run.operands[1].sign != "-":
        if "SX32" in run.modifiers:
            shifted = values.shift_right(low, 32 - bits, True)
        else:
            shifted = _funnel(
                low, values.inverse(run.unsigned(3)) if run.operands[1].sign else run.value(3), 32 - bits
            )
        run.write(_sum(run, [shifted, run.value(2)]))


def _shift(run: Execution) -> None:
    low, amount, high = (run.value(at) for at in (1, 2, 3))
    most, upper = 64 if is_wide(run) else 32, "HI" in run.modifiers
    with_sign = "S32" in run.modifiers or "S64" in run.modifiers

    def shifted(bits: int) -> Value:
        bits = bits % most if "W" in run.modifiers else min(bits, most)
        if "R" in run.modifiers:
            return _funnel(low, high, bits + 32 * upper, with_sign)
        if upper and bits <= 32:
            return _funnel(low, high, 32 - bits)
        return multiply(low, Value(1 << bits - 32 * upper & WORD))

    if amount.cause is None:
        result, amounts = ZERO, amount.lanes & 63 if "W" in run.modifiers else np.minimum(amount.lanes, 64)
        for bits in np.unique(amounts).tolist():
            result = select(Truth.of(amounts == bits), shifted(bits), result)
        run.write(result)


def _logic(run: Execution) -> None:
    result = values.logic(run.operands[4].number or 0, [run.value(at) for at in (1, 2, 3)], run.row)
    run.write(result)
    if run.results:
        run.set(0, compare(run, "NE", result, ZERO, False) | run.test(0))


def _select(run: Execution) -> None:
    run.write(
        *(select(run.test(0), run.value(1, word), run.value(2, word)) for word in range(1 + is_wide(run)))
    )


def _extreme(run: Execution) -> None:
    if is_wide(run) or not {"U32", "S32"}.issuperset(run.modifiers):
        return
    inputs = [run.value(at) for at in range(1, len(run.operands))]
    if "ADD" in run.instruction.opcode:
        inputs[:2] = [add(*inputs[:2])]
    result = inputs[0]
    for other in inputs[1:]:
        less = compare(run, "LT", result, other, "U32" not in run.modifiers)
        result = select(less ^ ~run.test(0), result, other)
    run.write(result)


def _move(run: Execution) -> None:
    words = (run.instruction.writes & ~registers.PREDICATES).bit_count()
    if len(run.operands) == 2 and not {"U8", "S8", "U16", "S16"}.intersection(run.modifiers):
        run.write(*(ZERO if run.operands[1].text == "SRZ" else run.value(1, word) for word in range(words)))


def _half_constant(run: Execution) -> None:
    """The compiler also loads a constant as -0 × 0 plus two halves."""
    texts = [each.text for each in run.operands[1:]]
    if (
        texts[:2] == ["-RZ", "RZ"]
        and len(texts) == 4
        and "N" not in texts[2] + texts[3]
        and not {"MMA"} < {*run.modifiers}
    ):
        high, low = np.array(texts[2:], np.float64).astype(np.float16).view(np.uint16).tolist()
        run.write(Value(high << 16 | low))


def _shuffle(run: Execution) -> None:
    value, lane = run.value(1), run.value(2)
    if value.uniform:
        run.write(value)
    elif (
        "IDX" in run.modifiers
        and run.operands[3].number == 31
        and value.lanes is not None
        and lane.cause is None
    ):
        index = np.broadcast_to(np.asarray(lane.lanes, np.intp) & 31, value.lanes.shape)
        run.write(
            Value(
                np.take_along_axis(value.lanes, index, 1),
                value.cause,
                value.symbol,
                value.aligned,
                value.pointers,
            )
        )
    elif "IDX" in run.modifiers and run.operands[3].number == 31 and lane.uniform:
        run.write(values.fresh(values.worst((value, lane)) or values.Cause(Origin.UNFOLLOWED, run.row)))


def _byte(run: Execution, at: int) -> int:
    """The first bit of the byte that .B1 to .B3 choose."""
    text = run.instruction.mnemonic + run.operands[at].text
    return next((8 * number for number in (1, 2, 3) if f".B{number}" in text), 0)


def _pack_predicates(run: Execution) -> None:
    mask, first = run.operands[3].number or 0, _byte(run, 2)
    result = values.logic(0xC0, [run.value(2), Value(WORD ^ mask << first), ZERO], run.row)
    for bit in registers.bits(mask & 0x7F):
        file = registers.UPRED if run.instruction.opcode.startswith("U") else registers.PRED
        test = run.predicate(file.base + bit)
        flag = (
            Value(None, test.cause._replace(origin=Origin.BOUNDS))
            if test.cause and test.varying and not test.doubtful
            else select(test, Value(1 << first + bit), ZERO)
        )
        result = add(result, flag)
    run.write(result)


def _unpack_predicates(run: Execution) -> None:
    for bit in registers.bits((run.operands[2].number or 0) & 0x7F if run.operands[2:] else 0x7F):
        flag = values.logic(0xC0, [run.value(1), Value(1 << _byte(run, 1) + bit), ZERO], run.row)
        run.written[registers.PRED.base + bit] = compare(run, "NE", flag, ZERO, False)


def _on_numbers(
    compute: Callable[..., Any], *allowed: str, floats: bool = False
) -> Callable[[Execution], None]:
    """For an operation that is followed only on exact inputs, and only with these modifiers."""

    def execute(run: Execution) -> None:
        inputs = [run.value(at) for at in range(1, len(run.operands))]
        if (
            exact(*inputs)
            and set(allowed).issuperset(run.modifiers)
            and not (floats and any(each.sign for each in run.operands[1:]))
            and ".B" not in run.instruction.text.partition(",")[2]
        ):
            with np.errstate(all="ignore"):
                result = compute(
                    run.modifiers, *(np.atleast_1d(np.asarray(each.lanes, np.int64)) for each in inputs)
                )
                result = result.astype(np.int64).astype(np.uint64) & WORD
            run.write(Value(result if result.ndim > 1 else int(result[0])))

    return execute


def _as_signed(x: Lanes) -> Lanes:
    return x - (x >> 31 << 32)


def _as_float(x: Lanes) -> Lanes:
    return x.astype(np.uint32).view(np.float32)


def _permute(_: object, a: Lanes, selectors: Lanes, b: Lanes) -> Lanes:
    result = 0
    for at in range(4):
        byte = (b << 32 | a) >> 8 * (selectors >> 4 * at & 7) & 255
        result = result | np.where(selectors >> 4 * at & 8, 255 * (byte >> 7), byte) << 8 * at
    return result


def _to_float(modifiers: tuple[str, ...], x: Lanes) -> Lanes:
    whole = x if "U32" in modifiers else _as_signed(x)
    nearest = whole.astype(np.float32)
    return np.where(
        ("RP" in modifiers) & (nearest < whole), np.nextafter(nearest, np.float32("inf")), nearest
    ).view(np.uint32)


def _to_integer(modifiers: tuple[str, ...], x: Lanes) -> Lanes:
    rounded = (np.trunc if "TRUNC" in modifiers else np.rint)(np.nan_to_num(_as_float(x).astype(float)))
    return np.clip(rounded, *((0, WORD) if "U32" in modifiers else (-(1 << 31), WORD >> 1)))


def _leading_bit(modifiers: tuple[str, ...], x: Lanes) -> Lanes:
    """Of a signed number, the highest bit that differs from the sign."""
    return np.frexp(x if "U32" in modifiers else x ^ (x >> 31) * WORD)[1] - 1


def _extend(modifiers: tuple[str, ...], x: Lanes, bits: Lanes) -> Lanes:
    top = 1 << np.minimum(bits, 32)
    return x % top if "U32" in modifiers else (x + top // 2) % top - top // 2


_OPERATIONS = {
    "IADD IADD3 VIADD": _add,
    "IMAD": _multiply_add,
    "LEA": _scaled_add,
    "SHF": _shift,
    "LOP3": _logic,
    "PLOP3": predicate_logic,
    "ISETP": set_predicate,
    "SEL": _select,
    "IMNMX VIMNMX VIMNMX3 VIADDMNMX": _extreme,
    "MOV R2UR LDC LDCU": _move,
    "HFMA2": _half_constant,
    "SHFL": _shuffle,
    "P2R P2UR": _pack_predicates,
    "R2P": _unpack_predicates,
    "PRMT": _on_numbers(_permute),
    "IABS": _on_numbers(lambda _, x: abs(_as_signed(x))),
    "SGXT": _on_numbers(_extend, "U32"),
    "BMSK": _on_numbers(lambda _, at, bits: (1 << np.minimum(bits, 32)) - 1 << np.minimum(at, 32)),
    "POPC": _on_numbers(lambda _, x: np.bitwise_count(x)),
    "FLO": _on_numbers(_leading_bit, "U32"),
    "BREV": _on_numbers(lambda _, x: sum((x >> bit & 1) << 31 - bit for bit in range(32))),
    # A division by a variable goes through these three, and then corrects its last bit.
    "I2F I2FP": _on_numbers(_to_float, "U32", "S32", "F32", "RP"),
    "MUFU": _on_numbers(lambda _, x: (1 / _as_float(x)).view(np.uint32), "RCP", floats=True),
    "F2I": _on_numbers(_to_integer, "FTZ", "U32", "TRUNC", "NTZ", floats=True),
}
OPERATIONS = {
    prefix + name: execute
    for names, execute in _OPERATIONS.items()
    for name in names.split()
    for prefix in ("", "U")
}
