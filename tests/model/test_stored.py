import os
from dataclasses import astuple

import pytest

import sassview
from sassview.analysis import lanes
from sassview.analysis.flow import purposes
from sassview.analysis.registers import liveness
from sassview.model import stored
from sassview.model.pseudo import kept
from sassview.sass.text import parser
from support import build, nvidia, store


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


def test_stored_words_follow_the_source_and_its_headers(monkeypatch, tmp_path):
    monkeypatch.setattr(stored, "LEAST_INSTRUCTIONS", 0)
    source, header, cubin = (tmp_path / each for each in ("k.cu", "k.h", "k.cubin"))
    texts = {
        header: "struct Box { int width; };",
        source: '#include "k.h"\nextern "C" __global__ void k(int* out, Box box) {\n*out = box.width;\n}\n',
    }
    for path, text in texts.items():
        path.write_text(text)
    store.run(nvidia.tool("nvcc"), "-cubin", "-arch=sm_90", "-lineinfo", source, "-o", cubin)

    def opened():
        """Whether the words were in the cache, and those."""
        with sassview.open(cubin) as binary:
            code, rows = kept.code(binary.function().analyse()), range(len(binary.function().listing))
            code.restore()
            found = code.ready(0) is not None, " ".join(code.line(row).text for row in rows)
            code.store(rows)
            return found

    def edit(path, old, new):
        before = path.stat()
        path.write_text(texts[path].replace(old, new))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    was_stored, words = opened()
    assert not was_stored
    assert "box.width" in words
    assert opened() == (True, words)
    edit(header, "width", "depth")
    assert "box.depth" in opened()[1]
    edit(source, "box", "bin")
    assert "bin.depth" in opened()[1]
    source.unlink()
    assert "depth" not in opened()[1]
