"""The functions that are measured, each in its library and in its extracted cubin."""

import functools
import shutil
from pathlib import Path
from typing import NamedTuple

from benchmarks import harness

ARCH = "sm_90"
_FUNCTIONS = {
    "large": ("curand", "_Z20generate_seed_pseudoILi512EE"),
    "giant": ("nccl", "_Z45ncclDevFunc_AllReduce_MinMax_bf16_NVLS_SIMPLEv"),
    # These two are just short of giants, so their summaries wait for the access costs.
    "NCCL's ReduceScatter": ("nccl", "ReduceScatter"),
    "cublasLt's largest": ("cublasLt", ""),
}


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
        return [path, "-f", self.name, "--arch", ARCH]


def extract(size: str) -> Subject:
    import sassview
    from support import libraries, store

    library, name = _FUNCTIONS[size]
    path = libraries.library(library)
    with sassview.open(path) as binary:
        function = max(binary.functions(name or None, arch=ARCH), key=lambda f: f.code_bytes)

        def fill(folder: Path) -> None:
            shutil.copy(function.unit.file(), folder / "code.cubin")

        cubin = store.memoised(f"bench-{library}", (str(path), function.cubin), fill) / "code.cubin"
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
