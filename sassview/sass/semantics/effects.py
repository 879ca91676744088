"""What an instruction does. All of its effects see the state from before it, and happen together."""

from collections.abc import Callable, Iterator
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from sassview.sass.semantics.tree import Expr, Op, Product
from sassview.sass.semantics.types import Type


class Space(StrEnum):
    """The memory that an access goes to."""

    GLOBAL = "global"
    SHARED = "shared"  # of the block, or by the upper bits of the address, of another in its cluster
    LOCAL = "local"
    CONSTANT = "constant"
    GENERIC = "generic"
    TENSOR = "tensor"


class Flow(Enum):
    """Where control goes after an instruction."""

    NEXT = auto()
    JUMP = auto()
    CALL = auto()
    RETURN = auto()
    EXIT = auto()


class Place(NamedTuple):
    """Where one thread accesses memory."""

    space: Space
    address: Expr
    size: int  # in bytes; 0 where an input or a descriptor gives that
    ordered: bool = False  # volatile, or coherent with other threads
    lanes: int = 32  # only so many of a warp's first lanes give an address


class Matrices(NamedTuple):
    """How rows of 16 bytes, each at one lane's address, are spread over the registers of a warp."""

    number: int
    element: int  # bits
    transposed: bool
    rows: int = 8
    packed: int = 0  # the bits of an element in memory, where it is widened to a byte


class Reduction(NamedTuple):
    """What combines two values in memory: `ADD`, `MIN`, `INC` and so on, as the modifiers name it."""

    name: str
    type: Type | None  # None where a tensor map gives it


class Set(NamedTuple):
    """`target` is a register, several in a row, or a special register."""

    target: Expr
    value: Expr


class Load(NamedTuple):
    """The targets take the loaded words in turn. A narrow `type` is extended."""

    targets: tuple[Expr | None, ...]  # None for RZ
    place: Place
    type: Type
    when: Expr | None = None  # if that is false, it gives zeros
    matrices: Matrices | None = None
    reduction: Reduction | None = None  # how the copies on several GPUs become one value


class Store(NamedTuple):
    """The values lie side by side."""

    place: Place
    values: tuple[Expr, ...]
    matrices: Matrices | None = None


class Atomic(NamedTuple):
    """Memory becomes `stored`, one thread at a time. It and `results` are trees over `Op.OLD`."""

    place: Place
    stored: Expr
    results: tuple[Set, ...] = ()
    when: Expr | None = None  # if that is false, memory is left alone
    merged: bool = False  # lanes with one address are served together
    reduction: Reduction | None = None  # with `operands`, what `stored` was made from
    operands: tuple[Expr, ...] = ()


class Branch(NamedTuple):
    """Threads for which `when` is false go on to the next instruction."""

    flow: Flow
    when: Expr
    target: Expr | None = None  # an address in the code
    traps: bool = False


class Sync(StrEnum):
    """What a `Barrier` does. The values name it in text."""

    BLOCK = "block_barrier"  # barrier, threads; with `test`, it also leaves a result
    BLOCK_ARRIVE = "block_barrier_arrive"
    WARP = "sync_warp"  # mask
    REJOIN_BEGIN = "expect_rejoin"  # into a convergence barrier
    REJOIN = "rejoin"
    REJOIN_LEAVE = "leave_rejoin"
    CLUSTER_ARRIVE = "cluster_arrive"
    CLUSTER_WAIT = "cluster_wait"
    GRID_WAIT = "wait_for_earlier_grids"
    GRID_RELEASE = "let_later_grids_start"
    FENCE = "fence"
    PROXY_FENCE = "async_proxy_fence"
    SCOREBOARD = "wait_for_scoreboards"
    COMMIT_COPIES = "commit_copies"
    COMMIT_BULK = "commit_bulk_copies"
    PRODUCTS_BEGIN = "fence_products"
    PRODUCTS_WAIT = "wait_for_products"  # remaining
    MBARRIER_INIT = "mbarrier_init"  # state
    MBARRIER_ARRIVE = "mbarrier_arrive"  # arrivals, bytes
    MBARRIER_TEST = "mbarrier_test"  # parity
    MBARRIER_AFTER_COPIES = "mbarrier_arrive_after_copies"
    MBARRIER_AFTER_PRODUCTS = "mbarrier_arrive_after_products"
    REGISTERS = "set_register_budget"
    SHARED_SIZE = "set_shared_size"
    TENSOR_COLUMNS = "tensor_memory_columns"


class Work(StrEnum):
    """What an `Async` starts. Its places are the target, the source, and then any barrier."""

    COPY = "copy_async"  # bytes: how many are read; the rest become zeros
    BULK_COPY = "copy_bulk"  # bytes
    TENSOR_LOAD = "load_tile"  # the source is a tensor map; coordinates
    TENSOR_STORE = "store_tile"
    REMOTE_STORE = "store_async"  # value
    FILL = "fill_bulk"
    PRODUCT = "wgmma"
    NEXT_CLUSTER = "try_cancel_cluster"
    TENSOR_PRODUCT = "tcgen05_mma"
    TENSOR_COPY = "tcgen05_copy"
    TENSOR_SHIFT = "tcgen05_shift"
    TENSOR_READ = "tcgen05_load"
    TENSOR_WRITE = "tcgen05_store"


class Barrier(NamedTuple):
    """Waits for other threads or for earlier work, or tells them that it is here."""

    kind: Sync
    inputs: dict[str, Expr]
    places: tuple[Place, ...] = ()
    targets: tuple[Expr | None, ...] = ()
    options: tuple[str, ...] = ()  # such as a scope


class Async(NamedTuple):
    """Starts work that a later barrier waits for."""

    kind: Work
    inputs: dict[str, Expr]
    places: tuple[Place, ...] = ()
    targets: tuple[Expr | None, ...] = ()
    options: tuple[str, ...] = ()
    reduction: Reduction | None = None
    product: Product | None = None


class Hint(NamedTuple):
    """Changes no value and no order, only the speed."""

    name: str
    inputs: tuple[Expr, ...] = ()


class Opaque(NamedTuple):
    """Whatever is not modelled. The registers in `writes` get unknown values."""

    reason: str
    writes: int


Effect = Set | Load | Store | Atomic | Branch | Barrier | Async | Hint | Opaque


def places(effect: Effect) -> tuple[Place, ...]:
    if isinstance(effect, Load | Store | Atomic):
        return (effect.place,)
    return effect.places if isinstance(effect, Barrier | Async) else ()


def targets(effect: Effect) -> tuple[Expr, ...]:
    if isinstance(effect, Set):
        return (effect.target,)
    if isinstance(effect, Atomic):
        return tuple(each.target for each in effect.results)
    return tuple(filter(None, effect.targets)) if isinstance(effect, Load | Barrier | Async) else ()


def inputs(effect: Effect) -> Iterator[Expr]:
    """Every tree that it evaluates."""
    yield from (each.address for each in places(effect))
    match effect:
        case Set():
            yield effect.value
        case Load():
            yield from filter(None, [effect.when])
        case Store():
            yield from effect.values
        case Atomic():
            yield from filter(None, [effect.stored, effect.when, *(each.value for each in effect.results)])
        case Branch():
            yield from filter(None, [effect.when, effect.target])
        case Barrier() | Async():
            yield from effect.inputs.values()
        case Hint():
            yield from effect.inputs


def mapped(effect: Effect, value: Callable[[Expr], Expr], target: Callable[[Expr], Expr]) -> Effect:
    """With `value` of each tree that it evaluates, and `target` of each that it assigns."""

    def maybe(change: Callable[[Expr], Expr], tree: Expr | None) -> Expr | None:
        return tree and change(tree)

    def place(own: Place) -> Place:
        return own._replace(address=value(own.address))

    match effect:
        case Set():
            return Set(target(effect.target), value(effect.value))
        case Load():
            assigned = tuple(maybe(target, each) for each in effect.targets)
            return effect._replace(
                targets=assigned, place=place(effect.place), when=maybe(value, effect.when)
            )
        case Store():
            return effect._replace(place=place(effect.place), values=tuple(map(value, effect.values)))
        case Atomic():
            results = tuple(Set(target(each.target), value(each.value)) for each in effect.results)
            changed = effect._replace(
                stored=value(effect.stored), operands=tuple(map(value, effect.operands))
            )
            return changed._replace(
                place=place(effect.place), results=results, when=maybe(value, effect.when)
            )
        case Branch():
            return effect._replace(when=value(effect.when), target=maybe(value, effect.target))
        case Barrier() | Async():
            return effect._replace(
                inputs={name: value(each) for name, each in effect.inputs.items()},
                places=tuple(map(place, effect.places)),
                targets=tuple(maybe(target, each) for each in effect.targets),
            )
        case Hint():
            return effect._replace(inputs=tuple(map(value, effect.inputs)))
    return effect


class Meaning(NamedTuple):
    """The effects happen in the threads where `guard` is true."""

    guard: Expr
    effects: tuple[Effect, ...]

    @property
    def unknown(self) -> str:
        """Why it is not wholly modelled, or empty."""
        return next((each.reason for each in self.effects if isinstance(each, Opaque)), "")

    @property
    def places(self) -> list[Place]:
        """Where it accesses memory, constants included."""
        own = [place for each in self.effects for place in places(each)]
        return own or [
            Place(Space.CONSTANT, each.args[0], each.type.bits // 8)
            for each in self.nodes()
            if each.op is Op.CONSTANT
        ]

    def nodes(self) -> Iterator[Expr]:
        return (node for each in self.effects for tree in inputs(each) for node in tree.nodes())

    def value_of(self, bit: int) -> Expr | None:
        """The tree that gives a register, alone or with its neighbours. None if it is no plain `Set`."""
        sets = (each for each in self.effects if isinstance(each, Set))
        return next((each.value for each in sets if each.target.registers >> bit & 1), None)

    @property
    def copied(self) -> Expr | None:
        """The register of which it makes a plain copy, if that is all that it does."""
        only = self.effects[0] if len(self.effects) == 1 else None
        return only.value if isinstance(only, Set) and only.value.op is Op.REGISTER else None

    @property
    def operation(self) -> Op | None:
        """The outermost one of its first result."""
        first = self.effects[0] if self.effects else None
        return first.value.op if isinstance(first, Set) else None
