import weakref

import sassview
from sassview.model import recent
from support import build


def test_an_analysis_past_the_limit_goes_unless_someone_still_holds_it(monkeypatch):
    monkeypatch.setattr(recent, "_KEPT_INSTRUCTIONS", 0)
    with sassview.open(build.nvcc("basic.cu", "-cubin", "-arch=sm_90")) as binary:
        first, second, third, *_ = binary.functions()
        held, loose = first.analyse(), weakref.ref(second.analyse())
        third.analyse()
        assert (first.analyse() is held, loose()) == (True, None)
