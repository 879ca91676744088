"""Tells which write is the result of its source statement, and so holds the variable that it assigns.

A line table only says which statement an instruction works for. The compiler shares parts of a statement with
others, merges statements and invents values. So a write counts as the result only if no other instruction of
the statement needs it, another statement does, and it is made by the statement's last operation.
"""

import re
from collections.abc import Mapping
from functools import cached_property

from sassview.binary import names
from sassview.model.analysis import Analysis
from sassview.model.naming import cuda_statements, declarations, files, triton_ir
from sassview.model.naming.assignments import Assignment, Holds, Step
from sassview.model.naming.subjects import Origin
from sassview.sass import registers
from sassview.sass.instruction import Instruction
from sassview.sass.listing import Location
from sassview.sass.semantics import effects
from sassview.sass.semantics.effects import Async, Load, Set
from sassview.sass.semantics.tree import Expr, Op

# Their variables mean nothing to the reader, so their code counts as that of the statement that calls it.
_TOOLKIT = re.compile(r"/include/(?:crt/|sm_\d|cuda_|device_|math_|vector_)|/triton/language/|triton_helpers")
_MOST_USES, _AND = 256, 0xC0
_MAKES = {
    Step.ADD: {Op.ADD, Op.FMA, Op.LOGIC},  # a sum of bits that do not overlap becomes an OR
    Step.MULTIPLY: {Op.MULTIPLY, Op.MULTIPLY_WIDE, Op.SHIFT_LEFT},
    Step.SHIFT: {Op.SHIFT_LEFT, Op.SHIFT_RIGHT},
    Step.BITS: {Op.LOGIC},
    Step.EXTREME: {Op.MINIMUM, Op.MAXIMUM},
    Step.PRODUCT: {Op.MMA},
    Step.BUILT_IN: {Op.SPECIAL},
    Step.COUNT: {Op.ADD},
    Step.LOAD: {Op.CONVERT},
}
_ARITHMETIC = _MAKES[Step.ADD] | _MAKES[Step.MULTIPLY] | _MAKES[Step.SHIFT]
_MOVES = {Op.NUMBER, Op.REGISTER, Op.CONSTANT, Op.SYMBOL, Op.SPECIAL, Op.FIRST}


def _core(value: Expr) -> Expr:
    while value.op in (Op.PART, Op.JOIN):
        value = value.args[0]
    return value


def _loads(instruction: Instruction) -> bool:
    return (
        instruction.moves_data and not instruction.spill and isinstance(instruction.meaning.effects[0], Load)
    )


def _is_product(instruction: Instruction) -> bool:
    meaning = instruction.meaning
    return meaning.operation is Op.MMA or any(isinstance(e, Async) and e.product for e in meaning.effects)


def _integer_fits(value: Expr, said: Assignment) -> bool:
    """The compiler moves constants into the offsets of addresses, and scales indices to bytes."""
    numbers = [each.number for each in value.args if each.number]
    if said.step is Step.COUNT:
        return len(value.args) == 2 and all(each < 1 << 31 for each in numbers)
    if said.step is Step.MULTIPLY and said.factors and numbers:
        return (1 << min(numbers[0], 64) if value.op is Op.SHIFT_LEFT else numbers[0]) in said.factors
    if value.op is Op.LOGIC and said.step is Step.ADD and value.detail == _AND:
        return False
    return bool(numbers) or not (said.constant and said.step is Step.ADD)


def _makes(instruction: Instruction, bit: int, said: Assignment, inlined: bool) -> bool:
    """Whether the statement's last operation could be what writes the register."""
    if not instruction.modelled or not instruction.meaning.effects or said.step is Step.COPY:
        return False
    if registers.PREDICATES >> bit & 1 or said.holds is Holds.TRUTH:
        value = instruction.meaning.value_of(bit)
        is_test = value is not None and value.type.bits == 1 and value.op is not Op.CARRY
        return is_test and said.step is Step.COMPARE and said.holds in (Holds.TRUTH, None)
    if said.step is Step.PRODUCT:
        return _is_product(instruction)
    if _loads(instruction):
        is_upper = bit % 2 and said.holds is Holds.POINTER
        return said.step is Step.LOAD and not is_upper
    made = next(
        (e for e in instruction.meaning.effects if isinstance(e, Set) and e.target.detail == bit), None
    )
    if made is None:
        return False
    value = _core(made.value)
    if value.op not in _MAKES[said.step] if said.step in _MAKES else value.op in _MOVES:
        return False
    if said.step is Step.OTHER and value.op in _ARITHMETIC and not (inlined or said.holds is Holds.POINTER):
        return (
            False  # a library function has no lines of its own, so its neighbours' code may be taken for it
        )
    if value.op is Op.SHUFFLE or value.type.is_float:
        return said.holds in (Holds.FLOAT, None) or value.op is Op.SHUFFLE
    takes_carry = value.op is Op.ADD and value.registers & registers.PREDICATES  # then it is an upper word
    if said.holds is Holds.FLOAT or takes_carry or said.step is Step.COMPARE:
        return False
    wide = value.type.bits == 64 or len(instruction.meaning.effects) > 1
    return _integer_fits(value, said) and not (wide and said.holds is None)


def _addresses(instruction: Instruction, bit: int) -> bool:
    places = (place for each in instruction.meaning.effects for place in effects.places(each))
    return any(place.address.registers >> bit & 1 for place in places)


class Results:
    """Those of one function. Each is worked out when it is asked for."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._files = analysis, files.of(analysis)
        self._statements: dict[str, cuda_statements.Statements | Mapping[int, Assignment | None]] = {}

    @cached_property
    def _triton(self) -> Mapping[Location, Assignment | None]:
        texts = (
            self._files.beside(".source", ".ttir") if declarations.triton_arguments(self._analysis) else ()
        )
        return next(filter(None, map(triton_ir.statements, texts)), {})

    @cached_property
    def _sources_match(self) -> bool:
        """A file that was only found by its name may be another."""
        start, kernel = (
            self._files.start,
            re.findall(r"\w+", names.template(self._analysis.section.demangled)),
        )
        text = self._files.source(start.file) if start else None
        return bool(text and kernel and kernel[-1] in text.content)

    def _assignment(self, place: Location) -> Assignment | None:
        if place in self._triton:
            return self._triton[place]
        if place.file not in self._statements:
            text = self._files.source(place.file) if self._sources_match else None
            if text is None or text.stale or text.path.suffix == ".ptx":
                self._statements[place.file] = {}
            elif text.path.suffix == ".py":
                from sassview.model.naming import python_text

                self._statements[place.file] = python_text.statements(text.content)
            else:
                self._statements[place.file] = cuda_statements.Statements(text.content)
        return self._statements[place.file].get(place.line)

    def name(self, row: int, bit: int) -> tuple[str, Origin] | None:
        chain = self._analysis.listing.sources[row]
        for depth, place in enumerate(chain):
            if _TOOLKIT.search(place.file.replace("\\", "/")):
                continue
            said = self._assignment(place)
            if said is None or said.name:
                if said and self._is_result(row, bit, said, chain[depth:]):
                    return names.printable(
                        said.name
                    ), Origin.TRITON if place in self._triton else Origin.SOURCE
                break
        return None

    def _is_result(self, row: int, bit: int, said: Assignment, chain: tuple[Location, ...]) -> bool:
        listing = self._analysis.listing
        code = listing.instructions
        if not code[row].writes >> bit & 1 or not _makes(code[row], bit, said, chain != listing.sources[row]):
            return False
        if said.step is Step.PRODUCT:
            return True
        variable = self._analysis.dataflow.after(row, bit)
        if not 0 < len(variable.uses) <= _MOST_USES:
            return False

        def is_inside(at: int) -> bool:
            other = listing.sources[at][-len(chain) :]
            same_call = len(other) == len(chain) and other[1:] == chain[1:] and other[0].file == chain[0].file
            return same_call and (other[0] == chain[0] or self._assignment(other[0]) == said)

        inside = [at for at in variable.uses if is_inside(at)]
        if said.holds is not Holds.POINTER and any(_addresses(code[at], bit) for at in variable.uses):
            return False
        if said.step is Step.COUNT:
            tests = (node for at in inside for node in code[at].meaning.nodes() if node.op is Op.COMPARE)
            return row in inside and any(all(each.number != 0 for each in test.args) for test in tests)
        if not said.updates:
            return not inside
        # In the next round, the statement reads its own result.
        value = code[row].meaning.value_of(bit)
        if value is not None and _core(value).type.is_float and said.single and said.step in _MAKES:
            return True
        is_index = value is not None and not _core(value).type.is_float and not said.single
        return (
            len(inside) < len(variable.uses) and all(at <= row for at in inside) and not (is_index and inside)
        )
