import numpy as np
import pytest

from sassview.errors import SassviewError
from sassview.model.scenario import typed
from sassview.model.scenario.arguments import ArrayFile, GeneratedArray
from sassview.model.scenario.launch import Launch, Origin


@pytest.mark.parametrize("given", ["32,8", "32, 8, 1", "32x8", "32 × 8", "(32, 8)", (32, 8), [32, 8, 1]])
def test_sizes_are_read_as_users_write_them(given):
    assert typed.launch(block=given).block.value == (32, 8, 1)


@pytest.mark.parametrize(
    ("name", "sm", "sms"),
    [
        ("H100", 90, 132),
        ("h100 pcie", 90, 114),
        ("rtx4090", 89, 128),
        ("RTX 3080", 86, 68),
        ("8.0", 80, 108),
        (90, 90, 132),
    ],
)
def test_a_gpu_is_a_card_in_any_case_and_spacing_or_an_architecture(name, sm, sms):
    device = typed.launch(gpu=name).gpu.value
    assert (device.architecture.sm, device.sms) == (sm, sms)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0x400", 1024),
        ("-3", -3),
        ("0.5f", 0.5),
        ("float32[4096]", GeneratedArray("float32", 4096)),
        ("int32[4096]:7", GeneratedArray("int32", 4096, 7)),
    ],
)
def test_a_parameter_is_a_number_or_an_array(text, value):
    assert typed.launch(parameters=[f"n={text}"]).parameters == (("n", value, Origin.TYPED),)


def test_the_limits_themselves_are_accepted():
    assert typed.launch(block="1,1,64", gpu="T4", cluster=1).block.value == (1, 1, 64)
    assert typed.launch(gpu="H100", cluster=2).cluster.value == (2, 1, 1)


def test_an_array_is_read_from_a_file_unless_it_is_cut_short_or_pickled(tmp_path):
    path = tmp_path / "a b.npy"
    np.save(path, np.zeros((3, 5), np.float16))
    assert typed.launch(parameters={0: path}).parameters[0].value == ArrayFile(path, "float16", 15)
    (tmp_path / "cut.npy").write_bytes(path.read_bytes()[:-4])
    np.save(tmp_path / "objects.npy", np.array([{}, None]))
    for name in ("cut.npy", "objects.npy"):
        with pytest.raises(SassviewError, match="no whole array"):
            typed.launch(parameters={0: tmp_path / name})


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"block": "1,024"}, "is no block"),
        ({"block": "32,33"}, "1 to 1,024 threads"),
        ({"block": "1,1,65"}, "z up to 64"),
        ({"block": "1,1,128", "most_threads": float("inf")}, "z up to 64"),
        ({"cluster": 2, "gpu": "T4"}, "T4 has no clusters"),
        ({"cluster": "1,2", "gpu": 89}, "sm_89 has no clusters"),
        ({"gpu": [90]}, "is no GPU"),
        ({"parameters": [1]}, "gives no parameter"),
        ({"parameters": 1}, "gives no parameter"),
        ({"grid": 2**31}, "below 2³¹"),
        ({"grid": "1,1,65536"}, "below 65,536"),
        ({"grid": 0}, "is no grid"),
        ({"grid": "1,65536"}, "below 65,536"),
        ({"grid": 5, "cluster": 2}, "Give a multiple"),
        ({"cluster": "4,8"}, "1 to 16 blocks"),
        ({"dynamic_shared": -1}, "in bytes, from 0"),
        ({"gpu": "RTX4091"}, "RTX 4090"),
        ({"parameters": ["n"]}, "n=1024"),
        ({"parameters": ["x=flaot32[4]"]}, "Did you mean float32"),
        ({"parameters": ["x=int8[4]:128"]}, "cannot hold"),
        ({"parameters": ["x=absent.npy"]}, "does not exist"),
    ],
)
def test_what_no_gpu_could_launch_is_refused(given, words):
    with pytest.raises(SassviewError, match=words):
        typed.launch(**given)


def test_zero_bytes_are_typed_and_nothing_is_not():
    assert typed.launch(dynamic_shared="0").dynamic_shared.origin is Origin.TYPED
    assert typed.launch(gpu="") == Launch()


def test_a_launch_survives_the_handover_to_a_running_window():
    launch = typed.launch(
        gpu="rtx 5090", grid="8,4", block=64, cluster=2, dynamic_shared=0, parameters=["n=1.5", "0=int8[4]:7"]
    )
    assert typed.launch(**typed.texts(launch)) == launch
