import pytest

import sassview
from sassview.model.estimates import occupancy
from sassview.model.scenario import typed
from support import build
from support.driver import Driver


@pytest.mark.parametrize("flags", ["-arch=sm_80", "-arch=sm_90", "-arch=sm_120", "-arch=sm_90 -rdc=true"])
def test_reserved_shared_memory_counts_once(flags):
    with sassview.open(build.nvcc("occupancy.cu", "-cubin", *flags.split())) as binary:
        for name, static in {"none": 0, "dynamic": 0, "small": 100, "large": 40_000}.items():
            kernel = binary.function(name)
            # The start of dynamic shared memory is aligned.
            counted = occupancy.of(kernel.section).static_shared
            assert static <= counted < static + 16
            fits = 228 * 1024 // 4 - 1024 - counted
            assert [
                occupancy.of(
                    kernel.section, typed.launch(block=32, dynamic_shared=fits + over, gpu="90")
                ).blocks_per_sm
                for over in (0, 1)
            ] == [4, 3]


def test_blocks_equal_the_drivers():
    try:
        driver = Driver()
    except OSError as error:
        pytest.skip(f"needs an NVIDIA GPU and its driver: {error}")
    cubin = build.nvcc("occupancy.cu", "-cubin", f"-arch=sm_{driver.sm}")
    with sassview.open(cubin) as binary:
        for kernel in binary.functions():
            for block, dynamic, blocks in driver.answers(cubin.read_bytes(), kernel.name):
                assert (
                    occupancy.of(
                        kernel.section, typed.launch(block=block, dynamic_shared=dynamic)
                    ).blocks_per_sm
                    == blocks
                ), (
                    kernel,
                    block,
                    dynamic,
                )


@pytest.mark.parametrize("mode", ["size", "speed"])
@pytest.mark.parametrize("unlinked", ["true", "false"])
def test_unlinked_code_is_known_when_compressed(mode, unlinked):
    flags = "-Xfatbin=-compress-all", f"-compress-mode={mode}", f"-rdc={unlinked}"
    with sassview.open(build.nvcc("occupancy.cu", "-fatbin", "-arch=sm_90", *flags)) as binary:
        result = occupancy.of(binary.function("large").section)
    assert (result.static_shared, bool(result.warnings)) == (40_000, unlinked == "true")
