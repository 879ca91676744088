"""Talks to cuda-gdb over its machine interface. Every call that waits belongs on a worker thread."""

import os
import queue
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from pygdbmi.gdbmiparser import parse_response

from sassview.errors import ToolError
from sassview.toolchain import locate, process
from sassview.toolchain.cancel import checkpoint

_EXIT_SECONDS = 2
ADDRESS = re.compile(r"0x[0-9a-f]+")
Record = dict[str, Any]


class RefusedError(ToolError):
    """cuda-gdb refused a command, and is still there."""


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


class Gdb:
    """One cuda-gdb.

    The program gets a terminal of its own, so that its output cannot pass for the debugger's.
    """

    def __init__(self, arguments: Sequence[str], folder: str | None, printed: Callable[[str], None]) -> None:
        """`printed` gets the program's output, on a thread of this object."""
        if sys.platform != "linux" or (program := locate.unprobed("cuda-gdb")) is None:
            raise ToolError(
                "Live debugging needs cuda-gdb, on Linux, and none was found. "
                "Install the CUDA toolkit, or name "
                "its folder in SASSVIEW_TOOLS. A core dump opens without it."
            )
        try:
            self._process = subprocess.Popen(
                [program, "-q", "-nx", "--interpreter=mi3", *arguments],
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            raise ToolError(f"Cannot run {program}: {error.strerror}. Install cuda-gdb again.") from error
        self._screen, self._terminal = os.openpty()
        self.terminal = os.ttyname(self._terminal)
        self._records, self._writing = queue.SimpleQueue[Record | None](), threading.Lock()
        self._stops: list[Record] = []
        self._token, self._last_words, self._closed = 0, "", False
        self.console: list[str] = []  # what it printed for a person since the last command
        threading.Thread(target=self._read_records, daemon=True).start()
        threading.Thread(target=self._read_screen, args=(printed,), daemon=True).start()

    def _read_records(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                with suppress(ValueError):  # a line that is no record tells nothing
                    self._records.put(parse_response(line.decode(errors="replace").rstrip()))
        self._records.put(None)

    def _read_screen(self, printed: Callable[[str], None]) -> None:
        with suppress(OSError):  # a terminal that is closed reads as an error
            while data := os.read(self._screen, 1 << 16):
                printed(data.decode(errors="replace").replace("\r\n", "\n"))
        os.close(self._screen)

    def send(self, line: str) -> None:
        """Does not wait, so any thread may call it."""
        assert self._process.stdin
        with self._writing, suppress(OSError, ValueError):  # `_next` reports that it has gone
            self._process.stdin.write(line.encode() + b"\n")
            self._process.stdin.flush()

    def _next(self) -> Record:
        while True:
            checkpoint()
            with suppress(queue.Empty):
                if (record := self._records.get(timeout=0.05)) is None:
                    self._records.put(None)
                    said = (
                        f" Its last words: {self._last_words.strip()[:300]}"
                        if self._last_words.strip()
                        else ""
                    )
                    raise ToolError(
                        f"cuda-gdb has ended unexpectedly.{said} Run again, "
                        "and check that it suits the driver."
                    )
                if record["type"] in ("console", "log", "output"):
                    self._last_words = record["payload"] or self._last_words
                    self.console.append(record["payload"] or "")
                elif record["message"] == "stopped":
                    self._stops.append(record["payload"] or {})
                return record

    def ask(self, command: str) -> Record:
        self._token, self.console = self._token + 1, []
        self.send(f"{self._token}{command}")
        while (record := self._next())["type"] != "result" or record["token"] != self._token:
            pass
        if record["message"] == "error":
            raise RefusedError(f"cuda-gdb says: {record['payload'].get('msg', '').strip()}")
        return record["payload"] or {}

    def evaluate(self, expression: str) -> str:
        return str(self.ask(f"-data-evaluate-expression {quoted(expression)}").get("value", ""))

    def stopped(self) -> Record:
        """Waits until the program stops or ends."""
        while not self._stops:
            if (record := self._next())["message"] == "error" and record["token"] == self._token:
                raise RefusedError(f"cuda-gdb says: {record['payload'].get('msg', '').strip()}")
        return self._stops.pop(0)

    def close(self) -> None:
        """A program that it started ends with it. One that it attached to runs on."""
        if self._closed:
            return
        self._closed = True
        self.send("-exec-interrupt")
        self.send("-gdb-exit")
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(min(_EXIT_SECONDS, process.time_limit()))
        with suppress(OSError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()
        os.close(self._terminal)
