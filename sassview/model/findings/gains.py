"""What a finding's fix would gain: the launch is estimated again, with the fault removed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from sassview.analysis.flow import slow_paths
from sassview.analysis.launch import remedies
from sassview.analysis.launch.shape import Shape
from sassview.analysis.launch.work import Work
from sassview.model.findings import early_wait, feeding, off_the_stack, scalar_loads, serialised_products
from sassview.model.findings.finding import Finding
from sassview.model.launch.timed import AT_ROOF, Timed
from sassview.model.study import Study

_IN_FLIGHT, _IN_TWO_CHAINS = 6, 2  # loads for each that is in flight now; loops are unrolled 4 to 8 times
_AS_FLOATS = {"DADD": "FADD", "DMUL": "FMUL", "DFMA": "FFMA", "DSETP": "FSETP", "F2F": ""}
_OF_EXACT_DIVISION = "FCHK", "BSSY", "BSYNC", "BRA"
_WIDE = {"WIDE", "X"}
_REFINEMENTS = 3  # the FFMAs that an exact quotient takes beyond __fdividef's instructions
_NARROWER = 4  # times fewer instructions than a division of 64 bits


class _Case(NamedTuple):
    study: Study
    work: Work
    shape: Shape
    rows: Sequence[int]
    advice: str


def _approximate(case: _Case) -> Work:
    flow, code, gone = case.study.flow, case.study.listing.instructions, list[int]()
    for row in case.rows:
        block = flow.block_at(row)
        if slow_paths.is_rare_call(code[row]):
            before = [at for each in flow.predecessors[block] for at in flow.blocks[each]]
            after = [flow.blocks[each].start for each in flow.successors[block]]
            gone += [at for at in before + after if code[at].opcode in _OF_EXACT_DIVISION]
            gone += [at for at in before if code[at].opcode in ("FFMA", "DFMA")][-_REFINEMENTS:]
        elif routine := next((each for each in flow.routines if each.entry == flow.calls.get(block)), None):
            own = [at for each in sorted(routine.blocks) for at in flow.blocks[each]]
            gone += set(own).difference(own[::_NARROWER])
    return remedies.without(case.work, gone)


def _in_flight(case: _Case) -> Work:
    flow, factor = case.study.flow, _IN_TWO_CHAINS if early_wait.CHAIN in case.advice else _IN_FLIGHT
    loops = feeding.loops(flow, case.rows)
    return replace(case.work, in_flight={row: factor for each in loops for row in flow.rows_of(each)})


def _halved(case: _Case) -> Work:
    """What comes from beyond L1 is needed all the same."""
    rows = [row for row in case.rows if case.work["l2_sectors"][row] <= case.work["sectors"][row] / 2]
    return remedies.rewritten(case.work, dict.fromkeys(rows[1::2], ""))


def _renamed(case: _Case, names: dict[str, str]) -> Work:
    code = case.study.listing.instructions
    return remedies.rewritten(
        case.work, {row: names[code[row].opcode] for row in case.rows if code[row].opcode in names}
    )


def _as_floats(case: _Case) -> Work:
    """A float's literal fits in its instruction."""
    return remedies.without(_renamed(case, _AS_FLOATS), feeding.literals(case.study, set(case.rows)))


def _as_shared(case: _Case) -> Work:
    """An address in shared memory has 32 bits, and a constant part of it costs nothing."""
    code = case.study.listing.instructions
    wide = [
        row for row in feeding.addresses(case.study, case.rows) if _WIDE.intersection(code[row].modifiers)
    ]
    return remedies.without(_renamed(case, {"LD": "LDS", "ST": "STS", "ATOM": "ATOMS"}), wide)


_REMEDIES: dict[str, Callable[[_Case], Work | tuple[Work, Shape] | None]] = {
    "uncoalesced": lambda case: remedies.coalesced(case.work, case.rows),
    "bank-conflict": lambda case: remedies.conflict_free(case.work, case.rows),
    "divergent-constant": lambda case: remedies.out_of_constants(case.work, case.rows),
    "divergence": lambda case: remedies.regrouped(case.work, case.rows),
    "atomic-contention": lambda case: remedies.summed_in_blocks(case.work, case.rows, case.shape),
    "cas-loop": lambda case: remedies.rewritten(case.work, dict.fromkeys(case.rows, "REDG")),
    "small-grid": lambda case: remedies.spread(case.work, case.shape),
    "occupancy-step": lambda case: (case.work, replace(case.shape, room=case.shape.room + 1)),
    "spill-in-loop": lambda case: off_the_stack.without_spills(case.study, case.work, case.shape),
    "local-array-in-loop": lambda case: off_the_stack.without_arrays(case.study, case.work, case.shape),
    "parameter-copy": lambda case: off_the_stack.without_copy(case.study, case.work),
    "stray-fp64": _as_floats,
    "generic-access": _as_shared,
    "slow-division": _approximate,
    "scalar-loads": lambda case: remedies.widened(case.work, scalar_loads.groups(case.study, case.rows)),
    "early-wait": _in_flight,
    "exposed-latency": _in_flight,
    "serialised-wgmma": lambda case: remedies.without(
        case.work, [row for each in serialised_products.needless(case.study).values() for row in each]
    ),
    "idle-tensor": lambda case: remedies.without(case.work, case.rows),
    "saturated-pipe": _halved,
    "register-banks": lambda case: replace(case.work, without_banks=True),
}
# To follow "≈2× as fast".
FIXES = {
    "uncoalesced": "with coalesced accesses",
    "bank-conflict": "without its bank conflicts",
    "divergent-constant": "with the table out of constant memory",
    "divergence": "if the lanes of each warp agreed",
    "atomic-contention": "if each block summed first",
    "cas-loop": "with a plain atomic",
    "small-grid": "with a grid that fills the GPU",
    "occupancy-step": "with one more block on each multiprocessor",
    "spill-in-loop": "without its spills",
    "local-array-in-loop": "with the array off the stack",
    "parameter-copy": "without the copy of its parameters",
    "stray-fp64": "with floats for its doubles",
    "generic-access": "without generic pointers",
    "slow-division": "with cheaper divisions",
    "scalar-loads": "with wider loads",
    "early-wait": "with more loads in flight",
    "exposed-latency": "with more loads in flight",
    "serialised-wgmma": "with its products in flight together",
    "idle-tensor": "if that work overlapped the products",
    "saturated-pipe": "with half as many of those instructions",
    "register-banks": "without conflicts of register banks",
}


def of(study: Study, found: Timed, finding: Finding) -> float | None:
    """None for a finding that is not about speed, or whose cost is not known."""
    if finding.id == "dram-bound":
        return 1.0 if found.dram_used >= AT_ROOF else None
    if found.waits:  # the wait that is left out may take any share, and may grow with the grid
        return None
    if finding.id not in _REMEDIES or (
        finding.id == "divergent-constant" and not found.work["turns"][list(finding.rows)].any()
    ):
        return None
    if finding.id == "cas-loop" and not (found.swaps or found.sampled):
        return None
    mended = _REMEDIES[finding.id](_Case(study, found.work, found.shape, finding.rows, finding.advice))
    if mended is None:
        return None
    work, shape = mended if isinstance(mended, tuple) else (mended, found.shape)
    return round(max(1.0, found.speedup(work, shape)), 2)
