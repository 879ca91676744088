"""One source, built for each architecture, gives in the emulator what its sm_90 build gave on an H200."""

import pytest

import sassview
from benchmarks.gpu import sources
from support import build, emulated

RECORDED = emulated.recorded()
EVERYWHERE = [(name, arch) for name in ("arithmetic", "memory", "products") for arch in ("70", "75", "80")]
NEWER = [
    (name, arch)
    for name in ("arithmetic", "memory", "products", "copies")
    for arch in ("90a", "100a", "120a")
]


def unequal_rows(cubin):
    with sassview.open(cubin) as binary:
        found = {each.name: emulated.digests(emulated.run(each)[0]) for each in binary.functions()}
    assert found
    # sm_70 lacks the instruction of the last two.
    missing = {"integers32": 2} if "volta" in cubin.name else {}
    return {
        name: wrong
        for name, rows in found.items()
        if (
            wrong := [
                at
                for at, (a, b) in enumerate(
                    zip(rows, RECORDED[name][: len(RECORDED[name]) - missing.get(name, 0)], strict=True)
                )
                if a != b
            ]
        )
    }


@pytest.mark.parametrize(("name", "arch"), [*NEWER, *EVERYWHERE, ("products", "89")])
def test_outputs_equal_the_gpus(name, arch, request):
    if arch == "70":
        request.getfixturevalue("every_tool")
    source = f"meanings/{name}.cu"
    cubin = build.volta(source) if arch == "70" else build.nvcc(source, "-cubin", f"-arch=sm_{arch}")
    assert unequal_rows(cubin) == {}


def test_forms_that_no_ptx_gives_equal_the_gpus(tmp_path):
    built = build.nvcc("meanings/patched.cu", "-cubin", "-arch=sm_90a")
    (cubin := tmp_path / "patched.cubin").write_bytes(sources.patched(built.read_bytes()))
    assert unequal_rows(cubin) == {}
    unpatched = unequal_rows(built)
    assert unpatched["load_or_zero"] == [0]
    assert unpatched["sparsity_from_all_lanes"]
