"""What the cache gives a function's first screen is what would be worked out."""

import threading

import pytest

import sassview
from sassview.model import first_screen, spread, stored
from sassview.model.naming.subjects import Kind, Subject
from sassview.model.pseudo import kept
from sassview.model.pseudo.code import Code
from sassview.toolchain import pool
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


def test_words_that_may_come_from_a_source_file_are_not_stored(path):
    function = sassview.open(build.nvcc("tiles.cu", "-cubin", "-arch=sm_90", "-lineinfo")).function(
        "transpose"
    )
    assert Code(function.analyse()).key is None


def test_a_worker_writes_the_same_lines_and_names(monkeypatch, tmp_path):
    monkeypatch.setenv("SASSVIEW_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(spread, "_WORTH_PROCESSES", 0)
    monkeypatch.setattr(pool, "cores", lambda: 2)
    source = tmp_path / "long.cu"
    loop = "for (int i = 0; i < 700; ++i) x[threadIdx.x * i] += i;"
    source.write_text(f"__global__ void k(float* x) {{\n#pragma unroll\n{loop} }}")
    (cubin := tmp_path / "long.cubin").write_bytes(build.nvcc(source, "-cubin", "-arch=sm_90").read_bytes())
    function = sassview.open(cubin).function()
    analysing = threading.Timer(0.1, function.analyse)
    analysing.start()
    first_screen.write_in_worker(function, 10)
    analysing.join()
    given, own = kept.latest(function.analyse()), Code(function.analyse())
    assert [given.ready(row) for row in range(70)] == [own.line(row) for row in range(70)]
    assert list(first_screen.value_names(given, 10, None)) == list(first_screen._names(own, 10, None))[-1:]
