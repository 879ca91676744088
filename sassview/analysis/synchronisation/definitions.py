"""Follows the registers of a tree back to their writes, which gives a graph of values with no registers."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

from sassview.analysis.dataflow.variables import Variables
from sassview.analysis.registers import stack
from sassview.sass import registers
from sassview.sass.instruction import ALWAYS
from sassview.sass.semantics import build, effects
from sassview.sass.semantics.effects import Load, Set, Space, Store
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import B32, PRED, Type

THREAD, LANE = "SR_TID.X", "SR_LANEID"
_RANK, _RANK_SHIFT = "SR_CgaCtaId", 24  # a shared address has its block's rank in the upper byte
_DEEPEST = 150  # nodes in a chain
_NOT_BY_THREAD = frozenset({Op.SPECIAL, Op.SYMBOL, Op.NEXT, Op.OLD, Op.ELECTED, Op.DIVERGED})


class Source(Enum):
    """Where a value comes from that no operation makes."""

    MERGE = auto()  # any of several writes; `Definitions.merged` has them
    LOAD = auto()  # its argument is the address, and its detail the `Place`
    UNKNOWN = auto()


@dataclass(frozen=True, eq=False)
class Node:
    """A value. Equal computations on equal values are one node."""

    op: Op | Source
    type: Type
    args: tuple["Node", ...] = ()
    detail: Any = None
    tree: Expr | None = None
    by_thread: bool = False  # it follows from numbers and threadIdx.x alone


class Definitions:
    """The graph of one function, which grows as it is asked. It is for one thread."""

    def __init__(self, variables: Variables, *, by_thread: bool = False) -> None:
        """With `by_thread`, a number that does not follow from threadIdx.x is unknown at once."""
        self.by_thread = by_thread
        self.listing, self.flow, self._variables = variables.listing, variables.flow, variables
        self._nodes: dict[Hashable, Node] = {}
        self._results: dict[tuple[int, int], Node] = {}
        self._merges: dict[Node, Sequence[tuple[int, int]]] = {}
        self._depth = 0

    def of(self, row: int, tree: Expr) -> Node:
        """The value of a tree that the row evaluates."""
        if self._depth > _DEEPEST or tree.type.bits > 64:
            return Node(Source.UNKNOWN, tree.type)
        self._depth += 1
        try:
            if tree.op is not Op.REGISTER:
                args = []
                for each in tree.args:
                    args.append(self.of(row, each))
                    is_open = not args[-1].by_thread and args[-1].detail != _RANK
                    if self.by_thread and is_open and (tree.type, each.type) != (PRED, PRED):
                        return Node(Source.UNKNOWN, tree.type)
                return self._node(tree, *args)
            words = [self._before(row, tree.detail + word) for word in range(tree.type.words)]
            halves = (build.register(tree.detail, B32),) * 2
            return self._node(Expr(Op.JOIN, tree.type, halves), *words) if words[1:] else words[0]
        finally:
            self._depth -= 1

    def merged(self, merge: Node) -> list[Node]:
        return [
            self._after(row, bit)
            if self.listing.instructions[row].writes >> bit & 1
            else self._before(row, bit)
            for row, bit in self._merges[merge]
        ]

    def _node(self, tree: Expr, *args: Node) -> Node:
        if tree.op is Op.SHIFT_LEFT and (args[0].detail, args[1].detail) == (_RANK, _RANK_SHIFT):
            return self._node(build.number(0))
        key = tree.op, tree.type, tree.detail, args
        if key not in self._nodes:
            by_thread = all(each.by_thread for each in args) and tree.op not in _NOT_BY_THREAD
            by_thread |= tree.op is Op.SPECIAL and tree.detail in (THREAD, LANE)
            by_thread &= not (tree.op is Op.CONSTANT and not tree.detail)
            self._nodes[key] = Node(tree.op, tree.type, args, tree.detail, tree, by_thread)
        return self._nodes[key]

    def _merge(self, kind: Type, writes: Sequence[tuple[int, int]]) -> Node:
        key = Source.MERGE, *writes
        if key not in self._nodes:
            self._nodes[key] = Node(Source.MERGE, kind)
            self._merges[self._nodes[key]] = writes
        return self._nodes[key]

    def _before(self, row: int, bit: int) -> Node:
        if (writer := self._variables.writer(self.flow.block_at(row), row, bit)) is not None:
            return self._after(writer, bit)
        variable, kind = self._variables.before(row, bit), _type_of(bit)
        reaching = variable.writes if not variable.writes[1:] else self._reaching(row, variable.writes)
        if not reaching or (variable.enters and variable.passed):
            return self._nodes.setdefault(variable, Node(Source.UNKNOWN, kind))
        if reaching[1:] or row == reaching[0]:
            return self._merge(kind, [(each, bit) for each in reaching])
        return self._after(reaching[0], bit)

    def _reaching(self, row: int, writes: Sequence[int]) -> list[int]:
        flow, first = self.flow, self.flow.block_at(row)
        last = {flow.block_at(each): each for each in writes}
        found, pending = [], list(flow.predecessors[first])
        seen = set(pending)
        for block in pending:
            if block in last:
                found.append(last[block])
            else:
                pending += [each for each in flow.predecessors[block] if each not in seen]
                seen.update(flow.predecessors[block])
        return sorted(found)

    def _after(self, row: int, bit: int) -> Node:
        if (row, bit) not in self._results:
            self._results[row, bit] = self._merge(_type_of(bit), [(row, bit)])  # for a loop that leads here
            value, instruction = self._written(row, bit), self.listing.instructions[row]
            if instruction.guard != ALWAYS and self._variables.survives(row, bit):
                guard, old = instruction.meaning.guard, build.register(bit, _type_of(bit))
                choice = Expr(Op.SELECT, old.type, (guard, old, old))
                value = self._node(choice, self.of(row, guard), value, self.of(row, old))
            self._results[row, bit] = value
        return self._results[row, bit]

    def _written(self, row: int, bit: int) -> Node:
        instruction = self.listing.instructions[row]
        for effect in instruction.meaning.effects:
            if not any(each.registers >> bit & 1 for each in effects.targets(effect)):
                continue
            if isinstance(effect, Set):
                whole = effect.value.type.words == 1
                part = Expr(Op.PART, B32, (effect.value,), 32 * (bit - effect.target.detail))
                return self.of(row, effect.value if whole else part)
            if isinstance(effect, Load):
                word = bit - min(registers.bits(instruction.writes))
                if instruction.spill and (offset := stack.offset_of(instruction)) is not None:
                    if stores := self._spilled.get(offset + 4 * word):
                        return self._merge(B32, stores)
                elif not word:
                    address = self.of(row, effect.place.address)
                    in_table = address.by_thread and (effect.place.space, effect.place.size) == (
                        Space.SHARED,
                        1,
                    )
                    return Node(Source.LOAD, B32, (address,), effect.place, by_thread=in_table)
        return Node(Source.UNKNOWN, _type_of(bit))

    @cached_property
    def _spilled(self) -> dict[int, list[tuple[int, int]]]:
        """By the offset of a word on the stack, the rows and registers that are spilled to it."""
        found = defaultdict(list)
        for row, each in enumerate(self.listing.instructions):
            if each.spill and (offset := stack.offset_of(each)) is not None:
                for store in (effect for effect in each.meaning.effects if isinstance(effect, Store)):
                    words = [part for value in store.values for part in build.parts(value, B32)]
                    for at, word in enumerate(words):
                        found[offset + 4 * at].append((row, word))
        return {
            at: [(row, word.detail) for row, word in stores]
            for at, stores in found.items()
            if all(word.op is Op.REGISTER for _, word in stores)
        }


def _type_of(bit: int) -> Type:
    return PRED if registers.PREDICATES >> bit & 1 else B32
