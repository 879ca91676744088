"""Stepping one warp in both directions, and watching one word."""

import numpy as np
import pytest

from sassview.analysis.emulation import recording
from sassview.analysis.emulation.recording import Moment, Trace, Watch, Write
from sassview.analysis.emulation.setup import Buffer, Pointer
from support.emulated import START, mbarrier, ran

STORES = (
    START
    + "IMAD R5, R7, 0x100, R0; STS [R4+0x400], R5; STS.64 [0x7f8], R6; STS.U8 [0x405], R7; STS [0x0], R7"
)


def equipped(source, make, **launch):
    made = []
    assert ran(source, lambda machine: made.append(make(machine)), **launch).finished
    return made[0]


def trace_of(source, warp=0, **launch):
    return equipped(source, lambda machine: Trace(machine, 0, warp), **launch)


def test_a_moment_has_the_lanes_that_live_that_are_here_and_whose_guard_holds():
    source = (
        "S2R R0, SR_TID.X; ISETP.LT.AND P0, PT, R0, 0x24, PT; @P0 MOV R1, R0; @P1 MOV R2, R0; @P0 BRA 0x70;"
        "MOV R3, 0x7; EXIT; CALL.ABS.NOINC `(malloc)"
    )
    trace = trace_of(source, 1, block=(40, 1, 1))
    assert [each[:5] for each in trace.moments] == [
        (1, 0, 255, 255, 255),
        (2, 1, 255, 255, 255),
        (3, 2, 255, 255, 15),
        (4, 3, 255, 255, 0),
        (5, 4, 255, 255, 15),
        (6, 5, 240, 255, 240),
        (7, 6, 240, 255, 240),
        (8, 7, 15, 15, 15),
        (9, 8, 15, 15, 15),
    ]
    assert [trace.moments[at].written for at in (0, 2, 3, 5, 7)] == [1, 2, 0, 8, 48]
    assert (trace.registers[:-1], trace.is_cut) == ([0, 1, 3, 4, 5], False)
    assert [each.row for each in trace_of(source).moments] == [0, 1, 2, 3, 4, 7, 8]
    assert Moment(1, 2, 3, 4)[4:] == (0, 0)


@pytest.mark.parametrize(("block", "warp", "before"), [(0, 0, 0), (2, 1, 0), (3, 2, 11), (5, 1, 11)])
def test_registers_and_shared_memory_are_those_just_before_a_moment(block, warp, before):
    trace = equipped(
        STORES,
        lambda machine: Trace(machine, block, warp),
        grid=(3 if block < 3 else 6, 1, 1),
        block=(96, 1, 1),
        wave=3,
    )
    assert [each.number for each in trace.moments] == list(range(before + 1, before + 12))
    assert (trace.register(5, before + 6), trace.register(9, 99)) == (None, None)
    assert trace.register(5, before + 7).tolist() == [256 * block + 32 * warp + lane for lane in range(32)]
    words, times, images = np.zeros(512, np.uint32), np.zeros(512, int), {}
    changes = {
        7: (slice(256, 352), 256 * block + np.arange(96)),
        8: (slice(510, 512), [0, block]),
        9: (257, 256 * block + 1),
        10: (0, block),
    }
    for moment in range(6, 12):
        images[moment] = words.tolist(), times.tolist()
        if moment in changes:
            words[changes[moment][0]], times[changes[moment][0]] = changes[moment][1], before + moment
    for moment in (11, 8, 10, 6, 7, 11, 9, 9):
        assert (
            trace.shared(before + moment).view(np.uint32).tolist(),
            trace.last_written(before + moment).tolist(),
        ) == images[moment]


def test_a_register_has_the_value_of_its_latest_write_and_writes_to_one_word_are_undone_in_order():
    trace = trace_of("".join(f"MOV R1, {each:#x}; STS [0x400], R1;" for each in (5, 6, 7, 8)))
    assert [trace.register(1, moment).tolist() for moment in range(2, 10)] == [
        [each] * 32 for each in (5, 5, 6, 6, 7, 7, 8, 8)
    ]
    assert [trace.shared(moment)[0x400] for moment in (1, 9, 3, 7, 5)] == [0, 8, 5, 7, 6]


@pytest.mark.parametrize(
    ("name", "limit", "steps"),
    [
        ("MOST_STEPS", 4, 4),
        ("MOST_STEPS", 3, 3),
        ("_MOST_LOGGED", 2 * 64 * 6, 6),
        ("_MOST_LOGGED", 2 * 64 * 6 - 1, 4),
    ],
)
def test_a_long_trace_is_cut_and_keeps_the_memory_of_its_end(monkeypatch, name, limit, steps):
    monkeypatch.setattr(recording, name, limit)  # a write is logged as its bytes, and four for its place
    trace = trace_of("".join(f"MOV R1, {each:#x}; STS.U16 [0x400], R1;" for each in range(1, 6)))
    assert (trace.is_cut, len(trace.moments), trace.shared(99)[0x400], trace.shared(3)[0x400]) == (
        True,
        steps,
        steps // 2,
        1,
    )


@pytest.mark.parametrize(("block", "before"), [(0, 0), (2, 0), (3, 11), (5, 11)])
@pytest.mark.parametrize("place", [0x404, 0x407])
def test_a_watch_sees_the_writes_to_one_word_of_one_block(block, before, place):
    watch = equipped(
        STORES.replace("[0x405], R7", "[0x407], R0"),
        lambda machine: Watch(machine, place, block),
        grid=(9, 1, 1),
        wave=3,
    )
    first, word = 1024 * block, 256 * block + 1
    assert watch.writes == [
        Write(before + 7, 6, first + 1, 0, word),
        Write(before + 9, 8, first + 63, word, word + 63 * 2**24),
    ]


@pytest.mark.parametrize(("most", "afters"), [(9, [3, 0, 0x300]), (2, [3, 0])])
def test_a_watch_of_global_memory_sees_wider_and_narrower_writes_but_no_neighbours(monkeypatch, most, afters):
    monkeypatch.setattr(recording, "MOST_WRITES", most)
    data = Buffer("data", 32)
    source = (
        "MOV R9, 0x3; STG.E.64 [R2.64+0x8], R8; STG.E [R2.64+0x8], R9; STG.E.U8 [R2.64+0xb], R9; "
        "STG.E [R2.64+0x10], R9; STG.E [R2.64+0xc], RZ; STG.E.U8 [R2.64+0xd], R9"
    )
    watch = equipped(START + source, lambda machine: Watch(machine, Pointer(data, 14), 0), data=data)
    assert [each.after for each in watch.writes] == afters


def test_a_watch_sees_what_a_copy_delivers():
    source = (
        START
        + mbarrier(1)
        + "UMOV UR4, 0x400; UMOV UR5, 0x7f8; UMOV UR6, 0x1; @P6 UBLKCP.S.G [UR4], [UR2], UR6"
    )
    [write] = equipped(source, lambda machine: Watch(machine, 0x40C, 0), data=bytes(range(16))).writes
    assert write == Write(14, 13, 0, 0, 0x0F0E0D0C)
