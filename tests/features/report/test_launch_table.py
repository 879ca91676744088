import pytest

from sassview.binary.recordings.report_file import ProfiledLaunch
from sassview.features.report import launch_table


def launch(number, nanoseconds, blocks=1000, **busy):
    busy = dict.fromkeys(("dram", "l2", "l1", "compute"), 0.1) | busy if busy else {}
    sizes = (blocks, 1, 1), (256, 1, 1)
    return ProfiledLaunch(
        number, "k", "k", *sizes, nanoseconds, 0, multiprocessors=132, hertz=2 * 10**9, busy=busy
    )


def test_equal_launches_are_one_group_and_the_longest_leads():
    own = [
        launch(0, 200e3, 8),
        *(launch(number, time, dram=0.9) for number, time in enumerate((3e5, 1e5, 4e5), 1)),
    ]
    first, second = launch_table.groups(own)
    assert ([each.id for each in first.launches], first.usual.id) == ([1, 2, 3], 1)
    cells = [[each.cells()[key] for key in ("share", "time", "limit", "roof")] for each in (first, second)]
    assert cells == [["80%", "300 µs × 3", "DRAM", "90%"], ["20%", "200 µs", "?", "?"]]


@pytest.mark.parametrize(
    ("own", "limit"),
    [
        (launch(0, 1e5, l1=0.8, l2=0.7), "l1"),
        (launch(0, 1e5, l1=0.3), "latency"),
        (launch(0, 1e5, 16, l1=0.3), "grid"),
        (launch(0, 2e3, l1=0.1), "overhead"),
        (launch(0, 1e5), None),
    ],
)
def test_the_limit_by_recorded_throughputs(own, limit):
    assert launch_table.limit(own) == limit
