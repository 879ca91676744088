import pytest
from hypothesis import given

from sassview.graph import diagram, folding, regions
from support.programs import programs
from support.sass import analyse


@given(programs(calls=True))
def test_any_graph_folds_with_each_block_once_and_each_edge_drawn(source):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(regions, "SMALL_BLOCKS", 0)  # so that small graphs take the path of large ones
        tree = analyse(source).regions
    assert sorted(tree.root.members()) == sorted(tree.leaves)
    for leaf in tree.leaves.values():
        assert folding.Folding(tree.root, frozenset()).reveal(leaf).shows(leaf)
    shown = diagram.build(tree, folding.alternatives(tree.root)[0])
    drawn = {(link.source.region.entry, link.target.region.entry) for link in shown.links}
    assert drawn == {(edge.source, edge.target) for edge in tree.flow.edges}
