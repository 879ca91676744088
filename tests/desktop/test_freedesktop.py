import os
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

from sassview.desktop import freedesktop, libraries
from support import cli, tools

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="for Linux desktops")


def tool(*command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"})


def default(kind):
    return tool("gio", "mime", kind).stdout.partition("\n")[0]


@pytest.fixture
def data():
    return Path(os.environ["XDG_DATA_HOME"])


@pytest.fixture
def choices():
    return Path(os.environ["XDG_CONFIG_HOME"], "mimeapps.list")


def test_remove_takes_back_everything(data, choices):
    choices.write_text(before := "# mine\n[Default Applications]\napplication/x-cuda-cubin=old.desktop")
    for _ in range(2):
        assert cli.run("install-desktop").status == 0
    assert f"cubin={freedesktop.LAUNCHER};old.desktop;" in choices.read_text()
    assert cli.run("install-desktop", "--remove").status == 0
    assert (choices.read_text(), list(data.iterdir())) == (before, [])


def test_remove_keeps_later_choices(choices):
    freedesktop.install()
    choices.write_text(choices.read_text() + "text/plain=editor.desktop;\n")
    freedesktop.remove()
    assert "editor" in choices.read_text()
    assert "sassview" not in choices.read_text()


def test_only_our_own_types_change_their_default(data, choices):
    (data / "applications").mkdir()
    (data / "applications/z.desktop").write_text("[Desktop Entry]\nType=Application\nName=z\nExec=true %f\n")
    choices.write_text("[Added Associations]\napplication/x-sharedlib=z.desktop;\n")
    before = list(map(default, freedesktop.HOST_TYPES))
    freedesktop.install()
    assert list(map(default, freedesktop.HOST_TYPES)) == before
    assert freedesktop.LAUNCHER in tool("gio", "mime", "application/x-sharedlib").stdout
    assert all(freedesktop.LAUNCHER in default(kind) for kind in freedesktop.OWN_TYPES)


def test_types_are_known_by_content(tmp_path):
    tool("update-mime-database", "-v")
    freedesktop.install()
    (tmp_path / "cubin").write_bytes(b"\x7fELF\2\1\1" + bytes(9) + b"\2\0\xbe\0" + bytes(44))
    (tmp_path / "fatbin").write_bytes((files("sassview.resources") / "examples/softmax.fatbin").read_bytes())
    for name in ("cubin", "fatbin"):
        assert f"application/x-cuda-{name}" in tool("gio", "info", tmp_path / name).stdout


def test_the_launcher_is_valid_with_an_awkward_python(data, monkeypatch):
    monkeypatch.setattr(sys, "executable", '/my $tools/"a" b/python')
    freedesktop.install()
    checked = tool("desktop-file-validate", data / "applications" / freedesktop.LAUNCHER)
    assert (checked.returncode, checked.stdout) == (0, "")


def test_the_appstream_data_is_valid(data):
    freedesktop.install()
    checked = tool("appstreamcli", "validate", "--no-net", *data.glob("metainfo/*"))
    assert checked.returncode == 0, checked.stdout


@pytest.mark.parametrize(("library", "package"), [("libxcb-cursor", "libxcb-cursor0"), ("libEGL", "libegl1")])
def test_a_missing_library_is_named_with_its_command(monkeypatch, library, package):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(
        libraries, "_failure", lambda name: "no" if library in name or "libq" in name else None
    )
    result = cli.run("open")
    assert result.status == 2
    assert result.err.endswith(f"sudo apt-get install {package}\n")


@pytest.mark.parametrize("folder", ["plain", "it's my $env"])
def test_the_launcher_starts_when_exec_is_split_at_spaces(tmp_path, data, monkeypatch, folder):
    """xdg-open 1.1.3 splits it so, and knows no quotes."""
    python = tools.script(tmp_path / folder / "python", 'echo "$@"')
    monkeypatch.setattr(sys, "executable", str(python))
    freedesktop.install()
    launcher = (data / "applications" / freedesktop.LAUNCHER).read_text()
    command = launcher.partition("Exec=")[2].partition("\n")[0].split()
    assert subprocess.check_output(command, text=True) == "-P -m sassview open %F\n"
    freedesktop.remove()
    assert list(data.iterdir()) == []


def test_a_compressed_report_is_known_by_its_name(tmp_path):
    tool("update-mime-database", "-v")
    freedesktop.install()
    (tmp_path / "run.ncu-repz").write_bytes(b"\x28\xb5\x2f\xfd" + bytes(20))
    assert "application/x-nsight-compute-report" in tool("gio", "info", tmp_path / "run.ncu-repz").stdout
