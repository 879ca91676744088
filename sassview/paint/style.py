"""The fonts and measures with which code is drawn."""

from dataclasses import dataclass
from functools import cached_property

from PySide6.QtGui import QFont

from sassview.paint import code
from sassview.paint.theme import Theme


@dataclass(frozen=True)
class Style:
    """A theme, a font and a screen's pixel ratio, and the lengths that follow from them."""

    theme: Theme
    font_family: str = ""
    font_pixels: int = 13
    ratio: float = 1.0  # device pixels per unit
    condensed: bool = False  # the same lines in a smaller font

    def snap(self, length: float) -> float:
        """A whole number of device pixels, so that cells stay sharp at any scale."""
        return max(1, round(length * self.ratio)) / self.ratio

    @cached_property
    def font(self) -> QFont:
        return self.compact_font if self.condensed else code.font(self.font_pixels, self.font_family)

    @cached_property
    def small_font(self) -> QFont:
        return code.font(max(8, self.font_pixels - 3), self.font_family)

    @cached_property
    def compact_font(self) -> QFont:
        """For SASS that has little room beside its pseudo-code."""
        return code.font(max(8, self.font_pixels - 2), self.font_family)

    @cached_property
    def character(self) -> float:
        return code.advance(self.font)

    @cached_property
    def pitch(self) -> float:
        """The height of a line."""
        return self.snap(self.font_pixels * 1.4)

    @property
    def baseline(self) -> float:
        return self.snap(self.pitch / 2 + self.font_pixels * 0.36)

    @property
    def header(self) -> float:
        return 2 * self.pitch
