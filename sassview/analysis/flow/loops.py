"""Finds loops as nested strongly connected components.

A backward branch is not enough: a third of them only return from an out-of-line slow path.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from sassview.binary import limits
from sassview.toolchain.cancel import checkpoint


@dataclass(frozen=True, eq=False)
class Loop:
    """A strongly connected set of blocks. `blocks` includes those of the loops inside it."""

    header: int
    blocks: frozenset[int]
    depth: int  # 1 for an outermost loop
    parent: "Loop | None"


def components(nodes: Collection[int], successors: Sequence[Sequence[int]], cut: int) -> Iterator[list[int]]:
    """Tarjan's algorithm on `nodes`, without the edges into `cut`, and without recursion."""
    number: dict[int, int] = {}
    low: dict[int, int] = {}  # only of the nodes that are still on the stack
    stack: list[int] = []
    for root in sorted(nodes):
        if root in number:
            continue
        number[root] = low[root] = len(number)
        path = [(root, iter(successors[root]), len(stack))]
        stack.append(root)
        while path:
            node, rest, height = path[-1]
            for child in rest:
                if child == cut or child not in nodes:
                    continue
                if child not in number:
                    number[child] = low[child] = len(number)
                    path.append((child, iter(successors[child]), len(stack)))
                    stack.append(child)
                    break
                if child in low:
                    low[node] = min(low[node], number[child])
            else:
                path.pop()
                if low[node] < number[node]:
                    low[path[-1][0]] = min(low[path[-1][0]], low[node])
                    continue
                component = stack[height:]
                del stack[height:]
                for member in component:
                    del low[member]
                yield component


def find(
    successors: Sequence[Sequence[int]], predecessors: Sequence[Sequence[int]], entries: Collection[int]
) -> list[Loop]:
    """Every loop, each after its parent. A loop's header is the lowest of its entries."""
    loops: list[Loop] = []
    pending: list[Loop | None] = [None]
    total_blocks = 0  # limited, since it grows with the square of the nesting depth
    while pending:
        parent = pending.pop()
        nodes, cut = (parent.blocks, parent.header) if parent else (range(len(successors)), -1)
        for component in components(nodes, successors, cut):
            first = component[0]
            if len(component) == 1 and (first == cut or first not in successors[first]):
                continue
            checkpoint()
            total_blocks += len(component)
            limits.enforce(
                total_blocks, limits.LOOP_BLOCKS, "The number of blocks, summed over nested loops,"
            )
            blocks = frozenset(component)
            entry_blocks = [b for b in blocks if b in entries or not blocks.issuperset(predecessors[b])]
            loops.append(Loop(min(entry_blocks or blocks), blocks, parent.depth + 1 if parent else 1, parent))
            pending.append(loops[-1])
    return loops
