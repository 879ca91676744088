"""Constant bank 0, as the driver fills it. The offsets are those that compiled code reads."""

import struct
from typing import NamedTuple

import numpy as np

from sassview.analysis.emulation import memory
from sassview.analysis.emulation.memory import Memory
from sassview.analysis.emulation.setup import Buffer, Pointer, Setup
from sassview.binary import gpus
from sassview.binary.cubin import launch_bank

STACK_TOP = 0xFFFC00
RESERVED = 1024  # bytes of shared memory: from sm_90 before a block's own, and on sm_80 after it
_SCRATCH = 0x40  # where in those the scratch space of cooperative groups starts
_USER_BANK = 3


class _Layout(NamedTuple):
    grid_id: int
    parameters: int  # their generic address
    constants: int  # that of the __constant__ variables
    workspace: int  # that of the grid's barrier, the upper word first
    sms: int
    reserved: int
    scratch: int
    is_cluster: int | None = None
    cluster: tuple[int, int, int, int] | None = None  # its shape, the reciprocals, the clusters, its blocks


_LAYOUTS = {
    100: _Layout(0x140, 0x348, 0x120, 0x254, 0x2D0, 0x16C, 0x27C, 0x36C, (0x2A0, 0x2B0, 0x2C0, 0x2CC)),
    90: _Layout(0x30, 0x198, 0xD0, 0x44, 0x10C, 0x114, 0x6C, 0x140, (0x144, 0x150, 0x15C, 0x188)),
    0: _Layout(0x30, 0x40, 0x50, 0x8C, 0x10C, 0x114, 0x124),
}


def _layout(sm: int) -> _Layout:
    return next(each for first, each in _LAYOUTS.items() if sm >= first)


def scratch_word(sm: int) -> int:
    return _layout(sm).scratch


def reserved(sm: int) -> int:
    gpu = gpus.find(sm)
    return gpu.reserved_shared if gpu else RESERVED


def _reciprocal(size: int) -> int:
    """Rounded up, because the code multiplies by it and truncates."""
    near = np.float32(1 / size)
    return int((near if float(near) * size >= 1 else np.nextafter(near, np.float32(2))).view(np.uint32))


def words(setup: Setup, sm: int, placed: Memory) -> dict[int, int]:
    """Those before the parameters that are known, by offset."""
    named = {"stack top": STACK_TOP, launch_bank.DYNAMIC_SHARED: setup.dynamic_shared}
    named |= {launch_bank.SHARED_WINDOW[1]: memory.SHARED_WINDOW >> 32}
    named |= {launch_bank.LOCAL_WINDOW[1]: memory.LOCAL_WINDOW >> 32}
    for axis, threads, blocks in zip("xyz", setup.block, setup.grid, strict=True):
        named |= {f"blockDim.{axis}": threads, f"gridDim.{axis}": blocks}
    found, layout = dict[int, int](), _layout(sm)
    for offset, name in launch_bank.words(sm).items():
        found |= {offset: named.get(name, 0)} | ({offset + 4: 0} if name == "memory descriptor" else {})

    def put(offset: int, *values: int) -> None:
        found.update({offset + 4 * number: each for number, each in enumerate(values)})

    def halves(buffer: Buffer | None) -> tuple[int, int]:
        """The upper one first."""
        return divmod(placed.address(Pointer(buffer)) if buffer else 0, 1 << 32)

    put(layout.grid_id, 1, 0)
    put(layout.parameters, *halves(setup.parameters)[::-1])
    put(layout.constants, *halves(setup.module.bank(setup.kernel, _USER_BANK))[::-1])
    put(layout.workspace, *halves(Buffer("the grid's barrier", 64)))
    put(layout.sms, setup.sms)
    put(layout.reserved, reserved(sm))
    put(layout.scratch, _SCRATCH + (0 if sm >= 90 else memory.aligned(setup.shared)))
    if layout.cluster and layout.is_cluster:
        shape = setup.cluster or (1, 1, 1)
        put(layout.is_cluster, int(setup.cluster is not None))
        put(layout.cluster[0], *shape)
        put(layout.cluster[1], *map(_reciprocal, shape))
        put(layout.cluster[2], *setup.grid_of_clusters)
        put(layout.cluster[3], setup.cluster_blocks)
    return found


def bank(setup: Setup, known: dict[int, int], placed: Memory) -> bytes:
    data = bytearray(setup.parameter_base)
    for offset, word in known.items():
        if offset < len(data):
            struct.pack_into("<I", data, offset, word)
    return bytes(data) + bytes(placed.content(setup.parameters))
