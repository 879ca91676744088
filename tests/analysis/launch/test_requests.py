"""Many warps at once must cost what `memory.counting`, which Nsight Compute has judged, gives for each."""

import numpy as np
import pytest

from sassview.analysis.launch import requests
from sassview.analysis.memory import counting
from sassview.analysis.memory.counting import Rule


def warps(width):
    random = np.random.default_rng(width)
    spans = random.choice([1, 2, 8, 40, 4000], (150, 1))
    addresses = random.integers(0, spans, (150, 32)) * width
    addresses[::3] = addresses[::3, ::2].repeat(2, 1)  # neighbours that share an address
    active = random.random((150, 32)) < random.choice([0.1, 0.6, 1], (150, 1))
    active[:, 5] = True
    return addresses, active, np.where(active, addresses, None).tolist()


@pytest.mark.parametrize("width", [1, 2, 4, 8, 16])
@pytest.mark.parametrize("rule", [Rule.LOAD, Rule.STORE])
def test_wavefronts(rule, width):
    addresses, active, each = warps(width)
    found = requests.in_shared(rule, width, addresses, active)["wavefronts"]
    assert found.tolist() == [counting.cost(rule, width, own) for own in each]


@pytest.mark.parametrize("width", [1, 4, 16])
def test_sectors_lines_and_turns(width):
    addresses, active, each = warps(width)
    found, used = requests.in_global(width, addresses, active, True), [set(own) - {None} for own in each]
    assert found["sectors"].tolist() == [len({at // 32 for at in own}) for own in used]
    assert found["lines"].tolist() == [len({at // 128 for at in own}) for own in used]
    assert found["bytes"].tolist() == [len(own) * width for own in used]
    assert found["turns"].tolist() == [max(map(a.count, b)) for a, b in zip(each, used, strict=True)]
