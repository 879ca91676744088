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


@pytest.mark.parametrize("depth", [20, 90])
def test_no_picture_opens_more_nested_loops_than_graphviz_lays_out_quickly(depth):
    heads = [f".L_x_{n}:\nIADD3 R1, R1, 0x1, RZ" for n in range(depth)]
    branches = [f"@P0 BRA `(.L_x_{n})" for n in reversed(range(depth))]
    tree = analyse("\n".join([*heads, *branches, "EXIT"])).regions
    innermost = max(tree.leaves.values(), key=lambda leaf: len(leaf.path()))
    revealed = folding.first(tree.root).reveal(innermost)
    assert revealed.shows(innermost)
    for picture in (revealed, *folding.alternatives(tree.root), *folding.for_page(tree.root)):
        levels = max(len(part.path()) for part in picture.visible()) - len(picture.focus.path())
        assert levels <= folding.MOST_LEVELS + 1


def test_a_box_says_what_ends_in_it_and_that_it_holds_subroutines():
    calls = [f"CALL.REL.NOINC `($k$f{n})" for n in range(14)]
    tree = analyse("\n".join([*calls, "EXIT", *(f"$k$f{n}:\nRET" for n in range(14))])).regions
    *_, two, _ = folding.shrinking(folding.alternatives(tree.root))
    code, subroutines = diagram.build(tree, two).boxes
    assert (subroutines.title, subroutines.lines[1].text) == ("14 subroutines", "returns")
    assert code.lines[1].text.endswith("and 13 more · exits")
