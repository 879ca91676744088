"""What a worker process gives the window is what the window would work out."""

import threading
from dataclasses import astuple

import psutil
import pytest

import sassview
from sassview.analysis.addresses import walk
from sassview.analysis.registers import liveness
from sassview.model import first_screen, stored
from sassview.model.analysis_worker import Worker, count_accesses
from sassview.model.estimates import memory, walked
from sassview.model.pseudo import kept
from sassview.model.pseudo.code import Code
from sassview.model.units.disassembler import CubinDisassembler
from sassview.storage import cache
from sassview.toolchain import cancel, pool
from support import build


@pytest.fixture
def function(monkeypatch, tmp_path):
    monkeypatch.setenv("SASSVIEW_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(pool, "cores", lambda: 2)
    source = tmp_path / "long.cu"
    loop = "for (int i = 0; i < 700; ++i) x[threadIdx.x * i] += i;"
    source.write_text(f"__global__ void k(float* x) {{\n#pragma unroll\n{loop} }}")
    (cubin := tmp_path / "long.cubin").write_bytes(build.nvcc(source, "-cubin", "-arch=sm_90").read_bytes())
    return sassview.open(cubin).function()


def work_beside(function):
    worker = Worker(function, 10)
    threads = [
        threading.Thread(target=each, daemon=True)
        for each in (lambda: (worker.wait_for_listing(), function.analyse()), worker.run)
    ]
    for each in threads:
        each.start()
    for each in threads:
        each.join(60)
        assert not each.is_alive(), "they wait for each other"
    worker.wait_for_life_ranges(function.analyse())
    return function.analyse()


def test_a_worker_gives_the_same_life_ranges_lines_and_names(function, monkeypatch):
    monkeypatch.delattr(CubinDisassembler, "listing")
    analysis = work_beside(function)
    solved = liveness.solve(analysis.listing, analysis.flow)
    monkeypatch.delattr(liveness, "solve")
    assert astuple(analysis.life_ranges) == astuple(solved)
    given, own = kept.latest(analysis), Code(analysis)
    assert [given.ready(row) for row in range(70)] == [own.line(row) for row in range(70)]
    assert list(first_screen.value_names(given, 10, None)) == list(first_screen._names(own, 10, None))[-1:]


def test_a_worker_helps_with_a_file_that_was_built_a_moment_before(function, monkeypatch):
    """The window knows such a file by its hash, and by the time the worker starts it has settled."""
    monkeypatch.setattr(type(function.unit), "digest", "as the window knows it")
    monkeypatch.delattr(CubinDisassembler, "listing")
    assert kept.latest(work_beside(function)).ready(10)


def test_the_window_does_the_work_of_a_worker_that_dies(function, monkeypatch):
    monkeypatch.setattr(pool, "_START", "raise SystemExit")
    assert len(work_beside(function).life_ranges.pressure) == function.instructions


def test_nobody_waits_for_a_worker_when_the_cache_takes_nothing(function, monkeypatch):
    monkeypatch.setattr(cache, "put", lambda values: False)
    worker = Worker(function, 10)
    worker.wait_for_listing()
    function.analyse()
    with pytest.raises(cancel.Cancelled):
        worker.run()
    worker.wait_for_life_ranges(function.analyse())
    assert not stored.contains(function.disassembler.identity(function.section), "life ranges")


def test_a_spare_worker_takes_the_task_and_none_is_left(function, monkeypatch):
    before = set(psutil.Process().children())
    with pool.spare("sassview.model.analysis_worker"):
        monkeypatch.delattr(pool, "_start")
        assert kept.latest(work_beside(function)).ready(10)
    monkeypatch.undo()
    with pool.spare():
        assert len(set(psutil.Process().children()) - before) == 1
    assert set(psutil.Process().children()) <= before


def test_a_large_function_s_accesses_are_counted_elsewhere_as_soon_as_it_has_a_listing(function, monkeypatch):
    monkeypatch.setattr(walked, "LARGE", 0)
    monkeypatch.delattr(walk, "visits")
    before, analysing = set(psutil.Process().children()), threading.Timer(0.1, function.analyse)
    analysing.start()
    with cancel.giving_way(lambda: None):
        count_accesses(function)
    assert function.study().remembers(memory.of)
    assert len(memory.of(function.study())) == sum(
        i.moves_data for i in function.analyse().listing.instructions
    )
    assert set(psutil.Process().children()) <= before
