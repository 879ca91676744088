from dataclasses import astuple

import pytest

import sassview
from sassview.analysis import lanes
from sassview.analysis.flow import purposes
from sassview.analysis.registers import liveness
from sassview.model import stored
from sassview.sass.text import parser
from support import build


def facts(path):
    with sassview.open(path) as binary:
        for analysis in (function.analyse() for function in binary.functions()):
            listing, life, cells = analysis.listing, analysis.life_ranges, analysis.lanes
            yield vars(listing) | {"instructions": list(map(astuple, listing.instructions))}
            yield life.reads, life.writes, life.before, life.after
            yield [(loop.blocks, *each[1:]) for loop, each in analysis.loops.items()]
            yield (
                cells.cells.tolist(),
                cells.names,
                [(g.kind, g.lanes, g.counts.tolist()) for g in cells.groups],
            )


@pytest.mark.parametrize("source", ["resources.cu", "divide.cu"])
def test_the_second_analysis_is_loaded_and_equals_the_first(monkeypatch, source):
    monkeypatch.setattr(stored, "LEAST_INSTRUCTIONS", 0)
    path = build.nvcc(source, "-cubin", "-arch=sm_90", "-lineinfo")
    computed = list(facts(path))
    for module, name in ((parser, "parse"), (liveness, "solve"), (lanes, "build"), (purposes, "name_loops")):
        monkeypatch.delattr(module, name)
    assert list(facts(path)) == computed
