"""What an instruction waits for."""

from typing import NamedTuple

from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.schedule import groups
from sassview.analysis.schedule.scoreboards import GROUP_COUNTER, Scoreboards
from sassview.sass import registers
from sassview.sass.instruction import Instruction
from sassview.sass.listing import Listing
from sassview.sass.semantics.effects import Space
from sassview.sass.semantics.entry import Action, Category

_KINDS = {
    "LDGDEPBAR": "asynchronous copy",
    "USETMAXREG": "change of the register budget",
    "S2R": "special register",
    "S2UR": "special register",
}
_SPACES = (Category.GLOBAL, Category.SHARED, Category.LOCAL, Category.CONSTANT)


class Producer(NamedTuple):
    """An instruction that set the scoreboard which another one waits for."""

    row: int
    kind: str
    distance: int  # in instructions, along the shortest path
    result: bool  # whether its result is awaited, and not only the reading of its sources
    needed: bool  # whether it shares a register with the waiting instruction in a way that forces the wait
    covered: list[int]  # rows that finish before it


class Wait(NamedTuple):
    """One scoreboard that an instruction waits for, with the instructions that set it."""

    scoreboard: int
    allowed: int  # how many producers may remain outstanding
    producers: list[Producer]  # the nearest first

    @property
    def unneeded(self) -> list[Producer]:
        """Unneeded producers that may prolong the wait: newer than the needed ones, or of another kind."""
        needed = [producer for producer in self.producers if producer.needed]
        kinds = {producer.kind for producer in needed if producer.result}
        return [
            producer
            for producer in self.producers
            if needed
            and not producer.needed
            and (producer.distance < needed[0].distance or (producer.result and producer.kind not in kinds))
        ]


def kind_of(instruction: Instruction) -> str:
    opcode, family, accesses = instruction.opcode, instruction.category, instruction.entry.accesses
    if opcode in _KINDS or family not in _SPACES:
        return _KINDS.get(opcode) or ("other work" if family is Category.OTHER else family.value)
    if len(accesses) != 1:
        return "global copy"
    space, action = accesses[0]
    return f"{Space.GLOBAL if (space, action) == (Space.GENERIC, Action.ATOMIC) else space} {action}"


def _finished_before(listing: Listing, flow: ControlFlow, producer: int) -> list[int]:
    """Earlier work in the block that sets no barrier, because it completes in order with the producer."""
    assert listing.controls is not None
    opcode, found = listing.instructions[producer].opcode, []
    for row in range(producer - 1, flow.blocks[flow.block_at(producer)].start - 1, -1):
        other = listing.instructions[row].opcode
        if other == opcode and listing.controls[row].write_barrier is not None:
            break
        if other == opcode or (opcode, other) == ("LDGDEPBAR", "LDGSTS"):
            found.append(row)
    return found[::-1]


def waits_at(listing: Listing, flow: ControlFlow, scoreboards: Scoreboards, row: int) -> list[Wait]:
    code, waiter, found = listing.instructions, listing.instructions[row], []
    for number in registers.bits(scoreboards.waits[row]):
        producers = []
        for at, distance in scoreboards.producers(row, number).items():
            if number == GROUP_COUNTER:
                result, covered = True, groups.members(listing, flow, at)
            else:
                assert listing.controls is not None
                result = number == listing.controls[at].write_barrier
                covered = _finished_before(listing, flow, at) if result else []
            used = waiter.reads | waiter.writes if result else 0
            needed = any(code[r].reads & waiter.writes or code[r].writes & used for r in (at, *covered))
            producers.append(Producer(at, kind_of(code[at]), distance, result, needed, covered))
        allowed = 0 if scoreboards.clears[row] >> number & 1 else scoreboards.allowances[row][1]
        found.append(Wait(number, allowed, sorted(producers, key=lambda producer: producer.distance)))
    return found
