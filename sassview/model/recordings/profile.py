"""A profile's launches, and their counts for a function's rows.

It comes from a report, or from a page of CSV.
"""

import bisect
import csv
import io
import re
import threading
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from sassview.analysis.profile.measured import Measured
from sassview.binary import names
from sassview.binary.recordings.report_file import ProfiledLaunch, ReportFile
from sassview.errors import InputError, SelectionError
from sassview.model.analysis import Analysis
from sassview.model.function import Function
from sassview.model.scenario.launch import Device, Launch, Origin
from sassview.model.scenario.scenario import Recording
from sassview.model.units.workspace import Workspace, scratch_error
from sassview.sass.text import nsight_counts, nsight_csv
from sassview.sass.text.pasted import STACK_POINTER_LOAD
from sassview.toolchain import cancel, ncu

NO_SAMPLES = (
    "This launch has no samples. Record them with `ncu --section SourceCounters`, or with `--set full`."
)
_STALL = re.compile(r"(?:smsp pcsamp warps issue stalled|stall) ([a-z ]+)(?<! not issued)")
# By our name: the metric and the title of its column, in each version of Nsight Compute.
_COLUMNS = {
    "samples": (
        "smsp__pcsamp_sample_count",
        "# Samples",
        "Warp Stall Sampling (All Samples)",
        "Warp Stall Sampling (All Cycles)",
        "Sampling Data (All)",
    ),
    "executed": ("inst_executed", "Instructions Executed"),
    "threads": ("thread_inst_executed", "Thread Instructions Executed"),
    "sectors": (
        "memory_l2_theoretical_sectors_global",
        "memory_l2_sectors_global",
        "memory_l2_transactions_global",
        "L2 Theoretical Sectors Global",
        "L2 Sectors Global",
    ),
    "sectors_ideal": (
        "memory_l2_theoretical_sectors_global_ideal",
        "memory_l2_sectors_global_ideal",
        "memory_ideal_l2_transactions_global",
        "L2 Theoretical Sectors Global Ideal",
        "L2 Sectors Global Ideal",
    ),
    "wavefronts": ("memory_l1_wavefronts_shared", "memory_l1_sectors_shared", "L1 Wavefronts Shared"),
    "wavefronts_ideal": (
        "memory_l1_wavefronts_shared_ideal",
        "memory_l1_sectors_shared_ideal",
        "L1 Wavefronts Shared Ideal",
    ),
    "local_sectors": (
        "memory_l2_theoretical_sectors_local",
        "memory_l2_sectors_local",
        "L2 Theoretical Sectors Local",
    ),
}
_TITLES = {name: [nsight_csv.key(each) for each in titles] for name, titles in _COLUMNS.items()}
_SHORT_REASONS = {
    "dispatch": "dispatch_stall",
    "imc": "imc_miss",
    "lg": "lg_throttle",
    "long_sb": "long_scoreboard",
    "math": "math_pipe_throttle",
    "mio": "mio_throttle",
    "no_inst": "no_instructions",
    "short_sb": "short_scoreboard",
    "sleep": "sleeping",
    "tex": "tex_throttle",
}
_MOST_KERNELS_AS_TEXT, _KEPT_LAUNCHES = 50, 4
_PROLOGUE = 16  # instructions
_PAGE = 2 << 20  # the driver's allocations keep their offsets in pages of this size


@dataclass(frozen=True)
class Counts:
    """One launch's columns, each by absolute address."""

    columns: dict[str, dict[int, int]]
    bases: dict[str, int]  # the address of each function, by name
    sources: dict[str, str] = field(default_factory=dict)


def _reason(title: str) -> str | None:
    if not (match := _STALL.fullmatch(nsight_csv.key(title))):
        return None
    reason = match[1].replace(" ", "_")
    return _SHORT_REASONS.get(reason, reason)


def _with_samples(columns: dict[str, dict[int, int]]) -> dict[str, dict[int, int]]:
    """A report may have the samples only by their reasons."""
    total, reasons = Counter[int](), [column for name, column in columns.items() if _reason(name)]
    if _COLUMNS["samples"][0] in columns or not reasons:
        return columns
    for column in reasons:
        total.update(column)
    return columns | {_COLUMNS["samples"][0]: total}


def _aligned(launch: ProfiledLaunch, columns: dict[str, dict[int, int]]) -> dict[str, dict[int, int]]:
    """A replay of the whole program may sample the code where another run has loaded it."""
    samples, code = (columns.get(_COLUMNS[name][0], {}) for name in ("samples", "executed"))
    if not (samples and code) or not code.keys().isdisjoint(samples):
        return columns
    shift = round((min(code) - min(samples)) / _PAGE) * _PAGE
    # A warp that has exited is sampled on the row after its last.
    if shift and any(at + shift not in code and at + shift - 16 not in code for at in samples):
        raise InputError(
            f"The samples of launch {launch.id} lie outside its code. Record it with `--replay-mode kernel`."
        )
    return {
        name: {at + shift: count for at, count in column.items()}
        if name.startswith("smsp__pcsamp")
        else column
        for name, column in columns.items()
    }


def duration(launch: ProfiledLaunch) -> str:
    time = launch.nanoseconds
    if time is None:
        return "?"
    return next(
        f"{time / size:,.2f} {unit}"
        for unit, size in (("s", 1e9), ("ms", 1e6), ("µs", 1e3), ("ns", 1))
        if time >= size or size == 1
    )


def launch_of(launch: ProfiledLaunch) -> Launch:
    return Launch.of(
        Origin.PROFILE,
        gpu=launch.architecture and Device(launch.architecture, launch.product, launch.multiprocessors),
        grid=launch.grid,
        block=launch.block,
        cluster=launch.cluster,
        dynamic_shared=launch.dynamic_shared,
    )


class Profile(ABC):
    """The launches of a file. Only those that are asked for are read."""

    launches: Sequence[ProfiledLaunch]

    @abstractmethod
    def counts(self, launch: ProfiledLaunch) -> Counts: ...

    @abstractmethod
    def code(self, launch: ProfiledLaunch, functions: Sequence[Function]) -> list[Function]:
        """Among the file's own functions: the kernel, and then the others that the launch may have run."""

    def launch(self, number: int) -> ProfiledLaunch:
        if not 0 <= number < len(self.launches):
            raise SelectionError(
                f"There is no launch {number}. Choose one from 0 to {len(self.launches) - 1}."
            )
        return self.launches[number]

    def recording(self, launch: ProfiledLaunch, own: Analysis) -> Recording:
        """The launch, with its counts for one of the file's own functions."""
        counts, listing = self.counts(launch), own.listing
        base = counts.bases.get(own.section.name)
        addresses = [-1 if base is None else base + each - listing.addresses[0] for each in listing.addresses]
        titles = {
            name: next((each for each in known if each in counts.columns), None)
            for name, known in _COLUMNS.items()
        }
        by_row = {
            name: [counts.columns[title].get(each, 0) for each in addresses]
            for name, title in titles.items()
            if title
        }
        reasons = {reason: column for title, column in counts.columns.items() if (reason := _reason(title))}
        stalls = [
            {reason: column[each] for reason, column in reasons.items() if column.get(each)}
            for each in addresses
        ]
        for row, samples in enumerate(by_row.get("samples", ())):
            if (rest := samples - sum(stalls[row].values())) > 0:
                stalls[row]["other"] = rest
        total = sum(counts.columns[titles["samples"]].values()) if titles["samples"] else 0
        starts, elsewhere = sorted((start, name) for name, start in counts.bases.items()), Counter[str]()
        for address, samples in (
            counts.columns[titles["samples"]].items() if titles["samples"] and starts else ()
        ):
            elsewhere[starts[bisect.bisect_right(starts, address, key=lambda each: each[0]) - 1][1]] += (
                samples
            )
        del elsewhere[own.section.name]
        measured = Measured(f"launch {launch.id}", by_row, stalls, total, elsewhere, counts.sources)
        return Recording(launch_of(launch), measured)


class Report(Profile):
    """A .ncu-rep file."""

    def __init__(self, file: ReportFile, workspace: Workspace) -> None:
        self._file, self._workspace, self.launches = file, workspace, file.launches
        self._lock, self._read = threading.Lock(), dict[ProfiledLaunch, Counts]()

    def _ask(self, launch: ProfiledLaunch, *, text: bool = False) -> dict[str, Any]:
        path = self._workspace.new_folder() / "launch.ncu-rep"
        try:
            path.write_bytes(self._file.with_only(launch))
            return ncu.read(path, text=text)
        except OSError as error:
            raise scratch_error(error) from error
        finally:
            path.unlink(missing_ok=True)

    def counts(self, launch: ProfiledLaunch) -> Counts:
        with cancel.holding(self._lock):
            if launch not in self._read:
                found, loaded = self._ask(launch), self._file.functions_of(launch)
                bases = (
                    {loaded[each]: each for each in found["bases"] if each in loaded}
                    if found["bases"]
                    else {name: at for at, name in loaded.items()}
                )
                if found["bases"]:
                    bases.setdefault(launch.name, found["bases"][0])
                if launch.samples and not found["columns"]:
                    raise InputError(f"The counts of launch {launch.id} are damaged. Copy the report again.")
                columns = {name: dict(pairs) for name, pairs in found["columns"].items()}
                self._read = dict(list(self._read.items())[1 - _KEPT_LAUNCHES :]) | {
                    launch: Counts(_aligned(launch, _with_samples(columns)), bases, found["sources"])
                }
            return self._read[launch]

    def code(self, launch: ProfiledLaunch, functions: Sequence[Function]) -> list[Function]:
        spans = [each.span for each in self._file.modules_of(launch)]
        inside = [
            f
            for f in functions
            if any(0 <= f.unit.entry.span.offset - span.offset < span.size for span in spans)
        ]
        kernel = [f for f in inside if f.name == launch.name] or [
            f for f in functions if f.name == launch.name
        ]
        if not kernel:
            raise InputError(
                f"The report holds no code for {names.printable(launch.demangled[:80])}. "
                "Record it with `--section SourceCounters`, or attach it to the program with --code."
            )
        return kernel[:1] + [
            f for f in inside if f is not kernel[0] and (f.kind != "kernel" or f.name in launch.kernels)
        ]

    def as_text(self) -> str:
        """For a report with no cubin: the instructions of each kernel, as a page of CSV."""
        text = io.StringIO()
        page = csv.writer(text, lineterminator="\n")
        for launch in list({each.name: each for each in reversed(self.launches)}.values())[
            -_MOST_KERNELS_AS_TEXT:
        ]:
            found, loaded = self._ask(launch, text=True), self._file.functions_of(launch)
            for address, line in found["texts"]:
                if address in found["bases"]:
                    name = launch.name if address == found["bases"][0] else loaded.get(address, hex(address))
                    page.writerows([("Kernel Name", name), ("Address", "Source")])
                page.writerow((hex(address), re.sub(r"`\(\.L\w*\) ", "", line)))
        return text.getvalue()


class Page(Profile):
    """The source page, saved as CSV. It has a table for each function of each launch, and no times."""

    def __init__(self, tables: Sequence[nsight_csv.Kernel]) -> None:
        self._tables, self._by_launch = tables, list[list[int]]()
        for at, table in enumerate(tables):
            if not (at and _is_callee(table)):
                self._by_launch.append([])
            self._by_launch[-1].append(at)
        titles = {each for table in tables for each in table.rows[0].metrics if _is_count(each)}
        self._mark = nsight_counts.decimal_mark(
            {row.metrics.get(title, "") for table in tables for row in table.rows for title in titles}
        )
        self.launches = [self._launch(number) for number in range(len(self._by_launch))]

    def _column(self, launch: int, titles: Sequence[str]) -> dict[int, int] | None:
        """From the first of these columns that has whole counts. None if the page has none of them."""
        rows, first_error = [row for at in self._by_launch[launch] for row in self._tables[at].rows], None
        for title in titles:
            if nsight_counts.is_recorded(rows, title):
                try:
                    return nsight_counts.column(rows, title, self._mark)
                except InputError as error:
                    first_error = first_error or error
        if first_error:
            raise first_error
        return None

    def _launch(self, number: int) -> ProfiledLaunch:
        name, samples = _name(self._tables[self._by_launch[number][0]]), None
        with suppress(InputError):  # `counts` says why, and the code can still be read
            self._require_whole(number)
            if column := self._column(number, _TITLES["samples"]):
                samples = sum(column.values())
        return ProfiledLaunch(number, name, name, None, None, None, samples)

    def _require_whole(self, launch: int) -> None:
        """Shares of a part of the samples would be wrong."""
        for table in (self._tables[at] for at in self._by_launch[launch]):
            if table.ends_early:
                raise nsight_csv.cut_short(max(row.line for row in table.rows))
            if table is self._tables[self._by_launch[launch][0]] and table.starts_late:
                raise InputError(
                    f"The page leaves out the instructions before line {table.rows[0].line:,}. "
                    "Copy or export all of it again."
                )
            if row := table.gap:
                raise InputError(
                    f"The page leaves out the instructions after line {row.line:,}, so it is filtered or cut "
                    "short. Export it again, with all rows shown."
                )

    def counts(self, launch: ProfiledLaunch) -> Counts:
        self._require_whole(launch.id)
        tables = [self._tables[at] for at in self._by_launch[launch.id]]
        stalls = {
            _reason(title): title for each in tables for title in each.rows[0].metrics if _reason(title)
        }
        wanted = {_COLUMNS[name][0]: titles for name, titles in _TITLES.items()}
        columns = {
            name: column
            for name, titles in (wanted | {each: [each] for each in stalls.values()}).items()
            if (column := self._column(launch.id, titles)) is not None
        }
        samples = columns.get(_COLUMNS["samples"][0])
        for row in (row for each in tables for row in each.rows):
            if samples and samples[row.address] < sum(
                columns[each][row.address] for each in stalls.values() if each in columns
            ):
                raise InputError(
                    f"Line {row.line:,} has fewer samples than its stall reasons add up to. "
                    "Export the page again."
                )
        return Counts(columns, {_name(each): each.rows[0].address for each in tables})

    def code(self, launch: ProfiledLaunch, functions: Sequence[Function]) -> list[Function]:
        if len(functions) != len(self._tables):
            raise InputError(
                "The tables of this page are not whole functions. Export it again, with all rows shown."
            )
        return [functions[at] for at in self._by_launch[launch.id]]


def _name(table: nsight_csv.Kernel) -> str:
    return " ".join(table.name.split()) or "listing"


def _is_callee(table: nsight_csv.Kernel) -> bool:
    """A kernel loads the stack pointer, though not always first, and it exits."""
    return not any(STACK_POINTER_LOAD.search(row.source) for row in table.rows[:_PROLOGUE]) and any(
        re.search(r"\bRET\b", row.source) for row in table.rows
    )


def _is_count(title: str) -> bool:
    return bool(_reason(title)) or any(title in titles for titles in _TITLES.values())


def page_of(text: str) -> Page | None:
    """None unless the text is a source page with counts."""
    tables = nsight_csv.kernels(text) if nsight_csv.delimiter(text) else []
    if not (tables and any(map(_is_count, tables[0].rows[0].metrics))):
        return None
    *others, last = sorted(tables[-1].rows)
    if others and len(last.metrics) < min(len(each.metrics) for each in others):
        raise nsight_csv.cut_short(last.line)
    return Page(tables)


def difference(profiled: Analysis, other: Analysis) -> str | None:
    """How the code that was profiled differs from another function's.

    Text has no encodings, so its opcodes count.
    """
    ours, theirs = profiled.listing, other.listing
    sizes = profiled.flow.length, other.flow.length
    keys: list[list[object]]
    if ours.code and theirs.code:
        if ours.sm != theirs.sm:
            return f"it ran the code for sm_{ours.sm}, and this is for sm_{theirs.sm}"
        keys = [
            [listing.encoding(row) for row in range(size)]
            for listing, size in zip((ours, theirs), sizes, strict=True)
        ]
    else:
        keys = [
            [(each.opcode, each.reads, each.writes) for each in listing.instructions[:size]]
            for listing, size in zip((ours, theirs), sizes, strict=True)
        ]
    row = next((row for row, (a, b) in enumerate(zip(*keys, strict=False)) if a != b), None)
    said = [f"it has {sizes[0]:,} instructions, and this has {sizes[1]:,}"] if sizes[0] != sizes[1] else []
    if row is not None:
        same_text = ours.instructions[row].text == theirs.instructions[row].text
        texts = (
            "the scheduling differs"
            if same_text
            else f"it has `{ours.instructions[row].text}` in place of `{theirs.instructions[row].text}`"
        )
        said.append(f"at {theirs.address_text(row)} {texts}")
    return "; ".join(said) or None
