"""The costs of accesses against Nsight Compute's recorded counts: `python -m benchmarks.gpu.counted`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import sassview
from benchmarks.gpu.count import block_of
from sassview.model import batches
from sassview.model.estimates.memory import Cost

RECORDED = Path(__file__).parents[2] / "tests/recorded/memory"
NAMES = "patterns", "spaces"


class Case(NamedTuple):
    name: str
    cost: Cost
    measured: float
    ideal: float | None


def cases(parameters: dict[str, int], name: str = "patterns") -> Iterator[Case]:
    recorded = json.loads((RECORDED / f"{name}.json").read_text())
    with sassview.open(RECORDED / f"{name}.cubin.xz") as binary:
        batches.fetch(binary.functions())
        for kernel, rows in recorded["kernels"].items():
            for cost in binary.function(kernel).memory(block=block_of(kernel), parameters=parameters):
                if counts := dict(zip(recorded["columns"], rows.get(str(cost.address), ()), strict=False)):
                    ideal = counts.get(f"{cost.space}_ideal")
                    yield Case(
                        kernel,
                        cost,
                        counts.get(cost.space, 0) / counts["executed"],
                        ideal and ideal / counts["executed"],
                    )


if __name__ == "__main__":
    found = [each for name in sys.argv[1:] or NAMES for each in cases({}, name)]
    for name, cost, measured, ideal in found:
        if cost.transactions != measured or ideal not in (None, cost.ideal):
            print(
                name,
                cost.study.listing.instructions[cost.access.row].mnemonic,
                f"{measured:g} of {ideal}:",
                cost.sentence,
            )
    known = [each for each in found if each.cost.transactions is not None]
    print(
        f"{len(found)} accesses, {len(known)} with a figure, "
        f"{sum(each.cost.transactions == each.measured for each in known)} equal"
    )
