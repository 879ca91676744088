"""Divisions that call a helper routine."""

import re

from sassview.analysis.flow import slow_paths
from sassview.model.findings import relevance
from sassview.model.findings.finding import Finding, on_rows
from sassview.model.study import Study

_INTEGER = re.compile(r"_[su](\d+)")
_APPROXIMATE = "Where the last bits and extreme operands do not matter"


def _advice(helper: str, *, rare: bool) -> list[str]:
    if integer := _INTEGER.search(helper):
        narrower = ", or in 32 bits" if integer[1] == "64" else ""
        return [f"For {integer[1]}-bit integers, divide by a compile-time constant{narrower}."]
    if "f32" in helper:
        remedy = f"use __fdividef({'1.0f' if 'rcp' in helper else 'x'}, y)"
    else:
        remedy = "take a double's reciprocal with PTX's rcp.approx.ftz.f64 and two Newton steps"
    how_often = "only for extreme operands" if rare else "for every operand"
    return [f"{helper} is called {how_often}.", f"{_APPROXIMATE}, {remedy}."]


def find(study: Study) -> list[Finding]:
    listing, flow = study.listing, study.flow
    calls = [flow.blocks[block][-1] for block in flow.calls] + list(flow.abi_calls)
    divisions = [row for row in calls if slow_paths.division(listing.instructions[row])]
    rows = relevance.unless_once(study, divisions)
    helpers = {
        slow_paths.division(call) or "": slow_paths.is_rare_call(call)
        for call in (listing.instructions[row] for row in rows)
    }
    names = sorted(helpers)
    advice = dict.fromkeys(sentence for name in names for sentence in _advice(name, rare=helpers[name]))
    message = f"{{}} division[|s] can call a helper routine: {', '.join(names)}."
    return on_rows(flow, "slow-division", 4, rows, message, " ".join(advice))
