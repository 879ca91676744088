"""What an instruction does with each of its operands, as its meaning tells."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from sassview.sass import registers
from sassview.sass.instruction import Instruction
from sassview.sass.operands import Constant, Immediate, Operand, Predicate, Register
from sassview.sass.semantics import effects, text
from sassview.sass.semantics.effects import (
    Async,
    Atomic,
    Barrier,
    Branch,
    Effect,
    Load,
    Meaning,
    Place,
    Set,
    Store,
)
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import PRED, Type

_WRAPPERS = (Op.PART, Op.JOIN, Op.NEGATE, Op.ABSOLUTE, Op.NOT, Op.SATURATE, Op.FIRST)
_MARKERS = (0x13, 0x17)  # small enough for any field, and no power of two
_LEAVES = (Op.REGISTER, Op.NUMBER, Op.CONSTANT, Op.SPECIAL, Op.SYMBOL)


class Use(NamedTuple):
    """One place of a value in a meaning."""

    leaf: Expr
    effect: Effect
    type: Type  # as it is taken there
    operation: Expr | None = None  # the one that takes it, or for a destination the one that makes it
    argument: int = 0
    place: Place | None = None  # whose address it is part of
    input: str = ""  # the effect's word for it; "when" for a condition


class Usage(NamedTuple):
    """An operand, or one of the registers in its brackets."""

    operand: Operand
    registers: int = 0
    written: bool = False
    bracket: str | None = None  # the word before the brackets that the registers stand in
    uses: tuple[Use, ...] = ()
    table: Expr | None = None  # the operation whose truth table it is


def _walk(node: Expr, use: Use) -> Iterator[Use]:
    if node.op in _LEAVES:
        yield use._replace(leaf=node, type=use.type if use.leaf.op is Op.PART else node.type)
    if node.op is Op.CONSTANT:
        use = use._replace(place=Place(effects.Space.CONSTANT, node.args[0], node.type.bits // 8))
    widens = node.op is Op.CONVERT and (node.args[0].type == PRED or use.operation is not None)
    for at, each in enumerate(node.args):
        inner = use._replace(leaf=node, type=node.type)
        yield from _walk(
            each, inner if widens or node.op in _WRAPPERS else inner._replace(operation=node, argument=at)
        )


def _inputs(effect: Effect) -> Iterator[Use]:
    def walk(tree: Expr | None, place: Place | None = None, word: str = "") -> Iterator[Use]:
        return _walk(tree, Use(tree, effect, tree.type, place=place, input=word)) if tree else iter(())

    for place in effects.places(effect):
        yield from walk(place.address, place=place)
    if isinstance(effect, Load | Atomic | Branch):
        yield from walk(effect.when, word="when")
    if isinstance(effect, Barrier | Async):
        for word, tree in effect.inputs.items():
            yield from walk(tree, word=word)
        return
    match effect:
        case Set():
            trees: tuple[Expr | None, ...] = (effect.value,)
        case Store():
            trees = effect.values
        case Atomic():
            trees = (effect.stored,)
        case Branch():
            trees = (effect.target,)
        case Load():
            trees = ()
        case _:
            trees = tuple(effects.inputs(effect))
    for each in trees:
        yield from walk(each)


def _outputs(effect: Effect) -> Iterator[Use]:
    for target in effects.targets(effect):
        made = effect.value if isinstance(effect, Set) else None
        while made and made.op in (Op.PART, Op.JOIN) and made.args[0].op not in _LEAVES:
            made = made.args[0]
        known = (
            made.type if made and made.type.is_float else effect.type if isinstance(effect, Load) else None
        )
        yield Use(target, effect, known or target.type, made)


def _spells(operand: Immediate, node: Expr) -> bool:
    if node.op is not Op.NUMBER or node.type == PRED:
        return False
    if isinstance(operand.value, int):
        return bool(node.detail == operand.value & node.type.mask)
    if not node.type.is_float:
        return False
    try:
        return math.isclose(abs(float(text.number_text(node).rstrip("fh"))), abs(operand.value), rel_tol=1e-2)
    except ValueError:
        return False


def _is(operand: Operand, use: Use) -> bool:
    if isinstance(operand, Immediate):
        return use.place is None and _spells(operand, use.leaf)
    if isinstance(operand, Constant):
        return use.leaf.op is Op.CONSTANT
    return use.leaf.op in (Op.SPECIAL, Op.SYMBOL) and use.leaf.detail == operand.text


def _with(instruction: Instruction, at: int, operand: str) -> Meaning:
    texts = instruction.operands
    return replace(instruction, operands=(*texts[:at], operand, *texts[at + 1 :])).meaning


def _sources(meaning: Meaning) -> list[Use]:
    return [use for each in meaning.effects for use in _inputs(each)]


def _of_register(instruction: Instruction, at: int, operand: Register | Predicate) -> list[Use]:
    """A meaning leaves out RZ and PT, and does not tell two mentions of a register apart.

    So a register that the instruction does not name is put in the operand's place, and looked for.
    """
    name = re.search(r"(U?[RP])(?:\d+|[ZT])", operand.text)
    assert name is not None
    file = next(each for each in registers.FILES if each.prefix == name[1])
    step, count = (1, file.size) if isinstance(operand, Predicate) else (8, 56)
    named = instruction.reads | instruction.writes
    for free in [each for each in range(0, count, step) if not named & file.span(each, step)][-1:]:
        meaning = _with(instruction, at, operand.text.replace(name[0], file.name(free)))
        found = [
            e
            for e in _sources(meaning)
            if e.leaf.op is Op.REGISTER and e.leaf.registers & file.span(free, step)
        ]
        if found and meaning.unknown == instruction.meaning.unknown:
            return found
    return []


def _of_number(instruction: Instruction, at: int, operand: Immediate) -> Usage:
    """Likewise with another number, since a meaning leaves out a factor of 1 or a term of 0."""
    own = [use for use in _sources(instruction.meaning) if _is(operand, use)]
    if not isinstance(operand.value, int):
        return Usage(operand, uses=tuple(own))
    meaning = _with(instruction, at, hex(marker := _MARKERS[hex(_MARKERS[0]) in instruction.operands]))
    if table := next((e for e in meaning.nodes() if e.op is Op.LOGIC and e.detail == marker), None):
        return Usage(operand, table=table._replace(detail=operand.value & 0xFF))
    found = [
        use._replace(leaf=use.leaf._replace(detail=operand.value & use.leaf.type.mask))
        for use in _sources(meaning)
        if use.leaf.number == marker
    ]
    return Usage(operand, uses=tuple(found or own))


def of(instruction: Instruction) -> list[Usage]:
    """In the order of the text. What the meaning does not tell of has no uses."""
    form, found = instruction.form(), []
    inputs = _sources(instruction.meaning)
    outputs = [use for each in instruction.meaning.effects for use in _outputs(each)]
    mentions = list(form.mentions())
    for at, operand in enumerate(form.operands):
        own = [(held, written) for position, held, written in mentions if position == at]
        is_source = at >= form.destinations
        if isinstance(operand, Immediate):
            found.append(_of_number(instruction, at, operand))
        elif isinstance(operand, Register | Predicate) and not own:
            uses = _of_register(instruction, at, operand) if is_source else []
            found.append(Usage(operand, written=not is_source, uses=tuple(uses)))
        elif isinstance(operand, Constant) or not own:
            found.append(Usage(operand, uses=tuple(use for use in inputs if _is(operand, use))))
        for mention, (held, written) in zip(operand.mentions, own, strict=True):
            uses = [
                e
                for e in (outputs if written else inputs)
                if e.leaf.op is Op.REGISTER and e.leaf.registers & held
            ]
            if not written and sum(bool(each & held) for _, each, is_result in mentions if not is_result) > 1:
                if isinstance(operand, Register | Predicate):
                    uses = _of_register(instruction, at, operand) or uses
                else:
                    uses = [use for use in uses if use.place] or uses
            found.append(Usage(operand, held, written, mention.bracket, tuple(uses)))
    return found
