"""Constant bank 0 of a launch whose parameters are known as bytes."""

import struct

from sassview.binary.cubin import launch_bank
from sassview.binary.triple import Triple
from sassview.model.analysis import Analysis


def constants(
    analysis: Analysis, block: Triple | None, grid: Triple | None, parameters: bytes
) -> dict[int, int]:
    """The words of constant bank 0 that follow from a launch."""
    sizes = {
        f"{name}.{axis}": size
        for name, each in (("blockDim", block), ("gridDim", grid))
        for axis, size in zip("xyz", each or (), strict=False)
    }
    found = {
        offset: sizes[name]
        for offset, name in launch_bank.words(analysis.listing.sm).items()
        if name in sizes
    }
    if (used := analysis.section.resources) and used.parameter_base is not None:
        words = struct.unpack_from(f"<{len(parameters) // 4}I", parameters)
        found |= {used.parameter_base + 4 * at: word for at, word in enumerate(words)}
    return found
