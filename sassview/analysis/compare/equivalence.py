"""Proves that two functions have the same data flow, or gives up.

The blocks and edges must correspond one to one. Each pair of blocks is run symbolically: a value is its
instruction's shape and the values that it reads, and memory is one more value that accesses read and stores
replace. Both blocks must make the same values. Which registers hold equal values is carried along the edges
until nothing changes.
"""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from sassview.analysis.flow.control_flow import ControlFlow, row_reached, target_rows
from sassview.analysis.registers.liveness import LifeRanges
from sassview.sass import registers
from sassview.sass.instruction import ALWAYS, Flow, Instruction
from sassview.sass.listing import Listing
from sassview.sass.semantics import memory, moves
from sassview.sass.semantics.effects import Space
from sassview.sass.semantics.entry import Action, Depends
from sassview.sass.shape import commuting, operand_shapes, ordered_shape, wiring
from sassview.toolchain.cancel import checkpoint


class Code(NamedTuple):
    """One side of a comparison: a listing with its control flow and life ranges."""

    listing: Listing
    flow: ControlFlow
    life: LifeRanges


class Order(Enum):
    """Whether two equivalent functions also have their instructions in the same order."""

    SAME = auto()
    OTHER = auto()


# State that is not in registers, under keys that no register has.
_GLOBAL, _SHARED, _LOCAL, _WARP, _FLAGS = _ALL_STATE = (-1, -2, -3, -4, -5)
_MEMORIES = {Space.GLOBAL: [_GLOBAL], Space.SHARED: [_SHARED], Space.LOCAL: [_LOCAL]}
_MEMORIES[Space.GENERIC] = [_GLOBAL, _SHARED, _LOCAL]
_LABEL = re.compile(r"`\((\.[^)]*)\)")
Values = dict[tuple[int, int], int]  # by side and register; equal numbers are equal values


def _state_effects(instruction: Instruction) -> tuple[list[int], bool]:
    """The state that an instruction depends on, and whether it changes it."""
    entry = instruction.entry
    ordered = any(each in memory.ORDERING for each in instruction.modifiers) or instruction.does(
        Action.ATOMIC
    )
    if ordered or entry.depends is Depends.ANYTHING or any(map(moves.is_counter, instruction.operands)):
        return list(_ALL_STATE), True
    if entry.depends is Depends.MEMORY:
        [(space, action)] = entry.accesses
        # Nothing marks a volatile LDS, so each one keeps its place as a store does.
        may_be_volatile = space is Space.SHARED and entry.size is memory.size
        return _MEMORIES[space], action is Action.STORE or may_be_volatile
    if entry.depends is not Depends.OPERANDS:
        return [_WARP], entry.depends is Depends.CONVERGENCE
    return ([_FLAGS], True) if (instruction.reads | instruction.writes) & registers.CC.mask else ([], False)


def _in_one_order(
    instruction: Instruction, positions: range, wires: Sequence[tuple[int, int]], inputs: list[int]
) -> list[int]:
    """The values that an instruction reads, with those of the operands that commute sorted."""
    shapes, by_operand = operand_shapes(instruction), {at: list[int]() for at in positions}
    others = inputs[len(wires) :]
    for (_, at), value in zip(wires, inputs, strict=False):
        by_operand.get(at, others).append(value)
    return [
        value
        for _, each in sorted((shapes[at + 1], each) for at, each in by_operand.items())
        for value in each
    ] + others


class _Proof:
    """Runs both functions symbolically, with value numbering, until a fixed point."""

    def __init__(self, old: Code, new: Code) -> None:
        self.sides = old, new
        self.numbers: dict[object, int] = {}
        self.decoded: dict[Instruction, tuple[str, list[int], bool]] = {}
        # cuobjdump's text marks no spills.
        self.marks_spills = all(any(i.spill for i in side.listing.instructions) for side in self.sides)
        self.has_bits = all(side.listing.code for side in self.sides)  # which tell one NaN from another
        self.abi_calls = [set(side.flow.abi_calls) for side in self.sides]
        # Routines that may be called from outside must follow the ABI.
        local = (
            ()
            if any(not old.listing.instructions[row].targets for row in old.flow.abi_calls)
            else old.flow.calls.values()
        )
        self.abi_entered_blocks = {
            block for routine in old.flow.routines if routine.entry not in local for block in routine.blocks
        }

    def _number(self, *what: object) -> int:
        return self.numbers.setdefault(what, len(self.numbers))

    def _targets(self, side: Code, instruction: Instruction) -> tuple[object, ...]:
        """Each target's block; for a target inside a block, also the opcode just before it."""
        listing, flow = side.listing, side.flow
        rows = target_rows(listing, instruction) or [
            listing.labels.get(name, 0) for name in _LABEL.findall(instruction.text)
        ]
        if not rows and re.fullmatch("0x[0-9a-f]+", last := "".join(instruction.operands[-1:])):
            found = row_reached(listing, int(last, 16))
            if found is None:
                return (last,)
            rows = [found]
        return tuple(
            (
                block := flow.block_at(row),
                row == flow.blocks[block].start or listing.instructions[row - 1].opcode,
            )
            for row in rows
        )

    def _execute(self, which: int, block: int, values: Values) -> list[int]:
        """The value of each instruction. `values` becomes the state at the block's end."""
        side, made, repeats = self.sides[which], list[int](), Counter[int]()
        listing, life = side.listing, side.life
        for row in side.flow.blocks[block]:
            instruction = listing.instructions[row]
            if instruction.opcode == "NOP":
                continue
            if instruction not in self.decoded:
                self.decoded[instruction] = (
                    ordered_shape(instruction) + str(self.has_bits and instruction.literal),
                    *_state_effects(instruction),
                )
            (form, state, changes), (wires, writes) = (
                self.decoded[instruction],
                wiring(instruction),
            )
            reads = [bit for bit, _ in wires]
            if row in self.abi_calls[which]:  # the convention fixes the registers
                arguments = life.reads[row] & ~instruction.reads
                form += str(arguments)
                reads += registers.bits(arguments)
                writes = tuple(registers.bits(life.writes[row]))
            elif instruction.flow is Flow.RETURN and block in self.abi_entered_blocks:
                form += str(life.after[row])
                reads += registers.bits(life.after[row])
            # A missing key is an unwritten register, or the memory state at the block's start.
            inputs = [values.get((which, bit), ~bit if bit >= 0 else -1000) for bit in (*reads, *state)]
            if positions := commuting(instruction):
                inputs = _in_one_order(instruction, positions, wires, inputs)
            targets = self._targets(side, instruction) if "`" in form else ()
            value = self._number(form, targets, self.marks_spills and instruction.spill, *inputs)
            repeats[value] += 1  # so that two equal instructions still make two values
            made.append(value := self._number(value, repeats[value]))
            for at, bit in enumerate(writes):
                kept = (
                    values.get((which, bit))
                    if instruction.guard != ALWAYS and life.before[row] >> bit & 1
                    else None
                )
                values[which, bit] = self._number(
                    value, bit if row in self.abi_calls[which] else at, kept, None
                )
            values.update(((which, key), value) for key in state if changes)
        return made

    def _live(self, values: Values, block: int) -> Values:
        masks = [side.life.before[side.flow.blocks[block].start] for side in self.sides]
        return {
            (which, bit): values.get((which, bit), ~bit)
            for which in (0, 1)
            for bit in registers.bits(masks[which])
        }

    def _successor_states(
        self, block: int, values: Values, returned: dict[int, Values]
    ) -> list[tuple[int, Values]]:
        flow = self.sides[0].flow
        if block not in flow.calls:
            return [(later, values) for later in flow.successors[block]]
        callee, rows = flow.calls[block], [side.flow.blocks[block][-1] for side in self.sides]
        # Registers that the callee preserves only for other callers are dead here: give them one value.
        unused = dict.fromkeys(self._live({}, callee), self._number("unused"))
        onward = [(callee, unused | values)]
        if callee in returned:
            changed = [side.life.writes[row] for side, row in zip(self.sides, rows, strict=True)]
            after = {
                key: value
                for key, value in values.items()
                if key[1] >= 0 and not changed[key[0]] >> key[1] & 1
            }
            after |= {
                key: self._number("returned", value)
                for key, value in returned[callee].items()
                if key[1] >= 0 and changed[key[0]] >> key[1] & 1
            }
            onward += [(later, after) for later in flow.successors[block]]
        if self.sides[0].listing.instructions[rows[0]].conditional:
            onward += [(later, values) for later in flow.successors[block]]
        return onward

    def order(self) -> Order | None:
        flow = self.sides[0].flow
        entering = {
            r.entry: self._live({}, r.entry) for r in flow.routines if r.entry not in flow.calls.values()
        }
        entering |= {block: self._live({}, block) for block in flow.unreachable - {flow.padding}}
        returned: dict[int, Values] = {}
        pending, same = set(entering), True
        while pending:
            checkpoint()
            block = min(pending)
            pending.remove(block)
            self.numbers = {}
            values = {
                key: self._number("in", value) if value >= 0 else value
                for key, value in entering[block].items()
            }
            old, new = (self._execute(which, block, values) for which in (0, 1))
            if sorted(old) != sorted(new):
                return None
            same &= old == new
            if self.sides[0].listing.instructions[flow.blocks[block][-1]].flow is Flow.RETURN:
                for routine in flow.routines:
                    if block in routine.blocks and _merge(
                        returned, routine.entry, {k: v for k, v in values.items() if k[1] >= 0}
                    ):
                        pending.update(
                            b for b, callee in flow.calls.items() if callee == routine.entry and b in entering
                        )
            for later, arriving in (
                self._successor_states(block, values, returned) if block not in flow.unreachable else ()
            ):
                if _merge(entering, later, self._live(arriving, later)):
                    pending.add(later)
        return Order.SAME if same else Order.OTHER


def _merge(known: dict[int, Values], place: int, arriving: Values) -> bool:
    """Keeps two registers equal only if they are on every incoming edge. Returns whether it changed."""
    before, classes = known.get(place), dict[object, int]()
    keys = {**arriving, **(before or {})}
    known[place] = {
        key: classes.setdefault(
            (before.get(key, ~key[1]) if before is not None else None, arriving.get(key, ~key[1])),
            len(classes),
        )
        for key in keys
    }
    return before is None or len(keys) > len(before) or len(classes) > len(set(before.values()))


def _graph_structure(flow: ControlFlow) -> object:
    blocks = len(flow.blocks) if flow.padding is None else len(flow.blocks) - 1
    return blocks, sorted(flow.edges), [r.entry for r in flow.routines]


def prove(old: Code, new: Code) -> Order | None:
    """None where the data flow differs, or cannot be followed."""
    unsure = any(
        side.flow.unknown_jumps or any(i.doubt for i in set(side.listing.instructions)) for side in (old, new)
    )
    return (
        None
        if unsure or _graph_structure(old.flow) != _graph_structure(new.flow)
        else _Proof(old, new).order()
    )
