"""Narrow loads of adjacent addresses, which one wide load could replace."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from sassview.analysis.flow import polling
from sassview.model.findings import relevance
from sassview.model.findings.finding import Finding, on_rows
from sassview.model.study import Study
from sassview.sass import registers
from sassview.sass.instruction import Flow, Instruction
from sassview.sass.listing import Listing
from sassview.sass.semantics.entry import Action, Category
from sassview.sass.semantics.tree import Op

_TYPES = {1: "uchar", 2: "short", 4: "float", 8: "double"}  # by the bytes of one load


def _is_narrow_load(instruction: Instruction) -> bool:
    """Of global or shared memory, through a register."""
    if (
        instruction.opcode not in ("LDG", "LDS")
        or instruction.access_bytes >= 16
        or polling.is_volatile(instruction)
    ):
        return False
    return any(registers.GPR.mask >> term.bit & 1 for each in instruction.addresses for term in each.terms)


def _misaligned(listing: Listing, start: int, row: int, size: int) -> bool:
    """Whether an address steps by so little from index to index that a wider load could not be aligned."""
    products = (
        each.args for each in listing.instructions[row].meaning.nodes() if each.op is Op.MULTIPLY_WIDE
    )
    index, step = next(products, (None, None))
    if index is None or step is None or not (step.number or 0) % (2 * size):
        return False
    writer = next(
        (each for each in reversed(listing.instructions[start:row]) if each.writes & index.registers), None
    )
    return writer is None or not (writer.meaning.operation is Op.SHIFT_LEFT or "SHL" in writer.modifiers)


def _adjacent(listing: Listing, block: range) -> Iterator[int]:
    """Pairs of loads through one unchanged address, with no store or barrier between them."""
    groups: dict[tuple[int, object], dict[int, int]] = defaultdict(dict)
    written: dict[int, int] = {}
    epoch = 0
    for row in block:
        load = listing.instructions[row]
        if _is_narrow_load(load):
            address, size = load.addresses[0], load.access_bytes
            inputs = tuple(written.get(bit) for bit in registers.bits(load.reads))
            base = written.get(address.terms[0].bit)
            if base is not None and _misaligned(listing, block.start, base, size):
                inputs = (row,)  # a group of its own
            groups[size, (load.mnemonic, load.guard, address.terms, inputs, epoch)][address.offset] = row
        writes_memory = load.entry.accesses and (load.does(Action.STORE) or load.does(Action.ATOMIC))
        if writes_memory or load.flow is Flow.CALL or load.category is Category.BARRIER:
            epoch += 1
        written.update(dict.fromkeys(registers.bits(load.writes), row))
    for (size, _), rows in groups.items():
        yield from (row for offset, row in rows.items() if offset ^ size in rows)


def groups(study: Study, rows: Iterable[int]) -> list[list[int]]:
    """Those that one load of up to 16 bytes could replace."""
    code, alike, found = study.listing.instructions, defaultdict[object, list[int]](list), []
    for row in sorted(rows):
        address = code[row].addresses[0]
        alike[study.flow.block_at(row), code[row].mnemonic, address.terms, address.offset // 16].append(row)
    for own in alike.values():
        size = len({code[row].addresses[0].offset for row in own})
        found += [own[at : at + size] for at in range(0, len(own), size)]
    return found


def _vector(size: int, loads: int) -> str:
    if loads > 4:
        return "uint4" if size * loads > 8 else "uint2"
    return f"{_TYPES[size]}{4 if loads > 2 else 2}"


def find(study: Study) -> list[Finding]:
    listing, flow = study.listing, study.flow

    narrow = {
        each: (each.mnemonic, each.addresses[0])
        for each in set(listing.instructions)
        if _is_narrow_load(each)
    }

    def has_pair(block: range) -> bool:
        own = narrow.keys() & listing.instructions[block.start : block.stop]
        places = {(name, at.terms, at.offset): each for each in own for name, at in [narrow[each]]}
        return any((*key, offset ^ each.access_bytes) in places for (*key, offset), each in places.items())

    rows = [row for block in flow.blocks if has_pair(block) for row in _adjacent(listing, block)]
    rows = relevance.unless_once(study, relevance.usual(study.analysis, rows))
    widest = {
        listing.instructions[each[0]].access_bytes: len(each) for each in sorted(groups(study, rows), key=len)
    }
    vectors = " or a ".join(_vector(*each) for each in sorted(widest.items()))
    return on_rows(
        flow,
        "scalar-loads",
        3,
        rows,
        "{} loads read adjacent addresses one at a time.",
        f"If the address is aligned, one wider load can replace each group, such as a {vectors}.",
    )
