"""A row as code: its pseudo-code, each of its operands, and what it comes to in terms of the parameters."""

from itertools import accumulate

from sassview.binary import names
from sassview.gui.panels import operand_words
from sassview.gui.widgets.page import Html, Page, join
from sassview.model.naming import given, places
from sassview.model.naming.subjects import WHOLE, Kind, Named, Origin, Subject
from sassview.model.pseudo.code import Code
from sassview.model.pseudo.line import Line
from sassview.model.references import data
from sassview.paint import pseudo_text
from sassview.sass import registers, usage
from sassview.sass.instruction import ALWAYS, NEVER
from sassview.sass.operands import Constant, Label, Memory, Special
from sassview.sass.semantics import text
from sassview.sass.usage import Usage

_MOST_NAMES, _MOST_PLACES, _WIDEST_OPERAND, _LONGEST_LINE = 4, 5, 14, 600
_SHORT_LINE = 30  # characters that fit beside an operand in a narrow panel
_FIRST_DEFINITIONS = 300  # characters; more would push the row's details out of sight
_BREAK = Html("<br>")


def pseudo(page: Page, line: Line) -> Html:
    """A row that is folded away keeps its colours here."""
    pieces, end = list[object](), 0
    line = pseudo_text.cut(
        line, line.text if len(line.text) <= _LONGEST_LINE else line.text[:_LONGEST_LINE] + "…"
    )
    for ink, column, word in pseudo_text.coloured(line, page.theme):
        pieces += [" " * (column > end), page.inked(ink, word)]
        end = column + len(word)
    return page.mono(*pieces)


def name(page: Page, named: Named) -> Html:
    """A link that renames it."""
    kind, at, part = named.subject
    link = page.link(f"rename:{kind},{at},{part}", page.mono(named.text))
    return page.explained(f"Named {named.origin}. Click to rename it.", link)


def subject_in(link: str) -> Subject:
    kind, at, part = link.split(",")
    return Subject(Kind(kind), int(at), int(part))


def _writers(code: Code, row: int, bit: int) -> tuple[int, ...]:
    """Only the last one, where that is in the same block and has no guard."""
    analysis = code.analysis
    writes = analysis.dataflow.before(row, bit).writes
    start = analysis.flow.blocks[analysis.flow.block_at(row)].start
    near = [at for at in writes if start <= at < row][-1:]
    return tuple(near) if near and analysis.listing.instructions[near[0]].guard == ALWAYS else writes


def _value(page: Page, code: Code, row: int, held: int, *, written: bool) -> Html:
    bits = list(registers.bits(held))
    ends = (bits[0], bits[-1]) if bits[_MOST_NAMES:] else bits
    named = dict.fromkeys(code.value(row, bit, source=not written) for bit in ends)
    shown = [name(page, each) for each in named if each.origin is not Origin.PLACE]
    title = join(*shown, separator=" … " if bits[_MOST_NAMES:] else ", ")
    if written:
        found = {at for bit in bits[:_MOST_NAMES] for at in code.analysis.dataflow.after(row, bit).uses}
        rows, verb = sorted(found, key=lambda at: (at <= row, at)), "used at " if found else "never used"
    else:
        rows = sorted({at for bit in bits[:_MOST_NAMES] for at in _writers(code, row, bit)})
        verb = "from " if rows else "not written in this function"
    return join(title, " " * bool(title), page.muted(verb), page.addresses(rows, _MOST_PLACES))


def _parameter(page: Page, code: Code, number: int, within: int) -> Html:
    whole = given.declared(code.analysis)[number]
    start = max((at for at, each in whole.fields.items() if at <= within < at + each.size), default=None)
    if start is None:
        start = within if whole.size > data.ADDRESS_BYTES else WHOLE
    declared = whole if start == WHOLE else whole.fields.get(start)
    parts = [f"parameter {number}", *([declared.spelled] if declared and declared.spelled else [])]
    parts += ["its upper word"] * (declared is not None and within - max(0, start) == 4)
    named = code.name(Subject(Kind.PARAMETER, number, start))
    return join(name(page, named), page.muted(": ", names.clipped(", ".join(parts), 80)))


def _constant(page: Page, code: Code, row: int, operand: Constant) -> list[Html]:
    if operand.bank == 0:
        return [
            join(word.name or "one of the parameters")
            if word.parameter is None
            else _parameter(page, code, word.parameter, word.within)
            for word in places.words_read(code.analysis).get(row, ())
        ]
    found = None
    if operand.address.symbol:
        found = data.symbol(code.analysis, operand.address.symbol)
    elif operand.bank is not None:
        found = data.constant(code.analysis, operand.bank, operand.address.offset)
    if found is None or not found.name:
        return [page.muted(f"in constant bank {operand.bank}")] if operand.bank is not None else []
    is_address = found.is_address and not operand.address.symbol
    return [
        join(
            "the address of " * is_address,
            page.mono(names.clipped(found.title, 60)),
            " ",
            page.muted(found.storage),
        )
    ]


def _spelling(each: Usage) -> str:
    """Of a register in brackets, only its own part."""
    if each.bracket is None or not each.registers:
        return each.operand.text.replace(".reuse", "")
    first = registers.NAMES[next(registers.bits(each.registers))]
    width = ".64" * (f"{first}.64" in each.operand.text)
    return f"{'' if each.bracket == 'c' else each.bracket}[{first}{width}]"


def _lines(page: Page, code: Code, row: int, each: Usage) -> list[object]:
    operand, listing = each.operand, code.analysis.listing
    kind, number = operand_words.kind(each), operand_words.constant(each)
    lines: list[object] = [*operand_words.roles(each)]
    if number and number != operand.text:
        lines.append(join(page.mono(number), page.muted(" as ", kind) if kind else ""))
    elif kind and len(f"{lines[-1]}, {kind}") <= _SHORT_LINE:
        lines[-1] = join(lines[-1], page.muted(", ", kind))
    elif kind:
        lines.append(page.muted(kind))
    if each.registers:
        lines.append(_value(page, code, row, each.registers, written=each.written))
    elif isinstance(operand, Constant):
        lines += _constant(page, code, row, operand)
    elif isinstance(operand, Special) and operand.text in text.BUILT_IN:
        lines.append(page.mono(text.BUILT_IN[operand.text]))
    elif isinstance(operand, Label) and operand.name in listing.labels:
        target = listing.labels[operand.name]
        own = Subject(Kind.LABEL, target)
        lines.append(
            join(
                name(page, code.name(own)) if own in code.chosen else "",
                page.muted(" at "),
                page.address(target),
            )
        )
    is_last = not each.registers or each.registers >> operand.mentions[-1].bit & 1
    if isinstance(operand, Memory) and operand.offset and is_last:
        unit = "" if operand.prefix else " bytes"
        lines.append(page.muted("plus" if operand.offset > 0 else "minus", f" {abs(operand.offset):,}{unit}"))
    return lines + [page.muted(page.mono(mark), " ", words) for mark, words in operand_words.modifiers(each)]


def _lit(page: Page, code: Code, held: int, spelling: str) -> Html:
    shown = page.mono(names.clipped(spelling, _WIDEST_OPERAND))
    lane = code.analysis.lanes.index.get(registers.NAMES[next(registers.bits(held))]) if held else None
    return shown if lane is None else page.link(f"lane:{lane}", shown)


def operands(page: Page, code: Code, row: int) -> int:
    """Returns the registers that it has told of."""
    instruction, told = code.analysis.listing.instructions[row], 0
    rows: list[tuple[Html, Html]] = []
    if (guard := instruction.guard) != ALWAYS:
        told = 0 if guard == NEVER else 1 << (guard >> 1)
        where = f"guard: only threads in which it is {'false' if guard & 1 else 'true'} run this"
        words = [where, _value(page, code, row, told, written=False)] if told else ["guard: it never runs"]
        rows.append(
            (_lit(page, code, told, instruction.text.partition(" ")[0]), join(*words, separator=_BREAK))
        )
    for each in usage.of(instruction):
        told |= each.registers
        lines = _lines(page, code, row, each)
        rows.append((_lit(page, code, each.registers, _spelling(each)), join(*lines, separator=_BREAK)))
    if rows:
        page.heading("Operands")
        page.table(rows, gap=3)
    return told


def expression(page: Page, code: Code, row: int) -> None:
    """Of a load or a store."""
    if not code.analysis.listing.instructions[row].moves_data:
        return
    found = code.expression(row)
    if found.where or found.line.text != code.line(row).text:
        page.heading("From the parameters")
        page.paragraph(pseudo(page, found.line))
        lengths = accumulate(len(line.text) for _, line in found.where)
        count = sum("where" in page.opened or each <= _FIRST_DEFINITIONS for each in lengths)
        page.table((page.address(at), pseudo(page, line)) for at, line in found.where[:count])
        if rest := len(found.where) - count:
            page.paragraph(page.link("open:where", f"Define its {'other ' * bool(count)}names ({rest:,})"))
