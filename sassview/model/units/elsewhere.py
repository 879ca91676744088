"""Opens one cubin of a file in a worker process, and runs a task on one of its functions there."""

import importlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from sassview.binary.cubin import table
from sassview.binary.entry import Entry
from sassview.errors import SassviewError, ToolError
from sassview.model.units import function_tables
from sassview.model.units.code_unit import CodeSection, CodeUnit
from sassview.model.units.disassembler import CubinDisassembler, Disassembler
from sassview.model.units.workspace import Workspace
from sassview.toolchain import pool

Task = Callable[[CodeSection, Disassembler, Any], Any]


def can_open(unit: CodeUnit) -> bool:
    return unit.is_cubin and not unit.entry.span.unpacked


def opened(plain: tuple[Any, ...], line: bytes) -> Disassembler:
    """From `Entry.to_plain`, and the unit's table if that is at hand."""
    unit = CodeUnit(Entry.from_plain(plain), Workspace())
    function_tables.install(unit, line or table.of(unit.entry))
    return CubinDisassembler(unit)


def _in_worker(work: tuple[str, str, tuple[Any, ...], bytes, int, str, list[str], Any]) -> Any:
    module, name, plain, line, position, digest, inputs, argument = work
    with suppress(SassviewError):
        task, disassembler = getattr(importlib.import_module(module), name), opened(plain, line)
        disassembler.unit.digest = digest  # for the same keys: a new file's changes once it has settled
        disassembler.unit.workspace.inputs = tuple(map(Path, inputs))  # sources are looked for beside them
        return task(disassembler.unit.sections[position], disassembler, argument)
    return None


def run(task: Task, section: CodeSection, argument: Any) -> Any:
    """None if no worker can give the result. The caller then does the work, and meets any error itself."""
    unit = section.unit
    if pool.cores() < 2 or not can_open(unit):
        return None
    code = unit.entry.to_plain(), function_tables.line_of(unit), unit.sections.index(section), unit.digest
    work = task.__module__, task.__name__, *code, list(map(str, unit.workspace.inputs)), argument
    with suppress(ToolError):
        [answer] = pool.in_processes(_in_worker, [work])
        return answer
    return None
