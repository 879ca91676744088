"""`sassview diff`"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sassview.binary.architecture import Architecture
from sassview.binary.entry import Problem
from sassview.cli import choice, console, launch_options
from sassview.errors import SelectionError

if TYPE_CHECKING:
    from sassview.features.diff.file_diff import Outcome
    from sassview.model.binary import Binary
    from sassview.model.function import Function
    from sassview.model.scenario.launch import Launch

_ANSI = {"~": 33, "-": 31, "+": 32, ">": 36}


def _matches(binary: "Binary", name: str | None, arch: Architecture | None) -> list["Function"]:
    """A function, or a whole architecture, that one side lacks was added or removed."""
    lacking = arch and binary.architectures and f"sm_{arch.sm}" not in binary.architectures
    return [] if lacking else binary.functions(name, arch=arch)


def _unjudged(outcomes: list["Outcome"]) -> Problem:
    unseen = " and ".join(dict.fromkeys(each.unseen for each in outcomes))
    return Problem(
        outcomes[0].function.cubin,
        f"Text lacks {unseen}, so {console.counted(len(outcomes), 'function')} with the same instructions "
        "may still differ. Compare the binaries.",
    )


def _print_table(outcomes: list["Outcome"], markdown: bool) -> None:
    from sassview.features.diff import diff_text

    if rows := list(map(diff_text.cells, outcomes)):
        if markdown:
            print(*diff_text.markdown(rows), sep="\n")
        else:
            console.print_table(diff_text.HEADER, rows)
        print()


def _print_listing(outcomes: list["Outcome"], markdown: bool, pseudo: bool, launch: "Launch") -> None:
    """Of the one function that is meant, for its newest architecture."""
    from sassview.features.diff import diff_text, times
    from sassview.features.diff.comparison import Comparison
    from sassview.model import selection
    from sassview.model.scenario import binding

    paired = {outcome.new: (outcome.old, outcome) for outcome in outcomes if outcome.old and outcome.new}
    newest = selection.newest(list(paired))
    if len(newest) != 1:
        if newest:
            console.say("Several functions match. Name one of them to see its aligned listing.")
        return
    old, outcome = paired[newest[0]]
    print(f"\n{newest[0].arch}: {outcome.verdict}" + (f", {outcome.reason}" if outcome.reason else ""))
    comparison = Comparison(old.analyse(), newest[0].analyse())
    for parameter in launch.parameters:
        if (refusal := binding.refusal(old.analyse(), parameter)) and binding.refusal(
            newest[0].analyse(), parameter
        ):
            raise refusal
    before, after = (each.study(binding.fitted(each.analyse(), launch)) for each in (old, newest[0]))
    if (timed := times.of(before, after))[0]:
        console.print_wrapped(" · ".join([timed[0], *timed[1]]), "The launch: ")
    if cycles := diff_text.cycles(before, after):
        print(f"Estimated: {cycles}")
    print("\n````diff" if markdown else "")
    codes = None
    if pseudo:
        from sassview.model.pseudo import kept

        codes = kept.code(comparison.old), kept.code(comparison.new)
    for mark, line in diff_text.side_by_side(comparison, codes):
        print(
            f"\x1b[{_ANSI[mark]}m{line}\x1b[0m"
            if mark in _ANSI and console.coloured() and not markdown
            else line
        )
    if markdown:
        print("````")


def command(
    old: Annotated[Path, typer.Argument(metavar="OLD", readable=False, help="Any input.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", readable=False, help="Another, or the same.")],
    function: choice.Name = None,
    arch: choice.Arch = None,
    new_function: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Pair -f with this function of NEW.")
    ] = None,
    new_arch: Annotated[
        Architecture | None,
        typer.Option(metavar="SM", parser=choice.architecture, help="Pair --arch with this one of NEW."),
    ] = None,
    gpu: launch_options.Gpu = None,
    grid: launch_options.Grid = None,
    block: launch_options.Block = None,
    cluster: launch_options.Cluster = None,
    dynamic_shared: launch_options.DynamicShared = None,
    parameters: launch_options.Parameters = None,
    flags: choice.Flags = "",
    every: Annotated[bool, typer.Option("--all", help="List identical functions too.")] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown, for a pull request.")] = False,
    pseudo: Annotated[
        bool, typer.Option("--pseudo", help="Show the aligned listing of -f as pseudo-code.")
    ] = False,
    as_json: choice.Json = False,
) -> None:
    """Show what really changed between two builds."""
    from sassview.features import uncompiled
    from sassview.features.diff import diff_text, pairing
    from sassview.features.diff.comparison import Verdict
    from sassview.features.diff.file_diff import Outcome
    from sassview.features.diff.file_diff import of as outcomes_of
    from sassview.model.scenario import typed

    launch = typed.launch(
        gpu=gpu, grid=grid, block=block, cluster=cluster, dynamic_shared=dynamic_shared, parameters=parameters
    )
    if launch != typed.launch() and (as_json or not (function or new_function)):
        raise typer.BadParameter("a launch is for the text of one function; name it with -f")
    if (markdown and as_json) or (new_arch and not arch):
        raise typer.BadParameter("choose one of --markdown and --json, and give --arch with --new-arch")
    if pseudo and (as_json or not (function or new_function)):
        raise typer.BadParameter("--pseudo is for the text of one function; name it with -f")
    with (
        choice.open_file(old, arch, flags) as before,
        choice.open_file(new, new_arch or arch, flags) as after,
    ):
        if new_function:
            pairs: list[pairing.Pair] = [
                (before.function(function, arch=arch), after.function(new_function, arch=new_arch or arch))
            ]
        else:
            sides = _matches(before, function, arch), _matches(after, function, new_arch or arch)
            pairs = pairing.pairs(*sides, across_architectures=bool(new_arch))
        if not pairs and not (before.problems or after.problems):
            raise SelectionError("Neither file has such a function. `sassview list` shows what there is.")
        results = [
            each for _, each in zip(console.progress(pairs, "Comparing"), outcomes_of(pairs), strict=True)
        ]
        outcomes = [result for result in results if isinstance(result, Outcome)]
        problems = list(
            dict.fromkeys(
                [*before.problems, *after.problems, *(r for r in results if not isinstance(r, Outcome))]
            )
        )
        if not (function or new_function):
            problems += uncompiled.differences(before, after)
        differing = [outcome for outcome in outcomes if outcome.verdict is not Verdict.IDENTICAL]
        if not differing and (open_ones := [each for each in outcomes if each.unseen]):
            problems.append(_unjudged(open_ones))
        with console.keeping_verdict():
            if as_json:
                console.print_json(
                    {
                        "functions": [each.to_dict() for each in outcomes],
                        "problems": list(map(asdict, problems)),
                    }
                )
            else:
                _print_table(outcomes if every else differing, markdown)
                print(diff_text.summary(outcomes))
                if function or new_function:
                    _print_listing(differing, markdown, pseudo, launch)
    choice.report(problems)
    raise typer.Exit(2 if problems else 1 if differing else 0)
