"""The few values that an address or a condition can have, for each warp and each stage of a pipeline.

A node's value is a list of cases. A case says which choices lead to it: the warp, the value of each merge,
and the outcome of each unknown test. Only cases with the same choices are combined, so
`stage + 1 == 4 ? 0 : stage + 1` stays below 4. A merge with too many values becomes a start plus an unknown
number of steps.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from sassview.analysis.synchronisation import amounts
from sassview.analysis.synchronisation.amounts import Amount, unknown
from sassview.analysis.synchronisation.definitions import LANE, THREAD, Definitions, Node, Source
from sassview.sass import registers
from sassview.sass.numbers import operations
from sassview.sass.semantics import build
from sassview.sass.semantics.effects import Space, Store
from sassview.sass.semantics.entry import Action
from sassview.sass.semantics.tree import Expr, Op
from sassview.sass.semantics.types import B8, PRED
from sassview.toolchain.cancel import checkpoint

WARP, LANES = "warp", 32
_MOST_STAGES, _MOST_OPEN, _MOST_CASES, _MOST_PAIRS, _MOST_NODES = 32, 4, 256, 4096, 20_000
_ACROSS_LANES = (Op.SHUFFLE, Op.FIRST, Op.VOTE)
Choices = Mapping[Hashable, object]
Literal = Callable[[int, int, int], int | None]  # of a bank, an offset and a size


class Case(NamedTuple):
    """One value, and the choices that give it."""

    choices: Choices
    amount: Amount

    def warps(self, everyone: int) -> int:
        """The mask of those that may have it."""
        warp = self.choices.get(WARP)
        return 1 << warp if isinstance(warp, int) else everyone


class Loaded(NamedTuple):
    """The unknown that a word of shared memory holds."""

    address: int


def _combined(args: Sequence[Sequence[Case]]) -> list[tuple[Choices, tuple[Amount, ...]]] | None:
    """None if there are too many."""
    found: list[tuple[Choices, tuple[Amount, ...]]] = [({}, ())]
    for cases in args:
        if len(found) * len(cases) > _MOST_PAIRS:
            cases = [Case({}, each) for each in dict.fromkeys(case.amount for case in cases)]
        if len(found) * len(cases) > _MOST_PAIRS:
            return None
        found = [
            (both, (*values, amount))
            for made, values in found
            for choices, amount in cases
            if made.items() <= (both := {**made, **choices}).items()
        ]
    return found


def _outcomes(test: Sequence[Case], wanted: bool) -> list[Case]:
    """The cases in which some lane may find a test so."""
    return [
        Case({**choices, amount.terms: wanted ^ amount.lanes[0]} if amount.terms else choices, amount)
        for choices, amount in test
        if amount.terms or wanted in amount.lanes
    ]


def _widened(node: Node, values: Iterable[Amount]) -> Amount:
    """A start and steps that reach all of the values."""
    values = list(values)
    shared = frozenset.intersection(*(each.terms for each in values))
    numbers = {number for each in values for number in each.lanes}
    factors = (factor for each in values for _, factor in each.terms - shared)
    least = min(numbers)
    step = math.gcd(*(each - least for each in numbers), *factors, node.type.mask + 1)
    own = frozenset(each for each in shared if each[0] is not node)
    return Amount((least if step > 1 else 0,), own | {(node, step)})


def _across_lanes(node: Node, value: Amount) -> Amount:
    if node.op is Op.VOTE:
        return value if node.detail in ("all", "any") and value.number is not None else unknown(node)
    source = node.args[-1]
    from_first = source.op is Op.SOURCE_LANE and (source.detail, source.args[0].detail) == ("idx", 0)
    return Amount(value.lanes[:1], value.terms) if from_first or not value.lanes[1:] else unknown(node)


class PossibleValues:
    """Of one function. It is for one thread."""

    def __init__(self, definitions: Definitions, warps: int, literal: Literal) -> None:
        self.definitions, self._warps, self._literal = definitions, warps, literal
        self._by_thread = definitions.by_thread
        self._cases: dict[Node, list[Case]] = {}
        self._merged = defaultdict[Node, dict[tuple[object, Amount], None]](dict)
        self._results = defaultdict[Node, dict[tuple[Amount, ...], list[Amount]]](dict)
        self._wide: dict[Node, Amount] = {}

    def where_it_runs(self, row: int, tree: Expr, warps: int) -> list[Amount]:
        """The tree's values in the lanes that the row's guard lets through, for a mask of warps."""
        guard = self.of(row, self.definitions.listing.instructions[row].meaning.guard)
        tests, cases = (
            [each for each in found if each.warps(warps) & warps] for found in (guard, self.of(row, tree))
        )
        both = _combined([_outcomes(tests, True), cases])
        found: dict[Amount, None] = {}
        for _, (test, value) in both or [({}, (unknown(row), each.amount)) for each in cases]:
            chosen = test.lanes[1:] and value.lanes[1:] and not test.terms
            lanes = [each for at, each in enumerate(value.lanes) if not chosen or test.lanes[at]]
            found.update(dict.fromkeys(Amount((each,), value.terms) for each in lanes))
        return list(found)

    def of(self, row: int, tree: Expr) -> list[Case]:
        return self.of_node(self.definitions.of(row, tree))

    def of_node(self, root: Node) -> list[Case]:
        inputs = self._new_nodes(root)
        stale, users = set(inputs), defaultdict(list)
        for node, args in inputs.items():
            for each in args:
                users[each].append(node)
        while stale:
            for node, args in inputs.items():
                if node in stale:
                    checkpoint()
                    stale.remove(node)
                    if (cases := self._evaluated(node, args)) != self._cases[node]:
                        self._cases[node] = cases
                        stale.update(users[node])
        return self._cases[root]

    def _new_nodes(self, root: Node) -> dict[Node, Sequence[Node]]:
        """With their inputs, each after those as far as loops allow."""
        found: dict[Node, Sequence[Node]] = {}
        pending: list[tuple[Node, Sequence[Node] | None]] = [(root, None)]
        while pending:
            node, args = pending.pop()
            if args is not None:
                found[node] = args
            elif node in self._cases:
                continue
            elif not self._is_followed(node):
                self._cases[node] = [Case({}, unknown(node))]
            else:
                self._cases[node] = []
                args = self.definitions.merged(node) if node.op is Source.MERGE else node.args
                pending += [(node, args), *((each, None) for each in args)]
        return found

    def _is_followed(self, node: Node) -> bool:
        if node.op is Source.UNKNOWN or len(self._cases) > _MOST_NODES:
            return False
        if node.op is Source.LOAD and node.detail.space is not Space.SHARED:  # its address tells nothing
            return False
        if self._by_thread:
            return node.by_thread or (bool(node.args) and all(each.type == PRED for each in node.args))
        return node.by_thread or not (node.type.is_float or any(each.type.is_float for each in node.args))

    def _evaluated(self, node: Node, args: Sequence[Node]) -> list[Case]:
        inputs = [self._cases[each] for each in args]
        if node.op is Source.MERGE:
            return self._merge(node, [case for cases in inputs for case in cases])
        if node.op is Op.NUMBER:
            return [Case({}, Amount((node.detail,)))]
        if node.op is Op.SPECIAL and node.detail in (THREAD, LANE):
            warps = range(self._warps if node.detail == THREAD else 1)
            return [
                Case(
                    {WARP: at} if node.detail == THREAD else {},
                    Amount(tuple(range(LANES * at, LANES * at + LANES))),
                )
                for at in warps
            ]
        cases = self._select(node, *inputs) if node.op is Op.SELECT else self._apply(node, inputs)
        if cases is None:
            return [Case({}, unknown(node))]
        values = dict.fromkeys(each.amount for each in cases)
        if len(values) > _MOST_CASES:
            return [Case({}, _widened(node, values))]
        return [Case({}, each) for each in values] if len(values) == 1 or len(cases) > _MOST_CASES else cases

    def _select(self, node: Node, test: list[Case], *arms: list[Case]) -> list[Case] | None:
        if any(each.amount.lanes[1:] for each in test):
            return self._apply(node, [test, *arms])
        found = []
        for wanted, arm in zip((True, False), arms, strict=True):
            if (both := _combined([_outcomes(test, wanted), arm])) is None:
                return None
            found += [Case(choices, values[1]) for choices, values in both]
        return found

    def _apply(self, node: Node, inputs: list[list[Case]]) -> list[Case] | None:
        if node.op in _ACROSS_LANES:
            inputs = inputs[:1]
        if not inputs or (combined := _combined(inputs)) is None:
            return None
        # A loop's node is worked out again whenever an input gains a case.
        results = self._results[node] if node.op in operations.PER_THREAD else {}
        distinct = list(dict.fromkeys(args for _, args in combined if args not in results))
        numbers = [
            args
            for args in distinct
            if node.op in operations.PER_THREAD and not any(each.terms for each in args)
        ]
        results |= {
            args: [each]
            for args, each in zip(numbers, amounts.computed(node, numbers) if numbers else (), strict=True)
        }
        results |= {args: self._other(node, args) for args in distinct if args not in results}
        return [
            Case({**choices, node: each} if results[args][1:] else choices, each)
            for choices, args in combined
            for each in results[args]
        ]

    def _other(self, node: Node, args: Sequence[Amount]) -> list[Amount]:
        first = args[0]
        if node.op in _ACROSS_LANES:
            return [_across_lanes(node, first)]
        if node.op is Op.CONSTANT and first.number is not None:
            literal = self._literal(node.detail, first.number, node.type.bits // 8)
            return [unknown(node) if literal is None else Amount((literal,))]
        if node.op is Source.LOAD and first.number is not None and node.detail.space is Space.SHARED:
            stored = self._stored_byte(first.number) if node.by_thread and self._by_thread else None
            return list(stored or [unknown(Loaded(first.number))])
        if node.op is Op.SELECT:
            return list(args[1:])
        return amounts.applied(node, args) if node.op in operations.PER_THREAD else [unknown(node)]

    @cached_property
    def _fixed_stores(self) -> list[tuple[int, Store, int]]:
        """The row, the store and the shared address of each that always writes the same place."""
        return [
            (row, store, cases[0].amount.number)
            for row, instruction in enumerate(self.definitions.listing.instructions)
            if instruction.does(Action.STORE, Space.SHARED)
            and not any(
                registers.GPR.mask >> term.bit & 1 for each in instruction.addresses for term in each.terms
            )
            for store in instruction.meaning.effects
            if isinstance(store, Store) and (node := self.definitions.of(row, store.place.address)).by_thread
            if len(cases := self.of_node(node)) == 1 and cases[0].amount.number is not None
        ]

    def _stored_byte(self, address: int) -> list[Amount]:
        """Triton tells each warp its role by a table of bytes in shared memory."""
        found = []
        for row, store, start in self._fixed_stores:
            if start <= address < start + store.place.size:
                each = [byte for value in store.values for byte in build.parts(value, B8)]
                found += [case.amount for case in self.of(row, each[address - start])]
        return found

    def _merge(self, node: Node, cases: list[Case]) -> list[Case]:
        seen = self._merged[node]
        if node not in self._wide:
            seen.update(dict.fromkeys((each.choices.get(WARP), each.amount) for each in cases))
            values = dict.fromkeys(amount for _, amount in seen)
            warps = {warp for warp, _ in seen}
            if len(warps) == len(seen) and None not in warps:
                return [Case({WARP: warp}, amount) for warp, amount in seen]
            if len(values) <= _MOST_STAGES and len({each.terms for each in values}) <= _MOST_OPEN:
                return [Case({node: each} if len(values) > 1 else {}, each) for each in values]
            self._wide[node] = _widened(node, values)
        elif cases:  # the start stays, so that this ends
            start = self._wide[node].lanes
            wide = _widened(node, [self._wide[node], *(each.amount for each in cases)])
            steps = dict(wide.terms)[node], dict(self._wide[node].terms)[node]
            terms = frozenset(each for each in wide.terms if each[0] is not node) | {(node, min(steps))}
            self._wide[node] = Amount(start if min(steps) > 1 else (0,), terms)
        return [Case({}, self._wide[node])]
