"""What the estimates and a run need of a `Function`, which nothing below it may import."""

from typing import Any, Protocol

from sassview.model.analysis import Analysis
from sassview.model.units.code_unit import CodeSection


class Kernel(Protocol):
    """Every `Function` is one."""

    section: CodeSection

    @property
    def name(self) -> str: ...

    def analyse(self) -> Analysis: ...

    def to_dict(self) -> dict[str, Any]: ...
