"""Finds a block that fits a kernel's shared arrays, where nothing tells its size."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from sassview.analysis.emulation import run
from sassview.analysis.emulation.hazards import Kind
from sassview.analysis.hazards.checker import Checker
from sassview.errors import SelectionError
from sassview.model.emulation import proposal
from sassview.model.emulation.session import Session
from sassview.model.scenario.launch import Launch, Origin, Setting

_LINES = [(each, 1, 1) for each in (128, 512, 64, 1024, 32)]
_PLANES = [(32, 8, 1), (32, 32, 1), (32, 4, 1), (32, 16, 1), (8, 8, 1), (64, 4, 1), (16, 8, 1)]
_OF_SIZE = {Kind.OUT_OF_BOUNDS, Kind.UNINITIALISED, Kind.DEADLOCK}
_TRIAL = 20_000  # instructions of warps


def _fits(session: Session) -> bool:
    found = run.run(
        session.setup, Checker, _TRIAL, last_block=session.setup.only or 0, wave=session.setup.cluster_blocks
    )
    return _OF_SIZE.isdisjoint(each.kind for each in found.hazards)


def fitted(launch: Launch, make: Callable[[Launch], Session]) -> Session:
    """The usual block, unless a short trial overruns or leaves gaps with it, and with another does not."""
    first = make(launch)
    if not launch.block.origin.is_guess or not first.function.section.own_shared or _fits(first):
        return first
    for block in _PLANES if proposal.is_flat(first.function.analyse()) else _LINES:
        with suppress(SelectionError):  # it may have too many registers for that
            if launch.block.origin is Origin.ASSUMED or math.prod(block) <= launch.threads:
                other = make(replace(launch, block=Setting(block, launch.block.origin)))
                if _fits(other):
                    return other
    return first
