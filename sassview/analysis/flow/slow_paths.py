"""The code that the compiler and its maths library add for extreme operands, and that usually never runs."""

import re

from sassview.analysis.flow import writers
from sassview.analysis.flow.control_flow import ControlFlow
from sassview.sass.instruction import Instruction
from sassview.sass.listing import Listing

_DIVISION = re.compile(r"__cuda_sm\w*?_((?:d?div|rem|d?rcp|dblrcp)_[a-z0-9]+(?:_[a-z0-9]+)*)")
_RARE = re.compile(r"(__cuda_sm|__internal_)\w*(slowpath|mediumpath|_full)")
_LARGE_ANGLE = "105615"  # from here on, sinf, cosf and tanf reduce their argument exactly


def division(call: Instruction) -> str | None:
    """The compiler's routine that it calls, such as div_u64. None for a call of anything else."""
    found = _DIVISION.search(" ".join(call.targets))
    return found[1] if found else None


def is_rare_call(call: Instruction) -> bool:
    """Whether the usual case is inline, and branches round this call."""
    return bool(_RARE.search(" ".join(call.targets)))


def _reached(flow: ControlFlow, start: int, avoided: int) -> set[int]:
    seen, pending = {start, avoided}, [start]
    while pending:
        fresh = set(flow.successors[pending.pop()]) - seen
        seen |= fresh
        pending += fresh
    return seen


def _large_angles(listing: Listing, flow: ControlFlow) -> set[int]:
    code, found = listing.instructions, set[int]()
    tests = {each for each in set(code) if each.opcode == "FSETP" and _LARGE_ANGLE in each.operands}
    predicates = {each.writes for each in tests}
    for row in flow.jumps if tests else ():
        block, predicate = flow.block_at(row), 1 << (code[row].guard >> 1)
        if predicate not in predicates or len(flow.successors[block]) != 2:
            continue
        deciding = {code[at] for at in writers.of(listing, flow, row, predicate)}
        if len(deciding) == 1 and deciding <= tests:
            taken, next_block = flow.successors[block]
            taken_if_large = ("GE" in deciding.pop().modifiers) != bool(code[row].guard & 1)
            slow, usual = (taken, next_block) if taken_if_large else (next_block, taken)
            found |= _reached(flow, slow, block) - _reached(flow, usual, block)
    return found


def blocks(listing: Listing, flow: ControlFlow) -> frozenset[int]:
    """Those that call a routine for extreme operands, those routines, and the reduction of large angles."""
    calls = [*(flow.blocks[block][-1] for block in flow.calls), *flow.abi_calls]
    found = {flow.block_at(row) for row in calls if is_rare_call(listing.instructions[row])}
    routines = (each.blocks for each in flow.routines[1:] if _RARE.search(each.name))
    return frozenset(found.union(*routines, _large_angles(listing, flow)))
