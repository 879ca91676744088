"""Names as cu++filt, GNU's c++filt and older versions of NVIDIA's tools print them."""

import pytest

from sassview.binary import spelling

EACH = "_ZN4shop12_GLOBAL__N_18for_eachILi1ELb1EZZNS0_7restockIfEEvPT_xENKUlvE_clEvEUlPfjE{}_EEvmT1_"
FIRST, SECOND = EACH.format(""), EACH.format("0")
SYMBOLS = (
    FIRST,
    SECOND,
    "_Z1fILi3EEvPf",
    "_Z1fILi4EEvPf",
    "_Z4twinPi",
    "_Z4twinPj",
    "_Z3runIXadL_Z4sendjEEEvv",
    "_Z4takeN2ns3BoxILm8EEE",
    "_ZN2ns4gemmIK6__halfLNS_4ModeE2EEEvPT_",
    "_Z5applyIZ4mainEUliE_EvT_",
    "_Z5applyIZ4mainEUlfE_EvT_",
    "triton_poi_fused_0",
)


def meant(name):
    apart = {each: spelling.distance(spelling.of(name), spelling.of(each)) for each in SYMBOLS}
    least = min(filter(None, apart.values()), default=())
    return [each for each, distance in apart.items() if distance == least]


@pytest.mark.parametrize(
    ("name", "symbols"),
    [
        (
            "void shop::<unnamed>::for_each<(int)1, (bool)1, "
            "void shop::<unnamed>::restock<float>(T1 *, long long)"
            "::[lambda() (instance 1)]::operator ()() const::[lambda(float *, unsigned int) (instance 2)]>"
            "(unsigned long, T3)",
            [SECOND],
        ),
        (
            "void shop::(anonymous namespace)::for_each<1, true, shop::(anonymous namespace)::restock<float>"
            "(float*, long long)::{lambda()#1}::operator()() const::{lambda(float*, unsigned int)#1}>",
            [FIRST],
        ),
        ("for_each", [FIRST, SECOND]),
        ("void shop::for_each<(int)1, ...>(...)", [FIRST, SECOND]),
        ("void f<(int)3>(float *)", ["_Z1fILi3EEvPf"]),
        ("void f<int=4>(float*)", ["_Z1fILi4EEvPf"]),
        ("void f<(int)5>(float *)", []),
        ("twin(unsigned int *)", ["_Z4twinPj"]),
        ("twin(float *)", []),
        ("other::twin(int *)", []),
        ("void run<&send>()", ["_Z3runIXadL_Z4sendjEEEvv"]),
        ("void run<&(send(unsigned int))>()", ["_Z3runIXadL_Z4sendjEEEvv"]),
        ("take(ns::Box<(unsigned long)8>)", ["_Z4takeN2ns3BoxILm8EEE"]),
        ("void ns::gemm<const __half, (ns::Mode)2>(T1 *)", [SYMBOLS[8]]),
        ("void ns::gemm(T *) [with T = const __half; ns::Mode M = ns::kFast]", [SYMBOLS[8]]),
        ("void apply<main::[lambda(float) (instance 1)]>(T1)", ["_Z5applyIZ4mainEUlfE_EvT_"]),
        ("void apply<main::{lambda(int)#1}>(main::{lambda(int)#1})", ["_Z5applyIZ4mainEUliE_EvT_"]),
        ("triton_poi_fused_0", ["triton_poi_fused_0"]),
        ("triton_poi_fused", []),
    ],
)
def test_a_printed_name_finds_its_symbols(name, symbols):
    assert meant(name) == symbols
