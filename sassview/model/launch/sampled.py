"""Counts a study's launch by running a sample of it, and finds what that count has had to assume."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from sassview.analysis.emulation.setup import Buffer, StoppedError
from sassview.analysis.launch import counting
from sassview.analysis.launch import slice as slices
from sassview.analysis.launch.code import DEEPEST, Code
from sassview.analysis.launch.counting import Counted
from sassview.analysis.launch.data import Data
from sassview.analysis.launch.hardware import Hardware
from sassview.analysis.launch.plan import Plan
from sassview.analysis.launch.shape import Shape
from sassview.analysis.launch.slice import Goal
from sassview.analysis.launch.walker import EndlessError, Subject
from sassview.binary import names
from sassview.errors import SassviewError
from sassview.model.analysis import Analysis
from sassview.model.emulation import loading
from sassview.model.emulation.module import Module
from sassview.model.emulation.parameters import Parameters
from sassview.model.launch.arguments import Arguments
from sassview.model.scenario.launch import Launch
from sassview.sass.instruction import Instruction
from sassview.sass.semantics.effects import Space
from sassview.sass.semantics.types import Type

_LISTED = 6
_LARGE = 0x1FFFFF11  # it lets every thread past a check of bounds, and so do its powers in 32 bits
_DECIDES = {Goal.TRIPS: "how often a loop runs", Goal.ADDRESS: "which addresses are used"}


class UnknownError(SassviewError):
    """The launch may well run, but its time cannot be told."""


@dataclass(frozen=True)
class Sampled:
    """`other` is the count for other values in the arrays that were not given, where those matter."""

    counted: Counted
    other: Counted | None
    numbers: tuple[str, ...]  # the parameters that were not given, and that decide which threads work
    arrays: tuple[str, ...]  # those that were not given, and whose values decide something
    given_arrays: tuple[str, ...]  # likewise, of those that were


def listed(items: tuple[str, ...]) -> str:
    own = [*items[:_LISTED], *[f"{len(items) - _LISTED:,} more"] * (len(items) > _LISTED)]
    return names.printable(" and ".join(filter(None, [", ".join(own[:-1]), own[-1]])))


def code_of(analysis: Analysis) -> Code:
    if any(each.depth > DEEPEST for each in analysis.flow.loops):
        raise UnknownError(f"Its loops are nested more than {DEEPEST} deep.")
    assert analysis.scoreboards
    own = analysis.listing, analysis.flow, analysis.scoreboards, analysis.loops, analysis.slow_blocks
    return analysis.remember(Code, lambda: Code(analysis.section.name, *own))


def _plan(module: Module, name: str) -> Plan | None:
    if module.listing(name) is None:
        return None
    analysis = module.analysis(name)
    return analysis.remember(Plan, lambda: Plan(code_of(analysis)))


def _lacking(plan: Plan, parameters: Parameters, goal: Goal, rows: Container[int] | None) -> tuple[str, ...]:
    """The assumed numbers that such values come from, in the rows that have run, or else in all."""
    words = slices.constants(plan.code, plan.by_goal[goal]) if parameters.names else {}
    ran = (each for row, own in words.items() if rows is None or row in rows for each in own)
    places = sorted({at - (parameters.base or 0) + byte for at in ran for byte in range(4)})
    return tuple(dict.fromkeys(parameters.names[at] for at in places if at in parameters.names))


def _asking(lacking: tuple[str, ...], what: str) -> UnknownError:
    give = "decides {}. Give its value" if len(lacking) == 1 else "decide {}. Give their values"
    return UnknownError(f"{listed(lacking)} {give.format(what)}.")


def _refuse_lacking(plan: Plan, parameters: Parameters, rows: Container[int] | None) -> None:
    lacking = {goal: _lacking(plan, parameters, goal, rows) for goal in _DECIDES}
    if own := tuple(dict.fromkeys(name for each in lacking.values() for name in each)):
        what = " and ".join(_DECIDES[goal] for goal, each in lacking.items() if each)
        raise _asking(own, what)


def _leaves_work_out(plan: Plan, counted: Counted) -> bool:
    """Whether a loop or an access never ran. A number that was assumed may then be a flag, and no bound."""
    code, work = plan.code, counted.work
    return any(
        (not work["executed"][row] and number in code.flow.innermost_loop)
        or (not work["requests"][row] and _reaches_memory(code.listing.instructions[row]))
        for number, block in enumerate(code.flow.blocks)
        if number not in code.slow
        for row in block
    )


def _reaches_memory(instruction: Instruction) -> bool:
    return instruction.moves_data and not {Space.GLOBAL, Space.GENERIC}.isdisjoint(instruction.spaces)


def _refuse_arrays(plan: Plan, read: Mapping[int, set[Buffer]], given: Container[Buffer]) -> None:
    """Integers that end a loop, such as the starts of a sparse matrix's rows, cannot be made up."""
    bounds = _buffers(own for row, own in read.items() if own and row in plan.by_goal[Goal.TRIPS].rows)
    integers = {each for each in bounds if not (isinstance(each.holds, Type) and each.holds.is_float)}
    if own := _names({each for each in integers if each not in given}):
        raise UnknownError(
            f"The values in {listed(own)} decide how often a loop runs. Give them as a .npy file."
        )


def _refuse_early(subject: Subject, plan: Plan, parameters: Parameters, given: Container[Buffer]) -> None:
    """Values that were made up can keep a loop running for the whole budget."""
    trace = counting.glimpse(subject)
    ran = {row for rows in {rows for rows, _ in trace.visits} for row in rows}
    if _lacking(plan, parameters, Goal.TRIPS, ran):
        _refuse_lacking(plan, parameters, None)
    _refuse_lacking(plan, parameters, ran)
    _refuse_arrays(plan, trace.read, given)


def _buffers(read: Iterable[set[Buffer]]) -> set[Buffer]:
    return {each for own in read for each in own if each.size is None}


def _names(buffers: set[Buffer]) -> tuple[str, ...]:
    return tuple(sorted(each.name for each in buffers))


def _count(subject: Subject, gpu: Hardware, shape: Shape, analysis: Analysis) -> Counted:
    try:
        return counting.count(subject, gpu, shape)
    except EndlessError as error:
        inside = 0 < error.row < len(analysis.listing)
        loop = f"The loop at {analysis.listing.place(error.row)}" if inside else "The code"
        raise UnknownError(
            f"{loop} runs for too long to be followed, and no counter tells when it ends."
        ) from error
    except StoppedError as error:
        raise UnknownError(str(error)) from error


def of(analysis: Analysis, launch: Launch, gpu: Hardware, shape: Shape) -> Sampled:
    """Raises `UnknownError` where what was not given would decide the count."""
    if analysis.section.unit.symbol_table is None:
        raise UnknownError("This file has only the instructions. Open the binary itself.")
    module, parameters, arguments = Module(analysis), Parameters(analysis), Arguments()
    parameters.take_typed(launch, arguments.load)
    parameters.assume_the_rest(max(_LARGE, shape.blocks * shape.threads))
    setup, plan = loading.setup(module, launch, parameters), _plan(module, analysis.section.name)
    assert plan
    subject = Subject(setup, partial(_plan, module), Data(arguments.given), shape.resident)
    if plan.code.flow.loops:
        _refuse_early(subject, plan, parameters, arguments.given)
    try:
        counted = _count(subject, gpu, shape, analysis)
    except UnknownError:
        _refuse_lacking(plan, parameters, None)
        raise
    ran = set(counted.work["executed"].nonzero()[0].tolist())
    _refuse_lacking(plan, parameters, ran)
    _refuse_arrays(plan, counted.read, arguments.given)
    read = _buffers(counted.read.values())
    assumed = read - arguments.given.keys()
    numbers, other = _lacking(plan, parameters, Goal.PATH, ran), None
    if numbers and _leaves_work_out(plan, counted):
        raise _asking(numbers, "which code runs")
    if assumed:
        try:
            other = _count(replace(subject, data=Data(arguments.given, other=True)), gpu, shape, analysis)
        except UnknownError as error:
            own = _names(assumed)
            raise UnknownError(
                f"With some values in {listed(own)} it may never end. Give them as a .npy file."
            ) from error
    return Sampled(
        counted,
        other,
        numbers,
        _names(assumed),
        _names(read - assumed),
    )
