import sassview
from sassview.features.report import purpose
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
