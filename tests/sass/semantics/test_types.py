import re

import numpy as np
import pytest

from sassview.sass.semantics import types


def test_integers_and_bits_are_what_their_names_say():
    named = {name: each for name, each in vars(types).items() if re.fullmatch(r"[BUS]\d+", name)}
    assert len(named) == 17
    for name, each in named.items():
        assert each == (name.lower(), name[0].lower(), int(name[1:]), 0, 0)
        assert (each.is_signed, each.is_float, each.mask) == (name[0] == "S", False, 2 ** int(name[1:]) - 1)


@pytest.mark.parametrize("name", ["E5M2", "E4M3", "E3M2", "E2M3", "E2M1"])
def test_small_floats_have_a_sign_and_the_fields_of_their_names(name):
    exponent, fraction = int(name[1]), int(name[3])
    assert types.FLOATS[name] == (name.lower(), "f", 1 + exponent + fraction, exponent, fraction)


@pytest.mark.parametrize("bits", [16, 32, 64])
def test_standard_floats_are_as_in_numpy(bits):
    info, kind = np.finfo(f"float{bits}"), types.FLOATS[f"F{bits}"]
    assert (kind[2:], kind.is_float, kind.is_signed) == ((bits, info.nexp, info.nmant), True, False)


def test_other_floats_are_as_in_the_ptx_manual():
    assert [types.FLOATS[name][2:] for name in ("BF16", "TF32", "E8")] == [(16, 8, 7), (32, 8, 10), (8, 8, 0)]


def test_a_value_takes_whole_registers():
    assert [types.untyped(bits).words for bits in (1, 32, 33, 64, 96, 1024, 2048)] == [1, 1, 2, 2, 3, 32, 64]
    assert [repr(types.untyped(bits)) for bits in (64, 65, 96)] == ["b64", "b32x2", "b32x3"]
    assert (types.PRED.mask, types.vector(3).is_signed, types.vector(3).is_float) == (1, False, False)
