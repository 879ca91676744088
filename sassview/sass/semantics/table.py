"""The one table of opcodes, and the way from an instruction's form to its meaning."""

from collections.abc import Mapping

from sassview.sass.control import FIRST_WIDE_SM
from sassview.sass.form import Form
from sassview.sass.semantics import (  # noqa: F401  (each family adds its entries)
    atomics,
    barriers,
    bitwise,
    control,
    conversions,
    copies,
    effects,
    floating,
    halves,
    integer,
    memory,
    moves,
    older,
    predicates,
    tensor,
    tensor_memory,
    texture,
    warp,
)
from sassview.sass.semantics.effects import Meaning, Opaque
from sassview.sass.semantics.entry import DEFINED, Depends, Entry
from sassview.sass.semantics.reader import NotModelledError, Reader, require
from sassview.sass.semantics.tree import Expr

ENTRIES: Mapping[str, Entry] = DEFINED
UNKNOWN = Entry("", "", None, None, depends=Depends.ANYTHING)


def entry(opcode: str) -> Entry:
    return ENTRIES.get(opcode, UNKNOWN)


def lay_out(form: Form) -> None:
    if layout := entry(form.opcode).layout:
        layout(form)
    if form.sm < FIRST_WIDE_SM:
        older.mark_condition_code(form)


def lift(form: Form, guard: Expr, literal: int | None) -> Meaning:
    """`form` is laid out. What is not modelled keeps its writes, and gets unknown values."""
    known, (_, writes) = entry(form.opcode), form.roles()
    reader = Reader(form, guard, literal)
    try:
        if known.lift is None:
            raise NotModelledError(known.hardware or form.opcode)
        require(form.sm >= FIRST_WIDE_SM or known.before_volta, f"{form.opcode} before sm_70")
        require(form.exact)
        found = list(known.lift(reader))
        reader.finish()
    except NotModelledError as error:
        return Meaning(guard, (Opaque(str(error), writes),))
    for effect in found:
        for target in effects.targets(effect):
            writes &= ~target.registers
    return Meaning(reader.guard, (*found, *[Opaque("the condition code", writes)] * bool(writes)))
