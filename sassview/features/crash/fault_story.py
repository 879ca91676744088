"""Tells how a fault came about, for `crash` and the window alike."""

from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from sassview.analysis.crash import forms
from sassview.analysis.crash.chain import Chain, Step, is_generic, space_of
from sassview.analysis.crash.culprit import NEAR_NULL
from sassview.analysis.crash.forms import Form
from sassview.analysis.crash.snapshot import Frame, Snapshot
from sassview.features.crash.annotations import values_text
from sassview.model import parameters
from sassview.model.analysis import Analysis
from sassview.model.scenario import binding
from sassview.sass import registers
from sassview.sass.semantics import text
from sassview.sass.semantics.entry import Action
from sassview.sass.semantics.tree import Op

_FARTHEST_FROM_POINTER = 1 << 44
_NO_EXCEPTION = (
    "The GPU records no exception for this thread. It may have made the same access, "
    "and its result would then be wrong."
)


class Link(NamedTuple):
    """One instruction of the chain, its result, and where that comes from."""

    row: int
    result: str
    origin: str


class Story(NamedTuple):
    """What is known of a bad address."""

    address: int | None
    sentences: list[str]
    chain: list[Link]


def _words_read(analysis: Analysis) -> dict[int, list[parameters.Word]]:
    return analysis.remember(
        parameters.words_read, lambda: parameters.words_read(analysis.section, analysis.listing)
    )


def _origin(analysis: Analysis, row: int) -> str:
    instruction, known = analysis.listing.instructions[row], binding.parameter_names(analysis)
    for node in instruction.meaning.nodes():
        if node.op is Op.SPECIAL and node.detail in text.BUILT_IN:
            return text.BUILT_IN[node.detail]
    if instruction.moves_data:
        return "loaded from memory"
    words = _words_read(analysis).get(row, [])
    return parameters.words_text(
        words, lambda each: f"parameter {known[each.parameter or 0].removeprefix('param')}"
    )


def _link(analysis: Analysis, step: Step, lacks: Collection[str]) -> Link:
    result = values_text(analysis, step.row + 1, step.results, sum(1 << bit for bit in step.results))
    if (
        len(step.results) == 2
        and "64" in analysis.listing.instructions[step.row].modifiers
        and (pair := forms.shown(Form.ADDRESS, min(step.results), step.results))
    ):
        result = f"{pair.name} = {pair.text}"
    instruction, origin = analysis.listing.instructions[step.row], _origin(analysis, step.row)
    if not result and instruction.moves_data and space_of(instruction) in lacks:
        origin = "memory that the dump lacks"
    return Link(step.row, result or "unknown", origin)


def _pointers(analysis: Analysis, snapshot: Snapshot, chain: Sequence[Link]) -> dict[str, int]:
    """The parameters of eight bytes that the chain reads."""
    used, found = analysis.section.resources, {}
    read = {each.parameter for link in chain for each in _words_read(analysis).get(link.row, [])}
    for number, (name, parameter) in enumerate(
        zip(binding.parameter_names(analysis), used.parameters if used else (), strict=True)
    ):
        at = ((used.parameter_base if used else 0) or 0) + parameter.offset
        if number in read and parameter.size == 8 and {at, at + 4} <= snapshot.constants.keys():
            found[name.removeprefix("param")] = snapshot.constants[at + 4] << 32 | snapshot.constants[at]
    return found


def _global(address: int, mapped: Sequence[range], pointers: Mapping[str, int]) -> list[str]:
    said = []
    valid = {
        name: each
        for name, each in pointers.items()
        if not each or not mapped or any(each in part for part in mapped)
    }
    if (
        valid
        and abs(gap := address - valid[name := min(valid, key=lambda each: abs(address - valid[each]))])
        < _FARTHEST_FROM_POINTER
    ):
        way, null = "after" if gap >= 0 else "before", "" if valid[name] else ", which is null"
        said.append(f"That is {abs(gap):,} bytes {way} parameter {name}{null}.")
    elif address < NEAR_NULL:
        said.append("That is a null pointer, or a small offset from one.")
    if any(address in each for each in mapped):
        return [*said, "It lies in mapped memory."]
    if mapped and address >= NEAR_NULL:
        near = min(mapped, key=lambda each: min(abs(address - each.start), abs(address - each.stop)))
        where = (
            f"{address - near.stop:,} bytes past the end of"
            if address >= near.stop
            else f"{near.start - address:,} bytes before"
        )
        said.append(
            f"It is not mapped, and lies {where} the nearest allocated range, "
            f"{near.start:#x} to {near.stop:#x}."
        )
    return said


def _outside(analysis: Analysis, space: str) -> str:
    if space == "global":
        return "It is not mapped."
    if space == "local":
        return "That is outside the thread's local memory."
    own = (analysis.section.shared or 0) - analysis.section.reserved_shared
    return f"That is outside the block's shared memory. The kernel declares {own:,} bytes."


def _odd_loads(analysis: Analysis, snapshot: Snapshot, steps: Sequence[Step]) -> list[str]:
    """A loaded value in the chain that breaks the pattern of the other lanes."""
    said = []
    for row, results in (each for each in steps if analysis.listing.instructions[each.row].moves_data):
        for bit, number in results.items():
            if not snapshot.overwritten >> bit & 1 and snapshot.registers.get(bit) == number:
                lanes = snapshot.across(bit)
                if snapshot.lane in (odd := forms.odd_lanes(lanes)):
                    form, others = (
                        forms.form_at(analysis.listing, analysis.flow, row + 1, bit, snapshot.registers),
                        [n for lane, n in lanes.items() if lane not in odd],
                    )
                    own, low, high = (
                        forms.text(Form.HEX if form.is_pair else form, each)
                        for each in (number, min(others), max(others))
                    )
                    said.append(
                        f"The value {own}, loaded at {analysis.listing.place(row)}, is the odd one out: "
                        f"other lanes have {low} to {high}."
                    )
    return said


def stack(snapshot: Snapshot) -> list[tuple[Frame, int]]:
    """A recursion's frames are given once, with their number."""
    return [(frame, len(list(same))) for frame, same in groupby(snapshot.frames)]


def of(analysis: Analysis, snapshot: Snapshot, mapped: Sequence[range] = ()) -> Story:
    row = snapshot.fault_row
    if snapshot.bystander:
        return Story(None, [_NO_EXCEPTION], [])
    if row is None or not (instruction := analysis.listing.instructions[row]).moves_data:
        return Story(None, [], [])
    chain = Chain(analysis.listing, analysis.flow, analysis.life_ranges, snapshot)
    steps = [
        each for each in chain.steps() if each.results or each.row < row
    ]  # the others belong to a loop's next trip
    links, width = [_link(analysis, each, snapshot.lacks) for each in steps], instruction.access_bytes
    lost = snapshot.overwritten & instruction.reads & registers.GPR.mask
    if (found := chain.address(row)) is None:
        why = (
            f"{registers.summary(lost)} may have been overwritten since, and cannot be computed again"
            if lost
            else "a register could not be read"
        )
        return Story(None, [f"The address is unknown: {why}."], links)
    if chain.skipped():
        return Story(None, ["This thread's guard was false, so the fault is another thread's."], [])
    space, address = found
    unsorted = is_generic(instruction) and not snapshot.windows  # it may be shared or local
    verb = "reads" if instruction.entry.accesses[-1].action is Action.LOAD else "writes"
    said = [
        f"It {verb} {width} bytes at the "
        f"{'generic' if unsorted else space} address {forms.text(Form.ADDRESS, address)}."
    ]
    if address % width:
        said.append(f"It is misaligned by {address % width}.")
    exists = snapshot.exists(space, address)
    if space == "global":
        said += _global(address, mapped, _pointers(analysis, snapshot, links))
    if exists is False and (space != "global" or not (mapped or address < NEAR_NULL)):
        said.append(_outside(analysis, space))
    if exists and not address % width:
        said.append("So the fault is probably another thread's: the exception is the whole warp's.")
    explained = address % width or (space == "global" and address < NEAR_NULL)
    if exists is None and space in snapshot.lacks and not explained:
        said.append(f"The dump was made without {space} memory, so whether that address exists is unknown.")
    said += _odd_loads(analysis, snapshot, steps)
    if lost:
        said.append(
            f"{registers.summary(lost)} may have been overwritten since, so the address was computed again."
        )
    return Story(address, said, links)
