"""A source file as an input: CUDA C++ or PTX, compiled into the workspace."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from sassview.binary import names
from sassview.binary.architecture import Architecture
from sassview.binary.containers import arrays, beside, container, formats, ptx, saved_text
from sassview.binary.entry import Entry, Kind
from sassview.binary.span import Span
from sassview.errors import InputError, SassviewError
from sassview.model.units.workspace import Workspace

DEFAULT_SM = 90


@dataclass(frozen=True)
class Build:
    """The result of compiling a source: its cubin and PTX, and what the compiler said."""

    arch: Architecture
    entries: tuple[Entry, ...]
    compiler: str = ""
    warnings: str = ""
    error: SassviewError | None = None  # only for PTX, whose text can be shown all the same


def is_cuda(path: Path) -> bool:
    """C++ has no signature, so this is the one place where a suffix counts."""
    return path.suffix.lower() == ".cu"


def is_source(path: Path) -> bool:
    if os.path.isdir(path):  # noqa: PTH112 (this one never raises)
        return False
    span = Span.of(path)
    head = span.read(0, formats.HEAD_BYTES)
    if not is_cuda(path):
        return ptx.target(head) is not None
    # A .cu file may be only a cubin that was written out as an array.
    return not any(arrays.find(span, head)) or b"__global__" in span.read()


def _for_ptxas(path: Path, workspace: Workspace) -> Path:
    """A clean copy of PTX that a shell, an editor or a web page has saved in a form of its own."""
    data = Span.of(path).read()
    if (clean := saved_text.text_of(data).encode()) == data:
        return path
    (copy := workspace.new_folder() / path.name).write_bytes(clean)
    return copy


def build(path: Path, chosen: Architecture | None, flags: str, workspace: Workspace) -> Build:
    from sassview.toolchain import compilers

    texts = () if is_cuda(path) else container.index(path).entries
    if texts and (chosen is None or chosen.covers(texts[0].arch)):
        chosen = texts[0].arch  # PTX for sm_90a does not compile for plain sm_90
    chosen = chosen or Architecture(compilers.local_gpu() or DEFAULT_SM)
    name, cubin = "ptxas" if texts else "nvcc", workspace.new_folder() / "code.cubin"
    try:
        source = _for_ptxas(path, workspace) if texts else path
        tool, warnings = compilers.build(name, source, str(chosen), flags, cubin)
    except SassviewError as error:
        if not texts:
            raise
        return Build(chosen, texts, error=error)
    made = [
        replace(entry, name=names.printable(f"{path.stem}.{entry.arch}{file.suffix}"))
        for file in (cubin, *cubin.parent.glob("*.ptx"))
        for entry in container.index(file).entries
    ]
    try:
        made = [
            replace(each, triton=beside.launch_beside(path, each))
            if texts and each.kind is Kind.CUBIN
            else each
            for each in made
        ]
    except InputError as error:
        warnings = f"{warnings}\n{path.stem}.json: {error}".strip()
    return Build(chosen, (*made, *texts), f"{name} {tool.release}", warnings)
