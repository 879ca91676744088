"""The source files that a function was built from, and what each of their lines became."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sassview.binary.containers import saved_text
from sassview.binary.entry import Kind
from sassview.errors import InputError, ToolError
from sassview.model import debug_info, source_files
from sassview.model.analysis import Analysis
from sassview.model.function import Function
from sassview.model.source_files import recorded
from sassview.model.study import Study
from sassview.model.units.code_unit import CodeUnit
from sassview.toolchain.cancel import checkpoint

PTX = "PTX in the cubin"


@dataclass(frozen=True)
class Source:
    """The text of a source file, and the rows that each of its lines became."""

    name: str
    content: str
    warning: str
    rows: dict[int, list[int]]  # by line, counted from 1; with the code that is inlined there

    @property
    def language(self) -> str:
        return (
            "ptx"
            if self.name == PTX
            else {".py": "python", ".ptx": "ptx"}.get(recorded(self.name).suffix, "cuda")
        )


def files(analysis: Analysis) -> list[str]:
    """The user's own file first, and then what is inlined into it."""
    chains = Counter(analysis.listing.sources)
    weights = Counter[str]()
    for chain, count in chains.items():
        for location in chain:
            weights[location.file] += count * (1000 if location is chain[-1] else 1)
    found = [name for name, _ in weights.most_common()]
    if not found:
        debug_info.read_level(analysis.section)  # raises if the lines are missing for a failure
        return []
    try:
        return [*found, PTX] if debug_info.ptx_lines(analysis.section, analysis.listing) else found
    except (InputError, ToolError):
        return [*found, PTX]  # `read` reports the failure, and the other files stay within reach


def ptx_unit(function: Function, units: Iterable[CodeUnit]) -> CodeUnit | None:
    """The embedded PTX that has the function, for the nearest architecture."""
    texts = (each for each in units if each.entry.kind is Kind.PTX)
    for unit in sorted(texts, key=lambda each: abs(each.entry.arch.sm - function.section.arch.sm)):
        checkpoint()
        if f" {function.name}(".encode() in unit.entry.unpack():
            return unit
    return None


def moved(name: str, chosen: Path) -> dict[str, str]:
    """The folder to replace, and its replacement, so that the other files of the tree are found too."""
    old, new = recorded(name), chosen
    while old.name and old.name == new.name:
        old, new = old.parent, new.parent
    return {str(old): str(new)}


def read(study: Study, name: str) -> Source:
    rows: dict[int, list[int]] = {}
    if name == PTX and (ptx := debug_info.ptx_lines(study.analysis.section, study.listing)):
        for row, line in enumerate(ptx[1]):
            rows.setdefault(line, []).append(row)
        return Source(name, ptx[0], "", {line: each for line, each in rows.items() if line})
    for row, chain in enumerate(study.listing.sources[: study.flow.length]):
        for line in {location.line for location in chain if location.file == name}:
            rows.setdefault(line, []).append(row)
    if (measured := study.measured) and name in measured.sources:
        return Source(name, saved_text.text_of(measured.sources[name].encode(errors="replace")), "", rows)
    path = source_files.find(study.analysis, name)
    if path is None:
        raise InputError(
            f"{recorded(name).name} was not found at {recorded(name).parent}, or near the binary."
        )
    content = source_files.text_of(path)
    warning = source_files.staleness(study.analysis, name, path, content, max(rows, default=0))
    return Source(name, content, warning, rows)
