"""Walks a function for its accesses. For a large one that takes seconds, so the window has a worker do it."""

import io
import pickle

from sassview.analysis.addresses import walk
from sassview.analysis.addresses.initial_state import InitialState
from sassview.analysis.memory import accesses
from sassview.analysis.memory.accesses import Access
from sassview.model.analysis import Analysis
from sassview.model.estimates import initial_state
from sassview.model.recent import RecentAnalyses
from sassview.model.scenario.launch import Launch
from sassview.model.sizes import LARGE
from sassview.model.units import elsewhere
from sassview.model.units.code_unit import CodeSection
from sassview.model.units.disassembler import Disassembler
from sassview.toolchain import cancel, collector

_AT_ONCE = 256  # accesses, so that reading them holds the interpreter lock only briefly


def _here(analysis: Analysis, state: InitialState) -> list[Access]:
    with collector.paused():
        visits = walk.visits(analysis.listing, analysis.flow, analysis.life_ranges, state)
        return accesses.of(analysis.listing, analysis.flow, visits)


def _work(section: CodeSection, disassembler: Disassembler, asked: bytes) -> bytes:
    analysis, file = RecentAnalyses().get(section, disassembler), io.BytesIO()
    found, pickler = _here(analysis, initial_state.of(analysis, *pickle.loads(asked))), pickle.Pickler(file)
    for at in range(0, len(found), _AT_ONCE):
        pickler.dump(found[at : at + _AT_ONCE])
    pickler.dump([])
    return file.getvalue()


def _elsewhere(analysis: Analysis, launch: Launch, any_size: bool) -> list[Access] | None:
    if not (cancel.gives_way() and len(analysis.listing) >= LARGE and analysis.is_stored):
        return None
    if not (data := elsewhere.run(_work, analysis.section, pickle.dumps((launch, any_size)))):
        return None
    parts = iter(pickle.Unpickler(io.BytesIO(data)).load, [])
    return [each for part in cancel.paced(parts, 1) for each in part]


def of(analysis: Analysis, launch: Launch, any_size: bool = False) -> tuple[InitialState, list[Access]]:
    state, found = initial_state.of(analysis, launch, any_size), _elsewhere(analysis, launch, any_size)
    return state, _here(analysis, state) if found is None else found
