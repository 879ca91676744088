"""A stopped thread's values, in the words that the listing and the table of registers show."""

from collections.abc import Mapping
from typing import NamedTuple

from sassview.analysis.crash import forms
from sassview.analysis.crash.forms import Form
from sassview.analysis.crash.snapshot import Snapshot
from sassview.model.analysis import Analysis
from sassview.sass import registers
from sassview.sass.instruction import NEVER, Instruction

_NEAR = 8  # rows before and after the stop that get values
_MOST_SUSPECTS = 24
FAULT, NEXT, PLAIN = "✖", "▶", " "


class Register(NamedTuple):
    """One register, or a pair. Its state is live, dead, changed or overwritten."""

    bit: int
    name: str
    text: str
    form: Form
    bits: str
    state: str


class Annotations(NamedTuple):
    """A note starts with the sign for the listing's margin."""

    notes: dict[int, str]
    registers: list[Register]
    suspect: int | None = None  # the register to look at first


def live_at(analysis: Analysis, row: int) -> int:
    """The registers whose values are still needed when a thread is about to run this row."""
    life, sure = analysis.life_ranges, not analysis.listing.instructions[row].conditional
    return life.live(row) & ~(life.writes[row] & ~life.reads[row] if sure else 0)


def _shown(analysis: Analysis, row: int, held: dict[int, int]) -> list[tuple[int, forms.Shown]]:
    """A pair takes in its upper half."""
    found: list[tuple[int, forms.Shown]] = []
    for bit in sorted(held):
        taken = found and found[-1][0] == bit - 1 and found[-1][1].form.is_pair
        form = forms.form_at(analysis.listing, analysis.flow, row, bit, held)
        if form.is_pair and forms.form_at(analysis.listing, analysis.flow, row, bit + 1, held) is not form:
            form = Form.HEX  # its upper half holds something else by now
        if not taken and (each := forms.shown(form, bit, held)):
            found.append((bit, each))
    return found


def values_text(analysis: Analysis, row: int, held: Mapping[int, int], wanted: int) -> str:
    """`R2.64 = 0x7f00, R5 = 1.5`, in the forms that the code from this row on gives them."""
    chosen = {bit: number for bit, number in held.items() if wanted >> bit & 1}
    return ", ".join(f"{each.name} = {each.text}" for _, each in _shown(analysis, row, chosen))


def _beside_operands(analysis: Analysis, snapshot: Snapshot, stop: int) -> dict[int, str]:
    """The operands of the next instructions, and the results of the last, as far as the registers still
    hold them.
    """
    block, code, found = analysis.flow.blocks[analysis.flow.block_at(stop)], analysis.listing.instructions, {}
    later, earlier = (
        range(stop, min(block.stop, stop + _NEAR)),
        range(stop - 1, max(block.start, stop - _NEAR) - 1, -1),
    )
    for rows in (later, earlier):
        written = snapshot.overwritten
        for row in rows:
            wanted = (
                (code[row].reads if rows is later else code[row].writes) & ~written & ~_descriptor(code[row])
            )
            if rows is earlier and not _has_run(code[row], snapshot, written | code[row].writes):
                wanted = 0
            if text := values_text(analysis, row + (rows is earlier), snapshot.registers, wanted):
                found[row] = text if rows is later else f"→ {text}"
            written |= code[row].writes
    if (fault := snapshot.fault_row) is not None:
        found[fault] = values_text(
            analysis,
            fault,
            snapshot.registers,
            code[fault].reads & ~snapshot.overwritten & ~_descriptor(code[fault]),
        )
    return found


def _has_run(instruction: Instruction, snapshot: Snapshot, written: int) -> bool:
    """Whether its guard is known to have been true."""
    if instruction.guard <= NEVER:
        return instruction.guard != NEVER
    bit, is_negated = divmod(instruction.guard, 2)
    return not written >> bit & 1 and snapshot.registers.get(bit) == 1 - is_negated


def _descriptor(instruction: Instruction) -> int:
    """Its value tells a reader nothing."""
    return sum(
        3 << each.bit
        for address in instruction.addresses
        for each in address.mentions
        if each.bracket == "desc"
    )


def _registers(analysis: Analysis, snapshot: Snapshot) -> list[Register]:
    row = snapshot.fault_row or 0 if snapshot.row is None else snapshot.row
    used = analysis.listing.registers_in_use()
    held = {bit: number for bit, number in snapshot.registers.items() if used >> bit & 1}
    states = {
        "overwritten": snapshot.overwritten,
        "changed": snapshot.changed,
        "live": live_at(analysis, row),
        "dead": used,
    }
    found = []
    for bit, (name, text, form) in _shown(analysis, row, held):
        mask = 3 << bit if form.is_pair else 1 << bit
        bits = "".join(f"{held[each]:08x}" for each in reversed(list(registers.bits(mask))))
        state = next(state for state, those in states.items() if those & mask)
        found.append(Register(bit, name, text, form, "" if form is Form.TRUTH else bits, state))
    return found


def of(analysis: Analysis, snapshot: Snapshot | None, fault_row: int | None) -> Annotations:
    """Without a thread, `fault_row` is all that is known."""
    if snapshot is None:
        return Annotations({} if fault_row is None else {fault_row: FAULT}, [])
    texts = {} if snapshot.row is None else _beside_operands(analysis, snapshot, snapshot.row)
    notes = {row: PLAIN + text for row, text in texts.items()}
    for row, sign in ((snapshot.row, NEXT), (snapshot.fault_row, FAULT)):
        if row is not None:
            notes[row] = sign + texts.get(row, "")
    listed, suspect = _registers(analysis, snapshot), None
    if snapshot.fault_row is not None:
        general = [each for each in listed if each.state == "live" and each.bit < registers.GPR.size][
            :_MOST_SUSPECTS
        ]
        odd = (
            each.bit
            for each in sorted(general, key=lambda each: each.form.is_pair)
            if snapshot.lane in forms.odd_lanes(snapshot.across(each.bit))
        )
        suspect = next(odd, None)
    return Annotations(notes, listed, suspect)
