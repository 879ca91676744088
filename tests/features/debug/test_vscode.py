import os
import re
import shlex
import subprocess

import pytest

from sassview.errors import OutputError
from sassview.features.debug import vscode
from sassview.storage import jsonc
from support import nvidia


def entries(workspace):
    launch, tasks = ((workspace / ".vscode" / f"{name}.json").read_text() for name in ("launch", "tasks"))
    return [*jsonc.loads(launch)["configurations"], *jsonc.loads(tasks)["tasks"]]


def expand(text, workspace):
    known = {"workspaceFolder": str(workspace), "env:SASSVIEW_UNSET": ""}
    return re.sub(r"\$\{(.*?)\}", lambda found: known[found[1]], text)


def test_paths_and_arguments_stay_text(tmp_path):
    program, arguments = tmp_path / "向量 '${file}'", ["a b", "it's", "${file}", "", "向量"]
    vscode.write(tmp_path / ".vscode", program, arguments, [], None)
    launch, attach, task = entries(tmp_path)
    assert expand(launch["program"], tmp_path) == expand(attach["program"], tmp_path) == str(program)
    assert shlex.split(expand(launch["args"], tmp_path)) == arguments
    assert launch["preLaunchTask"] == task["label"]
    assert task["args"][:-1] == ["-g", "-G", "${file}", "-o"]


@pytest.mark.parametrize(
    "old", [b"", b"// caf\xe9", b'\xef\xbb\xbf{\r\n\t"configurations": [{"name": "x"}, /* c */],\r\n}']
)
def test_a_merge_only_adds_and_a_second_run_changes_nothing(tmp_path, old):
    (path := tmp_path / ".vscode" / "launch.json").parent.mkdir()
    path.write_bytes(old)
    assert all(changed for _, changed in vscode.write(tmp_path, tmp_path / "a", [], [], None))
    rest = iter(path.read_bytes())
    assert all(byte in rest for byte in old)
    os.utime(path, (1, 1))
    assert not any(changed for _, changed in vscode.write(tmp_path, tmp_path / "a", [], [], None))
    assert path.stat().st_mtime == 1


def test_an_update_keeps_what_the_user_added(tmp_path):
    _, (path, _) = vscode.write(tmp_path, tmp_path / "a", [], [], None)
    path.write_text(
        path.read_text().replace('"-G",', '"-G", "-Iinc", // why').replace('"nvcc"', '"mine", "x": 1')
    )
    vscode.write(tmp_path, tmp_path / "a", [], [], "sm_90")
    *_, task = entries(tmp_path)
    assert (task["command"], task["x"], task["args"][2]) == ("mine", 1, "-Iinc")
    assert "// why" in path.read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{\n\n oops}", "line 3"), ("[]", "object"), ("[" * 999, "deep"), (" " * 2**21, "larger")],
    ids=["syntax", "shape", "deep", "huge"],
)
def test_one_bad_file_stops_both(tmp_path, text, cause):
    (path := tmp_path / ".vscode" / "tasks.json").parent.mkdir()
    path.write_text(text)
    with pytest.raises(OutputError, match=cause):
        vscode.write(tmp_path, tmp_path / "a", [], [], None)
    assert (list(path.parent.iterdir()), path.read_text()) == ([path], text)


@pytest.mark.parametrize("name", ["it's one", "a${x}b", "a`echo`b"])
def test_the_task_builds_a_program_with_debug_information(tmp_path, name):
    (workspace := tmp_path / "my 项目").mkdir()
    (source := workspace / f"{name}.cu").write_text("__global__ void k(int *p) { ++*p; }\nint main() {}\n")
    vscode.write(workspace, program := workspace / name, [], [source, workspace / "a.cuh"], "sm_90")
    *_, task = entries(workspace)
    command = [nvidia.tool(task["command"]), *(expand(word, workspace) for word in task["args"])]
    subprocess.run(command, check=True, env=os.environ | {"LIBRARY_PATH": str(nvidia.CUDA / "lib")})
    assert b".debug_info" in program.read_bytes()


@pytest.mark.parametrize("name", ["a`touch RAN`b", "a$(touch RAN)b"])
@pytest.mark.parametrize("linked", [False, True])
def test_the_task_never_runs_the_name_of_its_folder(tmp_path, name, linked):
    (workspace := tmp_path / name).mkdir()
    if linked:
        (workspace := tmp_path / "link").symlink_to(name)
    (source := workspace / "k.cu").write_text("__global__ void k(int *p) { ++*p; }\n")
    vscode.write(workspace, workspace / "k", [], [source], "sm_90")
    *_, task = entries(workspace)
    command = [nvidia.tool("nvcc"), "-cubin", *(expand(word, workspace) for word in task["args"])]
    subprocess.run(command, check=True, cwd=workspace)
    assert sorted(path.name for path in workspace.iterdir()) == [".vscode", "k", "k.cu"]
    with pytest.raises(OutputError, match="nvcc's shell"):
        vscode.write(workspace, workspace / "k", [], [], "sm_90")


def test_a_path_that_cannot_be_escaped_for_nvcc_is_refused(tmp_path):
    with pytest.raises(OutputError, match="double quote"):
        vscode.write(tmp_path, tmp_path / "k", [], [tmp_path / 'a";touch RAN;".cu'], "sm_90")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("arch", ["sm_90a", "sm_100f"])
def test_the_task_builds_code_that_needs_its_targets_suffix(tmp_path, arch):
    (source := tmp_path / "k.cu").write_text(
        '__global__ void k() { asm("setmaxnreg.inc.sync.aligned.u32 64;"); }\nint main() {}\n'
    )
    vscode.write(tmp_path, tmp_path / "k", [], [source], arch)
    *_, task = entries(tmp_path)
    command = [nvidia.tool("nvcc"), "-fatbin", *(expand(word, tmp_path) for word in task["args"])]
    subprocess.run(command, check=True)
