"""A cubin as the driver loads it: its functions, its variables and its constant banks."""

from sassview.analysis.emulation import launch_words
from sassview.analysis.emulation.setup import Buffer, Pointer
from sassview.analysis.flow.purposes import Purpose
from sassview.binary.cubin import warp_syncs
from sassview.binary.cubin.cubin import Symbol
from sassview.binary.cubin.symbol_table import FUNCTION
from sassview.errors import InputError
from sassview.model.analysis import Analysis
from sassview.model.references import data
from sassview.sass.listing import Listing

_SHARED, _SHARED_ALIGNMENT = (".nv.shared", ".nv_debug.shared"), 16
_FIXED = {"__UFT_OFFSET": 0, "__UDT_OFFSET": 0}  # the linker's tables of functions and data are not needed


class Module:
    """One kernel's view of its cubin. Callees are disassembled when they are first called."""

    def __init__(self, kernel: Analysis) -> None:
        section, table = kernel.section, kernel.section.unit.symbol_table
        if table is None:
            raise InputError(
                "Running needs the cubin, and this file has only the instructions. Open the binary itself."
            )
        self._kernel, self._neighbour, self._table = section, kernel.neighbour, table
        self._sections = {each.name: each for each in section.unit.sections}
        self.kernel, self._analyses = kernel, {section.name: kernel}
        self._buffers: dict[Symbol | int, Buffer] = {}
        self._shared: dict[Symbol, int] = {}
        self._first = launch_words.RESERVED * (section.arch.sm >= 90)
        self.static_shared = self._first + (
            (section.own_shared or 0) if section.unit.linked else self._lay_out()
        )

    def _lay_out(self) -> int:
        """Unlinked, a variable has its alignment for an offset, and the code adds the reserved bytes."""
        own, end = (f".nv.shared.{self._kernel.name}", _SHARED[1]), 0
        for each in self._table.symbols:
            if each.size and self._table.section_name(each.section) in own:
                self._shared[each] = end + -end % max(1, each.value)
                end = self._shared[each] + each.size
        return end + -end % _SHARED_ALIGNMENT

    @property
    def is_debug_build(self) -> bool:
        return ".nv_debug_info_reg_sass" in self._table.section_names

    def analysis(self, name: str) -> Analysis:
        if name not in self._analyses:
            assert self._neighbour
            self._analyses[name] = self._neighbour(self._sections[name])
        return self._analyses[name]

    def listing(self, name: str) -> Listing | None:
        return self.analysis(name).listing if name in self._sections else None

    def _loaded(self, key: Symbol | int, name: str, section: int, start: int, size: int) -> Buffer:
        if key not in self._buffers:
            content = (self._table.content(section) or b"")[start : start + size]
            self._buffers[key] = buffer = Buffer(name, size, content)
            for at, relocation in self._table.relocations(section).items():
                target, offset = self._table.target(section, relocation)
                if start <= at <= start + size - data.ADDRESS_BYTES and (found := self._pointer(target)):
                    buffer.pointers[at - start] = found._replace(offset=found.offset + offset)
        return self._buffers[key]

    def _bank(self, section: int) -> Buffer:
        return self._loaded(section, "constant memory", section, 0, len(self._table.content(section) or b""))

    def _pointer(self, symbol: Symbol) -> Pointer | None:
        section = self._table.section_name(symbol.section)
        if symbol.kind == FUNCTION:
            owner = section.removeprefix(".text.")
            return Pointer(owner, symbol.value) if owner in self._sections else Pointer(symbol.name)
        if section.startswith(".nv.constant"):
            return Pointer(self._bank(symbol.section), symbol.value)
        if section.startswith(".nv.global"):
            return Pointer(
                self._loaded(symbol, data.title(symbol.name), symbol.section, symbol.value, symbol.size)
            )
        return None

    def variable(self, name: str) -> tuple[Pointer, int] | None:
        """A __device__ or __constant__ variable by its name in the source, with its size."""
        for each in self._table.symbols:
            holds_data = self._table.section_name(each.section).startswith((".nv.global", ".nv.constant3"))
            if each.size and holds_data and name in (each.name, data.title(each.name)):
                found = self._pointer(each)
                return found and (found, each.size)
        return None

    def symbol(self, user: str, name: str, generic: bool) -> Pointer | int | None:
        if name in _FIXED or (found := data.resolved(self.analysis(user), name)) is None:
            return _FIXED.get(name)
        section = self._table.section_name(found.section)
        if name.startswith(".nv.reservedSmem") or (section.startswith(".nv.constant") and not generic):
            return found.value
        if section.startswith(_SHARED):
            return self._shared.get(found, found.value)
        if not found.section and found.kind != FUNCTION and not generic:  # extern __shared__
            return self.static_shared - self._first
        return self._pointer(found)

    def warp_syncs(self, user: str) -> dict[int, int | None]:
        return self.analysis(user).remember(
            warp_syncs.of, lambda: warp_syncs.of(self._kernel.unit.cubin(), user)
        )

    def spins(self, user: str) -> set[int]:
        analysis = self.analysis(user)
        loops = (loop for loop, named in analysis.loops.items() if named.purpose is Purpose.SPIN)
        return analysis.remember(
            Module.spins, lambda: {row for each in loops for row in analysis.flow.rows_of(each)}
        )

    def bank(self, user: str, number: int) -> Buffer | None:
        section = self._table.bank(number, user) or self._table.bank(number, self._kernel.name)
        return None if section is None else self._bank(section)
