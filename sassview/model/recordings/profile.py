"""A profile's launches, and their counts for a function's rows.

It comes from a report, or from a page of CSV.
"""

import bisect
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from sassview.analysis.profile.measured import Measured, Totals
from sassview.binary.recordings.report_file import ProfiledLaunch
from sassview.errors import SelectionError
from sassview.model.analysis import Analysis
from sassview.model.function import Function
from sassview.model.scenario.launch import Device, Launch, Origin
from sassview.model.scenario.scenario import Recording
from sassview.sass.text import nsight_csv

NO_SAMPLES = (
    "This launch has no samples. Record them with `ncu --section SourceCounters`, or with `--set full`."
)
_STALL = re.compile(r"(?:smsp pcsamp warps issue stalled|stall) ([a-z ]+)(?<! not issued)")
# By our name: the metric and the title of its column, in each version of Nsight Compute.
COLUMNS = {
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


@dataclass(frozen=True)
class Counts:
    """One launch's columns, each by absolute address."""

    columns: dict[str, dict[int, int]]
    bases: dict[str, int]  # the address of each function, by name
    sources: dict[str, str] = field(default_factory=dict)


def stall_reason(title: str) -> str | None:
    if not (match := _STALL.fullmatch(nsight_csv.key(title))):
        return None
    reason = match[1].replace(" ", "_")
    return _SHORT_REASONS.get(reason, reason)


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
            for name, known in COLUMNS.items()
        }
        by_row = {
            name: [counts.columns[title].get(each, 0) for each in addresses]
            for name, title in titles.items()
            if title
        }
        reasons = {
            reason: column for title, column in counts.columns.items() if (reason := stall_reason(title))
        }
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
        totals = Totals(launch.nanoseconds, launch.hertz, launch.busy, launch.dram_bytes)
        measured = Measured(
            f"launch {launch.id}",
            by_row,
            stalls,
            total,
            elsewhere,
            counts.sources,
            Totals() if launch.kernels else totals,
        )
        return Recording(launch_of(launch), measured)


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
