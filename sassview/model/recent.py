"""Keeps an open file's latest analyses, within a limit on their size."""

import threading
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from sassview.model.units.code_unit import CodeSection
from sassview.model.units.disassembler import Disassembler
from sassview.toolchain import cancel, collector

if TYPE_CHECKING:
    from sassview.model.analysis import Analysis

_KEPT_INSTRUCTIONS = 100_000
_OVERHEAD = 500  # instructions that each analysis counts beyond its own, so that tiny ones are dropped too


def _analysis(section: CodeSection, disassembler: Disassembler, recent: "RecentAnalyses") -> "Analysis":
    from sassview.model import stored  # the analyses are slow to load, and `list` does without
    from sassview.model.analysis import Analysis

    key = disassembler.identity(section) if section.instructions >= stored.LEAST_INSTRUCTIONS else None
    listing = stored.kept(
        key, "listing", lambda: disassembler.listing(section), stored.pack_listing, stored.unpack_listing
    )
    for warning in listing.warnings:
        section.unit.warn(warning)
    return Analysis(section, listing, key, lambda other: recent.get(other, disassembler))


class RecentAnalyses:
    """The analyses that were last asked for. The least recently used are dropped first."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._analyses: dict[CodeSection, Analysis] = {}
        self._alive = WeakValueDictionary[CodeSection, "Analysis"]()  # also those that only others still hold

    def known(self, section: CodeSection) -> "Analysis | None":
        return self._alive.get(section)

    def get(self, section: CodeSection, disassembler: Disassembler) -> "Analysis":
        found = self.known(section) or _analysis(section, disassembler, self)
        dropped: list[object] = []
        with self._lock:
            found = self._alive.setdefault(section, found)  # another thread may have been quicker
            self._analyses.pop(section, None)
            room = _KEPT_INSTRUCTIONS - len(found.listing)
            for older in reversed(list(self._analyses)):
                room -= len(self._analyses[older].listing) + _OVERHEAD
                if room < 0:
                    dropped.append(self._analyses.pop(older))
            self._analyses[section] = found
        if cancel.gives_way():
            collector.take_apart(dropped)
        return found

    def clear(self) -> None:
        with self._lock:
            self._analyses.clear()
            self._alive.clear()
