"""Runs nvdisasm's own analyses beside ours."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

from sassview.analysis.verify import agreement
from sassview.analysis.verify.agreement import Disagreement, Tally
from sassview.errors import SassviewError, ToolError
from sassview.model import batches
from sassview.model.function import Function
from sassview.sass.listing import Listing, Location
from sassview.sass.text import reference
from sassview.toolchain import locate, nvdisasm


def _references(functions: Sequence[Function]) -> tuple[dict[str, bytes], dict[str, dict[int, set[int]]]]:
    """From the first nvdisasm that gives life ranges: each does so only for its own ELF ABI."""
    unit, disassembler = functions[0].unit, functions[0].disassembler
    sections, refusals = [function.section for function in functions], []
    tools = locate.disassemblers(unit.entry.arch.sm, unit.new_abi)
    for tool in sorted(tools, key=lambda tool: (tool.version >= (13,)) != unit.new_abi):
        try:
            ranges = disassembler.raw_output(tool, ["-c", "-novliw", "-lrm", "narrow"], sections)
            graph = disassembler.raw_output(tool, ["-novliw", "-bbcfg", "-poff"], sections)
        except nvdisasm.RefusedError as error:
            refusals.append(error.reason)
        else:
            return nvdisasm.sections(ranges), reference.successors(graph.decode(errors="replace"))
    remedy = (
        "" if unit.new_abi or len(refusals) > 1 else " `sassview doctor --install-cuda12` gets one that does."
    )
    raise nvdisasm.RefusedError(refusals[0], f"It gives no life ranges here.{remedy}")


def _lacks_jump_targets(listing: Listing) -> bool:
    """CUDA 11 records them as zero for sm_90, which nvdisasm takes for the start of the section."""
    return any(target.startswith(".text.") for each in set(listing.instructions) for target in each.targets)


def _lines_as_printed(listing: Listing, whole: Listing) -> list[tuple[Location, ...]]:
    """nvdisasm prints no line that repeats the last, be that of another call or of the function before."""
    found: list[tuple[Location, ...]] = []
    for _, run in groupby(listing.sources, lambda chain: chain[:1]):
        chains = list(run)
        found += [chains[0] if found or whole.sources[0] else ()] * len(chains)
    return found


def other_texts(ours: Listing, whole: Listing) -> Iterator[Disagreement]:
    """The rows in which the text or the source lines that we have read ourselves are not nvdisasm's own."""

    def words(listing: Listing, lines: Sequence[tuple[Location, ...]], row: int) -> list[str]:
        own = listing.instructions[row : row + 1]
        return [
            *listing.labels_by_row.get(row, ()),
            *(text for each in own for text in (each.text, *each.targets)),
            *(f"{each.file}:{each.line}" for chain in lines[row : row + 1] for each in chain),
        ]

    printed = _lines_as_printed(ours, whole)
    for row, address in enumerate(ours.addresses):
        if (own := words(ours, printed, row)) != (other := words(whole, whole.sources, row)):
            yield Disagreement(address, ours.instructions[row].text, "text", own, other)


def compare(functions: Sequence[Function]) -> Iterator[tuple[Function, Tally | str]]:
    """For functions of one cubin: each one's comparison, or the reason that there is none."""
    try:
        ranges, graphs = _references(functions)
        batches.prepare(functions)
        wholes = functions[0].disassembler.whole_listings([each.section for each in functions])
    except SassviewError as error:
        # One function, such as a kernel with 255 registers, can make nvdisasm refuse a whole run.
        divisible = isinstance(error, nvdisasm.RefusedError) and "flow analysis is disabled" not in str(error)
        if divisible and len(functions) > 1:
            yield from compare(functions[: len(functions) // 2])
            yield from compare(functions[len(functions) // 2 :])
        else:
            yield from ((function, str(error)) for function in functions)
        return
    for function in functions:
        try:
            analysis = function.analyse()
            marks = reference.life_ranges(ranges.get(function.name, b"").decode(errors="replace"))
            if not marks or function.name not in graphs:
                raise ToolError("nvdisasm printed no life ranges or no graph for it.")
            if _lacks_jump_targets(analysis.listing):
                raise ToolError(
                    "The cubin omits a jump table's targets, so nvdisasm's graph is no reference."
                )
        except SassviewError as error:
            yield function, str(error)
        else:
            tally = agreement.compare(
                analysis.listing, analysis.flow, analysis.life_ranges, marks, graphs[function.name]
            )
            if whole := wholes.get(function.section):
                tally.disagreements += other_texts(analysis.listing, whole)
            yield function, tally


def tallies(functions: list[Function], _: None) -> list[dict[str, Any] | str]:
    """`compare` in plain values, which can leave a worker process."""
    return [
        result
        if isinstance(result, str)
        else vars(result)
        | {
            "faults": {str(rule): rows for rule, rows in result.faults.items()},
            "alone": {str(rule): rows for rule, rows in result.alone.items()},
            "disagreements": list(map(asdict, result.disagreements)),
        }
        for _, result in compare(functions)
    ]
