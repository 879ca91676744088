"""Runs a program with a time limit, and leaves no process behind."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sassview.errors import ToolError
from sassview.toolchain.cancel import checkpoint, gives_way

NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)
_NICENESS = 7
_DEFAULT_SECONDS = 120.0
_KEPT_ERROR_BYTES = 16384
_tell: ContextVar[Callable[[], object]] = ContextVar("tell", default=lambda: None)


@dataclass(frozen=True)
class Result:
    """A finished program's exit status, its standard output, and the end of its standard error."""

    status: int
    output: bytes
    errors: str

    @property
    def messages(self) -> list[str]:
        """The lines of standard error, without their padding."""
        return [" ".join(line.split()) for line in self.errors.splitlines() if line.strip()]

    @property
    def complaint(self) -> str:
        """Why the program failed, in one line."""
        lines = self.messages
        failures = [line for line in lines if "fatal" in line or "error" in line] or lines
        if self.status < 0:
            return f"it was killed by signal {-self.status}"
        if failures:
            return failures[-1][:300].rstrip(".")
        return f"it exited with status {self.status}" if self.status else "it printed nothing"


def time_limit() -> float:
    with suppress(ValueError):
        if (seconds := float(os.environ.get("SASSVIEW_TIMEOUT") or _DEFAULT_SECONDS)) > 0:
            return seconds
    raise ToolError("SASSVIEW_TIMEOUT is not a positive number. Set it to a number of seconds.")


@contextmanager
def announced(tell: Callable[[], object]) -> Iterator[None]:
    """Each `run` of the block calls `tell` once its program has started."""
    token = _tell.set(tell)
    try:
        yield
    finally:
        _tell.reset(token)


def start(command: Sequence[str | Path], **options: Any) -> subprocess.Popen[bytes]:
    """In a group of its own, which can be ended as one. That of a window's job gives way to the window."""
    # Linux would give a session of its own as much of the processor as all of ours, however nice it is.
    is_polite = gives_way() and sys.platform != "win32"
    group: dict[str, Any] = {"process_group": 0} if is_polite else {"start_new_session": True}
    process = subprocess.Popen(command, creationflags=NO_WINDOW, **group, **options)
    if is_polite and sys.platform != "win32":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + _NICENESS)
    return process


def _kill(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)  # the group, in case the tool is a wrapper script
    process.wait()


def run(
    command: Sequence[str | Path],
    folder: Path | None = None,
    seconds: float | None = None,
    error_bytes: int = _KEPT_ERROR_BYTES,
    variables: Mapping[str, str] | None = None,
) -> Result:
    """Output goes to files and not to pipes, so a flood on either stream cannot block the program."""
    seconds = seconds or time_limit()
    checkpoint()
    try:
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            process = start(
                command,
                cwd=folder,
                env={**os.environ, **variables} if variables else None,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
            )
            try:
                _tell.get()()
                _wait(process, Path(command[0]).name, seconds)
            finally:
                if process.returncode != 0:  # still running, or a wrapper that died before its child
                    _kill(process)
            output.seek(0)
            errors.seek(max(0, errors.seek(0, os.SEEK_END) - error_bytes))
            return Result(process.returncode, output.read(), errors.read().decode(errors="replace"))
    except OSError as error:
        raise ToolError(f"Cannot run {command[0]}: {error.strerror}. Run `sassview doctor`.") from error


def _wait(process: subprocess.Popen[bytes], name: str, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.02)
            return
        checkpoint()
    raise ToolError(
        f"{name} did not finish in {seconds:g} s and was stopped. "
        "Run `sassview doctor`, or allow more seconds with SASSVIEW_TIMEOUT."
    )
