"""The estimate of a launch, as scripts and the commands get it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sassview.errors import SelectionError
from sassview.model.findings import gains, ranking
from sassview.model.findings.finding import Finding
from sassview.model.launch import timed, words
from sassview.model.launch.timed import Timed, Untimed
from sassview.model.study import Study

_KEYS = ["microseconds", "range", "limited_by", "busy", "dram_bytes", "waves", "measured_microseconds"]
_KEYS += ["assumptions", "lower_bound", "calibrated", "reason", "counts"]
_COUNTS = {"instructions": "executed", "sectors": "sectors", "wavefronts": "wavefronts"}


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")


@dataclass(frozen=True, eq=False)
class Estimate:
    """Where the time cannot be told, the figures are None, and `reason` says what would settle it."""

    study: Study = field(repr=False)
    found: Timed | Untimed = field(repr=False)

    def __repr__(self) -> str:
        return f"<Estimate: {self.headline}>"

    @property
    def timed(self) -> Timed | None:
        return self.found if isinstance(self.found, Timed) else None

    @property
    def reason(self) -> str | None:
        return self.found.reason if isinstance(self.found, Untimed) else None

    @property
    def microseconds(self) -> float | None:
        return _rounded(self.timed.duration.seconds * 1e6) if self.timed else None

    @property
    def range(self) -> list[float] | None:
        return [_rounded(each * 1e6) for each in self.timed.span] if self.timed else None

    @property
    def limited_by(self) -> str | None:
        return self.timed.limit.value if self.timed and self.timed.limit else None

    @property
    def busy(self) -> dict[str, float]:
        """Shares of the peak. A unit of which nothing is known is left out."""
        own = self.timed.busy if self.timed else self.found.totals.busy
        return {name: round(each, 3) for name, each in own.items()}

    @property
    def dram_bytes(self) -> int | None:
        moved = self.timed.dram_bytes if self.timed else self.found.totals.dram_bytes
        return None if moved is None else round(moved)

    @property
    def waves(self) -> float | None:
        return _rounded(self.timed.shape.waves) if self.timed else None

    @property
    def measured_microseconds(self) -> float | None:
        return self.found.totals.nanoseconds and self.found.totals.nanoseconds / 1e3

    @property
    def assumptions(self) -> list[str]:
        return (
            words.assumptions(self.study, self.found)
            if isinstance(self.found, Timed)
            else [self.found.reason]
        )

    @property
    def lower_bound(self) -> bool:
        return bool(self.timed and self.timed.is_lower_bound)

    @property
    def calibrated(self) -> bool | None:
        return self.timed.gpu.calibrated if self.timed else None

    @property
    def counts(self) -> dict[str, int] | None:
        """As Nsight Compute has them: warps' instructions, global and local sectors, shared wavefronts."""
        if not (own := self.timed):
            return None
        return {
            key: round(own.work.total(name) - (key == "sectors") * own.work.total("bulk") / 32)
            for key, name in _COUNTS.items()
        }

    @cached_property
    def findings(self) -> list[Finding]:
        return ranking.ranked(self.study)

    @property
    def verdict(self) -> str:
        """The time and the limit, with no full stop."""
        if self.timed:
            return f"{words.amount(self.timed)}, limited by {words.limit(self.timed)}"
        measured = self.measured_microseconds
        return f"{words.time(measured / 1e6)}, with no estimate" if measured else "Its time is unknown"

    @property
    def best(self) -> Finding | None:
        """The fix that gains most, if one is worth making."""
        return next(
            (
                each
                for each in self.findings
                if each.id in gains.FIXES and (each.speedup or 0) >= ranking.WORTHWHILE
            ),
            None,
        )

    @property
    def gain(self) -> str:
        best = self.best
        return (
            f"≈{words.factor(best.speedup)} as fast {gains.FIXES[best.id]}" if best and best.speedup else ""
        )

    @property
    def outlook(self) -> str:
        """To follow the verdict: the best fix, or that there is none to be had."""
        if self.gain:
            return f"; {self.gain}"
        return ", and at that roof" if self.timed and self.timed.is_at_roof else ""

    @property
    def headline(self) -> str:
        if self.reason:
            return f"{self.verdict}. {self.reason}"
        return f"{self.verdict}{self.outlook}."

    def figures(self) -> dict[str, Any]:
        """The key `launch` of `timing --json` and of `report --json`."""
        return {key: getattr(self, key) for key in _KEYS}

    def to_dict(self) -> dict[str, Any]:
        return self.figures() | {"findings": [each.to_dict(self.study.listing) for each in self.findings]}


def of(study: Study) -> Estimate | None:
    """None for what is no kernel, and while no grid is known. Raises for a launch that cannot run."""
    found = timed.of(study)
    if isinstance(found, Untimed) and found.refused:
        raise SelectionError(found.reason)
    return Estimate(study, found) if found else None
