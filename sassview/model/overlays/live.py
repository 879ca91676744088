"""Register pressure: the general registers that are live in each row."""

from sassview.graph.captions import count
from sassview.model.overlays.overlay import Adding, Limits, Overlay, Place
from sassview.model.study import Study


def _budgets(study: Study) -> Limits | None:
    return Limits(study.analysis.roles.budgets, "the role's budget") if study.analysis.roles else None


def _explain(study: Study, row: int) -> str:
    budget = f", of a budget of {study.analysis.roles.budgets[row]}" if study.analysis.roles else ""
    return f"{count(study.analysis.pressure[row], 'general register')} live{budget}"


LIVE = Overlay(
    name="live",
    title="Pressure",
    unit="live GPR",
    measure=lambda study: study.analysis.pressure,
    explain=_explain,
    adding=Adding.MAXIMUM,
    limits=_budgets,
    heading="live\nGPR",
    total_heading="Peak",
    always=Place.LISTING | Place.OVERVIEW | Place.GRAPH | Place.SOURCE | Place.OUTLINE,
)
