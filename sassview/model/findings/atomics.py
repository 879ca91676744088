"""Atomics that many threads aim at one place, and those that are made of compare-and-swap."""

from sassview.analysis.flow.purposes import NamedLoop, Purpose
from sassview.model.estimates import memory
from sassview.model.findings.finding import Finding, on_rows
from sassview.model.launch import timed
from sassview.model.launch.timed import Timed
from sassview.model.study import Study
from sassview.sass.semantics.effects import Space
from sassview.sass.semantics.entry import Action

_WORTH_SAYING = 0.25  # of the launch's time
_ADDING = "Use atomicAdd, which the hardware has for 32-bit and 64-bit integers, floats, doubles and halves."
_EXTREME = "Use atomicMin or atomicMax. For floats of one sign, they work on the bits as integers."
_NATIVE = dict.fromkeys(("FADD", "DADD", "HADD2", "IADD3", "VIADD", "IADD"), _ADDING)
_NATIVE |= dict.fromkeys(("FMNMX", "IMNMX", "VIMNMX"), _EXTREME)
_COMBINE = "Combine the values of a warp or a block first, so that one thread swaps for all."


def _swap_loop(study: Study, named: NamedLoop) -> list[Finding]:
    """In shared memory the compiler itself adds floats this way, and there is no other."""
    code = study.listing.instructions
    rows = [
        row for row in named.polls if "CAS" in code[row].modifiers and Space.SHARED not in code[row].spaces
    ]
    advice = [_NATIVE[own] for row in study.flow.rows_of(named.loop) if (own := code[row].opcode) in _NATIVE]
    message = "{} compare-and-swap[|s] [is|are] repeated until no other thread comes between."
    return on_rows(study.flow, "cas-loop", 6, rows, message, advice[0] if advice else _COMBINE)


def _is_for_the_block(found: Timed, row: int) -> bool:
    """One thread takes a ticket for all, which no sum would spare."""
    work = found.work
    is_alone = work["turns"][row] <= work["requests"][row] <= 1.01 * work["longest"][row]
    return bool(is_alone and found.shape.warps > 1)


def _contended(study: Study) -> list[int]:
    if found := timed.if_known(study):
        turns, rows = found.work.contention.turns, found.work.contention.rows
        is_costly = found.duration.contended >= _WORTH_SAYING and turns >= 2 * found.shape.blocks
        own = [row for row in rows if is_costly and row < len(study.listing) and row not in found.swaps]
        return [row for row in own if not _is_for_the_block(found, row)]
    code = study.listing.instructions
    retried = {row for each in study.analysis.loops.values() for row in each.polls}
    return [
        each.access.row
        for each in memory.unless_provisional(study)
        if code[each.access.row].does(Action.ATOMIC)
        and each.access.row not in retried
        and memory.is_one_address(each)
    ]


def find(study: Study) -> list[Finding]:
    loops = (each for each in study.analysis.loops.values() if each.purpose is Purpose.RETRY)
    return [finding for each in loops for finding in _swap_loop(study, each)][:1] + on_rows(
        study.flow,
        "atomic-contention",
        6,
        _contended(study),
        "At {} atomic[|s], the threads of a block take turns at the same addresses.",
        "Sum within the block first, by shuffles or in shared memory, and let it add to each address once.",
    )
