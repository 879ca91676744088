"""A profile's launches: equal ones together, each with its share of the time and its limit."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sassview.analysis.launch import duration, hardware
from sassview.analysis.launch.duration import UNITS, Limit
from sassview.binary.recordings.report_file import ProfiledLaunch
from sassview.binary.triple import sizes_text
from sassview.model.launch import words

_SHORT = {**words.TITLES, "compute": "compute"}


def limit(launch: ProfiledLaunch) -> str | None:
    """By the recorded throughputs alone, so that no code need be read. None where they were not recorded."""
    if not (launch.nanoseconds and launch.busy.keys() >= set(UNITS)):
        return None
    costs, sms = next(iter(hardware.measured().values())), launch.multiprocessors
    fixed = (costs.start + costs.first_access) / (launch.hertz or math.inf) * 1e9 / launch.nanoseconds
    found = duration.limit(launch.busy, None, fixed)
    is_small = launch.grid and sms and math.prod(launch.grid) < sms
    return str(Limit.GRID if found is Limit.LATENCY and is_small else found)


@dataclass(frozen=True)
class Group:
    """The launches of one kernel with one grid, block and size of shared memory. None is not recorded."""

    launches: Sequence[ProfiledLaunch]
    nanoseconds: float | None  # of all together
    share: float | None

    @cached_property
    def usual(self) -> ProfiledLaunch:
        """The one of median length."""
        return sorted(self.launches, key=lambda each: each.nanoseconds or 0)[(len(self.launches) - 1) // 2]

    @property
    def roof(self) -> float | None:
        """How near its busiest unit is to its peak."""
        return max(self.usual.busy.values()) if limit(self.usual) else None

    def cells(self) -> dict[str, str]:
        usual = self.usual
        own, time = limit(usual), usual.nanoseconds
        return {
            "share": "?" if self.share is None else f"{self.share:.0%}" if self.share >= 0.0095 else "<1%",
            "time": ("?" if time is None else words.time(time / 1e9))
            + f" × {len(self.launches):,}" * bool(self.launches[1:]),
            "grid": sizes_text(usual.grid) if usual.grid else "?",
            "block": sizes_text(usual.block) if usual.block else "?",
            "limit": _SHORT.get(own, own) if own else "?",
            "roof": "?" if self.roof is None else f"{self.roof:.0%}",
        }


def groups(launches: Sequence[ProfiledLaunch]) -> list[Group]:
    """The longest first."""
    alike, whole = (
        defaultdict[object, list[ProfiledLaunch]](list),
        sum(each.nanoseconds or 0 for each in launches),
    )
    for each in launches:  # a page of CSV has no grid, and so nothing shows two launches to be equal
        alike[each.demangled, each.grid or each.id, each.block, each.dynamic_shared, each.gpu].append(each)
    totals = ((own, sum(each.nanoseconds or 0 for each in own) or None) for own in alike.values())
    found = [Group(own, total, total and total / whole) for own, total in totals]
    return sorted(found, key=lambda each: -(each.nanoseconds or 0))
