"""The cards and modules in resources/products.toml. Those of one architecture differ in size and in rates."""

import difflib
import functools
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from types import MappingProxyType

from sassview.binary import gpus
from sassview.binary.architecture import Architecture
from sassview.errors import SelectionError

_BRANDS = re.compile(r"\b(nvidia|geforce|tesla|gpu|generation|edition)\b|^(nvidia|geforce|tesla)+")
_PARTITION = re.compile(r"\s+MIG\b.*", re.IGNORECASE)
_GEFORCE = re.compile(r"geforce", re.IGNORECASE)


@dataclass(frozen=True)
class Product:
    """One model of GPU. None is a figure that is not known."""

    name: str
    architecture: Architecture
    source: str
    sms: int | None = None
    boost_mhz: int | None = None
    l2_bytes: int | None = None
    l1_bytes: int | None = None  # of one multiprocessor, shared memory included
    dram_bytes_per_second: int | None = None
    half_rate_fp32_sums: bool | None = None  # of the tensor cores, as on a GeForce
    tensor_cores: bool = True


def _key(name: str) -> str:
    """What is left of a name without its brands, its case and its spacing."""
    return re.sub(r"[^a-z0-9]", "", _BRANDS.sub("", re.sub(r"[-_]", " ", name.lower().strip())))


@functools.cache
def _by_key() -> Mapping[str, Product]:
    table = tomllib.loads(files("sassview.resources").joinpath("products.toml").read_text(encoding="utf-8"))
    found = {}
    for sm, group in table["architectures"].items():
        for name, row in group["products"].items():
            product = Product(
                name,
                Architecture(int(sm)),
                table["sources"][row["source"]],
                row.get("sms"),
                row.get("mhz"),
                round(row["l2_mib"] * 2**20) if "l2_mib" in row else None,
                group["l1_kib"] * 1024 if "l1_kib" in group else None,
                round(row["gb_per_s"] * 10**9) if "gb_per_s" in row else None,
                row.get("half_rate", group.get("half_rate")),
                row.get("tensor_cores", True),
            )
            found.update(dict.fromkeys(map(_key, [name, *row.get("also", ())]), product))
    return MappingProxyType(found)


def known() -> list[Product]:
    """By architecture, the oldest first."""
    return list(dict.fromkeys(_by_key().values()))


def _listed(name: str) -> Product | None:
    return _by_key().get(_key(name)) or _by_key().get("rtx" + _key(name))


def choose(text: str) -> tuple[Architecture, Product | None]:
    """What a user typed: an architecture such as sm_89, or a product such as RTX 4090."""
    if product := _listed(text):
        return product.architecture, product
    try:
        return Architecture.parse(text), None
    except SelectionError:
        near = dict.fromkeys(
            _by_key()[key].name for key in difflib.get_close_matches(_key(text)[:40], _by_key())
        )
        advice = (
            f"Did you mean {' or '.join(near)}? Or give" if near else "Give a product, as H100 or RTX4090, or"
        )
        raise SelectionError(
            f"{text[:40]!r} is no GPU that is known. {advice} an architecture, as sm_90, 90 or 9.0."
        ) from None


def of_device(name: str, architecture: Architecture | None = None) -> Product | None:
    """The product that a profile or a dump names. An unlisted one has only what its name tells.

    None if there is no name, or if it is unlisted and the architecture is not known.
    """
    whole = _listed(_PARTITION.sub("", name))
    if whole and architecture and whole.architecture.sm != gpus.current_number(architecture.sm):
        whole = None
    if whole and not _PARTITION.search(name):
        return whole
    architecture = whole.architecture if whole else architecture
    if architecture is None or not name.strip():
        return None
    sibling = next((each for each in known() if each.architecture.sm == architecture.sm), None)
    return Product(
        name.strip().removeprefix("NVIDIA "),
        architecture.plain,
        "the device's name",
        l1_bytes=sibling.l1_bytes if sibling else None,
        half_rate_fp32_sums=whole.half_rate_fp32_sums if whole else True if _GEFORCE.search(name) else None,
    )
