"""Where a kernel's threads faulted, and where they stood."""

from sassview.graph.captions import count
from sassview.model.overlays.overlay import Overlay, recorded_cells

_NO_CRASH = "no dump or log of this function is open"

FAULTS = Overlay(
    name="faults",
    title="Faults",
    unit="fault",
    measure=lambda study: recorded_cells(study, study.recording.faults, _NO_CRASH),
    explain=lambda study, row: f"{dict(study.recording.faults or ())[row]:,} threads or reports",
    follows_scenario=True,
)
STOPPED_THREADS = Overlay(
    name="standing",
    title="Stopped threads",
    unit="thread",
    measure=lambda study: recorded_cells(study, study.recording.threads_stopped_at, _NO_CRASH),
    explain=lambda study, row: (
        f"{count(dict(study.recording.threads_stopped_at or ())[row], 'thread')} had this next"
    ),
    heading="threads\nstood here",
    badge="threads",
    follows_scenario=True,
)
