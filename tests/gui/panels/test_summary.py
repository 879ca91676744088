import threading

import pytest

from sassview.gui.panels import summary
from sassview.model import sizes
from sassview.model.estimates import walked
from sassview.model.findings import ranking
from support import build
from support.sass import study
from support.window import open_file, settle


def kernel(tmp_path, body):
    (source := tmp_path / "k.cu").write_text(f"__global__ void k(float* p, int n) {{ {body} }}")
    return build.nvcc(source, "-cubin", "-arch=sm_90")


def text_of(tab):
    return tab.findChild(summary.Summary).toPlainText()


def test_a_giant_has_the_findings_of_its_accesses():
    conflict = "S2R R0, SR_TID.X\nSHF.L.U32 R0, R0, 0x7, RZ\nSTS [R0], R0\n"
    giant = study(conflict + "NOP\n" * sizes.GIANT + "EXIT")
    assert "bank-conflict" in [each.id for each in ranking.ranked(giant)]


def test_a_giants_summary_says_that_it_is_provisional_until_they_come(qtbot, window, tmp_path, monkeypatch):
    counted, of = threading.Event(), walked.of
    monkeypatch.setattr(summary, "GIANT", 0)
    monkeypatch.setattr(summary, "_BEFORE_COUNTING", 0)
    monkeypatch.setattr(walked, "of", lambda *args: counted.wait(60) and of(*args))
    try:
        tab = open_file(qtbot, window, kernel(tmp_path, "p[32 * threadIdx.x] = n;"))
        assert "findings may change" in text_of(tab)
        assert "not coalesced" not in text_of(tab)
    finally:
        counted.set()
    qtbot.waitUntil(lambda: "not coalesced" in text_of(tab), timeout=20_000)
    assert "findings may change" not in text_of(tab)


@pytest.mark.parametrize(("stride", "word"), [(1, "1 unknown"), (5, "1 costly")])
def test_a_range_that_lies_above_the_ideal_is_costly(qtbot, window, tmp_path, stride, word):
    tab = open_file(qtbot, window, kernel(tmp_path, f"p[{stride} * threadIdx.x + n] = 1;"))
    settle(qtbot, tab)
    assert f"Accesses: {word}" in text_of(tab)
