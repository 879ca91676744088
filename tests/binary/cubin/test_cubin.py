import pytest

import sassview
from sassview.binary.cubin.cubin import Cubin
from support import build, tools
from support.cli import run


@pytest.mark.parametrize("arch", ["sm_90", "sm_90a", "sm_100", "sm_100a", "sm_100f"])
def test_a_suffix_is_shown_only_where_the_build_has_one(arch):
    with sassview.open(build.nvcc("long_name.cu", "-cubin", f"-arch={arch}")) as binary:
        assert binary.function().arch == arch


@pytest.mark.parametrize("arch", ["sm_52", "sm_90", "sm_90a"])
def test_a_cubin_from_ptxas_12_gives_its_architecture(arch):
    cubin = Cubin(build.cuda12("basic.cu", arch).read_bytes())
    assert (str(cubin.arch), cubin.new_abi) == (arch, False)


@pytest.mark.parametrize("flags", [("sm_90",), ("sm_90", "-c"), ("sm_80", "-c")], ids=" ".join)
def test_a_cubin_from_ptxas_12_gives_the_figures_of_cuobjdump(flags):
    path = build.cuda12("basic.cu", *flags)
    found = [(code.name, code.registers, code.stack, code.shared) for code in Cubin(path.read_bytes()).code()]
    tools.assert_same_usage(found, path)


def test_variables_that_the_linker_places_take_no_room_in_the_file():
    path = build.nvcc("relocated.cu", "-cubin", "-rdc=true", "-arch=sm_90")
    cubin = Cubin(path.read_bytes())
    assert cubin.headers[".nv.shared.looks_up"].size > len(cubin.data)
    assert cubin.section(".nv.shared.looks_up") == b""
    other = build.nvcc("relocated.cu", "-cubin", "-rdc=true", "-arch=sm_90", "-lineinfo")
    assert "2 identical" in run("diff", path, other).out


@pytest.mark.parametrize(("kind", "devices"), [("-cubin", []), ("-dc", ["scramble(int, int)"])])
def test_printf_and_assert_are_not_listed_as_functions(kind, devices):
    with sassview.open(build.nvcc("basic.cu", kind, "-arch=sm_90")) as binary:
        functions = binary.functions()
    assert [f.demangled for f in functions if f.kind == "device"] == devices
    assert sorted(f.demangled for f in functions if f.kind == "kernel") == [
        "chatty",
        "nested",
        "vector_add",
        "void reduce<double>(double const*, double*, int)",
        "void reduce<float>(float const*, float*, int)",
    ]
