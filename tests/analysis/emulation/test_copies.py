"""What copies in the background move, and what they tell their mbarrier."""

import numpy as np
import pytest

from sassview.analysis.emulation import mbarriers
from sassview.analysis.emulation.observer import Manner, Observer
from sassview.analysis.emulation.setup import Buffer, Pointer
from sassview.analysis.emulation.tensor_maps import TensorMap
from sassview.sass.semantics.types import U8, U16, U32
from support.emulated import START, mbarrier, ran, shared_of
from support.machine import data, said

BYTES = bytes(1 + each % 251 for each in range(2048))
ONE, FOUR = {"block": (1, 1, 1)}, {"grid": (4, 1, 1), "cluster": (4, 1, 1), "block": (1, 1, 1)}
FILL = (
    "IMAD R5, R0, 0x1010101, RZ; STS [R4+0x400], R5; "
    "ISETP.EQ.AND P6, PT, R0, 0x21, PT;"
)  # 4 bytes of each thread's number


class Told(Observer):
    def __init__(self):
        self.accesses = []

    def equip(self, machine):
        machine.state.observer = self

    def read(self, access, manner):
        self.accesses.append(("read", len(access.at), access.size, manner))

    def write(self, access, manner, data=None):
        self.accesses.append(("write", len(access.at), access.size, manner))

    def deliver(self, access, barrier):
        self.accesses.append(("deliver", len(access.at), access.size, barrier))


def moved(source, **launch):
    told = Told()
    found = ran(START + source, told.equip, **{"data": BYTES} | launch)
    assert (found.finished, found.problem, found.hazards) == (True, "", [])
    return found, told.accesses


def bytes_come(found, blocks=1, address=0x7F8):
    return [
        -mbarriers.counters(found.machine.state, 256 + 0x800 * block + address).bytes_due
        for block in range(blocks)
    ]


def uniform(*values):
    return "".join(f"UMOV UR{number}, {each:#x};" for number, each in enumerate(values, 4))


@pytest.mark.parametrize(("suffix", "size"), [("", 4), (".64", 8), (".128", 16)])
@pytest.mark.parametrize("fills", [False, True])
def test_cp_async_fills_with_zeros_what_it_does_not_read(suffix, size, fills):
    source = (
        f"MOV R9, -0x1; STS [R4+0x400], R9; IMAD R5, R0, {size:#x}, RZ; "
        f"IMAD.WIDE R2, R0, {3 * size + fills:#x}, R2;"
        f"ISETP.NE.AND P0, PT, R0, 0x2, PT; LDGSTS.E{suffix}{'.ZFILL' * fills} [R5+0x400], [R2.64], P0"
    )
    found, _ = moved(source, block=(20, 1, 1))
    starts = [thread * (3 * size + fills) for thread in range(20)]
    rows = [BYTES[at - at % size :][: size - at % size].ljust(size, b"\0") for at in starts]
    assert bytes(shared_of(found)[0x400:][: 20 * size]) == b"".join([*rows[:2], bytes(size), *rows[3:]])


def test_cp_async_reads_no_byte_beyond_its_count():
    source = "LDGSTS.E.128.ZFILL [0x400], [R2.64+0xd]"
    assert shared_of(moved(source, data=b"abc", **ONE)[0])[0x400:0x404].tobytes() == b"abc\0"
    assert "copies 1 byte at byte 2 of data" in said(ran(START + source, data=b"ab", **ONE))[0]


def test_a_bulk_load_goes_once_for_each_warp_and_counts_its_bytes():
    found, told = moved(mbarrier(1) + uniform(0x410, 0x7F8, 3) + "UBLKCP.S.G [UR4], [UR2], UR6")
    assert (shared_of(found)[0x400:0x450].tobytes(), bytes_come(found)) == (
        bytes(16) + BYTES[:48] + bytes(16),
        [96],
    )
    assert told[1:] == [("read", 3, 16, Manner.ENGINE), ("deliver", 3, 16, 0x8F8)] * 2


@pytest.mark.parametrize(
    ("mask", "blocks"), [(0b1010, [0, 1, 0, 1]), (0b0101, [1, 0, 1, 0]), (0x8004, [0, 0, 1, *[0] * 12, 1])]
)
def test_a_multicast_goes_to_the_same_offsets_in_the_blocks_of_its_mask(mask, blocks):
    source = "ISETP.EQ.AND P0, PT, R7, 0x3, PT; @P0 UBLKCP.S.G.MULTICAST [UR4], [UR2], UR6"
    shape = (len(blocks), 1, 1)
    found, _ = moved(
        mbarrier(1) + uniform(0x3000410, 0x30007F8, mask << 16 | 1) + source, grid=shape, cluster=shape, **ONE
    )
    assert [shared_of(found, block)[0x410] for block in range(len(blocks))] == blocks
    assert bytes_come(found, len(blocks)) == [16 * each for each in blocks]


@pytest.mark.parametrize(
    ("copy", "mask", "byte", "written"),
    [
        ("UBLKCP.G.S", 0, lambda at: at // 4, (2, 16, Manner.BULK)),
        (
            "UBLKCP.G.S.DST_G_BYTE_MASK",
            0xC0F5,
            lambda at: at // 4 if at % 16 in (0, 2, 4, 5, 6, 7, 14, 15) else at + 1,
            (16, 1, Manner.BULK),
        ),
        ("UBLKCP.G.S.DST_G_BYTE_MASK", 0xFFFF, lambda at: at // 4, (2, 16, Manner.BULK)),
        (
            "UBLKCP.G.S.DST_G_BYTE_MASK",
            0x0001,
            lambda at: at + 1 if at % 16 else at // 4,
            (2, 1, Manner.BULK),
        ),
        ("UBLKRED.G.S.ADD", 0, lambda at: at // 4 + at + 1, (2, 16, Manner.ATOMIC)),
        ("UBLKRED.G.S.XOR.U64", 0, lambda at: at // 4 ^ at + 1, (2, 16, Manner.ATOMIC)),
    ],
)
def test_a_bulk_store_writes_or_reduces_and_is_told_in_runs_of_16_bytes_where_it_has_them(
    copy, mask, byte, written
):
    found, told = moved(FILL + uniform(0x400, mask << 16 | 2) + f"@P6 {copy} [UR2], [UR4], UR5")
    assert data(found)[:48].tolist() == [*map(byte, range(32)), *BYTES[32:48]]
    assert told[1:] == [("read", *written[:2], Manner.BULK), ("write", *written)]


@pytest.mark.parametrize(("address", "written"), [(0x400, (2, 16)), (0x408, (32, 1))])
def test_a_fill_is_a_plain_write(address, written):
    assert moved(f"UMOV UR5, 0x4; UMEMSETS.64 [{address:#x}], URZ, UR5", sm=100, **ONE)[1] == [
        ("write", *written, Manner.PLAIN)
    ]


@pytest.mark.parametrize(
    ("store", "size", "words"), [("STAS", 4, [6, 0]), ("STAS.64", 8, [6, 9]), ("REDAS.ADD", 4, [11, 0])]
)
def test_a_remote_store_tells_the_barrier_of_its_target(store, size, words):
    source = (
        "ISETP.LT.AND P0, PT, R7, 0x2, PT; MOV R8, 0x2000400; MOV R9, 0x20007f8; "
        f"IADD3 R10, R7, 0x5, RZ; MOV R11, 0x9; @P0 {store} [R8.64], R10"
    )
    found, told = moved(mbarrier(1) + source, **FOUR)
    assert (shared_of(found, 2)[0x400:0x408].view(np.uint32).tolist(), bytes_come(found, 4)) == (
        words,
        [0, 0, 2 * size, 0],
    )
    assert told[1:] == ([] if "RED" in store else [("deliver", 2, size, 0x18F8)])


def test_remote_stores_of_one_instruction_may_have_different_barriers():
    source = (
        "ISETP.GT.AND P0, PT, R0, RZ, PT; IADD3 R8, R4, 0x400, RZ; MOV R9, 0x7f0; "
        "@P0 MOV R9, 0x7f8; STAS [R8.64], R0"
    )
    assert moved(source, block=(4, 1, 1))[1] == [("deliver", 1, 4, 0x8F0), ("deliver", 3, 4, 0x8F8)]


def with_map(tensor, size=128):
    target = Buffer("tensor", len(BYTES), BYTES)
    return Buffer("map", size, tensor.encoded()[:size], {0: Pointer(target)}), target


@pytest.mark.parametrize("nan", [False, True])
def test_a_tile_is_swizzled_and_filled_outside_the_tensor(nan):
    buffer, _ = with_map(TensorMap(0, U16, (12, 7), (48,), (16, 8), 32, fills_nan=nan))
    found, _ = moved(
        mbarrier(1) + uniform(0x480, 0x7F8, 2, 0xFFFFFFFF) + "UTMALDG.2D [UR4], [UR2]", data=buffer, **ONE
    )
    tile = np.full((8, 16), 0x7FF7 * nan, np.uint16)
    tile[1:, :10] = np.frombuffer(BYTES, np.uint16, 7 * 24).reshape(7, 24)[:, 2:12]
    tile[:4] = np.roll(tile[:4], 8, 1)  # the odd line of 128 bytes
    assert (shared_of(found)[0x480:0x580].tobytes(), bytes_come(found)) == (tile.tobytes(), [256])


@pytest.mark.parametrize(("store", "adds"), [("UTMASTG.1D", 0), ("UTMAREDG.1D.ADD", 1)])
def test_a_tile_store_leaves_out_what_is_outside_the_tensor(store, adds):
    buffer, target = with_map(TensorMap(0, U32, (7,), (), (8,)))
    found, _ = moved(FILL + uniform(0x480, 4) + f"@P6 {store} [UR4], [UR2]", data=buffer)
    inside = [28 + at // 4 + adds * BYTES[at] for at in range(16, 28)]
    assert found.machine.state.memory.content(target)[:48].tolist() == [*BYTES[:16], *inside, *BYTES[28:48]]


@pytest.mark.parametrize(("load", "first"), [("[UR2]", 0), ("[UR2], UR9", 32)])
def test_im2col_shifts_its_windows_by_the_offsets(load, first):
    buffer, _ = with_map(TensorMap(0, U8, (16, 8, 1), (16, 128), (16, 2), corners=((0,), (0,))))
    found, _ = moved(
        uniform(0x400, 0x7F8, 0, 0, 0, 2) + f"UTMALDG.3D.IM2COL [UR4], {load}", data=buffer, **ONE
    )
    assert shared_of(found)[0x400:0x420].tobytes() == BYTES[first : first + 32]


LINE = TensorMap(0, U32, (8,), (), (4,))


@pytest.mark.parametrize(
    ("load", "shared", "buffer", "words"),
    [
        ("2D", 0x400, with_map(LINE)[0], "copies in 2 dimensions, and its tensor map has 1."),
        (
            "1D",
            0x400,
            with_map(TensorMap(0, U32, (8, 8), (32,), (4, 4)))[0],
            "copies in 1 dimensions, and its tensor map has 2.",
        ),
        ("2D.GATHER4", 0x400, with_map(LINE)[0], "the mode GATHER4 of"),
        ("1D", 0x400, Buffer("map", 128), "no tensor map at byte 0 of map."),
        ("1D", 0x400, Buffer("map", None, holds=U32), "no tensor map at byte 0 of map."),
        ("1D", 0x400, with_map(LINE, 112)[0], "copies 16 bytes at byte 112 of map"),
        (
            "1D",
            0x440,
            with_map(LINE)[0],
            "copies a tile at shared address 0x440, which is no multiple of 128.",
        ),
    ],
)
def test_what_is_wrong_with_a_tile_copy(load, shared, buffer, words):
    found = ran(START + uniform(shared, 0x7F8) + f"UTMALDG.{load} [UR4], [UR2]", data=buffer)
    [text] = [*said(found), *filter(None, [found.problem])]
    assert words in text
