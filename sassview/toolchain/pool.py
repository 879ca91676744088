"""Runs one function on many inputs, on every core.

multiprocessing would import the user's script again in each worker, and cannot stop one that is busy.
"""

import atexit
import gc
import importlib
import marshal
import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import copy_context
from typing import IO, Any, TypeVar

from sassview.errors import ToolError
from sassview.toolchain import cancel, collector, cpu_quota, process

T = TypeVar("T")
R = TypeVar("R")
_MOST_WORKERS = 16  # each may hold a whole cubin
_AHEAD = 4  # results for each worker that may wait to be taken
# glibc would give each cubin's memory back to the system, and fault it in again for the next.
_WORKERS_OWN = {
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
}
_START = (
    "import sys; sys.path[:] = sys.argv[2:]; from sassview.toolchain import pool; pool.serve(sys.argv[1])"
)
_spare: list["subprocess.Popen[bytes]"] = []


def cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, cpu_quota.cores() or _MOST_WORKERS, _MOST_WORKERS)


def in_threads(
    task: Callable[[T], R], inputs: Sequence[T], interrupt: Callable[[], None] = lambda: None
) -> Iterator[R]:
    """The results in the order of the inputs. `interrupt` frees tasks that wait and reach no checkpoint."""
    stop = threading.Event()

    def stoppable(each: T) -> R:
        with cancel.stopped_by(stop):
            cancel.checkpoint()
            return task(each)

    ahead = _AHEAD * (count := cores())
    with ThreadPoolExecutor(count) as threads:

        def submit(each: T) -> Future[R]:
            return threads.submit(copy_context().run, stoppable, each)  # so they give way as this thread does

        try:
            futures = [submit(each) for each in inputs[:ahead]]
            while futures:
                cancel.checkpoint()
                if wait(futures[:1], 0.02).done:
                    futures += [submit(each) for each in inputs[ahead : ahead + 1]]
                    ahead += 1
                    yield futures.pop(0).result()
        finally:
            stop.set()
            interrupt()


def in_processes(task: Callable[[Any], R], inputs: Sequence[Any]) -> Iterator[R]:
    """`task` is a module's function. Its input and its result are plain values, such as lists and bytes."""
    workers = [_take() for _ in range(min(cores(), len(inputs)))]
    idle = queue.SimpleQueue[subprocess.Popen[bytes]]()
    for worker in workers:
        idle.put(worker)

    def call(each: Any) -> Any:
        worker = idle.get()
        try:
            assert worker.stdin
            assert worker.stdout
            _send(worker.stdin, (task.__module__, task.__name__, each))
            failure, result = _receive(worker.stdout)
        except (OSError, EOFError) as error:
            raise ToolError(
                "A worker process ended. If memory ran out, narrow the work with --arch."
            ) from error
        finally:
            idle.put(worker)
        if failure:
            raise ToolError(f"A worker process failed with {failure}. Please report it.")
        return result

    try:
        yield from in_threads(call, inputs, lambda: _end(workers))
    finally:
        _close(workers)


@contextmanager
def spare(*modules: str) -> Iterator[None]:
    """Starts a worker ahead of its task, for which it loads these modules meanwhile."""
    _spare.append(_start(modules))
    try:
        yield
    finally:
        with suppress(IndexError):
            _close([_spare.pop()])


def has_spare() -> bool:
    return bool(_spare)


def _take() -> "subprocess.Popen[bytes]":
    with suppress(IndexError):
        return _spare.pop()
    return _start(())


def _close(workers: list["subprocess.Popen[bytes]"]) -> None:
    _end(workers)
    for worker in workers:
        for pipe in filter(None, (worker.stdin, worker.stdout)):
            with suppress(OSError):
                pipe.close()


def _start(modules: Sequence[str]) -> "subprocess.Popen[bytes]":
    return process.start(
        [sys.executable, "-P", "-c", _START, " ".join(modules), *map(os.path.abspath, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | _WORKERS_OWN,
    )


def _end(workers: list["subprocess.Popen[bytes]"]) -> None:
    for worker in workers:
        worker.terminate()
    for worker in workers:
        with suppress(subprocess.TimeoutExpired):
            worker.wait(1)  # it stops its nvdisasm, and deletes its files
        worker.kill()
        worker.wait()


def _send(pipe: IO[bytes], message: Any) -> None:
    data = marshal.dumps(message)
    pipe.write(len(data).to_bytes(8, "little") + data)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> Any:
    return marshal.loads(pipe.read(int.from_bytes(pipe.read(8), "little")))


def serve(modules: str) -> None:
    """A worker's life. It ends with its pipe, so it does not outlive a parent that was killed."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    atexit.register(os._exit, 0)  # it runs last, and spares the half second in which Python frees its objects
    gc.set_threshold(collector.OBJECTS_BETWEEN_SEARCHES)
    for each in modules.split():
        importlib.import_module(each)
    with suppress(EOFError):
        while True:
            module, name, each = _receive(sys.stdin.buffer)
            try:
                answer = "", getattr(importlib.import_module(module), name)(each)
            except Exception as error:
                answer = repr(error), None
            _send(sys.stdout.buffer, answer)
