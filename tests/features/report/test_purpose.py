import pytest

import sassview
from sassview.features.report import purpose
from sassview.model.pseudo import kept
from sassview.model.references import data
from support.build import nvcc


def accesses(source, name, arch):
    with sassview.open(nvcc(source, "-cubin", f"-arch={arch}")) as binary:
        return {
            (
                root.parameter if root.parameter is not None else data.title(root.symbol),
                root.indirect,
                each.writes,
            )
            for each in purpose.accesses(binary.function(name).analyse())
            for root in each.roots
        }


def test_each_access_is_traced_to_its_parameter_or_variable():
    assert accesses("pipelines.cu", "fixed_stages", "sm_90") == {(0, False, False), (1, False, True)}
    assert accesses("references.cu", "direct", "sm_86") == {
        (0, False, False),
        (0, False, True),
        ("table", False, False),
        ("counter", False, True),
    }
    assert (0, True, False) in accesses("references.cu", "virt", "sm_86")


@pytest.mark.parametrize(
    ("text", "long"),
    [
        ("out[row * width + a[column]] = in[0] + (x * y + something_long)", ["row * width + a[column]"]),
        ("*(u8*)(base + (u64)(row * 3)) = f(some_long_argument)", ["base + (u64)(row * 3)"]),
    ],
)
def test_only_long_addresses_may_be_left_out(text, long):
    assert [text[each] for each in purpose.indices(text)] == long


def test_the_write_that_is_shown_is_the_main_loops(tmp_path):
    (source := tmp_path / "k.cu").write_text(
        "__global__ void k(float* x, int n, int step) { if (!step) x[0] *= n;"
        '_Pragma("unroll 1") for (int i = threadIdx.x; i < n; i += 256) x[i * step] *= n; }'
    )
    with sassview.open(source, arch="sm_90") as binary:
        study = binary.function().study()
        [written] = [each for each in purpose.accesses(study.analysis) if each.writes]
        rows = purpose.kinds_of_write(kept.code(study.analysis), written)[0]
        assert len(written.rows) == 2
        assert rows[0] in study.flow.rows_of(study.main_loop.loop)
