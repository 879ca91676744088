"""Runs the kernels of tests/kernels/meanings in the emulator, as benchmarks.gpu.sources does on a GPU."""

import json

import numpy as np

from benchmarks.gpu import samples, sources
from benchmarks.gpu.form_kernel import digest
from sassview.analysis.emulation.setup import Buffer, Pointer
from sassview.analysis.emulation.tensor_maps import TensorMap
from sassview.model.emulation.session import Session
from sassview.model.scenario import typed
from sassview.sass.semantics.types import FLOATS, INTEGERS
from support.store import ROOT

RECORDED = ROOT / "tests/recorded/semantics"
BUFFER = 3 << 20


def recorded():
    return {name: rows.split() for name, rows in json.loads((RECORDED / "sources.json").read_text()).items()}


def _maps(inputs, scratch):
    kinds = INTEGERS | FLOATS
    data = b"".join(TensorMap(0, kinds[each.element.upper()], *each[1:-1]).encoded() for each in sources.MAPS)
    pointers = {128 * at: scratch if each.scratch else inputs for at, each in enumerate(sources.MAPS)}
    return Pointer(Buffer("maps", len(data), data, pointers))


def run(function):
    """The rows of its output, and the instructions that ran."""
    arrays, inputs = np.zeros((3, BUFFER // 4), np.uint32), samples.all_samples().ravel()
    arrays[0, : len(inputs)] = inputs
    launch = function.launch(typed.launch(grid=sources.BLOCKS, block=sources.THREADS))
    session = Session(function, launch, (*arrays, None))
    pointers = session.parameters.buffer.pointers
    pointers[24] = _maps(pointers[0], pointers[16])
    result = session.run(checks=False)
    assert (result.stopped, result.hazards) == (None, [])
    session.write_back()
    outputs = arrays[1, : sources.ROWS * sources.BLOCKS * sources.THREADS].reshape(sources.ROWS, -1)
    code = function.listing.instructions
    return sources.used_rows(outputs), [code[row] for row in session.executed(function.name)]


def digests(rows):
    return [digest(row)[:8] for row in rows]
