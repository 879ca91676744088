"""The hardware of a family of GPUs, from resources/timing.toml."""

import functools
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from importlib import resources
from typing import Any, NamedTuple

from sassview.binary import products
from sassview.binary.products import Product
from sassview.errors import SelectionError
from sassview.sass.semantics import table

CALIBRATED = 90
MMA = ("mma", "mma_half", "mma_quarter", "mma_step")
# Block-scaled products, such as QMMA.SF, have the full rate on a GeForce too.
_FP32_SUMS = re.compile(r"[HQ]MMA(?!.*\.SF)(\.\w+)*?\.F32")


class Figures(NamedTuple):
    """What one class of instructions costs, and where the figures come from."""

    source: str
    cycles: float = 0
    latency: int = 0
    peak: float = 0  # the cycles that it would take at the tensor cores' peak rate
    hold: int = 0  # the cycles that it keeps its warp, beyond the stall count
    pipes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Machine:
    """The figures of one GPU, by class."""

    sm: int
    figures: Mapping[str, Figures]
    product: Product | None  # None where no card of the architecture is known

    @property
    def name(self) -> str:
        return f"sm_{self.sm} ({self.product.name})" if self.product else f"sm_{self.sm}"

    def figures_of(self, mnemonic: str) -> Figures | None:
        """None if the table lacks the instruction, or the GPU its unit."""
        name, card = class_of(mnemonic), self.product
        found = self.figures.get(name or "")
        if found is None or card is None:
            return found
        if name in MMA and not card.tensor_cores:
            return None
        if name in MMA or name == "wgmma":
            halved = card.half_rate_fp32_sums and _FP32_SUMS.match(mnemonic)
            peak = (found.peak or found.cycles) * card.tensor_slowdown * (2 if halved else 1)
            return found._replace(cycles=max(found.cycles, peak), peak=peak)
        if card.fp64_cycles and name in ("fp64", "dmma"):  # a DMMA.8x8x4 is eight DFMAs
            return found._replace(cycles=card.fp64_cycles * (8 if name == "dmma" else 1))
        return found

    @property
    def calibrated(self) -> bool:
        return self.sm == CALIBRATED and not (self.product and self.product.fp64_cycles)

    @property
    def latencies(self) -> tuple[int, int, int]:
        """Of a global load that hits in L1, that hits in L2, and that goes to DRAM."""
        return self.figures["local"].latency, self.figures["global"].latency, self.figures["dram"].latency


def _toml(name: str) -> dict[str, Any]:
    return tomllib.loads(resources.files("sassview.resources").joinpath(name).read_text(encoding="utf-8"))


@functools.cache
def _tables() -> dict[str, Any]:
    tables = _toml("timing.toml")
    tables["families"][str(CALIBRATED)] |= _toml("timing_sm90.toml")
    return tables


@functools.cache
def class_of(mnemonic: str) -> str | None:
    opcode, *modifiers = mnemonic.split(".")
    return table.entry(opcode).unit_for(tuple(modifiers))


def _figures(family: dict[str, Any]) -> dict[str, Figures]:
    found = (
        _figures(_tables()["families"][str(family["like"])])
        if "like" in family
        else {"none": Figures("assumed")}
    )
    for name, entry in family.items():
        if isinstance(entry, dict):
            pipes = tuple(entry.get("pipes", _tables()["pipes"].get(name, ())))
            found[name] = Figures(**entry)._replace(pipes=pipes)
    return found


def of(sm: int, product: Product | None = None) -> Machine:
    """With the architecture's default card, unless `product` is another of its cards."""
    usual = products.default(sm)
    fits = product and product.architecture.sm == (usual.architecture.sm if usual else sm)
    return _machine(sm, product if fits else usual)


@functools.cache
def _machine(sm: int, product: Product | None) -> Machine:
    for family in _tables()["families"].values():
        if sm in family["covers"]:
            figures = _figures(family)
            fallbacks = {name: figures[other] for name, other in _tables()["fallbacks"].items()}
            return Machine(sm, fallbacks | figures, product)
    raise SelectionError(f"There is no cycle model for sm_{sm}. Choose a GPU from sm_70 to sm_121.")


def other_card(gpu: Machine, mnemonics: Collection[str]) -> Product | None:
    """A card of the same architecture on which one of these instructions has another rate."""
    others = (_machine(gpu.sm, each) for each in products.known(gpu.sm) if each.tensor_cores)
    varying = [each for each in mnemonics if class_of(each) in (*MMA, "wgmma", "fp64", "dmma")]
    differing = (
        other for other in others if any(other.figures_of(each) != gpu.figures_of(each) for each in varying)
    )
    return next((other.product for other in differing), None)
