"""The mutations that Cosmic Ray can make of a file. Type annotations are left alone."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes, get_ast


class Mutant(NamedTuple):
    path: Path
    operator: Any
    occurrence: int
    line: int


def _annotations(source: str) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    nodes = (
        getattr(node, field, None)
        for node in ast.walk(ast.parse(source))
        for field in ("annotation", "returns")
    )
    return [
        ((each.lineno, each.col_offset), (each.end_lineno, each.end_col_offset)) for each in nodes if each
    ]


def mutants(root: Path, path: Path) -> Iterator[Mutant]:
    source = (root / path).read_text()
    nodes, annotations = list(ast_nodes(get_ast(source))), _annotations(source)
    for kind in map(plugins.get_operator, sorted(plugins.operator_names())):
        operator = None if kind.arguments() else kind()
        starts = (
            (start for node in nodes for start, _ in operator.mutation_positions(node)) if operator else ()
        )
        for occurrence, start in enumerate(starts):
            if not any(first <= start < last for first, last in annotations):
                yield Mutant(path, operator, occurrence, start[0])
