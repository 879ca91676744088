"""Work that is done before anyone asks for it."""

import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import replace

from sassview.binary import entry
from sassview.errors import SassviewError
from sassview.model.binary import Binary
from sassview.model.function import Function
from sassview.model.request import Request
from sassview.model.sizes import GIANT, LARGE
from sassview.model.units import compiled, elsewhere
from sassview.toolchain import cancel, pool, process

_ANALYSED_AHEAD_BYTES = 512 << 10  # more would slow the frames of the open function for too long
_FOR_A_GIANT = "sassview.model.analysis_worker", "sassview.sass.text.parser", "sassview.model.pseudo.writing"
_FOR_ACCESSES = ("sassview.model.estimates.walked",)
_HEAD_START = 0.6  # seconds for which the imports wait, so that nvdisasm runs beside them and not after them


def switch_threads_often() -> None:
    """By default a thread waits 5 ms for a busy one, after each of its reads and Qt calls."""
    sys.setswitchinterval(0.0001)


def around(function: Function) -> None:
    """Prepares the neighbours' texts, the graph's regions and words, and what an arrow key opens."""
    function.disassembler.prepare_neighbours(function.section)
    from sassview.model.pseudo import kept

    function.analyse().compute_ahead(regions=True)
    code = kept.latest(function.analyse())
    with code.writing() as writing:  # the first screen may have come from the cache
        writing.lines(0)
    sections, disassembler = function.unit.sections, function.disassembler
    at = sections.index(function.section)
    for other in sections[at + 1 : at + 2] + sections[max(0, at - 1) : at]:
        if other.code_bytes <= _ANALYSED_AHEAD_BYTES and disassembler.is_ready(other):
            function.recent.get(other, disassembler).compute_ahead(lanes=True)


def has_worker(function: Function) -> bool:
    """Whether a worker process helps to open it for the first time."""
    return function.instructions >= LARGE and pool.cores() > 1 and elsewhere.can_open(function.unit)


def spare_worker(function: Function) -> AbstractContextManager[None]:
    """It loads its code while nvdisasm runs."""
    return pool.spare(*(_FOR_A_GIANT if function.instructions > GIANT else _FOR_ACCESSES))


@contextmanager
def disassembling(function: Function) -> Iterator[None]:
    """The block starts once nvdisasm has, so that its imports do not hold that up. Its error follows it."""
    started, errors = threading.Event(), list[SassviewError]()

    def work() -> None:
        try:
            if not function.disassembler.is_ready(function.section):
                with process.announced(started.set):
                    function.disassembler.prepare(function.section)
        except SassviewError as error:  # a second try could hang as long again
            errors.append(error)
        finally:
            started.set()

    with cancel.meanwhile(work):
        started.wait()
        yield
    if errors:
        raise errors[0]


def _open_and_disassemble(
    request: Request,
    opened: Future[Binary | None],
    stop: threading.Event,
    found: threading.Event,
    later: ExitStack,
) -> None:
    # After a failure the window repeats the request, and reports the error.
    with suppress(Exception, cancel.Cancelled), cancel.stopped_by(stop), entry.keeping_largest():
        binary = None
        try:
            if not compiled.is_source(request.path):  # the window could not cancel the compiler
                binary = request.open()
        finally:
            opened.set_result(binary)
        if binary:
            arch = request.arch or binary.built_for[-1]
            first = binary.functions(request.name, arch=arch, cubin=request.cubin, index=request.index)[0]
            if not first.disassembler.is_ready(first.section):
                if has_worker(first):
                    with cancel.giving_way(lambda: None):
                        later.enter_context(spare_worker(first))
                with process.announced(found.set):
                    first.disassembler.prepare(first.section)
    found.set()


@contextmanager
def during_startup(requests: list[Request]) -> Iterator[list[Request]]:
    """Opens the last request and runs nvdisasm for it, while Qt loads and the window is built.

    Yields the requests, of which the last now carries its binary.
    """
    if not requests or not requests[-1].names_function:
        yield requests
        return
    switch_threads_often()
    opened, stop, found = Future[Binary | None](), threading.Event(), threading.Event()
    later = ExitStack()
    thread = threading.Thread(target=_open_and_disassemble, args=(requests[-1], opened, stop, found, later))
    thread.start()
    try:
        found.wait(_HEAD_START)
        yield [*requests[:-1], replace(requests[-1], opened_early=opened)]
    finally:
        stop.set()
        thread.join()
        later.close()
