"""Says in words what a subject is and where, and which subjects a row has."""

from collections.abc import Sequence

from sassview.model import parameters
from sassview.model.analysis import Analysis
from sassview.model.naming import keys
from sassview.model.naming.subjects import WHOLE, Kind, Subject
from sassview.sass import registers
from sassview.sass.semantics.entry import Category


def described(analysis: Analysis, subject: Subject) -> str:
    kind, at, part = subject
    address = analysis.listing.address_text
    match kind:
        case Kind.VALUE:
            return f"the value in {registers.NAMES[part]} from {address(at)}"
        case Kind.INPUT:
            return f"the value that arrives in {registers.NAMES[part]}"
        case Kind.PARAMETER:
            return f"parameter {at}" if part == WHOLE else f"the field at byte {part} of parameter {at}"
        case Kind.REGION:
            return f"the region from {address(at)} to {address(part)}"
    return f"the {kind} at {address(at)}"


def all_described(analysis: Analysis, subjects: Sequence[Subject]) -> str:
    """Several are the registers of a tile."""
    if len(subjects) == 1:
        return described(analysis, subjects[0])
    return f"the tile in {registers.summary(sum({1 << each.part for each in subjects}))}"


def along_products(analysis: Analysis, subject: Subject) -> list[Subject]:
    """The value, with those that a chain of products makes of it in the same register, or made it from."""
    code, bit, found = analysis.listing.instructions, subject.part, [subject]
    for each in found:
        variable = (analysis.dataflow.after if each.kind is Kind.VALUE else analysis.dataflow.before)(
            each.at, bit
        )
        for row in (*variable.writes, *variable.uses):
            if code[row].category is Category.TENSOR and (code[row].reads & code[row].writes) >> bit & 1:
                sides = {keys.value_at(analysis, row, bit, source=side) for side in (True, False)}
                found += sorted(sides.difference(found))
    return found


def words_read(analysis: Analysis) -> dict[int, list[parameters.Word]]:
    return analysis.remember(
        parameters.words_read, lambda: parameters.words_read(analysis.section, analysis.listing)
    )


def around(analysis: Analysis, rows: range) -> list[Subject]:
    """The region that several rows make, and the label and the loops of the first, innermost first."""
    flow, row = analysis.flow, rows.start
    found = [Subject(Kind.REGION, row, rows[-1])] * (len(rows) > 1)
    found += [Subject(Kind.LABEL, row)] * (row in analysis.listing.labels_by_row)
    loop = flow.innermost_loop.get(flow.block_at(row))
    while loop:
        found.append(Subject(Kind.LOOP, flow.blocks[loop.header].start))
        loop = loop.parent
    return found


def row_of(analysis: Analysis, subject: Subject) -> int | None:
    """Where it starts. For a parameter that is its first use, if it has any."""
    if subject.kind is not Kind.PARAMETER:
        return subject.at
    uses = ((row, word) for row, words in words_read(analysis).items() for word in words)
    own = (row for row, word in uses if word.parameter == subject.at and subject.part in (WHOLE, word.within))
    return next(own, None)
