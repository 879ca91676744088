"""Writes a file for each of many functions into a folder."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from sassview.binary import file_names, names
from sassview.binary.entry import Problem
from sassview.errors import InputError, ToolError
from sassview.features.export import output
from sassview.model import batches
from sassview.model.function import Function
from sassview.model.study import Study


def save_each(
    functions: Sequence[Function], folder: Path, suffix: str, save: Callable[[Study, Path], str]
) -> Iterator[tuple[Path, str] | Problem]:
    """Yields for each function its file and what that leaves out, or why there is none."""
    unique, inputs = file_names.UniqueNames(), output.origin(functions[0]) if functions else ()
    for batch in batches.of(functions):
        batches.fetch(batch)
        for function in batch:
            path = folder / unique.claim(f"{names.shorten(function.demangled, 80)}.{function.arch}", suffix)
            output.refuse_input(path, *inputs)
            output.refuse_link(path)
            try:
                yield path, save(function.study(), path)
            except (InputError, ToolError) as error:
                yield Problem(f"{function.cubin} -fun {function.index}", str(error))
