"""A stack that a recursion has used up."""

from collections.abc import Sequence

from sassview.analysis.crash import terms
from sassview.analysis.crash.cause import Cause, Kind
from sassview.analysis.flow import control_flow
from sassview.binary import names
from sassview.binary.cubin import call_graph
from sassview.model.analysis import Analysis
from sassview.model.causes import spelling
from sassview.model.causes.evidence import Evidence
from sassview.sass import registers

_DEFAULT_STACK, _MOST_FRAMES = 1024, 256
_FIX = "Bound the depth and raise cudaLimitStackSize to suit it, or turn the recursion into a loop."


def _frame(analysis: Analysis, rows: Sequence[int]) -> int | None:
    """The most bytes by which one of these rows lowers the stack pointer."""
    code = map(analysis.listing.instructions.__getitem__, rows)
    sums = (each.meaning.value_of(1) for each in code if each.writes & each.reads & registers.STACK_POINTER)
    steps = (own.number for each in sums if each for own in each.nodes())
    return max([0, *(-terms.signed(each, 32) for each in steps if each)]) or None


def _title(symbol: str) -> str:
    return names.shorten(names.without_signature(names.demangle(symbol.rpartition("$")[2])), 40)


def _of_subroutines(analysis: Analysis, row: int) -> tuple[dict[str, int | None], list[int]]:
    """The routines of the cycle that the row lies in or under, each with its frame, and their calls."""
    flow = analysis.flow
    entries = [each.entry for each in flow.routines]
    called = [
        [entries.index(to) for block, to in flow.calls.items() if block in each.blocks]
        for each in flow.routines
    ]
    reach = [set().union(*(control_flow.reachable(to, called) for to in own)) for own in called]
    here = {at for at, each in enumerate(flow.routines) if flow.block_at(row) in each.blocks}
    cycle = [at for at in range(len(entries)) if at in reach[at] and here & reach[at]]
    frames = {
        _title(each.name): _frame(
            analysis, [own for block in sorted(each.blocks) for own in flow.blocks[block]]
        )
        for each in map(flow.routines.__getitem__, cycle)
    }
    inside = [block for block, to in flow.calls.items() if entries.index(to) in cycle]
    return frames, [flow.blocks[b][-1] for b in inside if any(b in flow.routines[at].blocks for at in cycle)]


def _of_functions(analysis: Analysis) -> tuple[dict[str, int | None], list[int]]:
    """The same where each function has its own code, as with -G and -rdc."""
    section, code = analysis.section, analysis.listing.instructions
    graph = (call_graph.callees(section.unit.cubin()) if section.unit.is_cubin else None) or {}

    def below(name: str) -> set[str]:
        found = list(graph.get(name, ()))
        for each in found:
            found += graph.get(each, set()).difference(found)
        return set(found)

    cycle = [each for each in graph if each in below(each) and section.name in below(each)]
    if not cycle and any(section.name in code[row].targets for row in analysis.flow.abi_calls):
        cycle = [section.name]
    frames = {
        each.name: each.resources.frame if each.resources else None
        for each in section.unit.sections
        if each.name in cycle
    } | ({section.name: _frame(analysis, range(len(code)))} if section.name in cycle else {})
    calls = [row for row in analysis.flow.abi_calls if set(code[row].targets) & set(cycle)]
    return {_title(name): each for name, each in frames.items()}, calls


def find(evidence: Evidence) -> Cause | None:
    """None unless the row lies in a recursion."""
    frames, calls = _of_subroutines(evidence.analysis, evidence.row)
    if not frames:
        frames, calls = _of_functions(evidence.analysis)
    if not frames:
        return None
    sizes, depth = list(frames.values()), len(evidence.frames) - 1
    who = f"{spelling.listed(list(frames))} call{' each other' if sizes[1:] else 's itself'}"
    each = (
        "an unknown number of"
        if None in sizes
        else spelling.listed([f"{own:,}" for own in dict.fromkeys(sizes)])
    )
    message = f"{who} until the stack overflows, with {each} bytes for each level."
    details = [
        f"The thread is {'at least ' * (evidence.is_log or depth >= _MOST_FRAMES)}{depth:,} calls deep."
        * (depth > 2)
    ]
    if None not in sizes:
        fits = _DEFAULT_STACK * len(sizes) // sum(filter(None, sizes))
        details.append(f"The default stack of {_DEFAULT_STACK:,} bytes holds about {fits:,} levels.")
    return evidence.cause(Kind.RECURSION, message, _FIX, (*calls, evidence.row), details)
