"""All the code that a function may run: its own, and that of its callees in other sections."""

from functools import lru_cache
from typing import NamedTuple

from sassview.binary import names
from sassview.binary.cubin import call_graph
from sassview.model.binary import Binary
from sassview.model.function import Function
from sassview.model.units.code_unit import CodeUnit
from sassview.sass.instruction import Flow

# The driver supplies these, and no change to a kernel changes them.
_RUNTIME = ("vprintf", "malloc", "free", "__assertfail", "__cuda_syscall", "cudaCDP2", "__cudaCDP2")


class Reach(NamedTuple):
    """`missing` says why there may be more."""

    callees: list[Function]
    missing: str = ""


class CallGraphs:
    """Finds the reach of a file's functions."""

    def __init__(self, binary: Binary) -> None:
        self._binary, self._graph = binary, lru_cache(maxsize=1)(self._read)

    def _read(self, unit: CodeUnit) -> tuple[dict[str, Function], dict[str, set[str]] | None]:
        functions = {each.name: each for each in self._binary.functions_in(unit)}
        if not unit.is_cubin:
            return functions, None
        if unit.linked and all(each.kind == "kernel" for each in functions.values()):
            return functions, {}  # which spares unpacking most cubins
        return functions, call_graph.callees(unit.cubin())

    def reach(self, function: Function) -> Reach:
        functions, graph = self._graph(function.unit)
        found, missing = [function], ""
        for caller in found:
            called = _from_code(caller, functions) if graph is None else graph.get(caller.name, ())
            for name in sorted(called):
                if name in functions:
                    found += [] if functions[name] in found else [functions[name]]
                elif not name:
                    missing = (
                        "It calls through a pointer, to code that may be elsewhere. Check the linked binary."
                    )
                elif not name.startswith(_RUNTIME) and not (function.unit.is_cubin and function.unit.linked):
                    callee = names.shorten(names.demangle(name), 60)
                    missing = f"It calls {callee}, which is not in this cubin. Check the linked binary."
        if not function.unit.is_cubin and any(each.analyse().is_cut_short for each in found):
            missing = "The text stops in the middle of the code. Save all of it, or check the binary."
        return Reach(found[1:], missing)


def _from_code(function: Function, functions: dict[str, Function]) -> set[str]:
    """Without a recorded graph, a call with no name may reach any device function."""
    analysis, found = function.analyse(), set[str]()
    for row in analysis.flow.abi_calls:
        call = analysis.listing.instructions[row]
        if call.flow is Flow.CALL and call.targets and not call.targets[0].startswith("0x"):
            found.update(call.targets)
        else:
            found.update(name for name, each in functions.items() if each.kind != "kernel")
    return found
