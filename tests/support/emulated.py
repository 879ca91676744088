"""Runs the kernels of tests/kernels/meanings in the emulator, as benchmarks.gpu.sources does on a GPU."""

import json
import struct

import numpy as np

from benchmarks.gpu import samples, sources
from benchmarks.gpu.form_kernel import digest
from sassview.analysis.emulation import memory
from sassview.analysis.emulation.machine import Machine
from sassview.analysis.emulation.state import Setup
from sassview.analysis.emulation.tensor_maps import TensorMap
from sassview.binary.cubin import launch_bank
from sassview.binary.cubin.cubin import Cubin
from sassview.sass.semantics.types import FLOATS, INTEGERS
from support.store import ROOT

RECORDED = ROOT / "tests/recorded/semantics"
BUFFER, STACK = 3 << 20, 1024
INPUTS, OUTPUTS, SCRATCH, MAPS = (memory.GLOBAL_BASE + BUFFER * at for at in range(4))


def recorded():
    return {name: rows.split() for name, rows in json.loads((RECORDED / "sources.json").read_text()).items()}


def _bank(sm, base):
    values = {"stack top": STACK, "blockDim.x": sources.THREADS, "gridDim.x": sources.BLOCKS}
    values |= {
        launch_bank.SHARED_WINDOW[1]: memory.SHARED_WINDOW >> 32,
        launch_bank.LOCAL_WINDOW[1]: memory.LOCAL_WINDOW >> 32,
    }
    bank = bytearray(base) + struct.pack("<4Q", INPUTS, OUTPUTS, SCRATCH, MAPS)
    for offset, name in launch_bank.words(sm).items():
        struct.pack_into("<I", bank, offset, values.get(name, int("Dim." in name)))
    return bytes(bank)


def _maps():
    kinds = INTEGERS | FLOATS
    return {
        MAPS + 128 * at: TensorMap(
            SCRATCH if each.scratch else INPUTS, kinds[each.element.upper()], *each[1:-1]
        )
        for at, each in enumerate(sources.MAPS)
    }


def run(function, cubin):
    """The rows of its output, and the instructions that ran."""
    listing, used, tables = function.analyse().listing, function.section.resources, Cubin(cubin.read_bytes())
    banks = {
        bank: tables.section(f".nv.constant{bank}.{function.name}") or tables.section(f".nv.constant{bank}")
        for bank in (2, 3)
    }
    setup = Setup(
        (sources.BLOCKS, 1, 1),
        (sources.THREADS, 1, 1),
        4 * BUFFER,
        function.shared + 1024,
        STACK,
        banks | {0: _bank(listing.sm, used.parameter_base)},
        (*used.required_cluster, 1)[0],
        _maps(),
    )
    machine = Machine(listing, setup)
    words, inputs = machine.state.memory.bytes.view(np.uint32), samples.all_samples().ravel()
    words[: len(inputs)] = inputs
    machine.run(200_000)
    outputs = words[BUFFER // 4 :][: sources.ROWS * sources.BLOCKS * sources.THREADS].reshape(
        sources.ROWS, -1
    )
    return sources.used_rows(outputs), [listing.instructions[row] for row in machine.executed]


def digests(rows):
    return [digest(row)[:8] for row in rows]
