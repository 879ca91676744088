import pytest

import sassview
from sassview.errors import CompileError, SelectionError, ToolError
from sassview.toolchain import compilers, locate
from support import tools
from support.cli import run

PTX = ".version 8.0\n.target sm_90a\n.address_size 64\n.visible .entry k() { ret; }\n"


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return written


def test_cuda_is_compiled_with_its_flags_and_lines_and_leaves_nothing(write, tmp_path, monkeypatch):
    write("inc/value.h", "#define VALUE SEVEN\n")
    source = write("my k.cu", '#include "value.h"\n__global__ void k(int* p) { *p = VALUE; }\n')
    monkeypatch.chdir(tmp_path)
    before = set(tmp_path.rglob("*"))
    result = run("sass", source, "--arch", "86", "--flags", "-Iinc -DSEVEN=0x777 --keep", "--json").json
    assert result["function"]["arch"] == "sm_86"
    assert any("0x777" in row["text"] for row in result["instructions"])
    assert result["instructions"][0]["source"] == [[str(source), 2]]
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("arch", [None, "90"])
def test_ptx_is_known_by_content_and_compiled_for_its_target(write, arch):
    with sassview.open(write("k.txt", PTX), arch=arch) as binary:
        assert binary.function().arch == "sm_90a"


def test_every_error_of_the_compiler_is_in_the_message(write):
    lines = "".join(f"int a{n} = missing_{n}_{'x' * 200};\n" for n in range(60))
    with pytest.raises(CompileError, match=r'(?s)k\.cu\(1\): error: identifier "missing_0_.*missing_59_'):
        sassview.open(write("k.cu", lines))


def test_bad_ptx_fails_a_command(write):
    result = run("list", write("k.ptx", PTX.replace("ret", "oops")))
    assert result.status == 2
    assert "line 4" in result.err


def test_no_compiler_says_how_to_get_one(write, monkeypatch):
    monkeypatch.setattr(locate, "candidates", lambda name: iter(()))
    with pytest.raises(ToolError, match="pip install nvidia-cuda-nvcc"):
        sassview.open(write("k.cu", "\n"))


@pytest.mark.parametrize("flags", ["--run", "-o x.cubin", "-D'"])
def test_flags_that_would_run_or_write_or_are_unreadable_are_refused(write, flags):
    with pytest.raises(SelectionError):
        sassview.open(write("k.cu", "\n"), flags=flags)


def test_the_local_gpu_is_asked_of_the_driver(tmp_path, monkeypatch):
    tools.script(tmp_path / "nvidia-smi", "echo 8.9; echo 7.5")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert compilers.local_gpu.__wrapped__() == 89
