"""The functions that are measured, each in its library and in its extracted cubin."""

import functools
import math
import os
import shutil
from pathlib import Path
from typing import NamedTuple

from benchmarks import harness

# For the probes too, which are other processes.
OTHER_LIBRARY, OTHER_ARCH = "SASSVIEW_BENCH_LIBRARY", "SASSVIEW_BENCH_ARCH"
# The library, a part of the name, and the most instructions. The largest function that fits is taken.
_FUNCTIONS = {
    "large": ("curand", "_Z20generate_seed_pseudoILi512EE", 10_000),
    "giant": ("nccl", "_Z45ncclDevFunc_AllReduce_MinMax_bf16_NVLS_SIMPLEv", math.inf),
    # These two are just short of giants, so their summaries wait for the access costs.
    "device function": ("nccl", "ReduceScatter", 32_000),
    "kernel": ("cublasLt", "", 32_000),
    "inlined": ("sorts.cu", "", math.inf),
}


def arch() -> str:
    return os.environ.get(OTHER_ARCH, "sm_90")


def library(name: str) -> Path:
    """That of the command line stands in for every other. A source is built with its lines."""
    from support import build, libraries

    if name.endswith(".cu"):
        return Path(build.nvcc(name, "-cubin", f"-arch={arch()}", "-lineinfo"))
    return Path(os.environ.get(OTHER_LIBRARY) or libraries.library(name))


class Subject(NamedTuple):
    library: str
    cubin: str
    name: str
    symbol: int
    nvdisasm: str
    instructions: int

    def disassembly(self, *flags: str) -> list[str]:
        return [self.nvdisasm, *flags, "-fun", str(self.symbol), self.cubin]

    def arguments(self, path: str) -> list[str]:
        return [path, "-f", self.name, "--arch", arch()]


def extract(size: str) -> Subject:
    import sassview
    from support import store

    usual, name, most = _FUNCTIONS[size]
    path = library(usual)
    with sassview.open(path) as binary:
        named = binary.functions(None if OTHER_LIBRARY in os.environ else name or None, arch=arch())
        function = max((f for f in named if f.instructions <= most), key=lambda f: f.code_bytes)

        def fill(folder: Path) -> None:
            shutil.copy(function.unit.file(), folder / "code.cubin")

        cubin = store.memoised(f"bench-{size.split()[0]}", (str(path), function.cubin), fill) / "code.cubin"
        return Subject(
            str(path),
            str(cubin),
            function.name,
            function.index or 0,
            str(function.disassembler.tool().path),
            function.instructions,
        )


@functools.cache
def subject(size: str) -> Subject:
    with harness.new_user():
        return Subject(*harness.probe(extract, size))
