"""Finds what a path holds: its units of code, and the run that it may have recorded."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sassview.binary.architecture import Architecture
from sassview.binary.containers import container
from sassview.binary.containers.stored_index import Contents
from sassview.binary.entry import Entry, Kind, Problem
from sassview.binary.recordings.log_records import Log
from sassview.binary.span import Span
from sassview.errors import InputError
from sassview.model.function import Function
from sassview.model.units import compiled
from sassview.model.units.code_unit import CodeUnit
from sassview.model.units.disassembler import CubinDisassembler, Disassembler
from sassview.model.units.workspace import Workspace

if TYPE_CHECKING:
    from sassview.model.recordings.crash import Crash
    from sassview.model.recordings.profile import Profile

Functions = Callable[[], list[Function]]


@dataclass(frozen=True)
class Index:
    """A disassembler for each unit of a file, and what else the file is."""

    disassemblers: Sequence[Disassembler]
    problems: Sequence[Problem] = ()
    build: compiled.Build | None = None  # for a source file
    profile: "Profile | None" = None  # for a report, or its source page
    crash: "Crash | None" = None  # for a core dump or a log
    log: Log | None = None


def _cubins(entries: Sequence[Entry], workspace: Workspace) -> list[Disassembler]:
    return [CubinDisassembler(CodeUnit(entry, workspace)) for entry in entries]


def of_raw_code(path: Path, workspace: Workspace, arch: Architecture, base: int) -> Index:
    from sassview.model.units.bare_code import RawDisassembler

    return Index([RawDisassembler(Span.of(path), workspace, arch, base)])


def of_source(path: Path, workspace: Workspace, arch: Architecture | None, flags: str) -> Index:
    build = compiled.build(path, arch, flags, workspace)
    return Index(_cubins(build.entries, workspace), build=build)


def of_file(path: Path, workspace: Workspace, functions: Functions) -> Index:
    """A crash calls `functions` later, for those of the units that are found here."""
    contents = container.index(path)
    workspace.unpacked, workspace.inputs = contents.unpacked, contents.inputs
    if contents.recording or contents.entries[0].kind is Kind.LISTING:
        workspace.inputs = (path.absolute(),)
        return _of_recording(path, workspace, contents, functions)
    return Index(_cubins(contents.entries, workspace), contents.problems)


def _of_recording(path: Path, workspace: Workspace, contents: Contents, functions: Functions) -> Index:
    """Or of a saved listing, which may be a page of a profile."""
    from sassview.binary.containers import saved_text
    from sassview.binary.recordings.report_file import ReportFile
    from sassview.model.recordings import profile_page, profile_report
    from sassview.model.units.bare_code import saved_texts

    file, entries, problems = contents.recording, contents.entries, contents.problems
    if not file:
        page = profile_page.page_of(text := saved_text.read(entries[0].span))
        return Index(saved_texts(entries[0], text, workspace), problems, profile=page)
    if isinstance(file, Log):
        from sassview.model.recordings.sanitized import Sanitized

        code = _code_of_log(path, workspace, file, entries)
        has_code = any(each.unit.entry.kind.is_machine_code for each in code)
        return Index(code, problems, crash=Sanitized(file, functions if has_code else list), log=file)
    if isinstance(file, ReportFile):
        report = profile_report.Report(file, workspace)
        if entries:
            return Index(_cubins(entries, workspace), problems, profile=report)
        entry = Entry(Kind.LISTING, Architecture(0), file.span, file.span.size, name=path.name)
        return Index(saved_texts(entry, report.as_text(), workspace), problems, profile=report)
    from sassview.binary.recordings.dump_file import DumpFile
    from sassview.model.recordings.dump import Dump

    assert isinstance(file, DumpFile)
    return Index(_cubins(entries, workspace), problems, crash=Dump(file, functions))


def _code_of_log(path: Path, workspace: Workspace, log: Log, listings: Sequence[Entry]) -> list[Disassembler]:
    """That of the program that it names, if that lies beside it, or else what cuda-gdb disassembled."""
    from sassview.binary.containers import saved_text
    from sassview.model.recordings import sanitized
    from sassview.model.units.bare_code import saved_texts

    for program in sanitized.programs_beside(log, path):
        with suppress(InputError):
            contents = container.index(program)
            workspace.unpacked, workspace.inputs = contents.unpacked, (path.absolute(), *contents.inputs)
            return _cubins(contents.entries, workspace)
    for listing in listings:
        with suppress(InputError):
            return saved_texts(listing, saved_text.read(listing.span), workspace)
    return []
