import pytest

import sassview
from sassview.analysis.addresses import walk
from sassview.model import apart, stored
from sassview.model.estimates import memory, walked
from sassview.model.scenario import typed
from sassview.toolchain import cancel, pool
from support import build


@pytest.fixture
def costs(monkeypatch, tmp_path):
    monkeypatch.setenv("SASSVIEW_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(stored, "LEAST_INSTRUCTIONS", 0)
    monkeypatch.setattr(walked, "LARGE", 0)
    monkeypatch.setattr(apart, "_AT_ONCE", 1)
    monkeypatch.setattr(pool, "cores", lambda: 2)

    def of(**launch):
        function = sassview.open(build.nvcc("tiles.cu", "-cubin", "-arch=sm_90")).function("transpose")
        return [(each.to_dict(), each.formula) for each in memory.of(function.study(typed.launch(**launch)))]

    return of


def test_a_job_gets_the_same_costs_from_a_worker_for_each_launch(costs, monkeypatch):
    launches = {"block": (32, 8)}, {"block": (8, 32)}
    expected = [costs(**each) for each in launches]
    assert expected[0] != expected[1]
    monkeypatch.delattr(walk, "visits")
    with cancel.giving_way(lambda: None):
        assert [costs(**each) for each in launches] == expected


def test_without_a_worker_the_job_does_the_work(costs, monkeypatch):
    expected = costs(block=(32, 8))
    monkeypatch.setattr(pool, "_START", "raise SystemExit")
    with cancel.giving_way(lambda: None):
        assert costs(block=(32, 8)) == expected
