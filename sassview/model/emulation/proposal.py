"""Completes a launch so that it can run, and refuses one that no GPU would start."""

from dataclasses import replace

from sassview.binary import gpus, names
from sassview.binary.triple import sizes_text
from sassview.errors import SelectionError
from sassview.model.analysis import Analysis
from sassview.model.scenario.launch import USUAL_BLOCK, Launch, Setting
from sassview.sass.control import FIRST_WIDE_SM
from sassview.sass.semantics.effects import Space

_SQUARE_BLOCK, _BLOCKS = (16, 16, 1), 2  # two blocks are the fewest that can race
_FIRST_CLUSTER_SM, _WARP, _REGISTER_STEP = 90, 32, 8


def _reads(analysis: Analysis, special: str) -> bool:
    return any(special in each.text for each in set(analysis.listing.instructions))


def is_flat(analysis: Analysis) -> bool:
    """Whether its blocks have two dimensions. Code that also reads z most often only counts its threads."""
    return _reads(analysis, "SR_TID.Y") and not _reads(analysis, "SR_TID.Z")


def proposed(analysis: Analysis, launch: Launch) -> Launch:
    """With a grid, and with a block and dynamic shared memory that suit the code."""
    section, gpu = analysis.section, gpus.find(analysis.listing.sm)
    if launch.block.origin.is_guess and launch.block.value == USUAL_BLOCK and is_flat(analysis):
        launch = replace(launch, block=Setting(_SQUARE_BLOCK, launch.block.origin))
    if launch.grid.value is None:
        cluster = zip("XYZ", launch.cluster.value or (1, 1, 1), strict=True)
        x, y, z = (size * (_BLOCKS if _reads(analysis, f"SR_CTAID.{axis}") else 1) for axis, size in cluster)
        launch = replace(launch, grid=Setting((x, y, z)))
    spaces = (place.space for each in set(analysis.listing.instructions) for place in each.meaning.places)
    if gpu and launch.dynamic_shared.origin.is_guess and not section.own_shared and Space.SHARED in spaces:
        launch = replace(launch, dynamic_shared=Setting(gpu.block_shared))
    return launch


def refuse_code(analysis: Analysis) -> None:
    section, title = analysis.section, names.printable(analysis.title(60))
    if not section.code.kernel:
        raise SelectionError(f"{title} is a device function. Run a kernel that calls it.")
    if section.arch.sm < FIRST_WIDE_SM:
        raise SelectionError(f"Code for {section.arch} cannot be run. Build it for sm_70 or later.")
    if section.unit.is_cubin and section.resources is None:
        raise SelectionError(section.damaged_records)


def refuse_launch(analysis: Analysis, launch: Launch) -> None:
    section, used, gpu = analysis.section, analysis.section.resources, gpus.find(analysis.listing.sm)
    grid, block, cluster = launch.grid.value, launch.block.value, launch.cluster.value
    assert used
    assert grid
    shapes = [("block", block, used.required_block), ("cluster", cluster, used.required_cluster)]
    for name, given, required in shapes:
        if required and all(required) and given != (wanted := (required[0], required[1], required[2])):
            raise SelectionError(f"The kernel requires a {name} of {sizes_text(wanted)}. Give that {name}.")
    if launch.threads > (used.max_threads or launch.threads):
        raise SelectionError(
            f"The kernel's launch bounds allow {used.max_threads} threads in a block. Give at most those."
        )
    registers = -(-(section.registers or 0) // _REGISTER_STEP) * _REGISTER_STEP
    if gpu and registers * -(-launch.threads // _WARP) * _WARP > gpu.block_registers:
        raise SelectionError(
            f"{launch.threads:,} threads of {section.registers} registers do not fit on one multiprocessor. "
            "Give a smaller block."
        )
    if gpu and (shared := (section.own_shared or 0) + launch.dynamic_shared.value) > gpu.block_shared:
        raise SelectionError(
            f"A block of {section.arch} has at most {gpu.block_shared:,} bytes of shared memory, "
            f"and this one needs {shared:,}. Give it less."
        )
    if cluster and max(cluster) > 1 and section.arch.sm < _FIRST_CLUSTER_SM:
        raise SelectionError(f"{section.arch} has no clusters. Leave the cluster out.")
    if cluster and any(map(int.__mod__, grid, cluster)):
        raise SelectionError(
            f"A grid of {sizes_text(grid)} cannot be made of clusters of "
            f"{sizes_text(cluster)}. Give a multiple."
        )
