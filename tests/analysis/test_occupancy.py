import itertools
import subprocess
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sassview.analysis import occupancy
from sassview.analysis.occupancy import BlockNeeds
from sassview.binary import gpus
from support import build, nvidia

BITS = {"warps": 1, "registers": 2, "shared": 4, "blocks": 8, "barriers": 16}
THREADS = (1, 32, 33, 64, 96, 160, 256, 288, 416, 640, 800, 1024, 1025)


def grid(gpu):
    edges = [size + over for size in (3072, 6272, 15360, 49152, gpu.block_shared) for over in (0, 1)]
    for figures in itertools.product(THREADS, (0, 16, 33, 64, 65, 168, 255), (0, 1, *edges), (0, 1, 3, 16)):
        yield BlockNeeds(*figures)
    yield from itertools.starmap(BlockNeeds, itertools.product(THREADS, range(256)))
    yield from (BlockNeeds(32, 16, shared) for shared in range(0, gpu.block_shared + 512, 127))


@pytest.mark.parametrize("sm", [*gpus.known(), 101])
def test_blocks_and_limiters_equal_nvidias_calculator(sm):
    program = build.host("occupancy_reference.cpp", f"-I{nvidia.CUDA / 'include'}")
    gpu = occupancy.gpu(sm)
    launches, device = list(grid(gpu)), f"{sm} {gpu.warps} {gpu.shared_kib} {gpu.block_registers}"
    asked = "".join(f"{device} {x.threads} {x.registers} {x.shared} {x.barriers}\n" for x in launches)
    said = subprocess.run([program], input=asked, capture_output=True, text=True, check=True).stdout
    for launch, line in zip(launches, said.splitlines(), strict=True):
        bits = sum(BITS[name] for name in occupancy.limiters(gpu, launch))
        blocks, theirs = map(int, line.split())
        if bits == BITS["barriers"]:  # the header still flags whatever would limit without them
            bits |= sum(BITS[name] for name in occupancy.limiters(gpu, replace(launch, barriers=0)))
        assert (occupancy.blocks(gpu, launch), bits) == (blocks, theirs), launch


@given(
    st.sampled_from(list(gpus.known())),
    st.builds(
        BlockNeeds, st.integers(1, 1024), st.integers(1, 255), st.integers(0, 60_000), st.integers(0, 4)
    ),
)
def test_the_next_step_is_the_least_cut_that_fits_more(sm, launch):
    gpu = occupancy.gpu(sm)
    now, step = occupancy.blocks(gpu, launch), occupancy.next_step(gpu, launch)
    if step is None:
        assert occupancy.blocks(gpu, replace(launch, registers=1, shared=0)) == now
        return
    assert occupancy.blocks(gpu, step) > now
    for resource in ("registers", "shared"):
        if (amount := getattr(step, resource)) != getattr(launch, resource):
            assert occupancy.blocks(gpu, replace(step, **{resource: amount + 1})) == now
