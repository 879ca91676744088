"""Hands an entry of the table the modifiers and operands of one instruction, and notes which it has taken.

Whatever an entry leaves untaken may change the result, so the instruction is then not modelled.
"""

import math
import re
import struct
from collections.abc import Mapping
from typing import TypeVar

from sassview.sass import registers
from sassview.sass.form import Form
from sassview.sass.operands import Constant, Immediate, Label, Memory, Operand, Predicate, Register, Special
from sassview.sass.semantics import build, types
from sassview.sass.semantics.effects import Set
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import BF16, F16, F32, F64, PRED, S32, U32, U64, Type

T = TypeVar("T")
_PARTS: dict[tuple[str, ...], int] = {(): 0, ("H1",): 16} | {(f"B{byte}",): 8 * byte for byte in range(4)}
_PACKING = {F16: "<e", F32: "<f", F64: "<d"}


class NotModelledError(Exception):
    """Its message ends the sentence "sassview does not model …"."""


def require(condition: object, what: str = "this form") -> None:
    if not condition:
        raise NotModelledError(what)


class Reader:
    """`results` and `sources` are the operands that are no predicates; `flags` and `tests` those that are."""

    def __init__(self, form: Form, guard: Expr, literal: int | None) -> None:
        """`literal` has the bits of the encoding's immediate, since the text of a NaN leaves them out."""
        self.form, self.sm, self.guard, self.literal = form, form.sm, guard, literal
        self.applies_signs = True
        self.left = list(form.modifiers)
        self._taken: set[int] = set()
        self._suffixes_taken: set[int] = set()
        by_kind: list[list[int]] = [[], [], [], []]
        for at, operand in enumerate(form.operands):
            by_kind[2 * isinstance(operand, Predicate) + (at >= form.destinations)].append(at)
        self.results, self.sources, self.flags, self.tests = by_kind

    def finish(self) -> None:
        require(not self.left, f"the modifier .{''.join(self.left[:1])}")
        for at, operand in enumerate(self.form.operands):
            require(at in self._taken, f"the operand {operand.text}")

    # Modifiers

    def take(self, *names: str) -> bool:
        """Whether it has any of them."""
        before, self.left = len(self.left), [each for each in self.left if each not in names]
        return len(self.left) < before

    def choose(self, choices: Mapping[str, T], default: T | None = None) -> T:
        """The first modifier that is among the choices. Without a default, one must be."""
        name = next((each for each in self.left if each in choices), None)
        if name is None:
            if default is None:
                raise NotModelledError("this form")
            return default
        self.left.remove(name)
        return choices[name]

    def named(self, *names: str, default: str | None = None) -> str:
        return self.choose({each: each for each in names}, default)

    def matching(self, pattern: str) -> re.Match[str] | None:
        found = next(filter(None, (re.fullmatch(pattern, each) for each in self.left)), None)
        if found:
            self.left.remove(found[0])
        return found

    # Operands

    def operand(self, at: int) -> Operand:
        self._taken.add(at)
        return self.form.operands[at]

    def suffixes(self, at: int) -> tuple[str, ...]:
        """The entry that asks for them answers for them."""
        self._suffixes_taken.add(at)
        return getattr(self.form.operands[at], "suffixes", ())

    def _check_suffixes(self, at: int) -> None:
        suffixes = getattr(self.form.operands[at], "suffixes", ())
        # Before sm_70, .CC also sets the condition code, which is left to an `Opaque` effect.
        known = at in self._suffixes_taken or suffixes in ((), ("CC",))
        require(known, f"the operand {self.form.operands[at].text}")

    def _register(self, at: int, operand: Register, kind: Type) -> Expr:
        if operand.bit is None:
            return build.number(0, kind)
        file, words = registers.FILE_OF[operand.bit], self.form.width(at, operand.mentions[0])
        require(words == kind.words and operand.bit + words <= file.base + file.size, "this width")
        require(words == 1 or not operand.bit % 2, f"a pair that starts at {operand.text}")
        if kind.bits >= 32:
            return build.register(operand.bit, kind)
        return build.typed(build.register(operand.bit, types.B32), kind)

    def _float_bits(self, value: float, kind: Type, shift: int = 0) -> int:
        if math.isnan(value):
            require(self.literal is not None, "a NaN whose bits are not in the text")
            return (self.literal or 0) << 32 if kind == F64 else (self.literal or 0) >> shift
        try:
            packed = struct.pack(_PACKING[F32 if kind == BF16 else kind], value)
        except (KeyError, OverflowError):
            raise NotModelledError("this number") from None
        return int.from_bytes(packed, "little") >> (16 if kind == BF16 else 0)

    def bare(self, at: int, kind: Type, shift: int = 0) -> Expr:
        """Without its signs. `shift` is where a narrow immediate lies in the encoding's."""
        self._check_suffixes(at)
        match operand := self.operand(at):
            case Register():
                return self._register(at, operand, kind)
            case Immediate(value=int() as value):
                return build.number(value, kind)
            case Immediate() if kind.is_float:
                return build.number(self._float_bits(operand.value, kind, shift), kind)
            case Constant(bank=int()) | Constant(relocated=True):
                offset = self._sum(at, operand.address, U32)
                word = Expr(Op.CONSTANT, kind if kind.bits >= 32 else types.B32, (offset,), operand.bank)
                return build.typed(word, kind)
            case Label(base=None):
                return Expr(Op.SYMBOL, kind, (), operand.text)
        raise NotModelledError(f"the operand {operand.text}")

    def sign(self, at: int) -> str:
        return getattr(self.form.operands[at], "sign", "")

    def signed(self, at: int, value: Expr) -> Expr:
        """With the operand's bars, minus or tilde."""
        if not self.applies_signs:
            return value
        if getattr(self.form.operands[at], "absolute", False):
            require(value.type.is_float)
            value = value if value.number == 0 else build.node(Op.ABSOLUTE, value)
        sign = self.sign(at)
        require(sign != "~" or not value.type.is_float)
        return build.negate(value) if sign == "-" else build.invert(value) if sign else value

    def value(self, at: int, kind: Type) -> Expr:
        return self.signed(at, self.bare(at, kind))

    def narrow(self, at: int, kind: Type) -> Expr:
        """A value that may be the byte or the half of its operand that a suffix names."""
        operand = self.form.operands[at]
        if isinstance(operand, Immediate) and isinstance(operand.value, float) and not kind.is_float:
            return build.typed(self.value(at, F32), kind)  # packed floats are printed as one
        if kind.bits >= 32 or isinstance(operand, Immediate):
            return self.value(at, kind)
        # A suffix that is a number says how many of the low bits count.
        first = 0 if self.suffixes(at) == (str(kind.bits),) else _PARTS.get(self.suffixes(at), 32)
        require(first + kind.bits <= 32, f"the operand {self.form.operands[at].text}")
        return self.signed(at, build.part(self.bare(at, types.B32), first, kind))

    def positions(self, count: int) -> list[int]:
        """Of all sources."""
        require(len(self.sources) == count, "this number of operands")
        return self.sources

    def word(self, at: int, *choices: str) -> str:
        """An operand that is a mere name, such as a special register."""
        operand = self.operand(at)
        named = isinstance(operand, Special) and not operand.mentions
        require(named and (not choices or operand.text in choices), f"the operand {operand.text}")
        return operand.text

    def values(self, *kinds: Type) -> list[Expr]:
        """All sources."""
        return [self.value(at, kind) for at, kind in zip(self.positions(len(kinds)), kinds, strict=True)]

    def whole(self, at: int) -> int:
        """An immediate that is part of the operation, such as a truth table."""
        self._check_suffixes(at)
        self.operand(at)
        if (value := self.form.immediate(at)) is None:
            raise NotModelledError(f"the operand {self.form.operands[at].text}")
        return value

    def predicate(self, at: int) -> Expr:
        operand = self.operand(at)
        if not isinstance(operand, Predicate):
            raise NotModelledError(f"the operand {operand.text}")
        found = build.TRUE if operand.bit is None else build.register(operand.bit, PRED)
        return build.invert(found) if operand.negated else found

    def test(self, number: int = 0, absent: Expr | None = None) -> Expr:
        """A predicate among the sources. Without `absent`, it must be there."""
        if number < len(self.tests):
            return self.predicate(self.tests[number])
        if absent is None:
            raise NotModelledError("this number of operands")
        return absent

    def _sum(self, at: int, memory: Memory, kind: Type) -> Expr:
        terms = []
        named = [each for each in memory.mentions if each.bracket != "desc"]
        for term, mention in zip(memory.terms, named, strict=True):
            require(set(term.suffixes) <= {"64", "U32"}, f"the operand {memory.text}")
            words = self.form.width(at, mention)
            require(words <= kind.words, "this width")
            own = build.register(term.bit, U64 if words == 2 else U32)
            terms.append(build.convert(build.multiply(own, build.number(term.scale, own.type)), kind))
        terms += [Expr(Op.SYMBOL, kind, (), memory.symbol)] * bool(memory.symbol)
        return build.add(build.number(0, kind), *terms, build.convert(build.number(memory.offset, S32), kind))

    def memory(self, at: int, prefix: str = "") -> Memory:
        self._check_suffixes(at)
        operand = self.operand(at)
        if not isinstance(operand, Memory) or operand.prefix != prefix:
            raise NotModelledError(f"the operand {operand.text}")
        return operand

    def address(self, at: int, kind: Type = U32, prefix: str = "") -> Expr:
        return self._sum(at, self.memory(at, prefix), kind)

    def words(self, at: int, prefix: str = "") -> list[Expr]:
        """Of brackets that hold a vector of registers, and no sum."""
        memory = self.memory(at, prefix)
        require(len(memory.terms) <= 1 and not memory.offset, f"the operand {memory.text}")
        count = self.form.bracket_widths.get(prefix) or self.form.widths.get(at, 1)
        if not memory.terms:
            return [build.number(0)] * count
        return [build.register(memory.terms[0].bit + word, U32) for word in range(count)]

    # Results

    def target(self, kind: Type, number: int = 0) -> Expr | None:
        """None for RZ."""
        require(number < len(self.results), "this number of operands")
        self._check_suffixes(at := self.results[number])
        operand = self.operand(at)
        if not isinstance(operand, Register) or operand.sign or operand.absolute:
            raise NotModelledError(f"the operand {operand.text}")
        return None if operand.bit is None else self._register(at, operand, kind)

    def flag(self, number: int = 0) -> Expr | None:
        """None for PT, and where the text leaves it out."""
        found = self.predicate(self.flags[number]) if number < len(self.flags) else build.TRUE
        require(found.op is Op.REGISTER or found == build.TRUE)
        return found if found.op is Op.REGISTER else None

    def set(self, value: Expr | None, *flags: Expr) -> list[Set]:
        """The result, and those of the predicates in their order. A narrow value gets zeros above it."""
        found = []
        if value is not None:
            value = value if value.type.bits >= 32 else build.join(value, kind=types.B32)
            found.append((self.target(value.type), value))
        found += [(self.flag(number), each) for number, each in enumerate(flags)]
        return [Set(target, each) for target, each in found if target]
