"""NVIDIA's own kernels, against NumPy."""

import numpy as np

import sassview
from support import libraries, runs

I32, U32, EMPTY = np.int32, np.uint32, b"\0"


def clean(function, *launch):
    result = function.emulate(*launch)
    assert (result.finished, result.hazards) == (True, [])


def test_cubs_onesweep_sorts_a_digit_with_blocks_that_look_back():
    keys = np.random.default_rng(0).integers(0, 1 << 32, count := 20_000, U32)
    out, bins = np.zeros(count, U32), np.zeros(1024, U32)
    with sassview.open(runs.cubin("whole_device", "90", "-O3")) as binary:
        clean(binary.function("HistogramKernel"), 4, 128, (bins, keys, U32(count), I32(0), I32(32), EMPTY))
        clean(binary.function("ExclusiveSumKernel"), 4, 256, (bins,))
        state = np.zeros(256 * 4, I32), np.zeros(1, I32), None, bins
        rest = out, keys, None, None, I32(count), I32(0), I32(8), EMPTY
        clean(binary.function("Onesweep"), 3, 384, (*state, *rest))
    assert np.array_equal(out, keys[np.argsort(keys & 255, kind="stable")])


def test_cublas_axpy_takes_its_structure_by_offsets():
    x, y = np.arange(600, dtype=np.float32), np.ones(300, np.float32)
    fields = {0: np.float32(3), 8: x, 16: y, 24: np.int64(300), 32: np.int64(2), 40: np.int64(1)}
    with sassview.open(libraries.library("cublas")) as binary:
        clean(binary.functions("axpy_kernel_val<float, float>", arch="sm_90")[0], 2, 256, (fields,))
    assert np.array_equal(y, 3 * x[::2] + 1)
