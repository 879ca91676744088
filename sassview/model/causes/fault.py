"""Chooses what can explain a fault."""

from dataclasses import replace

import numpy as np

from sassview.analysis.crash.cause import Cause
from sassview.analysis.crash.reading import Reading
from sassview.analysis.crash.terms import Term
from sassview.analysis.emulation.setup import coordinates
from sassview.analysis.synchronisation import unordered
from sassview.model.causes import (
    assertion,
    bad_address,
    barriers,
    in_common,
    on_chip,
    race,
    recursion,
    wrapping,
)
from sassview.model.causes.access import Access
from sassview.model.causes.evidence import NOBODY, Evidence

_OF_ADDRESSES = "Address", "address", "Invalid __", "Invalid global", "Invalid shared", "Invalid local", "MMU"
_MOST_BLOCKS, _MOST_THREADS = 4096, 1 << 16


def _with_thread(evidence: Evidence, term: Term) -> Evidence:
    """The warp has exited, so this looks through the launch for a thread whose address is bad."""
    grid, block = evidence.grid, evidence.block
    if not (grid and block):
        return evidence
    threads, total = in_common.threads_of(block), int(np.prod(grid, dtype=object))
    size = len(threads["SR_LANEID"])
    numbers = np.unique(
        np.linspace(0, total - 1, min(total, _MOST_BLOCKS, _MOST_THREADS // size)).astype(np.int64)
    )
    indices = {name: np.tile(each, len(numbers)) for name, each in threads.items()}
    indices |= {
        f"SR_CTAID.{axis}": each.repeat(size)
        for axis, each in zip("XYZ", coordinates(numbers, grid), strict=True)
    }
    reading = Reading(evidence.thread).of_others(indices)
    comes, at = np.broadcast_to(in_common.comes(evidence, evidence.row, reading), len(numbers) * size), None
    if (addresses := reading.bits(term)) is not None:
        access = Access(evidence, term)
        signs = [addresses % access.size != 0]
        signs += [
            own >= 1 << 31 for each in wrapping.narrow(access) if (own := reading.exact(each)) is not None
        ]
        if access.space == "global" and evidence.mapped:
            signs.append(
                ~np.logical_or.reduce(
                    [(addresses >= each.start) & (addresses < each.stop) for each in evidence.mapped]
                )
            )
        elif access.space == "global" and (access.pointer or 0) >> 32:
            signs.append(abs(addresses.astype(np.int64) - (access.pointer or 0) % (1 << 62)) >> 39 != 0)
        elif access.space == "shared" and evidence.dynamic_shared is not None:
            own = (evidence.analysis.section.shared or 0) + evidence.dynamic_shared
            signs.append(
                addresses % (1 << 24) >= own + 1024 * (not evidence.analysis.section.reserved_shared)
            )
        at = next((int(bad.argmax()) for each in signs if (bad := each & comes).any()), None)
    if at is None:
        return evidence
    x, y, z, a, b, c = (int(indices[f"SR_{name}.{axis}"][at]) for name in ("TID", "CTAID") for axis in "XYZ")
    return replace(evidence, thread=replace(evidence.thread, block=(a, b, c), thread=(x, y, z)))


def _with_lane(evidence: Evidence, term: Term) -> Evidence:
    """Without memory, the thread is only a guess among its warp's. One whose index wraps is a better one."""
    access = Access(evidence, term)
    if access.space != "global" or not wrapping.narrow(access) or wrapping.wrapped(access):
        return evidence
    lanes = (replace(evidence, thread=each) for each in evidence.warp())
    return next((each for each in lanes if wrapping.wrapped(Access(each, term))), evidence)


def with_thread(evidence: Evidence) -> Evidence:
    """For a dump, which may not tell the thread whose address is bad."""
    if (term := evidence.terms.address(evidence.row)) is None:
        return evidence
    if evidence.thread.block == NOBODY:
        return _with_thread(evidence, term)
    return evidence if evidence.mapped else _with_lane(evidence, term)


def _of_access(evidence: Evidence, term: Term) -> Cause:
    access = Access(evidence, term)
    if access.space == "local":
        return (None if on_chip.is_indexed(access) else recursion.find(evidence)) or on_chip.local(access)
    return on_chip.shared(access) if access.space == "shared" else bad_address.find(access)


def cause(evidence: Evidence) -> Cause | None:
    """None where there is nothing to add to the fault's name."""
    kind, instruction = evidence.kind, evidence.analysis.listing.instructions[evidence.row]
    barrier = unordered.barrier_of(instruction)
    if kind.startswith("Race"):
        return race.find(evidence)
    if "overflow" in kind.lower() and "stack" in kind.lower():
        return recursion.find(evidence)
    if "Assert" in kind.title() or "Trap" in kind.title():
        checks_stack = "Trap" in kind.title() and any(
            each.name == "sp" or "LMEM" in each.name
            for _, term in evidence.terms.needs(evidence.row)[:1]
            for each in term.within()
        )
        return recursion.find(evidence) if checks_stack else assertion.find(evidence)
    if "Missing init" in kind or (
        barrier and barrier.places and not any(each in kind for each in _OF_ADDRESSES)
    ):
        return barriers.before_init(evidence, evidence.row, is_said="Missing init" in kind)
    if "Barrier error" in kind or (barrier and not barrier.places):
        return barriers.divergent(evidence)
    if any(each in kind for each in _OF_ADDRESSES) and not kind.startswith("Cluster"):
        term = evidence.terms.address(evidence.row)
        return _of_access(evidence, term) if term else None
    return None
