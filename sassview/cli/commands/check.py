"""`sassview check`"""

from collections import defaultdict
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sassview.binary import names
from sassview.binary.architecture import Architecture
from sassview.cli import choice, console, launch_options
from sassview.errors import SelectionError

if TYPE_CHECKING:
    from sassview.binary.entry import Problem
    from sassview.features.budgets.checks import Violation
    from sassview.model.binary import Binary
    from sassview.model.function import Function

_REASONS = 12


def _option(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=text, show_default=False)


def _compared(text: str | None, baseline: Path | None) -> list[str]:
    from sassview.features.budgets import budgets, checks

    if text is None:
        return list(checks.COMPARED)
    figures = [figure.strip() for figure in text.split(",")]
    if baseline is None or not set(figures) <= set(budgets.FIGURES):
        raise SelectionError(f"--compare needs --baseline, and takes some of {','.join(budgets.FIGURES)}.")
    return figures


def _partners(
    old: "Binary", new: "Binary", chosen: list["Function"], arch: Architecture | None
) -> dict["Function", "Function"]:
    from sassview.features.diff import pairing

    # Paired before narrowing, since -f may match differently in the two builds.
    wanted, pairs = set(chosen), pairing.pairs(old.functions(arch=arch), new.functions(arch=arch))
    partners = {after: before for before, after in pairs if before and after}
    older = wanted & partners.keys()
    if not older and not old.problems:
        raise SelectionError(
            f"None of these functions is in the baseline {old.path} for the same architecture. "
            "Give an older build of the same code."
        )
    if added := len(wanted) - len(older):
        console.say(f"Not in the baseline, and so not compared: {added:,} of {len(wanted):,} functions.")
    return partners


def _as_json(violation: "Violation") -> dict[str, Any]:
    row = violation.function.to_dict()
    place = {"function": row["name"]} | {key: row[key] for key in ("demangled", "arch", "cubin")}
    fields = {name: value for name, value in violation._asdict().items() if name != "launch"}
    return fields | place | {"scenario": violation.launch and violation.launch.to_dict()}


def _print(violations: list["Violation"], checked: int, complete: bool) -> None:
    def shown(figure: float | str | None) -> str:
        if isinstance(figure, float):
            return f"{figure:.0f}" if figure >= 1000 else f"{figure:.4g}"
        return "unknown" if figure is None else str(figure)

    if violations:
        console.print_table(
            ("arch", "rule", "limit", "value", "function"),
            (
                (f.arch, rule, shown(limit), shown(value), f.demangled)
                for f, rule, limit, value, *_ in violations
            ),
        )
    by_reason = defaultdict[tuple[str, str], list[str]](list)
    for each in violations:
        if each.reason:
            by_reason[each.rule, each.reason].append(each.function.demangled)
    for (rule, reason), functions in list(by_reason.items())[:_REASONS]:
        others = f" and {len(functions) - 1:,} more" if functions[1:] else ""
        console.print_wrapped(
            names.printable(f"{rule} of {names.shorten(functions[0], 50)}{others}: {reason}"), ""
        )
    if len(by_reason) > _REASONS:
        print(f"--json has {len(by_reason) - _REASONS:,} more reasons.")
    if any(each.rule == "max_loop_cycles" for each in violations):
        print("Cycles are estimates. Without --warps, they are for as many warps as the occupancy allows.")
    count = len(violations)
    verdict = "Incomplete" if not complete else "Failed" if count else "Passed"
    print(f"{verdict}: {console.counted(count, 'violation')} in {console.counted(checked, 'function')}.")


def command(
    file: choice.File,
    registers: Annotated[int | None, _option("--max-registers", "N", "Registers of a thread.")] = None,
    stack: Annotated[int | None, _option("--max-stack", "BYTES", "Stack of a thread.")] = None,
    spills: Annotated[int | None, _option("--max-spills", "BYTES", "Spill stores plus loads.")] = None,
    no_spills: Annotated[bool, typer.Option("--no-spills", help="The same as --max-spills 0.")] = False,
    shared: Annotated[int | None, _option("--max-shared", "BYTES", "Static shared memory.")] = None,
    size: Annotated[int | None, _option("--max-size", "BYTES", "Size of the code.")] = None,
    cycles: Annotated[
        int | None, _option("--max-loop-cycles", "N", "Estimated, of any loop's iteration.")
    ] = None,
    microseconds: Annotated[
        float | None, _option("--max-microseconds", "N", "Estimated, of the launch.")
    ] = None,
    warps: Annotated[int | None, _option("--warps", "N", "On one scheduler, for the cycles.")] = None,
    occupancy: Annotated[float | None, _option("--min-occupancy", "SHARE", "Up to 1; with --block.")] = None,
    conflicts: Annotated[
        int | None, _option("--max-bank-conflicts", "N", "Wavefronts of an access beyond its ideal.")
    ] = None,
    no_hazards: Annotated[bool, typer.Option("--no-hazards", help="Run each kernel on the CPU.")] = False,
    gpu: launch_options.Gpu = None,
    grid: launch_options.Grid = None,
    block: launch_options.Block = None,
    cluster: launch_options.Cluster = None,
    dynamic_shared: launch_options.DynamicShared = None,
    parameters: launch_options.Parameters = None,
    require: Annotated[list[str] | None, _option("--require", "OPCODE", "Must occur; repeatable.")] = None,
    forbid: Annotated[list[str] | None, _option("--forbid", "OPCODE", "Must not occur; repeatable.")] = None,
    files: Annotated[list[Path] | None, _option("--budgets", "FILE.toml", "Budgets by function.")] = None,
    baseline: Annotated[Path | None, _option("--baseline", "OLD", "Fail on a regression from it.")] = None,
    compare: Annotated[
        str | None, _option("--compare", "LIST", "Default: registers,stack,shared,spills. Also: size.")
    ] = None,
    kernels: Annotated[bool, typer.Option("--kernels", help="Leave out device functions.")] = False,
    function: choice.Name = None,
    index: choice.Index = None,
    arch: choice.Arch = None,
    cubin: choice.Cubin = None,
    flags: choice.Flags = "",
    as_json: choice.Json = False,
) -> None:
    """Hold functions to budgets, or to an older build. Exits 1 if one fails."""
    from sassview.features import uncompiled
    from sassview.features.budgets import budgets, checks
    from sassview.model.scenario import typed

    launch = typed.launch(
        gpu=gpu, grid=grid, block=block, cluster=cluster, dynamic_shared=dynamic_shared, parameters=parameters
    )
    given = {
        "max_registers": registers,
        "max_stack": stack,
        "max_spills": 0 if no_spills else spills,
        "max_shared": shared,
        "max_size": size,
        "max_loop_cycles": cycles,
        "max_microseconds": microseconds,
        "warps": warps,
        "min_occupancy": occupancy,
        "max_bank_conflicts": conflicts,
        "no_hazards": no_hazards or None,
        "require": require or None,
        "forbid": forbid or None,
    }
    limits = [budget for path in files or () for budget in budgets.read(path)]
    if table := {key: value for key, value in given.items() if value is not None}:
        limits.append(budgets.of(table, "The command line"))
    limits = budgets.launched(limits, launch)
    compared = _compared(compare, baseline)
    if not limits and baseline is None:
        raise SelectionError("Nothing to check. Give a limit such as --no-spills, --budgets or --baseline.")

    with ExitStack() as opened:
        binary = opened.enter_context(choice.open_file(file, arch or launch.architecture, flags))
        chosen = choice.Choice(function, index, arch, cubin).every(binary)
        chosen = [each for each in chosen if each.kind == "kernel" or not kernels]
        assigned = checks.assign(binary, limits, chosen)
        partners: dict[Function, Function] = {}
        problems: list[Problem] = []
        if baseline:
            old = opened.enter_context(choice.open_file(baseline, arch or launch.architecture, flags))
            partners = _partners(old, binary, chosen, arch)
            problems = [replace(each, cubin=f"{each.cubin} (baseline)") for each in old.problems]
        problems += binary.problems
        if (
            function is None
            and index is None
            and not cubin
            and (baseline or any(not b.function for b in limits))
        ):
            problems += uncompiled.problems(binary)
        checked = [each for each in chosen if each in assigned or each in partners]
        if not checked and not problems:
            raise SelectionError("No budget applies to the chosen functions. Choose others, or add a budget.")
        violations: list[Violation] = []
        with console.progress_bar("Checking") as progress:
            for result in checks.check(binary, checked, assigned, partners, compared, progress):
                if isinstance(result, checks.Violation):
                    violations.append(result)
                else:
                    problems.append(result)

    violations, problems = list(dict.fromkeys(violations)), list(dict.fromkeys(problems))
    choice.report(problems)
    with console.keeping_verdict():
        if as_json:
            console.print_json(
                {
                    "checked": len(checked),
                    "violations": list(map(_as_json, violations)),
                    "problems": list(map(asdict, problems)),
                }
            )
        else:
            _print(violations, len(checked), not problems)
    raise typer.Exit(2 if problems else 1 if violations else 0)
