"""How a kernel is launched, and where each part of that is known from."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import Any, Generic, NamedTuple, TypeVar

from sassview.binary import products
from sassview.binary.architecture import Architecture
from sassview.binary.products import Product
from sassview.binary.triple import Triple
from sassview.model.scenario.arguments import Argument

T = TypeVar("T")
USUAL_BLOCK = 256, 1, 1
SETTINGS = "gpu", "grid", "block", "cluster", "dynamic_shared"


class Origin(StrEnum):
    """Where a value comes from. An earlier one wins over a later."""

    TYPED = auto()
    PROFILE = auto()
    DUMP = auto()
    TRITON = auto()
    REQUIRED = auto()  # by the kernel
    BOUNDS = auto()  # the most that the kernel's launch bounds allow
    ASSUMED = auto()

    @property
    def is_guess(self) -> bool:
        """Whether the kernel may well be launched with another value."""
        return self in (Origin.BOUNDS, Origin.ASSUMED)


@dataclass(frozen=True)
class Setting(Generic[T]):
    """One part of a launch."""

    value: T
    origin: Origin = Origin.ASSUMED


class Device(NamedTuple):
    """A GPU, as far as it is known."""

    architecture: Architecture
    product: Product | None = None
    recorded_sms: int | None = None  # a partition has fewer than its card

    @property
    def name(self) -> str:
        return self.product.name if self.product else str(self.architecture)

    @property
    def card(self) -> Product | None:
        """Its product, or else the one that its architecture stands for."""
        return self.product or products.default(self.architecture.sm)

    @property
    def sms(self) -> int | None:
        return self.recorded_sms or (self.card.sms if self.card else None)


class Parameter(NamedTuple):
    """A value for a parameter, under the name or the number that it was given by."""

    name: str
    value: Argument
    origin: Origin = Origin.TYPED


@dataclass(frozen=True)
class Launch:
    """What one source tells of a launch, with the rest assumed. `merged` joins several."""

    gpu: Setting[Device | None] = Setting(None)
    grid: Setting[Triple | None] = Setting(None)  # in blocks
    block: Setting[Triple] = Setting(USUAL_BLOCK)
    cluster: Setting[Triple | None] = Setting(None)  # in blocks
    dynamic_shared: Setting[int] = Setting(0)  # in bytes
    parameters: tuple[Parameter, ...] = ()  # of two for one parameter, the later wins

    @classmethod
    def of(
        cls,
        origin: Origin,
        *,
        gpu: Device | None = None,
        grid: Triple | None = None,
        block: Triple | None = None,
        cluster: Triple | None = None,
        dynamic_shared: int | None = None,
        parameters: Iterable[tuple[str, Argument]] = (),
    ) -> "Launch":
        """None stands for what this source does not tell."""
        values = zip(SETTINGS, (gpu, grid, block, cluster, dynamic_shared), strict=True)
        told: dict[str, Any] = {name: Setting(value, origin) for name, value in values if value is not None}
        return cls(**told, parameters=tuple(Parameter(name, value, origin) for name, value in parameters))

    @property
    def settings(self) -> dict[str, Setting[Any]]:
        return {name: getattr(self, name) for name in SETTINGS}

    @property
    def threads(self) -> int:
        """Of a block."""
        return math.prod(self.block.value)

    @property
    def architecture(self) -> Architecture | None:
        return self.gpu.value.architecture if self.gpu.value else None

    @property
    def blocks_per_sm(self) -> int | None:
        """The most that the grid has for one multiprocessor. None if either size is unknown."""
        grid, sms = self.grid.value, self.gpu.value and self.gpu.value.sms
        return math.ceil(math.prod(grid) / sms) if grid and sms else None

    def only(self, origin: Origin) -> "Launch":
        kept = {name: each for name, each in self.settings.items() if each.origin is origin}
        return Launch(**kept, parameters=tuple(each for each in self.parameters if each.origin is origin))

    def with_block(self, block: Triple) -> "Launch":
        return replace(self, block=Setting(block, Origin.TYPED))

    def to_dict(self) -> dict[str, Any]:
        """The key `scenario` in the JSON of the commands that estimate."""
        found: dict[str, Any] = {
            name: {"value": _plain(each.value), "origin": each.origin.value}
            for name, each in self.settings.items()
        }
        found["parameters"] = [
            {"name": name, "value": _plain(value), "origin": origin.value}
            for name, value, origin in self.parameters
        ]
        return found


def _plain(value: Device | Triple | Argument | None) -> object:
    if isinstance(value, Device):
        return value.name
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, float) and not math.isfinite(value):  # JSON has no infinity
        return str(value)
    return value if isinstance(value, int | float | None) else str(value)


def _rank(each: Setting[Any] | Parameter) -> int:
    return list(Origin).index(each.origin)


def merged(*launches: Launch) -> Launch:
    """Each part from its best origin. Of two with the same origin, the first launch's wins."""
    best = {name: min((getattr(each, name) for each in launches), key=_rank) for name in SETTINGS}
    given = sorted((one for each in reversed(launches) for one in each.parameters), key=_rank, reverse=True)
    return Launch(**best, parameters=tuple({each.name: each for each in given}.values()))
