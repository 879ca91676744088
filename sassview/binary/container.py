"""Decides from its content what a file is, and indexes the device code in it."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from sassview.binary import cubin, fatbin, host, limits
from sassview.binary.entry import Entry, Kind, Problem
from sassview.binary.span import Span
from sassview.errors import InputError

_EXTENSIONS = {Kind.CUBIN: "cubin", Kind.PTX: "ptx", Kind.LTO_IR: "ltoir", Kind.TILE_IR: "tileir"}


@dataclass(frozen=True)
class Contents:
    format: str
    entries: tuple[Entry, ...]
    problems: tuple[Problem, ...]


def index(path: Path) -> Contents:
    span = Span.of(path)
    if not span.size:
        raise InputError(f"{path.name} is empty. Check that its build or download finished.")
    walk = _Walk(path.name)
    kind = walk.visit(span, "")
    if kind is None:
        raise InputError(
            f"{path.name} is not a kind of file that holds GPU code. "
            "Open a cubin, a fatbin, or a program, library or object file built with nvcc."
        )
    if not walk.entries:
        if walk.problems:
            raise InputError(f"{path.name}: {walk.problems[0].message}")
        raise InputError(
            f"{path.name} is {kind} with no device code. If it uses CUDA, its kernels are in a "
            "library that it loads, or are compiled at run time: open that library or the cached cubin."
        )
    return Contents(kind, tuple(walk.entries), tuple(walk.problems))


class _Walk:
    def __init__(self, name: str) -> None:
        self.entries: list[Entry] = []
        self.problems: list[Problem] = []
        self._name = name
        self._numbers: Counter[Kind] = Counter()
        self._fatbins = 0
        self._unpacked = 0

    def visit(self, span: Span, member: str) -> str | None:
        """Indexes one file. Returns what it is, or None if it is nothing that we know."""
        head = span.read(0, cubin.HEADER_SIZE)
        if cubin.is_cubin(head):
            self._cubin(span, member)
            return "a cubin"
        if head.startswith(b"\x7fELF"):
            self._elf(span, member)
            return "an ELF file"
        if head.startswith(fatbin.SIGNATURE[:4]):
            if not self._search(span, member):
                self._report(member, "The fatbin is truncated or damaged. Copy or build it again.")
            return "a fatbin"
        return None

    def _report(self, member: str, message: object) -> None:
        self.problems.append(Problem(member or self._name, str(message)))
        limits.enforce(len(self.problems), limits.ENTRIES, "The number of damaged parts")

    def _add(self, entry: Entry) -> None:
        self.entries.append(entry)
        if entry.size <= limits.ENTRY_BYTES:  # a larger one is refused alone, when it is read
            self._unpacked += entry.size
        limits.enforce(len(self.entries), limits.ENTRIES, "The number of cubins and PTX files")
        limits.enforce(self._unpacked, limits.UNPACKED_BYTES, "The unpacked size of the code in bytes")

    def _cubin(self, span: Span, member: str) -> None:
        try:
            limits.enforce(span.size, limits.ENTRY_BYTES, "The size of the cubin in bytes")
            arch = cubin.Cubin(span.read()).arch
        except InputError as error:
            self._report(member, error)
        else:
            self._add(Entry(Kind.CUBIN, arch, span, span.size, name=member or self._name, member=member))

    def _elf(self, span: Span, member: str) -> None:
        try:
            sections = host.fatbin_sections(span)
        except InputError as error:
            self._report(member, error)
            sections = [span]  # the tables come last, so a cut file may still hold whole fatbins
        for section in sections:
            self._search(section, member)

    def _search(self, span: Span, member: str) -> bool:
        first = self._fatbins
        stem = PurePosixPath(member or self._name).stem
        for start, size in fatbin.find(span):
            self._fatbins += 1
            limits.enforce(self._fatbins, limits.ENTRIES, "The number of fatbins")
            entries = fatbin.entries(span, start, size)
            while True:
                try:
                    entry = next(entries, None)
                except InputError as error:
                    self._report(member, error)
                    break
                if entry is None:
                    break
                self._numbers[entry.kind] += 1
                # The name that cuobjdump gives it.
                name = f"{stem}.{self._numbers[entry.kind]}.{entry.arch}.{_EXTENSIONS.get(entry.kind, 'bin')}"
                self._add(replace(entry, name=name, member=member, fatbin=self._fatbins))
        return self._fatbins > first
