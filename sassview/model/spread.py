"""Runs a task on batches of functions, on every core. A worker process opens only the batch's cubin."""

import functools
import importlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sassview.errors import SassviewError
from sassview.model.function import Function
from sassview.model.recent import RecentAnalyses
from sassview.model.units import elsewhere, function_tables
from sassview.toolchain import pool

_WORTH_PROCESSES = 50_000  # instructions

Task = Callable[[list[Function], Any], Any]


@functools.lru_cache(maxsize=1)
def _opened(plain: tuple[Any, ...], line: bytes) -> list[Function]:
    disassembler, recent = elsewhere.opened(plain, line), RecentAnalyses()
    return [Function(section, disassembler, recent) for section in disassembler.unit.sections]


def _in_worker(work: tuple[str, str, tuple[Any, ...], bytes, list[int], Any]) -> tuple[Any, list[str]] | None:
    module, name, plain, line, positions, argument = work
    warnings: list[str] = []
    try:
        functions = _opened(plain, line)
    except SassviewError:
        return None
    functions[0].unit.warn = warnings.append
    task = getattr(importlib.import_module(module), name)
    return task([functions[at] for at in positions], argument), warnings


def takes_processes(batches: Sequence[list[Function]]) -> bool:
    size = sum(function.instructions for batch in batches for function in batch)
    return size >= _WORTH_PROCESSES and all(elsewhere.can_open(each[0].unit) for each in batches)


def over(
    task: Task, batches: Sequence[list[Function]], argument: Any = None
) -> Iterator[tuple[list[Function], Any]]:
    """Each of `batches.of` with its result.

    `task` is a module's function that raises no `SassviewError`. Its argument and result are plain values.
    """
    units = {batch[0].unit for batch in batches}
    if not takes_processes(batches):
        yield from zip(batches, pool.in_threads(lambda batch: task(batch, argument), batches), strict=True)
        return
    position = {section: at for unit in units for at, section in enumerate(unit.sections)}
    work = [
        (
            task.__module__,
            task.__name__,
            batch[0].unit.entry.to_plain(),
            b"" if batches[1:] else function_tables.line_of(batch[0].unit),
            [position[f.section] for f in batch],
            argument,
        )
        for batch in batches
    ]
    for batch, answer in zip(batches, pool.in_processes(_in_worker, work), strict=True):
        result, warnings = answer or (task(batch, argument), [])  # here the task names the failure itself
        for warning in warnings:
            batch[0].unit.warn(warning)
        yield batch, result
