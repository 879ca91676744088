"""Works out a launch's numbers from the addresses of several reports."""

import numpy as np

from sassview.analysis.crash.reading import Reading
from sassview.analysis.crash.terms import Term
from sassview.model.causes.evidence import Evidence
from sassview.sass.numbers.formats import Array


def _offsets(evidence: Evidence, term: Term, given: dict[Term, int]) -> Array | None:
    columns = np.array([(*block, *thread) for block, thread in evidence.failing]).T
    names = (f"SR_{name}.{axis}" for name in ("CTAID", "TID") for axis in "XYZ")
    reading = Reading(evidence.thread).of_others(dict(zip(names, columns, strict=True)))
    for each, number in given.items():
        reading.assume(each, number)
    found = reading.bits(term)
    return None if found is None else np.broadcast_to(found.astype(np.int64), len(evidence.failing))


def unknown(evidence: Evidence, term: Term, base: Term, free: Term) -> int | None:
    """The one value of `free` with which every reported address has the same pointer."""
    if len(evidence.failing) != len(evidence.addresses) or len(evidence.failing) < 2:
        return None
    addresses = np.array(evidence.addresses, np.uint64).astype(np.int64)
    zero, one = (_offsets(evidence, term, {base: 0, free: each}) for each in (0, 1))
    if zero is None or one is None:
        return None
    steps, rest = (each - each[0] for each in (one - zero, addresses - zero))
    at = int(np.abs(steps).argmax())
    if not steps[at] or rest[at] % steps[at]:
        return None
    found = _offsets(evidence, term, {base: 0, free: (number := int(rest[at] // steps[at]))})
    return number if found is not None and len(set((addresses - found).tolist())) == 1 else None
