"""Where NVIDIA's programs are, and which of them reads a given cubin."""

import functools
import glob
import importlib.util
import os
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from sassview.errors import NeedsCuda12Error, ToolError
from sassview.storage import settings
from sassview.toolchain import process, shell

OLDEST_SM = 50
FIRST_CUDA13_SM = 75
_TOOLKITS = (
    "/usr/local/cuda*/bin",
    "/opt/cuda/bin",
    "/opt/nvidia/hpc_sdk/*/*/cuda/*/bin",
    "C:/Program Files/NVIDIA GPU Computing Toolkit/CUDA/*/bin",
)


@dataclass(frozen=True)
class Tool:
    """One copy of an NVIDIA program: where it was found, its version, and what it can read."""

    path: Path
    origin: str
    version: tuple[int, ...]
    architectures: frozenset[int]
    identity: tuple[object, ...]  # changes whenever the program does
    fault: str = ""  # why it cannot be used, if it cannot

    @property
    def release(self) -> str:
        return ".".join(map(str, self.version))

    @property
    def ability(self) -> str:
        if self.fault:
            return f"unusable: {self.fault}"
        known = self.architectures
        return f"reads sm_{min(known)} to sm_{max(known)}" if known else "works"

    def reads(self, sm: int, new_abi: bool) -> bool:
        return sm in self.architectures and (not new_abi or self.version >= (12, 8))


def cuda12_prefix() -> Path:
    return platformdirs.user_data_path("sassview", appauthor=False) / "cuda12"


def _package_folders(package: str, pattern: str) -> Iterator[Path]:
    # Found without being imported: Triton takes seconds to load.
    spec = importlib.util.find_spec(package)
    for root in (spec.submodule_search_locations if spec else None) or ():
        yield from sorted(Path(root).glob(pattern), reverse=True)


def _listed(variable: str) -> list[Path]:
    return [Path(part) for part in os.environ.get(variable, "").split(os.pathsep) if part]


def _path_folders() -> list[Path]:
    return [folder for folder in _listed("PATH") if folder.is_absolute()]


def _program_in(folder: Path, name: str) -> str | None:
    return shutil.which(str(folder.absolute() / (name + (".exe" if sys.platform == "win32" else ""))))


def on_path(name: str) -> str | None:
    """Never from the current folder, which `shutil.which` searches first on Windows."""
    return next(filter(None, (_program_in(folder, name) for folder in _path_folders())), None)


def _folders() -> Iterator[tuple[str, Path]]:
    sources = {
        "SASSVIEW_TOOLS": _listed("SASSVIEW_TOOLS"),
        "setting": [Path(folder) for folder in settings.load().tool_folders],
        "wheel": [*_package_folders("nvidia", "*/bin")],
        "installed by sassview": [cuda12_prefix()],
        "CUDA_HOME": _listed("CUDA_HOME"),
        "CUDA_PATH": _listed("CUDA_PATH"),
        "conda": [*_listed("CONDA_PREFIX"), *[p.parent for p in Path(sys.prefix).glob("conda-meta")]],
        "PATH": _path_folders(),
        "toolkit": [Path(found) for pattern in _TOOLKITS for found in sorted(glob.glob(pattern))[::-1]],
        "Triton": [*_package_folders("triton", "backends/nvidia/bin")],
    }
    for origin, roots in sources.items():
        for root in roots:
            for below in ("", "bin", "Library/bin"):
                yield origin, root.absolute() / below


@functools.cache
def _probe(path: Path, origin: str, identity: tuple[object, ...]) -> Tool:
    seconds = min(10, process.time_limit())
    try:
        answer = process.run([path, "--version"], seconds=seconds)
        release = re.search(rb"release \S+ V(\d+(?:\.\d+)+)", answer.output)
        if release is None:
            raise ToolError(f"it does not tell its version: {answer.complaint}")
        usage = process.run([path, "--help"], seconds=seconds).output if path.stem == "nvdisasm" else b""
        if path.stem == "nvdisasm" and b"'SM" not in usage:
            raise ToolError("its --help names no architecture")
    except ToolError as error:
        return Tool(path, origin, (), frozenset(), identity, str(error).rstrip("."))
    version = tuple(int(part) for part in release[1].split(b"."))
    return Tool(path, origin, version, frozenset(map(int, re.findall(rb"'SM(\d+)", usage))), identity)


def candidates(name: str) -> Iterator[Tool]:
    """Every copy of a program, the preferred first. Each is asked its version only when it is reached."""
    seen = set()
    for origin, folder in _folders():
        found = _program_in(folder, name)
        if found and (real := os.path.realpath(found)) not in seen:
            seen.add(real)
            status = Path(real).stat()
            yield _probe(Path(found), origin, (real, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def unprobed(name: str) -> str | None:
    """The first copy of a program that need not tell its version."""
    return next(filter(None, (_program_in(folder, name) for _, folder in _folders())), None)


def _absent(name: str, tools: list[Tool]) -> ToolError:
    cause = f"{tools[0].path} does not work: {tools[0].fault}." if tools else f"{name} was not found."
    command = shell.install_command(f"nvidia-cuda-{name}")
    return ToolError(f"{cause} Install it with `{command}`, or name its folder in SASSVIEW_TOOLS.")


def find(name: str) -> Tool:
    """The preferred working copy of a program."""
    broken = []
    for tool in candidates(name):
        if not tool.fault:
            return tool
        broken.append(tool)
    raise _absent(name, broken)


def disassemblers(sm: int, new_abi: bool) -> Iterator[Tool]:
    """Every nvdisasm that reads such a cubin; an error that says what to do if there is none."""
    passed, found = [], False
    for tool in candidates("nvdisasm"):
        passed.append(tool)
        if tool.reads(sm, new_abi):
            found = True
            yield tool
    if found:
        return
    if sm < OLDEST_SM:
        raise ToolError(
            f"sm_{sm} code is too old for the tools of CUDA 12 and 13. Choose a newer architecture, "
            "or name a folder with CUDA 11's nvdisasm in SASSVIEW_TOOLS."
        )
    if sm < FIRST_CUDA13_SM:
        raise NeedsCuda12Error(
            f"sm_{sm} code needs CUDA 12's nvdisasm, and none was found. "
            "sassview can download it from conda-forge: `sassview doctor --install-cuda12`."
        )
    if all(tool.fault for tool in passed):
        raise _absent("nvdisasm", passed)
    upgrade = shell.install_command("nvidia-cuda-nvdisasm", "--upgrade")
    raise ToolError(
        f"No nvdisasm found here reads sm_{sm}. Run `{upgrade}`, "
        "or name the folder of one that does in SASSVIEW_TOOLS."
    )
