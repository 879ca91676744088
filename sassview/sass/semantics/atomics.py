"""Atomic updates of memory."""

from sassview.sass.semantics import build, memory, types
from sassview.sass.semantics.build import number
from sassview.sass.semantics.effects import Atomic, Barrier, Effect, Place, Reduction, Set, Space, Sync
from sassview.sass.semantics.entry import Action, Category, Depends, Entry
from sassview.sass.semantics.reader import Reader, require
from sassview.sass.semantics.tree import Expr, Mode, Op
from sassview.sass.semantics.types import PRED, U32, U64, Type

_COMBINING = {"ADD": Op.ADD, "MIN": Op.MINIMUM, "MAX": Op.MAXIMUM, "AND": Op.AND, "OR": Op.OR, "XOR": Op.XOR}
REDUCTIONS = (*_COMBINING, "INC", "DEC")
_TELLS_WHETHER = {
    r"(.*\.)?CAST.*": "Stores atomically if memory holds the expected value, and returns whether it did."
}


def combined(name: str, old: Expr, value: Expr, flush: bool = False) -> Expr:
    """What one element of memory becomes."""
    kind = old.type
    if name == "INC":
        return build.select(
            build.compare(build.AT_LEAST, old, value), number(0, kind), build.add(old, number(1, kind))
        )
    if name == "DEC":
        wraps = build.either(
            build.compare(build.EQUAL, old, number(0, kind)), build.compare(build.GREATER, old, value)
        )
        return build.select(wraps, value, build.add(old, number(-1, kind)))
    return build.node(
        _COMBINING[name],
        old,
        value,
        detail=Mode(flush=flush, keeps_nan=kind.bits == 64 and name == "ADD") if kind.is_float else None,
    )


def _equal(a: Expr, b: Expr) -> Expr:
    kind = U32 if a.type.bits == 32 else U64
    low, *high = (
        build.compare(build.EQUAL, *pair)
        for pair in zip(build.parts(a, kind), build.parts(b, kind), strict=True)
    )
    return build.both(low, high[0]) if high else low


def _served(where: Place, name: str, element: Type) -> Expr:
    """Through a generic address, local memory has no atomics, and shared memory only some."""
    if where.space is not Space.GENERIC:
        return build.TRUE
    in_global, in_shared = (Expr(Op.IN_SPACE, PRED, (where.address,), each) for each in ("global", "cluster"))
    if name == "CAST":
        return in_shared
    native = name in ("CAS", "EXCH") or (element.bits == 32 and not element.is_float)
    return build.either(in_global, in_shared) if native else in_global


@memory.entry(
    "ATOM",
    "Updates memory atomically through a generic address, and returns the old value.",
    Space.GENERIC,
    Action.ATOMIC,
    forms=_TELLS_WHETHER,
)
@memory.entry(
    "ATOMG", "Updates global memory atomically, and returns the old value.", Space.GLOBAL, Action.ATOMIC
)
@memory.entry(
    "ATOMS",
    "Updates shared memory atomically, and returns the old value.",
    Space.SHARED,
    Action.ATOMIC,
    unit="shared_atomic",
    forms=_TELLS_WHETHER
    | {
        r"POPC\.INC.*": "Adds the number of active threads that name an address to that word of shared "
        "memory, atomically.",
        "ARRIVE.*": "Arrives at a barrier in shared memory, and returns its state.",
    },
)
@memory.entry("RED", "Updates global memory atomically, and returns nothing.", Space.GLOBAL, Action.ATOMIC)
@memory.entry("REDG", "Updates global memory atomically, and returns nothing.", Space.GLOBAL, Action.ATOMIC)
def _update(r: Reader) -> list[Effect]:
    name, element, where = (
        r.named(*REDUCTIONS, "EXCH", "CAS", "CAST", "ARRIVE"),
        memory.element_type(r),
        memory.own_place(r),
    )
    where = where._replace(ordered=True)
    whole = element if element.bits == 8 * where.size else types.untyped(8 * where.size)
    old, values = Expr(Op.OLD, whole), [r.value(at, whole) for at in r.sources[1:]]
    merged, flush = r.take("POPC"), r.take("FTZ")
    r.take("RN", "SPIN")
    require(
        len(values) == (2 if name.startswith("CAS") else 0 if merged or name == "ARRIVE" else 1),
        "this number of operands",
    )
    if name == "ARRIVE":
        return [
            Barrier(
                Sync.MBARRIER_ARRIVE,
                {"arrivals": number(1), "bytes": number(0)},
                (where,),
                (r.target(whole),),
            )
        ]
    if merged:
        stored = build.add(old, number(1, whole))
    elif name == "EXCH":
        stored = values[0]
    elif name.startswith("CAS"):
        stored = build.select(_equal(old, values[0]), values[1], old)
    else:
        pairs = zip(build.parts(old, element), build.parts(values[0], element), strict=True)
        stored = build.join(*(combined(name, *pair, flush) for pair in pairs), kind=whole)
    when, results = _served(where, name, element), list[Set]()
    if name != "CAST":
        results = r.set(old if r.results else None, when)
    elif r.results:
        results = r.set(build.flag(_equal(old, values[0]), 1, whole), when)
    else:
        results = r.set(None, _equal(old, values[0]))
    made = Reduction("ADD" if merged else name, element), (number(1),) if merged else tuple(values)
    return [Atomic(where, stored, tuple(results), None if when == build.TRUE else when, merged, *made)]


Entry(
    "REDS",
    "Updates shared memory atomically, and returns nothing.",
    None,
    None,
    Category.SHARED,
    Depends.ANYTHING,
).add()
