"""Textures and surfaces. Their operands are runs of registers, and their values are not modelled."""

import re
from collections.abc import Callable

from sassview.sass.control import FIRST_WIDE_SM
from sassview.sass.form import Form
from sassview.sass.semantics import memory
from sassview.sass.semantics.entry import Category, Depends, Entry

_AXES = {"1D": 1, "2D": 2, "3D": 3, "CUBE": 3}
_CHANNELS = re.compile(r"(?=.)R?G?B?A?")


def _geometry(form: Form) -> tuple[int, int]:
    """The number of axes, and 1 if there is also an array index."""
    for operand in form.operands:
        if axes := _AXES.get(operand.text.removeprefix("ARRAY_")):
            return axes, int(operand.text.startswith("ARRAY_"))
    form.exact &= form.opcode == "TLD4S"
    return 2, 0


def _results(form: Form) -> tuple[int, ...]:
    """Where there are two destinations, the second takes the first two words."""
    last = form.operands[-1].text if form.operands else ""
    mask = None if form.opcode == "TLD4S" else form.immediate(-1)
    words = len(last) if _CHANNELS.fullmatch(last) else 4 if mask is None else mask.bit_count()
    if form.has("F16"):
        words = (words + 1) // 2
    if form.sm < FIRST_WIDE_SM and not form.opcode.endswith("S"):
        return (words,)
    first = 1 if form.has("F16") else min(2, words)
    return words - first, first


def _register_handle(form: Form) -> int:
    """`.B` puts the handle in a register, but in a gather the first letter names a channel."""
    named = [m for m in form.modifiers if m in ("R", "G", "B", "A")]
    return int("B" in named[form.opcode.startswith("TLD4") :])


def _lay_out(form: Form, *sources: int) -> None:
    results = _results(form)
    form.widen(*results, *filter(None, sources))
    form.destinations = len(form.operands) - len(form.values) + len(results)
    form.widths.update({at: 2 for at, operand in enumerate(form.operands) if operand.text.startswith("UR")})


def _fetch(form: Form) -> None:
    """The coordinates, then the handle, level, offsets, sample and depth."""
    axes, layer = _geometry(form)
    parameters = _register_handle(form) + sum(map(form.has, ("LL", "AOFFI", "MS", "DC")))
    total = axes + layer + parameters
    if form.opcode == "TLDS" and layer:
        _lay_out(form, layer, axes)
    elif form.has("SCR") or form.opcode.endswith("S"):  # the short forms split the words evenly
        _lay_out(form, (total + 1) // 2, total // 2)
    else:
        _lay_out(form, axes + layer, parameters)


def _fetch_by_gradient(form: Form) -> None:
    """The offsets share a word with the array index."""
    axes, layer = _geometry(form)
    _lay_out(form, _register_handle(form) + axes + (layer or form.has("AOFFI")), 2 * axes)


def _query(form: Form) -> None:
    has_level = any(o.text == "TEX_HEADER_DIMENSION" for o in form.operands)
    _lay_out(form, _register_handle(form) + (1 if has_level else 0))


def _surface(form: Form) -> None:
    shape = form.match(r"([123])D(_ARRAY|_BUFFER)?")
    if shape is None or len(form.values) < 2:
        form.exact = False
        return
    channels = form.match(r"R|RG|RGBA")
    data = (len(channels[0]) if channels else 4) if form.has("P") else memory.data_registers(form)
    coordinates = int(shape[1]) + (1 if shape[2] == "_ARRAY" else 0)
    form.destinations = form.values[0] + 1 if form.opcode == "SULD" else 0
    form.widen(*((data, coordinates) if form.opcode == "SULD" else (coordinates, data)))


def _add(
    opcode: str, summary: str, layout: Callable[[Form], None] | None, unit: str | None = "texture"
) -> None:
    Entry(
        opcode, summary, unit, layout, Category.TEXTURE, Depends.ANYTHING, hardware="textures and surfaces"
    ).add()


_add("TEX", "Samples a texture, with filtering.", _fetch)
_add("TEXS", "Samples a texture, in the short form that needs fewer consecutive registers.", _fetch, None)
_add("TLD", "Loads a texel by its integer coordinates, with no filtering.", _fetch)
_add("TLDS", "Loads a texel, in the short form that needs fewer consecutive registers.", _fetch, None)
_add("TLD4", "Gathers one channel from each of the four texels around a point.", _fetch)
_add(
    "TLD4S",
    "Gathers one channel from four texels, in the short form that needs fewer consecutive registers.",
    _fetch,
    None,
)
_add("TXD", "Samples a texture, at the level of detail that the given gradients imply.", _fetch_by_gradient)
_add("TXQ", "Asks for a property of a texture or surface, such as its size.", _query, None)
_add("TMML", "Asks which level of detail a texture would be sampled at.", None, None)
_add("SULD", "Loads from a surface.", _surface)
_add("SUST", "Stores to a surface.", _surface)
_add("SURED", "Updates a surface atomically, and returns nothing.", _surface, None)
_add("SUATOM", "Updates a surface atomically, and returns the old value.", None, None)
_add("SUQUERY", "Asks for a property of a surface, such as its size.", None, None)
