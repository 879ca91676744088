"""Stepping through a run."""

import numpy as np
import pytest

import sassview
from sassview.model.emulation.session import Session
from sassview.model.emulation.stepping import Stepper
from sassview.model.scenario import typed
from support import runs


@pytest.fixture(scope="module")
def stepper():
    with sassview.open(runs.cubin("everyday")) as binary:

        def make(name, grid, block, *values, shared=None):
            function = binary.function(name)
            launch = function.launch(typed.launch(grid=grid, block=block, dynamic_shared=shared))
            (session := Session(function, launch, values)).run()
            return Stepper(session)

        yield make


@pytest.fixture
def tree(stepper):
    """Its second block sums the numbers from 64 to 127."""
    x = np.arange(128, dtype=np.float32)
    found = stepper("tree_sum", 2, 64, np.zeros(2, np.float32), x, np.int32(128), shared=256)
    found.focus((1, 0, 0), (0, 0, 0))
    return found


def shared(stepper):
    return stepper.shared()[0][256:].view(np.float32).tolist()


def test_stepping_back_shows_what_stepping_on_showed(tree):
    def seen():
        position = tree.position()
        return position.site.row, dict(position.snapshot.registers), position.snapshot.active, shared(tree)

    forwards = [seen()]
    while tree.step(1):
        forwards.append(seen())
    backwards = [seen()]
    while tree.step(-1):
        backwards.append(seen())
    assert backwards[::-1] == forwards
    assert (forwards[0][3], forwards[-1][3][0]) == ([0] * 64, sum(range(64, 128)))
    assert list(range(64, 128)) in [each[3] for each in forwards]


def test_lines_and_breakpoints_in_both_directions(tree):
    listing = tree.position().site.listing
    barrier = [
        listing.addresses[row] for row, each in enumerate(listing.instructions) if each.opcode == "BAR"
    ][-1]
    hits = 0
    while tree.run(1, [("tree_sum", barrier)]):
        hits += 1
    assert hits == 6  # 64 values are halved six times
    assert tree.run(-1, [("tree_sum", barrier)])
    line = tree.position().site.source
    assert tree.line(-1)
    assert tree.position().site.source not in (None, line)


def test_a_register_across_the_lanes_and_another_thread_at_the_same_time(tree):
    while "SR_TID.X" not in (instruction := tree.position().site.instruction).text:
        tree.step(1)
    tree.step(1)
    row, bit = tree.position().site.row, instruction.writes.bit_length() - 1
    tree.focus((1, 0, 0), (35, 0, 0))
    snapshot = tree.position().snapshot
    assert (snapshot.row, snapshot.lane, snapshot.registers[bit], snapshot.changed) == (row, 3, 35, 1 << bit)
    assert list(snapshot.across(bit).values()) == list(range(32, 64))
    with pytest.raises(sassview.SassviewError, match="no thread 64,0,0 among 64"):
        tree.focus((0, 0, 0), (64, 0, 0))


def test_a_watch_goes_to_the_thread_that_writes(tree):
    tree.watch("shared[20]")
    writes = [tree.to_write(1), tree.to_write(1), tree.to_write(1)]
    assert [each and np.uint32(each.after).view(np.float32) for each in writes] == [84, 84 + 116, None]
    assert tree.thread == (20, 0, 0)
    assert tree.to_write(-1) == writes[0]
    tree.watch("out[0]")
    assert np.uint32(tree.to_write(1).after).view(np.float32) == sum(range(64))
    assert (tree.block, tree.thread, tree.position().site.instruction.opcode) == ((0, 0, 0), (0, 0, 0), "STG")
    for text in ("out[2]", "out[x]", "n"):
        with pytest.raises(sassview.SassviewError):
            tree.watch(text)


def test_the_call_stack_follows_a_recursion(stepper):
    found = stepper("recursion", 1, 1, np.zeros(1, np.int32), np.array([5], np.int32))
    found.focus((0, 0, 0), (0, 0, 0))
    depths = []
    while found.step(1):
        depths.append(len(found.position().snapshot.frames))
    assert (max(depths), depths[-1]) == (1 + 5, 1)
