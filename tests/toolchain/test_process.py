import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sassview.errors import ToolError
from sassview.toolchain import cancel, process
from support import tools

CHILD = "sleep 60 & echo $! > child; "


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("echo 'tool fatal   : Bad input.' >&2; echo bye >&2; exit 1", "tool fatal : Bad input"),
        ("printf '\\377 odd' >&2; exit 1", "\ufffd odd"),
        ("exit 3", "it exited with status 3"),
        ("kill -9 $$", "it was killed by signal 9"),
        ("true", "it printed nothing"),
    ],
)
def test_a_failure_is_summed_up_in_one_line(body, complaint):
    assert process.run(["sh", "-c", body]).complaint == complaint


def test_a_flood_of_errors_neither_blocks_nor_is_kept():
    result = process.run(["sh", "-c", "yes noise | head -n 1000000 >&2; echo last >&2; echo result"])
    assert result.output == b"result\n"
    assert result.errors.endswith("last\n")
    assert len(result.errors) < 100_000


def test_a_hung_tool_is_stopped_with_its_children(tmp_path):
    with pytest.raises(ToolError, match=r"did not finish.*SASSVIEW_TIMEOUT"):
        process.run(["sh", "-c", CHILD + "wait"], tmp_path, seconds=1)
    assert tools.ends(tools.recorded_pid(tmp_path / "child"))


def test_a_wrapper_that_dies_leaves_no_child(tmp_path):
    assert process.run(["sh", "-c", CHILD + "kill -9 $$"], tmp_path).status == -9
    assert tools.ends(tools.recorded_pid(tmp_path / "child"))


def test_cancelling_stops_the_tool(tmp_path):
    signal = threading.Event()

    def work():
        with cancel.stopped_by(signal):
            process.run(["sh", "-c", CHILD + "wait"], tmp_path)

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        child = tools.recorded_pid(tmp_path / "child")
        signal.set()
        assert isinstance(future.exception(), cancel.Cancelled)
    assert tools.ends(child)


def test_a_program_that_cannot_start_is_a_tool_error(tmp_path):
    with pytest.raises(ToolError, match=r"Cannot run .*absent.*doctor"):
        process.run([tmp_path / "absent"])


@pytest.mark.parametrize("value", ["soon", "0", "-1", "nan"])
def test_a_senseless_time_limit_is_named(monkeypatch, value):
    monkeypatch.setenv("SASSVIEW_TIMEOUT", value)
    with pytest.raises(ToolError, match="SASSVIEW_TIMEOUT is not"):
        process.run(["true"])


def test_a_start_is_announced_while_the_program_still_runs(tmp_path):
    flag = tmp_path / "flag"
    with process.announced(flag.touch):
        assert process.run(["sh", "-c", f"until test -e {flag}; do sleep 0.01; done"], seconds=20).status == 0
    flag.unlink()
    process.run(["true"])
    assert not flag.exists()
