"""Where a function's calls lead, through tables too, and who calls it."""

from collections.abc import Iterator, Mapping
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from sassview.analysis.synchronisation.definitions import Node, Source
from sassview.binary.cubin import symbol_table
from sassview.binary.cubin.symbol_table import SymbolTable
from sassview.model.analysis import Analysis
from sassview.model.references import data, synchronisation
from sassview.model.references.data import ADDRESS_BYTES, Datum, Storage
from sassview.sass.semantics.effects import Branch
from sassview.sass.semantics.tree import Op
from sassview.sass.semantics.types import U32

_FUNCTIONS_BANK = 2  # without relocatable code, a pointer is the offset of a word there
_VIRTUAL_TABLE, _FIRST_SLOT = "_ZTV", 16


class Route(Enum):
    """How a call gets to its target."""

    DIRECT = auto()
    TABLE = auto()  # a variable, which the program may change
    VIRTUAL = auto()  # the same slot of any class's table
    POINTER = auto()  # of unknown origin: any function whose address is taken
    UNNAMED = auto()  # the file does not say, as in cuobjdump's text


class Callee(NamedTuple):
    """A function, or a subroutine of the caller's own code."""

    symbol: str
    row: int | None = None  # of a subroutine


class Call(NamedTuple):
    """One call, with every target that it is known to have."""

    row: int
    route: Route
    callees: tuple[Callee, ...]
    table: str = ""  # its symbol


class _Read(NamedTuple):
    """A word of a symbol, or with a step, any of a row of words."""

    datum: Datum
    step: int

    def offsets(self) -> range:
        step = self.step or self.datum.size or 1
        return range(self.datum.offset % step if self.step else self.datum.offset, self.datum.size, step)


class _Pointers:
    """Follows the target of a call back to the table that it was read from."""

    def __init__(self, analysis: Analysis, table: SymbolTable) -> None:
        self.analysis, self.table, self.values = analysis, table, synchronisation.reach(analysis).values
        bank = table.bank(_FUNCTIONS_BANK, analysis.section.name)
        self.bank = b"" if bank is None else table.content(bank) or b""

    def parts(self, node: Node) -> tuple[Node | None, int, int]:
        """A value's base, its constant part, and the step of its index."""
        amounts = [each.amount for each in self.values.of_node(node)]
        terms = {
            (name, factor & U32.mask) for each in amounts for name, factor in each.terms if factor & U32.mask
        }
        bases = [name for name, factor in terms if factor == 1]
        numbers = sorted({number & U32.mask for each in amounts for number in each.lanes}) or [0]
        steps = [factor for _, factor in terms if factor != 1] + [each - numbers[0] for each in numbers[1:]]
        base = bases[0] if len(bases) == 1 and isinstance(bases[0], Node) else node if bases else None
        return base, numbers[0], min((each & -each for each in steps), default=0)

    def address_in(self, node: Node) -> Datum | None:
        if node.op is Op.SYMBOL:
            return data.symbol(self.analysis, node.detail)
        found = self.read_by(node) if node.op is Op.CONSTANT else None
        return found.datum if found and found.datum.is_address and not found.step else None

    def read_by(self, node: Node) -> _Read | None:
        if node.op not in (Op.CONSTANT, Source.LOAD):
            return None
        base, offset, step = self.parts(node.args[0])
        if base is None:
            found = data.constant(self.analysis, node.detail, offset) if node.op is Op.CONSTANT else None
        elif found := self.address_in(base):
            found = found._replace(offset=found.offset + offset, is_address=False)
        return _Read(found, step) if found else None

    def callee(self, datum: Datum, offset: int) -> Callee | None:
        """What a word of a table points to."""
        if offset in datum.pointers:
            named = self.table.by_name.get(datum.pointers[offset])
            return Callee(named.name) if named and named.kind == symbol_table.FUNCTION else None
        return self.numbered(
            int.from_bytes((datum.content or b"")[offset : offset + ADDRESS_BYTES], "little")
        )

    def numbered(self, pointer: int) -> Callee | None:
        listing = self.analysis.listing
        row = listing.row_at(int.from_bytes(self.bank[pointer : pointer + ADDRESS_BYTES], "little"))
        return Callee(listing.subroutines[row], row) if row and row in listing.subroutines else None

    def virtual(self, slot: int) -> Iterator[Callee | None]:
        for name in self.table.by_name:
            if name.startswith(_VIRTUAL_TABLE) and (found := data.symbol(self.analysis, name)):
                yield self.callee(found, _FIRST_SLOT + slot)

    def taken(self) -> Iterator[Callee | None]:
        yield from map(self.numbered, range(0, len(self.bank), ADDRESS_BYTES))
        for section, each in self.table.all_relocations():
            found = self.table.symbols[each.symbol]
            is_defined = found.kind == symbol_table.FUNCTION and found.section not in (0, section)
            if is_defined and each.kind not in symbol_table.CALLS:
                yield Callee(found.name)

    def call(self, row: int, target: Node) -> Call:
        pointer = self.parts(target)[0]
        if pointer and (named := self.address_in(pointer)) and named.storage is Storage.FUNCTION:
            return Call(row, Route.DIRECT, (Callee(named.name),))
        if pointer and pointer.op is Op.CONSTANT and pointer.detail == _FUNCTIONS_BANK:
            pointer = self.parts(pointer.args[0])[0]
        if pointer and (read := self.read_by(pointer)):
            if found := _distinct(self.callee(read.datum, each) for each in read.offsets()):
                return Call(row, Route.TABLE, found, read.datum.name)
        elif pointer and pointer.op is Source.LOAD:
            base, slot, step = self.parts(pointer.args[0])
            if base and base.op is Source.LOAD and not step and (found := _distinct(self.virtual(slot))):
                return Call(row, Route.VIRTUAL, found)
        return Call(row, Route.POINTER, _distinct(self.taken()))


def _distinct(found: Iterator[Callee | None]) -> tuple[Callee, ...]:
    return tuple(dict.fromkeys(filter(None, found)))


def _find(analysis: Analysis) -> dict[int, Call]:
    listing, flow, found, pointers = analysis.listing, analysis.flow, {}, None
    for block, entry in flow.calls.items():
        row, first = flow.blocks[block][-1], flow.blocks[entry].start
        name = listing.subroutines.get(first) or listing.instructions[row].targets[0]
        found[row] = Call(row, Route.DIRECT, (Callee(name, first),))
    for row in flow.abi_calls:
        instruction = listing.instructions[row]
        if named := [each for each in instruction.targets if not each.startswith("0x")]:
            callees = tuple(Callee(each, listing.labels.get(each) or None) for each in named)
            found[row] = Call(row, Route.POINTER if named[1:] else Route.DIRECT, callees)
            continue
        targets = (
            each.target for each in instruction.meaning.effects if isinstance(each, Branch) and each.target
        )
        source = next(
            (node for each in targets for node in each.nodes() if node.op in (Op.REGISTER, Op.CONSTANT)), None
        )
        if source is None or (table := analysis.section.unit.symbol_table) is None:
            found[row] = Call(row, Route.UNNAMED, ())
            continue
        pointers = pointers or _Pointers(analysis, table)
        found[row] = pointers.call(row, pointers.values.definitions.of(row, source._replace(type=U32)))
    return dict(sorted(found.items()))


def of(analysis: Analysis) -> Mapping[int, Call]:
    """By row. Not for the GUI thread."""
    return analysis.remember(Call, partial(_find, analysis))
