"""A loop's estimate as plain values."""

from typing import Any

from sassview.model.estimates import timing_text
from sassview.model.estimates.simulation import Simulated


def row(loop: Simulated, timeline: bool) -> dict[str, Any]:
    """The loop's row in `sassview timing --json`."""
    found, addresses = loop.estimate, loop.analysis.listing.addresses
    events = [
        {"address": addresses[found.steps[each.step].row], "critical": each.step in found.critical}
        | {name: round(getattr(each, name), 1) for name in ("ready", "issued", "done")}
        for each in (found.run.trace if timeline else ())
    ]
    return {
        "address": addresses[loop.named.row],
        "depth": loop.named.loop.depth,
        "kind": loop.named.purpose.value,
        "instructions": len(found.steps),
        "cycles": round(found.cycles, 1),
        "range": loop.span and [round(each, 1) for each in loop.span],
        "lower_bound": loop.is_lower_bound,
        "limited_by": found.limited_by,
        "pipes": {pipe: round(share, 3) for pipe, share in found.pipes.items()},
        "tensor_peak": found.tensor_peak and round(found.tensor_peak, 3),
        "gain_of_twice_the_warps": loop.gain and round(loop.gain, 3),
        "waits": [
            {
                "address": addresses[waiter],
                "cycles": round(cycles, 1),
                "producers": [addresses[at] for at in producers],
            }
            for waiter, cycles, producers in found.waits
        ],
        "assumptions": timing_text.assumptions(loop),
    } | ({"timeline": events} if timeline else {})
