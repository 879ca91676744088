"""Operand rules for texture and surface instructions."""

from collections.abc import Callable

from sassview.sass.form import Form


def fetch(form: Form) -> None:
    """Operand 1 takes the first two channels of the mask, and operand 0 the rest."""
    values = form.values
    mask = form.immediate(-1)
    channels = 4 if mask is None else mask.bit_count()
    dimensions = next((int(o.text[0]) for o in form.operands if o.text in ("1D", "2D", "3D")), 1)
    form.destinations = values[1] + 1 if len(values) > 1 else 1
    form.widen(max(0, channels - 2), min(2, channels), dimensions)


TABLE: dict[Callable[[Form], None], str] = {fetch: "TEX TLD TLD4"}
