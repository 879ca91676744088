"""All that the estimates take besides the code. `build` is the one place that puts it together."""

from dataclasses import dataclass, field
from typing import NamedTuple

from sassview.analysis.crash.cause import Cause
from sassview.analysis.occupancy import MAX_THREADS
from sassview.analysis.profile.measured import Measured
from sassview.model.scenario.launch import Device, Launch, Origin, merged
from sassview.model.units.code_unit import CodeSection

ByRow = tuple[tuple[int, int], ...]  # rows, each with a count


@dataclass(frozen=True)
class Assumptions:
    """For the cycle model. None stands for the default, which each estimate names."""

    warps: int | None = None  # on one scheduler
    latency: int | None = None  # of global memory, in cycles
    spin: int = 0  # the cycles for which a barrier that is polled stays shut
    shortest_path: bool = False


class Outcome(NamedTuple):
    """A run's verdict, with its first hazard or else how far it holds."""

    verdict: str
    is_clean: bool
    what: str
    fix: str = ""
    addresses: tuple[int, ...] = ()  # in this function


@dataclass(frozen=True)
class Recording:
    """What a profile, a dump or a log tells of one function. None is what it does not record."""

    launch: Launch = field(default_factory=Launch)
    measured: Measured | None = None  # a profile's counts
    faults: ByRow | None = None  # the threads or reports of a crash
    threads_stopped_at: ByRow | None = None  # the threads that were to run each row next
    emulated: ByRow | None = None  # the warps that ran each row on the CPU
    cause: Cause | None = None  # of the crash or the hang
    outcome: Outcome | None = None  # of the run on the CPU

    def joined(self, other: "Recording") -> "Recording":
        """For a profile and a crash that are open at once."""
        crash = other if self.faults is None else self
        measured = self.measured or other.measured
        launch, emulated = (
            merged(self.launch, other.launch),
            other.emulated if self.emulated is None else self.emulated,
        )
        return Recording(
            launch,
            measured,
            crash.faults,
            crash.threads_stopped_at,
            emulated,
            crash.cause,
            self.outcome or other.outcome,
        )


@dataclass(frozen=True)
class Scenario:
    """A launch with each part from its best origin, the assumptions, and what was recorded."""

    launch: Launch
    assumptions: Assumptions
    recording: Recording


def _told_by_code(section: CodeSection) -> list[Launch]:
    found = [Launch.of(Origin.ASSUMED, gpu=Device(section.arch.plain))]
    if triton := section.triton:
        cluster = triton.cluster if max(triton.cluster) > 1 else None
        found.append(
            Launch.of(Origin.TRITON, block=triton.block, cluster=cluster, dynamic_shared=triton.shared)
        )
    if used := section.resources:
        if 1 <= (used.required_threads or 0) <= MAX_THREADS:
            x, y, z = used.required_block
            found.append(Launch.of(Origin.REQUIRED, block=(x, y, z)))
        if used.required_cluster and all(used.required_cluster):
            x, y, z = used.required_cluster
            found.append(Launch.of(Origin.REQUIRED, cluster=(x, y, z)))
        if used.max_threads:
            found.append(Launch.of(Origin.BOUNDS, block=(min(used.max_threads, MAX_THREADS), 1, 1)))
    return found


def build(
    section: CodeSection,
    typed: Launch | None = None,
    assumptions: Assumptions | None = None,
    recording: Recording | None = None,
) -> Scenario:
    """Needs no disassembly."""
    recording = recording or Recording()
    launch = merged(*_told_by_code(section), typed or Launch(), recording.launch)
    return Scenario(launch, assumptions or Assumptions(), recording)
