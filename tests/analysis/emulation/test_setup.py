"""How blocks and threads are numbered."""

import itertools

from support.emulated import setup_of


def points(shape):
    return [each[::-1] for each in itertools.product(*map(range, shape[::-1]))]


def test_blocks_of_a_cluster_follow_each_other():
    for cluster, clusters in [((2, 3, 2), (3, 5, 2)), (None, (3, 5, 4))]:
        shape = cluster or (1, 1, 1)
        setup = setup_of(grid=tuple(map(int.__mul__, shape, clusters)), cluster=cluster)
        indices = [
            [outer[axis] * shape[axis] + inner[axis] for axis in range(3)]
            for outer in points(clusters)
            for inner in points(shape)
        ]
        assert list(map(setup.block_index, range(setup.blocks))) == indices
        assert list(map(setup.block_number, indices)) == list(range(len(indices)))


def test_a_block_takes_whole_warps():
    assert [setup_of(block=(each, 1, 1)).block_threads for each in (1, 32, 33, 1000)] == [32, 32, 64, 1024]
