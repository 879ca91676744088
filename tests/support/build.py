"""Binaries built from tests/kernels. Results are shared between tests: copy one before changing it."""

import re
from importlib.metadata import version
from pathlib import Path

from support import nvidia, nvrtc
from support.store import ROOT, memoised, needs_download, run, wheel_file

KERNELS = ROOT / "tests" / "kernels"
PTXAS_12 = "nvidia-cuda-nvcc-cu12==12.9.86"
NVCC_WHEELS = ("nvidia-cuda-nvcc", "nvidia-nvvm", "nvidia-cuda-runtime", "nvidia-cuda-cccl")
SUFFIXES = {"cubin": ".cubin", "fatbin": ".fatbin", "ptx": ".ptx", "c": ".o", "dc": ".o", "shared": ".so"}


def nvcc(source_name: str, *flags: str) -> Path:
    """Build with nvcc 13: an executable, unless a flag such as `-cubin`, `-c` or `-shared` says otherwise."""
    source = KERNELS / source_name
    kinds = [flag.lstrip("-") for flag in flags]
    output = source.stem + next((SUFFIXES[kind] for kind in kinds if kind in SUFFIXES), "")
    # The wheels keep their libraries in lib, and nvcc looks in lib64.
    options = [f"-L{nvidia.CUDA / 'lib'}", *(["-Xcompiler=-fPIC"] if "shared" in kinds else [])]

    def fill(folder: Path) -> None:
        run(nvidia.tool("nvcc"), *options, *flags, source, "-o", folder / output, cwd=KERNELS)

    key = (_inputs(source), flags, [version(wheel) for wheel in NVCC_WHEELS])
    return memoised(source.stem, key, fill) / output


def cuda12(source_name: str, arch: str, *ptxas_flags: str) -> Path:
    """Build an old-ABI cubin for `arch` ("sm_50" to "sm_90") with ptxas 12.9, from a .cu or a .ptx file."""
    needs_download(PTXAS_12)
    source = KERNELS / source_name
    output = f"{source.stem}.cubin"

    def fill(folder: Path) -> None:
        ptx = source
        if source.suffix != ".ptx":
            options = [f"-arch={arch.replace('sm_', 'compute_')}", f"-I{KERNELS}"]
            # ptxas can only pass on the lines that the PTX records.
            if {"-lineinfo", "--generate-line-info"} & set(ptxas_flags):
                options.append("-lineinfo")
            ptx = folder / f"{source.stem}.ptx"
            ptx.write_bytes(nvrtc.compile_to_ptx(source, *options))
        run(wheel_file(PTXAS_12, "ptxas"), f"-arch={arch}", *ptxas_flags, ptx, "-o", folder / output)

    key = (_inputs(source), arch, ptxas_flags, PTXAS_12, nvrtc.WHEEL)
    return memoised(source.stem, key, fill) / output


def volta(source_name: str, *flags: str) -> Path:
    """Build for sm_70 a source that needs CUDA's headers: nvcc 13 makes the PTX, and ptxas 12.9 the cubin."""
    needs_download(PTXAS_12)
    ptx = nvcc(source_name, "-ptx", "-arch=sm_75", "-DVOLTA", *flags).read_text()
    ptx = re.sub(r"(?m)^\.version .*", ".version 8.8", ptx).replace(".target sm_75", ".target sm_70")

    def fill(folder: Path) -> None:
        (folder / "volta.ptx").write_text(ptx)
        run(wheel_file(PTXAS_12, "ptxas"), "-arch=sm_70", folder / "volta.ptx", "-o", folder / "volta.cubin")

    return memoised("volta", (ptx, PTXAS_12), fill) / "volta.cubin"


def host(source_name: str, *flags: str) -> Path:
    """Build with g++ alone. Linking with nvcc adds an empty cubin even to a program with no kernels."""
    source = KERNELS / source_name

    def fill(folder: Path) -> None:
        run("g++", *flags, source, "-o", folder / source.stem)

    return memoised(source.stem, (_inputs(source), flags, "g++"), fill) / source.stem


def _inputs(source: Path) -> list[tuple[str, bytes]]:
    """The source and every header that it might include. Paths count, since line tables record them."""
    headers = sorted(path for path in KERNELS.rglob("*") if path.suffix in (".h", ".cuh", ".hpp"))
    return [(str(path), path.read_bytes()) for path in (source, *headers)]
