"""One opcode's entry: all that sassview knows of it. The modules beside this one define them by family."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from sassview.sass.form import Form
from sassview.sass.semantics.effects import Effect, Flow, Space
from sassview.sass.semantics.reader import Reader

Modifiers = tuple[str, ...]
Lift = Callable[[Reader], Sequence[Effect]]
_UNIFORM = " Runs once for the whole warp, on uniform registers."


class Category(StrEnum):
    """The kind of work that an opcode does, as a reader looks for it."""

    GLOBAL = "global memory"
    SHARED = "shared memory"
    LOCAL = "local memory"
    CONSTANT = "constant memory"
    TEXTURE = "texture"
    TENSOR = "tensor core"
    SPECIAL = "special function"
    DOUBLE = "double precision"
    BARRIER = "barrier"
    EXCHANGE = "warp exchange"
    CONTROL = "control flow"
    OTHER = "other"


class Action(StrEnum):
    """What an access does to memory."""

    LOAD = "load"
    STORE = "store"
    ATOMIC = "atomic"


class Access(NamedTuple):
    """What each thread does at one address of an instruction, in the order of the operands."""

    space: Space
    action: Action


class Depends(StrEnum):
    """What an instruction's results depend on, and so which others it may change places with."""

    OPERANDS = "operands"
    WARP = "warp"  # also on which lanes are active
    CONVERGENCE = "convergence"  # and it changes that
    MEMORY = "memory"  # on that of its accesses
    ANYTHING = "anything"


def one_result(form: Form) -> None:
    """The default layout: operand 0 is written, and each operand is one register."""


def no_result(form: Form) -> None:
    form.destinations = 0


@dataclass(frozen=True)
class Entry:
    """`layout` gives reads and writes without a tree, and so also for forms that `lift` refuses."""

    opcode: str
    summary: str
    unit: str | Callable[[Modifiers], str] | None  # its class in resources/timing.toml
    layout: Callable[[Form], None] | None = one_result  # None if it is not known
    category: Category = Category.OTHER
    depends: Depends = Depends.OPERANDS
    flow: Flow = Flow.NEXT
    accesses: tuple[Access, ...] = ()
    size: Callable[[Modifiers], int] | None = None  # the bytes that it moves for one thread
    forms: Mapping[str, str] = field(default_factory=dict)  # other summaries, by a pattern of modifiers
    modifiers: Mapping[str, str] = field(default_factory=dict)  # those that resources/modifiers.toml lacks
    uniform: bool = False  # whether it has a twin with a U in front
    before_volta: bool = False  # whether `lift` also holds before sm_70
    hardware: str = ""  # the unit whose state sassview does not model, if it works on one
    lift: Lift | None = None
    twin_of: str = ""

    def unit_for(self, modifiers: Modifiers) -> str | None:
        return self.unit(modifiers) if callable(self.unit) else self.unit

    def bytes_for(self, modifiers: Modifiers) -> int:
        """0 unless each thread moves data of its own."""
        return self.size(modifiers) if self.size else 0

    def __call__(self, lift: Lift) -> Lift:
        """Used as a decorator, an entry takes its function as its meaning."""
        _register(replace(self, lift=lift))
        return lift

    def add(self) -> None:
        """For an opcode whose values are not modelled."""
        _register(self)


DEFINED: dict[str, Entry] = {}  # only imports add to it; `table` reads it


def table_of(opcode: str) -> Entry:
    return DEFINED[opcode]


def _register(entry: Entry) -> None:
    assert entry.opcode not in DEFINED, entry.opcode
    DEFINED[entry.opcode] = entry
    if entry.uniform:
        twin = replace(
            entry,
            opcode="U" + entry.opcode,
            summary=entry.summary + _UNIFORM,
            forms={pattern: text + _UNIFORM for pattern, text in entry.forms.items()},
            unit="uniform",
            category=Category.OTHER,
            uniform=False,
            twin_of=entry.opcode,
        )
        _register(twin)
