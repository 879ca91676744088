"""The titles and summaries of regions in the graph."""

from collections import Counter
from collections.abc import Iterable

from sassview.analysis.flow.control_flow import EdgeKind
from sassview.binary import names
from sassview.graph.regions import Region, Regions, Shape
from sassview.graph.wording import PLAIN, Wording, span
from sassview.sass import tokens
from sassview.sass.instruction import Flow, Instruction
from sassview.sass.semantics import table
from sassview.sass.semantics.entry import Category

_LONGEST_NAME = 40
_MORE_THAN_POLLS = 8
_TELLING = ("LDGMC",)  # it reduces across GPUs, which says more than any number of plain loads
_NOTABLE = (
    Category.TENSOR,
    Category.GLOBAL,
    Category.LOCAL,
    Category.TEXTURE,
    Category.SHARED,
    Category.DOUBLE,
    Category.BARRIER,
    Category.EXCHANGE,
    Category.SPECIAL,
)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def place(regions: Regions, block: int, *, label: bool = True) -> str:
    """A block's address, and its label if it has one."""
    row = regions.flow.blocks[block].start
    labels = [each for each in regions.listing.labels_by_row.get(row, ()) if label and each.startswith(".")]
    return names.printable(" ".join([regions.listing.address_text(row), *labels[:1]]))


def subroutine_name(regions: Regions, entry: int) -> str:
    symbol = regions.listing.subroutines.get(regions.flow.blocks[entry].start)
    return names.printable(names.shorten(names.demangle(symbol), 44)) if symbol else place(regions, entry)


def callees(regions: Regions, region: Region) -> str:
    members, calls = set(region.members()), regions.flow.calls
    entries = sorted({calls[block] for block in members if block in calls} - members)
    more = f" and {len(entries) - 1} more" if len(entries) > 1 else ""
    return f"calls {subroutine_name(regions, entries[0])}{more}" if entries else ""


def endings(regions: Regions, region: Region) -> str:
    """How control ends inside a folded region, or is lost from sight, which no arrow shows."""
    members, flow = region.members(), regions.flow
    flows = {regions.listing.instructions[flow.blocks[block][-1]].flow for block in members}
    words = [word for each, word in ((Flow.RETURN, "returns"), (Flow.EXIT, "exits")) if each in flows]
    if region.shape is Shape.SUBROUTINE and Flow.RETURN in flows:
        del words[0]
    if not flow.unknown_jumps.isdisjoint(members):
        words.append("⚠ has a jump to somewhere unknown")
    return " · ".join(words)


def own_name(regions: Regions, region: Region, wording: Wording) -> str:
    """The one that the user gave it; empty if none."""
    row = regions.flow.blocks[region.entry].start
    if region.shape is Shape.LOOP:
        name = wording.loops.get(row, "")
    elif region.shape is Shape.RUN:
        name = wording.regions.get(span(regions, region), "") if wording.regions else ""
    else:
        name = "" if region.shape is Shape.FUNCTION else wording.labels.get(row, "")
        name = name or (wording.regions.get(span(regions, region), "") if wording.regions else "")
    return tokens.elided(name, _LONGEST_NAME)


def title(regions: Regions, region: Region, wording: Wording = PLAIN, *, label: bool = True) -> str:
    if name := own_name(regions, region, wording):
        return f"{name} · {title(regions, region, label=False)}"
    if region.shape is Shape.SUBROUTINE:
        return f"Subroutine {subroutine_name(regions, region.entry)}"
    if region.shape is Shape.FUNCTION:
        return "Function"
    if region.shape is Shape.LOOP:
        named = regions.loops[region.entry]
        line = f", line {named.line.line}" if named.line else ""
        return f"{named.noun.capitalize()} {regions.listing.address_text(named.row)}{line}"
    if region.shape is Shape.BLOCK:
        return place(regions, region.entry, label=label)
    if (entries := len(region.boundary.entries)) > 1:
        if all(edge.kind is EdgeKind.CALL for edge in region.boundary.entering):
            return count(entries, "subroutine")
        return f"Region {place(regions, region.entry, label=False)}, {entries} entries"
    return f"Region {place(regions, region.entry, label=label)}"


def gist(regions: Regions, region: Region) -> str:
    """What a box says from afar: what it does, or else its source line, or else where it is."""
    if region.shape in (Shape.LOOP, Shape.SUBROUTINE):
        named = regions.loops.get(region.entry) if region.shape is Shape.LOOP else None
        return named.noun if named else subroutine_name(regions, region.entry)
    rows = regions.flow.blocks[region.entry]
    line = Counter(filter(None, map(regions.listing.own_line, rows[:64]))).most_common(1)
    parts = [notable_opcodes(regions, region, 1), f"line {line[0][0].line}" if line else ""]
    last = regions.listing.instructions[rows[-1]]
    plain = (
        last.opcode
        if last.flow in (Flow.EXIT, Flow.RETURN, Flow.CALL)
        else Counter(
            each.opcode for each in regions.listing.instructions[rows.start : rows.stop]
        ).most_common(1)[0][0]
    )
    return " · ".join(filter(None, parts)) or plain


def counts(region: Region) -> str:
    inner = region.loops - 1 if region.shape is Shape.LOOP else region.loops
    parts = [count(region.blocks, "block"), count(region.instructions, "instruction")]
    return " · ".join([*parts, count(inner, "loop")] if inner else parts)


def notable_opcodes(regions: Regions, region: Region, most: int = 4) -> str:
    blocks, code = (regions.flow.blocks[member] for member in region.members()), regions.listing.instructions
    return notable((each for block in blocks for each in code[block.start : block.stop]), most)


def is_notable(instruction: Instruction) -> bool:
    """Tensor work, an access to memory, or a wait."""
    return (
        instruction.category in _NOTABLE[:5]
        or instruction.category is Category.BARRIER
        or instruction.opcode == "DEPBAR"
    )


def notable(code: Iterable[Instruction], most: int = 4) -> str:
    """The commonest opcode of each kind of work first, then the next commonest."""
    used = Counter([instruction.opcode for instruction in code])
    ranked, seen = [], Counter[Category]()
    for opcode, _ in used.most_common():
        if (kind := table.entry(opcode).category) in _NOTABLE:
            leading = 2 if kind is Category.GLOBAL else 1  # so that both a load and a store can show
            place = -1 if opcode in _TELLING and used[opcode] >= _MORE_THAN_POLLS else seen[kind]
            ranked.append((place >= leading, _NOTABLE.index(kind), place, opcode))
            seen[kind] += place >= 0
    return "  ".join(f"{opcode}×{used[opcode]:,}" for *_, opcode in sorted(ranked)[:most])
