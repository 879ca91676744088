"""Puts a launch together as the driver would."""

from sassview.analysis.emulation.setup import Setup
from sassview.model.emulation.module import Module
from sassview.model.emulation.parameters import Parameters
from sassview.model.scenario.launch import Launch
from sassview.sass.instruction import Flow

_USUAL_STACK = 1024  # CUDA's default for a thread
_PARAMETER_BASES = {100: 0x380, 90: 0x210, 0: 0x160}  # for a kernel that has none


def setup(module: Module, launch: Launch, parameters: Parameters, stack: int | None = None) -> Setup:
    section, listing, grid = module.kernel.section, module.kernel.listing, launch.grid.value
    assert grid
    assert section.resources
    calls = section.stack is None or any(each.flow is Flow.CALL for each in set(listing.instructions))
    return Setup(
        module,
        section.name,
        grid,
        launch.block.value,
        parameters.buffer,
        parameters.base or next(each for first, each in _PARAMETER_BASES.items() if listing.sm >= first),
        module.static_shared + launch.dynamic_shared.value,
        launch.dynamic_shared.value,
        max(section.stack or 0, section.resources.frame, (_USUAL_STACK if stack is None else stack) * calls),
        launch.cluster.value,
        (launch.gpu.value and launch.gpu.value.sms) or 1,
    )
