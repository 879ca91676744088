"""Holds functions to budgets, and to an older build."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from sassview.binary import names
from sassview.binary.entry import Problem
from sassview.errors import InputError, SelectionError, ToolError
from sassview.features.budgets.budgets import FIGURES, Budget
from sassview.features.budgets.judged import Judged
from sassview.features.budgets.reach import CallGraphs, Reach
from sassview.features.search import grep
from sassview.features.search.query import Counts
from sassview.model import batches, selection
from sassview.model.binary import Binary
from sassview.model.estimates import occupancy
from sassview.model.function import Function
from sassview.model.scenario import binding
from sassview.model.scenario.launch import Launch
from sassview.model.scenario.scenario import Assumptions, Recording

# Not size, which almost any edit moves.
COMPARED = ("registers", "stack", "shared", "spills")
_OF_CODE = {"spills", "loop_cycles", "bank_conflicts"}  # each callee is held to these too
_WITH_CALLEES = "registers", "stack", "shared"  # the linker adds the callees' to these
_UNLINKED_CALLS = "CALL.ABS", "JCAL"
_SHARED_ACCESSES = "LDS", "STS", "LDSM", "ATOMS", "LDGSTS", "UTMALDG", "UBLKCP"


class Violation(NamedTuple):
    """One rule that one function breaks, or cannot be shown to keep."""

    function: Function
    rule: str
    limit: float | str | None  # an opcode, for `require` and `forbid`; None where the baseline's is unknown
    value: float | None  # None where it is unknown
    reason: str | None = None
    launch: Launch | None = None  # that an estimate was made for


def _named(functions: list[Function], pattern: str) -> list[Function]:
    # A star may also be a pointer in a signature, so the rules of -f come first.
    if (found := selection.by_name(functions, pattern)) or "*" not in pattern:
        return found
    wildcards = pattern.replace("[", "[[]")
    return [
        function
        for function in functions
        if any(
            fnmatchcase(name, wildcards)
            for name in (function.name, function.demangled, names.without_signature(function.demangled))
        )
    ]


def _subjects(binary: Binary, budget: Budget, chosen: Sequence[Function]) -> set[Function]:
    """A pattern must match in the file, even if the user has narrowed this run to other functions."""
    subjects: set[Function] = set()
    for arch in budget.arch or (None,):
        try:
            found = binary.functions(arch=arch) if arch or budget.function else list(chosen)
        except SelectionError as error:
            raise SelectionError(f"{budget.origin}: {error}") from error
        found = _named(found, budget.function) if budget.function else found
        found = [function for function in found if budget.kind in (None, function.kind)]
        what = "function"
        if (budget.min_occupancy or budget.no_hazards or "microseconds" in budget.most) and not any(
            function.kind == "kernel" for function in found
        ):
            found, what = [], "kernel"
        # Otherwise the function may be in the part that could not be read, which fails the run anyway.
        if not found and not binary.problems:
            wanted = f" matches {budget.function!r}" if budget.function else " matches"
            raise SelectionError(
                f"{budget.origin}: no {budget.kind or what}{wanted}{f' for {arch}' if arch else ''}. "
                "`sassview list` shows what there is."
            )
        subjects.update(found)
    return subjects.intersection(chosen)


def assign(
    binary: Binary, budgets: Sequence[Budget], chosen: Sequence[Function]
) -> dict[Function, list[Budget]]:
    """Every budget that matches applies."""
    assigned = defaultdict[Function, list[Budget]](list)
    for budget in budgets:
        for function in _subjects(binary, budget, chosen):
            assigned[function].append(budget)
    return dict(assigned)


def _unknown(function: Function, name: str) -> str:
    if not function.unit.is_cubin:
        return "Text does not record it. Check the binary."
    if name == "spills":
        return "It uses local memory, and its compiler does not mark spills."
    if name == "stack" and not function.section.code.damage:
        return "Recursion or alloca leaves the stack's size open."
    if function.kind != "kernel":
        return "Only its kernel records that. Use --kernels."
    return function.section.damaged_records


def _figure(function: Function, name: str, counts: Counts) -> Judged:
    calls = not function.unit.linked and any(function in counts.get(call, ()) for call in _UNLINKED_CALLS)
    if name in _WITH_CALLEES and calls:
        return Judged(None, "Until it is linked, its figures leave out its callees. Check the linked binary.")
    if (value := FIGURES[name].of(function)) is None:
        return Judged(None, _unknown(function, name))
    if name == "shared" and (triton := function.section.triton):
        return Judged(value + triton.shared, "With the dynamic bytes of Triton's metadata.")
    if name == "size" and not function.unit.is_cubin and function.analyse().is_cut_short:
        return Judged(None, "The text stops in the middle of the code.")
    return Judged(value)


def _measured(function: Function, name: str, budget: Budget, counts: Counts) -> Judged:
    if name in FIGURES:
        return _figure(function, name, counts)
    from sassview.features.budgets import conflicts, launch_time
    from sassview.model.estimates import cycle_bounds

    # No gate reads a profile's counts, so only its launch is taken.
    recording = Recording(function.recorder.recorded_launch(function)) if function.recorder else None
    study = function.study(_typed(function, budget), Assumptions(budget.warps), recording)
    if name == "microseconds":
        return launch_time.microseconds(study, budget.most[name])
    if name == "bank_conflicts":
        return conflicts.most(study, int(budget.most[name]))
    return Judged(*cycle_bounds.longest_iteration(study, int(budget.most[name])))


def _typed(function: Function, budget: Budget) -> Launch:
    return binding.fitted(function.analyse(), budget.launch) if budget.launch.parameters else budget.launch


def _refuse_stray_parameters(functions: Sequence[Function], assigned: dict[Function, list[Budget]]) -> None:
    """A parameter goes to each function that can take it. One that none can take is a mistake."""
    for parameter in {each: None for f in functions for b in assigned[f] for each in b.launch.parameters}:
        refusals = (binding.refusal(each.analyse(), parameter) for each in functions)
        if (first := next(refusals)) and all(refusals):
            raise first


def _has_dynamic_shared(function: Function, counts: Counts) -> bool:
    if not function.section.own_shared:
        return any(function in counts.get(each, ()) for each in _SHARED_ACCESSES)
    from sassview.features.budgets import dynamic_shared

    return dynamic_shared.lies_past_static(function.study())


def _occupancy(function: Function, budget: Budget, counts: Counts) -> Judged:
    section, launch = function.section, function.launch(budget.launch)
    if launch.block.origin.is_guess:
        raise SelectionError(
            f"{budget.origin}: a least occupancy needs a block size, and the file has none for "
            f"{names.printable(names.shorten(function.demangled, 60))}. Give both."
        )
    registers = _figure(function, "registers", counts)
    if section.resources is None or not registers.value:
        return Judged(None, registers.reason or section.damaged_records)
    used, block = section.resources, launch.threads
    if used.required_threads not in (None, block) or block > (used.max_threads or block):
        return Judged(0.0, "Its launch bounds refuse that block.")
    found, guessed = occupancy.of(section, launch), launch.dynamic_shared.origin.is_guess
    if guessed and found.occupancy >= (budget.min_occupancy or 0) and _has_dynamic_shared(function, counts):
        return Judged(None, "It uses dynamic shared memory, whose size only the launch tells. Give that.")
    return Judged(found.occupancy)


def _over_budget(function: Function, reach: Reach, budget: Budget, counts: Counts) -> Iterator[Violation]:
    for name, limit in budget.most.items():
        if name == "microseconds" and function.kind != "kernel":
            continue
        code = (function, *reach.callees) if name in _OF_CODE else (function,)
        judged = {each: _measured(each, name, budget, counts) for each in code}
        own = judged[function].value
        if name in _OF_CODE and reach.missing and own is not None and own <= limit:
            judged[function] = Judged(None, reach.missing)
        for each, (value, reason) in judged.items():
            if value is None or value > limit:
                launch = None if name in FIGURES else each.launch(_typed(each, budget))
                yield Violation(each, f"max_{name}", limit, value, reason or None, launch)
    if budget.min_occupancy and function.kind == "kernel":
        share, reason = _occupancy(function, budget, counts)
        if share is None or share < budget.min_occupancy:
            launch = function.launch(budget.launch)
            yield Violation(function, "min_occupancy", budget.min_occupancy, share, reason or None, launch)
    if budget.no_hazards and function.kind == "kernel":
        from sassview.features.budgets import hazards

        (found, reason), ran = hazards.count(function, function.launch(_typed(function, budget)))
        if found != 0:
            yield Violation(function, "no_hazards", 0, found, reason, ran)


def _wrong_opcodes(function: Function, reach: Reach, budget: Budget, counts: Counts) -> Iterator[Violation]:
    code = function, *reach.callees
    for pattern in map(str, budget.require):
        if not any(each in counts[pattern] for each in code):
            yield Violation(function, "require", pattern, None if reach.missing else 0, reach.missing or None)
    for pattern in map(str, budget.forbid):
        found = [
            Violation(each, "forbid", pattern, counts[pattern][each])
            for each in code
            if each in counts[pattern]
        ]
        yield from found or [Violation(function, "forbid", pattern, None, reach.missing)] * bool(
            reach.missing
        )


def _regressions(
    old: Function, new: Function, compared: Sequence[str], counts: Counts
) -> Iterator[Violation]:
    for name in compared:
        value, reason = _figure(new, name, counts)
        if value == 0:  # nothing is less, even if the old figure is unknown
            continue
        limit, why = _figure(old, name, counts)
        if value is None or limit is None or value > limit:
            said = f"In the baseline: {why}" if value is not None and limit is None else reason
            yield Violation(new, f"baseline_{name}", limit, value, said or None)


def _spills_of_callees(
    reach: Reach, partners: dict[Function, Function], counts: Counts
) -> Iterator[Violation]:
    """A callee that is new adds all of its spills to its caller's."""
    for callee in reach.callees:
        if callee in partners:
            yield from _regressions(partners[callee], callee, ["spills"], counts)
        elif (spills := _figure(callee, "spills", counts)).value != 0:
            yield Violation(callee, "baseline_spills", 0, spills.value, spills.reason or "It is new.")


def _searches(
    functions: Sequence[Function],
    assigned: dict[Function, list[Budget]],
    reaches: dict[Function, Reach],
    partners: dict[Function, Function],
) -> dict[str, list[Function]]:
    """The functions in which each opcode has to be counted."""
    wanted = defaultdict[str, dict[Function, None]](dict)
    for function in functions:
        for budget in assigned.get(function, ()):
            for pattern in (*budget.require, *budget.forbid):
                wanted[str(pattern)] |= dict.fromkeys((function, *reaches[function].callees))
            section = function.section
            if (
                budget.min_occupancy
                and budget.launch.dynamic_shared.origin.is_guess
                and not section.own_shared
            ):
                for opcode in _SHARED_ACCESSES:
                    wanted[opcode][function] = None
        for each in filter(None, (function, partners.get(function))):
            for call in () if each.unit.linked else _UNLINKED_CALLS:
                wanted[call][each] = None
    return {opcode: list(subjects) for opcode, subjects in wanted.items()}


def check(
    binary: Binary,
    functions: Sequence[Function],
    assigned: dict[Function, list[Budget]],
    partners: dict[Function, Function],
    compared: Sequence[str] = COMPARED,
    progress: grep.Progress = lambda share: None,
) -> Iterator[Violation | Problem]:
    """`partners` has each function's older build.

    Code is disassembled only where the tables and the index of opcodes cannot answer.
    """
    graphs, reaches = CallGraphs(binary), dict.fromkeys(functions, Reach([]))
    for function in functions:
        budgets = assigned.get(function, ())
        if any(each.require or each.forbid or _OF_CODE & each.most.keys() for each in budgets) or (
            function in partners and "spills" in compared
        ):
            try:
                reaches[function] = graphs.reach(function)
            except (InputError, ToolError) as error:
                yield Problem(function.cubin, str(error))
    counts, unread = dict[str, dict[Function, int]](), set[str]()
    for opcode, subjects in _searches(functions, assigned, reaches, partners).items():
        found = grep.count(subjects, [opcode], progress)
        counts.update(found.counts)
        unread.update(problem.cubin for problem in found.problems)
        yield from found.problems
    estimated = [
        f
        for f in functions
        if any(b.no_hazards or b.most.keys() - FIGURES.keys() for b in assigned.get(f, ()))
    ]
    batches.fetch(estimated)
    _refuse_stray_parameters(estimated, assigned)
    for function in functions:
        reach = reaches[function]
        try:
            for budget in assigned.get(function, ()):
                yield from _over_budget(function, reach, budget, counts)
                for violation in _wrong_opcodes(function, reach, budget, counts):
                    # That an opcode is missing is not known where the code could not be read.
                    yield from [violation] if violation.value or function.cubin not in unread else ()
            if function in partners:
                yield from _regressions(partners[function], function, compared, counts)
                yield from _spills_of_callees(reach, partners, counts) if "spills" in compared else ()
        except (InputError, ToolError) as error:
            yield Problem(function.cubin, str(error))
