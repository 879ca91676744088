"""Fits function names into a narrow column, keeping what tells each from its neighbours."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import compress, count
from operator import ne
from pathlib import PurePath

from sassview.binary import names
from sassview.model.function import Function
from sassview.model.units.code_unit import CodeSection

_MOST_WORDS, _MOST_SHOWN, _ALIGNED_NEIGHBOURS = 120, 24, 4
_BEFORE_A_SHAPE = re.compile(r"^[a-z]{6,}(?=\d+x\d)")


@functools.lru_cache(maxsize=1 << 10)
def _words(demangled: str) -> list[str]:
    """The parts of the name, and its template arguments at any depth, without qualifiers and casts."""
    return re.findall(r"[^\s<>,_]+", names.unqualified(names.without_signature(demangled)))[:_MOST_WORDS]


@functools.lru_cache(maxsize=1 << 10)
def _vocabulary(demangled: str) -> frozenset[str]:
    return frozenset(_words(demangled))


def _differences(own: list[str], other: list[str]) -> Iterator[int]:
    for tag, a, b, _, _ in SequenceMatcher(None, own, other, autojunk=False).get_opcodes():
        if tag != "equal":  # where only the other has a word, the one before it shows the place
            yield from range(a - (a == b), b)


def _distinguishing(demangled: str, neighbours: Sequence[str]) -> list[int]:
    """The positions of the words that differ from those of similar names.

    First comes one for each name that the earlier ones do not tell from this, the most similar's first.
    """
    own, vocabulary = _words(demangled), _vocabulary(demangled)
    similar = [other for other in dict.fromkeys(neighbours) if _words(other)[:1] == own[:1]]
    similar.sort(key=lambda other: len(vocabulary ^ _vocabulary(other)))
    needed, found = dict[int, None](), dict[int, None]()
    for rank, other in enumerate(map(_words, similar)):
        if len(other) == len(own):
            places = list(compress(count(), map(ne, own, other)))
        else:
            places = list(_differences(own, other)) if rank < _ALIGNED_NEIGHBOURS else []
        if places and needed.keys().isdisjoint(places):
            needed[places[0]] = None
        if len(found) < _MOST_SHOWN:
            found |= dict.fromkeys(places)
    return list(needed | found)


@functools.lru_cache(maxsize=1 << 12)
def _place(cubin: str) -> str:
    return names.clipped(PurePath(cubin).parent.name, 8) or cubin


_FACTS: tuple[Callable[[CodeSection], str], ...] = (
    lambda each: str(each.arch),
    lambda each: f"{each.triton.threads // 32} warps" if each.triton else "",
    lambda each: f"{each.triton.stages} stages" if each.triton and each.triton.stages else "",
    lambda each: f"{each.triton.shared / 1024:.3g} KiB" if each.triton else "",
    lambda each: _place(each.cubin),
)


def told_apart(function: Function, others: Iterable[Function]) -> str:
    """What tells a function from those of the same name, such as Triton's builds of one kernel."""
    own, found = function.section, []
    namesakes = [each.section for each in others if each.section.name == own.name and each is not function]
    for of in _FACTS:
        if (fact := of(own)) and len(alike := [each for each in namesakes if of(each) == fact]) < len(
            namesakes
        ):
            found.append(fact)
            namesakes = alike
    return "".join(f" · {each}" for each in found)


def fitted(demangled: str, neighbours: Sequence[str], most: int, fits: Callable[[str], bool]) -> str:
    """`neighbours` has the nearest first, and `most` is a bound on the characters that can fit."""
    name = names.without_signature(demangled)
    for whole in (name, names.unqualified(name)):
        if len(whole) <= most and fits(whole):
            return whole
    own, head = _words(demangled), names.unqualified(names.template(demangled))
    distinct = _distinguishing(demangled, neighbours)
    # `tilesize128x64` says no more than `128x64`.
    short = {at: _BEFORE_A_SHAPE.sub("", own[at]) for at in distinct}
    for width in range(most, 8, -2):
        if not distinct:
            name = names.shorten(demangled, width)
        else:
            chosen, room = list[int](), width - min(len(head), width // 4) - 1
            for at in distinct:
                if len(short[at]) < room or not chosen:
                    chosen.append(at)
                    room -= len(short[at]) + 1
            tail = " ".join(short[at] for at in sorted(chosen))
            if len(tail) + 5 <= width:
                name = f"{head[: width - len(tail) - 2].rstrip('_')}… {tail}"
            else:  # a name is cut in one place only
                name = f"…{tail}" if len(tail) < width else names.clipped(tail, width)
        if fits(name):
            break
    return name
