import pytest

from support import build
from support.cli import run

FORMS = {
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "carriage-returns": lambda text: text.replace("\n", "\r").encode(),
    "web-page": lambda text: text.replace(" ", "\xa0").encode(),
    "coloured": lambda text: text.replace(".version", "\x1b[32m.version\x1b[0m").encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_ptx_as_it_is_saved_compiles_to_the_same_code(tmp_path, form):
    clean = build.nvcc("divide.cu", "-ptx", "-arch=sm_90")
    (saved := tmp_path / clean.name).write_bytes(FORMS[form](clean.read_text()))
    expected, found = (run("list", path, "--json").json["functions"] for path in (clean, saved))
    assert found == expected != []
