"""What the cache gives a function's first screen is what would be worked out."""

import pytest

import sassview
from sassview.model import stored
from sassview.model.naming.subjects import Kind, Subject
from sassview.model.pseudo.code import Code
from support import build


@pytest.fixture
def path(monkeypatch):
    monkeypatch.setattr(stored, "LEAST_INSTRUCTIONS", 0)
    return build.nvcc("tiles.cu", "-cubin", "-arch=sm_90")


def test_lines_come_back_whole_and_only_under_the_same_names(path):
    analysis = sassview.open(path).function("transpose").analyse()
    first, rows = Code(analysis), range(len(analysis.listing))
    lines = [first.line(row) for row in rows]
    first.store(rows)
    again, renamed = Code(analysis), Code(analysis, {Subject(Kind.PARAMETER, 0): "source"})
    again.restore()
    renamed.restore()
    assert [again.ready(row) for row in rows] == lines
    assert renamed.ready(0) is None
