"""A fact about a function's code that is worth a second look."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sassview.analysis.flow.control_flow import ControlFlow
from sassview.model.launch import words
from sassview.sass.listing import Listing, Location


class Finding(NamedTuple):
    """What was found, where, and what to try. Findings rank by `speedup`, `share`, `cycles` and `weight`."""

    id: str
    message: str
    advice: str
    rows: Sequence[int]  # the most deeply nested first
    weight: float
    cycles: float | None = None  # the estimated part of the main loop's iteration that it concerns
    share: float | None = None  # of a profile's samples, which its rows cause
    outside: bool = False  # none of its rows is in the main loop
    speedup: float | None = None  # by how much the launch would be quicker without it
    addresses: Sequence[int] = ()  # of the rows

    @property
    def cost(self) -> str:
        if self.speedup is not None and self.id != "dram-bound":
            gain = (
                f"≈{words.factor(self.speedup)} as fast without it"
                if self.speedup > 1.005
                else "No gain in this launch"
            )
            return gain + (f"; {self.share:.0%} of the samples" if self.share else "")
        if self.share is not None:
            return f"{self.share:.0%} of the samples"
        if self.outside:
            return "Outside the main loop"
        unit = "cycle" if round(self.cycles or 0) == 1 else "cycles"
        return f"≈{self.cycles:,.0f} {unit} of the main loop" if self.cycles else ""

    def to_dict(self, listing: Listing) -> dict[str, Any]:
        """Its row in `sassview report --json`."""
        lines = lines_by_weight(listing, self.rows)
        return {
            name: getattr(self, name) for name in ("id", "message", "advice", "cycles", "share", "speedup")
        } | {
            "addresses": list(self.addresses),
            "source": lines[0][0] if lines else None,
            "lines": [line._asdict() | {"instructions": len(rows)} for line, rows in lines],
        }


def lines_by_weight(listing: Listing, rows: Sequence[int]) -> list[tuple[Location, list[int]]]:
    """The source lines of these rows, each with its rows. The line with the most comes first."""
    lines: dict[Location, list[int]] = {}
    for row in rows:
        if line := listing.own_line(row):
            lines.setdefault(line, []).append(row)
    return sorted(lines.items(), key=lambda pair: -len(pair[1]))


def on_rows(
    flow: ControlFlow, name: str, weight: float, rows: Iterable[int], message: str, advice: str
) -> list[Finding]:
    """One finding for these rows, or none if there are none. Loops raise its weight.

    `message` has {} for the count, and [a|b] for the singular and the plural.
    """
    depths = {row: flow.loop_depth(flow.block_at(row)) for row in sorted(rows)}
    text = re.sub(r"\[(\w*)\|(\w*)\]", r"\1" if len(depths) == 1 else r"\2", message).format(
        f"{len(depths):,}"
    )
    ranked = sorted(depths, key=lambda row: -depths[row])
    return [Finding(name, text, advice, ranked, weight * (1 + min(2, depths[ranked[0]])))] if ranked else []


def in_loops(flow: ControlFlow, rows: Iterable[int]) -> list[int]:
    return [row for row in rows if flow.block_at(row) in flow.innermost_loop]
