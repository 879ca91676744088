"""The GPU that a study's launch runs on, and how its blocks lie there."""

import math

from sassview.analysis import occupancy
from sassview.analysis.launch.hardware import Hardware
from sassview.analysis.launch.shape import Shape
from sassview.errors import SelectionError
from sassview.model.emulation import proposal
from sassview.model.estimates import simulation
from sassview.model.launch.sampled import UnknownError
from sassview.model.study import Study

_USUAL_L2_PER_SM = 400 << 10


class RefusedError(SelectionError):
    """The launch breaks a limit."""


def hardware(study: Study) -> Hardware:
    machine, device = simulation.gpu_of(study), study.launch.gpu.value
    assert device
    card = device.card
    if not (card and device.sms and card.boost_mhz and card.dram_bytes_per_second and card.l1_bytes):
        raise UnknownError(
            f"The size, the clock or the bandwidth of {card.name if card else device.name} is not known. "
            "Name a similar card as the GPU."
        )
    l2 = card.l2_bytes or _USUAL_L2_PER_SM * device.sms
    return Hardware(
        machine, card.name, device.sms, card.boost_mhz * 1e6, card.dram_bytes_per_second, l2, card.l1_bytes
    )


def shape(study: Study, gpu: Hardware) -> Shape:
    """Raises if no GPU of that kind would start the launch."""
    launch, section, limits = study.launch, study.analysis.section, occupancy.gpu(gpu.machine.sm)
    if not (section.resources and section.registers):
        raise UnknownError("This file does not record the kernel's registers. Open its cubin or its program.")
    try:
        proposal.refuse_launch(study.analysis, launch)
    except SelectionError as error:
        raise RefusedError(str(error)) from error
    shared = (section.own_shared or 0) + launch.dynamic_shared.value
    needs = occupancy.BlockNeeds(launch.threads, section.registers, shared, section.resources.barriers)
    if not (room := occupancy.blocks(limits, needs)):
        if "shared" in occupancy.limiters(limits, needs):
            cause = f"needs {shared:,} bytes of shared memory, and {gpu.name} allows {limits.block_shared:,}"
        else:
            cause = (
                f"of {launch.threads:,} threads with {section.registers} registers does not fit on {gpu.name}"
            )
        raise RefusedError(f"A block {cause}. Make it smaller.")
    assert launch.grid.value
    frame = max(section.stack or 0, section.resources.frame)
    return Shape(
        math.prod(launch.grid.value), launch.threads, room, gpu.sms, shared + limits.reserved_shared, frame
    )
