"""What a function does, in a few lines: what it writes and reads, and what a trip of a loop consists of."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sassview.analysis.flow.purposes import NamedLoop, by_work
from sassview.analysis.synchronisation.links import Kind
from sassview.features.references import words
from sassview.model.analysis import Analysis
from sassview.model.pseudo.code import Code
from sassview.model.references import synchronisation
from sassview.model.references.pointers import Pointers, Root
from sassview.model.sizes import LARGE
from sassview.sass.instruction import NEVER, Instruction
from sassview.sass.semantics.copies import TENSOR_MAP_BYTES
from sassview.sass.semantics.effects import Async, Atomic, Barrier, Load, Place, Space, Store, Sync, Work
from sassview.sass.semantics.entry import Category
from sassview.sass.semantics.tree import Op
from sassview.toolchain.cancel import paced

_OUTSIDE = (Space.GLOBAL, Space.GENERIC)
_MOST_PHRASES, _TILE_BYTES, _TRIP_BITS = 6, 1024, 3
_FEW_STORES, _SHORT_INDEX = 4, 12
_FRACTION = re.compile(r"\b\d+\.\d+")
_POINTER_CAST = re.compile(r"\*\([\w ]+\*\)$")
_FUNCTIONS = {
    "ex2": "exponential",
    "lg2": "logarithm",
    "rcp": "reciprocal",
    "rsq": "inverse root",
    "sqrt": "root",
}


class Access(NamedTuple):
    """The rows that read or write global memory through one pointer."""

    roots: frozenset[Root]  # empty if unknown
    writes: bool
    rows: Sequence[int]


class Phrase(NamedTuple):
    """A few words, and the first row that they are about."""

    text: str
    row: int


def _outside(instruction: Instruction) -> Iterator[tuple[Place, bool]]:
    """Each place in global memory, and whether it is written."""
    if instruction.guard != NEVER and (
        instruction.category is Category.GLOBAL or {*_OUTSIDE} & {*instruction.spaces}
    ):
        for effect in instruction.meaning.effects:
            if isinstance(effect, Load | Store | Atomic) and effect.place.space in _OUTSIDE:
                yield effect.place, not isinstance(effect, Load)
            elif isinstance(effect, Async):
                yield from ((each, not at) for at, each in enumerate(effect.places) if each.space in _OUTSIDE)


def _accesses(analysis: Analysis) -> list[Access]:
    code, pointers = analysis.listing.instructions, Pointers(analysis)
    by_line, found = {each: list(_outside(each)) for each in paced(set(code), 128)}, defaultdict(list)
    for row, instruction in paced(enumerate(code), 128):
        for place, writes in by_line[instruction]:
            follow = pointers.of_tensor_map if place.size == TENSOR_MAP_BYTES else pointers.of_address
            if analysis.flow.block_at(row) not in analysis.slow_blocks:
                found[follow(row, place.address), writes].append(row)
    return sorted(
        (Access(*key, rows) for key, rows in found.items()), key=lambda each: (not each.roots, each.rows[0])
    )


def accesses(analysis: Analysis) -> Sequence[Access]:
    """In the order of their first rows, with those of unknown pointers last."""
    return analysis.remember(Access, lambda: _accesses(analysis))


def by_weight(analysis: Analysis, found: Sequence[Access]) -> list[Access]:
    """The most bytes first. A tile counts as many, and a loop as several trips."""
    code, flow = analysis.listing.instructions, analysis.flow

    def weight(row: int) -> int:
        return (code[row].access_bytes or _TILE_BYTES) << _TRIP_BITS * min(
            3, flow.loop_depth(flow.block_at(row))
        )

    return sorted(found, key=lambda each: -sum(map(weight, each.rows)))


def indices(text: str) -> list[slice]:
    """What stands in a line's outermost square brackets, or in those of `*(type*)(…)`, unless it is short."""
    found, level, depth, start = list[slice](), 0, 0, None
    for at, letter in enumerate(text):
        if letter in "[(":
            if start is None and (letter == "[" or _POINTER_CAST.search(text, max(0, at - 40), at)):
                start, depth = at + 1, level
            level += 1
        elif letter in "])":
            level -= 1
            if start is not None and level == depth:
                found += [slice(start, at)] * (at - start > _SHORT_INDEX)
                start = None
    return found


def _by_formula(code: Code, rows: list[int]) -> Iterable[list[int]]:
    """A few stores, such as a pixel's, may differ in their constants."""
    if not 1 < len(rows) <= _FEW_STORES or len(code.analysis.listing) >= LARGE:  # that would take seconds
        return [rows]
    groups = defaultdict(list)
    for row in rows:
        text = code.expression(row, most=0).line.text
        groups[tuple(_FRACTION.findall(text))].append(row)
    return groups.values()


def kinds_of_write(pseudo: Code, access: Access) -> list[list[int]]:
    """Its rows, with those together that store the same kind of result, as an unrolled loop's do."""
    analysis = pseudo.analysis
    code, groups = analysis.listing.instructions, defaultdict(list)
    ranks = {each.loop: at for at, each in enumerate(by_work(analysis.loops))}

    def rank(row: int) -> int:
        """Stores outside the loops that work are most often special cases."""
        loop = analysis.flow.innermost_loop.get(analysis.flow.block_at(row))
        return ranks.get(loop, len(ranks)) if loop else len(ranks)

    for row in sorted(access.rows, key=rank):
        stored = (
            value
            for each in code[row].meaning.effects
            if isinstance(each, Store)
            for value in each.values[:1]
        )
        bits = [node.detail for value in stored for node in value.nodes() if node.op is Op.REGISTER]
        writers = analysis.dataflow.before(row, bits[0]).writes if bits else ()
        groups[code[row].mnemonic, frozenset(code[each].opcode for each in writers)].append(row)
    return sorted(
        (each for rows in groups.values() for each in _by_formula(pseudo, rows)),
        key=lambda each: (rank(each[0]) > 0, -len(each)),
    )


def _work(instruction: Instruction) -> tuple[int, str] | None:
    """Its rank, and the noun for it."""
    meaning = instruction.meaning
    for effect in meaning.effects:
        if isinstance(effect, Async) and effect.kind in (Work.PRODUCT, Work.TENSOR_PRODUCT):
            shape = effect.product
            return 0, f"matrix product of {shape.m}×{shape.n}×{shape.k}" if shape else "matrix product"
        if isinstance(effect, Async) and effect.kind is Work.TENSOR_READ:
            return 2, "read of tensor memory"
        if isinstance(effect, Load | Store | Atomic) and effect.place.space is Space.SHARED:
            return 4, f"shared {type(effect).__name__.lower()}"
        if isinstance(effect, Barrier) and effect.kind is Sync.BLOCK:
            return 5, "block barrier"
    for node in meaning.nodes():
        if node.op is Op.MMA:
            return 0, f"matrix product of {node.detail.m}×{node.detail.n}×{node.detail.k}"
        if node.op is Op.APPROXIMATE:
            return 1, _FUNCTIONS.get(node.detail, node.detail)
        if node.op in (Op.SHUFFLE, Op.REDUCE):
            return 3, "shuffle"
        if node.type.is_float and node.op in (Op.FMA, Op.MAXIMUM, Op.MINIMUM):
            return 2, "multiply-add" if node.op is Op.FMA else node.op.value
        if node.type.is_float and node.op in (Op.ADD, Op.MULTIPLY):
            return 3, "addition" if node.op is Op.ADD else "multiplication"
    return None


def _counted(number: int, noun: str) -> str:
    first, of, rest = noun.partition(" of ")
    plural = first[:-2] + "a" if first.endswith("imum") else first + "s"
    return f"{number:,} {plural if number > 1 else first}{of}{rest}"


def _between_roles(analysis: Analysis, rows: frozenset[int]) -> Iterator[Phrase]:
    own, seen = words.roles_at(analysis, rows), set[str]()
    for link in (
        each for each in synchronisation.of(analysis).links if each.kind in (Kind.MBARRIER, Kind.NAMED)
    ):
        for verb, here, there in (
            ("waits for", link.waits, link.arrivals),
            ("signals", link.arrivals, link.waits),
        ):
            others = [each for each in words.roles_at(analysis, there) if each not in own]
            inside = sorted(rows.intersection(here))
            if inside and others and (text := f"{verb} the {' and '.join(others)}") not in seen:
                seen.add(text)
                yield Phrase(text, inside[0])


def trip(code: Code, loop: NamedLoop) -> list[Phrase]:
    """What stands out in one trip, in the order of the listing."""
    analysis = code.analysis
    blocks = loop.loop.blocks - analysis.slow_blocks
    rows = frozenset(row for block in blocks for row in analysis.flow.blocks[block])
    found = list(_between_roles(analysis, rows))
    for writes, verb in ((False, "loads"), (True, "writes")):
        touched = [
            each
            for each in by_weight(analysis, accesses(analysis))
            if each.writes == writes and rows & {*each.rows}
        ]
        if named := list(dict.fromkeys(words.roots(code, each.roots) or "global memory" for each in touched)):
            first = min(row for each in touched for row in each.rows if row in rows)
            found.append(Phrase(f"{verb} {', '.join(named[:3])}{', …' * bool(named[3:])}", first))
    work = {each: _work(each) for each in {analysis.listing.instructions[row] for row in rows}}
    done = [(kind, row) for row in sorted(rows) if (kind := work[analysis.listing.instructions[row]])]
    counts, firsts = Counter(kind for kind, _ in done), dict(reversed(done))
    for kind in sorted(counts, key=lambda each: (each[0], -counts[each]))[
        : max(3, _MOST_PHRASES - len(found))
    ]:
        found.append(Phrase(_counted(counts[kind], kind[1]), firsts[kind]))
    return sorted(found, key=lambda each: each.row)
