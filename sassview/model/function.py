"""The public handle on one function of a file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sassview.binary import names, products
from sassview.model.recent import RecentAnalyses
from sassview.model.units.code_unit import CodeSection, CodeUnit
from sassview.model.units.disassembler import Disassembler

if TYPE_CHECKING:
    from sassview.analysis.flow.control_flow import ControlFlow
    from sassview.analysis.registers.liveness import LifeRanges
    from sassview.model.analysis import Analysis
    from sassview.model.estimates.memory import Cost
    from sassview.model.estimates.timing import LoopTiming
    from sassview.sass.listing import Listing


class Function:
    """A kernel or a device function. Its code is disassembled on first use."""

    __slots__ = ("disassembler", "recent", "section")

    def __init__(self, section: CodeSection, disassembler: Disassembler, recent: RecentAnalyses) -> None:
        self.section, self.disassembler, self.recent = section, disassembler, recent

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

    def timing(
        self, *, warps: int | None = None, latency: int | None = None, gpu: str | None = None
    ) -> "list[LoopTiming]":
        """The estimated cycles of each loop, as `sassview timing` gives them. `gpu` is sm_89, or L4."""
        from sassview.model.estimates import timing

        analysis = self.analyse()
        given = replace(analysis.given, warps=warps, latency=latency)
        if gpu:
            architecture, product = products.choose(gpu)
            given = replace(given, gpu=architecture, product=product)
        timing.gpu_of(analysis, given)
        return [timing.of(analysis, each, given) for each in analysis.loops.values()]

    def memory(
        self, *, block: int | Sequence[int] | None = None, parameters: Mapping[str, int] | None = None
    ) -> "list[Cost]":
        """What each access costs a warp, as `sassview memory` gives it."""
        from sassview.model.estimates import launch, memory

        analysis = self.analyse()
        block = [block] if isinstance(block, int) else block
        shape = launch.parse_block(",".join(map(str, block))) if block else analysis.given.block
        return memory.of(
            analysis,
            replace(
                analysis.given,
                block=shape,
                parameters=(*analysis.given.parameters, *(parameters or {}).items()),
            ),
        )

    def analyse(self) -> "Analysis":
        """May run nvdisasm, so the GUI thread never calls it."""
        return self.recent.get(self.section, self.disassembler)

    def to_dict(self) -> dict[str, Any]:
        """The function's row in `sassview list --json`."""
        return self.section.to_dict()
