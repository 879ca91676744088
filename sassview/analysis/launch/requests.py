"""What one access asks of the memory system, for many warps at once. A row of an array is a warp."""

import numpy as np

from sassview.analysis.memory.counting import BANKS, LINE, SECTOR, Rule
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP

_IDLE = np.iinfo(np.int64).max
_CONSTANT_CACHE, _CONSTANT_LINE, _CONSTANT_MISS = 2048, 64, 5  # bytes, bytes, and turns as the probes give
_LANES = np.arange(WARP)


def _sorted(values: Array, active: Array) -> tuple[Array, Array]:
    """The values in order, and which of them is the first of its kind."""
    own = np.sort(np.where(active, values, _IDLE), -1)
    return own, _firsts(own, own != _IDLE)


def _firsts(ordered: Array, valid: Array) -> Array:
    first = valid.copy()
    first[..., 1:] &= ordered[..., 1:] != ordered[..., :-1]
    return first


def distinct(values: Array, active: Array) -> Array:
    return _sorted(values, active)[1].sum(-1)


def most_alike(values: Array, active: Array) -> Array:
    """The most lanes that have one value."""
    own, first = _sorted(values, active)
    return ((_LANES + 1 - np.maximum.accumulate(_LANES * first, -1)) * (own != _IDLE)).max(-1)


def _depths(addresses: Array, active: Array, lanes: int, merges: bool) -> Array:
    """For each run of so many lanes, the most words that one bank has to serve."""
    words, active = (addresses >> 2).reshape(-1, lanes), active.reshape(-1, lanes)
    words, counted = _sorted(words, active) if merges else (words, active)
    cells = np.arange(len(words))[:, None] * BANKS + (words & BANKS - 1)
    counts = np.bincount(cells[counted], minlength=len(words) * BANKS)
    return counts.reshape(len(addresses), -1, BANKS).max(-1)


def _in_pairs(addresses: Array, active: Array, lanes: int) -> Array:
    matched = (
        (~active | ~active[:, _LANES ^ other] | (addresses == addresses[:, _LANES ^ other]))
        .reshape(len(addresses), -1, lanes)
        .all(-1)
        for other in (1, 2)
    )
    return np.logical_or(*matched)


def wavefronts(rule: Rule, width: int, addresses: Array, active: Array) -> tuple[Array, Array]:
    """Those that it takes, and the ideal, by the rules of `memory.counting`."""
    lanes = LINE // max(4, width)
    depths = _depths(addresses, active, lanes, rule is not Rule.EACH_LANE)
    busy = depths > 0
    if rule is Rule.LOAD and lanes < WARP:
        paired = _in_pairs(addresses, active, 2 * lanes)
        together = paired & (_depths(addresses, active, 2 * lanes, True) <= 1)
        depths, busy = (each.reshape(len(each), -1, 2).sum(-1) for each in (depths, busy))
        depths, busy = np.where(together, busy > 0, depths), np.where(paired, busy > 0, busy)
    return depths.sum(-1), busy.sum(-1)


def in_shared(rule: Rule, width: int, addresses: Array, active: Array) -> dict[str, Array]:
    taken, ideal = wavefronts(rule, width, addresses, active)
    found = {"requests": active.any(1), "wavefronts": taken, "ideal_wavefronts": ideal}
    return found | ({"turns": most_alike(addresses, active)} if rule is Rule.EACH_LANE else {})


def in_constant(addresses: Array, active: Array) -> dict[str, Array]:
    turns, spread = distinct(addresses, active), addresses.max(1) - np.where(active, addresses, _IDLE).min(1)
    missing = _CONSTANT_MISS * distinct(addresses // _CONSTANT_LINE, active) * (spread >= _CONSTANT_CACHE)
    banks = wavefronts(Rule.LOAD, 4, addresses, active)[0]
    return {"requests": active.any(1), "turns": np.maximum(turns, missing), "bank_turns": banks}


def _slots(ordered: Array, first: Array) -> Array:
    """Each sector takes as many as the lanes at its busiest address."""
    valid = ordered != _IDLE
    turn = _LANES - np.maximum.accumulate(_LANES * first, -1)
    return distinct(ordered // SECTOR * WARP + turn, valid)


def in_global(width: int, addresses: Array, active: Array, is_atomic: bool) -> dict[str, Array]:
    own, first = _sorted(addresses, active)
    sectors, lines = (_firsts(own // unit, own != _IDLE).sum(1) for unit in (SECTOR, LINE))
    useful, found = first.sum(1) * width, {}
    if is_atomic:  # lanes with one address take turns, and a slot takes two doubles
        slots = np.maximum(_slots(own, first), active.sum(1) / 2 * (width == 8))
        found = {"turns": most_alike(addresses, active), "slots": slots}
    return found | {
        "requests": active.any(1),
        "sectors": sectors,
        "ideal_sectors": -(-useful // SECTOR),
        "lines": lines,
        "bytes": useful,
        "passes": passes(width, addresses, active, lines),
    }


def passes(width: int, addresses: Array, active: Array, lines: Array) -> Array:
    """Through L1, which has the banks of shared memory, pairs no lanes, and looks up four lines at once."""
    return np.maximum(wavefronts(Rule.STORE, width, addresses, active)[0], -(-lines // 4))


def bypassing(shared: Array, source: Array, active: Array) -> dict[str, Array]:
    """A copy of 16 bytes past L1 writes each pair of a source's and a target's line at once."""
    lines = distinct(source // LINE * 8191 + shared // LINE, active)
    sectors = distinct(source // SECTOR * 8191 + shared // SECTOR, active)
    ideal = np.minimum(lines, -(-active.sum(1) * 16 // LINE))
    return {"wavefronts": lines, "ideal_wavefronts": ideal, "sectors": sectors, "passes": 0 * lines}
