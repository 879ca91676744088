"""Reads the parameters and assignments of a Triton kernel from its Python source. Nothing is run."""

import ast
import functools
import warnings

from sassview.model.naming import assignments
from sassview.model.naming.assignments import Assignment, Holds, Step

_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.BitOr: "|", ast.BitAnd: "&", ast.BitXor: "^"}


@functools.lru_cache(maxsize=4)
def _nodes(text: str) -> list[ast.AST]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def parameters(text: str, kernel: str, line: int) -> list[str]:
    """Those that are not marked constexpr. Triton also drops any integer that was 1 when it compiled."""
    for node in _nodes(text):
        if not isinstance(node, ast.FunctionDef) or node.name != kernel:
            continue
        if (
            (node.decorator_list[0].lineno if node.decorator_list else node.lineno)
            <= line
            <= (node.end_lineno or 0)
        ):
            every = (*node.args.posonlyargs, *node.args.args)
            return [a.arg for a in every if not (a.annotation and "constexpr" in ast.dump(a.annotation))]
    return []


def _assignment(node: ast.stmt) -> Assignment | None:
    match node:
        case ast.Return():
            return Assignment("", node.lineno, Step.OTHER)
        case ast.Assign([ast.Name(name)], value):
            operator = ""
        case ast.AugAssign(ast.Name(name), operation, value):
            operator = _OPERATORS.get(type(operation), "/")
        case _:
            return None
    holds = Holds.POINTER if "ptr" in name.lower() else None
    try:
        return assignments.of(name, node.lineno, operator, ast.unparse(value), holds)
    except RecursionError:
        return None


def statements(text: str) -> dict[int, Assignment | None]:
    """By line. One with several statements has none."""
    found: dict[int, Assignment | None] = {}
    for node in _nodes(text):
        if isinstance(node, ast.stmt) and not hasattr(node, "body"):
            assignment = _assignment(node)
            for line in range(node.lineno, (node.end_lineno or 0) + 1):
                found[line] = None if line in found else assignment
    return found
