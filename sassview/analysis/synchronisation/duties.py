"""What a role of warps is for, judged by what its instructions do."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import Enum, StrEnum, auto

from sassview.analysis.flow import polling
from sassview.sass.instruction import Instruction
from sassview.sass.semantics.effects import Async, Barrier, Space, Sync, Work
from sassview.sass.semantics.entry import Action
from sassview.sass.semantics.tree import Op


class Duty(StrEnum):
    """A role's name."""

    ISSUER = "MMA issuer"
    MMA = "consumer (MMA)"
    SOFTMAX = "consumer (softmax)"
    TENSOR_MEMORY = "consumer (tensor memory)"
    ARITHMETIC = "consumer (arithmetic)"
    EPILOGUE = "epilogue"
    TMA = "producer (TMA loads)"
    TMA_FOR_EPILOGUE = "producer (TMA loads for the epilogue)"
    COPIES = "producer (cp.async)"
    LOADS = "producer (loads)"
    TMA_STORES = "epilogue (TMA stores)"
    STORES = "consumer (stores)"
    SCHEDULER = "scheduler"
    SIGNALS = "helper (barriers)"
    OTHER = "other work"
    IDLE = "idle"


PRODUCERS = (Duty.TMA, Duty.TMA_FOR_EPILOGUE, Duty.COPIES)


class Deed(Enum):
    """What an instruction contributes."""

    ISSUE = auto()
    MMA = auto()
    TENSOR_READ = auto()
    TENSOR_WRITE = auto()
    TMA_LOAD = auto()
    TMA_STORE = auto()
    COPY = auto()
    NEXT_TILE = auto()
    LOAD = auto()
    STORE = auto()
    SHARED_STORE = auto()
    FLOAT = auto()
    EXPONENTIAL = auto()
    MAXIMUM = auto()
    SIGNAL = auto()


HEAVY = frozenset({Deed.ISSUE, Deed.MMA, Deed.TENSOR_READ, Deed.TMA_LOAD, Deed.COPY, Deed.NEXT_TILE})
_BY_KIND: dict[Work | Sync, Deed] = {
    Work.TENSOR_PRODUCT: Deed.ISSUE,
    Work.PRODUCT: Deed.MMA,
    Work.TENSOR_READ: Deed.TENSOR_READ,
    Work.TENSOR_WRITE: Deed.TENSOR_WRITE,
    Work.TENSOR_LOAD: Deed.TMA_LOAD,
    Work.TENSOR_STORE: Deed.TMA_STORE,
    Work.COPY: Deed.COPY,
    Work.NEXT_CLUSTER: Deed.NEXT_TILE,
    Sync.MBARRIER_ARRIVE: Deed.SIGNAL,
    Sync.BLOCK_ARRIVE: Deed.SIGNAL,
}


def _deeds(instruction: Instruction) -> Iterator[Deed]:
    if instruction.moves_data and not (
        instruction.does(Action.STORE, Space.SHARED) and instruction.spaces[1:]
    ):
        outside = {Space.GLOBAL, Space.GENERIC}.intersection(instruction.spaces)
        if outside:
            yield Deed.LOAD if instruction.does(Action.LOAD) else Deed.STORE
        elif instruction.does(Action.STORE, Space.SHARED):
            yield Deed.SHARED_STORE
        if not instruction.does(Action.ATOMIC):
            return
    meaning = instruction.meaning
    for effect in (each for each in meaning.effects if isinstance(each, Async | Barrier)):
        if effect.kind is Work.BULK_COPY:
            yield Deed.TMA_LOAD if effect.places[0].space is Space.SHARED else Deed.TMA_STORE
        elif effect.kind in _BY_KIND:
            yield _BY_KIND[effect.kind]
    for node in meaning.nodes():
        if node.op is Op.MMA:
            yield Deed.MMA
        elif node.op is Op.APPROXIMATE and "ex" in node.detail:
            yield Deed.EXPONENTIAL
        elif node.op in (Op.MAXIMUM, Op.MINIMUM) and node.type.is_float:
            yield Deed.MAXIMUM


def deeds(code: Iterable[Instruction]) -> Counter[Deed]:
    """They follow from the mnemonic, so one line of each is looked at."""
    found, by_mnemonic = Counter[Deed](), dict[tuple[str, ...], list[Deed]]()
    for instruction, times in Counter(code).items():
        if (key := (instruction.opcode, *instruction.modifiers)) not in by_mnemonic:
            by_mnemonic[key] = list(_deeds(instruction))
        for deed in by_mnemonic[key] + [Deed.FLOAT] * polling.is_floating(instruction):
            found[deed] += times
    return found


def of(done: Counter[Deed]) -> Duty:
    stores = done[Deed.STORE] or done[Deed.TMA_STORE]
    softmax = done[Deed.EXPONENTIAL] and done[Deed.MAXIMUM] and (done[Deed.TENSOR_WRITE] or not stores)
    computes = done[Deed.FLOAT] > 2 * (done[Deed.LOAD] + done[Deed.COPY] + done[Deed.TMA_LOAD])
    by_rank = (
        (done[Deed.TENSOR_READ] and softmax, Duty.SOFTMAX),
        (done[Deed.ISSUE], Duty.ISSUER),
        (done[Deed.MMA], Duty.MMA),
        (
            done[Deed.TENSOR_READ],
            Duty.EPILOGUE if stores or not done[Deed.TENSOR_WRITE] else Duty.TENSOR_MEMORY,
        ),
        (done[Deed.TMA_LOAD], Duty.TMA),
        (done[Deed.NEXT_TILE], Duty.SCHEDULER),
        (done[Deed.COPY], Duty.COPIES),
        (done[Deed.TENSOR_WRITE], Duty.TENSOR_MEMORY),
        (computes, Duty.ARITHMETIC),
        (done[Deed.TMA_STORE], Duty.TMA_STORES),
        (done[Deed.LOAD] and done[Deed.SHARED_STORE], Duty.LOADS),
        (done[Deed.STORE], Duty.STORES),
        (done[Deed.SIGNAL], Duty.SIGNALS),
        (done.total(), Duty.OTHER),
    )
    return next((duty for applies, duty in by_rank if applies), Duty.IDLE)
