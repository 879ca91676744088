import pytest

from support import nvidia, tools
from support.cli import run


def test_doctor_names_each_tool_and_what_it_reads(monkeypatch):
    monkeypatch.delenv("SASSVIEW_TOOLS", raising=False)
    result = run("doctor", "--json")
    assert (result.status, result.json["faults"]) == (0, [])
    first = {tool["name"]: tool for tool in reversed(result.json["tools"])}
    table = run("doctor").out
    for name in ("nvdisasm", "cuobjdump"):
        assert nvidia.tool(name).samefile(first[name]["path"])
        assert f"V{first[name]['version']}\n" in tools.output(name, "--version")
        assert first[name]["path"] in table
    assert {"sm_75", "sm_120"} <= set(first["nvdisasm"]["architectures"])


@pytest.mark.parametrize(
    ("variable", "word"),
    [("XDG_CONFIG_HOME", "Settings"), ("XDG_DATA_HOME", "Notes"), ("SASSVIEW_CACHE_DIR", "cache")],
)
def test_doctor_names_a_folder_that_cannot_be_written(monkeypatch, tmp_path, variable, word):
    (tmp_path / "a file").touch()
    monkeypatch.setenv(variable, str(tmp_path / "a file"))
    result = run("doctor", "--json")
    assert (result.status, [word in fault for fault in result.json["faults"]]) == (2, [True])
