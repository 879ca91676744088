"""The kernels of tests/kernels/launches.cu."""

from functools import cache

import sassview
from support import build


def cubin(arch="sm_90"):
    return build.nvcc("launches.cu", "-cubin", "-lineinfo", "-std=c++17", f"-arch={arch}")


@cache
def kernel(name, arch="sm_90"):
    return next(each for each in sassview.open(cubin(arch)).functions() if each.name == name)


def estimate(name, grid, block=256, gpu="H100", **parameters):
    return kernel(name).estimate(grid, block, parameters=parameters or None, gpu=gpu)
