"""Judges the estimate of a launch's time by the recorded launches: `python -m benchmarks.launches`."""

import argparse
import statistics
import time
from typing import NamedTuple

from benchmarks.launches import cases, pair_sets, recorded
from benchmarks.launches.recorded import Recorded
from sassview import Estimate
from sassview.model.findings.gains import FIXES

_UNITS = "dram", "l2", "l1", "compute"
_COUNTS = {
    "instructions": ("instructions",),
    "sectors": ("sectors", "local_sectors"),
    "wavefronts": ("wavefronts",),
}


class Judged(NamedTuple):
    launch: Recorded
    estimate: Estimate
    seconds: float

    @property
    def error(self) -> float:
        """A launch with no figure counts as wholly wrong."""
        own = self.estimate.microseconds
        return own * 1000 / self.launch.measured["nanoseconds"] - 1 if own else 1

    @property
    def has_limit(self) -> bool:
        """Nsight Compute has one word for a launch that keeps no unit busy."""
        own = self.estimate.limited_by
        return bool(own) and (own if own in _UNITS else "latency") == self.launch.limit

    @property
    def is_in_range(self) -> bool:
        low, high = self.estimate.range or (0, 0)
        return low <= self.launch.measured["nanoseconds"] / 1000 <= high

    def miscount(self, name: str) -> float:
        theirs = sum(self.launch.measured[each] for each in _COUNTS[name])
        return abs((self.estimate.counts or {name: 0})[name] - theirs) / (theirs or 1)


def judged(launch: Recorded, gpu: str) -> Judged:
    launch.function.analyse()
    start = time.perf_counter()
    found = launch.function.estimate(gpu=gpu, **launch.given)
    _ = found.to_dict()
    return Judged(launch, found, time.perf_counter() - start)


def gains(results: list[Judged]) -> list[tuple[str, str, float | None, float, bool]]:
    """Each pair's kernel and finding, its estimated and measured gain, and whether its twin is free of it."""
    found, launches = [], {(each.launch.name, str(each.launch.given["grid"])): each for each in results}
    for finding, *both in (each for own in (cases.pairs, *pair_sets.SETS.values()) for each in own()):
        before, after = (launches.get((each.kernel, str(each.grid))) for each in both)
        if before and after:
            same = (each for each in before.estimate.findings if FIXES.get(each.id) == FIXES[finding])
            own = next((each.speedup for each in same), None)
            true = before.launch.measured["nanoseconds"] / after.launch.measured["nanoseconds"]
            found.append(
                (
                    before.launch.name,
                    finding,
                    own,
                    true,
                    all(each.id != finding for each in after.estimate.findings),
                )
            )
    return found


def _summary(title: str, results: list[Judged]) -> None:
    errors, fixed = (
        [abs(each.error) for each in results],
        [each for each in results if not each.launch.by_data],
    )
    kernels, seconds = len({each.launch.name for each in results}), [each.seconds for each in results]
    print(
        f"{title}: {len(results)} launches of {kernels} kernels. Mean error {statistics.mean(errors):.1%}; "
        f"within 30%: {sum(each <= 0.3 for each in errors)}; in the range: "
        f"{sum(each.is_in_range for each in results)}; "
        f"the same limit: {sum(each.has_limit for each in results)}. "
        f"With findings, the median takes {statistics.median(seconds):.2f} s, and "
        f"the worst {max(seconds):.2f} s."
    )
    for name in _COUNTS:
        wrong = [
            f"{each.launch.title} {each.miscount(name):.1%}" for each in fixed if each.miscount(name) > 0.01
        ]
        print(f"  {name} within 1%: {len(fixed) - len(wrong)} of {len(fixed)}", *wrong, sep="; ")
    pairs = gains(results)
    near = sum(1 / 1.5 <= (own or 0) / true <= 1.5 for _, _, own, true, _ in pairs)
    print(f"  gains within a factor of 1.5: {near} of {len(pairs)}")
    for name, finding, own, true, is_mended in pairs:
        print(f"    {name}, {finding}: {own} for {true:.2f}" + "; its twin has it too" * (not is_mended))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", default="H100")
    parser.add_argument("--held-out", action="store_true", help="judge the kernels that were set aside")
    parser.add_argument("--torch", action="store_true", help="also PyTorch's kernels, from its wheel")
    parser.add_argument("--pairs", choices=pair_sets.SETS, help="judge a further set of pairs")
    options, results = parser.parse_args(), []
    half = recorded.every(
        options.gpu, lambda name: cases.is_held_out(name) == options.held_out, options.torch
    )
    for launch in recorded.of_pairs(options.gpu, options.pairs) if options.pairs else half:
        results.append(own := judged(launch, options.gpu))
        advice = ", ".join(f"{each.id} {each.speedup}" for each in own.estimate.findings[:3])
        limit = f"{own.estimate.limited_by or own.estimate.reason}" + f", not {launch.limit}" * (
            not own.has_limit
        )
        print(
            f"{launch.title:32}{launch.measured['nanoseconds'] / 1000:9.1f} µs {own.error:+5.0%}  "
            f"{limit}  {advice}"
        )
    _summary(options.pairs or ("Held out" if options.held_out else "Not held out"), results)


if __name__ == "__main__":
    main()
