"""Where a kernel's threads faulted, and where they stood."""

from collections.abc import Sequence

from sassview.graph.captions import count
from sassview.model.overlays.overlay import Cell, Overlay, Unknown
from sassview.model.scenario.scenario import ByRow
from sassview.model.study import Study


def _cells(study: Study, pairs: ByRow | None) -> Sequence[Cell]:
    if pairs is None:
        return [Unknown("no dump or log of this function is open")] * len(study.listing)
    return list(map(dict(pairs).get, range(len(study.listing))))


FAULTS = Overlay(
    name="faults",
    title="Faults",
    unit="fault",
    measure=lambda study: _cells(study, study.recording.faults),
    explain=lambda study, row: f"{dict(study.recording.faults or ())[row]:,} threads or reports",
    follows_scenario=True,
)
STOPPED_THREADS = Overlay(
    name="standing",
    title="Stopped threads",
    unit="thread",
    measure=lambda study: _cells(study, study.recording.threads_stopped_at),
    explain=lambda study, row: (
        f"{count(dict(study.recording.threads_stopped_at or ())[row], 'thread')} had this next"
    ),
    heading="threads\nstood here",
    badge="threads",
    follows_scenario=True,
)
