"""Walks an input and the archives inside it, and collects its device code."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePosixPath

from sassview.binary import limits
from sassview.binary.architecture import Architecture
from sassview.binary.containers import archive, arrays, beside, embedded, fatbin, formats, host, ptx
from sassview.binary.containers.formats import Format
from sassview.binary.cubin import cubin
from sassview.binary.entry import Damage, Entry, Kind, Problem
from sassview.binary.names import printable
from sassview.binary.span import AccessError, Span, unreadable
from sassview.binary.unpacked import Unpacked
from sassview.errors import InputError
from sassview.toolchain.cancel import checkpoint

_EXTENSIONS = {Kind.CUBIN: "cubin", Kind.PTX: "ptx", Kind.LTO_IR: "ltoir", Kind.TILE_IR: "tileir"}
_COMPRESSED_SUFFIX = re.compile(r"(?<=.)\.(gz|xz|bz2|zstd?)$")
_MEMBER_CHARACTERS = 1024


def _member_path(member: str, name: str) -> str:
    parent = f"{member}/" if member else ""
    return printable((parent + (name or "unnamed"))[-_MEMBER_CHARACTERS:])


@lru_cache(maxsize=1)
def _stem(name: str) -> str:
    return PurePosixPath(name).stem


def _deeper(depth: int) -> int:
    limits.enforce(depth + 1, limits.NESTING, "The depth of archives within archives")
    return depth + 1


class Indexer:
    """The entries and problems of one input."""

    def __init__(self, name: str) -> None:
        self.entries: list[Entry] = []
        self.problems: list[Problem] = []
        self.unpacked = Unpacked()
        self.content: Span | None = None  # an input that is one file, without its compression
        self.recording: object = None  # what was read of a report or a dump
        self.repeatable = True  # no problem could go away while the files stay the same
        self._name, self._beside = name, beside.Beside()
        self._numbers: Counter[Kind] = Counter()
        self._names: Counter[str] = Counter()
        self._fatbins = self._members = self._code_bytes = self._spent = self._allowed = self._shift = 0

    def folder(self, root: Path, files: Iterable[Path]) -> Format:
        for path in files:
            member = _member_path("", path.relative_to(root).as_posix())
            with self._recording_problems(member):
                self.file(Span.of(path), member, 1)
        self.entries = beside.without_copies(self.entries)
        return Format.FOLDER

    def inaccessible(self, root: Path, path: Path, error: OSError) -> None:
        """Links break and builds remove files, so a missing file counts only if its name promises code."""
        member = _member_path("", path.relative_to(root).as_posix())
        if isinstance(error, PermissionError) or formats.promises_code(member):
            with self._recording_problems(member):
                raise unreadable(path, error)

    def file(self, span: Span, member: str, depth: int) -> Format:
        """Indexes one of the user's own files."""
        # Measured against the outermost file, so that archives within archives cannot multiply it.
        room = limits.ZIP_GRACE_BYTES + limits.ZIP_RATIO * span.size
        self._allowed = min(self._spent + room, limits.FILE_BYTES)
        self._shift = self.unpacked.size - span.size
        first, kind = len(self.entries), self._index(span, member, depth)
        for at in range(first, len(self.entries)):
            self._add_triton(at, span)
        if not member:
            self.entries = beside.without_copies(self.entries)
        return kind

    def _add_triton(self, at: int, file: Span) -> None:
        entry = self.entries[at]
        name = entry.member or self._name
        if entry.kind is Kind.CUBIN and name.lower().endswith(".cubin"):
            self.repeatable &= not file.path.is_symlink()  # its JSON file may lie outside the input
            with self._recording_problems(name[: -len("cubin")] + "json"):
                self.entries[at] = replace(entry, triton=self._beside.launch_of(entry, file))

    def _index(self, span: Span, member: str, depth: int, decompressed: bool = False) -> Format:
        checkpoint()
        head = span.read(0, formats.HEAD_BYTES)
        kind, before = formats.detect(head), (len(self.entries), len(self.problems))
        if not member:
            self.content = span
        elif member.lower().endswith(".json"):
            self._beside.note(member, span)
        with self._recording_problems(member):
            if kind is Format.ZIP:
                self._index_zip(span, member, _deeper(depth))
            elif kind in formats.COMPRESSED:
                self._index_compressed(span, kind, member, _deeper(depth))
            elif kind is Format.TAR:
                from sassview.binary.containers import packed

                self._index_members(
                    packed.tar_members(span), member, depth if decompressed else _deeper(depth)
                )
            elif kind is Format.ARCHIVE:
                self._index_members(archive.members(span), member, _deeper(depth))
            elif kind in (Format.ELF, Format.WINDOWS):
                self._index_host(span, head, member)
            elif kind is Format.FATBIN:
                if not self._index_fatbins(span, member):
                    raise InputError("The fatbin is truncated or damaged. Copy or build it again.")
            elif kind is Format.REPORT and not member:
                from sassview.binary.recordings.report_file import ReportFile

                self.recording = report = ReportFile(span)
                for module in report.modules:
                    self._index_embedded(module.span, member, loaded=True)
            elif kind is Format.DUMP and not member:
                self._index_dump(span)
            elif kind in (Format.REPORT, Format.DUMP):
                self._index_embedded(span, member, loaded=True)
            elif kind is Format.DATABASE:
                self._index_database(span, head, member, _deeper(depth))
            elif kind is Format.OTHER:
                self._index_embedded(span, member)
                for name, chunks in arrays.find(span, head):
                    self._count_members(1)
                    self._index_unpacked(span, self._metered(chunks), _member_path(member, name), depth)
            elif kind is Format.CUBIN and self._has_more_cubins(span):
                self._index_embedded(span, member)
            else:
                self._index_code(span, head, member)
            if before == (len(self.entries), len(self.problems)) and formats.promises_code(member, head):
                other = "neither a cubin nor a fatbin" if span.size else "empty"
                raise InputError(f"It is {formats.described(head) or f'{other}. Copy or build it again.'}")
        return kind

    @contextmanager
    def _recording_problems(self, member: str) -> Iterator[None]:
        """Turns an InputError into a Problem, so that one damaged part does not hide the others."""
        try:
            yield
        except limits.TotalError:
            raise
        except InputError as error:
            self.repeatable &= not isinstance(error, AccessError)
            self.problems.append(Problem(member or self._name, printable(str(error))))
            self._enforce_count(len(self.problems), "damaged parts")

    def _enforce_count(self, number: int, what: str) -> None:
        limits.enforce(number, limits.ENTRIES, f"The number of {what}", limits.TotalError)

    def _count_members(self, number: int) -> None:
        self._members += number
        self._enforce_count(self._members, "members")

    def _add(self, entry: Entry, name: str, member: str, number: int = 0) -> None:
        unique = name
        while unique in self._names:  # an archive may hold two members of one name
            self._names[name] += 1
            suffix = PurePosixPath(name).suffix
            unique = f"{name.removesuffix(suffix)}-{self._names[name]}{suffix}"
        self._names[unique] = 1
        self.entries.append(replace(entry, name=unique, member=member, fatbin=number))
        if entry.size <= limits.ENTRY_BYTES:  # a larger one fails only when it is read
            self._code_bytes += entry.size
        self._enforce_count(len(self.entries), "cubins and PTX files")
        limits.enforce(
            self._code_bytes,
            limits.UNPACKED_BYTES,
            "The unpacked size of the code in bytes",
            limits.TotalError,
        )

    def _add_numbered(self, entry: Entry, member: str, number: int = 0) -> None:
        """Names it as cuobjdump does."""
        self._numbers[entry.kind] += 1
        stem, ending = _stem(self._file_name(member)), _EXTENSIONS.get(entry.kind, "bin")
        self._add(entry, f"{stem}.{self._numbers[entry.kind]}.{entry.arch}.{ending}", member, number)

    def _file_name(self, member: str) -> str:
        return _COMPRESSED_SUFFIX.sub("", member or self._name)

    def _index_code(self, span: Span, head: bytes, member: str) -> None:
        target = ptx.target(head)
        limits.enforce(span.size, limits.ENTRY_BYTES, "Its size in bytes")
        entry = Entry(Kind.PTX, target, span, span.size) if target else self._cubin(span)
        self._add(entry, self._file_name(member), member)

    @staticmethod
    def _cubin(span: Span) -> Entry:
        limits.enforce(span.size, limits.ENTRY_BYTES, "The size of a cubin in bytes")
        entry = Entry(Kind.CUBIN, Architecture(0), span, span.size)
        return replace(entry, arch=cubin.Cubin(entry.content()).arch)

    @staticmethod
    def _has_more_cubins(span: Span) -> bool:
        size = embedded.cubin_size(span)
        return bool(size) and any(embedded.find(span.part(size, span.size - size)))

    def _index_members(
        self, members: Iterable[tuple[str, Span | InputError]], member: str, depth: int
    ) -> None:
        for name, body in members:
            self._count_members(1)
            with self._recording_problems(inner := _member_path(member, name)):
                if isinstance(body, InputError):
                    raise body
                self._index(body, inner, depth)

    def _index_zip(self, span: Span, member: str, depth: int) -> None:
        from sassview.binary.containers import packed

        file = packed.Zip(span)
        self._count_members(len(file.members))
        declared = self._spent + sum(item.file_size for item in file.members)
        limits.enforce(declared, self._allowed, "The unpacked size of the zip file in bytes")
        self._spent = declared
        for item in file.members:
            if not item.filename.endswith("/"):
                self._index_unpacked(span, file.chunks(item), _member_path(member, item.filename), depth)

    def _index_compressed(self, span: Span, kind: Format, member: str, depth: int) -> None:
        from sassview.binary.containers import packed

        declared = self._spent + packed.declared_size(span, kind)
        limits.enforce(declared, self._allowed, "The unpacked size in bytes")
        self._index_unpacked(span, self._metered(packed.decompressed(span, kind)), member, depth, True)

    def _metered(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """For what declares no size, or may understate it."""
        for chunk in chunks:
            self._spent += len(chunk)
            limits.enforce(self._spent, self._allowed, "The unpacked size in bytes, so far,")
            yield chunk

    def _index_unpacked(
        self, source: Span, chunks: Iterable[bytes], member: str, depth: int, decompressed: bool = False
    ) -> None:
        start, before = self.unpacked.size, len(self.entries)
        with self._recording_problems(member):
            self.unpacked.append(chunks)
            size = self.unpacked.size - start
            span = Span(source.path, source.stamp, start - self._shift, size, self.unpacked, self._shift)
            self._index(span, member, depth, decompressed)
        if len(self.entries) == before and member:
            self.unpacked.size = start  # the next member takes its place

    def _index_database(self, span: Span, head: bytes, member: str, depth: int) -> None:
        from sassview.binary.containers import database

        self.repeatable &= not database.has_log(head)
        for key, blob in database.blobs(span):
            self._count_members(1)
            name = f"{key}.cubin" if cubin.is_cubin(blob[: cubin.HEADER_SIZE]) else key
            self._index_unpacked(span, self._metered([blob]), _member_path(member, name), depth)

    def _index_dump(self, span: Span) -> None:
        from sassview.binary.recordings import dump_file, dump_sections

        dump = dump_file.DumpFile(span)
        if not dump.complete:
            self.problems.append(Damage(self._name, dump_sections.CUT_SHORT))
        for part, loaded in dump.cubins:
            self._index_embedded(part, "", loaded=loaded)
        if not (self.entries or self.problems):
            raise InputError(
                "The dump holds no code. Record it again, once the program has launched a kernel."
            )
        self.recording = dump if self.entries else None

    def _index_host(self, span: Span, head: bytes, member: str) -> None:
        sections: list[Span] = []
        data = [span]  # if the tables are damaged or cut off, whole fatbins may still be there
        with self._recording_problems(member):
            sections, data = host.device_parts(span, head)
        for section in sections:
            self._index_fatbins(section, member)
        for part in data:
            self._index_embedded(part, member)

    def _index_embedded(self, span: Span, member: str, *, loaded: bool = False) -> None:
        covered = 0  # up to here lie the whole entries of a fatbin that is cut off
        for found in embedded.find(span):
            if found.offset < covered:
                continue
            before = len(self.entries)
            with self._recording_problems(member):
                if not found.is_cubin:
                    self._index_fatbin(
                        span,
                        found.offset + fatbin.HEADER_SIZE,
                        (found.size or span.size + 1) - fatbin.HEADER_SIZE,
                        member,
                    )
                elif found.size:
                    entry = self._cubin(span.part(found.offset, found.size))
                    self._add_numbered(replace(entry, loaded=loaded), member)
                else:
                    raise InputError(
                        "A cubin within it is truncated or damaged. Copy or build the file again."
                    )
            if len(self.entries) > before:
                last = self.entries[-1].span
                covered = last.offset + last.size - span.offset

    def _index_fatbins(self, span: Span, member: str) -> bool:
        """Adds the entries of every fatbin in `span`. Returns whether there was a fatbin."""
        first = self._fatbins
        for start, size in fatbin.find(span):
            with self._recording_problems(member):
                self._index_fatbin(span, start, size, member)
        return self._fatbins > first

    def _index_fatbin(self, span: Span, start: int, size: int, member: str) -> None:
        self._fatbins += 1
        self._enforce_count(self._fatbins, "fatbins")
        for entry in fatbin.entries(span, start, size):
            self._add_numbered(entry, member, self._fatbins)
