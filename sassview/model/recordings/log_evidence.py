"""Gathers from a log's reports what may explain them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sassview.analysis.crash.snapshot import Frame
from sassview.binary.recordings.log_records import Log, Report
from sassview.model.causes.evidence import Evidence, Who, without_registers
from sassview.model.recordings.crash import Fault
from sassview.sass.numbers.lanes import WARP

_ADDRESS = re.compile(r"(?:Address|Access (?:to|at)) (0x[0-9a-fA-F]{1,16})\b")
_ALLOCATION = re.compile(r"allocation at (0x[0-9a-fA-F]{1,16}) of size (\d[\d,.' ]{0,24}) bytes")
_ERRORS = re.compile(r"(\d{1,12}) errors?$")
_AT_ONCE, _MOST_RESIDENT = 4096, 1 << 19  # threads that surely start together; and that any GPU holds


def _address(report: Report) -> int | None:
    found = _ADDRESS.search(" ".join(report.details))
    return int(found[1], 16) if found else None


def _allocation(report: Report) -> range | None:
    found = _ALLOCATION.search(" ".join(report.details))
    return found and range(start := int(found[1], 16), start + int(re.sub(r"\D", "", found[2])))


def _spared(log: Log, failing: Sequence[Who]) -> Iterator[Who]:
    """A bad pointer fails in every thread from the first on. The sanitizer prints only some reports."""
    errors = [int(found[1]) for each in log.summaries if (found := _ERRORS.match(each))]
    block, last = min(each for each, _ in failing), max(each[0] for _, each in failing)
    before = block[0] * (last + 1 + -(last + 1) % WARP) if not any(block[1:]) else 0
    is_whole = bool(errors) and sum(errors) <= len(log.reports) + len(log.others)
    if (is_whole and (0, 0, 0) not in {each for each, _ in failing}) or before > (
        sum(errors) * (1 + (sum(errors) > _AT_ONCE)) if errors else _MOST_RESIDENT
    ):
        yield (0, 0, 0), failing[0][1]
    warps = defaultdict[object, set[int]](set)
    for own, (x, y, z) in failing:
        warps[own, x // WARP, y, z].add(x)
    # Some lanes of a bad pointer may land in the driver's own small allocations, but not most.
    if (
        is_whole
        and not any(y or z for _, (_, y, z) in failing)
        and all(len(each) <= WARP // 4 for each in warps.values())
    ):
        own, (x, _, _) = failing[0]
        below = [each for each in range(x - x % WARP, x) if each not in warps[own, x // WARP, 0, 0]]
        yield from ((own, (each, 0, 0)) for each in below[-2:])


def of(log: Log, fault: Fault, reports: Sequence[Report], row: int) -> Evidence:
    assert fault.function
    first, listing = reports[0], fault.function.listing
    failing = [(each.block, each.thread) for each in reports if each.block and each.thread]
    return Evidence(
        analysis=fault.function.analyse(),
        kind=fault.kind,
        row=row,
        thread=without_registers(row, first.block, first.thread),
        failing=failing,
        spared=list(_spared(log, failing)) if failing else (),
        is_log=True,
        address=_address(first),
        addresses=[own for each in reports if (own := _address(each)) is not None],
        allocation=_allocation(first),
        said=first.details,
        frames=[Frame(each.name, each.offset, "") for each in first.frames],
        rivals=[own for each in fault.races_with if (own := listing.row_at(each)) is not None],
    )
