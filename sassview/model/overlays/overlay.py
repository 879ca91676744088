"""What an overlay is. The views know this type, and no particular overlay."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, Flag, StrEnum, auto
from typing import TypeVar

from sassview.model.scenario.scenario import ByRow
from sassview.model.study import Study


@dataclass(frozen=True)
class Unknown:
    """Stands for a value that exists but cannot be determined."""

    reason: str


T = TypeVar("T")
Cell = float | Unknown | None  # None where the overlay does not apply


class Adding(Enum):
    """How the values of several rows make one total."""

    SUM = auto()
    MAXIMUM = auto()
    NONE = auto()  # so it has no totals, no heat and no curve


class Place(Flag):
    """The parts of the window and of exports that show overlays."""

    NONE = 0
    LISTING = auto()  # a column, in the window and in pictures
    TAG = auto()  # the overlay's name, after each instruction that has a value
    OVERVIEW = auto()
    GRAPH = auto()
    SOURCE = auto()
    OUTLINE = auto()
    INSPECTOR = auto()
    TEXT = auto()  # a comment in copied or printed text


@dataclass(frozen=True)
class Limits:
    """For each row, the value that gets the hottest colour. Without limits, the function's peak does."""

    by_row: Sequence[float]
    meaning: str  # for the legend
    shown: bool = True  # whether a badge names the limit


class Cause(StrEnum):
    """What a warp's time goes to. Stacked bars have a colour for each."""

    ISSUE = "issuing"
    DEPENDENCY = "fixed latency"
    GLOBAL = "global or local memory"
    NEAR = "shared memory or slow unit"
    BARRIER = "barrier"
    PIPE = "busy pipe"
    OTHER = "other"


Parts = Mapping[int, Mapping[Cause, float]]  # by row


def recorded_cells(study: Study, pairs: ByRow | None, why_none: str) -> Sequence[Cell]:
    """A recording's counts, as a cell for each row. Without the recording, all are unknown."""
    if pairs is None:
        return [Unknown(why_none)] * len(study.listing)
    return list(map(dict(pairs).get, range(len(study.listing))))


def plain(number: float) -> str:
    return f"{number:,}" if isinstance(number, int) else f"{number:,.1f}"


@dataclass(frozen=True, eq=False, kw_only=True)
class Overlay:
    """A named value for some rows of a listing. Its functions run off the GUI thread."""

    name: str  # one short word; flags, JSON and the settings hold it, so it never changes
    title: str  # in menus and the Inspector
    unit: str  # in the singular
    plural: str = "s"
    measure: Callable[[Study], Sequence[Cell]]  # a cell for each row
    explain: Callable[[Study, int], str]  # a sentence on a row that has a number
    adding: Adding = Adding.SUM
    format: Callable[[float], str] = plain
    limits: Callable[[Study], Limits | None] = lambda study: None
    heading: str = ""  # over its column in the listing, in one or two lines; by default its name
    badge: str = ""  # after a total in the graph; by default its name
    total_heading: str = ""  # over its totals in the outline; by default its title
    always: Place = Place.NONE  # where it is shown even if the user has not chosen it
    parts: Callable[[Study], Parts] | None = None  # splits each value, for a stacked bar
    measured: bool = False  # whether it is from a profile; the Inspector then has it while one is attached
    follows_scenario: bool = False  # or else it is measured once for the analysis
    extent: Callable[[Study], Hashable] = lambda study: None  # of one that is measured piece by piece

    def remember(self, study: Study, key: Hashable, compute: Callable[[], T]) -> T:
        if self.follows_scenario:
            return study.remember(key, compute, self.extent(study))
        return study.analysis.remember(key, compute)

    def version(self, study: Study) -> Hashable:
        """Of one function, values with equal versions are equal."""
        return (study.scenario, self.extent(study)) if self.follows_scenario else None

    def cells(self, study: Study) -> Sequence[Cell]:
        cells = self.remember(study, self, lambda: self.measure(study))
        if len(cells) != len(study.listing):
            raise ValueError(f"{self.name} has {len(cells)} values for {len(study.listing)} rows")
        return cells

    def text(self, cell: Cell) -> str:
        if cell is None:
            return ""
        return "?" if isinstance(cell, Unknown) else self.format(cell)

    def amount(self, number: float) -> str:
        """The number with its unit."""
        return f"{self.format(number)} {self.unit}{'' if number == 1 else self.plural}"

    def sentence(self, study: Study, row: int) -> str:
        """Empty where the overlay does not apply."""
        cell = self.cells(study)[row]
        if cell is None:
            return ""
        return f"unknown: {cell.reason}" if isinstance(cell, Unknown) else self.explain(study, row)
