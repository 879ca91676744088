import dataclasses
import random

import pytest

from sassview.analysis.flow import loops
from sassview.binary import limits
from sassview.errors import SassviewError


def found(successors, entries):
    predecessors = [[a for a, after in enumerate(successors) if b in after] for b in range(len(successors))]
    return loops.find(successors, predecessors, entries)


def by_closure(successors, entries, nodes, parent=None, depth=1):
    """Blocks are in one loop if each reaches the other, without going back to the header around them."""
    reaches = {a: set(successors[a]) & nodes - {parent} for a in nodes}
    for via in nodes:
        for a in nodes:
            reaches[a] |= reaches[via] if via in reaches[a] else set()
    for blocks in {frozenset(b for b in reaches[a] if a in reaches[b]) for a in nodes if a in reaches[a]}:
        entered = {b for a, after in enumerate(successors) if a not in blocks for b in after} | entries
        header = min(blocks & entered or blocks)
        yield header, blocks, depth, parent
        yield from by_closure(successors, entries, blocks, header, depth + 1)


def test_the_loops_of_random_graphs_are_their_nested_cycles():
    rng = random.Random(1)
    for _ in range(300):
        count = rng.randint(1, 10)
        successors = [rng.sample(range(count), min(count, rng.randint(0, 3))) for _ in range(count)]
        entries = {rng.randrange(count)}
        every = found(successors, entries)
        facts = [(each.header, each.blocks, each.depth, each.parent and each.parent.header) for each in every]
        assert sorted(facts) == sorted(by_closure(successors, entries, set(range(count))))
        assert all(each.parent in (None, *every[:at]) for at, each in enumerate(every))


def test_a_loop_is_found_far_into_a_long_function():
    successors = [[at + 1] for at in range(300)] + [[299]]
    assert [(each.header, each.blocks) for each in found(successors, {0})] == [(299, {299, 300})]


def test_a_loop_never_changes_and_equals_only_itself():
    [loop] = found([[0]], {0})
    assert loop != dataclasses.replace(loop)
    with pytest.raises(dataclasses.FrozenInstanceError):
        loop.depth = 2


def test_the_blocks_of_nested_loops_are_limited_in_sum(monkeypatch):
    monkeypatch.setattr(limits, "LOOP_BLOCKS", 3)
    assert len(found([[1], [0, 1]], {0})) == 2
    with pytest.raises(SassviewError, match="nested loops"):
        found([[1], [1, 2], [0]], {0})
