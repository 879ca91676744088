"""Where the lanes that a branch has parted are together again: its post-dominators, within one trip.

An edge back to a loop's header leads to a node of its own, and from there to the loop's exits. So lanes that
start another trip only count as back once they have left the loop, and the graph has no cycle.
"""

from collections.abc import Iterable, Mapping

from sassview.analysis.flow.control_flow import ControlFlow
from sassview.sass.instruction import Flow
from sassview.sass.listing import Listing
from sassview.toolchain.cancel import paced


def _without_cycles(listing: Listing, flow: ControlFlow) -> list[set[int]]:
    """The successors of the blocks, then of the loops' nodes, and last of the end, which has none."""
    repeats = {loop.header: (loop, len(flow.blocks) + at) for at, loop in enumerate(flow.loops)}
    end, following = len(flow.blocks) + len(flow.loops), list[set[int]]()
    for block, rows in paced(enumerate(flow.blocks)):
        own = {
            repeats[each][1] if each in repeats and block in repeats[each][0].blocks else each
            for each in flow.successors[block]
        }
        stops = not own or listing.instructions[rows[-1]].flow in (Flow.EXIT, Flow.RETURN)
        following.append(own | {end} if stops else own)
    for loop in paced(flow.loops, 16):
        onward = set[int]().union(*(following[each] for each in loop.blocks)) - loop.blocks
        following.append(onward - {repeats[each][1] for each in loop.blocks & repeats.keys()} or {end})
    return [*following, set()]


def common_ancestor(nodes: Iterable[int], parents: Mapping[int, int], ranks: Mapping[int, int]) -> int:
    """The nearest one in a tree, where each node ranks higher than its parent."""
    common, *others = nodes
    for other in others:
        while common != other:
            if ranks[common] > ranks[other]:
                common = parents[common]
            else:
                other = parents[other]
    return common


def _parents(following: list[set[int]]) -> dict[int, int]:
    """Each node's nearest post-dominator. A node comes after its parent."""
    end = len(following) - 1
    parents, depths = dict[int, int](), {end: 0}
    for start in paced(reversed(range(end))):
        pending = [start]
        while pending:
            if (node := pending[-1]) in depths:
                pending.pop()
            elif waiting := [each for each in following[node] if each not in depths]:
                pending += waiting
            else:
                common = common_ancestor(following[node], parents, depths)
                parents[node], depths[node] = common, depths[common] + 1
    return parents


class Joins:
    """Numbers the tree of post-dominators in preorder, so that a subtree is a range."""

    def __init__(self, listing: Listing, flow: ControlFlow) -> None:
        following = _without_cycles(listing, flow)
        parents, sizes, free = _parents(following), [1] * len(following), [1] * len(following)
        for node in reversed(parents):
            sizes[parents[node]] += sizes[node]
        self._below = [range(0)] * len(following)
        for node, parent in parents.items():
            free[node] = free[parent] + 1
            free[parent] += sizes[node]
            self._below[node] = range(free[node], free[parent])
        tests = (at for at in range(len(flow.blocks)) if at not in flow.calls)
        self._numbers = {flow.blocks[at][-1]: self._below[at].start - 1 for at in tests}

    def all_reach(self, branch: int, block: int) -> bool:
        """Whether every path from the branch in a row leads to a later block."""
        return self._numbers.get(branch, -1) in self._below[block]
