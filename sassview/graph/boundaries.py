"""The edges into and out of a set of blocks, and whether the set can be drawn as one box.

A reader joins any arrow into a box to any arrow out of it. So blocks share a box only if control gets
through it from each block that leads in to each block that it leads to. Then every drawn path exists.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sassview.analysis.flow.control_flow import ControlFlow, Edge, EdgeKind

_START = Edge(-1, 0, EdgeKind.TAKEN)  # the function's caller


class Boundary(NamedTuple):
    """A call enters its callee, but does not leave its caller: control comes back."""

    entering: frozenset[Edge] = frozenset()
    leaving: frozenset[Edge] = frozenset()

    @property
    def entries(self) -> set[int]:
        return {edge.target for edge in self.entering}

    @property
    def called(self) -> bool:
        return any(edge.kind is EdgeKind.CALL for edge in self.entering)


def of_blocks(flow: ControlFlow) -> list[Boundary]:
    entering: list[list[Edge]] = [[] for _ in flow.blocks]
    leaving: list[list[Edge]] = [[] for _ in flow.blocks]
    entering[0].append(_START)
    for edge in flow.edges:
        if edge.source != edge.target:
            entering[edge.target].append(edge)
            if edge.kind is not EdgeKind.CALL:
                leaving[edge.source].append(edge)
    return [Boundary(frozenset(a), frozenset(b)) for a, b in zip(entering, leaving, strict=True)]


def around(parts: Sequence[Boundary]) -> Boundary:
    entering = frozenset[Edge]().union(*(part.entering for part in parts))
    leaving = frozenset[Edge]().union(*(part.leaving for part in parts))
    return Boundary(entering - leaving, leaving - entering)


def is_passable(parts: Sequence[Boundary]) -> bool:
    """Whether parts that can each be a box can be one together, without going round a loop."""
    whole = around(parts)
    targets = {edge.target for edge in whole.leaving}
    if not targets:
        return True
    holder = {edge: number for number, part in enumerate(parts) for edge in part.entering}
    entered: dict[int, set[int]] = {}
    for edge in whole.entering:
        entered.setdefault(edge.source, set()).add(holder[edge])
    for first in set(map(frozenset, entered.values())):
        seen, pending, reached = set(first), list(first), set()
        while pending:
            for edge in parts[pending.pop()].leaving:
                if (number := holder.get(edge)) is None:
                    reached.add(edge.target)
                elif number not in seen and edge.kind is not EdgeKind.BACK:
                    seen.add(number)
                    pending.append(number)
        if reached != targets:
            return False
    return True


def common_callees(flow: ControlFlow, boundary: Boundary, members: Collection[int]) -> set[int]:
    """The subroutines that these blocks can call whichever way they are entered."""
    callees = {flow.calls[block] for block in members if block in flow.calls}
    entered: dict[int, set[int]] = {}
    for edge in boundary.entering if callees else ():
        if edge.source not in members:
            entered.setdefault(edge.source, set()).add(edge.target)
    for first in set(map(frozenset, entered.values())):
        seen, pending = set(first), list(first)
        while pending:
            fresh = [
                block for block in flow.successors[pending.pop()] if block in members and block not in seen
            ]
            seen.update(fresh)
            pending += fresh
        callees &= {flow.calls.get(block) for block in seen}
    return callees
