"""What a run needs of a `Function`, which nothing below it may import."""

from typing import Any, Protocol

from sassview.model.analysis import Analysis
from sassview.model.recent import RecentAnalyses
from sassview.model.units.code_unit import CodeSection
from sassview.model.units.disassembler import Disassembler


class Kernel(Protocol):
    """Every `Function` is one."""

    section: CodeSection
    disassembler: Disassembler
    recent: RecentAnalyses

    @property
    def name(self) -> str: ...

    def analyse(self) -> Analysis: ...

    def to_dict(self) -> dict[str, Any]: ...
