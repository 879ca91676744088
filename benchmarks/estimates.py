"""The cycle model on a long loop, and the costs of accesses in large functions."""

import statistics
import time
from collections.abc import Iterator
from functools import partial

from benchmarks import harness, inputs
from benchmarks.harness import Row

_LARGE, _SAMPLED = range(17_000, 32_001), 12
_BODY = "x[k % 8] = fmaf(x[k % 8], tile[(threadIdx.x + k + i) % 4096], __expf(x[(k + 3) % 8]));"


def simulate(copies: int) -> tuple[int, float]:
    """The instructions of the loop, and the seconds for four warps."""
    import sassview
    from sassview.model.estimates import timing
    from sassview.model.scenario.scenario import Assumptions

    with harness.new_user() as folder:
        (source := folder / "loop.cu").write_text(
            "__global__ void k(float* out, int n) { __shared__ float tile[4096]; tile[threadIdx.x] = *out;"
            f'float x[8] = {{}}; _Pragma("unroll 1") for (int i = 0; i < n; ++i) _Pragma("unroll")'
            f"for (int k = 0; k < {copies}; ++k) {_BODY} for (float each : x) out[threadIdx.x] += each; }}"
        )
        with sassview.open(source, arch="sm_90") as binary:
            analysis = binary.function().analyse()
            _ = analysis.scoreboards, analysis.loops, analysis.roles
            start = time.perf_counter()
            found = timing.of_main_loop(binary.function().study(assumptions=Assumptions(warps=4)))
            assert found is not None
            seconds = time.perf_counter() - start
            return len(found.estimate.steps), seconds


def sample() -> list[tuple[str, str, int, int]]:
    """The file, the cubin, the symbol and the instructions of some large functions, from short to long."""
    import sassview

    with sassview.open(path := inputs.library("nccl")) as binary:
        large = [f for f in binary.functions(arch=inputs.arch()) if f.instructions in _LARGE]
        large.sort(key=lambda f: f.instructions)
        picked = dict.fromkeys(large[at * (len(large) - 1) // (_SAMPLED - 1)] for at in range(_SAMPLED))
        return [(str(path), f.cubin, f.index or 0, f.instructions) for f in picked]


def costs(path: str, cubin: str, symbol: int) -> list[float]:
    """The seconds for one function's accesses and cycles, as in a script."""
    import sassview
    from sassview.model.estimates import memory, timing

    with sassview.open(path) as binary:
        study = binary.function(cubin=cubin, index=symbol).study()
        _ = study.analysis.life_ranges, study.main_loop
        start = time.perf_counter()
        memory.of(study)
        timing.of_main_loop(study)
        return [time.perf_counter() - start]


def rows() -> Iterator[Row]:
    (short, seconds), (long, longer) = harness.alternating(
        *(partial(harness.probe, simulate, each) for each in (112, 448))
    )
    yield Row(f"cycles of a loop of {short:,} instructions, 4 warps", seconds)
    yield Row(f"the same for {long:,}", longer, "the first, in proportion", seconds * long / short, 1.2)
    with harness.new_user():
        functions = harness.probe(sample)
        found = harness.alternating(*(partial(harness.probe, costs, *each[:3]) for each in functions))
    times, sizes = [seconds for [seconds] in found], [each[3] for each in functions]
    work = f"access costs and cycles of {len(sizes)} functions of {sizes[0]:,} to {sizes[-1]:,} instructions"
    yield Row(f"{work}, the median", statistics.median(times), limit=3)
    yield Row("the slowest of them", max(times), limit=3)
