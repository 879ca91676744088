import pytest

from sassview.binary import gpus
from sassview.binary.architecture import Architecture
from sassview.binary.entry import Kind


@pytest.mark.parametrize(
    ("kind", "arch", "running"),
    [
        (Kind.CUBIN, "80", [80, 86, 89]),
        (Kind.CUBIN, "87", [87]),
        (Kind.CUBIN, "100a", [100]),
        (Kind.CUBIN, "120f", [120, 121]),
        (Kind.PTX, "90a", [90]),
        (Kind.PTX, "100f", [100, 103, 107]),
        (Kind.PTX, "103", [103, 107, 110, 120, 121]),
        (Kind.LTO_IR, "90", []),
    ],
)
def test_code_runs_on_its_own_gpus(kind, arch, running):
    ways = {sm: gpus.runs(kind, Architecture.parse(arch), sm) for sm in gpus.table()}
    assert [sm for sm, way in ways.items() if way is not gpus.Support.NONE] == running
