"""The reports of a log, grouped by instruction and found in a binary."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, NamedTuple

from sassview.analysis.crash.cause import Cause
from sassview.binary import names
from sassview.binary.recordings import log_records
from sassview.binary.recordings.log_records import Frame, Log, Operation, Report
from sassview.binary.triple import Triple
from sassview.graph import captions
from sassview.model.function import Function
from sassview.model.recordings import log_rows
from sassview.model.recordings.crash import Crash, Fault, Site, Waiting
from sassview.model.recordings.exceptions import EXCEPTIONS, TRAP
from sassview.model.recordings.log_places import Fit, Found, Places
from sassview.model.scenario.scenario import Recording

if TYPE_CHECKING:
    from sassview.model.causes.evidence import Evidence

_MOST_NOTES, _MOST_LISTED, _MOST_POSSIBLE = 5, 8, 256
_MEANINGS = {name.casefold(): meaning for name, meaning in EXCEPTIONS.values()} | {
    log_records.TRAP.casefold(): TRAP[1]
}
_DRIVERS = ("libcuda.", "libcudart.", "libsanitizer", "nvcuda")


def programs_beside(log: Log, path: Path) -> Iterator[Path]:
    """The files that the log names, in its own folder. The one that launched the kernel comes first."""
    for name in dict.fromkeys(PurePosixPath(each.replace("\\", "/")).name for each in log.modules):
        program = path.parent / name
        if not name.startswith(_DRIVERS) and program != path and os.path.isfile(program):
            yield program


class _Place(NamedTuple):
    """Where a report was found. Without a function, `reason` says why it was not."""

    function: Function | None
    addresses: tuple[int, ...] = ()
    remarks: tuple[str, ...] = ()
    reason: str = ""


def _key(report: Report) -> tuple[object, ...]:
    """Reports with one key lie at one place. The depth of a recursion does not matter."""
    return report.kind, tuple(dict.fromkeys(report.frames)), report.operation, report.rivals, report.stop


def _listed(words: Sequence[str]) -> str:
    more = [f"{len(words) - _MOST_LISTED:,} more"] if words[_MOST_LISTED:] else []
    *first, last = *words[:_MOST_LISTED], *more
    return f"{', '.join(first)} and {last}" if first else last


def _title(frame: Frame) -> str:
    name = names.shorten(names.demangle(frame.name), 60) or "The function"
    return name + ("" if frame.offset is None else f" +{frame.offset:#x}")


def _remarks(report: Report, fit: Fit, others: list[Fit]) -> Iterator[str]:
    own, listing = report.frames[0], fit.listing
    if fit.callee:
        yield f"It happened in {names.shorten(fit.callee, 60)}, which this instruction calls."
    elif own.offset is None and len(fit.addresses) == 1:
        yield "The log has no offset. This is the only instruction that suits it."
    elif own.offset is None and fit.addresses[_MOST_POSSIBLE:]:
        yield "The log has no offset, so the instruction is unknown. Build with -lineinfo to get its line."
    elif own.offset is None:
        yield f"The log has no offset. It is one of {_listed([f'+{each:#x}' for each in fit.addresses])}."

    def text(each: Fit) -> str:
        return each.listing.instructions[each.rows[0]].text

    if rest := [each for each in others if (each.addresses, text(each)) != (fit.addresses, text(fit))]:
        yield (
            f"The log also suits {captions.count(len(rest), 'other build')} of this function. "
            f"This one is {fit.function.member or fit.function.cubin}, for sm_{listing.sm}."
        )


def _chosen(report: Report, found: Found, votes: Counter[object]) -> _Place:
    """A log does not name its build. That is the one which suits this report best, and the most others."""
    if not found.fits:
        return _Place(None, reason=found.reason)

    def rank(fit: Fit) -> tuple[object, ...]:
        return fit.score, votes[fit.function.section.arch], votes[fit.function.unit]

    top = max(map(rank, found.fits))
    best = [each for each in found.fits if rank(each) == top]
    different = {names.without_hashes(each.function.demangled) for each in best}
    if len(different) > 1:
        which = _listed([names.clipped(each, 80) for each in sorted(different)])
        return _Place(
            None, reason=f"fits {len(different):,} functions, and the log does not say which ran: {which}"
        )
    fit = max(best, key=lambda each: each.function.section.arch)
    addresses = () if fit.addresses[_MOST_POSSIBLE:] else fit.addresses
    return _Place(fit.function, addresses, tuple(_remarks(report, fit, best)))


def _site(report: Report, place: _Place) -> dict[str, Any]:
    own = report.frames[0]
    # An offset from a subroutine's start would pass for one from the kernel's.
    offset = None if own.from_symbol and own.host else own.offset
    single = place.addresses[0] if len(place.addresses) == 1 else None
    return {
        "name": (own.name if offset is None else own.host or own.name) or "unknown",
        "function": place.function,
        "address": single if place.function else offset,
        "possible": place.addresses if single is None else (),
        "block": report.block,
        "thread": report.thread,
        "recorded_source": log_rows.source_of(own),
    }


class Sanitized(Crash):
    """What a log of the sanitizer, or of cuda-gdb, says about a binary."""

    def __init__(self, log: Log, functions: Callable[[], Sequence[Function]]) -> None:
        self._log, self._functions = log, functions

    @cached_property
    def _reports(self) -> list[tuple[Report, list[Report]]]:
        """The first of each key, and all of them."""
        groups = defaultdict[object, list[Report]](list)
        for report in self._log.reports or self._log.stops:
            groups[_key(report)].append(report)
        return [(reports[0], reports) for reports in groups.values()]

    @cached_property
    def _found(self) -> list[Found]:
        places = Places(self._functions())
        return [
            places.find(first) if places.functions else Found([], named=False) for first, _ in self._reports
        ]

    @cached_property
    def _places(self) -> list[_Place]:
        votes = Counter[object]()
        for found in self._found:
            votes.update(
                {key for fit in found.fits for key in (fit.function.section.arch, fit.function.unit)}
            )
        return [
            _chosen(first, found, votes) for (first, _), found in zip(self._reports, self._found, strict=True)
        ]

    @cached_property
    def _groups(self) -> list[tuple[_Place, list[Report]]]:
        """By instruction and kind. One function may be reached by several stacks."""
        groups: dict[object, tuple[_Place, list[Report]]] = {}
        for (first, reports), place in zip(self._reports, self._places, strict=True):
            where = (
                (place.function, place.addresses) if place.addresses else (place.function, first.frames[0])
            )
            groups.setdefault((where, first.kind), (place, []))[1].extend(reports)
        return list(groups.values())

    @property
    def is_about_the_code(self) -> bool:
        """Whether the code has any function that the log names, even if in another build."""
        return any(found.named for found in self._found)

    @cached_property
    def _accesses(self) -> dict[tuple[Frame, Operation], list[_Place]]:
        found = defaultdict[tuple[Frame, Operation], list[_Place]](list)
        for (first, _), place in zip(self._reports, self._places, strict=True):
            found[first.frames[0], first.operation].append(place)
        return found

    def _rivals(self, place: _Place, reports: list[Report]) -> tuple[list[int], list[str]]:
        addresses, words = set[int](), dict[str, None]()
        for frame, operation in dict.fromkeys(rival for report in reports for rival in report.rivals):
            known = self._accesses.get((frame, operation), [])
            other = next((each for each in known if each.function is place.function), (known or [place])[0])
            address = other.addresses[0] if known and len(other.addresses) == 1 else frame.offset
            addresses.update([] if address is None else [address])
            source = log_rows.source_of(frame)
            elsewhere = other.function and place.function and other.function is not place.function
            words[
                f"the {operation.action.value}"
                + ("" if address is None else f" at +{address:#x}")
                + (f" in {names.shorten(frame.name, 40)}" if elsewhere else "")
                + (f" ({source.short})" if source else "")
            ] = None
        return sorted(addresses), [f"It races with {_listed(list(words))}."] if words else []

    def _fault(self, place: _Place, reports: list[Report]) -> Fault:
        first = reports[0]
        kind = EXCEPTIONS.get(first.exception or 0, (first.kind,))[0]
        rivals, racing = self._rivals(place, reports)
        shown = first.operation.text if place.function is None else ""
        return Fault(
            **_site(first, place),
            kind=kind,
            meaning=_MEANINGS.get(kind.casefold(), ""),
            count=sum(each.times for each in reports),
            precise=first.precise,
            details=[
                *racing,
                *first.details,
                *place.remarks,
                *([f"cuda-gdb shows {shown}"] if shown else []),
            ],
            unit=first.unit.name.lower(),
            races_with=rivals,
            crash=self,
        )

    @cached_property
    def _faults(self) -> list[Fault]:
        return [self._fault(*group) for group in self._groups] if self._log.reports else []

    @property
    def faults(self) -> list[Fault]:
        return self._faults

    @cached_property
    def _waiting(self) -> list[Waiting]:
        found = [
            Waiting(**_site(reports[0], place), threads=sum(each.times for each in reports) or None)
            for place, reports in (() if self._log.reports else self._groups)
        ]
        return sorted(found, key=lambda each: -(each.threads or 0))

    @property
    def waiting(self) -> list[Waiting]:
        return self._waiting

    def evidence(self, site: Fault, block: Triple | None, thread: Triple | None) -> "Evidence | None":
        from sassview.model.recordings import log_evidence

        if (
            row := site.row if site.precise or site.row is None else site.row - 1
        ) is None and "Assert" in site.kind:
            row = site.first_row
        if row is None or not (site.precise or site.kind == log_records.TRAP):
            return None
        return log_evidence.of(self._log, site, self._groups[self.faults.index(site)][1], row)

    def _cause(self, site: Site, block: Triple | None, thread: Triple | None) -> Cause | None:
        from sassview.model.causes import assertion

        found = super()._cause(site, block, thread)
        return found or (assertion.from_message(site.details) if isinstance(site, Fault) else None)

    def recording(self, function: Function) -> Recording:
        """A fault with no offset marks each row that it may be."""
        found = super().recording(function)
        marks = Counter(dict(found.faults or ()))
        for fault in (each for each in self.faults if each.function is function):
            for address in fault.possible:
                marks[function.listing.row_at(address) or 0] += fault.count
        return replace(found, faults=tuple(marks.items()))

    def _unplaced(self) -> Iterator[str]:
        lost = [(place, reports[0]) for place, reports in self._groups if place.function is None]
        if lost and not self._functions():
            yield "The log's code is not at hand. Give the program with --code, or open it before the log."
        elif lost:
            sentences = dict.fromkeys(f"{_title(first.frames[0])} {place.reason}." for place, first in lost)
            yield from list(sentences)[:_MOST_NOTES]
            yield f"{captions.count(len(lost), 'place')} not found. Check that this is the build that ran."

    @property
    def notes(self) -> list[str]:
        log = self._log
        notes = [
            f"{line} ({count:,} times)" if count > 1 else line
            for line, count in Counter(log.others).most_common(_MOST_NOTES)
        ]
        notes += [f"The sanitizer's summary: {each}." for each in log.summaries[-2:]]
        if log.cut:
            notes.append(
                "The log is cut short: it lacks the sanitizer's summary, so there may be more faults."
            )
        if log.stops:
            notes.append(
                "These are the threads that the log lists."
                if log.stops[0].times
                else "The log shows only the threads that had the focus. `info cuda threads` lists all."
            )
        return [*notes, *self._unplaced()]
