import pytest

import sassview
from sassview.errors import SelectionError
from sassview.model.scenario import binding, typed
from sassview.model.scenario.arguments import GeneratedArray
from support import build


@pytest.fixture(scope="module")
def transpose():
    """Takes (const float* in, float* out, int width)."""
    with sassview.open(build.nvcc("tiles.cu", "-cubin", "-arch=sm_90", "-lineinfo")) as binary:
        yield binary.function("transpose").analyse()


def test_a_parameter_is_found_by_name_or_number_and_the_later_value_wins(transpose):
    launch = typed.launch(parameters=["width=1", "2=64.0", "0=float32[8]"])
    assert binding.bound(transpose, launch) == {"width": 64, "in": GeneratedArray("float32", 8)}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("widht=1", "Did you mean width"),
        ("3=1", "no parameter"),
        ("width=0.5", "whole number"),
        ("width=0x100000000", "cannot hold"),
        ("width=int32[4]", "no pointer"),
    ],
)
def test_a_value_that_does_not_fit_is_refused_or_left_out(transpose, text, words):
    launch = typed.launch(parameters=[text, "out=256"])
    with pytest.raises(SelectionError, match=words):
        binding.bound(transpose, launch)
    assert [each.name for each in binding.fitted(transpose, launch).parameters] == ["out"]
