"""What the special registers and constant bank 0 hold when a kernel starts."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sassview.analysis.addresses import values
from sassview.analysis.addresses.values import WORD, ZERO, Cause, Origin, Value

Block = tuple[int, int, int]
_STACK_BITS = 4


class Word(NamedTuple):
    """Four bytes of constant bank 0."""

    name: str
    number: int | None = None
    may_point: bool = False  # whether it may be the low half of a pointer


class InitialState:
    """Without `shape_known`, `block` only gives the number of threads."""

    def __init__(
        self, block: Block, shape_known: bool, words: Mapping[int, Word], given: Mapping[str, int]
    ) -> None:
        self._words, self._given, self._shape_known = words, given, shape_known
        threads = math.prod(block)
        linear = np.arange(-(-threads // 32) * 32, dtype=np.uint64).reshape(-1, 32)
        self.active = linear < threads
        self.thread = dict(
            zip(
                "xyz",
                (linear % block[0], linear // block[0] % block[1], linear // (block[0] * block[1])),
                strict=True,
            )
        )
        lane = linear % 32
        below, own = (np.uint64(1) << lane) - 1, np.uint64(1) << lane
        masks = {"EQ": own, "LT": below, "LE": below | own, "GE": below ^ WORD, "GT": (below | own) ^ WORD}
        self._made: dict[object, Value] = {f"SR_{name}MASK": Value(mask) for name, mask in masks.items()}
        # A block's place in its cluster only sets the top bits of its shared addresses.
        self._made |= {"SR_LANEID": Value(lane), "SR_CgaCtaId": ZERO}
        self._made["SR_SWINHI"] = Value(1)  # any number will do, since only lower words make a cost

    def special(self, name: str, row: int) -> Value:
        if name not in self._made:
            self._made[name] = self._special(name, row)
        return self._made[name]

    def _special(self, name: str, row: int) -> Value:
        axis = name[-1].lower()
        if name.startswith("SR_TID."):
            return Value(self.thread[axis]) if self._shape_known else Value(None, Cause(Origin.SHAPE, row))
        if not name.startswith("SR_CTAID."):
            return values.fresh(Cause(Origin.UNFOLLOWED, row))
        number = self._given.get(index := f"blockIdx.{axis}")
        return values.fresh(Cause(Origin.BLOCK, row, index)) if number is None else Value(number & WORD)

    def constant(self, offset: int, row: int) -> Value:
        if offset not in self._made:
            name, number, may_point = self._words.get(offset) or Word("")
            cause = Cause(Origin.SHAPE if name.startswith("blockDim") else Origin.PARAMETER, row, name)
            made = (
                values.fresh(cause, _STACK_BITS if name == "stack top" else 0)
                if number is None
                else Value(number & WORD)
            )
            self._made[offset] = (
                replace(made, aligned=32, pointers=1) if may_point and number is None else made
            )
        return self._made[offset]
