"""The counts of a profiled launch."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from sassview.analysis.profile.blame import Blame
from sassview.analysis.profile.measured import Measured
from sassview.analysis.profile.stalls import Stall
from sassview.model.overlays.overlay import Adding, Cause, Cell, Overlay, Parts, Unknown
from sassview.model.study import Study

_CAUSES = {
    Cause.ISSUE: "ISSUE",
    Cause.DEPENDENCY: "FIXED",
    Cause.GLOBAL: "LOAD ATOMIC COPY GLOBAL_QUEUE TEXTURE_QUEUE DRAIN",
    Cause.NEAR: """SHARED CONSTANT EXCHANGE FUNCTION SPECIAL_REGISTER DOUBLE VARIABLE SHARED_QUEUE
        COMMON_QUEUE""",
    Cause.BARRIER: "BLOCK CLUSTER MBARRIER FENCE SLEEP YIELD",
    Cause.PIPE: "PIPE DOUBLE_PIPE TENSOR_PIPE UNIT_QUEUE DISPATCH NOT_SELECTED TENSOR WGMMA WARPGROUP",
}
_CAUSE_OF = {Stall[name]: cause for cause, names in _CAUSES.items() for name in names.split()}
_NO_PROFILE = Unknown("no profile of this function is open")
_NOT_RECORDED = Unknown("the profile lacks this count; `ncu --section SourceCounters` records it")


def cause_of(reason: str, stall: Stall) -> Cause:
    if stall is Stall.SOURCES:
        return Cause.GLOBAL if reason == "long_scoreboard" else Cause.NEAR
    return _CAUSE_OF.get(stall, Cause.OTHER)


def short(number: float) -> str:
    for size, letter in ((1e9, "G"), (1e6, "M")):
        if number >= size:
            return f"{number / size:.3g}{letter}"
    return f"{number:,.0f}"


def _cells(needed: str, cell: Callable[[Study, Measured, int], Cell], study: Study) -> Sequence[Cell]:
    measured, rows = study.measured, range(len(study.listing))
    if measured is None or needed not in measured.counts:
        return [_NOT_RECORDED if measured else _NO_PROFILE] * len(rows)
    return [cell(study, measured, row) for row in rows]


def _measured(study: Study) -> Measured:
    assert study.measured
    return study.measured


def _parts(stalls: Callable[[Blame, int], Mapping[tuple[str, Stall], int]], study: Study) -> Parts:
    found: dict[int, dict[Cause, float]] = {}
    if blame := study.blame:
        for row, reasons in enumerate(_measured(study).stalls):
            for (reason, stall), samples in stalls(blame, row).items() if reasons or blame.cost[row] else ():
                parts, cause = found.setdefault(row, {}), cause_of(reason, stall)
                parts[cause] = parts.get(cause, 0) + samples
    return found


def _explain_samples(study: Study, row: int) -> str:
    measured, blame = _measured(study), study.blame
    assert blame
    samples, stalls = measured.counts["samples"][row], blame.waiting_at(row).most_common(3)
    why = "".join(f" In {count:,}, the warp {stall.value} ({reason})." for (reason, stall), count in stalls)
    return f"{samples:,}, which is {measured.share(samples):.1%} of the launch.{why}"


def _explain_blame(study: Study, row: int) -> str:
    blame, place = study.blame, study.listing.address_text
    assert blame
    said = [f"{blame.cost[row]:,} samples"]
    for words, shares, other in (
        ("waiting for it at", blame.by_producer, "waiter"),
        ("moved from here to", blame.by_waiter, "producer"),
    ):
        if found := sorted(shares.get(row, ()), key=lambda each: -each.samples):
            said.append(
                f"{sum(each.samples for each in found):,} {words} "
                f"{', '.join(dict.fromkeys(place(getattr(each, other)) for each in found[:3]))}"
            )
    return "; ".join(said)


def _excess(name: str, title: str, unit: str) -> Overlay:
    def cell(_: Study, measured: Measured, row: int) -> Cell:
        if not (count := measured.count(name, row)):
            return None
        ideal = measured.count(f"{name}_ideal", row)
        return _NOT_RECORDED if ideal is None else count - ideal

    def explain(study: Study, row: int) -> str:
        return (
            f"{_measured(study).count(name, row):,} {name}, "
            f"where {_measured(study).count(f'{name}_ideal', row) or 0:,} would do"
        )

    # A kernel with no such access has no such metric.
    measure = partial(_cells, "executed", cell)
    return Overlay(
        name=name,
        title=title,
        unit=unit,
        measure=measure,
        explain=explain,
        format=short,
        heading=f"excess\n{name}",
        follows_scenario=True,
        measured=True,
    )


SAMPLES = Overlay(
    name="samples",
    title="Samples",
    unit="sample",
    measure=partial(_cells, "samples", lambda _, measured, row: measured.counts["samples"][row]),
    explain=_explain_samples,
    format=short,
    heading="samples\nwaiting here",
    parts=partial(_parts, Blame.waiting_at),
    follows_scenario=True,
    measured=True,
)
BLAME = Overlay(
    name="blame",
    title="Blamed samples",
    unit="sample",
    measure=partial(_cells, "samples", lambda study, _, row: study.blame.cost[row] if study.blame else None),
    explain=_explain_blame,
    format=short,
    heading="samples\ncaused here",
    badge="blamed",
    total_heading="Blamed",
    parts=partial(_parts, Blame.caused_by),
    follows_scenario=True,
    measured=True,
)
EXECUTED = Overlay(
    name="executed",
    title="Executions",
    unit="execution",
    measure=partial(_cells, "executed", lambda _, measured, row: measured.counts["executed"][row]),
    explain=lambda study, row: f"{_measured(study).counts['executed'][row]:,} times by a warp",
    format=short,
    follows_scenario=True,
    measured=True,
)
THREADS: Overlay = Overlay(
    name="threads",
    title="Active threads",
    unit="thread",
    measure=partial(
        _cells,
        "threads",
        lambda _, measured, row: (
            round(measured.counts["threads"][row] / times, 1)
            if (times := measured.count("executed", row))
            else None
        ),
    ),
    explain=lambda study, row: f"{THREADS.text(THREADS.cells(study)[row])} of 32, on average",
    adding=Adding.MAXIMUM,
    format=lambda threads: f"{threads:g}",
    heading="active\nthreads",
    follows_scenario=True,
    measured=True,
)
PROFILE = (
    SAMPLES,
    BLAME,
    EXECUTED,
    THREADS,
    _excess("sectors", "Excess sectors", "excess sector"),
    _excess("wavefronts", "Excess wavefronts", "excess wavefront"),
)
