"""Which regions are open. Each operation returns a new state, so states can key a cache of layouts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sassview.graph import coarsening
from sassview.graph.regions import SMALL_BLOCKS, Region, Regions, Shape

MOST_NODES = 150  # Graphviz lays out this many in under 0.1 s
_FIRST_NODES = 44
_TINY_BLOCKS, _OUTWEIGHED = 3, 50
MOST_LEVELS = 16  # of open regions inside each other; Graphviz needs half a minute for 90
_PAGE_BLOCKS = 250  # more never fit on a page, and would take long to lay out
_BOX_COUNTS = [32, 24, 18, 14, 11, 9, 7, 6, 5, 4, 3, 2, 1]


@dataclass(frozen=True)
class Folding:
    """Which region the graph shows, and which regions inside it are open."""

    focus: Region  # shown alone, with stubs for the ways in and out
    opened: frozenset[Region]  # regions whose parts are shown, and long blocks that are shown in full
    brief: bool = False  # blocks show only their last instruction
    flat: bool = False  # only loops and subroutines have frames
    sideways: bool = False  # laid out from left to right
    minor: frozenset[Region] = frozenset()  # blocks that are brief even so
    thorough: bool = False  # long blocks show all their tensor, memory and wait instructions, and no gaps
    column_lines: int = 0  # a block with more lines goes on in another column; 0 for no limit
    terse: bool = False  # folded regions say what they do in a few words, as on a slide
    gap: float = 0.25  # between neighbouring boxes, in inches

    def visible(self) -> list[Region]:
        """The blocks and folded regions that are drawn."""
        found, pending = [], list(reversed(self.focus.children))
        while pending:
            region = pending.pop()
            if region.children and region in self.opened:
                pending += reversed(region.children)
            else:
                found.append(region)
        return found

    @property
    def too_deep(self) -> bool:
        level = [self.focus]
        for _ in range(MOST_LEVELS + 1):
            level = [
                part for outer in level for part in outer.children if part.children and part in self.opened
            ]
        return bool(level)

    def shows(self, leaf: Region) -> bool:
        path = leaf.path()
        return self.focus in path and self.opened.issuperset(path[path.index(self.focus) + 1 : -1])

    def fold(self, region: Region) -> "Folding":
        return replace(self, opened=self.opened - {region})

    def unfold(self, region: Region) -> "Folding":
        """Opens a region in place, or alone if it is a subroutine or the picture would grow too large."""
        wider = replace(self, opened=self.opened | {region} | _opened_by_default(region, _FIRST_NODES))
        alone = region.shape is Shape.SUBROUTINE or len(wider.visible()) > MOST_NODES or wider.too_deep
        return first(region) if alone and region.children else wider

    def reveal(self, leaf: Region) -> "Folding":
        """Opens the regions around a block, so that it is drawn."""
        if self.shows(leaf):
            return self
        path = leaf.path()[:-1]
        state = self if self.focus in path else first(path[0])
        for region in path[path.index(state.focus) + 1 :]:
            if region not in state.opened:
                state = state.unfold(region)
        return state


def _opened_by_default(region: Region, budget: int) -> set[Region]:
    """Tiny regions, and any that holds most of the blocks, as far as the node budget allows."""
    opened: set[Region] = set()
    shown = dict.fromkeys(region.children, 1)  # each with its level
    while True:
        ready = [
            part
            for part, level in shown.items()
            if part.children
            and level <= MOST_LEVELS
            and part.shape is not Shape.SUBROUTINE
            and not part.spin
            and (
                (part.blocks * 10 >= region.blocks * 7 and len(shown) + len(part.children) <= 2 * budget)
                or (part.blocks <= _TINY_BLOCKS and len(shown) + len(part.children) <= budget)
            )
        ]
        if not ready:
            return opened
        chosen = max(ready, key=lambda part: part.blocks)
        opened.add(chosen)
        shown |= dict.fromkeys(chosen.children, shown.pop(chosen) + 1)


def first(focus: Region) -> Folding:
    """How a function or a region first appears."""
    if focus.blocks <= SMALL_BLOCKS:
        whole = Folding(
            focus, frozenset(region for region in focus.walk() if region.children and not region.spin)
        )
        if not whole.too_deep:
            return whole
    state = Folding(focus, frozenset(_opened_by_default(focus, _FIRST_NODES)))
    # A block's text must not outweigh a folded region that has many times its code.
    visible = state.visible()
    largest = max(each.instructions for each in visible)
    return replace(
        state,
        minor=frozenset(
            each for each in visible if not each.children and each.instructions * _OUTWEIGHED < largest
        ),
    )


def alternatives(focus: Region) -> list[Folding]:
    """Ways to draw a region on one page, from the fullest to the smallest."""
    closed = Folding(focus, frozenset())
    folded = [
        Folding(focus, frozenset(_opened_by_default(focus, _FIRST_NODES))),
        closed,
        replace(closed, brief=True),
    ]
    if focus.blocks > _PAGE_BLOCKS:
        return folded
    whole = Folding(focus, frozenset(focus.walk()), flat=True)
    if whole.too_deep:
        return folded
    return [whole, replace(whole, opened=frozenset(r for r in whole.opened if r.children)), *folded]


def shrinking(choices: list[Folding]) -> Iterator[Folding]:
    """The choices, and then ever coarser ones, down to a single box."""
    focus = choices[-1].focus
    opened = frozenset(_opened_by_default(focus, _FIRST_NODES))
    fuller = [each for each in choices if each.opened] or choices[:1]
    closed = [replace(each, opened=frozenset(r for r in each.opened if r.children)) for each in fuller]
    ways: list[Folding] = []
    for each, short in zip(fuller, closed, strict=True):
        ways += [each] * (each != short) + [replace(short, thorough=True), short]
    yield from dict.fromkeys([*ways, *(replace(each, brief=True) for each in closed)])
    yield from (Folding(*step, brief=True) for step in coarsening.steps(focus, opened, _BOX_COUNTS))


def around(regions: Regions, block: int) -> Region:
    """The loop that a block heads; else the innermost small loop, or largest small region, around it."""
    path = regions.leaves[block].path()[:-1] if block in regions.leaves else [regions.root]
    loops = [region for region in path if region.shape is Shape.LOOP]
    if loops and (loops[-1].entry == block or loops[-1].blocks <= SMALL_BLOCKS):
        return loops[-1]
    return next((region for region in path if region.blocks <= SMALL_BLOCKS), path[-1])


def _filled_page(focus: Region, nodes: int) -> Folding:
    """Opens the smallest regions whole, since each that stays folded costs a page."""
    opened, room = set[Region](), nodes - len(focus.children)
    for child in sorted(focus.children, key=lambda child: child.blocks):
        if child.shape is not Shape.SUBROUTINE and (room := room - child.blocks + 1) >= 0:
            opened.update(region for region in child.walk() if region.children)
    return Folding(focus, frozenset(opened), flat=True)


def for_page(focus: Region) -> list[Folding]:
    """The alternatives for one of several pages, which show long blocks whole where they can."""
    leaves = frozenset(region for region in focus.walk() if not region.children)
    choices = alternatives(focus)
    if focus.parent:  # the first page stays an overview
        filled = (_filled_page(focus, nodes) for nodes in (70, 55, 40))
        choices[-3:-3] = [page for page in filled if not page.too_deep]
    return [
        replace(choice, opened=choice.opened | leaves) for choice in choices if not choice.brief
    ] + choices
