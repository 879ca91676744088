"""The options that choose a file and its functions."""

import functools
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import sassview
from sassview.binary.architecture import Architecture
from sassview.cli import console
from sassview.errors import InputError, SelectionError, ToolError

if TYPE_CHECKING:
    from sassview.binary.entry import Problem
    from sassview.features.search.query import Counted
    from sassview.model.binary import Binary
    from sassview.model.function import Function
    from sassview.model.scenario.launch import Launch
    from sassview.model.scenario.scenario import Assumptions
    from sassview.model.study import Study

_PANEL = "Choosing a function"


def architecture(text: str) -> Architecture | None:
    """An empty text, as from a variable that a script left unset, is no choice."""
    return Architecture.parse(text) if text else None


def pixels(text: str, flag: str) -> tuple[int, int]:
    match = re.fullmatch(r"([1-9]\d{2,3})[x×X]([1-9]\d{2,3})", text)
    if match is None:
        raise typer.BadParameter("write the size as 1600x900", param_hint=flag)
    return int(match[1]), int(match[2])


File = Annotated[
    Path,
    typer.Argument(
        metavar="FILE", readable=False, help="A cubin, program, library, wheel, folder, listing, .cu or PTX."
    ),
]
Name = Annotated[
    str | None,
    typer.Option(
        "--function", "-f", metavar="TEXT", help="A name, or a part of one.", rich_help_panel=_PANEL
    ),
]
Index = Annotated[
    int | None,
    typer.Option("--index", metavar="N", help="The number that nvdisasm -fun takes.", rich_help_panel=_PANEL),
]
Arch = Annotated[
    Architecture | None,
    typer.Option(
        "--arch",
        metavar="SM",
        parser=architecture,
        help="sm_90, 90 or 9.0. A source is compiled for it.",
        rich_help_panel=_PANEL,
    ),
]
Cubin = Annotated[
    str | None,
    typer.Option(
        "--cubin", metavar="NAME", help="A cubin's name, as `list` shows it.", rich_help_panel=_PANEL
    ),
]
Raw = Annotated[
    str | None, typer.Option("--binary", metavar="SM", help="FILE is raw instructions for this architecture.")
]
Base = Annotated[
    int,
    typer.Option("--base", metavar="0x…", parser=lambda text: int(str(text), 0), help="Their first address."),
]
Flags = Annotated[
    str,
    typer.Option(
        "--flags", metavar="TEXT", show_default=False, help="For nvcc or ptxas, if FILE is .cu or PTX."
    ),
]
Where = Annotated[
    str,
    typer.Option(
        metavar="FILTER", show_default=False, help="Words and conditions: 'gemm regs>128 op=HGMMA'."
    ),
]
LaunchNumber = Annotated[
    int | None,
    typer.Option("--launch", metavar="N", help="Of a profile, counted from 0; by default the first."),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


@dataclass(frozen=True)
class Choice:
    """The functions that the flags of a command line pick."""

    name: str | None = None
    index: int | None = None
    arch: Architecture | None = None
    cubin: str | None = None
    launch: int | None = None  # of a profile

    def study(
        self, binary: "Binary", typed: "Launch | None" = None, assumptions: "Assumptions | None" = None
    ) -> "Study":
        """Of the one function, with what the file recorded of it."""
        function = self.one(binary, typed.architecture if typed else None)
        recording = None if self.launch is None else binary.profile(self.launch, function).study.recording
        return function.study(typed, assumptions, recording)

    def one(self, binary: "Binary", gpu: Architecture | None = None) -> "Function":
        """Among the builds of a function, it takes the one that `gpu` would run, or else the newest."""
        from sassview.model import selection

        if self.launch is not None:
            return self._in_launch(binary, self.launch) or binary.profile(self.launch).function
        if binary.launches:
            return self._profiled(binary)
        matching = self.every(binary) if binary.crash else []
        for place in binary.crash.places if binary.crash else ():
            if place.function and place.function in matching:
                report(binary.problems)
                return place.function
        if gpu and not self.arch:
            named = binary.functions(self.name, cubin=self.cubin, index=self.index)
            if built := selection.build_for({each.section.arch for each in named}, gpu):
                console.say(f"Taking {built}, the build that {gpu} would run; --arch takes another.")
                return replace(self, arch=built).one(binary)
        function = binary.function(self.name, arch=self.arch, cubin=self.cubin, index=self.index)
        builds = {
            other.arch
            for other in binary.functions(self.name, arch=self.arch, cubin=self.cubin, index=self.index)
            if other.name == function.name
        }
        if len(builds) > 1:
            console.say(
                f"Taking {function.arch}, the newest of {len(builds)} architectures; --arch takes another."
            )
        report(binary.problems)
        return function

    def _in_launch(self, binary: "Binary", launch: int) -> "Function | None":
        """None for its kernel."""
        from sassview.model import selection

        if not (self.name and binary.profiled):
            return None
        if ran := selection.by_name(
            binary.profiled.code(binary.profiled.launch(launch), binary.functions()), self.name
        ):
            return ran[0]
        raise SelectionError(
            f"Launch {launch} did not run {self.name!r}. Leave out --launch, or choose another."
        )

    def _profiled(self, binary: "Binary") -> "Function":
        """The first that was launched."""
        assert binary.profiled
        matching, own = self.every(binary), binary.functions()
        firsts = {each.name: each for each in binary.launches[::-1]}.values()
        for launch in sorted(firsts, key=lambda each: each.id):
            with suppress(ToolError, InputError):  # the function's recording says why
                if (kernel := binary.profiled.code(launch, own)[0]) in matching:
                    break
        else:
            kernel = binary.function(self.name, arch=self.arch, cubin=self.cubin, index=self.index)
        with suppress(ToolError, InputError):
            if binary.launches[1:] and (first := binary.launch_for(kernel)):
                console.say(f"Taking launch {first.id}, the first of this function.")
        return kernel

    def every(self, binary: "Binary") -> list["Function"]:
        if not self.cubin:
            with console.progress_bar("Listing") as show:
                for _, share in binary.stream(self.arch):
                    show(share)
        if found := binary.functions(self.name, arch=self.arch, cubin=self.cubin, index=self.index):
            return found
        raise binary.nothing_found(self.name, self.arch or self.cubin, self.index)

    def filtered(self, binary: "Binary", where: str, also: str = "") -> "tuple[list[Function], Counted]":
        """Those that pass a filter, with the counts of its opcodes and of those in `also`."""
        from sassview.features.search import query

        allowed = query.architectures(where, binary.built_for)
        narrowed = replace(self, arch=allowed[0]) if allowed and not allowed[1:] and not self.arch else self
        functions = query.matching(narrowed.every(binary), where)
        if not (opcodes := query.opcodes(f"{where} {also}")):
            return functions, query.Counted({}, [])
        from sassview.features.search import grep

        with console.progress_bar("Counting opcodes") as show:
            counted = grep.count(functions, opcodes, show)
        return query.matching(functions, where, counted.counts), counted


def open_file(
    file: Path, arch: Architecture | None, flags: str, raw: str | None = None, base: int = 0
) -> "Binary":
    """Opens any input, and passes on what the compiler and nvdisasm have to say about it."""
    binary = sassview.open(file, binary=raw, base=base, arch=arch, flags=flags)
    if binary.build and binary.build.warnings:
        console.say(binary.build.warnings)
    say_once = functools.cache(lambda warning: console.say(f"sassview: {file.name}: {warning}"))
    for unit in binary.units:
        unit.warn = say_once
    return binary


def report(problems: Iterable["Problem"]) -> None:
    from sassview.binary.entry import Damage

    for problem in problems:
        skipped = "" if isinstance(problem, Damage) else "skipped "
        console.say(f"sassview: {skipped}{problem.cubin}: {problem.message}")
