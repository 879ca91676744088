"""Finds the functions that a log's report fits, or says why there is none."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from sassview.binary import names, spelling
from sassview.binary.debug.debug_sections import SOURCE_LINES
from sassview.binary.recordings.log_records import Action, Frame, Operation, Report
from sassview.errors import InputError
from sassview.model import batches
from sassview.model.function import Function
from sassview.model.recordings import log_rows
from sassview.model.units.code_unit import CodeUnit
from sassview.sass.listing import Listing
from sassview.toolchain.cancel import checkpoint

# No more than this is disassembled to find one report's function.
_MOST_INSTRUCTIONS, _MOST_CUBINS = 1_000_000, 200
_MOST_FRAMES = 64


class Fit(NamedTuple):
    """A function that a report can be about."""

    function: Function
    rows: list[int]  # several where the log has no offset
    listing: Listing
    score: tuple[int, ...] = ()
    callee: str = ""  # the function in which it happened, if that is not in the code, and this calls it

    @property
    def addresses(self) -> tuple[int, ...]:
        return tuple(self.listing.addresses[row] for row in self.rows)


class Found(NamedTuple):
    """The functions that a report fits, or why there are none."""

    fits: list[Fit]
    reason: str = ""  # it continues the name of the report's function
    named: bool = True  # whether the code has that function, if in another build


class _TooMuchCodeError(Exception):
    pass


def _fit(function: Function, listing: Listing, report: Report, within: range | None) -> Fit | None:
    frames, launch = report.frames[:_MOST_FRAMES], function.section.triton
    if launch and report.thread and report.thread[0] >= launch.threads:
        return None
    if not (rows := log_rows.of(listing, frames, report.operation, within, report.stop)):
        return None
    rivals = sum(
        bool(log_rows.of(listing, (frame,), operation, None, None))
        for frame, operation in report.rivals[:_MOST_FRAMES]
    )
    lines = sum(log_rows.depth_of_line(listing, rows[0], each) is not None for each in frames)
    loaded = log_rows.may_be_loaded_at(listing, rows[0], frames[0].pc, report.operation)
    return Fit(function, rows, listing, (rivals, lines, loaded))


def _call(function: Function, listing: Listing, caller: Frame, callee: Frame) -> Fit | None:
    """The call of one of the driver's functions, such as `free`."""
    rows = log_rows.of(listing, (caller,), Operation(Action.CALL), None, None)
    return Fit(function, rows, listing, callee=callee.name) if rows and caller.offset is not None else None


def _wanted(operation: Operation) -> str:
    if operation.text and operation.action is not Action.CALL:
        return operation.text
    size = f"of {operation.size} bytes" if operation.size else ""
    return " ".join(filter(None, (operation.space, operation.action.value, size)))


def _misfit(listing: Listing, report: Report, within: range | None) -> str:
    own = report.frames[0]
    source = log_rows.source_of(own)
    if own.offset is None:
        return f"it has no {_wanted(report.operation)}" + (f" from {source.short}" if source else "")
    if not (rows := log_rows.at_offset(listing, own, within)):
        return "it has no instruction at that offset"
    instruction, chain = listing.instructions[rows[0]], listing.sources[rows[0]]
    if not log_rows.suits(instruction, report.operation):
        return f"the instruction there is {instruction.text}, and not the log's {_wanted(report.operation)}"
    if source and not log_rows.on_line(listing, rows[0], own):
        return f"the instruction there is from {chain[0].short}, and the log says {source.short}"
    return "its block has fewer threads"


def _mentions(unit: CodeUnit, sections: Sequence[str], word: str) -> bool:
    """Whether one of a cubin's debug sections does."""
    with suppress(InputError, ValueError):
        tables = unit.debug_tables
        return bool(
            tables and any(word.encode(errors="replace") in tables.sections[each] for each in sections)
        )
    return False


class Places:
    """The code that a log is about."""

    def __init__(self, functions: Sequence[Function]) -> None:
        self.functions = functions
        self._by_stem: dict[str, list[Function]] = {}
        self._by_name: dict[str, list[Function]] = {}
        self._by_file: dict[str, list[Function]] = {}
        self._listings: dict[Function, Listing | None] = {}

    @cached_property
    def _by_symbol(self) -> dict[str, list[Function]]:
        found = defaultdict[str, list[Function]](list)
        for function in self.functions:
            found[function.name].append(function)
        return found

    def _of_stem(self, stem: str) -> list[Function]:
        if stem not in self._by_stem:
            word = stem.removesuffix("_")  # of an operator
            near = (each for each in self.functions if word in each.demangled) if stem else ()
            self._by_stem[stem] = [each for each in near if spelling.of(each.name).stem == stem]
        return self._by_stem[stem]

    def _named(self, name: str) -> list[Function]:
        """Every build of the function that a tool calls `name`."""
        if name in self._by_symbol:
            return self._by_symbol[name]
        if name not in self._by_name:
            printed = spelling.of(name)
            apart = {
                each: distance
                for each in self._of_stem(printed.stem)
                if (distance := spelling.distance(printed, spelling.of(each.name))) is not None
            }
            least = min(apart.values(), default=None)
            self._by_name[name] = [each for each, distance in apart.items() if distance == least]
        return self._by_name[name]

    def _of_file(self, path: str) -> list[Function]:
        """Those whose cubin has lines of that source file."""
        file = re.split(r"[/\\]", path)[-1]
        if file not in self._by_file:
            units = {each.unit for each in self.functions}
            units = {unit for unit in units if not unit.is_cubin or _mentions(unit, [SOURCE_LINES], file)}
            self._by_file[file] = [each for each in self.functions if each.unit in units]
        return self._by_file[file]

    def _listed(self, functions: list[Function]) -> Iterator[tuple[Function, Listing]]:
        """Without those that cannot be disassembled, unless that is all of them."""
        new = [each for each in functions if each not in self._listings]
        if new[1:]:
            instructions, cubins = sum(each.instructions for each in new), len({each.unit for each in new})
            if instructions > _MOST_INSTRUCTIONS or cubins > _MOST_CUBINS:
                raise _TooMuchCodeError
            batches.fetch([each for each in new if each.unit.is_cubin])
        for function in new:
            checkpoint()
            try:
                self._listings[function] = function.listing
            except InputError:
                if (
                    function is new[-1]
                    and function.unit.is_cubin
                    and not any(map(self._listings.get, functions))
                ):
                    raise
                self._listings[function] = None
        return ((each, listing) for each in functions if (listing := self._listings[each]))

    def _in_frame(self, report: Report, frame: Frame) -> Found | None:
        """With the report's offset counted from this frame's function. None if the code lacks that."""
        own, hosts = report.frames[0], self._named(frame.host)
        # With no line, a log knows of no inlining, so the report's own function is a subroutine.
        called = frame is not own and not own.line
        inner = frame.name if hosts else own.name if called else ""
        fits, reason = [], ""
        for function, listing in self._listed(hosts or self._named(frame.name)):
            within = log_rows.subroutine(listing, inner or ("" if frame is own else own.name))
            if inner and not within and called and (fit := _call(function, listing, frame, own)):
                fits.append(fit)
            elif inner and not within and (own.from_symbol or listing.subroutines or not own.line):
                reason = f"it has no subroutine {names.shorten(names.demangle(inner), 40)}"
            elif fit := _fit(function, listing, report, within):
                fits.append(fit)
            else:
                reason = _misfit(listing, report, within)
        return Found(fits) if fits else Found([], f"does not fit the code: {reason}") if reason else None

    def _in_stack(self, report: Report) -> Found | None:
        """An offset counts from the innermost function that is not inlined."""
        own, first = report.frames[0], None
        for frame in report.frames[:_MOST_FRAMES]:
            found = self._in_frame(report, frame)
            if found and not first and found.fits:
                return found
            # A function may have a copy of its own, and be inlined too. Only lines can show that.
            if found and (
                fits := [each for each in found.fits if own.line and each.listing.sources[each.rows[0]]]
            ):
                return Found(fits)
            first = first or found
            if first and own.from_symbol:
                break
        return first

    def _by_line(self, report: Report) -> list[Fit]:
        """Racecheck, and an assert, name only the function that was inlined. Its line shows into what."""
        own, fits = report.frames[0], []
        stem = spelling.of(own.name).stem.removesuffix("_")
        large = [each for each in self._of_file(own.file) if each.code_bytes > (own.offset or 0)]
        for function, listing in self._listed(large):
            fit = _fit(function, listing, report, None)
            if fit and listing.sources[row := fit.rows[0]]:
                inlined = listing.sources[row][1:] or _mentions(function.unit, [".debug_info"], stem)
                called = row in (log_rows.subroutine(listing, own.name) or ())
                if inlined or called or not stem or report.operation.action is Action.CALL:
                    fits.append(fit)
        return fits

    def find(self, report: Report) -> Found:
        own = report.frames[0]
        stack = [each for each in report.frames[:_MOST_FRAMES] if each.name]
        try:
            found = self._in_stack(report)
            if found and found.fits:
                return found
            alike = self._of_stem(spelling.of(stack[-1].host or stack[-1].name).stem) if stack else []
            # Another instance of a kernel's template may have the same line at the same offset.
            kernels = [each for each in alike if each.kind == "kernel"]
            if own.line and not (kernels or stack[1:] or own.from_symbol) and (fits := self._by_line(report)):
                return Found(fits)
        except _TooMuchCodeError:
            return Found([], "may be in too many functions to search. Give its own cubin, or choose --arch")
        if not (stack or found):
            return Found([], "is not named in the log. Copy its frames too", named=False)
        lineless = own.line and report.rivals and not self._of_file(own.file)
        if kernels and not found:
            example = names.shorten(kernels[0].demangled, 60)
            return Found([], f"is not in the code, whose kernels of that name are others, such as {example}")
        caller = (
            f"is called by {names.shorten(names.demangle(stack[-1].name), 60)}, which " if stack[1:] else ""
        )
        inlined = ". If it is inlined, only a build with -lineinfo shows where" if lineless else ""
        return found or Found([], f"{caller}is not in the code{inlined}", named=False)
