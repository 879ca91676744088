"""`sassview emulate`"""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sassview.binary import triple
from sassview.binary.names import printable
from sassview.cli import choice, console, launch_options
from sassview.errors import SelectionError

if TYPE_CHECKING:
    from sassview.model.emulation.arrays import Held
    from sassview.model.emulation.result import Emulation
    from sassview.model.emulation.session import Session
    from sassview.model.emulation.stepping import Stepper


def _option(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=text, show_default=False)


def _outputs(session: "Session", file: Path, saves: list[str]) -> "dict[Path, Held]":
    from sassview.model.scenario import arguments

    inputs, found = [file, *arguments.files(each.value for each in session.launch.parameters)], {}
    for text in saves:
        name, _, target = (each.strip() for each in text.partition("="))
        if not name or not target.lower().endswith(".npy"):
            raise SelectionError(f"{text[:40]!r} names no array and file. Write it as out=result.npy.")
        path = Path(os.path.realpath(target))
        if path in found or (path.exists() and any(map(path.samefile, inputs))):
            raise SelectionError(f"{target} is an input, or is named twice. Save to another file.")
        found[path] = session.held(name)
    return found


def _save(session: "Session", outputs: "dict[Path, Held]") -> None:
    import numpy as np

    from sassview.storage import atomic

    with ExitStack() as drafts:
        for path, held in outputs.items():
            with drafts.enter_context(atomic.replacing(path)).open("wb") as file:
                np.save(file, session.content(held), allow_pickle=False)


def _trace(session: "Session", stepper: "Stepper") -> Iterator[dict[str, Any]]:
    from sassview.analysis.crash import forms
    from sassview.sass import registers

    known: dict[tuple[str, int, int], forms.Form] = {}
    for site, held in stepper.results():
        texts, taken = [], -1
        for bit in held or ():
            if (key := (site.function, site.row, bit)) not in known:
                flow = session.module.analysis(site.function).flow
                known[key] = forms.form_at(
                    site.listing, flow, min(site.row + 1, len(site.listing) - 1), bit, held or {}
                )
            if bit != taken and (shown := forms.shown(known[key], bit, held or {})):
                texts.append(f"{shown.name} = {shown.text}")
                taken = bit + shown.form.is_pair
        yield {
            "function": site.function,
            "address": site.address,
            "text": site.instruction.text,
            "values": held and {registers.NAMES[bit]: value for bit, value in held.items()},
            "shown": "skipped" if held is None else ", ".join(texts),
        }


def _print(result: "Emulation") -> None:
    from sassview.model.scenario import words

    print(printable(f"{result.function.section.demangled}  {result.function.section.arch}"))
    console.print_wrapped(f"{words.whole(result.scenario)}.", "Launch: ")
    if result.output:
        print("\n" + "\n".join(map(printable, result.output.expandtabs().splitlines())))
    for each in result.hazards:
        print(f"\n{each.id}, {console.counted(each.count, 'time')}")
        console.print_wrapped(each.what, "  ")
        console.print_wrapped(each.fix, "  Fix: ")
    print()
    if result.assumptions:
        console.print_wrapped(" ".join(result.assumptions), "Assumed: ")
    clean = result.finished and result.checked and not result.hazards
    print(f"{result.verdict}.{' That holds for this launch and this input only.' * clean}")


def command(
    file: choice.File,
    function: choice.Name = None,
    index: choice.Index = None,
    arch: choice.Arch = None,
    cubin: choice.Cubin = None,
    gpu: launch_options.Gpu = None,
    grid: launch_options.Grid = None,
    block: launch_options.Block = None,
    cluster: launch_options.Cluster = None,
    dynamic_shared: launch_options.DynamicShared = None,
    parameters: launch_options.Parameters = None,
    saves: Annotated[list[str] | None, _option("--save", "NAME=OUT.npy", "An array after the run.")] = None,
    trace: Annotated[bool, typer.Option("--trace", help="Print one thread's values, row by row.")] = False,
    thread: Annotated[str | None, _option("--thread", "X,Y,Z", "For --trace; else the first.")] = None,
    in_block: Annotated[str | None, _option("--in-block", "X,Y,Z", "That thread's block.")] = None,
    most: Annotated[
        int | None, _option("--max-steps", "N", "Stop after so many instructions of warps.")
    ] = None,
    stack: Annotated[
        int | None, _option("--stack", "BYTES", "Of a thread that makes calls; else 1024.")
    ] = None,
    unchecked: Annotated[
        bool, typer.Option("--no-checks", help="Quicker: look for no races or unset values.")
    ] = False,
    launch_number: choice.LaunchNumber = None,
    flags: choice.Flags = "",
    as_json: choice.Json = False,
) -> None:
    """Run a kernel on the CPU, and find its races and bad accesses. Exits 1 on a hazard."""
    from sassview.model.emulation import trials
    from sassview.model.emulation.session import Session
    from sassview.model.emulation.stepping import Stepper
    from sassview.model.scenario import typed

    launch = typed.launch(
        gpu=gpu, grid=grid, block=block, cluster=cluster, dynamic_shared=dynamic_shared, parameters=parameters
    )
    if (thread or in_block) and not trace:
        raise SelectionError("--thread and --in-block choose the thread of --trace. Add that.")
    who = triple.parse_index(in_block or "0", "block"), triple.parse_index(thread or "0", "thread")
    with choice.open_file(file, arch or launch.architecture, flags) as binary:
        kernel = choice.Choice(function, index, arch, cubin, launch_number).one(binary, launch.architecture)
        recorded = (
            None if launch_number is None else binary.profile(launch_number, kernel).study.recording.launch
        )
        session = trials.fitted(
            kernel.launch(launch, recorded), partial(Session, kernel, stack=stack, most_executed=most)
        )
        outputs, stepper = _outputs(session, file, saves or []), Stepper(session)
        if trace:
            stepper.focus(*who)
        with console.progress_bar("Running") as progress:
            result = session.run(not unchecked, progress)
        if result.finished:
            _save(session, outputs)
        elif outputs:
            console.say("sassview: the kernel has not finished, so nothing is saved.")
        with console.keeping_verdict():
            if as_json:
                rows = {"trace": list(_trace(session, stepper))} if trace else {}
                console.print_json(result.to_dict() | rows | {"problems": list(map(asdict, binary.problems))})
            else:
                for row in _trace(session, stepper) if trace else ():
                    print(printable(f"{row['address']:04x}  {row['text']:<56}  {row['shown']}".rstrip()))
                print(end="\n" * trace)
                _print(result)
        if trace and stepper.limit:
            console.say(f"sassview: {stepper.limit}")
    if result.stopped:
        console.say(f"sassview: {result.stopped}")
    raise typer.Exit(2 if result.stopped else 1 if result.hazards else 0)
