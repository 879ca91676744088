import re
import subprocess
from importlib.resources import files

import pytest

from sassview.analysis import occupancy
from sassview.binary import gpus
from sassview.binary.architecture import Architecture
from sassview.binary.cubin import launch_bank
from sassview.binary.entry import Kind
from sassview.errors import SelectionError
from support import nvidia


@pytest.mark.parametrize(
    ("kind", "arch", "running"),
    [
        (Kind.CUBIN, "80", [80, 86, 89]),
        (Kind.CUBIN, "87", [87]),
        (Kind.CUBIN, "100a", [100]),
        (Kind.CUBIN, "120f", [120, 121]),
        (Kind.PTX, "90a", [90]),
        (Kind.PTX, "100f", [100, 103, 107]),
        (Kind.PTX, "103", [103, 107, 110, 120, 121]),
        (Kind.LTO_IR, "90", []),
    ],
)
def test_code_runs_on_its_own_gpus(kind, arch, running):
    ways = {sm: gpus.runs(kind, Architecture.parse(arch), sm) for sm in gpus.table()}
    assert [sm for sm, way in ways.items() if way is not gpus.Support.NONE] == running


NEW_ROW = """
[130]
name = "Next"
former_sm = 125
warps = 40
blocks = 10
shared_kib = 300
launch_bank = { block_dim = 0x400, grid_dim = 0x410, stack_top = 0x420, dynamic_shared = 0x424 }
"""


@pytest.fixture
def add_row(tmp_path, monkeypatch):
    def forget():
        for cached in (gpus.table, gpus.known, gpus.runs):
            cached.cache_clear()

    def add(row):
        text = files("sassview.resources").joinpath("gpus.toml").read_text(encoding="utf-8")
        (tmp_path / "gpus.toml").write_text(text + row, encoding="utf-8")
        monkeypatch.setattr(gpus, "files", lambda _: tmp_path)
        forget()

    yield add
    forget()


def test_one_row_is_enough_to_add_a_gpu(add_row):
    with pytest.raises(SelectionError, match="sm_130 are not known"):
        occupancy.gpu(130)
    assert launch_bank.words(130) == {}
    assert gpus.runs(Kind.CUBIN, Architecture(125, "a"), 130) is gpus.Support.NONE

    add_row(NEW_ROW)
    launch = occupancy.BlockNeeds(threads=256, registers=32, shared=1024)
    room = occupancy.room(occupancy.gpu(130), launch)
    assert room == {"warps": 5, "registers": 8, "shared": 150, "blocks": 10}
    assert gpus.runs(Kind.CUBIN, Architecture(125, "a"), 130) is gpus.Support.NATIVE
    assert gpus.runs(Kind.CUBIN, Architecture(120), 130) is gpus.Support.NONE
    assert gpus.runs(Kind.PTX, Architecture(120), 130) is gpus.Support.COMPILED
    assert launch_bank.words(130)[0x414] == "gridDim.y"


def test_a_row_without_a_launch_bank_names_no_constants(add_row):
    add_row(NEW_ROW.partition("launch_bank")[0])
    assert gpus.find(130).name == "Next"
    assert launch_bank.words(130) == {}


def test_a_number_between_two_rows_has_the_earlier_launch_bank():
    assert launch_bank.words(85)[0x118] == "memory descriptor"


def test_the_limits_are_those_of_nvidias_traits(tmp_path):
    header = (nvidia.CUDA / "include/cccl/cuda/__device/arch_traits.h").read_text()
    known = sorted({int(sm) for sm in re.findall(r"arch_traits<arch_id::sm_(\d+)>", header)})
    assert {88, 107} <= set(known) <= gpus.table().keys()
    claims = [
        f"static_assert(arch_traits<arch_id::sm_{sm}>().max_{limit}_per_multiprocessor == {value});"
        for sm in known
        for gpu in [gpus.find(sm)]
        for limit, value in (("warps", gpu.warps), ("shared_memory", gpu.shared_kib * 1024))
    ]
    (source := tmp_path / "traits.cpp").write_text(
        "\n".join(["#include <cuda/devices>", "using namespace cuda;", *claims])
    )
    includes = [f"-I{nvidia.CUDA / folder}" for folder in ("include", "include/cccl")]
    subprocess.run(["g++", "-std=c++17", "-fsyntax-only", *includes, source], check=True)
