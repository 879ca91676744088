import os
import sys

import pytest

from sassview.errors import NeedsCuda12Error, ToolError
from sassview.storage import settings
from sassview.toolchain import locate
from support import build, nvidia, tools
from support.cli import run

VARIABLES = ("SASSVIEW_TOOLS", "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "PATH")


@pytest.fixture
def bare_machine(monkeypatch, tmp_path):
    """No wheel, no toolkit and nothing in the environment."""
    for variable in VARIABLES:
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr(locate, "_package_folders", lambda *_: ())
    monkeypatch.setattr(locate, "_TOOLKITS", (f"{tmp_path}/cuda*/bin",))
    monkeypatch.setattr(sys, "prefix", str(tmp_path))


def test_the_wheels_are_found_with_an_empty_environment(monkeypatch):
    for variable in VARIABLES:
        monkeypatch.delenv(variable, raising=False)
    for name in ("nvdisasm", "cuobjdump"):
        tool = locate.find(name)
        assert tool.path.samefile(nvidia.tool(name))
        assert f"V{tool.release}\n" in tools.output(name, "--version")


@pytest.mark.usefixtures("bare_machine")
class TestOnABareMachine:
    @pytest.mark.parametrize("variable", VARIABLES)
    def test_one_variable_is_enough(self, tmp_path, monkeypatch, variable):
        path = tools.fake(tmp_path / "工具 kit" / "bin" / "nvdisasm")
        monkeypatch.setenv(variable, str(path.parents[variable not in ("PATH", "SASSVIEW_TOOLS")]))
        assert locate.find("nvdisasm").path == path

    def test_every_place_is_searched_in_order_and_each_copy_counts_once(self, tmp_path, monkeypatch):
        folders = [tmp_path / name for name in ("own", "setting", "home", "cuda-13/bin")]
        paths = [tools.fake(folder / "nvdisasm") for folder in folders]
        monkeypatch.setenv("SASSVIEW_TOOLS", f"{tmp_path / 'absent'}{os.pathsep}{folders[0]}")
        settings.save(tool_folders=[str(folders[1])])
        monkeypatch.setenv("CUDA_HOME", str(folders[2]))
        monkeypatch.setenv("PATH", str(folders[2]))
        assert [tool.path for tool in locate.candidates("nvdisasm")] == paths

    def test_a_toolkit_without_nvdisasm_is_passed_over(self, tmp_path, monkeypatch):
        tools.fake(tmp_path / "home/bin/nvcc")
        monkeypatch.setenv("CUDA_HOME", str(tmp_path / "home"))
        path = tools.fake(tmp_path / "cuda-13/bin/nvdisasm")
        assert locate.find("nvdisasm").path == path

    def test_the_working_folder_is_never_searched(self, tmp_path, monkeypatch):
        tools.fake(tmp_path / "nvdisasm")
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("PATH", f".{os.pathsep}")
        assert not list(locate.candidates("nvdisasm"))

    @pytest.mark.parametrize(
        ("sm", "new_abi", "release"),
        [(52, False, "12.4.1"), (90, False, "12.4.1"), (90, True, "13.0.1"), (120, True, "13.0.1")],
    )
    def test_the_first_copy_that_reads_the_cubin_is_used(self, tmp_path, monkeypatch, sm, new_abi, release):
        monkeypatch.setenv("SASSVIEW_TOOLS", str(tools.script(tmp_path / "bad/nvdisasm", "exit 1").parent))
        tools.fake(tmp_path / "home/bin/nvdisasm", release="12.4.1", reads=(52, 90))
        monkeypatch.setenv("CUDA_HOME", str(tmp_path / "home"))
        tools.fake(tmp_path / "cuda-13/bin/nvdisasm")
        assert next(locate.disassemblers(sm, new_abi)).release == release

    @pytest.mark.parametrize(
        ("sm", "error", "remedy"),
        [
            (35, ToolError, "CUDA 11"),
            (61, NeedsCuda12Error, "--install-cuda12"),
            (200, ToolError, "--upgrade"),
        ],
    )
    def test_an_unreadable_architecture_names_its_remedy(self, tmp_path, sm, error, remedy):
        tools.fake(tmp_path / "cuda-13/bin/nvdisasm")
        with pytest.raises(error, match=f"sm_{sm}.*{remedy}"):
            next(locate.disassemblers(sm, False))

    def test_a_broken_copy_is_named_until_it_is_repaired(self, tmp_path):
        path = tools.script(tmp_path / "cuda-13/bin/nvdisasm", "echo no libc >&2; exit 127")
        with pytest.raises(ToolError, match=r"nvdisasm does not work.*no libc.*pip install"):
            locate.find("nvdisasm")
        tools.fake(path)
        assert locate.find("nvdisasm").release == "13.0.1"

    def test_absent_tools_stop_only_the_commands_that_need_them(self, tmp_path):
        fatbin = build.nvcc("basic.cu", "-fatbin", "-arch=sm_90")
        assert run("list", fatbin).status == run("extract", fatbin, "-o", tmp_path / "cubins").status == 0
        for args, name in [
            (["sass", fatbin, "-f", "nested"], "nvdisasm"),
            (["extract", fatbin, "--ptx", "-o", tmp_path], "cuobjdump"),
            (["doctor"], "nvdisasm"),
        ]:
            result = run(*args)
            assert result.status == 2
            assert f"{name} was not found. Install it with `{sys.executable} -m pip install" in result.err


def test_a_program_in_the_current_folder_is_not_on_the_path(tmp_path, monkeypatch):
    program = tools.script(tmp_path / "nvidia-smi", "")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", ".")
    assert locate.on_path("nvidia-smi") is None
    monkeypatch.setenv("PATH", str(tmp_path))
    assert locate.on_path("nvidia-smi") == str(program)
