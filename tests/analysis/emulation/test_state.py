"""Special registers, the room that a wave takes, and who sees a register's new value."""

import numpy as np
import pytest

from sassview.analysis.emulation.hazards import Kind, Words
from sassview.analysis.emulation.state import Threads
from sassview.sass import registers
from sassview.sass.semantics import build
from sassview.sass.semantics.types import U32, U64, vector
from support.emulated import state_of


def values(state, key):
    return state.of(state.numbers, state.held[key]).tolist()


def test_each_thread_of_a_later_wave_knows_its_place():
    state = state_of(grid=(12, 1, 1), block=(7, 5, 2), cluster=(3, 1, 1), sms=5, wave=6)
    for blocks in (range(6), range(6, 12), range(9, 12)):
        state.held[5] = state.failed_at[3] = state.memory.bytes[state.memory.global_start - 1] = 1
        state.begin(blocks)
        threads = [(block, thread, thread % 32) for block in blocks for thread in range(96)]
        for name, expected in {
            "SR_CTAID.X": lambda block, thread, lane: block,
            "SR_CgaCtaId": lambda block, thread, lane: block % 3,
            "SR_VIRTUALSMID": lambda block, thread, lane: block % 5,
            "SR_TID.Y": lambda block, thread, lane: thread // 7 % 5,
            "SR_LANEID": lambda block, thread, lane: lane,
            "SR_VIRTID": lambda block, thread, lane: 256 * (thread // 32) + lane,
            "SR_EQMASK": lambda block, thread, lane: 2**lane,
            "SR_LTMASK": lambda block, thread, lane: 2**lane - 1,
            "SR_LEMASK": lambda block, thread, lane: 2 * 2**lane - 1,
            "SR_GEMASK": lambda block, thread, lane: 2**32 - 2**lane,
            "SR_GTMASK": lambda block, thread, lane: 2**32 - 2 * 2**lane,
        }.items():
            assert values(state, name) == [expected(*each) for each in threads], name
        assert state.ids.tolist() == [1024 * block + thread for block, thread, _ in threads]
        assert state.alive.mask.tolist() == [thread < 70 for _, thread, _ in threads]
        assert not any(
            each.any() for each in (state.held[5], state.failed_at, state.memory.bytes, state.parked)
        )
        assert state.held[registers.BIT_OF["P0"]].tolist() == [False]


@pytest.mark.parametrize(
    ("sm", "shared", "size", "room", "cluster"),
    [
        (75, 129, 256, 256, 2),
        (80, 1, 1152, 1280, 2),
        (89, 1152, 2176, 2304, 2),
        (90, 1153, 1280, 1280, 2),
        (100, 1152, 1152, 1280, 0),
        (120, 16384, 16384, 16384, 0),
    ],
)
def test_what_all_threads_share_is_held_once(sm, shared, size, room, cluster):
    state = state_of(sm=sm, shared=shared, stack=273, grid=(2, 1, 1), cluster=(2, 1, 1))
    expected = {
        "SR_SMEMSZ": size,
        "SR_CgaSize": cluster,
        "SR_SWINHI": 0x7FF1,
        "SR_VIRTCFG": 0x4000,
        "SR_CTAID.Y": 0,
    }
    expected |= {"SR_LMEMHIOFF": 0xFFFC00 - 288, "Rpc.LO": 0, "Rpc.HI": 0}
    assert {name: state.held[name].item() for name in expected} == expected
    assert (state.memory.local_start, state.memory.global_start) == (
        256 + 2 * room,
        256 + 2 * room + 128 * 288,
    )
    assert (state.row, state.moment, state.polled, state.stalled) == (0, 0, False, False)


def test_some_threads_by_warp():
    some = Threads(np.isin(np.arange(96), [3, 5, 65]))
    assert (some.count, some.ballots.tolist(), some.warps.tolist()) == (3, [40, 0, 2], [0, 2])
    assert (some.firsts.tolist(), some.leaders.tolist()) == ([3, 32, 65], [3, 65])
    assert [each[::32].tolist() for each in some.by_warp] == [[3, 32, 65], [True, False, True]]


@pytest.mark.parametrize("count", [64, 10])
@pytest.mark.parametrize("kind", [U32, U64, vector(1), vector(2), vector(4)])
def test_a_value_goes_to_consecutive_registers_of_the_active_threads(kind, count):
    state, words = state_of(), np.arange(1, 64 * kind.words + 1, dtype=np.uint32).reshape(64, -1)
    state.choose(Threads(state.numbers < count))
    value = words.T if kind.kind == "v" else words.view(f"u{kind.bits // 8}")[:, 0]
    state.setter(build.register(5, kind))(value)
    words = np.pad(words * (state.numbers < count)[:, None], ((0, 0), (1, 5 - kind.words)))
    assert [values(state, bit) for bit in range(4, 10)] == words.T.tolist()


def test_a_pair_follows_either_of_its_registers():
    state = state_of()
    state.setter(build.register(5, U64))(np.array([0x2_00000001], np.uint64))
    found = [state.pair(5).item()]
    for bit in (5, 6):
        state.setter(build.register(bit, U32))(np.array([bit], np.uint32))
        found.append(state.pair(5).item())
    assert found == [0x2_00000001, 0x2_00000005, 0x6_00000005]
    assert state.pair(5) is state.pair(5)


@pytest.mark.parametrize(("word", "expected"), [(np.arange(64), 2), (np.array([7]), 7)])
def test_a_uniform_register_changes_for_the_group_and_for_parked_lanes_but_not_on_another_path(
    word, expected
):
    state, bit = state_of(), registers.BIT_OF["UR5"]
    state.group, state.parked = (
        Threads(np.isin(state.numbers, [1, 2, 3, 40])),
        np.isin(state.numbers, [9, 41]),
    )
    state.choose(Threads(np.isin(state.numbers, [2, 3])))
    state.setter(build.register(bit, U32))(word.astype(np.uint32))
    assert values(state, bit) == [expected * (thread in (1, 2, 3, 9)) for thread in range(64)]


def test_a_report_keeps_its_first_thread_and_counts_all():
    state, words = state_of("NOP; NOP", grid=(2, 1, 1)), Words("a", "b")
    state.row, state.moment = 1, 9
    state.report(Kind.RACE, np.array([70, 3]), lambda: words)
    state.report(Kind.RACE, np.array([4]), Words("c", "d"), 1, 2)
    state.report(Kind.RACE, np.array([5]), words, 2, 1, 2)
    state.report(Kind.RACE, np.array([6]), words, key="other")
    found = [
        (each.rows, each.thread, each.count, each.moment, each.words) for each in state.log.found.values()
    ]
    assert found == [((1,), 1030, 3, 9, words), ((2, 1), 5, 1, 9, words), ((1,), 6, 1, 9, words)]
