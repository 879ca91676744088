"""The cross-references of values, parameters and labels."""

from collections import defaultdict
from collections.abc import Iterator

from sassview.features.references import entries, words
from sassview.features.references.entries import MOST_ENTRIES, Group
from sassview.model import parameters
from sassview.model.naming import given
from sassview.model.naming.subjects import WHOLE
from sassview.model.pseudo.code import Code
from sassview.model.references import data, uses
from sassview.sass import registers
from sassview.sass.semantics.tree import Op


def of_value(code: Code, row: int, bit: int, *, source: bool) -> Iterator[Group]:
    variable = (code.analysis.dataflow.before if source else code.analysis.dataflow.after)(row, bit)
    name = code.value(row, bit, source=source).text
    title = name if name == registers.NAMES[bit] else f"{name} ({registers.NAMES[bit]})"
    passed = "It also crosses a call, or the function's edge." * variable.passed
    yield entries.group(
        code,
        f"Writes of {title}",
        variable.writes,
        "" if variable.writes else "It is set before the function starts.",
    )
    yield entries.group(
        code, f"Uses of {title}", variable.uses, passed or "Nothing reads it." * (not variable.uses)
    )


def of_row(code: Code, row: int) -> Iterator[Group]:
    """Where its results go, and where its inputs come from."""
    analysis = code.analysis
    instruction, found = analysis.listing.instructions[row], analysis.dataflow
    for title, mask, source in (
        ("Its result is used by", instruction.writes, False),
        ("Its inputs are written by", instruction.reads, True),
    ):
        held = defaultdict[int, dict[str, None]](dict)
        for bit in registers.bits(mask):
            for other in found.before(row, bit).writes if source else found.after(row, bit).uses:
                held[other][registers.NAMES[bit]] = None
        if held:
            remarks = {
                other: ", ".join(list(each)[:4]) + ", …" * (len(each) > 4) for other, each in held.items()
            }
            yield entries.group(code, title, sorted(held), remark=remarks.__getitem__)


def field_of(code: Code, word: parameters.Word) -> int:
    """The offset of the field that the word lies in, or `WHOLE` for a number or a pointer."""
    declared = given.declared(code.analysis)[word.parameter or 0]
    starts = [at for at, each in declared.fields.items() if at <= word.within < at + each.size]
    if word.indexed or (not starts and declared.size <= data.ADDRESS_BYTES):
        return WHOLE
    return starts[0] if starts else word.within


def _with_copies(code: Code, title: str, rows: list[int], note: str = "", *, closed: bool = False) -> Group:
    """A parameter that is loaded into a register is used where that register is."""
    analysis, through = code.analysis, dict[int, str]()
    for row in rows[:MOST_ENTRIES]:
        instruction = analysis.listing.instructions[row]
        if instruction.meaning.operation is Op.CONSTANT and instruction.writes:
            bit = min(registers.bits(instruction.writes))
            through |= dict.fromkeys(
                analysis.dataflow.after(row, bit).uses, f"through {registers.NAMES[bit]}"
            )
    return entries.group(
        code, title, sorted({*rows, *through}), note, lambda row: through.get(row, ""), closed=closed
    )


def of_parameters(code: Code, number: int | None = None, field: int = WHOLE) -> Iterator[Group]:
    """Those of one parameter or field, or else of all."""
    by_field, anywhere = defaultdict[tuple[int, int], list[int]](list), []
    for word, rows in uses.of_parameters(code.analysis).items():
        if word.parameter is None:
            anywhere += rows
        elif number in (None, word.parameter) and (field in (WHOLE, field_of(code, word)) or word.indexed):
            by_field[word.parameter, field_of(code, word)] += rows
    declared = given.declared(code.analysis)
    for each in range(len(declared)) if number is None else [number]:
        if not any(own == each for own, _ in by_field):
            by_field[each, field] = []
    for (each, at), rows in sorted(by_field.items())[:MOST_ENTRIES]:
        kind = (
            declared[each].fields.get(at, declared[each]).spelled
            if at == WHOLE or at in declared[each].fields
            else ""
        )
        unread = "No row reads it by name; it may be reached by its address." * (not rows)
        title = f"{'Parameter' if number is None else 'Uses of'} {words.parameter(code, each, at)}"
        yield _with_copies(code, title, rows, unread or parameters.short_type(kind), closed=len(by_field) > 2)
    if anywhere:
        yield entries.group(
            code, "Reads of the parameters by an index", sorted(anywhere), "They may be of any."
        )


def of_label(code: Code, row: int) -> Group:
    analysis = code.analysis
    labels, flow = analysis.listing.labels_by_row.get(row, ()), analysis.flow
    named = {
        each for each in set(analysis.listing.instructions) for label in labels if f"`({label})" in each.text
    }
    rows = {at for at, targets in flow.jumps.items() if row in targets}
    rows.update(at for at, each in enumerate(analysis.listing.instructions) if each in named)
    unknown = "A jump whose target is unknown may lead here too." * bool(flow.unknown_jumps)
    return entries.group(code, f"Jumps to {analysis.listing.address_text(row)}", sorted(rows), unknown)


def of_jump(code: Code, row: int) -> Group:
    targets = code.analysis.flow.jumps[row]
    return entries.group(
        code,
        "Jumps to",
        sorted(set(targets)),
        "" if targets else "Unknown: the file does not list the targets of this jump.",
    )
