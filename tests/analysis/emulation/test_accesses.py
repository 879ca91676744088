"""Loads and stores. The layouts of matrices are those of the PTX manual."""

import numpy as np
import pytest

from sassview.analysis.emulation.setup import Buffer
from support.emulated import START, ran, shared_of
from support.machine import data, held

ROWS = np.random.default_rng(0).integers(0, 256, (64, 16), np.uint8)
# Each thread has its row of the data in R8 to R11, and in R5 the address of row 63 - t.
FETCH = (
    START
    + "IMAD.WIDE R12, R0, 0x10, R2; LDG.E.128 R8, [R12.64]; IMAD R5, R0, -0x10, RZ; IADD3 R5, R5, 0x7f0, RZ;"
)


def loaded(found, count):
    return (
        np.array([held(found, 16 + each) for each in range(count)], np.uint32)
        .T.copy()
        .view(np.uint8)
        .tolist()
    )


def places(shape, lane, count):
    """The row and the column of each byte of a lane's registers."""
    group, own = divmod(lane, 4)
    height, pattern = {
        "16.M88": (8, [(group, 4 * own + byte) for byte in range(4)]),
        "16.MT88": (8, [(2 * own + half, 2 * group + byte) for half in (0, 1) for byte in (0, 1)]),
        "8.MT168": (8, [(2 * own + byte, group + half) for half in (0, 8) for byte in (0, 1)]),
        "8.MT1616": (16, [(4 * own + byte, group + half) for half in (0, 8) for byte in range(4)]),
    }[shape]
    return [(height * matrix + row, column) for matrix in range(count) for row, column in pattern]


@pytest.mark.parametrize(
    ("shape", "count"),
    [("16.M88", 1), ("16.M88", 4), ("16.MT88", 2), ("16.MT88", 4), ("8.MT1616", 1), ("8.MT1616", 2)],
)
def test_ldmatrix_spreads_the_rows_that_the_first_lanes_name(shape, count):
    found = ran(
        FETCH + f"STS.128 [R5], R8; LDSM.{shape}{f'.{count}' * (count > 1)} R16, [R5]", data=ROWS, sm=120
    )
    expected = [
        [ROWS[warp + row, column] for row, column in places(shape, lane, count)]
        for warp in (0, 32)
        for lane in range(32)
    ]
    assert loaded(found, len(expected[0]) // 4) == expected


@pytest.mark.parametrize(("packing", "bits"), [("U4x16P64TO8", 4), ("U6x16P32TO8", 6)])
def test_ldmatrix_widens_narrow_elements_to_bytes(packing, bits):
    found = ran(FETCH + f"STS.128 [R5], R8; LDSM.{packing}.M816 R16, [R5]", data=ROWS, sm=120)
    rows = [[int.from_bytes(row, "little") // 2 ** (bits * at) % 2**bits for at in range(16)] for row in ROWS]
    assert loaded(found, 1) == [
        [rows[warp + row][column] for row, column in places("16.M88", lane, 1)]
        for warp in (0, 32)
        for lane in range(32)
    ]


@pytest.mark.parametrize(("shape", "count"), [("16.M88", 2), ("16.MT88", 4), ("8.MT168", 2), ("8.MT168", 4)])
def test_stmatrix_gathers_rows_from_the_lanes(shape, count):
    expected = np.zeros_like(ROWS)
    for thread in range(64):
        for byte, (row, column) in enumerate(places(shape, thread % 32, count)):
            expected[63 - thread // 32 * 32 - row, column] = ROWS[thread, byte]
    found = ran(FETCH + f"STSM.{shape}.{count} [R5], R8", data=ROWS, sm=120)
    assert shared_of(found)[0x400:].tolist() == expected.ravel().tolist()


@pytest.mark.parametrize("kind", ["U8", "S8", "U16", "S16"])
def test_a_narrow_load_extends_its_sign_or_zeros(kind):
    found = ran(FETCH + f"LDG.E.{kind} R16, [R12.64]", data=ROWS)
    expected = ROWS.view(("u" if kind[0] == "U" else "i") + str(int(kind[1:]) // 8))[:, 0]
    assert held(found, 16) == [each % 2**32 for each in expected.tolist()]


def test_32_bytes_go_through_two_vectors():
    source = (
        "IMAD.WIDE R2, R0, 0x20, R2; LDG.E.ENL2.256 R16, R20, [R2.64]; MOV R16, RZ; MOV R23, RZ; "
        "STG.E.ENL2.256 [R2.64], R20, R16"
    )
    found = ran(START + source, data=ROWS, sm=120, block=(32, 1, 1))
    expected = ROWS.reshape(32, 32).copy()
    expected[:, 12:20] = 0  # a load's first operand has the upper half
    assert (data(found).tolist(), found.problem) == (expected.ravel().tolist(), "")


def test_a_load_with_a_false_predicate_touches_nothing_and_gives_zero():
    found = ran(
        START
        + "ISETP.LT.AND P0, PT, R0, 0x2, PT; IMAD.WIDE R2, R0, 0x1, R2; @P1 EXIT; LDG.E.U8 R4, [R2.64], P0",
        data=Buffer("data", 2, b"\5\6"),
    )
    assert (held(found, 4), found.hazards) == ([5, 6, *[0] * 62], [])


def test_the_memory_of_other_gpus_is_not_modelled():
    assert "other GPUs" in ran(START + "LDGMC.E.ADD.STRONG.SYS R5, [R2.64]").problem
