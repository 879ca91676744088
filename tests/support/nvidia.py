"""NVIDIA's programs from the wheels in this environment, never from a toolkit on the machine."""

import sysconfig
from pathlib import Path

CUDA = Path(sysconfig.get_path("platlib")) / "nvidia" / "cu13"


def tool(name: str) -> Path:
    """Return the wheels' `nvdisasm`, `cuobjdump`, `ptxas`, `nvcc` or `fatbinary`."""
    path = CUDA / "bin" / name
    if not path.exists():
        raise FileNotFoundError(f"{path} is missing. `make test` installs it.")
    return path
