"""A launch's time in words."""

from collections.abc import Mapping

from sassview.analysis.launch.duration import Limit
from sassview.binary import gpus, names
from sassview.binary.entry import Kind
from sassview.model.launch.sampled import listed
from sassview.model.launch.timed import Timed
from sassview.model.scenario import words
from sassview.model.study import Study

TITLES = {"dram": "DRAM", "l2": "L2", "l1": "L1", "compute": "Compute", "sms": "SMs"}
_LIMITS = {
    Limit.DRAM: "DRAM's bandwidth",
    Limit.L2: "L2",
    Limit.L1: "L1 and shared memory",
    Limit.ATOMICS: "atomics that take turns",
    Limit.LATENCY: "latency",
    Limit.GRID: "a grid that is too small",
    Limit.OVERHEAD: "the cost of launching",
}
_VAGUE, _DOUBTFUL = 4, 0.02  # a range that wide is given in place of the figure


def _scaled(value: float, units: Mapping[str, float]) -> str:
    unit, size = next(
        ((unit, size) for unit, size in units.items() if value >= size * 0.9995), [*units.items()][-1]
    )
    return f"{value / size:,.{2 if value < 9.995 * size else 1 if value < 99.95 * size else 0}f} {unit}"


def time(seconds: float) -> str:
    return _scaled(seconds, {"s": 1, "ms": 1e-3, "µs": 1e-6})


def size(count: float) -> str:
    if count < 999.5:
        return f"{count:.0f} bytes"
    return _scaled(count, {"TB": 1e12, "GB": 1e9, "MB": 1e6, "kB": 1e3})


def factor(speedup: float) -> str:
    return f"{speedup:,.{2 if speedup < 1.195 else 1 if speedup < 9.95 else 0}f}×"


def pipes(timed: Timed) -> dict[str, float]:
    """The busiest first."""
    return {name: each for name, each in timed.busy.items() if name not in TITLES}


def limit(timed: Timed) -> str:
    if timed.limit is not Limit.COMPUTE:
        return _LIMITS[timed.limit] if timed.limit else "memory or latency"
    pipe = next(iter(pipes(timed)))
    return {"issue": "the rate of issue", "tensor": "the tensor cores"}.get(pipe, f"the {pipe} pipe")


def amount(timed: Timed) -> str:
    if timed.measured_seconds:
        return time(timed.seconds)
    if timed.is_lower_bound:
        return f"At least ≈{time(timed.seconds)}"
    low, high = timed.span
    if timed.sampled and timed.sampled.numbers and not timed.profiled:
        return f"Up to ≈{time(timed.seconds)}"
    return f"{time(low)} to {time(high)}" if high > _VAGUE * low else f"≈{time(timed.seconds)}"


def busy(timed: Timed) -> str:
    shown = (
        f"{TITLES.get(name, name)} {each:.0%}"
        for name, each in timed.busy.items()
        if name in TITLES or each >= 0.1
    )
    return ", ".join(shown)


def figures(timed: Timed) -> str:
    low, high = map(time, timed.span)
    own = f"Estimated ≈{time(timed.duration.seconds)}, " + (
        f"from {low} up" if timed.is_lower_bound else f"from {low} to {high}"
    )
    moved = "" if timed.dram_bytes is None else f" DRAM moves {size(timed.dram_bytes)}."
    lead = "Measured. " if timed.measured_seconds else ""
    waves = f"{timed.shape.waves:,.2f}" if timed.shape.waves >= 0.01 else "under 0.01"
    return f"{lead}{own}. Waves of blocks: {waves}.{moved}"


def _of_counts(study: Study, timed: Timed) -> list[str]:
    counted, found = timed.sampled, []
    if timed.profiled:
        found.append("The counts are the profile's.")
        if not (counted or timed.totals.busy):
            found.append(
                "It has no throughputs, so the caches' traffic is a guess. "
                "Record it with `--section SpeedOfLight` too, or give the parameters."
            )
    if not counted or timed.profiled:
        return found
    if counted.numbers:
        found.append(
            f"No value was given for {listed(counted.numbers)}, so every thread is taken to pass its checks."
        )
    if counted.arrays:
        found.append(
            f"It depends on the values in {listed(counted.arrays)}. Integers are "
            "taken to be scattered, and floats "
            "to lie between 0 and 1. The range also covers integers in order, and floats up to ±4."
        )
    if counted.given_arrays:
        found.append(f"It depends on the values in {listed(counted.given_arrays)}, as they were given.")
    if counted.counted.doubt > _DOUBTFUL:
        found.append(
            f"Its blocks differ, so their sample may be off by a factor of {1 + counted.counted.doubt:.2f}."
        )
    return found + ["Its loops are so long that some were skipped unseen."] * counted.counted.hurried


def _left_out(study: Study, timed: Timed) -> list[str]:
    calls = sorted(timed.sampled.counted.unseen) if timed.sampled else []
    parts = [
        *(f"its calls of {names.shorten(names.demangle(each), 40)}" for each in calls),
        *(f"its {each} instructions" for each in sorted(timed.duration.lacking)),
        *(f"the wait at {study.listing.place(row)}" for row in timed.waits),
    ]
    return [f"It leaves out {listed(tuple(parts))}, so it is a lower bound."] if parts else []


def assumptions(study: Study, timed: Timed) -> list[str]:
    launch, gpu, section, found = study.launch, timed.gpu, study.analysis.section, _of_counts(study, timed)
    if not (timed.profiled or timed.work.total("requests") or timed.work.total("bulk")):
        found.append("With these values, no thread accesses memory.")
    if timed.waits and timed.shape.blocks > timed.shape.room * gpu.sms:
        found.append(
            f"Only {timed.shape.room * gpu.sms:,} blocks fit at once. If all wait "
            "for each other, it cannot run."
        )
    if timed.swaps:
        found.append("Each thread is taken to retry its compare-and-swap until it has changed the value.")
    if launch.block.origin.is_guess:
        found.append(f"{words.block(launch).capitalize()}, {words.ORIGINS[launch.block.origin]}.")
    if launch.dynamic_shared.origin.is_guess and not section.own_shared and timed.work.total("wavefronts"):
        found.append(
            "It uses dynamic shared memory, whose size was not given. That may leave room for fewer blocks."
        )
    if gpus.runs(Kind.CUBIN, section.arch, gpu.machine.sm) is not gpus.Support.NATIVE:
        found.append(f"Code for {section.arch} does not run on {gpu.name}, and a build for that may differ.")
    if not gpu.calibrated:
        found.append(
            f"{gpu.name} is not calibrated: it has its published sizes and rates, and an H100's other costs."
        )
    clock = f"{timed.duration.hertz / 1e9:.2f} GHz"
    cold = (
        f"The GPU is {gpu.name}, {words.ORIGINS[launch.gpu.origin]}, at {clock}. Its caches "
        "start empty, as in Nsight Compute."
    )
    return [names.printable(each) for each in (*found, *_left_out(study, timed), cold)]
