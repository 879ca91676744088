"""What an instruction does with each of its operands, as its meaning tells."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from sassview.sass import registers
from sassview.sass.instruction import Instruction
from sassview.sass.operands import Constant, Immediate, Operand
from sassview.sass.semantics import effects, text
from sassview.sass.semantics.effects import Async, Atomic, Barrier, Branch, Effect, Load, Place, Set, Store
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import PRED, Type

_WRAPPERS = (Op.PART, Op.JOIN, Op.NEGATE, Op.ABSOLUTE, Op.NOT, Op.SATURATE, Op.FIRST)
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
    def walk(tree: Expr | None, **how: object) -> Iterator[Use]:
        return _walk(tree, Use(tree, effect, tree.type, **how)) if tree else iter(())  # type: ignore[arg-type]

    for place in effects.places(effect):
        yield from walk(place.address, place=place)
    if isinstance(effect, Load | Atomic | Branch):
        yield from walk(effect.when, input="when")
    if isinstance(effect, Barrier | Async):
        for word, tree in effect.inputs.items():
            yield from walk(tree, input=word)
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


def of(instruction: Instruction) -> list[Usage]:
    """In the order of the text. What the instruction ignores, such as RZ, has no uses."""
    form, found = instruction.form(), []
    inputs = [use for each in instruction.meaning.effects for use in _inputs(each)]
    outputs = [use for each in instruction.meaning.effects for use in _outputs(each)]
    tables = [node for node in instruction.meaning.nodes() if node.op is Op.LOGIC]
    mentions = list(form.mentions())
    numbers = [at for at, each in enumerate(form.operands) if isinstance(each, Immediate)]
    for at, operand in enumerate(form.operands):
        own = [(held, written) for position, held, written in mentions if position == at]
        if isinstance(operand, Constant) or not own:
            uses, table = [use for use in inputs if not use.leaf.registers and _is(operand, use)], None
            if at in numbers and at >= form.values[-1:][0] - (len(tables) > 1):
                table = next((each for each in tables if each.detail == form.immediate(at)), None)
            found.append(Usage(operand, 0, at < form.destinations, None, () if table else tuple(uses), table))
        for mention, (held, written) in zip(operand.mentions, own, strict=True):
            pool = outputs if written else inputs
            uses = [use for use in pool if use.leaf.op is Op.REGISTER and use.leaf.registers & held]
            addressing = [use for use in uses if (use.place is not None) == (mention.bracket is not None)]
            found.append(
                Usage(operand, held & ~registers.CC.mask, written, mention.bracket, tuple(addressing or uses))
            )
    return found


def _is(operand: Operand, use: Use) -> bool:
    if isinstance(operand, Immediate):
        return use.place is None and _spells(operand, use.leaf)
    if isinstance(operand, Constant):
        return use.leaf.op is Op.CONSTANT
    return use.leaf.op in (Op.SPECIAL, Op.SYMBOL) and use.leaf.detail == operand.text
