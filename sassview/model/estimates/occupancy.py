"""A kernel's occupancy, in figures and in words."""

from dataclasses import dataclass, field, replace

from sassview.analysis import occupancy as model
from sassview.analysis.occupancy import BlockNeeds
from sassview.analysis.registers import roles
from sassview.binary import gpus
from sassview.binary.architecture import Architecture
from sassview.binary.entry import Kind
from sassview.binary.gpus import Gpu
from sassview.errors import InputError, SassviewError, SelectionError
from sassview.model.kernel import Kernel
from sassview.model.scenario import scenario
from sassview.model.scenario.launch import Launch
from sassview.model.units.code_unit import CodeSection

_UNLINKED = "This code is not linked yet. Linking may add registers and shared memory."
_FIRST_WITH_ROLES = 90
_SHARED_BY_ROLES = (
    "The roles share the registers that the block is launched with, "
    "so more blocks fit only if their budgets are lowered together with the launch's."
)
_ORDINALS = ("a first", "a second", "a third", "a fourth", "a fifth", "a sixth", "a seventh", "an eighth")
_LIMITERS = {
    "warps": "the number of warps",
    "registers": "registers",
    "shared": "shared memory",
    "blocks": "the number of blocks",
    "barriers": "barriers",
}


@dataclass(frozen=True)
class Occupancy:
    """How many blocks of a launch fit a multiprocessor, what limits them, and what would fit more."""

    gpu: str
    block: int
    registers: int
    static_shared: int  # without what the system reserves
    dynamic_shared: int
    barriers: int
    blocks_per_sm: int
    warps_per_sm: int
    max_warps_per_sm: int
    occupancy: float
    limited_by: list[str]
    blocks_by_resource: dict[str, int]
    registers_for_next: int | None  # None unless this change alone fits one more block
    shared_for_next: int | None  # likewise; static and dynamic together
    advice: str
    warnings: list[str]
    occupancy_with_grid: float | None  # None where the grid or the number of multiprocessors is unknown
    roles: list[dict[str, int]] = field(default_factory=list)  # the budget and peak of each

    @property
    def shared(self) -> int:
        return self.static_shared + self.dynamic_shared

    @property
    def headline(self) -> str:
        if not self.blocks_per_sm:
            return f"No block of {_count(self.block, 'thread')} fits"
        fit = f"{self.occupancy:.0%} occupancy: {_count(self.blocks_per_sm, 'block')} per multiprocessor"
        return fit + self.grid_remark

    @property
    def grid_remark(self) -> str:
        """Empty unless the grid has fewer blocks than fit."""
        reached = self.occupancy_with_grid
        return "" if reached is None or reached == self.occupancy else f", but {reached:.0%} with this grid"

    @property
    def summary(self) -> str:
        verb = "could be" if self.grid_remark else "are"
        limiters = " and ".join(_LIMITERS[name] for name in self.limited_by)
        return f"{self.warps_per_sm} of {self.max_warps_per_sm} warps {verb} resident, limited by {limiters}."

    @property
    def inputs(self) -> str:
        return (
            f"Counted with {_count(self.registers, 'register')} a thread"
            f"{' at launch' if self.roles else ''}, "
            f"{self.static_shared:,} bytes of static and {self.dynamic_shared:,} of dynamic shared memory, "
            f"and {_count(self.barriers, 'barrier')}."
        )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def _advice(gpu: Gpu, needs: BlockNeeds, step: BlockNeeds | None) -> str:
    blocks, limiting = model.blocks(gpu, needs), model.limiters(gpu, needs)
    if needs.threads > model.MAX_THREADS:
        return f"A block has at most {model.MAX_THREADS:,} threads."
    if step:
        cuts = [f"{step.registers} registers"] if step.registers < needs.registers else []
        if step.shared < needs.shared:
            cuts.append(f"{step.shared:,} bytes of shared memory ({needs.shared - step.shared:,} fewer)")
        reached = model.blocks(gpu, step)
        one_more = reached == blocks + 1 <= len(_ORDINALS)
        gain = f"{_ORDINALS[blocks]} block" if one_more else _count(reached, "block")
        return f"{' and '.join(cuts)} would fit {gain}."
    if model.share(gpu, needs) == 1:
        return "The multiprocessor is full."
    if "blocks" in limiting:
        return f"A multiprocessor holds at most {gpu.blocks} blocks, so only larger blocks would add warps."
    if "warps" in limiting:
        return f"A block size whose warps divide {gpu.warps} would leave none over."
    return "Larger blocks, or fewer barriers, would add warps." if "barriers" in limiting else ""


def _warnings(
    built: Architecture, gpu: Gpu, needs: BlockNeeds, required: int | None, most: int | None
) -> list[str]:
    found = []
    if required and needs.threads != required:
        found.append(
            f"The kernel requires blocks of exactly {required:,} threads, so this launch would fail."
        )
    elif most and needs.threads > most:
        found.append(f"The kernel's launch bounds allow at most {most:,} threads, so this launch would fail.")
    if gpus.PLAIN_SHARED < needs.shared <= gpu.block_shared:
        found.append("Past 48 KiB, the program must raise cudaFuncAttributeMaxDynamicSharedMemorySize.")
    if gpus.runs(Kind.CUBIN, built, gpu.sm) is not gpus.Support.NATIVE:
        found.append(f"Code for {built} does not run on sm_{gpu.sm}. A build for it may use other resources.")
    return found


def _small_grid(launch: Launch, blocks: int) -> str:
    """The advice where the grid has fewer blocks than fit. Fitting more would then gain nothing."""
    most, device = launch.blocks_per_sm, launch.gpu.value
    if not (most and device and most < blocks):
        return ""
    return (
        f"The grid has at most {_count(most, 'block')} for each of {device.sms} multiprocessors. "
        "More blocks or larger ones would add warps."
    )


def of(section: CodeSection, launch: Launch | None = None) -> Occupancy:
    """`launch` is a scenario's; by default that of the code alone."""
    if section.kind != "kernel":
        raise SelectionError("A device function has no occupancy. Choose a kernel that calls it.")
    used = section.resources
    if used is None or not section.registers or section.shared is None:
        raise InputError(
            "The kernel's registers or shared memory are unknown, because "
            + (
                "its cubin's records are damaged. Build it again."
                if section.unit.is_cubin
                else "this input does not record the kernel's resources. Open its cubin or its program."
            )
        )
    built, linked, static = section.arch, section.unit.linked, section.own_shared or 0
    launch = launch or scenario.build(section).launch
    target = model.gpu((launch.architecture or built).sm)
    block, dynamic_shared = launch.threads, launch.dynamic_shared.value
    needs = BlockNeeds(block, section.registers, static + dynamic_shared, used.barriers)
    blocks, limiting = model.blocks(target, needs), model.limiters(target, needs)
    step = model.next_step(target, needs)
    return Occupancy(
        gpu=f"sm_{target.sm}",
        block=block,
        registers=needs.registers,
        static_shared=static,
        dynamic_shared=dynamic_shared,
        barriers=needs.barriers,
        blocks_per_sm=blocks,
        warps_per_sm=blocks * model.warps(block),
        max_warps_per_sm=target.warps,
        occupancy=model.share(target, needs),
        limited_by=limiting,
        blocks_by_resource=model.room(target, needs),
        registers_for_next=step.registers if step and limiting == ["registers"] else None,
        shared_for_next=step.shared if step and limiting == ["shared"] else None,
        advice=_small_grid(launch, blocks) or _advice(target, needs, step),
        warnings=_warnings(built, target, needs, used.required_threads, used.max_threads)
        + ([] if linked else [_UNLINKED]),
        occupancy_with_grid=launch.blocks_per_sm
        and min(blocks, launch.blocks_per_sm) * model.warps(block) / target.warps,
    )


def with_roles(function: Kernel, launch: Launch) -> Occupancy:
    """Like `of`, with advice that allows for setmaxnreg. That may need the kernel's instructions."""
    section = function.section
    result, used = of(section, launch), section.resources
    # ptxas ignores setmaxnreg unless it is told the registers at launch.
    bounded = used and (used.register_limit or used.max_threads or used.required_threads)
    if section.arch.sm < _FIRST_WITH_ROLES or not bounded:
        return result
    try:
        analysis = function.analyse()
    except SassviewError as error:
        unknown = f"Whether the kernel uses setmaxnreg is unknown, and the advice assumes not. {error}"
        return replace(result, warnings=[*result.warnings, unknown])
    if not analysis.roles:
        return result
    limited = "registers" in result.limited_by and not result.grid_remark
    return replace(
        result,
        registers_for_next=None,
        advice=f"{roles.in_words(analysis.roles)} {_SHARED_BY_ROLES if limited else result.advice}".strip(),
        roles=[{"budget": role.budget, "peak": role.peak} for role in roles.set_by_code(analysis.roles)],
    )


def blocks_with(now: Occupancy, registers: int) -> int:
    """The blocks of the same launch that would fit with another count of registers."""
    gpu = model.gpu(Architecture.parse(now.gpu).sm)
    return model.blocks(gpu, BlockNeeds(now.block, registers, now.shared, now.barriers))
