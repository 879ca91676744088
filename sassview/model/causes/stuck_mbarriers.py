"""A hang at mbarriers: what each expects, what has arrived, and who will not."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from sassview.analysis.crash.cause import Cause, Kind
from sassview.analysis.emulation import mbarriers
from sassview.analysis.emulation.mbarriers import Counters
from sassview.analysis.synchronisation.unordered import barrier_of
from sassview.graph.captions import count
from sassview.model.causes import barriers, in_common, replay, spelling, stuck_barriers
from sassview.model.causes.access import WINDOW
from sassview.model.causes.evidence import Deadlock
from sassview.model.causes.stalled import Group, Stalled, sentence, threads_text
from sassview.model.causes.waits import Held
from sassview.sass import registers
from sassview.sass.numbers.formats import Array

_BYTES = "Make expect_tx equal the bytes that the copies bring."
_COUNT = "Make its count equal the arrivals of one phase, or let the missing threads arrive."
_PARITY = "Check the parity that is waited for, and that both sides make the same number of trips."
_MOST_ROWS = 3


class _Awaited(NamedTuple):
    group: Group
    address: int | None
    counters: Counters | None
    is_over: bool  # the phase that they wait for


def _read(block: Stalled, group: Group) -> _Awaited:
    scene, reading = block.scene, group.reading
    address = reading.number(next(iter(scene.terms.places(group.row)), None))
    word = None if address is None else reading.snapshot.read("shared", address % WINDOW, 8)
    parity = reading.number(scene.terms.inputs(group.row).get("parity"))
    if word is None or parity is None:
        return _Awaited(group, address and address % WINDOW, None, False)
    return _Awaited(
        group,
        (address or 0) % WINDOW,
        mbarriers.decoded(word, scene.analysis.listing.sm),
        word >> 63 != parity,
    )


def _state(counters: Counters) -> str:
    expected, due, pending = counters
    come = f"{expected - pending:,} of" if pending else "all"
    arrivals = (
        f"has had {come} its {count(expected, 'arrival')}"
        if pending or expected > 1
        else "has had its arrival"
    )
    if due:
        return (
            f"{arrivals}, "
            f"and {f'still lacks {due:,} bytes' if due > 0 else f'{-due:,} bytes more than it expects'}"
        )
    return arrivals if expected else "was never initialised"


def _sources(block: Stalled, group: Group) -> Iterator[tuple[int, str]]:
    """The rows that arrive at it, each with what the code tells of them."""
    scene, found = block.scene, barriers.link(block.scene, group.row)
    others = group.reading.of_others(in_common.threads_of(scene.block)) if scene.block else None
    lines = {
        scene.analysis.listing.own_line(row) or row: row for row in reversed(found.arrivals if found else ())
    }
    for row in sorted(lines.values())[:_MOST_ROWS]:
        size = group.reading.number(scene.terms.inputs(row).get("bytes"))
        if barrier_of(scene.analysis.listing.instructions[row]) is None:
            yield (
                row,
                (
                    f"The copy at {scene.place(row)} brings "
                    f"{count(size, 'byte') if size else 'its bytes to it'}."
                ),
            )
            continue
        comes: Array = (
            np.flatnonzero(in_common.comes(scene, row, others) & np.ones(np.prod(scene.block), bool))
            if others and scene.block
            else []
        )
        tests = "".join(f", where {spelling.text(term, 50)}" for _, term in barriers.parting(scene, row)[:1])
        who = f"only {threads_text(comes)} can arrive" if tests and len(comes) else "threads arrive"
        yield (
            row,
            sentence(f"{who} at {scene.place(row)}{tests}{f', and announce {size:,} bytes' if size else ''}"),
        )


def find(block: Stalled) -> Cause | None:
    """For a block in which no thread runs. None if some wait is over."""
    scene, groups = block.scene, block.held(Held.MBARRIER)
    awaited = [_read(block, each) for each in groups]
    if any(each.is_over for each in awaited):
        return None
    for each in groups:
        if found := barriers.before_init(scene, each.row):
            return found
    numbered = [stuck_barriers.told(block, each) for each in stuck_barriers.meetings(block)]
    if any(each.counters is None for each in awaited):
        if not (awaited := _replayed(block)):
            return _uncounted(block, numbered)
        numbered.append("The counters are those of a replay of the block, which hangs at the same wait.")

    def rank(own: _Awaited) -> tuple[bool, bool]:
        expected, due, pending = own.counters or (0, 0, 0)
        return bool(due or not expected), 0 < pending < expected

    awaited.sort(key=rank, reverse=True)
    texts = [
        f"{threads_text(group.threads)} wait{'s' * (len(group.threads) == 1)} at "
        f"{scene.place(group.row)} for the mbarrier at shared {address:#x}, "
        f"which {_state(counters)}"
        for group, address, counters, _ in awaited
        if counters
    ]
    first, sources = awaited[0], list(_sources(block, awaited[0].group))
    fix = _BYTES if first.counters and first.counters.bytes_due else _COUNT if any(rank(first)) else _PARITY
    details = [*(text for _, text in sources), block.rest(*groups), *map(sentence, texts[1:]), *numbered]
    rows = (*(row for row, _ in sources), first.group.row)
    return scene.cause(Kind.MISSING_ARRIVAL, sentence(texts[0]), fix, rows, details)


def _counters(block: Stalled, row: int) -> list[int]:
    """The registers that tell how far a thread at this wait has come: live, and made of no loaded value."""
    analysis, found = block.scene.analysis, list[int]()
    code = analysis.listing.instructions
    for bit in registers.bits(
        analysis.life_ranges.before[row] & registers.GPR.mask & ~registers.STACK_POINTER
    ):
        rows = analysis.slicer.backward(row, 1 << bit, source=True) - {row}
        is_counted = any(
            code[each].reads & code[each].writes and analysis.flow.loop_depth(analysis.flow.block_at(each))
            for each in rows
        )
        if is_counted and not any(code[each].moves_data or "SR_CLOCK" in code[each].text for each in rows):
            found.append(bit)
    return found


def _is_same(block: Stalled, group: Group, found: Deadlock) -> bool:
    """Whether the replay's thread waits at the same place, in the same trip of its loop."""
    listing, thread = block.scene.analysis.listing, group.threads[0]
    places = {
        listing.own_line(row) or row for each in found.addresses if (row := listing.row_at(each)) is not None
    }
    if thread not in found.mbarriers or (listing.own_line(group.row) or group.row) not in places:
        return False
    held = group.reading.snapshot.registers
    return all(
        held[bit] == found.registers(thread, bit) for bit in _counters(block, group.row) if bit in held
    )


def _replayed(block: Stalled) -> list[_Awaited]:
    """A healthy pipeline stands at its waits too. Empty unless a replay hangs just as the run stands."""
    groups, sm = block.held(Held.MBARRIER), block.scene.analysis.listing.sm
    same = (each for each in block.scene.deadlocks() if all(_is_same(block, group, each) for group in groups))
    found = list(islice(same, 1 if groups[0].reading.snapshot.registers else replay.FILLS))
    # Without registers to compare, only a hang that no data changes will do.
    if not found or not (
        groups[0].reading.snapshot.registers
        or [each.mbarriers for each in found] == [found[0].mbarriers] * replay.FILLS
    ):
        return []
    own = ((each, found[0].mbarriers[each.threads[0]]) for each in groups)
    return [_Awaited(each, address, mbarriers.decoded(word, sm), False) for each, (address, word) in own]


def _uncounted(block: Stalled, numbered: list[str]) -> Cause:
    scene, groups = block.scene, block.held(Held.MBARRIER)
    sources = [each for group in groups[:2] for each in _sources(block, group)]
    where = spelling.listed([scene.place(each.row) for each in groups[:_MOST_ROWS]])
    message = (
        f"All threads of {block.name} wait, some for an mbarrier at {where}, whose counters are not known."
    )
    details = [*(text for _, text in sources), block.rest(*groups), *numbered]
    rows = (*(row for row, _ in sources), *(each.row for each in groups))
    return scene.cause(None, message, "Record a dump with shared memory, which holds them.", rows, details)
