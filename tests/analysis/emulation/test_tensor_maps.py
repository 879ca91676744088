"""A tensor map's bytes, and the elements of its tiles."""

import itertools
import random
import struct

import numpy as np
import pytest

from sassview.analysis.emulation.setup import StoppedError
from sassview.analysis.emulation.tensor_maps import TensorMap, swizzled
from sassview.sass.semantics.types import BF16, F16, F32, F64, S32, S64, U8, U16, U32, U64

CODES = {
    U8: 0,
    U16: 1,
    U32: 2,
    S32: 3,
    U64: 4,
    S64: 5,
    F16: 6,
    F32: 7,
    F64: 9,
    BF16: 10,
}  # of tensormap.replace


def any_map(seed):
    pick, rank = random.Random(seed), 1 + seed % 5

    def some(count, low, high):
        return tuple(
            pick.choice([low, high, pick.randint(low, high), pick.randint(low, high)]) for _ in range(count)
        )

    corners = (some(rank - 2, -9, 9), some(rank - 2, -9, 9)) if rank > 2 and seed % 2 else None
    box = (pick.randint(1, 256), pick.randint(1, 1024)) if corners else some(rank, 1, 256)
    strides = tuple(16 * each for each in some(rank - 1, 1, 2**36 - 1))
    return TensorMap(
        pick.getrandbits(64),
        pick.choice(list(CODES)),
        some(rank, 1, 2**32),
        strides,
        box,
        pick.choice([0, 32, 64, 128]),
        some(5, 1, 8),
        pick.random() < 0.5,
        corners,
    )


def test_each_field_has_its_place_in_128_bytes_and_is_read_back():
    for tensor in map(any_map, range(100)):
        data = bytearray(128)
        flags = 16 * (len(tensor.sizes) - 1) + 128 * CODES[tensor.element] + 0x8000 * tensor.fills_nan
        flags += {0: 0, 32: 0x2000, 64: 0x4000, 128: 0x6000}[tensor.swizzle] + (tensor.corners is not None)
        struct.pack_into("<QI", data, 0, tensor.address, flags)
        for axis, stride in enumerate(tensor.strides):
            struct.pack_into("<I", data, 12 + 4 * axis, stride // 16 % 2**32)
        struct.pack_into(
            "<I", data, 28, sum(each // 2**36 * 16**axis for axis, each in enumerate(tensor.strides))
        )
        struct.pack_into(f"<{len(tensor.sizes)}I", data, 32, *(each - 1 for each in tensor.sizes))
        struct.pack_into("<I", data, 52, sum((each - 1) * 8**axis for axis, each in enumerate(tensor.steps)))
        data[55 : 55 + len(tensor.box)] = [(each - 1) % 256 for each in tensor.box]
        for at, corner in zip((64, 70), tensor.corners or (), strict=False):
            struct.pack_into(f"<{len(corner)}h", data, at, *corner)
            struct.pack_into("<I", data, 76, tensor.box[1])
        assert tensor.encoded() == data
        assert TensorMap.decoded(bytes(data)) == tensor


@pytest.mark.parametrize("flags", [0x50, 0x60, 0x70, 11 * 128, 12 * 128, 0x800, 0x1000])
def test_a_map_with_six_dimensions_or_tf32_or_interleaving_is_refused(flags):
    with pytest.raises(StoppedError, match="does not model"):
        TensorMap.decoded(struct.pack("<QI116x", 0, flags))


def test_a_plain_map_has_no_swizzle_no_steps_and_zeros_outside():
    tensor = TensorMap(0, F16, (8,), (), (8,))
    assert (tensor.swizzle, tensor.steps, tensor.filling) == (0, (1, 1, 1, 1, 1), 0)
    assert tensor in {TensorMap.decoded(tensor.encoded())}


@pytest.mark.parametrize(("kind", "bits"), [(F16, 0x7FF7), (F32, 0x7FF77FF7), (F64, 0x7FF77FF77FF77FF7)])
def test_the_nan_outside_repeats_in_each_half(kind, bits):
    assert TensorMap(0, kind, (8,), (), (8,), fills_nan=True).filling == bits


def assert_holds(tensor, found, points):
    strides = (tensor.element.bits // 8, *tensor.strides)
    assert found[0].dtype.kind == "i"
    assert found[0].tolist() == [tensor.address + int(np.dot(each, strides)) for each in points]
    assert found[1].tolist() == [
        all(x in range(size) for x, size in zip(each, tensor.sizes, strict=True)) for each in points
    ]


def test_a_tile_runs_through_its_box_with_the_first_dimension_fastest():
    pick = random.Random(1)
    for rank in [1, 2, 3, 4, 5] * 6:
        sizes, box, steps, start = (
            tuple(pick.randint(*ends) for _ in range(rank)) for ends in [(2, 4), (1, 5), (1, 3), (-2, 2)]
        )
        strides = tuple(48 * 7**axis for axis in range(rank - 1))
        tensor = TensorMap(
            5008, pick.choice(list(CODES)), sizes, strides, box, steps=(*steps, *[1] * (5 - rank))
        )
        axes = [range(start[axis], start[axis] + box[axis], steps[axis]) for axis in range(rank)]
        assert_holds(
            tensor, tensor.elements(list(start)), [each[::-1] for each in itertools.product(*axes[::-1])]
        )


@pytest.mark.parametrize(("spatial", "bits"), [(1, 16), (2, 8), (3, 5)])
def test_im2col_takes_the_channels_of_pixels_that_follow_each_other(spatial, bits):
    pick = random.Random(spatial)
    for trial in range(20):
        ends = [(4, 7), (-3, 1), (-2, 1), (1, 3)]
        sizes, low, high, steps = (tuple(pick.randint(*each) for _ in range(spatial)) for each in ends)
        axes = [range(low[axis], sizes[axis] + high[axis], steps[axis]) for axis in range(spatial)]
        pixels = [each[::-1] for each in itertools.product(range(1, 40), *axes[::-1])]
        first = pick.randrange(len(pixels) // 10)
        shifts = [pick.choice([0, 1, 2, 2**bits - 1]) * bool(trial) for _ in axes]
        strides = tuple(32 * 11**axis for axis in range(spatial + 1))
        tensor = TensorMap(
            4096, F16, (5, *sizes, 3), strides, (4, 13), 0, (1, *steps, 1, 1, 1)[:5], False, (low, high)
        )
        points = [
            (channel, *np.add(pixel, [*shifts, 0]))
            for pixel in pixels[first : first + 13]
            for channel in range(3, 7)
        ]
        offsets = [sum(each * 2 ** (bits * axis) for axis, each in enumerate(shifts))] if trial else []
        assert_holds(tensor, tensor.elements([3, *pixels[first]], *offsets), points)


@pytest.mark.parametrize(("width", "lines"), [(0, 1), (16, 1), (32, 2), (64, 4), (128, 8)])
def test_a_swizzle_exchanges_runs_by_the_number_of_their_line(width, lines):
    expected = [128 * line + 16 * (run ^ line % lines) + 3 for line in range(20) for run in range(8)]
    assert swizzled(np.arange(3, 128 * 20, 16), width).tolist() == expected
