"""The data behind a pointer that was not given. An element depends on its place alone."""

import numpy as np

from sassview.sass.numbers import formats
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics.types import Type

POINTER_STEP = 1 << 26  # between the targets of an array of pointers


def mixed(numbers: Array) -> Array:
    for factor in (0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93):
        numbers = (numbers ^ numbers >> 32) * np.uint64(factor)
    return numbers


def elements(kind: Type, numbers: Array, seed: int) -> Array:
    """As bytes. A float is random, from 0 to 1. An integer is its own index, so it can serve as one."""
    if kind.is_float:
        random = mixed(numbers.view(np.uint64) + np.uint64(seed + 1 << 40))
        numbers = formats.narrowed((random >> 40) / float(1 << 24), kind)
    return numbers.astype(f"<u{-(-kind.bits // 8)}").view(np.uint8)
