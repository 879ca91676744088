"""Finds the same function in two builds."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import zip_longest

from sassview.api.function import Function

Pair = tuple[Function | None, Function | None]
# What the compiler derives from a file's path or content, and so changes from build to build.
_HASH = re.compile(r"_INTERNAL_\w+::|_GLOBAL__N_\w+")


def _stable_name(function: Function) -> str:
    name = function.demangled
    return _HASH.sub("", name) if "_INTERNAL_" in name or "_GLOBAL_" in name else name


_KEYS: tuple[Callable[[Function], object], ...] = (
    lambda f: (f.name, f.arch, f.member),
    lambda f: (_stable_name(f), f.arch),
    lambda f: (_stable_name(f), f.arch.rstrip("af?")),
)


def pairs(old: Sequence[Function], new: Sequence[Function]) -> list[Pair]:
    """In the order of the new build, and then what was removed. Namesakes pair in their order."""
    partner: dict[Function, Function] = {}
    for key in _KEYS:
        taken, groups = (
            set(partner.values()),
            defaultdict[object, tuple[list[Function], list[Function]]](lambda: ([], [])),
        )
        for side, functions in enumerate((old, new)):
            for function in functions:
                if function not in (partner if side else taken):
                    groups[key(function)][side].append(function)
        for before, after in groups.values():
            partner.update((b, a) for a, b in zip_longest(before, after) if a and b)
    taken = set(partner.values())
    return [(partner.get(f), f) for f in new] + [(f, None) for f in old if f not in taken]
