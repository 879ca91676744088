import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sassview.errors import SelectionError
from sassview.toolchain import shell


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (r"-IC:\cuda\new -DX=1", [r"-IC:\cuda\new", "-DX=1"]),
        (r'"C:\My Files\in.bin" \\server\share', [r"C:\My Files\in.bin", r"\\server\share"]),
        (r"C:\O'Neil\ #1", ["C:\\O'Neil\\", "#1"]),
        (r"-DNAME=\"x\"", ['-DNAME="x"']),
    ],
)
def test_windows_keeps_backslashes(monkeypatch, text, words):
    monkeypatch.setattr(sys, "platform", "win32")
    assert shell.split(text, "flags") == words


@pytest.mark.parametrize("platform", ["linux", "win32"])
@given(words=st.lists(st.text("a \\\"'#&$<向")))
def test_joined_words_split_back(platform, words):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        again = shell.split(shell.join(words), "flags")
    assert again == words


def test_an_open_quote_is_named():
    with pytest.raises(SelectionError, match="flags cannot be split: no closing quotation"):
        shell.split('-I"a', "flags")


@pytest.mark.parametrize(
    ("marks", "has_pip", "options", "advice"),
    [
        ({}, True, [], "{python} -m pip install 'lz4>=4'"),
        (
            {"pyvenv.cfg": "home = /usr/bin\nuv = 0.9.0\n"},
            True,
            ["-U"],
            "{python} -m pip install -U 'lz4>=4'",
        ),
        (
            {"pyvenv.cfg": "home = /usr/bin\nuv = 0.9.0\n"},
            False,
            ["-U"],
            "uv pip install --python {python} -U 'lz4>=4'",
        ),
        ({"pipx_metadata.json": "{}"}, False, [], "pipx inject sassview 'lz4>=4'"),
        ({"pipx_metadata.json": "{}"}, True, ["-U"], "pipx runpip sassview install -U 'lz4>=4'"),
        (
            {"pyvenv.cfg": "home = /usr/bin\n"},
            False,
            [],
            "{python} -m ensurepip && {python} -m pip install 'lz4>=4'",
        ),
    ],
)
def test_the_advice_names_the_installer_that_this_environment_has(
    marks, has_pip, options, advice, tmp_path, monkeypatch
):
    prefix = tmp_path / "my tools" / "sassview"
    prefix.mkdir(parents=True)
    for name, text in marks.items():
        (prefix / name).write_text(text)
    monkeypatch.setattr(sys, "prefix", str(prefix))
    monkeypatch.setattr(sys, "executable", f"{prefix}/bin/python")
    if not has_pip:
        monkeypatch.setitem(sys.modules, "pip", None)
    assert shell.install_command("lz4>=4", *options) == advice.format(python=f"'{prefix}/bin/python'")
