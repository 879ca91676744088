"""How many blocks of a kernel fit on a multiprocessor, and what would make room for one more.

Registers come in steps of 8 a thread, from the share of the warp's scheduler. Shared memory includes 1,024
reserved bytes from sm_80, which a linked cubin's figure may hold already. Named barriers count from sm_90.
"""

from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import Literal

from sassview.binary import gpus
from sassview.binary.gpus import Gpu
from sassview.errors import SelectionError

WARP, MAX_THREADS, MAX_REGISTERS = 32, 1024, 255
_REGISTER_STEP = 8


@dataclass(frozen=True)
class BlockNeeds:
    """The resources that one block of a kernel needs."""

    threads: int
    registers: int
    shared: int = 0  # static and dynamic, without what the system reserves
    barriers: int = 0


def gpu(sm: int) -> Gpu:
    """The GPU with this SM number. A renumbered GPU keeps the number that was asked for."""
    found = gpus.find(sm)
    if found is None:
        known = ", ".join(f"sm_{number}" for number in gpus.known())
        raise SelectionError(f"The limits of sm_{sm} are not known. Choose a GPU from {known}.")
    return found if found.sm == sm else replace(found, sm=sm)


def _round_up(value: int, step: int) -> int:
    return value + -value % step


def warps(threads: int) -> int:
    return _round_up(threads, WARP) // WARP


def register_cap(threads: int) -> int:
    """The most registers a thread can have in a block of this size."""
    each = gpus.REGISTER_FILE // (_round_up(warps(threads), 4) * WARP)
    return min(MAX_REGISTERS, each - each % _REGISTER_STEP)


def _by_registers(gpu: Gpu, needs: BlockNeeds) -> int:
    per_warp, count = _round_up(needs.registers, _REGISTER_STEP) * WARP, warps(needs.threads)
    # The hardware rounds a block's warps up to a multiple of four here, even on a GPU with two schedulers.
    if per_warp * _round_up(count, 4) > gpu.block_registers:
        return 0
    # A warp's registers all come from its own scheduler's share of the file.
    return gpus.REGISTER_FILE // gpu.schedulers // per_warp * gpu.schedulers // count


def room(gpu: Gpu, needs: BlockNeeds) -> dict[str, int]:
    """The blocks that each resource has room for. One that the kernel does not use is left out."""
    found = {"warps": gpu.warps // warps(needs.threads) if needs.threads <= MAX_THREADS else 0}
    if needs.registers:
        found["registers"] = _by_registers(gpu, needs)
    if taken := _round_up(needs.shared + gpu.reserved_shared, gpu.shared_step):
        found["shared"] = gpu.shared_kib * 1024 // taken if needs.shared <= gpu.block_shared else 0
    found["blocks"] = gpu.blocks
    if needs.barriers and gpu.barriers:
        found["barriers"] = gpu.barriers // needs.barriers
    return found


def blocks(gpu: Gpu, needs: BlockNeeds) -> int:
    return min(room(gpu, needs).values())


def limiters(gpu: Gpu, needs: BlockNeeds) -> list[str]:
    least = blocks(gpu, needs)
    return [resource for resource, count in room(gpu, needs).items() if count == least]


def share(gpu: Gpu, needs: BlockNeeds) -> float:
    """Resident warps as a share of the most that the multiprocessor can hold."""
    return blocks(gpu, needs) * warps(needs.threads) / gpu.warps


def most(gpu: Gpu, needs: BlockNeeds, resource: Literal["registers", "shared"], wanted: int) -> int | None:
    """The largest amount of a resource, below the block's own, at which `wanted` blocks fit."""

    def too_much(amount: int) -> bool:
        return room(gpu, replace(needs, **{resource: amount})).get(resource, wanted) < wanted

    least = 1 if resource == "registers" else 0
    amounts = range(least, min(getattr(needs, resource), gpu.block_shared + 1))
    fitting = bisect_left(amounts, True, key=too_much)
    return amounts[fitting - 1] if fitting else None


def next_step(gpu: Gpu, needs: BlockNeeds) -> BlockNeeds | None:
    """The least cut in registers and shared memory that fits one more block, if there is one."""
    wanted, limiting = blocks(gpu, needs) + 1, limiters(gpu, needs)
    for resource in ("registers", "shared"):
        if resource in limiting and (amount := most(gpu, needs, resource, wanted)) is not None:
            needs = replace(needs, **{resource: amount})
    return needs if blocks(gpu, needs) >= wanted else None
