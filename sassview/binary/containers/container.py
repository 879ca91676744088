"""Indexes the device code in a file or a folder, or says why there is none."""

import os
from pathlib import Path

from sassview.binary import limits
from sassview.binary.architecture import Architecture
from sassview.binary.containers import folder, formats, saved_text, stored_index
from sassview.binary.containers.formats import Format
from sassview.binary.containers.indexer import Indexer
from sassview.binary.containers.stored_index import Contents
from sassview.binary.entry import Entry, Kind
from sassview.binary.names import printable
from sassview.binary.recordings.log_records import Log
from sassview.binary.span import Span, is_settled, stamp_of
from sassview.errors import InputError
from sassview.toolchain.cancel import checkpoint

_STEP, _OVERLAP = 4 << 20, 256


def index(path: Path) -> Contents:
    name = printable(path.name or path.absolute().name)
    indexer, root = Indexer(name), path.absolute()
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise)
        span = None
        files = folder.files(root, lambda file, error: indexer.inaccessible(root, file, error))
        stamps = {file: stamp_of(status) for file, status in files.items()}
    else:
        span = Span.of(path)
        if not span.size:
            raise InputError(f"{name} is empty. Check that its build or download finished.")
        stamps = {span.path: span.stamp}
    if indexer.repeatable and (stored := stored_index.load(root, stamps)):
        return stored
    settled = all(map(is_settled, stamps.values()))
    kind = indexer.file(span, "", 0) if span else indexer.folder(root, stamps)
    if indexer.recording:
        return Contents(
            kind.value, tuple(indexer.entries), tuple(indexer.problems), indexer.unpacked, indexer.recording
        )
    if not indexer.entries:
        return _without_binary_code(name, kind, indexer)
    contents = Contents(kind.value, tuple(indexer.entries), tuple(indexer.problems), indexer.unpacked)
    if settled and indexer.repeatable and kind not in (Format.CUBIN, Format.FATBIN, Format.PTX):
        stored_index.save(root, stamps, contents)
    return contents


def _log_in(span: Span) -> Log | None:
    """A program may print much before and after a report, so all of the text is looked at."""
    from sassview.binary.recordings import log

    for at in range(0, min(span.size, limits.TEXT_BYTES), _STEP):
        checkpoint()
        if log.may_be_in(saved_text.text_of(span.read(at, _STEP + _OVERLAP))):
            limits.enforce(span.size, limits.TEXT_BYTES, "The size of the text in bytes")
            return log.parse(saved_text.read(span))
    return None


def _without_binary_code(name: str, kind: Format, indexer: Indexer) -> Contents:
    """A log or a saved listing. Anything else is an error."""
    if indexer.problems:
        raise InputError(f"{indexer.problems[0].cubin}: {indexer.problems[0].message}")
    if span := indexer.content:
        head = span.read(0, formats.HEAD_BYTES)
        if description := formats.described(head):
            raise InputError(f"{name} is {description}")
        if formats.detect(head) is Format.OTHER:
            listing = Entry(Kind.LISTING, Architecture(0), span, span.size, name=name)
            listings = (listing,) if saved_text.is_listing(span) else ()
            if found := _log_in(span):  # a session of cuda-gdb may be both
                return Contents("a log", listings if found.disassembled else (), (), indexer.unpacked, found)
            if listings:
                return Contents("a saved listing", listings, (), indexer.unpacked)
    if "ComputeCache" in (span.path.parts if span else (name,)):
        raise InputError(
            f"{name} belongs to the driver's cache of compiled kernels, and no cubin lies in it plainly. "
            "Open the program's PTX instead, which sassview compiles."
        )
    if kind is Format.OTHER:
        raise InputError(
            f"{name} is not a kind of file that holds GPU code. Open a "
            "cubin, a fatbin or PTX; a program, library or object file built with nvcc for Linux or Windows; "
            "a wheel, archive or folder with any of those; text saved from nvdisasm or cuobjdump; "
            "or a log with a report of compute-sanitizer or cuda-gdb."
        )
    raise InputError(
        f"{name} is {kind} with no device code. If it uses CUDA, its kernels are in a "
        "library that it loads, or are compiled at run time: open that library or the cached cubin."
    )


def stamp(path: Path) -> object:
    """A value that changes when the file, or any file in the folder, does. None while it is missing."""
    try:
        if path.is_dir():
            return hash(tuple((file, stamp_of(status)) for file, status in folder.files(path).items()))
        return stamp_of(path.stat())
    except (OSError, InputError):
        return None
