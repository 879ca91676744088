"""The profile in a report of Nsight Compute."""

import csv
import io
import re
import threading
from collections import Counter
from collections.abc import Sequence
from typing import Any

from sassview.binary import names
from sassview.binary.recordings.report_file import ProfiledLaunch, ReportFile
from sassview.errors import InputError
from sassview.model.function import Function
from sassview.model.recordings.profile import COLUMNS, Counts, Profile, stall_reason
from sassview.model.units.workspace import Workspace, scratch_error
from sassview.toolchain import cancel, ncu

_MOST_KERNELS_AS_TEXT, _KEPT_LAUNCHES = 50, 4
_PAGE = 2 << 20  # the driver's allocations keep their offsets in pages of this size


def _with_samples(columns: dict[str, dict[int, int]]) -> dict[str, dict[int, int]]:
    """A report may have the samples only by their reasons."""
    total, reasons = Counter[int](), [column for name, column in columns.items() if stall_reason(name)]
    if COLUMNS["samples"][0] in columns or not reasons:
        return columns
    for column in reasons:
        total.update(column)
    return columns | {COLUMNS["samples"][0]: total}


def _aligned(launch: ProfiledLaunch, columns: dict[str, dict[int, int]]) -> dict[str, dict[int, int]]:
    """A replay of the whole program may sample the code where another run has loaded it."""
    samples, code = (columns.get(COLUMNS[name][0], {}) for name in ("samples", "executed"))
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
