"""`Function.emulate`: its arguments, and what it refuses."""

import json

import numpy as np
import pytest

import sassview
from support import build, runs

F32, I32 = np.float32, np.int32


@pytest.fixture(scope="module")
def kernel():
    with sassview.open(runs.cubin("everyday")) as binary:
        yield binary.function


def test_arrays_change_in_place_and_the_result_has_the_keys_of_the_json(kernel):
    y, x = np.ones((4, 25), F32, "F"), np.arange(100, dtype=F32)
    x.flags.writeable = False
    result = kernel("saxpy").emulate((2,), 64, (y, x, 2.0, 100))
    assert y.ravel("F").tolist() == [2 * each + 1 for each in range(100)]
    assert isinstance(result, sassview.Emulation)
    shown = json.loads(json.dumps(result.to_dict()))
    for key in ("finished", "executed", "hazards", "output", "assumptions"):
        assert shown[key] == getattr(result, key)
    assert shown["function"]["name"] == result.function.name == "saxpy"


def test_views_of_one_array_are_one_memory(kernel):
    whole = np.arange(65, dtype=F32)
    [found] = kernel("saxpy").emulate(1, 64, (whole[1:], whole[:-1], F32(1), I32(64))).hazards
    assert isinstance(found, sassview.Hazard)
    assert found.id == "race"
    assert not kernel("saxpy").emulate(1, 64, (whole, whole, F32(1), I32(64))).hazards


def test_a_structure_is_a_record_or_a_mapping_of_its_fields(kernel):
    out, data = np.zeros(4, F32), np.arange(9, dtype=F32)
    kernel("by_value").emulate(1, 4, (out, {"scale": 2.0, "shift": 5, "in": data, 20: F32(0.5)}))
    assert out.tolist() == [10, 12.5, 14, 16]
    record = np.zeros((), [("scale", F32), ("shift", I32), ("in", np.uint64), ("table", F32, 4)])
    [found] = kernel("by_value").emulate(1, 4, (out, record)).hazards
    assert "null pointer" in found.message


def test_a_million_threads_run_in_waves(kernel):
    count = 1_000_003
    y, x = np.ones(count, F32), np.arange(count, dtype=F32)
    assert kernel("saxpy").emulate(-(-count // 256), 256, (y, x, F32(2), I32(count))).finished
    assert np.array_equal(y, 2 * x + 1)


A = np.zeros(64, F32)


@pytest.mark.parametrize(
    ("name", "launch", "words"),
    [
        ("saxpy", (1, 64, (A, A, F32(1))), "takes 4 arguments, and got 3"),
        ("saxpy", (1, 64, A), "must be a tuple"),
        ("saxpy", (1, 64, (A, A, np.float64(1), I32(1))), "a is a float of 4 bytes, and got float64"),
        ("saxpy", (1, 64, (A, A, F32(1), F32(1))), "Give it a value of its own type"),
        ("saxpy", (1, 64, (A, A, F32(1), 1.5)), "holds a whole number"),
        ("saxpy", (1, 64, (A, A, F32(1), A)), "n is no pointer"),
        ("saxpy", (1, 64, (A[::2], A, F32(1), I32(1))), "y is not contiguous"),
        ("saxpy", (1, 64, (A.astype(object), A, F32(1), I32(1))), "holds object"),
        ("saxpy", (1, 64, ([1.0], A, F32(1), I32(1))), "cannot take a list"),
        ("saxpy", (1, 64, (np.zeros(2**28 + 1, F32), A, F32(1), I32(1))), "at most 1 GiB"),
        ("saxpy", (1, 64, (np.frombuffer(bytes(8), F32), A + 1, F32(1), I32(1))), "y, which is read-only"),
        (
            "saxpy",
            (1, 64, (np.zeros(64), A, F32(1), I32(1))),
            "y points to float32, and the array holds float64",
        ),
        ("saxpy", (1, 2048, ()), "is no block"),
        ("saxpy", (2**24 + 1, 1, ()), "at most 16,777,216 blocks"),
        ("saxpy", (1, 64, (), 1 << 20), "bytes of shared memory"),
        ("saxpy", (1, 64, (sassview.TensorMap(A, (3,)), A, F32(1), I32(1))), "16 bytes or a multiple"),
        ("by_value", (1, 4, (A, {"size": 1})), "has no field 'size'"),
    ],
)
def test_what_is_refused(kernel, name, launch, words):
    with pytest.raises(sassview.SassviewError, match=words):
        kernel(name).emulate(*launch)


def test_a_device_function_is_refused():
    with (
        sassview.open(runs.cubin("everyday", "90a", "-G")) as binary,
        pytest.raises(sassview.SassviewError, match="device function"),
    ):
        binary.function("fibonacci").emulate(1, 1, ())


def test_launch_bounds_are_kept():
    with (
        sassview.open(runs.RECORDED / "triton/matmul90/matmul.cubin") as binary,
        pytest.raises(sassview.SassviewError, match="requires a block of 128"),
    ):
        binary.function().emulate(1, 64, ())


def test_a_larger_stack_lets_a_recursion_end():
    with sassview.open(build.nvcc("runs/faults.cu", "-cubin", "-arch=sm_90a", "-lineinfo")) as binary:
        arguments = np.zeros(1, I32), np.zeros(256, I32), I32(4)
        assert not binary.function("deep_recursion").emulate(1, 1, arguments).finished
        assert binary.function("deep_recursion").emulate(1, 1, arguments, stack=16384).finished
        assert arguments[0] == 160
