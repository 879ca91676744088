"""The backward step of liveness, with guards.

A register is live either always, or only if some guard holds. Before a write under `@P0`, a register
that was live only under `@P0` is dead, and any other stays live under `@!P0`. So a guarded write ends
a life range only where the guards prove it.
"""

from sassview.sass.instruction import ALWAYS, NEVER
from sassview.sass.registers import PREDICATES

# The registers live always, and those live under each guard. The dictionary is never changed in place.
LiveSet = tuple[int, dict[int, int]]
NOTHING: LiveSet = (0, {})


def total(demand: LiveSet) -> int:
    """The registers that are live under any condition."""
    needed = demand[0]
    for part in demand[1].values():
        needed |= part
    return needed


def union(first: LiveSet, second: LiveSet) -> LiveSet:
    if not first[1] or not second[1]:
        return first[0] | second[0], first[1] or second[1]
    guarded = dict(first[1])
    for guard, part in second[1].items():
        guarded[guard] = guarded.get(guard, 0) | part
    return first[0] | second[0], guarded


def assuming(demand: LiveSet, guard: int, tracked: int) -> LiveSet:
    """The live set of a branch's successor, which is reached only if `guard` holds."""
    moved = demand[0] & tracked
    return union((demand[0] ^ moved, demand[1]), (0, {guard: moved})) if moved else demand


def forgetting(demand: LiveSet, written: int) -> LiveSet:
    """Drops the guards whose predicate is in `written`: their registers become always live."""
    always, guarded = demand
    if not guarded or not written & PREDICATES:
        return demand
    kept = {}
    for guard, part in guarded.items():
        if written >> (guard >> 1) & 1:
            always |= part
        else:
            kept[guard] = part
    return always, kept


def before(demand: LiveSet, guard: int, reads: int, writes: int, tracked: int) -> LiveSet:
    """The live set before an instruction. Only `tracked` registers are ever written under a guard."""
    if guard == ALWAYS and not (demand[1] and writes & (tracked | PREDICATES)):
        return demand[0] & ~writes | reads, demand[1]
    if guard == NEVER:
        return demand[0] | reads, demand[1]
    always, guarded = forgetting(demand, writes)
    still_live = always & writes
    if guarded and writes & tracked:
        for other, part in guarded.items():
            if other != guard:
                still_live |= part & writes
        guarded = {other: rest for other, part in guarded.items() if (rest := part & ~writes)}
    if guard == ALWAYS:
        return always & ~writes | reads, guarded
    under_guard = reads & tracked & ~(1 << (guard >> 1))
    added = {key: part for key, part in ((guard, under_guard), (guard ^ 1, still_live)) if part}
    return union((always & ~writes | reads & ~under_guard, guarded), (0, added))
