"""The registers of all threads, and what only a running machine can evaluate."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from sassview.analysis.emulation import memory
from sassview.analysis.emulation.memory import Memory, StoppedError
from sassview.analysis.emulation.tensor_maps import TensorMap
from sassview.binary.triple import Triple
from sassview.sass import control, registers
from sassview.sass.listing import Listing
from sassview.sass.numbers import formats, lanes, operations
from sassview.sass.numbers.compiled import Compiled, compiled
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP
from sassview.sass.semantics.effects import Place
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import PRED, U32

_UNIFORM = registers.UGPR.mask | registers.UPRED.mask
_ZERO, _FALSE = formats.constant(0, U32), formats.constant(0, PRED)


@dataclass(frozen=True)
class Setup:
    """A launch, with all that the driver would set up for it."""

    grid: Triple
    block: Triple
    global_bytes: int
    shared_bytes: int
    stack_bytes: int
    banks: Mapping[int, bytes]
    cluster: int = 1  # blocks, along x
    tensor_maps: Mapping[int, TensorMap] = field(default_factory=dict)  # by their address


class State:
    """A thread is an index into arrays. A block takes whole warps, whose last lanes may not exist."""

    def __init__(self, listing: Listing, setup: Setup) -> None:
        self.listing, self.setup = listing, setup
        self.block_threads = -(-math.prod(setup.block) // WARP) * WARP
        self.numbers = np.arange(math.prod(setup.grid) * self.block_threads)
        self.block_of, self._in_block = np.divmod(self.numbers, self.block_threads)
        self.alive = self._in_block < math.prod(setup.block)
        self.active = self.alive
        self.memory = Memory(
            setup.global_bytes,
            self.block_of,
            setup.cluster,
            setup.shared_bytes,
            setup.stack_bytes,
            setup.banks,
        )
        self.held: dict[int | str, Array] = dict.fromkeys(range(registers.BITS), _ZERO)
        self.held |= dict.fromkeys(registers.bits(registers.PREDICATES), _FALSE) | self._specials()
        self.old: Array = None  # what memory held, while an atomic is evaluated

    def _specials(self) -> dict[int | str, Array]:
        lane = self.numbers % WARP
        own, below = 1 << lane, (1 << lane) - 1
        masks = {"EQ": own, "LT": below, "LE": below | own, "GE": ~below, "GT": ~(below | own)}
        found = {f"SR_{name}MASK": mask for name, mask in masks.items()}
        found |= {"SR_LANEID": lane, "SR_CgaCtaId": self.memory.rank(self.numbers)}
        found |= {
            "SR_SWINHI": np.array([memory.SHARED_WINDOW >> 32]),
            "SR_CgaSize": np.array([self.setup.cluster]),
        }
        for name, number, shape in (
            ("TID", self._in_block, self.setup.block),
            ("CTAID", self.block_of, self.setup.grid),
        ):
            for axis, size in zip("XYZ", shape, strict=True):
                number, found[f"SR_{name}.{axis}"] = np.divmod(number, size)
        return {name: each.astype(np.uint32) for name, each in found.items()}

    def set(self, target: Expr | None, value: Array, where: Array = None) -> None:
        """In the active threads, or else `where`. A uniform register is its whole warp's."""
        if target is None:
            return
        where = self.active if where is None else where
        words = operations.as_words(value, target.type)
        if target.op is Op.REGISTER and _UNIFORM >> target.detail & 1:
            first = np.repeat(self.numbers[::WARP] + where.reshape(-1, WARP).argmax(1), WARP)
            words, where = [each[first] if len(each) > 1 else each for each in words], where[first]
        everywhere = where.all()
        for key, word in (
            enumerate(words, target.detail) if target.op is Op.REGISTER else [(target.detail, value)]
        ):
            self.held[key] = word if everywhere else np.where(where, word, self.held.get(key, _ZERO))

    def of(self, threads: Array, value: Array) -> Array:
        """A value's elements for some threads."""
        return np.broadcast_to(value, (*value.shape[:-1], len(self.numbers)))[..., threads]

    def spread(self, threads: Array, value: Array) -> Array:
        """The opposite of `of`, with zeros for the other threads."""
        found = np.zeros((*value.shape[:-1], len(self.numbers)), value.dtype)
        found[..., threads] = value
        return found

    def leaders(self) -> Array:
        """The first active thread of each warp that has one."""
        firsts = self.numbers[::WARP] + self.active.reshape(-1, WARP).argmax(1)
        return firsts[lanes.ballot(self.active) != 0]

    def locate(self, place: Place, address: Array, threads: Array) -> Array:
        return self.memory.locate(place.space, self.of(threads, address), threads, place.size)

    def compile(self, tree: Expr, row: int) -> Compiled:
        return compiled(tree, lambda node, *args: self._leaf(node, row, *args))

    def _code_address(self, symbol: str) -> int:
        name = symbol.removeprefix("`(").removesuffix(")")
        if name in self.listing.labels:
            return self.listing.addresses[self.listing.labels[name]]
        if not symbol.lstrip("-").startswith("0x"):
            raise StoppedError(f"The address of {name} is not known.")
        return int(symbol, 16)

    def _leaf(self, node: Expr, row: int, *args: Compiled) -> Callable[["State"], Array]:
        held, kind, key = self.held, node.type, node.detail
        match node.op:
            case Op.REGISTER if kind.words == 1:
                return lambda _: held[key]
            case Op.REGISTER:
                return lambda _: operations.from_words([held[key + word] for word in range(kind.words)], kind)
            case Op.SPECIAL | Op.BARRIER_RESULT:
                return lambda _: self._special(key or f"{node.op} {kind}")
            case Op.SYMBOL | Op.NEXT:
                following = self.listing.addresses[row] + control.instruction_size(self.listing.sm)
                address = formats.constant((self._code_address(key) if key else following) & kind.mask, kind)
                return lambda _: address
            case Op.OLD:
                return lambda _: self.old
            case Op.CONSTANT:
                return lambda state: self._constant(node, args[0](state))
            case Op.IN_SPACE:
                return lambda state: self.memory.is_in(key, args[0](state), self.numbers)
        assert node.op is Op.DIVERGED
        return lambda state: (args[0](state) & np.repeat(lanes.ballot(self.alive & ~self.active), WARP)) != 0

    def _special(self, name: str) -> Array:
        if name not in self.held:
            raise StoppedError(f"The value of {name} is not known.")
        return self.held[name]

    def _constant(self, node: Expr, offset: Array) -> Array:
        bank = self.memory.banks.get(node.detail, _ZERO[:0])
        offset = offset if len(offset) == 1 else offset * self.active
        if offset.max() + node.type.bits // 8 > len(bank):
            raise StoppedError(f"Constant bank {node.detail} has nothing at {int(offset.max()):#x}.")
        return memory.read(bank, offset, node.type)
