"""`wgmma` against NumPy's product, with matrices laid out as the PTX manual's canonical layouts say."""

import numpy as np
import pytest

from support.emulated import ran
from support.machine import held

MODES = {16: 0, 128: 1, 64: 2, 32: 3}
LEADING, STRIDE = 0x2400, 0x400


def laid_out(matrix, start, width, transposed):
    """The address of each byte, and a descriptor."""
    (rows, columns), size = np.indices(matrix.shape), matrix.itemsize
    across, along = (columns, rows * size) if transposed else (rows, columns * size)
    outer, inner = (LEADING, STRIDE) if transposed and width == 16 else (STRIDE, LEADING)
    at = start + across // 8 * outer + across % 8 * width + along // width * inner + along % width
    at ^= at // 128 % (width // 16) * 16
    return at[..., None] + np.arange(
        size
    ), start // 16 + LEADING // 16 * 2**16 + STRIDE // 16 * 2**32 + MODES[width] * 2**62


def product(instruction, a, b, width, transposed=(False, False), block=0):
    (a_at, a_descriptor), (b_at, b_descriptor) = map(
        laid_out, (a, b), (0x400, 0x10400), (width, width), transposed
    )
    words = np.array([a_descriptor, b_descriptor], np.uint64).view(np.uint32).tolist()

    def equip(machine):
        state = machine.state

        def begin():
            for at, matrix in ((a_at, a), (b_at, b)):
                state.memory.bytes[state.shared_starts[256 * block] + at] = matrix[..., None].view(np.uint8)

        state.observer.begin = begin

    source = "".join(f"UMOV UR{4 + at}, {each:#x};" for at, each in enumerate(words)) + instruction
    found = ran(source, equip, shared=0x20000, block=(256, 1, 1), grid=(3, 1, 1), cluster=(3, 1, 1))
    assert (found.problem, found.hazards) == ("", [])
    result = np.zeros((128, len(b)), np.uint32)
    for number in range(len(b) // 2):
        for thread, value in enumerate(held(found, 24 + number)[256 * block :][:256]):
            result[
                thread // 32 * 16 + thread % 32 // 4 + number // 2 % 2 * 8,
                number // 4 * 8 + thread % 4 * 2 + number % 2,
            ] = value
    return result.reshape(2, 64, -1)


def factors(k, dtype):
    return (np.random.default_rng(rows).integers(-9, 9, (rows, k)).astype(dtype) for rows in (64, 24))


@pytest.mark.parametrize("width", MODES)
@pytest.mark.parametrize(
    ("suffix", "transposed"), [("", (False, False)), (".tnspA", (True, False)), (".tnspB", (False, True))]
)
def test_each_warpgroup_multiplies_the_matrices_of_its_own_block(width, suffix, transposed):
    a, b = factors(16, np.float16)
    found = product(
        f"HGMMA.64x24x16.F32 R24, gdesc[UR4]{suffix}, RZ, !UPT", a, b, width, transposed, block=width % 3
    )
    assert found.view(np.float32).tolist() == [(a.astype(float) @ b.T).tolist()] * 2


@pytest.mark.parametrize(("adds", "times"), [("UPT", 2), ("!UPT", 1)])
def test_a_product_adds_to_its_accumulator_if_asked(adds, times):
    a, b = factors(32, np.int8)
    multiply = "IGMMA.64x24x32.S8.S8 R24, gdesc[UR4], R24"
    assert (
        product(f"{multiply}; {multiply}, {adds}", a, b, 16).view(np.int32).tolist()
        == [(times * a.astype(int) @ b.T).tolist()] * 2
    )


def test_a_sparse_matrix_has_half_the_columns():
    (a, _), (_, b) = factors(32, np.int8), factors(64, np.int8)
    found = product("MOV R48, 0xdddddddd; IGMMA.SP.64x24x64.S8.S8 R24, gdesc[UR4], RZ, R48, !UPT", a, b, 64)
    assert found.view(np.int32).tolist() == [(a.astype(int) @ b[:, 1::2].T).tolist()] * 2


def test_the_first_factor_may_be_in_registers():
    a, b = factors(32, np.int8)
    source = "MOV R8, 0x1010101; MOV R11, 0x2020202; IGMMA.64x24x32.S8.S8 R24, R8, gdesc[UR4], RZ, !UPT"
    own = np.tile(np.kron([[1, 0], [0, 2]], np.ones((8, 16), int)), (4, 1))
    assert product(source, a, b, 32).view(np.int32).tolist() == [(own @ b.T).tolist()] * 2
