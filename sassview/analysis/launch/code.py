"""What the estimate of a launch needs to know of one function."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from sassview.analysis.flow import loops
from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.flow.loops import Loop
from sassview.analysis.flow.purposes import NamedLoop, Purpose
from sassview.analysis.schedule.scoreboards import Scoreboards
from sassview.sass.instruction import Flow
from sassview.sass.listing import Listing

DEEPEST = 32  # loops


@dataclass(frozen=True, eq=False)
class Code:
    """One function, with its loops and the blocks that usual operands never reach."""

    name: str
    listing: Listing
    flow: ControlFlow
    scoreboards: Scoreboards
    loops: Mapping[Loop, NamedLoop]
    slow: Collection[int]

    @cached_property
    def loop_at(self) -> dict[int, Loop]:
        """By the block that heads it."""
        return {each.header: each for each in self.flow.loops}

    def in_order(self, blocks: Collection[int], header: int = -1) -> Iterator[int]:
        """Each block after those that lead to it, and the blocks of a loop together."""
        for part in reversed(list(loops.components(blocks, self.flow.successors, header))):
            own = frozenset(part)
            inner = next(
                (each for each in part if each in self.loop_at and self.loop_at[each].blocks == own), None
            )
            yield from part if inner is None or len(part) == 1 else self.in_order(own, inner)

    def exits(self, loop: Loop) -> list[int]:
        """The rows at which threads may leave it."""
        flow, code = self.flow, self.listing.instructions
        return sorted(
            flow.blocks[block][-1]
            for block in loop.blocks
            if not loop.blocks.issuperset(flow.successors[block])
            or code[flow.blocks[block][-1]].flow in (Flow.EXIT, Flow.RETURN)
        )

    @cached_property
    def settled(self) -> dict[int, bool]:
        """Whether a branch is taken, where that is assumed: operands are usual, and no wait repeats."""
        flow, found = self.flow, dict[int, bool]()
        forks = {row: targets[0] for row, targets in flow.jumps.items() if len(targets) == 1}
        forks = {row: to for row, to in forks.items() if len(flow.successors[flow.block_at(row)]) == 2}
        for row, target in forks.items() if self.slow else ():
            here, there, after = (flow.block_at(each) in self.slow for each in (row, target, row + 1))
            if not here and there != after:
                found[row] = after
        for loop, named in self.loops.items():
            if named.purpose in (Purpose.SPIN, Purpose.RETRY) and not named.on_barrier:
                for row in [each for each in self.exits(loop) if each in forks][-1:]:
                    found[row] = flow.block_at(forks[row]) not in loop.blocks
        return found
