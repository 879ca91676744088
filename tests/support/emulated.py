"""Runs snippets of SASS, and the kernels of tests/kernels/meanings as benchmarks.gpu.sources does."""

import json
from dataclasses import dataclass

import numpy as np

from benchmarks.gpu import samples, sources
from benchmarks.gpu.form_kernel import digest
from sassview.analysis.emulation import run as running
from sassview.analysis.emulation.program import Program
from sassview.analysis.emulation.setup import Buffer, Pointer, Setup
from sassview.analysis.emulation.state import State
from sassview.analysis.emulation.tensor_maps import TensorMap
from sassview.analysis.hazards.checker import Checker
from sassview.model.emulation.session import Session
from sassview.model.scenario import typed
from sassview.sass.semantics.types import FLOATS, INTEGERS
from support import sass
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


# R0 is the thread, R2 and UR2 point to the data, R4 is four times R0, and R7 is the block. It has 5 rows.
START = (
    "S2R R0, SR_TID.X; LDC.64 R2, c[0x0][0x210]; ULDC.64 UR2, c[0x0][0x210]; "
    "SHF.L.U32 R4, R0, 0x2, RZ; S2R R7, SR_CTAID.X;"
)


@dataclass
class _Module:
    listings: dict
    symbols: dict
    banks: dict
    syncs: dict
    spinning: tuple

    def listing(self, name):
        return self.listings.get(name)

    def symbol(self, user, name, generic):
        return self.symbols.get(name, Pointer(name) if name != "unknown" else None)

    def bank(self, user, number):
        return self.banks.get(number)

    def warp_syncs(self, user):
        return self.syncs

    def spins(self, user):
        return self.spinning


def setup_of(
    source="",
    sm=90,
    data=None,
    functions=(),
    symbols=(),
    banks=(),
    syncs=(),
    spins=(),
    controls=None,
    **launch,
):
    """Semicolons part the rows, and EXIT follows. The one parameter points to `data`, or to 1,024 zeros."""
    sources = {"kernel": f"{source}; EXIT", **dict(functions)}
    listings = {
        name: sass.listing(each.replace(";", "\n"), sm, controls=controls) for name, each in sources.items()
    }
    if not isinstance(data, Buffer):
        data = Buffer("data", 1024) if data is None else Buffer("data", len(bytes(data)), bytes(data))
    usual = {"grid": (1, 1, 1), "block": (64, 1, 1), "shared": 0x800, "stack": 256, "parameter_base": 0x210}
    module = _Module(listings, dict(symbols), dict(banks), dict(syncs), spins)
    return Setup(
        module,
        "kernel",
        parameters=Buffer("the parameters", 8, pointers={0: Pointer(data)}),
        **usual | launch,
    )


def state_of(source="", wave=None, **launch):
    setup = setup_of(source, **launch)
    return State(setup, Program(setup.module, "kernel"), wave or setup.blocks)


def ran(source, equip=lambda machine: None, most=20_000, wave=None, **launch):
    return running.run(setup_of(source, **launch), equip, most, wave=wave)


def checked(source, **launch):
    """The hazards of a snippet that follows `START`, and that runs to its end."""
    found = ran(START + source, Checker, **launch)
    assert found.finished, (found.problem, found.hazards)
    return found.hazards


def shared_of(found, block=0):
    state = found.machine.state
    return state.memory.bytes[state.shared_starts[block * state.block_threads] :][: state.setup.shared]


def mbarrier(count, address=0x7F8):
    """Five rows, in which thread 0 of each block sets one up. The word is that which nvcc makes for sm_90."""
    negative = -count & 0xFFFFF
    return (
        f"ISETP.EQ.AND P6, PT, R0, RZ, PT; UMOV UR60, {negative << 1:#x}; UMOV UR61, {negative << 11:#x};"
        f"@P6 SYNCS.EXCH.64 URZ, [{address:#x}], UR60; BAR.SYNC 0x0;"
    )


def phase(address=0x7F8, label=".L_x_9", parity="RZ"):
    return f"{label}:; SYNCS.PHASECHK.TRANS64.TRYWAIT P5, [{address:#x}], {parity}; @!P5 BRA `({label});"
