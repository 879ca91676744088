"""The bounds of each space, and what is said of an address beyond them."""

import numpy as np
import pytest

from sassview.analysis.emulation import spaces
from sassview.analysis.emulation.setup import Buffer
from sassview.sass.semantics.effects import Space
from support.emulated import state_of

SHARED, LOCAL, TOP, RANK = 0x7FF1 << 32, 0x7FF2 << 32, 0xFFFC00, 1 << 24
CLUSTERS = {"grid": (6, 1, 1), "cluster": (3, 1, 1)}


def locate(state, space, addresses, size=4, threads=None):
    threads = np.arange(len(addresses)) if threads is None else np.array(threads)
    return spaces.locate(
        state, space, np.array([each % 2**64 for each in addresses], np.uint64), threads, size, "reads"
    )


def said(state):
    return [(each.kind, each.count, each.words.message) for each in state.log.found.values()]


def test_a_generic_address_is_in_the_space_of_its_window():
    state = state_of(**CLUSTERS)
    addresses = [
        0,
        SHARED - 1,
        SHARED + 2 * RANK - 1,
        SHARED + RANK - 1,
        SHARED + 2 * RANK,
        LOCAL - 1,
        LOCAL,
        LOCAL + 2**32 - 1,
        LOCAL + 2**32,
    ]
    for window, expected in {
        "global": "110000001",
        "shared": "001000000",
        "cluster": "001111000",
        "local": "000000110",
    }.items():
        found = [spaces.is_in(state, window, np.full(384, each, np.uint64))[4 * 64] for each in addresses]
        assert "".join(str(int(each)) for each in found) == expected


@pytest.mark.parametrize(
    ("sm", "size", "good", "bad"),
    [
        (90, 4, [0, 0x1FC, 0x400, 0x7FC], [0x200, 0x3FC, 0x800]),
        (90, 1, [0x1FF, 0x400, 0x7FF], [0x200, 0x3FF, 0x800, 0x801]),
        (100, 16, [0x1F0, 0x7F0], [0x200, 0x3F0, 0x800]),
        (89, 1, [0, 0x200, 0x3FF, 0x7FF], [0x800]),
    ],
)
def test_from_sm_90_the_upper_half_of_the_reserved_kib_is_out_of_bounds(sm, size, good, bad):
    state = state_of(sm=sm)
    for addresses in [*([each] for each in good + bad), good, good + bad, *([0x600, each] for each in bad)]:
        access = locate(state, Space.SHARED, addresses, size)
        assert access.at.tolist() == [0 if each in bad else 256 + each for each in addresses]
        assert access.space is (Space.GENERIC if set(addresses) & set(bad) else Space.SHARED)


def test_a_rank_names_a_block_of_the_threads_own_cluster():
    addresses = [0x404, 2 * RANK + 0x408, RANK + 0x7FC, 3 * RANK + 0x400, 4 * RANK + 0x400]
    access = locate(state_of(**CLUSTERS), Space.SHARED, addresses, threads=[128, 192, 320, 321, 322])
    assert access.at.tolist() == [256 + 0x404, 256 + 5 * 0x800 + 0x408, 256 + 4 * 0x800 + 0x7FC, 0, 0]
    pair = state_of(grid=(2, 1, 1), cluster=(2, 1, 1))
    assert locate(pair, Space.SHARED, [RANK + 0x400]).at.tolist() == [256 + 0xC00]


def test_each_thread_has_a_stack_of_its_own():
    state = state_of(stack=40)
    access = locate(state, Space.LOCAL, [TOP - 49, TOP - 48, TOP - 1, TOP, TOP - 20], 1)
    assert access.at.tolist() == [0, 0x900 + 48, 0x900 + 96 + 47, 0, 0x900 + 192 + 28]
    assert locate(state, Space.LOCAL, [TOP - 16, TOP], 16).at.tolist() == [0x900 + 32, 0]
    assert locate(state, Space.LOCAL, [TOP - 16], 16).space is Space.LOCAL


def test_the_stack_overflows_where_its_pointer_is_set_and_too_low():
    state = state_of(stack=1024)
    state.held[1] = np.array([0, TOP - 1024, TOP, TOP - 1025, 1, *[TOP] * 59], np.uint32)
    spaces.check_stack(state, np.arange(3))
    with pytest.raises(spaces.FatalError):
        spaces.check_stack(state, np.arange(6))
    assert said(state) == [
        ("stack-overflow", 2, "Thread 3 of block 0 needs more than its 1,024 bytes of stack.")
    ]


def test_generic_addresses_of_one_access_may_lie_in_all_spaces():
    state = state_of()
    addresses = [SHARED + 0x405, LOCAL + TOP - 3, state.memory.region(Buffer("a", 16)).address + 9]
    expected = [256 + 0x405, 0x900 + 509, 0x4900 + 9]
    assert locate(state, Space.GENERIC, addresses, 1).at.tolist() == expected
    assert locate(state, Space.GENERIC, addresses, 1).space is Space.GENERIC
    assert [locate(state, Space.GENERIC, [each] * 3, 1).space for each in addresses] == [
        Space.SHARED,
        Space.LOCAL,
        Space.GLOBAL,
    ]
    assert (len(locate(state, Space.GLOBAL, []).at), said(state)) == (0, [])


@pytest.mark.parametrize(("size", "offset"), [(2, 1), (4, 1), (4, 2), (8, 4), (16, 1), (16, 8)])
def test_a_misaligned_address_is_reported_and_rounded_down(size, offset):
    state = state_of()
    access = locate(state, Space.SHARED, [0x400 + size, 0x420 + offset, 0x440 + offset], size)
    assert access.at.tolist() == [0x500 + size, 0x520, 0x540]
    assert said(state) == [
        (
            "misaligned",
            2,
            f"Thread 1 of block 0 reads shared address {0x420 + offset:#x}, which is no multiple of {size}.",
        )
    ]


@pytest.mark.parametrize(
    ("space", "address", "launch", "where"),
    [
        (Space.GLOBAL, 0, {}, "at 0x0, through a null pointer"),
        (Space.GLOBAL, 2**32 - 1, {}, "at 0xffffffff, through a null pointer"),
        (Space.GLOBAL, 2**32, {}, "at 0x100000000, which belongs to no array"),
        (Space.GLOBAL, 2**32 + 1, {}, "at 0x100000001, which belongs to no array"),
        (Space.GLOBAL, -1, {}, "at 0xffffffffffffffff, which belongs to no array"),
        (Space.LOCAL, TOP, {}, "at local address 0xfffc00, outside its 256 bytes of stack below 0xfffc00"),
        (Space.SHARED, 0x901, {"sm": 89}, "at byte 2,305 of shared memory, which has 2,048 bytes"),
        (Space.SHARED, 2**32 - 3, {"sm": 80}, "at byte -3 of shared memory, which has 2,048 bytes"),
        (Space.SHARED, 2**23 - 1, {"sm": 80}, "at byte 8,388,607 of shared memory, which has 2,048 bytes"),
        (Space.SHARED, 2**23, {"sm": 80}, "at byte -8,388,608 of shared memory, which has 2,048 bytes"),
        (
            Space.SHARED,
            0x901,
            {"sm": 100, "shared": 0x900},
            "at byte 1,281 of shared memory, which has 1,280 bytes",
        ),
        (Space.SHARED, RANK + 0x404, {}, "at byte 4 of shared memory, which has 1,024 bytes"),
        (Space.SHARED, 2 * RANK + 0x800, CLUSTERS, "at byte 1,024 of shared memory, which has 1,024 bytes"),
        (Space.SHARED, 3 * RANK, CLUSTERS, "in the shared memory of rank 3, and the cluster has 3 blocks"),
        (Space.SHARED, 15 * RANK, CLUSTERS, "in the shared memory of rank 15, and the cluster has 3 blocks"),
        (Space.SHARED, 16 * RANK, CLUSTERS, "at byte -1,024 of shared memory, which has 1,024 bytes"),
        (Space.SHARED, 2**32 - 4, CLUSTERS, "at byte -1,028 of shared memory, which has 1,024 bytes"),
    ],
)
def test_what_is_said_of_an_address_out_of_bounds(space, address, launch, where):
    state = state_of(**launch)
    state.memory.bytes[:257] = 9
    locate(state, space, [address] * 3, 1, [5, 5, 6])
    assert said(state) == [("out-of-bounds", 2, f"Thread 5 of block 0 reads 1 byte {where}.")]
    assert state.memory.bytes[:257].tolist() == [0] * 256 + [9]


@pytest.mark.parametrize(
    ("size", "freed", "why"),
    [
        (0, False, "has 0 bytes"),
        (1, False, "has 1 byte"),
        (2, False, "has 2 bytes"),
        (4096, True, "has been freed"),
    ],
)
def test_an_address_beside_a_buffer_is_counted_from_its_start(size, freed, why):
    state = state_of()
    region = state.memory.region(Buffer("a", size))
    region.freed = freed
    locate(state, Space.GLOBAL, [region.address - 2000])
    assert said(state)[0][2] == f"Thread 0 of block 0 reads 4 bytes at byte -2,000 of a, which {why}."


def test_places_and_addresses_in_words():
    state = state_of(grid=(3, 1, 1))
    state.memory.content(Buffer("a", 16))
    start = state.memory.global_start
    found = [spaces.place_text(state, each) for each in (256 + 0x1000 + 0x704, start, start + 5)]
    assert found == ["shared address 0x704", "byte 0 of a", "byte 5 of a"]
    assert spaces.address_text(state, Space.SHARED, 4 * RANK - 1) == "shared address 0xffffff"
    assert spaces.address_text(state, Space.GLOBAL, -2) == "global address 0xfffffffffffffffe"
    assert spaces.address_text(state, Space.LOCAL, RANK + 1) == "local address 0x1000001"
