"""Runs a few lines of SASS in the emulator. Their one parameter, at c[0x0][0x210], points to 256 bytes."""

import struct

from sassview.analysis.emulation import run
from sassview.analysis.emulation.setup import Buffer, Pointer, Setup
from sassview.analysis.hazards.checker import Checker
from support import sass

POINTER = "LDC.64 R2, c[0x0][0x210]\n"


class _Module:
    def __init__(self, listing):
        self._listing = listing

    def listing(self, name):
        return self._listing if name == "kernel" else None

    def symbol(self, user, name, generic):
        return Pointer(name) if name == "elsewhere" else None

    def bank(self, user, number):
        return None

    def warp_syncs(self, user):
        return {}

    def spins(self, user):
        return ()


def outcome(source, grid=(1, 1, 1), block=(64, 1, 1), sm=90, checks=False, most=20_000, words=()):
    """Shared memory has 256 bytes from 0x400, and the stack 256 below R1's first value."""
    parameters = Buffer("the parameters", 8, pointers={0: Pointer(Buffer("data", 256))})
    if words:
        parameters = Buffer("the parameters", 4 * len(words), struct.pack(f"<{len(words)}I", *words))
    module, base = _Module(sass.listing(source, sm)), 0x380 if sm >= 100 else 0x210
    setup = Setup(module, "kernel", grid, block, parameters, base, 0x500, stack=256)
    return run.run(setup, Checker if checks else lambda _: None, most)


def held(found, bit):
    state = found.machine.state
    return state.of(state.numbers, state.held[bit]).tolist()


def data(found):
    state = found.machine.state
    return state.memory.content(state.setup.parameters.pointers[0].target)


def said(found):
    return [f"{each.kind}: {each.words.message}" for each in found.hazards]
