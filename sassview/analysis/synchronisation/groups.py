"""Links the waits for groups of copies or products to the members of the groups that they wait for."""

from collections.abc import Collection, Iterator

from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.schedule import groups
from sassview.analysis.schedule.scoreboards import GROUP_COUNTER, Scoreboards
from sassview.analysis.synchronisation import links
from sassview.analysis.synchronisation.links import Doubt, Kind, Link
from sassview.analysis.synchronisation.reach import Reach
from sassview.sass.instruction import ALWAYS
from sassview.sass.semantics.effects import Space, Sync, Work


def _earlier(flow: ControlFlow, row: int, wanted: Collection[int], stops: Collection[int]) -> Iterator[int]:
    """The wanted rows on any path to `row` that passes no stop."""
    first = flow.block_at(row)
    pending, seen = [(first, row)], set[int]()
    for block, end in pending:
        for at in reversed(range(flow.blocks[block].start, end)):
            if at in wanted:
                yield at
            if at in stops:
                break
        else:
            pending += [
                (each, flow.blocks[each].stop) for each in flow.predecessors[block] if each not in seen
            ]
            seen.update(flow.predecessors[block])


def of_copies(reach: Reach, boards: Scoreboards | None) -> Iterator[Link]:
    flow, code = reach.flow, reach.listing.instructions
    stores = reach.of_kind(Work.TENSOR_STORE, Work.BULK_COPY)
    for kind, closing, members in (
        (Kind.COPIES, Sync.COMMIT_COPIES, {row for row, _ in reach.of_kind(Work.COPY)}),
        (
            Kind.BULK,
            Sync.COMMIT_BULK,
            {row for row, each in stores if each.places[0].space is not Space.SHARED},
        ),
    ):
        commits = {row for row, _ in reach.of_kind(closing)}
        stops = {row for row in commits if code[row].guard == ALWAYS}
        by_commit = {row: set(_earlier(flow, row, members, stops)) for row in commits}
        for wait, effect in reach.of_kind(Sync.SCOREBOARD) if commits else ():
            if boards is None or not boards.encoded:  # then any group before it may be the one
                if possible := {at for row in _earlier(flow, wait, commits, ()) for at in by_commit[row]}:
                    yield Link(kind, (wait,), (), possible=links.rows(possible), doubt=Doubt.WHICH)
                continue
            closed = commits & {
                row for name in effect.inputs for row in boards.producers(wait, int(name[2:]))
            }
            if copies := links.rows(at for row in closed for at in by_commit[row]):
                yield Link(kind, (wait,), copies, links.rows(closed))


def of_products(reach: Reach, boards: Scoreboards | None) -> Iterator[Link]:
    for wait, _ in reach.of_kind(Sync.PRODUCTS_WAIT):
        closing = boards.producers(wait, GROUP_COUNTER) if boards else {}
        members = (at for row in closing for at in (row, *groups.members(reach.listing, reach.flow, row)))
        if closing:
            yield Link(Kind.PRODUCTS, (wait,), links.rows(members))
