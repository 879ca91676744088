"""Stall counts: the cycles that the compiler has a warp wait after each instruction."""

from collections.abc import Sequence

from sassview.graph.captions import count
from sassview.model.overlays.overlay import Cell, Overlay, Place, Unknown
from sassview.model.study import Study


def _measure(study: Study) -> Sequence[Cell]:
    listing = study.listing
    if not listing.controls:
        return [Unknown("the text lacks some or all encodings")] * len(listing)
    return [control.stall for control in listing.controls]


def _explain(study: Study, row: int) -> str:
    assert study.listing.controls
    control = study.listing.controls[row]
    return count(control.stall, "cycle") + (", and lets another warp go first" if control.yields else "")


STALL = Overlay(
    name="stall",
    badge="stall cycles",
    title="Stalls",
    unit="stall cycle",
    measure=_measure,
    explain=_explain,
    heading="stall\ncycles",
    always=Place.INSPECTOR,
)
