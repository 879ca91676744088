"""The way from a code section to its listing: running nvdisasm, in batches, through the cache."""

import functools
import importlib
import json
import re
import shutil
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from sassview.binary import names
from sassview.binary.cubin import slim, spills
from sassview.binary.cubin.cubin import Cubin
from sassview.binary.debug.debug_sections import SOURCE_LINES
from sassview.errors import InputError, ToolError
from sassview.model.units.code_unit import CodeSection, CodeUnit
from sassview.model.units.workspace import scratch_error
from sassview.storage import cache
from sassview.toolchain import cancel, locate, nvdisasm
from sassview.toolchain.locate import Tool

if TYPE_CHECKING:
    from sassview.sass.listing import Listing

# nvdisasm takes half a second to start, and as long again for each 256 KiB of code. So neighbours
# come along: a few when someone waits for the result, and more when nobody does.
_BATCH_BYTES, _PREFETCH_BYTES, _BATCH_FUNCTIONS = 96 << 10, 1 << 20, 400
_WORTH_SLIMMING, _WORTH_THE_SHORT_WAY = 256 << 10, 64 << 10  # of a cubin
_FLAGS = ("-gi",)
_FORMAT = 4  # part of the cache keys: raise it when what is stored changes
_WORD = re.compile(r"[\w$]+")


class Disassembly(NamedTuple):
    """A function's machine code, and nvdisasm's text for it."""

    code: bytes
    text: bytes
    lines: bytes  # packed `SourceLines`; empty if the text's own are all that is known
    warnings: Sequence[str]
    spills: list[int] | None  # offsets in the code; None if the function's records are damaged
    is_short: bool = False  # `text` is then packed `Rows`

    def packed(self) -> bytes:
        head = json.dumps([len(self.lines), *self[3:]]).encode()
        return b"".join((head, b"\n", self.code, self.lines, self.text))

    @classmethod
    def unpacked(cls, stored: bytes, code_bytes: int) -> "Disassembly":
        start = stored.index(b"\n") + 1
        end, (size, *rest) = start + code_bytes, json.loads(stored[:start])
        return cls(stored[start:end], stored[end + size :], stored[end : end + size], *rest)


def _with_spills(listing: "Listing", offsets: list[int] | None, new_abi: bool) -> "Listing | None":
    """The listing with the cubin's own spill marks. None if they are damaged."""
    if offsets is None:
        return None
    instructions, marked = list(listing.instructions), functools.cache(lambda each: replace(each, spill=True))
    for offset in offsets:
        if (row := listing.row_at(offset)) is None:
            return None
        if not instructions[row].spill:
            instructions[row] = marked(instructions[row])
    # Some compilers of the old ABI write no marks at all.
    return replace(listing, instructions=instructions, spills_marked=new_abi or bool(offsets))


def _with_code(
    cubin: Cubin, section: CodeSection, text: bytes, warnings: Sequence[str], is_short: bool = False
) -> Disassembly:
    code = section.code
    return Disassembly(
        cubin.data[code.offset : code.offset + code.size],
        text,
        b"",
        warnings,
        spills.offsets(cubin, code),
        is_short,
    )


def _own(warnings: Sequence[str], name: str, batch: set[str]) -> list[str]:
    """A batch's warnings, less those that name only its other functions."""
    return [each for each in warnings if name in (batch.intersection(_WORD.findall(each)) or batch)]


class Disassembler(ABC):
    """Makes the listings of one code unit. Only that of a cubin has work to do ahead."""

    def __init__(self, unit: CodeUnit) -> None:
        self.unit = unit

    @abstractmethod
    def listing(self, section: CodeSection) -> "Listing": ...

    def whole_listings(self, sections: Sequence[CodeSection]) -> "dict[CodeSection, Listing]":
        """From nvdisasm's text of every row, for those of which we read rows or source lines ourselves."""
        return {}

    def tool(self) -> Tool:
        """The nvdisasm that reads this unit."""
        raise InputError(
            f"This needs a cubin, and {self.unit.entry.span.path.name} has only its instructions."
        )

    def identity(self, section: CodeSection) -> cache.Key | None:
        """What the section's listing depends on, if results that follow from it may be cached."""
        return None

    def is_ready(self, section: CodeSection) -> bool:
        """Whether the section's text is in the cache."""
        return False

    def prepare(self, section: CodeSection) -> None:
        """Does the part of `listing` that runs a tool."""
        return

    def prepare_all(self, sections: Sequence[CodeSection]) -> None:
        """Caches the texts of these sections, in one run."""
        return

    def prepare_neighbours(self, section: CodeSection) -> None:
        """Caches the texts of the sections around this one, in one run."""
        return

    def raw_output(self, tool: Tool, flags: Sequence[str], sections: Sequence[CodeSection]) -> bytes:
        """What nvdisasm prints with these flags."""
        symbols = [section.code.symbol for section in sections]
        key = "nvdisasm", _FORMAT, *flags, self.unit.digest, tool.identity, *symbols
        if stored := cache.get(key):
            found = Disassembly.unpacked(stored, 0)
        else:
            text, warnings = nvdisasm.run(tool, self.unit.file(), flags, symbols)
            found = Disassembly(b"", text, b"", warnings, None)
            cache.put({key: found.packed()})
        for warning in found.warnings:
            self.unit.warn(warning)
        return found.text


class CubinDisassembler(Disassembler):
    """Runs nvdisasm on a cubin, for several functions at a time, and caches their texts."""

    def __init__(self, unit: CodeUnit) -> None:
        super().__init__(unit)
        self._locks: dict[CodeSection, threading.Lock] = {}
        self._uncached: dict[CodeSection, Disassembly] = {}  # the last batch, if the cache did not take it

    def tool(self) -> Tool:
        return next(locate.disassemblers(self.unit.entry.arch.sm, self.unit.new_abi))

    def listing(self, section: CodeSection) -> "Listing":
        with cancel.meanwhile(lambda: importlib.import_module("sassview.sass.text.parser")):  # slow to load
            found = self._disassembly(section)
        return self._parsed(section, found)

    def whole_listings(self, sections: Sequence[CodeSection]) -> "dict[CodeSection, Listing]":
        short = [each for each in sections if (own := self._disassembly(each)).is_short or own.lines]
        found: dict[CodeSection, Disassembly] = {}
        while short:  # namesakes cannot share a run
            batch = list({each.name: each for each in short}.values())
            found |= self._printed(self.tool(), self.unit.cubin(), batch)
            short = [each for each in short if each not in batch]
        return {section: self._parsed(section, each) for section, each in found.items()}

    def _parsed(self, section: CodeSection, found: Disassembly) -> "Listing":
        from sassview.model.units import source_lines
        from sassview.sass.text import distinct, parser

        (code, text, lines, said, offsets, is_short), sm = found, self.unit.entry.arch.sm
        if is_short:
            listing = parser.assemble(distinct.Rows.unpacked(text), sm, kernel=section.code.kernel, code=code)
        else:
            listing = parser.parse(text.decode(errors="replace"), sm, kernel=section.code.kernel, code=code)
        if lines:
            listing = source_lines.located(listing, lines)
        marked, warnings = _with_spills(listing, offsets, self.unit.new_abi), [*said, *listing.warnings]
        if marked is None:
            warnings.append(section.damaged_records)
        return replace(marked or listing, warnings=tuple(map(names.printable, warnings)))

    def identity(self, section: CodeSection) -> cache.Key:
        return self._key(self.tool(), section)

    def is_ready(self, section: CodeSection) -> bool:
        return cache.contains(self._key(self.tool(), section))

    def prepare(self, section: CodeSection) -> None:
        self._disassembly(section)

    def prepare_all(self, sections: Sequence[CodeSection]) -> None:
        if missing := self._missing(self.tool(), sections):
            self._fetch_in_halves(missing)

    def prepare_neighbours(self, section: CodeSection) -> None:
        if neighbours := self._neighbours(self.tool(), section, _PREFETCH_BYTES):
            self._fetch_in_halves(neighbours)

    def _fetch_in_halves(self, sections: Sequence[CodeSection]) -> None:
        """Narrows a refusal down to the functions that cause it, so that the others are not affected."""
        try:
            self._fetch(sections)
        except nvdisasm.RefusedError:
            if len(sections) == 1:
                raise
            self._fetch_in_halves(sections[: len(sections) // 2])
            self._fetch_in_halves(sections[len(sections) // 2 :])

    def _key(self, tool: Tool, section: CodeSection) -> tuple[object, ...]:
        return "listing", _FORMAT, _FLAGS, self.unit.digest, tool.identity, section.index, section.code_bytes

    def _missing(self, tool: Tool, sections: Sequence[CodeSection]) -> list[CodeSection]:
        by_key = {self._key(tool, section): section for section in cancel.paced(sections, 64)}
        return [by_key[key] for key in cache.missing(list(by_key))]

    def _neighbours(self, tool: Tool, section: CodeSection, budget: int) -> list[CodeSection]:
        """The nearest sections that the cache lacks, up to `budget` bytes of code."""
        sections, chosen = self.unit.sections, []
        at = sections.index(section)
        # Of two at the same distance, the later one comes first.
        nearest = sorted(range(len(sections)), key=lambda other: (abs(other - at), other < at))
        small = [
            sections[index] for index in nearest[1:_BATCH_FUNCTIONS] if sections[index].code_bytes <= budget
        ]
        for other in self._missing(tool, small):
            if other.code_bytes <= budget:
                budget -= other.code_bytes
                chosen.append(other)
        return chosen

    def _from_copy(
        self, tool: Tool, cubin: Cubin, sections: Sequence[CodeSection]
    ) -> nvdisasm.Printed | None:
        """A large cubin is slimmed. None if nvdisasm refuses that copy, or leaves a function out."""
        whole = len(cubin.data) < _WORTH_SLIMMING
        content = cubin.data if whole else slim.copy(cubin, {each.code.offset for each in sections})
        if content is None:
            return None
        path = self.unit.workspace.new_folder() / "code"
        try:
            path.write_bytes(content)
            printed = nvdisasm.listing(
                tool, path, _FLAGS, [each.code.symbol for each in sections], retry=whole
            )
        except nvdisasm.RefusedError:
            if whole:
                raise
            return None
        except OSError as error:
            raise scratch_error(error) from error
        finally:
            shutil.rmtree(path.parent, ignore_errors=True)
        return (
            printed
            if whole or nvdisasm.sections(printed.text).keys() >= {each.name for each in sections}
            else None
        )

    def _printed(
        self, tool: Tool, cubin: Cubin, sections: Sequence[CodeSection]
    ) -> dict[CodeSection, Disassembly]:
        printed = self._from_copy(tool, cubin, sections) or nvdisasm.listing(
            tool, self.unit.file(), _FLAGS, [each.code.symbol for each in sections]
        )
        texts, batch = nvdisasm.sections(printed.text), {each.name for each in sections}
        return {
            each: _with_code(cubin, each, texts[each.name], _own(printed.warnings, each.name, batch))
            for each in sections
            if each.name in texts
        }

    def _fetch(
        self, sections: Sequence[CodeSection], *, only_first: bool = False
    ) -> dict[CodeSection, Disassembly]:
        """With `only_first`, the others come along if they need no run of their own."""
        from sassview.model.units import short_way, source_lines

        # nvdisasm's output is split by function name, so a batch holds only the first function of each name.
        firsts = {section.name: section for section in reversed(sections)}
        sections = [each for each in sections if firsts[each.name] is each]
        tool, cubin = self.tool(), self.unit.cubin()
        has_lines = bool(cubin.section(SOURCE_LINES))
        lines = functools.cache(lambda each: source_lines.read(each) if has_lines else b"")
        with cancel.meanwhile(lambda: list(map(lines, sections))):
            short = short_way.fetch(tool, cubin, sections) if len(cubin.data) >= _WORTH_THE_SHORT_WAY else {}
        fetched = {
            each: _with_code(cubin, each, rows.packed(), (), True)
            for each, rows in short.items()
            if lines(each) or not has_lines
        }
        if (rest := [each for each in sections if each not in fetched]) and not (
            only_first and sections[0] in fetched
        ):
            fetched |= self._printed(tool, cubin, rest)
        fetched = {section: each._replace(lines=lines(section)) for section, each in fetched.items()}
        if not cache.put({self._key(tool, section): each.packed() for section, each in fetched.items()}):
            self._uncached = fetched
        return fetched

    def _disassembly(self, section: CodeSection) -> Disassembly:
        tool = self.tool()
        # A second thread that wants this text waits here, and then finds it in the cache.
        with cancel.holding(self._locks.setdefault(section, threading.Lock())):
            if stored := cache.get(self._key(tool, section)):
                return Disassembly.unpacked(stored, section.code_bytes)
            found = self._uncached.get(section) or self._fetch_with_neighbours(tool, section).get(section)
        if found is None:
            raise ToolError(
                f"nvdisasm {tool.release} printed no code for function {section.index} of {section.cubin}. "
                "The cubin may be damaged; if it is not, run `sassview doctor`."
            )
        return found

    def _fetch_with_neighbours(self, tool: Tool, section: CodeSection) -> dict[CodeSection, Disassembly]:
        neighbours = self._neighbours(tool, section, _BATCH_BYTES - section.code_bytes)
        try:
            return self._fetch([section, *neighbours], only_first=True)
        except nvdisasm.RefusedError:
            if not neighbours:
                raise
            return self._fetch([section])  # the fault may be a neighbour's
