"""Walks a function for its accesses. For a large one that takes seconds, so the window has a worker do it."""

from collections.abc import Sequence
from functools import partial

from sassview.analysis.addresses import walk
from sassview.analysis.addresses.initial_state import InitialState
from sassview.analysis.memory import accesses
from sassview.analysis.memory.accesses import Access
from sassview.model import apart
from sassview.model.analysis import Analysis
from sassview.model.estimates import initial_state
from sassview.model.scenario.launch import Launch
from sassview.model.sizes import LARGE
from sassview.toolchain import collector


def _accesses(analysis: Analysis, launch: Launch, any_size: bool) -> list[Access]:
    with collector.paused():
        state = initial_state.of(analysis, launch, any_size)
        visits = walk.visits(analysis.listing, analysis.flow, analysis.life_ranges, state)
        return accesses.of(analysis.listing, analysis.flow, visits)


def of(analysis: Analysis, launch: Launch, any_size: bool = False) -> tuple[InitialState, Sequence[Access]]:
    find = partial(apart.run, _accesses) if len(analysis.listing) >= LARGE else _accesses
    return initial_state.of(analysis, launch, any_size), find(analysis, launch, any_size)
