"""A cubin's debug sections, with their relocations applied."""

import re
import struct
from collections.abc import Iterator

from sassview.binary.cubin import info
from sassview.binary.cubin.cubin import Cubin

SOURCE_LINES, PTX_LINES, PTX_TEXT = ".debug_line", ".nv_debug_line_sass", ".nv_debug_ptx_txt"
REGISTER_MAP = ".nv_debug_info_reg_sass"
SECTION_SPAN = 1 << 32  # every section starts at 0, so each is given addresses of its own
_DWARF = (".debug_info", ".debug_abbrev", ".debug_str", ".debug_loc", ".debug_ranges")
_WIDTHS = {1: 4, 2: 8, 3: 4, 4: 8}  # R_CUDA_32, R_CUDA_64, R_CUDA_G32 and R_CUDA_G64
_SYMBOL = struct.Struct("<6xHQ8x")
_SHN_XINDEX = 0xFFFF
_CLEARS = (72, 73)  # R_CUDA_UNUSED_CLEAR32 and 64, which blank a function that the linker may drop
SET_ADDRESS = b"\x00\x09\x02"  # in a line table, it comes before each relocated address


def present(cubin: Cubin) -> list[str]:
    """The line tables and register map that the cubin has."""
    for name in (SOURCE_LINES, PTX_LINES):
        if not cubin.section(name) and (cubin.section(".rel" + name) or cubin.section(".rela" + name)):
            raise ValueError(f"{name} is missing, though its relocations are there")
    return [name for name in (SOURCE_LINES, PTX_LINES, REGISTER_MAP) if cubin.section(name)]


class DebugSections:
    """A relocated copy of the debug sections, so that the much larger cubin can be freed.

    Damage raises ValueError, as it does in the readers of these sections.
    """

    def __init__(self, cubin: Cubin) -> None:
        # The linker keeps one PTX section for each of its inputs.
        texts = re.findall(rb"\.nv_debug_ptx_txt[\w.]*", cubin.section(".shstrtab"))
        names = {SOURCE_LINES, PTX_LINES, PTX_TEXT, REGISTER_MAP, *_DWARF, *map(bytes.decode, texts)}
        self._symbols, self._overflow = cubin.section(".symtab"), cubin.section(".symtab_shndx")
        self._places: dict[str, dict[int, int]] = {}
        self._code = {at for at, (title, _) in enumerate(cubin.sections()) if title.startswith(".text.")}
        self._content = {name: self._relocated(cubin, name) for name in names}
        self.figures = info.figures(cubin.section(".nv.info"))

    def __getitem__(self, name: str) -> bytes:
        return self._content.get(name, b"")

    def ptx_texts(self) -> list[bytes]:
        return [data for name, data in sorted(self._content.items()) if name.startswith(PTX_TEXT) and data]

    def address(self, symbol: int) -> int:
        if (symbol + 1) * _SYMBOL.size > len(self._symbols):
            raise ValueError("a relocation names a symbol that does not exist")
        section, value = _SYMBOL.unpack_from(self._symbols, symbol * _SYMBOL.size)
        if section == _SHN_XINDEX:
            [section] = struct.unpack_from("<I", self._overflow, 4 * symbol)
        return int(section * SECTION_SPAN + value)

    def places(self, name: str) -> dict[int, int]:
        """The relocated 64-bit addresses in a section, by their offsets in it."""
        return self._places[name]

    def _relocated(self, cubin: Cubin, name: str) -> bytes:
        data = bytearray(cubin.section(name))
        places = self._places[name] = {}
        for offset, kind, symbol, addend in _relocations(cubin, name):
            width = _WIDTHS.get(kind, 0)
            if offset + width > len(data):
                raise ValueError(f"a relocation of {name} lies past its end")
            if name in (SOURCE_LINES, PTX_LINES) and kind not in _CLEARS:
                self._check_line_relocation(name, data.endswith(SET_ADDRESS, 0, offset), width, symbol)
            if width:
                # Only without an explicit addend do the bytes in place hold one.
                if addend is None:
                    addend = int.from_bytes(data[offset : offset + width], "little")
                value = (self.address(symbol) + addend) % (1 << 8 * width)
                data[offset : offset + width] = value.to_bytes(width, "little")
                if width == 8:
                    places[offset] = value
        return bytes(data)

    def _check_line_relocation(self, name: str, sets_address: bool, width: int, symbol: int) -> None:
        """Each sequence of a line table starts at an address in code. Other relocations are of strings."""
        section = self.address(symbol) // SECTION_SPAN
        in_code = section in self._code or (not section and symbol > 0)  # the linker may have dropped it
        if not ((width == 8 and in_code) if sets_address else width == 4):
            raise ValueError(f"a relocation of {name} does not fit its place")


def _relocations(cubin: Cubin, name: str) -> Iterator[tuple[int, int, int, int | None]]:
    for offset, kind, symbol in struct.iter_unpack("<QII", cubin.section(".rel" + name)):
        yield offset, kind, symbol, None
    yield from struct.iter_unpack("<QIIq", cubin.section(".rela" + name))
