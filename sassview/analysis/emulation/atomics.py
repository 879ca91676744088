"""Atomics. Threads with the same address take turns, in the order of their numbers."""

from collections.abc import Callable

import numpy as np

from sassview.analysis.emulation import accesses
from sassview.analysis.emulation.leaves import Compiler
from sassview.analysis.emulation.memory import Memory
from sassview.analysis.emulation.observer import Manner, Step
from sassview.sass.numbers.compiled import Compiled, compiled
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics import types
from sassview.sass.semantics.effects import Atomic
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import F32, F64, Type

Update = Callable[[Array, Array], Array]  # of some indices and what they find: what they leave
_MANY = 16  # turns
_ORDER = "Atomics on one address take turns in the order of the threads. A GPU may choose another order."


def _runs(at: Array) -> tuple[Array, Array]:
    """Indices that sort the places, and where in that order each place starts."""
    order = np.argsort(at, kind="stable")
    return order, np.flatnonzero(np.diff(at[order], prepend=-1))


def in_turns(memory: Memory, at: Array, kind: Type, update: Update) -> Array:
    """Gives what each found."""
    (order, starts), found = _runs(at), memory.read(at, kind)
    ends = np.append(starts[1:], len(at))
    while len(starts):
        turn = order[starts]
        found[..., turn] = old = memory.read(at[turn], kind)
        memory.write(at[turn], update(turn, old), kind)
        starts, ends = starts[starts + 1 < ends] + 1, ends[starts + 1 < ends]
    return found


def _until_no_change(memory: Memory, at: Array, kind: Type, update: Update) -> Array:
    """As `in_turns`, where most leave memory as it is: all before the first that changes it share a turn."""
    left, found = np.argsort(at, kind="stable"), memory.read(at, kind)
    while len(left):
        places = at[left]
        found[left] = old = memory.read(places, kind)
        changes = (new := update(left, old)) != old
        earlier = np.cumsum(changes) - changes
        served = earlier == earlier[places.searchsorted(places)]
        memory.write(places[served & changes], new[served & changes], kind)
        left = left[~served]
    return found


def _running_sums(memory: Memory, at: Array, kind: Type, terms: Array) -> Array | None:
    """As `in_turns`, for many terms of few sums. None where NumPy's floats may differ from the GPU's."""
    (order, starts), found = _runs(at), memory.read(at, kind)
    if len(at) < _MANY * len(starts):
        return None
    dtype, last = {F32: np.float32, F64: np.float64}.get(kind, found.dtype), []
    for run in np.split(order, starts[1:]):
        own = np.append(found[run[:1]], terms[run]).view(dtype)
        sums = np.add.accumulate(own, dtype=dtype)
        sizes = np.abs(np.append(own, sums)) if kind.is_float else None
        if sizes is not None and not ((sizes == 0) | (sizes >= np.finfo(own.dtype).tiny)).all():
            return None
        found[run] = sums[:-1].view(found.dtype)
        last.append(sums[-1:].view(found.dtype))
    memory.write(at[order[starts]], np.concatenate(last), kind)
    return found


def atomic(compiler: Compiler, effect: Atomic, row: int) -> Step:
    state, address = compiler.state, compiler(effect.place.address, row)
    when, kind = effect.when and compiler(effect.when, row), types.untyped(8 * effect.place.size)
    results = [(state.setter(each.target), compiler(each.value, row)) for each in effect.results]
    name, element = effect.reduction or ("", None)
    sums = element if name == "ADD" and element and element.bits == kind.bits >= 32 else None
    term, leaves = compiler(effect.operands[0], row) if sums else None, list[Compiled]()
    seldom = name in ("CAS", "CAST", "MIN", "MAX", "AND", "OR") and kind.kind != "v"

    def leaf(node: Expr, *_: Compiled) -> Compiled:
        """Of a turn, which is its indices, what they find, and the leaves' values."""
        if node.op is Op.OLD:
            return lambda turn: turn[1]
        number = len(leaves)
        leaves.append(compiler(node, row))
        return lambda turn: turn[2][number][..., turn[0]]

    stored = compiled(effect.stored, leaf)

    def step() -> None:
        threads = np.flatnonzero(state.active & when(state)) if when else state.chosen.numbers
        access = accesses.reach(state, effect.place, address(state), threads, "updates")
        state.observer.write(access, Manner.ATOMIC)
        state.polled |= name in ("CAS", "EXCH") or state.memory.still
        own, found = [state.of(threads, each(state)) for each in leaves], None

        def update(turn: Array, old: Array) -> Array:
            return np.broadcast_to(stored((turn, old, own)), old.shape)

        if sums and term and len(threads):
            found = _running_sums(state.memory, access.at, sums, state.of(threads, term(state)))
        if found is None:
            found = (_until_no_change if seldom else in_turns)(state.memory, access.at, kind, update)
        state.old = state.spread(threads, found)
        for setter, value in [(setter, each(state)) for setter, each in results]:
            setter(value)

    state.notes[_ORDER] = None
    return step
