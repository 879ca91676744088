"""The loops that can be written as `do { … } while`."""

import bisect
from typing import NamedTuple

from sassview.analysis.flow.control_flow import ControlFlow, EdgeKind
from sassview.sass.listing import Listing


class Braces(NamedTuple):
    """Stretches of rows that lie inside each other or apart. Each ends with a branch to its first row."""

    ends: dict[int, int]  # by the first row, which has a label
    starts: dict[int, int]
    edges: list[int]  # the rows at which the innermost one changes
    innermost: list[tuple[int, int | None]]  # from each of those on: the depth, and the last row

    def at(self, row: int) -> tuple[int, int | None]:
        return self.innermost[bisect.bisect_right(self.edges, row) - 1]


def of(listing: Listing, flow: ControlFlow) -> Braces:
    last: dict[int, int] = {}
    for source, target, kind in flow.edges:
        start, end = flow.blocks[target].start, flow.blocks[source][-1]
        if (
            kind is EdgeKind.BACK
            and start <= end
            and flow.jumps.get(end) == (start,)
            and start in listing.labels_by_row
        ):
            last[start] = max(end, last.get(start, end))
    found, stack = Braces({}, {}, [0], [(0, None)]), list[int]()
    for start in [*sorted(last), len(listing) + 1]:
        while stack and stack[-1] < start:
            found.edges.append(stack.pop() + 1)
            found.innermost.append((len(stack), stack[-1] if stack else None))
        if start in last and (not stack or last[start] < stack[-1]):
            stack.append(end := last[start])
            found.ends[start], found.starts[end] = end, start
            found.edges.append(start)
            found.innermost.append((len(stack), end))
    return found
