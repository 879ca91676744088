"""The rules by which a name picks functions."""

from collections.abc import Collection, Sequence

from sassview.binary import gpus, names
from sassview.binary.architecture import Architecture
from sassview.binary.entry import Kind
from sassview.errors import SelectionError
from sassview.model.function import Function
from sassview.toolchain import shell

_SHOWN_CANDIDATES = 20


def by_name(functions: Sequence[Function], text: str) -> list[Function]:
    """The exact mangled name; else the exact demangled one, with or without parameters; else a part."""
    if exact := [f for f in functions if f.name == text]:
        return exact
    folded = text.casefold()
    partial = [f for f in functions if folded in f.demangled.casefold() or folded in f.name.casefold()]
    return [f for f in partial if text in _spellings(f.demangled)] or partial


def _spellings(demangled: str) -> tuple[str, ...]:
    bare = names.without_signature(demangled)
    return demangled, bare, demangled[demangled.find(bare) :]


def newest(functions: Sequence[Function]) -> list[Function]:
    """Of each name, only the builds for its newest architecture."""
    best: dict[str, Architecture] = {}
    for section in (function.section for function in functions):
        best[section.name] = max(best.get(section.name, section.arch), section.arch)
    return [function for function in functions if function.section.arch == best[function.name]]


def _flags_for(function: Function) -> str:
    if function.index is None:
        return shell.join(["--cubin", function.cubin, "-f", function.name])
    flags = shell.join(["--cubin", function.cubin, "--index", function.index])
    return f"{flags}  # {names.shorten(function.demangled, 100)}"


def only(functions: Sequence[Function], *, named: bool) -> Function:
    """The one function that is meant; an error that lists the candidates if there are several."""
    candidates = newest(functions)
    if not named:
        candidates = [function for function in candidates if function.kind == "kernel"] or candidates
    if len(candidates) == 1:
        return candidates[0]
    lines = [f"  {_flags_for(function)}" for function in candidates[:_SHOWN_CANDIDATES]]
    if len(candidates) > len(lines):
        lines.append(f"  and {len(candidates) - len(lines):,} more; `sassview list` shows them all")
    raise SelectionError(
        f"{len(candidates):,} functions match. Choose one with -f NAME, or with:\n"
        + "\n".join(map(names.printable, lines))
    )


def preselected(functions: Sequence[Function]) -> Function:
    """What to show first: a kernel large enough to be interesting, and quick to load."""
    return max(
        functions,
        key=lambda f: (
            is_worth_reading(f),
            f.kind == "kernel",
            f.code_bytes <= 64 << 10,
            min(f.code_bytes, 8 << 10),
            f.registers or 0,
        ),
    )


def is_worth_reading(function: Function) -> bool:
    return function.kind == "kernel" and 300 <= function.instructions <= 8000


def successor(old: Function, functions: Sequence[Function]) -> Function | None:
    """The same function in a later build, in which its parameters or its cubin's number may differ."""
    name = names.without_signature(old.demangled)
    return max(
        (f for f in functions if name in f.demangled and names.without_signature(f.demangled) == name),
        key=lambda f: (
            f.member == old.member,
            f.demangled == old.demangled,
            f.arch == old.arch,
            f.cubin == old.cubin,
        ),
        default=None,
    )


def build_for(builds: Collection[Architecture], gpu: Architecture | None) -> Architecture | None:
    """Among several architectures, the one that the driver would load on this GPU."""
    if gpu is None or len(builds) < 2:
        return None
    native = (built for built in builds if gpus.runs(Kind.CUBIN, built, gpu.sm) is gpus.Support.NATIVE)
    return max(native, default=None)
