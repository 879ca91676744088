"""The list of overlays, and which of them a view shows."""

from collections.abc import Collection

from sassview.model.overlays.cost import COST
from sassview.model.overlays.crash import FAULTS, STOPPED_THREADS
from sassview.model.overlays.cycles import CYCLES
from sassview.model.overlays.emulated import EMULATED
from sassview.model.overlays.live import LIVE
from sassview.model.overlays.overlay import Adding, Overlay, Place
from sassview.model.overlays.profile import PROFILE
from sassview.model.overlays.spill import SPILL
from sassview.model.overlays.stall import STALL

OVERLAYS = (LIVE, SPILL, STALL, CYCLES, COST, *PROFILE, STOPPED_THREADS, FAULTS, EMULATED)

_NEED_TOTALS = Place.OVERVIEW | Place.GRAPH | Place.SOURCE | Place.OUTLINE


def offered(place: Place) -> dict[str, Overlay]:
    """The overlays that a place can show, by name."""
    return {
        each.name: each for each in OVERLAYS if each.adding is not Adding.NONE or place not in _NEED_TOTALS
    }


def shown(place: Place, chosen: Collection[str] = ()) -> list[Overlay]:
    """Ignores a name that is no overlay's: the `columns` setting also holds the columns of text."""
    return [each for name, each in offered(place).items() if place in each.always or name in chosen]
