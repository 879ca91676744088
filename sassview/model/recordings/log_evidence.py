"""Gathers from a log's reports what may explain them."""

import re
from collections.abc import Iterator, Sequence

from sassview.analysis.crash.snapshot import Frame
from sassview.binary.recordings.log_records import Log, Report
from sassview.model.causes.evidence import Evidence, Who, without_registers
from sassview.model.recordings.crash import Fault
from sassview.sass.numbers.lanes import WARP

_ADDRESS = re.compile(r"(?:Address|Access (?:to|at)) (0x[0-9a-fA-F]{1,16})\b")
_ALLOCATION = re.compile(r"allocation at (0x[0-9a-fA-F]{1,16}) of size (\d[\d,.' ]{0,24}) bytes")
_LEAST_ARRAY, _PAGE = 256, 1 << 21
_ERRORS = re.compile(r"(\d{1,12}) errors?$")
_AT_ONCE, _MOST_RESIDENT = 4096, 1 << 19  # threads that surely start together; and that any GPU holds


def _address(report: Report) -> int | None:
    found = _ADDRESS.search(" ".join(report.details))
    return int(found[1], 16) if found else None


def _allocation(report: Report) -> range | None:
    found = _ALLOCATION.search(" ".join(report.details))
    return found and range(start := int(found[1], 16), start + int(re.sub(r"\D", "", found[2])))


def _is_among_strings(report: Report) -> bool:
    """A pointer that was freed may lie among the module's strings, where some lanes do not fail."""
    found, address = _allocation(report), _address(report)
    return bool(found and address and len(found) < _LEAST_ARRAY and abs(address - found.start) < _PAGE)


def _lower_lanes(failing: Sequence[Who], is_whole: bool, is_doubtful: bool) -> Iterator[Who]:
    """Those before the first that is reported, where the order of the reports shows that none is left out."""
    block, (first, y, z) = failing[0]
    lanes = [
        x for own, (x, *rest) in failing if own == block and x // WARP == first // WARP and rest == [y, z]
    ]
    is_complete = is_whole or (lanes[1:] and lanes == sorted(lanes))
    if is_complete and not (is_doubtful and (len(lanes) > WARP // 4 or not is_whole)) and not (y or z):
        below = range(first - first % WARP, min(lanes))
        yield from ((block, (each, 0, 0)) for each in dict.fromkeys([*below[:1], *below[-1:]]))


def _spared(log: Log, reports: Sequence[Report], failing: Sequence[Who]) -> Iterator[Who]:
    """A bad pointer fails in every thread from the first on. The sanitizer prints only some reports."""
    errors = [int(found[1]) for each in log.summaries if (found := _ERRORS.match(each))]
    block, last = min(each for each, _ in failing), max(each[0] for _, each in failing)
    before = block[0] * (last + 1 + -(last + 1) % WARP) if not any(block[1:]) else 0
    is_whole = bool(errors) and sum(errors) <= len(log.reports) + len(log.others)
    if (is_whole and (0, 0, 0) not in {each for each, _ in failing}) or before > (
        sum(errors) * (1 + (sum(errors) > _AT_ONCE)) if errors else _MOST_RESIDENT
    ):
        yield (0, 0, 0), failing[0][1]
    yield from _lower_lanes(failing, is_whole, _is_among_strings(reports[0]))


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
        spared=list(_spared(log, reports, failing)) if failing else (),
        is_log=True,
        address=_address(first),
        addresses=[own for each in reports if (own := _address(each)) is not None],
        allocation=_allocation(first),
        said=first.details,
        frames=[Frame(each.name, each.offset, "") for each in first.frames],
        rivals=[own for each in fault.races_with if (own := listing.row_at(each)) is not None],
    )
