"""The threads of one block of an interrupted run, by what they wait for."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from sassview.analysis.crash.reading import Reading
from sassview.binary.triple import index_text
from sassview.model.causes import spelling, waits
from sassview.model.causes.evidence import Standstill
from sassview.model.causes.waits import Held, Wait
from sassview.sass.instruction import Flow


class Group(NamedTuple):
    """`wait` is None for threads that run."""

    wait: Wait | None
    row: int
    threads: list[int]
    reading: Reading


def threads_text(threads: Iterable[int]) -> str:
    own = list(threads)
    return f"thread{'s' * (len(own) != 1)} {spelling.runs(own)}"


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


class Stalled:
    """Threads that stand at an exit count as gone."""

    def __init__(self, scene: Standstill) -> None:
        self.scene, self.groups, code = scene, list[Group](), scene.analysis.listing.instructions
        found: dict[object, Group] = {}
        for row, threads, first in scene.stands:
            wait = waits.at(scene.analysis, row)
            if wait or code[row].flow is not Flow.EXIT or code[row].conditional:
                reading = scene.reading(replace(first, fault_row=row))
                key = wait or scene.analysis.flow.innermost_loop.get(scene.analysis.flow.block_at(row)) or row
                found.setdefault(key, Group(wait, wait.row if wait else row, [], reading)).threads.extend(
                    threads
                )
        self.groups = sorted(found.values(), key=lambda each: min(each.threads))
        self.name = f"block {index_text(scene.stands[0].first.block).removesuffix(',0,0')}"

    def held(self, *kinds: Held | None) -> list[Group]:
        return [each for each in self.groups if (each.wait.held if each.wait else None) in kinds]

    @cached_property
    def exited(self) -> list[int]:
        present = {thread for each in self.groups for thread in each.threads}
        return [each for each in range(math.prod(self.scene.block or (0,))) if each not in present]

    @cached_property
    def do_all_blocks_wait(self) -> bool:
        return all(row is not None and waits.at(self.scene.analysis, row) for row in self.scene.elsewhere)

    def others(self, *own: Group) -> Iterator[str]:
        """Where the rest of the block is."""
        for each in (each for each in self.groups if not any(each is group for group in own)):
            verb = ("wait" if each.wait else "run") + "s" * (len(each.threads) == 1)
            yield f"{threads_text(each.threads)} {verb} at {self.scene.place(each.row)}"
        if self.exited:
            yield f"{threads_text(self.exited)} {'have' if self.exited[1:] else 'has'} exited"

    def rest(self, *own: Group) -> str:
        found = list(self.others(*own))
        return sentence(f"in {self.name}, {spelling.listed(found[:4])}") if found else ""
