"""The time of a study's launch, with its range and its limit, or else why there is none."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from sassview.analysis.flow.purposes import Purpose
from sassview.analysis.launch import arithmetic, contention, duration
from sassview.analysis.launch.duration import BUSY, UNITS, Duration, Limit
from sassview.analysis.launch.hardware import Hardware
from sassview.analysis.launch.shape import Shape
from sassview.analysis.launch.work import Work
from sassview.analysis.profile.measured import Totals
from sassview.errors import InputError, SelectionError
from sassview.model.emulation import proposal
from sassview.model.launch import placing, profiled, sampled
from sassview.model.launch.sampled import Sampled, UnknownError
from sassview.model.scenario.launch import Origin
from sassview.model.study import Study
from sassview.sass.control import FIRST_WIDE_SM

# Factors to either side. Nine in ten of the launches that were not held out lie within the first.
_USUAL_ERROR, _UNCALIBRATED_ERROR, _HURRIED_ERROR = 1.25, 1.7, 1.3
AT_ROOF = 0.85  # of what can be reached
_FULL_SAMPLE = 0.9  # of a profile's instructions, in a sample that is taken to be of the same launch


@dataclass(frozen=True)
class Untimed:
    """A launch with no figure."""

    reason: str
    refused: bool = False  # whether it could not run at all
    totals: Totals = field(default_factory=Totals)


@dataclass(frozen=True, eq=False)
class Timed:
    """Where `totals` has a figure of this very launch, it stands in place of the estimate's."""

    gpu: Hardware
    shape: Shape
    work: Work
    duration: Duration
    sampled: Sampled | None  # None where a profile has counted, and no sample could be run
    profiled: bool
    totals: Totals

    @property
    def measured_seconds(self) -> float | None:
        return self.totals.nanoseconds and self.totals.nanoseconds * 1e-9

    @property
    def seconds(self) -> float:
        return self.measured_seconds or self.duration.seconds

    @cached_property
    def busy(self) -> dict[str, float]:
        """Without the units of which nothing is known."""
        scale, unknown = self.duration.seconds / self.seconds, () if self.sampled else (Limit.DRAM, Limit.L2)
        own = {
            name: each if name == "sms" else min(1, each * scale) for name, each in self.duration.busy.items()
        }
        return {
            name: self.totals.busy.get(name, each)
            for name, each in own.items()
            if name in self.totals.busy or name not in unknown
        }

    @property
    def dram_bytes(self) -> float | None:
        if self.totals.dram_bytes is not None:
            return self.totals.dram_bytes
        return self.duration.dram_bytes if Limit.DRAM in self.busy else None

    @property
    def limit(self) -> Limit | None:
        """None where the memory's traffic is not known, and nothing else explains the time."""
        scale = self.duration.seconds / self.seconds
        found = duration.limit(
            self.busy, self.shape, self.duration.fixed_seconds / self.seconds, self.duration.contended * scale
        )
        if found is Limit.L2 and self.busy.get(Limit.DRAM, 0) >= AT_ROOF - 0.05 and not self.totals.busy:
            return Limit.DRAM  # all that comes from there passes through L2
        return None if found is Limit.LATENCY and not self.busy.keys() >= set(UNITS) else found

    @property
    def dram_used(self) -> float:
        """As a share of what DRAM can reach with this traffic, which is less than its peak."""
        return min(
            1, self.busy.get(Limit.DRAM, 0) * self.duration.dram_used / (self.duration.busy[Limit.DRAM] or 1)
        )

    @property
    def is_at_roof(self) -> bool:
        busiest = max(self.busy.get(each, 0) for each in UNITS)
        return busiest >= BUSY and max(busiest, self.dram_used) >= AT_ROOF

    @cached_property
    def waits(self) -> list[int]:
        """The rows of loops that wait for something outside the block, or for the clock."""
        loops = (
            each
            for each in self.work.code.loops.values()
            if each.purpose is Purpose.SPIN and not each.on_barrier
        )
        return [
            each.row
            for each in loops
            if any(self.work["executed"][row] and not self.work["wavefronts"][row] for row in each.polls)
        ]

    @property
    def is_lower_bound(self) -> bool:
        return bool(self.duration.lacking or self.waits or (self.sampled and self.sampled.counted.unseen))

    @cached_property
    def swaps(self) -> list[int]:
        """Compare-and-swaps that many threads retry."""
        return [row for row in contention.retried(self.work.code) if row in self.work.contention.rows]

    @cached_property
    def times(self) -> list[float]:
        """The estimate's seconds, and those for other choices of what was left open."""
        own, counted = self.duration, None if self.profiled else self.sampled
        times = [own.seconds, own.warm_seconds]
        if counted:
            times += [duration.of(counted.other.work, self.gpu, self.shape).seconds] if counted.other else []
            times += [own.fixed_seconds] * bool(counted.numbers)
        if self.swaps:  # the values may let most threads leave at once
            times += [own.seconds * (1 - own.contended), 2 * own.seconds]
        return times

    @property
    def span(self) -> tuple[float, float]:
        error = _USUAL_ERROR if self.gpu.calibrated and self.sampled else _UNCALIBRATED_ERROR
        if self.sampled and not self.profiled:
            error *= (1 + 2 * self.sampled.counted.doubt) * (
                _HURRIED_ERROR if self.sampled.counted.hurried else 1
            )
        return min(self.times) / error, max(self.times) * error

    @cached_property
    def arithmetic(self) -> arithmetic.Arithmetic:
        return arithmetic.of(self.work, self.gpu, self.duration.hertz)

    def speedup(self, work: Work, shape: Shape | None = None) -> float:
        """Of a measured time, only the part that the estimate explains can be saved."""
        saved = self.duration.seconds - duration.of(work, self.gpu, shape or self.shape).seconds
        whole = max(self.seconds, self.duration.seconds)
        return whole / (whole - saved)


def _is_profiled(study: Study) -> bool:
    """Whether a profile has counted this launch, and not one of another size."""
    now, then = study.launch, study.recording.launch
    sizes = ("grid", "block", "cluster")
    same = all(now.settings[each].value == then.settings[each].value for each in sizes)
    return bool(same and study.measured and any(study.measured.counts.get("executed", ())))


def _totals(study: Study) -> Totals:
    """What was measured holds only on the same GPU, with the same room for blocks."""
    now, then = study.launch, study.recording.launch
    same = all(
        now.settings[each].value == then.settings[each].value for each in ("grid", "block", "dynamic_shared")
    )
    on = now.gpu.value, then.gpu.value
    same &= now.gpu.origin is not Origin.TYPED or bool(on[0] and on[1] and on[0].card == on[1].card)
    return study.measured.totals if study.measured and same else Totals()


def _sampled(study: Study, gpu: Hardware, shape: Shape) -> Sampled:
    launch = study.launch
    if launch.block.origin.is_guess and proposal.is_flat(study.analysis):
        raise UnknownError("Its blocks have two dimensions, and their shape is not known. Give the block.")
    return study.remember_for_launch(sampled.of, lambda: sampled.of(study.analysis, launch, gpu, shape))


def _timed(study: Study) -> Timed:
    if study.listing.sm < FIRST_WIDE_SM:
        raise UnknownError(
            f"There is no model of a launch on {study.analysis.section.arch}. Build it for sm_70 or later."
        )
    totals, gpu = _totals(study), placing.hardware(study)
    gpu = replace(gpu, hertz=totals.hertz, clock_is_known=True) if totals.hertz else gpu
    shape = placing.shape(study, gpu)
    if not _is_profiled(study):
        counted = _sampled(study, gpu, shape)
        work = counted.counted.work
        return Timed(gpu, shape, work, duration.of(work, gpu, shape), counted, False, totals)
    assert study.measured
    sample, executed = None, sum(study.measured.counts["executed"])
    with suppress(UnknownError):
        sample = _sampled(study, gpu, shape)
    if sample and (
        sample.arrays
        or not _FULL_SAMPLE < sample.counted.work["executed"].sum() / executed < 1 / _FULL_SAMPLE
    ):
        sample = None
    work = profiled.of(
        study, sampled.code_of(study.analysis), gpu, shape, sample.counted.work if sample else None
    )
    return Timed(gpu, shape, work, duration.of(work, gpu, shape), sample, True, totals)


def _attempt(study: Study) -> Timed | Untimed:
    try:
        return _timed(study)
    except UnknownError as error:
        return Untimed(str(error), totals=_totals(study))
    except (InputError, SelectionError) as error:
        refused = isinstance(error, placing.RefusedError) and not _totals(study).nanoseconds
        return Untimed(str(error), refused, totals=_totals(study))


def of(study: Study) -> Timed | Untimed | None:
    """None for what is no kernel, and while no grid is known. Not for the GUI thread."""
    if study.launch.grid.value is None or not study.listing.kernel:
        return None
    return study.remember(of, lambda: _attempt(study))


def if_known(study: Study) -> Timed | None:
    return found if isinstance(found := of(study), Timed) else None
