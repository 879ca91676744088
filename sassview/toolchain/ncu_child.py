"""Prints a report's first launch as JSON, through NVIDIA's reader.

It is a program, and imports nothing of ours.
"""

import json
import sys
from typing import Any

_BY_ADDRESS = (
    "smsp__pcsamp_",
    "inst_executed",
    "thread_inst_executed",
    "memory_l1_wavefronts_shared",
    "memory_l1_sectors_shared",
    "memory_l2_theoretical_sectors",
    "memory_l2_sectors",
    "memory_l2_transactions",
    "memory_ideal_l2_transactions",
)


def _read(action: Any) -> dict[str, Any]:
    names, columns = action.metric_names(), {}
    for name in names:
        if name.startswith(_BY_ADDRESS) and not name.endswith("_not_issued"):
            metric = action.metric_by_name(name)
            if metric.has_correlation_ids():
                ids = metric.correlation_ids()
                columns[name] = [
                    (ids.as_uint64(at), metric.as_uint64(at)) for at in range(metric.num_instances())
                ]
    starts = action.metric_by_name("launch__function_pcs")
    bases = [starts.as_uint64(at) for at in range(starts.num_instances())] if starts else []
    texts = {}
    for address in bases if "--text" in sys.argv else ():
        while address not in texts and (text := action.sass_by_pc(address)):
            texts[address], address = text, address + 16
    return {
        "columns": columns,
        "bases": bases,
        "sources": {name: text for name, text in action.source_files().items() if text},
        "texts": list(texts.items()),
    }


if __name__ == "__main__":
    import ncu_report

    report = ncu_report.load_report(sys.argv[1])
    print(json.dumps(_read(report.range_by_idx(0).action_by_idx(0))))
