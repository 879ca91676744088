"""Which functions of a cubin call which, across sections, as .nv.callgraph records it."""

import struct
from collections import defaultdict

from sassview.binary.cubin.cubin import Cubin

# A pair with one of these in second place starts a list.
_CALLS, _ADDRESS_TAKEN, _INDIRECT_CALLS = -1, -2, -3


def _lists(cubin: Cubin, names: list[str]) -> dict[int, list[tuple[str, int]]] | None:
    if not (data := cubin.section(".nv.callgraph")) or len(data) % 8:
        return None
    lists, current = defaultdict[int, list[tuple[str, int]]](list), 0
    for symbol, value in struct.iter_unpack("<Ii", data):
        if value < 0:
            current = value
        elif symbol >= len(names) or (current == _CALLS and value >= len(names)):
            return None
        else:
            lists[current].append((names[symbol], value))
    return lists


def pointer_callers(cubin: Cubin) -> set[str] | None:
    """The functions that call through a pointer. None if the cubin does not record that."""
    lists = _lists(cubin, [each.name for each in cubin.symbols()])
    return None if lists is None else {caller for caller, _ in lists[_INDIRECT_CALLS]}


def callees(cubin: Cubin) -> dict[str, set[str]] | None:
    """By the caller's name. A call through a pointer may reach any function whose address is taken.

    An empty name stands for one in another file. None if the cubin has no such record, or a damaged one.
    """
    names = [each.name for each in cubin.symbols()]
    if (lists := _lists(cubin, names)) is None:
        return None
    found = defaultdict[str, set[str]](set)
    for caller, callee in lists[_CALLS]:
        found[caller].add(names[callee])
    taken = {name for name, _ in lists[_ADDRESS_TAKEN]}
    for caller, _ in lists[_INDIRECT_CALLS]:
        found[caller] |= taken if cubin.linked else {*taken, ""}  # another file may add a target
    return dict(found)
