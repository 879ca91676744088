import itertools
import subprocess
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sassview.analysis import occupancy
from sassview.analysis.occupancy import BlockNeeds
from sassview.binary import gpus
from sassview.errors import SelectionError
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


def test_the_register_cap_is_the_most_at_which_a_block_still_fits():
    gpu = occupancy.gpu(90)
    for threads in THREADS[:-1]:
        fitting = [count for count in range(256) if occupancy.blocks(gpu, BlockNeeds(threads, count))]
        assert occupancy.register_cap(threads) == max(fitting)


def test_room_and_share_on_an_h100():
    gpu, needs = occupancy.gpu(90), BlockNeeds(96, 100)
    # A scheduler's 16,384 registers hold four warps of 104 each. The system takes 1 KiB for a block.
    assert occupancy.room(gpu, needs) == {"warps": 21, "registers": 5, "shared": 228, "blocks": 32}
    assert occupancy.share(gpu, needs) == 15 / 64


@pytest.mark.parametrize(
    ("needs", "resource", "wanted", "amount"),
    [
        (BlockNeeds(256, 100), "registers", 3, 80),
        (BlockNeeds(256, 80), "registers", 3, 79),
        (BlockNeeds(256, 2), "registers", 3, 1),
        (BlockNeeds(256, 100), "registers", 33, None),
        (BlockNeeds(32, 8, 1 << 20), "shared", 1, 227 * 1024),
        (BlockNeeds(32, 8, 1 << 20), "shared", 2, 113 * 1024),
        (BlockNeeds(32, 8, 4096), "shared", 228, 0),
        (BlockNeeds(32, 8, 4096), "shared", 229, None),
    ],
)
def test_the_most_of_a_resource_at_which_some_blocks_fit(needs, resource, wanted, amount):
    assert occupancy.most(occupancy.gpu(90), needs, resource, wanted) == amount


def test_a_renumbered_gpu_keeps_its_number_and_an_unknown_one_is_refused():
    assert occupancy.gpu(101).sm == 101
    with pytest.raises(SelectionError, match=r"sm_11 are not known.*sm_90"):
        occupancy.gpu(11)
