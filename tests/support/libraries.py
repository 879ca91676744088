"""Real libraries to test on, installed from NVIDIA's wheels on first use and never committed."""

from pathlib import Path

from support.store import wheel_file

NVJPEG = "nvidia-nvjpeg==13.3.2.43"
CUBLAS = "nvidia-cublas==13.11.0.59"

# Name: the wheel, the file in it, and the platform where that is not this one.
LIBRARIES = {
    "nvjpeg": (NVJPEG, "libnvjpeg.so.13", None),
    "nvjpeg-cu12": ("nvidia-nvjpeg-cu12==12.4.0.76", "libnvjpeg.so.12", None),
    "nvjpeg-cu11": ("nvidia-nvjpeg-cu11==11.9.0.86", "libnvjpeg.so.11", None),
    "nvjpeg-windows": (NVJPEG, "nvjpeg64_*.dll", "win_amd64"),
    "curand": ("nvidia-curand==10.4.5.76", "libcurand.so.10", None),
    "curand-cu12": ("nvidia-curand-cu12==10.3.10.19", "libcurand.so.10", None),
    "nccl": ("nvidia-nccl-cu13==2.32.7", "libnccl.so.2", None),
    "cublas": (CUBLAS, "libcublas.so.13", None),
    "cublasLt": (CUBLAS, "libcublasLt.so.13", None),
    "nvblas": (CUBLAS, "libnvblas.so.13", None),
}


def library(name: str) -> Path:
    """Return the shared library called `name` in `LIBRARIES`."""
    return wheel_file(*LIBRARIES[name])
