"""Sets up Visual Studio Code to build a program for debugging, and to run it under cuda-gdb."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from sassview.errors import OutputError
from sassview.storage import atomic, jsonc
from sassview.toolchain import shell

MAX_BYTES = 1 << 20
_WORKSPACE = "${workspaceFolder}"
_ACTIVE = re.compile(r"[$`\\]")  # nvcc runs its own steps in a shell, with paths in double quotes
_COMPILED = {".cu", ".c", ".cc", ".cpp", ".cxx"}  # a binary records headers too, which nvcc refuses


@dataclass(frozen=True)
class _Entry:
    name: str
    facts: dict[str, object]  # brought up to date by every run
    defaults: dict[str, object]  # the user's to change


def write(
    folder: Path, program: Path, arguments: Sequence[str], sources: Sequence[Path], arch: str | None
) -> list[tuple[Path, bool]]:
    """Merges into launch.json and tasks.json of a workspace. Returns each, and whether it changed."""
    folder = folder.absolute()  # not resolved, since .vscode may be a link
    workspace = folder.parent if folder.name == ".vscode" else folder
    target = _spell(program, workspace)
    title = _inside(program, workspace) or program.absolute()
    name = str(title).replace("${", "$ {")
    output = _spell(program, workspace, for_nvcc=True)
    inputs = [_spell(source, workspace, for_nvcc=True) for source in sources if source.suffix in _COMPILED]
    if not inputs and _is_active(workspace):
        raise OutputError(
            f"The build task would compile the open file, and nvcc's shell would act on its path in "
            f"{workspace}. Build the program with -lineinfo, to name its sources, or rename the folder."
        )
    flags = ["-g", "-G", *_target(arch)]
    build = _Entry(
        f"CUDA: build {name}",
        {},  # users add their own flags and files to it
        {
            "type": "process",
            "args": [*flags, *dict.fromkeys(inputs or ["${file}"]), "-o", output],
            "command": "nvcc",
            "group": "build",
            "problemMatcher": ["$nvcc"],
        },
    )
    # Every version of the extension takes one string, which cuda-gdb hands to a shell. Empty quotes
    # hide `${` from the editor, and the shell drops them.
    line = shell.join_for_sh(arguments).replace("${", "$''{")
    launch = _Entry(
        f"CUDA: launch {name}",
        {"type": "cuda-gdb", "request": "launch", "program": target} | ({"args": line} if line else {}),
        {"args": line, "cwd": _WORKSPACE, "preLaunchTask": build.name},
    )
    attach = _Entry(  # with no build, which would replace the program that is running
        f"CUDA: attach to {name}",
        {"type": "cuda-gdb", "request": "attach", "program": target},
        {"processId": "${command:cuda.pickProcess}"},
    )
    launches, tasks = workspace / ".vscode" / "launch.json", workspace / ".vscode" / "tasks.json"
    results = {
        launches: _merged(launches, "0.2.0", "configurations", "name", [launch, attach]),
        tasks: _merged(tasks, "2.0.0", "tasks", "label", [build]),
    }
    with ExitStack() as drafts:  # neither file is replaced until both are drafted
        for path, data in results.items():
            if data is not None:
                drafts.enter_context(atomic.replacing(path)).write_bytes(data)
    return [(path, data is not None) for path, data in results.items()]


def _target(arch: str | None) -> list[str]:
    if arch and arch.endswith(("a", "f")):  # -arch would also compile for the plain target, which can fail
        return ["-gencode", f"arch={arch.replace('sm_', 'compute_')},code={arch}"]
    return [f"-arch={arch}"] if arch else []


def _inside(path: Path, workspace: Path) -> Path | None:
    for resolve in (os.path.abspath, os.path.realpath):
        if (full := Path(resolve(path))).is_relative_to(root := resolve(workspace)):
            return full.relative_to(root)
    return None


def _is_active(path: Path) -> bool:
    return os.name == "posix" and bool(_ACTIVE.search(f"{path.absolute()}{os.path.realpath(path)}"))


def _spell(path: Path, workspace: Path, *, for_nvcc: bool = False) -> str:
    relative = _inside(path, workspace)
    text = (relative or path.absolute()).as_posix()
    if for_nvcc and re.search(r'["\n]', f"{path.absolute()}{os.path.realpath(path)}"):
        raise OutputError(
            f"nvcc's shell would act on the double quote or line break in the path of {path.name!r}, so no "
            "build task can name it. Rename the file or its folder."
        )
    if for_nvcc and (_is_active(path) or _is_active(workspace)):
        # In full, since neither the editor's variable nor a link that nvcc follows would be escaped.
        relative, text = None, _ACTIVE.sub(r"\\\g<0>", os.path.realpath(path))
    # The editor has no escape for `${`, so a variable that is never set parts the two characters.
    text = text.replace("${", "$${env:SASSVIEW_UNSET}{")
    return f"{_WORKSPACE}/{text}" if relative else text


def _merged(path: Path, version: str, section: str, name_key: str, entries: list[_Entry]) -> bytes | None:
    """Returns the file's new content, or None if it needs no change."""
    text = before = _read(path)
    try:
        top = jsonc.loads(text)
    except json.JSONDecodeError as error:
        raise _refusal(path, f"line {error.lineno}, column {error.colno}: {error.msg}") from error
    if top is None:
        text = jsonc.put(text, (), top := {})
    if not isinstance(top, dict) or not isinstance(top.get(section, []), list):
        raise _refusal(path, f'expected an object in which "{section}" is a list')
    for key, value in (("version", version), (section, [])):
        if key not in top:
            text = jsonc.put(text, [key], value)
    for entry in entries:
        present = jsonc.loads(text)[section]
        names = [item.get(name_key) if isinstance(item, dict) else None for item in present]
        if entry.name not in names:
            text = jsonc.put(
                text, [section, len(names)], {name_key: entry.name} | entry.facts | entry.defaults
            )
            continue
        index = names.index(entry.name)
        missing = {key: value for key, value in entry.defaults.items() if key not in present[index]}
        for key, setting in (entry.facts | missing).items():
            text = jsonc.put(text, [section, index, key], setting)
    return None if text == before else text.encode(errors="surrogateescape")


def _read(path: Path) -> str:
    if not os.path.isfile(path):  # writing reports whatever else is in the way
        return ""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise _refusal(path, str(error.strerror)) from error
    if len(data) > MAX_BYTES:
        raise _refusal(path, f"it is larger than {MAX_BYTES >> 20} MiB")
    if b"\0" in data:
        raise _refusal(path, "line 1: it is not saved as UTF-8")
    return data.decode(errors="surrogateescape")  # a comment in an old code page keeps its bytes


def _refusal(path: Path, cause: str) -> OutputError:
    return OutputError(f"Cannot merge into {path}: {cause}. Nothing was changed. Fix it or move it away.")
