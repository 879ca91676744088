"""Decodes one line of SASS."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from sassview.sass import manual, operands, registers
from sassview.sass.form import Form
from sassview.sass.operands import Constant, Label, Memory, Predicate
from sassview.sass.semantics import build, table
from sassview.sass.semantics.effects import Flow as Flow
from sassview.sass.semantics.effects import Meaning, Space
from sassview.sass.semantics.entry import Action, Category, Entry
from sassview.sass.semantics.types import PRED

# A guard is 2 × the predicate's bit, plus 1 if it is negated; so `guard ^ 1` is its opposite.
ALWAYS, NEVER = 0, 1

_SYNTAX = re.compile(r"(?:@(!?)(\w+) )?(\S*) ?(.*)", re.DOTALL)
_NOTE = re.compile(r'\(\*"(.*?)(?:"\*\)|$)')


@dataclass(frozen=True, slots=True, eq=False)
class Instruction:
    """A decoded instruction, without its address, so that equal lines can share one object."""

    text: str
    guard: int
    opcode: str
    modifiers: tuple[str, ...]
    operands: tuple[str, ...]
    reads: int  # with the guard's predicate
    writes: int
    doubt: str  # why the registers above may be wrong; empty if a rule covers them
    flow: Flow
    other_condition: bool  # whether the flow depends on more than the guard
    targets: tuple[str, ...]  # labels or symbols; empty for a jump or call that cannot be followed
    spill: bool
    sm: int
    literal: int | None = None  # the encoding's immediate, where that is a NaN, whose bits the text lacks

    @property
    def exact(self) -> bool:
        return not self.doubt

    @property
    def conditional(self) -> bool:
        return self.guard != ALWAYS or self.other_condition

    @property
    def mnemonic(self) -> str:
        return ".".join((self.opcode, *self.modifiers))

    @property
    def entry(self) -> Entry:
        return table.entry(self.opcode)

    @property
    def category(self) -> Category:
        return table.entry(self.opcode).category

    @property
    def meaning(self) -> Meaning:
        """What it computes and does. It is worked out when first asked for, and once for equal lines."""
        return _meaning(self.guard, self.opcode, self.modifiers, self.operands, self.sm, self.literal)

    @property
    def modelled(self) -> bool:
        """Whether all that it computes is known."""
        return not self.meaning.unknown

    @property
    def access_bytes(self) -> int:
        """What each thread loads or stores; 0 where threads move no data of their own."""
        return self.entry.bytes_for(self.modifiers)

    @property
    def moves_data(self) -> bool:
        """Whether each thread reads or writes `access_bytes` of global, shared or local memory."""
        known = self.entry
        return (
            known.size is not None and known.accesses[0].space is not Space.CONSTANT and self.guard != NEVER
        )

    @property
    def spaces(self) -> list[Space]:
        """Of its addresses, in the order of the operands."""
        return [each.space for each in self.entry.accesses]

    @property
    def addresses(self) -> list[Memory]:
        """Its operands in brackets, but for constants."""
        return [each for each in map(operands.parse, self.operands) if isinstance(each, Memory)]

    @property
    def constants(self) -> list[Constant]:
        return [each for each in map(operands.parse, self.operands) if isinstance(each, Constant)]

    def does(self, action: Action, space: Space | None = None) -> bool:
        return any(each.action is action and space in (None, each.space) for each in self.entry.accesses)

    def form(self) -> Form:
        return _form(self.opcode, self.modifiers, self.operands, self.sm)


def _form(opcode: str, modifiers: tuple[str, ...], texts: Sequence[str], sm: int) -> Form:
    form = Form(opcode, modifiers, list(map(operands.parse, texts)), sm)
    table.lay_out(form)
    return form


@functools.lru_cache(maxsize=1 << 15)
def _meaning(
    guard: int, opcode: str, modifiers: tuple[str, ...], texts: tuple[str, ...], sm: int, literal: int | None
) -> Meaning:
    test = build.TRUE if guard <= NEVER else build.register(guard >> 1, PRED)
    return table.lift(_form(opcode, modifiers, texts, sm), build.invert(test) if guard & 1 else test, literal)


def _guard(negated: str | None, name: str | None) -> int:
    bit = registers.BIT_OF.get(name or "", 0)
    if bit < registers.PRED.base:  # no guard, or PT
        return NEVER if negated else ALWAYS
    return 2 * bit + 1 if negated else 2 * bit


def _flow(form: Form, notes: list[str]) -> Flow:
    if form.opcode == "BPT" and form.has("TRAP"):
        return Flow.EXIT
    return Flow.CALL if "INDIRECT_CALL" in notes else table.entry(form.opcode).flow


def _targets(form: Form, notes: list[str]) -> tuple[str, ...]:
    for note in notes:
        if note.startswith("BRANCH_TARGETS"):
            return tuple(dict.fromkeys(note.replace(",", " ").split()[1:]))
    if not form.operands:
        return ()
    last = form.operands[-1]
    if isinstance(last, Label):  # a symbol after a register is only the base of its offset
        return (last.name,) if last.base is None and last.text.startswith("`") else ()
    return () if form.immediate(-1) is None else (last.text,)


def _has_other_condition(form: Form) -> bool:
    return form.has("DIV", "CONV") or any(
        (isinstance(operand, Predicate) and (operand.bit is not None or operand.negated))
        or operand.text.startswith("CC.")
        for operand in form.operands
    )


@functools.lru_cache(maxsize=1 << 12)
def _missing_rule(mnemonic: str) -> str:
    """Why an opcode or modifier has no rule, or empty. An unknown modifier may change a width."""
    opcode, *modifiers = mnemonic.split(".")
    if table.entry(opcode).layout is None:
        return f"No operand rule covers {opcode}."
    unknown = next((name for name in modifiers if manual.modifier(opcode, name) is None), None)
    return "" if unknown is None else f"No operand rule covers the modifier .{unknown} of {opcode}."


def decode(line: str, sm: int, descriptor: int | None = None, literal: int | None = None) -> Instruction:
    """`line` is nvdisasm's text, less the `;`. `descriptor` is a uniform register pair that it omits."""
    notes = _NOTE.findall(line) if "(*" in line else []
    text = " ".join((_NOTE.sub("", line) if notes else line).split()).replace(" ,", ",")
    syntax = _SYNTAX.fullmatch(text)
    assert syntax is not None  # the pattern matches any text
    guard = _guard(syntax[1], syntax[2])
    opcode, *modifiers = syntax[3].split(".")
    texts = operands.split(syntax[4])
    form = _form(opcode, tuple(modifiers), texts, sm)
    doubt = _missing_rule(syntax[3]) or (
        "" if form.exact else f"No operand rule covers this form of {opcode}."
    )
    reads, writes = form.roles()
    if guard > NEVER:
        reads |= 1 << (guard >> 1)
    if descriptor is not None:
        reads |= registers.UGPR.span(descriptor, 2)
    flow = _flow(form, notes)
    transfers_control = flow is not Flow.NEXT
    return Instruction(
        text,
        guard,
        opcode,
        form.modifiers,
        tuple(texts),
        reads,
        writes,
        doubt,
        flow,
        transfers_control and _has_other_condition(form),
        _targets(form, notes) if transfers_control else (),
        "SpillRefill" in notes,
        sm,
        literal,
    )
