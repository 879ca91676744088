"""Floats that are widened to double, usually by a literal without an f.

The maths library's functions of doubles widen floats too, but only those that they have narrowed before.
"""

import functools
from collections.abc import Callable, Collection, Sequence

from sassview.analysis.flow import paths, writers
from sassview.model.analysis import Analysis
from sassview.model.findings.finding import Finding, on_rows
from sassview.model.study import Study
from sassview.sass import registers, shape
from sassview.sass.instruction import ALWAYS, Instruction
from sassview.sass.semantics.entry import Category
from sassview.toolchain.cancel import checkpoint

_MOST_WRITERS = 32  # that are followed back from a widening
_VALUES = registers.GPR.mask | registers.UGPR.mask
_MEMORY = (Category.GLOBAL, Category.SHARED, Category.TEXTURE)


def _widens(instruction: Instruction) -> bool:
    return instruction.opcode == "F2F" and "F64.F32" in instruction.mnemonic


def _narrows(instruction: Instruction) -> bool:
    """To a float or an integer."""
    if instruction.opcode == "F2I":
        return "F64" in instruction.modifiers
    return instruction.opcode == "F2F" and "F32.F64" in instruction.mnemonic


def _is_double(instruction: Instruction) -> bool:
    wide = instruction.opcode == "MUFU" and instruction.mnemonic.endswith("64H")
    return wide or _narrows(instruction) or instruction.category is Category.DOUBLE


def _is_programs_float(
    code: Sequence[Instruction], sources: Callable[[int], Collection[int]], widening: int
) -> bool:
    """Whether the float is loaded, or is computed from what was never a double."""
    rows = [widening]
    for row in rows:
        if row != widening and (code[row].category in _MEMORY or code[row].opcode == "LDL"):
            continue
        found = sources(row)
        if row == widening and any(code[at].category in _MEMORY for at in found):
            return True
        if any(_is_double(code[at]) for at in found):
            return False
        rows += [at for at in found if at not in rows][: _MOST_WRITERS - len(rows)]
    return True


def _stores(instruction: Instruction, doubles: int) -> bool:
    """Whether it writes one of these doubles to memory that others can read."""
    if instruction.category not in _MEMORY or instruction.access_bytes < 8:
        return False
    return bool(doubles & instruction.reads & ~shape.address_registers(instruction))


def _detour(analysis: Analysis, widenings: set[int]) -> set[int]:
    """The rows that compute on the widened floats. None at all if a result is stored as a double."""
    listing, flow = analysis.listing, analysis.flow
    successors, _ = paths.through_calls(listing, flow)
    # The registers that hold doubles from these floats, and those that hold floats from those doubles.
    entering = dict.fromkeys(map(flow.block_at, widenings), (0, 0))
    pending, found = set(entering), set[int]()
    while pending:
        block = pending.pop()
        doubles, floats = entering[block]
        for row in flow.blocks[block]:
            each = listing.instructions[row]
            if each.reads & doubles and _stores(each, doubles):
                return set()
            computes = each.category not in (*_MEMORY, Category.LOCAL, Category.CONSTANT)
            from_double, from_float = (computes and bool(each.reads & mask) for mask in (doubles, floats))
            widened = _widens(each) and (row in widenings or from_float)
            if widened or (from_double and _is_double(each)):
                found.add(row)
            if each.guard == ALWAYS:
                doubles, floats = doubles & ~each.writes, floats & ~each.writes
            if widened or (from_double and not _narrows(each)):
                doubles |= each.writes & _VALUES
            elif from_double or from_float:
                floats |= each.writes & _VALUES
        for after in successors[block] if doubles | floats else ():
            before = entering.get(after, (0, 0))
            if (merged := (before[0] | doubles, before[1] | floats)) != before:
                entering[after] = merged
                pending.add(after)
    return found


def find(study: Study) -> list[Finding]:
    analysis = study.analysis
    code = analysis.listing.instructions
    kinds = set(filter(_widens, set(code)))

    @functools.cache
    def sources(row: int) -> Collection[int]:
        checkpoint()
        return writers.of(analysis.listing, analysis.flow, row, code[row].reads & _VALUES)

    widenings = {
        row for row, each in enumerate(code) if each in kinds and _is_programs_float(code, sources, row)
    }
    rows = _detour(analysis, widenings) if widenings else set()
    computes = any(code[row].category is Category.DOUBLE for row in rows)
    ends_narrow = any(_narrows(code[row]) or code[row].opcode == "DSETP" for row in rows)
    return on_rows(
        analysis.flow,
        "stray-fp64",
        6,
        rows if computes and ends_narrow else (),
        "Floats are widened to double and computed on there, in {} instructions.",
        "Unless that is meant, give literals an f (0.5f), declare variables as float, "
        "and call the float forms of functions.",
    )
