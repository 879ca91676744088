"""Turns CUDA C++ or PTX into a cubin with the user's nvcc or ptxas. Nothing is linked or run."""

import functools
import re
from contextlib import suppress
from pathlib import Path

from sassview.errors import CompileError, SelectionError, ToolError
from sassview.toolchain import locate, nvcc_arguments, process, shell

_WHEEL = "nvidia-cuda-nvcc"
_MESSAGE_BYTES = 4 << 20  # the first error matters most, so keep far more than of other tools
_NEEDS_OTHER_RELEASE = re.compile(
    r"Unsupported gpu architecture|not defined for option 'gpu-name'|Unsupported \.version"
)
_REFUSED_FLAGS = re.compile(r"--?(run|run-args|o|output-file|odir|output-directory|keep-dir)(=.*)?")
_LINE_INFO_FLAGS = {"-G", "-g", "--device-debug", "-lineinfo", "--generate-line-info"}


@functools.cache
def local_gpu() -> int | None:
    """The first GPU's architecture, if nvidia-smi answers promptly."""
    with suppress(ToolError):
        if program := locate.on_path("nvidia-smi"):
            answer = process.run([program, "--query-gpu=compute_cap", "--format=csv,noheader"], seconds=1.5)
            if match := re.match(rb"(\d+)\.(\d)", answer.output):
                return int(match[1] + match[2])
    return None


def _words(flags: str) -> list[str]:
    words = shell.split(flags, "flags")
    if refused := next(filter(_REFUSED_FLAGS.fullmatch, words), None):
        raise SelectionError(f"Leave out {refused}: sassview keeps the cubin to itself, and never runs it.")
    return words


def _absent(name: str, source: Path, broken: list[tuple[locate.Tool, str]]) -> ToolError:
    cause = f"{broken[0][0].path} does not work: {broken[0][1]}" if broken else "none was found"
    also = " (it also needs a C++ compiler)" if name == "nvcc" else ""
    return ToolError(
        f"Compiling {source.name} needs {name}, and {cause}. Install it with "
        f"`{shell.install_command(_WHEEL)}`{also}, or name the folder of a CUDA toolkit in SASSVIEW_TOOLS."
    )


def _other_release(name: str, tool: locate.Tool, arch: str, messages: str) -> str:
    """Why this release refuses the architecture or the PTX, and what to do."""
    elsewhere = "or name the bin folder of such a toolkit in SASSVIEW_TOOLS."
    upgrade = f"Get a newer CUDA with `{shell.install_command(_WHEEL, '--upgrade')}`, {elsewhere}"
    if "Unsupported .version" in messages:
        return f"This PTX is newer than {name} {tool.release}. {upgrade}"
    sm = int(re.sub(r"\D", "", arch))
    if sm >= locate.FIRST_CUDA13_SM or (sm >= locate.OLDEST_SM and tool.version < (13,)):
        return f"{name} {tool.release} does not know {arch}. Choose another with --arch. {upgrade}"
    newer = f"CUDA {tool.version[0]} no longer compiles for {arch}. Choose a newer GPU, as with --arch 75."
    if sm < locate.OLDEST_SM:
        return newer
    # CUDA 12's wheel has ptxas, and no nvcc.
    way = f"run `{shell.install_command(_WHEEL + '-cu12')}`, or " if name == "ptxas" else ""
    return f"{newer} To keep {arch}, use CUDA 12's {name}: {way}name its folder in SASSVIEW_TOOLS."


def build(name: str, source: Path, arch: str, flags: str, cubin: Path) -> tuple[locate.Tool, str]:
    """Returns the compiler and its warnings. nvcc leaves its PTX beside the cubin."""
    source = source.absolute()
    words = _words(flags)
    # nvcc's -g applies to host code only.
    line_flags = _LINE_INFO_FLAGS - {"-g"} if name == "nvcc" else _LINE_INFO_FLAGS
    added = [] if line_flags & set(words) else ["-lineinfo"]
    if name == "nvcc":
        added += ["-cubin", "--keep", "-x", "cu", *nvcc_arguments.prepare(words, source, cubin.parent)]
    else:
        added += [*words, str(source)]
    broken, refusals = [], []
    for tool in locate.candidates(name):
        if name == "nvcc" and nvcc_arguments.is_active(tool.path):
            broken.append((tool, "it would hand its own path to a shell, which acts on its $ or quotes"))
            continue
        if tool.fault:
            broken.append((tool, tool.fault))
            continue
        command: list[str | Path] = [tool.path, f"-arch={arch}", *added, "-o", cubin]
        # A stopped compiler cannot remove its temporary files, so they go where the cubin goes.
        scratch = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(cubin.parent))
        result = process.run(command, cubin.parent, error_bytes=_MESSAGE_BYTES, variables=scratch)
        messages = (result.output.decode(errors="replace") + result.errors).strip().expandtabs(4)
        if result.status == 0 and cubin.is_file():
            return tool, messages
        if "host compiler properties" in messages or "Cannot find compiler" in messages:
            messages += "\nnvcc needs a C++ compiler. Install g++ or Visual Studio, or name one with -ccbin."
        refusals.append(
            f"{name} {tool.release} could not compile {source.name} for {arch}:\n"
            + (messages or f"It wrote no cubin, and {result.complaint}.")
        )
        if not _NEEDS_OTHER_RELEASE.search(messages):
            raise CompileError(refusals[-1])
        refusals[-1] += "\n" + _other_release(name, tool, arch, messages)
    raise CompileError(refusals[0]) if refusals else _absent(name, source, broken)
