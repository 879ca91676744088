"""One cubin, saved text or piece of raw code in an open file, and the code sections that it holds."""

import hashlib
import json
import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sassview.binary import names
from sassview.binary.architecture import Architecture
from sassview.binary.containers import fatbin
from sassview.binary.cubin import resources
from sassview.binary.cubin.cubin import Code, Cubin
from sassview.binary.debug import debug_sections
from sassview.binary.entry import Entry, Kind
from sassview.binary.triton import Triton
from sassview.errors import InputError
from sassview.model.units.debug_tables import DebugTables
from sassview.model.units.workspace import Workspace, scratch_error
from sassview.storage import cache
from sassview.toolchain import cancel, cuobjdump

if TYPE_CHECKING:
    from sassview.binary.cubin.symbol_table import SymbolTable

COLUMNS = (
    "name",
    "demangled",
    "kind",
    "cubin",
    "arch",
    "index",
    "registers",
    "shared",
    "stack",
    "code_bytes",
    "member",
    "spills",
    "instructions",
)
_HASH_STEP = 4 << 20
_RESERVED_SHARED = 1024


def instructions_in(size: int, arch: Architecture) -> int:
    """Before sm_70, every fourth word holds control bits."""
    return size // 16 if arch.sm >= 70 else size // 8 - size // 32


class CodeSection:
    """What a unit's tables say about one function. None of it needs disassembly."""

    __slots__ = ("code", "unit", *COLUMNS)

    def __init__(
        self, unit: "CodeUnit", code: Code, arch: Architecture, demangled: str, spills: int | None = None
    ) -> None:
        self.unit, self.code = unit, code
        self.name = code.name
        self.demangled = demangled
        self.kind = "kernel" if code.kernel else "device"
        self.cubin = unit.entry.name
        self.arch = arch
        self.index: int | None = code.symbol
        self.registers: int | None = code.registers or None
        self.shared: int | None = code.shared
        self.stack = code.stack
        self.code_bytes = code.size
        self.member = unit.entry.member or None
        self.spills = spills  # in bytes
        self.instructions = instructions_in(code.size, arch)

    @property
    def resources(self) -> resources.Resources | None:
        """None for saved text and raw code, which come without their cubin, and for damaged records."""
        if not self.unit.is_cubin:
            return None
        found = self.unit.resource_table.get(self.code.symbol)
        if found is None and not self.code.damage:  # that is named among the file's problems
            self.unit.warn(self.damaged_records)
        return found

    @property
    def triton(self) -> Triton | None:
        """How Triton launches this kernel, if its JSON file lies beside the cubin."""
        return self.unit.entry.triton if self.code.kernel else None

    @property
    def damaged_records(self) -> str:
        """What to say when this function's own records cannot be read."""
        return (
            f"The .nv.info records of {names.printable(names.shorten(self.demangled, 60))} are damaged, "
            "so some figures are unknown. Copy or build the file again."
        )

    @property
    def reserved_shared(self) -> int:
        """How much of `shared` is the system's. From sm_90, the linker adds that to a kernel's own."""
        included = self.arch.sm >= 90 and (self.shared or 0) >= _RESERVED_SHARED and self.unit.linked
        return _RESERVED_SHARED if included else 0

    @property
    def own_shared(self) -> int | None:
        """The static shared memory that the source declares."""
        return None if self.shared is None else self.shared - self.reserved_shared

    @property
    def dynamic_shared(self) -> int | None:
        """Only Triton records it. For other kernels it is up to the launch."""
        return self.triton.shared if self.triton else None

    @property
    def block_shared(self) -> int | None:
        """What a block is known to use, without the reserved bytes."""
        return None if self.own_shared is None else self.own_shared + (self.dynamic_shared or 0)

    def to_dict(self) -> dict[str, Any]:
        """The function's row in `sassview list --json`."""
        row = {column: getattr(self, column) for column in COLUMNS}
        row["arch"] = self.arch.if_known
        return row


class CodeUnit:
    """One entry of an open file, with the tables that all its functions share."""

    def __init__(self, entry: Entry, workspace: Workspace) -> None:
        self.entry, self.workspace = entry, workspace
        self.sections: list[CodeSection] = []  # empty until the unit's function table is read
        self.new_abi = True
        self.linked = True  # a relocatable cubin's figures leave out what its callees need
        self.warn: Callable[[str], None] = lambda warning: None  # a command sets this to print them
        self._lock = threading.Lock()
        self._path: Path | None = None

    @property
    def is_cubin(self) -> bool:
        return self.entry.kind is Kind.CUBIN

    def file(self) -> Path:
        """The entry as a file of our own. No tool is ever given the user's file."""
        with cancel.holding(self._lock):
            if self._path is None or not self._path.exists():
                path = self.workspace.new_folder() / "code"
                try:
                    if self.entry.fatbin and self.entry.kind is Kind.PTX:
                        cuobjdump.unpack_ptx(fatbin.with_only(self.entry), path)
                    else:
                        path.write_bytes(self.entry.unpack())
                except OSError as error:
                    raise scratch_error(error) from error
                self._path = path
            return self._path

    def cubin(self) -> Cubin:
        """The workspace keeps the last one, since unpacking a large cubin takes as long as nvdisasm does."""
        with cancel.holding(self._lock):
            unit, cubin = self.workspace.last_cubin
            if unit is not self or cubin is None:
                self.workspace.last_cubin = None, None
                cubin = Cubin(self.entry.content())
                self.workspace.last_cubin = self, cubin
            return cubin

    @cached_property
    def digest(self) -> str:
        """A hash of the content. A large unit is known by its place instead, once its file has settled."""
        digest, span = hashlib.sha256(b"loaded" * self.entry.loaded), self.entry.span
        if span.size > _HASH_STEP and span.settled:
            return ascii((str(span.path), span.stamp, span.offset, span.size))
        for offset in range(0, span.size, _HASH_STEP):
            digest.update(span.read(offset, _HASH_STEP))
        return digest.hexdigest()

    @cached_property
    def resource_table(self) -> dict[int, resources.Resources]:
        """By symbol. Cached on disk, because reading it means unpacking the whole cubin."""
        key = "resources", resources.FORMAT, self.digest
        if stored := cache.get(key):
            return {symbol: resources.Resources.from_json(row) for symbol, row in json.loads(stored)}
        table = resources.read(self.cubin().data)
        cache.put({key: json.dumps(list(table.items())).encode()})
        return table

    @cached_property
    def symbol_table(self) -> "SymbolTable | None":
        """None without a cubin, or if its symbols are unreadable."""
        from sassview.binary.cubin.symbol_table import SymbolTable

        try:
            return SymbolTable(self.cubin()) if self.is_cubin else None
        except InputError:
            return None

    @cached_property
    def debug_tables(self) -> DebugTables | None:
        """None if there are no debug sections. That answer is cached, to spare unpacking the cubin."""
        span = self.entry.span
        key, settled = ("debug sections", 2, str(span.path), span.stamp, span.offset, span.size), span.settled
        if not self.is_cubin or cache.get(key) == b"":
            return None
        cubin = self.cubin()
        present = debug_sections.present(cubin)
        if settled and not cache.contains(key):
            cache.put({key: " ".join(present).encode()})
        return DebugTables(debug_sections.DebugSections(cubin)) if present else None
