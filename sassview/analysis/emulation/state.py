"""The threads that run together, and their registers."""

import math
from collections.abc import Callable, Hashable
from functools import cached_property

import numpy as np

from sassview.analysis.emulation import hazards, launch_words, memory
from sassview.analysis.emulation.hazards import THREAD_BITS, Found, Kind, Log, Words
from sassview.analysis.emulation.memory import Memory
from sassview.analysis.emulation.observer import Observer
from sassview.analysis.emulation.program import Program
from sassview.analysis.emulation.setup import Setup, coordinates
from sassview.sass import registers
from sassview.sass.numbers import formats, lanes, operations
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import PRED, U32, U64

Setter = Callable[[Array], None]
_UNIFORM = registers.UGPR.mask | registers.UPRED.mask
_ZERO, _FALSE = formats.constant(0, U32), formats.constant(0, PRED)
_WARP_SLOTS = 64


def _special(values: Array, times: int = 1) -> Array:
    own = values.astype(np.uint32)
    return own.repeat(times) if np.count_nonzero(own != own[0]) else own[:1]


class Threads:
    """Some threads, with what many instructions in a row would each work out from their mask."""

    def __init__(self, mask: Array) -> None:
        self.mask, self.count = mask, np.count_nonzero(mask)

    @cached_property
    def numbers(self) -> Array:
        return self.mask.nonzero()[0]

    @cached_property
    def ballots(self) -> Array:
        return lanes.ballot(self.mask)

    @cached_property
    def warps(self) -> Array:
        return self.ballots.nonzero()[0]

    @cached_property
    def firsts(self) -> Array:
        """Of each warp, the first of these threads, or else its first lane."""
        return np.arange(0, len(self.mask), WARP) + self.mask.reshape(-1, WARP).argmax(1)

    @cached_property
    def leaders(self) -> Array:
        return self.firsts[self.warps]

    @cached_property
    def by_warp(self) -> tuple[Array, Array]:
        """For each thread: its warp's first, and whether the warp has any."""
        return self.firsts.repeat(WARP), (self.ballots != 0).repeat(WARP)


class State:
    """A wave is a run of whole clusters. A thread is an index into arrays, which may be of length 1."""

    def __init__(self, setup: Setup, program: Program, wave: int) -> None:
        """`wave` is in blocks."""
        self.setup, self.program, self.sm = setup, program, program.listing.sm
        self.block_threads, self.wave = setup.block_threads, wave
        self.shared_room = setup.shared  # before sm_90 it grows, if the code asks for the reserved bytes
        self.block_shared = memory.aligned(setup.shared) + launch_words.reserved(self.sm) * (self.sm < 90)
        self.stack = -(-setup.stack // 16) * 16
        sizes = wave * self.block_shared, memory.aligned(wave * self.block_threads * self.stack)
        self.memory = Memory(*sizes, program.address_of, setup.recorded)
        self.held: dict[int | str, Array] = {}
        self._pairs: dict[int, tuple[Array, Array, Array]] = {}
        self.log, self.observer = Log(), Observer()
        self.notes: dict[str, None] = {}  # what the run has had to assume
        self.row = self.moment = 0  # the moment counts the steps of the whole run
        self.old: Array = None  # what memory held, while an atomic is evaluated
        self.polled = False  # whether some thread has looked for another's signal
        self.stalled = False  # and whether it has failed at an mbarrier, or slept
        self.blocks = range(0)
        self.begin(range(wave))

    def begin(self, blocks: range) -> None:
        if len(blocks) != len(self.blocks):
            self._lay_out(len(blocks))
        self.blocks, self.ids = blocks, self._first_ids + (blocks.start << THREAD_BITS)
        self.alive = self.group = self._existing
        self.choose(self.alive)
        self.parked = np.zeros(len(self.numbers), bool)
        self.failed_at = np.zeros(len(self.numbers), np.int64)  # the mbarrier of a thread's last test, or 0
        self.memory.bytes[: self.memory.global_start] = 0
        self.held.clear()
        self.held |= self._first_held
        self.place(np.arange(blocks.start, blocks.stop))

    def place(self, numbers: Array) -> None:
        """Tells the blocks which of the grid they are."""
        names = "SR_CTAID.X", "SR_CTAID.Y", "SR_CTAID.Z", "SR_VIRTUALSMID"
        places = zip(names, (*self.setup.block_index(numbers), numbers % self.setup.sms), strict=True)
        self.held |= {name: _special(each, self.block_threads) for name, each in places}

    def _lay_out(self, blocks: int) -> None:
        """What is the same in every wave of that size."""
        setup, self.numbers = self.setup, np.arange(blocks * self.block_threads)
        self.block_of, in_block = np.divmod(self.numbers, self.block_threads)
        self.rank = self.block_of % setup.cluster_blocks
        self.shared_starts = self.block_of * self.block_shared + memory.SPARE
        self._first_ids = self.block_of << THREAD_BITS | in_block
        self._existing, lane = Threads(in_block < math.prod(setup.block)), self.numbers % WARP
        own, below = 1 << lane, (1 << lane) - 1
        masks = {"EQ": own, "LT": below, "LE": below | own, "GE": ~below, "GT": ~(below | own)}
        found: dict[str, Array] = {f"SR_{name}MASK": mask for name, mask in masks.items()}
        found |= dict(
            zip(("SR_TID.X", "SR_TID.Y", "SR_TID.Z"), coordinates(in_block, setup.block), strict=True)
        )
        found |= {"SR_LANEID": lane, "SR_CgaCtaId": self.rank, "SR_SWINHI": memory.SHARED_WINDOW >> 32}
        # From sm_100, SR_CgaSize chooses between two tables of launch words. Only the first is filled.
        found |= {"SR_CgaSize": 0 if self.sm >= 100 else setup.cluster_blocks}
        found |= {"SR_VIRTCFG": _WARP_SLOTS << 8, "SR_VIRTID": in_block // WARP << 8 | lane}
        found |= {
            "SR_SMEMSZ": -(-setup.shared // 128) * 128 + launch_words.reserved(self.sm) * (self.sm < 90)
        }
        found |= {"Rpc.LO": 0, "Rpc.HI": 0, "SR_LMEMHIOFF": launch_words.STACK_TOP - self.stack}
        self._first_held: dict[int | str, Array] = dict.fromkeys(range(registers.BITS), _ZERO)
        self._first_held |= dict.fromkeys(registers.bits(registers.PREDICATES), _FALSE)
        self._first_held |= {name: _special(np.atleast_1d(each)) for name, each in found.items()}

    def choose(self, threads: Threads) -> None:
        """Those of `group` whose guard is true. What dead threads hold does not matter."""
        self.chosen, self.active, self.everyone = threads, threads.mask, threads.count == self.alive.count

    def setter(self, target: Expr | None) -> Setter:
        """It writes in the active threads."""
        if target is None:
            return lambda value: None
        held, key, kind = self.held, target.detail, target.type
        is_register = target.op is Op.REGISTER
        put = self._put_uniform if is_register and _UNIFORM >> key & 1 else self._put

        def of_one(value: Array) -> None:
            if self.everyone:
                held[key] = value
            else:
                put(key, value)

        def of_several(value: Array) -> None:
            for each, word in enumerate(operations.as_words(value, kind), key):
                if self.everyone:
                    held[each] = word
                else:
                    put(each, word)

        def of_pair(value: Array) -> None:
            if self.everyone and value.flags.c_contiguous:
                words = value.view(np.uint32)
                held[key], held[key + 1] = words[::2], words[1::2]
                self._pairs[key] = held[key], held[key + 1], value
            else:
                of_several(value)

        if is_register and kind.words == 2 and kind.kind != "v":
            return of_pair
        return of_several if is_register and (kind.words > 1 or kind.kind == "v") else of_one

    def pair(self, key: int) -> Array:
        """Two registers as one value, which is kept while both stay as they are."""
        low, high, kept = self.held[key], self.held[key + 1], self._pairs.get(key)
        if kept is None or kept[0] is not low or kept[1] is not high:
            kept = self._pairs[key] = low, high, operations.from_words([low, high], U64)
        return kept[2]

    def _put(self, key: int | str, word: Array) -> None:
        self.held[key] = np.where(self.active, word, self.held[key])

    def _put_uniform(self, key: int | str, word: Array) -> None:
        """It is the whole warp's. Lanes on another path keep theirs: a GPU would run them apart."""
        first, warps = self.chosen.by_warp
        where = warps & (self.group.mask | self.parked)
        self.held[key] = np.where(where, word[first] if len(word) > 1 else word, self.held[key])

    def of(self, threads: Array, value: Array) -> Array:
        """A value's elements for some threads, which are in order."""
        if value.shape[-1] == 1:
            return value.repeat(len(threads), -1)
        return value if len(threads) == value.shape[-1] else value.take(threads, -1)

    def spread(self, threads: Array, value: Array) -> Array:
        """The opposite of `of`, with zeros for the other threads."""
        if len(threads) == len(self.numbers):
            return value
        found = np.zeros((*value.shape[:-1], len(self.numbers)), value.dtype)
        found[(..., threads) if value.ndim > 1 else threads] = value
        return found

    def who(self, thread: int) -> str:
        return hazards.thread_text(self.setup, int(self.ids[thread]))

    def report(
        self, kind: Kind, threads: Array, words: Words | Callable[[], Words], *rows: int, key: Hashable = None
    ) -> None:
        """By default at the row that runs. The rows of one source line share an entry."""
        rows = tuple(dict.fromkeys(rows or (self.row,)))
        self.log.add(
            (kind, key or self.program.site(rows[0]).source or rows[0]),
            len(threads),
            lambda: Found(
                kind,
                rows,
                int(self.ids[threads[0]]),
                self.moment,
                words if isinstance(words, Words) else words(),
            ),
        )
