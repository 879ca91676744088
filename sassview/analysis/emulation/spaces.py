"""The way from each space's addresses into memory, with the hazards on that way."""

import numpy as np

from sassview.analysis.emulation.hazards import Kind, Words, sentence
from sassview.analysis.emulation.launch_words import RESERVED, STACK_TOP
from sassview.analysis.emulation.memory import LOCAL_WINDOW, RANK_SHIFT, SHARED_WINDOW, SPARE
from sassview.analysis.emulation.observer import Access
from sassview.analysis.emulation.state import State
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics.effects import Space

_NEAR_NULL, _OFFSET = 1 << 32, (1 << RANK_SHIFT) - 1
_IN_USE = RESERVED // 2  # the system's own code keeps below that
_BOUND = "Check the index against the size, or allocate more."
_WINDOWS = {SHARED_WINDOW >> 32: Space.SHARED, LOCAL_WINDOW >> 32: Space.LOCAL}


class FatalError(Exception):
    """A hazard ends the launch, as it would on a GPU."""


def is_in(state: State, window: str, address: Array) -> Array:
    """Of generic addresses."""
    base = address >> 32 << 32
    if window == "global":
        return (base != SHARED_WINDOW) & (base != LOCAL_WINDOW)
    own = window != "shared" or (address - base) >> RANK_SHIFT == state.rank
    return (base == (LOCAL_WINDOW if window == "local" else SHARED_WINDOW)) & own


def _in_shared(state: State, addresses: Array, threads: Array, size: int) -> tuple[Array, Array | None]:
    starts, cluster = state.shared_starts.take(threads), state.setup.cluster_blocks
    if cluster > 1:
        rank = addresses >> RANK_SHIFT
        starts = starts + (rank - state.rank[threads]) * state.block_shared
        addresses = np.where(rank < cluster, addresses & _OFFSET, _OFFSET)
    at, floor = starts + addresses, RESERVED if state.sm >= 90 else 0
    if addresses[addresses.argmax()] + size <= state.shared_room and addresses[addresses.argmin()] >= floor:
        return at, None
    bad = (addresses + size > state.shared_room) | (addresses + size > _IN_USE) & (addresses < floor)
    return at, bad if bad.any() else None


def _in_local(state: State, addresses: Array, threads: Array, size: int) -> tuple[Array, Array | None]:
    offsets = addresses - (STACK_TOP - state.stack)
    bad = (offsets < 0) | (offsets > state.stack - size)
    if np.count_nonzero(bad):
        check_stack(state, threads[bad])
    else:
        bad = None
    return state.memory.local_start + threads * state.stack + offsets, bad


def check_stack(state: State, threads: Array) -> None:
    top = state.of(threads, state.held[1])
    if len(deep := threads[(top < STACK_TOP - state.stack) & (top > 0)]):
        message = f"{sentence(state.who(deep[0]))} needs more than its {state.stack:,} bytes of stack."
        fix = "Bound the recursion, or raise cudaLimitStackSize and give that size as --stack."
        state.report(Kind.STACK_OVERFLOW, deep, Words(message, fix))
        raise FatalError


def _in_generic(state: State, addresses: Array, threads: Array, size: int, verb: str) -> Access:
    upper = addresses >> 32
    inside = {space: upper == window for window, space in _WINDOWS.items()}
    inside[Space.GLOBAL] = ~(inside[Space.SHARED] | inside[Space.LOCAL])
    at = np.empty(len(threads), np.int64)
    for space, chosen in inside.items():
        if count := np.count_nonzero(chosen):
            own = addresses if space is Space.GLOBAL else addresses & 0xFFFFFFFF
            if count == len(threads):
                return locate(state, space, own, threads, size, verb)
            at[chosen] = locate(state, space, own[chosen], threads[chosen], size, verb).at
    return Access(threads, at, size, Space.GENERIC)


def _end_if_awaited(state: State) -> None:
    site = state.program.site(state.row)
    if state.setup.ends_at == (site.function, site.address):
        raise FatalError


def locate(state: State, space: Space, addresses: Array, threads: Array, size: int, verb: str) -> Access:
    """A misaligned address is rounded down. One that is out of bounds gives zeros, and takes no write."""
    addresses = addresses.view(np.int64) if addresses.dtype == np.uint64 else addresses.astype(np.int64)
    if not len(threads):
        return Access(threads, addresses, size, space)
    if space is Space.GENERIC:
        return _in_generic(state, addresses, threads, size, verb)
    if np.bitwise_or.reduce(addresses) & size - 1:
        misaligned(state, space, addresses, threads, size, verb)
        addresses = addresses & -size
    if space is Space.GLOBAL:
        at, bad = state.memory.in_global(addresses, size)
        if state.setup.bad is not None and (known := addresses.view(np.uint64) == state.setup.bad).any():
            bad = known if bad is None else bad | known
    else:
        at, bad = (_in_local if space is Space.LOCAL else _in_shared)(state, addresses, threads, size)
    if bad is None:
        return Access(threads, at, size, space)
    thread, address = threads[bad.argmax()], int(addresses[bad.argmax()])

    def words() -> Words:
        where, fix = _outside(state, space, address, size)
        return Words(f"{sentence(state.who(thread))} {verb} {_bytes(size)} {where}.", fix)

    state.report(Kind.OUT_OF_BOUNDS, np.unique(threads[bad]), words)
    _end_if_awaited(state)
    state.memory.bytes[:SPARE] = 0
    return Access(threads, np.where(bad, 0, at), size, Space.GENERIC)


def misaligned(state: State, space: Space, addresses: Array, threads: Array, step: int, verb: str) -> None:
    if not (bad := addresses % step != 0).any():
        return
    thread, address = threads[bad.argmax()], int(addresses[bad.argmax()])
    message = (
        f"{sentence(state.who(thread))} {verb} {address_text(state, space, address)}, "
        f"which is no multiple of {step}."
    )
    fix = f"Keep the offset a multiple of {step} bytes, or use a narrower access."
    state.report(Kind.MISALIGNED, np.unique(threads[bad]), Words(message, fix))
    _end_if_awaited(state)


def _bytes(count: int) -> str:
    return "1 byte" if count == 1 else f"{count:,} bytes"


def address_text(state: State, space: Space, address: int) -> str:
    if space is Space.GLOBAL and (region := state.memory.region_at(address)):
        return f"byte {address - region.address:,} of {region.buffer.name}"
    return f"{space} address {(address & _OFFSET if space is Space.SHARED else address % (1 << 64)):#x}"


def place_text(state: State, at: int) -> str:
    """Of a place in `Memory.bytes` that is not local."""
    if at >= state.memory.global_start:
        return address_text(state, Space.GLOBAL, state.memory.address_at(at))
    return address_text(state, Space.SHARED, (at - SPARE) % state.block_shared)


def _outside(state: State, space: Space, address: int, size: int) -> tuple[str, str]:
    if space is Space.LOCAL:
        top = (
            f"at local address {address:#x}, outside its {_bytes(state.stack)} of stack below {STACK_TOP:#x}"
        )
        return top, "Check the index of the local array against its length."
    if space is Space.SHARED:
        floor, setup = RESERVED * (state.sm >= 90), state.setup
        if setup.cluster and setup.cluster_blocks <= address >> RANK_SHIFT < 16:
            rank = f"in the shared memory of rank {address >> RANK_SHIFT}"
            return f"{rank}, and the cluster has {setup.cluster_blocks} blocks", "Check the rank."
        offset = (address + (1 << RANK_SHIFT - 1) & _OFFSET) - (1 << RANK_SHIFT - 1) - floor
        return (
            f"at byte {offset:,} of shared memory, which has {_bytes(setup.shared - floor)}",
            "Check the index against the size, or launch with more dynamic shared memory.",
        )
    if (region := state.memory.region_at(address)) is None:
        if 0 <= address < _NEAR_NULL:
            return f"at {address:#x}, through a null pointer", "Pass an array, or test the pointer first."
        wild = f"at {address % (1 << 64):#x}, which belongs to no array"
        return wild, "Check how the pointer and its index were made."
    where = f"at {address_text(state, space, address)}"
    if region.freed:
        return f"{where}, which has been freed", "Free it after its last use."
    return f"{where}, which has {_bytes(region.buffer.size or 0)}", _BOUND


def constant_fault(state: State, bank: int, offsets: Array, bad: Array, size: int) -> None:
    threads = np.flatnonzero(bad & state.active)
    offset = int(state.of(threads, offsets)[0])
    message = (
        f"{sentence(state.who(threads[0]))} reads byte {offset:,} "
        f"of constant bank {bank}, which has {_bytes(size)}."
    )
    state.report(Kind.OUT_OF_BOUNDS, threads, Words(message, _BOUND))
