"""The numbers in terms, for one thread or for many at once. What is not known is None."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from sassview.analysis.crash.chain import Chain
from sassview.analysis.crash.snapshot import Snapshot
from sassview.analysis.crash.terms import Role, Term, signed
from sassview.sass.numbers import formats, operations
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics import types
from sassview.sass.semantics.tree import Op

_MOST_LOADS = _MOST_TRIPS = 1 << 16
_WRAPPED = -(1 << 30)  # a product below it is taken to have wrapped, and not to be negative
_PRODUCTS = Op.MULTIPLY, Op.MULTIPLY_WIDE


def _array(number: int, term: Term) -> Array:
    kind = term.node.type if term.bits == 1 else types.integer(term.bits, False)
    return formats.constant(number & kind.mask, kind)


class Reading:
    """`chain` has the registers of the snapshot's thread. With `indices` it is of other threads."""

    def __init__(
        self,
        snapshot: Snapshot,
        chain: Chain | None = None,
        indices: Mapping[str, Array] | None = None,
        constants: Mapping[int, int] | None = None,
    ) -> None:
        self.snapshot, self._chain, self.constants = snapshot, chain, dict(constants or snapshot.constants)
        own = (
            {"SR_LANEID": snapshot.lane, **snapshot.specials}
            if snapshot.lane >= 0
            else dict(snapshot.specials)
        )
        for at, axis in enumerate("XYZ"):
            own |= {f"SR_TID.{axis}": snapshot.thread[at], f"SR_CTAID.{axis}": snapshot.block[at]}
        self._indices = {name: np.array([each], np.uint32) for name, each in own.items() if each >= 0}
        self._indices |= {name: each.astype(np.uint32) for name, each in (indices or {}).items()}
        self._known: dict[Term, Array | None] = {}
        self.inferred: dict[Term, int] = {}  # worked back from a result

    def of_others(self, indices: Mapping[str, Array]) -> "Reading":
        """Those indices that are not given stay this thread's."""
        found = Reading(self.snapshot, None, indices, self.constants)
        if "SR_LANEID" not in indices and any(name.startswith("SR_TID") for name in indices):
            found._indices.pop("SR_LANEID", None)
        return found

    def bits(self, term: Term) -> Array | None:
        if term not in self._known:
            self._known[term] = None
            with np.errstate(all="ignore"):
                self._known[term] = self._value(term)
        return self._known[term]

    def number(self, term: Term | None) -> int | None:
        """Unsigned."""
        found = None if term is None or term.bits > 64 else self.bits(term)
        return None if found is None else int(found[0])

    def signed(self, term: Term) -> int | None:
        return None if (found := self.number(term)) is None else signed(found, term.bits)

    def _held(self, term: Term) -> Array | None:
        if self._chain is None or not term.holders or term.bits > 64:
            return None
        words = [
            (self._chain.after if after else self._chain.before)(row, bit) for row, bit, after in term.holders
        ]
        return None if None in words else _array(sum((n or 0) << 32 * at for at, n in enumerate(words)), term)

    def _value(self, term: Term) -> Array | None:
        match term.role:
            case Role.STEP:
                return found if (found := self._computed(term)) is not None else self._held(term)
            case Role.SHARED:
                return _array(term.node.detail, term)
            case Role.INDEX:
                return self._indices.get(term.node.detail, self._held(term))
            case Role.PARAMETER | Role.SIZE:
                return found if (found := self._constant(term)) is not None else self._held(term)
            case Role.LOADED:
                return found if (found := self._held(term)) is not None else self._loaded(term)
        return None if term.role is Role.ADVANCE else self._held(term)

    def _constant(self, term: Term) -> Array | None:
        offsets = self.bits(term.args[0])
        if offsets is None or (offsets != offsets[0]).any() or term.bits > 64:
            return None
        word, byte = int(offsets[0]) & ~3, int(offsets[0]) & 3
        words = [self.constants.get(word + 4 * at) for at in range(term.node.type.words)]
        return (
            None
            if None in words
            else _array(sum((n or 0) << 32 * at for at, n in enumerate(words)) >> 8 * byte, term)
        )

    def _loaded(self, term: Term) -> Array | None:
        """From memory as it is now. Among many threads, one whose load is not made may read anywhere."""
        load, addresses = term.node.detail, self.bits(term.args[0])
        if addresses is None or term.bits > 64 or (len(addresses) > 1 and load.place.space != "global"):
            return None
        places, back = np.unique(addresses, return_inverse=True)
        space, size = (
            "global" if load.place.space == "generic" else str(load.place.space),
            load.type.bits // 8,
        )
        if len(places) > _MOST_LOADS or space not in ("global", "shared", "local"):
            return None
        found = [self.snapshot.read(space, each, size) for each in places.tolist()]
        if all(each is None for each in found):
            return None
        numbers = (signed(each or 0, load.type.bits) if load.type.is_signed else each or 0 for each in found)
        return np.concatenate([_array(each, term) for each in numbers])[back]

    def _computed(self, term: Term) -> Array | None:
        node, args = term.node, [self.bits(each) for each in term.args]
        known = [each for each in args if each is not None]
        if len(known) < len(args):
            return self._despite_unknown(term, args)
        if term.does(Op.DIVIDE) or term.does(Op.REMAINDER):
            a, b = (formats.signed(each, node.type) if node.type.is_signed else each for each in known)
            rest = np.fmod(a, b)
            found = rest if node.op is Op.REMAINDER else (a - rest) // b
            return found.astype(known[0].dtype) if b.all() else None
        return operations.of(node)(*args) if node.op in operations.PER_THREAD else None

    def _despite_unknown(self, term: Term, args: Sequence[Array | None]) -> Array | None:
        known = [each for each in args if each is not None]
        if (term.does(Op.AND) or any(map(term.does, _PRODUCTS))) and any(not each.any() for each in known):
            return _array(0, term)
        if term.does(Op.OR) and term.bits == 1 and any(each.all() for each in known):
            return _array(1, term)
        if term.does(Op.SELECT) and args[0] is not None and (args[0].all() or not args[0].any()):
            return args[1] if args[0].all() else args[2]
        return None

    def picked(self, term: Term) -> Term | None:
        """The argument that a choice has taken."""
        if term.does(Op.SELECT):
            return None if (test := self.number(term.args[0])) is None else term.args[2 - test]
        if term.role is not Role.CHOICE or (own := self.number(term)) is None:
            return None
        return next((each for each in term.args if self.number(each) == own), None)

    def work_back(self, term: Term) -> None:
        """From each result that a register holds to the one argument that is not known."""
        for each in term.within(lambda own: own.role in (Role.ADVANCE, Role.CHOICE)):
            if each.role is Role.STEP and (number := self.number(each)) is not None:
                self.solve(each, number)

    def assume(self, term: Term, number: int) -> None:
        """Before anything that is made of it has been read."""
        self._known[term] = _array(number, term)

    def count_trips(self, term: Term, number: int) -> None:
        """Finds the trip of a loop in which the term has that value, where no inverse leads there."""
        free = [each for each in term.of_role(Role.ADVANCE) if self.number(each) is None]
        step = math.gcd(*(self.signed(each) or 0 for each in free[0].args)) if len(free) == 1 else 0
        if not step or any((self.signed(each) or 0) <= 0 for each in free[0].args):
            return
        trial = Reading(self.snapshot, self._chain, constants=self.constants)
        advances = np.arange(_MOST_TRIPS, dtype=np.uint64) * np.uint64(step)
        trial._known[free[0]] = advances.astype(_array(0, free[0]).dtype)
        found = trial.bits(term)
        if found is not None and len(found) > 1 and len(trips := np.flatnonzero(found == number)) == 1:
            self.solve(free[0], int(advances[trips[0]]))

    def solve(self, term: Term, number: int) -> bool:
        """Takes the term to have that value. False if it cannot."""
        number &= (1 << term.bits) - 1
        if (known := self.number(term)) is not None and known != number:
            return False
        if known is None:
            self._known = {key: each for key, each in self._known.items() if each is not None}
            self._known[term], self.inferred[term] = _array(number, term), number
            offset = self.number(term.args[0]) if term.role in (Role.PARAMETER, Role.SIZE) else None
            for at in range(term.bits // 32) if offset is not None else ():
                self.constants[(offset or 0) + 4 * at] = number >> 32 * at & 0xFFFFFFFF
        unknown = [at for at, each in enumerate(term.args) if self.number(each) is None]
        if term.role is not Role.STEP or len(unknown) != 1:
            return True
        inverse = _INVERSES.get(term.node.op) if term.widens or term.does(term.node.op) else None
        if inverse is None or (term.node.op is Op.CONVERT and not term.widens):
            return True
        others = [self.signed(each) or 0 for at, each in enumerate(term.args) if at != unknown[0]]
        if term.node.op in _PRODUCTS and not others[0]:
            return True
        found, kind = inverse(signed(number, term.bits), others, term.bits), term.node.args[unknown[0]].type
        if found is None:
            return term.node.op is Op.MULTIPLY and term.bits == 32  # which may have wrapped more than once
        fits = (
            kind.bits == term.bits
            or (signed(found, kind.bits) if kind.is_signed else found & kind.mask) == found
        )
        return fits and self.solve(term.args[unknown[0]], found)

    def exact(self, term: Term, depth: int = 0) -> Array | None:
        """As floats: what sums and products of integers would give if they could not wrap."""
        is_arithmetic = depth < 24 and any(map(term.does, (Op.ADD, Op.MULTIPLY, Op.NEGATE)))
        if term.role is Role.ADVANCE:  # its start alone may wrap
            own, rises = self.number(term) or 0, all((self.signed(each) or 0) > 0 for each in term.args)
            return np.array([own if rises else signed(own, term.bits)], float)
        if own_choice := self.picked(term):
            return self.exact(own_choice, depth + 1)
        args = [self.exact(each, depth + 1) for each in term.args] if is_arithmetic else [None]
        if any(each is None for each in args):
            found = self.bits(term)
            return (
                None if found is None else formats.signed(found, types.integer(term.bits, True)).astype(float)
            )
        if term.does(Op.NEGATE):
            return np.negative(np.asarray(args[0]))
        return (np.add if term.does(Op.ADD) else np.multiply).reduce(np.broadcast_arrays(*args))


def _factor(product: int, others: list[int], bits: int) -> int | None:
    product += (1 << 32) * (bits == 32 and product <= _WRAPPED)
    return None if product % others[0] else product // others[0]


_INVERSES: dict[Op, Callable[[int, list[int], int], int | None]] = {
    Op.ADD: lambda total, others, bits: total - sum(others),
    Op.NEGATE: lambda number, others, bits: -number,
    Op.CONVERT: lambda number, others, bits: number,
    Op.MULTIPLY: _factor,
    Op.MULTIPLY_WIDE: _factor,
}
