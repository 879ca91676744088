"""Chooses the cross-references for what the user points at. Groups come one by one, the quick ones first."""

from collections.abc import Iterator, Sequence

from sassview.features.references import functions, values, waits
from sassview.features.references.entries import Group
from sassview.model import parameters
from sassview.model.function import Function
from sassview.model.naming.subjects import Kind, Subject
from sassview.model.pseudo.code import Code
from sassview.model.references import calls, uses
from sassview.sass.instruction import Flow
from sassview.sass.semantics.effects import Async, Barrier, Space
from sassview.sass.semantics.entry import Action


def of_function(code: Code, neighbours: Sequence[Function]) -> Iterator[Group]:
    """`neighbours` are the functions of its cubin."""
    yield functions.callers(code, neighbours)
    yield from functions.callees(code, neighbours)
    yield from waits.of_function(code)
    yield from functions.all_data(code)
    yield from values.of_parameters(code)


def _of_place(code: Code, row: int) -> Iterator[Group]:
    if row in code.analysis.listing.subroutines:
        yield functions.callers_of_subroutine(code, row)
    elif (
        any(row in targets for targets in code.analysis.flow.jumps.values())
        or row in code.analysis.listing.labels_by_row
    ):
        yield values.of_label(code, row)


def of_row(code: Code, row: int, neighbours: Sequence[Function]) -> Iterator[Group]:
    analysis = code.analysis
    instruction, flow = analysis.listing.instructions[row], analysis.flow
    synchronises = any(isinstance(each, Async | Barrier) for each in instruction.meaning.effects)
    if synchronises or (Space.SHARED in instruction.spaces and not instruction.does(Action.ATOMIC)):
        yield from waits.of_row(code, row)
    if row in flow.jumps:
        yield values.of_jump(code, row)
    elif instruction.flow is Flow.CALL and (call := calls.of(analysis).get(row)):
        yield functions.of_call(code, call, neighbours)
        if (
            len(call.callees) == 1
            and (entry := call.callees[0].row)
            and entry in analysis.listing.subroutines
        ):
            yield functions.callers_of_subroutine(code, entry)
    elif instruction.flow is Flow.RETURN:
        entries = (
            flow.blocks[each.entry].start for each in flow.routines if flow.block_at(row) in each.blocks
        )
        for entry in entries:
            yield (
                functions.callers_of_subroutine(code, entry)
                if entry in analysis.listing.subroutines
                else functions.callers(code, neighbours)
            )
    yield from _of_place(code, row)
    for word in (
        parameters.words_read(analysis.section, analysis.listing).get(row, ())
        if instruction.constants
        else ()
    ):
        if word.parameter is not None:
            yield from values.of_parameters(code, word.parameter, values.field_of(code, word))
    for datum in (
        uses.of_data(analysis).get(row, ()) if instruction.constants or "(" in instruction.text else ()
    ):
        yield from functions.of_datum(code, datum, neighbours)
    yield from values.of_row(code, row)


def of_subject(code: Code, subject: Subject) -> Iterator[Group]:
    if subject.kind in (Kind.VALUE, Kind.INPUT):
        yield from values.of_value(code, subject.at, subject.part, source=subject.kind is Kind.INPUT)
    elif subject.kind is Kind.PARAMETER:
        yield from values.of_parameters(code, subject.at, subject.part)
    else:
        yield from _of_place(code, subject.at)
