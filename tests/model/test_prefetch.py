import pytest

import sassview
from sassview.errors import ToolError
from sassview.model import prefetch
from sassview.toolchain import nvdisasm, process
from support import build


@pytest.fixture
def function(monkeypatch, tmp_path):
    monkeypatch.setenv("SASSVIEW_CACHE_DIR", str(tmp_path))
    with sassview.open(build.nvcc("basic.cu", "-cubin", "-arch=sm_90")) as binary:
        yield binary.function("nested")


def test_the_block_starts_after_nvdisasm_and_ends_with_its_text(function, monkeypatch):
    function.disassembler.tool()
    start, started = process.start, []
    monkeypatch.setattr(
        process, "start", lambda *args, **named: started.append(args) or start(*args, **named)
    )
    for _ in range(2):  # the second time, the cache has it
        with prefetch.disassembling(function):
            assert len(started) == 1
        assert function.disassembler.is_ready(function.section)


def test_a_failure_comes_after_the_block(function, monkeypatch):
    def fail(*_, **__):
        raise ToolError("broken")

    monkeypatch.setattr(nvdisasm, "run", fail)
    done = []
    with pytest.raises(ToolError, match="broken"), prefetch.disassembling(function):
        done.append(True)
    assert done
