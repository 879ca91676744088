"""A profile's launches, and their counts for a function's rows.

It comes from a report, or from a page of CSV.
"""

import bisect
import csv
import io
import math
import re
import threading
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sassview.analysis.given import Given
from sassview.analysis.profile.measured import Measured
from sassview.binary import names
from sassview.binary.recordings.report_file import Launch, ReportFile
from sassview.errors import InputError, SelectionError
from sassview.model.analysis import Analysis
from sassview.model.function import Function
from sassview.model.units.workspace import Workspace, scratch_error
from sassview.sass.text import nsight_csv
from sassview.sass.text.pasted import STACK_POINTER_LOAD
from sassview.toolchain import cancel, ncu

NO_SAMPLES = (
    "This launch has no samples. Record them with `ncu --section SourceCounters`, or with `--set full`."
)
_STALLED = "smsp__pcsamp_warps_issue_stalled_"
# By our name: the metric, and the titles of its column.
_COLUMNS = {
    "samples": (
        "smsp__pcsamp_sample_count",
        "# Samples",
        "Warp Stall Sampling (All Samples)",
        "Sampling Data (All)",
    ),
    "executed": ("inst_executed", "Instructions Executed"),
    "threads": ("thread_inst_executed", "Thread Instructions Executed"),
    "sectors": ("memory_l2_theoretical_sectors_global", "L2 Theoretical Sectors Global"),
    "sectors_ideal": ("memory_l2_theoretical_sectors_global_ideal", "L2 Theoretical Sectors Global Ideal"),
    "wavefronts": ("memory_l1_wavefronts_shared", "L1 Wavefronts Shared"),
    "wavefronts_ideal": ("memory_l1_wavefronts_shared_ideal", "L1 Wavefronts Shared Ideal"),
    "local_sectors": ("memory_l2_theoretical_sectors_local", "L2 Theoretical Sectors Local"),
}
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


@dataclass(frozen=True)
class Counts:
    """One launch's columns, each by absolute address."""

    columns: dict[str, dict[int, int]]
    bases: dict[str, int]  # the address of each function, by name
    sources: dict[str, str] = field(default_factory=dict)


def _reason(title: str) -> str | None:
    if not (match := re.fullmatch(rf"(?:{_STALLED}|stall_)(\w+)", title)) or title.endswith("_not_issued"):
        return None
    return _SHORT_REASONS.get(match[1], match[1])


def duration(launch: Launch) -> str:
    time = launch.nanoseconds
    if time is None:
        return "?"
    return next(
        f"{time / size:,.2f} {unit}"
        for unit, size in (("s", 1e9), ("ms", 1e6), ("µs", 1e3), ("ns", 1))
        if time >= size or size == 1
    )


class Profile(ABC):
    """The launches of a file. Only those that are asked for are read."""

    launches: Sequence[Launch]

    @abstractmethod
    def counts(self, launch: Launch) -> Counts: ...

    @abstractmethod
    def code(self, launch: Launch, functions: Sequence[Function]) -> list[Function]:
        """Among the file's own functions: the kernel, and then the others that the launch may have run."""

    def launch(self, number: int) -> Launch:
        if not 0 <= number < len(self.launches):
            raise SelectionError(
                f"There is no launch {number}. Choose one from 0 to {len(self.launches) - 1}."
            )
        return self.launches[number]

    def given(self, launch: Launch, own: Analysis, before: Given) -> Given:
        """`before`, with the launch's counts for one of the file's own functions, and its GPU and sizes."""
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
        grid = tuple((f"gridDim.{axis}", size) for axis, size in zip("xyz", launch.grid or (), strict=False))
        return replace(
            before,
            measured=Measured(f"launch {launch.id}", by_row, stalls, total, elsewhere, counts.sources),
            gpu=launch.architecture or before.gpu,
            product=launch.product if launch.architecture else before.product,
            block=launch.block or before.block,
            dynamic_shared=before.dynamic_shared if launch.dynamic_shared is None else launch.dynamic_shared,
            blocks=math.ceil(math.prod(launch.grid) / launch.multiprocessors)
            if launch.grid and launch.multiprocessors
            else None,
            parameters=tuple(dict((*before.parameters, *grid)).items()),
        )


class Report(Profile):
    """A .ncu-rep file."""

    def __init__(self, file: ReportFile, workspace: Workspace) -> None:
        self._file, self._workspace, self.launches = file, workspace, file.launches
        self._lock, self._read = threading.Lock(), dict[Launch, Counts]()

    def _ask(self, launch: Launch, *, text: bool = False) -> dict[str, Any]:
        path = self._workspace.new_folder() / "launch.ncu-rep"
        try:
            path.write_bytes(self._file.with_only(launch))
            return ncu.read(path, text=text)
        except OSError as error:
            raise scratch_error(error) from error
        finally:
            path.unlink(missing_ok=True)

    def counts(self, launch: Launch) -> Counts:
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
                    launch: Counts(columns, bases, found["sources"])
                }
            return self._read[launch]

    def code(self, launch: Launch, functions: Sequence[Function]) -> list[Function]:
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
        return kernel[:1] + [f for f in inside if f.kind != "kernel"]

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
            if not at or STACK_POINTER_LOAD.search(table.rows[0].source):  # or else it is a callee
                self._by_launch.append([])
            self._by_launch[-1].append(at)
        self.launches = [self._launch(number) for number in range(len(self._by_launch))]

    def _launch(self, number: int) -> Launch:
        tables = [self._tables[at] for at in self._by_launch[number]]
        title = next((each for each in _COLUMNS["samples"] if each in tables[0].rows[0].metrics), None)
        samples = (
            sum(_number(row.metrics.get(title, "")) for each in tables for row in each.rows)
            if title
            else None
        )
        return Launch(number, _name(tables[0]), _name(tables[0]), None, None, None, samples)

    def counts(self, launch: Launch) -> Counts:
        tables, columns = (
            [self._tables[at] for at in self._by_launch[launch.id]],
            defaultdict[str, dict[int, int]](dict),
        )
        for row in (row for each in tables for row in each.rows):
            for title, cell in row.metrics.items():
                columns[title][row.address] = _number(cell)
        return Counts(dict(columns), {_name(each): each.rows[0].address for each in tables})

    def code(self, launch: Launch, functions: Sequence[Function]) -> list[Function]:
        if len(functions) != len(self._tables):
            raise InputError(
                "The tables of this page are not whole functions. Export it again, with all rows shown."
            )
        return [functions[at] for at in self._by_launch[launch.id]]


def _name(table: nsight_csv.Kernel) -> str:
    return " ".join(table.name.split()) or "listing"


def _number(cell: str) -> int:
    """Nsight Compute's window groups the digits, and may add a share in brackets; a spreadsheet may add
    decimals.
    """
    whole = re.sub(r"[.,]\d\d?$", "", cell.partition("(")[0].strip())
    return int(re.sub(r"\D", "", whole)[:20] or 0)


def page_of(text: str) -> Page | None:
    """None unless the text is a source page with counts."""
    tables = nsight_csv.kernels(text) if nsight_csv.delimiter(text) else []
    known = {title for titles in _COLUMNS.values() for title in titles}
    if not tables or known.isdisjoint(tables[0].rows[0].metrics):
        return None
    if len(tables[-1].rows[-1].metrics) < len(tables[-1].rows[0].metrics):
        raise InputError(
            f"The page is cut short in line {tables[-1].rows[-1].line:,}. Copy or export it again."
        )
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
