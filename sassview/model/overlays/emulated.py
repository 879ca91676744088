"""How often each row ran in the emulator."""

from collections.abc import Sequence

from sassview.graph.captions import count
from sassview.model.overlays.overlay import Cell, Overlay, Unknown
from sassview.model.study import Study


def _cells(study: Study) -> Sequence[Cell]:
    if (pairs := study.recording.emulated) is None:
        return [Unknown("this function has not been run")] * len(study.listing)
    return list(map(dict(pairs).get, range(len(study.listing))))


EMULATED = Overlay(
    name="emulated",
    title="Executed in the run",
    unit="execution",
    measure=_cells,
    explain=lambda study, row: f"{count(dict(study.recording.emulated or ())[row], 'time')} by some warp",
    heading="warps\nran it",
    badge="runs",
    follows_scenario=True,
)
