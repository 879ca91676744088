"""Records what cuda-gdb answers about stopped threads: `python -m benchmarks.gpu.debug_dumps FOLDER`.

FOLDER has the dumps of record_crashes.sh, before they are scrubbed. A dump stands in for the running program,
so only the event of its stop is put together here. The tests replay the files for the same `script`.
"""

import re
import sys
from contextlib import closing
from pathlib import Path
from unittest import mock

from pygdbmi.gdbmiparser import parse_response

import sassview
from sassview.model.recordings.live import Live, Stop, finder
from sassview.toolchain import gdb

# What cuda-gdb reports when these programs run under it.
SIGNALS = {
    "gather": "CUDA_EXCEPTION_14",
    "light_assert": "CUDA_EXCEPTION_12",
    "trap": "SIGTRAP",
    "two_kernels": "SIGINT",
}
_NEEDS_A_PROCESS = ("-exec-", "-inferior-", "-gdb-set")


def script(live: Live) -> list[Stop]:
    stops = [live.start([])]
    for last in stops[0].interruption.waiting[-1:] if stops[0].interruption else ():
        stops.append(live.focus(last.block or (0, 0, 0), last.thread or (0, 0, 0), last))
    return stops


def _record(dump: Path, signal: str) -> str:
    lines, ask = list[str](), gdb.Gdb.ask

    def received(line: str) -> gdb.Record:
        if re.match(r"\d+\^|~.*in section", line):
            lines.append(re.sub(r'(?<=pci_bus=")[^"]+|/tmp/cuda-dbg[\w/.]+', "x", line))
        return parse_response(line)

    def asked(debugger: gdb.Gdb, command: str) -> gdb.Record:
        lines.append(f"> {command}")
        if not command.startswith(_NEEDS_A_PROCESS):
            return ask(debugger, command)
        lines.extend(["^running", event] if command == "-exec-run" else ["^done"])
        return {}

    with (
        mock.patch.object(gdb, "parse_response", received),
        closing(gdb.Gdb(["-ex", f"target cudacore {dump}"], None, print)) as debugger,
        sassview.open(dump) as binary,
    ):
        for command in ("-cuda-focus-query kernel block thread lane", "-stack-info-frame"):
            debugger.ask(command)
        focus, frame = re.findall(r"CudaFocus=\{.*?\}", lines[-2])[0], lines[-1].partition(",")[2]
        event = f'*stopped,reason="signal-received",signal-name="{signal}",{focus},{frame}'
        lines.clear()
        with (
            mock.patch.object(gdb.Gdb, "ask", asked),
            mock.patch.object(gdb.Gdb, "stopped", return_value=parse_response(event)["payload"]),
        ):
            script(Live(debugger, finder(binary.functions)))
        return "".join(f"{line}\n" for line in lines if "-inferior-" not in line)


if __name__ == "__main__":
    for name, raised in SIGNALS.items():
        Path(sys.argv[1], f"{name}.mi").write_text(_record(Path(sys.argv[1], f"{name}.core"), raised))
