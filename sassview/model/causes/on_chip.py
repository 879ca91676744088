"""Faults in shared and in local memory, whose sizes the code and the launch tell."""

import numpy as np

from sassview.analysis.crash import terms
from sassview.analysis.crash.cause import Cause, Kind
from sassview.analysis.crash.reading import Reading
from sassview.analysis.crash.terms import Role
from sassview.analysis.emulation.launch_words import RESERVED
from sassview.binary import gpus
from sassview.model.causes import bad_address, in_common, spelling
from sassview.model.causes.access import WINDOW, Access
from sassview.sass.numbers.formats import Array

_MOST_SHARED = 227 << 10
_USUAL_FRAME = 1024
_GRAIN = 16  # dynamic shared memory starts at a multiple of it


def _first(access: Access) -> int:
    """The address of the kernel's own first byte."""
    return RESERVED * (access.evidence.analysis.listing.sm >= 90)


def _start(access: Access) -> int:
    """Of the array, counted from that. Before sm_90 nothing tells it from a fixed index."""
    if access.base and access.base.role is Role.SHARED and access.pointer:
        return access.pointer - _first(access)
    fixed = sum(factor * each.number for factor, each in terms.scaled(access.term) if each.number)
    return fixed - _first(access)


def _reach(access: Access, offset: int) -> int:
    """The end of the farthest access by the block's threads, as far as that is known."""
    evidence, found = (
        access.evidence,
        [offset, *(each % WINDOW - _first(access) for each in access.evidence.addresses)],
    )
    others = access.reading.of_others(in_common.threads_of(evidence.block)) if evidence.block else None
    if others and access.is_sound and (own := others.bits(access.term)) is not None:
        own, comes = np.broadcast_arrays(own, in_common.comes(evidence, evidence.row, others))
        found += (own[comes] % WINDOW - _first(access)).tolist()
    return max(each for each in found if each < WINDOW // 2) + access.size


def _by_code(access: Access) -> Cause:
    """The address is lost. A loop that climbs through dynamic shared memory can only have left its end."""
    static, dynamic = access.evidence.analysis.section.own_shared or 0, access.evidence.dynamic_shared
    steps = [access.reading.signed(step) for each in access.of_index(Role.ADVANCE) for step in each.args]
    first = access.reading.exact(access.term)
    climbs = (
        steps
        and all(each and each > 0 for each in steps)
        and first is not None
        and first[0] >= _first(access) + static
    )
    if dynamic is None or _start(access) < static or (dynamic and not climbs):
        return access.cause(
            None, "The address in shared memory is not known.", "Run it under compute-sanitizer."
        )
    gave = f"only {dynamic:,} bytes" if dynamic else "none"
    message = f"It {access.verb} past the end of dynamic shared memory, of which the launch gave {gave}."
    fix = "Give all that the kernel uses as the launch's third argument, which counts bytes and not elements."
    return access.cause(Kind.SHARED_TOO_SMALL, message, fix)


def shared(access: Access) -> Cause:
    evidence, section = access.evidence, access.evidence.analysis.section
    static, dynamic = section.own_shared or 0, evidence.dynamic_shared
    if access.address is None:
        return bad_address.misaligned(access) or _by_code(access)
    offset = terms.signed(access.address, 24) - _first(access)
    has = static + (dynamic or 0)
    if 0 <= offset < (_MOST_SHARED if dynamic is None else has) and (found := bad_address.misaligned(access)):
        return found
    if 0 <= offset < has:
        message = "This thread's address lies in the block's shared memory, so the fault is elsewhere."
        return access.cause(None, message, "Run it under compute-sanitizer, which names the thread.")

    def fails(others: Reading) -> Array | None:
        own = others.bits(access.term) if dynamic is not None else None
        return None if own is None else (own - np.uint32(_first(access))) % WINDOW >= has

    gpu, start = gpus.find(section.arch.sm), _start(access)
    most = gpu.block_shared if gpu else _MOST_SHARED
    is_dynamic = not static or (access.is_sound and start >= static)
    if not is_dynamic or not 0 <= offset < most or access.suspect:
        size = (
            f", of which it declares {static:,}"
            if not is_dynamic
            else ""
            if dynamic is None
            else f", which has {has:,}"
        )
        if (dynamic or not access.is_sound) and not access.base and 0 <= offset < most and not access.suspect:
            message = f"It {access.verb} byte {offset:,} of shared memory, and its array is not known."
            return access.cause(
                None, message, "Check the index, and the dynamic shared memory of the launch."
            )
        return bad_address.bad_index(access, f"to byte {offset:,} of shared memory{size}", fails)
    if (loaded := access.of_index(Role.LOADED)) and dynamic != 0:
        message = (
            f"Either the index {access.loaded_name(loaded[0])} is wrong, "
            "or dynamic shared memory is too small."
        )
        return access.cause(
            None, message, "Compare that value with the bytes that the launch gives.", loaded[0]
        )
    needs = _reach(access, offset) - (static + -static % _GRAIN)
    given = "less" if dynamic is None else f"{dynamic:,}" if dynamic else "none"
    message = (
        f"The block uses at least {needs:,} bytes of dynamic shared memory, and the launch gave {given}."
    )
    fix = f"Give at least {needs:,} as the launch's third argument, which counts bytes and not elements."
    more = " Past 48 KiB, also raise cudaFuncAttributeMaxDynamicSharedMemorySize." * (
        needs + static > 48 << 10
    )
    return access.cause(Kind.SHARED_TOO_SMALL, message, fix + more, None, fails)


def is_indexed(access: Access) -> bool:
    """Whether a local address lies outside the function's frame, or may."""
    top = access.evidence.thread.registers.get(1)
    if top is not None and access.address is not None and 0 <= access.address - top < _USUAL_FRAME:
        return False
    if top is not None and access.evidence.thread.exists("local", top) is False:
        return False
    parts = [each for _, each in terms.scaled(access.term) if each.number is None]
    return len(parts) > 1


def local(access: Access) -> Cause:
    if found := bad_address.misaligned(access):
        return found
    if access.address is None or not (is_indexed(access) or access.of_index(Role.LOADED)):
        message = f"It {access.verb} outside the thread's stack, at {spelling.text(access.term)}."
        return access.cause(
            None, message, "Raise cudaLimitStackSize, or look for a write that damaged the stack."
        )
    used = access.evidence.analysis.section.resources
    frame = f", whose frame has {used.frame:,} bytes" if used and used.frame else ""
    return bad_address.bad_index(access, f"outside the thread's stack{frame}")
