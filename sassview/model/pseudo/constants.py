"""What a word of a constant bank is: a parameter or its field, a size of the launch, a variable or a literal."""

from functools import cached_property
from typing import NamedTuple

from sassview.analysis.dataflow.purposes import Purposes
from sassview.binary.cubin import launch_bank
from sassview.model.analysis import Analysis
from sassview.model.naming import given, places
from sassview.model.naming.given import Declared
from sassview.model.naming.subjects import WHOLE, Chosen, Kind, Named, Origin, Subject
from sassview.sass import registers
from sassview.sass.semantics.effects import Space
from sassview.sass.semantics.entry import Category

_MOST_READS = 8


class Argument(NamedTuple):
    """A parameter or a field."""

    named: Named
    declared: Declared | None  # None for a field that no file describes
    within: int = 0  # where the word lies in it


class Constants:
    """Those of one function, under the user's names."""

    def __init__(self, analysis: Analysis, purposes: Purposes, chosen: Chosen) -> None:
        self._analysis, self._purposes, self._chosen = analysis, purposes, chosen
        used = analysis.section.resources
        base = (used.parameter_base if used else None) or 0
        self._starts = [base + each.offset for each in used.parameters] if used else []
        self._declared = given.declared(analysis)
        self.launch = {
            at: name.replace(" ", "_").replace("+4", ".hi")
            for at, name in launch_bank.words(analysis.listing.sm).items()
        }
        self._elements: dict[int, int | None] = {}

    def named(self, subject: Subject) -> Named:
        whole = self._declared[subject.at]
        if text := self._chosen.get(subject):
            return Named(subject, text, Origin.USER)
        if subject.part == WHOLE:
            return Named(subject, whole.name, whole.origin)
        field = whole.fields.get(subject.part)
        path = field.name.removeprefix(whole.name) if field else f".field{subject.part}"
        parent = self.named(subject._replace(part=WHOLE))
        return Named(subject, parent.text + path, field.origin if field else Origin.PLACE)

    def argument(self, offset: int, size: int) -> Argument | None:
        """What a read of bank 0 starts in."""
        for number, (start, whole) in enumerate(zip(self._starts, self._declared, strict=False)):
            if 0 <= (within := offset - start) < whole.size:
                is_scalar = whole.type is not None or whole.pointer or (whole.size <= 8 and not whole.fields)
                if is_scalar:
                    return Argument(self.named(Subject(Kind.PARAMETER, number)), whole, within)
                at = next(
                    (at for at, each in whole.fields.items() if 0 <= within - at < each.size <= 8), within
                )
                return Argument(
                    self.named(Subject(Kind.PARAMETER, number, at)), whole.fields.get(at), within - at
                )
        return None

    @cached_property
    def _readers(self) -> dict[int, list[tuple[int, int]]]:
        """By offset, some rows that read it, each with the register that it goes to."""
        found: dict[int, list[tuple[int, int]]] = {}
        for row in places.words_read(self._analysis):
            instruction = self._analysis.listing.instructions[row]
            written = list(registers.bits(instruction.writes & ~registers.PREDICATES))
            copied = written if instruction.category is Category.CONSTANT else written[:1]
            for each in instruction.constants:
                for at, bit in enumerate(copied):
                    found.setdefault(each.address.offset + 4 * at, []).append((row, bit))
        return found

    def accessed(self, offset: int) -> int | None:
        """The bytes of an access through the pointer at this offset, or None if none is found."""
        if offset not in self._elements:
            variables, reads = self._purposes.variables, self._readers.get(offset, [])[:_MOST_READS]
            accesses = filter(None, (self._purposes.access(variables.after(*each)) for each in reads))
            sizes = (
                place.size
                for place, is_term in accesses
                if is_term and place.space in (Space.GLOBAL, Space.GENERIC)
            )
            self._elements[offset] = next(sizes, None)
        return self._elements[offset]
