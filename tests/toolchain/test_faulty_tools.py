import os
import subprocess
import sys

import pytest

from support import build, tools
from support.cli import run


@pytest.fixture
def fatbin(tmp_path, monkeypatch):
    monkeypatch.setenv("SASSVIEW_TOOLS", str(tmp_path))
    monkeypatch.setenv("SASSVIEW_CACHE_DIR", str(tmp_path / "cache"))
    return build.nvcc("basic.cu", "-fatbin", "-arch=sm_90")


@pytest.mark.parametrize("name", ["nvdisasm", "cuobjdump"])
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("echo 'fatal : Out of luck' >&2; exit 1", "Out of luck"),
        ("yes noise | head -n 500000 >&2; exit 1", "noise"),
        ("echo half; kill -9 $$", "killed by signal 9"),
        ("exit 0", "printed nothing"),
    ],
    ids=["fails", "floods", "dies", "is silent"],
)
def test_a_faulty_tool_gives_one_line_with_the_cause_and_the_next_step(tmp_path, fatbin, name, body, cause):
    tools.fake(tmp_path / name, body)
    if name == "nvdisasm":
        status, out, err = run("sass", "-f", "vector_add", fatbin)
    else:
        only_ptx = build.nvcc("basic.cu", "-fatbin", "-arch=compute_90")
        status, out, err = run("extract", "--ptx", "-o", tmp_path / "out", only_ptx)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert all(part in err for part in (name, cause, "sassview doctor"))


def test_output_without_code_is_an_error_and_not_an_empty_function(tmp_path, fatbin):
    tools.fake(tmp_path / "nvdisasm", "echo '.target sm_90'")
    status, out, err = run("sass", fatbin, "-f", "vector_add")
    assert (status, out) == (2, "")
    assert "printed no code" in err


@pytest.mark.parametrize(
    "refusal",
    ['case "$*" in *-ndf*) ;; *) exit 1;; esac', 'case "$*" in *,*) exit 1;; esac'],
    ids=["the dataflow pass", "a neighbour"],
)
def test_the_text_survives_a_failure_in(tmp_path, fatbin, refusal):
    tools.fake(tmp_path / "nvdisasm", f'{refusal}\nexec "$REAL" "$@"')
    result = run("sass", fatbin, "-f", "vector_add", "--json").json
    assert 16 * len(result["instructions"]) == result["function"]["code_bytes"]


def test_the_next_cuobjdump_is_tried_when_one_refuses_the_architecture(tmp_path, fatbin):
    tools.fake(tmp_path / "cuobjdump", "echo 'fatal : Unsupported arch sm_90' >&2; exit 1")
    assert run("extract", fatbin, "--ptx", "-o", tmp_path / "out").status == 0
    assert sorted(path.suffix for path in (tmp_path / "out").iterdir()) == [".cubin", ".ptx"]


def test_a_cubin_needs_no_cuobjdump(tmp_path, fatbin):
    tools.fake(tmp_path / "cuobjdump", "echo 'fatal : Invalid ELF' >&2; exit 1")
    assert run("extract", fatbin, "-o", tmp_path / "out").status == 0
    assert [path.read_bytes()[:4] for path in (tmp_path / "out").iterdir()] == [b"\x7fELF"]


def test_a_hung_nvdisasm_is_stopped_and_not_retried(tmp_path, fatbin, monkeypatch):
    tools.fake(tmp_path / "nvdisasm", f"sleep 60 & echo $! >> '{tmp_path}/child'; wait")
    monkeypatch.setenv("SASSVIEW_TIMEOUT", "2")
    status, _, err = run("sass", fatbin, "-f", "vector_add")
    assert (status, err.count("\n")) == (2, 1)
    assert "nvdisasm did not finish in 2 s" in err
    [child] = (tmp_path / "child").read_text().split()
    assert tools.ends(int(child))


def test_terminating_the_command_leaves_no_tool_and_no_temporary_file(tmp_path, fatbin):
    tools.fake(tmp_path / "nvdisasm", f"sleep 60 & echo $! > '{tmp_path}/child'; wait")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = [sys.executable, "-m", "sassview", "sass", fatbin, "-f", "vector_add"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}) as sassview:
        child = tools.recorded_pid(tmp_path / "child")
        assert list(scratch.iterdir())
        sassview.terminate()
    assert tools.ends(child)
    assert (sassview.returncode, list(scratch.iterdir())) == (143, [])
