"""Colours, for light and dark."""

import functools
from dataclasses import dataclass, replace

from PySide6.QtGui import QColor

from sassview.analysis.flow.control_flow import EdgeKind
from sassview.analysis.kinds import Kind
from sassview.analysis.lanes import LaneKind
from sassview.model.overlays.overlay import Cause
from sassview.sass.semantics.entry import Category
from sassview.sass.tokens import Role

HEAT_LEVELS = 32


@dataclass(frozen=True, eq=False)
class Theme:
    """Every colour of the window and of exported pictures."""

    name: str
    base: str  # behind code
    panel: str
    raised: str
    border: str
    text: str
    muted: str
    accent: str
    warning: str
    write: str
    read: str
    lanes: dict[LaneKind, str]  # for all but the GPR
    values: dict[Kind, tuple[str, ...]]  # several shades tell the groups of one kind apart
    heat: tuple[str, ...]  # from cool to hot. Lightness changes steadily, so it also reads in grey
    greys: tuple[str, ...]  # take the heat's place where the hues mean something else
    roles: dict[Role, str]
    opcodes: dict[Category, str]
    edges: dict[EdgeKind, str]
    causes: dict[Cause, str]

    def heat_colour(self, share: float) -> QColor:
        """For a share from 0 to 1."""
        return heat_scale(self)[min(HEAT_LEVELS - 1, int(share * (HEAT_LEVELS - 1)))]

    def bar_colour(self, share: float) -> QColor:
        """The heat, faint enough for plain text to be read over it."""
        return colour(self.heat_colour(share).name(), 115)


@functools.cache
def quiet(theme: Theme) -> Theme:
    """With amounts in grey."""
    return replace(theme, heat=theme.greys)


@functools.cache
def colour(name: str, alpha: int = 255) -> QColor:
    """Shared between callers, so never change the result."""
    found = QColor(name)
    found.setAlpha(alpha)
    return found


def blend(first: QColor, second: QColor, share: float) -> QColor:
    channels = ((first.red(), second.red()), (first.green(), second.green()), (first.blue(), second.blue()))
    red, green, blue = (round(a + (b - a) * share) for a, b in channels)
    return QColor(red, green, blue)


@functools.cache
def faded(ink: str, theme: Theme, share: float) -> str:
    """That share of the way to the background."""
    return blend(colour(ink), colour(theme.base), share).name()


@functools.cache
def heat_scale(theme: Theme) -> list[QColor]:
    stops, scale = [QColor(stop) for stop in theme.heat], []
    for level in range(HEAT_LEVELS):
        position = level / (HEAT_LEVELS - 1) * (len(stops) - 1)
        below = min(int(position), len(stops) - 2)
        scale.append(blend(stops[below], stops[below + 1], position - below))
    return scale


def ink_on(background: QColor) -> QColor:
    light = 0.299 * background.red() + 0.587 * background.green() + 0.114 * background.blue() > 140
    return colour("#14161c" if light else "#ffffff")


def _opcodes(memory: str, tensor: str, control: str, barrier: str, local: str) -> dict[Category, str]:
    return {
        **dict.fromkeys((Category.GLOBAL, Category.SHARED, Category.TEXTURE), memory),
        **dict.fromkeys((Category.BARRIER, Category.EXCHANGE), barrier),
        Category.TENSOR: tensor,
        Category.CONTROL: control,
        Category.LOCAL: local,
    }


DARK = Theme(
    name="dark",
    base="#14161c",
    panel="#1b1e26",
    raised="#262a35",
    border="#323746",
    text="#dfe3ec",
    muted="#8d96aa",
    accent="#6ea8fe",
    warning="#ffb454",
    write="#ffffff",
    read="#8ff5ff",
    lanes={
        LaneKind.PRED: "#3f8f6b",
        LaneKind.UGPR: "#4a6fae",
        LaneKind.UPRED: "#3f8f6b",
        LaneKind.BARRIER: "#a38f3a",
        LaneKind.CC: "#b5628a",
        LaneKind.SCOREBOARD: "#7b8499",
        LaneKind.GSB: "#9668d1",
        LaneKind.STACK: "#a8683c",
    },
    values={
        Kind.ENTERING: ("#566074",),
        Kind.RESULT: ("#3f70c3", "#525bc3", "#3086b8"),
        Kind.LOADED: ("#30b8b4", "#52bfd0"),
        Kind.COUNTER: ("#d45690",),
        Kind.HELD: ("#4b5264",),
        Kind.ADDRESS: ("#d9c94f",),
        Kind.TILE: ("#ac72ed",),
        Kind.ACCUMULATOR: ("#c9621f", "#b3501f"),
        Kind.STACK_POINTER: ("#3a4050",),
    },
    heat=("#2b4288", "#4a48a0", "#78489f", "#a84789", "#d24c63", "#ee5d40", "#ff7d2e"),
    greys=("#272c39", "#3d4559", "#66728f"),
    roles={
        Role.GUARD: "#7ddba3",
        Role.OPCODE: "#82b4ff",
        Role.MODIFIER: "#8d9bb8",
        Role.REGISTER: "#e6e9f0",
        Role.UNIFORM: "#a9c3f5",
        Role.PREDICATE: "#7ddba3",
        Role.SPECIAL: "#c3a6f2",
        Role.NUMBER: "#e5b887",
        Role.LABEL: "#f2a0c8",
        Role.PUNCTUATION: "#7c8598",
    },
    causes=dict(
        zip(Cause, ("#3fa873", "#56648a", "#e2672f", "#2b9fb3", "#bfa22e", "#9a5fd6", "#4b5264"), strict=True)
    ),
    opcodes=_opcodes("#5fd7d0", "#d59bff", "#ff8fb3", "#f0d264", "#ff9d6b"),
    edges={
        EdgeKind.TAKEN: "#4cc79a",
        EdgeKind.FALLTHROUGH: "#8d96aa",
        EdgeKind.BACK: "#ffa24d",
        EdgeKind.CALL: "#b794ff",
    },
)
LIGHT = Theme(
    name="light",
    base="#ffffff",
    panel="#f4f5f8",
    raised="#e8ebf1",
    border="#d3d8e2",
    text="#1d2230",
    muted="#5f687c",
    accent="#2563d9",
    warning="#a85400",
    write="#10131c",
    read="#0046b8",
    lanes={
        LaneKind.PRED: "#7cc7a2",
        LaneKind.UGPR: "#9bb7e8",
        LaneKind.UPRED: "#7cc7a2",
        LaneKind.BARRIER: "#bfc266",
        LaneKind.CC: "#e6a3c2",
        LaneKind.SCOREBOARD: "#aab1c2",
        LaneKind.GSB: "#c3a2ee",
        LaneKind.STACK: "#dcae8a",
    },
    values={
        Kind.ENTERING: ("#b9c0cf",),
        Kind.RESULT: ("#90bafb", "#a8adfc", "#8bd2f8"),
        Kind.LOADED: ("#33aea2", "#3da5ad"),
        Kind.COUNTER: ("#f696cf",),
        Kind.HELD: ("#dad5d9",),
        Kind.ADDRESS: ("#e9d858",),
        Kind.TILE: ("#b387cf",),
        Kind.ACCUMULATOR: ("#ee8a3c", "#e27a3a"),
        Kind.STACK_POINTER: ("#dde1e9",),
    },
    heat=("#c6def8", "#cdc9ec", "#edb5bd", "#f8a67c", "#f68c5a", "#ef704b", "#df5540"),
    greys=("#e9ecf2", "#ced4e1", "#9ca7bf"),
    roles={
        Role.GUARD: "#14794a",
        Role.OPCODE: "#1d53c4",
        Role.MODIFIER: "#5a6a8c",
        Role.REGISTER: "#1d2230",
        Role.UNIFORM: "#35589c",
        Role.PREDICATE: "#14794a",
        Role.SPECIAL: "#7442c8",
        Role.NUMBER: "#9a5410",
        Role.LABEL: "#b02a72",
        Role.PUNCTUATION: "#737c90",
    },
    causes=dict(
        zip(Cause, ("#6cc795", "#aab6d6", "#f79458", "#62c9d9", "#e3c750", "#c39af0", "#cbd0db"), strict=True)
    ),
    opcodes=_opcodes("#00797d", "#8a2bd1", "#c2255c", "#856400", "#c2410c"),
    edges={
        EdgeKind.TAKEN: "#178a60",
        EdgeKind.FALLTHROUGH: "#6b7486",
        EdgeKind.BACK: "#d9620a",
        EdgeKind.CALL: "#7c4ddb",
    },
)
THEMES = {theme.name: theme for theme in (LIGHT, DARK)}
