"""A kernel's occupancy, in figures and in words."""

from dataclasses import dataclass, field, replace

from sassview.analysis import occupancy as model
from sassview.analysis.occupancy import Launch
from sassview.analysis.registers import roles
from sassview.binary import gpus
from sassview.binary.architecture import Architecture
from sassview.binary.entry import Kind
from sassview.binary.gpus import Gpu
from sassview.errors import InputError, SassviewError, SelectionError
from sassview.model.function import Function
from sassview.model.units.code_unit import CodeSection

_USUAL_BLOCK = 256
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
    roles: list[dict[str, int]] = field(default_factory=list)  # the budget and peak of each

    @property
    def shared(self) -> int:
        return self.static_shared + self.dynamic_shared

    @property
    def headline(self) -> str:
        if not self.blocks_per_sm:
            return f"No block of {_count(self.block, 'thread')} fits"
        return f"{self.occupancy:.0%} occupancy: {_count(self.blocks_per_sm, 'block')} per multiprocessor"

    @property
    def summary(self) -> str:
        limiters = " and ".join(_LIMITERS[name] for name in self.limited_by)
        return f"{self.warps_per_sm} of {self.max_warps_per_sm} warps are resident, limited by {limiters}."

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


def _advice(gpu: Gpu, launch: Launch, step: Launch | None) -> str:
    blocks, limiting = model.blocks(gpu, launch), model.limiters(gpu, launch)
    if launch.threads > model.MAX_THREADS:
        return f"A block has at most {model.MAX_THREADS:,} threads."
    if step:
        cuts = [f"{step.registers} registers"] if step.registers < launch.registers else []
        if step.shared < launch.shared:
            cuts.append(f"{step.shared:,} bytes of shared memory ({launch.shared - step.shared:,} fewer)")
        reached = model.blocks(gpu, step)
        one_more = reached == blocks + 1 <= len(_ORDINALS)
        gain = f"{_ORDINALS[blocks]} block" if one_more else _count(reached, "block")
        return f"{' and '.join(cuts)} would fit {gain}."
    if model.share(gpu, launch) == 1:
        return "The multiprocessor is full."
    if "blocks" in limiting:
        return f"A multiprocessor holds at most {gpu.blocks} blocks, so only larger blocks would add warps."
    if "warps" in limiting:
        return f"A block size whose warps divide {gpu.warps} would leave none over."
    return "Larger blocks, or fewer barriers, would add warps." if "barriers" in limiting else ""


def _warnings(
    built: Architecture, gpu: Gpu, launch: Launch, required: int | None, most: int | None
) -> list[str]:
    found = []
    if required and launch.threads != required:
        found.append(
            f"The kernel requires blocks of exactly {required:,} threads, so this launch would fail."
        )
    elif most and launch.threads > most:
        found.append(f"The kernel's launch bounds allow at most {most:,} threads, so this launch would fail.")
    if gpus.PLAIN_SHARED < launch.shared <= gpu.block_shared:
        found.append("Past 48 KiB, the program must raise cudaFuncAttributeMaxDynamicSharedMemorySize.")
    if gpus.runs(Kind.CUBIN, built, gpu.sm) is not gpus.Support.NATIVE:
        found.append(f"Code for {built} does not run on sm_{gpu.sm}. A build for it may use other resources.")
    return found


def of(
    section: CodeSection, block: int | None = None, dynamic_shared: int = 0, gpu: Architecture | None = None
) -> Occupancy:
    """By default for the kernel's own architecture, and its launch bounds or else 256 threads."""
    if section.kind != "kernel":
        raise SelectionError("A device function has no occupancy. Choose a kernel that calls it.")
    if (block is not None and block < 1) or dynamic_shared < 0:
        raise SelectionError("A block needs at least one thread, and shared memory cannot be negative.")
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
    target = model.gpu((gpu or built).sm)

    block = block or used.required_threads or used.max_threads or _USUAL_BLOCK
    launch = Launch(block, section.registers, static + dynamic_shared, used.barriers)
    blocks, limiting = model.blocks(target, launch), model.limiters(target, launch)
    step = model.next_step(target, launch)
    return Occupancy(
        gpu=f"sm_{target.sm}",
        block=block,
        registers=launch.registers,
        static_shared=static,
        dynamic_shared=dynamic_shared,
        barriers=launch.barriers,
        blocks_per_sm=blocks,
        warps_per_sm=blocks * model.warps(block),
        max_warps_per_sm=target.warps,
        occupancy=model.share(target, launch),
        limited_by=limiting,
        blocks_by_resource=model.room(target, launch),
        registers_for_next=step.registers if step and limiting == ["registers"] else None,
        shared_for_next=step.shared if step and limiting == ["shared"] else None,
        advice=_advice(target, launch, step),
        warnings=_warnings(built, target, launch, used.required_threads, used.max_threads)
        + ([] if linked else [_UNLINKED]),
    )


def with_roles(
    function: Function, block: int | None = None, dynamic_shared: int = 0, gpu: Architecture | None = None
) -> Occupancy:
    """Like `of`, with advice that allows for setmaxnreg. That may need the kernel's instructions."""
    section = function.section
    result, used = of(section, block, dynamic_shared, gpu), section.resources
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
    limited = "registers" in result.limited_by
    return replace(
        result,
        registers_for_next=None,
        advice=f"{roles.in_words(analysis.roles)} {_SHARED_BY_ROLES if limited else result.advice}".strip(),
        roles=[{"budget": role.budget, "peak": role.peak} for role in roles.set_by_code(analysis.roles)],
    )


def blocks_with(now: Occupancy, registers: int) -> int:
    """The blocks of the same launch that would fit with another count of registers."""
    gpu = model.gpu(Architecture.parse(now.gpu).sm)
    return model.blocks(gpu, Launch(now.block, registers, now.shared, now.barriers))


def build_for(functions: list[Function], gpu: Architecture) -> Architecture | None:
    """Among several architectures, the one that the driver would load on this GPU."""
    builds = {function.section.arch for function in functions}
    native = [built for built in builds if gpus.runs(Kind.CUBIN, built, gpu.sm) is gpus.Support.NATIVE]
    return max(native) if native and len(builds) > 1 else None
