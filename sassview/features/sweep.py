"""Compiles one source with many settings, and sets the builds side by side."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from sassview.binary.architecture import Architecture
from sassview.errors import CompileError, InputError, SassviewError, SelectionError
from sassview.model.binary import Binary
from sassview.model.estimates import occupancy, timing
from sassview.model.function import Function
from sassview.model.launch import timed, words
from sassview.model.launch.timed import Untimed
from sassview.model.scenario.launch import Launch
from sassview.model.scenario.scenario import Assumptions
from sassview.model.units import compiled
from sassview.toolchain import pool

MOST_BUILDS = 64
LADDER = (32, 40, 48, 64, 80, 96, 128, 168, 255)
_FEWEST_REGISTERS, _MOST_REGISTERS = 16, 255
_DEFINE = re.compile(r"([A-Za-z_]\w*)=([\w.+-]+(?:,[\w.+-]+)*)")  # nvcc hands its options to a shell
_SAME = 1.02  # estimates that are this close do not beat each other


@dataclass(frozen=True)
class Subject:
    """What is swept: a function of a source, with the settings that all builds share."""

    path: Path
    name: str | None = None
    arch: Architecture | None = None
    flags: str = ""
    launch: Launch = field(default_factory=Launch)  # without what each build tells itself
    assumptions: Assumptions = field(default_factory=Assumptions)


@dataclass(frozen=True)
class Build:
    """One variant's figures. They are None where it failed, or where they are not known."""

    flags: str
    registers: int | None = None
    spills: int | None = None  # in bytes
    blocks_per_sm: int | None = None
    occupancy: float | None = None
    cycles: float | None = None  # of the main loop, with as many warps as fit
    warps: int | None = None
    instructions: int | None = None  # in the main loop
    error: str | None = None
    launch: Launch | None = None
    microseconds: float | None = None  # of the whole launch, where a grid is known
    limited_by: str | None = None
    untimed: str | None = None  # why there is no time, though there is a grid

    @property
    def cycles_per_warp(self) -> float | None:
        """What one warp's iteration takes of its scheduler.

        Unlike `cycles`, it compares across occupancies.
        """
        return self.cycles / self.warps if self.cycles and self.warps else None

    def beats(self, other: "Build") -> bool:
        """Quicker, where the launch has a time.

        Else no worse in spills, occupancy and cycles, and better in one. Registers decide between equals.
        """
        if self.microseconds or other.microseconds:
            return (self.microseconds or math.inf) * _SAME < (other.microseconds or math.inf)
        if self.spills is None or other.spills is None:
            return False
        pairs = [(self.spills, other.spills), (other.occupancy or 0, self.occupancy or 0)]
        ours, theirs = self.cycles_per_warp, other.cycles_per_warp
        if ours and theirs and max(ours, theirs) > _SAME * min(ours, theirs):
            pairs.append((ours, theirs))
        if all(a == b for a, b in pairs):
            return (self.registers or 0) < (other.registers or 0)
        return all(a <= b for a, b in pairs)

    def to_dict(self, builds: Sequence["Build"]) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "launch"} | {
            "cycles_per_warp": self.cycles_per_warp,
            "best": is_best(self, builds),
            "scenario": self.launch and self.launch.to_dict(),
        }


def is_best(build: Build, builds: Sequence[Build]) -> bool:
    judged = not build.error and build.spills is not None and build.blocks_per_sm != 0
    return judged and not any(other.beats(build) for other in builds if not other.error)


def variants(registers: str, defines: Sequence[str]) -> list[str]:
    """The flags of each build. With nothing to vary, it is a ladder of register caps."""
    axes: list[list[str]] = []
    for define in defines:
        if not (match := _DEFINE.fullmatch(define.replace(" ", ""))):
            raise SelectionError(f"{define[:40]!r} is no list of values. Write one as TILE=16,32,64.")
        if any(axis[0].startswith(f"-D{match[1]}=") for axis in axes):
            raise SelectionError(f"{match[1]} is given twice. List all its values at once.")
        axes.append([f"-D{match[1]}={value}" for value in dict.fromkeys(match[2].split(","))])
    if registers.strip() or not axes:
        caps = registers.replace(",", " ").split() or list(map(str, LADDER))
        if not all(
            re.fullmatch(r"\d{1,3}", each) and _FEWEST_REGISTERS <= int(each) <= _MOST_REGISTERS
            for each in caps
        ):
            raise SelectionError(
                f"A cap is from {_FEWEST_REGISTERS} to {_MOST_REGISTERS} registers. Write them as 32,64,128."
            )
        axes.append([f"-maxrregcount={cap}" for cap in dict.fromkeys(map(int, caps))])
    if (size := math.prod(map(len, axes))) > MOST_BUILDS:
        raise SelectionError(
            f"That is {size:,} builds, and a sweep takes at most {MOST_BUILDS}. List fewer values."
        )
    return [" ".join(each) for each in product(*axes)]


def compile_variant(subject: Subject, flags: str) -> Binary:
    return Binary(subject.path, arch=subject.arch, flags=f"{subject.flags} {flags}".strip())


def _figures(function: Function, flags: str, subject: Subject) -> Build:
    study = function.study(subject.launch, subject.assumptions)
    build = Build(flags, function.registers, function.spills, launch=study.launch)
    if function.kind == "kernel":
        found = occupancy.of(function.section, study.launch)
        build = replace(build, blocks_per_sm=found.blocks_per_sm, occupancy=found.occupancy)
    if build.blocks_per_sm != 0 and (loop := timing.of_main_loop(study)):
        build = replace(
            build,
            cycles=round(loop.cycles, 1),
            warps=loop.estimate.warps,
            instructions=len(loop.estimate.steps),
        )
    whole = timed.of(study)
    if isinstance(whole, Untimed):
        return replace(build, untimed=whole.reason)
    if whole and whole.is_lower_bound:
        return replace(build, untimed="The estimate leaves out part of its work.")
    return (
        replace(build, microseconds=float(f"{whole.seconds * 1e6:.4g}"), limited_by=whole.limit)
        if whole
        else build
    )


def ranked(found: Sequence[Build]) -> list[Build]:
    """The quickest first. Those with no time keep their order."""
    return sorted(found, key=lambda each: each.microseconds or math.inf)


def builds(subject: Subject, flags: Sequence[str]) -> Iterator[Build]:
    """In the order of the flags. A variant that fails has its error, and the rest go on."""
    if not compiled.is_source(subject.path):
        raise InputError(
            f"{subject.path.name} is no source, so it cannot be compiled again. Give a .cu or PTX file."
        )

    def attempt(own: str) -> Build | SassviewError:
        try:
            with compile_variant(subject, own) as binary:
                return _figures(binary.function(subject.name), own, subject)
        except SassviewError as error:
            return error

    for own, result in zip(flags, pool.in_threads(attempt, flags), strict=True):
        if isinstance(result, SassviewError) and not isinstance(result, CompileError) and "-D" not in own:
            raise result  # no cap changes which functions there are, or whether a compiler is installed
        yield result if isinstance(result, Build) else Build(own, error=str(result))


def remark(found: Sequence[Build]) -> str:
    """What the reader must know to compare these builds."""
    caps = [(each.registers, re.search(r"maxrregcount=(\d+)", each.flags)) for each in found]
    if any(used and cap and used > max(24, int(cap[1])) for used, cap in caps):
        return "A cap has no effect on a kernel with __launch_bounds__ or __maxnreg__. Vary those with -D."
    if found[1:] and len({replace(each, flags="", launch=None) for each in found}) == 1:
        return "These settings change none of the figures."
    if reason := next((each.untimed for each in found if each.untimed), None):
        return f"Not every build has a time. {reason}"
    if any(each.microseconds for each in found):
        varies = any("-D" in each.flags for each in found)
        return "Every build is timed with the same grid and block, whatever its macros." * varies
    if len({each.instructions for each in found} - {None}) > 1 and any("-D" in each.flags for each in found):
        return "Cycles are for one iteration, which may do more work in one build than in another."
    return ""


def first_error(build: Build) -> str:
    lines = (build.error or "").splitlines()
    return next((line.strip() for line in lines if "error" in line), lines[0] if lines else "")


HEADER = (
    "",
    "time",
    "registers",
    "spills",
    "blocks",
    "occupancy",
    "cycles",
    "warps",
    "cycles a warp",
    "flags",
)


def cells(build: Build, found: Sequence[Build]) -> tuple[object, ...]:
    if build.error:
        return ("⚠", *[""] * (len(HEADER) - 2), f"{build.flags}  {first_error(build)}")
    cycles, each = (f"≈{value:,.0f}" if value else "–" for value in (build.cycles, build.cycles_per_warp))
    share = "?" if build.occupancy is None else f"{build.occupancy:.0%}"
    mark = "★" if is_best(build, found) else ""
    return (
        mark,
        f"≈{words.time(build.microseconds / 1e6)}" if build.microseconds else "–",
        build.registers,
        build.spills,
        build.blocks_per_sm,
        share,
        cycles,
        build.warps or "–",
        each,
        build.flags,
    )
