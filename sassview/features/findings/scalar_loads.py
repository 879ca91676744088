"""Narrow loads of adjacent addresses, which one wide load could replace."""

import re
from collections import defaultdict
from collections.abc import Iterator

from sassview.features.findings import relevance
from sassview.features.findings.finding import Finding, on_rows
from sassview.model.study import Study
from sassview.sass import registers
from sassview.sass.categories import Category, category
from sassview.sass.instruction import Instruction
from sassview.sass.listing import Listing
from sassview.sass.widths import access_bytes

_ADDRESS = re.compile(r"\[(R\d+)([^\]]*?)(?:\+(-?0x[0-9a-f]+))?\]$")
_VECTORS = {1: "uchar2", 2: "short2", 4: "float2", 8: "double2"}  # by the bytes of one load


def _misaligned(writer: Instruction, size: int) -> bool:
    """Whether an address steps by so little from index to index that a wider load could not be aligned."""
    steps = [int(text, 16) for text in writer.operands[2:3] if text.startswith("0x")]
    return writer.opcode == "IMAD" and "WIDE" in writer.modifiers and any(step % (2 * size) for step in steps)


def _scaled(listing: Listing, start: int, row: int) -> bool:
    """Whether the index that a row multiplies was itself shifted left, and so is even."""
    index = 1 << registers.BIT_OF.get(listing.instructions[row].operands[1].partition(".")[0], registers.BITS)
    writer = next((i for i in reversed(listing.instructions[start:row]) if i.writes & index), None)
    return writer is not None and writer.mnemonic.startswith(("SHF.L", "IMAD.SHL", "SHL"))


def _adjacent(listing: Listing, block: range) -> Iterator[int]:
    """Pairs of loads through one unchanged address, with no store or barrier between them."""
    groups: dict[tuple[int, object], dict[int, int]] = defaultdict(dict)
    written: dict[int, int] = {}
    epoch = 0
    for row in block:
        load = listing.instructions[row]
        address = (
            load.opcode in ("LDG", "LDS") and "STRONG" not in load.modifiers and _ADDRESS.search(load.text)
        )
        if address and (size := access_bytes(load)) < 16:
            inputs = tuple(written.get(bit) for bit in registers.bits(load.reads))
            base = written.get(registers.BIT_OF.get(address[1], -1))
            if (
                base is not None
                and _misaligned(listing.instructions[base], size)
                and not _scaled(listing, block.start, base)
            ):
                inputs = (row,)  # a group of its own
            key = load.mnemonic, load.guard, address[1], address[2], inputs, epoch
            groups[size, key][int(address[3] or "0", 16)] = row
        if load.opcode.startswith(("ST", "ATOM", "RED", "CALL")) or category(load.opcode) is Category.BARRIER:
            epoch += 1
        written.update(dict.fromkeys(registers.bits(load.writes), row))
    for (size, _), rows in groups.items():
        yield from (row for offset, row in rows.items() if offset ^ size in rows)


def find(study: Study) -> list[Finding]:
    listing, flow = study.listing, study.flow

    def loads(block: range) -> int:
        return sum(i.opcode in ("LDG", "LDS") for i in listing.instructions[block.start : block.stop])

    rows = [row for block in flow.blocks if loads(block) > 1 for row in _adjacent(listing, block)]
    rows = relevance.unless_once(study, relevance.usual(study.analysis, rows))
    vectors = " or a ".join(
        _VECTORS[size] for size in sorted({access_bytes(listing.instructions[row]) for row in rows})
    )
    return on_rows(
        flow,
        "scalar-loads",
        3,
        rows,
        "{} loads read adjacent addresses one at a time.",
        f"If the address is aligned, one wider load can replace each pair, such as a {vectors}.",
    )
