"""What a loop's cycles take from the rest of its kernel."""

import pytest

import sassview
from support import build

SOURCE = r"""
template <int kStride> __global__ void strided(float* out, const float* __restrict__ in, int n) {
    const float* own = in + (threadIdx.x & 31) * kStride;
    float sums[8] = {};
#pragma unroll 1
    for (int i = 0; i < n; i++)
        for (int j = 0; j < 8; j++) sums[j] += own[(i & 3) * 4096 + j];
    for (float each : sums) out[threadIdx.x] += each;
}
template __global__ void strided<8>(float*, const float*, int);
template __global__ void strided<16>(float*, const float*, int);
template __global__ void strided<32>(float*, const float*, int);
template __global__ void strided<33>(float*, const float*, int);

extern "C" __global__ void __launch_bounds__(1024) roles(float* out, const float* in, int n) {
    __shared__ float staged[256];
    float sum = 0;
    if (threadIdx.x < 768) {
#pragma unroll 1
        for (int i = 0; i < n; i++) {
            staged[threadIdx.x % 256] = in[i * 768 + threadIdx.x];
            asm volatile("bar.arrive 1, 1024; bar.sync 2, 1024;" ::: "memory");
        }
    } else {
#pragma unroll 1
        for (int i = 0; i < n; i++) {
            asm volatile("bar.sync 1, 1024;" ::: "memory");
            sum += __sinf(staged[threadIdx.x % 256]);
            asm volatile("bar.arrive 2, 1024;" ::: "memory");
        }
        out[threadIdx.x] = sum;
    }
}
"""


@pytest.fixture(scope="module")
def binary(tmp_path_factory):
    (source := tmp_path_factory.mktemp("loops") / "loops.cu").write_text(SOURCE)
    with sassview.open(build.nvcc(source, "-cubin", "-arch=sm_90")) as found:
        yield found


# By clock64() around this loop on an H200, for one block of 512 threads.
@pytest.mark.parametrize(("stride", "measured"), [(8, 7.99), (16, 16.0), (32, 31.99), (33, 8.75)])
def test_loads_that_hit_in_l1_wait_for_its_banks(binary, stride, measured):
    [loop] = binary.function(f"strided<{stride}>").timing(warps=4, latency=33, block=512)
    assert loop.cycles / 8 / 16 == pytest.approx(measured, rel=0.12)


def test_a_loop_has_the_warps_of_its_role(binary):
    loops = binary.function("roles").timing()
    # Two blocks fit, each with 24 producers and 8 consumers, on four schedulers.
    assert sorted(each.estimate.warps for each in loops) == [4, 12]
