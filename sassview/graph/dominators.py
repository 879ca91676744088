"""Dominators of an acyclic graph, and the chains of single-entry segments that they form."""

import bisect
import heapq
from collections.abc import Mapping
from dataclasses import dataclass

from sassview.analysis.flow.joins import common_ancestor

ROOT = -1  # a virtual predecessor of every node that has none


@dataclass(frozen=True)
class DominatorTree:
    """The children of a node are the nodes that it immediately dominates."""

    order: list[int]  # topological, ROOT first
    children: Mapping[int, list[int]]  # each list in that order
    # The child that continues the chain: the heaviest with no edge from its subtree into a sibling's.
    continuation: Mapping[int, int]


def _topological(successors: Mapping[int, set[int]], predecessors: Mapping[int, list[int]]) -> list[int]:
    waiting = {node: len(earlier) for node, earlier in predecessors.items()}
    ready, order = sorted(node for node, count in waiting.items() if not count), []
    while ready:
        order.append(heapq.heappop(ready))
        for successor in successors[order[-1]]:
            waiting[successor] -= 1
            if not waiting[successor]:
                heapq.heappush(ready, successor)
    return order


def build(successors: Mapping[int, set[int]], weights: Mapping[int, int]) -> DominatorTree:
    predecessors: dict[int, list[int]] = {node: [] for node in successors}
    for node, following in successors.items():
        for successor in following:
            predecessors[successor].append(node)
    order = [ROOT, *_topological(successors, predecessors)]
    rank = {node: position for position, node in enumerate(order)}
    parent: dict[int, int] = {}
    children: dict[int, list[int]] = {node: [] for node in order}
    for node in order[1:]:
        # Latest first, so that a long chain with a common exit is climbed only once.
        earlier = sorted(predecessors[node], key=rank.__getitem__, reverse=True) or [ROOT]
        common = parent[node] = common_ancestor(earlier, parent, rank)
        children[common].append(node)

    preorder: dict[int, int] = {}
    pending = [ROOT]
    while pending:
        node = pending.pop()
        preorder[node] = len(preorder)
        pending += reversed(children[node])
    enter_sibling = set()
    for node, following in successors.items():
        for successor in following:
            if parent[successor] != node:
                siblings = children[parent[successor]]
                enter_sibling.add(
                    siblings[bisect.bisect_right(siblings, preorder[node], key=preorder.__getitem__) - 1]
                )

    weight, continuation = {ROOT: 0, **weights}, {}
    for node in reversed(order):
        weight[node] += sum(weight[child] for child in children[node])
        if candidates := [child for child in children[node] if child not in enter_sibling]:
            continuation[node] = max(candidates, key=weight.__getitem__)
    return DominatorTree(order, children, continuation)
