"""Drives a real cuda-gdb, records the exchange, and times a step: `python -m benchmarks.gpu.debug_live
PROGRAM OUT`.

PROGRAM is resources/examples/overrun.cu, built with -lineinfo. The tests replay OUT, for the same `script`.
The committed copy has the names of cuda-gdb's temporary files and the place on the bus taken out.
"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from pygdbmi.gdbmiparser import parse_response

import sassview
from sassview.features.crash import fault_story
from sassview.model.binary import Binary
from sassview.model.recordings.live import Breakpoint, Live, Stop, finder
from sassview.toolchain import gdb

STEPS = 20


def script(live: Live, binary: Binary) -> Iterator[Stop]:
    name = binary.function("scale_rows").name
    points = [Breakpoint(name, 0xB0, (1, 0, 0), (7, 0, 0))]
    yield live.start(points)
    yield live.move("instruction", points)
    yield live.focus((1, 0, 0), (9, 0, 0))
    yield live.move("line", points)
    yield live.move("continue", [], Breakpoint(name, 0x1F0, (1, 0, 0), (9, 0, 0)))
    yield (stop := live.move("continue", []))
    assert stop.function
    assert stop.snapshot
    print(*fault_story.of(stop.function.analyse(), stop.snapshot).sentences)
    yield live.move("continue", [])


def _record(program: str, binary: Binary) -> list[str]:
    lines, send = list[str](), gdb.Gdb.send

    def sent(debugger: gdb.Gdb, line: str) -> None:
        lines.append(f"> {line}")
        send(debugger, line)

    def received(line: str) -> gdb.Record:
        lines.append(line)
        return parse_response(line)

    mock.patch.object(gdb.Gdb, "send", sent).start()
    mock.patch.object(gdb, "parse_response", received).start()
    debugger = gdb.Gdb(["--args", program], None, print)
    for stop in script(Live(debugger, finder(binary.functions)), binary):
        print(stop.reason, stop.snapshot and (stop.snapshot.row, stop.snapshot.thread, stop.snapshot.changed))
    recorded = [
        line
        for line in lines
        if not line.startswith(("=", "*running", '~"[', '~"Using', '~"Reading', "(gdb)"))
    ]
    debugger.close()
    return recorded


def _time_steps(program: str, binary: Binary) -> None:
    debugger = gdb.Gdb(["--args", program], None, print)
    live, ours, own = Live(debugger, finder(binary.functions)), [], []
    live.start([])
    for _ in range(STEPS):
        start = time.perf_counter()
        live.move("instruction", [])
        middle = time.perf_counter()
        debugger.ask("-exec-step-instruction")
        debugger.stopped()
        ours.append(middle - start)
        own.append(time.perf_counter() - middle)
    debugger.close()
    left = subprocess.run(
        ["pgrep", "-f", "-a", f"^{program}|cuda-gdb.*--args"], capture_output=True, text=True
    ).stdout
    print(
        json.dumps(
            {"step": statistics.median(ours), "cuda-gdb's": statistics.median(own), "processes left": left}
        )
    )


if __name__ == "__main__":
    with sassview.open(sys.argv[1]) as opened:
        Path(sys.argv[2]).write_text("\n".join(_record(sys.argv[1], opened)) + "\n")
        _time_steps(sys.argv[1], opened)
