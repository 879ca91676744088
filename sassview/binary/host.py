"""Finds the parts of a host ELF file that hold device code."""

from sassview.binary.span import Span
from sassview.errors import InputError

_FATBIN_SECTIONS = (".nv_fatbin", "__nv_relfatbin")


class _Stream:
    """The little of a file object that pyelftools uses."""

    def __init__(self, span: Span) -> None:
        self._span, self._position = span, 0

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = offset + (0, self._position, self._span.size)[whence]
        return self._position

    def tell(self) -> int:
        return self._position

    def read(self, size: int | None = None) -> bytes:
        data = self._span.read(self._position, size)
        self._position += len(data)
        return data


def sections(span: Span) -> list[tuple[str, int, int]]:
    """Name, offset and size of each section that has content in the file."""
    # Slow to load, and a cubin or a fatbin does without.
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    try:
        elf = ELFFile(_Stream(span))  # type: ignore[arg-type]
        return [(s.name, s["sh_offset"], s["sh_size"]) for s in elf.iter_sections("SHT_PROGBITS")]
    except (ELFError, ValueError, OverflowError, AttributeError, TypeError, RecursionError) as error:
        raise InputError("Its ELF tables are truncated or damaged. Copy or build it again.") from error


def fatbin_sections(span: Span) -> list[Span]:
    """Where to look for fatbins: everywhere, if the file was stripped of its section table.

    Relocatable code counts only where no linked code repeats it, which is cuobjdump's rule too.
    """
    table = sections(span)
    if not table:
        return [span]
    for wanted in _FATBIN_SECTIONS:
        if found := [span.part(offset, size) for name, offset, size in table if name == wanted and size]:
            return found
    return []
