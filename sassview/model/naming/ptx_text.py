"""Reads a kernel's parameters from PTX, which tells floats and some pointers from mere bits."""

import re

from sassview.model.naming import shapes
from sassview.model.naming.shapes import Argument, Shape
from sassview.sass.semantics import types

_PARAMETER = re.compile(r"\s*\.param\s([^\[]*?)\s([\w$%]+)\s*(\[\s*\d+\s*\])?\s*")


def _argument(text: str) -> Argument:
    match = _PARAMETER.fullmatch(text) if len(text) < 5000 else None
    if match is None:
        return Argument("", Shape())
    name = "" if re.search(r"param_?\d+$", match[2]) else match[2]
    if ".ptr" in match[1]:
        return Argument(name, shapes.pointer("", Shape()))
    real = None if match[3] else re.search(r"\.f(32|64)\b", match[1])
    return Argument(name, shapes.number(f"f{real[1]}", types.FLOATS[f"F{real[1]}"]) if real else Shape())


def arguments(text: str, kernel: str) -> list[Argument] | None:
    """A compiler only numbers them, so only PTX that was written by hand has names."""
    start = re.search(rf"\.entry\s+{re.escape(kernel)}\s*\(", text)
    if start is None:
        return None
    inside = re.sub(
        r"//.*|/\*(?s:.*?)\*/", " ", text[start.end() : start.end() + 1_000_000].partition("{")[0]
    )
    return list(map(_argument, inside.partition(")")[0].split(",")))
