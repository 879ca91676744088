"""An access as one integer."""

import pytest

from sassview.analysis.emulation.setup import StoppedError
from sassview.analysis.hazards import records
from sassview.analysis.hazards.records import Events


def test_the_fields_follow_each_other_with_room_for_16_million_blocks():
    assert (records.IN_BLOCK, records.THREAD, records.WHO, records.EVENT_SHIFT) == (
        1023,
        0x3_FFFFFFFF,
        0xB_FFFFFFFF,
        36,
    )
    assert [each / 2**34 for each in (records.STRONG, records.PENDING, records.BY_SLOT, records.WAY)] == [
        1,
        2,
        3,
        3,
    ]


def test_events_are_numbered_from_one_and_keep_their_row():
    events = Events()
    made = [events.new(row) for row in (7, 0, 9)]
    assert (made, events.now) == ([2**36, 2 * 2**36, 3 * 2**36], 4)
    assert [events.row(each + 2**36 - 1) for each in (0, *made)] == [0, 7, 0, 9]


def test_a_run_stops_before_an_event_reaches_the_sign(monkeypatch):
    monkeypatch.setattr(records, "EVENT_SHIFT", 60)
    events = Events()
    assert [events.new(0) for _ in range(7)][-1] == 7 * 2**60
    with pytest.raises(StoppedError, match="too long to be checked"):
        events.new(0)
