"""Constant bank 0. The offsets are those that nvcc's code reads."""

import struct

import pytest

from sassview.analysis.emulation import launch_words
from sassview.analysis.emulation.setup import Buffer, Pointer
from support.emulated import state_of

# %gridid, the parameters, the constants, the grid's barrier, %nsmid, the reserved bytes and their scratch
AMPERE, HOPPER = (0x30, 0x40, 0x50, 0x8C, 0x10C, 0x114, 0x124), (0x30, 0x198, 0xD0, 0x44, 0x10C, 0x114, 0x6C)
BLACKWELL = (0x140, 0x348, 0x120, 0x254, 0x2D0, 0x16C, 0x27C)


def words_of(state):
    return launch_words.words(state.setup, state.sm, state.memory)


@pytest.mark.parametrize(
    ("sm", "offsets", "scratch"),
    [
        (80, AMPERE, 0x340),
        (89, AMPERE, 0x340),
        (90, HOPPER, 0x40),
        (100, BLACKWELL, 0x40),
        (120, BLACKWELL, 0x40),
    ],
)
def test_the_drivers_words_and_addresses(sm, offsets, scratch):
    state = state_of(sm=sm, shared=0x2C1, sms=77, banks={3: (constants := Buffer("constants", 8))})
    words = words_of(state)
    grid, parameters, bank, barrier = ((words[each], words[each + 4]) for each in offsets[:4])
    assert grid == (1, 0)
    assert [low + 2**32 * high for low, high in (parameters, bank)] == [
        state.memory.address(Pointer(each)) for each in (state.setup.parameters, constants)
    ]
    assert state.memory.region_at(barrier[0] * 2**32 + barrier[1]).buffer.size == 64
    assert [words[each] for each in offsets[4:]] == [77, 1024, scratch]
    assert launch_words.scratch_word(sm) == offsets[6]


@pytest.mark.parametrize(
    ("sm", "flag", "offsets"),
    [(90, 0x140, (0x144, 0x150, 0x15C, 0x188)), (100, 0x36C, (0x2A0, 0x2B0, 0x2C0, 0x2CC))],
)
@pytest.mark.parametrize(
    ("cluster", "expected"),
    [
        (None, [0, 1, 1, 1, *[0x3F800000] * 3, 50, 9, 10, 1]),
        ((25, 3, 2), [1, 25, 3, 2, 0x3D23D70B, 0x3EAAAAAB, 0x3F000000, 2, 3, 5, 150]),
    ],
)
def test_a_cluster_has_its_shape_and_reciprocals_that_are_rounded_up(sm, flag, offsets, cluster, expected):
    words = words_of(state_of(sm=sm, grid=(50, 9, 10), cluster=cluster, wave=1))
    assert [
        words[each] for each in (flag, *(start + at for start in offsets[:3] for at in (0, 4, 8)), offsets[3])
    ] == expected


def test_the_bank_has_the_shape_the_windows_and_then_the_parameters():
    state = state_of(sm=80, block=(2, 3, 4), grid=(5, 6, 7), dynamic_shared=48, parameter_base=0x160, wave=1)
    words = words_of(state)
    bank = launch_words.bank(state.setup, words | {0x15C: 9, 0x160: 1, 0x164: 1}, state.memory)
    assert struct.unpack_from("<12I", bank) == (2, 3, 4, 5, 6, 7, 0, 0x7FF1, 0, 0x7FF2, 0xFFFC00, 48)
    assert struct.unpack("<IQ", bank[0x15C:]) == (9, state.memory.address(state.setup.parameters.pointers[0]))
    assert [words.get(each) for each in (0x50, 0x54, 0x118, 0x11C, 0x120, 0x140)] == [0, 0, 0, 0, None, None]
    assert [launch_words.reserved(each) for each in (75, 80, 999)] == [0, 1024, 1024]
