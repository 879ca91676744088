"""Finds the results that depend on memory which nothing has written.

Kernels often load such memory and then discard it. So beside each value, we keep how it would differ if that
memory held other bytes, and run twice any instruction that meets a difference. A hazard is a difference that
reaches global memory, an address or a branch.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

import numpy as np

from sassview.analysis.emulation import launch_words, memory, spaces
from sassview.analysis.emulation.hazards import Kind, Log, Words, sentence
from sassview.analysis.emulation.leaves import Compiler
from sassview.analysis.emulation.observer import Access, Manner, Observer, Step
from sassview.analysis.hazards.races import by_space
from sassview.sass import registers
from sassview.sass.numbers.compiled import Compiled
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics import effects, types
from sassview.sass.semantics.effects import Async, Branch, Hint, Load, Meaning, Set, Space, Store, Work
from sassview.sass.semantics.tree import Expr

_OTHER = 0x7B  # in every byte, it makes a large number of each float type, and no NaN
_LOCAL_FIX = "Give the local array its values first."
_SHARED_FIX = "Shared memory does not start as zeros: write it first, in every element that is used."


class _Origin(NamedTuple):
    row: int
    at: int


def _is_pure(effect: effects.Effect) -> bool:
    return isinstance(effect, Set | Load | Hint) or (
        isinstance(effect, Async) and effect.kind is Work.PRODUCT
    )


def _deciding(meaning: Meaning) -> Iterator[tuple[Expr, str]]:
    """The trees that must not differ, each with what it decides."""
    for effect in meaning.effects:
        yield from ((each.address, "makes an address from") for each in effects.places(effect))
        if not _is_pure(effect) and not isinstance(effect, Store):
            verb = "branches on" if isinstance(effect, Branch) else "uses"
            trees = effect.operands if isinstance(effect, effects.Atomic) else effects.inputs(effect)
            yield from ((each, verb) for each in trees)


class Unset:
    """A difference is the XOR of the two values."""

    def __init__(self, compiler: Compiler) -> None:
        self._compiler, self._state = compiler, compiler.state
        self._memory, self._marked = np.zeros(0, np.uint8), 0

    def begin(self) -> None:
        state, differences = self._state, self._differences()
        differences[memory.SPARE : state.memory.global_start] = _OTHER
        if state.block_shared:  # the system's own code clears only those bits of its part that it uses
            shared = differences[memory.SPARE : state.memory.local_start].reshape(-1, state.block_shared)
            shared[:, : launch_words.RESERVED * (state.sm >= 90)] = 0
            shared[:, memory.aligned(state.setup.shared) :] = 0
        self._registers: dict[int, tuple[Array, _Origin]] = {}
        self._mask, self._loaded, self._stored = 0, list[tuple[Access, _Origin]](), list[Access]()
        self._last_stored: _Origin | None = None

    def _differences(self) -> Array:
        own = self._state.memory
        if len(self._memory) < (size := len(own.bytes) if own.unset else own.global_start):
            old, self._memory = self._memory, np.zeros(size, np.uint8)
            self._memory[: len(old)] = old
        for each in own.unset[self._marked :]:
            self._memory[each] = _OTHER
        self._marked = len(own.unset)
        return self._memory

    def _parts(self, access: Access) -> Iterator[Access]:
        wanted = Space.SHARED, Space.LOCAL, *[Space.GLOBAL] * bool(self._state.memory.unset)
        return (each for each, _ in by_space(self._state, access, *wanted))

    def read(self, whole: Access, manner: Manner) -> None:
        state = self._state
        for access in self._parts(whole):
            found = memory.read(self._differences(), access.at, types.untyped(8 * access.size))
            if not np.count_nonzero(found):
                continue
            some = access.part(found.reshape(-1, len(access.at)).any(0))
            first = self._memory[some.at[0] : some.at[0] + some.size]
            fresh = _Origin(state.row, int(some.at[0] + (first != 0).argmax()))
            origin = fresh if np.isin(first, (0, _OTHER)).all() else self._last_stored or fresh
            if access.space is Space.GLOBAL or manner in (Manner.BULK, Manner.ENGINE):
                self._report(np.unique(some.threads), origin, "copies")
            elif manner is not Manner.ATOMIC:
                self._loaded.append((some, origin))

    def write(self, whole: Access, manner: Manner) -> None:
        self._stored = [whole]
        for access in self._parts(whole):
            if manner is not Manner.ATOMIC:
                self._differences().view(f"V{access.size}")[access.at // access.size] = bytes(access.size)
            elif "EXCH" in self._state.program.site(self._state.row).instruction.text:
                self.write(access, Manner.PLAIN)
            elif access.space is Space.GLOBAL:
                self.read(access, manner)

    def _report(self, threads: Array, origin: _Origin, verb: str) -> None:
        state, program = self._state, self._state.program

        def words() -> Words:
            own, who = state.memory, sentence(state.who(threads[0]))
            is_local = own.local_start <= origin.at < own.global_start
            what = "a part of the stack" if is_local else spaces.place_text(state, origin.at)
            fix = (
                _LOCAL_FIX if is_local else _SHARED_FIX if origin.at < own.local_start else "Write it first."
            )
            if origin.row == state.row:
                return Words(f"{who} reads {what}, which nothing has written.", fix)
            source = f"the load at {program.place(origin.row)} from {what}, which nothing has written"
            return Words(f"{who} {verb} a value at {program.place(state.row)} that depends on {source}.", fix)

        key = program.site(origin.row).source or origin.row
        state.report(Kind.UNINITIALISED, threads, words, state.row, origin.row, key=key)

    @contextmanager
    def _otherwise(self, bits: int) -> Iterator[None]:
        """With the other values in these registers and in what was just loaded. Nobody sees what runs."""
        state, held, own = self._state, self._state.held, self._state.memory
        own_bits = list(registers.bits(bits & self._mask))
        kept: dict[int | str, Array] = {bit: held[bit] for bit in own_bits}
        held.update({bit: held[bit] ^ self._registers[bit][0] for bit in own_bits})
        loaded = [(each.at[:, None] + np.arange(each.size)).ravel() for each, _ in self._loaded]
        at = np.concatenate(loaded) if loaded else slice(0)
        own.bytes[at] ^= self._memory[at]
        watchers = state.observer, state.log, own.before_write
        state.observer, state.log, own.before_write = Observer(), Log(), None
        try:
            yield
        finally:
            state.observer, state.log, own.before_write = watchers
            own.bytes[at] ^= self._memory[at]
            held.update(kept)

    def _origin(self, bits: int) -> _Origin:
        if self._loaded:
            return self._loaded[0][1]
        return self._registers[next(registers.bits(bits & self._mask))][1]

    def _check(self, reads: int, guard: Compiled, guards: bool, trees: list[tuple[Compiled, str]]) -> None:
        state = self._state
        state.choose(state.group)
        for tree, verb in [(guard, "branches on")] * guards + trees:
            own, where = tree(state), state.group.mask if tree is guard else state.group.mask & guard(state)
            with self._otherwise(reads):
                differs = (own != tree(state)).reshape(-1, own.shape[-1] if own.ndim > 1 else 1)
            differs = differs.any(0) if own.ndim > 1 else differs.ravel()
            if len(threads := np.flatnonzero(where & differs)):
                self._report(threads, self._origin(reads), verb)
                self._mask &= ~reads
                return

    def _follow(self, step: Step, before: dict[int | str, Array], touched: int) -> None:
        """Runs it again from the registers as they were."""
        state, origin = self._state, self._origin(touched)
        results = {bit: state.held[bit] for bit in before}
        state.held.update(before)
        with self._otherwise(touched):
            step()
            others = {bit: state.held[bit] for bit in before}
        state.held.update(results)
        for bit, value in results.items():
            assert isinstance(bit, int)
            self._mask &= ~(1 << bit)
            if np.count_nonzero(difference := (value ^ others[bit]) * state.alive.mask):
                self._registers[bit], self._mask = (difference, origin), self._mask | 1 << bit

    def _is_padding(self, access: Access, difference: Array, origin: _Origin) -> Array:
        """It is copied as it is: after bytes that are set, or from the stack to where no structure starts."""
        own = self._state.memory
        follows = (access.at % 8 != 0) & (own.local_start <= origin.at < own.global_start)
        return np.isin(difference, (0, _OTHER)).all(1) & ((difference[:, 0] == 0) | follows)

    def _follow_store(self, step: Step, reads: int) -> None:
        state, [whole] = self._state, self._stored
        at = whole.at[:, None] + np.arange(whole.size)
        own = state.memory.bytes[at]
        with self._otherwise(reads):
            step()
        difference, state.memory.bytes[at] = state.memory.bytes[at] ^ own, own
        for access, chosen in by_space(state, whole, Space.SHARED, Space.LOCAL, Space.GLOBAL):
            if not (differs := difference[chosen].any(1)).any():
                continue
            if access.space is Space.GLOBAL:
                padding = self._is_padding(access, difference[chosen], self._origin(reads))
                if len(threads := access.threads[differs & ~padding]):
                    self._report(threads, self._origin(reads), "stores")
            else:
                self._memory[at[chosen]], self._last_stored = difference[chosen], self._origin(reads)

    def wrapped(self, row: int, step: Step) -> Step:
        state, instruction = self._state, self._state.program.site(row).instruction
        meaning, held = instruction.meaning, state.held
        own = [tree for each in meaning.effects for tree in effects.inputs(each)]
        reads = sum(
            1 << bit for bit in {b for each in (meaning.guard, *own) for b in registers.bits(each.registers)}
        )
        writes = 0
        for target in (target for each in meaning.effects for target in effects.targets(each)):
            writes |= target.registers
        written, is_pure = list(registers.bits(writes)), all(map(_is_pure, meaning.effects))
        loads = is_pure and any(isinstance(each, Load | Async) for each in meaning.effects)
        stores = any(isinstance(each, Store) for each in meaning.effects)
        deciding: Callable[[], tuple[Compiled, list[tuple[Compiled, str]]]] = cache(
            lambda: (
                self._compiler(meaning.guard, row),
                [(self._compiler(tree, row), verb) for tree, verb in _deciding(meaning)],
            )
        )

        def checked() -> None:
            if not (loads or self._mask & (reads | writes)):
                step()
                return
            self._loaded, self._stored = [], []
            if self._mask & reads:
                self._check(reads, deciding()[0], not is_pure, deciding()[1])
            before: dict[int | str, Array] = {bit: held[bit] for bit in written}
            step()
            keeps = self._mask & writes and not state.everyone
            if is_pure and (self._loaded or keeps or self._mask & reads):
                self._follow(step, before, reads | writes)
            elif stores and self._stored and self._mask & reads:
                self._follow_store(step, reads)
            else:
                self._mask &= ~writes

        return checked
