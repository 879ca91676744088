"""Numbers with unknown parts, such as `0x440 + 8 * stage`, and the operations that keep that form."""

import itertools
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sassview.analysis.synchronisation.definitions import Node
from sassview.sass.numbers import formats, operations
from sassview.sass.semantics.tree import Op

_BITWISE = (Op.AND, Op.OR, Op.XOR, Op.NOT, Op.LOGIC)
_WIDENING = (Op.CONVERT, Op.JOIN)
_LOW_BYTES = {0x210: 0, 0x654: 1}  # the selectors of a PRMT that keeps three bytes of one argument
_ALIGNMENT = 7  # the bits that are zero in the address of a barrier
_FEWEST_KEPT, _MOST_FREE = 16, 4  # bits


class Amount(NamedTuple):
    """A number plus multiples of unknowns."""

    lanes: tuple[int, ...]  # the number in each lane, or only one if all have the same
    terms: frozenset[tuple[Hashable, int]] = frozenset()  # each unknown with its factor

    @property
    def number(self) -> int | None:
        return None if self.terms or self.lanes[1:] else self.lanes[0]


def known(lanes: Sequence[int]) -> Amount:
    return Amount(tuple(lanes) if len(set(lanes)) > 1 else (lanes[0],))


def unknown(name: Hashable, factor: int = 1) -> Amount:
    return Amount((0,), frozenset({(name, factor)}))


def total(parts: Iterable[tuple[Amount, int]], mask: int) -> Amount:
    """The sum of amounts, each times a factor."""
    lanes, terms = [0], dict[Hashable, int]()
    for amount, factor in parts:
        lanes *= len(amount.lanes) // len(lanes) or 1
        lanes = [(a + b * factor) & mask for a, b in zip(lanes, itertools.cycle(amount.lanes))]
        for name, own in amount.terms:
            terms[name] = (terms.get(name, 0) + own * factor) & mask
    return Amount(known(lanes).lanes, frozenset(each for each in terms.items() if each[1]))


def computed(node: Node, cases: Sequence[Sequence[Amount]]) -> list[Amount]:
    """The node's value for each case of arguments that have no unknown part."""
    assert node.tree is not None
    width = max(len(each.lanes) for case in cases for each in case)
    columns = [
        np.array([case[at].lanes * (width // len(case[at].lanes)) for case in cases], formats.dtype(arg.type))
        for at, arg in enumerate(node.tree.args)
    ]
    with np.errstate(all="ignore"):
        results = operations.of(node.tree)(*(each.ravel() for each in columns))
    return [known(each) for each in results.astype(np.uint64).reshape(-1, width).tolist()]


def _with_low_bits(node: Node, amount: Amount, bits: int) -> Amount:
    """Above so many bits, nothing is known any more."""
    return total([(amount, 1), (unknown(node, 1 << bits), 1)], node.type.mask)


def _bitwise(node: Node, args: Sequence[Amount]) -> list[Amount]:
    ones, open_ = node.type.mask, [each for each in args if each.terms]
    extremes = [[Amount((0,)), Amount((ones,))] if each.terms else [each] for each in args]
    results = computed(node, list(itertools.product(*extremes)))
    if len(set(results)) == 1:
        return results[:1]
    low, high = results[0].number, results[-1].number
    if len(open_) > 1 or low is None or high is None:
        return [unknown(node)]
    [amount], free = open_, low ^ high
    if free == ones and low in (0, ones):  # a copy, or all bits inverted
        return [total([(amount, -1 if low else 1), (Amount((low,)), 1)], ones)]
    changed = (low | ~high) & ones & ~_ALIGNMENT | ones + 1
    if (kept := (changed & -changed).bit_length() - 1) >= _FEWEST_KEPT and not low & _ALIGNMENT:
        return [_with_low_bits(node, amount, kept)]
    # Below the least factor, the bits of the number are those of the whole.
    exact = min(factor & -factor for _, factor in amount.terms) - 1
    fixed = known([low ^ each & exact & free for each in amount.lanes])
    if (free := free & ~exact).bit_count() > _MOST_FREE:
        return [total([(fixed, 1), (unknown(node, free & -free), 1)], ones)]
    choices = [(0, 1 << bit) for bit in range(free.bit_length()) if free >> bit & 1]
    return [known([each ^ sum(bits) for each in fixed.lanes]) for bits in itertools.product(*choices)]


def applied(node: Node, args: Sequence[Amount]) -> list[Amount]:
    """The values that a node may have where an argument has an unknown part."""
    op, mask, last = node.op, node.type.mask, args[-1].number
    widths = [each.type.bits for each in node.tree.args] if node.tree else []
    if node.type.is_float or (node.tree and node.tree.args[0].type.is_float):
        return [unknown(node)]
    if op in (Op.ADD, Op.NEGATE) or (op is Op.PART and not node.detail and node.type.bits >= 32):
        return [total([(each, -1 if op is Op.NEGATE else 1) for each in args], mask)]
    if op is Op.SHIFT_LEFT and last is not None:
        return [total([(args[0], 1 << min(last, 64))], mask)]
    if op in (Op.MULTIPLY, Op.MULTIPLY_WIDE):
        amount, factor = args if last is not None else args[::-1]
        if factor.number is not None:
            return [_with_low_bits(node, total([(amount, factor.number)], mask), widths[0])]
    if op in _WIDENING and widths[0] >= 32:
        return [_with_low_bits(node, args[0], widths[0])]
    if op is Op.PERMUTE and last is not None and last & 0xFFF in _LOW_BYTES:
        return [_with_low_bits(node, args[_LOW_BYTES[last & 0xFFF]], 24)]
    return _bitwise(node, args) if op in _BITWISE else [unknown(node)]
