"""A function's graph as JSON and as DOT. Neither needs Qt or a layout."""

import json
from pathlib import Path

from sassview.features.export import output
from sassview.features.export.reading import AS_SASS, Reading
from sassview.graph import diagram, dot, folding
from sassview.graph.folding import Folding
from sassview.graph.wording import Wording
from sassview.model.analysis import Analysis
from sassview.storage import atomic


def _as_json(analysis: Analysis, wording: Wording) -> str:
    addresses, flow = analysis.listing.addresses, analysis.flow
    starts = [addresses[block.start] for block in flow.blocks]
    blocks: list[dict[str, object]] = [
        {
            "start": starts[number],
            "end": addresses[block[-1]],
            "padding": number == flow.padding,
            "unknown_targets": number in flow.unknown_jumps,
        }
        for number, block in enumerate(flow.blocks)
    ]
    for entry, block in zip(blocks, flow.blocks, strict=True):
        for key, given in (("name", wording.labels), ("loop_name", wording.loops)):
            if block.start in given:
                entry[key] = given[block.start]
        if wording.pseudo:
            entry["pseudo"] = [text for text, folded in map(wording.pseudo, block) if not folded]
    edges = [
        {"from": starts[source], "to": starts[target], "kind": kind} for source, target, kind in flow.edges
    ]
    return json.dumps({"function": analysis.section.to_dict(), "blocks": blocks, "edges": edges}) + "\n"


def _encode(
    analysis: Analysis, suffix: str, choices: list[Folding] | None, wording: Wording
) -> tuple[bytes, str]:
    """The file's content, and what it leaves out. JSON always has the whole graph."""
    if suffix == ".json":
        return _as_json(analysis, wording).encode(), ""
    shown = diagram.build(
        analysis.regions, (choices or folding.alternatives(analysis.regions.root))[0], wording
    )
    title = f"{analysis.title()}  {analysis.section.arch}  {shown.omission}".strip()
    return dot.for_reading(shown, analysis.listing, title).encode(), shown.omission


def save(
    analysis: Analysis, path: Path, choices: list[Folding] | None = None, reading: Reading = AS_SASS
) -> str:
    """Returns what the file leaves out."""
    output.refuse_input(path, *output.origin(analysis.section))
    data, omission = _encode(analysis, output.graph_format(path), choices, reading.wording)
    atomic.write(path, data)
    return omission
