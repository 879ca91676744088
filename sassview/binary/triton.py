"""The NAME.json that Triton writes beside NAME.cubin. It has the launch, which the cubin lacks."""

import json
from typing import Any, NamedTuple

from sassview.binary import names
from sassview.binary.triple import Triple
from sassview.errors import InputError

MOST_BYTES = 1 << 20  # Triton's own have about one KiB
_WARP, _MOST_WARPS, _MOST_BLOCKS, _MOST_SHARED = 32, 32, 16, 1 << 20


class Triton(NamedTuple):
    """How Triton launches a kernel."""

    threads: int  # of a block, with the warps that warp specialisation adds
    shared: int  # dynamic, in bytes
    cluster: Triple  # in blocks
    stages: int | None  # of the software pipeline

    @property
    def block(self) -> Triple:
        return self.threads, 1, 1

    @classmethod
    def from_plain(cls, plain: Any) -> "Triton | None":
        return cls(plain[0], plain[1], tuple(plain[2]), plain[3]) if plain else None


class Metadata(NamedTuple):
    """One JSON file. Its `kernel` is empty if it names none."""

    kernel: str
    launch: Triton

    def launch_of(self, kernels: list[str]) -> Triton:
        """`kernels` has the names of those in the cubin."""
        if not any(self.kernel in each for each in kernels):
            raise InputError(
                f"It describes the kernel {names.shorten(self.kernel, 60)}, which the cubin beside it lacks. "
                "Copy both from the same folder of Triton's cache."
            )
        return self.launch


def _damaged(detail: str) -> InputError:
    return InputError(
        f"Triton's metadata is damaged ({detail}), so the kernel's block and shared memory are unknown. "
        "Copy it again, or remove its folder and let Triton compile anew."
    )


def _whole(value: Any, key: str, least: int, most: int) -> int:
    if type(value) not in (int, float) or not least <= value <= most or value % 1:
        raise _damaged(f'"{key}" must be a whole number from {least} to {most:,}')
    return int(value)


def _cluster(fields: dict[str, Any]) -> Triple:
    """Triton 2 spells the key in another way, and 3.6 has only `num_ctas`."""
    sides = fields.get("cluster_dims") or fields.get("clusterDims") or [1, 1, 1]
    if not isinstance(sides, list) or len(sides) != 3:
        raise _damaged('"cluster_dims" must have three numbers')
    x, y, z = (_whole(each, "cluster_dims", 1, _MOST_BLOCKS) for each in sides)
    return (
        (x, y, z) if x * y * z > 1 else (_whole(fields.get("num_ctas", 1), "num_ctas", 1, _MOST_BLOCKS), 1, 1)
    )


def parse(data: bytes) -> Metadata | None:
    """None for JSON that is not Triton's."""
    try:
        fields = json.loads(data)
    except json.JSONDecodeError as error:
        raise _damaged(f"line {error.lineno} is not valid JSON") from error
    except (ValueError, RecursionError) as error:
        raise _damaged("it is not valid JSON") from error
    if not isinstance(fields, dict) or fields.keys().isdisjoint(("num_warps", "num_ctas", "num_stages")):
        return None
    name, stages = fields.get("name"), fields.get("num_stages")
    launch = Triton(
        _WARP * _whole(fields.get("num_warps"), "num_warps", 1, _MOST_WARPS),
        _whole(fields.get("shared"), "shared", 0, _MOST_SHARED),
        _cluster(fields),
        int(stages) if isinstance(stages, int | float) and 0 <= stages < 1000 else None,
    )
    return Metadata(name if isinstance(name, str) else "", launch)
