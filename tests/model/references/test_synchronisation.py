import sassview
from sassview.analysis.synchronisation import mbarriers
from sassview.model import stored
from sassview.model.references import synchronisation
from sassview.toolchain import cancel, pool
from support import runs

CUBIN = runs.RECORDED / "triton/described_matmul90/described_matmul.cubin"


def test_a_job_gets_the_same_links_and_roles_from_a_worker(monkeypatch, tmp_path):
    monkeypatch.setenv("SASSVIEW_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(stored, "LEAST_INSTRUCTIONS", 0)
    monkeypatch.setattr(synchronisation, "_WORTH_A_WORKER", 1)
    monkeypatch.setattr(pool, "cores", lambda: 2)

    def found():
        return synchronisation.of(sassview.open(CUBIN).function().analyse())

    expected = found()
    assert any(each.arrivals for each in expected.links)
    monkeypatch.delattr(mbarriers, "find")
    with cancel.giving_way(lambda: None):
        assert found() == expected
