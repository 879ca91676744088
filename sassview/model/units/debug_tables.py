"""The indexes into a cubin's debug sections that all its functions share."""

from functools import cached_property
from typing import TYPE_CHECKING

from sassview.binary.debug import register_map
from sassview.binary.debug.debug_sections import REGISTER_MAP, SECTION_SPAN, SOURCE_LINES, DebugSections

if TYPE_CHECKING:
    from sassview.binary.debug.line_program import LinePrograms


class DebugTables:
    """A cubin's debug sections, with each index built when it is first needed."""

    def __init__(self, sections: DebugSections) -> None:
        self.sections = sections
        self._programs: dict[str, LinePrograms] = {}

    def programs(self, name: str) -> "LinePrograms":
        """Those of the source's lines, or of the PTX's."""
        from sassview.binary.debug.line_program import LinePrograms

        if name not in self._programs:
            self._programs[name] = LinePrograms(self.sections, name)
        return self._programs[name]

    @cached_property
    def register_spans(self) -> dict[str, list[tuple[int, int]]]:
        """Where each function's entries lie in the register map."""
        return register_map.read(self.sections[REGISTER_MAP])

    @cached_property
    def with_lines(self) -> set[int]:
        """The numbers of the code sections that have a line table."""
        return {address // SECTION_SPAN for address in self.sections.places(SOURCE_LINES).values()}
