"""Rows of a listing as the objects of `sass --json`."""

import functools
from collections.abc import Sequence
from typing import Any

from sassview.model.api import register_names
from sassview.model.overlays.overlay import Overlay, Unknown
from sassview.model.pseudo.code import Code
from sassview.model.study import Study
from sassview.sass.control import SCOREBOARDS


def instructions(
    study: Study, chosen: Sequence[int], overlays: Sequence[Overlay], pseudo: Code | None
) -> list[dict[str, Any]]:
    analysis = study.analysis
    listing, life, scoreboards = analysis.listing, analysis.life_ranges, analysis.scoreboards
    spelled, rows = functools.cache(register_names), list[dict[str, Any]]()
    for row in chosen:
        instruction = listing.instructions[row]
        control = listing.controls[row] if listing.controls else None
        waits = scoreboards.waits[row] if scoreboards else 0
        producers = scoreboards.waits_for(row) if scoreboards and waits else []
        rows.append(
            {
                "address": listing.addresses[row],
                "text": instruction.text,
                "reads": spelled(life.reads[row]),
                "writes": spelled(life.writes[row]),
                "live": spelled(life.live(row)),
                "exact": row not in analysis.doubts,
                "modelled": listing.instructions[row].modelled,
                "stall": control and control.stall,
                "write_barrier": control and control.write_barrier,
                "read_barrier": control and control.read_barrier,
                "waits": control and [number for number in range(SCOREBOARDS) if waits >> number & 1],
                "waits_for": control and [listing.addresses[producer] for producer in producers],
                "source": listing.sources[row],
                "encoding": listing.encoding(row) or None,
            }
        )
        if pseudo:
            rows[-1] |= {"pseudo": pseudo.line(row).text, "folded": pseudo.line(row).folded}
    for overlay in overlays:
        cells = overlay.cells(study)
        for entry, row in zip(rows, chosen, strict=True):
            columns = entry.setdefault("columns", {})
            if cells[row] is not None:
                columns[overlay.name] = None if isinstance(cells[row], Unknown) else cells[row]
    return rows
