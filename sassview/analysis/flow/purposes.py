"""What each loop does, judged by its instructions, and which one does the function's work."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from sassview.analysis.flow import polling, slow_paths
from sassview.analysis.flow.control_flow import ControlFlow
from sassview.analysis.flow.loops import Loop
from sassview.sass import shape
from sassview.sass.instruction import Instruction
from sassview.sass.listing import Listing, Location
from sassview.sass.registers import GPR
from sassview.sass.semantics import table
from sassview.sass.semantics.entry import Category
from sassview.toolchain.cancel import paced

_EXTREMA = ("FMNMX", "HMNMX2")
_SUMS = ("FADD", "DADD", "HADD2", *_EXTREMA)
_MEMORY = (Category.GLOBAL, Category.SHARED, Category.TEXTURE)
_ACCESSES = {name for name, each in table.ENTRIES.items() if each.category in _MEMORY}
# What packs, picks or converts a value on its way.
_MOVES, _MOVING = ("MOV", "PRMT", "SEL", "FSEL", "SHF", "LOP3", "F2F", "F2FP", "SHFL"), {"MOV", "SHL"}
_OUTER_SHARE = 0.25  # of its own rows; most of an outer loop is preparation and results
_TRIPS = 8  # what an inner loop is taken to run for each trip of the outer one


class Purpose(StrEnum):
    """What a loop mostly does."""

    TENSOR = "tensor"
    COPY = "copy"
    SLOW_PATH = "slow path"  # of the maths library, for extreme operands
    SPIN = "barrier spin"  # any wait: for a barrier, a flag, a lock or the clock
    RETRY = "retry"  # of a compare-and-swap
    REDUCTION = "reduction"
    COMPUTE = "compute"
    OUTER = "outer"


class NamedLoop(NamedTuple):
    """A loop with its purpose. Its own rows are those outside its inner loops."""

    loop: Loop
    row: int  # its first
    purpose: Purpose
    line: Location | None
    own_rows: int
    polls: frozenset[int] = frozenset()  # the rows that a wait or a retry repeats; work may follow them
    on_barrier: bool = False  # they poll an mbarrier

    @property
    def works(self) -> bool:
        return self.purpose not in (Purpose.SPIN, Purpose.SLOW_PATH)

    @property
    def noun(self) -> str:
        if self.purpose is Purpose.SPIN:
            return self.purpose.value if self.on_barrier else "wait loop"
        return f"{self.purpose} loop"


def _stores_results(code: Sequence[Instruction]) -> bool:
    """Whether most stores write what arithmetic has made of loaded data."""
    loaded = computed = balance = 0
    for each in code:
        if each.opcode in _ACCESSES:
            if not each.writes and "ST" in each.opcode:
                made = each.reads & computed
                balance += 1 if made and made & ~shape.address_registers(each) else -1
            loaded, computed = loaded | each.writes & GPR.mask, computed & ~each.writes
        elif each.reads & loaded:
            is_move = each.opcode in _MOVES or not _MOVING.isdisjoint(each.modifiers)
            loaded |= each.writes & GPR.mask
            computed = computed & ~each.writes | (
                0 if is_move and not each.reads & computed else each.writes & GPR.mask
            )
        elif not each.conditional:
            loaded, computed = loaded & ~each.writes, computed & ~each.writes
    return balance > 0


def _purpose(code: Sequence[Instruction], inner: set[Purpose]) -> Purpose:
    """Of a loop that does work."""
    used = Counter(each.opcode for each in code)
    accesses = {name: n for name, n in used.items() if name in _ACCESSES}
    stores = sum(n for name, n in accesses.items() if "ST" in name or name.startswith("U"))
    numeric = {name for name in used if name[0] in "FDHM"}  # which spares most rows the test
    floating = [
        each.opcode
        for each in code
        if each.opcode in numeric and (each.opcode in _EXTREMA or polling.is_floating(each))
    ]
    arithmetic, sums = len(floating), sum(name in _SUMS for name in floating)
    if any(name.endswith("MMA") for name in used) and not inner & {Purpose.TENSOR}:
        return Purpose.TENSOR
    if inner - {Purpose.SPIN, Purpose.RETRY}:
        return Purpose.OUTER
    exchanges = used["REDUX"] + (used["SHFL"] if sums else 0)
    if (
        used["LDGMC"]
        or (exchanges and 4 * sums + 4 * used["REDUX"] >= arithmetic)
        or (sums and 2 * sums > arithmetic and accesses and not stores)
    ):
        return Purpose.REDUCTION
    moves = stores and 4 * arithmetic <= sum(accesses.values()) and not _stores_results(code)
    return Purpose.COPY if moves else Purpose.COMPUTE


def name_loops(listing: Listing, flow: ControlFlow) -> dict[Loop, NamedLoop]:
    """In the order of the listing."""
    own = {loop: list[int]() for loop in flow.loops}
    for block, loop in flow.innermost_loop.items():
        own[loop] += flow.blocks[block]
    slow = slow_paths.blocks(listing, flow) if flow.loops else frozenset()
    named, inner = {}, defaultdict[Loop | None, set[Purpose]](set)
    for loop in paced(reversed(flow.loops), 4):  # inner ones first
        rows = own[loop]
        polled = polling.find(listing, flow, loop) if inner[loop] <= {Purpose.SPIN} else None
        code = [listing.instructions[row] for row in rows]
        reconverges = polling.only_reconverges(code)
        if loop.header in slow:
            purpose = Purpose.SLOW_PATH
        elif polled:
            purpose = Purpose.RETRY if polled.retries else Purpose.SPIN
        elif reconverges or (inner[loop] == {Purpose.SPIN} and polling.only_steps(code)):
            purpose = Purpose.SPIN
        else:
            purpose = _purpose(code, inner[loop])
        polls = polled.rows if polled else polling.at_header(listing, flow, loop)
        on_barrier = any(listing.instructions[row].opcode == "SYNCS" for row in polls)
        inner[loop.parent] |= set() if reconverges or loop.header in slow else {purpose, *inner[loop]}
        # The branch back to the header has the line of the `for`.
        latches = [flow.blocks[b][-1] for b in flow.predecessors[loop.header] if b in loop.blocks]
        line = next(filter(None, map(listing.own_line, sorted(latches, reverse=True))), None)
        named[loop] = NamedLoop(
            loop, flow.blocks[loop.header].start, purpose, line, len(rows), polls, on_barrier
        )
    return dict(sorted(named.items(), key=lambda pair: pair[1].row))


def by_work(loops: dict[Loop, NamedLoop], samples: Mapping[Loop, int] | None = None) -> list[NamedLoop]:
    """The loops that work, the main one first: that with the most of a profile's samples in its own rows.

    Without samples it is a guess, since the code does not tell how often a loop runs.
    """

    def weight(each: NamedLoop) -> tuple[int, bool, bool, float]:
        size, purpose = each.own_rows * _TRIPS ** min(each.loop.depth, 3), each.purpose
        return (
            samples.get(each.loop, 0) if samples else 0,
            purpose is Purpose.TENSOR,
            purpose is not Purpose.RETRY,
            size * (_OUTER_SHARE if purpose is Purpose.OUTER else 1),
        )

    return sorted((each for each in loops.values() if each.works), key=weight, reverse=True)
