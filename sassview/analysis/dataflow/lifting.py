"""Each row's meaning over the values that it reads. A row is lifted when it is first asked for."""

import bisect
import functools
from collections.abc import Iterator
from typing import NamedTuple

from sassview.analysis.dataflow import arguments, idioms, simplify, straight, terms, wide
from sassview.analysis.dataflow.values import Value, look
from sassview.analysis.dataflow.variables import Variable, Variables
from sassview.sass import control, registers
from sassview.sass.instruction import ALWAYS, NEVER, Flow, Instruction
from sassview.sass.semantics import build, effects, types
from sassview.sass.semantics.effects import Atomic, Effect, Load, Meaning, Opaque, Set
from sassview.sass.semantics.tree import LANE_OPS, WARP_OPS, Expr, Op
from sassview.sass.semantics.types import B32, PRED, Type
from sassview.toolchain.cancel import checkpoint

ENTERING = -1  # the row of a value that is in its register when its block starts
_STEADY = ("SR_TID", "SR_CTAID", "SR_NTID", "SR_LANEID", "SR_Cga", "SR_SWIN", "SR_LWIN", "SR_SMEMSZ")
_UNIFORM_SPECIALS = ("SR_CTAID", "SR_NTID", "SR_Cga", "SR_SWIN", "SR_SMEMSZ")
_UNIFORM_REGISTERS, _MOST_FOR_UNIFORM = registers.UGPR.mask | registers.UPRED.mask, 64


class Lifted(NamedTuple):
    """One row. Its effects have values for registers."""

    guard: Expr
    results: tuple[Value, ...]  # those that depend only on their trees, and so can be computed anywhere
    effects: tuple[Effect, ...]
    words: dict[int, Value]  # all that it writes, by register
    merges: bool = False  # whether some result's tree chooses between a new value and the register's old one
    held: tuple[Value, ...] = ()  # those that must be in their own registers here
    otherwise: Expr | None = None  # the number that a guarded load leaves in its registers
    operands: tuple[Expr, ...] = ()  # of a call to outside, or of an instruction that is not modelled


def _stays(node: Expr) -> bool:
    """Whether it has another value at another row, even with the same arguments."""
    if node.op is Op.SPECIAL:
        return not (node.detail.startswith(_STEADY) or node.detail.endswith("MASK"))
    return node.op in WARP_OPS or node.op in LANE_OPS or node.op in (Op.BARRIER_RESULT, Op.NEXT)


def kind_of(bit: int) -> Type:
    return PRED if registers.PREDICATES >> bit & 1 else B32


def closed(tree: Expr) -> Expr:
    """A fixed tree without any values in it."""
    return simplify.rewritten(tree, lambda leaf: closed(leaf.detail.tree), Op.VALUE)


class Lifter:
    """Not for two threads at once."""

    def __init__(self, variables: Variables) -> None:
        self.variables, self.listing = variables, variables.listing
        self.flow, self.life = variables.flow, variables.life
        self.outside_calls = frozenset(self.flow.abi_calls)
        approximating = (each for each in set(self.listing.instructions) if each.opcode == "MUFU")
        self.functions = frozenset(name for each in approximating for name in each.modifiers)
        self.no_idioms: set[tuple[Value, ...]] = set()  # pairs of words that were searched for one
        self._rows: dict[int, Lifted] = {}
        self._entering: dict[tuple[int, int], Value] = {}
        self._blocks: dict[Value, int] = {}  # of the entering values
        self._writers: dict[tuple[int, int], list[int]] = {}

    def row(self, row: int) -> Lifted:
        """What it reads is lifted first, and without recursion, since such chains can be long."""
        if row not in self._rows:
            pending, begun = [(row, self._sources(row))], {row}
            while pending:
                checkpoint()
                at, sources = pending[-1]
                source = next(
                    (each for each in sources if each not in self._rows and each not in begun), None
                )
                if source is None:
                    self._rows[pending.pop()[0]] = self._lift(at)
                else:
                    begun.add(source)
                    pending.append((source, self._sources(source)))
        return self._rows[row]

    def writer(self, block: int, row: int, bit: int) -> int | None:
        """The last row of the block before this one that writes the register."""
        if (block, bit) not in self._writers:
            code, writes = self.listing.instructions, self.life.writes
            rows = self.variables.touches(block, bit)
            self._writers[block, bit] = [
                at for at in rows if writes[at] >> bit & 1 and code[at].guard != NEVER
            ]
        rows = self._writers[block, bit]
        return rows[at - 1] if (at := bisect.bisect_left(rows, row)) else None

    def read(self, block: int, row: int, bit: int) -> Value:
        """What a register holds before a row, which may be the one after the block's end."""
        writer = self.writer(block, row, bit)
        return self._enter(block, bit) if writer is None else self.row(writer).words[bit]

    def block_of(self, value: Value) -> int:
        if value.row != ENTERING:
            return self.flow.block_at(value.row)
        return self._blocks.get(value.words[0] if value.words else value, -1)

    def variable(self, word: Value) -> Variable:
        if word.row == ENTERING:
            return self.variables.before(self.flow.blocks[self._blocks[word]].start, word.bit)
        return self.variables.after(word.row, word.bit)

    def _only_write(self, variable: Variable) -> int | None:
        """The row whose result other blocks see. Rows of several blocks must all write the same number."""
        code = self.listing.instructions
        if variable.enters or self.flow.unknown_jumps or code[variable.first].flow is Flow.CALL:
            return None
        first, *others = variable.writes
        if others and self.flow.block_at(first) == self.flow.block_at(last := others[-1]):
            return None if code[last].guard == NEVER or code[last].flow is Flow.CALL else last
        if others:
            trees = (self.listing.instructions[at].meaning.value_of(variable.bit) for at in variable.writes)
            tree = next(trees)
            if tree is None or tree.op is not Op.NUMBER or tree.type.words > 1:
                return None
            if any(each is None or each.type.words > 1 or each.number != tree.number for each in trees):
                return None
            return next((at for at in variable.writes if not self.variables.survives(at, variable.bit)), None)
        return None if self.listing.instructions[first].guard == NEVER else first

    def is_fixed(self, variable: Variable) -> bool:
        """Whether other blocks write out its value in place of its name."""
        row = None if variable.passed else self._only_write(variable)
        return row is not None and self.row(row).words[variable.bit].fixed

    def _needs(self, row: int) -> int:
        instruction, life = self.listing.instructions[row], self.life
        may_keep = instruction.guard != ALWAYS or instruction.flow is Flow.CALL or instruction.doubt
        return instruction.reads | life.reads[row] | (life.writes[row] if may_keep else 0)

    def _sources(self, row: int) -> Iterator[int]:
        block = self.flow.block_at(row)
        for bit in registers.bits(self._needs(row)):
            writer = self.writer(block, row, bit)
            if writer is None and (block, bit) not in self._entering:
                writer = self._only_write(self.variables.before(row, bit))
            if writer is not None:
                yield writer

    def _enter(self, block: int, bit: int) -> Value:
        if (block, bit) not in self._entering:
            start = self.flow.blocks[block].start
            row = self._only_write(self.variables.before(start, bit))
            if row is None or not (
                self.life.before[start] >> bit & 1 and self.variables.is_needed(bit, block)
            ):
                value = Value(ENTERING, bit, kind_of(bit))
            elif (origin := self.row(row).words[bit]).fixed:
                value = Value(ENTERING, bit, origin.type, closed(origin.leaf()))
            else:
                value = origin.stand_in(ENTERING)
            self._entering[block, bit], self._blocks[value] = value, block
        return self._entering[block, bit]

    def is_uniform(self, tree: Expr) -> bool:
        """Whether all lanes that run its row are known to have the same value."""
        pending, seen = [tree], set[Value]()
        for node in pending:
            if node.op is Op.SPECIAL and not node.detail.startswith(_UNIFORM_SPECIALS):
                return False
            if node.op is not Op.VALUE:
                pending += node.args
            elif (value := node.detail) not in seen and not _UNIFORM_REGISTERS >> max(0, value.bit) & 1:
                seen.add(value)
                if len(seen) > _MOST_FOR_UNIFORM:
                    return False
                if value.tree is not None:
                    pending.append(value.tree)
                elif value.origin is not None and not self.flow.loop_depth(self.block_of(value.origin)):
                    pending.append(value.origin.leaf())  # lanes may leave a loop at different trips
                else:
                    return False
        return True

    def unexplained(self, row: int) -> list[Value]:
        """The results that no tree gives, and that later rows may read."""
        words, live = self.row(row).words, self.life.after[row]
        if row in self.outside_calls:
            return [words[bit] for bit in arguments.results(self.variables, row) if bit in words]
        return [each for bit, each in sorted(words.items()) if live >> bit & 1 and each.tree is None]

    def _lift(self, row: int) -> Lifted:
        checkpoint()
        return _Row(self, row).lifted()


class _Row:
    def __init__(self, lifter: Lifter, row: int) -> None:
        self.lifter, self.row, self.block = lifter, row, lifter.flow.block_at(row)
        self.instruction = lifter.listing.instructions[row]
        self.words: dict[int, Value] = {}
        self.guard = build.TRUE

    def _read(self, bit: int) -> Value:
        return self.lifter.read(self.block, self.row, bit)

    def _recognise(self, tree: Expr) -> Expr | None:
        return idioms.recognised(
            tree, lambda value: self.lifter.block_of(value) == self.block, self.lifter.functions
        )

    def _operand(self, register: Expr) -> Expr:
        words = [self._read(register.detail + at) for at in range(register.type.words)]
        found = straight.operand(words)
        is_computed = look(found).op is Op.JOIN and len(words) == 2 and all(each.tree for each in words)
        if not is_computed or (pair := tuple(words)) in self.lifter.no_idioms:
            return found
        if not (meant := self._recognise(look(found))):
            self.lifter.no_idioms.add(pair)
            return found
        whole = found.detail if found.op is Op.VALUE else wide.paired(words[0], words[1], found)
        whole.tree = terms.typed(meant, whole.type)
        return whole.leaf()

    def _value(self, tree: Expr) -> Expr:
        return simplify.rewritten(tree, self._operand, Op.REGISTER)

    def _write(self, target: Expr, tree: Expr | None = None) -> Value:
        kind = target.type if target.type == PRED else types.untyped(target.type.bits)
        whole = Value(self.row, target.detail, tree.type if tree else kind, tree)
        self.words.update(enumerate(straight.split(whole), target.detail))
        return whole

    def _target(self, target: Expr) -> Expr:
        return self._write(target).leaf(target.type) if target.op is Op.REGISTER else target

    def _kept(self, written: int) -> list[int]:
        if self.instruction.guard == ALWAYS:
            return []
        return [bit for bit in registers.bits(written) if self.lifter.variables.survives(self.row, bit)]

    def _plain(self, effect: Effect) -> Expr | None:
        """The tree of a result that depends on nothing else."""
        if (
            not isinstance(effect, Set)
            or effect.target.op is not Op.REGISTER
            or self.instruction.meaning.unknown
        ):
            return None
        if effect.value.op is Op.FIRST:  # of a value that all lanes share, that is a copy
            tree = self._value(effect.value.args[0])
            return tree if self.lifter.is_uniform(tree) and self.lifter.is_uniform(self.guard) else None
        return None if any(map(_stays, effect.value.nodes())) else self._value(effect.value)

    def _result(self, target: Expr, tree: Expr) -> Value:
        meant = self._recognise(tree)
        if self._kept(target.registers):
            old = self._operand(target)
            tree = terms.select(self.guard, tree, old)
            meant = self._recognise(tree) or (meant and terms.select(self.guard, meant, old))
        result = self._write(target, tree)
        result.tree = meant or tree
        return result

    def _effect(self, effect: Effect) -> Effect:
        if isinstance(effect, Atomic):  # its operands say it all
            effect = effect._replace(stored=Expr(Op.OLD, effect.stored.type), when=None)
        found = effects.mapped(effect, self._value, self._target)
        if (
            isinstance(effect, Load)
            and effect.type.kind == "u"
            and not self._kept(self.lifter.life.writes[self.row])
        ):
            for word in self.words.values():
                word.bound = min(word.bound, effect.type.mask)
        return found

    def lifted(self) -> Lifted:
        lifter, row = self.lifter, self.row
        if self.instruction.guard == NEVER:
            return Lifted(build.FALSE, (), (), {})
        meaning, life = with_addresses(lifter, row), lifter.life
        if meaning.guard != build.TRUE:
            self.guard = self._value(meaning.guard)
        results, others, plain = list[Value](), list[Effect](), 0
        for each in [
            one for one in meaning.effects if not _is_unused(one, life.after[row])
        ] or meaning.effects:
            if (tree := self._plain(each)) is not None and isinstance(each, Set):
                results.append(self._result(each.target, tree))
                plain |= each.target.registers
            else:
                others.append(self._effect(each))
        for bit in registers.bits(life.writes[row]):
            self.words.setdefault(bit, Value(row, bit, kind_of(bit)))
        held, merges = tuple(map(self._read, self._kept(life.writes[row] & ~plain))), bool(self._kept(plain))
        return self._with_unseen(
            Lifted(self.guard, tuple(results), tuple(others), self.words, merges, held), meaning
        )

    def _arguments(self) -> tuple[Expr, ...]:
        """Two words are one argument if the signature says so, or if they were made as one."""
        pending = [list(map(self._read, each)) for each in arguments.of_call(self.lifter.variables, self.row)]
        found = []
        while pending:
            words = pending.pop(0)
            if pending and len(words) == 1 and not words[0].bit % 2 and pending[0][0].bit == words[0].bit + 1:
                whole = look(straight.operand([*words, *pending[0]]))
                if whole.op not in (Op.JOIN, Op.NUMBER) and not terms.is_extension(whole):
                    words += pending.pop(0)
            found.append(straight.operand(words))
        return tuple(found)

    def _with_unseen(self, found: Lifted, meaning: Meaning) -> Lifted:
        """Adds what the effects do not tell: a call's arguments, an unknown instruction's operands."""
        instruction, life, row = self.instruction, self.lifter.life, self.row
        if row in self.lifter.outside_calls:
            kept = life.writes[row] & life.before[row] & life.after[row] if instruction.conditional else 0
            return found._replace(
                operands=self._arguments(), held=tuple(map(self._read, registers.bits(kept)))
            )
        if instruction.flow is Flow.CALL and row not in self.lifter.flow.jumps:
            passed = (
                life.reads[row] & ~instruction.reads | life.writes[row] & life.after[row]
            ) & life.before[row]
            return found._replace(held=tuple(map(self._read, registers.bits(passed))))
        if meaning.unknown and all(isinstance(each, Opaque) for each in found.effects):
            named = instruction.reads & ~meaning.guard.registers
            unsure = life.writes[row] & life.before[row] & life.after[row] if instruction.doubt else 0
            operands = tuple(straight.word(self._read(bit)) for bit in registers.bits(named))
            return found._replace(
                operands=operands, held=(*found.held, *map(self._read, registers.bits(unsure)))
            )
        olds = {look(each.leaf()).number for each in found.held}
        if len(olds) == 1 and None not in olds and [type(each) for each in found.effects] == [Load]:
            return found._replace(held=(), otherwise=build.number(olds.pop() or 0, B32))
        return found


def _is_unused(effect: Effect, live: int) -> bool:
    return isinstance(effect, Set) and effect.target.op is Op.REGISTER and not effect.target.registers & live


@functools.lru_cache(maxsize=1 << 14)
def _names_next(instruction: Instruction) -> bool:
    return any(each.op is Op.NEXT for each in instruction.meaning.nodes())


def with_addresses(lifter: Lifter, row: int) -> Meaning:
    """The row's meaning, with the address of the following instruction as a number."""
    listing = lifter.listing
    meaning = listing.instructions[row].meaning
    if not _names_next(listing.instructions[row]):
        return meaning
    following = listing.addresses[row] + control.instruction_size(listing.sm)

    def placed(tree: Expr) -> Expr:
        return simplify.rewritten(tree, lambda node: build.number(following, node.type), Op.NEXT)

    return meaning._replace(
        effects=tuple(effects.mapped(each, placed, lambda x: x) for each in meaning.effects)
    )


def trees(lifted: Lifted) -> Iterator[tuple[Expr, bool]]:
    """What its effects evaluate, each with whether it is an address."""
    if lifted.effects:
        yield lifted.guard, False
    for each in lifted.effects:
        places = effects.places(each)
        yield from ((tree, at < len(places)) for at, tree in enumerate(effects.inputs(each)))
        if isinstance(each, Atomic):
            yield from ((tree, False) for tree in each.operands)
    yield from ((tree, False) for tree in lifted.operands)
