"""The work that a launch would have, if some of its rows were mended."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from sassview.analysis.launch.contention import CHUNK
from sassview.analysis.launch.shape import Shape
from sassview.analysis.launch.work import COUNTS, Contention, Work
from sassview.analysis.memory.counting import LINE, SECTOR
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP

_OF_PATHS = "executed", "threads", "longest"
_OF_ACCESSES = tuple(name for name in COUNTS if name not in _OF_PATHS)
_BEYOND_L1 = tuple(name for name in COUNTS if name.startswith(("l2_", "dram_")))
_BURST = 256
_SCATTERED_BANKS = 3.5  # the wavefronts of 32 lanes at random words


def rewritten(work: Work, mnemonics: Mapping[int, str]) -> Work:
    return replace(work, mnemonics={**work.mnemonics, **mnemonics})


def without(work: Work, rows: Collection[int]) -> Work:
    return rewritten(work.changed(rows, **dict.fromkeys(_OF_ACCESSES, 0.0)), dict.fromkeys(rows, ""))


def in_l1(work: Work, rows: Collection[int]) -> Work:
    return work.changed(rows, **dict.fromkeys(_BEYOND_L1, 0.0))


def in_shared(work: Work, rows: Collection[int]) -> Work:
    """Accesses to local memory become those to a column of shared memory for each thread."""
    code, words = work.code.listing.instructions, np.ones(len(work.code.listing))
    words[list(rows)] = [max(1, code[row].access_bytes // 4) for row in rows]
    counts = dict.fromkeys(_OF_ACCESSES, 0.0) | {
        "requests": work["requests"],
        "wavefronts": work["requests"] * words,
    }
    return rewritten(
        work.changed(rows, **counts), {row: "STS" if work.writes[row] else "LDS" for row in rows}
    )


def conflict_free(work: Work, rows: Collection[int]) -> Work:
    return work.changed(rows, wavefronts=work["ideal_wavefronts"])


def out_of_constants(work: Work, rows: Collection[int]) -> Work:
    wavefronts = np.maximum(work["requests"], work["bank_turns"])
    return rewritten(work.changed(rows, turns=0.0, wavefronts=wavefronts), dict.fromkeys(rows, "LDS"))


def coalesced(work: Work, rows: Collection[int]) -> Work:
    """What neighbouring rows have fetched for each other is now fetched by each for itself."""
    ideal = np.minimum(work["ideal_sectors"], work["sectors"])
    lines = np.maximum(work["requests"], ideal * SECTOR / LINE)
    found = work.changed(rows, sectors=ideal, lines=lines, passes=lines, bytes=ideal * SECTOR)
    for writes in (False, True):
        own = [row for row in rows if work.writes[row] == writes]
        if not (total := ideal[own].sum()):
            continue
        near = min(1, work["l2_sectors"][own].sum() / total)
        needed = np.minimum(work["dram_written" if writes else "dram_read"], work["dram_once"])
        far = min(1, needed[own].sum() / total / SECTOR)
        moved, merged = (
            ideal * SECTOR * far,
            work["l2_merged"][own].sum() / max(1, work["l2_sectors"][own].sum()),
        )
        found = found.changed(
            own,
            l2_sectors=ideal * near,
            l2_merged=ideal * near * merged,
            l2_lines=lines * near,
            l2_waits=work["requests"] * near,
            dram_waits=work["requests"] * far,
            dram_read=moved * (not writes),
            dram_written=moved * writes,
            dram_bursts=moved / _BURST,
        )
    return found


def widened(work: Work, groups: Collection[list[int]]) -> Work:
    """The first load of each group does the work of all."""
    counts = {name: each.copy() for name, each in work.counts.items()}
    for first, *rest in groups:
        own = [first, *rest]
        for name in (*_BEYOND_L1, "bytes", "ideal_sectors", "ideal_wavefronts"):
            counts[name][first] = work[name][own].sum()
        for name in ("l2_waits", "dram_waits"):
            counts[name][first] = min(counts[name][first], work["requests"][first])
        counts["passes"][first] = max(work["passes"][first], counts["bytes"][first] / LINE)
    return without(replace(work, counts=counts), [row for _, *rest in groups for row in rest])


def regrouped(work: Work, rows: Collection[int]) -> Work:
    """Threads that take the same path come in the same warps."""
    share = work["threads"] / WARP / np.maximum(1, work["executed"])
    kept = {name: work[name] * share for name in ("executed", "longest", "requests")}
    return work.changed(
        rows,
        **kept,
        **{
            name: np.maximum(kept["requests"] * (work[name] > 0), work[name] * share)
            for name in ("passes", "wavefronts")
        },
    )


def summed_in_blocks(work: Work, rows: Collection[int], shape: Shape) -> Work:
    """A block adds to each address once. Until then it adds by shuffles, or else in shared memory."""
    slots, chunks, turns, own, queue = work.contention
    share, alike = min(1, shape.blocks / turns), work["turns"] / np.maximum(1, work["requests"]) > WARP / 2
    scaled: dict[str, Array] = {name: work[name] * share for name in _OF_ACCESSES if name != "requests"}
    scaled["wavefronts"] = work["requests"] * np.where(alike, np.log2(WARP), _SCATTERED_BANKS)
    # Neighbouring threads then add to neighbouring addresses, which share their slots.
    slots = min(slots * share, shape.blocks * chunks * CHUNK / SECTOR)
    left = Contention(slots, chunks, turns * share, own, min(queue, turns) * share)
    return replace(work.changed(rows, **scaled), contention=left)


def spread(work: Work, shape: Shape) -> tuple[Work, Shape]:
    """Over more blocks: each with fewer trips of its loops, and if that is not enough, with fewer warps."""
    flow, longest = work.code.flow, work["longest"]
    trips = max([1, *(longest[flow.blocks[each.header].start] / shape.blocks for each in flow.loops)])
    more = max(1, int(min(trips, 1 / shape.waves)))
    outside = [
        row for block, rows in enumerate(flow.blocks) if block not in flow.innermost_loop for row in rows
    ]
    work = work.changed(outside, **{name: work[name] * more for name in _OF_PATHS})
    parts = max(1, min(shape.warps, shape.sms // (shape.blocks * more)))
    work = replace(work.changed(range(len(longest)), longest=work["longest"] * parts), lengths=None)
    return work, replace(shape, blocks=shape.blocks * more * parts, threads=-(-shape.threads // parts))
