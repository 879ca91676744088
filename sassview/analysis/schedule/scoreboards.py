"""The six scoreboards and gsb0: where each is outstanding, and which producers a wait depends on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from sassview.analysis.flow import paths
from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.schedule import groups
from sassview.sass.control import SCOREBOARDS
from sassview.sass.instruction import Instruction
from sassview.sass.listing import Listing
from sassview.sass.semantics.effects import Barrier, Sync
from sassview.toolchain.cancel import paced

# Warpgroup multiplies have a counter of their own, which the text names and the control bits do not.
GROUP_COUNTER = SCOREBOARDS
HARDWARE = (1 << SCOREBOARDS) - 1
_ALL = HARDWARE | 1 << GROUP_COUNTER
_UNLIMITED = -1


@dataclass(frozen=True, eq=False)
class Scoreboards:
    """The scoreboards that each row sets, waits for and has outstanding, as bit masks.

    An instruction waits before it issues, and sets its scoreboards after.
    """

    sets: Sequence[int]
    clears: Sequence[int]  # waits for zero
    allowances: Mapping[int, tuple[int, int]]  # row of a DEPBAR.LE: its scoreboard, and how many may remain
    before: Sequence[int]
    after: Sequence[int]
    encoded: bool  # if not, the six scoreboards are unknown, and only gsb0 is followed
    _flow: ControlFlow
    _predecessors: Sequence[Sequence[int]]

    @cached_property
    def waits(self) -> Sequence[int]:
        waits = list(self.clears)
        for row, (number, _) in self.allowances.items():
            waits[row] |= 1 << number
        return waits

    @cached_property
    def has_groups(self) -> bool:
        return any(mask >> GROUP_COUNTER for mask in {*self.sets, *self.waits})

    def producers(self, row: int, number: int) -> dict[int, int]:
        """The rows that the wait at `row` depends on, each with its shortest distance in instructions."""
        if not self.waits[row] >> number & 1:
            return {}
        return self.outstanding(row, number, 0 if self.clears[row] >> number & 1 else self.allowances[row][1])

    def outstanding(self, row: int, number: int, skip: int = 0) -> dict[int, int]:
        """The producers that may still hold a scoreboard before `row`, with their distances."""
        found: dict[int, int] = {}
        for at, distance in self.holders(row, number, skip):
            found[at] = min(found.get(at, distance), distance)
        return found

    def holders(self, row: int, number: int, skip: int = 0) -> Iterator[tuple[int, int]]:
        """The same as they are found, and again by each shorter way.

        Walks back along every path. `skip` counts the newest producers, which a DEPBAR.LE lets
        remain; `room` is how many producers an earlier DEPBAR.LE can have left outstanding.
        """
        bit, blocks = 1 << number, self._flow.blocks
        seen: dict[tuple[int, int, int], int] = {}
        pending = [(self._flow.block_at(row), row, skip, _UNLIMITED, 0)]
        for block, stop, skip, room, distance in pending:
            for at in reversed(range(blocks[block].start, stop)):
                if not self.after[at] & bit:
                    break
                if self.sets[at] & bit:
                    if not skip:
                        yield at, distance + stop - at
                    skip, room = max(0, skip - 1), max(_UNLIMITED, room - 1)
                scoreboard, allowed = self.allowances.get(at, (-1, 0))
                if scoreboard == number:
                    room = allowed if room == _UNLIMITED else min(room, allowed)
                if self.clears[at] & bit or not room:
                    break
            else:
                distance += stop - blocks[block].start
                for earlier in self._predecessors[block]:
                    if distance < seen.get((earlier, skip, room), distance + 1):
                        seen[earlier, skip, room] = distance
                        pending.append((earlier, blocks[earlier].stop, skip, room, distance))

    def waits_for(self, row: int) -> list[int]:
        return sorted({at for number in range(GROUP_COUNTER + 1) for at in self.producers(row, number)})


def _depbar(instruction: Instruction) -> tuple[int, tuple[int, int] | None]:
    """The scoreboards that a DEPBAR drains, and the one on which it lets some producers remain."""
    wait = instruction.meaning.effects[0]
    most = (
        {
            GROUP_COUNTER if wait.kind is Sync.PRODUCTS_WAIT else int(name.removeprefix("SB")): each.number
            for name, each in wait.inputs.items()
        }
        if isinstance(wait, Barrier)
        else {}
    )
    drained = sum(1 << number for number, allowed in most.items() if allowed == 0)
    return drained, next(((number, allowed) for number, allowed in most.items() if allowed), None)


def solve(listing: Listing, flow: ControlFlow) -> Scoreboards | None:
    """None where the listing has no encodings, and does not name gsb0 either."""
    encoded = listing.controls is not None
    if listing.controls is not None:
        masks = {control: control.sets_mask & HARDWARE for control in set(listing.controls)}
        sets = [masks[control] for control in listing.controls]
        clears = [control.wait_mask for control in listing.controls]
    elif any("gsb0" in instruction.operands for instruction in set(listing.instructions)):
        sets, clears = [0] * len(listing), [0] * len(listing)
    else:
        return None
    allowances, waits = {}, list(clears)
    special = {each for each in set(listing.instructions) if each.opcode == "DEPBAR" or "gsb0" in each.text}
    for row, instruction in (
        [each for each in enumerate(listing.instructions) if each[1] in special] if special else ()
    ):
        if groups.closes(instruction):
            sets[row] |= 1 << GROUP_COUNTER
        elif (instruction.opcode == "DEPBAR" and encoded) or (
            instruction.opcode == "WARPGROUP" and "gsb0" in instruction.text
        ):
            drained, allowance = _depbar(instruction)
            clears[row] |= drained
            waits[row] |= drained
            if allowance:
                allowances[row] = allowance
                waits[row] |= 1 << allowance[0]

    set_at_end, awaited, passed = [], [], []
    for block in paced(flow.blocks):
        outstanding = wanted = cleared = 0
        for row in block:
            outstanding = outstanding & ~clears[row] | sets[row]
            wanted |= waits[row]
            cleared |= clears[row]
        set_at_end.append(outstanding)
        awaited.append(wanted)
        passed.append(_ALL & ~cleared)
    successors, predecessors = paths.through_calls(listing, flow)
    order = range(len(flow.blocks))
    entering = paths.spread(set_at_end, passed, successors, order)
    still_awaited = paths.spread(awaited, passed, predecessors, order[::-1])

    before, after = [0] * len(listing), [0] * len(listing)
    for block, outstanding, wanted in paced(zip(flow.blocks, entering, still_awaited, strict=True)):
        for row in block:
            before[row] = outstanding
            after[row] = outstanding = outstanding & ~clears[row] | sets[row]
        for row in reversed(block):
            after[row] &= wanted
            wanted |= waits[row]
            before[row] &= wanted
    return Scoreboards(sets, clears, allowances, before, after, encoded, flow, predecessors)
