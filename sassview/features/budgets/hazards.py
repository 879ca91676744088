"""Judges a kernel by running it."""

from sassview.errors import SelectionError
from sassview.features.budgets.judged import Judged
from sassview.model.emulation.session import Session
from sassview.model.function import Function
from sassview.model.scenario.launch import Launch


def count(function: Function, launch: Launch) -> tuple[Judged, Launch]:
    """With the launch that ran. A run that cannot start or end is unknown."""
    try:
        result = Session(function, launch).run()
    except SelectionError as error:
        return Judged(None, str(error)), launch
    if not result.hazards:
        return Judged(None, result.stopped) if result.stopped else Judged(0), result.scenario
    first, more = result.hazards[0], " `sassview emulate` lists the others." * bool(result.hazards[1:])
    reason = " ".join([f"{first.id}: {first.message}{more}", *result.assumptions])
    return Judged(len(result.hazards), reason), result.scenario
