"""Read NVIDIA SASS with its register life ranges and control flow. docs/python.md has the API."""

from sassview.errors import SassviewError
from sassview.version import VERSION

TYPE_CHECKING = False  # importing typing would delay the program's handling of Ctrl-C
if TYPE_CHECKING:
    from sassview.analysis.crash.cause import Cause
    from sassview.features.search.grep import grep
    from sassview.model.api import open, register_names
    from sassview.model.binary import Binary
    from sassview.model.emulation.arrays import TensorMap
    from sassview.model.emulation.result import Emulation, Hazard
    from sassview.model.estimate import Estimate
    from sassview.model.findings.finding import Finding
    from sassview.model.function import Function

__version__ = VERSION
__all__ = [
    "Binary",
    "Cause",
    "Emulation",
    "Estimate",
    "Finding",
    "Function",
    "Hazard",
    "SassviewError",
    "TensorMap",
    "grep",
    "open",
    "register_names",
]
_MODULES = {
    "grep": "features.search.grep",
    "Cause": "analysis.crash.cause",
    "Estimate": "model.estimate",
    "Finding": "model.findings.finding",
    "TensorMap": "model.emulation.arrays",
    **dict.fromkeys(("Emulation", "Hazard"), "model.emulation.result"),
}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `sassview --help` does not wait for the analyses.
    if name in __all__:
        import importlib

        return getattr(importlib.import_module(f"sassview.{_MODULES.get(name, 'model.api')}"), name)
    raise AttributeError(f"module 'sassview' has no attribute {name!r}")
