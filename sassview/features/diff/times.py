"""The times of two launches, or of one launch in two builds, and what changed between them."""

from sassview.analysis.launch.duration import UNITS
from sassview.binary.triple import sizes_text
from sassview.features.diff import cycles
from sassview.model.launch import timed, words
from sassview.model.launch.timed import Timed
from sassview.model.study import Study

_COUNTS = {"executed": "instructions", "sectors": "sectors", "wavefronts": "wavefronts"}
_OTHER_WORK = 1.5  # such as when a fix needs another grid
_NOTABLE, _NOTABLY_BUSIER = 1.1, 0.15


def _seconds(found: Timed | timed.Untimed | None) -> tuple[float, str] | None:
    if isinstance(found, Timed):
        return found.seconds, words.amount(found)
    measured = found and found.totals.nanoseconds
    return (measured / 1e9, words.time(measured / 1e9)) if measured else None


def _changes(old: Timed, new: Timed) -> list[str]:
    found = [f"limit {words.limit(old)} → {words.limit(new)}"] * (words.limit(old) != words.limit(new))
    pairs = {title: (old.work.total(name), new.work.total(name)) for name, title in _COUNTS.items()}
    pairs["DRAM bytes"] = (old.dram_bytes, new.dram_bytes) if old.dram_bytes and new.dram_bytes else (0, 0)
    for title, (before, after) in pairs.items():
        if before and after and max(before, after) >= _NOTABLE * min(before, after):
            found.append(
                f"{words.factor(max(before, after) / min(before, after))} "
                f"{'the' if after > before else 'fewer'} {title}"
            )
    return found + [
        f"{words.TITLES[unit]} {old.busy[unit]:.0%} → {new.busy[unit]:.0%} busy"
        for unit in UNITS
        if unit in old.busy and unit in new.busy and abs(old.busy[unit] - new.busy[unit]) >= _NOTABLY_BUSIER
    ]


def of(old: Study, new: Study) -> tuple[str, list[str]]:
    """The two times, and the changes. Both are empty unless each side has a time."""
    if not (old.measured and new.measured):
        old = cycles.alike(old, new)
        new = cycles.alike(new, old)
    sides = timed.of(old), timed.of(new)
    before, after = map(_seconds, sides)
    if not (before and after):
        return "", []
    ratio = before[0] / after[0]
    way = f"{words.factor(ratio)} as fast" if ratio >= 1 else f"{words.factor(1 / ratio)} as slow"
    is_vague = any(
        isinstance(each, Timed) and each.is_lower_bound and not each.measured_seconds for each in sides
    )
    shapes = (
        (name, *(sizes_text(each.launch.settings[name].value) for each in (old, new)))
        for name in ("grid", "block")
    )
    changes = [f"{name} {a} → {b}" for name, a, b in shapes if a != b]
    if isinstance(sides[0], Timed) and isinstance(sides[1], Timed):
        changes += _changes(sides[0], sides[1])
        data = [each.work.total("dram_once") if each.sampled else 0 for each in (sides[0], sides[1])]
        if all(data) and max(data) >= _OTHER_WORK * min(data):
            more = "less" if data[1] < data[0] else "as much"
            way += f", but on {words.factor(max(data) / min(data))} {more} data"
    return f"{before[1]} → {after[1]}" + f", {way}" * (not is_vague), changes
