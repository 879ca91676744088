"""The cards and modules in resources/products.toml. Those of one architecture differ in size and in rates."""

import difflib
import functools
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.resources import files
from types import MappingProxyType
from typing import Any

from sassview.binary import gpus
from sassview.binary.architecture import Architecture
from sassview.errors import SelectionError

_BRANDS = re.compile(r"nvidia|geforce|tesla|gpu|generation|workstation|edition")
_MEMORY = re.compile(r"[\s_-]+(\d+\s?GB?\b|HBM\w*)", re.IGNORECASE)
_PARTITION = re.compile(r"\s+MIG\b.*", re.IGNORECASE)
_GEFORCE = re.compile(r"geforce", re.IGNORECASE)
_PROFESSIONAL = re.compile(r"quadro|tesla|rtx (pro|a\d|\d+ ada)", re.IGNORECASE)


@dataclass(frozen=True)
class Product:
    """One model of GPU. None is a figure that is not known."""

    name: str
    architecture: Architecture
    sources: tuple[str, ...] = ()  # empty for a card that the table lacks
    sms: int | None = None
    boost_mhz: int | None = None
    l2_bytes: int | None = None
    l1_bytes: int | None = None  # of one multiprocessor, shared memory included
    dram_bytes_per_second: int | None = None
    half_rate_fp32_sums: bool = False  # of the tensor cores, as on a GeForce
    tensor_slowdown: int = 1
    tensor_cores: bool = True
    fp64_cycles: int | None = None  # where they are not the architecture's


def _key(name: str) -> str:
    """What is left of a name without its brands, its case and its spacing."""
    return _BRANDS.sub("", re.sub(r"[^a-z0-9]", "", name.lower()))


@functools.cache
def _table() -> Mapping[str, Any]:
    return tomllib.loads(files("sassview.resources").joinpath("products.toml").read_text(encoding="utf-8"))


@functools.cache
def _by_key() -> Mapping[str, Product]:
    found = {}
    for sm, group in _table()["architectures"].items():
        for name, row in group["products"].items():
            product = Product(
                name,
                Architecture(int(sm)),
                sources=tuple(_table()["sources"][each] for each in row.get("sources", ["techpowerup"])),
                sms=row.get("sms"),
                boost_mhz=row.get("mhz"),
                l2_bytes=round(row["l2_mib"] * 2**20) if "l2_mib" in row else None,
                l1_bytes=group["l1_kib"] * 1024,
                dram_bytes_per_second=row["gb_per_s"] * 10**9 if "gb_per_s" in row else None,
                half_rate_fp32_sums=bool(_GEFORCE.search(name)),
                tensor_slowdown=row.get("tensor_slowdown", 1),
                tensor_cores=row.get("tensor_cores", True),
                fp64_cycles=row.get("fp64_cycles"),
            )
            found.update(dict.fromkeys(map(_key, [name, *row.get("also", ())]), product))
    return MappingProxyType(found)


def known(sm: int | None = None) -> list[Product]:
    """All, or those of one architecture. The oldest architecture is first."""
    every = dict.fromkeys(_by_key().values())
    return [each for each in every if sm is None or each.architecture.sm == gpus.current_number(sm)]


def default(sm: int) -> Product | None:
    """The card that an architecture stands for while no other is named."""
    group = _table()["architectures"].get(str(gpus.current_number(sm)))
    return _listed(group["default"]) if group else None


def _listed(name: str) -> Product | None:
    keys = [prefix + _key(text) for text in (name, _MEMORY.sub("", name)) for prefix in ("", "rtx")]
    return next((_by_key()[key] for key in keys if key in _by_key()), None)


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

    None if the name tells nothing.
    """
    whole = _listed(_PARTITION.sub("", name))
    if whole and architecture and whole.architecture.sm != gpus.current_number(architecture.sm):
        whole = None
    plain_name = name.strip().removeprefix("NVIDIA ")
    if whole and _PARTITION.search(name):  # a slice has the card's rates, but not its size
        return replace(whole, name=plain_name, sms=None, l2_bytes=None, dram_bytes_per_second=None)
    if whole or architecture is None or not (_GEFORCE.search(name) or _PROFESSIONAL.search(name)):
        return whole
    usual = default(architecture.sm)
    return Product(
        plain_name,
        architecture.plain,
        l1_bytes=usual.l1_bytes if usual else None,
        half_rate_fp32_sums=bool(_GEFORCE.search(name)),
    )
