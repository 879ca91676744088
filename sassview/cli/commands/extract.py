"""`sassview extract`"""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from sassview.cli import choice, console
from sassview.errors import InputError, SassviewError


def command(
    file: choice.File,
    out: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write to.")],
    ptx: Annotated[bool, typer.Option("--ptx", help="Write the PTX too.")] = False,
    function: choice.Name = None,
    arch: choice.Arch = None,
    cubin: choice.Cubin = None,
    flags: choice.Flags = "",
) -> None:
    """Save the embedded cubins."""
    from sassview.binary.entry import Kind, Problem
    from sassview.binary.file_names import UniqueNames
    from sassview.binary.names import printable
    from sassview.features.export import output
    from sassview.storage import atomic
    from sassview.toolchain import locate

    with choice.open_file(file, arch, flags) as binary:
        holders = (
            {f.unit for f in choice.Choice(function, None, arch, cubin).every(binary)} if function else None
        )
        units = [
            unit
            for unit in binary.units
            if (unit.entry.kind is Kind.PTX and ptx)
            or (unit.entry.kind is Kind.CUBIN and (holders is None or unit in holders))
            if (arch is None or arch.covers(unit.entry.arch)) and (cubin or "") in unit.entry.name
        ]
        if not units:
            binary.functions(arch=arch, cubin=cubin)  # says what the file holds instead
            raise InputError(f"{file.name} has no such cubin. `sassview list` shows what there is.")
        if any(unit.entry.kind is Kind.PTX and unit.entry.fatbin for unit in units):
            locate.find("cuobjdump")  # before anything is written
        inputs = units[0].workspace.inputs
        names, problems = UniqueNames(), []
        for unit in console.progress(units, "Extracting"):
            extension = ".ptx" if unit.entry.kind is Kind.PTX else ".cubin"
            target = out / names.claim(unit.entry.name.removesuffix(extension), extension)
            output.refuse_input(target, *inputs)
            try:
                unpacked = unit.file()
            except SassviewError as error:
                problems.append(Problem(unit.entry.name, str(error)))
                continue
            with atomic.replacing(target, follow_link=False) as draft:
                shutil.move(unpacked, draft)
            print(printable(str(target)))
        if len(problems) == len(units):
            raise InputError(problems[0].message)
        choice.report([*binary.problems, *problems])
        if ptx and not any(unit.entry.kind is Kind.PTX for unit in units):
            console.say(f"{file.name} has no PTX" + (" that matches." if arch or cubin else ", only SASS."))
