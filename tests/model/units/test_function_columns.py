import pytest

import sassview
from sassview.model.units import code_unit, function_columns
from support import build, libraries


@pytest.mark.parametrize(
    "path",
    [
        lambda: libraries.library("nvjpeg"),
        lambda: build.nvcc("basic.cu", "-lib", *(f"-gencode=arch=compute_{n},code=sm_{n}" for n in (80, 90))),
        lambda: build.nvcc("basic.cu", "-cubin", "-rdc=true", "-arch=sm_90a"),
    ],
    ids=["library", "archive", "relocatable"],
)
def test_columns_equal_the_functions_and_make_no_object_for_each(path, monkeypatch):
    expected = function_columns.of_sections([each.section for each in sassview.open(path()).functions()])
    monkeypatch.delattr(code_unit.CodeSection, "__init__")
    assert sassview.open(path()).columns(None, lambda _: None) == expected
