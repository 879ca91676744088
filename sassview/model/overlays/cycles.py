"""The overlay of estimated cycles. The simulator is loaded only when it is shown."""

from types import ModuleType

from sassview.model.overlays.overlay import Overlay


def _cells() -> ModuleType:
    from sassview.model.overlays import cycle_cells

    return cycle_cells


CYCLES = Overlay(
    name="cycles",
    title="Estimated cycles",
    unit="cycle",
    measure=lambda study: _cells().measure(study),
    explain=lambda study, row: _cells().explain(study, row),
    format=lambda cycles: f"≈{cycles:,.0f}",
    heading="estimated\ncycles",
    total_heading="Cycles",
    parts=lambda study: _cells().parts_of(study),
    follows_scenario=True,
    extent=lambda study: _cells().extent(study),
)
