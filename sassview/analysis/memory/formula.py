"""Writes the known part of an address as a formula of the thread index, if a short one fits every thread."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from sassview.analysis.addresses.values import Lanes
from sassview.analysis.memory.accesses import Sample

_MOST_TERMS, _LARGEST_DIVISOR = 6, 66


class _Field(NamedTuple):
    """Some neighbouring bits of one axis of the thread index."""

    axis: str
    first: int
    bits: int
    factor: int

    def text(self, top: int) -> str:
        name = f"tid.{self.axis}" + (f" / {1 << self.first}" if self.first else "")
        return name + (f" % {1 << self.bits}" if top >> self.first + self.bits else "")


def _term(factor: int, name: str) -> str:
    name = f"({name})" if " " in name and factor != 1 else name
    return name if factor == 1 else f"{factor} × {name}"


def _sum(columns: Mapping[str, Lanes], addresses: Lanes) -> tuple[list[int], int] | None:
    """The whole factors and the constant, if there are any."""
    matrix = np.column_stack([*columns.values(), np.ones_like(addresses)])
    factors = np.rint(np.linalg.lstsq(matrix.astype(float), addresses.astype(float))[0]).astype(np.int64)
    return (factors[:-1].tolist(), int(factors[-1])) if (matrix @ factors == addresses).all() else None


def _fields(bits: list[tuple[str, int, int]]) -> list[_Field]:
    """Joins bits whose factors double from one to the next."""
    fields: list[_Field] = []
    for axis, bit, factor in bits:
        at = next(
            (
                at
                for at, f in enumerate(fields)
                if (f.axis, f.first + f.bits, f.factor << f.bits) == (axis, bit, factor)
            ),
            None,
        )
        if at is not None:
            fields[at] = fields[at]._replace(bits=fields[at].bits + 1)
        elif factor:
            fields.append(_Field(axis, bit, 1, factor))
    return fields


def _candidates(thread: Mapping[str, Lanes], addresses: Lanes) -> Iterator[tuple[str, list[str], int]]:
    """The operator, the terms and the constant."""
    plain = {f"tid.{axis}": index for axis, index in thread.items() if np.ptp(index)}
    tops = {axis: int(index.max()) for axis, index in thread.items()}
    bits = {
        (axis, bit): index >> bit & 1
        for axis, index in thread.items()
        for bit in range(tops[axis].bit_length())
    }
    bits = {key: column for key, column in bits.items() if np.ptp(column)}
    if found := _sum(plain, addresses):
        yield " + ", [_term(*each) for each in zip(found[0], plain, strict=True) if each[0]], found[1]
    if found := _sum({str(key): column for key, column in bits.items()}, addresses):
        fields = _fields([(*key, factor) for key, factor in zip(bits, found[0], strict=True)])
        yield " + ", [_term(each.factor, each.text(tops[each.axis])) for each in fields], found[1]
    for divisor in range(3, min(_LARGEST_DIVISOR, tops["x"] + 1)):
        parts = {f"tid.x % {divisor}": thread["x"] % divisor, f"tid.x / {divisor}": thread["x"] // divisor}
        parts |= {name: index for name, index in plain.items() if name != "tid.x"}
        if found := _sum(parts, addresses):
            yield " + ", [_term(*each) for each in zip(found[0], parts, strict=True) if each[0]], found[1]
    offsets, flips = addresses - addresses[0], []
    for key, column in bits.items():
        alone = np.flatnonzero((column == 1) & (sum(bits.values()) == 1))
        if not len(alone):
            return
        flips.append((key, int(offsets[alone[0]])))
    if (
        all(mask >= 0 for _, mask in flips)
        and (np.bitwise_xor.reduce([bits[key] * mask for key, mask in flips]) == offsets).all()
    ):
        fields = _fields(
            [(*key, 1 << bit) for key, mask in flips for bit in range(mask.bit_length()) if mask >> bit & 1]
        )
        yield " ^ ", [_term(each.factor, each.text(tops[each.axis])) for each in fields], int(addresses[0])


def of(sample: Sample, thread: Mapping[str, Lanes]) -> str | None:
    if sample.address.lanes is None or not sample.lanes.any():
        return None
    lanes = sample.numbers[sample.lanes]
    addresses = lanes.astype(np.uint32).view(np.int32).astype(np.int64)
    active = {axis: index[sample.lanes].astype(np.int64) for axis, index in thread.items()}
    for operator, terms, constant in _candidates(active, addresses):
        if len(terms) <= _MOST_TERMS:
            varying = operator.join(terms)
            parts = [
                "base" if sample.address.cause else "",
                f"({varying})" if "^" in varying else varying,
                str(constant or ""),
            ]
            return " + ".join(filter(None, parts)).replace("+ -", "− ") or "0"
    return None
