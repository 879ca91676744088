"""What an instruction waits for."""

from typing import NamedTuple

from sassview.analysis.scoreboards import Scoreboards
from sassview.sass import registers
from sassview.sass.categories import Category, category
from sassview.sass.instruction import Instruction
from sassview.sass.listing import Listing

_KINDS = {
    "LDGDEPBAR": "asynchronous copy",
    "LD": "generic load",
    "ST": "generic store",
    "S2R": "special register",
    "S2UR": "special register",
}
_SPACES = (Category.GLOBAL, Category.SHARED, Category.LOCAL, Category.CONSTANT)


class Producer(NamedTuple):
    row: int
    kind: str
    distance: int  # in instructions, along the shortest path
    result: bool  # whether its result is awaited, and not only the reading of its sources
    needed: bool  # whether it shares a register with the waiting instruction in a way that forces the wait


class Wait(NamedTuple):
    scoreboard: int
    allowed: int  # how many producers may remain outstanding
    producers: list[Producer]  # the nearest first

    @property
    def bystanders(self) -> list[Producer]:
        """Producers that hold the instruction up only because they share its scoreboard."""
        needed = any(producer.needed for producer in self.producers)
        return [producer for producer in self.producers if needed and not producer.needed]


def kind_of(instruction: Instruction) -> str:
    opcode, family = instruction.opcode, category(instruction.opcode)
    if opcode in _KINDS or family not in _SPACES:
        return _KINDS.get(opcode) or ("other work" if family is Category.OTHER else family.value)
    verbs = {"LDGSTS": "copy", "LD": "load", "ULD": "load", "ST": "store", "ATOM": "atomic", "RED": "atomic"}
    verb = next((verb for prefix, verb in verbs.items() if opcode.startswith(prefix)), "copy")
    return f"{family.value.split()[0]} {verb}"


def waits_at(listing: Listing, scoreboards: Scoreboards, row: int) -> list[Wait]:
    assert listing.controls is not None
    waiter, found = listing.instructions[row], []
    for number in registers.bits(scoreboards.waits[row]):
        producers = []
        for at, distance in scoreboards.producers(row, number).items():
            instruction, result = listing.instructions[at], listing.controls[at].write_barrier == number
            shared = (
                instruction.reads & waiter.writes
                | instruction.writes & (waiter.reads | waiter.writes) * result
            )
            producers.append(Producer(at, kind_of(instruction), distance, result, bool(shared)))
        allowed = 0 if scoreboards.clears[row] >> number & 1 else scoreboards.allowances[row][1]
        found.append(Wait(number, allowed, sorted(producers, key=lambda producer: producer.distance)))
    return found
