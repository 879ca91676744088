"""Checks a diagram against the control-flow graph, block by block."""

from sassview.graph import diagram, folding


def false_path(flow, shown):
    """The titles along a path of arrows that no path of blocks follows, or None."""
    following, arrows = {}, {}
    for source, target, _ in flow.edges:
        following.setdefault(source, set()).add(target)
    for link in shown.links:
        arrows.setdefault(link.source, set()).add(link.target)
    members = {box: set(box.region.members()) for box in shown.boxes}
    outside = set(range(len(flow.blocks))) - set(shown.box_of)
    members |= {box: outside for box in shown.boxes if box.several}

    def spread(blocks, box):
        seen, pending = set(blocks), [] if box.stub else list(blocks)
        while pending:
            fresh = following.get(pending.pop(), set()) & members[box] - seen
            seen |= fresh
            pending += fresh
        return frozenset(seen)

    # A state is a box, and the blocks in it at which a real path along the arrows so far can be.
    paths = {(box, frozenset(members[box])): [box.title] for box in shown.boxes}
    if first := shown.box_of.get(0):
        paths[first, spread({0}, first)] = ["start", first.title]
    pending = list(paths)
    for box, blocks in pending:
        reached = set().union(*(following.get(block, ()) for block in blocks))
        for target in arrows.get(box, ()):
            state, path = (
                (target, spread(reached & members[target], target)),
                [*paths[box, blocks], target.title],
            )
            if not state[1]:
                return path
            if state not in paths:
                paths[state] = path
                pending.append(state)
    return None


def assert_true(regions, state):
    """Each block is in one box, each drawn path exists, and no box lies half inside a loop."""
    flow, shown = regions.flow, diagram.build(regions, state)
    boxes = [set(box.region.members()) for box in shown.boxes if not box.stub]
    assert sorted(block for box in boxes for block in box) == sorted(state.focus.members())
    assert false_path(flow, shown) is None
    for loop in flow.loops:
        assert all(box <= loop.blocks or box >= loop.blocks or box.isdisjoint(loop.blocks) for box in boxes)
    drawn = {(link.source, link.target) for link in shown.links}
    for source, target, kind in flow.edges:
        ends = shown.box_of.get(source), shown.box_of.get(target)
        assert kind == "call" or None in ends or ends[0] is ends[1] or ends in drawn


def views(focus):
    """The foldings of a region that the window and the exports start from."""
    choices = folding.alternatives(focus)
    found = [folding.first(focus), *choices, *folding.for_page(focus), *folding.shrinking(choices)]
    return list(
        {(each.focus, frozenset(r for r in each.opened if r.children)): each for each in found}.values()
    )
