"""What a word of a constant bank is: a parameter or its field, a size of the launch, or a literal."""

from functools import cached_property
from typing import NamedTuple

from sassview.analysis.dataflow.purposes import Purposes
from sassview.analysis.dataflow.variables import Variable
from sassview.binary.cubin import launch_bank
from sassview.model.analysis import Analysis
from sassview.model.naming import given, places
from sassview.model.naming.given import Declared
from sassview.model.naming.subjects import WHOLE, Chosen, Kind, Named, Origin, Subject
from sassview.model.references.pointers import Pointers
from sassview.sass import registers
from sassview.sass.semantics.copies import TENSOR_MAP_BYTES
from sassview.sass.semantics.effects import Space
from sassview.sass.semantics.entry import Category
from sassview.sass.semantics.tree import Expr, Op

_MOST_READS = 8


class Argument(NamedTuple):
    """A parameter or a field."""

    named: Named
    declared: Declared | None  # None for a field that no file describes
    within: int  # where the word lies in it
    size: int  # 0 if unknown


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
        self._wide: dict[int, bool] = {}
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
                is_wide = whole.size >= 8 and self._is_wide(offset & ~7) and start <= offset & ~7
                is_whole = whole.size <= 4 or (whole.size <= 8 and (is_wide or size >= whole.size))
                if whole.type is not None or whole.pointer or (is_whole and not whole.fields):
                    return Argument(self.named(Subject(Kind.PARAMETER, number)), whole, within, whole.size)
                at = next(
                    (at for at, each in whole.fields.items() if 0 <= within - at < each.size <= 8), None
                )
                field = None if at is None else whole.fields[at]
                at = at if at is not None else (offset & ~7) - start if is_wide else within
                named = self.named(Subject(Kind.PARAMETER, number, at))
                return Argument(named, field, within - at, field.size if field else 8 * is_wide)
        return None

    def _is_wide(self, offset: int) -> bool:
        if offset not in self._wide:
            rows = [row for row, _ in self._readers.get(offset + 4, ())[:_MOST_READS]]
            self._wide[offset] = self._purposes.pairs.is_wide_constant(offset, rows)
        return self._wide[offset]

    @cached_property
    def _readers(self) -> dict[int, list[tuple[int, int]]]:
        """By offset, some rows that read it, each with the register that it goes to."""
        found: dict[int, list[tuple[int, int]]] = {}
        for row in places.words_read(self._analysis):
            instruction = self._analysis.listing.instructions[row]
            written = list(registers.bits(instruction.writes & ~registers.PREDICATES))
            copied = written if instruction.category is Category.CONSTANT else written[:1]
            for each in instruction.constants:
                wide = (node for node in instruction.meaning.nodes() if node.op is Op.CONSTANT)
                words = max((node.type.words for node in wide), default=1)
                for at, bit in enumerate((copied or [-1]) * (words if len(copied) < words else 1)):
                    found.setdefault(each.address.offset + 4 * at, []).append((row, bit))
        return found

    @cached_property
    def _pointers(self) -> Pointers | None:
        known = (own.element for each in self._declared for own in (each, *each.fields.values()))
        return Pointers(self._analysis) if any(known) else None

    def pointed_from(self, upper: Variable) -> Declared | None:
        """The typed pointer among the parameters that a variable counts from, if there is just one kind."""
        if self._pointers is None:
            return None
        found = []
        for root in self._pointers.of_word(upper):
            whole = None if root.parameter is None or root.indirect else self._declared[root.parameter]
            found.append(whole and whole.fields.get(root.within, whole))
        kinds = {each and each.pointer and (each.element, each.type) for each in found}
        return found[0] if len(kinds) == 1 and found[0] and found[0].element else None

    def tensor_map(self, row: int, address: Expr) -> list[Named]:
        """The parameters that may hold it."""
        roots = Pointers(self._analysis).of_tensor_map(row, address)
        offsets = {self._starts[each.parameter] + each.within for each in roots if each.parameter is not None}
        return [found.named for at in sorted(offsets) if (found := self.argument(at, TENSOR_MAP_BYTES))]

    def accessed(self, offset: int) -> int | None:
        """The bytes of an access through the pointer at this offset, or None if none is found."""
        if offset not in self._elements:
            variables, reads = self._purposes.variables, self._readers.get(offset, [])[:_MOST_READS]
            accesses = filter(
                None, (self._purposes.access(variables.after(*each)) for each in reads if each[1] >= 0)
            )
            sizes = (
                place.size
                for place, is_term in accesses
                if is_term and place.space in (Space.GLOBAL, Space.GENERIC)
            )
            self._elements[offset] = next(sizes, None)
        return self._elements[offset]
