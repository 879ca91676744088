"""Why a breakpoint in device code would not be hit."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, takewhile
from operator import attrgetter
from typing import NamedTuple

from sassview.binary import gpus, names
from sassview.binary.architecture import Architecture
from sassview.binary.containers import host
from sassview.binary.cubin import externs
from sassview.binary.cubin.cubin import Cubin
from sassview.binary.entry import Kind
from sassview.binary.gpus import Support
from sassview.binary.span import Span
from sassview.errors import InputError, SelectionError
from sassview.model import batches, debug_info, source_files
from sassview.model.binary import Binary
from sassview.model.function import Function
from sassview.toolchain import compilers, locate

LEVELS = {
    "full": "built with -G: source breakpoints are hit, and variables can be seen",
    "lines": "built with -lineinfo, or -G with -dopt: "
    "source breakpoints are hit, but no variables can be seen",
    "none": "built with neither -G nor -lineinfo: no source breakpoint is ever hit, only one on an address",
}
_NEARBY = 3  # lines


class Remedy(NamedTuple):
    """What to change in a build, for each build tool."""

    nvcc: str
    cmake: str
    visual_studio: str


@dataclass(frozen=True)
class Check:
    """The result of one test of whether a build can be debugged."""

    id: str
    message: str
    remedy: Remedy | None = None  # None where all is well

    @property
    def remedies(self) -> dict[str, str]:
        """By the tool's name; under no name if it is the same for all."""
        if self.remedy is None or len(set(self.remedy)) == 1:
            return {"": self.remedy.nvcc} if self.remedy else {}
        return dict(zip(("nvcc", "CMake", "Visual Studio"), self.remedy, strict=True))


@dataclass
class Diagnosis:
    """Whether breakpoints in a file's device code will be hit, and if not, why."""

    level: str  # the best of any cubin
    cubins: dict[str, str]  # the level of each
    gpu: str | None
    host_debug: bool | None
    sources: dict[str, bool] = field(default_factory=dict)  # whether each exists where it was built
    findings: list[Check] = field(default_factory=list)


_DEVICE_DEBUG = Remedy(
    "Add -G, without -dopt.",
    "target_compile_options(TARGET PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-G>); "
    "a Debug build alone does not add it.",
    "Project Properties › CUDA C/C++ › Device › Generate GPU Debug Information: Yes.",
)
_HOST_DEBUG = Remedy(
    "Add -g, and do not strip the program.",
    "Configure with -DCMAKE_BUILD_TYPE=Debug.",
    "Project Properties › CUDA C/C++ › Host › Generate Host Debug Information: Yes.",
)
_MOVED = Remedy(
    "Build again where the sources are, or tell cuda-gdb: set substitute-path OLD NEW.",
    "Configure and build again from the sources' present folder.",
    "Rebuild, or add the folder under Solution Properties › Debug Source Files.",
)


def _anywhere(text: str) -> Remedy:
    return Remedy(text, text, text)


def _levels(cubins: dict[str, str]) -> Iterator[Check]:
    for level, count in sorted(Counter(cubins.values()).items()):
        subject = (
            "The device code was" if count == len(cubins) else f"{count:,} of {len(cubins):,} cubins were"
        )
        yield Check(
            f"level-{level}", f"{subject} {LEVELS[level]}.", None if level == "full" else _DEVICE_DEBUG
        )


def _host(known: bool | None) -> Iterator[Check]:
    if known:
        yield Check("host-debug", "The host code has debug information (-g).")
    elif known is not None:
        yield Check(
            "no-host-debug", "The host code has no -g, so no source breakpoint is hit in it.", _HOST_DEBUG
        )


def _gpu(binary: Binary, functions: Sequence[Function], sm: int | None) -> Check:
    if sm is None:
        return Check(
            "gpu-unknown", "No GPU was found here. Name yours (--gpu) to check that the file has code for it."
        )
    remedy = Remedy(
        f"Add -arch=sm_{sm}." + (" That needs CUDA 12 or earlier." if sm < locate.FIRST_CUDA13_SM else ""),
        f"Configure with -DCMAKE_CUDA_ARCHITECTURES={sm}.",
        f"Project Properties › CUDA C/C++ › Device › Code Generation: compute_{sm},sm_{sm}.",
    )
    # A kernel can be in several fatbins, as in a library with one for each architecture.
    fatbins: dict[object, list[Support]] = {}
    for unit in binary.units:
        fatbins.setdefault(unit.entry.fatbin or unit, []).append(
            gpus.runs(unit.entry.kind, unit.entry.arch, sm)
        )
    ways: dict[str, set[Support]] = {}
    for function in functions:
        ways.setdefault(function.name, set()).update(fatbins[function.unit.entry.fatbin or function.unit])
    ways = ways or {"": {way for each in fatbins.values() for way in each}}
    best = Counter(next(way for way in Support if way in found) for found in ways.values())

    def share(way: Support) -> str:
        return "" if best[way] == len(ways) else f" for {best[way]:,} of {len(ways):,} functions"

    if best[Support.NONE]:
        message = f"There is no code that sm_{sm} runs{share(Support.NONE)}. "
        message += "Such a kernel never starts, so its breakpoint is never hit."
        return Check("no-code-for-gpu", message, remedy)
    if best[Support.COMPILED]:
        message = f"On sm_{sm} the driver compiles the PTX{share(Support.COMPILED)}, "
        message += "so the code that runs is not the SASS shown here."
        return Check("compiled-at-run-time", message, remedy)
    return Check("code-for-gpu", f"The file has machine code that sm_{sm} runs.")


def _printf(functions: Sequence[Function]) -> Iterator[Check]:
    printing: dict[str, None] = {}
    for unit, members in groupby(functions, attrgetter("unit")):
        found = externs.callers(Cubin(unit.entry.unpack()), "vprintf") if unit.is_cubin else []
        printing |= {names.shorten(f.demangled, 40): None for f in members if f.name in found}
    if printing:
        message = f"printf is called in {', '.join(list(printing)[:5])}. "
        message += "Its output appears only once the host synchronises or resets the device."
        yield Check(
            "printf",
            message,
            _anywhere("If the host does not already, call cudaDeviceSynchronize() after the launch."),
        )


def _lines_with_code(functions: Sequence[Function]) -> dict[str, dict[int, Function]]:
    lines: dict[str, dict[int, Function]] = {}
    for batch in batches.of(
        [function for function in functions if debug_info.read_level(function.section) != "none"]
    ):
        batches.prepare(batch)
        for function in batch:
            for chain in set(function.analyse().listing.sources):
                for file, line in chain:
                    lines.setdefault(file, {}).setdefault(line, function)
    return lines


def _line(lines: dict[str, dict[int, Function]], place: str) -> Check:
    wanted = re.fullmatch(r"(.+):([0-9]{1,9})", place.strip())
    if wanted is None:
        raise SelectionError(f"{place!r} is no source line. Write it as kernel.cu:12.")
    parts, line = source_files.recorded(os.path.normpath(wanted[1])).parts, int(wanted[2])

    def shared(file: str) -> int:
        pairs = zip(parts[::-1], source_files.recorded(file).parts[::-1], strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

    most = max(map(shared, lines), default=0)
    found = {at: f for file, each in lines.items() if most and shared(file) == most for at, f in each.items()}
    if not found:
        return Check("file-without-code", f"No device code records a line of {wanted[1]}.", _DEVICE_DEBUG)
    if line in found:
        return Check(
            "line-has-code", f"{place} has instructions, in {names.shorten(found[line].demangled, 60)}."
        )
    nearest = min(found, key=lambda other: (abs(other - line), -other))
    message = f"No instruction belongs to {place}. The nearest line with device code is {nearest}."
    if abs(nearest - line) > _NEARBY:
        return Check(
            "line-without-code",
            message + " It may be host code, or never be used.",
            _anywhere("For device code, choose a line of a kernel. For host code, build with -g."),
        )
    if debug_info.read_level(found[nearest].section) == "full":
        return Check("line-without-code", message, _anywhere(f"Set the breakpoint on line {nearest}."))
    return Check("line-without-code", message + " Its own may have been optimised away.", _DEVICE_DEBUG)


def running_on(functions: Sequence[Function], sm: int | None) -> list[Function]:
    """Of each name, the build that the GPU would take; or the newest, if it takes none."""

    def rank(function: Function) -> tuple[bool, Architecture]:
        arch = function.section.arch
        return sm is not None and gpus.runs(Kind.CUBIN, arch, sm) is Support.NATIVE, arch

    best = {function.name: rank(function) for function in sorted(functions, key=rank)}
    return [function for function in functions if rank(function) == best[function.name]]


def gpu_of(gpu: Architecture | None) -> int | None:
    sm = gpu.sm if gpu else compilers.local_gpu()
    if gpu and gpus.current_number(sm or 0) not in gpus.known():
        raise SelectionError(
            f"{gpu} is no GPU that sassview knows. Give its compute capability, such as sm_89."
        )
    return sm


def diagnose(
    binary: Binary, functions: Sequence[Function], gpu: Architecture | None, line: str | None = None
) -> Diagnosis:
    """What needs attention comes first."""
    if any(function.index is None for function in functions):
        raise InputError(
            f"{binary.path.name} has only instructions. Open the program that you want to debug."
        )
    sm, order = gpu_of(gpu), list(LEVELS)
    cubins: dict[str, str] = {
        unit.entry.name: min((debug_info.read_level(each.section) for each in members), key=order.index)
        for unit, members in groupby(functions, attrgetter("unit"))
    }
    running = running_on(functions, sm)
    level = min((cubins[function.cubin] for function in running), key=order.index, default="none")
    has_host = (
        None if binary.build or binary.path.is_dir() else host.has_debug_information(Span.of(binary.path))
    )
    result, lines = Diagnosis(level, cubins, f"sm_{sm}" if sm else None, has_host), _lines_with_code(running)
    result.sources = {
        file: not file.startswith(("//", "\\\\")) and os.path.isfile(binary.path.parent / file)
        for file in lines
    }
    found = [_gpu(binary, functions, sm), *_levels(cubins), *([_line(lines, line)] if line else [])]
    if missing := [file for file, there in result.sources.items() if not there]:
        more = f" and {len(missing) - 1:,} more" if len(missing) > 1 else ""
        found.append(
            Check("sources-missing", f"A debugger will not find the source {missing[0]}{more}.", _MOVED)
        )
    elif lines:
        found.append(Check("sources-found", "Every recorded source file exists."))
    result.findings = sorted(
        [*found, *_host(has_host), *_printf(running)], key=lambda finding: finding.remedy is None
    )
    return result
