import pytest

from sassview.binary import gpus, products
from sassview.binary.architecture import Architecture
from sassview.errors import SelectionError


@pytest.mark.parametrize(
    ("typed", "sm", "sms"),
    [
        ("H100", 90, 132),
        ("h100 pcie", 90, 114),
        ("H100-PCIe", 90, 114),
        ("H200", 90, 132),
        ("a100", 80, 108),
        ("B200", 100, 148),
        ("T4", 75, 40),
        ("L4", 89, 58),
        ("RTX4090", 89, 128),
        ("4090", 89, 128),
        ("rtx_6000_ada", 89, 142),
    ],
)
def test_a_product_is_typed_in_any_case_and_spacing(typed, sm, sms):
    architecture, product = products.choose(typed)
    assert (architecture.sm, product.sms) == (sm, sms)


@pytest.mark.parametrize("typed", ["sm_90", "90", "9.0"])
def test_an_architecture_is_no_product(typed):
    assert products.choose(typed) == (Architecture(90), None)


def test_a_misspelt_name_is_told_the_nearest():
    with pytest.raises(SelectionError, match="Did you mean GeForce RTX 4090"):
        products.choose("RTX40900")


@pytest.mark.parametrize(
    ("recorded", "sm", "name"),
    [
        ("NVIDIA GeForce RTX 3080", 86, "GeForce RTX 3080"),
        ("NVIDIA H100 80GB HBM3", 90, "H100"),
        ("NVIDIA A100-SXM4-40GB", 80, "A100-SXM4-40GB"),
        ("NVIDIA A100 80GB PCIe", 80, "A100-PCIe"),
        ("Tesla V100-SXM2-16GB", 70, "V100"),
        ("NVIDIA GH200 144G HBM3e", 90, "GH200"),
        ("NVIDIA RTX PRO 6000 Blackwell Workstation Edition", 120, "RTX PRO 6000 Blackwell"),
    ],
)
def test_a_device_is_found_by_the_name_that_the_driver_gives(recorded, sm, name):
    assert products.of_device(recorded, Architecture(sm)).name == name


def test_an_unlisted_device_has_only_what_its_name_tells():
    geforce, professional, nameless, part = (
        products.of_device(name, Architecture(sm))
        for name, sm in [
            ("NVIDIA GeForce RTX 3050 Ti Laptop GPU", 86),
            ("NVIDIA RTX A3000 Laptop GPU", 86),
            ("NVIDIA Graphics Device", 86),
            ("NVIDIA A100-SXM4-40GB MIG 1g.5gb", 80),
        ]
    )
    assert (geforce.half_rate_fp32_sums, professional.half_rate_fp32_sums, nameless) == (True, False, None)
    assert (geforce.sms, part.sms, part.boost_mhz) == (None, None, 1410)


def test_every_product_is_found_by_its_name_and_has_a_source():
    for each in products.known():
        assert products.choose(each.name)[1] is each
        assert each.sources
        assert each.architecture.sm in gpus.known()
        assert products.default(each.architecture.sm).architecture == each.architecture
