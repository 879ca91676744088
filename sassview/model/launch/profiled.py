"""A launch's work from a profile's counts. A sample or the totals must tell of the caches."""

from dataclasses import replace

import numpy as np

from sassview.analysis.launch import work
from sassview.analysis.launch.code import Code
from sassview.analysis.launch.hardware import Hardware
from sassview.analysis.launch.shape import Shape
from sassview.analysis.launch.work import Contention, Work
from sassview.analysis.memory.counting import LINE, SECTOR
from sassview.analysis.profile.measured import Measured
from sassview.model.estimates import memory
from sassview.model.study import Study
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP
from sassview.sass.semantics.effects import Space
from sassview.sass.semantics.entry import Action

_BY_SECTORS = tuple(name for name in work.COUNTS if name.startswith(("l2_", "dram_")) and "waits" not in name)
_BY_SECTORS += "lines", "passes", "bytes", "slots", "bulk"
_USUALLY_BUSY = 0.5  # of DRAM and of L2, where nothing tells


def _ratio(a: Array, b: Array) -> Array:
    return np.divide(a, b, out=np.zeros(len(a)), where=b > 0)


def _column(measured: Measured, name: str, instead: Array) -> Array:
    return np.array(measured.counts[name], float) if name in measured.counts else instead


def _counted(code: Code, measured: Measured, shape: Shape) -> Work:
    counts = work.empty(len(code.listing))
    executed = counts["executed"] = _column(measured, "executed", counts["executed"])
    counts["threads"] = _column(measured, "threads", executed * WARP)
    widths = np.array([each.access_bytes * each.moves_data for each in code.listing.instructions])
    shared = np.array([Space.SHARED in each.spaces for each in code.listing.instructions])
    least = counts["threads"] * widths
    local = _column(measured, "local_sectors", 0 * least)
    counts["sectors"] = _column(measured, "sectors", least / SECTOR * ~shared) + local
    counts["ideal_sectors"] = np.minimum(
        counts["sectors"], _column(measured, "sectors_ideal", least / SECTOR) + local
    )
    counts["wavefronts"] = _column(
        measured, "wavefronts", np.maximum(executed * (widths > 0), least / LINE) * shared
    )
    counts["ideal_wavefronts"] = np.minimum(
        counts["wavefronts"], _column(measured, "wavefronts_ideal", counts["wavefronts"])
    )
    counts["requests"] = np.minimum(executed, counts["sectors"] + counts["wavefronts"]) * (widths > 0)
    counts["longest"] = executed / shape.warps
    return Work(code, counts)


def _like(own: Work, sampled: Work) -> Work:
    """Each row's accesses fare as they do in the sample."""
    rows, runs = np.flatnonzero(sampled["executed"]).tolist(), _ratio(own["executed"], sampled["executed"])
    sectors = np.where(sampled["bulk"] > 0, sampled["sectors"] * runs, own["sectors"])
    scaled = {name: sampled[name] * _ratio(sectors, sampled["sectors"]) for name in _BY_SECTORS}
    scaled |= {
        name: sampled[name] * runs for name in ("longest", "requests", "turns", "l2_waits", "dram_waits")
    }
    return replace(
        own.changed(rows, sectors=sectors, **scaled), contention=sampled.contention, lengths=sampled.lengths
    )


def _guessed(own: Work, study: Study, gpu: Hardware, measured: Measured) -> Work:
    """Lanes lie evenly apart. The loads that miss are as many as keep L2 as busy as it was."""
    sectors, requests, totals = own["sectors"], own["requests"], measured.totals
    spread = np.clip(_ratio(sectors, own["ideal_sectors"]), 1, WARP)
    lines = np.clip(
        sectors * np.maximum(1, spread / 8) * SECTOR / LINE, requests * (sectors > 0), np.maximum(sectors, 0)
    )
    writes, near = own.writes, 1.0
    if totals.nanoseconds and (reads := float(sectors @ ~writes)):
        room = totals.busy.get("l2", _USUALLY_BUSY) * totals.nanoseconds * 1e-9 * gpu.hertz * gpu.sms
        near = min(1, room / max(reads * gpu.costs.l2_sector, float(lines @ ~writes) * gpu.costs.l2_line))
    share = np.where(writes, 1, near)
    far = np.minimum(sectors * share, own["ideal_sectors"]) * SECTOR
    atomic = np.array([each.does(Action.ATOMIC) for each in own.code.listing.instructions])
    found = own.changed(
        range(len(sectors)),
        lines=lines,
        passes=np.maximum(lines, own["ideal_sectors"] * SECTOR / LINE),
        bytes=own["ideal_sectors"] * SECTOR,
        slots=sectors * atomic,
        l2_sectors=sectors * share,
        l2_lines=lines * share,
        l2_waits=requests * share * (sectors > 0),
        dram_waits=requests * _ratio(far, sectors * SECTOR),
        dram_read=far * ~writes,
        dram_written=far * writes,
        dram_once=far,
        dram_bursts=far / 2 / LINE,
    )
    return _with_code(found, study)


def _with_code(own: Work, study: Study) -> Work:
    """What only the code tells: the turns of constants, and atomics on one address."""
    for cost in memory.unless_provisional(study):
        row = cost.access.row
        if cost.access.space is Space.CONSTANT and cost.transactions:
            own = own.changed([row], requests=own["executed"], turns=own["executed"] * cost.transactions)
        elif own["slots"][row] and memory.is_one_address(cost):
            turns = own["threads"][row] + own.contention.turns
            own = own.changed([row], turns=own["threads"], slots=own["threads"])
            own = replace(own, contention=Contention(turns, 1, turns, (*own.contention.rows, row), turns))
    return own


def _with_dram(own: Work, gpu: Hardware, measured: Measured, is_guess: bool) -> Work:
    totals, now = measured.totals, own.total("dram_read") + own.total("dram_written")
    most = (totals.nanoseconds or np.inf) * 1e-9 * gpu.dram_rate
    moved = (
        totals.dram_bytes
        if totals.dram_bytes is not None or "dram" not in totals.busy
        else totals.busy["dram"] * most
    )
    if moved is None:
        moved = min(now, most * (_USUALLY_BUSY if is_guess else 1))
    else:  # the counters miss what is still in L2
        moved += min(own.total("dram_written"), gpu.costs.left_in_l2 * gpu.l2_size)
    scale = moved / max(1, now)
    scaled = {name: own[name] * scale for name in ("dram_read", "dram_written", "dram_bursts")}
    return own.changed(
        range(len(own["sectors"])),
        **scaled,
        dram_waits=np.minimum(own["l2_waits"], own["dram_waits"] * scale),
    )


def of(study: Study, code: Code, gpu: Hardware, shape: Shape, sampled: Work | None) -> Work:
    measured = study.measured
    assert measured
    own = _counted(code, measured, shape)
    own = _like(own, sampled) if sampled else _guessed(own, study, gpu, measured)
    return _with_dram(own, gpu, measured, sampled is None)
