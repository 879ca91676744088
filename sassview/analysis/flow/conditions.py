"""The tests that decide whether a thread comes to a row."""

from typing import NamedTuple

from sassview.analysis.flow.control_flow import ControlFlow
from sassview.sass.instruction import ALWAYS, Flow
from sassview.sass.listing import Listing
from sassview.toolchain.cancel import checkpoint

_MOST = 32


class Test(NamedTuple):
    """A row that must take effect, or must not."""

    row: int
    holds: bool


def reached(flow: ControlFlow, start: int, avoided: int | None = None) -> set[int]:
    """The blocks that a path from `start` can come to, without one through `avoided`."""
    seen, left = {start}, [start]
    while left:
        left += (
            new := {each for each in flow.successors[left.pop()] if each not in seen and each != avoided}
        )
        seen |= new
    return seen


def _on_edge(listing: Listing, flow: ControlFlow, source: int, target: int) -> Test | None:
    row = flow.blocks[source][-1]
    last = listing.instructions[row]
    if not last.conditional or last.flow is Flow.NEXT or (last.flow is Flow.CALL and row not in flow.jumps):
        return None
    targets, start = flow.jumps.get(row, ()), flow.blocks[target].start
    return None if targets[1:] or targets == (row + 1,) else Test(row, start in targets)


def _dominators(flow: ControlFlow, block: int) -> list[int]:
    """The blocks on every path to this one, the nearest first. They are among those of any one path."""
    entry = next((each.entry for each in flow.routines if block in each.blocks), block)
    before, pending = {entry: entry}, [entry]
    for each in pending:
        pending += (new := [own for own in flow.successors[each] if own not in before])
        before |= dict.fromkeys(new, each)
    path = [block]
    while path[-1] != entry and path[-1] in before:
        path.append(before[path[-1]])
    place, found, farthest, seen = {each: at for at, each in enumerate(reversed(path))}, [], 0, set(path)
    for at, each in enumerate(reversed(path[1:])):
        checkpoint()
        found += [each] * (farthest <= at)
        pending = [each]
        while pending:
            for own in flow.successors[pending.pop()]:
                farthest = max(farthest, place.get(own, 0))
                pending += [own] * (own not in seen)
                seen.add(own)
    return found[::-1]


def needed(listing: Listing, flow: ControlFlow, row: int) -> list[Test]:
    """All of them held when a thread last came here, the nearest first."""
    block, found = flow.block_at(row), [Test(row, True)] * (listing.instructions[row].guard != ALWAYS)
    for fork in _dominators(flow, block):
        tests = {each: _on_edge(listing, flow, fork, each) for each in flow.successors[fork]}
        if any(tests.values()) and len(found) < _MOST:
            leading = [
                test for each, test in tests.items() if each != fork and block in reached(flow, each, fork)
            ]
            found += filter(None, leading if len(leading) == 1 else ())
    return found


def leading_to(listing: Listing, flow: ControlFlow, row: int) -> list[Test]:
    """The last test on each way to the row. Any one of them sends a thread there."""
    if listing.instructions[row].guard != ALWAYS:
        return [Test(row, True)]
    found, blocks = [], [flow.block_at(row)]
    for block in blocks:
        for source in flow.predecessors[block] if len(blocks) < _MOST else ():
            test = _on_edge(listing, flow, source, block)
            found += [test] if test else []
            blocks += [source] * (not test and source not in blocks)
    return found
