"""What a stopped thread's registers say about its variables and callers."""

from collections import defaultdict
from collections.abc import Callable
from itertools import combinations

from sassview.analysis.crash import forms
from sassview.analysis.crash.snapshot import Frame
from sassview.binary import names
from sassview.model.analysis import Analysis
from sassview.model.function import Function
from sassview.sass import registers


def _is_wide(analysis: Analysis, name: str) -> bool:
    """Whether a variable has two places at once, anywhere in the function."""
    places = [each for each in analysis.variables if each.name == name]
    return any(
        max(one.rows.start, other.rows.start) < min(one.rows.stop, other.rows.stop)
        for one, other in combinations(places, 2)
    )


def variables(
    analysis: Analysis, row: int | None, held: dict[int, int], read: Callable[[str, int, int], int | None]
) -> list[tuple[str, str]]:
    """One that is wider than a register has several places, the lowest first."""
    parts = defaultdict[str, list[tuple[int | None, int]]](list)
    for each in (each for each in analysis.variables if row is not None and row in each.rows):
        bit = registers.BIT_OF.get(each.register or "")
        on_stack = each.stack_offset is not None and 1 in held and each.size <= 8
        number = (
            held.get(bit)
            if bit is not None
            else read("local", held[1] + (each.stack_offset or 0), each.size)
            if on_stack
            else None
        )
        parts[each.name].append((bit, number) if number is not None else (None, -1))
    found = []
    for name, places in parts.items():
        (bit, low), *rest = dict.fromkeys(places)
        form = (
            forms.form_at(analysis.listing, analysis.flow, row or 0, bit, held)
            if bit is not None
            else forms.Form.HEX
        )
        if any(number < 0 for _, number in places) or rest[1:]:
            found.append((name, "not in the dump"))
        elif not rest and _is_wide(analysis, name):
            found.append((name, "unknown: only a part of it is still held"))
        elif rest:
            found.append(
                (
                    name,
                    forms.text(
                        form if form is forms.Form.DOUBLE else forms.Form.HEX,
                        rest[0][1] << 32 & (1 << 64) - 1 | low,
                    ),
                )
            )
        else:
            found.append((name, forms.text(forms.Form.HEX if form.is_pair else form, low)))
    return found


def frame(function: Function, offset: int) -> Frame:
    listing = function.listing
    if (row := listing.row_at(offset)) is None:
        return Frame(function.demangled, offset, "")
    inner = max((at for at in listing.subroutines if at <= row), default=None)
    name = names.demangle(listing.subroutines[inner].rpartition("$")[2]) if inner else function.demangled
    return Frame(name, offset, ", inlined at ".join(each.short for each in listing.sources[row]))


def row_before(function: Function, offset: int, *opcodes: str) -> int | None:
    """The row of a call or a trap, from the address at which a thread stands after it."""
    row = function.listing.row_at(offset)
    return row - 1 if row and function.listing.instructions[row - 1].opcode in opcodes else None
