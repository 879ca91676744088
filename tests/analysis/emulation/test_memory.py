"""Where buffers lie, what they hold, and which addresses are theirs."""

import numpy as np
import pytest

from sassview.analysis.emulation import assumed, memory
from sassview.analysis.emulation.memory import Memory
from sassview.analysis.emulation.setup import Buffer, Pointer, StoppedError
from sassview.sass.semantics.types import F32, PRED, U8, U16, U32, U64, vector

GIB = 2**30


@pytest.fixture
def own():
    return Memory(512, 768, {"f": 7 << 32}.get)


def places(own, buffer, offsets, size=4):
    at, bad = own.in_global(own.address(Pointer(buffer)) + np.array(offsets), size)
    return at, None if bad is None else bad.tolist()


def test_sizes_are_rounded_up_to_256():
    assert [memory.aligned(each) for each in (0, 1, 255, 256, 257, 1000)] == [0, 256, 256, 256, 512, 1024]


def test_shared_memory_comes_first_then_the_stacks_then_buffers_as_they_are_used(own):
    assert (own.local_start, own.global_start, own.still) == (768, 1536, False)
    buffers = [
        Buffer("a", 300, unset=True),
        Buffer("b", 0, unset=True),
        Buffer("c", 256),
        Buffer("d", 5, unset=True),
    ]
    assert [places(own, each, [0], 1)[0][0] for each in buffers] == [1536, 2048, 2048, 2304]
    assert own.unset == [slice(1536, 1836), slice(2048, 2048), slice(2304, 2309)]
    assert [len(own.content(each)) for each in buffers] == [300, 0, 256, 5]


def test_each_buffer_lies_in_the_middle_of_256_gib_and_none_has_the_windows(own):
    addresses = [own.address(Pointer(Buffer("a", 4))) for _ in range(500)]
    ranges = [*range(16, 511), *range(512, 517)]
    assert addresses == [(256 * each + 128) * GIB for each in ranges]
    assert (memory.SHARED_WINDOW, memory.LOCAL_WINDOW) == (0x7FF1_0000_0000, 0x7FF2_0000_0000)
    found = [
        own.region_at(addresses[0] + each) for each in (-128 * GIB - 1, -128 * GIB, 128 * GIB - 1, 128 * GIB)
    ]
    assert [each and each.address for each in found] == [None, addresses[0], addresses[0], addresses[1]]


def test_the_loader_fills_in_data_and_pointers(own):
    other = Buffer("other", 300)
    own.content(other)
    pointers = {8: Pointer(other, -3), 24: Pointer("f", 0x30), 264: Pointer("f", -(8 << 32))}
    words = own.content(Buffer("a", 272, b"\1\2\3", pointers)).view(np.uint64).tolist()
    assert words == [
        0x030201,
        own.region(other).address - 3,
        0,
        0x7_0000_0030,
        *[0] * 29,
        0xFFFFFFFF_00000000,
    ]


def test_memory_keeps_its_bytes_when_it_grows_and_not_by_much_more_than_it_needs(own):
    buffers = [
        Buffer("a", size, bytes([number + 1]) * size)
        for number, size in enumerate([9, 65280, 1, 70001, 300000])
    ]
    for each in buffers:
        own.content(each)
        assert len(own.bytes) % 256 == 0
    assert [bytes(own.content(each)) for each in buffers] == [each.data for each in buffers]
    assert 550_000 < len(own.bytes) < 700_000


def test_a_launch_may_use_one_gib_and_a_mib_for_the_driver(own):
    with pytest.raises(StoppedError, match="more than 1 GiB of global"):
        own.content(Buffer("a", GIB + 2**20 + 1))
    assert len(Memory(512, 768, int).content(Buffer("a", GIB + 2**20))) == GIB + 2**20


@pytest.mark.parametrize(
    ("offsets", "size", "bad"),
    [
        ([0, 96], 4, None),
        ([99], 1, None),
        ([97], 4, [True]),
        ([96, 88], 8, [True, False]),
        ([-1, 0, 99], 1, [True, False, False]),
        ([100, 99, 1, 101, -9], 1, [True, False, False, True, True]),
        ([4, -4], 4, [False, True]),
        ([98, 97], 3, [True, False]),
    ],
)
def test_an_access_must_lie_wholly_in_its_buffer(own, offsets, size, bad):
    at, found = places(own, Buffer("a", 100), offsets, size)
    assert (at.tolist(), found) == ([1536 + each for each in offsets], bad)


def test_one_access_may_reach_several_buffers(own):
    first, second, freed = (own.region(Buffer(name, 16)) for name in "abc")
    a, b, freed.freed = first.address, second.address, True
    at, bad = own.in_global(np.array([b + 4, a + 8, b, a, a + 4]), 4)
    assert (at.tolist(), bad) == ([1796, 1544, 1792, 1536, 1540], None)
    at, bad = own.in_global(np.array([b + 16, 8, a, freed.address, b + 12]), 4)
    assert (at.tolist(), bad.tolist()) == ([1808, 0, 1536, 0, 1804], [True, True, False, True, False])


def test_a_place_leads_back_to_its_address(own):
    unused, bounded, endless, last = (
        Buffer("u", 8),
        Buffer("a", 100),
        Buffer("b", None, holds=U32),
        Buffer("c", 700),
    )
    own.region(unused)
    for buffer, offsets in [
        (bounded, [0, 99]),
        (endless, [5 * 4096 + 7, -1, 0, 4095]),
        (endless, [8192, 12287]),
        (last, [0, 699]),
    ]:
        found = [own.address_at(int(each)) for each in places(own, buffer, offsets, 1)[0]]
        assert found == [own.region(buffer).address + each for each in offsets]
    assert [own.address_at(each) for each in (0, 1535, 1636, 1791)] == [0] * 4


@pytest.mark.parametrize(("kind", "size"), [(U8, 1), (PRED, 1), (U16, 2), (U32, 4), (U64, 8)])
def test_assumed_integers_are_their_own_index_in_whatever_order_they_are_read(own, kind, size):
    buffer = Buffer("a", None, holds=kind)
    for indices in ([20000, 3], [9000, -1, 4095, 4096], [3, 20001, 13000, 2**33 + 5, 9000]):
        at, bad = places(own, buffer, [size * each for each in indices], size)
        assert (own.read(at, U8 if kind is PRED else kind).tolist(), bad) == (
            [each % 256**size for each in indices],
            None,
        )


def test_assumed_pointers_lie_64_mib_apart_and_repeat_after_1024(own):
    target = Buffer("rows", None, holds=F32)
    at, _ = places(own, Buffer("a", None, holds=target), [0, 24, 8 * 1023, 8 * 1025], 8)
    assert (own.read(at, U64) - own.region(target).address).tolist() == [0, 3 * 2**26, 1023 * 2**26, 2**26]


def test_assumed_floats_are_seeded_by_their_buffer(own):
    for seed in (16, 17):
        at, _ = places(own, Buffer("a", None, holds=F32), [0, 4100])
        assert own.read(at, F32).tobytes() == assumed.elements(F32, np.array([0, 1025]), seed).tobytes()


@pytest.mark.parametrize("kind", [U8, U16, U32, U64, vector(2), vector(4), vector(8)])
def test_values_are_little_endian_and_a_vector_has_a_row_for_each_word(own, kind):
    size, seen, data = kind.bits // 8, [], np.arange(1, 129, dtype=np.uint8)
    at, own.before_write = size * np.array([3, 0, 1]), lambda at, size: seen.append((at.tolist(), size))
    value, rows = memory.read(data, at, kind), [data[each : each + size].tolist() for each in at]
    assert value.dtype == (np.uint64 if kind is U64 else np.uint32)
    assert value.shape == ((size // 4, 3) if kind.kind == "v" else (3,))
    assert memory.as_bytes(value, kind).tolist() == rows
    own.write(at, value, kind)
    assert own.bytes[: 4 * size].tolist() == [*rows[1], *rows[2], *[0] * size, *rows[0]]
    assert seen == [(at.tolist(), size)]


def test_memory_is_still_until_a_write_changes_it(own):
    own.still, found = True, []
    for value in (0, 1, 1):
        own.write(np.array([8]), np.array([value], np.uint32), U32)
        found.append(own.still)
    assert found == [True, False, False]
