"""Whether a kernel with static shared memory uses dynamic memory too, which a cubin does not record."""

from sassview.model.estimates import memory
from sassview.model.study import Study
from sassview.sass.semantics.effects import Space
from sassview.sass.semantics.tree import Op

_ALIGNMENT = 16  # the least of dynamic memory, which starts where the static ends
_LARGEST = 1 << 18  # bytes; a known part beyond that is a negative offset


def lies_past_static(study: Study) -> bool:
    """By its addresses. Where one is not known, by whether the code names the start of dynamic memory."""
    start = -(-(study.analysis.section.shared or 0) // _ALIGNMENT) * _ALIGNMENT
    accesses = [each.access for each in memory.with_block(study, 32) if each.access.space is Space.SHARED]
    samples = [sample for each in accesses for sample in each.samples if sample.lanes.any()]
    if any(
        start <= each.numbers[each.lanes].min() < _LARGEST
        for each in samples
        if each.address.lanes is not None
    ):
        return True
    exact = all(each.samples or not each.runs for each in accesses) and not any(
        each.address.cause for each in samples
    )
    named = start, start - study.analysis.section.reserved_shared
    nodes = (node for each in set(study.listing.instructions) for node in each.meaning.nodes())
    return not exact and any(node.op is Op.NUMBER and node.detail in named for node in nodes)
