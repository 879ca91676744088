"""Which warps of a block may run each basic block, as far as branches on threadIdx.x tell."""

from collections import defaultdict

from sassview.analysis.flow.control_flow import row_reached
from sassview.analysis.synchronisation.possible_values import WARP, PossibleValues
from sassview.sass.instruction import Flow
from sassview.sass.semantics.effects import Branch
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import PRED, U32


def _tables(values: PossibleValues, row: int, branch: Branch, everyone: int) -> dict[int, int] | None:
    """By the first row of each target of a jump through a table, the warps that may go there."""
    listing = values.definitions.listing
    named = [each for each in branch.target.nodes() if each.op is Op.REGISTER] if branch.target else []
    if len(named) != 1:
        return None
    found = defaultdict[int, int](int)
    targets = values.definitions.flow.jumps.get(row, ())
    for case in values.of(row, named[0]._replace(type=U32)):
        offset = case.amount.number
        target = None if offset is None else row_reached(listing, listing.base + offset)
        # A value that the table of roles holds, and that leads nowhere, is turned away by an earlier test.
        is_refused = len(case.choices) > 1 and WARP in case.choices
        for each in [target] if target in targets else () if is_refused else targets:
            found[each or 0] |= case.warps(everyone)
    return found or None


def _exits(values: PossibleValues, block: int, everyone: int) -> dict[int, int]:
    """By each block that may follow, the warps that may go on to it."""
    flow, listing = values.definitions.flow, values.definitions.listing
    row = flow.blocks[block][-1]
    last, following = listing.instructions[row], flow.successors[block]
    found = dict.fromkeys([*following, *([flow.calls[block]] if block in flow.calls else ())], everyone)
    if last.flow is Flow.NEXT or block in flow.calls or not (last.conditional or following[1:]):
        return found
    branch = next((each for each in last.meaning.effects if isinstance(each, Branch)), None)
    if branch is None:
        return found
    if not last.conditional:
        table = _tables(values, row, branch, everyone)
        return {each: table.get(flow.blocks[each].start, 0) for each in following} if table else found
    ways = [0, 0]
    for case in values.of(row, Expr(Op.AND, PRED, (last.meaning.guard, branch.when))):
        for taken in (0, 1) if case.amount.terms else set(case.amount.lanes):
            ways[taken] |= case.warps(everyone)
    targets = flow.jumps.get(row, ())
    return {
        each: ways[1] * (flow.blocks[each].start in targets) | ways[0] * (each == block + 1)
        for each in following
    }


def by_block(values: PossibleValues, warps: int) -> list[int]:
    """A mask for each block. It is 0 where no warp gets."""
    flow, everyone = values.definitions.flow, (1 << warps) - 1
    if flow.unknown_jumps:
        return [everyone] * len(flow.blocks)
    masks, exits = [0] * len(flow.blocks), dict[int, dict[int, int]]()
    masks[0], pending = everyone, [0]
    while pending:
        block = pending.pop()
        if block not in exits:
            exits[block] = _exits(values, block, everyone)
        for other, allowed in exits[block].items():
            if masks[block] & allowed & ~masks[other]:
                masks[other] |= masks[block] & allowed
                pending.append(other)
    return masks


def numbers(mask: int) -> list[int]:
    return [each for each in range(mask.bit_length()) if mask >> each & 1]
