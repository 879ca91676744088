"""The data behind a pointer that was not given."""

import numpy as np
import pytest

from sassview.analysis.emulation import assumed
from sassview.sass.semantics.types import F32, F64


@pytest.mark.parametrize("seed", [0, 16, 17])
@pytest.mark.parametrize(("kind", "dtype"), [(F32, np.float32), (F64, np.float64)])
def test_a_float_is_24_bits_of_a_hash_of_its_place_so_that_runs_repeat_on_any_machine(kind, dtype, seed):
    def expected(index):
        number = (index + (seed + 1) * 2**40) % 2**64
        for factor in (0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93):
            number = (number ^ number // 2**32) * factor % 2**64
        return number // 2**40 / 2**24

    indices = [*range(-5, 50), 2**40 + 3]
    assert assumed.elements(kind, np.array(indices), seed).view(dtype).tolist() == list(
        map(expected, indices)
    )
