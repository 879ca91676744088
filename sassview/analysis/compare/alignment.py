"""Lines two listings up by the shapes of their instructions, which leave out addresses and registers."""

from collections import defaultdict
from enum import StrEnum
from itertools import pairwise, zip_longest
from operator import attrgetter
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from sassview.analysis.compare.equivalence import Code
from sassview.analysis.flow.control_flow import target_rows
from sassview.sass import registers
from sassview.sass.instruction import Flow
from sassview.sass.shape import commuting, operand_shapes, ordered_shape, wiring

_CONTEXT = 3


class Mark(StrEnum):
    """How a line of a diff differs, as the sign that is printed before it."""

    SAME = " "
    CHANGED = "~"
    RETIMED = "*"  # other control bits, where nothing else differs
    MOVED = ">"  # it stands elsewhere on the other side
    REMOVED = "-"
    ADDED = "+"


class Line(NamedTuple):
    """One line of a diff: a row of the old listing, of the new one, or of both."""

    old: int | None
    new: int | None
    mark: Mark
    operands: frozenset[int] = frozenset()  # the positions that differ; -1 is the guard and the opcode
    elsewhere: int | None = None  # the other side's row, for an instruction that moved


def _pairs(old: Code, new: Code) -> list[tuple[int | None, int | None, bool]]:
    numbers: dict[str, int] = {}
    tokens = []
    for code in (old, new):
        rows = code.listing.instructions[: code.flow.length]
        known = {
            instruction: numbers.setdefault(ordered_shape(instruction), len(numbers))
            for instruction in set(rows)
        }
        tokens.append([known[instruction] for instruction in rows])
    return [
        (a, b, step.tag == "equal")
        for step in Levenshtein.opcodes(*tokens, score_hint=64)
        for a, b in zip_longest(range(step.src_start, step.src_end), range(step.dest_start, step.dest_end))
    ]


def _moves(
    old: Code, new: Code, pairs: list[tuple[int | None, int | None, bool]]
) -> dict[int | None, int | None]:
    """Unmatched rows with the same text, or with a shape that only those two have."""
    left = [{pair[0] for pair in pairs if not pair[2]}, {pair[1] for pair in pairs if not pair[2]}]
    moves: dict[int | None, int | None] = {}
    for key in (attrgetter("text"), ordered_shape):
        groups = defaultdict[str, tuple[list[int], list[int]]](lambda: ([], []))
        for side, code in enumerate((old, new)):
            for row in left[side]:
                if row is not None and code.listing.instructions[row].flow is Flow.NEXT:
                    groups[key(code.listing.instructions[row])][side].append(row)
        moves.update((a[0], b[0]) for a, b in groups.values() if len(a) == len(b) == 1)
        left = [left[0] - moves.keys(), left[1] - {*moves.values()}]
    return moves


def _differing(old: Code, new: Code, a: int, b: int) -> frozenset[int]:
    shapes = operand_shapes(old.listing.instructions[a]), operand_shapes(new.listing.instructions[b])
    return frozenset(at for at, (x, y) in enumerate(zip_longest(*shapes), -1) if x != y)


def align(old: Code, new: Code, *, rewired: bool) -> list[Line]:
    """With `rewired`, an operand also counts as changed if a different instruction produces it."""
    pairs = _pairs(old, new)
    moves = _moves(old, new, pairs)
    arrivals = {b: a for a, b in moves.items()}
    pairs = [
        each
        for a, b, equal in pairs
        for each in (
            [(a, None, False), (None, b, False)]
            if None not in (a, b) and (a in moves or b in arrivals)
            else [(a, b, equal)]
        )
    ]
    partner = {a: b for a, b, equal in pairs if equal} | moves
    matched = set(partner.values())
    lines, old_writers, new_writers = [], dict[int, int](), dict[int, int]()
    for a, b, equal in pairs:
        differing: set[int] = set()
        if a is not None and b is not None and equal and rewired:
            before, after = old.listing.instructions[a], new.listing.instructions[b]
            if before.targets:
                targets = zip_longest(target_rows(old.listing, before), target_rows(new.listing, after))
                if any(x in partner and y in matched and partner[x] != y for x, y in targets):
                    differing.add(len(before.operands) - 1)
            # The common case, and far quicker: the same registers, last written by corresponding rows.
            if before.text != after.text or any(
                partner.get(old_writers.get(bit, -1)) != new_writers.get(bit)
                for bit in registers.bits(before.reads)
            ):
                ours, theirs = wiring(before).reads, wiring(after).reads
                free = commuting(before)
                swappable = {new_writers.get(y) for y, at in theirs if at in free}
                for (x, at), (y, _) in zip(ours, theirs, strict=False):
                    if old_writers.get(x) in partner and new_writers.get(y) in matched:
                        writer = partner[old_writers[x]]
                        if writer != new_writers[y] and not (at in free and writer in swappable):
                            differing.add(at)
        for row, code, writers in ((a, old, old_writers), (b, new, new_writers)):
            if row is not None and rewired:
                writers.update(dict.fromkeys(registers.bits(code.listing.instructions[row].writes), row))
                if row in code.flow.jumps:  # after a branch, the value may come from another path
                    writers.clear()
        if a in moves or b in arrivals:
            lines.append(Line(a, b, Mark.MOVED, elsewhere=moves.get(a) if b is None else arrivals[b]))
        elif a is None or b is None:
            lines.append(Line(a, b, Mark.ADDED if a is None else Mark.REMOVED))
        elif equal and not differing:
            lines.append(Line(a, b, Mark.SAME))
        else:
            lines.append(
                Line(a, b, Mark.CHANGED, frozenset(differing) if equal else _differing(old, new, a, b))
            )
    return lines


def folds(lines: list[Line]) -> list[range]:
    """The runs of equal lines that are far from any change, and so can be hidden."""
    changes = [at for at, line in enumerate(lines) if line.mark is not Mark.SAME]
    gaps = pairwise([-_CONTEXT - 1, *changes, len(lines) + _CONTEXT])
    stretches = (range(first + _CONTEXT + 1, second - _CONTEXT) for first, second in gaps)
    return [stretch for stretch in stretches if len(stretch) > _CONTEXT]
