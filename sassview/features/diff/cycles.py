"""The main loops of two builds, estimated alike."""

from dataclasses import replace
from typing import NamedTuple

from sassview.model.estimates import timing
from sassview.model.scenario import binding, scenario
from sassview.model.scenario.launch import Origin, merged
from sassview.model.study import Study


class Cycles(NamedTuple):
    """Of the two main loops, with as many warps as both can hold on a scheduler."""

    old: int
    new: int
    warps: int


def alike(study: Study, other: Study) -> Study:
    """With what was typed for the other build. Where its own block is a guess, with the other's launch."""
    typed, recording = merged(study.launch, other.launch).only(Origin.TYPED), study.recording
    if study.launch.block.origin.is_guess:
        recording = replace(recording, launch=merged(recording.launch, other.recording.launch))
    typed = binding.fitted(study.analysis, typed)
    return study.under(scenario.build(study.analysis.section, typed, other.assumptions, recording))


def of(old: Study, new: Study) -> Cycles | None:
    """None unless both main loops can be estimated."""
    old = alike(old, new)
    new = alike(new, old)
    before, after = timing.of_main_loop(old), timing.of_main_loop(new)
    if not (before and after):
        return None
    warps = min(before.estimate.warps, after.estimate.warps)
    first, second = (
        each if each.estimate.warps == warps else timing.of(each.study.assuming(warps=warps), each.named)
        for each in (before, after)
    )
    return Cycles(round(first.cycles), round(second.cycles), warps)
