"""The cycle model on a long loop, and the costs of accesses in the large kernel."""

import time
from collections.abc import Iterator

from benchmarks import harness, inputs
from benchmarks.harness import SASSVIEW, Row

_BODY = "x[k % 8] = fmaf(x[k % 8], tile[(threadIdx.x + k + i) % 4096], __expf(x[(k + 3) % 8]));"


def simulate(copies: int) -> tuple[int, float, str]:
    """The instructions of the loop, the seconds for four warps, and the path of nvdisasm."""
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
            return len(found.estimate.steps), seconds, str(binary.function().disassembler.tool().path)


def rows() -> Iterator[Row]:
    (short, seconds, nvdisasm), (long, longer, _) = (
        min(harness.probe(simulate, copies) for _ in range(harness.REPEATS)) for copies in (112, 448)
    )
    with harness.new_user() as folder:
        (code := folder / "one.bin").write_bytes(bytes.fromhex("18790000000000000000000000c00f00"))
        bare = harness.quickest(nvdisasm, "-b", "SM90", code).seconds
    yield Row(
        f"cycles of a loop of {short:,} instructions, 4 warps", seconds, "nvdisasm's bare start", bare, 0.5
    )
    yield Row(f"the same for {long:,}", longer, "the first, in proportion", seconds * long / short, 1.2)
    large = inputs.subject("large")
    ours, peer = (
        harness.quickest(*SASSVIEW, name, *large.arguments(large.cubin)).seconds
        for name in ("memory", "report")
    )
    yield Row("`memory` on the large kernel, empty cache", ours, "`report`", peer, 2)
