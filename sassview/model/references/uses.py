"""The rows that use each symbol, and each parameter or field."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from sassview.analysis.synchronisation.reach import Reach
from sassview.model import parameters
from sassview.model.analysis import Analysis
from sassview.model.references import data, synchronisation
from sassview.model.references.data import Datum
from sassview.sass.instruction import Flow, Instruction
from sassview.sass.semantics.tree import Op

_SYMBOL = re.compile(r"(?:\d+@(?:lo|hi)|`)\(+[\w$.]+(?: \+ 0x[0-9a-f]+)?\)")


def _named(analysis: Analysis, instruction: Instruction) -> Iterator[Datum | None]:
    for each in _SYMBOL.findall(instruction.text) if instruction.flow is Flow.NEXT else ():
        yield data.symbol(analysis, each)
    for word in instruction.constants:
        if word.bank and not word.address.terms and not word.address.symbol:
            yield data.constant(analysis, word.bank, word.address.offset)


def _indexed(analysis: Analysis, reach: Reach, row: int) -> Iterator[Datum | None]:
    """The constant part of an index tells the array, unless it lies before the array's start."""
    for node in analysis.listing.instructions[row].meaning.nodes():
        if node.op is Op.CONSTANT and node.detail:
            offsets = (each for case in reach.values.of(row, node.args[0]) for each in case.amount.lanes)
            yield data.constant(analysis, node.detail, min(offsets, default=0))


def _find(analysis: Analysis) -> dict[int, list[Datum]]:
    code, reach = analysis.listing.instructions, None
    lines = [each for each in set(code) if "(" in each.text or "c[" in each.text.replace("c[0x0]", "")]
    by_line = {each: list(filter(None, _named(analysis, each))) for each in lines}
    indexed = {each for each in lines if any(word.bank and word.address.terms for word in each.constants)}
    found = {row: by_line[each] for row, each in enumerate(code) if by_line.get(each)}
    unit = analysis.section.unit  # until it is linked, an array's offset is a symbol's, or is missing
    for row in (row for row, each in enumerate(code) if each in indexed and unit.is_cubin and unit.linked):
        reach = reach or synchronisation.reach(analysis)
        found[row] = found.get(row) or list(filter(None, _indexed(analysis, reach, row)))
    return {row: found[row] for row in sorted(found) if found[row]}


def of_data(analysis: Analysis) -> Mapping[int, Sequence[Datum]]:
    """By row: the variables, strings, literals and functions that it names, but for a call's target."""
    return analysis.remember(Datum, partial(_find, analysis))


def of_parameters(analysis: Analysis) -> dict[parameters.Word, list[int]]:
    """The rows that read each word of the parameters. A word with no parameter may be of any."""
    found = defaultdict(list)
    for row, words in parameters.words_read(analysis.section, analysis.listing).items():
        for word in words:
            if word.parameter is not None or word.indexed:
                found[word].append(row)
    return found
