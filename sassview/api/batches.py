"""Groups functions so that one run of nvdisasm serves many."""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from sassview.api.function import Function, module_of
from sassview.sass.control import instruction_size

_BYTES, _FUNCTIONS = 2 << 20, 400


def of(functions: Sequence[Function]) -> list[list[Function]]:
    batches: list[list[Function]] = []
    for _, members in groupby(functions, module_of):
        room = 0
        for function in members:
            if function.code_bytes > room or len(batches[-1:] and batches[-1]) in (0, _FUNCTIONS):
                batches.append([])
                room = _BYTES
            batches[-1].append(function)
            room -= function.code_bytes
    return batches


def sample(functions: Sequence[Function], instructions: int, seed: int) -> list[Function]:
    """About so many instructions, shared evenly among the architectures and spread over their cubins."""
    shuffled = random.Random(seed).sample(list(functions), len(functions))
    by_arch: dict[str, list[Function]] = defaultdict(list)
    for function in shuffled:
        by_arch[function.arch].append(function)
    chosen, left = set(), instructions
    groups = sorted(by_arch.values(), key=lambda group: sum(function.code_bytes for function in group))
    for done, group in enumerate(groups):
        goal = left - left // (len(groups) - done)
        for function in group:
            chosen.add(function)
            left -= function.code_bytes // instruction_size(module_of(function).entry.arch.sm)
            if left <= goal:
                break
    return [function for function in functions if function in chosen]
