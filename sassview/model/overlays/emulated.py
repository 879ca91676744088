"""How often each row ran in the emulator."""

from sassview.graph.captions import count
from sassview.model.overlays.overlay import Overlay, recorded_cells

EMULATED = Overlay(
    name="emulated",
    title="Executed in the run",
    unit="execution",
    measure=lambda study: recorded_cells(study, study.recording.emulated, "this function has not been run"),
    explain=lambda study, row: f"{count(dict(study.recording.emulated or ())[row], 'time')} by some warp",
    heading="warps\nran it",
    badge="runs",
    follows_scenario=True,
)
