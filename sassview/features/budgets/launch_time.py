"""Judges a kernel by the estimated time of its launch."""

from sassview.features.budgets.judged import Judged
from sassview.model.estimate import Estimate
from sassview.model.launch import timed, words
from sassview.model.launch.timed import Untimed
from sassview.model.study import Study


def microseconds(study: Study, limit: float) -> Judged:
    """It passes only if nothing that was left open could put the estimate over the limit."""
    if (found := timed.of(study)) is None:
        return Judged(None, "Its time needs the grid of its launch. Give that.")
    if isinstance(found, Untimed):
        return Judged(None, found.reason)
    own, launch = Estimate(study, found), study.launch
    assert own.microseconds
    if own.microseconds > limit:
        return Judged(
            own.microseconds, " ".join([f"An estimate, limited by {words.limit(found)}.", *own.assumptions])
        )
    if launch.block.origin.is_guess:
        return Judged(None, "Its time needs the block of its launch. Give that.")
    if found.is_lower_bound or (found.sampled and found.sampled.numbers) or max(found.times) * 1e6 > limit:
        return Judged(None, " ".join([f"{own.verdict}.", *own.assumptions]))
    return Judged(own.microseconds)
