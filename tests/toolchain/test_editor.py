import subprocess
from pathlib import Path

import pytest

from sassview.errors import ToolError
from sassview.toolchain import editor

HOSTILE = Path("/a b/`touch RAN`&{line}.cu")


def test_a_path_is_one_word_whatever_it_holds(monkeypatch):
    monkeypatch.setenv("SASSVIEW_EDITOR", """sh -c 'printf %s "$0"' {file}:{line}""")
    assert subprocess.check_output(editor.command(HOSTILE, 7), text=True) == f"{HOSTILE}:7"


@pytest.mark.parametrize("template", ["xterm -e 'vim +{line} {file}'", "code.CMD --goto {file}:{line}"])
def test_only_a_plain_path_goes_into_a_line_for_a_shell(monkeypatch, template):
    monkeypatch.setenv("SASSVIEW_EDITOR", template)
    assert "/src/k-1.cu" in editor.command(Path("/src/k-1.cu"), 7)[-1]
    with pytest.raises(ToolError, match="would hand"):
        editor.command(HOSTILE, 7)
