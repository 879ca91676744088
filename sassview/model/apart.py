"""Has a worker process work out one of the window's facts, from the listing that the cache holds."""

import importlib
import io
import pickle
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from sassview.model.analysis import Analysis
from sassview.model.recent import RecentAnalyses
from sassview.model.units import elsewhere
from sassview.model.units.code_unit import CodeSection
from sassview.model.units.disassembler import Disassembler
from sassview.toolchain import cancel, collector

T = TypeVar("T")
_AT_ONCE = 256  # items, so that reading them holds the interpreter lock only briefly


@collector.paused()
def _work(section: CodeSection, disassembler: Disassembler, asked: tuple[str, str, bytes]) -> bytes:
    module, name, arguments = asked
    task, file = getattr(importlib.import_module(module), name), io.BytesIO()
    found = task(RecentAnalyses().get(section, disassembler), *pickle.loads(arguments))
    pickler = pickle.Pickler(file)
    for at in range(0, len(found), _AT_ONCE):
        pickler.dump(found[at : at + _AT_ONCE])
    pickler.dump([])
    return file.getvalue()


def run(task: Callable[..., Sequence[T]], analysis: Analysis, *arguments: Any) -> Sequence[T]:
    """`task` is a module's function. It runs here for a script, and wherever no worker can take it."""
    asked = task.__module__, task.__name__, pickle.dumps(arguments)
    if not (
        cancel.gives_way() and analysis.is_stored and (data := elsewhere.run(_work, analysis.section, asked))
    ):
        return task(analysis, *arguments)
    parts = iter(pickle.Unpickler(io.BytesIO(data)).load, [])
    return [each for part in cancel.paced(parts, 1) for each in part]
