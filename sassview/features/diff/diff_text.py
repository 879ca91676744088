"""Comparisons as text."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from sassview.analysis.compare import alignment
from sassview.analysis.compare.alignment import Mark
from sassview.binary import names
from sassview.features.diff import cycles as loop_cycles
from sassview.features.diff.comparison import FIGURES, Comparison, Verdict
from sassview.features.diff.file_diff import Outcome
from sassview.graph.captions import count
from sassview.model.figures import Recorded
from sassview.model.study import Study

if TYPE_CHECKING:
    from sassview.model.pseudo.code import Code

HEADER = ("verdict", "arch", "registers", "peak", "spills", "shared", "bytes", "mix", "function")
_WIDEST = 64


def change(old: int | None, new: int | None) -> str:
    before, after = ("?" if value is None else f"{value:,}" for value in (old, new))
    return before if old == new else f"{before} → {after}"


def cycles(old: Study, new: Study) -> str:
    """Empty where there is no estimate.

    Unrolling changes what an iteration is, so its length is given too.
    """
    if (found := loop_cycles.of(old, new)) is None:
        return ""
    before, after = (each.main_loop.own_rows if each.main_loop else None for each in (old, new))
    return (
        f"main loop ≈{change(found.old, found.new)} cycles for {change(before, after)} instructions, "
        f"both with {count(found.warps, 'warp')} a scheduler"
    )


def samples(old: Study, new: Study) -> str:
    """Empty unless both sides are profiled."""
    if not (old.measured and new.measured):
        return ""
    before, after = old.measured, new.measured
    return f"{before.title} → {after.title}: {change(before.total, after.total)} samples"


def mix(counts: Mapping[str, int], most: int = 3) -> str:
    shown = " ".join(f"{n:+} {opcode}" for opcode, n in list(counts.items())[:most])
    return f"{shown} …" if len(counts) > most else shown


def cells(outcome: Outcome) -> list[str]:
    function = outcome.function
    recorded = {
        key: each.of(function) if isinstance(each, Recorded) else None for key, each in FIGURES.items()
    }
    alone = {key: (value, value) for key, value in recorded.items()}
    figures = [change(*each) for each in (outcome.figures or alone).values()]
    if outcome.figures is None:
        figures = [text.replace("?", "") for text in figures]
    return [
        outcome.verdict,
        function.arch,
        *figures,
        mix(outcome.mix or {}),
        names.shorten(function.demangled, 120),
    ]


def summary(outcomes: Sequence[Outcome]) -> str:
    counts = Counter(outcome.verdict for outcome in outcomes)
    totals = ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in Verdict if counts[verdict])
    notes = Counter(each.reason for each in outcomes if each.reason and each.verdict is not Verdict.CHANGED)
    return "\n".join([totals, *(f"In {count:,} of them, {note}." for note, count in notes.items())])


def markdown(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """The last two columns are set as code, so that a name is no markup and mentions nobody."""

    def code(text: str) -> str:
        return "`" + names.printable(text).replace("`", "'").replace("|", "\\|") + "`" if text else ""

    yield "| " + " | ".join(HEADER) + " |"
    yield "|---|---|--:|--:|--:|--:|--:|---|---|"
    for *plain, opcodes, name in rows:
        yield "| " + " | ".join([*plain, code(opcodes), code(name)]) + " |"


def side_by_side(
    comparison: Comparison, pseudo: "tuple[Code, Code] | None" = None
) -> Iterator[tuple[Mark, str]]:
    """With the `pseudo` of the old and the new side, that stands in place of the instructions."""
    old, new = comparison.old.listing, comparison.new.listing
    lines, at = comparison.lines, 0
    folds = [*alignment.folds(lines), range(len(lines), len(lines))]

    def text(side: int, row: int) -> str:
        if pseudo is None:
            return (old, new)[side].instructions[row].text
        line = pseudo[side].line(row)
        return f"({line.text})" if line.folded else line.text

    shown = (lines[before.stop : fold.start] for before, fold in pairwise([range(0), *folds]))
    rows = (line.old for run in shown for line in run if line.old is not None) if pseudo else range(len(old))
    width = min(_WIDEST, max((len(text(0, row)) for row in rows), default=0)) + old.address_digits + 2
    for fold in folds:
        for line in lines[at : fold.start]:
            left, right = (
                "" if row is None else names.printable(f"{listing.address_text(row)}  {text(side, row)}")
                for side, (listing, row) in enumerate(((old, line.old), (new, line.new)))
            )
            timing = "  // " + " → ".join(comparison.timings(line)) if line.mark is Mark.RETIMED else ""
            if line.elsewhere is not None:
                way, other = ("to", new) if line.new is None else ("from", old)
                timing = f"  // moved {way} {other.address_text(line.elsewhere)}"
            yield line.mark, f"{line.mark} {left:{width}} │ {right}{timing}".rstrip()
        if fold:
            yield Mark.SAME, f"  ⋯ {len(fold):,} equal instructions ⋯"
        at = fold.stop
