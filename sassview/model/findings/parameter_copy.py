"""A parameter that each thread copies to its stack."""

from sassview.model.findings.finding import Finding, on_rows
from sassview.model.study import Study
from sassview.sass import registers
from sassview.sass.semantics.effects import Space, Store
from sassview.sass.semantics.tree import Op

_WORTH_SAYING = 32  # bytes


def copying(study: Study) -> tuple[list[int], list[int]]:
    """The stores of parameters to local memory, outside any loop, and the rows that fetch for them."""
    used, code, flow = study.analysis.section.resources, study.listing.instructions, study.flow
    stores, fetches = list[int](), set[int]()
    if not (used and used.parameter_base and study.listing.kernel and study.analysis.local_uses):
        return [], []
    for block in sorted(
        {flow.block_at(row) for row in study.analysis.local_uses} - flow.innermost_loop.keys()
    ):
        holding: dict[int, tuple[int, ...]] = {}  # by register: how a word of a parameter got there
        for row in flow.blocks[block]:
            each, meaning = code[row], code[row].meaning
            if (
                isinstance(store := next(iter(meaning.effects), None), Store)
                and store.place.space is Space.LOCAL
            ):
                words = [
                    holding.get(bit) for value in store.values for bit in registers.bits(value.registers)
                ]
                if words and all(words) and not each.spill:
                    stores.append(row)
                    fetches.update(*filter(None, words))
            source = meaning.copied and holding.get(meaning.copied.detail)
            reads = meaning.operation is Op.CONSTANT and any(
                own.bank == 0 and own.address.offset >= used.parameter_base for own in each.constants
            )
            for bit in registers.bits(each.writes):
                holding[bit] = (*(source or ()), row) if source or reads else ()
    return stores, sorted(fetches)


def find(study: Study) -> list[Finding]:
    rows = copying(study)[0]
    size = sum(study.listing.instructions[row].access_bytes for row in rows)
    return on_rows(
        study.flow,
        "parameter-copy",
        8,
        rows if size >= _WORTH_SAYING else (),
        f"Each thread copies {size:,} bytes of parameters to local memory, in {{}} store[|s].",
        "Taking a parameter's address does that. Declare it const __grid_constant__.",
    )
