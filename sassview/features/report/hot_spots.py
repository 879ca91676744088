"""Where a profiled launch spent its time, for `profile` and the window alike."""

from collections import Counter
from typing import NamedTuple

from sassview.analysis.flow.purposes import NamedLoop
from sassview.analysis.profile import loops
from sassview.analysis.profile.loops import LoopCounts
from sassview.analysis.profile.stalls import Stall
from sassview.analysis.schedule import waits
from sassview.graph.captions import count
from sassview.model import transfers
from sassview.model.analysis import Analysis
from sassview.model.study import Study
from sassview.model.transfers import Transfer
from sassview.sass.listing import Location
from sassview.sass.semantics.entry import Category

_WORTH_SAYING = 0.02
_KINDS = {
    "LDGSTS": "asynchronous load",
    "SYNCS": "mbarrier",
    "MEMBAR": "fence",
    "FENCE": "fence",
    "WARPGROUP": "WARPGROUP",
}
_OWN = (Stall.DRAIN, Stall.SLEEP)  # sampled behind the instruction, but no wait for it


class Culprit(NamedTuple):
    """An instruction that costs many samples, with the sentence around the words for it."""

    row: int
    share: float
    before: str
    name: str
    after: str

    @property
    def sentence(self) -> str:
        return f"{self.before}{self.name}{self.after}"


def _kind(analysis: Analysis, row: int) -> str:
    instruction = analysis.listing.instructions[row]
    if instruction.spill:
        return "spill reload" if instruction.writes else "spill store"
    in_words = (
        transfers.of(instruction) in (Transfer.LOAD, Transfer.STORE, Transfer.ATOMIC)
        or instruction.category is Category.BARRIER
    )
    return _KINDS.get(instruction.opcode, waits.kind_of(instruction) if in_words else instruction.opcode)


def _culprit(study: Study, rows: list[int]) -> Culprit:
    """`rows` are copies of one instruction, the costliest first."""
    measured, blame, listing, row = study.measured, study.blame, study.listing, rows[0]
    assert measured
    assert blame
    what, line = _kind(study.analysis, row), listing.own_line(row)
    place = (
        f"at line {line.line}" if line else f"{'around' if rows[1:] else 'at'} {listing.address_text(row)}"
    )
    name = f"the {count(len(rows), what) if rows[1:] else what} {place}"
    shares = [each for at in rows for each in blame.by_producer.get(at, ()) if each.stall not in _OWN]
    blamed, cost = sum(each.samples for each in shares), sum(blame.cost[at] for at in rows)
    if 3 * blamed >= cost:
        most = max(shares, key=lambda each: each.samples)
        later = count(most.distance, "instruction")
        used = (
            f", whose results are used as soon as {later} later."
            if rows[1:]
            else f", whose result is used {later} later."
        )
        direct = (
            most.stall is not Stall.MBARRIER
            and listing.instructions[most.waiter].reads & listing.instructions[most.producer].writes
        )
        share, own = measured.share(blamed), measured.share(cost - blamed)
        more = (
            f" Another {own:.0%} are at {'them' if rows[1:] else 'it'}." if own >= 5 * _WORTH_SAYING else ""
        )
        if most.stall is Stall.WGMMA:
            direct, used = True, ": the warp waits for its own wgmma."
        return Culprit(
            row, share + own, f"{share:.0%} of the samples wait for ", name, (used if direct else ".") + more
        )
    staying = Counter[Stall]()
    for (_, stall), samples in (each for at in rows for each in blame.caused_by(at).items()):
        staying[stall] += samples
    for each in shares:
        staying[each.stall] -= each.samples
    stall = max(staying, key=staying.__getitem__, default=Stall.UNNAMED)
    share = measured.share(cost - blamed)
    return Culprit(
        row,
        share,
        f"{share:.0%} of the samples are at ",
        name,
        f", where the warp mostly {stall.value}.",
    )


def culprits(study: Study, most: int) -> list[Culprit]:
    """Instructions of one kind on one line count as one. Without lines, those in one block do."""
    if not (blame := study.blame):
        return []
    groups: dict[object, list[int]] = {}
    for row in sorted((row for row, cost in enumerate(blame.cost) if cost), key=lambda row: -blame.cost[row]):
        place = study.listing.own_line(row) or study.flow.block_at(row)
        groups.setdefault((place, _kind(study.analysis, row)), []).append(row)
    costliest = sorted(groups.values(), key=lambda rows: -sum(blame.cost[row] for row in rows))[:most]
    found = sorted((_culprit(study, rows) for rows in costliest), key=lambda each: -each.share)
    return found[:1] + [each for each in found[1:] if each.share >= _WORTH_SAYING]


def reasons(study: Study) -> list[tuple[str, Stall, float]]:
    """Each stall reason of note, with what it means where it occurs, and its share."""
    measured, blame, totals = study.measured, study.blame, Counter[tuple[str, Stall]]()
    assert measured
    for row in (row for row, stalls in enumerate(measured.stalls) if stalls):
        totals.update(blame.waiting_at(row) if blame else {})
    shares = ((*each, measured.share(samples)) for each, samples in totals.most_common())
    return [each for each in shares if each[2] >= _WORTH_SAYING]


def hot_loops(study: Study, most: int) -> list[tuple[NamedLoop, LoopCounts]]:
    measured = study.measured
    assert measured
    found = ((each, loops.of(study.flow, measured, loop)) for loop, each in study.analysis.loops.items())
    return sorted(
        (pair for pair in found if measured.share(pair[1].samples) >= _WORTH_SAYING / 4),
        key=lambda pair: -pair[1].samples,
    )[:most]


def hot_lines(study: Study, most: int) -> list[tuple[Location, int, int]]:
    """Each line with its costliest row, and the samples that it causes."""
    blame, totals, rows = study.blame, Counter[Location](), dict[Location, int]()
    assert blame
    for row in sorted(range(len(blame.cost)), key=lambda row: -blame.cost[row]):
        if blame.cost[row] and (line := study.listing.own_line(row)):
            totals[line] += blame.cost[row]
            rows.setdefault(line, row)
    return [
        (line, rows[line], samples)
        for line, samples in totals.most_common(most)
        if samples >= _WORTH_SAYING / 4 * sum(blame.cost)
    ]


def elsewhere(study: Study) -> list[tuple[str, float]]:
    """The other functions of the launch that have samples, each with its share. The hottest is first."""
    measured = study.measured
    others = Counter(measured.elsewhere if measured else {}).most_common(3)
    return [
        (name, share)
        for name, samples in others
        if measured and (share := measured.share(samples)) >= _WORTH_SAYING
    ]


def spills_run(study: Study) -> str:
    """Empty without a profile, or without spills."""
    measured, rows = (
        study.measured,
        [row for row in study.analysis.local_uses if study.listing.instructions[row].spill],
    )
    if not (measured and rows and (executed := measured.counts.get("executed"))):
        return ""
    times = sum(executed[row] for row in rows)
    return f"They ran {times:,} times, which is {times / (sum(executed) or 1):.0%} of all executions."
