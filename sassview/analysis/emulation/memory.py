"""All memory of a run, as one array of bytes, and the way from each space's addresses into it."""

from collections.abc import Mapping

import numpy as np

from sassview.errors import SassviewError
from sassview.sass.numbers import operations
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics.effects import Space
from sassview.sass.semantics.types import Type

GLOBAL_BASE = 0x7F00_0000_0000
SHARED_WINDOW, LOCAL_WINDOW = 0x7FF1 << 32, 0x7FF2 << 32
RANK_SHIFT = 24  # above it, a shared address has its block's place in the cluster
_ALIGNMENT = 256
_UNITS = {1: np.uint8, 2: np.uint16}


class StoppedError(SassviewError):
    """The run cannot go on."""


def _aligned(size: int) -> int:
    return -(-size // _ALIGNMENT) * _ALIGNMENT


class Memory:
    """Global memory comes first, then each block's shared memory, then each thread's stack."""

    def __init__(
        self, size: int, block_of: Array, cluster: int, shared: int, stack: int, banks: Mapping[int, bytes]
    ) -> None:
        """`block_of` has each thread's block, and `cluster` is in blocks."""
        self._block_of, self._cluster, self._global = block_of, cluster, _aligned(size)
        self.shared, self.stack = _aligned(shared), _aligned(stack)
        self._stacks = self._global + (int(block_of[-1]) + 1) * self.shared
        self.bytes = np.zeros(self._stacks + len(block_of) * self.stack, np.uint8)
        self.banks = {
            bank: np.frombuffer(data.ljust(_aligned(len(data)), b"\0"), np.uint8)
            for bank, data in banks.items()
        }

    def rank(self, threads: Array) -> Array:
        return self._block_of[threads] % self._cluster

    def is_in(self, window: str, address: Array, threads: Array) -> Array:
        """Of generic addresses."""
        base = address >> 32 << 32
        if window == "global":
            return (base != SHARED_WINDOW) & (base != LOCAL_WINDOW)
        own = window != "shared" or (address - base) >> RANK_SHIFT == self.rank(threads)
        return (base == (LOCAL_WINDOW if window == "local" else SHARED_WINDOW)) & own

    def locate(self, space: Space, address: Array, threads: Array, size: int) -> Array:
        """Where in `bytes` each of these threads' addresses lies."""
        if space is Space.GENERIC:
            found = np.empty(len(threads), np.int64)
            for window, own in (("global", Space.GLOBAL), ("cluster", Space.SHARED), ("local", Space.LOCAL)):
                chosen = self.is_in(window, address, threads)
                inside = address[chosen] if own is Space.GLOBAL else address[chosen] & 0xFFFFFFFF
                found[chosen] = self.locate(own, inside, threads[chosen], size)
            return found
        offset = address.astype(np.int64)
        if space is Space.GLOBAL:
            start, offset, room = 0, offset - GLOBAL_BASE, self._global
        elif space is Space.LOCAL:
            start, room = self._stacks + threads * self.stack, self.stack
        else:
            rank, offset = np.divmod(offset, 1 << RANK_SHIFT)
            start = self._global + (self._block_of[threads] - self.rank(threads) + rank) * self.shared
            room = self.shared * (rank < self._cluster)
        if (bad := (offset < 0) | (offset + size > room)).any():
            raise StoppedError(f"The {space} address {int(address[bad.argmax()]):#x} is out of bounds.")
        return start + offset

    def read(self, at: Array, kind: Type) -> Array:
        return read(self.bytes, at, kind)

    def write(self, at: Array, value: Array, kind: Type) -> None:
        if unit := _UNITS.get(kind.bits // 8):
            self.bytes.view(unit)[_index(at, kind.bits // 8)] = value
            return
        first, words = _index(at, kind.bits // 8) * kind.words, self.bytes.view(np.uint32)
        for number, word in enumerate(operations.as_words(value, kind)):
            words[first + number] = word


def _index(at: Array, size: int) -> Array:
    if (at % size).any():
        raise StoppedError(f"An access of {size} bytes is misaligned.")
    return at // size


def read(data: Array, at: Array, kind: Type) -> Array:
    if unit := _UNITS.get(kind.bits // 8):
        return data.view(unit)[_index(at, kind.bits // 8)].astype(np.uint32)
    first, words = _index(at, kind.bits // 8) * kind.words, data.view(np.uint32)
    return operations.from_words([words[first + number] for number in range(kind.words)], kind)
