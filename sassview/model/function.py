"""The public handle on one function of a file."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from sassview.binary import names
from sassview.errors import SelectionError
from sassview.model.recent import RecentAnalyses
from sassview.model.units.code_unit import CodeSection, CodeUnit
from sassview.model.units.disassembler import Disassembler

if TYPE_CHECKING:
    from sassview.analysis.flow.control_flow import ControlFlow
    from sassview.analysis.registers.liveness import LifeRanges
    from sassview.model.analysis import Analysis
    from sassview.model.emulation.result import Emulation
    from sassview.model.estimate import Estimate
    from sassview.model.estimates.memory import Cost
    from sassview.model.estimates.timing import LoopTiming
    from sassview.model.scenario.launch import Launch
    from sassview.model.scenario.scenario import Assumptions, Recording
    from sassview.model.scenario.typed import Sizes
    from sassview.model.study import Study
    from sassview.sass.listing import Listing


class Recorder(Protocol):
    """A file that holds a run of its functions: a profile, a dump or a log."""

    def recorded_launch(self, function: "Function") -> "Launch": ...

    def recording(self, function: "Function") -> "Recording": ...


class Function:
    """A kernel or a device function. Its code is disassembled on first use."""

    __slots__ = ("disassembler", "folded_name", "recent", "recorder", "section")

    def __init__(
        self,
        section: CodeSection,
        disassembler: Disassembler,
        recent: RecentAnalyses,
        recorder: Recorder | None = None,
    ) -> None:
        self.section, self.disassembler, self.recent, self.recorder = section, disassembler, recent, recorder
        self.folded_name = ""  # the filter keeps here what it searches

    def __repr__(self) -> str:
        return f"<Function {names.shorten(self.demangled, 60)} {self.arch}>"

    def _repr_html_(self) -> str:
        from sassview.model.notebook import listing

        return listing.of(self.analyse())

    @property
    def name(self) -> str:
        return self.section.name

    @property
    def demangled(self) -> str:
        return self.section.demangled

    @property
    def kind(self) -> str:
        return self.section.kind

    @property
    def cubin(self) -> str:
        return self.section.cubin

    @property
    def arch(self) -> str:
        return str(self.section.arch)

    @property
    def index(self) -> int | None:
        return self.section.index

    @property
    def registers(self) -> int | None:
        return self.section.registers

    @property
    def shared(self) -> int | None:
        return self.section.shared

    @property
    def stack(self) -> int | None:
        return self.section.stack

    @property
    def code_bytes(self) -> int:
        return self.section.code_bytes

    @property
    def member(self) -> str | None:
        return self.section.member

    @property
    def spills(self) -> int | None:
        return self.section.spills

    @property
    def instructions(self) -> int:
        return self.section.instructions

    @property
    def unit(self) -> CodeUnit:
        return self.section.unit

    @property
    def listing(self) -> "Listing":
        return self.analyse().listing

    @property
    def control_flow(self) -> "ControlFlow":
        return self.analyse().flow

    @property
    def life_ranges(self) -> "LifeRanges":
        return self.analyse().life_ranges

    @property
    def pseudo(self) -> list[str]:
        """What each row computes, as `sassview sass --pseudo` gives it."""
        from sassview.model.pseudo import kept

        code = kept.code(self.analyse())
        return [code.line(row).text for row in range(len(code.analysis.listing))]

    @property
    def folded(self) -> list[bool]:
        """For each row of `pseudo`, whether a later line shows its work. The others are the program."""
        from sassview.model.pseudo import kept

        code = kept.code(self.analyse())
        return [code.line(row).folded for row in range(len(code.analysis.listing))]

    def slice(self, address: int, register: str | None = None, forward: bool = False) -> list[int]:
        """The addresses of the rows that a register's value, or a whole row's, comes from or goes to."""
        from sassview.model.pseudo import slicing

        analysis = self.analyse()
        if (row := analysis.listing.row_at(address)) is None:
            raise SelectionError(f"No instruction starts at {address:#x}. Give one of `listing.addresses`.")
        row, bit, source = slicing.start(analysis, row, register)
        found = slicing.rows(analysis, row, bit, source=source, forward=forward)
        return [analysis.listing.addresses[each] for each in sorted(found)]

    def timing(
        self,
        *,
        warps: int | None = None,
        latency: int | None = None,
        gpu: str | None = None,
        grid: "Sizes | None" = None,
        block: "Sizes | None" = None,
        cluster: "Sizes | None" = None,
        shared: int | None = None,
        parameters: Mapping[Any, object] | None = None,
    ) -> "list[LoopTiming]":
        """The estimated cycles of each loop, as `sassview timing` gives them. `gpu` is sm_89, or L4."""
        from sassview.model.estimates import simulation, timing
        from sassview.model.scenario import scenario, typed

        launch = typed.launch(
            gpu=gpu, grid=grid, block=block, cluster=cluster, dynamic_shared=shared, parameters=parameters
        )
        study = self.study(launch, scenario.Assumptions(warps, latency))
        simulation.gpu_of(study)
        return [timing.of(study, each) for each in study.analysis.loops.values()]

    def memory(
        self,
        *,
        grid: "Sizes | None" = None,
        block: "Sizes | None" = None,
        parameters: Mapping[Any, object] | None = None,
    ) -> "list[Cost]":
        """What each access costs a warp, as `sassview memory` gives it."""
        from sassview.model.estimates import memory
        from sassview.model.scenario import typed

        return list(memory.of(self.study(typed.launch(grid=grid, block=block, parameters=parameters))))

    def estimate(
        self,
        grid: "Sizes | None" = None,
        block: "Sizes | None" = None,
        parameters: Mapping[Any, object] | None = None,
        shared: int | None = None,
        gpu: str | None = None,
        *,
        cluster: "Sizes | None" = None,
    ) -> "Estimate":
        """A launch's time, its limit and its findings. What is left out comes from the file, if it tells."""
        from sassview.model import estimate
        from sassview.model.scenario import typed

        launch = typed.launch(
            gpu=gpu, grid=grid, block=block, cluster=cluster, dynamic_shared=shared, parameters=parameters
        )
        if self.kind != "kernel":
            raise SelectionError("A device function has no launch. Choose a kernel that calls it.")
        if (found := estimate.of(self.study(launch))) is None:
            raise SelectionError("The time of a launch needs its grid. Give one.")
        return found

    def emulate(
        self,
        grid: "Sizes",
        block: "Sizes",
        args: Sequence[Any] = (),
        shared: int | None = None,
        *,
        cluster: "Sizes | None" = None,
        stack: int | None = None,
        max_steps: int | None = None,
        checks: bool = True,
    ) -> "Emulation":
        """Runs it on the CPU, as a CuPy kernel is called. NumPy arrays are changed in place."""
        from sassview.model.emulation.session import Session
        from sassview.model.scenario import typed

        if not isinstance(args, tuple | list):
            raise SelectionError("The arguments must be a tuple. Write a single one as (x,).")
        launch = self.launch(typed.launch(grid=grid, block=block, cluster=cluster, dynamic_shared=shared))
        session = Session(self, launch, args, stack, max_steps)
        result = session.run(checks)
        session.write_back()
        return result

    def launch(self, typed: "Launch | None" = None, recorded: "Launch | None" = None) -> "Launch":
        """That of `study`, without the wait for the function's instructions or a profile's counts."""
        from sassview.model.scenario import scenario

        if recorded is None and self.recorder:
            recorded = self.recorder.recorded_launch(self)
        recording = scenario.Recording(recorded) if recorded else None
        return scenario.build(self.section, typed, None, recording).launch

    def study(
        self,
        typed: "Launch | None" = None,
        assumptions: "Assumptions | None" = None,
        recording: "Recording | None" = None,
    ) -> "Study":
        """By default with what the function's own file has recorded. Not for the GUI thread."""
        from sassview.model.scenario import binding, scenario
        from sassview.model.study import Study

        analysis = self.analyse()
        if typed:
            binding.bound(analysis, typed)  # so that a wrong parameter is refused at once
        if recording is None and self.recorder:
            recording = self.recorder.recording(self)
        return Study.of(analysis, scenario.build(self.section, typed, assumptions, recording))

    def analyse(self) -> "Analysis":
        """May run nvdisasm, so the GUI thread never calls it."""
        return self.recent.get(self.section, self.disassembler)

    def to_dict(self) -> dict[str, Any]:
        """The function's row in `sassview list --json`."""
        return self.section.to_dict()
