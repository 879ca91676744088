"""Layouts that several families share: which operands are written, and how many registers each covers."""

from sassview.sass.form import Form


def wide_by_modifier(form: Form) -> None:
    if form.has("64", "S64", "U64"):
        form.widen_registers(2)


def carries_after_result(form: Form) -> None:
    """Predicates before the result, or right after it, are written; trailing ones are read."""
    values = form.values
    form.destinations = values[1] if len(values) > 1 else 1


def predicates_before_result(form: Form) -> None:
    form.destinations = next(iter(form.values), 0) + 1


def two_results(form: Form) -> None:
    form.destinations = 2
