"""What a folding shows: its boxes, frames around open regions, and links."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sassview.analysis.flow.control_flow import EdgeKind
from sassview.graph import boundaries, captions
from sassview.graph.boxes import MOST_CALLERS, Box, block_box, folded_box, stub_box, terse_box
from sassview.graph.folding import Folding
from sassview.graph.regions import Region, Regions, Shape
from sassview.graph.wording import PLAIN, Wording

_MOST_STUBS = 12


class Frame(NamedTuple):
    """The outline around the parts of an open region."""

    region: Region
    title: str


class Link(NamedTuple):
    """An arrow between two boxes."""

    source: Box
    target: Box
    kind: EdgeKind


@dataclass(frozen=True, eq=False)
class Diagram:
    """The boxes, frames and links to draw for one folding, before they have positions."""

    folding: Folding
    boxes: Sequence[Box]
    frames: Sequence[Frame]  # each before those inside it
    links: Sequence[Link]
    box_of: dict[int, Box]  # by block

    @property
    def omission(self) -> str:
        """What the picture leaves out, as a sentence; empty if nothing."""
        folded = [box.region for box in self.boxes if box.folded and not box.region.spin]
        if folded:
            return (
                f"Folded to stay legible: {sum(region.blocks for region in folded):,} of "
                f"{self.folding.focus.blocks:,} blocks are inside {captions.count(len(folded), 'region')}."
            )
        if any(box.elided for box in self.boxes):
            return "Long blocks show their tensor, memory and wait instructions."
        return ""


def build(regions: Regions, folding: Folding, wording: Wording = PLAIN) -> Diagram:
    visible = folding.visible()
    holder = {block: region for region in visible for block in region.members()}
    # A box links only the calls that it can make whichever arrow led into it. Its text names the others.
    callees = {
        region: boundaries.common_callees(regions.flow, region.boundary, set(region.members()))
        for region in {holder[block] for block in regions.flow.calls if block in holder}
    }
    unsure = {
        b for b, callee in regions.flow.calls.items() if b in holder and callee not in callees[holder[b]]
    }
    callers: dict[Region, list[Region]] = {}
    for block, callee in regions.flow.calls.items():
        if block in unsure:
            continue
        if block in holder and callee in holder and holder[callee].shape is Shape.SUBROUTINE:
            known = callers.setdefault(holder[callee], [])
            if holder[block] not in known:
                known.append(holder[block])
    # A link from each of many callers would bury the picture, and each caller names its callee anyway.
    unlinked = {
        (caller, callee)
        for callee, known in callers.items()
        if len(known) > MOST_CALLERS
        for caller in known[1:]
    }
    boxes = [
        block_box(regions, region, folding, wording)
        if not region.children
        else terse_box(regions, region, wording)
        if folding.terse
        else folded_box(regions, region, len(callers.get(region, ())), wording)
        for region in visible
    ]
    box_of = {block: box for box in boxes for block in box.region.members()}
    stubs: dict[tuple[str, int], Box] = {}

    def endpoint(block: int, word: str) -> Box:
        if block in box_of:
            return box_of[block]
        if (word, block) in stubs or len(stubs) < _MOST_STUBS:
            key, leaf = (word, block), regions.leaves[block]
            entered = [r for r in leaf.path() if r.shape is Shape.SUBROUTINE and r.entry == block]
            text = captions.title(regions, entered[0] if entered else leaf, wording)
            if word == "from":
                text = regions.listing.address_text(regions.flow.blocks[block][-1])
            elif len(outside := [b for b in box_of if regions.flow.calls.get(b) == block]) > MOST_CALLERS:
                text += f"; the first of {len(outside)} calls is linked"
                unlinked.update(
                    (box_of[b].region, leaf) for b in outside if box_of[b] is not box_of[min(outside)]
                )
        else:
            key, text = (word, -1), "other blocks"
        return stubs.setdefault(key, stub_box(regions.leaves[block], f"{word} {text}", key[1] < 0))

    links: dict[Link, None] = {}
    for source, target, kind in regions.flow.edges:
        if (source in box_of or target in box_of) and not (kind is EdgeKind.CALL and source in unsure):
            link = Link(endpoint(source, "from"), endpoint(target, "to"), kind)
            inside = link.source is link.target and link.source.folded
            if not inside and (link.source.region, link.target.region) not in unlinked:
                links[link] = None
    # Where a branch and a fall-through join the same two boxes, only the branch is drawn.
    merged = [
        link
        for link in links
        if link.kind is not EdgeKind.FALLTHROUGH or link._replace(kind=EdgeKind.TAKEN) not in links
    ]
    around = {region: None for box in boxes for region in box.region.path()[len(folding.focus.path()) : -1]}
    frames = [
        Frame(region, captions.title(regions, region, wording))
        for region in around
        if not (folding.flat and region.shape is Shape.RUN)
    ]
    return Diagram(folding, [*boxes, *stubs.values()], frames, merged, box_of)
